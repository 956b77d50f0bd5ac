//! From a level to a machine: a packed state, and an executor that gives a state's successors.

mod arrange;
mod choice;
mod clock;
mod constants;
mod dominance;
mod effects;
mod equivariance;
mod floorplan;
mod layout;
mod lines;
mod monotone;
mod normalise;
mod orbits;
mod pack;
mod pass;
#[cfg(test)]
mod pass_tests;
mod pictures;
mod pipeline;
mod profile;
mod pushing;
mod reach;
mod scalar;
mod scalarset;
mod scratch;
mod semantics;
mod simulated;
mod spread;
mod task;
#[cfg(test)]
pub mod tests;
mod totality;
mod vector;
mod walker;

use std::sync::Arc;

use crate::budget::{Budget, Ceiling, Limit};
use crate::edges::{Expansion, Scratch};
use crate::ir::{Program, Range};
use crate::rules::{MOVES, MeasureId, Reads, Rules};
use crate::search::{Sparse, Toggles};
use crate::world::{Cause, Fault, Position, World};
pub use choice::{Settings, TRIAL_ENDED, Tier};
use layout::Layout;
pub use lines::Lines;
pub use pass::{Pass, PassSet, Passes, Reason, Verdict, check};
use pipeline::{Bailout, CompileOptions, Prepared};
pub use profile::LineCost;
pub use pushing::Pushing;
use scalar::Scalar;
use simulated::Simulated;
pub use simulated::Successor;
pub use task::{FactoredTask, Hazard, Headcount, Operator, Unit};

/// What the states are wanted for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Solve,
    /// `win when` and the limits on measures are left out.
    Count,
}

/// Where two measures are minimized, a weight holds the first above this many bits of the second.
pub const TIE_BITS: u32 = 32;
/// Each of the two is cut off here, and a total that gets this far is too large to trust.
pub const TIE_CAP: i64 = 1 << 30;

/// With [`Pass::ForcedRuns`], the most moves that an edge makes before its own.
pub const LONGEST_RUN: usize = 3;

/// A level's successor function, on states of a fixed number of words.
pub struct Machine<'w> {
    pub world: &'w World,
    pub purpose: Purpose,
    executor: Executor<'w>,
    /// Why this executor runs.
    pub choice: &'static str,
    /// The states after which it is worth trying in earnest to compile a program.
    pub probation: Option<u64>,
    prepared: Option<Arc<Prepared>>,
    pub passes: Passes,
    /// The moves, if all that they do is flip fixed bits.
    pub toggles: Option<Toggles>,
}

enum Executor<'w> {
    Vector(Box<Vector<'w>>),
    Scalar(Box<Scalar<'w>>),
    Simulator(Simulated),
}

struct Vector<'w> {
    layout: Layout,
    programs: Vec<Program<'w>>,
    /// Indexed by the sites that an [`Expansion`] reports.
    sites: Vec<Fault>,
}

impl<'w> Machine<'w> {
    /// A machine that asks the simulator, and so relies on no analysis of the rules.
    pub fn simulated(world: &'w World, purpose: Purpose, choice: &'static str) -> Self {
        let executor = Executor::Simulator(Simulated::default());
        Self {
            world,
            purpose,
            executor,
            choice,
            probation: None,
            prepared: None,
            passes: Passes::new(PassSet::default()),
            toggles: None,
        }
    }

    pub fn tier(&self) -> Tier {
        match self.executor {
            Executor::Vector(_) => Tier::Vector,
            Executor::Scalar(_) => Tier::Scalar,
            Executor::Simulator(_) => Tier::Simulator,
        }
    }

    /// The rules that it runs, which may have been normalised.
    pub fn rules(&self) -> &Rules {
        self.prepared.as_ref().map_or(&self.world.rules, |prepared| &prepared.rules)
    }

    fn layout(&self) -> Option<&Layout> {
        match &self.executor {
            Executor::Vector(vector) => Some(&vector.layout),
            Executor::Scalar(scalar) => Some(&scalar.layout),
            Executor::Simulator(_) => None,
        }
    }

    /// Whether it is a program with no loop, of at most so many instructions.
    fn is_short(&self, most: usize) -> bool {
        matches!(&self.executor, Executor::Vector(vector) if !vector.programs.iter().any(Program::has_loop))
            && self.instructions() <= Some(most)
    }

    /// Words in a state.
    pub fn width(&self) -> usize {
        self.layout().map_or(1, |layout| layout.width)
    }

    /// The bits in use in a state's last word.
    pub fn last_bits(&self) -> u32 {
        self.layout().map_or(simulated::KEY_BITS, |layout| layout.last_bits)
    }

    /// Where a state of one word has bitboards, which have few bits set.
    pub fn sparse(&self) -> Option<Sparse> {
        self.layout()?.sparse()
    }

    /// The least and the greatest weight that an edge can have.
    pub fn weights(&self) -> (u64, u64) {
        match &self.executor {
            Executor::Vector(vector) => {
                let all = vector.programs.iter().filter_map(|program| program.weights).reduce(Range::hull);
                all.map_or((1, 1), |range| (range.lo.max(0) as u64, range.hi.max(0) as u64))
            }
            _ if self.purpose == Purpose::Count || self.world.rules.minimize == [MOVES] => (1, 1),
            _ => (0, i64::MAX as u64),
        }
    }

