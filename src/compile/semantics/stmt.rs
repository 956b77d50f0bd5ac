//! Statements.

use smallvec::SmallVec;

use super::{Backend, Ending, Expressions, Lifetime, Motions, Moves};
use crate::diagnostic::Span;
use crate::ir::{Op, Range};
use crate::rules::{Expr, KindId, KindSet, Place, Stmt, StmtKind, VariableId};
use crate::world::Cause;

impl<'r, B: Backend<'r>> Statements<'r> for B {}

pub trait Statements<'r>: Backend<'r> {
    #[inline]
    fn block(&mut self, block: &[Stmt]) {
        if self.keeps_temporaries() { self.stmts(block) } else { self.scope(|s| s.stmts(block)) }
    }

    #[inline]
    fn stmts(&mut self, stmts: &[Stmt]) {
        for stmt in stmts {
            if !self.is_dead() {
                self.stmt(stmt);
                self.blame(&stmt.span);
            }
        }
    }

    #[deny(clippy::wildcard_enum_match_arm)]
    fn stmt(&mut self, stmt: &Stmt) {
        let span = &stmt.span;
        match &stmt.kind {
            StmtKind::Let(local, value) => self.define(*local, value, Lifetime::Block),
            StmtKind::Assign(Place::Variable(id, owner), value) => {
                let owner = owner.as_ref().map_or(Self::FALSE.into(), |owner| self.one(owner));
                let (value, fits) = self.stored(*id, value);
                self.require_owner(*id, &owner, span);
                self.fault_unless(fits, span, Cause::OutOfRange);
                self.store(*id, &owner, value);
            }
            StmtKind::Assign(Place::FaceValue(tiles, cell), value) => {
                let (cell, value) = (self.scalar(cell), self.scalar(value));
                self.require_tile(cell, *tiles, span);
                let face = self.face_with_value(cell, *tiles, value);
                let is_missing = self.with(Op::Eq, face, -1);
                self.fault_if(is_missing, span, Cause::OutOfRange);
                self.set_face(cell, face);
            }
            StmtKind::If(condition, then, otherwise) => {
                let condition = self.scalar(condition);
                self.blame(span);
                self.branch(condition, |s| s.block(then), |s| s.block(otherwise));
            }
            StmtKind::For(local, set, body) => {
                let items = self.items(set);
                if !self.assign_at_once(*local, &items, body) {
                    self.blame(span);
                    self.each_in_set(items, set.ty.sort(), &mut |s, member| {
                        s.visit(*local, set, member, body)
                    });
                }
            }
            StmtKind::ForBy { local, set, key, body } => {
                let members = self.members(set);
                self.each_by(
                    members,
                    set.ty.sort(),
                    &mut |s, member| s.for_member(*local, member, |s| s.scalar(key)),
                    &mut |s, member| s.visit(*local, set, member, body),
                );
            }
            StmtKind::Repeat(count, body) => {
                let count = self.scalar(count);
                self.repeat_block(count, body);
            }
            StmtKind::RepeatAny(body) => self.repeat_any(body),
            StmtKind::Settle(body) => self.repeat(Self::TRUE, Ending::Doubtful, &mut |s| {
                let same = s.changes_nothing(|s| s.block(body));
                s.not(same)
            }),
            StmtKind::Choose(local, set) => self.let_player_pick(*local, set),
            StmtKind::May(body) => {
                let taken = self.choose_number(2);
                self.when(taken, |s| s.block(body));
            }
            StmtKind::Motion(motion) => self.motion(motion, span),
            StmtKind::AtOnce(movers, body) => self.at_once(movers, body),
            StmtKind::Put(mover, cells) => {
                let (who, cells) = (self.one(mover), self.landing(cells, span));
                self.require_present(&who, span);
                self.require_size(self.kinds_of(&who), Some(&who), &cells, span);
                self.displace(&who);
                self.put(who, &cells);
            }
            StmtKind::Remove(movers) => {
                let movers = self.members(movers);
                self.each_listed(movers, &mut |s, who| s.remove(&who));
            }
            StmtKind::Spawn { kind, cells, with } => self.spawn_with(*kind, cells, with, span),
            StmtKind::Paint { cells, face, unless } => {
                let cells = self.members(cells);
                self.paint(cells, *face, *unless);
            }
            StmtKind::Turn(movers, direction) => {
                let (movers, direction) = (self.items(movers), self.scalar(direction));
                self.each_listed(movers, &mut |s, who| s.turn(&who, direction, span));
            }
            StmtKind::Stop => self.set(self.stop(), Self::TRUE),
            StmtKind::Pass => self.set(self.pass(), Self::TRUE),
            StmtKind::Push(movers) => {
                let items = self.items(movers);
                self.each_in_set(items, movers.ty.sort(), &mut |s, who| s.push(&who));
            }
            StmtKind::Fail | StmtKind::Lose => self.end_if(Self::TRUE),
            StmtKind::Win => self.finish(true),
            StmtKind::Wait => self.set(self.waited(), Self::TRUE),
            StmtKind::Pay(amount) => self.pay(amount),
            StmtKind::Say(_) => {}
        }
    }

