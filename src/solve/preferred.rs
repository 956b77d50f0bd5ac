//! `prefer`: of all the optimal solutions, the one whose moves come first in an order.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::labels::Labels;
use super::retrace::{Game, disagreement};
use super::{Job, Options, Outcome, start_keys};
use crate::budget::Limit;
use crate::compile::{Purpose, Tier};
use crate::graph::StateGraph;
use crate::host::Instant;
use crate::replay::Steps;
use crate::rules::Collation;
use crate::search::{Node, OptimalPaths};
use crate::sim::{Attempt, Played, Sim, Status};
use crate::world::Position;

type Starts<'s> = [(&'s Attempt, &'s Played)];

/// One way to have made the moves so far. There are several only where different moves are spelled alike.
struct Way {
    node: Node,
    position: Position,
    totals: Vec<i64>,
    /// Its last step, among all that were tried.
    step: usize,
}

impl Job<'_> {
    /// The starts are all in play, and have the same totals.
    pub(super) fn solve_preferred(
        &mut self,
        order: &Collation,
        sim: Sim,
        starts: &Starts,
    ) -> Result<Outcome, Limit> {
        let (options, totals) = (Options { bounds: false, ..self.options.clone() }, &starts[0].1.measures);
        let labels = if self.options.verify { None } else { Labels::of(sim, starts[0].1, order)? };
        let world = labels.as_ref().map_or(self.world, |labels| &labels.world);
        let (first, mut job) =
            (self.world.rules.minimize[0], Job::new(world, self.drawn, &options, self.budget));
        let outcome = job.on_graph(Purpose::Solve, starts, |job, graph| {
            let shift = graph.machine.first_measure_shift();
            let past_limit = self.world.limits[first]
                .and_then(|limit| ((limit - totals[first]) as u64 + 1).checked_mul(1 << shift));
            let (keys, mut paths) =
                (start_keys(graph, starts)?.concat(), OptimalPaths::new(graph.machine.width()));
            let began = Instant::now();
            let cost_of = |weight| if labels.is_some() { 1 } else { weight };
            let searched =
                paths.search(graph, &keys, cost_of, past_limit.map_or(u64::MAX, |past| past - 1), job.budget);
            let sites = graph.machine.sites();
            paths.faults.iter().for_each(|&site| job.note_fault(&sites[site]));
            (job.stats.states, job.stats.search_time) = (paths.states(), began.elapsed());
            job.stats.algorithm = "Dijkstra's search, keeping every optimal path".into();
            let game = searched.and_then(|()| match &labels {
                _ if !paths.is_won() => Ok(None),
                Some(labels) => labels.follow(sim, &paths, &first_starts(graph, &paths, starts, order)),
                None => follow(sim, graph, &paths, &first_starts(graph, &paths, starts, order), order),
            });
            match game {
                Ok(Some(game)) => self.conclude(sim, &game.end, &game.totals, game.steps),
                Ok(None) if !paths.is_won() => Ok(Outcome::Unsolvable),
                Ok(None) if graph.machine.tier() == Tier::Simulator => Ok(Outcome::Failed(disagreement())),
                Ok(None) => Err(graph.audit.condemn(world.rules.any_place())),
                Err(limit) => {
                    let unseen = i64::try_from(paths.proven >> shift).unwrap_or(i64::MAX);
                    Ok(Outcome::Stopped { limit, lower_bound: totals[first].saturating_add(unseen) })
                }
            }
        });
        job.faults.iter().for_each(|fault| self.note_fault(fault));
        self.stats = job.stats;
        outcome
    }
}

/// Of the starts from which an optimal path leads, those that are spelled first.
fn first_starts<'s>(
    graph: &StateGraph,
    paths: &OptimalPaths,
    starts: &Starts<'s>,
    order: &Collation,
) -> Vec<(Node, &'s Attempt)> {
    let useful = starts.iter().filter_map(|&(start, played)| {
        let node = paths.node(&graph.machine.pack(&played.position, &played.measures)?)?;
        paths.links(node).next().map(|_| (node, start))
    });
    useful.min_set_by_key(|(_, start)| order.key(&start.spelling))
}

/// Takes the first move that stays on an optimal path, again and again. `None` if the simulator has no such move.
fn follow(
    sim: Sim,
    graph: &StateGraph,
    paths: &OptimalPaths,
    starts: &[(Node, &Attempt)],
    order: &Collation,
) -> Result<Option<Game>, Limit> {
    let (machine, mut tried, mut parents) = (&graph.machine, Steps::default(), Vec::new());
    let mut ways = Vec::new();
    for &(node, start) in starts {
        let Played { position, measures, .. } = crate::replay::played(start).clone();
        ways.push(Way { node, position, totals: measures, step: tried.len() });
        tried.push(0, start);
        parents.push(None);
    }
    while !ways.is_empty() {
        if let Some(way) = ways.iter().find(|way| way.node == OptimalPaths::WIN) {
            let steps: Vec<_> = std::iter::successors(Some(way.step), |&step| parents[step]).collect();
            return Ok(Some(Game {
                steps: tried.select(steps.into_iter().rev()),
                end: way.position.clone(),
                totals: way.totals.clone(),
            }));
        }
        let mut onward = Vec::new();
        for way in &ways {
            for (number, attempt) in sim.attempts(&way.position)?.into_iter().enumerate() {
                let Ok(played) = &attempt.result else { continue };
                let totals: Vec<_> =
                    way.totals.iter().zip(&played.measures).map(|(a, b)| a.saturating_add(*b)).collect();
                let node = machine.pack(&played.position, &totals).and_then(|key| match played.status {
                    Status::Playing => paths.node(&key),
                    Status::Won(_) => Some(OptimalPaths::WIN),
                    Status::Lost(_) => None,
                });
                let weight = machine.weight_of(&played.measures);
                if let Some(link) =
                    paths.links(way.node).find(|link| Some(link.to) == node && link.weight == weight)
                {
                    let next =
                        Way { node: link.to, position: played.position.clone(), totals, step: way.step };
                    onward.push((next, number, attempt));
                }
            }
        }
        let (first, mut seen) = (
            onward.into_iter().min_set_by_key(|(.., attempt)| order.key(&attempt.spelling)),
            FxHashSet::default(),
        );
        ways.clear();
        for (way, number, attempt) in first.into_iter().filter(|(way, ..)| seen.insert(way.node)) {
            parents.push(Some(way.step));
            ways.push(Way { step: tried.len(), ..way });
            tried.push(number, &attempt);
        }
        sim.budget.allow_memory(tried.bytes() + size_of_val(&parents[..]) as u64)?;
    }
    Ok(None)
}
