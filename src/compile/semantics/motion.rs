//! A motion: movers take steps, tick by tick, until all have stopped.

use smallvec::SmallVec;

use super::{Backend, Drive, Expressions, Statements, Steps, Stride, Var};
use crate::diagnostic::Span;
use crate::ir::{Op, Range};
use crate::rules::{Course, Expr, KindSet, Motion, Sort, Stmt};

impl<'r, B: Backend<'r>> Motions<'r> for B {}

pub trait Motions<'r>: Backend<'r> {
    #[inline]
    fn motion(&mut self, motion: &Motion, span: &Span) {
        let Some(has_moved) = self.move_alone(motion) else { return self.motion_of_any(motion, span) };
        self.blame(span);
        self.unless(has_moved, |s| s.block(&motion.otherwise));
    }

    #[inline(never)]
    fn motion_of_any(&mut self, motion: &Motion, span: &Span) {
        let jumper = matches!(motion.course, Course::JumpTo(_)).then(|| self.one(&motion.movers[0]));
        let mut lists: SmallVec<[_; 1]> = match (&jumper, &motion.movers[..]) {
            (Some(who), _) => SmallVec::from_buf([self.singleton(who.clone())]),
            (_, [movers]) => SmallVec::from_buf([self.items(movers)]),
            (_, several) => several.iter().map(|movers| self.items(movers)).collect(),
        };
        let direction = motion.course.operand().filter(|operand| !operand.ty.is_set());
        let toward = direction.map(|direction| self.scalar(direction));
        if self.is_in_motion() {
            return self.enlist(&motion.course, lists, toward, true);
        }
        let anybody_moved = self.scope(|s| {
            let ended = s.move_undriven(&motion.course, &mut lists, toward).unwrap_or_else(|| {
                s.begin_motion(&lists, toward);
                if let (Course::JumpTo(cells), Some(who)) = (&motion.course, &jumper) {
                    s.jump_to(who, cells, span);
                    s.run_ticks();
                } else {
                    s.enlist(&motion.course, lists, toward, false);
                    s.run(motion);
                }
                s.end_motion()
            });
            s.come_to_rest(ended)
        });
        self.blame(span);
        self.unless(anybody_moved, |s| s.block(&motion.otherwise));
    }

    #[inline(never)]
    fn at_once(&mut self, movers: &Expr, body: &[Stmt]) {
        let movers = [self.items(movers)];
        self.scope(|s| {
            s.begin_motion(&movers, None);
            s.block(body);
            s.end_tick();
            s.run_ticks();
            let ended = s.end_motion();
            s.come_to_rest(ended);
        });
    }

    /// Says whether anybody moved.
    #[inline]
    fn come_to_rest(&mut self, (anybody, shifted): (Self::Value, Option<Self::Set>)) -> Self::Value {
        if let Some(shifted) = shifted {
            self.each_in_set(shifted, Sort::Mover(KindSet::ALL), &mut |s, who| s.rest(&who));
        }
        anybody
    }

    #[inline]
    fn set_drive(&mut self, who: &Self::Single, field: impl Fn(&Drive) -> Var, value: Self::Value) {
        for (is_it, drive) in self.drives_of(who) {
            self.set_when(field(&drive), is_it, value);
        }
    }

    /// A mover that has stopped keeps its heading.
    fn steer_drive(&mut self, who: &Self::Single, direction: Self::Value) {
        for (is_it, drive) in self.drives_of(who) {
            let goes_on = self.or(self.get(drive.running), self.get(drive.due));
            let when = self.and(is_it, goes_on);
            self.set_when(drive.heading, when, direction);
        }
    }

    #[inline]
    fn stop_drive(&mut self, who: &Self::Single) {
        for (is_it, drive) in self.drives_of(who) {
            self.set_when(drive.running, is_it, self.get(drive.enlisted));
            self.set_when(drive.due, is_it, Self::FALSE);
        }
    }

