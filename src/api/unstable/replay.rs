//! Checking moves, and showing them.

use std::sync::Arc;

use anstyle::Style;
use indexmap::IndexMap;
use serde::Serialize;

use crate::api::{Level, Options, Solution};
use crate::budget::{Halt, Limit};
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::render::{MAX_CELLS, Paper, grouped, narrate, picture, story, wrap};
use crate::replay::{End, Replay, Steps, compact, replay_saved};
pub use crate::sim::Detail;
use crate::sim::{Attempt, Sim};

/// What came of some moves.
#[derive(Serialize)]
pub struct Replayed {
    /// Whether they win.
    pub valid: bool,
    pub answer: Option<i64>,
    /// Each measure's total, as far as the moves could be made.
    pub measures: IndexMap<String, i64>,
    /// What keeps them from being a solution.
    pub error: Option<Diagnostic>,
    #[serde(skip)]
    game: (Level, Replay),
}

/// A start and some legal moves.
#[derive(Clone, Copy)]
pub struct Transcript<'a> {
    pub(super) level: &'a Level,
    pub(super) steps: &'a Steps,
}

#[doc(hidden)]
impl Level {
    /// Makes as many of some moves as are legal. A story needs [`Detail::Events`], and a narration [`Detail::Ticks`].
    pub fn check_moves(
        &self,
        moves: &Arc<Source>,
        detail: Detail,
        options: &Options,
    ) -> Result<Replayed, Limit> {
        let (world, budget) = (&self.0.world, options.0.budget());
        let sim = Sim { detail, ..Sim::new(world, &budget) };
        let replay = replay_saved(sim, &self.0.drawn, &Span::whole(moves))?;
        let answer = replay.answer(sim)?;
        let names = world.rules.measures.iter().map(|measure| measure.name.clone());
        Ok(Replayed {
            valid: answer.is_ok(),
            answer: answer.as_ref().ok().copied(),
            measures: names.zip(replay.totals.iter().copied()).collect(),
            error: answer.err(),
            game: (self.clone(), replay),
        })
    }

    /// The board in SVG, with one of its solutions if that is given.
    pub fn svg(&self, solution: Option<&Solution>, title: &str, options: &Options) -> Result<String, Halt> {
        let steps = solution.map(|solution| solution.steps.unfold(&self.0.world, &options.0.budget()));
        picture(&self.0.world, &self.0.drawn, &steps.transpose()?.unwrap_or_default(), title).ok_or_else(
            || {
                let error = Diagnostic::error("board-size", "This board is too large to draw.");
                error.with_help(format!("A picture has at most {} cells.", grouped(MAX_CELLS as u64))).into()
            },
        )
    }
}

#[doc(hidden)]
impl Solution {
    pub fn transcript(&self) -> Transcript<'_> {
        Transcript { level: &self.level, steps: &self.steps }
    }
}

impl Replayed {
    /// The moves that could be made.
    pub fn transcript(&self) -> Transcript<'_> {
        Transcript { level: &self.game.0, steps: &self.game.1.steps }
    }

    /// Each move tick by tick, with the rules that fired, and then any move that was refused.
    pub fn narration(&self, paper: Paper, options: &Options) -> Result<String, Limit> {
        let ((Level(level), replay), budget) = (&self.game, options.0.budget());
        let sim = Sim { detail: Detail::Ticks, ..Sim::new(&level.world, &budget) };
        let refused =
            if let End::Refused(attempt) = &replay.end { Some(Ok(Attempt::clone(attempt))) } else { None };
        let (mut text, mut before) = (String::new(), level.drawn.clone());
        for (index, step) in replay.steps.play(sim).chain(refused).enumerate() {
            let step = step?;
            let title = match index {
                0 if step.spelling.is_empty() => "start".into(),
                0 => step.spelling.clone(),
                _ => format!("{index}. {}", step.spelling),
            };
            text.extend([
                &paper.styled(&title, Style::new().bold()),
                "\n",
                &narrate(sim.world, &before, &step, paper, &budget)?,
            ]);
            before = step.result.map_or(before, |played| played.position);
        }
        Ok(text)
    }
}

impl Transcript<'_> {
    /// How many moves follow the start.
    pub fn moves(self) -> usize {
        self.steps.len().saturating_sub(1)
    }

    /// The moves in short, on lines of some width. It stops soon after so many, and gives none if nothing is spelled.
    pub fn lines(self, width: usize, most: usize) -> Vec<String> {
        if self.moves() == 0 && self.steps.start().is_none_or(|start| start.spelling.is_empty()) {
            return Vec::new();
        }
        let separator = &self.level.0.world.rules.separator;
        let words = compact(self.steps, separator).take(most.saturating_add(1).saturating_mul(width));
        wrap(&words.collect::<Vec<_>>(), separator, width)
    }

    /// One picture if a lone mover makes the moves, and otherwise a row of frames.
    pub fn story(self, paper: Paper, options: &Options) -> String {
        let world = &self.level.0.world;
        if world.rules.input.has_board {
            story(world, self.steps, paper, &options.0.budget())
        } else {
            String::new()
        }
    }
}
