//! Sokoban in XSB: the fewest moves that put every box on a goal, with no deadlock pruning.
//! Each set of boxes is stored once, as a bitboard, beside a bitboard of the cells where the
//! player has stood with it. So a walk costs one bit test, and only a push is hashed.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

/// Floor cells are numbered from 1. Cell 0 stands for every wall.
const WALL: usize = 0;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Cells<const W: usize>([u64; W]);

impl<const W: usize> Cells<W> {
    fn has(&self, cell: usize) -> bool {
        self.0[cell / 64 % W] >> (cell % 64) & 1 != 0
    }

    fn with(mut self, cell: usize) -> Self {
        self.0[cell / 64 % W] |= 1 << (cell % 64);
        self
    }

    fn without(mut self, cell: usize) -> Self {
        self.0[cell / 64 % W] &= !(1 << (cell % 64));
        self
    }
}

#[derive(Default)]
struct Multiply(u64);

impl Hasher for Multiply {
    fn write(&mut self, bytes: &[u8]) {
        for word in bytes.chunks_exact(8) {
            let word = self.0 ^ u64::from_ne_bytes(word.try_into().unwrap());
            let product = word as u128 * 0x9E37_79B9_7F4A_7C15;
            self.0 = product as u64 ^ (product >> 64) as u64;
        }
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

/// Reads the numbered layouts in one tight loop, so that their cache misses overlap.
fn prefetch<const W: usize>(layouts: &[(Cells<W>, Cells<W>)], numbers: impl Iterator<Item = u32>) {
    std::hint::black_box(numbers.map(|i| layouts[i as usize].1).fold(0, |all, stood| all | stood.0[0]));
}

/// `floor` holds the character on each cell and `near` its neighbours; the player is on cell 1.
fn search<const W: usize>(floor: &[u8], near: &[[u16; 4]], count: bool) -> i64 {
    let none = Cells([0; W]);
    let marked =
        |marks: &[u8]| (1..floor.len()).filter(|&i| marks.contains(&floor[i])).fold(none, Cells::with);
    let (start, goals) = (marked(b"$*"), marked(b".*+"));
    let won = |boxes: Cells<W>| !count && (0..W).all(|i| boxes.0[i] & !goals.0[i] == 0);
    if won(start) {
        return 0;
    }
    let unvisited = none.with(WALL); // so that walking into a wall is never new
    let mut layouts = vec![(start, unvisited.with(1))];
    let mut numbers = HashMap::<_, u32, BuildHasherDefault<Multiply>>::default();
    numbers.insert(start, 0);
    let (mut layer, mut next) = (vec![(0u32, 1u16)], Vec::new());
    let (mut depth, mut total) = (0, 0);
    while !layer.is_empty() {
        depth += 1;
        total += layer.len() as i64;
        for chunk in layer.chunks(64) {
            // Walks first, then the pushes together, both with few branches.
            prefetch(&layouts, chunk.iter().map(|state| state.0));
            let (mut new, mut found) = ([(0, 0); 256], 0);
            let (mut pushes, mut pushed) = ([(0, 0, 0); 256], 0);
            for &(layout, player) in chunk {
                let (boxes, mut stood) = layouts[layout as usize];
                for (d, &to) in near[player as usize].iter().enumerate() {
                    let (cell, beyond) = (to as usize, near[to as usize][d]);
                    let room = (beyond as usize != WALL) & !boxes.has(beyond as usize);
                    pushes[pushed % 256] = (layout, to, beyond);
                    pushed += (boxes.has(cell) & room) as usize;
                    new[found % 256] = (layout, to);
                    found += !(boxes.has(cell) | stood.has(cell)) as usize;
                    stood = stood.with(cell);
                }
                layouts[layout as usize].1 = stood;
            }
            for (layout, to, beyond) in &mut pushes[..pushed] {
                let boxes = layouts[*layout as usize].0.without(*to as usize).with(*beyond as usize);
                if won(boxes) {
                    return depth;
                }
                *layout = *numbers.entry(boxes).or_insert_with(|| {
                    layouts.push((boxes, unvisited));
                    layouts.len() as u32 - 1
                });
            }
            prefetch(&layouts, pushes[..pushed].iter().map(|push| push.0));
            for &(layout, to, _) in &pushes[..pushed] {
                let stood = &mut layouts[layout as usize].1;
                new[found % 256] = (layout, to);
                found += !stood.has(to as usize) as usize;
                *stood = stood.with(to as usize);
            }
            next.extend_from_slice(&new[..found]);
        }
        std::mem::swap(&mut layer, &mut next);
        next.clear();
    }
    if count { total } else { -1 }
}

fn solve(rows: &[&[u8]], count: bool) -> i64 {
    let (grid, width) = super::framed(rows, b'#', |c| c);
    let player = grid.iter().position(|c| b"@+".contains(c)).expect("a player");
    let (mut places, mut near) = (vec![0, player], vec![[0; 4]]);
    let mut number = vec![0; grid.len()];
    number[player] = 1;
    while let Some(&at) = places.get(near.len()) {
        near.push([at - 1, at + 1, at - width, at + width].map(|to| {
            if grid[to] != b'#' && number[to] == 0 {
                number[to] = places.len() as u16;
                places.push(to);
            }
            number[to]
        }));
    }
    if !count && (0..grid.len()).any(|at| grid[at] == b'$' && number[at] == 0) {
        return -1; // a box is walled off from the player
    }
    let floor: Vec<u8> = places.iter().map(|&at| grid[at]).collect();
    match floor.len() {
        0..=64 => search::<1>(&floor, &near, count),
        65..=128 => search::<2>(&floor, &near, count),
        129..=256 => search::<4>(&floor, &near, count),
        257..=1024 => search::<16>(&floor, &near, count),
        _ => panic!("more than 1023 floor cells"),
    }
}

pub fn run(text: &[u8], count: bool) {
    let is_board = |line: &[u8]| line.contains(&b'#') && line.iter().all(|c| b"#@+$*. -_".contains(c));
    for rows in super::lines(text).split(|line| !is_board(line)) {
        if !rows.is_empty() {
            println!("{}", solve(rows, count));
        }
    }
}
