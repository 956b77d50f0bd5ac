//! A crowded board: the solid movers fill all of their cells but one, the gap. Until one of them has moved,
//! a cell is free only if it is the gap, and a mover that takes a step takes it there.

use super::moves::Sink;
use super::{PartialEvaluator, Single};
use crate::compile::semantics::*;

use crate::ir::{Effect, Op, Range, ValueId};

impl PartialEvaluator<'_, '_> {
    /// The gap's code in the state being expanded. A factored task takes it as a part of its own, so that a
    /// projection can know it and not the movers.
    pub fn gap_code(&mut self) -> Option<ValueId> {
        let layout = self.cx.layout;
        let crowd = layout.crowd.as_ref()?;
        let code = match self.sink {
            Sink::FactoredTask(_) => self.b.input(layout.width),
            Sink::Program | Sink::Outcomes(_) => {
                let all = self.b.constant(crowd.all_codes());
                crowd
                    .parts
                    .iter()
                    .fold(all, |rest, &part| self.b.binary(Op::Xor, rest, self.state.codes[part]))
            }
        };
        Some(self.b.narrow(code, Range::new(0, crowd.parts.len() as i64)))
    }

    /// The gap's code, given the present code of each part.
    pub fn gap_code_now(&mut self, codes: &[ValueId]) -> Option<ValueId> {
        let (gap, crowd) = (self.gap_code()?, self.cx.layout.crowd.as_ref()?);
        let changed: Vec<_> =
            crowd.parts.iter().filter(|&&part| codes[part] != self.state.codes[part]).collect();
        let code = match changed[..] {
            [&part] if codes[part] == gap => self.state.codes[part],
            _ => changed.into_iter().fold(gap, |gap, &part| {
                let difference = self.b.binary(Op::Xor, codes[part], self.state.codes[part]);
                self.b.binary(Op::Xor, gap, difference)
            }),
        };
        Some(self.b.narrow(code, self.b.range(gap)))
    }

    /// The gap's cell, if no solid mover has moved yet.
    fn gap(&mut self) -> Option<ValueId> {
        let crowd = self.cx.layout.crowd.as_ref().filter(|_| !self.state.probing)?;
        if crowd.parts.iter().any(|&part| self.get(part) != self.emit.vars[part].default) {
            return None;
        }

        let code = self.gap_code()?;
        Some(self.b.map(code, &|code| crowd.cells[code as usize]))
    }

    /// As [`any_covers`](Self::any_covers), if the slots are those of all the solid movers.
    pub fn crowd_covers(&mut self, slots: &[usize], skip: Option<usize>, cell: ValueId) -> Option<ValueId> {
        let layout = self.cx.layout;
        let parts = slots.iter().map(|&slot| layout.slots[slot].cells[0]);
        let crowd = layout.crowd.as_ref().filter(|crowd| parts.eq(crowd.parts.iter().copied()))?;
        let gap = self.gap()?;
        let (is_theirs, is_gap) = (self.b.is_in(&crowd.cells, cell), self.b.eq(cell, gap));
        let is_covered = self.b.and_not(is_theirs, is_gap);
        Some(skip.filter(|slot| slots.contains(slot)).map_or(is_covered, |slot| {
            let is_own = self.covers(slot, cell);
            self.b.and_not(is_covered, is_own)
        }))
    }

    /// Where a mover lands that takes a step alone and is not blocked.
    pub fn only_landing(&mut self, who: &Single) -> Option<ValueId> {
        let kinds = self.kinds_of(who);
        // On a wrapped board a step may lead back to its own cell.
        (kinds & self.solid_kinds() == kinds && !self.cx.world.board.is_wrapped()).then(|| self.gap())?
    }

    /// All the steps of one mover now give one successor. Whether it can take any is a bit of one table.
    pub fn tabulate_steps(&mut self, effects: Vec<Effect>) -> Vec<Effect> {
        let Some((gap, crowd)) = self.gap_code().zip(self.cx.layout.crowd.as_ref()) else { return effects };
        let places: Vec<_> = crowd.parts.iter().map(|&part| self.state.codes[part]).collect();
        self.b.tabulate_conditions(effects, &places, gap)
    }
}
