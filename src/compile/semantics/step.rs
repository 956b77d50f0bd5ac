//! One step of a mover and of all that it pushes. Nothing moves until everything can.

use super::{Backend, Expressions, Lifetime, Motions, Passage, Seat, Statements, Stride, Var};
use crate::ir::Op;
use crate::rules::{Event, Rule, Target};
use crate::world::EDGE;

impl<'r, B: Backend<'r>> Steps<'r> for B {}

pub trait Steps<'r>: Backend<'r> {
    /// Says whether the mover was blocked.
    #[inline]
    fn step(&mut self, who: &Self::Single, stride: &Stride<Self>) -> Self::Value {
        if let Some(blocked) = self.step_unruled(who, stride) {
            return blocked;
        }
        self.scope(|s| {
            let blocked = s.gather(who, stride);
            s.advance_unless(blocked, stride);
            s.close_group();
            blocked
        })
    }

    fn rest(&mut self, who: &Self::Single) {
        self.scope(|s| {
            s.open_group(who, None);
            let region = s.region_of(who);
            s.fire_rules(Event::RestsOn, s.first_seat(), &region, None);
            s.close_group();
        });
    }

    /// Opens a group and lets each member meet what is ahead. Says whether they are blocked.
    #[inline]
    fn gather(&mut self, who: &Self::Single, stride: &Stride<Self>) -> Self::Value {
        self.open_group(who, if let Stride::By { direction, .. } = stride { Some(*direction) } else { None });
        let blocked = self.flag();
        self.each_seat(|s, seat| s.unless(s.get(blocked), |s| s.meet(seat, stride, blocked)));
        let goes = self.is_active(self.first_seat());
        let undecided = self.and_not(goes, self.get(blocked));
        let obstructed = self.under(undecided, |s| s.is_obstructed(stride));
        let obstructed = self.and(goes, obstructed);
        self.or(self.get(blocked), obstructed)
    }

    #[inline]
    fn meet(&mut self, seat: Seat<Self::Value>, stride: &Stride<Self>, blocked: Var) {
        let (who, passage) = (self.seated(seat), self.passage(seat, stride));
        if let Stride::By { direction, leaping } = *stride {
            let fenced = self.faces_fence(&who, direction);
            let fenced = self.and_not(fenced, leaping);
            self.when(fenced, |s| {
                let passed = s.flag();
                for rule in
                    s.rules().about(s.kinds_of(&who)).filter(|rule| matches!(rule.target, Target::Fence))
                {
                    let passes = s.fire(rule, seat, &Self::FALSE.into());
                    s.raise(passed, passes);
                }
                s.block_unless(passed, Self::TRUE, seat, blocked);
            });
        }
        self.unless(self.get(blocked), |s| {
            let passed = s.flag();
            s.fire_rules(Event::Meets, seat, &passage.fresh, Some(passed));
            s.block_unless(passed, passage.leaves_board, seat, blocked);
        });
        if self.may_follow_closely() {
            let active = self.is_active(seat);
            let follows = self.and_not(active, self.get(blocked));
            self.when(follows, |s| s.push_leaders(&who, &passage.fresh));
        }
    }

    /// A `stop` blocks the group, and so does a barrier that an active member was not let through.
    #[inline]
    fn block_unless(&mut self, passed: Var, barrier: Self::Value, seat: Seat<Self::Value>, blocked: Var) {
        let (barred, active) = (self.and_not(barrier, self.get(passed)), self.is_active(seat));
        let barred = self.and(barred, active);
        let stops = self.or(self.get(self.stop()), barred);
        self.raise(blocked, stops);
    }

    #[inline]
    fn advance_unless(&mut self, blocked: Self::Value, stride: &Stride<Self>) {
        let goes = self.is_active(self.first_seat());
        let goes = self.and_not(goes, blocked);
        self.when(goes, |s| {
            let Some(origins) = s.advance(stride) else { return };
            s.each_seat(|s, seat| {
                let active = s.is_active(seat);
                s.when(active, |s| s.arrive(seat, &origins, stride));
            });
        });
    }

