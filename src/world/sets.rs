//! The evaluator: expressions that give a set, and questions that need not list one.

use super::{Cell, EDGE, Eval, Set, Terrain, Trouble};
use crate::budget::{Ceiling, Limit};
use crate::rules::{Binary, Expr, ExprKind, FaceId, Flood, Offset, SetOp, Sort, Unary};

/// The most numbers that a range may have when it is listed.
pub const LONGEST_RANGE: i64 = 1 << 24;

fn set_of(members: impl IntoIterator<Item = i64>) -> Set {
    let mut set: Set = members.into_iter().collect();
    set.sort_unstable();
    set.dedup();
    set
}

impl Eval<'_> {
    pub fn set(&mut self, expr: &Expr) -> Result<Set, Trouble> {
        let (world, position) = (self.world, self.position);
        let mut set = match &expr.kind {
            ExprKind::Constant(id) => world.constants[*id].members().into(),
            ExprKind::Local(id) => self.locals.values[*id].members().into(),
            ExprKind::Variable(id, owner) => {
                let owner = owner.as_ref().map_or(Ok(0), |owner| self.one(owner))?;
                let mask =
                    world.read(position, *id, owner).map_err(|cause| Trouble::at(&expr.span, cause))?;
                set_of(
                    (0..62)
                        .filter(|bit| mask >> bit & 1 == 1)
                        .map(|bit| world.variables[*id].values.nth(bit)),
                )
            }
            ExprKind::Tiles(_) | ExprKind::Faces(_) => self.listed(self.cells_showing(expr)?)?,
            ExprKind::Kinds(kinds) => position
                .present()
                .filter(|(_, mover)| kinds.has(mover.kind))
                .map(|(id, _)| id as i64)
                .collect(),
            ExprKind::List(members) => {
                set_of(members.iter().map(|each| self.one(each)).collect::<Result<Set, _>>()?)
            }
            ExprKind::Range(least, most) => match (self.one(least)?, self.one(most)?) {
                (least, most) if most.saturating_sub(least) >= LONGEST_RANGE => {
                    return Err(Limit::from(Ceiling::Members).at(&expr.span).into());
                }
                (least, most) => self.listed(least..=most)?,
            },
            ExprKind::Combine(SetOp::Union, a, b) => set_of(self.set(a)?.into_iter().chain(self.set(b)?)),
            ExprKind::Combine(op, a, b) => {
                let members = self.set(a)?;
                let in_both = self.test_each(b, &members)?;
                let kept = members
                    .into_iter()
                    .zip(in_both)
                    .filter(|&(_, both)| both == (*op == SetOp::Intersection));
                kept.map(|(member, _)| member).collect()
            }
            ExprKind::Filter(local, set, condition) => {
                let mut kept = Set::new();
                for member in self.set(set)? {
                    self.bind(*local, member)?;
                    kept.extend(self.holds(condition)?.then_some(member));
                }
                kept
            }
            ExprKind::Gather(local, set, body) => {
                let mut all = Vec::new();
                for member in self.set(set)? {
                    self.bind(*local, member)?;
                    all.extend(self.set(body)?);
                    self.allow_members(all.len())?;
                }
                set_of(all)
            }
            ExprKind::If(..) | ExprKind::Let(..) => {
                let inner = self.enter(expr)?;
                self.set(inner)?
            }
            ExprKind::Unary(Unary::Cover, movers) => {
                set_of(self.set(movers)?.iter().flat_map(|&id| self.mover(id).cells.iter().copied()))
            }
            ExprKind::Unary(Unary::Neighbours, cell) => set_of(world.neighbours(self.one(cell)?)),
            ExprKind::Flood(Flood::Reach, sets) => set_of(self.flood(sets)?.covered),
            ExprKind::Flood(_, sets) => set_of(self.flood(sets)?.arrivals),
            ExprKind::Unary(Unary::Sides, of) => {
                set_of(world.rules.ways.sides(Offset::from_code(self.one(of)?)).map(Offset::code))
            }
            ExprKind::Binary(Binary::Touching, movers, cells) => {
                let mut movers = self.set(movers)?;
                let cells = self.set(cells)?;
                movers.retain(|id| self.mover(*id).touches(&cells));
                movers
            }
            _ => unreachable!("the checker gives a single value the type of one"),
        };
        if let Sort::Mover(_) = expr.ty.sort() {
            set.retain(|id| self.mover(*id).is_present());
            self.budget.spend(position.movers.len())?;
        }
        self.budget.spend(set.len())?;
        self.allow_members(set.len())?;
        Ok(set)
    }

    /// A set may be there three times over: as it grows, or beside what is made of it.
    fn allow_members(&self, count: usize) -> Result<(), Limit> {
        self.budget.allow_memory(3 * size_of::<i64>() as u64 * count as u64)
    }

    /// Collects members of which there may be too many to hold.
    fn listed(&self, mut members: impl Iterator<Item = i64>) -> Result<Set, Limit> {
        const AT_ONCE: usize = 1 << 16;
        let mut set = Set::new();
        loop {
            let before = set.len();
            set.extend(members.by_ref().take(AT_ONCE));
            if set.len() < before + AT_ONCE {
                return Ok(set);
            }
            self.budget.check().and(self.allow_members(set.len()))?;
        }
    }

    /// A set's members in the order that rules see.
    pub fn ordered(&mut self, expr: &Expr) -> Result<Set, Trouble> {
        let mut members = self.set(expr)?;
        match expr.ty.sort() {
            Sort::Direction => members.sort_by(|&a, &b| Offset::from_code(a).clockwise(Offset::from_code(b))),
            Sort::Mover(_) => {
                self.budget.spend(16 * members.len())?;
                members.sort_by(|&a, &b| self.world.reading_order(self.mover(a), self.mover(b)))
            }
            _ => {}
        }
        Ok(members)
    }

    /// For each candidate, whether it is in a set. It faults exactly where listing the set would.
    pub fn test_each(&mut self, set: &Expr, candidates: &[i64]) -> Result<Vec<bool>, Trouble> {
        let each = candidates.iter();
        self.budget.spend(candidates.len())?;
        Ok(match &set.kind {
            ExprKind::Tiles(_) | ExprKind::Faces(_) => {
                each.map(|&cell| self.world.shows(set, self.world.face(self.position, cell))).collect()
            }
            ExprKind::Constant(id) => each
                .map(|candidate| self.world.constants[*id].members().binary_search(candidate).is_ok())
                .collect(),
            ExprKind::Range(least, most) => {
                let range = self.one(least)?..=self.one(most)?;
                each.map(|number| range.contains(number)).collect()
            }
            ExprKind::Combine(op, a, b) => {
                let (in_a, in_b) = (self.test_each(a, candidates)?, self.test_each(b, candidates)?);
                let combine = |(a, b): (bool, bool)| match op {
                    SetOp::Union => a || b,
                    SetOp::Intersection => a && b,
                    SetOp::Difference => a && !b,
                };
                in_a.into_iter().zip(in_b).map(combine).collect()
            }
            ExprKind::If(..) | ExprKind::Let(..) => {
                let inner = self.enter(set)?;
                self.test_each(inner, candidates)?
            }
            _ => {
                let members = self.set(set)?;
                each.map(|candidate| members.binary_search(candidate).is_ok()).collect()
            }
        })
    }

    pub(super) fn count_within(&mut self, set: &Expr, candidates: &[i64]) -> Result<usize, Trouble> {
        Ok(self.test_each(set, candidates)?.into_iter().filter(|&within| within).count())
    }

    pub(super) fn count(&mut self, set: &Expr) -> Result<i64, Trouble> {
        Ok(match set.kind {
            ExprKind::Tiles(_) | ExprKind::Faces(_) => self.cells_showing(set)?.count() as i64,
            _ => self.set(set)?.len() as i64,
        })
    }

    /// A set's first or last member.
    pub(super) fn end(&mut self, set: &Expr, last: bool) -> Result<Option<i64>, Trouble> {
        let (world, mut cells) = (self.world, self.world.board.cells());
        let outermost = if last { cells.next_back() } else { cells.next() };
        Ok(match set.kind {
            // A table of the faces would take far longer.
            _ if outermost.is_some_and(|cell| world.shows(set, world.face(self.position, cell))) => outermost,
            ExprKind::Tiles(_) | ExprKind::Faces(_) if last => self.cells_showing(set)?.next_back(),
            ExprKind::Tiles(_) | ExprKind::Faces(_) => self.cells_showing(set)?.next(),
            _ if last => self.ordered(set)?.last().copied(),
            _ => self.ordered(set)?.first().copied(),
        })
    }

    fn cells_showing(&self, set: &Expr) -> Result<impl DoubleEndedIterator<Item = Cell>, Limit> {
        let (world, position) = (self.world, self.position);
        self.budget.spend(world.board.places() + world.rules.faces.len())?;
        let wanted: Vec<_> =
            (0..world.rules.faces.len()).map(|face| world.shows(set, face as FaceId)).collect();
        Ok((0..world.board.places()).filter_map(move |place| {
            let face = match world.board.terrain() {
                Terrain::Narrow(faces) if position.painted.is_empty() => faces[place].into(),
                _ => world.face(position, place as Cell),
            };
            wanted[face as usize].then_some(place as Cell)
        }))
    }
}

