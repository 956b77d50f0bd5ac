//! A game in progress: the moves made, those undone, and those open now.

mod controls;
mod hint;
mod table;
mod view;

use std::sync::Arc;
use std::time::Duration;

pub use controls::{Controls, Menu, Response};
pub use hint::Hint;
pub use table::{Drawn, Table};
pub use view::{Reading, Standing};

use crate::budget::{Budget, Limit};
use crate::host::Instant;
use crate::level::Level;
use crate::replay::{add_measures, played};
use crate::sim::{Attempt, Detail, Sim, Status};
use crate::solve::Options;
use crate::world::{Position, World};

/// A player waits while the moves are listed, so that is given up after this long.
const PATIENCE: Duration = Duration::from_secs(3);

/// The moves that are open now are known by their numbers, which hold until the position changes.
pub struct Game {
    level: Arc<Level>,
    /// Only their limit on memory counts.
    options: Options,
    /// The start, then the moves.
    steps: Vec<Attempt>,
    undone: Vec<Attempt>,
    /// What could be tried now, legal or not: the starts, until one is made.
    attempts: Vec<Attempt>,
    /// What kept the attempts from being listed.
    limit: Option<Limit>,
    /// How many of the steps the player had no say in.
    forced: usize,
}

impl Game {
    pub(crate) fn new(level: Arc<Level>, options: Options) -> Self {
        let mut game = Self {
            level,
            options,
            steps: Vec::new(),
            undone: Vec::new(),
            attempts: Vec::new(),
            limit: None,
            forced: 0,
        };
        game.look_ahead();
        if let [only] = game.legal().collect::<Vec<_>>()[..] {
            game.forced = 1;
            game.play(only);
        }
        game
    }

    fn world(&self) -> &World {
        &self.level.world
    }

    fn position(&self) -> &Position {
        self.steps.last().map_or(&self.level.drawn, |last| &played(last).position)
    }

    fn status(&self) -> &Status {
        self.steps.last().map_or(&Status::Playing, |last| &played(last).status)
    }

    fn totals(&self) -> Vec<i64> {
        let total = |id: usize| {
            self.steps.iter().fold(0_i64, |total, step| total.saturating_add(played(step).measures[id]))
        };
        (0..self.world().rules.measures.len()).map(total).collect()
    }

    /// It has not while the player must choose how to start.
    pub fn has_started(&self) -> bool {
        !self.steps.is_empty()
    }

    pub fn spelling(&self, number: usize) -> &str {
        &self.attempts[number].spelling
    }

    /// The numbers of the moves that are legal and within the rules' limits.
    pub fn legal(&self) -> impl Iterator<Item = usize> {
        let totals = self.totals();
        let is_legal = move |attempt: &Attempt| {
            attempt.result.as_ref().is_ok_and(|step| add_measures(self.world(), &totals, step).is_ok())
        };
        (0..self.attempts.len()).filter(move |&index| is_legal(&self.attempts[index]))
    }

    fn patience(&self) -> Budget {
        Budget { deadline: Some(Instant::now() + PATIENCE), ..self.options.budget().memory_only() }
    }

    fn look_ahead(&mut self) {
        self.attempts = Vec::new();
        let budget = self.patience();
        let sim = Sim { detail: Detail::Events, ..Sim::new(self.world(), &budget) };
        let attempts = match self.status() {
            _ if self.steps.is_empty() => sim.starts(self.position()),
            Status::Playing => sim.attempts(self.position()),
            _ => Ok(Vec::new()),
        };
        (self.limit, self.attempts) = (attempts.as_ref().err().cloned(), attempts.unwrap_or_default());
    }

    /// Like the next three, it says whether anything changed. Only a legal move does anything.
    pub fn play(&mut self, number: usize) -> bool {
        if !self.legal().any(|legal| legal == number) {
            return false;
        }
        self.undone = vec![self.attempts.swap_remove(number)];
        self.redo()
    }

    pub fn redo(&mut self) -> bool {
        let Some(step) = self.undone.pop() else { return false };
        self.steps.push(step);
        self.look_ahead();
        true
    }

    pub fn undo(&mut self) -> bool {
        self.go_back_to(self.steps.len().saturating_sub(1))
    }

    /// The moves stay there to be redone.
    pub fn restart(&mut self) -> bool {
        self.go_back_to(0)
    }

    fn go_back_to(&mut self, steps: usize) -> bool {
        let kept = steps.max(self.forced);
        if kept == self.steps.len() {
            return false;
        }
        self.undone.extend(self.steps.drain(kept..).rev());
        self.look_ahead();
        true
    }

    /// Each step that the player chose, as it is spelled and with its choices.
    pub fn spellings(&self) -> Vec<(String, Vec<String>)> {
        self.steps[self.forced..].iter().map(|step| (step.spelling.clone(), step.choices.clone())).collect()
    }

    /// Makes steps by their spellings. Says whether all could be made.
    pub fn follow(&mut self, steps: &[(String, Vec<String>)]) -> bool {
        steps.iter().all(|(spelling, choices)| {
            let same = self.legal().filter(|&index| self.attempts[index].spelling == *spelling);
            let best = same.min_by_key(|&index| self.attempts[index].choices != *choices);
            best.is_some_and(|index| self.play(index))
        })
    }
}
