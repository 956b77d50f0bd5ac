//! The movers of the step under way.
//!
//! Usually each `push` adds a member of its own, and the members are lowered one after another. Where
//! that wouldn't end, the group is a worklist: a member for every slot that might join, and a loop over ranks.

use super::{GuardedValue, Held, PartialEvaluator, Single};
use crate::compile::Bailout;
use crate::compile::semantics::*;
use crate::ir::{FALSE, Range, TRUE, ValueId};
use crate::rules::KindSet;

/// The most members that are lowered one after another.
const LONGEST_QUEUE: usize = 8;

#[derive(Clone)]
pub struct Member {
    pub who: Held,
    joined: Var,
    displaced: Var,
    heading: Var,
    /// In a worklist: when it joined, from 1.
    rank: Var,
}

#[derive(Clone)]
pub struct Group {
    pub members: Vec<Member>,
    /// In a worklist: how many have joined.
    size: Option<Var>,
    /// The way they all go, while others may still join.
    pub open_toward: Option<ValueId>,
    depth: u32,
    pub first: Seat<ValueId>,
    pub subject: Seat<ValueId>,
    /// For each slot that a rule may pass, whether one has.
    pub passed: Vec<(usize, Var)>,
    pub stop: Var,
    pub pass: Var,
}

impl PartialEvaluator<'_, '_> {
    pub fn group(&self) -> &Group {
        self.frame.group.as_ref().expect("only a step or a rest fires rules")
    }

    pub fn group_mut(&mut self) -> &mut Group {
        self.frame.group.as_mut().expect("only a step or a rest fires rules")
    }

    /// Starts a group. With `joiners`, it is a worklist of those kinds' slots.
    fn start_group(&mut self, who: &Single, toward: Option<ValueId>, joiners: Option<KindSet>) {
        let (stop, pass, heading) = (self.flag(), self.flag(), toward.unwrap_or(FALSE));
        let passed =
            self.slots_of(self.cx.summary.passed).into_iter().map(|slot| (slot, self.flag())).collect();
        let size = joiners.map(|_| self.temporary(Range::new(0, i32::MAX.into()), FALSE));
        let (first, subject) = (Seat(FALSE), Seat(FALSE));
        self.frame.group = Some(Group {
            members: Vec::new(),
            size,
            open_toward: toward,
            depth: self.emit.depth,
            first,
            subject,
            passed,
            stop,
            pass,
        });
        let Some(kinds) = joiners.map(|kinds| kinds | self.kinds_of(who)) else {
            let who = self.hold(who.clone());
            return self.add_member(who, heading, TRUE);
        };
        self.need_slots(kinds);
        let slots = self.slots_of(kinds);
        for &slot in &slots {
            let who = Held::Direct(self.slot(slot));
            self.add_member(who, heading, FALSE);
        }
        self.enrol(who, heading);
        self.group_mut().first =
            Seat(self.b.index_in(&slots.iter().map(|&slot| slot as i64).collect::<Vec<_>>(), who.v));
    }

    fn add_member(&mut self, who: Held, heading: ValueId, has_joined: ValueId) {
        let (joined, displaced, heading) = (self.flag(), self.flag(), self.declare(heading, None));
        let rank = self.temporary(Range::new(0, i32::MAX.into()), FALSE);
        self.set(joined, has_joined);
        self.group_mut().members.push(Member { who, joined, displaced, heading, rank });
    }

    /// Each member that can be a mover, and when it is, whether or not it has joined.
    fn members_like(&mut self, who: &Single) -> Vec<(ValueId, Member)> {
        let members = self.frame.group.as_ref().map_or(Vec::new(), |group| group.members.clone());
        let each = members.into_iter().map(|member| (self.is_same(&self.fetch(&member.who), who), member));
        each.filter(|&(when, _)| when != FALSE).collect()
    }

    fn joined_as(&mut self, who: &Single) -> Vec<(ValueId, Member)> {
        self.members_like(who)
            .into_iter()
            .map(|(when, member)| (self.b.and(when, self.get(member.joined)), member))
            .collect()
    }

    /// Whether a member has joined and not dropped out.
    pub fn is_going(&mut self, member: &Member) -> ValueId {
        self.b.and_not(self.get(member.joined), self.get(member.displaced))
    }

    pub fn goes_along(&mut self, who: &Single) -> ValueId {
        self.members_like(who).into_iter().fold(FALSE, |any, (is_it, member)| {
            let going = self.is_going(&member);
            let going = self.b.and(is_it, going);
            self.b.or(any, going)
        })
    }

    fn enrol(&mut self, who: &Single, heading: ValueId) {
        let Some(size) = self.group().size else { return };
        let rank = self.b.add(self.get(size), TRUE);
        self.set(size, rank);
        for (when, member) in self.members_like(who) {
            self.raise(member.joined, when);
            self.set_when(member.rank, when, rank);
            self.set_when(member.heading, when, heading);
        }
    }

