//! Hill climbing: edit a level at random, and keep each edit that does no harm.

use super::draw::Manner;
use super::edit::Edit;
use super::generator::{Candidate, Generator};
use super::objective::{MET, Objective, Penalty};

/// How many random levels a climb picks its start from.
const STARTS: usize = 10;

#[derive(Clone)]
pub struct Scored {
    pub candidate: Candidate,
    pub penalty: Penalty,
}

/// How well one way of changing a level has done in this climb.
#[derive(Clone, Copy)]
struct Record {
    merit: u64,
    effort: u64,
}

impl Generator<'_> {
    pub fn scored(&mut self, candidate: Candidate, objective: &Objective) -> Option<Scored> {
        Some(Scored { penalty: self.assess(&candidate.level, objective)?, candidate })
    }

    /// The best of a few random levels. Where those are too large to search, or none is solvable, it
    /// tries levels that are scrambled from a win.
    pub fn start(&mut self, objective: &Objective, manner: Manner) -> Option<Scored> {
        let (mut best, mut was_too_large) = (None::<Scored>, false);
        for tries in 0..STARTS {
            let fresh = self.fresh(manner)?;
            let scrambles = tries == STARTS - 1 || (was_too_large && tries % 4 != 0);
            let candidate = scrambles.then(|| self.scrambled(fresh.clone())).flatten().unwrap_or(fresh);
            let scored = self.scored(candidate, objective);
            was_too_large |= scored.is_none();
            best = best.into_iter().chain(scored).min_by_key(|scored| scored.penalty);
            if self.is_stopped() || best.as_ref().is_some_and(|best| best.penalty[0] == 0) {
                break;
            }
        }
        best
    }

    /// Climbs until the objective is met, or so many levels in a row have been solved with no gain. A level
    /// that is too large to search counts as several.
    ///
    /// Puzzles differ in which edits help, so each is chosen as often as it has repaid its effort.
    pub fn climb(&mut self, mut best: Scored, objective: &Objective, patience: u64) -> Scored {
        // The last record is that of playing random moves.
        let mut records = [Record { merit: 1, effort: 4000 }; Edit::ALL.len() + 1];
        let mut left = 16 * patience;
        while best.penalty != MET && left > 0 && !self.is_stopped() {
            let way = self.random.weighted(&records.map(|record| (record.merit << 32) / record.effort + 1));
            let before = self.effort;
            let editable = match Edit::ALL.get(way) {
                Some(&edit) => self.edited(&best.candidate.editable, edit, None),
                None => {
                    let moves = self.random.within(1..=4);
                    self.played(&best.candidate.level, moves)
                }
            };
            let next = editable
                .and_then(|editable| self.admit(editable))
                .filter(|next| next.text != best.candidate.text);
            let next = next.map(|next| self.scored(next, objective));
            left = left.saturating_sub(next.as_ref().map_or(1, |next| if next.is_some() { 16 } else { 64 }));
            records[way].effort = records[way].effort.saturating_add((self.effort - before).max(200));
            if let Some(next) = next.flatten().filter(|next| next.penalty <= best.penalty) {
                let is_gain = next.penalty < best.penalty;
                records[way].merit += if is_gain { 4 } else { 1 };
                (best, left) = (next, if is_gain { 16 * patience } else { left });
            }
        }
        best
    }

    /// A level a few edits away that is as good.
    pub fn variant(&mut self, of: &Scored, objective: &Objective) -> Option<Scored> {
        (0..30).find_map(|_| {
            let edit = *self.random.pick(&Edit::ALL)?;
            let next =
                self.edited(&of.candidate.editable, edit, None).and_then(|editable| self.admit(editable))?;
            self.scored(Some(next).filter(|next| next.text != of.candidate.text)?, objective)
                .filter(|next| next.penalty <= of.penalty)
        })
    }
}
