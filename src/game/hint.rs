//! The best next move, or a proof that the game can no longer be won.

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;

use super::Game;
use crate::budget::Limit;
use crate::host::default_memory;
use crate::sim::{Attempt, Played, Status};
use crate::solve::{Options, Outcome, solve, solve_from};

/// The search may run unasked, so unless told otherwise it stays modest.
const TIME: Duration = Duration::from_secs(30);
const MEMORY: u64 = 1 << 30;

#[derive(Clone, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Hint {
    /// The move with this number is best, and a win takes `cost` more of the first minimized measure.
    Play {
        number: usize,
        cost: i64,
        measure: String,
    },
    Hopeless,
    Unknown(Limit),
    /// The game is over, or the search has failed.
    None,
}

impl Game {
    pub(crate) fn hint_search(&self, options: Options) -> impl FnOnce() -> Hint + Send + use<> {
        let (level, has_started) = (Arc::clone(&self.level), self.has_started());
        let now = Played {
            position: self.position().clone(),
            status: self.status().clone(),
            measures: self.totals(),
        };
        let name = |step: &Attempt| (step.move_id, step.arguments.clone(), step.choices.clone());
        let legal: Vec<_> = self.legal().map(|number| (number, name(&self.attempts[number]))).collect();
        move || {
            let (world, first) = (&level.world, level.world.rules.shown_measure());
            let most = if options.max_memory.is_some() { u64::MAX } else { MEMORY };
            // The game needs room too.
            let max_memory =
                Some(most.min(options.budget().max_memory.unwrap_or_else(default_memory) / 4 * 3));
            let options =
                Options { max_memory, timeout: options.timeout.or(Some(TIME)), moves: true, ..options };
            let report = match now.status {
                Status::Playing if has_started => solve_from(world, &level.drawn, &now, &options),
                Status::Playing => solve(world, &level.drawn, &options),
                Status::Won(_) | Status::Lost(_) => return Hint::None,
            };
            match report.outcome {
                Outcome::Solved(solution) => {
                    let next = solution.steps.each(world).nth(usize::from(has_started)).as_ref().map(name);
                    let found = legal.iter().find(|(_, name)| Some(name) == next.as_ref());
                    found.map_or(Hint::None, |&(number, _)| Hint::Play {
                        number,
                        cost: solution.totals[first] - now.measures[first],
                        measure: world.rules.measures[first].name.clone(),
                    })
                }
                Outcome::Unsolvable => Hint::Hopeless,
                Outcome::Stopped { limit, .. } => Hint::Unknown(limit),
                Outcome::Failed(_) => Hint::None,
            }
        }
    }
}
