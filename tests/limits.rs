//! Rules and levels that ask for too much end in a limit, and those that are merely large do not.

use crate::run::{Folder, carom_in, with_rules};

const WALK: &str = "tile floor '.'; tile goal 'G'; mover p '@'; win when p at goal
    move walk(d: direction) { step p toward d }\n";
const ENDLESS_SUM: &str = "require sum(a in 0..999999: count(0..999999)) > 0";

/// The limit that `solve` reports.
#[track_caller]
fn limit(more_rules: &str, flags: &str, level: &str) -> serde_json::Value {
    let ran =
        with_rules(&format!("{WALK}{more_rules}"), &format!("solve p.carom - --format json {flags}"), level);
    ran.exits(3);
    ran.json()[0]["limit"].clone()
}

#[test]
fn one_enormous_move_is_held_to_the_memory_limit() {
    for rules in [
        "at start { repeat 1000000000 { put p at p } }",
        "at start { repeat 1000000000 { choose x in [1] } }",
        "at start { repeat 1000000000 { say \"{0..1000}\" } }",
        "at start { choose a in 0..9999; choose b in 0..9999 }",
        "require count(0..9999999) > 0",
        "require count((0..9999) * right + (0..9999) * up) > 0",
    ] {
        assert_eq!(limit(rules, "--max-memory 8M", "@.G"), "memory", "{rules}");
    }
}

#[test]
fn the_board_counts_as_memory_and_drawing_it_as_time() {
    let blank = "input { rows cols; blank rows by cols; places 1 of p; places 1 of goal }";
    assert_eq!(limit(blank, "--max-memory 50M", "15000 15000 0 0 0 1"), "memory");
    assert_eq!(
        limit("input { grid run length }", "--timeout 0.01", &format!("@G|{}", "1000000.|".repeat(200))),
        "time"
    );
}

#[test]
fn work_without_end_is_refused_though_no_limit_is_set() {
    assert_eq!(limit(ENDLESS_SUM, "", "@.G"), "size");
    let crowd = "input { rows cols; blank rows by cols; places 1 of p }; ghost movers q at floor";
    assert_eq!(limit(crowd, "", "1001 1000 0 0"), "size");
}

#[test]
fn every_command_that_loads_a_level_keeps_its_time_limit() {
    let rules = format!("{WALK}{ENDLESS_SUM}\nlevel \"a\" \"@.G\"");
    for command in ["solve", "count", "analyze", "graph", "report -o -", "replay --moves x", "check", "test"]
    {
        let ran = with_rules(&rules, &format!("{command} p.carom --timeout 0.01"), "");
        assert!(format!("{}{}", ran.exits(3), ran.err).contains("the time limit was reached"), "{command}");
    }
}

#[test]
fn a_replay_without_end_is_held_to_the_memory_limit() {
    let call = "replay p.carom - --moves rest×1000000000 --max-memory 8M --format answer";
    let ran = with_rules(&format!("{WALK}move rest {{ wait }}"), call, "@.G");
    assert_eq!(ran.says("memory limit").exits(3), "?\n");
}

#[test]
fn a_long_solution_is_printed_and_replayed_in_little_memory() {
    let folder = Folder::new();
    folder.write("p.carom", WALK);
    folder.write("row.txt", format!("@{}G", ".".repeat(29_999)));
    let run = |call: &str| carom_in(folder.path(), &format!("{call} p.carom row.txt --max-memory 16M"), "");
    assert_eq!(run("solve --format json").json()[0]["solution"], vec!["walk(right)"; 30_000].join(" "));
    assert!(run("solve").exits(0).contains("walk(right)×30000"));
    assert_eq!(run("replay --moves walk(right)×30000 --format answer").exits(0), "30000\n");
}

#[test]
fn the_last_frame_of_a_long_game_is_simulated_again() {
    let rules = format!("{WALK}movers crate '$'; p pushes crate; move rest {{ wait }}");
    let moves = "'rest×5000 walk(right) rest×5000 walk(down) walk(right)'";
    let ran = with_rules(&rules, &format!("replay p.carom - --moves {moves}"), "@$..\n..G.");
    let rows: Vec<_> = ran.exits(0).lines().rev().take(2).collect();
    assert!(rows[0].ends_with("@ .") && rows[1].ends_with("$ ."), "{}", ran.out);
}

