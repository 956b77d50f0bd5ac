//! One job's tools: turning editable levels into valid levels, solving them, and counting the effort.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rustc_hash::FxHashSet;

use super::Distribution;
use super::draw::Manner;
use super::edit::{Edit, Editor};
use super::editable::{EditableLevel, Spot};
use super::random::Random;
use super::stock::Amount;
use crate::budget::Halt;
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::level::{Draft, Level, unmet};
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
pub struct Candidate {
    pub text: String,
    pub level: Level,
    pub editable: EditableLevel,
}

/// What a search proved.
pub struct Verdict {
    pub solution: Option<Solution>,
    pub states: u64,
}

pub struct Generator<'a> {
    pub distribution: &'a Distribution,
    pub options: Options,
    pub random: Random,
    pub effort: u64,
    /// While shrinking, the most cells that a level may have.
    pub room: Option<usize>,
}

impl<'a> Generator<'a> {
    /// The job ends soon after `stop` is set, and what it returns then is not to be relied on.
    pub fn new(
        distribution: &'a Distribution,
        options: &Options,
        random: Random,
        stop: &Arc<AtomicBool>,
    ) -> Self {
        let interrupt = Some(Arc::clone(stop));
        let options =
            Options { timeout: None, threads: 1, moves: false, progress: None, interrupt, ..options.clone() };
        Self { distribution, options, random, effort: 0, room: None }
    }

    /// Lowers the limit on states. Most jobs do, since a few large searches cost as much as many small ones.
    pub fn be_thrifty(&mut self) {
        self.options.max_states = self.options.max_states.map(|states| (states / 20).max(2000).min(states));
    }

    pub fn is_stopped(&self) -> bool {
        self.options.interrupt.as_ref().is_some_and(|stop| stop.load(Relaxed))
    }

    fn load(&mut self, editable: &EditableLevel) -> Result<Candidate, Halt> {
        self.effort += LOADING + (editable.rows * editable.cols) as u64;
        let fitted = self.distribution.with_fitted_lists(editable, &mut self.random);
        let text =
            self.distribution.format.level(fitted.as_ref().unwrap_or(editable), &self.distribution.stocks);
        let span = Span::whole(&Source::new("generated level", text.as_str()));
        let level = Draft::only(&self.distribution.rules, &span).load(&self.options.budget())?;
        Ok(Candidate { editable: EditableLevel::of(&level.world, &level.drawn), text, level })
    }

    /// Nothing if a condition holds, and otherwise the cells to blame.
    fn blame(&self, level: &Level, condition: &Expr) -> Option<Vec<Spot>> {
        let cells = unmet(&level.world, &level.drawn, condition, &self.options.budget())?;
        Some(cells.into_iter().map(|cell| level.world.board.row_col(cell)).collect())
    }

    /// The level that an editable level gives, mended where it breaks a requirement.
    pub fn admit(&mut self, mut editable: EditableLevel) -> Option<Candidate> {
        for _ in 0..MENDINGS {
            let candidate = self.load(&editable).ok()?;
            match self
                .distribution
                .requirements
                .iter()
                .find_map(|condition| self.blame(&candidate.level, condition))
            {
                Some(culprits) if culprits.is_empty() => return None,
                Some(culprits) => editable = self.mended(candidate.editable, &culprits),
                None => {
                    let fits = self.room.is_none_or(|room| candidate.editable.spots().count() <= room);
                    return (fits && self.distribution.allows(&candidate.editable, self.room.is_some()))
                        .then_some(candidate);
                }
            }
        }
        None
    }

