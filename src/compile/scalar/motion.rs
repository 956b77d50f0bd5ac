//! The worklists of a motion and of a step, and where their members go.

use smallvec::SmallVec;

use super::arena::Set;
use super::state::{Body, Change};
use super::{DRIVES, PASS, Run, STOP};
use crate::compile::semantics::*;
use crate::rules::{Collide, Course, KindSet, Offset};
use crate::world::{Cell, EDGE, MoverId};

/// The variables of a drive: those of [`Drive`], then whether it is in each of a motion's two lists.
const DRIVE_VARS: usize = 11;
const IS_LIVE: usize = 9;
const IS_TOUCHED: usize = 10;

#[derive(Default)]
pub struct Motion {
    is_under_way: bool,
    /// Whether a step has moved anybody, since this was cleared.
    pub has_advanced: bool,
    /// The movers that may not be idle, and all that have taken any part.
    live: Vec<MoverId>,
    touched: Vec<MoverId>,
    /// Room for the order of a tick.
    turns: Vec<(i64, Cell, MoverId)>,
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

impl Motion {
    #[inline]
    pub fn group_words(&self) -> impl Iterator<Item = i64> {
        self.members.iter().flat_map(|each| [each.id as i64, each.heading, each.is_displaced.into()])
    }

    #[inline]
    fn seat_of(&self, who: i64) -> Option<usize> {
        self.members.iter().position(|member| member.id == who as MoverId)
    }
}

#[inline(always)]
fn drive_of(id: MoverId) -> Drive {
    let at = DRIVES + DRIVE_VARS * id;
    let (running, due, enlisted, sliding, leaping) = (at, at + 1, at + 2, at + 3, at + 4);
    let (stepped, shifted, heading, priority) = (at + 5, at + 6, at + 7, at + 8);
    Drive { running, due, enlisted, sliding, leaping, stepped, shifted, heading, priority }
}

impl Run<'_> {
    /// One more than there are movers, since a dead run may name the first of none.
    #[inline]
    pub fn make_room_for_drives(&mut self) {
        let end = drive_of(self.m.state.movers.len() + 1).running;
        if self.m.vars.len() < end {
            self.m.vars.resize(end, 0);
        }
    }

    #[inline]
    pub fn drive_words(&self, id: MoverId) -> &[i64] {
        if self.m.motion.is_under_way { &self.m.vars[drive_of(id).running..][..IS_LIVE] } else { &[] }
    }

    /// A mover's drive, which is about to be changed.
    #[inline]
    fn enlisted_drive(&mut self, id: MoverId) -> Drive {
        let (drive, motion) = (drive_of(id), &mut self.m.motion);
        if std::mem::replace(&mut self.m.vars[drive.running + IS_LIVE], 1) == 0 {
            motion.live.push(id);
            if std::mem::replace(&mut self.m.vars[drive.running + IS_TOUCHED], 1) == 0 {
                motion.touched.push(id);
            }
        }
        drive
    }

    #[inline]
    fn precedence(&self, id: MoverId) -> i64 {
        let (drive, state) = (drive_of(id), &self.m.state);
        if self.rules.collide == Collide::InOrder {
            return self.get(drive.priority);
        }
        let way = Offset::from_code(self.get(drive.heading));
        let along = |(row, col): (i64, i64)| row * way.rows + col * way.cols;
        state
            .cells(&state.movers[id].body)
            .iter()
            .map(|&cell| along(self.world.board.row_col(cell)))
            .max()
            .unwrap_or(0)
    }

    fn without(&mut self, cells: Body, others: Body) -> Body {
        let state = &mut self.m.state;
        let kept =
            state.cells(&cells).iter().filter(|cell| state.cells(&others).binary_search(cell).is_err());
        let kept: SmallVec<[_; 16]> = kept.copied().collect();
        state.body(&kept)
    }

    #[inline]
    pub fn has_stepped(&self, id: MoverId) -> bool {
        self.get(drive_of(id).stepped) == 1
    }

    /// Whether a mover has yet to go a way in this tick, so that one that it blocks pushes it.
    #[inline]
    pub fn leads(&self, id: MoverId, direction: i64) -> bool {
        let drive = drive_of(id);
        self.get(drive.due) == 1
            && self.get(drive.heading) == direction
            && self.rules.collide == Collide::LeaderFirst
    }

