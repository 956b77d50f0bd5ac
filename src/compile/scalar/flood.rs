//! Flood fills, which look only at the cells that they come to.

use super::Run;
use super::arena::Set;
use crate::compile::semantics::*;
use crate::rules::Expr;
use crate::world::{Cell, EDGE};

/// A set about which one cell after another is asked.
#[derive(Clone, Copy)]
enum Asked<'e> {
    Lazily(&'e Expr),
    Listed(Set),
}

impl Run<'_> {
    fn asked<'e>(&mut self, set: &'e Expr) -> Asked<'e> {
        if self.is_askable(set) { Asked::Lazily(set) } else { Asked::Listed(self.items(set)) }
    }

    #[inline]
    fn holds(&mut self, set: Asked, cell: Cell) -> bool {
        match set {
            Asked::Lazily(set) => self.is_in(cell, set),
            Asked::Listed(set) => self.m.arena.has(set, cell),
        }
    }

    /// The cells covered, if they are wanted, and where it first arrived, after how many steps.
    pub fn flood(&mut self, [from, through, to]: &[Expr; 3], wants_cover: bool) -> (Set, Option<(Set, i64)>) {
        let (from, through, to) = (self.items(from), self.asked(through), self.asked(to));
        let mut queue = std::mem::take(&mut self.m.queue);
        let mut seen = self.m.spare_bitsets.pop().unwrap_or_default();
        queue.extend(self.m.arena.members(from).filter(|&cell| cell != EDGE));
        queue.iter().for_each(|&cell| seen.insert(cell));
        let (mut ring, mut steps) = (0..queue.len(), 0);
        let arrivals = self.collect(|s, arrivals| {
            let mut has_arrived = false;
            let mut arrives = |s: &mut Self, cell| s.holds(to, cell).then(|| arrivals.insert(cell)).is_some();
            queue.iter().for_each(|&cell| has_arrived |= arrives(s, cell));
            while !has_arrived && !ring.is_empty() && !s.is_dead {
                for at in ring.clone() {
                    for near in s.world.adjacent(queue[at]) {
                        if !seen.has(near) {
                            seen.insert(near);
                            has_arrived |= arrives(s, near);
                            queue.extend((!has_arrived && s.holds(through, near)).then_some(near));
                        }
                    }
                }
                s.spend(4 * ring.len());
                (ring, steps) = (ring.end..queue.len(), steps + 1);
            }
        });
        seen.clear();
        queue.drain(..).filter(|_| wants_cover).for_each(|cell| seen.insert(cell));
        let covered = self.m.arena.drain(&mut seen);
        self.m.queue = queue;
        self.m.spare_bitsets.push(seen);
        (covered, (!arrivals.is_empty()).then_some((arrivals, steps)))
    }
}
