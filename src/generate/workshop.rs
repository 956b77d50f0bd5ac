//! One job's tools: turning sketches into valid levels, solving them, and counting the effort.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rustc_hash::FxHashSet;

use super::Recipe;
use super::draw::Manner;
use super::edit::{Edit, Editor};
use super::random::Random;
use super::sketch::{Sketch, Spot};
use super::stock::Amount;
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::level::{Draft, Level, Unloaded, unmet};
use crate::rules::{Expr, Piece};
use crate::sim::{Sim, Status};
use crate::solve::{Options, Outcome, Solution, solve};
use crate::world::{Position, World};

/// Effort is counted in states searched. Loading, compiling and simulating count as about so many.
const LOADING: u64 = 100;
const COMPILING: u64 = 1000;
const SIMULATING: u64 = 20;

/// How often a level that breaks a requirement is mended before it is given up.
const MENDINGS: usize = 8;
/// How many edits in a row may fail to bring a level nearer to a win.
const ARRANGING: usize = 300;

/// A valid level. Its text is the truth: the rest was read from it.
#[derive(Clone)]
pub struct Specimen {
    pub text: String,
    pub level: Level,
    pub sketch: Sketch,
}

/// What a search proved.
pub struct Verdict {
    pub solution: Option<Solution>,
    pub states: u64,
}

pub struct Workshop<'a> {
    pub recipe: &'a Recipe,
    pub options: Options,
    pub random: Random,
    pub effort: u64,
    /// While shrinking, the most cells that a level may have.
    pub room: Option<usize>,
}

impl<'a> Workshop<'a> {
    /// The job ends soon after `stop` is set, and what it returns then is not to be relied on.
    pub fn new(recipe: &'a Recipe, options: &Options, random: Random, stop: &Arc<AtomicBool>) -> Self {
        let interrupt = Some(Arc::clone(stop));
        let options =
            Options { timeout: None, threads: 1, moves: false, progress: None, interrupt, ..options.clone() };
        Self { recipe, options, random, effort: 0, room: None }
    }

    /// Lowers the limit on states. Most jobs do, since a few large searches cost as much as many small ones.
    pub fn be_thrifty(&mut self) {
        self.options.max_states = self.options.max_states.map(|states| (states / 20).max(2000).min(states));
    }

    pub fn is_stopped(&self) -> bool {
        self.options.interrupt.as_ref().is_some_and(|stop| stop.load(Relaxed))
    }

    fn load(&mut self, sketch: &Sketch) -> Result<Specimen, Unloaded> {
        self.effort += LOADING + (sketch.rows * sketch.cols) as u64;
        let text = self.recipe.format.level(sketch, &self.recipe.stocks);
        let span = Span::whole(&Source::new("generated level", text.as_str()));
        let level = Draft::only(&self.recipe.rules, &span).load(&self.options.budget())?;
        Ok(Specimen { sketch: Sketch::of(&level.world, &level.drawn), text, level })
    }

    /// Nothing if a condition holds, and otherwise the cells to blame.
    fn blame(&self, level: &Level, condition: &Expr) -> Option<Vec<Spot>> {
        let cells = unmet(&level.world, &level.drawn, condition, &self.options.budget())?;
        Some(cells.into_iter().map(|cell| level.world.board.row_col(cell)).collect())
    }

    /// The level that a sketch gives, mended where it breaks a requirement.
    pub fn admit(&mut self, mut sketch: Sketch) -> Option<Specimen> {
        for _ in 0..MENDINGS {
            let specimen = self.load(&sketch).ok()?;
            match self.recipe.requirements.iter().find_map(|condition| self.blame(&specimen.level, condition))
            {
                Some(culprits) if culprits.is_empty() => return None,
                Some(culprits) => sketch = self.mended(specimen.sketch, &culprits),
                None => {
                    let fits = self.room.is_none_or(|room| specimen.sketch.spots().count() <= room);
                    return (fits && self.recipe.allows(&specimen.sketch, self.room.is_some()))
                        .then_some(specimen);
                }
            }
        }
        None
    }

    /// Makes each of some cells different.
    fn mended(&mut self, mut sketch: Sketch, culprits: &[Spot]) -> Sketch {
        let recipe = self.recipe;
        let plentiful = recipe
            .stocks
            .iter()
            .filter(|stock| !stock.is_of_movers() && !matches!(stock.amount, Amount::Stated(_)));
        let pieces: Vec<_> = plentiful.map(|stock| stock.usual[0]).collect();
        let cover = self.random.pick(&pieces).copied();
        let (under_movers, bare): (Vec<Spot>, _) =
            culprits.iter().partition(|&&spot| sketch.token_at(spot).is_some());
        for spot in bare {
            match cover {
                Some(Piece::Face(face)) if recipe.is_ground(sketch.face(spot)) => sketch.paint(spot, face),
                _ => sketch.paint(spot, recipe.ground[self.random.below(recipe.ground.len())]),
            }
        }
        for spot in under_movers {
            if let Some(recast) = (0..MENDINGS).find_map(|_| self.edited(&sketch, Edit::Recast, Some(spot))) {
                sketch = recast;
            }
        }
        sketch
    }

