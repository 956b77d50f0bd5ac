//! Shrinking a level on which something goes wrong, for as long as it still does.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::editable::{EditableLevel, Splice, Spot};
use super::generator::Generator;
use super::jobs::Jobs;
use super::objective::{MET, Objective, total};
use super::random::Random;
use super::{Case, Distribution, Ending, Series, Spec};
use crate::replay::played;
use crate::rules::ExprKind;

/// How many new levels on smaller boards are tried, once no single step makes a level smaller.
const MAX_LEAPS: u64 = 160;
/// Small boards have few levels.
const LEAPS_FOR_A_CELL: u64 = 5;

/// A level, and what went wrong on it.
pub struct Counterexample<T> {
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
    /// Takes a record out of the list that an item of the input reads.
    Record(usize, usize),
    /// Makes the first of so many parts of the solution.
    Advance(usize),
}

impl Distribution {
    /// What shrinking lowers, the weightiest first.
    fn bulk(&self, case: &Case) -> [i64; 4] {
        let editable = &case.candidate.editable;
        let tiles = editable.spots().filter(|&spot| editable.face(spot) != self.ground[0]).count();
        let things = tiles
            + editable.fences.len()
            + editable.lists.iter().map(Vec::len).sum::<usize>()
            + editable.tokens.iter().map(|token| token.spots.len()).sum::<usize>();
        [
            editable.spots().count() as i64,
            things as i64,
            case.cost,
            editable.numbers.iter().copied().fold(0, i64::saturating_add),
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

    fn cuts(&self, editable: &EditableLevel) -> Vec<Reduction> {
        let mut cuts = Vec::new();
        for rescue in [0, 1, -1] {
            for (numbers, gain) in self.resizings(editable, -1) {
                // A cut both ways is only for boards that can't lose a row or a column alone.
                if gain.0 != 0 && gain.1 != 0 && self.sizing.len() > 1 && !self.ties_sizes() {
                    continue;
                }
                for rows in self.row_splices(editable, gain.0) {
                    let cut = |cols| Reduction::Cut { numbers: numbers.clone(), rows, cols, rescue };
                    cuts.extend(self.splices(editable.cols, gain.1).into_iter().map(cut));
                }
            }
        }
        cuts
    }

    fn clearings(&self, editable: &EditableLevel) -> Vec<Reduction> {
        let interior = self.interior(editable);
        let tiles: Vec<_> =
            interior.iter().copied().filter(|&spot| editable.face(spot) != self.ground[0]).collect();
        let movers: Vec<_> = editable.tokens.iter().map(|token| token.spots[0]).collect();
        let mut faces = rustc_hash::FxHashSet::default();
        let mut steps: Vec<_> = tiles
            .iter()
            .filter(|&&spot| faces.insert(editable.face(spot)))
            .map(|&spot| Reduction::Face(spot))
            .collect();
        steps.extend(movers.iter().chain(&tiles).map(|&spot| Reduction::Clear(spot)));
        let counted = tiles.iter().filter(|&&spot| self.is_notable(editable, spot));
        steps.extend(
            counted.flat_map(|&tile| movers.iter().map(move |&mover| Reduction::Pair(mover, tile))).take(64),
        );
        let fences = editable
            .fence_places()
            .filter(|&(place, is_frame)| editable.fences.contains(&place) && !(is_frame && self.is_framed));
        steps.extend(fences.map(|(place, _)| Reduction::Fence(place)));
        steps.extend(
            (0..editable.numbers.len())
                .filter(|&id| !self.is_size(id) && !self.is_word(id))
                .map(Reduction::Number),
        );
        for (item, list) in self.list_items().enumerate() {
            steps.extend((0..editable.length_of(list)).rev().map(|at| Reduction::Record(item, at)));
        }
        steps.extend([1, 2, 4, usize::MAX].map(Reduction::Advance));
        steps
    }

    /// Moves what is counted off the lines that are to go.
    fn rescue(&self, editable: &mut EditableLevel, rows: Splice, cols: Splice, toward: i64) {
        let escape = |splice: Splice, line: i64| {
            let is_cut = (splice.at..splice.at - splice.lines).contains(&line);
            if is_cut { line - toward * splice.lines } else { line }
        };
        for from in self.interior(editable) {
            let to = (escape(rows, from.0), escape(cols, from.1));
            if self.is_notable(editable, from)
                && self.is_inside(editable, to)
                && !self.is_notable(editable, to)
            {
                editable.exchange(from, to);
            }
        }
    }
}

impl Generator<'_> {
    fn reduced(&mut self, case: &Case, reduction: &Reduction) -> Option<EditableLevel> {
        let (distribution, mut editable) = (self.distribution, case.candidate.editable.clone());
        match *reduction {
            Reduction::Cut { ref numbers, rows, cols, rescue } => {
                distribution.rescue(&mut editable, rows, cols, rescue);
                editable = distribution.resized(&editable, numbers, rows, cols);
            }
            Reduction::Face(spot) => editable = distribution.without_face(&editable, editable.face(spot)),
            Reduction::Clear(spot) => match editable.token_at(spot) {
                Some(at) => drop(editable.tokens.remove(at)),
                None => editable.paint(spot, distribution.ground[0]),
            },
            Reduction::Pair(mover, tile) => {
                editable.tokens.remove(editable.token_at(mover)?);
                editable.paint(tile, distribution.ground[0]);
            }
            Reduction::Fence(place) => drop(editable.fences.remove(&place)),
            Reduction::Number(id) => {
                editable.numbers[id] -=
                    editable.numbers[id].abs_diff(distribution.floor(id)).div_ceil(2) as i64
            }
            Reduction::Record(item, at) => editable.remove_record(distribution.list_items().nth(item)?, at),
            Reduction::Advance(parts) => {
                let level = case.loaded();
                let steps = self.solve(&level.world, &level.drawn, true)?.solution?.steps;
                let made = (steps.len().checked_sub(2)? / parts).max(1);
                editable =
                    EditableLevel::of(&level.world, &played(&steps.each(&level.world).nth(made)?).position);
            }
        }
        Some(editable)
    }

    /// The objective that a level meets most exactly.
    fn objective_like(&mut self, case: &Case) -> Objective {
        if let Some(answer) = case.answer {
            return Objective::Spec(Spec {
                min_answer: Some(answer),
                max_answer: Some(answer),
                ..Spec::default()
            });
        }
        let unlimited = self.solve_unlimited(case.loaded()).and_then(|verdict| verdict.solution);
        let mut limits = case.loaded().world.limits.iter().enumerate();
        let past = limits.find_map(|(measure, limit)| {
            let excess = total(unlimited.as_ref()?, measure) - (*limit)?;
            (excess > 0).then_some(Objective::PastLimit(measure, excess))
        });
        past.unwrap_or(Objective::Unsolvable(1))
    }

    /// A level on a smaller board, which is either new or the old one cut and then edited.
    fn leap(&mut self, case: &Case, like: &Objective, job: u64) -> Option<Case> {
        let cuts = self.distribution.cuts(&case.candidate.editable);
        // A few climbs are long, for faults that only show on a rare answer.
        let is_long = job % 40 == 10;
        let is_new = !is_long && self.random.one_in(2);
        let candidate = (0..20).find_map(|_| {
            let cut = self.random.pick(&cuts)?;
            let cut = self.reduced(case, cut)?;
            let is_crowded = !self.random.one_in(3);
            let editable = if is_new {
                self.distribution.draw_with(&mut self.random, cut.numbers, is_crowded)?
            } else {
                cut
            };
            self.admit(editable)
        })?;
        let start = self.scored(candidate, like)?;
        let mut best = self.climb(start, like, if is_long { self.room?.min(40) as u64 * 3 } else { 4 });
        if best.penalty == MET && !is_new && !is_long {
            best = self.variant(&best, like).unwrap_or(best);
        }
        self.case(best.candidate, case.purpose)
    }
}

struct Shrinker<'a, T> {
    series: &'a Series<'a>,
    jobs: Jobs,
    try_out: TryOut<'a, T>,
    smallest: Counterexample<T>,
    gains: u64,
}

