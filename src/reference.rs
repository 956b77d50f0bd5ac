//! A plain search on the simulator.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use crate::budget::Limit;
use crate::replay::{add_measures, played};
use crate::sim::{Attempt, Detail, Sim, Status};
use crate::solve::{Options, Outcome, Report, Solution, Stats};
use crate::world::{Position, World};

pub fn solve(world: &World, drawn: &Position, options: &Options) -> Report<Outcome> {
    let mut states = 0;
    let outcome = search(world, drawn, options, false, &mut states)
        .unwrap_or_else(|limit| Outcome::Stopped { limit, lower_bound: 0 });
    Report { outcome, stats: Stats { states, ..Stats::default() }, faults: Vec::new() }
}

pub fn count(world: &World, drawn: &Position, options: &Options) -> Report<Result<u64, Limit>> {
    let mut states = 0;
    let outcome = search(world, drawn, options, true, &mut states).map(|_| states);
    Report { outcome, stats: Stats { states, ..Stats::default() }, faults: Vec::new() }
}

fn search(
    world: &World,
    drawn: &Position,
    options: &Options,
    all: bool,
    states: &mut u64,
) -> Result<Outcome, Limit> {
    let budget = options.budget();
    let sim = Sim { detail: Detail::Events, ignore_win: all, ..Sim::new(world, &budget) };
    let mut nodes: Vec<(Attempt, Option<usize>, Vec<i64>)> = Vec::new();
    let (mut queue, mut seen) = (BinaryHeap::new(), FxHashSet::default());
    let (mut attempts, mut parent, mut totals) = (sim.starts(drawn)?, None, vec![0; world.limits.len()]);
    let key = |position: &Position, totals: &[i64]| {
        let limited = totals.iter().zip(&world.limits).filter_map(|(total, limit)| limit.and(Some(*total)));
        (world.key(position), limited.collect::<Vec<_>>())
    };
    loop {
        for attempt in attempts.drain(..) {
            let Ok(step) = &attempt.result else { continue };
            let Ok(sums) = (if all { Ok(totals.clone()) } else { add_measures(world, &totals, step) }) else {
                continue;
            };
            let is_new = matches!(step.status, Status::Won(_)) || !seen.contains(&key(&step.position, &sums));
            if !matches!(step.status, Status::Lost(_)) && is_new {
                queue.push(Reverse((
                    world.rules.minimize.iter().map(|&id| sums[id]).collect::<Vec<_>>(),
                    nodes.len(),
                )));
                nodes.push((attempt, parent, sums));
            }
        }
        let Some(Reverse((cost, index))) = queue.pop() else { return Ok(Outcome::Unsolvable) };
        let step = played(&nodes[index].0);
        if step.status != Status::Playing && !all {
            let answer = sim.answer(&step.position, &nodes[index].2).map_err(|_| Limit::Cost)?;
            let mut steps: Vec<_> =
                std::iter::successors(Some(index), |&at| nodes[at].1).map(|at| nodes[at].0.clone()).collect();
            steps.reverse();
            return Ok(Outcome::Solved(Solution { answer, cost: cost[0], steps }));
        }
        if seen.insert(key(&step.position, &nodes[index].2)) {
            *states += 1;
            budget.allow_states(*states)?;
            budget.allow_memory(nodes.len() as u64 * 2000)?;
            if step.status == Status::Playing {
                (attempts, parent, totals) =
                    (sim.attempts(&step.position)?, Some(index), nodes[index].2.clone());
            }
        }
    }
}

pub fn solve_from(world: &World, position: &Position, options: &Options) -> Report<Outcome> {
    let rules = crate::rules::Rules { at_start: Vec::new(), ..crate::rules::Rules::clone(&world.rules) };
    solve(&World { rules: rules.into(), ..world.clone() }, position, options)
}
