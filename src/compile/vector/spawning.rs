//! New movers, each of which takes a free slot.

use super::{GuardedValue, NOBODY, PartialEvaluator, Pool, Single};
use crate::compile::Bailout;
use crate::compile::semantics::*;
use crate::diagnostic::Span;
use crate::ir::{Op, TRUE, ValueId};
use crate::rules::{KindId, KindSet, Sort};
use crate::world::Cause;

/// Movers that one move spawns are told apart by their age up to so many statements.
pub const MAX_SPAWNINGS: i64 = 255;

impl PartialEvaluator<'_, '_> {
    pub fn fill_slots(
        &mut self,
        kind: KindId,
        cells: Vec<GuardedValue>,
        values: &[FirstValue<ValueId>],
        span: &Span,
    ) {
        let (kinds, summary) = (KindSet::only(kind), self.cx.summary);
        // A motion, and the situations of `repeat any`, would take the new mover for the one that had its slot.
        if summary.removed.has(kind)
            && (self.frame.motion.is_some() || self.frame.group.is_some() || summary.repeats_any)
        {
            return self.give_up(Bailout::Unfit(
                "a mover may take the slot of one that the same motion or loop removed",
            ));
        }
        let more = self.b.add(self.get(self.frame.spawnings), TRUE);
        let more = self.b.with(Op::Min, more, MAX_SPAWNINGS);
        self.set(self.frame.spawnings, more);
        if self.most_cells(kinds) > 1 {
            let body = self.as_body(&cells, self.most_cells(kinds));
            return self.spawn_one(kind, &body, values, span);
        }
        let (count, room) = (self.count(&cells), self.b.constant(self.slots_of(kinds).len() as i64));
        let too_many = self.b.lt(room, count);
        self.fault_if(too_many, span, self.overcrowding(kind));
        let mut spawn_one = |s: &mut Self, cell: Single| s.spawn_one(kind, &[cell.v], values, span);
        if cells.len() > 8 {
            self.each_spawning(cells, &mut spawn_one)
        } else {
            self.each_listed(cells, &mut spawn_one)
        }
    }

    fn overcrowding(&self, kind: KindId) -> Cause {
        if self.cx.layout.cramped.has(kind) { Cause::NoRoom } else { Cause::TooMany }
    }

    /// Few of many possible cells are members, so a loop is shorter than a list.
    fn each_spawning(&mut self, cells: Vec<GuardedValue>, body: &mut dyn FnMut(&mut Self, Single)) {
        let keys = self.keys(&cells, Sort::Int);
        self.each_by_number(cells, &keys.concat(), body);
    }

    fn spawn_one(&mut self, kind: KindId, body: &[ValueId], values: &[FirstValue<ValueId>], span: &Span) {
        let mut free = Vec::new();
        for slot in self.slots_of(KindSet::only(kind)) {
            let one = self.slot(slot);
            let present = self.is_present(&one);
            free.push(GuardedValue { when: self.b.not(present), one });
        }
        let GuardedValue { when: has_room, one: who } = self.the_one(&free);
        self.fault_unless(has_room, span, self.overcrowding(kind));
        let nobody = self.b.constant(NOBODY);
        self.retrack(|pool| matches!(pool, Pool::Slots(_)), &[(TRUE, who.v, nobody)]);
        let earlier =
            self.b.with(Op::Mul, self.get(self.frame.spawnings), self.cx.world.board.places() as i64);
        let birth = self.b.add(earlier, body[0]);
        for (when, slot) in self.cases(&who) {
            self.place_slot(slot, when, body);
            self.state.births[slot].into_iter().for_each(|var| self.set_when(var, when, birth));
        }
        for (id, variable) in self.cx.world.variables.iter().enumerate() {
            let (value, fits) = values
                .iter()
                .rfind(|(given, _)| *given == id)
                .map_or((self.b.constant(variable.initial), TRUE), |each| each.1);
            self.fault_unless(fits, span, Cause::OutOfRange);
            self.set_field(&who, id, value);
        }
    }
}
