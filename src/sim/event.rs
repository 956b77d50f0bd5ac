//! What the simulator reports while it makes a move.

use crate::diagnostic::Span;
use crate::rules::{FaceId, Offset};
use crate::world::{Cell, Cells, MoverId, Position};

/// How much is recorded. Each level includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// A move's spelling is left empty.
    Outcome,
    Spelling,
    Events,
    /// `Event::Tick` as well.
    Ticks,
}

#[derive(Clone, Debug)]
pub enum Event {
    /// One step. `to` is `[EDGE]` for a step off the board; `by` is zero for a `jump ... to`.
    Moved {
        mover: MoverId,
        from: Cells,
        to: Cells,
        by: Offset,
    },
    Blocked {
        mover: MoverId,
        by: Obstacle,
    },
    /// `at` is the mover's first cell.
    Turned {
        mover: MoverId,
        at: Cell,
        toward: Offset,
    },
    Put {
        mover: MoverId,
        from: Cells,
        to: Cells,
    },
    Removed {
        mover: MoverId,
        from: Cells,
    },
    Spawned {
        mover: MoverId,
    },
    Painted {
        cell: Cell,
        face: FaceId,
    },
    /// `rule` indexes the rules' list of them.
    Fired {
        rule: usize,
        mover: MoverId,
    },
    /// The position after one tick of a motion.
    Tick(Box<Position>),
}

impl Event {
    /// Roughly the memory that it takes in a list that grows.
    pub fn bytes(&self) -> u64 {
        2 * size_of::<Self>() as u64 + if let Self::Tick(position) = self { position.bytes() } else { 0 }
    }
}

#[derive(Clone, Debug)]
pub enum Obstacle {
    /// The `stop` statement of a rule.
    Stop(Span),
    Fence,
    Edge,
    Mover(MoverId),
}
