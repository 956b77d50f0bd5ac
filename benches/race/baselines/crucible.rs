//! Advent of Code 2023, day 17, part 1: the least heat lost from top left to bottom right.
//! A move is one to three steps and then a turn, so a state is (cell, axis of the next move).
//! Dijkstra with a ring of buckets.

const EDGE: u8 = u8::MAX;
const RING: usize = 32; // more than the dearest move, 3 * 9

fn solve(rows: &[&[u8]]) -> i64 {
    let (grid, width) = super::framed(rows, EDGE, |c| c - b'0');
    let (start, goal) = (width + 1, grid.len() - width - 2);
    let mut best = vec![u32::MAX; 2 * grid.len()];
    let mut buckets: [Vec<usize>; RING] = Default::default();
    let mut bucket = Vec::new();
    for state in [2 * start, 2 * start + 1] {
        best[state] = 0;
        buckets[0].push(state);
    }
    let mut loss = 0;
    while let Some(gap) = (0..RING).find(|gap| !buckets[(loss as usize + gap) % RING].is_empty()) {
        loss += gap as u32;
        std::mem::swap(&mut bucket, &mut buckets[loss as usize % RING]);
        // Drop stale entries without branching, so that the cache misses overlap.
        let mut live = 0;
        for i in 0..bucket.len() {
            let state = bucket[i];
            bucket[live] = state;
            live += (best[state] == loss) as usize;
        }
        for &state in &bucket[..live] {
            let (from, axis) = (state / 2, state % 2);
            if from == goal {
                return loss as i64;
            }
            let step = [1, width][axis];
            let (mut better, mut found) = ([(0, 0); 8], 0);
            for step in [step, step.wrapping_neg()] {
                let (mut at, mut total) = (from, loss);
                for _ in 0..3 {
                    at = at.wrapping_add(step);
                    if grid[at] == EDGE {
                        break;
                    }
                    total += grid[at] as u32;
                    let after = 2 * at + 1 - axis;
                    better[found % 8] = (after, total);
                    found += (total < best[after]) as usize;
                }
            }
            for &(after, total) in &better[..found] {
                best[after] = total;
                buckets[total as usize % RING].push(after);
            }
        }
        bucket.clear();
    }
    -1
}

pub fn run(text: &[u8], _count: bool) {
    for rows in super::paragraphs(&super::lines(text)) {
        println!("{}", solve(rows));
    }
}
