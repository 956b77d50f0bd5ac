//! Maximizing a total that only grows, as a longest path. The total is then no part of a state.
//!
//! The strongly connected components come in reverse topological order (Sharir, 1981), so one pass gives what each can
//! still gain. A gain within a component can be had again and again.

use std::collections::VecDeque;
use std::sync::Arc;

use indexmap::IndexSet;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;
use rustc_hash::FxBuildHasher;

use super::{Job, Outcome, retrace};
use crate::budget::{Budget, Limit};
use crate::compile::Purpose;
use crate::diagnostic::{Diagnostic, Span};
use crate::edges::{Expansion, Scratch};
use crate::graph::StateGraph;
use crate::replay::{Steps, played};
use crate::rules::*;
use crate::search::Batched;
use crate::sim::{Attempt, Played, Sim, Status};
use crate::world::World;

const BATCH: usize = 512;

/// Rules in which the measure to be minimized is the gain, if they maximize a total that nothing else reads.
///
/// Of several ways to one result only the cheapest counts, so there may be no choice but of arguments.
fn of_gains(rules: &Rules) -> Option<Rules> {
    let Some(Expr { kind: ExprKind::Variable(total, None), .. }) = rules.maximized else { return None };
    let (mut gains, shortfall) = (rules.clone(), rules.minimize[0]);
    (gains.measures[shortfall].counts_when, gains.maximized) = (None, None);
    let kept = rules.measures.iter().position(|each| each.total.is_some_and(|kept| kept.variable == total));
    let mut is_fit = kept.is_some() || rules.measures[COST].total.is_none();
    gains.minimize = vec![kept.unwrap_or(COST)];
    gains.measures[gains.minimize[0]].total = None;
    if kept.is_none() {
        gains.moves.iter_mut().for_each(|each| each.cost.kind = ExprKind::Literal(0));
        gains
            .blocks_mut()
            .flatten()
            .for_each(|outer| outer.walk_mut(&mut |stmt| pay_gain(stmt, total, &mut is_fit)));
        is_fit &= rules.moves.iter().all(|each| matches!(each.cost.kind, ExprKind::Literal(_)));
    }
    // A gain keeps a `settle` going, and a payment would not.
    let gains_in =
        |kind: &StmtKind| matches!(kind, StmtKind::Assign(Place::Variable(id, _), _) if *id == total);
    let by_rule = rules.rules.iter().any(|rule| rule.does(gains_in));
    let may_gain = |kind: &StmtKind| {
        gains_in(kind) || (by_rule && matches!(kind, StmtKind::Motion(_) | StmtKind::AtOnce(..)))
    };
    rules
        .walk_stmts(&mut |stmt| is_fit &= !(matches!(stmt.kind, StmtKind::Settle(_)) && stmt.does(may_gain)));
    let chooses =
        |kind: &StmtKind| matches!(kind, StmtKind::Choose(..) | StmtKind::May(_) | StmtKind::RepeatAny(_));
    gains.walk_exprs(&mut |part| is_fit &= part.reads() != Reads::Variable(total));
    is_fit &= !rules
        .blocks()
        .filter(|&block| !std::ptr::eq(block, &rules.at_start))
        .flatten()
        .any(|stmt| stmt.does(chooses));
    (is_fit && rules.measures[gains.minimize[0]].limit.is_none()).then_some(gains)
}

/// `total += n` becomes a payment. It counts as a change, as it did. The rules may have no payment of their own.
fn pay_gain(stmt: &mut Stmt, total: VariableId, is_fit: &mut bool) {
    let made = |kind| Stmt { kind, span: stmt.span.clone() };
    let StmtKind::Assign(Place::Variable(id, _), sum) = &stmt.kind else { return };
    match &sum.kind {
        _ if *id != total => {}
        ExprKind::Binary(Binary::Add, old, gain) if old.reads() == Reads::Variable(total) => {
            let zero = Expr { kind: ExprKind::Literal(0), ..(**gain).clone() };
            let is_none = Expr {
                kind: ExprKind::Binary(Binary::Equal, gain.clone(), zero.into()),
                ty: Type::BOOL,
                span: sum.span.clone(),
            };
            stmt.kind = StmtKind::If(
                is_none,
                Vec::new(),
                vec![made(StmtKind::Pay((**gain).clone())), made(StmtKind::Wait)],
            );
        }
        _ => *is_fit = false,
    }
}