    /// Makes each of some cells different.
    fn mended(&mut self, mut editable: EditableLevel, culprits: &[Spot]) -> EditableLevel {
        let distribution = self.distribution;
        let plentiful = distribution
            .stocks
            .iter()
            .filter(|stock| !stock.is_of_movers() && !matches!(stock.amount, Amount::Stated(_)));
        let pieces: Vec<_> = plentiful.map(|stock| stock.usual[0]).collect();
        let cover = self.random.pick(&pieces).copied();
        let (under_movers, bare): (Vec<Spot>, _) =
            culprits.iter().partition(|&&spot| editable.token_at(spot).is_some());
        for spot in bare {
            match cover {
                Some(Piece::Face(face)) if distribution.is_ground(editable.face(spot)) => {
                    editable.paint(spot, face)
                }
                _ => editable.paint(spot, distribution.ground[self.random.below(distribution.ground.len())]),
            }
        }
        for spot in under_movers {
            if let Some(recast) = (0..MENDINGS).find_map(|_| self.edited(&editable, Edit::Recast, Some(spot)))
            {
                editable = recast;
            }
        }
        editable
    }

    pub fn edited(
        &mut self,
        editable: &EditableLevel,
        edit: Edit,
        focus: Option<Spot>,
    ) -> Option<EditableLevel> {
        Editor {
            distribution: self.distribution,
            random: &mut self.random,
            editable: editable.clone(),
            focus,
        }
        .edited(edit)
    }

    /// A random level. Where the requirements are too tight for that, a sample after some edits.
    pub fn fresh(&mut self, manner: Manner) -> Option<Candidate> {
        for tries in 0..200 {
            // Small boards may have no room for what the rules require.
            let sizes = (manner.sizes.0, (manner.sizes.1 + tries).min(100));
            let editable = self
                .distribution
                .draw(&mut self.random, Manner { sizes, is_crowded: manner.is_crowded && tries < 20 });
            if let Some(candidate) = editable.and_then(|editable| self.admit(editable)) {
                return Some(candidate);
            } else if self.is_stopped() {
                return None;
            }
        }
        let sample = self.random.pick(&self.distribution.samples)?.clone();
        let mut candidate = self.admit(sample)?;
        for _ in 0..100 {
            let edit = *self.random.pick(&Edit::ALL)?;
            candidate = self
                .edited(&candidate.editable, edit, None)
                .and_then(|editable| self.admit(editable))
                .unwrap_or(candidate);
        }
        Some(candidate)
    }

    /// Why a random editable level is no level.
    pub fn refusal(&mut self) -> Option<Diagnostic> {
        let editable = (0..100).find_map(|_| self.distribution.draw(&mut self.random, Manner::USUAL))?;
        let level = match self.load(&editable) {
            Ok(candidate) => candidate.level,
            Err(Halt::Invalid(error)) => return Some(error),
            Err(Halt::Limit(_)) => return None,
        };
        let broken = self
            .distribution
            .requirements
            .iter()
            .find(|condition| self.blame(&level, condition).is_some())?;
        Some(
            Diagnostic::error("invalid-level", "A random level does not meet this requirement.")
                .with_label(&broken.span, "this is false"),
        )
    }

    /// Edits a level toward `win when`, and plays random moves from there. Where moves can be undone,
    /// the result is solvable, and near enough to the win for a small search.
    pub fn scrambled(&mut self, mut candidate: Candidate) -> Option<Candidate> {
        let win = self.random.pick(&self.distribution.rules.wins)?;
        let (mut culprits, mut idle) = (self.blame(&candidate.level, win).unwrap_or_default(), 0);
        while let Some(&spot) = self.random.pick(&culprits).filter(|_| idle < ARRANGING && !self.is_stopped())
        {
            idle += 1;
            let edit = *self.random.pick(&[Edit::Exchange, Edit::Exchange, Edit::Shift, Edit::Toggle])?;
            let Some(next) =
                self.edited(&candidate.editable, edit, Some(spot)).and_then(|editable| self.admit(editable))
            else {
                continue;
            };
            let left = self.blame(&next.level, win).unwrap_or_default();
            if left.len() <= culprits.len() {
                idle = if left.len() < culprits.len() { 0 } else { idle };
                (candidate, culprits) = (next, left);
            }
        }
        let moves = self.random.within(1..=14);
        self.played(&candidate.level, moves).and_then(|editable| self.admit(editable))
    }

    /// The board after some random moves, none of which ends the game or returns to an earlier position.
    pub fn played(&mut self, level: &Level, moves: i64) -> Option<EditableLevel> {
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
        last.map(|position| EditableLevel::of(&level.world, &position))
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