    fn enlist(
        &mut self,
        course: &Course,
        lists: SmallVec<[Self::Set; 1]>,
        toward: Option<Self::Value>,
        by_rule: bool,
    ) {
        let truth = |truth: bool| if truth { Self::TRUE } else { Self::FALSE };
        let (sliding, leaping) =
            (truth(matches!(course, Course::Slide(_))), truth(matches!(course, Course::JumpBy(_))));
        for (priority, list) in (1..).zip(lists.into_iter().rev()) {
            self.each_candidate(list, |s, member| {
                let (heading, priority) =
                    (toward.unwrap_or_else(|| s.facing(&member.one)), s.literal(priority));
                for (is_it, drive) in s.drives_of(&member.one) {
                    let when = s.and(member.when, is_it);
                    // What only a running mover reads can be set outright, which keeps it constant.
                    let outright = if by_rule { when } else { Self::TRUE };
                    s.set_when(drive.heading, if by_rule { when } else { is_it }, heading);
                    s.set_when(drive.sliding, outright, sliding);
                    s.set_when(drive.leaping, outright, leaping);
                    s.set_when(drive.running, when, Self::TRUE);
                    s.set_when(drive.due, when, Self::FALSE);
                    let (var, value) =
                        if by_rule { (drive.enlisted, Self::TRUE) } else { (drive.priority, priority) };
                    s.set_when(var, when, value);
                }
            });
        }
    }

    fn run(&mut self, motion: &Motion) {
        if !matches!(motion.course, Course::Slide(_)) {
            self.tick();
        } else if self.slide_at_once(!motion.otherwise.is_empty()) {
            return;
        }
        self.run_ticks();
    }

    #[inline]
    fn run_ticks(&mut self) {
        let (ending, enter) = (self.ending_of_motion(), self.is_running());
        self.repeat(enter, ending, &mut |s| {
            s.tick();
            s.is_running()
        });
    }

    fn jump_to(&mut self, who: &Self::Single, cells: &Expr, span: &Span) {
        let cells = self.members(cells);
        let (is_there, present) = (self.has_shape(who, &cells), self.is_present(who));
        let goes = self.and_not(present, is_there);
        self.when(goes, |s| {
            let is_off = s.has_edge(&cells);
            s.unless(is_off, |s| s.require_size(s.kinds_of(who), Some(who), &cells, span));
            s.step(who, &Stride::To(cells));
            s.end_tick();
        });
    }

    fn tick(&mut self) {
        let turns = self.turns();
        self.each_drive(|s, drive| {
            let running = s.get(drive.running);
            let goes_on = s.and(running, s.get(drive.sliding));
            s.set(drive.due, running);
            s.set(drive.running, goes_on);
        });
        self.scope(|s| s.each_turn(turns, |s, who| s.scope(|s| s.take_turn(who))));
        self.end_tick();
    }

    #[inline]
    fn take_turn(&mut self, who: Self::Single) {
        let (due, present) = (self.drive_value(&who, |drive| drive.due), self.is_present(&who));
        let (is_due, heading) = (self.and(due, present), self.drive_value(&who, |drive| drive.heading));
        let leaping = self.drive_value(&who, |drive| drive.leaping);
        self.set_drive(&who, |drive| drive.due, Self::FALSE);
        self.when(is_due, |s| {
            let (is_zero, blocked) = (s.with(Op::Eq, heading, 0), s.temporary(Range::BOOL, Self::TRUE));
            let who = s.following(&who, |s| {
                s.unless(is_zero, |s| {
                    let was_blocked = s.step(&who, &Stride::By { direction: heading, leaping });
                    s.set(blocked, was_blocked);
                });
            });
            let new_heading = s.drive_value(&who, |drive| drive.heading);
            let unturned = s.apply(Op::Eq, new_heading, heading);
            let stops = s.and(s.get(blocked), unturned);
            s.when(stops, |s| s.stop_drive(&who));
        });
    }

    #[inline]
    fn end_tick(&mut self) {
        self.each_drive(|s, drive| {
            [drive.due, drive.enlisted, drive.stepped].into_iter().for_each(|var| s.set(var, Self::FALSE));
        });
    }
}
