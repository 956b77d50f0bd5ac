//! Movers, whether they are kept in slots or in a layer.

use smallvec::{SmallVec, smallvec};

use super::{GuardedValue, Held, NOBODY, PartialEvaluator, Pool, Single};
use crate::compile::Bailout;
use crate::compile::layout::{Domain, Source};
use crate::compile::semantics::*;
use crate::diagnostic::Span;
use crate::ir::{FALSE, Op, Range, TRUE, ValueId};
use crate::rules::{KindId, KindSet, Unary, VariableId};
use crate::world::EDGE;

/// A mover's cells in reading order, then the edge for those that it lacks.
pub type Cells = SmallVec<[ValueId; 4]>;

impl PartialEvaluator<'_, '_> {
    pub fn slot(&mut self, slot: usize) -> Single {
        self.state.slot_ones[slot].clone()
    }

    pub fn slots_of(&self, kinds: KindSet) -> Vec<usize> {
        let slots = &self.cx.layout.slots;
        (0..slots.len()).filter(|&slot| kinds.has(slots[slot].model.kind)).collect()
    }

    pub fn solid_kinds(&self) -> KindSet {
        let kinds = self.cx.rules.kinds.iter().enumerate();
        kinds.filter(|(_, kind)| !kind.ghost).fold(KindSet::NONE, |solid, (id, _)| solid | KindSet::only(id))
    }

    /// The most cells that a mover of these kinds can have.
    pub fn most_cells(&self, kinds: KindSet) -> usize {
        let all = &self.cx.rules.kinds;
        kinds.ids(all.len()).map(|kind| *all[kind].size.end()).max().unwrap_or(1)
    }

    /// Gives up on the fast form of any of these kinds that has no slots.
    pub fn need_slots(&mut self, kinds: KindSet) {
        if let Some(layer) = self.cx.layout.layers.iter().find(|layer| kinds.has(layer.model.kind)) {
            self.give_up(Bailout::Unlayer(layer.model.kind));
        }
        self.need_unclocked(kinds);
    }

    pub fn need_unclocked(&mut self, kinds: KindSet) {
        if self.cx.layout.clock.as_ref().is_some_and(|(clock, _)| !(clock.kinds & kinds).is_empty()) {
            self.give_up(Bailout::NoClock);
        }
    }

    pub fn hold(&mut self, one: Single) -> Held {
        let summary = self.cx.summary;
        let domain = match &one.pool {
            Pool::Bitboard(_) => Range::new(EDGE, self.cx.world.board.places() as i64),
            Pool::Slots(slots) if !(self.kinds_of(&one) & summary.spawned & summary.removed).is_empty() => {
                Range::new(NOBODY, slots[slots.len() - 1] as i64)
            }
            _ => return Held::Direct(one),
        };
        let var = self.declare(one.v, Some(Domain::Range(domain)));
        self.emit.vars[var].tracks = Some(one.pool.clone());
        Held::Tracked(var, one.pool)
    }

    pub fn fetch(&self, held: &Held) -> Single {
        match held {
            Held::Direct(one) => Single { v: self.b.resolve(one.v), pool: one.pool.clone() },
            Held::Tracked(var, pool) => Single { v: self.get(*var), pool: pool.clone() },
        }
    }

    /// Renumbers, all at once, the held movers of the pools that pass `test`: `(when, from, to)`.
    pub fn retrack(&mut self, test: impl Fn(&Pool) -> bool, changes: &[(ValueId, ValueId, ValueId)]) {
        for var in 0..self.emit.vars.len() {
            if self.emit.vars[var].tracks.as_ref().is_some_and(&test) {
                let old = self.get(var);
                for &(when, from, to) in changes {
                    let is_it = self.b.eq(old, from);
                    let applies = self.b.and(when, is_it);
                    self.set_when(var, applies, to);
                }
            }
        }
    }

