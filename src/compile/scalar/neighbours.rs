//! What lies beside some cells. Where a neighbour is a fixed number of places away, that goes word by word.

use super::Run;
use super::arena::Set;
use super::sets::{centre_of, widened};
use super::state::Body;
use crate::rules::{Expr, ExprKind, Unary};
use crate::simd::beside;
use crate::world::EDGE;

impl Run<'_> {
    #[inline]
    pub fn around(&mut self, cell: i64) -> Set {
        self.meter.work += 4;
        self.world.neighbours(cell).for_each(|near| self.m.loose.insert(near));
        self.m.arena.drain(&mut self.m.loose)
    }

    /// The neighbours of some cells: a dilation.
    pub fn dilated(&mut self, cells: Set) -> Set {
        let (arena, on_board) = (&mut self.m.arena, &self.program.board);
        let window = widened(cells, self.world.board.stride() as usize + 2, on_board.len());
        let Some(sides) = self.program.sides.as_ref().filter(|_| arena.count(cells) >= window.len()) else {
            for cell in arena.members(cells) {
                self.world.neighbours(cell).for_each(|near| self.m.loose.insert(near));
                self.meter.work += 4;
            }
            return arena.drain(&mut self.m.loose);
        };
        self.meter.work += 2 * window.len() as u64;
        arena.bits(window, |arena, at| {
            let near = match &self.program.short_sides {
                Some(shifts) => {
                    spread(shifts, [at.wrapping_sub(1), at, at + 1].map(|at| arena.word(cells, at)))
                }
                None => {
                    sides.iter().fold(0, |word, side| word | arena.word_from(cells, 64 * at as i64 - side))
                }
            };
            near & on_board[at]
        })
    }

    /// A bit for each mover on a set, if that is the neighbours of a local's mover or cell and the movers fit a word.
    #[inline]
    pub fn movers_beside(&mut self, set: &Expr) -> Option<u64> {
        let (sides, state) = (self.program.sides.as_ref()?, &self.m.state);
        let of = match &set.kind {
            _ if state.movers.len() > 64 || self.is_dead => return None,
            _ if let Some(cell) = cell_beside(set) => match &cell.kind {
                ExprKind::Unary(Unary::Anchor, mover) if let ExprKind::Local(local) = mover.kind => {
                    (self.mover(self.m.singles[local]).body.len == 1).then_some(mover)?
                }
                _ => cell,
            },
            _ => match &centre_of(set)?.kind {
                ExprKind::Unary(Unary::Cover, movers) if let ExprKind::List(only) = &movers.kind => {
                    only.first().filter(|_| only.len() == 1)?
                }
                _ => return None,
            },
        };
        let ExprKind::Local(local) = of.kind else { return None };
        let one = self.m.singles[local];
        let body = if of.ty.kinds().is_empty() { Body::of(one) } else { self.mover(one).body };
        let mut found = 0;
        for &cell in state.cells(&body).iter().filter(|&&cell| cell != EDGE) {
            for near in sides.iter().map(|side| cell + side) {
                found |= state.occupant_bit(near)?;
            }
        }
        self.meter.work += 2 * u64::from(body.len);
        Some(found)
    }
}

/// The places of a word that are one of so many places from a member of it, or of the words before and after it.
#[inline(always)]
pub fn spread(shifts: &[u32], words: [u64; 3]) -> u64 {
    shifts.iter().fold(0, |word, &by| word | beside(words, by))
}

/// The one cell whose neighbours a set is, if it is of that form.
#[inline]
fn cell_beside(set: &Expr) -> Option<&Expr> {
    match &set.kind {
        ExprKind::Unary(Unary::Neighbours, cell) => Some(cell),
        ExprKind::Let(local, cell, body) => cell_beside(body)?.is_local(*local).then_some(cell),
        _ => None,
    }
}
