//! Hill climbing: edit a level at random, and keep each edit that does no harm.

use super::aim::{Aim, MET, Shortfall};
use super::draw::Manner;
use super::edit::Edit;
use super::workshop::{Specimen, Workshop};

/// How many random levels a climb picks its start from.
const STARTS: usize = 10;

#[derive(Clone)]
pub struct Climber {
    pub specimen: Specimen,
    pub shortfall: Shortfall,
}

/// How well one way of changing a level has done in this climb.
#[derive(Clone, Copy)]
struct Record {
    merit: u64,
    effort: u64,
}

impl Workshop<'_> {
    pub fn climber(&mut self, specimen: Specimen, aim: &Aim) -> Option<Climber> {
        Some(Climber { shortfall: self.assess(&specimen.level, aim)?, specimen })
    }

    /// The best of a few random levels. Where those are too large to search, or none is solvable, it
    /// tries levels that are scrambled from a win.
    pub fn start(&mut self, aim: &Aim, manner: Manner) -> Option<Climber> {
        let (mut best, mut was_too_large) = (None::<Climber>, false);
        for tries in 0..STARTS {
            let fresh = self.fresh(manner)?;
            let scrambles = tries == STARTS - 1 || (was_too_large && tries % 4 != 0);
            let specimen = scrambles.then(|| self.scrambled(fresh.clone())).flatten().unwrap_or(fresh);
            let climber = self.climber(specimen, aim);
            was_too_large |= climber.is_none();
            best = best.into_iter().chain(climber).min_by_key(|climber| climber.shortfall);
            if self.is_stopped() || best.as_ref().is_some_and(|best| best.shortfall[0] == 0) {
                break;
            }
        }
        best
    }

    /// Climbs until the aim is met, or so many levels in a row have been solved with no gain. A level
    /// that is too large to search counts as several.
    ///
    /// Puzzles differ in which edits help, so each is chosen as often as it has repaid its effort.
    pub fn climb(&mut self, mut best: Climber, aim: &Aim, patience: u64) -> Climber {
        // The last record is that of playing random moves.
        let mut records = [Record { merit: 1, effort: 4000 }; Edit::ALL.len() + 1];
        let mut left = 16 * patience;
        while best.shortfall != MET && left > 0 && !self.is_stopped() {
            let way = self.random.weighted(&records.map(|record| (record.merit << 32) / record.effort + 1));
            let before = self.effort;
            let sketch = match Edit::ALL.get(way) {
                Some(&edit) => self.edited(&best.specimen.sketch, edit, None),
                None => {
                    let moves = self.random.within(1..=4);
                    self.played(&best.specimen.level, moves)
                }
            };
            let next =
                sketch.and_then(|sketch| self.admit(sketch)).filter(|next| next.text != best.specimen.text);
            let next = next.map(|next| self.climber(next, aim));
            left = left.saturating_sub(next.as_ref().map_or(1, |next| if next.is_some() { 16 } else { 64 }));
            records[way].effort = records[way].effort.saturating_add((self.effort - before).max(200));
            if let Some(next) = next.flatten().filter(|next| next.shortfall <= best.shortfall) {
                let is_gain = next.shortfall < best.shortfall;
                records[way].merit += if is_gain { 4 } else { 1 };
                (best, left) = (next, if is_gain { 16 * patience } else { left });
            }
        }
        best
    }

    /// A level a few edits away that is as good.
    pub fn variant(&mut self, of: &Climber, aim: &Aim) -> Option<Climber> {
        (0..30).find_map(|_| {
            let edit = *self.random.pick(&Edit::ALL)?;
            let next = self.edited(&of.specimen.sketch, edit, None).and_then(|sketch| self.admit(sketch))?;
            self.climber(Some(next).filter(|next| next.text != of.specimen.text)?, aim)
                .filter(|next| next.shortfall <= of.shortfall)
        })
    }
}
