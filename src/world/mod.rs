//! A loaded level's fixed facts, an unpacked position, and the one evaluator of expressions.

mod board;
mod edit;
mod eval;
mod fault;
mod flood;
mod lists;
mod load;
mod position;
mod scalar;
mod sets;
mod spell;

use std::cmp::Ordering;
use std::sync::Arc;

pub use board::{Board, Cell, EDGE, Terrain};
pub use eval::{Eval, Locals, Set, Value};
pub use fault::{Cause, Fault, Trouble};
pub use lists::Lists;
pub use position::{Cells, Mover, MoverId, Position, StateKey};
pub use scalar::{apply_binary, apply_unary};
pub use sets::LONGEST_RANGE;

use crate::rules::{FaceId, OFF_BOARD, Offset, Piece, Rules, TileSet, VariableId};

/// The most movers in a game, those that are gone included, and the most cells under those that are drawn.
pub const MAX_MOVERS: usize = 1_000_000;

/// What stays the same throughout a game.
#[derive(Clone, Debug)]
pub struct World {
    pub rules: Arc<Rules>,
    pub board: Board,
    /// Indexed by [`NumberId`](crate::rules::NumberId).
    pub numbers: Vec<i64>,
    pub lists: Lists,
    pub pictures: Vec<Picture>,
    pub constants: Vec<Value>,
    /// Indexed by [`VariableId`].
    pub variables: Vec<Storage>,
    /// For each kind, how many there may be at once, if the rules say.
    pub most_movers: Vec<Option<i64>>,
    /// For each measure, its limit.
    pub limits: Vec<Option<i64>>,
}

/// What `shows` looks for: pieces at offsets from the top left corner. First-tile cells are left out.
pub type Picture = Vec<(Offset, Piece)>;

/// How a variable is kept on this level.
#[derive(Clone, Debug)]
pub struct Storage {
    pub values: Values,
    /// A set is kept as a mask, with a bit for each of `values`.
    pub initial: i64,
    /// False for a mover's field that play neither reads nor writes.
    pub is_state: bool,
}

#[derive(Clone, Debug)]
pub enum Values {
    /// Both ends included.
    Range(i64, i64),
    /// The codes of the board's directions.
    List(Vec<i64>),
}

impl Values {
    pub fn count(&self) -> u128 {
        match self {
            Self::Range(least, most) => (*most as i128 - *least as i128 + 1).max(0) as u128,
            Self::List(values) => values.len() as u128,
        }
    }

    #[inline]
    pub fn position(&self, value: i64) -> Option<u64> {
        match self {
            Self::Range(least, most) => (*least..=*most).contains(&value).then(|| value.abs_diff(*least)),
            Self::List(values) => values.iter().position(|&each| each == value).map(|at| at as u64),
        }
    }

    pub fn nth(&self, position: u64) -> i64 {
        match self {
            Self::Range(least, _) => least.wrapping_add_unsigned(position),
            Self::List(values) => values[position as usize],
        }
    }
}

impl World {
    /// Roughly the memory that it takes, besides the rules.
    pub fn bytes(&self) -> u64 {
        let board = &self.board;
        let fences = if board.has_fences() { board.places() } else { 0 };
        let constants: usize = self.constants.iter().map(Value::bytes).sum();
        let pictures: usize = self.pictures.iter().map(|picture| size_of_val(&picture[..])).sum();
        Board::bytes_for(&self.rules, board.rows, board.cols)
            + (fences + constants + pictures + self.lists.bytes()) as u64
    }

    /// On a board of several floors, the rows from the top of one to the top of the next.
    pub fn pitch(&self) -> Option<i64> {
        self.rules.input.floors.map(|floors| floors.pitch(self.numbers[crate::rules::ROWS]))
    }

    /// The board's directions, in order. Those between floors depend on the level.
    pub fn directions(&self) -> Vec<Offset> {
        let mut ways = self.rules.ways.directions().to_vec();
        ways.extend(self.pitch().iter().flat_map(|&pitch| [Offset::new(-pitch, 0), Offset::new(pitch, 0)]));
        ways.sort_by(|a, b| a.clockwise(*b));
        ways
    }

    pub fn face(&self, position: &Position, cell: Cell) -> FaceId {
        position.painted.get(&cell).copied().unwrap_or_else(|| self.board.face(cell))
    }

    #[inline]
    pub fn is_of(&self, face: FaceId, tiles: TileSet) -> bool {
        face != OFF_BOARD && tiles.has(self.rules.faces[face as usize].tile)
    }

    /// The fields of a mover that count as state.
    pub fn state_fields<'a>(&'a self, mover: &'a Mover) -> impl Iterator<Item = (VariableId, i64)> + 'a {
        mover.fields.iter().copied().enumerate().filter(|&(id, _)| self.variables[id].is_state)
    }

    /// Movers on one cell go by what else a rule can see of them.
    pub fn reading_order(&self, a: &Mover, b: &Mover) -> Ordering {
        (a.cells.first().cmp(&b.cells.first()))
            .then(a.kind.cmp(&b.kind))
            .then_with(|| self.state_fields(a).cmp(self.state_fields(b)))
            .then_with(|| a.cells.cmp(&b.cells))
            .then((a.moved, a.rank).cmp(&(b.moved, b.rank)))
    }

    /// What a rule can see of a mover.
    pub fn describe(&self, mover: &Mover) -> Vec<i64> {
        let mut words = vec![mover.kind as i64, mover.cells.len() as i64];
        words.extend(&mover.cells);
        words.extend(self.state_fields(mover).map(|(_, value)| value).filter(|_| mover.is_present()));
        words
    }

    pub fn key(&self, position: &Position) -> StateKey {
        let mut movers: Vec<_> = position.present().map(|(_, mover)| self.describe(mover)).collect();
        movers.sort_unstable();
        self.key_with(position, movers)
    }

    /// A key in which the movers are as the caller describes them.
    pub fn key_with(&self, position: &Position, movers: Vec<Vec<i64>>) -> StateKey {
        let mut words = position.globals.clone();
        words.extend([movers.len() as i64, position.painted.len() as i64]);
        words.extend(movers.into_iter().flatten());
        words.extend(position.painted.iter().flat_map(|(&cell, &face)| [cell, face.into()]));
        words.extend(position.cell_values.iter().flat_map(|(&(cell, id), &value)| [cell, id as i64, value]));
        StateKey(words)
    }
}
