//! A motion: movers take steps, tick by tick, until all have stopped.

use super::flow::Var;
use super::loops::Ending;
use super::step::Stride;
use super::{Held, Item, Lower, One};
use crate::compile::usage::Usage;
use crate::diagnostic::Span;
use crate::ir::{FALSE, Op, Range, TRUE, V};
use crate::rules::{Collide, Course, Event, Expr, KindSet, Motion, Rule, Sort};
use crate::world::EDGE;

/// One mover's part in a motion. The fields are those of the simulator's.
#[derive(Clone)]
pub struct Drive {
    pub who: Held,
    pub heading: Var,
    pub running: Var,
    pub due: Var,
    enlisted: Var,
    sliding: Var,
    leaping: Var,
    priority: Var,
    pub stepped: Var,
    pub shifted: Var,
}

#[derive(Clone)]
pub struct Running {
    /// Of the one mover listed, or else of every slot that might take part.
    pub drives: std::rc::Rc<[Drive]>,
    pub cast: Cast,
    pub is_solo: bool,
}

/// What the rules can bring into a motion.
#[derive(Clone, Copy)]
pub struct Cast {
    /// The kinds that can move in it.
    pub kinds: KindSet,
    pub pushed: KindSet,
    pub enlisted: KindSet,
    /// Whether a rule can turn a mover or put one elsewhere.
    pub redirects: bool,
    /// See [`Usage::may_go_out_of_turn`].
    pub out_of_turn: bool,
}

