//! Turning, mirroring and measuring, written out as arithmetic on rows and columns.
//!
//! The operands of the free functions are copied, so they must be shared first.

use super::build::{ANY_CELL, At};
use super::sequences::Sequence;
use super::{Checker, Checking};
use crate::diagnostic::Span;
use crate::rules::{Binary, Expr, ExprKind, Sort, Type, Unary, Ways};

/// No name in a rule file is spelled so.
const BORDER: &str = "the border";

fn parts(value: &Expr, at: At) -> (Expr, Expr) {
    (at.unary(Unary::Row, value.clone()), at.unary(Unary::Col, value.clone()))
}

/// The direction from one cell to another.
pub(super) fn between(from: &Expr, to: &Expr, at: At) -> Expr {
    let ((from_row, from_col), (to_row, to_col)) = (parts(from, at), parts(to, at));
    let less = |a, b| at.binary(Binary::Subtract, a, b);
    at.binary(Binary::Offset, less(to_row, from_row), less(to_col, from_col))
}

/// A direction turned clockwise: by a quarter, or on a six-way board by a sixth.
pub(super) fn turned(way: &Expr, ways: Ways, at: At) -> Expr {
    let (row, col) = parts(way, at);
    if ways != Ways::Six {
        return at.binary(Binary::Offset, col, at.unary(Unary::Negate, row));
    }
    let half = |value| at.binary(Binary::Divide, value, at.int(2));
    let thrice_row = at.binary(Binary::Multiply, at.int(3), row.clone());
    let down = half(at.binary(Binary::Add, row, col.clone()));
    at.binary(Binary::Offset, down, half(at.binary(Binary::Subtract, col, thrice_row)))
}

/// A direction after it strikes a mirror that lies along `axis`.
pub(super) fn mirrored(way: &Expr, axis: &Expr, ways: Ways, at: At) -> Expr {
    let times = |a, b| at.binary(Binary::Multiply, a, b);
    // Between hexagons, a row is √3 times as long as a column of text.
    let row_weight = at.int(if ways == Ways::Six { 3 } else { 1 });
    let dot = |a: &Expr, b: &Expr| {
        let ((a_row, a_col), (b_row, b_col)) = (parts(a, at), parts(b, at));
        at.binary(Binary::Add, times(times(row_weight.clone(), b_row), a_row), times(a_col, b_col))
    };
    let part = |of_axis, of_way| {
        let twice_along = times(times(at.int(2), of_axis), dot(way, axis));
        at.binary(Binary::Subtract, at.binary(Binary::Divide, twice_along, dot(axis, axis)), of_way)
    };
    let ((axis_row, axis_col), (row, col)) = (parts(axis, at), parts(way, at));
    at.binary(Binary::Offset, part(axis_row, row), part(axis_col, col))
}

impl Checker<'_> {
    /// Cells turned clockwise about a single cell.
    pub(super) fn rotated(&mut self, cells: Expr, centre: Expr, at: At) -> Expr {
        let ways = self.rules.ways;
        self.share(centre, |this, centre| {
            this.map(cells, |this, cell| {
                this.share(between(&centre, &cell, at), |_, arm| {
                    at.binary(Binary::Shift, centre, turned(&arm, ways, at))
                })
            })
        })
    }

    /// The one of the board's directions that is so many on from another, clockwise. Any other offset faults.
    pub(super) fn turned_by(&mut self, way: Expr, steps: Expr, at: At) -> Checking<Expr> {
        let ways = Vec::from_iter(self.rules.ways.directions().iter().map(|&way| at.direction(way)));
        let position = self.share(way, |this, way| {
            this.share(at.binary(Binary::Modulo, steps, at.int(ways.len() as i64)), |_, steps| {
                ways.iter().zip(0..).fold(at.int(-1), |others, (each, from)| {
                    let to = at.binary(Binary::Add, at.int(from), steps.clone());
                    let to = at.binary(Binary::Modulo, to, at.int(ways.len() as i64));
                    at.choice(at.binary(Binary::Equal, way.clone(), each.clone()), to, others)
                })
            })
        });
        self.member_at(&Sequence::Written(ways), position, at)
    }

    /// A single direction's rotations and reflections.
    pub(super) fn symmetric(&mut self, way: Expr, at: At) -> Expr {
        let turns = if self.rules.ways == Ways::Six { 6 } else { 4 };
        self.turns_of(way, turns, Vec::new(), at)
    }

    fn turns_of(&mut self, way: Expr, left: usize, mut found: Vec<Expr>, at: At) -> Expr {
        if left == 0 {
            return at.list(found, Sort::Direction);
        }
        self.share(way, |this, way| {
            let (row, col) = parts(&way, at);
            found.extend([way.clone(), at.binary(Binary::Offset, row, at.unary(Unary::Negate, col))]);
            let next = if left > 1 { turned(&way, this.rules.ways, at) } else { way };
            this.turns_of(next, left - 1, found, at)
        })
    }

    /// The cells that a single mover would cover with its first cell on `target`.
    pub(super) fn shape_at(&mut self, mover: &Expr, target: Expr, at: At) -> Expr {
        if !self.may_be_large(mover.ty) {
            return at.set(target);
        }
        self.share(target, |this, target| {
            this.map(at.unary(Unary::Cover, at.set(mover.clone())), |_, cell| {
                at.binary(Binary::Shift, target, between(&at.unary(Unary::Anchor, mover.clone()), &cell, at))
            })
        })
    }

    /// The cells with a neighbour off the board.
    pub(super) fn border(&mut self, span: &Span) -> Expr {
        let at = At(span);
        if let Some(id) = self.rules.constants.iter().position(|constant| constant.name == BORDER) {
            return at.expr(ExprKind::Constant(id), Type::Set(ANY_CELL));
        }
        let directions = self.board_directions(at);
        let cells = self.keep(at.tiles(self.all_tiles()), |cell| {
            let is_off =
                |way| at.binary(Binary::Equal, at.binary(Binary::Shift, cell.clone(), way), at.edge());
            directions.into_iter().map(is_off).fold(at.truth(false), |any, side| at.or(any, side))
        });
        self.add_constant(BORDER, cells)
    }
}
