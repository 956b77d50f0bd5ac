//! Movers, whether they are kept in slots or in a layer.

use smallvec::{SmallVec, smallvec};

use super::{Held, Item, Lower, NOBODY, One, Pool};
use crate::compile::layout::{Codec, Source};
use crate::compile::{Pass, Setback};
use crate::ir::{FALSE, Op, Range, TRUE, V};
use crate::rules::{KindId, KindSet, VariableId};
use crate::world::EDGE;

/// A mover's cells in reading order, then the edge for those that it lacks.
pub type Cells = SmallVec<[V; 4]>;

impl Lower<'_, '_> {
    pub fn slot(&mut self, slot: usize) -> One {
        self.slot_ones[slot].clone()
    }

    pub fn slots_of(&self, kinds: KindSet) -> Vec<usize> {
        let slots = &self.cx.layout.slots;
        (0..slots.len()).filter(|&slot| kinds.has(slots[slot].model.kind)).collect()
    }

    pub fn kinds_of(&self, who: &One) -> KindSet {
        let layout = self.cx.layout;
        match &who.pool {
            Pool::Plain => KindSet::NONE,
            Pool::Slots(slots) => slots
                .iter()
                .fold(KindSet::NONE, |kinds, &slot| kinds | KindSet::only(layout.slots[slot].model.kind)),
            Pool::Layer(layer) => KindSet::only(layout.layers[*layer].model.kind),
        }
    }

    pub fn solid_kinds(&self) -> KindSet {
        let kinds = self.cx.world.rules.kinds.iter().enumerate();
        kinds.filter(|(_, kind)| !kind.ghost).fold(KindSet::NONE, |solid, (id, _)| solid | KindSet::only(id))
    }

    /// Gives up on the fast form of any of these kinds that has no slots.
    pub fn need_slots(&mut self, kinds: KindSet) {
        if let Some(layer) = self.cx.layout.layers.iter().find(|layer| kinds.has(layer.model.kind)) {
            self.give_up(Setback::Unlayer(layer.model.kind));
        }
        self.need_unclocked(kinds);
    }

    pub fn need_unclocked(&mut self, kinds: KindSet) {
        if self.cx.layout.clock.as_ref().is_some_and(|(clock, _)| !(clock.kinds & kinds).is_empty()) {
            self.give_up(Setback::NoClock);
        }
    }

    pub fn hold(&mut self, one: One) -> Held {
        let usage = self.cx.usage;
        let codec = match &one.pool {
            Pool::Layer(_) => Range::new(EDGE, self.cx.world.board.places() as i64),
            Pool::Slots(slots) if !(self.kinds_of(&one) & usage.spawned & usage.removed).is_empty() => {
                Range::new(NOBODY, slots[slots.len() - 1] as i64)
            }
            _ => return Held::Direct(one),
        };
        let var = self.declare(one.v, Some(Codec::Range(codec)));
        self.vars[var].tracks = Some(one.pool.clone());
        Held::Tracked(var, one.pool)
    }

    pub fn fetch(&self, held: &Held) -> One {
        match held {
            Held::Direct(one) => One { v: self.b.resolve(one.v), pool: one.pool.clone() },
            Held::Tracked(var, pool) => One { v: self.get(*var), pool: pool.clone() },
        }
    }

