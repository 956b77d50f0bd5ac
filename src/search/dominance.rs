//! Dominance pruning (Torralba and Hoffmann, 2015) on one field. A state is not expanded if one that differs only
//! by a better value there has been, at no greater cost.

use super::Shape;
use super::field::Field;
use super::merits::Merits;
use crate::budget::Budget;

/// After so many states, pruning ends if it has dropped less than one in `LEAST_YIELD`.
const TRIAL: u64 = 1 << 16;
const LEAST_YIELD: u64 = 64;

/// Of two states that differ only in a field, the better is never on a dearer path to a win, if it is reached first.
/// No heuristic may read the field.
#[derive(Clone, Copy, Debug)]
pub struct Ranking {
    pub field: Field,
    pub more_is_better: bool,
}

pub struct Frontier {
    ranking: Ranking,
    width: usize,
    best: Merits,
    seen: u64,
    dropped: u64,
}

impl Frontier {
    pub fn new(ranking: Ranking, shape: Shape, budget: &Budget) -> Self {
        let best = Merits::new(ranking.field, shape, budget);
        Self { ranking, width: shape.width, best, seen: 0, dropped: 0 }
    }

    pub fn bytes(&self) -> u64 {
        self.best.bytes()
    }

    pub fn pays(&self) -> bool {
        self.seen < TRIAL || self.dropped * LEAST_YIELD >= self.seen
    }

    /// Drops the dominated states of a round. Which are left doesn't depend on their order.
    pub fn sift(&mut self, round: &mut Vec<u64>) {
        let before = round.len();
        self.retain(round, |merit, best| merit > best);
        self.retain(round, |merit, best| merit == best);
        self.seen += (before / self.width) as u64;
        self.dropped += ((before - round.len()) / self.width) as u64;
    }

    /// Keeps the states whose merit passes a test against the best so far, which they then raise.
    #[inline(always)]
    fn retain(&mut self, round: &mut Vec<u64>, test: impl Fn(u64, u64) -> bool) {
        let (Ranking { field, more_is_better }, width) = (self.ranking, self.width);
        let merit =
            |key: &[u64]| 1 + if more_is_better { field.get(key) } else { field.last() - field.get(key) };
        let mut passes = |key: &[u64]| test(merit(key), self.best.raise(key, merit(key)));
        if width == 1 {
            return round.retain(|&key| passes(&[key]));
        }
        let mut kept = 0;
        for at in (0..round.len()).step_by(width) {
            if passes(&round[at..at + width]) {
                round.copy_within(at..at + width, kept);
                kept += width;
            }
        }
        round.truncate(kept);
    }
}