    /// The measures whose totals a state must keep, since the search can't enforce their limits. Each has its limit.
    pub fn counters(&self) -> impl Iterator<Item = (MeasureId, i64)> + use<'w> {
        counters(self.world, self.purpose)
    }

    /// Whether a weight holds two measures.
    pub fn breaks_ties(&self) -> bool {
        self.purpose == Purpose::Solve && self.world.rules.minimize.len() == 2
    }

    /// How far up in a weight the first minimized measure lies.
    pub fn first_measure_shift(&self) -> u32 {
        if self.breaks_ties() { TIE_BITS } else { 0 }
    }

    /// The weight of a move that adds so much to each measure.
    pub fn weight_of(&self, measures: &[i64]) -> u64 {
        let capped = |measure: usize| measures[measure].min(TIE_CAP) as u64;
        match self.world.rules.minimize[..] {
            _ if self.purpose == Purpose::Count => 1,
            [first, second] => capped(first) << TIE_BITS | capped(second),
            ref only => measures[only[0]] as u64,
        }
    }

    /// Adds the edges out of a batch of states that are in play.
    pub fn expand(
        &self,
        states: &[u64],
        scratch: &mut Scratch,
        out: &mut Expansion,
        budget: &Budget,
    ) -> Result<(), Limit> {
        match &self.executor {
            Executor::Vector(vector) => {
                let run =
                    |program: &Program| program.run(states, vector.layout.width, scratch.get(), out, budget);
                vector.programs.iter().try_for_each(run)?;
                let lacking =
                    out.faults.extract_if(.., |site| vector.sites[*site].cause == Cause::NoRoom).last();
                lacking.map_or(Ok(()), |site| Err(Limit::from(Ceiling::Room).at(&vector.sites[site].span)))
            }
            Executor::Scalar(scalar) => scalar.expand(states, scratch.get(), out, budget),
            Executor::Simulator(simulated) => simulated.expand(self, states, out, budget),
        }
    }

    /// The fault at each site that an [`Expansion`] may have reported so far.
    pub fn sites(&self) -> Vec<Fault> {
        match &self.executor {
            Executor::Vector(vector) => vector.sites.clone(),
            Executor::Scalar(scalar) => scalar.sites(),
            Executor::Simulator(simulated) => simulated.sites(),
        }
    }

    /// `totals` are the measures so far. `None` if they break a limit that the state keeps.
    pub fn pack(&self, position: &Position, totals: &[i64]) -> Option<Vec<u64>> {
        match &self.executor {
            Executor::Vector(vector) => vector.layout.pack(self.world, position, totals),
            Executor::Scalar(scalar) => scalar.layout.pack(self.world, position, totals),
            Executor::Simulator(simulated) => Some(vec![simulated.pack(self, position, totals)?]),
        }
    }

    pub fn unpack(&self, state: &[u64]) -> Position {
        match &self.executor {
            Executor::Vector(vector) => vector.layout.unpack(self.world, state),
            Executor::Scalar(scalar) => scalar.layout.unpack(self.world, state),
            Executor::Simulator(simulated) => simulated.unpack(state[0]).0,
        }
    }

    /// A state's total of each measure. It is 0 for those that are not [`counters`](Self::counters).
    pub fn totals(&self, state: &[u64]) -> Vec<i64> {
        match &self.executor {
            Executor::Vector(vector) => vector.layout.totals(self.world, state),
            Executor::Scalar(scalar) => scalar.layout.totals(self.world, state),
            Executor::Simulator(simulated) => simulated.unpack(state[0]).1,
        }
    }

    /// Whether `answer` reads only the minimized measures, and global variables that a state holds.
    pub fn keeps_the_answer(&self) -> bool {
        let (rules, Some(layout)) = (&self.world.rules, self.layout()) else { return false };
        !rules.answer.mentions(&|part| match part.reads() {
            Reads::Operands | Reads::Local(_) => false,
            Reads::Measure(id) => !rules.minimize.contains(&id),
            Reads::Variable(id) => !matches!(layout.globals[id], layout::Source::StateVariable(_)),
            Reads::Heading | Reads::Faces | Reads::Movers | Reads::Everything => true,
        })
    }

    pub fn describe_layout(&self) -> Vec<(String, u32)> {
        self.layout().map_or(Vec::new(), Layout::describe)
    }

    /// How many instructions expand a state, counting a loop's once.
    pub fn instructions(&self) -> Option<usize> {
        let Executor::Vector(vector) = &self.executor else { return None };
        Some(vector.programs.iter().map(Program::instructions).sum())
    }
}

fn counters(world: &World, purpose: Purpose) -> impl Iterator<Item = (MeasureId, i64)> {
    let limits = world.limits.iter().enumerate().filter_map(|(id, limit)| Some((id, (*limit)?)));
    limits.filter(move |&(id, _)| purpose == Purpose::Solve && id != world.rules.minimize[0])
}
