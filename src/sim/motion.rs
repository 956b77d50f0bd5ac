//! A motion: movers take steps, tick by tick, until all have stopped.

use std::cmp::Reverse;

use super::branch::Then;
use super::run::{Halt, Run};
use super::step::{Stepped, Stride};
use super::{Detail, Event};
use crate::diagnostic::Span;
use crate::rules::{Collide, Course, Expr, Motion, Offset, Stmt};
use crate::world::{Cause, EDGE, MoverId};

/// One mover's part in a motion.
#[derive(Clone, Copy, Debug, Default)]
pub struct Drive {
    pub heading: i64,
    /// It has a turn in the next tick.
    pub running: bool,
    /// It has yet to take its turn in this tick.
    pub due: bool,
    /// A rule has enlisted it in this tick, so nothing in this tick stops it.
    enlisted: bool,
    sliding: bool,
    leaping: bool,
    /// How early the statement lists it; 0 if it doesn't.
    priority: usize,
    /// It has moved in this tick.
    pub stepped: bool,
    /// It has moved in this motion.
    pub shifted: bool,
}

impl Drive {
    pub fn steer(&mut self, heading: i64) {
        if self.running || self.due {
            self.heading = heading;
        }
    }

    pub fn stop(&mut self) {
        (self.running, self.due) = (self.enlisted, false);
    }

    pub fn words(self) -> [i64; 4] {
        let flags = [self.running, self.due, self.enlisted, self.sliding, self.stepped, self.shifted];
        let flags = flags.iter().fold(0, |bits, &flag| bits << 1 | i64::from(flag));
        [self.heading, flags, self.leaping.into(), self.priority as i64]
    }
}

impl Run<'_> {
    pub fn motion(&mut self, motion: &Motion, span: &Span) -> Result<(), Halt> {
        if !self.now.drives.is_empty() {
            return self.enlist(motion, true);
        }
        self.now.drives = vec![Drive::default(); self.now.position.movers.len().max(1)];
        if let Course::JumpTo(cells) = &motion.course {
            self.jump_to(&motion.movers[0], cells, span)?;
        } else {
            self.enlist(motion, false)?;
            self.tick()?;
        }
        let anybody_moved = self.run_to_rest(span)?;
        self.block(if anybody_moved { &[] } else { &motion.otherwise })
    }

    pub fn at_once(&mut self, body: &[Stmt], span: &Span) -> Result<(), Halt> {
        self.now.drives = vec![Drive::default(); self.now.position.movers.len().max(1)];
        self.block(body)?;
        self.now.drives.iter_mut().for_each(|drive| drive.enlisted = false);
        self.run_to_rest(span).map(drop)
    }

    /// Ends the motion under way. Says whether anybody moved.
    fn run_to_rest(&mut self, span: &Span) -> Result<bool, Halt> {
        if self.is_running() {
            self.repeat(span, &|run| {
                run.tick().map(|()| if run.is_running() { Then::Again } else { Then::Done })
            })?;
        }
        let drives = std::mem::take(&mut self.now.drives);
        let mut shifted: Vec<_> = (0..drives.len()).filter(|&id| drives[id].shifted).collect();
        self.sort_by_reading(&mut shifted);
        for &id in &shifted {
            self.rest(id)?;
        }
        Ok(!shifted.is_empty())
    }

    fn is_running(&self) -> bool {
        self.now.position.present().any(|(id, _)| self.now.drives[id].running)
    }

    pub fn sort_by_reading(&self, ids: &mut [MoverId]) {
        let movers = &self.now.position.movers;
        ids.sort_by(|&a, &b| self.sim.world.reading_order(&movers[a], &movers[b]));
    }

    fn enlist(&mut self, motion: &Motion, by_rule: bool) -> Result<(), Halt> {
        let lists = motion.movers.iter().map(|set| self.movers(set)).collect::<Result<Vec<_>, _>>()?;
        let toward = motion.course.operand().map(|direction| self.eval().one(direction)).transpose()?;
        for (priority, list) in (1..).zip(lists.iter().rev()) {
            for &id in list {
                let (mover, drive) = (&self.now.position.movers[id], &mut self.now.drives[id]);
                let facing =
                    || self.sim.world.rules.kinds[mover.kind].facing.map_or(0, |facing| mover.fields[facing]);
                *drive = Drive {
                    heading: toward.unwrap_or_else(facing),
                    running: true,
                    due: false,
                    enlisted: by_rule,
                    sliding: matches!(motion.course, Course::Slide(_)),
                    leaping: matches!(motion.course, Course::JumpBy(_)),
                    priority: if by_rule { drive.priority } else { priority },
                    ..*drive
                };
            }
        }
        Ok(())
    }

    fn jump_to(&mut self, mover: &Expr, cells: &Expr, span: &Span) -> Result<(), Halt> {
        let (id, cells) = (self.eval().one(mover)? as MoverId, self.eval().set(cells)?);
        let mover = &self.now.position.movers[id];
        if !mover.is_present() || mover.cells == cells {
            return Ok(());
        }
        if !cells.contains(&EDGE) {
            self.sim
                .world
                .check_shape(mover.kind, &cells)
                .map_err(|_| Halt::fault(span, Cause::WrongSize))?;
        }
        self.step(id, Stride::To(cells))?;
        self.end_tick();
        Ok(())
    }

    fn tick(&mut self) -> Result<(), Halt> {
        let mut order: Vec<_> =
            self.now.position.present().map(|(id, _)| id).filter(|&id| self.now.drives[id].running).collect();
        self.sort_by_reading(&mut order);
        order.sort_by_key(|&id| Reverse(self.precedence(id)));
        for &id in &order {
            let drive = &mut self.now.drives[id];
            (drive.due, drive.running) = (true, drive.sliding);
        }
        for id in order {
            let Drive { due, heading, leaping, .. } = self.now.drives[id];
            self.now.drives[id].due = false;
            if !due || !self.is_present(id) {
                continue;
            }
            let by = Offset::from_code(heading);
            let stepped = match heading {
                0 => Stepped::Blocked,
                _ => self.step(id, if leaping { Stride::Leap(by) } else { Stride::Walk(by) })?,
            };
            if stepped == Stepped::Blocked && self.now.drives[id].heading == heading {
                self.now.drives[id].stop();
            }
        }
        self.end_tick();
        Ok(())
    }

    fn precedence(&self, id: MoverId) -> i64 {
        let (drive, world) = (self.now.drives[id], self.sim.world);
        let way = Offset::from_code(drive.heading);
        let along = |(row, col): (i64, i64)| row * way.rows + col * way.cols;
        match world.rules.collide {
            Collide::InOrder => drive.priority as i64,
            Collide::LeaderFirst => self.now.position.movers[id]
                .cells
                .iter()
                .map(|&cell| along(world.board.row_col(cell)))
                .max()
                .unwrap_or(0),
        }
    }

    fn end_tick(&mut self) {
        for drive in &mut self.now.drives {
            let idle = Drive { priority: drive.priority, shifted: drive.shifted, ..Drive::default() };
            *drive = if drive.running { Drive { stepped: false, enlisted: false, ..*drive } } else { idle };
        }
        if self.sim.detail == Detail::Ticks {
            self.record(|now| Event::Tick(Box::new(now.clone())));
        }
    }
}
