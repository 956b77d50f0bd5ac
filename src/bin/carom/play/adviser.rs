//! A search in the background, for hints and to tell when the game can no longer be won.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver};
use std::thread::JoinHandle;
use std::time::Duration;

use super::game::Game;
use crate::batch::STACK;
use carom::budget::Limit;
use carom::sim::{Attempt, Status};
use carom::solve::{Options, Outcome};

/// The search runs unasked, so unless told otherwise it stays modest.
const TIME: Duration = Duration::from_secs(30);
const MEMORY: u64 = 1 << 30;

#[derive(Clone, Default)]
pub enum Advice {
    /// The game is over, or the search has failed.
    #[default]
    None,
    Searching,
    /// `attempt` indexes the game's, and a win takes `cost` more of the first minimized measure.
    Play {
        attempt: usize,
        cost: i64,
    },
    Hopeless,
    Unknown(Limit),
}

/// Dropping it ends the search.
#[derive(Default)]
pub struct Adviser {
    pub advice: Advice,
    answers: Option<Receiver<Advice>>,
    interrupt: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Adviser {
    /// The search waits for an earlier one to end, so that it has that one's memory.
    pub fn consult(game: &Game, options: &Options, mut earlier: Self) -> Self {
        if *game.status() != Status::Playing {
            return Self::default();
        }
        let (interrupt, (sender, answers)) = (Arc::<AtomicBool>::default(), mpsc::channel());
        let options = Options {
            timeout: options.timeout.or(Some(TIME)),
            interrupt: Some(Arc::clone(&interrupt)),
            ..options.clone()
        };
        let (level, position, totals) = (Arc::clone(&game.level), game.position().clone(), game.totals());
        let has_started = !game.steps.is_empty();
        let name = |step: &Attempt| (step.move_id, step.arguments.clone(), step.choices.clone());
        let legal: Vec<_> = game.legal().map(|index| (index, name(&game.attempts[index]))).collect();
        let earlier = earlier.thread.take();
        let search = move || {
            _ = earlier.map(JoinHandle::join);
            let most = if options.max_memory.is_some() { u64::MAX } else { MEMORY };
            let left = options.budget().max_memory.unwrap_or_else(carom::host::default_memory);
            // The game needs room too.
            let options = Options { max_memory: Some(most.min(left / 4 * 3)), ..options };
            let spent = totals[level.world.rules.minimize[0]];
            let report = if has_started {
                let now = carom::sim::Played { position, status: Status::Playing, measures: totals };
                carom::solve::solve_from(&level.world, &level.drawn, &now, &options)
            } else {
                carom::solve::solve(&level.world, &level.drawn, &options)
            };
            let advice = match report.outcome {
                Outcome::Solved(solution) => {
                    let next =
                        solution.steps.each(&level.world).nth(usize::from(has_started)).as_ref().map(name);
                    let found = legal.iter().find(|(_, name)| Some(name) == next.as_ref());
                    found.map_or(Advice::None, |&(attempt, _)| Advice::Play {
                        attempt,
                        cost: solution.cost - spent,
                    })
                }
                Outcome::Unsolvable => Advice::Hopeless,
                Outcome::Stopped { limit, .. } => Advice::Unknown(limit),
                Outcome::Failed(_) => Advice::None,
            };
            // Nobody listens once the position has changed.
            _ = sender.send(advice);
        };
        let thread = std::thread::Builder::new().stack_size(STACK).spawn(search).ok();
        let advice = if thread.is_some() { Advice::Searching } else { Advice::None };
        Self { advice, answers: Some(answers), interrupt, thread }
    }

    pub fn listen(&mut self) {
        self.advice =
            self.answers.as_ref().and_then(|answers| answers.try_recv().ok()).unwrap_or(self.advice.clone());
    }
}

impl Drop for Adviser {
    fn drop(&mut self) {
        self.interrupt.store(true, Relaxed);
    }
}