    #[inline]
    pub fn note_step(&mut self, id: MoverId) {
        self.m.motion.has_advanced = true;
        if self.m.motion.is_under_way {
            let drive = self.enlisted_drive(id);
            [(drive.stepped, 1), (drive.shifted, 1), (drive.due, 0)]
                .into_iter()
                .for_each(|(var, value)| self.set(var, value));
        }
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

    #[inline]
    pub fn is_solid(&self, id: MoverId) -> bool {
        self.program.solid.has(self.m.state.movers[id].kind)
    }
}

impl Drives for Run<'_> {
    type Turns = ();
    type Drives = Option<(i64, Drive)>;

    #[inline]
    fn is_in_motion(&self) -> bool {
        self.m.motion.is_under_way
    }

    #[inline]
    fn begin_motion(&mut self, _: &[Set], _: Option<i64>) {
        self.make_room_for_drives();
        self.m.motion.is_under_way = true;
    }

    #[inline]
    fn move_undriven(
        &mut self,
        course: &Course,
        listed: &mut [Set],
        toward: Option<i64>,
    ) -> Option<(i64, Option<Set>)> {
        (!self.program.manners.is_empty()).then(|| self.move_plainly(course, listed, toward))?
    }

    #[inline]
    fn move_alone(&mut self, motion: &crate::rules::Motion) -> Option<i64> {
        (self.program.steps_alone && !self.m.motion.is_under_way)
            .then(|| self.go_alone(motion))?
            .map(i64::from)
    }

    #[inline]
    fn ending_of_motion(&self) -> Ending {
        Ending::Doubtful
    }

    #[inline(always)]
    fn drives_of(&mut self, &who: &i64) -> Self::Drives {
        self.m.motion.is_under_way.then(|| (1, self.enlisted_drive(who as MoverId)))
    }

    #[inline]
    fn drive_value(&mut self, &who: &i64, field: impl Fn(&Drive) -> Var) -> i64 {
        self.get(field(&drive_of(who as MoverId)))
    }

    #[inline]
    fn each_drive(&mut self, mut body: impl FnMut(&mut Self, Drive)) {
        for at in 0..self.m.motion.live.len() {
            body(self, drive_of(self.m.motion.live[at]));
        }
    }

    #[inline]
    fn is_running(&mut self) -> i64 {
        let is_running =
            |&id: &MoverId| self.get(drive_of(id).running) == 1 && self.mover(id as i64).body.len > 0;
        self.m.motion.live.iter().any(is_running).into()
    }

    #[inline]
    fn turns(&mut self) {
        let (vars, movers) = (&mut self.m.vars, &self.m.state.movers);
        self.m.motion.live.retain(|&id| {
            let running = drive_of(id).running;
            vars[running] &= i64::from(movers[id].body.len > 0);
            vars[running + IS_LIVE] = vars[running];
            vars[running] == 1
        });
        let (mut turns, live) = (std::mem::take(&mut self.m.motion.turns), &self.m.motion.live);
        turns.clear();
        if let [only] = live[..] {
            turns.push((0, 0, only));
        } else {
            turns.extend(
                live.iter().map(|&id| (-self.precedence(id), self.m.state.movers[id].body.first, id)),
            );
            turns.sort_by(|a, b| {
                (a.0, a.1).cmp(&(b.0, b.1)).then_with(|| self.m.state.reading_order(self.program, a.2, b.2))
            });
            // The order seldom changes from one tick to the next, and a sorted list is soon sorted.
            self.m.motion.live.iter_mut().zip(&turns).for_each(|(id, turn)| *id = turn.2);
        }
        self.m.motion.turns = turns;
    }

    #[inline(always)]
    fn each_turn(&mut self, (): (), mut body: impl FnMut(&mut Self, i64)) {
        for at in 0..self.m.motion.turns.len() {
            self.spend(12);
            if !self.is_dead {
                body(self, self.m.motion.turns[at].2 as i64);
            }
        }
    }

    #[inline]
    fn end_motion(&mut self) -> (i64, Option<Set>) {
        let (mut anybody, mut resting) = (0, false);
        for id in self.m.motion.touched.drain(..) {
            let drive = drive_of(id);
            anybody |= self.m.vars[drive.shifted];
            if self.m.vars[drive.shifted] == 1 && self.program.resting.has(self.m.state.movers[id].kind) {
                resting = true;
                self.m.loose.insert(id as i64);
            }
            self.m.vars[drive.running..][..DRIVE_VARS].fill(0);
        }
        self.m.motion.live.clear();
        self.m.motion.is_under_way = false;
        (anybody, resting.then(|| self.m.arena.drain(&mut self.m.loose)))
    }
}

