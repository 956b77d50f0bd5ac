//! What some moves leave to be seen: the ways that movers went, and what changed.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::rules::{Offset, Ways};
use crate::sim::Event;
use crate::world::{Cell, EDGE, MoverId, World};

/// The sides of a cell, in the order of [`Ways::Four`].
pub const UP: u8 = 1;
pub const RIGHT: u8 = 2;
pub const DOWN: u8 = 4;
pub const LEFT: u8 = 8;

#[derive(Clone, Copy)]
pub struct Trace {
    /// The last mover to leave a trace here.
    pub mover: MoverId,
    /// The sides that a line crosses.
    pub sides: u8,
    /// What shows if no line does.
    pub sign: char,
    /// `/` or `\`, where a rule turned a mover aside.
    pub mirror: Option<char>,
}

#[derive(Default)]
pub struct Trails {
    pub traces: FxHashMap<Cell, Trace>,
    pub moved: FxHashSet<MoverId>,
    pub painted: FxHashSet<Cell>,
}

fn side(world: &World, by: Offset) -> Option<u8> {
    match (world.rules.ways, by.rows, by.cols) {
        (Ways::Six, 0, 2) => Some(RIGHT),
        (Ways::Six, 0, -2) => Some(LEFT),
        _ => Ways::Four.directions().iter().position(|&way| way == by).map(|at| 1 << at),
    }
}

fn arrow(by: Offset) -> char {
    let is_straight = by.rows == 0 || by.cols == 0 || by.rows.abs() == by.cols.abs();
    let arrows = [['↖', '↑', '↗'], ['←', '·', '→'], ['↙', '↓', '↘']];
    if is_straight { arrows[(by.rows.signum() + 1) as usize][(by.cols.signum() + 1) as usize] } else { '·' }
}

impl Trails {
    fn trace(&mut self, cell: Cell, mover: MoverId) -> &mut Trace {
        let trace = self.traces.entry(cell).or_insert(Trace { mover, sides: 0, sign: '·', mirror: None });
        trace.mover = mover;
        trace
    }

    /// Adds the events of one move.
    pub fn follow(&mut self, world: &World, events: &[Event]) {
        let mut headings = FxHashMap::default();
        for event in events {
            match *event {
                Event::Moved { mover, ref from, ref to, by } => {
                    self.moved.insert(mover);
                    headings.insert(mover, by);
                    match (&from[..], &to[..], side(world, by)) {
                        (&[from], &[to], Some(side)) => {
                            self.trace(from, mover).sides |= side;
                            if to != EDGE {
                                self.trace(to, mover).sides |= (side << 2 | side >> 2) & 15;
                            }
                        }
                        _ => {
                            from.iter().for_each(|&cell| self.trace(cell, mover).sign = arrow(by));
                            to.iter()
                                .filter(|&&cell| cell != EDGE)
                                .for_each(|&cell| _ = self.trace(cell, mover));
                        }
                    }
                }
                Event::Turned { mover, at, toward } => {
                    let Some(was) = headings.insert(mover, toward).filter(|&was| side(world, was).is_some())
                    else {
                        continue;
                    };
                    if toward == Offset::new(-was.cols, -was.rows) {
                        self.trace(at, mover).mirror = Some('/');
                    } else if toward == Offset::new(was.cols, was.rows) {
                        self.trace(at, mover).mirror = Some('\\');
                    }
                }
                Event::Removed { mover, ref from } => {
                    from.iter().for_each(|&cell| self.trace(cell, mover).sign = '×')
                }
                Event::Put { mover, .. } | Event::Spawned { mover } => _ = self.moved.insert(mover),
                Event::Painted { cell, .. } => _ = self.painted.insert(cell),
                Event::Blocked { .. } | Event::Fired { .. } | Event::Tick(_) => {}
            }
        }
    }
}

impl Trace {
    pub fn symbol(self) -> char {
        const LINES: [char; 16] =
            [' ', '│', '─', '╰', '│', '│', '╭', '├', '─', '╯', '─', '┴', '╮', '┤', '┬', '┼'];
        self.mirror.unwrap_or(if self.sides == 0 { self.sign } else { LINES[self.sides as usize] })
    }
}
