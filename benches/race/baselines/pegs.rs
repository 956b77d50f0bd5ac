//! Peg solitaire: the fewest jumps that leave one peg, using no symmetry of the board.
//! A state is one bit a hole. Lines of three holes spaced alike are all tested by the same shifts.

use super::{BITMAP_LIMIT, Batch, Bitmap, Table, bfs};
use std::collections::BTreeMap;

fn solve(rows: &[&[u8]], count: bool) -> i64 {
    let (grid, width) = super::framed(rows, b'#', |c| c);
    let holes: Vec<usize> = (0..grid.len()).filter(|&at| b"o.".contains(&grid[at])).collect();
    assert!(holes.len() < 64, "at most 63 holes");
    let start = (0..holes.len()).map(|i| ((grid[holes[i]] == b'o') as u64) << i).sum();

    // (bits from a line's first hole to its middle, and to its last) -> the first holes of such lines
    let mut lines = BTreeMap::<_, u64>::new();
    for (i, &at) in holes.iter().enumerate() {
        for step in [1, width] {
            if let [Ok(middle), Ok(last)] = [1, 2].map(|k| holes.binary_search(&(at + k * step))) {
                *lines.entry((middle - i, last - i)).or_default() |= 1 << i;
            }
        }
    }
    let lines = Vec::from_iter(lines);

    let won = |pegs: u64| pegs.is_power_of_two();
    let expand = |pegs: u64, out: &mut Batch| {
        for &((middle, last), firsts) in &lines {
            // A peg in the middle and at just one end: the jump flips all three holes.
            let mut jumps = firsts & pegs >> middle & (pegs ^ pegs >> last);
            let flip: u64 = 1 | 1 << middle | 1 << last;
            while jumps != 0 {
                out.push_if(pegs ^ flip << jumps.trailing_zeros(), true);
                jumps &= jumps - 1;
            }
        }
    };
    if 1 << holes.len() <= BITMAP_LIMIT {
        bfs(start, Bitmap::new(1 << holes.len(), |pegs| pegs as usize), count, won, expand)
    } else {
        bfs(start, Table::new(), count, won, expand)
    }
}

pub fn run(text: &[u8], count: bool) {
    for rows in super::paragraphs(&super::lines(text)) {
        println!("{}", solve(rows, count));
    }
}
