//! What `generate` and `stress` share: their flags, and the way from those to a series of levels.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::sync::Arc;

use carom::Diagnostic;
use carom::unstable::generate::{Distribution, Selection, Series};
use clap::Args;

use super::args::Settings;
use super::input::threads;
use super::{Session, Stop, memory};

#[derive(Args)]
pub struct Making {
    /// A rule file, or the name of a shipped puzzle
    puzzle: String,
    /// The same seed gives the same levels
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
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
        let puzzle = session.puzzle(&self.puzzle, &self.settings)?;
        let like = self.like.as_deref().map(|path| session.level_file(path)).transpose()?;
        Ok(puzzle.distribution(like.as_ref(), self.seed, &memory::options())?)
    }

    pub fn series<'a>(
        &self,
        session: &Session,
        distribution: &'a Distribution,
        selection: Selection,
        bounds: bool,
    ) -> Result<Series<'a>, Stop> {
        let options = memory::options().max_states(self.max_states.get()).bounds(bounds);
        let options = options.threads(threads(self.threads)).interrupt(Arc::clone(&session.interrupt));
        distribution.series(selection, self.seed, &options).map_err(|refusal| {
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
}
