//! Choosing an executor. Counts of work decide, never the clock, so the choice is the same on every run.
//!
//! The vector executor is tried first, for a limited amount of compiling. A short program is kept. A longer one runs
//! beside the scalar executor on a few states. What neither can hold goes to the simulator.

use std::str::FromStr;

use indexmap::IndexSet;

use super::pass::PassSet;
use super::pipeline::{Bailout, CompileOptions, Prepared, is_fit_for_trial};
use super::{Machine, Purpose};
use crate::budget::{Budget, Limit};
use crate::edges::{Expansion, Scratch};
use crate::world::{Position, World};

/// The values that a first try at a program may make. It is some tens of milliseconds' worth.
const TRIAL: usize = 1 << 16;
/// A try is first so short. Where many levels may each be soon solved, the scalar executor then has so much work.
const BRIEF_TRIAL: usize = 1 << 13;
const PROBATION: u64 = 1 << 22;
/// With fewer states, a search takes less time than a longer try.
const TINY: usize = 512;
/// With more places and faces, even a short program would use a brief try up on its tables.
const BRIEF_TABLES: usize = 1 << 12;
/// Where the scalar executor does this much work on a state, a longer try is worth its time.
const HEAVY_STATE: u64 = 1 << 16;
const LONG_TRIAL: usize = 1 << 19;
/// A program with no loop and at most so many instructions beats the scalar executor.
const SHORT_PROGRAM: usize = 1 << 11;
/// The states on which two executors are compared, and the most ticks that the scalar one may take on them.
const SAMPLE: usize = 32;
const SAMPLE_TICKS: u64 = 1 << 16;
/// A unit of the scalar executor's work takes about as long as so many instructions on one state of a column.
const INSTRUCTIONS_A_UNIT: u64 = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    Vector,
    Scalar,
    Simulator,
}

impl Tier {
    pub const ALL: [Self; 3] = [Self::Vector, Self::Scalar, Self::Simulator];

    pub fn name(self) -> &'static str {
        match self {
            Self::Vector => "vector",
            Self::Scalar => "scalar",
            Self::Simulator => "simulator",
        }
    }
}

impl FromStr for Tier {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::ALL
            .into_iter()
            .find(|tier| tier.name() == name)
            .ok_or("the executors are: vector, scalar, simulator")
    }
}

#[derive(Clone, Copy, Default)]
pub struct Settings<'a> {
    /// The positions from which play begins. With none, nothing is known of them.
    pub starts: &'a [&'a Position],
    /// Whether edges that lead to no win may be left out.
    pub wants_only_wins: bool,
    /// Whether only the cheapest ways to a win are wanted, so that an edge may be several moves.
    pub skips_runs: bool,
    /// Given by a caller that compiles again with more if it meets [`Ceiling::Room`](crate::budget::Ceiling::Room).
    pub spare_slots: Option<i64>,
    pub disabled: PassSet,
    /// Given by a caller that compiles again without it, once a search outlasts [`Machine::probation`].
    pub is_brief: bool,
    /// It is used unless it can't hold the rules.
    pub preferred: Option<Tier>,
}

const SHORT_SEARCH: &str = "the search is short";
const ASKED: &str = "it was asked for";
/// The reason for a choice that more compiling might change.
pub const TRIAL_ENDED: &str = "a program would take long to compile";

impl<'w> Machine<'w> {
    pub fn compile(
        world: &'w World,
        drawn: &Position,
        purpose: Purpose,
        settings: Settings,
        budget: &Budget,
    ) -> Result<Self, Limit> {
        let Settings { starts, skips_runs, preferred, .. } = settings;
        if preferred == Some(Tier::Simulator) {
            return Ok(Self::simulated(world, purpose, ASKED));
        }
        let prepared = Prepared::new(world, drawn, purpose, settings);
        let vector = |most_work| {
            fitting(prepared.vector(
                world,
                CompileOptions { skips_runs, most_work, ..CompileOptions::default() },
                budget,
            ))
        };
        let scalar = || fitting(prepared.scalar(world, budget));
        let fit_for_trial = |scalar: &Machine| scalar.layout().is_some_and(is_fit_for_trial);

        let first = match preferred {
            None if world.board.places() + world.rules.faces.len() <= BRIEF_TABLES => {
                match vector(BRIEF_TRIAL)? {
                    Err(TRIAL_ENDED) => match scalar()?.ok().filter(fit_for_trial) {
                        Some(scalar) if settings.is_brief => {
                            let (states, work) = sample(&scalar, starts, SAMPLE, budget)?;
                            let probation = PROBATION * (states.len() / scalar.width()) as u64 / work.max(1);
                            return Ok(Self { choice: SHORT_SEARCH, probation: Some(probation), ..scalar });
                        }
                        Some(scalar) if is_tiny(&scalar, starts, budget)? => {
                            return Ok(Self { choice: SHORT_SEARCH, ..scalar });
                        }
                        _ => vector(TRIAL)?,
                    },
                    brief => brief,
                }
            }
            None => vector(TRIAL)?,
            Some(Tier::Vector) => vector(usize::MAX)?,
            Some(Tier::Scalar | Tier::Simulator) => Err(ASKED),
        };
        let (machine, choice) = match first {
            Ok(vector) if preferred.is_some() => (vector, ASKED),
            Ok(vector) if vector.is_short(SHORT_PROGRAM) => (vector, "its program is short"),
            Ok(vector) => match scalar()? {
                Ok(scalar) => faster(sample(&scalar, starts, SAMPLE, budget)?, scalar, vector, budget)?,
                Err(_) => (vector, "the scalar executor can't hold the level"),
            },
            Err(reason) => match scalar()? {
                Ok(scalar) if reason == TRIAL_ENDED => {
                    let (states, work) = sample(&scalar, starts, SAMPLE, budget)?;
                    let is_heavy = work > HEAVY_STATE * (states.len() / scalar.width()) as u64;
                    match is_heavy.then(|| vector(LONG_TRIAL)).transpose()? {
                        Some(Ok(vector)) => faster((states, work), scalar, vector, budget)?,
                        _ => (scalar, reason),
                    }
                }
                Ok(scalar) => (scalar, reason),
                Err(_)
                    if [ASKED, TRIAL_ENDED].contains(&reason)
                        && let Ok(vector) = vector(usize::MAX)? =>
                {
                    (vector, "the scalar executor can't hold the level")
                }
                Err(reason) => return Ok(Self::simulated(world, purpose, reason)),
            },
        };
        Ok(Self { choice, ..machine })
    }
}

