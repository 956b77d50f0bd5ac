//! Each judge puzzle at the largest size that its statement allows. Where it can be, the goal is shut
//! off from an open board, so that the search must visit every state.

use crate::workloads::{Rows, Workload, crucible, random_rows, solve, text, wall_in};

pub const JUDGES: &[Workload] = &[
    solve("judge-mirrors", "mirrors", "-1", || text("50\n", &shut_off(50, b'!', b'*', *b"##"))),
    solve("judge-marbles", "marbles", "-1", marbles),
    solve("judge-marbles-unlimited", "marbles-unlimited", "-1", marbles),
    solve("judge-laser", "laser", "-1", || text("100 100\n", &shut_off(100, b'.', b'*', *b"CC"))),
    solve("judge-keys", "keys", "-1", keys),
    solve("judge-breaker", "breaker", "-1", breaker),
    solve("judge-coins", "coins", "-1", coins),
    solve("judge-flood", "flood", "KAKTUS", flood),
    solve("judge-log", "log", "0", log),
    solve("judge-eight", "eight", "-1", || "2 1 3\n4 5 6\n7 8 0\n".into()),
    solve("judge-crucible", "crucible", "873", || crucible(141, "crucible judge")),
    solve("judge-reindeer", "reindeer", "-1", reindeer),
    solve("judge-blizzard", "blizzard", "-1", blizzard),
];

/// A square with a start at the top left, and a goal behind walls at the bottom right.
fn shut_off(size: usize, floor: u8, wall: u8, [start, goal]: [u8; 2]) -> Rows {
    let (mut rows, last) = (vec![vec![floor; size]; size], size - 1);
    (rows[0][0], rows[last][last], rows[last][last - 1], rows[last - 1][last]) = (start, goal, wall, wall);
    rows
}

fn marbles() -> Vec<u8> {
    let mut rows = random_rows("marbles judge", 10, 10, &[(b'.', 216), (b'#', 40)]);
    wall_in(&mut rows);
    (rows[1][1], rows[4][4], rows[8][8], rows[8][7], rows[7][8]) = (b'R', b'B', b'O', b'#', b'#');
    text("10 10\n", &rows)
}

/// The keys can be picked up in any order.
fn keys() -> Vec<u8> {
    let mut rows = shut_off(50, b'.', b'#', *b"01");
    for (at, key) in (b'a'..=b'f').enumerate() {
        (rows[2][2 + 2 * at], rows[40][2 + 2 * at]) = (key, key.to_ascii_uppercase());
    }
    text("50 50\n", &rows)
}

/// Eleven walls lie before the goal on every path, and only ten may be broken.
fn breaker() -> Vec<u8> {
    let mut rows = random_rows("breaker judge", 1000, 1000, &[(b'0', 206), (b'1', 50)]);
    rows[988..].iter_mut().for_each(|row| row[988..].fill(b'1'));
    (rows[0][0], rows[999][999]) = (b'0', b'0');
    text("1000 1000 10\n", &rows)
}

fn coins() -> Vec<u8> {
    let mut rows = random_rows("coins judge", 20, 20, &[(b'.', 206), (b'#', 50)]);
    wall_in(&mut rows);
    (rows[9][6], rows[10][13]) = (b'o', b'o');
    text("20 20\n", &rows)
}

/// One winding corridor, which the water takes longest to fill.
fn flood() -> Vec<u8> {
    let mut rows = vec![vec![b'.'; 50]; 50];
    for row in (1..50).step_by(2) {
        rows[row].fill(b'X');
        rows[row][if row % 4 == 1 { 49 } else { 0 }] = b'.';
    }
    (rows[0][0], rows[48][25], rows[48][49], rows[49][49]) = (b'*', b'S', b'X', b'D');
    text("50 50\n", &rows)
}

fn log() -> Vec<u8> {
    let mut rows = vec![vec![b'0'; 50]; 50];
    rows[48..].iter_mut().for_each(|row| row[46..].fill(b'1'));
    rows[0][..3].fill(b'B');
    rows[49][47..].fill(b'E');
    text("50\n", &rows)
}

fn reindeer() -> Vec<u8> {
    let mut rows = vec![vec![b'.'; 141]; 141];
    wall_in(&mut rows);
    (rows[139][1], rows[1][139], rows[1][138], rows[2][139]) = (b'S', b'E', b'#', b'#');
    text("", &rows)
}

/// 2,700 blizzards in a valley of 120 by 25. They fill its last row, so nothing gets through.
fn blizzard() -> Vec<u8> {
    let mut rows = random_rows("blizzard judge", 27, 122, &[(b'<', 64), (b'>', 64), (b'^', 64), (b'v', 64)]);
    rows[25].fill(b'>');
    wall_in(&mut rows);
    for row in &mut rows[1..25] {
        (row[1], row[120]) = (b'<', b'>');
    }
    // Steps of 91 are spread over the 24 rows above the last, and never come to one cell twice.
    (0..300).map(|gap| gap * 91 % (24 * 120)).for_each(|cell| rows[1 + cell / 120][1 + cell % 120] = b'.');
    (rows[0][1], rows[26][120]) = (b'.', b'.');
    text("", &rows)
}
