//! The one solver. It knows graphs, and nothing of grids or rules.
//!
//! States are expanded in rounds, all of one cost. A state enters the store only once no cheaper way to it
//! can exist: at once along a free edge or where all edges weigh the same, else when its cost comes up.
//! Each round is the same set whatever the order of work, so no result depends on the threads.

mod batch;
mod forms;
mod greedy;
mod memory;
mod order;
mod path;
mod queue;
mod reduced;
mod rounds;
mod sieve;
mod store;
#[cfg(test)]
mod tests;
mod worker;

pub use batch::{Batched, Shape};
pub use greedy::hunt;
pub use reduced::{DEAD, LowerBound, Reduced};

use crate::budget::{Budget, Limit};

pub struct Request<'a> {
    /// The keys of states in play.
    pub starts: Vec<u64>,
    pub goal: Goal,
    /// Dearer paths don't count.
    pub most_cost: u64,
    pub threads: usize,
    /// Whether, among states of one cost, to follow the newest first. With reduced costs, that is the
    /// quick way to a win. It takes one thread, since the order within rounds then matters.
    pub deep_first: bool,
    pub budget: &'a Budget,
    /// Told, now and then, of the states reached and the lower bound.
    pub progress: &'a dyn Fn(u64, u64),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    /// The least cost of a win.
    Cost,
    /// A path with that cost.
    Path,
    /// Every state. Those that are won are counted apart.
    Everything,
}

#[derive(Debug)]
pub struct Searched {
    pub verdict: Verdict,
    /// The states in play that were reached.
    pub states: u64,
    /// For [`Goal::Everything`], the keys of the won states, each once.
    pub won: Vec<u64>,
    pub faults: Vec<usize>,
    pub algorithm: String,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Verdict {
    /// `path` is each state's key and its cost, from a start to the win. It is empty unless asked for.
    Found {
        cost: u64,
        path: Vec<(Vec<u64>, u64)>,
    },
    /// No win can be reached.
    Exhausted,
    Stopped {
        limit: Limit,
        lower_bound: u64,
    },
}

pub fn search<G: Batched>(graph: G, request: &Request) -> Searched {
    rounds::Rounds::new(graph, request).run()
}
