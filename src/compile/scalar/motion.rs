//! The worklist of a motion.

use super::arena::Set;
use super::{DRIVES, Run};
use crate::compile::semantics::*;
use crate::rules::{Collide, Course, Offset};
use crate::world::{Cell, MoverId};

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
}

impl Motion {
    #[inline]
    pub fn has_several(&self) -> bool {
        self.live.len() > 1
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
