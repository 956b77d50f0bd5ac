//! A special-purpose program for each family: what one of its four moves does to a square board of glyphs.

use std::collections::HashSet;

pub type Turn = fn(board: &[u8], side: usize, choice: usize) -> Vec<u8>;

/// The rule files allow so many moves.
const TURNS: usize = 5;

/// The number of moves made is part of a state, so each layer is counted by itself.
pub fn count(board: &[u8], side: usize, turn: Turn) -> u64 {
    let (mut layer, mut states) = (HashSet::from([board.to_vec()]), 1);
    for _ in 0..TURNS {
        layer = layer.iter().flat_map(|board| (0..4).map(|choice| turn(board, side, choice))).collect();
        states += layer.len() as u64;
    }
    states
}

/// A cell of a row or column, counting from the end that `way` names.
fn along(side: usize, way: usize, line: usize, at: usize) -> usize {
    let at = if way.is_multiple_of(2) { at } else { side - 1 - at };
    if way < 2 { line * side + at } else { at * side + line }
}

pub fn tilt(board: &[u8], side: usize, way: usize) -> Vec<u8> {
    let mut next = board.to_vec();
    for line in 0..side {
        let mut free = 0;
        for at in 0..side {
            match board[along(side, way, line, at)] {
                b'#' => free = at + 1,
                b'o' => {
                    next.swap(along(side, way, line, at), along(side, way, line, free));
                    free += 1;
                }
                _ => {}
            }
        }
    }
    next
}

pub fn grow(board: &[u8], side: usize, colour: usize) -> Vec<u8> {
    let mut next = board.to_vec();
    let mut waiting = Vec::from_iter((0..board.len()).filter(|&cell| board[cell] == b'@'));
    while let Some(cell) = waiting.pop() {
        let (row, col) = (cell / side, cell % side);
        for (row, col) in
            [(row.wrapping_sub(1), col), (row + 1, col), (row, col.wrapping_sub(1)), (row, col + 1)]
        {
            if row < side && col < side && next[row * side + col] == b'0' + colour as u8 {
                next[row * side + col] = b'@';
                waiting.push(row * side + col);
            }
        }
    }
    next
}

pub fn flip(board: &[u8], side: usize, way: usize) -> Vec<u8> {
    let mut next = board.to_vec();
    for line in 0..side {
        for at in 1..side {
            let [cell, before] = [at, at - 1].map(|at| along(side, way, line, at));
            next[cell] = if board[cell] == board[before] { b'.' } else { b'#' };
        }
    }
    next
}
