//! Everything about a game that can change, unpacked.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::Cell;
use crate::rules::{FaceId, Glyph, KindId, VariableId};

/// Indexes [`Position::movers`]. It holds for a whole game, even after the mover is gone.
pub type MoverId = usize;

/// Cells in reading order.
pub type Cells = SmallVec<[Cell; 4]>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mover {
    pub kind: KindId,
    /// As drawn. No rule can read it.
    pub glyph: Option<Glyph>,
    /// Empty once the mover is gone.
    pub cells: Cells,
    /// Indexed by [`VariableId`], and 0 for a variable that the mover lacks.
    pub fields: SmallVec<[i64; 2]>,
    /// During the move that led here.
    pub moved: bool,
    /// Its place in reading order when that move began. Those spawned since come last.
    pub rank: u32,
}

impl Mover {
    /// Its fields are filled in when it joins a position.
    pub fn new(kind: KindId, glyph: Option<Glyph>, cells: Cells) -> Self {
        Self { kind, glyph, cells, fields: SmallVec::new(), moved: false, rank: u32::MAX }
    }

    pub fn is_present(&self) -> bool {
        !self.cells.is_empty()
    }

    pub fn touches(&self, cells: &[Cell]) -> bool {
        self.cells.iter().any(|cell| cells.binary_search(cell).is_ok())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Position {
    pub movers: Vec<Mover>,
    /// Indexed by [`VariableId`].
    pub globals: Vec<i64>,
    /// The cells whose face is not as drawn.
    pub painted: BTreeMap<Cell, FaceId>,
    /// The variables of cells that don't have their first value.
    pub cell_values: BTreeMap<(Cell, VariableId), i64>,
}

impl Position {
    /// Roughly the memory that it takes. A mover counts as much as the first.
    pub fn bytes(&self) -> u64 {
        let spilled = |mover: &Mover| 8 * (mover.cells.len().saturating_sub(4) + mover.fields.len());
        let movers = self.movers.len() * (size_of::<Mover>() + self.movers.first().map_or(0, spilled));
        let cells = 32 * self.painted.len() + 48 * self.cell_values.len();
        (size_of::<Self>() + movers + cells + 8 * self.globals.len()) as u64
    }

    pub fn present(&self) -> impl Iterator<Item = (MoverId, &Mover)> + Clone {
        self.movers.iter().enumerate().filter(|(_, mover)| mover.is_present())
    }
}

/// Equal for two positions exactly when no rule can tell them apart.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct StateKey(pub(super) Vec<i64>);
