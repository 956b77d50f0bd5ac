//! What the tests of several modules share.

mod random_rules;

use std::sync::Arc;

pub use random_rules::random_puzzle;

use crate::budget::Budget;
use crate::diagnostic::Source;
use crate::files::{Files, SHIPPED};
use crate::level::{Draft, Level};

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
