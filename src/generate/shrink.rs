//! Shrinking a level on which something goes wrong, for as long as it still does.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::aim::{Aim, MET, total};
use super::random::Random;
use super::sketch::{Sketch, Splice, Spot};
use super::workshop::Workshop;
use super::{Case, Crew, Ending, Order, Recipe, Wish};
use crate::replay::played;
use crate::rules::ExprKind;

/// How many new levels on smaller boards are tried, once no single step makes a level smaller.
const MOST_LEAPS: u64 = 160;
/// Small boards have few levels.
const LEAPS_FOR_A_CELL: u64 = 5;

/// A level, and what went wrong on it.
pub struct Disagreement<T> {
    pub case: Case,
    pub fault: T,
}

type TryOut<'a, T> = &'a (dyn Fn(&Case, &AtomicBool) -> Option<T> + Sync);

/// One step toward a smaller level.
#[derive(Clone)]
enum Reduction {
    /// Takes lines out. What is counted on them first moves this far, so that it stays.
    Cut {
        numbers: Vec<i64>,
        rows: Splice,
        cols: Splice,
        rescue: i64,
    },
    /// Clears every cell with this cell's face.
    Face(Spot),
    /// Clears a cell of its mover, or else of its tile.
    Clear(Spot),
    /// Removes a mover and a tile, for rules that want as many of one as of the other.
    Pair(Spot, Spot),
    Fence(Spot),
    Number(usize),
    /// Makes the first of so many parts of the solution.
    Advance(usize),
}

impl Recipe {
    /// What shrinking lowers, the weightiest first.
    fn bulk(&self, case: &Case) -> [i64; 4] {
        let sketch = &case.specimen.sketch;
        let tiles = sketch.spots().filter(|&spot| sketch.face(spot) != self.ground[0]).count();
        let things =
            tiles + sketch.fences.len() + sketch.tokens.iter().map(|token| token.spots.len()).sum::<usize>();
        [
            sketch.spots().count() as i64,
            things as i64,
            case.cost,
            sketch.numbers.iter().copied().fold(0, i64::saturating_add),
        ]
    }

    /// Whether a requirement is about several numbers of the size at once, as `rows == cols` is.
    fn ties_sizes(&self) -> bool {
        self.requirements.iter().any(|condition| {
            let mut unread = self.sizing.clone();
            condition.walk(&mut |part| {
                unread.retain(|&id| !matches!(part.kind, ExprKind::Number(read) if read == id))
            });
            unread.len() + 2 <= self.sizing.len()
        })
    }

    fn cuts(&self, sketch: &Sketch) -> Vec<Reduction> {
        let mut cuts = Vec::new();
        for rescue in [0, 1, -1] {
            for (numbers, gain) in self.resizings(sketch, -1) {
                // A cut both ways is only for boards that can't lose a row or a column alone.
                if gain.0 != 0 && gain.1 != 0 && self.sizing.len() > 1 && !self.ties_sizes() {
                    continue;
                }
                for rows in self.splices(sketch.rows, gain.0) {
                    let cut = |cols| Reduction::Cut { numbers: numbers.clone(), rows, cols, rescue };
                    cuts.extend(self.splices(sketch.cols, gain.1).into_iter().map(cut));
                }
            }
        }
        cuts
    }

    fn clearings(&self, sketch: &Sketch) -> Vec<Reduction> {
        let interior = self.interior(sketch);
        let tiles: Vec<_> =
            interior.iter().copied().filter(|&spot| sketch.face(spot) != self.ground[0]).collect();
        let movers: Vec<_> = sketch.tokens.iter().map(|token| token.spots[0]).collect();
        let mut faces = rustc_hash::FxHashSet::default();
        let mut steps: Vec<_> = tiles
            .iter()
            .filter(|&&spot| faces.insert(sketch.face(spot)))
            .map(|&spot| Reduction::Face(spot))
            .collect();
        steps.extend(movers.iter().chain(&tiles).map(|&spot| Reduction::Clear(spot)));
        let counted = tiles.iter().filter(|&&spot| self.is_notable(sketch, spot));
        steps.extend(
            counted.flat_map(|&tile| movers.iter().map(move |&mover| Reduction::Pair(mover, tile))).take(64),
        );
        let fences = sketch
            .fence_places()
            .filter(|&(place, is_frame)| sketch.fences.contains(&place) && !(is_frame && self.is_framed));
        steps.extend(fences.map(|(place, _)| Reduction::Fence(place)));
        steps.extend((0..sketch.numbers.len()).filter(|&id| !self.is_size(id)).map(Reduction::Number));
        steps.extend([1, 2, 4, usize::MAX].map(Reduction::Advance));
        steps
    }

