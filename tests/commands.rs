//! The command line's formats, flags and exit codes.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};

use serde_json::json;

use crate::run::{carom, carom_in, command, with_rules};

const ELEVEN_TILTS: &str =
    "9 8\n########\n#R####B#\n#..#####\n##..####\n###..###\n####..##\n#####..#\n######O#\n########\n";
/// No search of this level's states ends soon.
const ENDLESS: &str = "#.#.#.#\n.#.#.#.\n#.#.#.#\n.#.#.#.\n#.#.#.#\n.#.#.#.\n";
const MAZE: &str = include_str!("../src/bin/carom/template.carom");

/// Level N needs N moves.
fn corridors(count: usize) -> String {
    (1..=count).map(|steps| format!("1 {}\n0{}1\n", steps + 1, ".".repeat(steps - 1))).collect()
}

#[test]
fn answers_come_in_order_on_any_number_of_threads() {
    let expected: String = (1..=60).map(|answer| format!("{answer}\n")).collect();
    for threads in [1, 2, 7] {
        assert_eq!(
            carom(&format!("solve keys - --format answer --threads {threads}"), corridors(60)).exits(0),
            expected
        );
    }
}

#[test]
fn levels_can_be_selected_and_sharded() {
    let answers = |flags| carom(&format!("solve keys - --format answer {flags}"), corridors(7));
    assert_eq!(answers("--level 3").exits(0), "3\n");
    assert_eq!(answers("--level 6-9").exits(0), "6\n7\n");
    assert_eq!(answers("--shard 2/3").exits(0), "2\n5\n");
    answers("--level 8").says("The file holds 7 levels").exits(2);
    answers("--level 0").says("levels count from 1").exits(2);
    answers("--shard 4/3").exits(2);
}

#[test]
fn json_tells_the_statuses_apart() {
    let ran = carom("solve keys - --format json", "; easy\n1 2\n01\n1 3\n0#1\n1 2\n0x\n");
    ran.exits(2);
    let fields = |object: &serde_json::Value| {
        json!(["level", "title", "status", "answer", "solution", "lower_bound"].map(|name| &object[name]))
    };
    let expected = [
        json!([1, "easy", "solved", 1, "walk(right)", 1]),
        json!([2, null, "unsolvable", -1, null, null]),
        json!([3, null, "invalid", "?", null, null]),
    ];
    assert_eq!(ran.json().iter().map(fields).collect::<Vec<_>>(), expected);
    assert_eq!((&ran.json()[2]["error"]["line"], &ran.json()[2]["error"]["column"]), (&json!(7), &json!(2)));
    assert_eq!(carom("solve flood - --format json", "1 3\nSXD").json()[0]["answer"], "KAKTUS");
}

#[test]
fn a_limit_is_never_reported_as_unsolvable() {
    let level = "5 8 4\n7 6 1\n2 3 0\n";
    assert_eq!(
        carom("solve eight - --no-bounds --format answer --max-states 50", level).says("at least").exits(3),
        "?\n"
    );
    let ran = carom("solve eight - --no-bounds --format json --max-states 50", level);
    assert_eq!(ran.json()[0]["status"], "limit");
    assert!(ran.json()[0]["lower_bound"].as_i64().unwrap() <= 26);
    assert_eq!(carom("count lights-out - --timeout 0.05", ENDLESS).says("time limit").exits(3), "?\n");
    assert_eq!(carom("count lights-out - --max-memory 2M", ENDLESS).says("memory limit").exits(3), "?\n");
}

#[test]
fn control_characters_in_a_title_are_not_printed_raw() {
    assert!(carom("solve keys -", "; a\u{1b}[2Jb\n1 2\n01").exits(0).starts_with("Level 1: a␛[2Jb\n"));
}

#[test]
fn count_ignores_the_win() {
    assert_eq!(carom("count lights-out -", "..\n..\n\n#..").exits(0), "16\n8\n");
}

