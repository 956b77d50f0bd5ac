//! `carom stress`, on the contestants' programs in `tests/programs`.

use std::process::Command;
use std::sync::OnceLock;

use crate::run::{Folder, Ran, root};

/// The path of a program, which is compiled once.
fn program(name: &str) -> String {
    static BUILT: OnceLock<std::path::PathBuf> = OnceLock::new();
    let folder = BUILT.get_or_init(|| {
        let folder = std::path::PathBuf::from(env!("CARGO_TARGET_TMPDIR"));
        for source in ["corridor.rs", "marbles.rs", "mirrors.rs"] {
            let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
            rustc
                .args(["--edition", "2024", "--out-dir"])
                .arg(&folder)
                .arg(root().join("tests/programs").join(source));
            assert!(rustc.status().unwrap().success());
        }
        folder
    });
    folder.join(name).to_str().unwrap().into()
}

/// No result here may hang on the speed of the machine.
fn stress(folder: &Folder, flags: &str, command: &[&str]) -> Ran {
    let flags: Vec<_> = flags.split(' ').collect();
    folder.carom(&[&["stress", "--total-time", "600"], &flags[..], &["--"], command].concat())
}

/// The counterexample, and its rows and columns. The rules and the right program must agree on it.
fn caught(puzzle: &str, mistake: &str) -> (Ran, usize, usize) {
    let folder = Folder::new();
    let run = stress(&folder, puzzle, &[&program(puzzle), mistake]);
    assert_eq!(run.code, 1, "{}", run.err);
    folder.write("level", &run.out);
    let answer = |arguments: &[&str]| {
        let level = std::fs::File::open(folder.path().join("level")).unwrap();
        String::from_utf8(Command::new(program(puzzle)).args(arguments).stdin(level).output().unwrap().stdout)
            .unwrap()
    };
    let (right, wrong) = (answer(&[]), answer(&[mistake]));
    assert_ne!(right, wrong);
    assert!(
        run.err.contains(&format!("Rules:   {}", right.trim()))
            && run.err.contains(&format!("Program: {wrong}")),
        "{}",
        run.err
    );
    let rows: Vec<_> = run.out.lines().skip(1).map(str::len).collect();
    (run, rows.len(), rows[0])
}

#[test]
fn marking_states_when_queued_is_caught() {
    let (run, rows, _) = caught("mirrors", "marks-when-queued");
    assert!(rows <= 4, "{}", run.out);
    assert!(run.err.contains("Moves:  start["), "{}", run.err);
}

#[test]
fn letting_blue_sink_after_red_is_caught() {
    let (run, rows, cols) = caught("marbles", "blue-sinks-later");
    assert!(rows * cols <= 16, "{}", run.out);
}

#[test]
fn not_stopping_behind_a_marble_at_the_wall_is_caught() {
    let (run, rows, cols) = caught("marbles", "no-stop-at-wall");
    assert!(rows * cols <= 20, "{}", run.out);
}

#[test]
fn one_move_past_a_limit_is_caught() {
    let run =
        stress(&Folder::new(), "marbles --set tilts=2", &[&program("marbles"), "one-tilt-too-many", "2"]);
    assert!(run.code == 1 && run.err.contains("Rules:   -1 (unsolvable)\nProgram: 3\n"), "{}", run.err);
}

#[test]
#[cfg_attr(debug_assertions, ignore = "it solves thousands of levels, which is slow without --release")]
fn allowing_eleven_tilts_is_caught() {
    let (run, ..) = caught("marbles", "one-tilt-too-many");
    assert!(run.err.contains("Rules:   -1 (unsolvable)\nProgram: 11\n"), "{}", run.err);
}

#[test]
fn right_programs_pass() {
    for (flags, name) in [("marbles --set tilts=3 --count 50", "marbles"), ("mirrors --count 50", "mirrors")]
    {
        let run = stress(&Folder::new(), flags, &[&program(name), "none", "3"]);
        assert_eq!((run.code, run.out.as_str()), (0, ""), "{}", run.err);
        assert!(run.err.starts_with("No disagreement on 50 levels: "), "{}", run.err);
    }
}

#[test]
fn a_program_that_cannot_be_run_is_a_bad_call() {
    let run = stress(&Folder::new(), "mirrors", &["echo 1"]);
    assert_eq!((run.code, run.out.as_str()), (2, ""));
    assert!(run.err.contains("`echo 1` can't be run") && run.err.contains("No shell"), "{}", run.err);
}