    fn arrive(&mut self, seat: Seat<Self::Value>, origins: &Self::Origins, stride: &Stride<Self>) {
        let (Passage { fresh, leaves_board }, left) = self.arrival(seat, origins, stride);
        if let Some(left) = left {
            self.fire_rules(Event::Leaves, seat, &left, None);
        }
        self.fire_rules(Event::Enters, seat, &fresh, None);
        let (who, stop) = (self.seated(seat), self.stop());
        self.when(self.get(stop), |s| s.stop_drive(&who));
        self.set(stop, Self::FALSE);
        let active = self.is_active(seat);
        let falls = self.and(leaves_board, active);
        self.when(falls, |s| s.remove(&who));
    }

    /// Fires an event's rules for a member on some cells. Notes in `passed_edge` whether one let it off the board.
    fn fire_rules(
        &mut self,
        event: Event,
        seat: Seat<Self::Value>,
        region: &Self::Region,
        passed_edge: Option<Var>,
    ) {
        let who = self.seated(seat);
        for rule in self.rules().about(self.kinds_of(&who)).filter(|rule| rule.event == event) {
            match &rule.target {
                Target::Fence => {}
                Target::Cells(..) => self.each_cell(region, |s, cell| {
                    let (is_edge, passes) =
                        (s.with(Op::Eq, Self::number(&cell), EDGE), s.fire(rule, seat, &cell));
                    let passes = s.and(passes, is_edge);
                    passed_edge.into_iter().for_each(|var| s.raise(var, passes));
                }),
                Target::Movers(_, set) => {
                    let who = self.seated(seat);
                    let is_own = |s: &mut Self, other: &Self::Single| {
                        if event == Event::Meets { s.has_joined(other) } else { s.is_same(&who, other) }
                    };
                    self.each_mover_on(set.ty.kinds(), region, is_own, |s, other| {
                        s.fire_on(rule, seat, &other)
                    });
                }
            }
        }
    }

    fn fire_on(&mut self, rule: &Rule, seat: Seat<Self::Value>, other: &Self::Single) {
        let present = self.is_present(other);
        self.when(present, |s| {
            let mut passes = Self::FALSE;
            let other = s.following(other, |s| passes = s.fire(rule, seat, other));
            s.pass_through(&other, passes);
        });
    }

    /// Runs a rule where it matches a member and a thing. Says whether it ran `pass`.
    fn fire(&mut self, rule: &Rule, seat: Seat<Self::Value>, thing: &Self::Single) -> Self::Value {
        let (who, active) = (self.seated(seat), self.is_active(seat));
        let stopped = if rule.event == Event::Meets { self.get(self.stop()) } else { Self::FALSE };
        let (of_kind, is_free) = (self.is_of(&who, rule.subjects.ty.kinds()), self.and_not(active, stopped));
        let mut matches = self.and(is_free, of_kind);
        self.set_subject(seat);
        self.bind(rule.subject, who.clone(), Lifetime::Block);
        matches = self.and_then(matches, |s| s.has(&rule.subjects, &who));
        if let Target::Cells(local, set) | Target::Movers(local, set) = &rule.target {
            matches = self.and_then(matches, |s| s.has(set, thing));
            self.bind(*local, thing.clone(), Lifetime::Block);
        }
        if let Some(guard) = &rule.guard {
            matches = self.and_then(matches, |s| s.scalar(guard));
        }
        self.blame(&rule.span);
        self.when(matches, |s| s.block(&rule.body));
        let passes = self.get(self.pass());
        self.set(self.pass(), Self::FALSE);
        passes
    }

    #[inline]
    fn and_then(&mut self, so_far: Self::Value, test: impl FnOnce(&mut Self) -> Self::Value) -> Self::Value {
        let so_far = self.resolve(so_far);
        let holds = self.under(so_far, test);
        self.and(so_far, holds)
    }
}