    /// Each slot that a mover can be, and when it is.
    pub fn cases(&mut self, who: &Single) -> SmallVec<[(ValueId, usize); 2]> {
        let Pool::Slots(slots) = &who.pool else { return SmallVec::new() };
        if let [slot] = slots[..]
            && self.b.as_constant(who.v) == Some(slot as i64)
        {
            return smallvec![(TRUE, slot)];
        }
        let mut cases: SmallVec<_> =
            slots.iter().map(|&slot| (self.b.is(who.v, slot as i64), slot)).collect();
        cases.retain(|&mut (when, _)| when != FALSE);
        cases
    }

    /// A property of a mover's slot; 0 for nobody.
    pub fn of_slot(
        &mut self,
        who: &Single,
        mut property: impl FnMut(&mut Self, usize) -> ValueId,
    ) -> ValueId {
        let mut result = self.b.range(who.v).has(NOBODY).then_some(FALSE);
        for (when, slot) in self.cases(who) {
            let value = property(self, slot);
            result = Some(result.map_or(value, |others| self.b.select(when, value, others)));
        }
        result.unwrap_or(FALSE)
    }

    pub fn slot_cells(&mut self, id: usize) -> Cells {
        let slot = &self.cx.layout.slots[id];
        let Some(shape) = &slot.shape else { return slot.cells.iter().map(|&part| self.get(part)).collect() };
        let anchor = self.get(slot.cells[0]);
        if shape.len() == 1 {
            return smallvec![anchor];
        } else if let Some(cells) = self.state.slot_cells.get(&(id, anchor)) {
            return cells.clone();
        }
        let is_gone = self.b.is(anchor, EDGE);
        let cell = |part: &crate::rules::Offset| {
            let cell = self.b.with(Op::Add, anchor, part.rows * self.cx.world.board.stride() + part.cols);
            self.b.select(is_gone, FALSE, cell)
        };
        let cells: Cells = shape.iter().map(cell).collect();
        self.state.slot_cells.insert((id, anchor), cells.clone());
        cells
    }

    pub fn cells(&mut self, who: &Single) -> Cells {
        let cases = self.cases(who);
        match (&who.pool, &cases[..]) {
            (Pool::Bitboard(_), _) => smallvec![who.v],
            (_, &[(TRUE, slot)]) => self.slot_cells(slot),
            _ => {
                let most = cases.iter().map(|&(_, slot)| self.slot_cells(slot).len()).max().unwrap_or(1);
                (0..most)
                    .map(|at| {
                        self.of_slot(who, |s, slot| s.slot_cells(slot).get(at).copied().unwrap_or(FALSE))
                    })
                    .collect()
            }
        }
    }

    pub fn anchor(&mut self, who: &Single) -> ValueId {
        if let Pool::Bitboard(_) = who.pool {
            who.v
        } else {
            self.of_slot(who, |s, slot| s.get(s.cx.layout.slots[slot].cells[0]))
        }
    }

    /// The cells that a mover has.
    pub fn cell_items(&mut self, cells: &[ValueId]) -> Vec<GuardedValue> {
        cells.iter().map(|&cell| GuardedValue::plain(self.b.is_not(cell, EDGE), cell)).collect()
    }

    pub fn field(&mut self, who: &Single, id: VariableId) -> ValueId {
        if let Pool::Bitboard(layer) = who.pool {
            return self.b.constant(self.cx.layout.layers[layer].model.fields[id]);
        }
        self.of_slot(who, |s, slot| match s.cx.layout.slots[slot].fields[id] {
            Source::StateVariable(part) => s.get(part),
            Source::Fixed(value) => s.b.constant(value),
            Source::Clock => FALSE,
        })
    }

    pub fn set_field(&mut self, who: &Single, id: VariableId, value: ValueId) {
        for (when, slot) in self.cases(who) {
            if let Source::StateVariable(part) = self.cx.layout.slots[slot].fields[id] {
                self.set_when(part, when, value);
            }
        }
    }

    pub fn place_slot(&mut self, slot: usize, when: ValueId, cells: &[ValueId]) {
        for (at, &part) in self.cx.layout.slots[slot].cells.iter().enumerate() {
            self.set_when(part, when, cells.get(at).copied().unwrap_or(FALSE));
        }
    }

