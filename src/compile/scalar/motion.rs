//! The worklists of a motion and of a step, and where their members go.

use smallvec::SmallVec;

use super::sets::Set;
use super::state::{Body, Change};
use super::{DRIVES, PASS, Run, STOP};
use crate::compile::semantics::*;
use crate::rules::{Collide, KindSet, Offset};
use crate::world::{Cell, EDGE, MoverId};

/// The variables of a drive: those of [`Drive`], then whether it is in each of a motion's two lists.
const DRIVE_VARS: usize = 11;
const IS_LIVE: usize = 9;
const IS_TOUCHED: usize = 10;

#[derive(Default)]
pub struct Motion {
    is_under_way: bool,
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

    /// Moves one-cell sliders straight to their ends, leader first, where [`gliding`](super::gliding) allows it.
    fn glide(&mut self) -> Option<()> {
        let (live, board) = (&self.m.motion.live, &self.world.board);
        let heading = self.get(drive_of(*live.first()?).heading);
        let is_fit = |&id: &MoverId| {
            let (mover, drive) = (&self.m.state.movers[id], drive_of(id));
            self.program.barriers[mover.kind].is_some()
                && mover.body.len == 1
                && self.get(drive.heading) == heading
        };
        let by = Offset::from_code(heading);
        if heading == 0
            || !live.iter().all(is_fit)
            || (live.len() > 1 && self.rules.collide == Collide::InOrder)
        {
            return None;
        }
        // Along a line, the order of places is that of the slide or its opposite.
        let (mut live, movers) = (std::mem::take(&mut self.m.motion.live), &self.m.state.movers);
        live.sort_unstable_by_key(
            |&id| if heading > 0 { -movers[id].body.first } else { movers[id].body.first },
        );
        let is_shared = |pair: &[MoverId]| movers[pair[0]].body.first == movers[pair[1]].body.first;
        let may_glide = !live.windows(2).any(is_shared);
        for &id in live.iter().filter(|_| may_glide) {
            let (mover, is_solid) = (self.m.state.movers[id], self.is_solid(id));
            let (barriers, mut cell) =
                (self.program.barriers[mover.kind].unwrap_or_default(), mover.body.first);
            loop {
                let next = board.shift(cell, by);
                let mut is_blocked =
                    next == EDGE || self.world.is_of(self.face(next), barriers) || board.is_fenced(cell, by);
                self.m.state.each_on(next, |other| is_blocked |= is_solid && self.is_solid(other));
                self.meter.work += 1;
                if is_blocked {
                    break;
                }
                cell = next;
            }
            if cell != mover.body.first {
                let body = self.m.state.body(&[cell]);
                self.m.state.change(self.program, Change::Mover(id, body, true));
                self.set(drive_of(id).shifted, 1);
            }
        }
        self.m.motion.live = live;
        may_glide.then_some(())
    }

    /// Where some cells go, and which of those are new.
    fn route(&mut self, from: Body, stride: &Stride<Self>) -> (Body, Body) {
        let mut to: SmallVec<[_; 16]> = match *stride {
            Stride::By { direction, .. } => {
                let by = Offset::from_code(direction);
                self.m.state.cells(&from).iter().map(|&cell| self.world.board.shift(cell, by)).collect()
            }
            Stride::To(ref cells) => cells.iter().collect(),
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
    fn is_solid(&self, id: MoverId) -> bool {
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
    fn slide_at_once(&mut self, _: bool) -> bool {
        self.glide().is_some()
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
        let (mut anybody, mut resting) = (0, None::<super::bits::Bits>);
        for id in self.m.motion.touched.drain(..) {
            let drive = drive_of(id);
            anybody |= self.m.vars[drive.shifted];
            if self.m.vars[drive.shifted] == 1 && self.program.resting.has(self.m.state.movers[id].kind) {
                resting.get_or_insert_default().insert(id as i64);
            }
            self.m.vars[drive.running..][..DRIVE_VARS].fill(0);
        }
        self.m.motion.live.clear();
        self.m.motion.is_under_way = false;
        (anybody, resting.map(Set::Bits))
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
        if self.has_joined(&who) == 0 && self.get(drive_of(who as MoverId).stepped) == 0 {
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
            let (drive, motion) = (drive_of(other as MoverId), &self.m.motion);
            let leads = self.get(drive.due) == 1 && Some(self.get(drive.heading)) == motion.open_toward;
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
            let (drive, leaves_board) = (self.enlisted_drive(id), to.first == EDGE);
            [(drive.stepped, 1), (drive.shifted, 1), (drive.due, 0)]
                .into_iter()
                .for_each(|(var, value)| self.set(var, value));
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
