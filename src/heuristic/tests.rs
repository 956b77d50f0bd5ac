//! Every pattern collection, on every state of small levels.

use itertools::Itertools;
use petgraph::visit::{EdgeRef, IntoEdges};
use rand::{RngExt, SeedableRng};

use super::matching::assign;
use super::pdb::UNREACHABLE;
use super::{PatternCollection, PdbBuilder, saturated};
use crate::budget::Budget;
use crate::graph::{Scrutiny, StateGraph};
use crate::level::Level;
use crate::search::{Batched, DEAD, Heuristic};
use crate::testing::{
    levels_of, random_puzzle, seeds, shipped_levels, small_budget, start_keys, themed_puzzle, vector_of,
};

/// Checks each edge out of the first so many states: consistency, with 0 at a win, means that no
/// estimate is too high and no dead state alive. Gives how many estimates were positive, and how many dead.
fn check(level: &Level, most_states: usize, most_effort: u64, about: &str) -> Option<(usize, usize)> {
    let budget = Budget::default();
    let graph = &StateGraph::new(vector_of(level), Scrutiny::Sparse);
    let machine = &graph.machine;
    let task = machine.can_be_projected().then(|| machine.task(&budget).ok()).flatten();
    let builder =
        task.as_ref().and_then(|task| PdbBuilder::new(task, machine, &Default::default(), &budget).ok()?);
    let with_variables =
        machine.has_projectable_variables().ok().and_then(|()| machine.task_with_variables(&budget).ok());
    let mut estimates =
        Vec::from_iter(with_variables.as_ref().and_then(|task| saturated(task, machine, &budget).ok()?));
    if let Some(builder) = &builder {
        for collection in
            builder.collections(1).into_iter().filter(|collection| collection.effort <= most_effort)
        {
            let ways = [false, builder.can_match(&collection)].into_iter().dedup();
            let build = |matches| {
                builder.build(&PatternCollection { matches, ..collection.clone() }, None, &budget).ok()
            };
            estimates.extend(ways.filter_map(build));
        }
    }
    estimates.first()?;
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
    let (mut positive, mut dead, shift) = (0, 0, graph.machine.first_measure_shift());
    for estimate in estimates {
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

#[test]
fn bounds_hold_on_themed_random_rule_files() {
    let (mut informed, mut deadly) = (0, 0);
    for seed in seeds(160) {
        let text = themed_puzzle(seed);
        for level in levels_of(&text).unwrap().iter().take(2) {
            let (positive, dead) = check(level, 3000, 5000, &text).unwrap_or_default();
            (informed, deadly) = (informed + usize::from(positive > 0), deadly + usize::from(dead > 0));
        }
    }
    assert!(
        informed * 14 >= seeds(160).count() * 3 && deadly * 28 >= seeds(160).count(),
        "{informed} and {deadly}"
    );
}

#[test]
fn bounds_hold_on_variables_and_cells() {
    let informs = |seed| {
        let text = crate::testing::puzzle_of(&crate::testing::reducible::DIALS, seed);
        check(&levels_of(&text).unwrap()[0], 2000, 0, &text).is_some_and(|(positive, _)| positive > 0)
    };
    assert!(2 * seeds(20).filter(|&seed| informs(seed)).count() > seeds(20).count());
}

#[test]
fn cells_of_two_faces_give_a_bound() {
    let text = "tile floor '.'\ntile gem '*'\nmover hero '@'\nmove walk(d: direction) { step hero toward d }
        when hero enters gem { paint gem as floor }\nwin when no gem\nlevel \"\" \"*..@.*.*\"";
    let (level, budget) = (&levels_of(text).unwrap()[0], Budget::default());
    let machine = vector_of(level);
    let task = machine.task_with_variables(&budget).unwrap();
    let estimate = saturated(&task, &machine, &budget).unwrap().unwrap();
    assert_eq!(estimate.least_of(&start_keys(level, &machine, &budget).unwrap().concat()), 10);
}

#[test]
fn a_product_is_the_projection_of_its_movers() {
    let (_, level) = shipped_levels().into_iter().find(|(name, _)| *name == "eight").unwrap();
    let (machine, budget) = (vector_of(&level), Budget::default());
    let task = machine.task(&budget).unwrap();
    let builder = || PdbBuilder::new(&task, &machine, &Default::default(), &budget).unwrap().unwrap();
    let (by_product, by_program) = (builder(), PdbBuilder { sliders: None, ..builder() });
    assert!(by_product.sliders.is_some());
    for group in [&[0, 1][..], &[2, 4, 7], &[0, 3, 5, 6]] {
        assert_eq!(by_product.table(group, &budget).unwrap(), by_program.table(group, &budget).unwrap());
    }
}

fn assert_holds(rules: &str, rows: &str) {
    let text = format!(
        "tile floor '.'\ntile wall '#'\ntile goal 'g'\ntile ice '~'\nmover hero '@', '=' on ice\nstop at wall
        var n: 0..2 = 0\n{rules}\nminimize cost\nlevel \"\" \"\"\"\n{rows}\n\"\"\""
    );
    let (positive, _) = check(&levels_of(&text).unwrap()[0], usize::MAX / 64, 1 << 16, &text).unwrap();
    assert!(positive > 0);
}

#[test]
fn a_bound_holds_when_movers_change_order() {
    let rules = "movers box '$'\nsink box at ice\nwin when all box at goal\nmove go(d: direction) { step hero toward d }
        move pull(d: direction) cost 1 + d.row { let b = box[hero - d]; step hero toward d else fail; step b toward d }";
    assert_holds(rules, "$.$=.\ng.g~.");
}

#[test]
fn a_bound_holds_when_movers_share_a_cell() {
    let rules = "movers box '$'\nhero pushes box\nghost movers token 't', 'T' on goal
        move go(d: direction) { let here = token[hero]; step hero toward d else fail; if some here { step first(here) toward d } }
        win when all token at goal and hero at cell(0, 3)";
    assert_holds(rules, "T..g\nt###\n@...");
}

#[test]
fn a_bound_holds_when_a_path_not_taken_would_fault() {
    let rules =
        "movers box '$'\nwin when all box at goal\nmove go(d: direction) cost 50 { step hero toward d }
        move shove(b: box, d: direction) {
            step b toward d else fail; if hero at ice { n = sum(z in box: z.col) } else { n = 2 }; pay n
        }";
    assert_holds(rules, "@~.$$\n...gg");
}

#[test]
fn a_matching_is_the_cheapest_of_all_assignments() {
    let (mut random, mut impossible) = (rand_chacha::ChaCha8Rng::seed_from_u64(1), 0);
    for _ in 0..3000 {
        let (goals, most) = (random.random_range(1..=6), [3, 20, 254][random.random_range(0..3)]);
        let movers = random.random_range(1..=goals);
        let mut distance =
            || if random.random_bool(0.3) { UNREACHABLE } else { random.random_range(0..=most) };
        let rows: Vec<Vec<u8>> = (0..movers).map(|_| (0..goals).map(|_| distance()).collect()).collect();
        let total = |choice: Vec<usize>| {
            rows.iter()
                .zip(choice)
                .map(|(row, goal)| (row[goal] != UNREACHABLE).then_some(u32::from(row[goal])))
                .sum::<Option<u32>>()
        };
        let cheapest = (0..goals).permutations(movers).filter_map(total).min();
        assert_eq!(assign(movers, goals, |mover| &rows[mover]), cheapest, "{rows:?}");
        impossible += usize::from(cheapest.is_none());
    }
    assert!((100..1500).contains(&impossible), "{impossible}");
}

#[test]
fn crates_that_can_reach_only_one_goal_are_found_out_by_matching() {
    // The two along the top wall can each reach the one goal there, but not both.
    let rows = [
        "############",
        "#  $  $  . #",
        "#          #",
        "#  $ $ $   #",
        "#   @   $  #",
        "# .. ...   #",
        "#          #",
        "############",
    ];
    let level = &levels_of(&format!("import \"sokoban\"\nlevel \"\" \"\"\"\n{}\n\"\"\"", rows.join("\n")))
        .unwrap()[0];
    let budget = Budget::default();
    let machine = vector_of(level);
    let (task, start) =
        (machine.task(&budget).unwrap(), start_keys(level, &machine, &budget).unwrap().concat());
    let builder = PdbBuilder::new(&task, &machine, &Default::default(), &budget).unwrap().unwrap();
    let is_dead = |matches| {
        let (collection, mut bounds) =
            (PatternCollection { matches, ..builder.collections(1).remove(0) }, Vec::new());
        builder.build(&collection, Some((&start, 0)), &budget).unwrap().estimate(&start, &mut bounds);
        bounds == [DEAD]
    };
    assert_eq!([false, true].map(is_dead), [false, true]);
}