impl<'w> Lower<'_, 'w> {
    /// The rules whose subject can be of some kinds.
    pub fn rules_for(&self, kinds: KindSet) -> impl Iterator<Item = &'w Rule> + use<'w> {
        self.cx.world.rules.rules.iter().filter(move |rule| !(rule.subjects.ty.kinds() & kinds).is_empty())
    }

    pub fn cast(&self, mut kinds: KindSet) -> Cast {
        loop {
            let bodies =
                self.rules_for(kinds).filter(|rule| rule.event != Event::RestsOn).flat_map(|rule| &rule.body);
            let usage = Usage::of_stmts(&self.cx.world.rules, bodies);
            if kinds == kinds | usage.pushed | usage.driven {
                return Cast {
                    kinds,
                    pushed: usage.pushed,
                    enlisted: usage.driven,
                    redirects: usage.redirects(),
                    out_of_turn: usage.may_go_out_of_turn(&self.cx.world.rules, kinds),
                };
            }
            kinds |= usage.pushed | usage.driven;
        }
    }

    pub fn motion(&mut self, motion: &Motion, span: &Span) {
        let lists: Vec<_> = match motion.course {
            Course::JumpTo(_) => vec![vec![Item { when: TRUE, one: self.one(&motion.movers[0]) }]],
            _ => motion.movers.iter().map(|movers| self.items(movers)).collect(),
        };
        let toward = motion
            .course
            .operand()
            .filter(|operand| !operand.ty.is_set())
            .map(|direction| self.scalar(direction));
        if self.motion.is_some() {
            return self.enlist(&motion.course, &lists, toward, true);
        }
        let anybody_moved = self.scope(|s| {
            s.begin(lists.concat(), toward);
            if let Course::JumpTo(cells) = &motion.course {
                s.jump_to(&lists[0][0].one, cells, span);
                s.run_ticks();
            } else {
                s.enlist(&motion.course, &lists, toward, false);
                s.run(motion);
            }
            s.come_to_rest()
        });
        self.branch(anybody_moved, |_| {}, |s| s.block(&motion.otherwise));
    }

    /// Sets up a drive for each mover that might take part.
    pub fn begin(&mut self, listed: Vec<Item>, toward: Option<V>) {
        let listed = self.distinct(listed);
        let kinds = listed.iter().fold(KindSet::NONE, |kinds, item| kinds | self.kinds_of(&item.one));
        let cast = self.cast(kinds);
        let pushed_rest = self.rules_for(cast.pushed).any(|rule| rule.event == Event::RestsOn);
        let is_solo = listed.len() <= 1 && cast.enlisted.is_empty() && !pushed_rest;
        let actors: Vec<_> = if is_solo {
            listed.into_iter().map(|item| self.hold(item.one)).collect()
        } else {
            self.need_slots(cast.kinds);
            let mut slots = self.slots_of(cast.pushed | cast.enlisted);
            listed.iter().for_each(|item| slots.extend(self.cases(&item.one).iter().map(|&(_, slot)| slot)));
            slots.sort_unstable();
            slots.dedup();
            slots.into_iter().map(|slot| Held::Direct(self.slot(slot))).collect()
        };
        let mut drive = |who| {
            let [running, due, enlisted, sliding, leaping, stepped, shifted] = [(); 7].map(|()| self.flag());
            let (heading, priority) =
                (self.declare(toward.unwrap_or(FALSE), None), self.temporary(Range::new(0, 1 << 16), FALSE));
            Drive { who, heading, running, due, enlisted, sliding, leaping, priority, stepped, shifted }
        };
        let drives = actors.into_iter().map(&mut drive).collect();
        self.motion = Some(Running { drives, cast, is_solo });
    }

    pub fn drives(&self) -> std::rc::Rc<[Drive]> {
        self.motion.as_ref().map_or_else(|| [].into(), |motion| motion.drives.clone())
    }

    /// Each drive that can be a mover's, and when it is.
    fn drives_of(&mut self, who: &One) -> smallvec::SmallVec<[(V, Drive); 2]> {
        let drives = self.drives();
        let each = drives.iter().map(|drive| (self.is_same(&self.fetch(&drive.who), who), drive));
        each.filter(|&(when, _)| when != FALSE).map(|(when, drive)| (when, drive.clone())).collect()
    }

    /// A field of a mover's drive. It is false for a mover with none.
    pub fn drive_flag(&mut self, who: &One, field: fn(&Drive) -> Var) -> V {
        self.drives_of(who)
            .iter()
            .fold(FALSE, |others, (when, drive)| self.b.select(*when, self.get(field(drive)), others))
    }

    /// A field of the drive of a mover that has one.
    pub fn drive_value(&mut self, who: &One, field: fn(&Drive) -> Var) -> V {
        let items: Vec<_> = self
            .drives_of(who)
            .iter()
            .map(|(when, drive)| Item::plain(*when, self.get(field(drive))))
            .collect();
        self.the_one(&items).one.v
    }

    pub fn set_drive(&mut self, who: &One, field: fn(&Drive) -> Var, value: V) {
        for drive in self.drives().iter() {
            let is_it = self.is_same(&self.fetch(&drive.who), who);
            self.set_when(field(drive), is_it, value);
        }
    }

    /// A mover that has stopped keeps its heading.
    pub fn steer_drive(&mut self, who: &One, direction: V) {
        for (when, drive) in self.drives_of(who) {
            let goes_on = self.b.or(self.get(drive.running), self.get(drive.due));
            let when = self.b.and(when, goes_on);
            self.set_when(drive.heading, when, direction);
        }
    }

    pub fn stop_drive(&mut self, who: &One) {
        for (when, drive) in self.drives_of(who) {
            self.set_when(drive.running, when, self.get(drive.enlisted));
            self.set_when(drive.due, when, FALSE);
        }
    }

    /// A slot that goes to a new mover has no part in the motion.
    pub fn leave_motion(&mut self, slot: usize, when: V) {
        let who = self.slot(slot);
        for (is_it, drive) in self.drives_of(&who) {
            let when = self.b.and(when, is_it);
            for var in
                [drive.running, drive.due, drive.enlisted, drive.priority, drive.stepped, drive.shifted]
            {
                self.set_when(var, when, FALSE);
            }
        }
    }

    pub fn enlist(&mut self, course: &Course, lists: &[Vec<Item>], toward: Option<V>, by_rule: bool) {
        let truth = |truth: bool| if truth { TRUE } else { FALSE };
        let (sliding, leaping) =
            (truth(matches!(course, Course::Slide(_))), truth(matches!(course, Course::JumpBy(_))));
        for (priority, item) in (1..)
            .zip(lists.iter().rev())
            .flat_map(|(priority, list)| list.iter().map(move |item| (priority, item)))
        {
            let (heading, priority) =
                (toward.unwrap_or_else(|| self.facing(&item.one)), self.b.constant(priority));
            for (is_it, drive) in self.drives_of(&item.one) {
                let when = self.b.and(item.when, is_it);
                // What only a running mover reads can be set outright, which keeps it constant.
                let outright = if by_rule { when } else { TRUE };
                self.set_when(drive.heading, if by_rule { when } else { is_it }, heading);
                self.set_when(drive.sliding, outright, sliding);
                self.set_when(drive.leaping, outright, leaping);
                self.set_when(drive.running, when, TRUE);
                self.set_when(drive.due, when, FALSE);
                if by_rule {
                    self.set_when(drive.enlisted, when, TRUE)
                } else {
                    self.set_when(drive.priority, when, priority)
                }
            }
        }
    }

    fn facing(&mut self, who: &One) -> V {
        self.of_slot(who, |s, slot| {
            let (facing, one) =
                (s.cx.world.rules.kinds[s.cx.layout.slots[slot].model.kind].facing, s.slot(slot));
            facing.map_or(FALSE, |facing| s.field(&one, facing))
        })
    }

    fn run(&mut self, motion: &Motion) {
        if !matches!(motion.course, Course::Slide(_)) {
            self.tick();
        } else if self.slide_by_tables(!motion.otherwise.is_empty()) {
            return;
        }
        self.run_ticks();
    }

    fn running(&mut self) -> Vec<Item> {
        let mut items = Vec::new();
        for drive in self.drives().iter() {
            let one = self.fetch(&drive.who);
            let present = self.is_present(&one);
            items.push(Item { when: self.b.and(self.get(drive.running), present), one });
        }
        items.retain(|item| item.when != FALSE);
        items
    }

    fn is_running(&mut self) -> V {
        let running = self.running();
        self.b.any(running.iter().map(|item| item.when))
    }

    fn run_ticks(&mut self) {
        let Some(Running { cast, is_solo, .. }) = self.motion else { return };
        // On a flat board, movers that keep their heading and can't push each other back reach the edge.
        let goes_straight =
            !cast.redirects && cast.enlisted.is_empty() && (is_solo || cast.pushed.is_empty());
        let ending = if goes_straight && !self.cx.world.board.is_wrapped() {
            Ending::Certain
        } else {
            Ending::Doubtful
        };
        let enter = self.is_running();
        self.repeat(enter, ending, &mut |s| {
            s.tick();
            s.is_running()
        });
    }

    fn jump_to(&mut self, who: &One, cells: &Expr, span: &Span) {
        let (cells, own) = (self.items(cells), self.cells(who));
        let (cells, own) = (self.distinct(cells), self.cell_items(&own));
        let mut differs = FALSE;
        for (these, those) in [(&cells, &own), (&own, &cells)] {
            for item in these {
                let found = self.is_among(those, &item.one);
                let extra = self.b.and_not(item.when, found);
                differs = self.b.or(differs, extra);
            }
        }
        let present = self.is_present(who);
        let goes = self.b.and(present, differs);
        self.when(goes, |s| {
            let edge = s.b.constant(EDGE).into();
            let is_off = s.is_among(&cells, &edge);
            s.branch(is_off, |_| {}, |s| s.require_size(s.kinds_of(who), Some(who), &cells, span));
            s.step(who, &Stride::To(cells));
            s.end_tick();
        });
    }

    fn tick(&mut self) {
        let order = self.running();
        let mut keys = if order.len() > 1 {
            self.keys(&order, Sort::Mover(KindSet::ALL))
        } else {
            vec![Vec::new(); order.len()]
        };
        for (key, item) in keys.iter_mut().zip(&order).filter(|_| order.len() > 1) {
            let precedence = self.precedence(&item.one);
            key.insert(0, self.b.sub(FALSE, precedence));
        }
        for drive in self.drives().iter() {
            let running = self.get(drive.running);
            let goes_on = self.b.and(running, self.get(drive.sliding));
            self.set(drive.due, running);
            self.set(drive.running, goes_on);
        }
        self.scope(|s| s.each_by_key(order, &keys, &mut |s, who| s.scope(|s| s.take_turn(who))));
        self.end_tick();
    }

    fn take_turn(&mut self, who: One) {
        let conditions = [self.drive_value(&who, |drive| drive.due), self.is_present(&who)];
        let (is_due, heading) = (self.b.all(conditions), self.drive_value(&who, |drive| drive.heading));
        let (leaping, held) = (self.drive_value(&who, |drive| drive.leaping), self.hold(who.clone()));
        self.set_drive(&who, |drive| drive.due, FALSE);
        self.when(is_due, |s| {
            let is_zero = s.b.is(heading, 0);
            let blocked = s.temporary(Range::BOOL, TRUE);
            s.branch(
                is_zero,
                |_| {},
                |s| {
                    let was_blocked = s.step(&who, &Stride::By { direction: heading, leaping });
                    s.set(blocked, was_blocked);
                },
            );
            let who = s.fetch(&held);
            let new_heading = s.drive_value(&who, |drive| drive.heading);
            let unturned = s.b.eq(new_heading, heading);
            let stops = s.b.and(s.get(blocked), unturned);
            s.when(stops, |s| s.stop_drive(&who));
        });
    }

    fn precedence(&mut self, who: &One) -> V {
        if self.cx.world.rules.collide == Collide::InOrder {
            return self.drive_value(who, |drive| drive.priority);
        }
        let heading = self.drive_value(who, |drive| drive.heading);
        let ((rows, cols), cells) = (self.rows_cols(heading), self.cells(who));
        let mut farthest = None;
        for cell in self.cell_items(&cells) {
            let (row, col) = self.row_col(cell.one.v);
            let (down, across) = (self.b.binary(Op::Mul, row, rows), self.b.binary(Op::Mul, col, cols));
            let along = self.b.add(down, across);
            farthest = Some(farthest.map_or(along, |earlier| {
                let farther = self.b.binary(Op::Max, earlier, along);
                self.b.select(cell.when, farther, earlier)
            }));
        }
        farthest.unwrap_or(FALSE)
    }

    fn end_tick(&mut self) {
        for drive in self.drives().iter() {
            [drive.due, drive.enlisted, drive.stepped].into_iter().for_each(|var| self.set(var, FALSE));
        }
    }

    /// Ends the motion. Says whether anybody moved.
    fn come_to_rest(&mut self) -> V {
        let Some(Running { drives, cast, .. }) = self.motion.take() else { return FALSE };
        let shifted: Vec<_> = drives
            .iter()
            .map(|drive| Item { when: self.get(drive.shifted), one: self.fetch(&drive.who) })
            .collect();
        let anybody = self.b.any(shifted.iter().map(|item| item.when));
        if self.rules_for(cast.kinds).any(|rule| rule.event == Event::RestsOn) {
            self.each_in_set(shifted, Sort::Mover(cast.kinds), &mut |s, who| s.rest(&who));
        }
        anybody
    }
}
