//! The worklist of a step, and where its members go.

use smallvec::SmallVec;

use super::state::Body;
use super::trail::Change;
use super::{PASS, Run, STOP};
use crate::compile::semantics::*;
use crate::rules::{Collide, KindSet, Offset};
use crate::world::{EDGE, MoverId};

#[derive(Default)]
pub struct Group {
    members: Vec<Member>,
    /// The way they all go, while others may still join.
    open_toward: Option<i64>,
    subject: usize,
    passed: Vec<MoverId>,
}

#[derive(Clone, Copy, Default)]
struct Member {
    id: MoverId,
    heading: i64,
    is_displaced: bool,
    from: Body,
    to: Body,
    fresh: Body,
}

impl Group {
    #[inline]
    pub fn words(&self) -> impl Iterator<Item = i64> {
        self.members.iter().flat_map(|each| [each.id as i64, each.heading, each.is_displaced.into()])
    }

    #[inline]
    fn seat_of(&self, who: i64) -> Option<usize> {
        self.members.iter().position(|member| member.id == who as MoverId)
    }
}

impl Run<'_> {
    fn without(&mut self, cells: Body, others: Body) -> Body {
        let state = &mut self.m.state;
        let kept =
            state.cells(&cells).iter().filter(|cell| state.cells(&others).binary_search(cell).is_err());
        let kept: SmallVec<[_; 16]> = kept.copied().collect();
        state.body(&kept)
    }

    /// Where some cells go, and which of those are new.
    fn route(&mut self, from: Body, stride: &Stride<Self>) -> (Body, Body) {
        let mut to: SmallVec<[_; 16]> = match *stride {
            Stride::By { direction, .. } => {
                let by = Offset::from_code(direction);
                self.m.state.cells(&from).iter().map(|&cell| self.world.board.shift(cell, by)).collect()
            }
            Stride::To(cells) => self.m.arena.members(cells).collect(),
        };
        self.meter.work += 2 * to.len() as u64;
        to.sort_unstable();
        to.dedup();
        let to = self.m.state.body(&to);
        (to, self.without(to, from))
    }

    /// The movers of some kinds that are on some cells, in reading order.
    #[inline]
    fn movers_on(&self, kinds: KindSet, cells: &Body) -> SmallVec<[i64; 4]> {
        let (state, mut found) = (&self.m.state, SmallVec::new());
        for &cell in state.cells(cells) {
            state.each_on(cell, |id| {
                if kinds.has(state.movers[id].kind) && !found.contains(&(id as i64)) {
                    found.push(id as i64);
                }
            });
        }
        state.sort_by_reading(self.program, &mut found);
        found
    }
}

impl Groups for Run<'_> {
    #[inline]
    fn open_group(&mut self, &who: &i64, toward: Option<i64>) {
        let group = &mut self.m.group;
        group.members.push(Member { id: who as MoverId, heading: toward.unwrap_or(0), ..Member::default() });
        (group.open_toward, group.subject) = (toward, 0);
    }

    #[inline]
    fn close_group(&mut self) {
        self.m.group.members.clear();
        self.m.group.passed.clear();
        self.m.vars[STOP..=PASS].fill(0);
    }

    #[inline]
    fn keeps_temporaries(&self) -> bool {
        false
    }

    #[inline]
    fn stop(&self) -> Var {
        STOP
    }

    #[inline]
    fn pass(&self) -> Var {
        PASS
    }

    #[inline]
    fn first_seat(&self) -> Seat<i64> {
        Seat(0)
    }

    #[inline]
    fn set_subject(&mut self, seat: Seat<i64>) {
        self.m.group.subject = seat.0 as usize;
    }

    #[inline]
    fn heading(&mut self) -> i64 {
        self.m.group.members[self.m.group.subject].heading
    }

    #[inline]
    fn seated(&mut self, seat: Seat<i64>) -> i64 {
        self.m.group.members[seat.0 as usize].id as i64
    }

    #[inline]
    fn is_active(&mut self, seat: Seat<i64>) -> i64 {
        (!self.m.group.members[seat.0 as usize].is_displaced).into()
    }

    #[inline]
    fn has_joined(&mut self, &who: &i64) -> i64 {
        self.m.group.seat_of(who).is_some().into()
    }

    #[inline(always)]
    fn each_seat(&mut self, mut body: impl FnMut(&mut Self, Seat<i64>)) {
        let mut at = 0;
        while at < self.m.group.members.len() && !self.is_dead {
            self.spend(6 + at / 4);
            self.scope(|s| body(s, Seat(at as i64)));
            at += 1;
        }
    }

    #[inline]
    fn push(&mut self, &who: &i64) {
        let Some(heading) = self.m.group.open_toward else { return };
        if self.has_joined(&who) == 0 && !self.has_stepped(who as MoverId) {
            self.m.group.members.push(Member { id: who as MoverId, heading, ..Member::default() });
        }
    }

    #[inline]
    fn displace(&mut self, &who: &i64) {
        if let Some(seat) = self.m.group.seat_of(who) {
            self.m.group.members[seat].is_displaced = true;
        }
    }

    #[inline]
    fn steer_member(&mut self, &who: &i64, direction: i64) {
        if let Some(seat) = self.m.group.seat_of(who) {
            self.m.group.members[seat].heading = direction;
        }
    }

    #[inline]
    fn pass_through(&mut self, &who: &i64, when: i64) {
        if when == 1 {
            self.m.group.passed.push(who as MoverId);
        }
    }
}

