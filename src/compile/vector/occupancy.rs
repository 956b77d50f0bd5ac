//! Which movers are on a cell.

use super::{GuardedValue, PartialEvaluator, Pool, Single};
use crate::compile::pass::{Pass, check};
use crate::compile::semantics::*;
use crate::ir::{FALSE, Op, ValueId};
use crate::rules::{KindId, KindSet};
use crate::world::EDGE;

impl PartialEvaluator<'_, '_> {
    /// Whether a slot's mover is on a cell, which is not the edge.
    pub fn covers(&mut self, slot: usize, cell: ValueId) -> ValueId {
        let each: Vec<_> = self.slot_cells(slot).iter().map(|&own| self.b.eq(own, cell)).collect();
        self.b.any(each)
    }

    /// Whether any of some slots' movers is on a cell, which is not the edge.
    pub fn any_covers(&mut self, slots: &[usize], skip: Option<usize>, cell: ValueId) -> ValueId {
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
        let masked = self.cx.passes.decide(Pass::Occupancy, || {
            let cells: usize = slots.iter().map(size).sum();
            check(board.rows * board.cols <= 63, "the board has more than 63 cells")?;
            check(cells >= 7, "few movers block at once")
                .map(|()| ((), move || format!("{cells} cells block as one mask")))
        });
        if masked.is_none() {
            let each: Vec<_> = slots
                .iter()
                .filter(|&&slot| Some(slot) != skip)
                .map(|&slot| self.covers(slot, cell))
                .collect();
            return self.b.any(each);
        }

        let (mask, bit) = (self.occupancy(slots, skip), self.bit_of(cell));
        self.b.binary(Op::Bit, mask, bit)
    }

    fn occupancy(&mut self, slots: &[usize], skip: Option<usize>) -> ValueId {
        let layout = self.cx.layout;
        let counted = slots.iter().filter(|&&slot| Some(slot) != skip);
        let cells = counted.flat_map(|&slot| layout.slots[slot].cells.iter().map(move |&part| (slot, part)));
        let cells = cells.map(|(slot, part)| (slot, self.get(part)));
        if cells.clone().eq(self.state.occupancy.0.iter().copied()) {
            return self.state.occupancy.1;
        }
        let cells = cells.collect();
        let mut masks: Vec<_> =
            slots.iter().map(|&slot| if Some(slot) == skip { FALSE } else { self.slot_mask(slot) }).collect();
        // As a tree, so that leaving out another slot shares most of the work.
        while masks.len() > 1 {
            masks =
                masks.chunks(2).map(|pair| self.b.binary(Op::Or, pair[0], pair[pair.len() - 1])).collect();
        }
        self.state.occupancy = (cells, masks[0]);
        masks[0]
    }

    /// A cell's bit in a mask of the board; for the edge, 63.
    fn bit_of(&mut self, cell: ValueId) -> ValueId {
        let board = &self.cx.world.board;
        let index = |(row, col)| row * board.cols as i64 + col;
        self.b.map(cell, &|cell| {
            if board.face(cell) == crate::rules::OFF_BOARD { 63 } else { index(board.row_col(cell)) }
        })
    }

    fn slot_mask(&mut self, id: usize) -> ValueId {
        let slot = &self.cx.layout.slots[id];
        let key = (id, self.get(slot.cells[0]));
        if let Some(&mask) = self.state.slot_masks.get(&key).filter(|_| slot.shape.is_some()) {
            return mask;
        }
        let mask = self.slot_cells(id).iter().fold(FALSE, |mask, &cell| {
            let bit = self.bit_of(cell);
            let unit = self.b.map(bit, &|bit| (1 << bit) & i64::MAX);
            self.b.binary(Op::Or, mask, unit)
        });
        self.state.slot_masks.insert(key, mask);
        mask
    }

    /// Whether a mover of some kinds is on a cell.
    pub fn is_covered(&mut self, kinds: KindSet, cell: ValueId) -> ValueId {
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
    pub fn movers_on(&mut self, kinds: KindSet, cells: &[GuardedValue]) -> (Vec<GuardedValue>, bool) {
        self.need_unclocked(kinds);
        let mut found = Vec::new();
        for slot in self.slots_of(kinds) {
            let cells = if cells.len() > 8 && self.has_given_up() { &[] } else { cells };
            let mut touches = |cell: &GuardedValue| {
                let conditions = [cell.when, self.b.is_not(cell.one.v, EDGE), self.covers(slot, cell.one.v)];
                self.b.all(conditions)
            };
            let each: Vec<_> = cells.iter().map(&mut touches).collect();
            found.push(GuardedValue { when: self.b.any(each), one: self.slot(slot) });
        }
        found.retain(|item| item.when != FALSE);
        let is_ghost = |kind: KindId| self.cx.rules.kinds[kind].ghost;
        let is_single = cells.len() == 1
            && self.cx.layout.exclusive
            && !kinds.ids(self.cx.rules.kinds.len()).any(is_ghost);
        if is_single && found.len() > 1 {
            found = vec![self.the_one(&found)];
        }
        for (id, layer) in
            self.cx.layout.layers.iter().enumerate().filter(|(_, layer)| kinds.has(layer.model.kind))
        {
            for cell in cells {
                let there = self.plane_read(&layer.plane, cell.one.v);
                found.push(GuardedValue {
                    when: self.b.and(cell.when, there),
                    one: Single { v: cell.one.v, pool: Pool::Bitboard(id) },
                });
            }
        }
        found.retain(|item| item.when != FALSE);
        (found, is_single)
    }
}