    /// Renumbers, all at once, the held movers of the pools that pass `test`: `(when, from, to)`.
    pub fn retrack(&mut self, test: impl Fn(&Pool) -> bool, changes: &[(V, V, V)]) {
        for var in 0..self.vars.len() {
            if self.vars[var].tracks.as_ref().is_some_and(&test) {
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
    pub fn cases(&mut self, who: &One) -> SmallVec<[(V, usize); 2]> {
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
    pub fn of_slot(&mut self, who: &One, mut property: impl FnMut(&mut Self, usize) -> V) -> V {
        let mut result = self.b.range(who.v).has(NOBODY).then_some(FALSE);
        for (when, slot) in self.cases(who) {
            let value = property(self, slot);
            result = Some(result.map_or(value, |others| self.b.select(when, value, others)));
        }
        result.unwrap_or(FALSE)
    }

    pub fn is_of(&mut self, who: &One, kinds: KindSet) -> V {
        match self.kinds_of(who) {
            possible if (possible & kinds).is_empty() => FALSE,
            possible if possible & kinds == possible => TRUE,
            _ => self.of_slot(
                who,
                |s, slot| if kinds.has(s.cx.layout.slots[slot].model.kind) { TRUE } else { FALSE },
            ),
        }
    }

    pub fn slot_cells(&mut self, id: usize) -> Cells {
        let slot = &self.cx.layout.slots[id];
        let Some(shape) = &slot.shape else { return slot.cells.iter().map(|&part| self.get(part)).collect() };
        let anchor = self.get(slot.cells[0]);
        if shape.len() == 1 {
            return smallvec![anchor];
        } else if let Some(cells) = self.slot_cells.get(&(id, anchor)) {
            return cells.clone();
        }
        let is_gone = self.b.is(anchor, EDGE);
        let cell = |part: &crate::rules::Offset| {
            let cell = self.b.with(Op::Add, anchor, part.rows * self.cx.world.board.stride() + part.cols);
            self.b.select(is_gone, FALSE, cell)
        };
        let cells: Cells = shape.iter().map(cell).collect();
        self.slot_cells.insert((id, anchor), cells.clone());
        cells
    }

    pub fn cells(&mut self, who: &One) -> Cells {
        let cases = self.cases(who);
        match (&who.pool, &cases[..]) {
            (Pool::Layer(_), _) => smallvec![who.v],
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

    pub fn anchor(&mut self, who: &One) -> V {
        if let Pool::Layer(_) = who.pool {
            who.v
        } else {
            self.of_slot(who, |s, slot| s.get(s.cx.layout.slots[slot].cells[0]))
        }
    }

    pub fn is_present(&mut self, who: &One) -> V {
        let usage = self.cx.usage;
        if (self.kinds_of(who) & (usage.removed | usage.spawned)).is_empty() {
            return TRUE;
        }
        let anchor = self.anchor(who);
        let present = self.b.is_not(anchor, EDGE);
        self.b.resolve(present)
    }

    /// The cells that a mover has.
    pub fn cell_items(&mut self, cells: &[V]) -> Vec<Item> {
        cells.iter().map(|&cell| Item::plain(self.b.is_not(cell, EDGE), cell)).collect()
    }

    pub fn is_same(&mut self, a: &One, b: &One) -> V {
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

    pub fn either(&mut self, condition: V, a: &One, b: &One) -> One {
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
        One { v: self.b.select(condition, a.v, b.v), pool }
    }

    pub fn field(&mut self, who: &One, id: VariableId) -> V {
        if let Pool::Layer(layer) = who.pool {
            return self.b.constant(self.cx.layout.layers[layer].model.fields[id]);
        }
        self.of_slot(who, |s, slot| match s.cx.layout.slots[slot].fields[id] {
            Source::Part(part) => s.get(part),
            Source::Fixed(value) => s.b.constant(value),
            Source::Clock => FALSE,
        })
    }

    pub fn set_field(&mut self, who: &One, id: VariableId, value: V) {
        for (when, slot) in self.cases(who) {
            if let Source::Part(part) = self.cx.layout.slots[slot].fields[id] {
                self.set_when(part, when, value);
            }
        }
    }

    pub fn has_moved(&mut self, who: &One) -> V {
        match who.pool {
            Pool::Layer(layer) => {
                let plane = &self.cx.layout.layers[layer].plane;
                self.layer_moved[layer].map_or(FALSE, |first| self.plane_code(plane, first, who.v))
            }
            _ => self.of_slot(who, |s, slot| s.get(s.slot_moved[slot])),
        }
    }

    pub fn place_slot(&mut self, slot: usize, when: V, cells: &[V]) {
        for (at, &part) in self.cx.layout.slots[slot].cells.iter().enumerate() {
            self.set_when(part, when, cells.get(at).copied().unwrap_or(FALSE));
        }
    }

    /// Gives movers new cells, all at once, and notes that they moved. Each goes `when` a condition holds.
    pub fn relocate(&mut self, moves: &[(V, One, Cells)]) {
        for (going, who, cells) in moves {
            self.count_relocation(who, *going);
            for (is_it, slot) in self.cases(who) {
                let when = self.b.and(*going, is_it);
                self.place_slot(slot, when, cells);
                self.raise(self.slot_moved[slot], when);
            }
        }
        for layer in 0..self.cx.layout.layers.len() {
            let own = moves.iter().filter(|(_, who, _)| who.pool == Pool::Layer(layer));
            self.change_layer(
                layer,
                &own.map(|(when, who, cells)| (*when, who.v, cells[0])).collect::<Vec<_>>(),
            );
        }
    }

    /// Moves movers that are there to cells that will be free, or to the edge.
    fn change_layer(&mut self, layer: usize, changes: &[(V, V, V)]) {
        let plane = &self.cx.layout.layers[layer].plane;
        for &(when, from, _) in changes {
            if let Some(moved) = self.layer_moved[layer] {
                let had_moved = self.plane_code(plane, moved, from);
                let clears = self.b.and(when, had_moved);
                self.plane_flip(plane, moved, from, clears);
            }
            self.plane_flip(plane, plane.parts.start, from, when);
        }
        for &(when, _, to) in changes {
            for first in std::iter::once(plane.parts.start).chain(self.layer_moved[layer]) {
                self.plane_flip(plane, first, to, when);
            }
        }
        self.retrack(|pool| *pool == Pool::Layer(layer), changes);
    }

    /// Removes a mover that is there.
    pub fn remove(&mut self, who: &One) {
        self.displace(who);
        self.count_removal(who);
        if let Pool::Layer(layer) = who.pool {
            self.change_layer(layer, &[(TRUE, who.v, FALSE)]);
        }
        for (when, id) in self.cases(who) {
            self.place_slot(id, when, &[]);
            self.set_when(self.slot_moved[id], when, FALSE);
            for source in
                self.cx.layout.slots[id].fields.iter().filter(|_| !self.probing).copied().collect::<Vec<_>>()
            {
                if let Source::Part(part) = source {
                    let zero = self.b.constant(self.cx.layout.parts[part].codec.decode(0));
                    self.set_when(part, when, zero);
                }
            }
        }
    }

    /// Whether a slot's mover is on a cell, which is not the edge.
    pub fn covers(&mut self, slot: usize, cell: V) -> V {
        let each: Vec<_> = self.slot_cells(slot).iter().map(|&own| self.b.eq(own, cell)).collect();
        self.b.any(each)
    }

    /// Whether any of some slots' movers is on a cell, which is not the edge.
    pub fn any_covers(&mut self, slots: &[usize], skip: Option<usize>, cell: V) -> V {
        if let Some(is_covered) = self.crowd_covers(slots, skip, cell) {
            return is_covered;
        }
        if slots.len() > 64 && self.has_given_up() {
            return FALSE;
        }
        let (board, layout) = (&self.cx.world.board, self.cx.layout);
        let size = |&slot: &usize| {
            layout.slots[slot].shape.as_ref().map_or(layout.slots[slot].cells.len(), Vec::len)
        };
        if board.rows * board.cols > 63 || slots.iter().map(size).sum::<usize>() < 7 {
            let each: Vec<_> = slots
                .iter()
                .filter(|&&slot| Some(slot) != skip)
                .map(|&slot| self.covers(slot, cell))
                .collect();
            return self.b.any(each);
        }
        self.note(Pass::Occupancy);
        let (mask, bit) = (self.occupancy(slots, skip), self.bit_of(cell));
        self.b.binary(Op::Bit, mask, bit)
    }

    fn occupancy(&mut self, slots: &[usize], skip: Option<usize>) -> V {
        let layout = self.cx.layout;
        let counted = slots.iter().filter(|&&slot| Some(slot) != skip);
        let cells = counted.flat_map(|&slot| layout.slots[slot].cells.iter().map(move |&part| (slot, part)));
        let cells = cells.map(|(slot, part)| (slot, self.get(part)));
        if cells.clone().eq(self.occupancy.0.iter().copied()) {
            return self.occupancy.1;
        }
        let cells = cells.collect();
        let mut masks: Vec<_> =
            slots.iter().map(|&slot| if Some(slot) == skip { FALSE } else { self.slot_mask(slot) }).collect();
        // As a tree, so that leaving out another slot shares most of the work.
        while masks.len() > 1 {
            masks =
                masks.chunks(2).map(|pair| self.b.binary(Op::Or, pair[0], pair[pair.len() - 1])).collect();
        }
        self.occupancy = (cells, masks[0]);
        masks[0]
    }

    /// A cell's bit in a mask of the board; for the edge, 63.
    fn bit_of(&mut self, cell: V) -> V {
        let board = &self.cx.world.board;
        let index = |(row, col)| row * board.cols as i64 + col;
        self.b.map(cell, &|cell| {
            if board.face(cell) == crate::rules::OFF_BOARD { 63 } else { index(board.row_col(cell)) }
        })
    }

    fn slot_mask(&mut self, id: usize) -> V {
        let slot = &self.cx.layout.slots[id];
        let key = (id, self.get(slot.cells[0]));
        if let Some(&mask) = self.slot_masks.get(&key).filter(|_| slot.shape.is_some()) {
            return mask;
        }
        let mask = self.slot_cells(id).iter().fold(FALSE, |mask, &cell| {
            let bit = self.bit_of(cell);
            let unit = self.b.map(bit, &|bit| (1 << bit) & i64::MAX);
            self.b.binary(Op::Or, mask, unit)
        });
        self.slot_masks.insert(key, mask);
        mask
    }

    /// Whether a mover of some kinds is on a cell.
    pub fn is_covered(&mut self, kinds: KindSet, cell: V) -> V {
        let layout = self.cx.layout;
        let (by_slot, is_cell) =
            (self.any_covers(&self.slots_of(kinds), None, cell), self.b.is_not(cell, EDGE));
        let mut ways = vec![self.b.and(is_cell, by_slot)];
        for layer in layout.layers.iter().filter(|layer| kinds.has(layer.model.kind)) {
            ways.push(self.plane_read(&layer.plane, cell));
        }
        if let Some((clock, time)) = layout.clock.as_ref().filter(|(clock, _)| clock.bits(kinds) != 0) {
            let cover = self.at_this_time(&clock.cover, clock.bits(KindSet::ALL), *time, cell);
            let is_clear = self.b.matches(cover, clock.bits(kinds).into(), 0);
            ways.push(self.b.not(is_clear));
        }
        self.b.any(ways)
    }

    /// The movers of some kinds that are on some distinct cells. Also says whether there is at most one.
    pub fn movers_on(&mut self, kinds: KindSet, cells: &[Item]) -> (Vec<Item>, bool) {
        self.need_unclocked(kinds);
        let mut found = Vec::new();
        for slot in self.slots_of(kinds) {
            let cells = if cells.len() > 8 && self.has_given_up() { &[] } else { cells };
            let mut touches = |cell: &Item| {
                let conditions = [cell.when, self.b.is_not(cell.one.v, EDGE), self.covers(slot, cell.one.v)];
                self.b.all(conditions)
            };
            let each: Vec<_> = cells.iter().map(&mut touches).collect();
            found.push(Item { when: self.b.any(each), one: self.slot(slot) });
        }
        found.retain(|item| item.when != FALSE);
        let is_ghost = |kind: KindId| self.cx.world.rules.kinds[kind].ghost;
        let is_single = cells.len() == 1
            && self.cx.layout.exclusive
            && !kinds.ids(self.cx.world.rules.kinds.len()).any(is_ghost);
        if is_single && found.len() > 1 {
            found = vec![self.the_one(&found)];
        }
        for (id, layer) in
            self.cx.layout.layers.iter().enumerate().filter(|(_, layer)| kinds.has(layer.model.kind))
        {
            for cell in cells {
                let there = self.plane_read(&layer.plane, cell.one.v);
                found.push(Item {
                    when: self.b.and(cell.when, there),
                    one: One { v: cell.one.v, pool: Pool::Layer(id) },
                });
            }
        }
        found.retain(|item| item.when != FALSE);
        (found, is_single)
    }

    /// The first of some items whose condition holds.
    pub fn the_one(&mut self, items: &[Item]) -> Item {
        let mut later = items.last().cloned().unwrap_or(Item::plain(FALSE, FALSE));
        for item in items.iter().rev().skip(1) {
            later = Item {
                when: self.b.or(item.when, later.when),
                one: self.either(item.when, &item.one, &later.one),
            };
        }
        later
    }
}
