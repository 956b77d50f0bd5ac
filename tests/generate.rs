//! `carom generate`.

use std::collections::BTreeSet;

use carom::{Options, Outcome, Puzzle};

use crate::run::{Folder, Ran};

const MAZE: &str = "tile floor '.'\ntile wall '#'\ntile exit 'E' count 1\nmover walker 'S'
move walk(d: direction) { step walker toward d }\nstop at wall\nwin when walker at exit\nminimize moves\n";

fn run(folder: &Folder, arguments: &str) -> Ran {
    folder.carom(&arguments.split(' ').collect::<Vec<_>>())
}

/// The levels that a call prints, once it has succeeded.
fn generate(folder: &Folder, arguments: &str) -> String {
    let run = run(folder, &format!("generate {arguments} --timeout 600"));
    assert_eq!(run.code, 0, "{arguments}: {}", run.err);
    run.out
}

fn answers(folder: &Folder, puzzle: &str, levels: &str) -> Vec<String> {
    let run = folder.carom_with_input(&["solve", puzzle, "-", "--format", "answer"], levels);
    assert_eq!(run.code, 0, "{levels}{}", run.err);
    run.out.lines().map(String::from).collect()
}

fn numbers(answers: Vec<String>) -> Vec<i64> {
    answers.iter().map(|answer| answer.parse().unwrap()).collect()
}

fn boards(levels: &str) -> Vec<Vec<&str>> {
    levels.split("\n\n").map(|level| level.lines().collect()).collect()
}

fn with_rules(rules: &str) -> Folder {
    let folder = Folder::new();
    folder.write("rules.carom", rules);
    folder
}

#[test]
fn every_shipped_puzzle_gets_valid_solvable_levels() {
    let folder = Folder::new();
    for name in Puzzle::shipped_names() {
        let levels = generate(&folder, &format!("{name} --min-answer 1 --max-states 500 --threads 1"));
        let level = Puzzle::shipped(name).unwrap().level(&levels).unwrap();
        let outcome = level.solve(&Options::new()).unwrap();
        assert!(matches!(outcome, Outcome::Solved(solution) if solution.answer() >= 1), "{name}:\n{levels}");
        let lines: Vec<_> = levels.lines().collect();
        match name {
            "fifteen" | "rush-hour" => assert_eq!(lines.len(), 1, "{levels}"),
            "ricochet" => assert_eq!(lines.len(), lines[0].len(), "{levels}"),
            "crucible" => assert!(!levels.contains('0'), "{levels}"),
            _ => {}
        }
    }
}

#[test]
fn a_seed_gives_the_same_distinct_levels_on_any_number_of_threads() {
    let folder = Folder::new();
    let levels = generate(&folder, "mirrors --count 5 --min-answer 1 --seed 7 --threads 1");
    assert_eq!(levels, generate(&folder, "mirrors --count 5 --min-answer 1 --seed 7 --threads 3"));
    assert_ne!(levels, generate(&folder, "mirrors --count 5 --min-answer 1 --seed 8"));
    assert_eq!(boards(&levels).iter().collect::<BTreeSet<_>>().len(), 5);
}

#[test]
fn answers_stay_in_the_range_asked_for() {
    let folder = with_rules(MAZE);
    let levels = generate(&folder, "rules.carom --count 3 --min-answer 17 --max-answer 18");
    let answers = numbers(answers(&folder, "rules.carom", &levels));
    assert!(answers.len() == 3 && answers.iter().all(|answer| [17, 18].contains(answer)), "{answers:?}");
}

/// How many walks of so many steps lead from `S` to `E`.
fn walks(board: &[&str], (row, col): (usize, usize), steps: usize) -> usize {
    match board.get(row).and_then(|line| line.as_bytes().get(col)) {
        None | Some(b'#') => 0,
        Some(&glyph) if steps == 0 => usize::from(glyph == b'E'),
        _ => [(row.wrapping_sub(1), col), (row + 1, col), (row, col.wrapping_sub(1)), (row, col + 1)]
            .into_iter()
            .map(|next| walks(board, next, steps - 1))
            .sum(),
    }
}