    /// Gives movers new cells, all at once, and notes that they moved. Each goes `when` a condition holds.
    pub fn relocate(&mut self, moves: &[(ValueId, Single, Cells)]) {
        for (going, who, cells) in moves {
            self.count_relocation(who, *going);
            for (is_it, slot) in self.cases(who) {
                let when = self.b.and(*going, is_it);
                self.place_slot(slot, when, cells);
                self.raise(self.state.slot_moved[slot], when);
            }
        }
        for layer in 0..self.cx.layout.layers.len() {
            let own = moves.iter().filter(|(_, who, _)| who.pool == Pool::Bitboard(layer));
            self.change_layer(
                layer,
                &own.map(|(when, who, cells)| (*when, who.v, cells[0])).collect::<Vec<_>>(),
            );
        }
    }

    /// Moves movers that are there to cells that will be free, or to the edge.
    fn change_layer(&mut self, layer: usize, changes: &[(ValueId, ValueId, ValueId)]) {
        let plane = &self.cx.layout.layers[layer].plane;
        for &(when, from, _) in changes {
            if let Some(moved) = self.state.layer_moved[layer] {
                let had_moved = self.plane_code(plane, moved, from);
                let clears = self.b.and(when, had_moved);
                self.plane_flip(plane, moved, from, clears);
            }
            self.plane_flip(plane, plane.parts.start, from, when);
        }
        for &(when, _, to) in changes {
            for first in std::iter::once(plane.parts.start).chain(self.state.layer_moved[layer]) {
                self.plane_flip(plane, first, to, when);
            }
        }
        self.retrack(|pool| *pool == Pool::Bitboard(layer), changes);
    }

    /// The first of some items whose condition holds.
    pub fn the_one(&mut self, items: &[GuardedValue]) -> GuardedValue {
        let mut later = items.last().cloned().unwrap_or(GuardedValue::plain(FALSE, FALSE));
        for item in items.iter().rev().skip(1) {
            later = GuardedValue {
                when: self.b.or(item.when, later.when),
                one: self.either(item.when, &item.one, &later.one),
            };
        }
        later
    }
}

impl Movers for PartialEvaluator<'_, '_> {
    fn kinds_of(&self, who: &Single) -> KindSet {
        let layout = self.cx.layout;
        match &who.pool {
            Pool::Plain => KindSet::NONE,
            Pool::Slots(slots) => slots
                .iter()
                .fold(KindSet::NONE, |kinds, &slot| kinds | KindSet::only(layout.slots[slot].model.kind)),
            Pool::Bitboard(layer) => KindSet::only(layout.layers[*layer].model.kind),
        }
    }

    fn is_of(&mut self, who: &Single, kinds: KindSet) -> ValueId {
        match self.kinds_of(who) {
            possible if (possible & kinds).is_empty() => FALSE,
            possible if possible & kinds == possible => TRUE,
            _ => self.of_slot(
                who,
                |s, slot| if kinds.has(s.cx.layout.slots[slot].model.kind) { TRUE } else { FALSE },
            ),
        }
    }

    fn is_present(&mut self, who: &Single) -> ValueId {
        let summary = self.cx.summary;
        if (self.kinds_of(who) & (summary.removed | summary.spawned)).is_empty() {
            return TRUE;
        }
        let anchor = self.anchor(who);
        let present = self.b.is_not(anchor, EDGE);
        self.b.resolve(present)
    }

    fn is_same(&mut self, a: &Single, b: &Single) -> ValueId {
        match (&a.pool, &b.pool) {
            (Pool::Slots(these), Pool::Slots(those))
                if these.iter().any(|slot| those.binary_search(slot).is_ok()) =>
            {
                self.b.eq(a.v, b.v)
            }
            (Pool::Slots(_), _) => FALSE,
            (this, that) if this == that => self.b.eq(a.v, b.v),
            _ => FALSE,
        }
    }