#[test]
fn set_changes_a_param() {
    assert_eq!(carom("solve marbles - --format answer", ELEVEN_TILTS).exits(0), "-1\n");
    assert_eq!(carom("solve marbles - --format answer --set tilts=11", ELEVEN_TILTS).exits(0), "11\n");
    carom("solve marbles - --set tilt=11", ELEVEN_TILTS).says("`tilts`").exits(2);
}

#[test]
fn a_redirected_file_is_read_and_an_open_pipe_is_not() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("level");
    fs::write(&path, corridors(2)).unwrap();
    let output = command("solve keys --format answer").stdin(File::open(path).unwrap()).output().unwrap();
    assert_eq!((output.stdout, output.stderr), (b"1\n2\n".into(), Vec::new()));

    let mut child = command("solve keys --format answer --level 1").spawn().unwrap();
    let _still_open = child.stdin.take();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.stdout, b"6\n");
    assert!(String::from_utf8(output.stderr).unwrap().contains("`-` for standard input"));
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let mut child = command("solve keys -").spawn().unwrap();
    drop(child.stdout.take());
    child.stdin.take().unwrap().write_all(corridors(50).as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[cfg(unix)]
#[test]
fn ctrl_c_prints_what_is_proven() {
    let mut child = command("count lights-out - --threads 1").spawn().unwrap();
    child.stdin.take().unwrap().write_all(format!("#\n\n{ENDLESS}\n#").as_bytes()).unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert_eq!(lines.next().unwrap().unwrap(), "2");
    std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(3));
    assert!(String::from_utf8(output.stderr).unwrap().contains("Interrupted"));
}

#[test]
fn slips_in_a_call_are_named() {
    carom("solve marble", "").says("Did you mean `marbles`?").exits(2);
    carom("solve board.txt marbles", "").says("Write `marbles board.txt`").exits(2);
    carom("solve marbles nowhere.txt", "").says("no such file").exits(2);
    carom("play marbles", "").says("needs a terminal").exits(2);
    with_rules(MAZE, "solve p", "").says("write `p.carom`").exits(2);
}

#[test]
fn a_fault_is_warned_of_once() {
    let rules = MAZE.replace("step player toward d", "step player toward d; n += 1") + "var n: 0..1 = 0";
    let ran = with_rules(&rules, "solve p.carom - --format answer", "@...E\n\n@....E");
    assert_eq!((ran.exits(0), ran.err.matches("move-discarded").count()), ("-1\n-1\n", 1));
}

#[test]
fn check_reports_rules_and_levels() {
    assert_eq!(with_rules(MAZE, "check p.carom --levels -", "@E\n\n@.E").exits(0), "p.carom: ok, 2 levels\n");
    let ran = with_rules(&MAZE.replace(".#.\n", ".x.\n"), "check p.carom --format json", "");
    ran.exits(2);
    let found = ["file", "line", "column", "severity", "code"].map(|name| ran.json()[0][name].clone());
    assert_eq!(json!(found), json!(["p.carom", 23, 2, "error", "unknown-glyph"]));
}

#[test]
fn test_shows_what_differs() {
    let rules = MAZE.replace("expect 6", "expect 5")
        + "test \"a step\" \"\"\"\n@.E\n\"\"\" play \"walk(right)\" expect \"\"\"\n@.E\n\"\"\"\n";
    let ran = with_rules(&rules, "test p.carom", "");
    let expected = "ok      a wall blocks the way\nFAILED  a step\n        expected    found\n        @.E         .@E\n\
        FAILED  round the wall\np.carom: 1 of 3 passed\n";
    assert_eq!(ran.says("Expected 5, but the answer is 6").exits(1), expected);
    let too_early = MAZE.replace("play \"walk(right)\"", "play \"walk(right) walk(left)\"");
    with_rules(&too_early, "test p.carom", "").says("Move 1 is illegal").exits(1);
}

#[test]
fn new_never_overwrites() {
    let folder = tempfile::tempdir().unwrap();
    carom_in(&folder, "new maze", "").exits(0);
    carom_in(&folder, "test maze.carom", "").exits(0);
    carom_in(&folder, "new maze.carom --from pegs", "").says("exists already").exits(2);
    assert_eq!(fs::read_to_string(folder.path().join("maze.carom")).unwrap(), MAZE);
    carom_in(&folder, "new mine.carom --from pegs", "").exits(0);
    assert_eq!(
        fs::read_to_string(folder.path().join("mine.carom")).unwrap(),
        carom("show pegs", "").exits(0)
    );
}

