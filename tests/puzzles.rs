//! The shipped puzzles, and some that were invented to strain the language.

use carom::{Options, Outcome, Puzzle, Status};

use crate::run::carom;

fn rule_files(folder: &str) -> Vec<String> {
    let entries = std::fs::read_dir(format!("{}/{folder}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let mut files: Vec<_> =
        entries.map(|entry| format!("{folder}/{}", entry.unwrap().file_name().display())).collect();
    files.sort();
    files
}

fn all_files() -> Vec<String> {
    [rule_files("puzzles"), rule_files("tests/invented")].concat()
}

#[test]
fn every_file_in_the_folder_is_shipped() {
    let mut shipped: Vec<_> = Puzzle::shipped_names().map(|name| format!("puzzles/{name}.carom")).collect();
    shipped.sort();
    assert_eq!(shipped, rule_files("puzzles"));
}

#[test]
fn every_puzzle_passes_its_own_tests_without_a_warning() {
    let ran = carom(&format!("test {}", all_files().join(" ")), "");
    assert!(!ran.exits(0).contains("no levels"));
    assert_eq!(ran.err, "");
}

fn examples_under(folder: &std::path::Path) -> Vec<String> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let within = |path: std::path::PathBuf| match path.extension() {
        _ if path.is_dir() => examples_under(&path),
        Some(ending) if ending == "carom" => vec![path.to_str().unwrap().into()],
        _ => Vec::new(),
    };
    paths.flat_map(within).collect()
}

#[test]
fn every_example_passes_its_own_tests_without_a_warning() {
    let files = examples_under(&crate::run::root().join("examples"));
    assert!(files.len() >= 7);
    let ran = crate::run::finish(crate::run::command("test").args(files), b"");
    assert!(!ran.exits(0).contains("no levels"));
    assert_eq!(ran.err, "");
}

#[test]
fn levels_are_written_as_they_are_read() {
    for file in all_files() {
        let puzzle = Puzzle::open(&file).unwrap();
        for level in puzzle.own_levels().map(Result::unwrap) {
            let again = puzzle.level(&level.to_string()).unwrap();
            assert_eq!(again.to_string(), level.to_string(), "{file}");
            let moves = |level: &carom::Level| {
                let moves = level.starts().unwrap().into_iter().flat_map(|start| start.moves().unwrap());
                moves.map(|each| format!("{each}\n{}", each.state())).collect::<Vec<_>>()
            };
            assert_eq!(moves(&again), moves(&level), "{file}");
        }
    }
}

#[test]
fn solutions_replay_and_are_drawn_within_the_width() {
    for file in all_files() {
        for level in Puzzle::open(&file).unwrap().own_levels().take(3).map(Result::unwrap) {
            let Outcome::Solved(solution) = level.solve(&Options::new()).unwrap() else { continue };
            let replayed = level.replay(&solution.to_string()).unwrap();
            assert_eq!(replayed.answer(), solution.answer(), "{file}");
            assert_eq!(replayed.moves().last().unwrap().state().status(), Status::Won, "{file}");
            let picture = solution.picture(60);
            assert!(
                !picture.contains("too large") && picture.lines().all(|line| line.chars().count() <= 60),
                "{file}\n{picture}"
            );
        }
    }
}

/// The moves are given, so that no picture hangs on which optimal solution the search finds.
#[test]
fn pictures() {
    let cases = [
        ("mirrors", "3\n#.!\n**.\n**#", "start[right] shine shine[yes down] shine shine"),
        ("marbles", "4 6\n######\n#R.#B#\n##O..#\n######", "tilt(right) tilt(down)"),
        ("sokoban", "######\n##  ##\n#+ $ #\n#   ##\n#  $.#\n##   #\n######", "rdddrruLdlUruLuurDDldRllU"),
        (
            "ricochet",
            "+-+-+-+\n|R r .|\n+ + + +\n|. .|.|\n+ +-+ +\n|. . B|\n+-+-+-+",
            "send(B, up) send(R, right)",
        ),
        ("fifteen", "1 5 2 3 4 0 6 7 8 9 10 11 12 13 14 15", "5 1"),
        ("rush-hour", "ooooooooooBoAAooBooooooooooooooooooo", "B-1 A+4"),
        ("lights-out", "##.\n#.#\n.##", "press(r0c0) press(r2c2)"),
        ("pegs", "oo.o", "jump(r0c0, right) jump(r0c3, left)"),
    ];
    let draw = |(name, level, moves): (&str, &str, &str)| {
        let solution = Puzzle::shipped(name).unwrap().level(level).unwrap().replay(moves).unwrap();
        format!("{name}\n{}\n", solution.picture(80))
    };
    insta::assert_snapshot!(cases.map(draw).concat());
}

#[test]
fn wide_glyphs_line_up() {
    let rules = "tile 바닥 '.'\ntile 벽 '벽'\ntile 출구 'E'\nmover 사람 '@'\n\
        move 걷기(d: direction) { step 사람 toward d }\nstop at 벽\nwin when 사람 at 출구\nminimize moves";
    let level = Puzzle::parse(rules).unwrap().level("@벽E\n...").unwrap();
    let solution = level.replay("걷기(down) 걷기(right) 걷기(right) 걷기(up)").unwrap();
    assert_eq!(solution.picture(80), " @ 벽  E\n ╰─────╯\n");
}

#[test]
fn a_huge_board_is_clipped_to_the_action_or_left_out() {
    let puzzle = Puzzle::shipped("laser").unwrap();
    let picture = |row: String| {
        let level = puzzle.level(&format!("300 1\n{row:.<300}")).unwrap();
        let Outcome::Solved(solution) = level.solve(&Options::new()).unwrap() else {
            panic!("it is solvable")
        };
        solution.picture(20)
    };
    assert_eq!(picture("C..C".into()), "C──C................\n(rows 0 to 0 and columns 0 to 19 only)\n");
    assert_eq!(picture(format!("C{}C", ".".repeat(200))), "(the board, 1 by 300, is too large to draw)\n");
}
