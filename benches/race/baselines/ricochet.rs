//! Ricochet Robots: the fewest moves until one of four robots rests on its target.
//! A state is four cell numbers of `BITS` bits: that robot's, then the other three in order.

use super::{Batch, Bitmap, Seen, Table, bfs};
use std::array::from_fn;

/// By direction: the steps to the next wall, and a numbering of the cells that counts up that way.
#[derive(Clone, Copy, Default)]
struct Cell {
    room: [u16; 4],
    along: [u16; 4],
}

struct Level {
    cells: Vec<Cell>,
    steps: [u16; 4],
    robots: Vec<u64>,
    target: u64,
}

fn parse(rows: &[&[u8]]) -> Level {
    let (height, width) = (rows.len() / 2, rows[0].len() / 2);
    let size = height * width;
    assert!(size < 1 << 16, "fewer than 65536 cells");
    let drawn = |line: usize, column: usize| *rows[line].get(column).unwrap_or(&b' ');
    let mark = |cell: u64| drawn(cell as usize / width * 2 + 1, cell as usize % width * 2 + 1);
    let target = (0..size as u64).find(|&cell| mark(cell).is_ascii_lowercase()).expect("a target");
    let mut robots: Vec<u64> = (0..size as u64).filter(|&cell| mark(cell).is_ascii_uppercase()).collect();
    robots.sort_by_key(|&cell| mark(cell) != mark(target).to_ascii_uppercase());
    assert!(robots.len() == 4, "four robots");

    let mut cells = vec![Cell::default(); size];
    for (d, (line, column)) in [(1, 2), (2, 1), (1, 0), (0, 1)].into_iter().enumerate() {
        let mut room = 0; // right, down, left, up
        for along in (0..size).rev() {
            let k = if d < 2 { along } else { size - 1 - along };
            let (r, c) = if d % 2 == 0 { (k / width, k % width) } else { (k % height, k / height) };
            let edge = (along + 1) % [width, height][d % 2] == 0;
            room = if edge || drawn(2 * r + line, 2 * c + column) != b' ' { 0 } else { room + 1 };
            let cell = &mut cells[r * width + c];
            (cell.room[d], cell.along[d]) = (room, along as u16);
        }
    }
    Level { cells, steps: [1, width as i32, -1, -(width as i32)].map(|step| step as u16), robots, target }
}

fn search<const BITS: usize>(level: &Level, seen: impl Seen, count: bool) -> i64 {
    let pack = |own: u64, a: u64, b: u64, c: u64| own | a << BITS | b << (2 * BITS) | c << (3 * BITS);
    let robot = |state: u64, i: usize| state >> (i * BITS) & ((1 << BITS) - 1);
    let expand = |state: u64, out: &mut Batch| {
        let [own, a, b, c] = from_fn(|i| robot(state, i));
        let cells = [own, a, b, c].map(|cell| level.cells[cell as usize]);
        // All sixteen slides at once. For a robot that is behind, the gap wraps round to a large number.
        let (mut free, mut along) = ([0; 16], [0; 32]);
        for k in 0..16 {
            free[k] = cells[k / 4].room[k % 4];
            (along[k], along[k + 16]) = (cells[k / 4].along[k % 4], cells[k / 4].along[k % 4]);
        }
        for other in [4, 8, 12] {
            for k in 0..16 {
                free[k] = free[k].min(along[k + other].wrapping_sub(along[k] + 1));
            }
        }
        let stop =
            |from: u64, k: usize| (from as u16).wrapping_add(free[k].wrapping_mul(level.steps[k % 4])) as u64;
        for (k, &room) in free[..4].iter().enumerate() {
            out.push_if(pack(stop(own, k), a, b, c), room != 0);
        }
        for (i, from, low, high) in [(1, a, b, c), (2, b, a, c), (3, c, a, b)] {
            for (k, &room) in (4 * i..).zip(&free[4 * i..][..4]) {
                let to = stop(from, k);
                out.push_if(pack(own, to.min(low), to.max(low).min(high), to.max(high)), room != 0);
            }
        }
    };
    let start = pack(level.robots[0], level.robots[1], level.robots[2], level.robots[3]);
    bfs(start, seen, count, |state| robot(state, 0) == level.target, expand)
}

pub fn run(text: &[u8], count: bool) {
    for rows in super::paragraphs(&super::lines(text)) {
        let level = parse(rows);
        let answer = match level.cells.len() {
            0..=128 => search::<7>(&level, Bitmap::new(1 << 28, |state| state as usize), count),
            129..=256 => search::<8>(&level, Bitmap::new(1 << 32, |state| state as usize), count),
            _ => search::<16>(&level, Table::new(), count),
        };
        println!("{answer}");
    }
}
