//! Connected groups, distances and lines of cells.

use super::build::{ANY_CELL, At};
use super::convert::{is_mover, is_place};
use super::{Checker, Checking};
use crate::rules::*;
use crate::syntax::ast;

const CELLS: Type = Type::Set(ANY_CELL);

pub(super) fn reach(from: Expr, through: Expr, at: At) -> Expr {
    at.expr(ExprKind::Flood(Flood::Reach, [from, through, at.list(Vec::new(), ANY_CELL)].into()), CELLS)
}

impl<'a> Checker<'a> {
    pub(super) fn reaching_call(
        &mut self,
        name: &str,
        arguments: &'a [ast::Expr],
        at: At,
    ) -> Checking<Option<Expr>> {
        Ok(Some(match (name, arguments) {
            ("group", [start]) => {
                let start = self.expr(start)?;
                let start = if is_place(start.ty) {
                    self.single(start)?
                } else {
                    self.convert(start, Type::One(ANY_CELL))?
                };
                self.share(start, |this, start| this.group_of_likes(&start, at))
            }
            ("group", [start, through]) => {
                let (start, through) = (self.region(start), self.expr(through)?);
                let through =
                    if is_mover(through.ty) { at.set(through) } else { self.convert(through, CELLS)? };
                self.group(start?, through, at)
            }
            ("distance" | "nearest", [from, to, through]) => {
                let (from, to, through) = (self.region(from), self.expr(to), self.region(through));
                let (from, to, through) = (from?, to?, through?);
                let cells = self.convert(to.clone(), CELLS)?;
                let (wanted, ty) = if name == "distance" {
                    (Flood::Distance, Type::INT)
                } else {
                    (Flood::Nearest, cells.ty)
                };
                let found = at.expr(ExprKind::Flood(wanted, [from, through, cells].into()), ty);
                if wanted == Flood::Nearest && is_mover(to.ty) {
                    at.binary(Binary::Touching, at.set(to), found)
                } else {
                    found
                }
            }
            ("row" | "column", [number]) => {
                self.needs_level(at.0)?;
                let number = self.number(number)?;
                self.share(number, |this, number| {
                    let all = at.tiles(this.all_tiles());
                    let (local, cell) = this.member_of(&all);
                    let own = if name == "row" { this.row_of(&cell, at) } else { at.unary(Unary::Col, cell) };
                    at.filter(local, all, at.binary(Binary::Equal, own, number))
                })
            }
            ("ray", [from, way]) => {
                let (from, way) = (self.expect(from, Type::One(ANY_CELL)), self.expect(way, Type::DIRECTION));
                let (from, way) = (from?, way?);
                self.part_floors();
                self.share(from, |this, from| this.share(way, |this, way| this.ray(&from, &way, at)))
            }
            _ => return Ok(None),
        }))
    }

    /// The cells that are connected to some others through cells, or the movers that are through movers.
    fn group(&mut self, start: Expr, through: Expr, at: At) -> Expr {
        if !is_mover(through.ty) {
            return reach(start, through, at);
        }
        at.binary(Binary::Touching, through.clone(), reach(start, at.unary(Unary::Cover, through), at))
    }

    /// Through the cells of its glyph, or the movers of its kind and `as` field.
    fn group_of_likes(&mut self, start: &Expr, at: At) -> Expr {
        let are_movers = is_mover(start.ty);
        let ids: Vec<_> = if are_movers {
            start.ty.kinds().ids(self.rules.kinds.len()).collect()
        } else {
            (0..self.rules.tiles.len()).collect()
        };
        let nothing = at.list(Vec::new(), if are_movers { start.ty.sort() } else { ANY_CELL });
        ids.into_iter().rfold(nothing, |otherwise, id| {
            let all = if are_movers { at.kinds(IdSet::only(id)) } else { at.tiles(IdSet::only(id)) };
            let field = |this: &Self, of: &Expr| match are_movers {
                true => this.rules.kinds[id].glyph_field.map(|field| this.read_hidden(field, Some(of), at)),
                false => (this.rules.tiles[id].faces.clone().count() > 1)
                    .then(|| at.expr(ExprKind::FaceValue(IdSet::only(id), of.clone().into()), Type::INT)),
            };
            let cells = if are_movers {
                at.unary(Unary::Cover, at.set(start.clone()))
            } else {
                at.set(start.clone())
            };
            let group = match field(self, start) {
                None => self.group(cells, all.clone(), at),
                Some(own) => self.share(own, |this, own| {
                    let (local, member) = this.member_of(&all);
                    let is_like = field(this, &member)
                        .map_or(at.truth(true), |other| at.binary(Binary::Equal, other, own));
                    this.group(cells, at.filter(local, all.clone(), is_like), at)
                }),
            };
            at.choice(at.binary(Binary::Member, start.clone(), all), group, otherwise)
        })
    }

    /// The cells in line with one, beyond it.
    fn ray(&mut self, from: &Expr, way: &Expr, at: At) -> Expr {
        let size = |id| at.expr(ExprKind::Number(id), Type::INT);
        let longest = match self.rules.wrapped {
            true => self.cell_count(at),
            false => {
                at.binary(Binary::Max, at.binary(Binary::Max, size(ROWS), size(COLS)), self.floor_count(at))
            }
        };
        let mut steps = at.range(at.int(1), longest);
        if self.rules.input.floors.is_some() {
            // More rows than a floor has would pass for another floor.
            let rows = at.unary(Unary::Abs, self.row_of(way, at));
            steps = self.keep(steps, |steps| {
                at.binary(Binary::Less, at.binary(Binary::Multiply, steps, rows), size(ROWS))
            });
        }
        let cells = self.map(steps, |_, steps| {
            at.binary(Binary::Shift, from.clone(), at.binary(Binary::Multiply, steps, way.clone()))
        });
        at.combine(SetOp::Difference, cells, at.list(vec![at.edge(), from.clone()], ANY_CELL))
    }
}