#[test]
fn imports_are_found_beside_the_importer() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("in")).unwrap();
    let write = |name, text: &str| fs::write(folder.path().join("in").join(name), text).unwrap();
    write("base.carom", MAZE);
    write("top.carom", "import \"./base.carom\"\nanswer moves * 10");
    write("loop.carom", "import \"../in/loop.carom\"");
    assert_eq!(carom_in(&folder, "solve in/top.carom - --format answer", "@.E").exits(0), "20\n");
    carom_in(&folder, "check in/loop.carom", "").says("cycle").exits(2);
}

#[test]
fn watch_runs_again_when_a_file_changes() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("level");
    fs::write(&path, "1 2\n01").unwrap();
    let mut child = command("solve keys level --format answer --watch").current_dir(&folder).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let first = lines.next();
    fs::write(&path, "1 4\n0..1").unwrap();
    let second = lines.find(|line| line != "?");
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!((first.unwrap(), second.unwrap()), ("1".into(), "3".into()));
}

#[test]
fn list_completions_and_the_manual_cover_the_program() {
    let names: Vec<_> =
        carom("list", "").exits(0).lines().map(|line| line.split(' ').next().unwrap().to_owned()).collect();
    assert_eq!(names, carom::Puzzle::shipped_names().collect::<Vec<_>>());
    assert!(carom("completions bash", "").exits(0).contains("--max-memory"));
    assert!(carom("man solve", "").exits(0).contains(r"\-\-max\-memory"));
}

#[test]
fn an_unsolvable_level_says_which_part_of_the_win_is_never_met() {
    let rules = "tile floor '.'\ntile wall '#'\ntile exit 'E'\ntile lamp 'L'\nmover man '@'\nvar lit: bool = false\n\
                 move walk(d: direction) { step man toward d }\nstop at wall\nwhen man enters lamp { lit = true }\n\
                 win when man at exit and lit\nminimize moves up to 3\n";
    let said = |level| with_rules(rules, "solve p.carom -", level).exits(0).to_string();
    assert!(said("@E#L").ends_with("The level has 2 states.\nNever met: `lit` (p.carom, line 10)\n"));
    assert!(said("@.L.E").ends_with("With no such limit, the answer would be 4.\n"));
    let fatal = with_rules(&format!("{rules}lose when man.col == 2"), "solve p.carom -", "@LE");
    assert!(fatal.exits(0).ends_with("Never met without losing: `man at exit` (p.carom, line 10)\n"));
}

#[test]
fn a_board_of_the_wrong_parity_is_unsolvable_without_a_search() {
    let ran =
        carom("solve fifteen - --format answer --max-states 10", "0 2 1 3 4 5 6 7 8 9 10 11 12 13 14 15");
    assert_eq!(ran.exits(0), "-1\n");
}

#[test]
fn a_misspelt_move_does_not_pass_for_an_illegal_one() {
    let says = MAZE.replace("step player toward d", "step player toward d else fail; say \"go-{d:URDL}\"");
    let cases = [
        (MAZE, "walk(right)", 0),
        (MAZE, "wlak(right)", 1),
        (MAZE, "walk(rigth)", 1),
        (MAZE, "walk", 1),
        (&says, "go-R", 0),
        (&says, "walk(right)", 0),
        (&says, "go-X", 1),
        (&says, "walk(left)", 1),
    ];
    for (rules, moves, code) in cases {
        let rules = &rules[..rules.find("\nlevel ").into_iter().chain(rules.find("\ntest ")).min().unwrap()];
        let ran = with_rules(
            &format!("{rules}\ntest \"t\" \".@#E\" play \"{moves}\" expect illegal"),
            "test p.carom",
            "",
        );
        assert_eq!(
            (ran.code, ran.err.contains("no move is ever spelled so")),
            (code, code == 1),
            "{moves}\n{}",
            ran.err
        );
    }
}