impl Passages for Run<'_> {
    type Region = Body;
    type Origins = ();

    #[inline]
    fn step_unruled(&mut self, &who: &i64, stride: &Stride<Self>) -> Option<i64> {
        let is_plain = self.program.steps_plainly && !self.is_dead;
        is_plain.then(|| self.step_plainly(who as MoverId, stride))?.map(i64::from)
    }

    #[inline]
    fn region_of(&mut self, &who: &i64) -> Body {
        self.mover(who).body
    }

    #[inline(always)]
    fn passage(&mut self, seat: Seat<i64>, stride: &Stride<Self>) -> Passage<Self> {
        let from = self.m.state.movers[self.m.group.members[seat.0 as usize].id].body;
        let (to, fresh) = match *stride {
            Stride::By { direction, .. } if from.len == 1 => {
                let cell = self.shift(from.first, direction);
                let to = self.m.state.body(&[cell]);
                (to, if cell == from.first { Body::default() } else { to })
            }
            _ => self.route(from, stride),
        };
        let member = &mut self.m.group.members[seat.0 as usize];
        (member.from, member.to, member.fresh) = (from, to, fresh);
        Passage { fresh, leaves_board: (to.len > 0 && to.first == EDGE).into() }
    }

    #[inline]
    fn faces_fence(&mut self, &who: &i64, direction: i64) -> i64 {
        let (board, by) = (&self.world.board, Offset::from_code(direction));
        (board.has_fences()
            && self.m.state.cells(&self.mover(who).body).iter().any(|&cell| board.is_fenced(cell, by)))
        .into()
    }

    #[inline]
    fn may_follow_closely(&self) -> bool {
        self.rules.collide == Collide::LeaderFirst && self.m.motion.has_several()
    }

    #[inline]
    fn push_leaders(&mut self, &who: &i64, ahead: &Body) {
        for other in self.movers_on(self.program.solid, ahead) {
            let group = &self.m.group;
            let leads = group.open_toward.is_some_and(|direction| self.leads(other as MoverId, direction));
            if leads && self.is_solid(who as MoverId) && !group.passed.contains(&(other as MoverId)) {
                self.push(&other);
            }
        }
    }

    #[inline]
    fn is_obstructed(&mut self, _: &Stride<Self>) -> i64 {
        let (group, mut is_obstructed) = (&self.m.group, false);
        let going = || group.members.iter().filter(|member| !member.is_displaced);
        for member in going().filter(|member| self.is_solid(member.id)) {
            for &cell in self.m.state.cells(&member.fresh) {
                self.m.state.each_on(cell, |id| {
                    is_obstructed |= self.is_solid(id)
                        && !group.passed.contains(&id)
                        && going().all(|other| other.id != id);
                });
            }
        }
        is_obstructed.into()
    }

    #[inline]
    fn advance(&mut self, _: &Stride<Self>) -> Option<()> {
        let mut has_sequel = false;
        self.m.group.open_toward = None;
        for at in 0..self.m.group.members.len() {
            let Member { id, from, to, is_displaced: false, .. } = self.m.group.members[at] else {
                continue;
            };
            let leaves_board = to.first == EDGE;
            self.note_step(id);
            self.m.state.change(self.program, Change::Mover(id, if leaves_board { from } else { to }, true));
            has_sequel |= leaves_board || self.program.arriving.has(self.m.state.movers[id].kind);
        }
        has_sequel.then_some(())
    }

    #[inline]
    fn arrival(&mut self, seat: Seat<i64>, (): &(), _: &Stride<Self>) -> (Passage<Self>, Option<Body>) {
        let Member { from, to, fresh, .. } = self.m.group.members[seat.0 as usize];
        if to.first == EDGE {
            return (Passage { fresh: self.m.state.body(&[EDGE]), leaves_board: 1 }, Some(from));
        }
        let left = if (from.len, to.len, fresh.len) == (1, 1, 1) { from } else { self.without(from, to) };
        (Passage { fresh, leaves_board: 0 }, Some(left))
    }

    #[inline(always)]
    fn each_cell(&mut self, region: &Body, mut body: impl FnMut(&mut Self, i64)) {
        for at in 0..region.len as usize {
            if !self.is_dead {
                body(self, self.m.state.cells(region)[at]);
            }
        }
    }

    #[inline]
    fn each_mover_on(
        &mut self,
        kinds: KindSet,
        region: &Body,
        skips: impl Fn(&mut Self, &i64) -> i64,
        mut body: impl FnMut(&mut Self, i64),
    ) {
        let mut met = self.movers_on(kinds, region);
        met.retain(|other| skips(self, other) == 0);
        met.iter().for_each(|&other| body(self, other));
    }
}
