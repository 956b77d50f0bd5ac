//! Questions about a set that need not list it. Each faults exactly where listing the set would.
//!
//! A filter whose condition can't fault is lazy: it tests only the members that the question turns on. The search for
//! one member is fused with the sets that it goes through, as in deforestation (Wadler, 1988).

use super::Run;
use super::arena::Set;
use super::sets::{centre_of, is_bitset};
use super::state::Word;
use crate::compile::semantics::*;
use crate::rules::{Binary, Expr, ExprKind, KindSet, LocalId, SetOp, Unary};
use crate::world::MoverId;

/// It can't fault, and may be asked of a member twice.
type Test<'t, 'r> = &'t mut dyn FnMut(&mut Run<'r>, i64) -> bool;

impl<'r> Run<'r> {
    #[inline]
    fn is_present_of(&self, who: i64, kinds: KindSet) -> bool {
        let mover = self.mover(who);
        mover.body.len > 0 && kinds.has(mover.kind)
    }

    /// Whether the filter that binds a local is better asked than listed, and its condition can't fault just now.
    #[inline]
    fn is_lazy(&self, local: LocalId) -> bool {
        let needs = self.program.binders[local].lazy_if_present.as_ref();
        needs.is_some_and(|movers| movers.iter().all(|&who| self.mover(self.m.singles[who]).body.len > 0))
    }

    /// Whether a set can't fault, and is quick to ask about one candidate after another.
    pub fn is_askable(&self, set: &Expr) -> bool {
        match &set.kind {
            ExprKind::Tiles(_) | ExprKind::Faces(_) | ExprKind::Kinds(_) => true,
            ExprKind::Constant(_) | ExprKind::Local(_) => true,
            ExprKind::Combine(_, a, b) => self.is_askable(a) && self.is_askable(b),
            ExprKind::Unary(Unary::Cover, movers) => self.is_askable(movers),
            ExprKind::Filter(local, members, _) => self.is_lazy(*local) && self.is_askable(members),
            _ => false,
        }
    }

    #[inline]
    pub fn is_in(&mut self, candidate: i64, set: &Expr) -> bool {
        self.meter.work += 1;
        match set.kind {
            _ if self.is_dead => false,
            ExprKind::Tiles(tiles) => self.world.is_of(self.face(candidate), tiles),
            ExprKind::Kinds(kinds) => self.is_present_of(candidate, kinds),
            ExprKind::Constant(id) => self.m.arena.has(self.program.constants[id], candidate),
            _ => self.is_in_compound(candidate, set),
        }
    }

    fn is_in_compound(&mut self, candidate: i64, set: &Expr) -> bool {
        match &set.kind {
            ExprKind::Faces(faces) => faces.contains(&self.face(candidate)),
            ExprKind::Local(local) => {
                self.m.arena.has(self.m.sets[*local], candidate)
                    && (set.ty.kinds().is_empty() || self.is_present(&candidate) == 1)
            }
            ExprKind::Range(least, most) => (self.scalar(least)..=self.scalar(most)).contains(&candidate),
            ExprKind::Variable(id, owner) => {
                let mask = self.read(*id, owner.as_deref(), &set.span);
                self.world.variables[*id].values.position(candidate).is_some_and(|bit| mask >> bit & 1 == 1)
            }
            ExprKind::Unary(Unary::Cover, movers) if self.is_askable(movers) => {
                self.any_on(candidate, |s, who| s.is_in(who, movers))
            }
            ExprKind::List(members) if set.ty.kinds().is_empty() => {
                members.iter().fold(false, |any, member| any | (self.scalar(member) == candidate))
            }
            ExprKind::Combine(op, a, b) => match (op, self.is_in(candidate, a), self.is_in(candidate, b)) {
                (SetOp::Union, a, b) => a || b,
                (SetOp::Intersection, a, b) => a && b,
                (SetOp::Difference, a, b) => a && !b,
            },
            ExprKind::Filter(local, members, condition) if self.is_lazy(*local) => {
                self.is_in(candidate, members) && self.passes(*local, candidate, condition)
            }
            ExprKind::If(..) | ExprKind::Let(..) => {
                let inner = self.enter(set);
                self.is_in(candidate, inner)
            }
            _ if let Some(cells) = centre_of(set).filter(|cells| self.is_askable(cells)) => {
                self.world.neighbours(candidate).any(|near| self.is_in(near, cells))
            }
            _ => self.scope(|s| {
                let members = s.items(set);
                s.m.arena.has(members, candidate)
            }),
        }
    }

