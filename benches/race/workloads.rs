//! The levels that are timed. All randomness is SHAKE-128 of a fixed label, so the bytes never change.

use tiny_keccak::{Hasher, Shake};

pub struct Workload {
    pub name: &'static str,
    pub command: &'static str,
    pub puzzle: &'static str,
    pub text: fn() -> Vec<u8>,
    /// What is printed. For several levels, the sum of their lines.
    pub expected: &'static str,
}

type Text = fn() -> Vec<u8>;

pub const fn solve(name: &'static str, puzzle: &'static str, expected: &'static str, text: Text) -> Workload {
    Workload { name, command: "solve", puzzle, text, expected }
}

const fn count(name: &'static str, puzzle: &'static str, expected: &'static str, text: Text) -> Workload {
    Workload { name, command: "count", puzzle, text, expected }
}

/// Each has a special-purpose program to run beside.
pub const RACES: &[Workload] = &[
    solve("mirrors-huge", "mirrors", "907", || mirrors(8000, "mirrors huge")),
    solve("marbles-huge", "marbles-unlimited", "55", || marbles(250, "marbles huge")),
    solve("crucible-huge", "crucible", "18170", || crucible(3000, "crucible huge")),
    count("sokoban-count", "sokoban", "31044107", || SOKOBAN.into()),
    count("rush-hour-count", "rush-hour", "7583277", || rush_hour(600, "rush hour")),
    count("ricochet-count", "ricochet", "14156040", || ricochet(11, "ricochet")),
    count("pegs-count", "pegs", "28249254", || PEGS.into()),
    solve("mirrors-50", "mirrors", "8", || mirrors(50, "mirrors 50")),
    solve("marbles-10", "marbles-unlimited", "7", || MARBLES.into()),
];

/// These take long, and run only when named.
pub const EXTRAS: &[Workload] = &[count("english-board", "pegs", "187636299", || ENGLISH_BOARD.into())];

pub type Rows = Vec<Vec<u8>>;

fn noise(label: &str, length: usize) -> Vec<u8> {
    let (mut shake, mut bytes) = (Shake::v128(), vec![0; length]);
    shake.update(label.as_bytes());
    shake.finalize(&mut bytes);
    bytes
}

/// Each character is drawn with its share out of 256.
pub fn random_rows(label: &str, rows: usize, cols: usize, shares: &[(u8, usize)]) -> Rows {
    let table: Vec<_> = shares.iter().flat_map(|&(character, share)| vec![character; share]).collect();
    let row = |draws: &[u8]| draws.iter().map(|&draw| table[usize::from(draw)]).collect();
    noise(label, rows * cols).chunks(cols).map(row).collect()
}

pub fn text(header: &str, rows: &[Vec<u8>]) -> Vec<u8> {
    [header.as_bytes(), &rows.join(&b'\n'), b"\n"].concat()
}

/// Turns the outermost cells into walls.
pub fn wall_in(rows: &mut [Vec<u8>]) {
    let (last_row, last_col) = (rows.len() - 1, rows[0].len() - 1);
    rows.iter_mut().for_each(|row| (row[0], row[last_col]) = (b'#', b'#'));
    [0, last_row].into_iter().for_each(|row| rows[row].fill(b'#'));
}

/// Doors in opposite corners, each in a patch of mounts so that it is not walled in.
fn mirrors(size: usize, label: &str) -> Vec<u8> {
    let mut rows = random_rows(label, size, size, &[(b'.', 144), (b'!', 80), (b'*', 32)]);
    for row in 0..3 {
        rows[row][..3].fill(b'!');
        rows[size - 1 - row][size - 3..].fill(b'!');
    }
    (rows[0][0], rows[size - 1][size - 1]) = (b'#', b'#');
    text(&format!("{size}\n"), &rows)
}