impl Series<'_> {
    /// The smallest disagreement that is found, and whether the search for a smaller one came to its end.
    pub fn shrink<T: Send + Sync>(
        &self,
        time: Option<Duration>,
        first: Counterexample<T>,
        try_out: TryOut<T>,
    ) -> (Counterexample<T>, Ending) {
        let mut shrinker =
            Shrinker { series: self, jobs: self.jobs(time), try_out, smallest: first, gains: 0 };
        let ending = shrinker.run().err().unwrap_or(Ending::Finished);
        (shrinker.smallest, ending)
    }
}

impl<T: Send + Sync> Shrinker<'_, T> {
    fn run(&mut self) -> Result<(), Ending> {
        loop {
            let before = self.gains;
            self.pass(Distribution::cuts)?;
            self.pass(Distribution::clearings)?;
            if self.gains == before && !self.leap()? {
                return Ok(());
            }
        }
    }

    /// Tries each step once. After a gain it goes on from the same place, since what failed before mostly fails again.
    fn pass(&mut self, steps: fn(&Distribution, &EditableLevel) -> Vec<Reduction>) -> Result<(), Ending> {
        let mut from = 0;
        loop {
            let steps = steps(self.series.distribution, &self.smallest.case.candidate.editable);
            let gain = self.improve(from..steps.len() as u64, &|generator, case, job| {
                let candidate = generator
                    .reduced(case, &steps[job as usize])
                    .and_then(|editable| generator.admit(editable))?;
                generator.case(candidate, case.purpose)
            })?;
            let Some(job) = gain else { return Ok(()) };
            from = job;
        }
    }

    fn leap(&mut self) -> Result<bool, Ending> {
        let like = self.generator(0, &self.series.interrupt).objective_like(&self.smallest.case);
        let cells = self.smallest.case.candidate.editable.spots().count() as u64;
        let gain = self.improve(0..MAX_LEAPS.min(LEAPS_FOR_A_CELL * cells), &|generator, case, job| {
            generator.be_thrifty();
            generator.room = generator.room.map(|cells| cells - 1);
            generator.leap(case, &like, job)
        })?;
        Ok(gain.is_some())
    }

    fn generator(&self, job: u64, stop: &Arc<AtomicBool>) -> Generator<'_> {
        let random = Random::new(!self.series.seed, self.gains << 32 | job);
        let room = Some(self.smallest.case.candidate.editable.spots().count());
        Generator { room, ..Generator::new(self.series.distribution, &self.series.options, random, stop) }
    }

    /// Takes the first of some levels that is smaller and still goes wrong, and gives its number.
    fn improve(&mut self, jobs: std::ops::Range<u64>, make: Make) -> Result<Option<u64>, Ending> {
        let (distribution, old) = (self.series.distribution, &self.smallest.case);
        let found = self.jobs.first(jobs, &|job, stop| {
            let case = make(&mut self.generator(job, stop), old, job)
                .filter(|new| distribution.bulk(new) < distribution.bulk(old))?;
            Some(Counterexample { fault: (self.try_out)(&case, stop)?, case })
        })?;
        let Some((job, smaller)) = found else { return Ok(None) };
        (self.smallest, self.gains) = (smaller, self.gains + 1);
        Ok(Some(job))
    }
}

/// Makes a level, by its number, from the smallest so far.
type Make<'a> = &'a (dyn Fn(&mut Generator, &Case, u64) -> Option<Case> + Sync);