#[cfg(unix)]
mod unix {
    use super::*;

    #[test]
    fn arguments_reach_the_program_as_they_are() {
        let folder = Folder::new();
        let run = stress(&folder, "mirrors", &["echo", "$HOME", ">", "file"]);
        assert!(run.code == 1 && run.err.contains("Program: $HOME > file\n"), "{}", run.err);
        assert!(!folder.path().join("file").exists());
    }

    #[test]
    fn a_crash_disagrees_even_after_the_right_answer() {
        let script = format!("'{}'; echo oops >&2; exit 7", program("mirrors"));
        let shrunk =
            |threads| stress(&Folder::new(), &format!("mirrors --threads {threads}"), &["sh", "-c", &script]);
        let run = shrunk(1);
        assert!(run.code == 1 && run.out.starts_with("2\n"), "{}", run.out);
        assert!(
            run.err.contains("crashed (exit status: 7)") && run.err.contains("Errors:  oops"),
            "{}",
            run.err
        );
        assert_eq!(run.out, shrunk(3).out);
    }

    #[test]
    fn a_board_that_must_be_square_shrinks_both_ways_at_once() {
        let folder = Folder::new();
        folder.write(
            "square.carom",
            "import \"lights-out\"\ngenerate { rows 3; cols 3; require rows == cols }",
        );
        assert_eq!(stress(&folder, "square.carom", &["true"]).out, ".\n");
    }

    #[test]
    fn a_signal_ends_the_run_unless_it_was_ignored() {
        for (before, signal, code) in [(":", "TERM", 3), ("trap '' HUP", "HUP", 0)] {
            let inner = format!("kill -{signal} $PPID; sleep 0.1; {}", program("mirrors"));
            let script =
                format!("{before}; exec \"$0\" stress mirrors --count 5 --threads 1 -- sh -c \"$1\"");
            let mut shell = Command::new("sh");
            crate::run::finish(shell.args(["-c", &script, env!("CARGO_BIN_EXE_carom"), &inner]), b"")
                .exits(code);
        }
    }

    #[test]
    fn endless_output_is_cut_off() {
        let run = stress(&Folder::new(), "mirrors --timeout 600", &["yes"]);
        assert!(run.code == 1 && run.err.contains("Program: printed without end"), "{}", run.err);
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_time_out_ends_the_program_and_what_it_started() {
        let folder = Folder::new();
        let script = "sleep 60 & near=$!; setsid sleep 60 & echo $$ $near $! >> started; wait";
        let run = stress(&folder, "mirrors --timeout 0.3", &["sh", "-c", script]);
        assert!(run.code == 1 && run.err.contains("Program: timed out after 0.3 s"), "{}", run.err);
        for id in folder.read("started").split_whitespace() {
            let is_gone = || {
                std::fs::read_to_string(format!("/proc/{id}/stat")).map_or(true, |stat| stat.contains(") Z "))
            };
            let is_gone_soon = (0..1000).any(|_| {
                std::thread::sleep(std::time::Duration::from_millis(10));
                is_gone()
            });
            assert!(is_gone_soon, "process {id}");
        }
    }
}

#[test]
fn state_left_over_between_cases_is_caught() {
    let folder = Folder::new();
    let rules = r#"input { once cases as count; n; grid 1 by n }
        output { solved "Case {case}: {moves}"; unsolvable "Case {case}: none" }
        tile floor '.'; tile wall '#'; tile goal 'G' count 1; mover player '@'
        move walk(d: direction) { step player toward d }; stop at wall; win when player at goal"#;
    folder.write("p.carom", rules);
    stress(&folder, "p.carom --count 40", &[&program("corridor")]).says("No disagreement on 40").exits(0);
    stress(&folder, "p.carom --count 40 --cases 1", &[&program("corridor"), "keeps"]).exits(0);
    let run = stress(&folder, "p.carom --count 40", &[&program("corridor"), "keeps"]);
    run.says("not in one run").says("Case 2: 1").says("Case 2: none").exits(1);
    let lines: Vec<_> = run.out.lines().collect();
    assert!(matches!(lines[..], ["2", "3", "@#G" | "G#@", "2", "@G" | "G@"]), "{}", run.out);
}
