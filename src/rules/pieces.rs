//! What a board is made of: tiles, kinds of mover, and variables.

use std::ops::RangeInclusive;

use super::{EnumId, Expr, TileId, VariableId};
use crate::diagnostic::Span;

/// A set of tiles or of kinds, one bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct IdSet(pub u64);

pub type TileSet = IdSet;
pub type KindSet = IdSet;

impl IdSet {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u64::MAX);

    #[inline]
    pub fn only(id: usize) -> Self {
        Self(1 << id)
    }

    #[inline]
    pub fn has(self, id: usize) -> bool {
        self.0 >> id & 1 == 1
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The members below `count`.
    #[inline]
    pub fn ids(self, count: usize) -> impl Iterator<Item = usize> {
        (0..count).filter(move |&id| self.has(id))
    }
}

impl std::ops::BitOr for IdSet {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl std::ops::BitOrAssign for IdSet {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl std::ops::BitAnd for IdSet {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

/// What stands for a cell in a level's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Glyph {
    Char(char),
    Number(i64),
}

impl std::fmt::Display for Glyph {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Char(glyph) => glyph.fmt(out),
            Self::Number(glyph) => glyph.fmt(out),
        }
    }
}

pub type FaceId = u32;

/// The face of every place that is not on the board.
pub const OFF_BOARD: FaceId = 0;

/// One glyph of one tile. A cell's whole terrain is its face, so setting a tile's field changes the face.
#[derive(Clone, Copy, Debug)]
pub struct Face {
    pub tile: TileId,
    pub glyph: Glyph,
    /// The tile's `as` field for this glyph, or 0 if it has none.
    pub value: i64,
}

#[derive(Clone, Debug)]
pub struct Tile {
    pub name: String,
    pub faces: RangeInclusive<FaceId>,
    pub count: Option<Count>,
    pub span: Span,
}

/// How many may be drawn: two whole numbers worked out when a level is loaded, both included.
#[derive(Clone, Debug)]
pub struct Count {
    pub least: Expr,
    pub most: Expr,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Kind {
    pub name: String,
    /// Empty for a kind that is only placed with `at` or spawned.
    pub glyphs: Vec<MoverGlyph>,
    /// `mover` without a `count` is exactly one. Every kind that is spawned has a count.
    pub count: Option<Count>,
    /// In cells. If the most is above 1, connected cells of one glyph are one mover.
    pub size: RangeInclusive<usize>,
    pub ghost: bool,
    /// The variable that `as` declares. Its first value is that of the mover's glyph.
    pub glyph_field: Option<VariableId>,
    pub facing: Option<VariableId>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct MoverGlyph {
    pub glyph: Glyph,
    /// What a mover drawn so stands on.
    pub on: FaceId,
    /// The kind's `as` field for this glyph, or 0 if it has none.
    pub value: i64,
}

#[derive(Clone, Debug)]
pub struct Enum {
    pub name: String,
    pub members: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub owner: Owner,
    pub domain: Domain,
    /// Whether it holds a set of the domain's values, of which there may then be at most 62.
    pub is_set: bool,
    /// Worked out once, when a level is loaded. A kind's glyph field takes it only when spawned or placed.
    pub initial: Expr,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    Global,
    /// Every cell of these tiles has one. Painting the cell as another tile resets it.
    Cells(TileSet),
    Movers(KindSet),
}

/// The values that a variable can hold.
#[derive(Clone, Debug)]
pub enum Domain {
    Bool,
    /// Both ends included, and worked out when a level is loaded.
    Range(Expr, Expr),
    Enum(EnumId),
    /// The board's directions.
    Direction,
    /// Any cell, or the edge. Never the domain of a set.
    Cell,
}

impl Kind {
    /// The field, and its value, by which rules know a mover drawn with a glyph.
    pub fn field_of_glyph(&self, glyph: Option<Glyph>) -> Option<(VariableId, i64)> {
        self.glyph_field.zip(self.glyphs.iter().find(|each| Some(each.glyph) == glyph).map(|each| each.value))
    }
}