/// The keys of a longest path with the gain so far, or else why there is none.
enum Longest {
    Path(Vec<(Vec<u64>, u64)>),
    Unsolvable,
    Unbounded,
}

/// Each state's key ends with whether it is won.
type States = IndexSet<Vec<u64>, FxBuildHasher>;

fn explore(
    lazy: &StateGraph,
    states: &mut States,
    out: &mut Expansion,
    budget: &Budget,
) -> Result<DiGraph<(), u64>, Limit> {
    let (mut graph, mut scratch, width, mut next) =
        (DiGraph::new(), Scratch::default(), lazy.machine.width(), 0);
    while next < states.len() {
        let batch: Vec<_> = (next..states.len().min(next + BATCH))
            .inspect(|_| next += 1)
            .filter(|&at| states[at][width] == 0)
            .collect();
        out.clear();
        lazy.expand(
            &Vec::from_iter(batch.iter().flat_map(|&at| &states[at][..width]).copied()),
            &mut scratch,
            out,
            budget,
        )?;
        for (edges, is_won) in [(&out.onward, 0), (&out.winning, 1)] {
            for ((key, gain), source) in edges.each(width) {
                let (target, _) = states.insert_full([key, &[is_won]].concat());
                (graph.node_count()..states.len()).for_each(|_| _ = graph.add_node(()));
                graph.add_edge(NodeIndex::new(batch[source as usize]), NodeIndex::new(target), gain);
            }
        }
        let bytes = states.len() * (160 + 8 * width) + 48 * graph.edge_count();
        budget
            .check()
            .and(budget.allow_states(states.len() as u64))
            .and(budget.allow_memory(bytes as u64))?;
        if graph.edge_count() > u32::MAX as usize / 2 {
            return Err(Limit::Memory);
        }
    }
    (graph.node_count()..states.len()).for_each(|_| _ = graph.add_node(()));
    Ok(graph)
}

/// The first so many states are the starts.
fn longest(graph: &DiGraph<(), u64>, states: &States, starts: usize) -> Result<Longest, Limit> {
    let is_won = |node: NodeIndex| states[node.index()].last() == Some(&1);
    let (mut best, mut component) = (vec![None::<u64>; states.len()], vec![usize::MAX; states.len()]);
    for (id, members) in kosaraju_scc(graph).into_iter().enumerate() {
        members.iter().for_each(|node| component[node.index()] = id);
        let (mut most, mut repeats) = (is_won(members[0]).then_some(0), false);
        for edge in members.iter().flat_map(|&node| graph.edges(node)) {
            repeats |= component[edge.target().index()] == id && *edge.weight() > 0;
            let onward = best[edge.target().index()]
                .map(|rest| rest.checked_add(*edge.weight()).filter(|&sum| sum < 1 << 62));
            most = most.max(onward.map(|sum| sum.ok_or(Limit::Cost)).transpose()?);
        }
        if repeats && most.is_some() {
            return Ok(Longest::Unbounded);
        }
        members.iter().for_each(|node| best[node.index()] = most);
    }
    let Some(most) = best[..starts].iter().copied().max().flatten() else { return Ok(Longest::Unsolvable) };
    // Of the paths that gain so much, one with the fewest moves.
    let mut queue: VecDeque<_> =
        (0..starts).filter(|&at| best[at] == Some(most)).map(NodeIndex::new).collect();
    let mut parents = vec![None; states.len()];
    queue.iter().for_each(|&start| parents[start.index()] = Some(start));
    while let Some(node) = queue.pop_front_if(|node| !is_won(*node)) {
        for edge in graph
            .edges(node)
            .filter(|edge| best[edge.target().index()].map(|rest| rest + edge.weight()) == best[node.index()])
        {
            if parents[edge.target().index()].is_none() {
                parents[edge.target().index()] = Some(node);
                queue.push_back(edge.target());
            }
        }
    }
    let back = std::iter::successors(queue.front().copied(), |&node| {
        parents[node.index()].filter(|&parent| parent != node)
    });
    let key = |node: NodeIndex| states[node.index()].split_last().map_or(Vec::new(), |(_, key)| key.to_vec());
    let mut path: Vec<_> = back.map(|node| (key(node), most - best[node.index()].unwrap_or(0))).collect();
    path.reverse();
    Ok(Longest::Path(path))
}