    /// One round of a loop over a set.
    #[inline]
    fn visit(&mut self, local: usize, set: &Expr, member: Self::Single, body: &[Stmt]) {
        let present = if set.ty.kinds().is_empty() { Self::TRUE } else { self.is_present(&member) };
        self.bind(local, member, Lifetime::Block);
        self.when(present, |s| s.block(body));
    }

    fn let_player_pick(&mut self, local: usize, set: &Expr) {
        let member = self.choose(set);
        self.bind(local, member, Lifetime::Block);
    }

    /// The player decides at the top of each later round, so that a situation is visited before it is left.
    #[inline(never)]
    fn repeat_any(&mut self, body: &[Stmt]) {
        let is_later = self.counter(Range::BOOL, Self::FALSE);
        self.repeat(Self::TRUE, Ending::Doubtful, &mut |s| {
            let goes_on = s.temporary(Range::BOOL, Self::TRUE);
            s.when(s.get(is_later), |s| {
                let choice = s.choose_number(2);
                s.set(goes_on, choice);
            });
            s.set(is_later, Self::TRUE);
            s.when(s.get(goes_on), |s| s.block(body));
            s.get(goes_on)
        });
    }

    #[inline]
    fn pay(&mut self, amount: &Expr) {
        let value = self.scalar(amount);
        let is_negative = self.apply(Op::Lt, value, Self::FALSE);
        self.fault_if(is_negative, &amount.span, Cause::NegativePay);
        let value = self.narrow(value, Range::NATURAL);
        let total = self.checked(Op::Add, self.get(self.paid()), value, &amount.span);
        self.set(self.paid(), total);
    }

    /// A value in the form in which its variable keeps it, and whether the variable can hold it.
    #[inline]
    fn stored(&mut self, id: VariableId, value: &Expr) -> (Self::Value, Self::Value) {
        if value.ty.is_set() {
            let set = self.items(value);
            return self.mask_of(id, set);
        }
        let value = self.scalar(value);
        (value, self.can_hold(id, value))
    }

    /// Faults unless a mover of these kinds may have so many cells.
    #[inline]
    fn require_size(&mut self, kinds: KindSet, who: Option<&Self::Single>, cells: &Self::Set, span: &Span) {
        let (rules, count) = (self.rules(), self.count(cells));
        for kind in kinds.ids(rules.kinds.len()) {
            let size = &rules.kinds[kind].size;
            let most = i64::try_from(*size.end()).unwrap_or(i64::MAX);
            let fits = self.is_within(count, Range::new(*size.start() as i64, most));
            let applies = who.map_or(Self::TRUE, |who| self.is_of(who, KindSet::only(kind)));
            let wrong = self.and_not(applies, fits);
            self.fault_if(wrong, span, Cause::WrongSize);
        }
    }

    /// Distinct cells, none of which may be the edge.
    #[inline]
    fn landing(&mut self, cells: &Expr, span: &Span) -> Self::Set {
        let cells = self.members(cells);
        let is_off = self.has_edge(&cells);
        self.fault_if(is_off, span, Cause::Edge);
        cells
    }

    #[inline(never)]
    fn spawn_with(&mut self, kind: KindId, cells: &Expr, with: &[(VariableId, Expr)], span: &Span) {
        let cells = self.landing(cells, span);
        let values: SmallVec<[_; 2]> =
            with.iter().map(|(id, value)| (*id, self.stored(*id, value))).collect();
        if *self.rules().kinds[kind].size.end() == 1 {
            return self.spawn(kind, cells, &values, span);
        }
        let count = self.count(&cells);
        let is_empty = self.with(Op::Eq, count, 0);
        self.unless(is_empty, |s| {
            s.require_size(KindSet::only(kind), None, &cells, span);
            s.spawn(kind, cells, &values, span);
        });
    }

    #[inline(never)]
    fn turn(&mut self, who: &Self::Single, direction: Self::Value, span: &Span) {
        let kinds = &self.rules().kinds;
        for (kind, facing) in
            self.kinds_of(who).ids(kinds.len()).filter_map(|kind| Some((kind, kinds[kind].facing?)))
        {
            let (applies, fits) = (self.is_of(who, KindSet::only(kind)), self.can_hold(facing, direction));
            let wrong = self.and_not(applies, fits);
            self.fault_if(wrong, span, Cause::OutOfRange);
            self.store(facing, who, direction);
        }
        self.steer_drive(who, direction);
        self.steer_member(who, direction);
    }
}
