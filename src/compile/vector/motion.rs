//! The movers of the motion under way. Each that might take part has variables of its own.

use std::rc::Rc;

use smallvec::SmallVec;

use super::order::Key;
use super::{GuardedValue, Held, PartialEvaluator, Single};
use crate::compile::effects::EffectSummary;
use crate::compile::semantics::*;
use crate::ir::{FALSE, Op, Range, ValueId};
use crate::rules::{Collide, Course, Event, KindSet, Sort};

#[derive(Clone)]
pub struct Running {
    /// Of the one mover listed, or else of every slot that might take part.
    pub drives: Rc<[(Held, Drive)]>,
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
    pub removes: bool,
    /// See [`EffectSummary::may_go_out_of_turn`].
    pub out_of_turn: bool,
}

impl PartialEvaluator<'_, '_> {
    pub fn cast(&mut self, kinds: KindSet) -> Cast {
        if let Some(&cast) = self.memo.casts.get(&kinds) {
            return cast;
        }
        let cast = self.find_cast(kinds);
        self.memo.casts.insert(kinds, cast);
        cast
    }

    fn find_cast(&self, mut kinds: KindSet) -> Cast {
        loop {
            let bodies = self
                .cx
                .rules
                .about(kinds)
                .filter(|rule| rule.event != Event::RestsOn)
                .flat_map(|rule| &rule.body);
            let summary = EffectSummary::of_stmts(self.cx.rules, bodies);
            if kinds == kinds | summary.pushed | summary.driven {
                return Cast {
                    kinds,
                    pushed: summary.pushed,
                    enlisted: summary.driven,
                    redirects: summary.redirects(),
                    removes: !summary.removed.is_empty(),
                    out_of_turn: summary.may_go_out_of_turn(self.cx.rules, kinds),
                };
            }
            kinds |= summary.pushed | summary.driven;
        }
    }

    pub fn drives(&self) -> Rc<[(Held, Drive)]> {
        self.frame.motion.as_ref().map_or_else(|| [].into(), |motion| motion.drives.clone())
    }

    /// A field of a mover's drive. It is false for a mover with none.
    pub fn drive_flag(&mut self, who: &Single, field: fn(&Drive) -> Var) -> ValueId {
        self.drives_of(who)
            .iter()
            .fold(FALSE, |others, (when, drive)| self.b.select(*when, self.get(field(drive)), others))
    }

    fn running(&mut self) -> Vec<GuardedValue> {
        let mut items = Vec::new();
        for (who, drive) in self.drives().iter() {
            let one = self.fetch(who);
            let present = self.is_present(&one);
            items.push(GuardedValue { when: self.b.and(self.get(drive.running), present), one });
        }
        items.retain(|item| item.when != FALSE);
        items
    }