    /// Moves what is counted off the lines that are to go.
    fn rescue(&self, sketch: &mut Sketch, rows: Splice, cols: Splice, toward: i64) {
        let escape = |splice: Splice, line: i64| {
            let is_cut = (splice.at..splice.at - splice.lines).contains(&line);
            if is_cut { line - toward * splice.lines } else { line }
        };
        for from in self.interior(sketch) {
            let to = (escape(rows, from.0), escape(cols, from.1));
            if self.is_notable(sketch, from) && self.is_inside(sketch, to) && !self.is_notable(sketch, to) {
                sketch.exchange(from, to);
            }
        }
    }
}

impl Workshop<'_> {
    fn reduced(&mut self, case: &Case, reduction: &Reduction) -> Option<Sketch> {
        let (recipe, mut sketch) = (self.recipe, case.specimen.sketch.clone());
        match *reduction {
            Reduction::Cut { ref numbers, rows, cols, rescue } => {
                recipe.rescue(&mut sketch, rows, cols, rescue);
                sketch = recipe.resized(&sketch, numbers, rows, cols);
            }
            Reduction::Face(spot) => sketch = recipe.without_face(&sketch, sketch.face(spot)),
            Reduction::Clear(spot) => match sketch.token_at(spot) {
                Some(at) => drop(sketch.tokens.remove(at)),
                None => sketch.paint(spot, recipe.ground[0]),
            },
            Reduction::Pair(mover, tile) => {
                sketch.tokens.remove(sketch.token_at(mover)?);
                sketch.paint(tile, recipe.ground[0]);
            }
            Reduction::Fence(place) => drop(sketch.fences.remove(&place)),
            Reduction::Number(id) => {
                sketch.numbers[id] -= sketch.numbers[id].abs_diff(recipe.floor(id)).div_ceil(2) as i64
            }
            Reduction::Advance(parts) => {
                let level = case.level();
                let steps = self.solve(&level.world, &level.drawn, true)?.solution?.steps;
                let made = (steps.len().checked_sub(2)? / parts).max(1);
                sketch = Sketch::of(&level.world, &played(&steps.each(&level.world).nth(made)?).position);
            }
        }
        Some(sketch)
    }

    /// The aim that a level meets most exactly.
    fn aim_like(&mut self, case: &Case) -> Aim {
        if let Some(answer) = case.answer {
            return Aim::Wish(Wish { min_answer: Some(answer), max_answer: Some(answer), ..Wish::default() });
        }
        let unlimited = self.solve_unlimited(case.level()).and_then(|verdict| verdict.solution);
        let mut limits = case.level().world.limits.iter().enumerate();
        let past = limits.find_map(|(measure, limit)| {
            let excess = total(unlimited.as_ref()?, measure) - (*limit)?;
            (excess > 0).then_some(Aim::PastLimit(measure, excess))
        });
        past.unwrap_or(Aim::Unsolvable(1))
    }

    /// A level on a smaller board, which is either new or the old one cut and then edited.
    fn leap(&mut self, case: &Case, like: &Aim, job: u64) -> Option<Case> {
        let cuts = self.recipe.cuts(&case.specimen.sketch);
        // A few climbs are long, for faults that only show on a rare answer.
        let is_long = job % 40 == 10;
        let is_new = !is_long && self.random.one_in(2);
        let specimen = (0..20).find_map(|_| {
            let cut = self.random.pick(&cuts)?;
            let cut = self.reduced(case, cut)?;
            let is_crowded = !self.random.one_in(3);
            let sketch =
                if is_new { self.recipe.draw_with(&mut self.random, cut.numbers, is_crowded)? } else { cut };
            self.admit(sketch)
        })?;
        let start = self.climber(specimen, like)?;
        let mut best = self.climb(start, like, if is_long { self.room?.min(40) as u64 * 3 } else { 4 });
        if best.shortfall == MET && !is_new && !is_long {
            best = self.variant(&best, like).unwrap_or(best);
        }
        self.case(best.specimen, case.purpose)
    }
}

