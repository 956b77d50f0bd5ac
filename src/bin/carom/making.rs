//! What `generate` and `stress` share: their flags, and the way from those to an order of levels.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use clap::Args;

use super::args::Settings;
use super::input::threads;
use super::{Session, Stop, memory};
use carom::budget::Limit;
use carom::diagnostic::Diagnostic;
use carom::generate::{Crew, Distribution, Selection, Series};
use carom::level::{Drafts, Unloaded};
use carom::solve::Options;

#[derive(Args)]
pub struct Making {
    /// A rule file, or the name of a shipped puzzle
    pub puzzle: String,
    /// The same seed gives the same levels
    #[arg(long, value_name = "S", default_value_t = 0)]
    pub seed: u64,
    /// Take sizes and amounts from these levels, not from the rule file's hints
    #[arg(long, value_name = "LEVELS")]
    like: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Pass over levels whose answer takes more states than this to find
    #[arg(long, value_name = "N", default_value = "200000")]
    max_states: NonZeroU64,
    /// Pass over levels whose answer takes more memory to find than their thread's share of this
    #[arg(long, value_name = "SIZE", value_parser = super::args::bytes)]
    max_memory: Option<u64>,
}

impl Making {
    pub fn distribution(&self, session: &Session) -> Result<Distribution, Stop> {
        let rules = session.rules(&self.puzzle, &self.settings)?;
        let mut like = Vec::new();
        if let Some(path) = &self.like {
            for draft in Drafts::new(&rules, &session.level_file(path)?) {
                // Loading a small level may never get to check its budget.
                let budget = memory::options().budget();
                budget.check()?;
                like.push(draft.load(&budget).map_err(|unloaded| match unloaded {
                    Unloaded::Limit(limit) if limit != Limit::Memory => {
                        let message = format!("This sample can't be loaded: {limit}.");
                        Diagnostic::error("invalid-level", message)
                            .with_label(&draft.span, "this level")
                            .into()
                    }
                    unloaded => unloaded,
                })?);
            }
        }
        Ok(Distribution::new(&rules, &like, self.seed))
    }

    pub fn order<'a>(
        &self,
        session: &Session,
        distribution: &'a Distribution,
        selection: Selection,
        bounds: bool,
    ) -> Result<Series<'a>, Stop> {
        let whole = memory::options();
        let options = Options {
            max_states: Some(self.max_states.get()),
            max_memory: whole.max_memory.map(|bytes| bytes / self.threads() as u64),
            bounds,
            ..whole
        };
        Series::new(distribution, options, self.seed, selection, &session.interrupt).map_err(|refusal| {
            let error = Diagnostic::error(
                "no-level",
                format!("No valid level of `{}` could be drawn.", self.puzzle),
            )
            .with_help(
                "See that the hints in `generate { }` fit the rules and the board: `wall 30` is a count, and `wall 30%` a share. \
                 Or give sample levels with `--like`.",
            );
            Stop::Invalid([error].into_iter().chain(refusal).collect())
        })
    }

    fn threads(&self) -> usize {
        threads(self.threads).min(256)
    }

    pub fn crew(&self, session: &Session, time: Option<Duration>) -> Crew {
        Crew {
            threads: self.threads(),
            deadline: time.and_then(|time| Instant::now().checked_add(time)),
            interrupt: Arc::clone(&session.interrupt),
        }
    }
}