/// The marbles start near the top left, and the hole is in the bottom right corner.
fn marbles(size: usize, label: &str) -> Vec<u8> {
    let mut rows = random_rows(label, size, size, &[(b'.', 216), (b'#', 40)]);
    wall_in(&mut rows);
    (rows[size / 8][size / 4], rows[size / 4][size / 8], rows[size - 2][size - 2]) = (b'R', b'B', b'O');
    text(&format!("{size} {size}\n"), &rows)
}

pub fn crucible(size: usize, label: &str) -> Vec<u8> {
    let shares: Vec<_> =
        (b'1'..=b'9').map(|digit| (digit, 28 + usize::from(b"3456".contains(&digit)))).collect();
    text("", &random_rows(label, size, size, &shares))
}

/// Boards of 10 to 13 cars dropped at random, and a wall on every fourth.
fn rush_hour(boards: usize, label: &str) -> Vec<u8> {
    let board = |number: usize| {
        let mut draws = noise(&format!("{label} {number}"), 1024).into_iter().map(usize::from);
        let mut board = vec![b'o'; 36];
        board[12..14].fill(b'A');
        if number % 4 == 3 {
            board[18 + draws.next().expect("a draw") % 18] = b'x';
        }
        let mut names = (b'B'..).take(9 + draws.next().expect("a draw") % 4);
        while let (Some(shape), Some(lane), Some(offset)) = (draws.next(), draws.next(), draws.next()) {
            let (length, upright, lane) = (2 + usize::from(shape % 8 < 2), shape % 2 == 1, lane % 6);
            let cells = (offset % (7 - length)..)
                .take(length)
                .map(|at| if upright { 6 * at + lane } else { 6 * lane + at });
            let fits = (upright || lane != 2) && cells.clone().all(|cell| board[cell] == b'o');
            if fits && let Some(name) = names.next() {
                cells.for_each(|cell| board[cell] = name);
            }
        }
        board
    };
    text("", &Rows::from_iter((0..boards).map(board)))
}

/// L-shaped walls as in the board game, the robots in the corners, the target in the last L.
fn ricochet(size: usize, label: &str) -> Vec<u8> {
    let line = |y: usize| match y {
        _ if y.is_multiple_of(2 * size) => "+-".repeat(size) + "+",
        _ if y.is_multiple_of(2) => "+ ".repeat(size) + "+",
        _ => format!("|{}|", vec!["."; size].join(" ")),
    };
    let (mut rows, mut target): (Rows, _) = ((0..=2 * size).map(|y| line(y).into_bytes()).collect(), (0, 0));
    for draws in noise(label, 3 * size).as_chunks::<3>().0 {
        let [row, col, turn] = draws.map(usize::from);
        let (y, x) = (3 + 2 * (row % (size - 2)), 3 + 2 * (col % (size - 2)));
        (rows[y + (turn & 2) - 1][x], rows[y][x + 2 * (turn & 1) - 1], target) = (b'-', b'|', (y, x));
    }
    let far = 2 * size - 1;
    for ((y, x), &mark) in [target, (1, 1), (1, far), (far, 1), (far, far)].into_iter().zip(b"rRGBY") {
        rows[y][x] = mark;
    }
    text("", &rows)
}

const SOKOBAN: &str = "\
#########
#   #   #
# $   $ #
#  #..  #
## ..$ ##
#  .# $ #
# $ @   #
#   #  ##
#########
";

const PEGS: &str = "\
##ooo##
ooooooo
ooo.ooo
ooooooo
##ooo##
##ooo##
";

const ENGLISH_BOARD: &str = "\
##ooo##
##ooo##
ooooooo
ooo.ooo
ooooooo
##ooo##
##ooo##
";

/// Sample 6 of Baekjoon 13460.
const MARBLES: &str = "\
10 10
##########
#R#...##B#
#...#.##.#
#####.##.#
#......#.#
#.######.#
#.#....#.#
#.#.##...#
#O..#....#
##########
";
