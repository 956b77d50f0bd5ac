//! Saturated cost partitioning (Seipp, Keller and Helmert, 2020) over projections onto variables and cells.
//!
//! Each projection in turn takes as much of each move's cost as its distances need, and leaves the rest to the next. So
//! the distances add up. A lone mover is in every projection, and a move is shared out apart at each of its places.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use itertools::Itertools;

use super::lookup::{PdbHeuristic, Term};
use super::pdb::{UNREACHABLE, beyond};
use super::projection::{Projection, Weighing};
use super::space::AbstractStateSpace;
use crate::budget::{Budget, Limit};
use crate::compile::{FactoredTask, Machine};

/// The most states of a projection, times the operators.
const MAX_EDGES: u64 = if cfg!(test) { 1 << 10 } else { 1 << 17 };
const MAX_PATTERNS: usize = 24;

#[derive(Clone, Copy)]
struct Edge {
    source: u32,
    target: u32,
    /// The operator, at one place of the context.
    label: u32,
    cost: u8,
    may_win: bool,
}

/// A projection's edges, in the order of their targets.
struct Abstraction {
    projection: Projection,
    size: usize,
    edges: Vec<Edge>,
}

/// `None` if no projection says anything.
pub fn saturated<'s, 'w>(
    task: &'s FactoredTask<'w>,
    machine: &Machine,
    budget: &Budget,
) -> Result<Option<PdbHeuristic<'s, 'w>>, Limit> {
    let mut abstractions = Vec::new();
    for projection in patterns(task) {
        match Abstraction::of(task, projection, budget) {
            Err(Limit::Size(..)) => {}
            made => abstractions.push(made?),
        }
    }
    let labels = abstractions.iter().flat_map(|each| &each.edges).map(|edge| edge.label as usize + 1).max();
    let mut orders = Vec::new();
    for _ in 0..abstractions.len().min(2) {
        let (mut used, mut look_ups) = (vec![0; labels.unwrap_or(0)], Vec::new());
        for abstraction in &abstractions {
            let table = abstraction.distances(&used);
            abstraction.saturate(&table, &mut used);
            budget.spend(abstraction.edges.len())?;
            if table.iter().any(|&distance| distance > 0) {
                look_ups.push((Arc::new(table), abstraction.projection.index(task)));
            }
        }
        orders.extend((!look_ups.is_empty()).then_some(Term::Total { look_ups, divisor: 1 }));
        abstractions.reverse();
    }
    let description = format!(
        "the distances to a win of {} groups of variables and cells, which share out the costs of the moves",
        abstractions.len()
    );
    Ok((!orders.is_empty())
        .then(|| PdbHeuristic { description, ..PdbHeuristic::new(task, machine, vec![orders]) }))
}

/// Runs of the units that have no like. Cells come in reading order, so those of a run lie together.
fn patterns(task: &FactoredTask) -> Vec<Projection> {
    let size = |units: &[usize]| {
        Projection { units: units.into(), context: 0, weighing: Weighing::Whole }.size(task)
    };
    let most = MAX_EDGES / task.operators.len().max(1) as u64;
    let is_fit = |&unit: &usize| {
        let is_lone = task.units.iter().filter(|other| other.class == task.units[unit].class).count() == 1;
        is_lone && task.gap != Some(unit) && (2..=most).contains(&size(&[unit]))
    };
    let (movers, others): (Vec<_>, Vec<_>) =
        (0..task.units.len()).filter(is_fit).partition(|&unit| !task.units[unit].places.is_empty());
    let context =
        Vec::from_iter(movers.iter().copied().exactly_one().ok().filter(|&mover| 4 * size(&[mover]) <= most));
    let mut patterns = Vec::<Vec<usize>>::new();
    for unit in movers.into_iter().chain(others).filter(|unit| !context.contains(unit)) {
        match patterns.last_mut().filter(|last| size(last) * size(&[unit]) <= most) {
            Some(last) => last.push(unit),
            None if size(&context) * size(&[unit]) <= most => patterns.push([&context[..], &[unit]].concat()),
            None => {}
        }
    }
    let projection = |units| Projection { units, context: context.len(), weighing: Weighing::Labelled };
    patterns.into_iter().take(MAX_PATTERNS).map(projection).collect()
}

impl Abstraction {
    fn of(task: &FactoredTask, projection: Projection, budget: &Budget) -> Result<Self, Limit> {
        let (space, mut edges) = (AbstractStateSpace::new(task, &projection, budget)?, Vec::new());
        let places = projection.size_of_context(task) as u32;
        space.each_edge(
            |_| true,
            budget,
            |batch, may_win| {
                for ((target, weight), source) in
                    batch.each(1).filter(|((target, _), _)| space.has(target[0]))
                {
                    let label = (weight >> u8::BITS) as u32 * places + source % places;
                    edges.push(Edge { source, target: target[0] as u32, label, cost: weight as u8, may_win });
                }
                let is_small = edges.len() as u64 <= 4 * MAX_EDGES;
                is_small.then_some(()).ok_or(crate::budget::Ceiling::Extra)?;
                budget.allow_memory((MAX_PATTERNS * size_of_val(&edges[..])) as u64)
            },
        )?;
        edges.sort_unstable_by_key(|edge| edge.target);
        Ok(Self { projection, size: space.size, edges })
    }

    /// By Dijkstra's search, with what earlier projections have left of each label's cost.
    fn distances(&self, used: &[u8]) -> Vec<u8> {
        let (mut distances, mut queue) = (vec![UNREACHABLE; self.size], BinaryHeap::new());
        let through = |edge: &Edge, rest| {
            Reverse((beyond(rest, edge.cost.saturating_sub(used[edge.label as usize]).into()), edge.source))
        };
        let mut reach = |queue: &mut BinaryHeap<_>, found: Reverse<(u8, u32)>| {
            let Reverse((distance, state)) = found;
            if distance < distances[state as usize] {
                distances[state as usize] = distance;
                queue.push(found);
            }
        };
        self.edges.iter().filter(|edge| edge.may_win).for_each(|edge| reach(&mut queue, through(edge, 0)));
        while let Some(Reverse((distance, state))) = queue.pop() {
            let arrivals = &self.edges[self.edges.partition_point(|edge| edge.target < state)..];
            for edge in arrivals.iter().take_while(|edge| edge.target == state) {
                reach(&mut queue, through(edge, distance));
            }
        }
        distances
    }

    /// Adds to each label the most by which one of its edges lowers a distance.
    fn saturate(&self, distances: &[u8], used: &mut [u8]) {
        let mut needed = vec![0; used.len()];
        for edge in self.edges.iter().filter(|edge| distances[edge.source as usize] != UNREACHABLE) {
            let rest = if edge.may_win { 0 } else { distances[edge.target as usize] };
            let needed = &mut needed[edge.label as usize];
            *needed = distances[edge.source as usize].saturating_sub(rest).max(*needed);
        }
        used.iter_mut().zip(needed).for_each(|(used, needed)| *used = used.saturating_add(needed));
    }
}
