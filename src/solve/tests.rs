//! The solver against petgraph's own `dijkstra`.

use petgraph::algo::dijkstra;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{EdgeRef, Visitable};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Options, Outcome, Stats, count, solve};
use crate::budget::{Budget, Ceiling, Limit};
use crate::compile::{Pass, Tier};
use crate::graph::{Scrutiny, StateGraph};
use crate::level::Level;
use crate::search::{Batched, Goal, Request, Strategy, Verdict, search};
use crate::testing::{
    levels_of, random_puzzle, seeds, shipped_levels, small_budget, start_keys, themed_puzzle, vector_of,
};
use crate::world::Cause;

fn cheapest_win<G: Batched<NodeId: Eq + std::hash::Hash> + Visitable>(
    graph: G,
    start: G::NodeId,
) -> Option<u64> {
    let costs = dijkstra(graph, start, None, |edge| *edge.weight());
    costs.into_iter().filter(|&(node, _)| graph.is_won(node)).map(|(_, cost)| cost).min()
}

#[test]
fn it_finds_the_cheapest_path_in_random_graphs() {
    let mut solvable = 0;
    for seed in 0..600 {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let weights = [1..=1, 0..=0, 0..=1, 0..=9, 3..=5000, 0..=1 << 40][seed as usize % 6].clone();
        let (mut graph, nodes) = (DiGraph::new(), random.random_range(2..200));
        (0..nodes).for_each(|node| _ = graph.add_node(node > 0 && random.random_bool(0.03)));
        for _ in 0..random.random_range(nodes..4 * nodes) {
            let [from, to] = [(); 2].map(|()| NodeIndex::new(random.random_range(0..nodes)));
            (0..random.random_range(1..3))
                .for_each(|_| _ = graph.add_edge(from, to, random.random_range(weights.clone())));
        }
        let wanted = cheapest_win(&graph, NodeIndex::new(0));
        // Deepening takes a pass for each cost, and a table that forgets can't show that there is no path.
        let deepens = wanted.is_some_and(|cost| cost < 100).then_some(Strategy::IdaStar { from: 0 });
        for strategy in [Strategy::CheapestFirst].into_iter().chain(deepens) {
            let budget = Budget { max_memory: Some(1 << 18), ..Budget::default() };
            match (
                search(&graph, &Request { strategy, ..Request::new(vec![0], Goal::Path, &budget) }).verdict,
                wanted,
            ) {
                (Verdict::Found { cost, path }, Some(wanted)) => {
                    assert_eq!(
                        (cost, &path[0], path[path.len() - 1].1),
                        (wanted, &(vec![0], 0), wanted),
                        "seed {seed}"
                    );
                    for [(from, before), (to, after)] in path.array_windows() {
                        let mut edges = graph.edges_connecting(graph.node(from), graph.node(to));
                        assert!(edges.any(|edge| *edge.weight() == after - before), "seed {seed}");
                    }
                }
                (Verdict::Exhausted, None) => {}
                (found, wanted) => panic!("seed {seed}: {found:?}, but petgraph finds {wanted:?}"),
            }
        }
        solvable += usize::from(wanted.is_some());
    }
    assert!((200..550).contains(&solvable), "{solvable} were solvable");
}

/// With these, even a tiny level is searched with a heuristic.
fn eager() -> Options {
    Options { first_effort: 2, executor: Some(Tier::Vector), ..Options::default() }
}

