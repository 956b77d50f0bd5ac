//! How a level is written as text.

use super::{Expr, FaceId, Glyph, KindId};
use crate::diagnostic::Span;

/// Indexes [`Input::numbers`].
pub type NumberId = usize;
/// Indexes [`Input::pictures`].
pub type PictureId = usize;

pub const ROWS: NumberId = 0;
pub const COLS: NumberId = 1;

/// Its expressions are arithmetic on literals and on numbers already read.
#[derive(Clone, Debug)]
pub struct Input {
    /// `rows`, `cols`, then the file's own.
    pub numbers: Vec<String>,
    pub pictures: Vec<String>,
    /// Numbers before the first level.
    pub once: Vec<NumberId>,
    /// One level. Exactly one item is the board.
    pub items: Vec<(InputItem, Span)>,
    /// A line that starts with one of these counts as blank.
    pub ignore: Vec<String>,
    /// A line that ends the input.
    pub until: Option<String>,
}

impl Input {
    pub fn board(&self) -> &Drawing {
        let mut items = self.items.iter();
        let board =
            items.find_map(|(item, _)| if let InputItem::Board(board) = item { Some(board) } else { None });
        board.expect("an input has a board")
    }
}

#[derive(Clone, Debug)]
pub enum InputItem {
    Numbers(Vec<NumberId>),
    Board(Drawing),
    Picture(PictureId, Drawing),
    Places(Places),
}

#[derive(Clone, Debug)]
pub struct Drawing {
    pub style: DrawingStyle,
    /// Rows, then columns.
    pub size: Option<(Expr, Expr)>,
    /// `with '#'`: every row holds this glyph, and other lines count as blank.
    pub marker: Option<char>,
    /// `run length`: a number repeats the next glyph, and `|` ends a row.
    pub run_length: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DrawingStyle {
    Grid,
    Numbers,
    Folded,
    Lattice,
    /// Reads nothing: every cell is the first tile.
    Blank,
}

/// `places 3 of crate from 1`: pairs of coordinates, each of which puts something on the board.
#[derive(Clone, Debug)]
pub struct Places {
    pub count: Expr,
    pub what: Piece,
    /// The number of the first row and column.
    pub origin: i64,
    /// `cols first`: a pair is a column, then a row.
    pub cols_first: bool,
}

/// Something that can be drawn on a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece {
    Face(FaceId),
    /// With the glyph, where one was named.
    Mover(KindId, Option<Glyph>),
}