    fn either(&mut self, condition: ValueId, a: &Single, b: &Single) -> Single {
        let pool = match (&a.pool, &b.pool) {
            _ if condition == TRUE => return a.clone(),
            _ if condition == FALSE => return b.clone(),
            (this, that) if this == that => this.clone(),
            (Pool::Slots(these), Pool::Slots(those)) => {
                let mut slots = [&these[..], &those[..]].concat();
                slots.sort_unstable();
                slots.dedup();
                Pool::Slots(slots.into())
            }
            // Only a path that has faulted has a plain value for a mover.
            (Pool::Plain, _) => return b.clone(),
            (_, Pool::Plain) => return a.clone(),
            _ => {
                self.need_slots(self.kinds_of(a) | self.kinds_of(b));
                return a.clone();
            }
        };
        Single { v: self.b.select(condition, a.v, b.v), pool }
    }

    fn has_moved(&mut self, who: &Single) -> ValueId {
        match who.pool {
            Pool::Bitboard(layer) => {
                let plane = &self.cx.layout.layers[layer].plane;
                self.state.layer_moved[layer].map_or(FALSE, |first| self.plane_code(plane, first, who.v))
            }
            _ => self.of_slot(who, |s, slot| s.get(s.state.slot_moved[slot])),
        }
    }

    fn remove(&mut self, who: &Single) {
        self.displace(who);
        self.count_removal(who);
        if let Pool::Bitboard(layer) = who.pool {
            self.change_layer(layer, &[(TRUE, who.v, FALSE)]);
        }
        for (when, id) in self.cases(who) {
            self.place_slot(id, when, &[]);
            self.set_when(self.state.slot_moved[id], when, FALSE);
            for source in self.cx.layout.slots[id]
                .fields
                .iter()
                .filter(|_| !self.state.probing)
                .copied()
                .collect::<Vec<_>>()
            {
                if let Source::StateVariable(part) = source {
                    let zero = self.b.constant(self.cx.layout.parts[part].domain.decode(0));
                    self.set_when(part, when, zero);
                }
            }
        }
    }

    fn measure(&mut self, op: Unary, who: &Single) -> ValueId {
        if op == Unary::Anchor {
            return self.anchor(who);
        }
        let cells = self.cells(who);
        let cells = self.cell_items(&cells);
        if op == Unary::Size {
            return self.b.count(cells.iter().map(|cell| cell.when));
        }
        let mut parts = Vec::new();
        for cell in &cells {
            let (row, col) = self.row_col(cell.one.v);
            let part = if op == Unary::Height { row } else { col };
            parts.push(parts.first().map_or(part, |&first| self.b.select(cell.when, part, first)));
        }
        let [least, most] = [Op::Min, Op::Max]
            .map(|op| parts.iter().fold(parts[0], |end, &part| self.b.binary(op, end, part)));
        let extent = self.b.sub(most, least);
        self.b.add(extent, TRUE)
    }

    fn facing(&mut self, who: &Single) -> ValueId {
        self.of_slot(who, |s, slot| {
            let (facing, one) = (s.cx.rules.kinds[s.cx.layout.slots[slot].model.kind].facing, s.slot(slot));
            facing.map_or(FALSE, |facing| s.field(&one, facing))
        })
    }

    fn following(&mut self, who: &Single, body: impl FnOnce(&mut Self)) -> Single {
        let held = self.hold(who.clone());
        body(self);
        self.fetch(&held)
    }

    fn has_shape(&mut self, who: &Single, cells: &Vec<GuardedValue>) -> ValueId {
        let own = self.cells(who);
        let (own, mut differs) = (self.cell_items(&own), FALSE);
        for (these, those) in [(cells, &own), (&own, cells)] {
            for item in these {
                let found = self.is_among(those, &item.one);
                let extra = self.b.and_not(item.when, found);
                differs = self.b.or(differs, extra);
            }
        }
        self.b.not(differs)
    }

    fn put(&mut self, who: Single, cells: &Vec<GuardedValue>) {
        let body = self.as_body(cells, self.most_cells(self.kinds_of(&who)));
        self.relocate(&[(TRUE, who, body)]);
    }

    fn spawn(&mut self, kind: KindId, cells: Vec<GuardedValue>, values: &[FirstValue<ValueId>], span: &Span) {
        self.fill_slots(kind, cells, values, span);
    }
}
