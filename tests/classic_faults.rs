//! The mistakes that hand-written solvers of the two founding puzzles are known for.

use carom::Puzzle;

use crate::run::answer;

/// A board's four rotations, and the mirror image of each.
fn symmetries(board: &str) -> Vec<Vec<String>> {
    let mut rows: Vec<String> = board.split('/').map(Into::into).collect();
    let mut all = Vec::new();
    for _ in 0..4 {
        rows = (0..rows[0].len()).map(|col| rows.iter().rev().map(|row| &row[col..=col]).collect()).collect();
        all.extend([rows.clone(), rows.iter().rev().cloned().collect()]);
    }
    all
}

#[track_caller]
fn always(name: &str, board: &str, expected: Option<i64>) {
    let puzzle = Puzzle::shipped(name).unwrap();
    for rows in symmetries(board) {
        let size = if name == "mirrors" {
            rows.len().to_string()
        } else {
            format!("{} {}", rows.len(), rows[0].len())
        };
        let text = format!("{size}\n{}", rows.join("\n"));
        assert_eq!(answer(&puzzle.level(&text).unwrap()), expected, "{text}");
    }
}

#[test]
fn a_costly_turn_does_not_shut_out_a_free_straight_pass() {
    always("mirrors", "#!*/!!*/*#*", Some(1));
    always("mirrors", "..*#.!/.!..!./.#..../..*.!!/!!..../!*.!..", Some(5));
}

#[test]
fn a_marble_at_the_wall_stops_the_one_behind_it() {
    always("marbles", "######/#B..R#/##O###/######", Some(2));
}

#[test]
fn blue_following_red_into_the_hole_loses() {
    always("marbles", "#######/#O.R.B#/#######", None);
    always("marbles", "#######/#B.O.R#/#######", Some(1));
}

#[test]
fn ten_tilts_count_and_eleven_do_not() {
    let eleven = "########/#R####B#/#..#####/##..####/###..###/####..##/#####..#/######O#/########";
    always("marbles", &eleven.replacen("#R####B#/#.", "######B#/#R", 1), Some(10));
    always("marbles", eleven, None);
    always("marbles-unlimited", eleven, Some(11));
}