    /// A property of the member in a seat.
    pub fn of_seat(
        &mut self,
        seat: Seat<ValueId>,
        mut property: impl FnMut(&mut Self, usize, &Member) -> Single,
    ) -> Single {
        let known = self.b.as_constant(seat.0).map(|at| at as usize);
        if let Some((at, member)) = known.and_then(|at| Some((at, self.group().members.get(at)?.clone()))) {
            return property(self, at, &member);
        }
        let mut options = Vec::new();
        for (at, member) in self.group().members.clone().iter().enumerate() {
            let when = self.b.is(seat.0, at as i64);
            if when != FALSE {
                options.push(GuardedValue { when, one: property(self, at, member) });
            }
        }
        self.the_one(&options).one
    }
}

impl Groups for PartialEvaluator<'_, '_> {
    fn open_group(&mut self, who: &Single, toward: Option<ValueId>) {
        let cast = self.frame.motion.as_ref().map(|motion| motion.cast).filter(|_| toward.is_some());
        let joiners = cast
            .filter(|cast| self.may_follow_closely() || (self.cx.plan.worklist && !cast.pushed.is_empty()));
        self.start_group(who, toward, joiners.map(|cast| cast.kinds));
    }

    fn close_group(&mut self) {
        self.frame.group = None;
    }

    fn keeps_temporaries(&self) -> bool {
        self.frame.group.is_some()
    }

    fn stop(&self) -> Var {
        self.group().stop
    }

    fn pass(&self) -> Var {
        self.group().pass
    }

    fn first_seat(&self) -> Seat<ValueId> {
        self.group().first
    }

    fn set_subject(&mut self, seat: Seat<ValueId>) {
        self.group_mut().subject = seat;
    }

    fn heading(&mut self) -> ValueId {
        self.of_seat(self.group().subject, |s, _, member| s.get(member.heading).into()).v
    }

    fn seated(&mut self, seat: Seat<ValueId>) -> Single {
        self.of_seat(seat, |s, _, member| s.fetch(&member.who))
    }

    fn is_active(&mut self, seat: Seat<ValueId>) -> ValueId {
        self.of_seat(seat, |s, _, member| s.is_going(member).into()).v
    }

    fn has_joined(&mut self, who: &Single) -> ValueId {
        let members = self.joined_as(who);
        self.b.any(members.into_iter().map(|(when, _)| when))
    }

    fn each_seat(&mut self, mut body: impl FnMut(&mut Self, Seat<ValueId>)) {
        let Some(size) = self.group().size else {
            let mut at = 0;
            while let Some(joined) = self.group().members.get(at).map(|member| member.joined) {
                let seat = Seat(self.b.constant(at as i64));
                self.when(self.get(joined), |s| body(s, seat));
                at += 1;
            }
            return;
        };
        let members = self.group().members.clone();
        self.count_up(i32::MAX.into(), &|s| s.get(size), &mut |s, earlier| {
            let rank = s.b.add(earlier, TRUE);
            let seats: Vec<_> = (0..)
                .zip(&members)
                .map(|(at, member)| GuardedValue::plain(s.b.eq(s.get(member.rank), rank), s.b.constant(at)))
                .collect();
            let found = s.the_one(&seats);
            s.when(found.when, |s| body(s, Seat(found.one.v)));
        });
    }

    fn push(&mut self, who: &Single) {
        let Some(heading) = self.group().open_toward else { return };
        let refusals = [self.has_joined(who), self.drive_flag(who, |drive| drive.stepped)];
        let refused = self.b.any(refusals);
        self.branch(
            refused,
            |_| {},
            |s| {
                if s.group().size.is_some() {
                    s.enrol(who, heading);
                } else if s.emit.depth > s.group().depth || s.group().members.len() == LONGEST_QUEUE {
                    s.give_up(Bailout::Worklist);
                } else {
                    let who = s.hold(who.clone());
                    s.add_member(who, heading, TRUE);
                }
            },
        );
    }

    fn displace(&mut self, who: &Single) {
        self.joined_as(who).into_iter().for_each(|(when, member)| self.raise(member.displaced, when));
    }

    fn steer_member(&mut self, who: &Single, direction: ValueId) {
        self.joined_as(who)
            .into_iter()
            .for_each(|(when, member)| self.set_when(member.heading, when, direction));
    }

    fn pass_through(&mut self, who: &Single, when: ValueId) {
        for (is_it, slot) in self.cases(who) {
            let (passes, var) =
                (self.b.and(when, is_it), self.group().passed.iter().find(|each| each.0 == slot).copied());
            var.into_iter().for_each(|(_, var)| self.raise(var, passes));
        }
    }
}
