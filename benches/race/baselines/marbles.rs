//! Baekjoon 15653 (13460 with no limit): the fewest tilts that sink the red marble but not the blue.
//! A state is two cell numbers, and a tilt is two look-ups in a slide table.

use super::{BITMAP_LIMIT, Batch, Bitmap, Table, bfs};

fn solve(rows: &[&[u8]]) -> i64 {
    let (grid, width) = super::framed(rows, b'#', |c| c);
    let open: Vec<usize> = (0..grid.len()).filter(|&at| grid[at] != b'#').collect();
    let mut number = vec![0; grid.len()];
    for (i, &at) in open.iter().enumerate() {
        number[at] = i as u32;
    }
    let find = |c| number[grid.iter().position(|&cell| cell == c).expect("R, B and O")] as u64;
    let (start, hole) = (find(b'R') << 32 | find(b'B'), find(b'O'));

    // Left, up, right, down: where a lone marble stops, and the cell before each cell.
    let (mut stop, mut behind) = (vec![[0u32; 4]; open.len()], vec![[0u32; 4]; open.len()]);
    for (d, step) in [1usize.wrapping_neg(), width.wrapping_neg(), 1, width].into_iter().enumerate() {
        for k in 0..open.len() {
            let i = if d < 2 { k } else { open.len() - 1 - k };
            let (at, ahead) = (open[i], open[i].wrapping_add(step));
            let rests = grid[at] == b'O' || grid[ahead] == b'#';
            stop[i][d] = if rests { i as u32 } else { stop[number[ahead] as usize][d] };
            behind[i][d] = number[at.wrapping_sub(step)];
        }
    }

    let won = |state: u64| state >> 32 == hole;
    let expand = |state: u64, out: &mut Batch| {
        let (red, blue) = ((state >> 32) as usize, state as u32 as usize);
        let (reds, blues) = (stop[red], stop[blue]);
        for d in 0..4 {
            let (mut r, mut b) = (reds[d], blues[d]);
            let legal = b as u64 != hole;
            if r == b {
                let red_leads = (red < blue) == (d < 2);
                *(if red_leads { &mut b } else { &mut r }) = behind[r as usize][d];
            }
            let after = (r as u64) << 32 | b as u64;
            out.push_if(after, legal & (after != state));
        }
    };
    let cells = open.len() as u64;
    if cells * cells <= BITMAP_LIMIT {
        let rank = |state: u64| ((state >> 32) * cells + state as u32 as u64) as usize;
        bfs(start, Bitmap::new(cells * cells, rank), false, won, expand)
    } else {
        bfs(start, Table::new(), false, won, expand)
    }
}

pub fn run(text: &[u8], _count: bool) {
    for rows in super::judge_levels(&super::lines(text)) {
        println!("{}", solve(rows));
    }
}
