//! What the tests of several modules share.

mod games;
mod random_rules;
pub mod reducible;
mod themes;

use std::sync::Arc;

pub use games::game_puzzle;
pub use random_rules::random_puzzle;
pub use themes::{Theme, puzzle_of, themed_puzzle};

use crate::budget::{Budget, Limit};
use crate::compile::{Machine, Purpose, Settings, Tier};
use crate::diagnostic::Source;
use crate::files::{Files, SHIPPED};
use crate::level::{Draft, Level};
use crate::sim::{Played, Sim, Status};

/// The valid levels of a rule file, or its first error.
pub fn levels_of(text: &str) -> Result<Vec<Level>, String> {
    let checked = Files::default().check(&Source::new("test.carom", text), &[]);
    let rules = Arc::new(checked.rules.ok_or_else(|| checked.diagnostics[0].render(false))?);
    Ok(Draft::own(&rules).filter_map(|draft| draft.load(&Budget::default()).ok()).collect())
}

/// Every level of every shipped puzzle, with the puzzle's name.
pub fn shipped_levels() -> impl Iterator<Item = (&'static str, Level)> {
    SHIPPED
        .iter()
        .flat_map(|&(name, text)| levels_of(text).unwrap().into_iter().map(move |level| (name, level)))
}

/// The seeds of random rule files. `CAROM_SEEDS=1000..9000` asks for others.
pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    let asked = std::env::var("CAROM_SEEDS").ok();
    let ends = asked.as_ref().and_then(|range| range.split_once(".."));
    ends.map_or(0..usual, |(first, end)| first.parse().unwrap()..end.parse().unwrap())
}

/// A machine for a level's own starts. It runs on another executor if that one can't hold the rules.
pub fn machine_of<'w>(
    level: &'w Level,
    purpose: Purpose,
    tier: Tier,
    budget: &Budget,
) -> Result<Machine<'w>, Limit> {
    let starts = Sim::new(&level.world, &small_budget()).starts(&level.drawn).unwrap_or_default();
    let starts =
        &Vec::from_iter(starts.iter().flat_map(|start| &start.result).map(|played| &played.position));
    Machine::compile(
        &level.world,
        &level.drawn,
        purpose,
        Settings { starts, preferred: Some(tier), ..Settings::default() },
        budget,
    )
}

pub fn vector_of(level: &Level) -> Machine<'_> {
    machine_of(level, Purpose::Solve, Tier::Vector, &Budget::default()).unwrap()
}

/// Ends a move that has very many outcomes quickly.
pub fn small_budget() -> Budget {
    Budget { max_memory: Some(1 << 20), ..Budget::default() }
}

/// The keys of a level's starts. `None` unless all the legal ones are in play, and their moves are of a modest size.
pub fn start_keys(level: &Level, machine: &Machine, budget: &Budget) -> Option<Vec<Vec<u64>>> {
    let sim = Sim::new(&level.world, budget);
    let starts = sim.starts(&level.drawn).ok()?.into_iter().filter_map(|start| start.result.ok());
    let is_plain = |start: &Played| start.status == Status::Playing && sim.attempts(&start.position).is_ok();
    starts.map(|start| machine.pack(&start.position, &start.measures).filter(|_| is_plain(&start))).collect()
}
