//! Steps that fire no `meets` rule, and motions that need no ticks, where the movers' [manners](super::manners) allow.

use smallvec::SmallVec;

use super::Run;
use super::arena::Set;
use super::manners::{Ground, Manner};
use super::state::Body;
use super::trail::Change;
use crate::compile::semantics::*;
use crate::rules::{Collide, Course, FaceId, KindSet, Motion, Offset, Target};
use crate::world::{Cell, EDGE, MoverId};

/// Whether anybody moved, and those that a `rests on` rule may concern.
pub type Ended = (i64, Option<Set>);

/// Why a glide ends.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Halt {
    Blocked,
    /// A mover is in the way, and nothing else. A rule may yet change that.
    Behind(MoverId),
    /// The rules must say.
    Ruled,
}

impl<'r> Run<'r> {
    #[inline]
    fn manner(&self, id: MoverId) -> &'r Manner {
        &self.program.manners[self.m.state.movers[id].kind]
    }

    #[inline]
    fn ground(&self, manner: &Manner, cell: Cell) -> Ground {
        manner.grounds[self.face(cell) as usize]
    }

    /// Says whether the mover was blocked. `None` if the rules must say, and then nothing has happened.
    #[inline]
    pub fn step_plainly(&mut self, id: MoverId, stride: &Stride<Self>) -> Option<bool> {
        let &Stride::By { direction, .. } = stride else { return None };
        let (body, board, manner) = (self.m.state.movers[id].body, &self.world.board, self.manner(id));
        let ahead = board.shift(body.first, Offset::from_code(direction));
        let only_blocks = |other: MoverId| {
            !(manner.ruled | manner.pushes).has(self.m.state.movers[other].kind)
                && other != id
                && self.is_solid(id) & self.is_solid(other) & !self.is_in_motion()
        };
        let is_blocked = match self.m.state.occupant(ahead) {
            Ok(other) if body.len == 1 && !board.has_fences() && other.is_none_or(only_blocks) => {
                other.is_some()
            }
            _ => return self.step_with_others(id, direction, stride),
        };
        self.meter.work += 3;
        match self.ground(manner, ahead) {
            Ground::Ruled => None,
            Ground::Open if !is_blocked && self.program.arriving.has(self.m.state.movers[id].kind) => {
                self.advance_by_rules(id, direction, stride);
                Some(false)
            }
            Ground::Open if !is_blocked => {
                self.m.state.change(self.program, Change::Mover(id, Body::of(ahead), true));
                self.note_step(id);
                Some(false)
            }
            Ground::Open | Ground::Barrier => Some(true),
        }
    }

    /// Of a mover that nothing blocks, and that pushes none.
    #[inline(never)]
    fn advance_by_rules(&mut self, id: MoverId, direction: i64, stride: &Stride<Self>) {
        self.open_group(&(id as i64), Some(direction));
        self.passage(self.first_seat(), stride);
        self.advance_unless(0, stride);
        self.close_group();
    }

    #[inline(never)]
    fn step_with_others(&mut self, first: MoverId, direction: i64, stride: &Stride<Self>) -> Option<bool> {
        let (board, by) = (&self.world.board, Offset::from_code(direction));
        let (mut group, mut in_the_way) = (SmallVec::<[MoverId; 8]>::new(), SmallVec::<[MoverId; 8]>::new());
        let (mut next, mut is_barred) = (0, false);
        group.push(first);
        while let Some(&id) = group.get(next).filter(|_| !is_barred || !self.program.is_unruled) {
            let (manner, state) = (self.manner(id), &self.m.state);
            for &cell in state.cells(&state.movers[id].body) {
                let ahead = board.shift(cell, by);
                let other = state.occupant(ahead).ok().filter(|_| !board.is_fenced(cell, by))?;
                if other == Some(id) {
                    continue;
                }
                is_barred |= Some(self.ground(manner, ahead)).filter(|&ground| ground != Ground::Ruled)?
                    == Ground::Barrier;
                let Some(other) = other else { continue };
                let (kind, collide) = (state.movers[other].kind, self.is_solid(id) && self.is_solid(other));
                if manner.ruled.has(kind) {
                    return None;
                } else if group.contains(&other) {
                } else if (manner.pushes.has(kind) && !self.has_stepped(other))
                    || (collide && self.leads(other, direction))
                {
                    group.push(other);
                } else if collide {
                    in_the_way.push(other);
                }
            }
            self.meter.work += 2 * u64::from(state.movers[id].body.len) + group.len() as u64 / 4;
            next += 1;
        }
        if is_barred || in_the_way.iter().any(|other| !group.contains(other)) {
            return Some(true);
        }
        self.advance_plainly(&group, direction, stride).map(|()| false)
    }

    /// `None` if the order in which several joined would matter, or their cells would change order.
    #[inline]
    fn advance_plainly(&mut self, group: &[MoverId], direction: i64, stride: &Stride<Self>) -> Option<()> {
        let (board, movers) = (&self.world.board, &self.m.state.movers);
        if group.iter().any(|&id| {
            self.program.arriving.has(movers[id].kind) || (board.is_wrapped() && movers[id].body.len > 1)
        }) {
            let &[only] = group else { return None };
            self.advance_by_rules(only, direction, stride);
            return Some(());
        }
        for &id in group {
            let body =
                self.m.state.shifted(board, self.m.state.movers[id].body, Offset::from_code(direction));
            self.m.state.change(self.program, Change::Mover(id, body, true));
            self.note_step(id);
        }
        Some(())
    }

    /// As [`Drives::move_undriven`].
    #[inline]
    pub fn move_plainly(
        &mut self,
        course: &Course,
        listed: &mut [Set],
        toward: Option<i64>,
    ) -> Option<Ended> {
        let (slides, leaping) = match course {
            Course::Step(_) => (false, 0),
            Course::JumpBy(_) => (false, 1),
            Course::Slide(_) => (true, 0),
            Course::JumpTo(_) => return None,
        };
        let movers = listed.iter().fold(Set::default(), |all, &more| self.m.arena.union(all, more));
        let lone = movers.sole();
        let direction = toward.or_else(|| lone.map(|who| self.facing(&who)))?;
        if self.is_dead || movers.is_empty() || direction == 0 {
            return Some((0, None));
        } else if let Some(who) = lone.filter(|_| !slides && self.program.steps_alone) {
            return Some((self.takes_step(who, &Stride::By { direction, leaping }).into(), None));
        } else if leaping == 1 {
            return None;
        }
        let mut order = std::mem::take(&mut self.m.order);
        let are_gliders = self.put_leaders_first(movers, direction, &mut order);
        let ended = if are_gliders && (lone.is_some() || self.rules.collide == Collide::LeaderFirst) {
            Some(self.glide(&order, direction, slides))
        } else if self.program.is_unruled
            && self.program.arriving.is_empty()
            && !self.world.board.has_fences()
        {
            let loose = self.not_held(movers, &order, Offset::from_code(direction));
            listed.iter_mut().for_each(|some| *some = self.m.arena.sift(*some, loose, true));
            loose.is_empty().then_some((0, None))
        } else {
            None
        };
        self.m.order = order;
        ended
    }

    /// As [`Drives::move_alone`].
    #[inline]
    pub fn go_alone(&mut self, motion: &Motion) -> Option<bool> {
        let (Course::Step(Some(toward)) | Course::Slide(Some(toward))) = &motion.course else { return None };
        let [movers] = &motion.movers[..] else { return None };
        let (who, slides) =
            (self.node_of(movers)?.lone_mover(self)?, matches!(motion.course, Course::Slide(_)));
        if !self.is_present_of(who, if slides { self.program.gliding } else { KindSet::ALL }) {
            return None;
        }
        Some(self.scope(|s| match s.scalar(toward) {
            direction if direction == 0 || s.is_dead => false,
            direction if slides => match s.distance_of(direction) {
                Some(distance) => s.slide_one(who as MoverId, direction, distance),
                None => s.glide_one(who as MoverId, direction, true),
            },
            direction => s.takes_step(who, &Stride::By { direction, leaping: 0 }),
        }))
    }

    /// Says whether the mover moved.
    #[inline]
    fn takes_step(&mut self, who: i64, stride: &Stride<Self>) -> bool {
        self.m.motion.has_advanced = false;
        self.step(&who, stride);
        self.m.motion.has_advanced
    }

    /// Lists movers after their ranks, and says whether all glide and are on distinct cells. Along a line, the order of
    /// places is that of the motion or its opposite.
    #[inline]
    fn put_leaders_first(&mut self, movers: Set, direction: i64, order: &mut Vec<(i64, MoverId)>) -> bool {
        let (all, sign, mut kinds) = (&self.m.state.movers[..], -direction.signum(), KindSet::NONE);
        order.clear();
        for id in self.m.arena.members(movers).map(|who| who as MoverId) {
            order.push((sign * all[id].body.first, id));
            kinds |= KindSet::only(all[id].kind);
        }
        if direction > 0 {
            order.reverse();
        }
        self.meter.work += order.len() as u64;
        let are_apart = order.is_sorted_by(|a, b| a.0 < b.0) || {
            order.sort_by_key(|each| each.0);
            order.is_sorted_by(|a, b| a.0 < b.0)
        };
        are_apart && kinds & self.program.gliding == kinds
    }

    /// The places that a step goes, where that is all that there is to it. The margin is a barrier, and nobody is on it.
    #[inline]
    fn distance_of(&self, direction: i64) -> Option<i64> {
        self.world.board.distance(Offset::from_code(direction)).filter(|_| !self.world.board.has_fences())
    }

    fn glide(&mut self, order: &[(i64, MoverId)], direction: i64, slides: bool) -> Ended {
        let (distance, mut anybody) = (self.distance_of(direction), false);
        let mut resting =
            (!self.program.resting.is_empty()).then(|| self.m.spare_bitsets.pop().unwrap_or_default());
        for &(_, id) in order {
            let has_moved = match distance {
                Some(distance) if self.is_plainly_held(id, distance) => false,
                Some(distance) if slides => self.slide_one(id, direction, distance),
                _ => self.glide_one(id, direction, slides),
            };
            if has_moved {
                anybody = true;
                resting.iter_mut().for_each(|resting| resting.insert(id as i64));
            }
        }
        self.spend(0);
        let shifted = resting.as_mut().map(|resting| self.m.arena.drain(resting));
        self.m.spare_bitsets.extend(resting);
        (anybody.into(), shifted)
    }

    /// Under gravity most movers are, so this is asked before anything is set up for a glide.
    #[inline(always)]
    fn is_plainly_held(&self, id: MoverId, distance: i64) -> bool {
        let (state, manner) = (&self.m.state, self.manner(id));
        let ahead = (state.movers[id].body.first + distance).max(EDGE);
        match state.occupant(ahead) {
            Ok(None) => self.ground(manner, ahead) == Ground::Barrier,
            Ok(Some(other)) => manner.ruled.is_empty() && self.is_solid(id) && self.is_solid(other),
            Err(_) => false,
        }
    }

    /// As [`glide_one`](Self::glide_one), which is called only where a slide does not plainly end.
    #[inline(always)]
    fn slide_one(&mut self, id: MoverId, direction: i64, distance: i64) -> bool {
        let (body, manner, state) = (self.m.state.movers[id].body, self.manner(id), &mut self.m.state);
        if body.len == 0 || self.is_dead {
            return false;
        }
        let is_barred = |face: FaceId| manner.grounds[face as usize] == Ground::Barrier;
        let (end, steps) = state.free_run(body.first, distance, is_barred);
        self.meter.work += 1 + steps / 2;
        if steps > 0 {
            state.change(self.program, Change::Mover(id, Body::of(end), true));
        }
        let ends = match state.occupant(end + distance) {
            Ok(None) => true,
            Ok(Some(other))
                if self.is_solid(id) && self.is_solid(other) && !is_barred(self.face(end + distance)) =>
            {
                !manner.ruled.has(self.m.state.movers[other].kind) || !self.may_fire(id, other)
            }
            _ => false,
        };
        (!ends && self.glide_one(id, direction, true)) || steps > 0
    }

    /// Says whether the mover moved.
    #[inline(never)]
    fn glide_one(&mut self, id: MoverId, direction: i64, slides: bool) -> bool {
        let (by, manner, mut has_moved) = (Offset::from_code(direction), self.manner(id), false);
        let (board, distance) = (&self.world.board, self.distance_of(direction));
        while self.m.state.movers[id].body.len == 1 && !self.is_dead {
            let start = self.m.state.movers[id].body.first;
            let (mut cell, mut halt) = (start, None);
            while halt.is_none() && (slides || cell == start) {
                let ahead = distance.map_or_else(|| board.shift(cell, by), |distance| cell + distance);
                let is_barred = self.ground(manner, ahead) == Ground::Barrier
                    || (distance.is_none() && board.is_fenced(cell, by));
                halt = match self.m.state.occupant(ahead) {
                    Ok(None) => is_barred.then_some(Halt::Blocked),
                    _ => self.halt_at(id, ahead, is_barred),
                };
                self.meter.work += 1;
                cell = if halt.is_some() { cell } else { ahead };
            }
            if cell != start {
                self.m.state.change(self.program, Change::Mover(id, Body::of(cell), true));
                has_moved = true;
            }
            let is_met = match halt {
                Some(Halt::Behind(other)) => self.may_fire(id, other),
                _ => halt == Some(Halt::Ruled),
            };
            let goes_on = is_met && self.takes_step(id as i64, &Stride::By { direction, leaping: 0 });
            has_moved |= goes_on;
            if !goes_on || !slides {
                break;
            }
        }
        has_moved
    }

    /// Of a gliding mover, before a cell that others are on.
    #[inline]
    fn halt_at(&self, id: MoverId, cell: Cell, is_barred: bool) -> Option<Halt> {
        let (state, manner) = (&self.m.state, self.manner(id));
        let (mut is_met, mut is_blocked) = (false, false);
        state.each_on(cell, |other| {
            is_met |= manner.ruled.has(state.movers[other].kind);
            is_blocked |= self.is_solid(other);
        });
        is_blocked &= self.is_solid(id);
        match state.occupant(cell) {
            Ok(Some(other)) if is_met && is_blocked && !is_barred => Some(Halt::Behind(other)),
            _ if is_met => Some(Halt::Ruled),
            _ => (is_blocked || is_barred).then_some(Halt::Blocked),
        }
    }

    /// Whether some rule's guard may hold for a gliding mover that meets another.
    #[inline(always)]
    fn may_fire(&mut self, id: MoverId, other: MoverId) -> bool {
        let Some(meetings) = &self.manner(id).guarded_meetings else { return true };
        for rule in meetings.iter().map(|&at| &self.rules.rules[at]) {
            let (Target::Movers(local, met), Some(guard)) = (&rule.target, &rule.guard) else { return true };
            (self.m.singles[rule.subject], self.m.singles[*local]) = (id as i64, other as i64);
            // Of a gliding mover, the set is just kinds.
            if met.ty.kinds().has(self.m.state.movers[other].kind) && self.scope(|s| s.scalar(guard)) != 0 {
                return !self.is_dead;
            }
        }
        false
    }

    /// Those of some movers that no barrier holds back, whether directly or through movers that must stay too.
    fn not_held(&mut self, movers: Set, order: &[(i64, MoverId)], by: Offset) -> Set {
        let (state, arena, mut held) = (&self.m.state, &self.m.arena, std::mem::take(&mut self.m.loose));
        let (mut work, mut is_done) = (0, false);
        while !std::mem::replace(&mut is_done, true) {
            let mut any_is_loose = false;
            for &(_, id) in order {
                let (who, manner) = (id as i64, self.manner(id));
                let stays = |other: MoverId| {
                    held.has(other as i64)
                        || !(arena.has(movers, other as i64)
                            || self.program.pushed.has(state.movers[other].kind))
                };
                let is_stuck = |&cell: &Cell| {
                    let ahead = self.world.board.shift(cell, by);
                    match state.occupant(ahead) {
                        Ok(Some(other)) if other == id => false,
                        Ok(other) => {
                            self.ground(manner, ahead) == Ground::Barrier
                                || other.is_some_and(|other| {
                                    self.is_solid(id) && self.is_solid(other) && stays(other)
                                })
                        }
                        Err(_) => false,
                    }
                };
                if held.has(who) {
                } else if state.cells(&state.movers[id].body).iter().rev().any(is_stuck) {
                    held.insert(who);
                    is_done &= !any_is_loose;
                } else {
                    any_is_loose = true;
                }
                work += 2;
            }
        }
        let stuck = self.m.arena.drain(&mut held);
        self.m.loose = held;
        self.spend(work);
        self.m.arena.sift(movers, stuck, false)
    }
}
