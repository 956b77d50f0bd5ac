//! Baekjoon 2151: the fewest mirrors that carry light from one door to the other.
//! A mirror can send light either way, so a state is (cell, axis). This is 0-1 BFS with the
//! free moves done as a scan along the beam, and the visited bits kept in the grid itself.

const WALL: u8 = 1;
const DOOR: u8 = 2;
const MIRROR: u8 = 4;
const LIT: [u8; 2] = [8, 16]; // along a row, along a column

fn solve(rows: &[&[u8]]) -> i64 {
    let (mut grid, width) = super::framed(rows, WALL, |c| {
        ((c == b'*') as u8 * WALL) | ((c == b'#') as u8 * DOOR) | ((c == b'!') as u8 * MIRROR)
    });
    let start = grid.iter().position(|&cell| cell == DOOR).expect("a door");
    let (mut layer, mut next) = ([vec![start], vec![start]], [vec![], vec![]]);
    let mut turns = vec![0; width.max(rows.len() + 2)];
    grid[start] = 0;
    let mut mirrors = 0;
    while layer.iter().any(|cells| !cells.is_empty()) {
        for (axis, step) in [1, width].into_iter().enumerate() {
            for from in layer[axis].drain(..) {
                if grid[from] & LIT[axis] != 0 {
                    continue;
                }
                let mut found = 0;
                for step in [step, step.wrapping_neg()] {
                    let mut at = from.wrapping_add(step);
                    while grid[at] & (WALL | DOOR) == 0 {
                        turns[found] = at;
                        found += (grid[at] == MIRROR) as usize;
                        grid[at] |= LIT[axis];
                        at = at.wrapping_add(step);
                    }
                    if grid[at] == DOOR {
                        return mirrors;
                    }
                }
                grid[from] |= LIT[axis];
                next[1 - axis].extend_from_slice(&turns[..found]);
            }
        }
        std::mem::swap(&mut layer, &mut next);
        mirrors += 1;
    }
    -1
}

pub fn run(text: &[u8], _count: bool) {
    for rows in super::judge_levels(&super::lines(text)) {
        println!("{}", solve(rows));
    }
}