#[test]
fn text_from_a_pipe_is_held_to_the_memory_limit() {
    let padded = format!("@G{}", "\n".repeat(8 << 20));
    for call in [
        "solve p.carom -",
        "check p.carom --levels -",
        "generate p.carom --like -",
        "replay sokoban --level 1 --moves-file -",
    ] {
        with_rules(WALK, &format!("{call} --max-memory 12M"), &padded).says("the memory ").exits(3);
    }
}

#[test]
fn work_that_checks_no_budget_is_ended_at_the_memory_limit() {
    let rules = format!("{WALK}move rest {{ {} }}", "wait\n".repeat(150_000));
    with_rules(&rules, "check p.carom --max-memory 12M", "").says("Stopped: the memory limit").exits(3);
}

#[test]
fn levels_that_starve_on_threads_are_answered_as_on_one() {
    let floor = vec![".".repeat(1500); 1500].join("\n");
    let open = format!("@{}G\n", &floor[1..floor.len() - 1]);
    let levels = ["@G\n", &open, "@.G\n", &open, "@..G\n"].join("\n");
    for threads in [1, 5] {
        let call = format!("solve p.carom - --format answer --max-memory 16M --threads {threads}");
        assert_eq!(with_rules(WALK, &call, &levels).exits(0), "1\n2998\n2\n2998\n3\n");
    }
}

#[test]
fn a_long_slide_takes_memory_in_step_with_its_length() {
    let level = format!("@{}G", ".".repeat(20_000));
    let ran =
        with_rules(&WALK.replace("step", "slide"), "solve p.carom - --format json --max-memory 100M", &level);
    assert_eq!(ran.json()[0]["solution"], "walk(right)");
}

#[test]
fn levels_keep_their_order_and_numbers_past_one_batch() {
    let levels = format!("{}@..G\n\n@x", "@G\n\n".repeat(4096));
    let ran = with_rules(WALK, "solve p.carom - --format answer --threads 2", &levels);
    assert_eq!(ran.says("[standard input:8195:2]").exits(2), "1\n".repeat(4096) + "3\n?\n");
}

#[test]
fn a_list_may_stand_on_one_line() {
    let places: String = (0..30_000).map(|index| format!("{} {} ", 1 + index / 300, index % 300)).collect();
    let input = "input { n; blank 101 by 300; places 1 of p; places n of goal }";
    let ran = with_rules(
        &format!("{WALK}{input}"),
        "solve p.carom - --format answer",
        &format!("30000 0 0 {places}"),
    );
    assert_eq!(ran.exits(0), "1\n");
}

#[test]
fn text_that_is_never_closed_is_refused_in_one_pass() {
    with_rules(&format!("{WALK}puzzle \"{}", "\\\"".repeat(50_000)), "check p.carom", "")
        .says("never closed")
        .exits(2);
}

#[test]
fn an_export_that_reaches_a_limit_leaves_the_old_file() {
    let folder = Folder::new();
    folder.write("p.carom", format!("{WALK}move rest {{ wait; say \"{{count(0..9999999)}}\" }}"));
    folder.write("old.dot", "old");
    carom_in(folder.path(), "graph p.carom - -o old.dot --max-memory 50M", "@.G").exits(3);
    assert_eq!((folder.read("old.dot"), folder.path().read_dir().unwrap().count()), ("old".into(), 2));
}

#[test]
fn a_file_larger_than_the_memory_allowed_is_a_limit_whatever_is_selected() {
    let folder = Folder::new();
    folder.write("many.txt", "#@$.#\n\n".repeat(100_000));
    for flags in ["", "--level 5", "--shard 2/3"] {
        let ran = carom_in(
            folder.path(),
            &format!("solve sokoban many.txt --format answer --max-memory 1M {flags}"),
            "",
        );
        assert_eq!(ran.says("none of them is read").exits(3), "?\n");
    }
}

#[cfg(unix)]
#[test]
fn a_rule_file_without_end_is_refused() {
    with_rules("import \"/dev/zero\"", "check p.carom", "").says("too long for a rule file").exits(2);
}

#[test]
fn a_lattice_that_draws_no_cell_is_refused() {
    let ran = with_rules(&format!("{WALK}input {{ lattice }}"), "check p.carom --levels -", "+-+\n|\n+-+");
    ran.says("This board would have no cells").exits(2);
}