#[test]
fn a_unique_level_has_one_shortest_walk() {
    let levels = generate(&with_rules(MAZE), "rules.carom --count 4 --unique --min-answer 7 --max-answer 7");
    for board in boards(&levels) {
        let start = board.iter().enumerate().find_map(|(row, line)| Some((row, line.find('S')?))).unwrap();
        assert_eq!(walks(&board, start, 7), 1, "{levels}");
    }
}

#[test]
fn every_rule_changes_the_answer() {
    let rules = format!("{MAZE}tile mud '~'\nwhen walker enters mud {{ pay 3 }}\n")
        .replace("minimize moves", "minimize cost");
    let folder = with_rules(&rules);
    let levels = generate(&folder, "rules.carom --count 2 --every-rule --min-answer 1");
    let with = answers(&folder, "rules.carom", &levels);
    for rule in ["stop at wall", "when walker enters mud { pay 3 }"] {
        folder.write("fewer.carom", rules.replace(rule, ""));
        let without = answers(&folder, "fewer.carom", &levels);
        assert!(with.iter().zip(&without).all(|(with, without)| with != without), "{rule}:\n{levels}");
    }
}

#[test]
fn samples_set_the_size_the_border_and_the_counts() {
    let folder = Folder::new();
    let sample = "############\n#@ $    .  #\n#  #  $  . #\n############\n";
    folder.write("sample.xsb", sample);
    let levels = generate(&folder, "sokoban --count 2 --min-answer 1 --like sample.xsb");
    assert!(!levels.contains(sample));
    for board in boards(&levels) {
        assert_eq!((board.len(), board[0], board[3]), (4, "############", "############"), "{levels}");
        assert_eq!(board.concat().matches(['$', '*']).count(), 2, "{levels}");
    }
    folder.write("bad.xsb", "####\n#@$#\n####\n");
    let refused = run(&folder, "generate sokoban --like bad.xsb");
    assert!(refused.code == 2 && refused.err.contains("as many crates as goals"), "{}", refused.err);
}

#[test]
fn pairs_hold_each_level_and_its_answer_and_overwrite_nothing() {
    let folder = Folder::new();
    generate(&folder, "flood --mixed --count 10 --output tests");
    let outputs: Vec<_> = (1..=10).map(|number| folder.read(&format!("tests/{number:02}.out"))).collect();
    let inputs: String = (1..=10).map(|number| folder.read(&format!("tests/{number:02}.in"))).collect();
    assert_eq!(answers(&folder, "flood", &inputs), outputs.concat().lines().collect::<Vec<_>>());
    assert!(
        outputs.iter().any(|output| output == "KAKTUS\n")
            && outputs.iter().any(|output| output != "KAKTUS\n")
    );

    let again = run(&folder, "generate flood --count 10 --seed 1 --output tests");
    assert!(again.code == 2 && again.err.contains("01.in` exists already"), "{}", again.err);
    assert!(inputs.starts_with(&folder.read("tests/01.in")));
}

#[test]
fn a_mixture_has_levels_at_and_just_past_a_limit() {
    let folder = with_rules(&MAZE.replace("minimize moves", "param most = 9\nminimize moves up to most"));
    let levels = generate(&folder, "rules.carom --mixed --count 8");
    let limited = numbers(answers(&folder, "rules.carom", &levels));
    folder.write("free.carom", MAZE);
    let both: Vec<_> = limited.into_iter().zip(numbers(answers(&folder, "free.carom", &levels))).collect();
    assert!([(9, 9), (-1, 10), (-1, -1)].iter().all(|pair| both.contains(pair)), "{both:?}");
}

