//! The moves that lead to a fault, found by a breadth-first search of their own once the level has been solved.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::budget::{Budget, Limit};
use crate::compile::{Machine, Purpose, Settings};
use crate::edges::{Expansion, Scratch};
use crate::sim::{Attempt, Played, Refusal, Sim, Status};
use crate::world::{Fault, Position, World};

/// The most states that are looked at, and the most moves that are given.
const MAX_STATES: u64 = 1 << 18;
const MAX_MOVES: usize = 2000;
const BATCH: usize = 256;

/// For each fault, the spelling of a shortest game whose last move it discards, if one is found soon.
pub fn witnesses(
    world: &World,
    drawn: &Position,
    purpose: Purpose,
    faults: &[Fault],
    states: u64,
    budget: &Budget,
) -> Vec<Option<String>> {
    let mut found = vec![None; faults.len()];
    if faults.iter().any(|fault| fault.cause.is_of_a_move()) {
        let sim = Sim { ignore_win: purpose == Purpose::Count, ..Sim::new(world, budget) };
        // A limit only leaves a warning without its moves.
        _ = search(
            sim,
            drawn,
            purpose,
            faults,
            MAX_STATES.min(4 * states + BATCH as u64) as usize,
            &mut found,
        );
    }
    found
}

fn search(
    sim: Sim,
    drawn: &Position,
    purpose: Purpose,
    faults: &[Fault],
    most: usize,
    found: &mut [Option<String>],
) -> Result<(), Limit> {
    let mut starts = sim.starts(drawn)?;
    starts.retain(|start| start.result.as_ref().is_ok_and(|played| played.status == Status::Playing));
    let positions: Vec<_> =
        starts.iter().flat_map(|start| &start.result).map(|played| &played.position).collect();
    let machine = Machine::compile(
        sim.world,
        drawn,
        purpose,
        Settings { starts: &positions, ..Settings::default() },
        sim.budget,
    )?;
    let keys = starts
        .iter()
        .flat_map(|start| &start.result)
        .filter_map(|played| machine.pack(&played.position, &played.measures));
    let mut parents: IndexMap<Vec<u64>, Option<usize>, FxBuildHasher> = keys.map(|key| (key, None)).collect();
    let (mut scratch, mut next, mut tried) = (Scratch::default(), 0, Vec::new());
    let mut expand = |keys: &[u64]| {
        let mut out = Expansion { wants_weights: true, wants_sources: true, ..Expansion::default() };
        machine.expand(keys, &mut scratch, &mut out, sim.budget).map(|()| out)
    };
    while next < parents.len().min(most)
        && faults.iter().zip(&*found).any(|(fault, moves)| moves.is_none() && fault.cause.is_of_a_move())
    {
        let batch = next..parents.len().min(next + BATCH);
        let out = expand(&Vec::from_iter(parents[batch.clone()].keys().flatten().copied()))?;
        for at in
            batch.clone().filter(|_| !out.faults.iter().all(|site| tried.contains(site))).collect::<Vec<_>>()
        {
            let sites = expand(&parents.get_index(at).map_or(Vec::new(), |(key, _)| key.clone()))?.faults;
            if sites.iter().any(|site| !tried.contains(site)) {
                tried.extend(sites);
                let back = std::iter::successors(Some(at), |&at| parents[at]).take(MAX_MOVES + 1);
                let path: Vec<_> = back.filter_map(|at| Some(&parents.get_index(at)?.0[..])).collect();
                spell(sim, &machine, &starts, path, faults, found)?;
            }
        }
        for ((key, _), source) in out.onward.each(machine.width()) {
            parents.entry(key.into()).or_insert(Some(batch.start + source as usize));
        }
        sim.budget
            .check()
            .and(sim.budget.allow_memory((parents.len() * (96 + 8 * machine.width())) as u64))?;
        next = batch.end;
    }
    Ok(())
}

/// Plays a path, which ends with its start, and notes the faults of the moves from where it leads.
fn spell(
    sim: Sim,
    machine: &Machine,
    starts: &[Attempt],
    mut path: Vec<&[u64]>,
    faults: &[Fault],
    found: &mut [Option<String>],
) -> Result<(), Limit> {
    let (mut attempts, mut totals, mut words) =
        (starts.to_vec(), vec![0; sim.world.rules.measures.len()], Vec::new());
    while let Some(key) = path.pop() {
        let after = |played: &Played| {
            Vec::from_iter(totals.iter().zip(&played.measures).map(|(a, b): (&i64, _)| a.saturating_add(*b)))
        };
        let leads_there = |attempt: Attempt| {
            let played = attempt.result.ok().filter(|played| played.status == Status::Playing)?;
            (machine.pack(&played.position, &after(&played))? == key).then_some((attempt.spelling, played))
        };
        let Some((spelling, played)) = attempts.into_iter().find_map(leads_there) else { return Ok(()) };
        words.extend(Some(spelling).filter(|spelling| !spelling.is_empty()));
        (totals, attempts) = (after(&played), sim.attempts(&played.position)?);
    }
    for attempt in attempts {
        if let Err(Refusal::Fault(fault)) = &attempt.result
            && let Some(at) = faults.iter().position(|other| other == fault)
        {
            let earlier = words.join(&sim.world.rules.separator);
            let last = format!("`{}` is discarded", attempt.spelling);
            found[at].get_or_insert(if words.is_empty() {
                format!("At the start, {last}.")
            } else {
                format!("After `{earlier}`, {last}.")
            });
        }
    }
    Ok(())
}