impl super::World {
    /// Those on the board that are not behind a fence. On a small wrapped board, one may come twice.
    #[inline]
    pub fn neighbours(&self, cell: Cell) -> impl Iterator<Item = Cell> {
        let open = self.rules.ways.directions().iter().filter(move |&&way| !self.board.is_fenced(cell, way));
        open.map(move |&way| self.board.shift(cell, way)).filter(|&near| near != EDGE)
    }

    /// The neighbours, and on a board of several floors the cells above and below.
    #[inline]
    pub fn adjacent(&self, cell: Cell) -> impl Iterator<Item = Cell> {
        // The floors' pitch is the first constant.
        let pitch = self.rules.input.floors.map(|_| self.constants[0].members()[0]);
        let vertical = pitch.into_iter().flat_map(|pitch| [-pitch, pitch]);
        let beyond = vertical.map(move |rows| self.board.shift(cell, Offset::new(rows, 0)));
        self.neighbours(cell).chain(beyond.filter(|&near| near != EDGE))
    }

    pub fn picture(&self, id: usize) -> &super::Picture {
        let input = &self.rules.input;
        id.checked_sub(input.pictures.len())
            .map_or_else(|| &self.pictures[id], |id| &input.fixed_pictures[id])
    }

    /// Whether cells with a face are in a set that is `Tiles` or `Faces`.
    pub fn shows(&self, set: &Expr, face: FaceId) -> bool {
        set.shows(&self.rules, face)
    }
}
