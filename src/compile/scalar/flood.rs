//! Flood fills, which look only at the cells that they come to, or on a small board go word by word.

use super::Run;
use super::arena::Set;
use super::code::{Node, SetNode};
use super::neighbours::spread;
use crate::rules::OFF_BOARD;
use crate::world::{Cell, EDGE};

/// The most words of a board that is flooded word by word.
const SMALL: usize = 8;

/// A set about which one cell after another is asked.
#[derive(Clone, Copy)]
enum Asked<'e> {
    Lazily(&'e dyn SetNode),
    Listed(Set),
}

impl Run<'_> {
    fn asked<'e>(&mut self, set: &'e dyn SetNode) -> Asked<'e> {
        if set.is_askable(self) { Asked::Lazily(set) } else { Asked::Listed(set.list(self)) }
    }

    #[inline]
    fn holds(&mut self, set: Asked, cell: Cell) -> bool {
        match set {
            Asked::Lazily(set) => set.has(self, cell),
            Asked::Listed(set) => self.m.arena.has(set, cell),
        }
    }

    fn is_small_and_flat(&self) -> bool {
        self.program.board.len() <= SMALL && self.rules.input.floors.is_none()
    }

    /// Each ring is a dilation of the last.
    fn flood_by_words(&mut self, shifts: &[u32], sets: [Set; 3]) -> (Set, Option<(Set, i64)>) {
        let (board, arena) = (&self.program.board, &mut self.m.arena);
        // Each has an empty word at both ends.
        let [mut ring, through, to] = sets.map(|set| {
            let mut words = [0; SMALL + 2];
            (0..board.len()).for_each(|at| words[at + 1] = arena.word(set, at) & board[at]);
            words
        });
        let (mut covered, mut steps) = (ring, 0);
        let (mut any, mut arrived) = (1, ring.iter().zip(&to).fold(0, |any, (ring, to)| any | ring & to));
        while any != 0 && arrived == 0 {
            let mut before = 0;
            (any, steps) = (0, steps + 1);
            for at in 1..=board.len().min(SMALL) {
                let near =
                    spread(shifts, [before, ring[at], ring[at + 1]]) & !covered[at] & (through[at] | to[at]);
                before = std::mem::replace(&mut ring[at], near);
                (covered[at], any, arrived) = (covered[at] | near, any | near, arrived | near & to[at]);
            }
        }
        let arrivals = (arrived != 0).then(|| arena.bits(0..board.len(), |at| ring[at + 1] & to[at + 1]));
        let covered = arena.bits(0..board.len(), |at| covered[at + 1]);
        self.spend((2 + steps as usize) * board.len());
        (covered, arrivals.map(|arrivals| (arrivals, steps)))
    }

    /// The cells covered, if they are wanted, and where it first arrived, after how many steps.
    pub fn flood(&mut self, [from, through, to]: &[Node; 3], wants_cover: bool) -> (Set, Option<(Set, i64)>) {
        let from = from.list(self);
        if let Some(shifts) = self.program.short_sides.as_ref().filter(|_| self.is_small_and_flat())
            && through.is_wordwise(self)
            && to.is_wordwise(self)
        {
            let sets = [from, through.list(self), to.list(self)];
            let (covered, arrivals) = self.flood_by_words(shifts, sets);
            return (if wants_cover { covered } else { Set::default() }, arrivals);
        }
        let (through, to) = (self.asked(&**through), self.asked(&**to));
        let mut queue = std::mem::take(&mut self.m.queue);
        let mut seen = self.m.spare_bitsets.pop().unwrap_or_default();
        queue.extend(self.m.arena.members(from).filter(|&cell| cell != EDGE));
        queue.iter().for_each(|&cell| seen.insert(cell));
        let (mut ring, mut steps, program) = (0..queue.len(), 0, self.program);
        let arrivals = self.collect(|s, arrivals| {
            let mut has_arrived = false;
            let mut arrives = |s: &mut Self, cell| s.holds(to, cell).then(|| arrivals.insert(cell)).is_some();
            queue.iter().for_each(|&cell| has_arrived |= arrives(s, cell));
            while !has_arrived && !ring.is_empty() && !s.is_dead {
                for at in ring.clone() {
                    let from = queue[at];
                    let mut visit = |s: &mut Self, near: Cell| {
                        if !seen.has(near) {
                            seen.insert(near);
                            has_arrived |= arrives(s, near);
                            queue.extend((!has_arrived && s.holds(through, near)).then_some(near));
                        }
                    };
                    match program.sides.as_ref().filter(|_| program.rules.input.floors.is_none()) {
                        Some(sides) => (sides.iter().map(|side| from + side))
                            .filter(|&near| program.world.board.face(near) != OFF_BOARD)
                            .for_each(|near| visit(s, near)),
                        None => program.world.adjacent(from).for_each(|near| visit(s, near)),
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