#[test]
fn running_out_of_time_is_reported_and_what_was_found_is_kept() {
    // Only two such levels exist.
    let folder = with_rules(&format!("{MAZE}generate {{ rows 1; cols 2 }}"));
    let run = run(&folder, "generate rules.carom --count 3 --timeout 2");
    assert_eq!(
        (run.code, boards(&run.out).concat().iter().collect::<BTreeSet<_>>()),
        (3, [&"ES", &"SE"].into())
    );
    assert!(
        run.err.starts_with("Found only 2 of 3 levels: the time limit was reached (--timeout)."),
        "{}",
        run.err
    );
}

#[test]
fn hints_that_no_level_fits_are_refused_with_the_reason() {
    let refused = run(
        &with_rules(&format!("{MAZE}generate {{ rows 2; cols 2; require rows > 2 }}")),
        "generate rules.carom",
    );
    assert_eq!((refused.code, refused.out.as_str()), (2, ""));
    assert!(refused.err.contains("No valid level") && refused.err.contains("rows > 2"), "{}", refused.err);
}

#[test]
fn a_requirement_among_the_hints_binds_generated_levels_only() {
    let folder = with_rules(&format!("{MAZE}generate {{ require walker.row == 0 and rows == cols }}"));
    for board in boards(&generate(&folder, "rules.carom --count 3 --min-answer 1")) {
        assert!(board.len() == board[0].len() && board[0].contains('S'), "{board:?}");
    }
    assert_eq!(answers(&folder, "rules.carom", "...\nS.E\n"), ["2"]);
}

#[test]
fn a_file_of_levels_gets_its_count_and_its_last_line() {
    let folder = with_rules(&format!("{MAZE}input {{ once cases; n; grid n by n; until \"0\" }}"));
    let levels = generate(&folder, "rules.carom --count 3 --min-answer 1");
    assert!(levels.starts_with("3\n") && levels.ends_with("\n0\n"), "{levels}");
    assert_eq!(answers(&folder, "rules.carom", &levels).len(), 3);
}

#[test]
fn a_sliding_puzzle_without_hints_or_levels_is_scrambled_from_its_goal() {
    let shipped = include_str!("../puzzles/fifteen.carom");
    let folder = with_rules(&shipped[..shipped.find("\nlook ").or(shipped.find("\ntest ")).unwrap()]);
    let levels = generate(&folder, "rules.carom --min-answer 4 --max-states 500 --threads 1");
    assert!(numbers(answers(&folder, "rules.carom", &levels))[0] >= 4, "{levels}");
}

#[test]
fn a_promise_of_a_solution_is_kept_and_takes_no_name() {
    let folder =
        with_rules(&format!("{MAZE}param solvable = 3\ngenerate {{ rows solvable; wall 50%; solvable }}"));
    let all = answers(&folder, "rules.carom", &generate(&folder, "rules.carom --mixed --count 20"));
    assert!(all.len() == 20 && !all.contains(&"-1".into()), "{all:?}");
}

#[test]
fn the_amount_of_a_tile_or_a_kind_takes_in_its_glyphs() {
    for things in ["tile coin '1'..'3' as worth", "movers coin '1'..'3' as worth"] {
        let folder = with_rules(&format!("{MAZE}{things}\ngenerate {{ rows 5; cols 5; coin 3; '1' 2 }}"));
        for board in generate(&folder, "rules.carom --count 3").split("\n\n") {
            assert_eq!((board.matches('1').count(), board.matches(['2', '3']).count()), (2, 1), "{board}");
        }
    }
}

#[test]
fn a_grid_may_be_followed_by_places() {
    for lists in
        ["places 1 of walker; places 1 of exit", "places 1 of 'S'", "places 1 of wall; places 1 of wall"]
    {
        let folder = with_rules(&format!("{MAZE}input {{ rows cols; grid rows by cols; {lists} }}"));
        assert_eq!(answers(&folder, "rules.carom", &generate(&folder, "rules.carom --count 3")).len(), 3);
    }
}