fn unbounded(total: &Span) -> Diagnostic {
    Diagnostic::error(
        "unbounded",
        "Play can go round in a circle and gain each time, so there is no greatest total.",
    )
    .with_label(total, "this can grow for ever")
    .with_help("Add `within N moves`, or have each gain use something up.")
}

impl Job<'_> {
    /// `None` if the rules are not of that form, or if the path that gains most is not one of theirs.
    pub(super) fn solve_longest(
        &mut self,
        sim: Sim,
        starts: &[(&Attempt, &Played)],
    ) -> Result<Option<Outcome>, Limit> {
        let rules = &self.world.rules;
        let pays = rules.blocks().flatten().any(|stmt| stmt.does(|kind| matches!(kind, StmtKind::Pay(_))));
        let is_measure = |total: &Expr| {
            rules
                .measures
                .iter()
                .flat_map(|each| each.total)
                .any(|kept| total.reads() == Reads::Variable(kept.variable))
        };
        let total =
            rules.maximized.as_ref().filter(|total| self.options.bounds && (is_measure(total) || !pays));
        let Some((total, gains)) = total.and_then(|total| Some((total, of_gains(rules)?))) else {
            return Ok(None);
        };
        let ExprKind::Variable(id, _) = total.kind else { return Ok(None) };
        let (first, values) = (self.drawn.globals[id], &self.world.variables[id].values);
        // Those rules take the total for a constant.
        if starts.iter().any(|(_, played)| played.position.globals[id] != first) {
            return Ok(None);
        }
        let can_hold =
            |gain: &u64| first.checked_add_unsigned(*gain).and_then(|sum| values.position(sum)).is_some();
        let world = &World { rules: Arc::new(gains), ..self.world.clone() };
        let mut job = Job::new(world, self.drawn, self.options, self.budget);
        let found = job.on_graph(Purpose::Solve, starts, |job, lazy| {
            let mut states: States =
                super::start_keys(lazy, starts)?.into_iter().map(|key| [key, vec![0]].concat()).collect();
            let (count, mut out) = (
                states.len(),
                Expansion { wants_weights: true, wants_sources: true, ..Expansion::default() },
            );
            let began = crate::host::Instant::now();
            let graph = explore(lazy, &mut states, &mut out, job.budget);
            job.stats.search_time += began.elapsed();
            let sites = lazy.machine.sites();
            out.faults.iter().for_each(|&site| job.note_fault(&sites[site]));
            (job.stats.states, job.stats.algorithm) =
                (states.len() as u64, "a longest path, over the whole graph".into());
            job.ceiling = if let Err(Limit::Size(ceiling, _)) = graph { Some(ceiling) } else { None };
            let graph = graph?;
            Ok(match longest(&graph, &states, count)? {
                Longest::Unbounded if !graph.edge_weights().all(can_hold) => Ok(None),
                Longest::Path(path) => {
                    Ok(retrace::retrace(Sim { world, ..sim }, job.drawn, &lazy.machine, starts, &path)?)
                }
                Longest::Unsolvable => Err(Outcome::Unsolvable),
                Longest::Unbounded => Err(Outcome::Failed(unbounded(&total.span))),
            })
        });
        self.stats = job.stats;
        // A gain that is negative is a fault only here.
        if job.faults.iter().any(|fault| fault.cause == crate::world::Cause::NegativePay)
            && !is_measure(total)
        {
            return Ok(None);
        }
        job.faults.iter().for_each(|fault| self.note_fault(fault));
        match found? {
            Ok(game) => game.map_or(Ok(None), |game| self.conclude_by_playing(sim, game.steps)),
            Err(outcome) => Ok(Some(outcome)),
        }
    }

    /// `None` unless the steps win.
    fn conclude_by_playing(&self, sim: Sim, steps: Steps) -> Result<Option<Outcome>, Limit> {
        let mut now = played(steps.start().expect("a game has a start")).clone();
        for index in steps.indexes() {
            let Some(Ok(next)) =
                sim.attempts(&now.position)?.into_iter().nth(index).map(|attempt| attempt.result)
            else {
                return Ok(None);
            };
            let measures =
                now.measures.iter().zip(&next.measures).map(|(a, b)| a.saturating_add(*b)).collect();
            now = Played { measures, ..next };
        }
        matches!(now.status, Status::Won(_))
            .then(|| self.conclude(sim, &now.position, &now.measures, steps))
            .transpose()
    }
}