    /// Those of some members that are in a set.
    pub fn within(&mut self, members: Set, set: &Expr) -> Set {
        self.meter.work += 2 + members.window().len() as u64 / 2;
        let (state, program) = (&self.m.state, self.program);
        match &set.kind {
            _ if self.is_dead => Set::default(),
            &ExprKind::Tiles(tiles) => self.m.arena.bits(members.window(), |arena, at| {
                arena.word(members, at) & state.tile_word(program, tiles, at)
            }),
            ExprKind::Faces(faces) => {
                self.meter.work += self.m.arena.count(members) as u64;
                self.m.arena.retain(members, |cell| faces.contains(&state.face(program, cell)))
            }
            &ExprKind::Kinds(kinds) => self.present_among(members, kinds),
            ExprKind::Range(least, most) => {
                let range = self.scalar(least)..=self.scalar(most);
                self.m.arena.retain(members, |number| range.contains(&number))
            }
            ExprKind::Combine(op, a, b) => {
                let in_a = self.within(members, a);
                let undecided =
                    if *op == SetOp::Union { self.m.arena.sift(members, in_a, false) } else { in_a };
                let in_b = self.within(undecided, b);
                match op {
                    SetOp::Union => self.m.arena.union(in_a, in_b),
                    SetOp::Intersection => in_b,
                    SetOp::Difference => self.m.arena.sift(in_a, in_b, false),
                }
            }
            ExprKind::Filter(local, ..) if let Some((id, tiles)) = program.binders[*local].flag => {
                let flagged = |at| state.flags[id].word(at) & state.tile_word(program, tiles, at);
                self.m.arena.bits(members.window(), |arena, at| arena.word(members, at) & flagged(at))
            }
            ExprKind::Filter(local, whole, condition) if self.is_lazy(*local) => {
                let members = self.within(members, whole);
                self.filter(*local, members, condition)
            }
            ExprKind::If(..) | ExprKind::Let(..) => {
                let inner = self.enter(set);
                self.within(members, inner)
            }
            ExprKind::Unary(Unary::Cover, movers)
                if self.m.arena.count(members) < state.movers.len() && self.is_askable(movers) =>
            {
                let there = self.movers_at(members);
                let there = self.within(there, movers);
                let covered = self.cover(there);
                self.m.arena.sift(members, covered, true)
            }
            _ => {
                let others = self.items(set);
                self.m.arena.sift(members, others, true)
            }
        }
    }

    #[inline]
    fn any_on(&mut self, cell: i64, mut test: impl FnMut(&mut Self, i64) -> bool) -> bool {
        match self.m.state.occupant(cell) {
            Ok(only) => only.is_some_and(|id| test(self, id as i64)),
            Err(_) => {
                let mut several = smallvec::SmallVec::<[MoverId; 8]>::new();
                self.m.state.each_on(cell, |id| several.push(id));
                several.into_iter().any(|id| test(self, id as i64))
            }
        }
    }

    #[inline]
    pub fn has_members(&mut self, set: &Expr) -> bool {
        match &set.kind {
            ExprKind::Filter(local, members, condition) if self.is_searched(*local) => {
                self.find(members, &mut |s, member| s.passes(*local, member, condition))
            }
            ExprKind::If(..) | ExprKind::Let(..) if !self.is_dead => {
                let inner = self.enter(set);
                self.has_members(inner)
            }
            _ => !self.items(set).is_empty(),
        }
    }

    /// Flags are quicker listed a word at a time.
    #[inline]
    fn is_searched(&self, local: LocalId) -> bool {
        self.is_lazy(local) && self.program.binders[local].flag.is_none()
    }

    /// Whether some member of a set passes a test.
    fn find(&mut self, set: &Expr, test: Test<'_, 'r>) -> bool {
        self.meter.work += 2;
        match &set.kind {
            _ if self.is_dead => false,
            ExprKind::Filter(local, members, condition) if self.is_searched(*local) => {
                self.find(members, &mut |s, member| s.passes(*local, member, condition) && test(s, member))
            }
            ExprKind::Binary(Binary::Touching, movers, cells) if let ExprKind::Kinds(kinds) = movers.kind => {
                if let Some(beside) = self.movers_beside(cells) {
                    let bits = beside & self.m.state.kind_word(kinds, 0);
                    return Word { at: 0, bits }.cells().any(|who| test(self, who));
                }
                let mut is_found = |s: &mut Self, cell| {
                    s.any_on(cell, |s, who| kinds.has(s.mover(who).kind) && test(s, who))
                };
                match centre_of(cells) {
                    Some(centre) => self
                        .find(centre, &mut |s, cell| s.world.neighbours(cell).any(|near| is_found(s, near))),
                    None => self.find(cells, &mut is_found),
                }
            }
            ExprKind::Unary(Unary::Cover, movers) => self.find(movers, &mut |s, who| {
                let body = s.mover(who).body;
                (0..body.len as usize).any(|at| test(s, s.m.state.cells(&body)[at]))
            }),
            ExprKind::List(members) if let ([only], true) = (&members[..], is_bitset(set.ty.sort())) => {
                let only = self.one(only);
                !self.is_dead
                    && (set.ty.kinds().is_empty() || self.is_present(&only) == 1)
                    && test(self, only)
            }
            ExprKind::If(..) | ExprKind::Let(..) => {
                let inner = self.enter(set);
                self.find(inner, test)
            }
            _ => {
                let mut cursor = self.items(set).cursor();
                while let Some(member) = cursor.next(&self.m.arena).filter(|_| !self.is_dead) {
                    if test(self, member) {
                        return true;
                    }
                }
                false
            }
        }
    }
}
