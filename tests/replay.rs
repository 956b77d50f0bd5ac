//! Reading solutions back.

use carom::Puzzle;

use crate::run::carom;

/// The answer, or the code of the fault and its column.
fn replay(puzzle: &Puzzle, level: &str, moves: &str) -> Result<i64, (&'static str, usize)> {
    let place =
        |error: carom::Error| (error.diagnostics()[0].code(), error.diagnostics()[0].column().unwrap());
    puzzle.level(level).unwrap().replay(moves).map(|solution| solution.answer()).map_err(place)
}

/// A walk along a row, with the moves given.
fn walk(moves: &str, separator: &str) -> Puzzle {
    let rules = "tile floor '.'\ntile exit 'E'\nmover man '@'\nwin when man at exit\nminimize moves\n\
        action go(n) { repeat n { step man toward right else fail } }";
    Puzzle::parse(&format!("{rules}\n{moves}\nseparator \"{separator}\"")).unwrap()
}

#[test]
fn each_way_to_fail_is_told_apart_and_placed() {
    let (marbles, level) = (Puzzle::shipped("marbles").unwrap(), "4 6\n######\n#R.#B#\n##O..#\n######");
    assert_eq!(replay(&marbles, level, "  tilt(right)\n tilt(down) "), Ok(2));
    assert_eq!(replay(&marbles, level, "tilt(right)"), Err(("not-won", 1)));
    assert_eq!(replay(&marbles, level, "tilt(right) tilt(right)"), Err(("illegal-move", 13)));
    assert_eq!(replay(&marbles, level, "tilt(right) tilt(dwon)"), Err(("illegal-move", 13)));
    assert_eq!(replay(&marbles, level, "tilt(right) tilt(down) tilt(up)"), Err(("illegal-move", 24)));
    assert_eq!(replay(&marbles, level, "tilt(down) tilt(left)"), Err(("game-lost", 12)));
    assert_eq!(
        replay(&marbles.with("tilts", 1).unwrap(), level, "tilt(right) tilt(down)"),
        Err(("over-limit", 13))
    );
}

#[test]
fn a_shorter_spelling_is_tried_when_the_longest_leads_nowhere() {
    let puzzle = walk(
        "move a { do go(1); say \"a\" }\nmove ab { do go(2); say \"ab\" }\nmove bc { do go(3); say \"bc\" }",
        "",
    );
    assert_eq!(replay(&puzzle, "@...E", "abc"), Ok(2));
    assert_eq!(replay(&puzzle, "@..E", "aba"), Ok(2));
}

#[test]
fn spellings_may_be_empty_or_hold_spaces() {
    let moves = "move quiet { do go(1); say \"\" }\nmove loud { do go(2); say \"two steps\" }";
    assert_eq!(replay(&walk(moves, " "), "@...E", "two steps"), Ok(3));
    assert_eq!(replay(&walk(moves, ", "), "@...E", ", two steps, "), Ok(3));
    assert_eq!(replay(&walk(moves, ""), "@.E", ""), Ok(2));
}

#[test]
fn a_tie_between_different_results_is_an_error() {
    let puzzle = walk("move far(n: 1..2) { do go(n); say \"x\" }", " ");
    assert_eq!(replay(&puzzle, "@.E", "x"), Err(("ambiguous-move", 1)));
}

#[test]
fn a_separator_parts_numbers_and_a_run_may_be_counted() {
    let puzzle = walk("move far(n: 1..11) { do go(n); say \"{n}\" }", " ");
    assert_eq!(replay(&puzzle, "@.E", "11"), Err(("illegal-move", 1)));
    assert_eq!(replay(&puzzle, "@....E", "1×3 2"), Ok(4));
}

#[test]
fn the_command_exits_with_1_for_moves_that_are_no_solution() {
    let level = "######\n#@ $.#\n######";
    assert_eq!(carom("replay sokoban - --moves rR --format answer", level).exits(0), "2\n");
    assert_eq!(carom("replay sokoban - --moves= --format answer", "####\n#@*#\n####").exits(0), "0\n");
    carom("replay sokoban - --moves ru", level).says("--moves:1:2").says("stop at wall").exits(1);
    carom("replay sokoban --moves r", "").says("--level N").exits(2);
    let ran = carom("replay sokoban-pushes - --moves rR --format json", level);
    assert_eq!(ran.json()[0]["measures"], serde_json::json!({ "moves": 2, "cost": 2, "pushes": 1 }));
}

#[test]
fn explain_names_the_rules_that_fired_and_the_one_that_refused() {
    let ran = carom("replay sokoban - --moves RR --explain", "#####\n#+$ #\n#####");
    let out = ran.exits(1);
    assert!(out.contains("player pushes crate") && out.contains("crate moves right to r1c3"), "{out}");
    let out = carom("replay sokoban - --moves u --explain", "#####\n#+$ #\n#####").out;
    assert!(
        out.lines()
            .any(|line| line.contains("illegal: the way is blocked") && line.ends_with("stop at wall")),
        "{out}"
    );
}
