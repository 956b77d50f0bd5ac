//! Each reduction against the plain search, and the search for any solution against both.

use std::time::Duration;

use super::{Options, Outcome, Report, solve};
use crate::compile::{Pass, Tier};
use crate::level::Level;
use crate::testing::reducible::{COLOURS, DIALS, ERRANDS, FUEL, GATES, HAULS, LEVELS, MIRRORS, TUBES};
use crate::testing::{Theme, levels_of, puzzle_of, seeds};

/// The totals of the minimized measures.
fn totals(level: &Level, report: &Report<Outcome>) -> Option<Vec<i64>> {
    assert!(report.faults.iter().all(|fault| !fault.cause.is_internal()), "{:?}", report.faults);
    match &report.outcome {
        Outcome::Solved(solution) => {
            Some(level.world.rules.minimize.iter().map(|&id| solution.totals[id]).collect())
        }
        Outcome::Unsolvable => None,
        other => panic!("{other:?}"),
    }
}

/// The passes must each apply to some of the levels, and not to all.
fn agrees_with_the_plain_search(theme: &Theme, files: u64, executor: Tier, passes: &[Pass]) {
    let (mut applied, mut levels) = (vec![0; passes.len()], 0);
    for seed in seeds(files) {
        let text = puzzle_of(theme, seed);
        let all = levels_of(&text).unwrap_or_else(|error| panic!("{error}"));
        for level in all.into_iter().filter(|level| level.world.board.places() < 640) {
            let is_unguided = seed % 4 > 0 && passes != [Pass::Regions];
            let disabled =
                [Pass::PatternDatabases, Pass::Counting].into_iter().filter(|_| is_unguided).collect();
            let options =
                Options { first_effort: 2, executor: Some(executor), disabled, ..Options::default() };
            let run = |options| solve(&level.world, &level.drawn, &options);
            let (plain, reduced) = (run(Options { bounds: false, ..options.clone() }), run(options.clone()));
            let wanted = totals(&level, &plain);
            assert_eq!(totals(&level, &reduced), wanted, "seed {seed}\n{text}");
            let any = totals(&level, &run(Options { fast: true, ..options }));
            assert!(any.is_some() == wanted.is_some() && any >= wanted, "in a hurry, seed {seed}\n{text}");
            levels += 1;
            for (count, pass) in applied.iter_mut().zip(passes) {
                *count += usize::from(reduced.stats.passes.contains(&pass.name()));
            }
        }
    }
    assert!(applied.iter().all(|&count| count * 24 > levels && count < levels), "{applied:?} of {levels}");
}

#[test]
fn a_better_number_dominates_in_random_rule_files() {
    agrees_with_the_plain_search(&FUEL, 60, Tier::Vector, &[Pass::RankedValues]);
    agrees_with_the_plain_search(&LEVELS, 40, Tier::Vector, &[Pass::RankedValues]);
}

#[test]
fn waiting_is_one_edge_in_random_rule_files() {
    agrees_with_the_plain_search(&GATES, 70, Tier::Vector, &[Pass::Waiting]);
}

#[test]
fn walks_are_worked_out_once_in_random_rule_files() {
    agrees_with_the_plain_search(&ERRANDS, 30, Tier::Vector, &[Pass::Shortcuts]);
}

#[test]
fn a_region_is_one_state_in_random_rule_files() {
    agrees_with_the_plain_search(&HAULS, 50, Tier::Vector, &[Pass::Regions]);
}

#[test]
fn a_large_guided_search_is_the_same_on_any_number_of_threads() {
    let text = "import \"fifteen\"\nlevel \"\" \"\"\"\n14 1 9 6\n4 8 12 5\n7 2 3 0\n10 11 13 15\n\"\"\"";
    let [one, three] = [1, 3].map(|threads| {
        let report = report_on(text, &Options { threads, ..Options::default() });
        let Outcome::Solved(solution) = report.outcome else { panic!("{report:?}") };
        (
            solution.cost,
            Vec::from_iter((0..solution.steps.len()).map(|at| solution.steps.spelling(at).to_owned())),
            report.stats.states,
        )
    });
    assert!(one.0 == 45 && one == three, "{one:?} {three:?}");
}

#[test]
fn columns_are_sorted_in_random_rule_files() {
    agrees_with_the_plain_search(&TUBES, 30, Tier::Scalar, &[Pass::Symmetry, Pass::RecalledPairs]);
}

#[test]
fn mirror_images_are_one_state_in_random_rule_files() {
    agrees_with_the_plain_search(&MIRRORS, 24, Tier::Scalar, &[Pass::Reflections]);
}