/// Says whether the level was small enough to compare, and had a solution.
fn agrees_with_petgraph(level: &Level, most_states: u64, about: &str) -> Option<bool> {
    let (world, drawn) = (&level.world, &level.drawn);
    let graph = &StateGraph::new(vector_of(level), Scrutiny::Sparse);
    let starts = start_keys(level, &graph.machine, &small_budget())?;
    let options = Options { max_memory: Some(1 << 23), ..eager() };
    count(world, drawn, &Options { max_states: Some(most_states), ..options.clone() }).outcome.ok()?;
    let cheapest = starts.iter().filter_map(|start| cheapest_win(graph, graph.node(start))).min();
    assert_eq!(graph.limit(), None);
    let wanted = cheapest.map(|cost| (cost >> graph.machine.first_measure_shift()) as i64);
    let wanted =
        wanted.filter(|&cost| world.limits[world.rules.minimize[0]].is_none_or(|limit| cost <= limit));
    let exact = [
        Options { bounds: false, moves: false, ..options.clone() },
        Options { executor: Some(Tier::Scalar), ..options.clone() },
        Options { bounds: false, ..options.clone() },
        Options { verify: most_states <= 2000, ..options.clone() },
        Options {
            free_effort: if level.world.board.places() < 40 { 1 << 16 } else { 1 << 12 },
            ..options.clone()
        },
        Options { prefers_ida_star: wanted.is_some_and(|cost| cost < 12), ..options.clone() },
    ];
    for options in &exact {
        let report = solve(world, drawn, options);
        assert!(report.faults.iter().all(|fault| !fault.cause.is_internal()), "{report:?}: {about}");
        match report.outcome {
            Outcome::Solved(solution) => assert_eq!(Some(solution.cost), wanted, "{about}"),
            Outcome::Unsolvable => assert_eq!(None, wanted, "{about}"),
            Outcome::Stopped { limit: Limit::Memory, .. } => return None,
            other => panic!("{other:?}: {about}"),
        }
    }
    match (solve(world, drawn, &Options { fast: true, ..options }).outcome, wanted) {
        (Outcome::Solved(any), Some(best)) => {
            assert!((any.lower_bound.unwrap_or(any.cost)..=any.cost).contains(&best), "{about}")
        }
        (Outcome::Unsolvable, None) | (Outcome::Stopped { limit: Limit::Memory, .. }, _) => {}
        (other, _) => panic!("in a hurry, {other:?}: {about}"),
    }
    Some(wanted.is_some())
}

#[test]
fn it_agrees_with_petgraph_on_the_shipped_puzzles() {
    let solved = shipped_levels()
        .filter(|(name, level)| agrees_with_petgraph(level, 30_000, name) == Some(true))
        .count();
    assert!(solved >= 40, "only {solved} solutions were compared");
}

#[test]
fn it_agrees_with_petgraph_on_random_rule_files() {
    let mut solved = 0;
    for seed in seeds(150) {
        let text = random_puzzle(seed);
        let agrees =
            |level: &&Level| agrees_with_petgraph(level, 2000, &format!("seed {seed}\n{text}")) == Some(true);
        solved += levels_of(&text).unwrap_or_default().iter().take(2).filter(agrees).count();
    }
    // About one rule file in six gives a level that is small and solvable.
    assert!(solved * 8 >= seeds(150).count(), "only {solved} solutions were compared");
}

#[test]
fn a_range_that_changes_the_answer_is_warned_of_in_random_rule_files() {
    let (options, mut changed) =
        (Options { max_states: Some(3000), max_memory: Some(1 << 23), ..eager() }, 0);
    let answer = |level: &Level| {
        let report = solve(&level.world, &level.drawn, &options);
        match report.outcome {
            Outcome::Solved(solution) => Some((Some(solution.cost), report.faults)),
            Outcome::Unsolvable => Some((None, report.faults)),
            _ => None,
        }
    };
    for seed in seeds(32) {
        let worn = |most: u8| {
            let wear =
                format!("var mover.wear: 0..{most} = 0\nwhen m: mover enters cell {{ m.wear += 1 }}\n");
            levels_of(&(wear + &themed_puzzle(seed))).unwrap_or_default()
        };
        let (tight, wide) = (worn(2), worn(5));
        for ((tight, faults), (wide, _)) in
            tight.iter().zip(&wide).take(2).filter_map(|(a, b)| answer(a).zip(answer(b)))
        {
            assert!(tight == wide || !faults.is_empty(), "seed {seed}");
            changed += usize::from(tight != wide);
        }
    }
    assert!(changed * 14 >= seeds(32).count(), "only {changed} answers changed");
}

/// The answer and the count of a small level, and the states that solving it took.
fn results(level: &Level, options: &Options) -> Option<(Option<i64>, u64, u64)> {
    let options = Options { max_states: Some(20_000), max_memory: Some(1 << 23), ..options.clone() };
    let all = count(&level.world, &level.drawn, &Options { max_states: Some(500), ..options.clone() })
        .outcome
        .ok()?;
    let report = solve(&level.world, &level.drawn, &options);
    assert!(report.faults.iter().all(|fault| !fault.cause.is_internal()), "{report:?}");
    match report.outcome {
        Outcome::Solved(solution) => Some((Some(solution.answer), all, report.stats.states)),
        Outcome::Unsolvable => Some((None, all, report.stats.states)),
        _ => None,
    }
}

