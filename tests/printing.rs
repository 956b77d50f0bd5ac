//! `output` and `prefer`.

use carom::{Options, Outcome, Puzzle, State, Status};
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use crate::run::{carom, with_rules};

const ROOM: &str = "tile floor '.'; tile wall '#'; tile mud '%'; tile goal 'G'; mover player '@'
    stop at wall; win when player at goal; separator \"\"\n";
const WALK: &str = "move walk(d: direction) { step player toward d; say \"{d:URDL}\" }\n";

#[test]
fn the_output_has_cases_measures_moves_and_boards() {
    let output = r#"tally wades when player at mud
        output {
          solved "Case {case}: {answer}, {wades}", "{if moves > 1 then solution else "short"}", each move "{moves}. {move}", board
          unsolvable "Case {case}:\n{cols} wide"
          between "--", ""
        }"#;
    let solve = |flags: &str| {
        with_rules(
            &format!("{ROOM}{WALK}{output}"),
            &format!("solve p.carom - {flags}"),
            "@%G\n\n@#G\n\n@@\n\nG@",
        )
    };
    let last = "Case 4: 1, 0\nshort\n1. L\n@.\n";
    assert_eq!(
        solve("--format answer").exits(2),
        format!("Case 1: 2, 1\nRR\n1. R\n2. R\n.%@\n--\n\nCase 2:\n3 wide\n--\n\n?\n--\n\n{last}")
    );
    assert_eq!(solve("--format answer --level 4").exits(0), last);
    assert_eq!(solve("--format json --level 1").json()[0]["answer"], 2);
}

/// The first in alphabetical order of the ways to win with so many moves.
fn first_win(state: &State, moves: i64) -> Option<Vec<String>> {
    if moves == 0 {
        return (state.status() == Status::Won).then(Vec::new);
    }
    let onward = state.moves().unwrap().into_iter();
    onward
        .filter_map(|each| Some([vec![each.to_string()], first_win(each.state(), moves - 1)?].concat()))
        .min()
}

#[test]
fn the_preferred_solution_is_the_first_of_all_optimal_ones() {
    let moves = [
        WALK,
        "move walk(d: direction) { step player toward d }\n",
        "move walk(d: direction) { step player toward d; say if player at mud then \"a\" else \"{d:URDL}\" }\n",
        "move walk(d: direction) { step player toward d; say \"{d:xyxy}\" }\n",
        "move walk { choose d in direction; slide player toward d }\nrest on mud\n",
    ];
    let (mut rng, mut solved) = (ChaCha8Rng::seed_from_u64(1), 0);
    for moves in moves {
        let puzzle =
            Puzzle::parse(&format!("{ROOM}{moves}prefer alphabetical order\nlimit moves to 5")).unwrap();
        let plain = Puzzle::parse(&format!("{ROOM}{moves}limit moves to 5")).unwrap();
        for _ in 0..25 {
            let mut cells: Vec<_> = "@G#%%..........#".chars().collect();
            cells.shuffle(&mut rng);
            let text: String = cells.chunks(4).flat_map(|row| row.iter().chain(&['\n'])).collect();
            let (level, answer) =
                (puzzle.level(&text).unwrap(), crate::run::answer(&plain.level(&text).unwrap()));
            let expected =
                answer.map(|answer| first_win(&level.starts().unwrap()[0], answer).unwrap().concat());
            let found = match level.solve(&Options::new()).unwrap() {
                Outcome::Solved(solution) => Some(solution.to_string()),
                _ => None,
            };
            solved += usize::from(found.is_some());
            assert_eq!(found, expected, "{moves}\n{text}");
        }
    }
    assert!(solved > 80);
}

#[test]
fn an_order_of_letters_and_free_moves() {
    let solution = |more: &str, level: &str| {
        let rules = format!("{ROOM}{more}\noutput {{ solved \"{{solution}}\" }}");
        with_rules(&rules, "solve p.carom - --format answer", level).exits(0).to_owned()
    };
    assert_eq!(solution(&format!("{WALK}prefer order \"RD\""), "@..\n..G"), "RRD\n");
    let free = format!("{WALK}tally wades when player at mud\nminimize wades\nprefer alphabetical order");
    assert_eq!(solution(&free, "@..\n%..\n..G"), "RDDR\n");
}

#[test]
fn a_long_path_is_printed_whole_and_replays() {
    let level = format!("3 3000\nA{0}\n{1}.\nB{0}\n", ".".repeat(2999), "#".repeat(2999));
    let path = format!("{}DD{}", "R".repeat(2999), "L".repeat(2999));
    let solve = |flags| carom(&format!("solve examples/judges/labyrinth-path.carom - {flags}"), &level);
    assert_eq!(solve("--format answer").exits(0), format!("YES\n6000\n{path}\n"));
    let rules = std::fs::read_to_string("examples/judges/labyrinth-path.carom").unwrap();
    let puzzle = Puzzle::parse(&rules.replace("prefer alphabetical order", "")).unwrap();
    let Outcome::Solved(solution) = puzzle.level(&level).unwrap().solve(&Options::new()).unwrap() else {
        panic!("it is solvable")
    };
    assert_eq!(solution.to_string(), path);
    assert_eq!(solution.moves().last().unwrap().state().status(), Status::Won);
}
