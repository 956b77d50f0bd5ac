//! What lies beside some cells. Where a neighbour is a fixed number of places away, that goes word by word.

use std::ops::Range;

use super::Run;
use super::arena::Set;
use super::state::Word;
use crate::rules::Offset;
use crate::simd::beside;
use crate::world::{Cell, EDGE};

impl Run<'_> {
    pub fn around(&mut self, cell: Cell) -> Set {
        self.dilated(Set::only(cell))
    }

    /// The words that some cells can come to by going between so many places onward and so many.
    #[inline]
    fn window_after(&self, cells: Set, least: i64, most: i64) -> Range<usize> {
        let (arena, words) = (&self.m.arena, self.program.board.len());
        let Some((first, last)) = arena.members(cells).next().zip(arena.last(cells)) else { return 0..0 };
        Word::of((first + least).max(0)).at..words.min(Word::of((last + most).max(0)).at + 1)
    }

    /// The neighbours of some cells: a dilation.
    pub fn dilated(&mut self, cells: Set) -> Set {
        let (on_board, reach) = (&self.program.board, self.world.board.stride() + 1);
        let (window, arena) = (self.window_after(cells, -reach, reach), &mut self.m.arena);
        let is_dense = || window.len() <= 4 || arena.count(cells) >= window.len();
        let Some(sides) = self.program.sides.as_ref().filter(|_| is_dense()) else {
            for cell in arena.members(cells) {
                self.world.neighbours(cell).for_each(|near| self.m.loose.insert(near));
                self.meter.work += 4;
            }
            return arena.drain(&mut self.m.loose);
        };
        self.meter.work += 2 * window.len() as u64;
        // The edge is too far into the margin to be beside a cell.
        match &self.program.short_sides {
            Some(shifts) => arena.build(window, [cells], |[cells], at| {
                spread(shifts, [cells.at(at.wrapping_sub(1)), cells.at(at), cells.at(at + 1)]) & on_board[at]
            }),
            None => arena.build(window, [cells], |[cells], at| {
                sides.iter().fold(0, |word, side| word | cells.starting_at(64 * at as i64 - side))
                    & on_board[at]
            }),
        }
    }

    /// Each of some cells, moved. It goes word by word where the margin keeps them from running into the next row.
    pub fn shifted(&mut self, cells: Set, way: i64) -> Set {
        let (by, board, on_board) = (Offset::from_code(way), &self.world.board, &self.program.board);
        let Some(distance) = board.distance(by).filter(|_| !self.m.arena.has(cells, EDGE)) else {
            for cell in self.m.arena.members(cells) {
                self.m.loose.insert(board.shift(cell, by));
                self.meter.work += 2;
            }
            return self.m.arena.drain(&mut self.m.loose);
        };
        let (window, mut lost) = (self.window_after(cells, distance, distance), 0);
        self.meter.work += window.len() as u64;
        let moved = self.m.arena.build(window, [cells], |[cells], at| {
            let bits = cells.starting_at(64 * at as i64 - distance);
            lost |= bits & !on_board[at];
            bits & on_board[at]
        });
        if lost == 0 { moved } else { self.union(moved, Set::only(EDGE)) }
    }

    /// The movers on the neighbours of some cells, if all movers fit a word and none of these shares a cell.
    #[inline(always)]
    pub fn movers_beside(&self, cells: &[Cell]) -> Option<Set> {
        let state = &self.m.state;
        let (sides, mut bits) = (self.program.sides.as_ref().filter(|_| state.movers.len() <= 64)?, 0);
        for &cell in cells.iter().filter(|&&cell| cell != EDGE) {
            for side in sides {
                bits |= state.occupant_bit(cell + side)?;
            }
        }
        Some(Word { at: 0, bits }.into())
    }
}

/// The places of a word that are one of so many places from a member of it, or of the words before and after it.
#[inline(always)]
pub fn spread(shifts: &[u32], words: [u64; 3]) -> u64 {
    shifts.iter().fold(0, |word, &by| word | beside(words, by))
}