struct Shrinker<'a, T> {
    order: &'a Order<'a>,
    crew: &'a Crew,
    try_out: TryOut<'a, T>,
    smallest: Disagreement<T>,
    gains: u64,
}

impl Order<'_> {
    /// The smallest disagreement that is found, and whether the search for a smaller one came to its end.
    pub fn shrink<T: Send + Sync>(
        &self,
        crew: &Crew,
        first: Disagreement<T>,
        try_out: TryOut<T>,
    ) -> (Disagreement<T>, Ending) {
        let mut shrinker = Shrinker { order: self, crew, try_out, smallest: first, gains: 0 };
        let ending = shrinker.run().err().unwrap_or(Ending::Finished);
        (shrinker.smallest, ending)
    }
}

impl<T: Send + Sync> Shrinker<'_, T> {
    fn run(&mut self) -> Result<(), Ending> {
        loop {
            let before = self.gains;
            self.pass(Recipe::cuts)?;
            self.pass(Recipe::clearings)?;
            if self.gains == before && !self.leap()? {
                return Ok(());
            }
        }
    }

    /// Tries each step once. After a gain it goes on from the same place, since what failed before mostly fails again.
    fn pass(&mut self, steps: fn(&Recipe, &Sketch) -> Vec<Reduction>) -> Result<(), Ending> {
        let mut from = 0;
        loop {
            let steps = steps(self.order.recipe, &self.smallest.case.specimen.sketch);
            let gain = self.improve(from..steps.len() as u64, &|workshop, case, job| {
                let specimen =
                    workshop.reduced(case, &steps[job as usize]).and_then(|sketch| workshop.admit(sketch))?;
                workshop.case(specimen, case.purpose)
            })?;
            let Some(job) = gain else { return Ok(()) };
            from = job;
        }
    }

    fn leap(&mut self) -> Result<bool, Ending> {
        let like = self.workshop(0, &self.crew.interrupt).aim_like(&self.smallest.case);
        let cells = self.smallest.case.specimen.sketch.spots().count() as u64;
        let gain = self.improve(0..MOST_LEAPS.min(LEAPS_FOR_A_CELL * cells), &|workshop, case, job| {
            workshop.be_thrifty();
            workshop.room = workshop.room.map(|cells| cells - 1);
            workshop.leap(case, &like, job)
        })?;
        Ok(gain.is_some())
    }

    fn workshop(&self, job: u64, stop: &Arc<AtomicBool>) -> Workshop<'_> {
        let random = Random::new(!self.order.seed, self.gains << 32 | job);
        let room = Some(self.smallest.case.specimen.sketch.spots().count());
        Workshop { room, ..Workshop::new(self.order.recipe, &self.order.options, random, stop) }
    }

    /// Takes the first of some levels that is smaller and still goes wrong, and gives its number.
    fn improve(&mut self, jobs: std::ops::Range<u64>, make: Make) -> Result<Option<u64>, Ending> {
        let (recipe, old) = (self.order.recipe, &self.smallest.case);
        let found = self.crew.first(jobs, &|job, stop| {
            let case = make(&mut self.workshop(job, stop), old, job)
                .filter(|new| recipe.bulk(new) < recipe.bulk(old))?;
            Some(Disagreement { fault: (self.try_out)(&case, stop)?, case })
        })?;
        let Some((job, smaller)) = found else { return Ok(None) };
        (self.smallest, self.gains) = (smaller, self.gains + 1);
        Ok(Some(job))
    }
}

/// Makes a level, by its number, from the smallest so far.
type Make<'a> = &'a (dyn Fn(&mut Workshop, &Case, u64) -> Option<Case> + Sync);