    pub fn edited(&mut self, sketch: &Sketch, edit: Edit, focus: Option<Spot>) -> Option<Sketch> {
        Editor { recipe: self.recipe, random: &mut self.random, sketch: sketch.clone(), focus }.edited(edit)
    }

    /// A random level. Where the requirements are too tight for that, a sample after some edits.
    pub fn fresh(&mut self, manner: Manner) -> Option<Specimen> {
        for tries in 0..200 {
            // Small boards may have no room for what the rules require.
            let sizes = (manner.sizes.0, (manner.sizes.1 + tries).min(100));
            let sketch = self
                .recipe
                .draw(&mut self.random, Manner { sizes, is_crowded: manner.is_crowded && tries < 20 });
            if let Some(specimen) = sketch.and_then(|sketch| self.admit(sketch)) {
                return Some(specimen);
            } else if self.is_stopped() {
                return None;
            }
        }
        let sample = self.random.pick(&self.recipe.samples)?.clone();
        let mut specimen = self.admit(sample)?;
        for _ in 0..100 {
            let edit = *self.random.pick(&Edit::ALL)?;
            specimen = self
                .edited(&specimen.sketch, edit, None)
                .and_then(|sketch| self.admit(sketch))
                .unwrap_or(specimen);
        }
        Some(specimen)
    }

    /// Why a random sketch is no level.
    pub fn refusal(&mut self) -> Option<Diagnostic> {
        let sketch = (0..100).find_map(|_| self.recipe.draw(&mut self.random, Manner::USUAL))?;
        let level = match self.load(&sketch) {
            Ok(specimen) => specimen.level,
            Err(Unloaded::Invalid(error)) => return Some(error),
            Err(Unloaded::Limit(_)) => return None,
        };
        let broken =
            self.recipe.requirements.iter().find(|condition| self.blame(&level, condition).is_some())?;
        Some(
            Diagnostic::error("invalid-level", "A random level does not meet this requirement.")
                .with_label(&broken.span, "this is false"),
        )
    }

    /// Edits a level toward `win when`, and plays random moves from there. Where moves can be undone,
    /// the result is solvable, and near enough to the win for a small search.
    pub fn scrambled(&mut self, mut specimen: Specimen) -> Option<Specimen> {
        let win = self.random.pick(&self.recipe.rules.wins)?;
        let (mut culprits, mut idle) = (self.blame(&specimen.level, win).unwrap_or_default(), 0);
        while let Some(&spot) = self.random.pick(&culprits).filter(|_| idle < ARRANGING && !self.is_stopped())
        {
            idle += 1;
            let edit = *self.random.pick(&[Edit::Exchange, Edit::Exchange, Edit::Shift, Edit::Toggle])?;
            let Some(next) =
                self.edited(&specimen.sketch, edit, Some(spot)).and_then(|sketch| self.admit(sketch))
            else {
                continue;
            };
            let left = self.blame(&next.level, win).unwrap_or_default();
            if left.len() <= culprits.len() {
                idle = if left.len() < culprits.len() { 0 } else { idle };
                (specimen, culprits) = (next, left);
            }
        }
        let moves = self.random.within(1..=14);
        self.played(&specimen.level, moves).and_then(|sketch| self.admit(sketch))
    }

    /// The board after some random moves, none of which ends the game or returns to an earlier position.
    pub fn played(&mut self, level: &Level, moves: i64) -> Option<Sketch> {
        let budget = self.options.budget();
        let sim = Sim { ignore_win: true, ..Sim::new(&level.world, &budget) };
        let (mut attempts, mut seen, mut last) = (sim.starts(&level.drawn).ok()?, FxHashSet::default(), None);
        for left in (0..=moves).rev() {
            self.effort += SIMULATING * attempts.len() as u64;
            let legal = attempts.into_iter().filter_map(|attempt| attempt.result.ok());
            let mut onward: Vec<_> = legal
                .filter(|step| {
                    step.status == Status::Playing && !seen.contains(&level.world.key(&step.position))
                })
                .collect();
            if onward.is_empty() {
                break;
            }
            let position = last.insert(onward.swap_remove(self.random.below(onward.len())).position);
            seen.insert(level.world.key(position));
            attempts = if left > 0 { sim.attempts(position).ok()? } else { Vec::new() };
        }
        last.map(|position| Sketch::of(&level.world, &position))
    }

    /// Gives nothing if the search passes the limit on states.
    pub fn solve(&mut self, world: &World, drawn: &Position, moves: bool) -> Option<Verdict> {
        let report = solve(world, drawn, &Options { moves, ..self.options.clone() });
        let (solution, states) = match report.outcome {
            Outcome::Solved(solution) => (Some(Some(solution)), report.stats.states),
            Outcome::Unsolvable => (Some(None), report.stats.states),
            Outcome::Stopped { .. } | Outcome::Failed(_) => (None, self.options.max_states.unwrap_or(0)),
        };
        self.effort = self.effort.saturating_add(COMPILING).saturating_add(states);
        Some(Verdict { solution: solution?, states })
    }
}