/// A machine, or why its executor can't hold the rules. Other limits end the compiling.
fn fitting(built: Result<Machine, Bailout>) -> Result<Result<Machine, &'static str>, Limit> {
    match built {
        Ok(machine) => Ok(Ok(machine)),
        Err(Bailout::Limit(Limit::Size(ceiling, _))) => Ok(Err(ceiling.words())),
        Err(Bailout::Limit(limit)) => Err(limit),
        Err(Bailout::Unfit(reason)) => Ok(Err(reason)),
        Err(Bailout::Unlayer(_) | Bailout::NoClock | Bailout::Worklist) => {
            unreachable!("lowering starts again after these")
        }
    }
}

fn is_tiny(machine: &Machine, starts: &[&Position], budget: &Budget) -> Result<bool, Limit> {
    Ok(!starts.is_empty() && explore(machine, starts, TINY, budget)?.is_whole)
}

/// Some states of a machine, and the work of expanding them.
pub fn sample(
    machine: &Machine,
    starts: &[&Position],
    count: usize,
    budget: &Budget,
) -> Result<(Vec<u64>, u64), Limit> {
    explore(machine, starts, count, budget).map(|explored| (explored.states, explored.work))
}

struct Explored {
    states: Vec<u64>,
    work: u64,
    /// Whether there are no other states.
    is_whole: bool,
}

/// Depth first, through at most so many states. It stops early at a limit on ticks.
fn explore(
    machine: &Machine,
    starts: &[&Position],
    count: usize,
    budget: &Budget,
) -> Result<Explored, Limit> {
    let totals = vec![0; machine.world.rules.measures.len()];
    let mut waiting: IndexSet<_> = starts.iter().filter_map(|start| machine.pack(start, &totals)).collect();
    let (mut states, mut scratch, mut out) = (IndexSet::new(), Scratch::default(), Expansion::default());
    let (meter, mut work) = (budget.metered(SAMPLE_TICKS * count.div_ceil(SAMPLE) as u64), 0);
    while let Some(state) = waiting.last().filter(|_| states.len() < count) {
        out.clear();
        match machine.expand(state, &mut scratch, &mut out, &meter) {
            Err(Limit::Size(..)) => break,
            expanded => expanded?,
        }
        work = out.work;
        states.extend(waiting.pop());
        waiting.extend(
            out.onward.targets.chunks(machine.width()).filter(|&next| !states.contains(next)).map(Vec::from),
        );
    }
    Ok(Explored { states: states.into_iter().flatten().collect(), work, is_whole: waiting.is_empty() })
}

fn faster<'w>(
    (states, work): (Vec<u64>, u64),
    scalar: Machine<'w>,
    vector: Machine<'w>,
    budget: &Budget,
) -> Result<(Machine<'w>, &'static str), Limit> {
    let repacked = states
        .chunks(scalar.width())
        .filter_map(|state| vector.pack(&scalar.unpack(state), &scalar.totals(state)));
    let (states, mut out) = (repacked.flatten().collect::<Vec<_>>(), Expansion::default());
    let is_scalar = match vector.expand(&states, &mut Scratch::default(), &mut out, budget) {
        Err(Limit::Size(..)) => true,
        expanded => expanded.map(|()| work * INSTRUCTIONS_A_UNIT < out.work)?,
    };
    Ok((if is_scalar { scalar } else { vector }, "it did less work on a sample"))
}
