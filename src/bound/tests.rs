//! Every rung, on every state of small levels.

use petgraph::visit::{EdgeRef, IntoEdges};

use super::Ladder;
use crate::budget::Budget;
use crate::compile::{Machine, Purpose, TIE_BITS};
use crate::graph::StateGraph;
use crate::level::Level;
use crate::search::{Batched, DEAD, LowerBound};
use crate::testing::{levels_of, random_puzzle, seeds, shipped_levels, small_budget, start_keys};

/// Checks each edge out of the first so many states: consistency, with 0 at a win, means that no
/// estimate is too high and no dead state alive. Gives how many estimates were positive, and how many dead.
fn check(level: &Level, most_states: usize, most_effort: u64, about: &str) -> Option<(usize, usize)> {
    let budget = Budget::default();
    let graph = &StateGraph::new(Machine::compile(&level.world, &level.drawn, Purpose::Solve, &budget).ok()?);
    let sketch =
        graph.machine.can_be_projected().then(|| graph.machine.sketch(&level.drawn, &budget).ok())??;
    let ladder = Ladder::new(&sketch, &graph.machine, &budget).ok()??;
    let mut states: Vec<_> =
        start_keys(level, &graph.machine, &small_budget())?.iter().map(|key| graph.node(key)).collect();
    let (mut seen, mut edges, mut next) =
        (std::collections::HashSet::<_>::from_iter(states.clone()), Vec::new(), 0);
    while let Some(&state) = states.get(next).filter(|_| next < most_states && edges.len() < 30 * most_states)
    {
        edges.extend(
            graph
                .edges(state)
                .inspect(|edge| states.extend(seen.insert(edge.target()).then_some(edge.target()))),
        );
        next += 1;
    }
    let (mut positive, mut dead, shift) = (0, 0, if graph.machine.breaks_ties() { TIE_BITS } else { 0 });
    for estimate in ladder
        .rungs()
        .iter()
        .filter(|rung| rung.effort <= most_effort)
        .filter_map(|rung| ladder.build(rung, &budget).ok())
    {
        let of = |end: fn(&crate::graph::Edge) -> crate::graph::StateId| {
            let mut estimates = Vec::new();
            estimate.estimate(
                &edges.iter().flat_map(|edge| graph.key(end(edge))).collect::<Vec<_>>(),
                &mut estimates,
            );
            estimates
        };
        for ((edge, before), after) in
            edges.iter().zip(of(|edge| edge.source())).zip(of(|edge| edge.target()))
        {
            let after = if graph.is_won(edge.target()) { 0 } else { after };
            let is_consistent = after == DEAD
                || (before != DEAD && u64::from(before) <= (edge.weight() >> shift) + u64::from(after));
            assert!(
                is_consistent,
                "{before} then {after}, by {}: {about}\n{}",
                estimate.description,
                level.span.text()
            );
            (positive, dead) =
                (positive + usize::from(before > 0 && before != DEAD), dead + usize::from(before == DEAD));
        }
    }
    Some((positive, dead))
}

#[test]
fn bounds_hold_on_the_shipped_puzzles() {
    let mut found = std::collections::BTreeMap::<_, (usize, usize)>::new();
    for (name, level) in shipped_levels() {
        let ((positive, dead), total) =
            (check(&level, 5000, 30_000, name).unwrap_or_default(), found.entry(name).or_default());
        *total = (total.0 + positive, total.1 + dead);
    }
    for name in ["sokoban", "sokoban-pushes", "eight", "fifteen", "ricochet", "pegs"] {
        assert!(found[name].0 > 100, "{name}: {found:?}");
    }
    assert!(found["sokoban"].1 > 100, "{found:?}");
}

#[test]
fn bounds_hold_on_random_rule_files() {
    let mut informed = 0;
    for seed in seeds(150) {
        let text = random_puzzle(seed);
        for level in levels_of(&text).unwrap_or_default().iter().take(2) {
            let (positive, dead) =
                check(level, 300, 5000, &format!("seed {seed}\n{text}")).unwrap_or_default();
            informed += usize::from(positive + dead > 0);
        }
    }
    assert!(informed * 12 >= seeds(150).count(), "only {informed} levels had a bound");
}
