//! A level's state graph, kept to be studied or exported.

use std::cell::Cell;
use std::io::Write;

use super::{Export, Report, Stats, Unwritten};
use crate::analysis::{Findings, explore};
use crate::api::{Level, Options};
use crate::budget::{Budget, Halt};
use crate::graph::{Extent, StoredGraph};
use crate::world::Fault;

/// Work on it is held to what is left of the limits under which it was explored.
pub struct StateSpace<'a> {
    pub(in crate::api) level: &'a Level,
    pub(in crate::api) stored: StoredGraph<'a>,
    pub(in crate::api) findings: Findings,
    pub(in crate::api) options: Options,
    pub(in crate::api) budget: Budget,
}

#[doc(hidden)]
impl Level {
    /// With `ignore_win` it goes where a count does, past `win when` and the limits on measures.
    pub fn explore(&self, ignore_win: bool, options: &Options) -> Report<Result<StateSpace<'_>, Halt>> {
        let (budget, states) = (options.0.budget(), Cell::new(0));
        let extent = if ignore_win { Extent::IgnoringWin } else { Extent::Whole };
        let stored = explore((&self.0.world, &self.0.drawn), extent, &options.0, &budget, &states);
        let warnings = stored.iter().flat_map(|stored| &stored.faults).map(Fault::warning).collect();
        let result = stored.map_err(Halt::Limit).and_then(|stored| {
            let findings = Findings::of(&stored, &budget)?;
            Ok(StateSpace { level: self, stored, findings, options: options.clone(), budget })
        });
        Report { result, stats: Stats { states: states.get(), ..Stats::default() }, warnings }
    }
}

impl StateSpace<'_> {
    pub fn export(&self, how: &Export, out: &mut dyn Write) -> Result<(), Unwritten> {
        how.write(&self.stored, &self.findings, &self.budget, out)
    }
}
