//! From a level to a machine: a packed state, and programs that give a state's successors.

mod arrange;
mod clock;
mod layout;
mod lower;
mod pack;
#[cfg(test)]
mod pass_tests;
mod reach;
mod simulated;
mod sketch;
#[cfg(test)]
pub mod tests;
mod usage;

use std::sync::Arc;

use crate::budget::{Budget, Limit};
use crate::ir::{Expansion, Program, Range, Scratch};
use crate::rules::{KindId, KindSet, MOVES, MeasureId};
use crate::search::{Sparse, Toggles};
use crate::world::{Fault, Position, World};
use arrange::Arranger;
use clock::Clock;
use layout::Layout;
use reach::Reach;
use simulated::Simulated;
pub use simulated::Successor;
pub use sketch::{Hazard, Headcount, Sketch, Transition, Unit};
use usage::Usage;

/// An optimisation. Each applies wherever the rules have the property that it needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pass {
    /// Needs a small board. A mover's place is coded among those that it can reach.
    Reach,
    /// Needs movers of one kind, shape and fixed fields whose reaches meet. They are kept sorted.
    SortedMovers,
    /// Needs three or more solid one-cell movers with no fields that never share a cell.
    Bitboard,
    /// Needs statements of `after move` that touch nothing that anything else changes.
    Clock,
    /// Needs a value that depends on one other with few possibilities.
    Tables,
    /// Needs a sliding one-cell mover whose rules look only at the cell ahead.
    TabledSlides,
    /// Needs many solid movers on a board of at most 63 cells. They block as one mask.
    Occupancy,
    /// Needs a move whose choices can be listed beforehand. It runs on many states at once.
    Columns,
    /// Needs a move that chooses as it runs. Its runs are regrouped at each choice, and so go in columns too.
    Waves,
    /// Needs columns, and a state and values of at most 31 bits. An instruction takes twice as many states.
    NarrowLanes,
    /// Needs several tables of small numbers with one index. One look-up serves them all.
    BundledTables,
    /// Needs a `repeat` that begins alike for several arguments. Its rounds are compiled once.
    SharedRepeats,
    /// Needs solid one-cell movers that fill all of their cells but one. Each steps only into that gap.
    Gap,
    /// Needs just one move that is always free, and states that have no other. It makes several in one edge.
    ForcedRuns,
}

impl Pass {
    pub fn name(self) -> &'static str {
        match self {
            Self::Reach => "reach",
            Self::SortedMovers => "sorted movers",
            Self::Bitboard => "bitboard",
            Self::Clock => "clock",
            Self::Tables => "tables",
            Self::TabledSlides => "tabled slides",
            Self::Occupancy => "occupancy mask",
            Self::Columns => "columns",
            Self::Waves => "waves",
            Self::NarrowLanes => "narrow lanes",
            Self::BundledTables => "bundled tables",
            Self::SharedRepeats => "shared repeats",
            Self::Gap => "gap",
            Self::ForcedRuns => "forced runs",
        }
    }
}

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

/// The fast forms that lowering is to use, and those that it has found it can't.
#[derive(Default)]
struct Plan {
    skips_runs: bool,
    unlayered: KindSet,
    no_clock: bool,
    /// Pushes can't be followed one by one, so a step keeps a roster of every mover that might join.
    roster: bool,
}

/// Why lowering must start again.
#[derive(Clone, Debug)]
enum Setback {
    Unlayer(KindId),
    NoClock,
    Roster,
    Limit(Limit),
}

/// A level's successor function, on states of a fixed number of words.
pub struct Machine<'w> {
    pub world: &'w World,
    pub purpose: Purpose,
    executor: Executor<'w>,
    pub passes: Vec<Pass>,
    /// The moves, if all that they do is flip fixed bits.
    pub toggles: Option<Toggles>,
}

enum Executor<'w> {
    Vector(Box<Vector<'w>>),
    Simulator(Simulated),
}

struct Vector<'w> {
    layout: Layout,
    programs: Vec<Program<'w>>,
    /// Indexed by the sites that an [`Expansion`] reports.
    sites: Vec<Fault>,
}

impl<'w> Machine<'w> {
    pub fn compile(
        world: &'w World,
        drawn: &Position,
        purpose: Purpose,
        budget: &Budget,
    ) -> Result<Self, Limit> {
        Self::by_plan(world, drawn, purpose, Plan::default(), budget)
    }