#[test]
fn random_rule_files_give_the_same_answers_with_each_pass_off_and_on_each_executor() {
    let off = Pass::ALL.iter().map(|&pass| Options { disabled: [pass].into_iter().collect(), ..eager() });
    let others =
        [None, Some(Tier::Scalar), Some(Tier::Simulator)].map(|executor| Options { executor, ..eager() });
    let (all, mut compared): (Vec<_>, _) = (off.chain(others).collect(), 0);
    for text in seeds(14).flat_map(|seed| [themed_puzzle(seed), random_puzzle(seed)]) {
        let levels = levels_of(&text).unwrap_or_default();
        let Some((level, (answer, states, _))) =
            levels.first().and_then(|level| Some(level).zip(results(level, &eager())))
        else {
            continue;
        };
        for (options, found) in all.iter().filter_map(|options| Some(options).zip(results(level, options))) {
            assert_eq!(
                (found.0, found.1),
                (answer, states),
                "{:?} {:?}\n{text}",
                options.disabled,
                options.executor
            );
            compared += 1;
        }
    }
    assert!(compared * 2 >= all.len() * seeds(14).count(), "only {compared} were compared");
}

#[test]
fn random_games_have_the_answers_of_a_plain_search_on_the_simulator() {
    let answer = |level: &Level, options: Options| {
        let report = solve(&level.world, &level.drawn, &Options { max_states: Some(1500), ..options });
        assert!(report.faults.iter().all(|fault| !fault.cause.is_internal()), "{report:?}");
        match report.outcome {
            Outcome::Solved(solution) => Some(Some(solution.answer)),
            Outcome::Unsolvable => Some(None),
            _ => None,
        }
    };
    let mut solved = 0;
    for text in seeds(60).map(crate::testing::game_puzzle) {
        let Some(level) = &levels_of(&text).unwrap().pop() else { continue };
        let plain = Options { bounds: false, executor: Some(Tier::Simulator), ..Options::default() };
        let Some(wanted) = answer(level, plain) else { continue };
        for executor in [Some(Tier::Vector), Some(Tier::Scalar)] {
            assert_eq!(
                answer(level, Options { executor, ..eager() }).unwrap_or(wanted),
                wanted,
                "{executor:?}\n{text}"
            );
        }
        solved += usize::from(wanted.is_some());
    }
    assert!(solved * 3 >= seeds(60).count(), "only {solved} were solved");
}

#[test]
fn random_rule_files_take_as_many_states_however_their_conditions_are_spelled() {
    let spellings = [
        ("n == 0", "0 == n"),
        ("n == 3", "n in [3]"),
        ("n < 2", "not (n >= 2)"),
        ("n > 0", "1 <= n"),
        (".row == 0", ".row in 0..0"),
        ("no ram", "count(ram) == 0"),
        ("red is gone", "count(red) < 1"),
        ("when flag", "when flag == true"),
        ("where e.lit) == 1", "where e.lit) + 1 == 2"),
        ("all crate at goal", "(no c in crate: not (c at goal))"),
        ("all box at goal", "count(b in box where b not at goal) == 0"),
    ];
    let mut compared = 0;
    for text in seeds(70).flat_map(|seed| [themed_puzzle(seed), random_puzzle(seed)]) {
        let respelt = spellings
            .iter()
            .fold(text.clone(), |text, (old, new)| text.replace(&format!("{old}\n"), &format!("{new}\n")));
        let [levels, others] = [&text, &respelt].map(|text| levels_of(text).unwrap_or_default());
        for (level, other) in levels.iter().zip(&others).take(2).filter(|_| respelt != text) {
            let wanted = results(level, &eager());
            assert_eq!(results(other, &eager()), wanted, "{respelt}");
            compared += usize::from(wanted.is_some());
        }
    }
    assert!(compared * 7 >= seeds(70).count(), "only {compared} were compared");
}

#[test]
fn a_count_guides_the_search_however_it_is_spelled() {
    let states = |win: &str| {
        let rows = ["ooooo", "ooooo", "oo.oo", "ooooo"].join("\n");
        let text = format!(
            "import \"pegs\"\nlet one = 1\noverride win when {win}\nlevel \"\" \"\"\"\n{rows}\n\"\"\""
        );
        let (_, stats) = solved(&text, &eager());
        assert!(stats.passes.contains(&"counting"), "{win}");
        stats.states
    };
    let spellings = [
        "1 == count(peg)",
        "count(peg) < 2",
        "not (count(peg) > one)",
        "count(peg) - 1 == 0",
        "sum(p in peg: 1) in [1]",
    ];
    assert_eq!(spellings.map(states), [states("count(peg) == 1"); 5]);
}

