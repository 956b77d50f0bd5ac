//! One level, and its solutions.

use std::fmt;
use std::sync::Arc;

use super::{Error, Limit, Move, Options, State};
use crate::budget::Budget;
use crate::diagnostic::{Source, Span};
use crate::level::{self, Draft, level_text};
use crate::render::{Paper, story};
use crate::replay::{Steps, replay_saved, spell};
use crate::sim::{Attempt, Detail, Sim};
use crate::solve;

/// A valid level of a puzzle. It is cheap to clone, and prints in the puzzle's own input format.
#[derive(Clone)]
pub struct Level(pub(super) Arc<level::Level>);

/// How a search ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Outcome {
    /// No solution is better than this.
    Solved(Solution),
    /// It is proven that there is no solution within the limits that the rules state.
    Unsolvable,
    /// The answer is not known.
    #[non_exhaustive]
    Stopped {
        /// What ended the search.
        limit: Limit,
        /// No solution has less of the measure that the rules minimize first.
        lower_bound: i64,
    },
}

/// Moves that win. It prints as `carom solve` spells them.
#[derive(Clone)]
pub struct Solution {
    pub(super) level: Level,
    pub(super) answer: i64,
    pub(super) steps: Steps,
}

impl Level {
    pub(super) fn load(draft: &Draft) -> Result<Self, Error> {
        Ok(Self(Arc::new(draft.load(&Budget::default())?)))
    }

    /// The title that stood by the level in its file.
    pub fn title(&self) -> Option<&str> {
        self.0.title.as_deref()
    }

    /// Finds an optimal solution. It fails only if the rules' `answer` can't be worked out.
    pub fn solve(&self, options: &Options) -> Result<Outcome, Error> {
        match crate::solve::solve(&self.0.world, &self.0.drawn, &options.0).outcome {
            solve::Outcome::Solved(solve::Solution { answer, steps, .. }) => {
                Ok(Outcome::Solved(Solution { level: self.clone(), answer, steps }))
            }
            solve::Outcome::Unsolvable => Ok(Outcome::Unsolvable),
            solve::Outcome::Stopped { limit, lower_bound } => {
                Ok(Outcome::Stopped { limit: Limit::of(&limit), lower_bound })
            }
            solve::Outcome::Failed(diagnostic) => Err(diagnostic.into()),
        }
    }

    /// How many states can be reached, as `carom count` gives it.
    pub fn count(&self, options: &Options) -> Result<u64, Error> {
        Ok(crate::solve::count(&self.0.world, &self.0.drawn, &options.0).outcome?)
    }

    /// Checks that some moves win. They need not be optimal.
    ///
    /// ```
    /// let level = carom::Puzzle::shipped("sokoban")?.level("######\n#@ $.#\n######")?;
    /// assert_eq!(level.replay("rlrR")?.answer(), 4);
    /// assert_eq!(level.replay("u").unwrap_err().diagnostics()[0].message(), "Move 1 is illegal.");
    /// # Ok::<(), carom::Error>(())
    /// ```
    pub fn replay(&self, moves: &str) -> Result<Solution, Error> {
        let budget = Budget::default();
        let sim = Sim { detail: Detail::Events, ..Sim::new(&self.0.world, &budget) };
        let replay = replay_saved(sim, &self.0.drawn, &Span::whole(&Source::new("moves", moves)))?;
        Ok(Solution { level: self.clone(), answer: replay.answer(sim)??, steps: replay.steps })
    }

    /// The states in which a game can start. There are several if the rules leave the player a choice.
    ///
    /// ```
    /// let level = carom::Puzzle::shipped("pegs")?.level("oo.o")?;
    /// let moves = level.starts()?[0].moves()?;
    /// assert_eq!(moves.len(), 1);
    /// assert_eq!(moves[0].state().to_string(), "..oo\n");
    /// # Ok::<(), carom::Error>(())
    /// ```
    pub fn starts(&self) -> Result<Vec<State>, Error> {
        let starts = Sim::new(&self.0.world, &Budget::default()).starts(&self.0.drawn)?;
        Ok(starts.iter().filter_map(|start| Move::new(self, start)).map(Move::into_state).collect())
    }
}

impl fmt::Display for Level {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&level_text(&self.0.world, &self.0.drawn))
    }
}

impl fmt::Debug for Level {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Level")
            .field("title", &self.title())
            .field("at", &self.0.span)
            .finish_non_exhaustive()
    }
}

impl Solution {
    /// What the rules' `answer` gives, or without one, the total of the measure that they minimize first.
    pub fn answer(&self) -> i64 {
        self.answer
    }

    /// The state before the first move.
    pub fn start(&self) -> State {
        self.step(self.steps.start().expect("a solution has a start")).into_state()
    }

    /// The moves, in order.
    pub fn moves(&self) -> impl ExactSizeIterator<Item = Move> {
        self.steps.each(&self.level.0.world).skip(1).map(|step| self.step(&step))
    }

    fn step(&self, step: &Attempt) -> Move {
        Move::new(&self.level, step).expect("a solution's steps are legal")
    }

    /// The picture that `carom solve` draws, without colour and at most so many columns wide.
    pub fn picture(&self, width: usize) -> String {
        story(&self.level.0.world, &self.steps, Paper { width, colour: false }, &Budget::unlimited())
    }
}

impl fmt::Display for Solution {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&spell(&self.steps, &self.level.0.world.rules.separator))
    }
}

/// As the text that it prints.
impl serde::Serialize for Solution {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl fmt::Debug for Solution {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Solution").field("answer", &self.answer).field("moves", &self.to_string()).finish()
    }
}
