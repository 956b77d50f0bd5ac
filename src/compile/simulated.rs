//! The simulator as a successor function. A state's key is its number in a table of whole positions.

use std::sync::{Mutex, MutexGuard};

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{Executor, Machine, Purpose};
use crate::budget::{Budget, Limit};
use crate::edges::Expansion;
use crate::rules::MOVES;
use crate::sim::{Detail, Refusal, Sim, Status};
use crate::world::{Fault, Mover, Position, StateKey};

pub const KEY_BITS: u32 = 40;

#[derive(Default)]
pub struct Simulated(Mutex<Known>);

#[derive(Default)]
struct Known {
    /// A position of each state, by its key and its totals.
    states: IndexMap<(StateKey, Vec<i64>), Position, FxBuildHasher>,
    faults: Vec<Fault>,
    /// Roughly the memory that the states take.
    bytes: u64,
}

/// A legal move that neither loses nor breaks the limit of a counter.
pub struct Successor {
    pub move_id: usize,
    pub position: Position,
    /// As [`Machine::totals`].
    pub totals: Vec<i64>,
    pub weight: u64,
    pub is_won: bool,
}

impl Machine<'_> {
    /// The edges out of a position as the simulator gives them, and the faults that discarded moves.
    pub fn simulate(
        &self,
        position: &Position,
        totals: &[i64],
        budget: &Budget,
    ) -> Result<(Vec<Successor>, Vec<Fault>), Limit> {
        let ignore_win = self.purpose == Purpose::Count;
        let sim = Sim { ignore_win, detail: Detail::Outcome, ..Sim::new(self.world, budget) };
        let (mut successors, mut faults) = (Vec::new(), Vec::new());
        for attempt in sim.attempts(position)? {
            match attempt.result {
                _ if !self.tries(attempt.move_id.unwrap_or(0), totals) => {}
                Ok(mut played) if !matches!(played.status, Status::Lost(_)) => {
                    if played.status != Status::Playing {
                        self.layout()
                            .into_iter()
                            .for_each(|layout| layout.clear_scratch(self.world, &mut played.position));
                    }
                    let sums = totals.iter().zip(&played.measures).map(|(a, b)| a.saturating_add(*b));
                    successors.extend(self.kept_totals(&Vec::from_iter(sums)).map(|totals| Successor {
                        move_id: attempt.move_id.expect("it is no start"),
                        totals,
                        weight: self.weight_of(&played.measures),
                        is_won: played.status != Status::Playing,
                        position: played.position,
                    }));
                }
                Err(Refusal::Fault(fault)) => faults.push(fault),
                Ok(_) | Err(_) => {}
            }
        }
        Ok((successors, faults))
    }

    fn tries(&self, move_id: usize, totals: &[i64]) -> bool {
        !matches!(&self.executor, Executor::Scalar(scalar) if !scalar.is_in_time(move_id, totals[MOVES]))
    }

    /// The totals as a state keeps them. `None` if they break a limit.
    pub fn kept_totals(&self, totals: &[i64]) -> Option<Vec<i64>> {
        let mut kept = vec![0; self.world.rules.measures.len()];
        for (id, limit) in self.counters() {
            kept[id] = Some(totals[id]).filter(|&total| total <= limit)?;
        }
        Some(kept)
    }
}

impl Simulated {
    fn known(&self) -> MutexGuard<'_, Known> {
        crate::host::lock(&self.0)
    }

    pub fn pack(&self, machine: &Machine, position: &Position, totals: &[i64]) -> Option<u64> {
        let (key, known) = ((machine.world.key(position), machine.kept_totals(totals)?), &mut *self.known());
        let entry = known.states.entry(key);
        let number = entry.index() as u64;
        entry.or_insert_with(|| {
            // The key takes about as much as the position.
            known.bytes += 2 * position.bytes();
            let mut position = position.clone();
            position.movers.retain(Mover::is_present);
            position
        });
        Some(number)
    }

    pub fn unpack(&self, state: u64) -> (Position, Vec<i64>) {
        let known = self.known();
        let ((_, totals), position) = known.states.get_index(state as usize).expect("it was packed");
        (position.clone(), totals.clone())
    }

    pub fn sites(&self) -> Vec<Fault> {
        self.known().faults.clone()
    }

    pub fn expand(
        &self,
        machine: &Machine,
        states: &[u64],
        out: &mut Expansion,
        budget: &Budget,
    ) -> Result<(), Limit> {
        for (source, &state) in states.iter().enumerate() {
            let (position, totals) = self.unpack(state);
            let (successors, faults) = machine.simulate(&position, &totals, budget)?;
            for next in successors {
                out.push(next.is_won, self.pack(machine, &next.position, &next.totals), next.weight, source);
            }
            let known = &mut *self.known();
            for fault in faults {
                let site =
                    known.faults.iter().position(|other| *other == fault).unwrap_or(known.faults.len());
                known.faults.extend((site == known.faults.len()).then_some(fault));
                out.note_fault(site);
            }
            budget.allow_memory(known.bytes)?;
        }
        Ok(())
    }
}