#[test]
fn a_range_that_a_heuristic_takes_for_granted_is_warned_of() {
    let level =
        &levels_of(include_str!("../../tests/unsolvable/range-folded-into-a-dead-end.carom")).unwrap()[0];
    let report = solve(&level.world, &level.drawn, &Options { first_effort: 64, ..Options::default() });
    assert!(matches!(report.outcome, Outcome::Unsolvable) && report.stats.bound.is_some(), "{report:?}");
    assert_eq!(Vec::from_iter(report.faults.iter().map(|fault| fault.cause)), [Cause::Suspect]);
}

#[test]
fn a_heuristic_does_not_hide_a_fault() {
    let text = "tile floor '.'\ntile goal 'G'\nmover ball 'o'\nmovers other 'x'\nvar ball.wear: 0..10 = 0
        move go(m: mover, d: direction) { step m toward d }\nwhen ball enters cell { ball.wear += 1 }
        win when ball at goal\nlevel \"\" \"\"\"\no..........G\n............\nx.x.x.x.x.x.\n\"\"\"";
    let level = &levels_of(text).unwrap()[0];
    let report =
        solve(&level.world, &level.drawn, &Options { max_states: Some(100_000), ..Options::default() });
    assert!(matches!(report.outcome, Outcome::Unsolvable) && report.stats.bound.is_some(), "{report:?}");
    assert_eq!(Vec::from_iter(report.faults.iter().map(|fault| fault.cause)), [Cause::OutOfRange]);
}

#[test]
fn a_level_among_others_is_compiled_in_earnest_only_if_its_search_is_long() {
    let choices = ["A.B.C\n.....\n..D.E\n.....\n.F...", "ABCDE\nF###.\n.####\n#####\n#####"].map(|board| {
        let text = format!(
            "tile floor '.'\ntile wall '#'\nmovers rock 'A'..'F' as name\nstop at wall
            move go(r: rock, d: direction, e: direction, f: direction) {{ slide r toward d; slide r toward e; slide r toward f }}
            win when no rock\nlevel \"\" \"\"\"\n{board}\n\"\"\""
        );
        let level = &levels_of(&text).unwrap()[0];
        let options = |levels| Options { levels, max_states: Some(3000), ..Options::default() };
        let [alone, among] = [1, 2].map(|levels| super::count(&level.world, &level.drawn, &options(levels)));
        assert_eq!(alone.outcome, among.outcome);
        among.stats.executor.1 == "the search is short"
    });
    assert_eq!(choices, [false, true]);
}

#[test]
fn a_solution_found_in_a_hurry_says_that_it_may_not_be_optimal() {
    let level = &levels_of("import \"eight\"\nlevel \"\" \"\"\"\n8 6 7\n2 5 4\n3 0 1\n\"\"\"").unwrap()[0];
    let Outcome::Solved(any) =
        solve(&level.world, &level.drawn, &Options { fast: true, first_effort: 16, ..Options::default() })
            .outcome
    else {
        panic!("this board takes 31 moves");
    };
    assert!(any.lower_bound.is_some_and(|bound| (21..=31).contains(&bound)) && any.cost >= 31, "{any:?}");
    assert_eq!(any.steps.len() as i64, any.cost + 1);
}

#[test]
fn it_agrees_with_petgraph_on_themed_random_rule_files() {
    let (mut solved, mut with_runs, mut reductions) = (0, 0, std::collections::BTreeMap::new());
    for seed in seeds(72) {
        let text = themed_puzzle(seed);
        for level in levels_of(&text).unwrap().into_iter().filter(|level| level.world.board.rows < 10) {
            solved += usize::from(agrees_with_petgraph(&level, 6000, &text) == Some(true));
            let report = solve(&level.world, &level.drawn, &Options { max_states: Some(6000), ..eager() });
            with_runs += usize::from(report.stats.passes.contains(&"forced runs"));
            *reductions.entry(report.stats.reduction).or_insert(0) += 1;
        }
    }
    assert!(solved * 7 >= seeds(72).count() * 3, "only {solved} solutions were compared");
    assert!(with_runs * 8 >= seeds(72).count(), "only {with_runs} had forced runs");
    assert!(
        reductions.len() == 4 && reductions.values().all(|count| count * 24 >= seeds(72).count()),
        "{reductions:?}"
    );
}

fn solved(text: &str, options: &Options) -> (i64, Stats) {
    let level = &levels_of(text).unwrap()[0];
    let report = solve(&level.world, &level.drawn, options);
    let Outcome::Solved(solution) = report.outcome else { panic!("{report:?}") };
    assert_eq!(solution.steps.len() as i64, solution.cost + 1);
    (solution.cost, report.stats)
}