    /// A machine that keeps only the cheapest ways to a win: an edge may be several moves.
    pub fn compile_with_runs(world: &'w World, drawn: &Position, budget: &Budget) -> Result<Self, Limit> {
        Self::by_plan(world, drawn, Purpose::Solve, Plan { skips_runs: true, ..Plan::default() }, budget)
    }

    fn by_plan(
        world: &'w World,
        drawn: &Position,
        purpose: Purpose,
        plan: Plan,
        budget: &Budget,
    ) -> Result<Self, Limit> {
        let (layout, lowered) = lay_out_and(lower::lower, world, drawn, purpose, plan, budget)?;
        let lower::Lowered { programs, sites, passes, toggles } = lowered;
        let executor = Executor::Vector(Box::new(Vector { layout, programs, sites }));
        Ok(Self { world, purpose, executor, passes, toggles })
    }

    /// A machine that asks the simulator, and so relies on no analysis of the rules.
    pub fn simulated(world: &'w World, purpose: Purpose) -> Self {
        let executor = Executor::Simulator(Simulated::default());
        Self { world, purpose, executor, passes: Vec::new(), toggles: None }
    }

    pub fn is_simulated(&self) -> bool {
        self.layout().is_none()
    }

    fn layout(&self) -> Option<&Layout> {
        match &self.executor {
            Executor::Vector(vector) => Some(&vector.layout),
            Executor::Simulator(_) => None,
        }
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
            Executor::Vector(vector) => (vector.programs.iter())
                .try_for_each(|program| program.run(states, vector.layout.width, scratch, out, budget)),
            Executor::Simulator(simulated) => simulated.expand(self, states, out, budget),
        }
    }

    /// The fault at each site that an [`Expansion`] may have reported so far.
    pub fn sites(&self) -> Vec<Fault> {
        match &self.executor {
            Executor::Vector(vector) => vector.sites.clone(),
            Executor::Simulator(simulated) => simulated.sites(),
        }
    }

    /// `totals` are the measures so far. `None` if they break a limit that the state keeps.
    pub fn pack(&self, position: &Position, totals: &[i64]) -> Option<Vec<u64>> {
        match &self.executor {
            Executor::Vector(vector) => vector.layout.pack(self.world, position, totals),
            Executor::Simulator(simulated) => Some(vec![simulated.pack(self, position, totals)?]),
        }
    }

    pub fn unpack(&self, state: &[u64]) -> Position {
        match &self.executor {
            Executor::Vector(vector) => vector.layout.unpack(self.world, state),
            Executor::Simulator(simulated) => simulated.unpack(state[0]).0,
        }
    }

    /// A state's total of each measure. It is 0 for those that are not [`counters`](Self::counters).
    pub fn totals(&self, state: &[u64]) -> Vec<i64> {
        match &self.executor {
            Executor::Vector(vector) => vector.layout.totals(self.world, state),
            Executor::Simulator(simulated) => simulated.unpack(state[0]).1,
        }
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

/// Chooses a layout and lowers the rules for it, giving up fast forms until that succeeds.
fn lay_out_and<'w, T>(
    lower: fn(lower::Context<'_, 'w>) -> Result<T, Setback>,
    world: &'w World,
    drawn: &Position,
    purpose: Purpose,
    mut plan: Plan,
    budget: &Budget,
) -> Result<(Layout, T), Limit> {
    let rules = &*world.rules;
    let found = if plan.no_clock { None } else { Clock::find(world, drawn, budget)?.map(Arc::new) };
    let everything = Usage::of(rules, &[]);
    let reach = Reach::survey(world, drawn, &everything, budget);
    loop {
        let clock = found.as_ref().filter(|_| !plan.no_clock);
        let ticking: Vec<_> = clock.iter().flat_map(|clock| &rules.after_move[clock.stmts.clone()]).collect();
        let usage = if ticking.is_empty() { everything.clone() } else { Usage::of(rules, &ticking) };
        let layout =
            Arranger { world, drawn, usage: &usage, reach: &reach, plan: &plan, clock }.arrange(purpose)?;
        match lower(lower::Context {
            world,
            drawn,
            layout: &layout,
            usage: &everything,
            plan: &plan,
            purpose,
            budget,
        }) {
            Ok(lowered) => return Ok((layout, lowered)),
            Err(Setback::Unlayer(kind)) => plan.unlayered |= KindSet::only(kind),
            Err(Setback::NoClock) => plan.no_clock = true,
            Err(Setback::Roster) => plan.roster = true,
            Err(Setback::Limit(limit)) => return Err(limit),
        }
    }
}
