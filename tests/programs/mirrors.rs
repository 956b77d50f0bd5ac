//! A contestant's solution to `mirrors`, by 0-1 breadth-first search. An argument names a mistake for it to make.

use std::collections::{HashMap, VecDeque};

const STEPS: [(isize, isize); 4] = [(-1, 0), (0, 1), (1, 0), (0, -1)];

fn main() {
    let marks_when_queued = std::env::args().nth(1).is_some_and(|mistake| mistake == "marks-when-queued");
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let rows: Vec<_> = input.split_whitespace().skip(1).map(str::as_bytes).collect();
    let glyph = |(row, col): (isize, isize)| {
        *rows.get(row as usize).and_then(|row| row.get(col as usize)).unwrap_or(&b'*')
    };
    let size = rows.len() as isize;
    let doors: Vec<_> =
        (0..size * size).map(|at| (at / size, at % size)).filter(|&at| glyph(at) == b'#').collect();

    let mut queue: VecDeque<_> = (0..4).map(|way| (0, doors[0], way)).collect();
    let mut best: HashMap<_, _> = (0..4).map(|way| ((doors[0], way), 0)).collect();
    while let Some((mirrors, at, way)) = queue.pop_front() {
        if at == doors[1] {
            return println!("{mirrors}");
        }
        let next = (at.0 + STEPS[way].0, at.1 + STEPS[way].1);
        let ways = match glyph(next) {
            b'*' => vec![],
            b'!' => vec![(way, 0), ((way + 1) % 4, 1), ((way + 3) % 4, 1)],
            _ => vec![(way, 0)],
        };
        for (way, more) in ways {
            if best.get(&(next, way)).is_none_or(|&known| !marks_when_queued && mirrors + more < known) {
                best.insert((next, way), mirrors + more);
                if more == 0 {
                    queue.push_front((mirrors, next, way));
                } else {
                    queue.push_back((mirrors + 1, next, way));
                }
            }
        }
    }
    println!("-1");
}