#[test]
fn a_search_that_outgrows_memory_goes_on_by_deepening() {
    let text = "import \"fifteen\"\nlevel \"\" \"\"\"\n0 1 9 7 11 13 5 3 14 12 4 2 8 6 10 15\n\"\"\"";
    let (cost, stats) = solved(text, &Options { max_memory: Some(1 << 20), ..Options::default() });
    assert!(cost == 42 && stats.algorithm.contains("deepening"), "{cost} by {stats:?}");
}

#[test]
fn only_the_first_arrival_counts_where_what_spreads_only_hinders() {
    let (mut pruned, mut whole) = (0, 0);
    let spreading = seeds(1600).map(themed_puzzle).filter(|text| text.contains("tile fire"));
    for text in spreading.map(|text| text.replace("minimize cost", "minimize moves")) {
        for level in levels_of(&text).unwrap() {
            let [with, without] = [true, false].map(|bounds| {
                let report = solve(&level.world, &level.drawn, &Options { bounds, ..Options::default() });
                let cost = match report.outcome {
                    Outcome::Solved(solution) => Some(solution.cost),
                    Outcome::Unsolvable => None,
                    other => panic!("{other:?} of {text}"),
                };
                (cost, report.stats.passes.contains(&"dominance"))
            });
            assert_eq!(with.0, without.0, "{text}");
            *if with.1 { &mut pruned } else { &mut whole } += 1;
        }
    }
    assert!(pruned * 20 > whole && whole > pruned, "{pruned} were pruned, and {whole} not");
}

#[test]
fn commuting_moves_are_made_in_one_order() {
    let text = format!("import \"lights-out\"\nlevel \"\" \"\"\"\n{}\"\"\"", "########\n".repeat(8));
    let (cost, stats) = solved(&text, &Options::default());
    assert!(cost == 40 && stats.states < 100_000, "{cost} by {stats:?}");
}

#[test]
fn moves_do_not_commute_where_a_win_asks_who_has_moved() {
    let text =
        "board 4 ways wrapped\ntile light '.' '#' as lit: bool\ntile floor '_'\nmover hero '@' on floor
        move press(c: light) { c.lit = not c.lit }
        move pace { step hero toward down; first(light).lit = not first(light).lit }
        win when no light.lit and hero has moved\nlevel \"\" \"@####\"";
    assert_eq!(solved(text, &Options { first_effort: 2, ..Options::default() }).0, 4);
}

fn assert_too_dear(text: &str) {
    let level = &levels_of(text).unwrap()[0];
    let options = Options { first_effort: 2, moves: false, ..Options::default() };
    let outcome = solve(&level.world, &level.drawn, &options).outcome;
    assert!(matches!(outcome, Outcome::Stopped { limit: Limit::Cost, .. }), "{outcome:?}");
}

#[test]
fn a_bound_does_not_hide_a_total_that_is_too_large() {
    assert_too_dear(
        "tile floor '.'\ntile goal 'G'\nmover hero '@'\nmover other 'a'\nwin when hero at goal
        move go(d: direction) cost 1 { step hero toward d }\nwhen hero enters goal { pay 2000000000 }
        move idle(d: direction) cost 1 { step other toward d }
        minimize cost then moves\nlevel \"\" \"..a@.......G\"",
    );
}

#[test]
fn a_long_walk_does_not_carry_into_the_first_measure() {
    // Sixteen moves pay 2^32.
    assert_too_dear(&format!(
        "import \"sokoban-pushes\"\nafter move {{ pay 268435456 }}
        override minimize pushes then cost\nlevel \"\" \"#@{}$.#\"",
        " ".repeat(15)
    ));
}

#[test]
fn a_win_inside_a_repeat_outlasts_the_search_for_forced_runs() {
    let text = format!(
        "tile floor '.'\ntile goal 'G'\nmover hero '@'\nmove dash {{ repeat 2 {{ step hero toward right }} }}
        when hero enters goal {{ win }}\nlevel \"\" \"\"\"\n@..G{}\n{}\"\"\"",
        ".".repeat(126),
        format!("{}\n", ".".repeat(130)).repeat(129)
    );
    assert_eq!(solved(&text, &Options::default()).0, 2);
}

#[test]
fn a_move_that_would_take_for_ever_is_a_limit() {
    let text = "tile floor '.'\nmover hero '@'\nvar n: 0..2 = 0\nwin when n == 2
        move go { repeat 1000000000000 { n = 1 - n } }\nlevel \"\" \"@.\"";
    let level = &levels_of(text).unwrap()[0];
    let outcome = solve(&level.world, &level.drawn, &eager()).outcome;
    assert!(matches!(outcome, Outcome::Stopped { limit: Limit::Size(Ceiling::Steps, _), .. }), "{outcome:?}");
}