    fn precedence(&mut self, who: &Single) -> ValueId {
        if self.cx.rules.collide == Collide::InOrder {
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
}

impl Drives for PartialEvaluator<'_, '_> {
    type Turns = (Vec<GuardedValue>, Vec<Key>);
    type Drives = SmallVec<[(ValueId, Drive); 2]>;

    fn is_in_motion(&self) -> bool {
        self.frame.motion.is_some()
    }

    fn begin_motion(&mut self, listed: &[Vec<GuardedValue>], toward: Option<ValueId>) {
        let listed = self.distinct(listed.concat());
        let kinds = listed.iter().fold(KindSet::NONE, |kinds, item| kinds | self.kinds_of(&item.one));
        let cast = self.cast(kinds);
        let pushed_rest = self.cx.rules.about(cast.pushed).any(|rule| rule.event == Event::RestsOn);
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
            (who, Drive { heading, running, due, enlisted, sliding, leaping, priority, stepped, shifted })
        };
        let drives = actors.into_iter().map(&mut drive).collect();
        self.frame.motion = Some(Running { drives, cast, is_solo });
    }

    /// One step of one mover needs no drive, if no rule can enlist, turn, put or remove a mover.
    fn move_undriven(
        &mut self,
        course: &Course,
        listed: &mut [Vec<GuardedValue>],
        toward: Option<ValueId>,
    ) -> Option<(ValueId, Option<Vec<GuardedValue>>)> {
        let ([only], Course::Step(_), Some(direction)) = (&*listed, course, toward) else { return None };
        let [GuardedValue { when, one: who }] = &only[..] else { return None };
        let cast = self.cast(self.kinds_of(who));
        let may_rest = self.cx.rules.about(cast.kinds).any(|rule| rule.event == Event::RestsOn);
        if may_rest || cast.redirects || cast.removes || !cast.enlisted.is_empty() {
            return None;
        }
        self.frame.motion = Some(Running { drives: [].into(), cast, is_solo: true });
        let (conditions, has_moved) =
            ([*when, self.is_present(who), self.b.is_not(direction, 0)], self.flag());
        let goes = self.b.all(conditions);
        self.when(goes, |s| {
            let blocked = s.step(who, &Stride::By { direction, leaping: FALSE });
            let unblocked = s.b.not(blocked);
            s.set(has_moved, unblocked);
        });
        self.frame.motion = None;
        Some((self.get(has_moved), None))
    }

    fn slide_at_once(&mut self, asks_who_moved: bool) -> bool {
        self.slide_by_tables(asks_who_moved)
    }

    /// On a flat board, movers that keep their heading and can't push each other back reach the edge.
    fn ending_of_motion(&self) -> Ending {
        let goes_straight = self.frame.motion.as_ref().is_some_and(|Running { cast, is_solo, .. }| {
            !cast.redirects && cast.enlisted.is_empty() && (*is_solo || cast.pushed.is_empty())
        });
        if goes_straight && !self.cx.world.board.is_wrapped() { Ending::Certain } else { Ending::Doubtful }
    }

    fn drives_of(&mut self, who: &Single) -> Self::Drives {
        let drives = self.drives();
        let each = drives.iter().map(|(held, drive)| (self.is_same(&self.fetch(held), who), *drive));
        each.filter(|&(when, _)| when != FALSE).collect()
    }

    fn drive_value(&mut self, who: &Single, field: impl Fn(&Drive) -> Var) -> ValueId {
        let items: Vec<_> = self
            .drives_of(who)
            .iter()
            .map(|(when, drive)| GuardedValue::plain(*when, self.get(field(drive))))
            .collect();
        self.the_one(&items).one.v
    }

    fn each_drive(&mut self, mut body: impl FnMut(&mut Self, Drive)) {
        self.drives().iter().for_each(|&(_, drive)| body(self, drive));
    }

    fn is_running(&mut self) -> ValueId {
        let running = self.running();
        self.b.any(running.iter().map(|item| item.when))
    }

    fn turns(&mut self) -> Self::Turns {
        let order = self.running();
        if order.len() <= 1 {
            return (order.clone(), vec![Vec::new(); order.len()]);
        }
        let mut keys = self.keys(&order, Sort::Mover(KindSet::ALL));
        for (key, item) in keys.iter_mut().zip(&order) {
            let precedence = self.precedence(&item.one);
            key.insert(0, self.b.sub(FALSE, precedence));
        }
        (order, keys)
    }

    fn each_turn(&mut self, (order, keys): Self::Turns, mut body: impl FnMut(&mut Self, Single)) {
        self.each_by_key(order, &keys, &mut body);
    }

    fn end_motion(&mut self) -> (ValueId, Option<Vec<GuardedValue>>) {
        let Some(Running { drives, cast, .. }) = self.frame.motion.take() else { return (FALSE, None) };
        let shifted: Vec<_> = drives
            .iter()
            .map(|(who, drive)| GuardedValue { when: self.get(drive.shifted), one: self.fetch(who) })
            .collect();
        let anybody = self.b.any(shifted.iter().map(|item| item.when));
        (anybody, self.cx.rules.about(cast.kinds).any(|rule| rule.event == Event::RestsOn).then_some(shifted))
    }
}