impl Groups for Run<'_> {
    #[inline]
    fn open_group(&mut self, &who: &i64, toward: Option<i64>) {
        let motion = &mut self.m.motion;
        motion.members.push(Member { id: who as MoverId, heading: toward.unwrap_or(0), ..Member::default() });
        (motion.open_toward, motion.subject) = (toward, 0);
    }

    #[inline]
    fn close_group(&mut self) {
        self.m.motion.members.clear();
        self.m.motion.passed.clear();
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
        self.m.motion.subject = seat.0 as usize;
    }

    #[inline]
    fn heading(&mut self) -> i64 {
        self.m.motion.members[self.m.motion.subject].heading
    }

    #[inline]
    fn seated(&mut self, seat: Seat<i64>) -> i64 {
        self.m.motion.members[seat.0 as usize].id as i64
    }

    #[inline]
    fn is_active(&mut self, seat: Seat<i64>) -> i64 {
        (!self.m.motion.members[seat.0 as usize].is_displaced).into()
    }

    #[inline]
    fn has_joined(&mut self, &who: &i64) -> i64 {
        self.m.motion.seat_of(who).is_some().into()
    }

    #[inline(always)]
    fn each_seat(&mut self, mut body: impl FnMut(&mut Self, Seat<i64>)) {
        let mut at = 0;
        while at < self.m.motion.members.len() && !self.is_dead {
            self.spend(6 + at / 4);
            self.scope(|s| body(s, Seat(at as i64)));
            at += 1;
        }
    }

    #[inline]
    fn push(&mut self, &who: &i64) {
        let Some(heading) = self.m.motion.open_toward else { return };
        if self.has_joined(&who) == 0 && !self.has_stepped(who as MoverId) {
            self.m.motion.members.push(Member { id: who as MoverId, heading, ..Member::default() });
        }
    }

    #[inline]
    fn displace(&mut self, &who: &i64) {
        if let Some(seat) = self.m.motion.seat_of(who) {
            self.m.motion.members[seat].is_displaced = true;
        }
    }

    #[inline]
    fn steer_member(&mut self, &who: &i64, direction: i64) {
        if let Some(seat) = self.m.motion.seat_of(who) {
            self.m.motion.members[seat].heading = direction;
        }
    }

    #[inline]
    fn pass_through(&mut self, &who: &i64, when: i64) {
        if when == 1 {
            self.m.motion.passed.push(who as MoverId);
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
        let from = self.m.state.movers[self.m.motion.members[seat.0 as usize].id].body;
        let (to, fresh) = match *stride {
            Stride::By { direction, .. } if from.len == 1 => {
                let cell = self.shift(from.first, direction);
                let to = self.m.state.body(&[cell]);
                (to, if cell == from.first { Body::default() } else { to })
            }
            _ => self.route(from, stride),
        };
        let member = &mut self.m.motion.members[seat.0 as usize];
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
        self.rules.collide == Collide::LeaderFirst && self.m.motion.live.len() > 1
    }

    #[inline]
    fn push_leaders(&mut self, &who: &i64, ahead: &Body) {
        for other in self.movers_on(self.program.solid, ahead) {
            let motion = &self.m.motion;
            let leads = motion.open_toward.is_some_and(|direction| self.leads(other as MoverId, direction));
            if leads && self.is_solid(who as MoverId) && !motion.passed.contains(&(other as MoverId)) {
                self.push(&other);
            }
        }
    }

    #[inline]
    fn is_obstructed(&mut self, _: &Stride<Self>) -> i64 {
        let (motion, mut is_obstructed) = (&self.m.motion, false);
        let going = || motion.members.iter().filter(|member| !member.is_displaced);
        for member in going().filter(|member| self.is_solid(member.id)) {
            for &cell in self.m.state.cells(&member.fresh) {
                self.m.state.each_on(cell, |id| {
                    is_obstructed |= self.is_solid(id)
                        && !motion.passed.contains(&id)
                        && going().all(|other| other.id != id);
                });
            }
        }
        is_obstructed.into()
    }

    #[inline]
    fn advance(&mut self, _: &Stride<Self>) -> Option<()> {
        let mut has_sequel = false;
        self.m.motion.open_toward = None;
        for at in 0..self.m.motion.members.len() {
            let Member { id, from, to, is_displaced: false, .. } = self.m.motion.members[at] else {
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
        let Member { from, to, fresh, .. } = self.m.motion.members[seat.0 as usize];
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
