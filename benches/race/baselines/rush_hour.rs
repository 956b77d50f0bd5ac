//! Rush Hour on 6 x 6: the fewest slides that bring car A to the right edge.
//! A state is three bits a car, its offset along its lane. Cars in a lane never pass each
//! other, so naming them adds no states.

use super::{Batch, Table, bfs};

/// Bitboards hold the board twice: a byte a row in the low half, a byte a column in the high half.
fn bits(cell: usize) -> u128 {
    let (r, c) = (cell / 6, cell % 6);
    1 << (8 * r + c) | 1 << (64 + 8 * c + r)
}

struct Car {
    covers: [u128; 8], // by offset
    lane: usize,       // its byte in a bitboard
    length: usize,
}

/// By length, offset and the lane's occupied cells: the other offsets a car can slide to, and how many.
type Slides = [[[([u8; 4], u8); 64]; 8]; 8];

fn slides() -> Box<Slides> {
    let mut table = Box::new([[[([0; 4], 0); 64]; 8]; 8]);
    for length in 2..=6 {
        for offset in 0..=6 - length {
            for (lane, (targets, n)) in table[length][offset].iter_mut().enumerate() {
                let back = (0..offset).rev().take_while(|to| lane >> to & 1 == 0);
                let ahead = (offset + 1..=6 - length).take_while(|to| lane >> (to + length - 1) & 1 == 0);
                for to in back.chain(ahead) {
                    targets[*n as usize] = to as u8;
                    *n += 1;
                }
            }
        }
    }
    table
}

fn solve(board: &[u8], slides: &Slides, count: bool) -> i64 {
    assert!(board.len() == 36 && board.contains(&b'A'), "36 cells with a car A");
    let cells = |name| (0..36).filter(move |&cell| board[cell] == name);
    let walls: u128 = cells(b'x').map(bits).sum();
    let (mut cars, mut start) = (Vec::new(), 0);
    for name in b'A'..=b'Z' {
        let Some(first) = cells(name).next() else { continue };
        let (step, length) =
            (cells(name).nth(1).expect("cars of two cells or more") - first, cells(name).count());
        assert!(step == 1 || name != b'A', "car A lies along a row");
        let (lane, offset) = if step == 1 { (first / 6, first % 6) } else { (8 + first % 6, first / 6) };
        let mut covers = [0; 8];
        for (to, cover) in covers[..=6 - length].iter_mut().enumerate() {
            *cover = cells(name).map(|cell| bits(cell + to * step - offset * step)).sum();
        }
        start |= (offset as u64) << (3 * cars.len());
        cars.push(Car { covers, lane, length });
    }
    let won = |state: u64| (state & 7) as usize + cars[0].length == 6;
    let expand = |state: u64, out: &mut Batch| {
        let offset = |i: usize| (state >> (3 * i) & 7) as usize;
        let taken = cars.iter().enumerate().fold(walls, |all, (i, car)| all | car.covers[offset(i)]);
        let lanes = taken.to_le_bytes();
        for (i, car) in cars.iter().enumerate() {
            let (targets, n) = slides[car.length % 8][offset(i)][lanes[car.lane % 16] as usize % 64];
            let rest = state & !(7 << (3 * i));
            out.push_first(n as usize, targets.map(|to| rest | (to as u64) << (3 * i)));
        }
    };
    bfs(start, Table::new(), count, won, expand)
}

pub fn run(text: &[u8], count: bool) {
    let slides = slides();
    for board in super::lines(text) {
        if !board.is_empty() {
            println!("{}", solve(board, &slides, count));
        }
    }
}