#[test]
fn colours_are_sorted_in_random_rule_files() {
    agrees_with_the_plain_search(&COLOURS, 24, Tier::Scalar, &[Pass::Colours]);
}

#[test]
fn variables_give_a_bound_in_random_rule_files() {
    agrees_with_the_plain_search(&DIALS, 16, Tier::Vector, &[Pass::CostPartitioning]);
}

fn report_on(text: &str, options: &Options) -> Report<Outcome> {
    let level = &levels_of(text).unwrap_or_else(|error| panic!("{error}"))[0];
    solve(&level.world, &level.drawn, options)
}

#[test]
fn an_arrow_is_not_its_own_mirror_image() {
    let text = "tile floor '.'\ntile gem '*'\ntile arrow '<' '>' as way: [left, right]\nmover hero '@'
        move walk(d: direction) { step hero toward d }\nstop at arrow where arrow.way != heading
        when hero enters gem { paint gem as floor }\nwin when no gem\nlevel \"\" \"*.<..@..<.*\"";
    let report = report_on(text, &Options { first_effort: 2, moves: false, ..Options::default() });
    assert!(matches!(report.outcome, Outcome::Unsolvable) && report.faults.is_empty(), "{report:?}");
}

#[test]
fn a_generous_limit_on_moves_does_not_keep_a_search_going() {
    let text = "tile floor '.'\ntile wall '#'\ntile goal 'G'\nmover hero '@'\nstop at wall\nwin when hero at goal
        move go(d: direction) { step hero toward d }\nminimize cost\nlimit moves to 1000000000\nlevel \"\" \"@.#G\"";
    let report = report_on(text, &Options { max_states: Some(10), ..Options::default() });
    assert!(matches!(report.outcome, Outcome::Unsolvable), "{report:?}");
}

#[test]
fn a_long_wait_takes_few_states_and_running_out_of_time_is_warned_of() {
    let rules = |end: i64| {
        format!(
            "tile floor '.'\ntile goal 'G'\nmover hero '@'\nvar time: 0..{end} = 0\nafter move {{ time += 1 }}
            move go(d: direction) {{ step hero toward d }}\nstop at goal where time < 1000000
            win when hero at goal\nlevel \"\" \"@..G\""
        )
    };
    let options = Options { first_effort: 2, max_states: Some(40), moves: false, ..Options::default() };
    let report = report_on(&rules(2_000_000), &options);
    assert!(matches!(&report.outcome, Outcome::Solved(solution) if solution.cost == 1_000_001), "{report:?}");
    let report = report_on(&rules(900_000), &options);
    assert!(matches!(report.outcome, Outcome::Unsolvable) && report.faults.len() == 1, "{report:?}");
}

#[test]
fn counting_goals_finds_a_solution_where_there_is_no_bound() {
    let text = format!(
        "tile light '.' '#' as lit: bool\nmove press(c: light) where c.lit {{ c.lit = false }}
        win when no light.lit\nlevel \"\" \"{}\"",
        "#".repeat(28)
    );
    let disabled = [Pass::Symmetry].into_iter().collect();
    let options =
        Options { fast: true, first_effort: 64, max_states: Some(2_000_000), disabled, ..Options::default() };
    let report = report_on(&text, &options);
    let Outcome::Solved(any) = &report.outcome else { panic!("{report:?}") };
    assert!(any.cost == 28 && any.lower_bound.is_some_and(|bound| bound < 28), "{any:?}");
}

#[test]
fn loads_are_packed_from_the_far_end() {
    let rows =
        ["############", "#      #####", "# $ $  .....", "# $@$ $#####", "#      #####", "############"];
    let text = format!("import \"sokoban-pushes\"\nlevel \"\" \"\"\"\n{}#\n\"\"\"", rows.join("#\n"));
    let report = report_on(&text, &Options { fast: true, first_effort: 2, ..Options::default() });
    assert!(matches!(report.outcome, Outcome::Solved(_)) && report.stats.states < 5000, "{report:?}");
    assert!(report.stats.verdicts.contains(&("packing", Ok("the goals are filled in 5 stages".into()))));
}

#[test]
fn time_that_is_left_makes_a_hurried_solution_better() {
    let text = "import \"eight\"\nlevel \"\" \"\"\"\n8 6 7\n2 5 4\n3 0 1\n\"\"\"";
    let timeout = Some(Duration::from_secs(3600));
    let report = report_on(text, &Options { fast: true, first_effort: 16, timeout, ..Options::default() });
    let Outcome::Solved(best) = &report.outcome else { panic!("{report:?}") };
    assert_eq!((best.cost, best.lower_bound), (31, None));
}
