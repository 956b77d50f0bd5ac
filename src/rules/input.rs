//! How a level is written as text.

use super::{EnumId, Expr, FaceId, Glyph, KindId, KindSet};
use crate::diagnostic::Span;

/// Indexes [`Input::numbers`].
pub type NumberId = usize;
/// Indexes [`Input::lists`].
pub type ListId = usize;
/// Indexes [`Input::pictures`].
pub type PictureId = usize;

pub const ROWS: NumberId = 0;
pub const COLS: NumberId = 1;

/// Its expressions are arithmetic on literals and on numbers already read.
#[derive(Clone, Debug)]
pub struct Input {
    /// `rows`, `cols`, then the file's own.
    pub numbers: Vec<Datum>,
    pub lists: Vec<Datum>,
    pub pictures: Vec<String>,
    /// Those that the rule file draws itself. They are numbered after the others.
    pub fixed_pictures: Vec<Vec<(super::Offset, Piece)>>,
    /// The ways to write a level, in the order in which they are tried. There is at least one.
    pub layouts: Vec<Layout>,
    /// Other glyphs, tried in order on a level that is not valid as drawn.
    pub letterings: Vec<Vec<Reading>>,
    pub formats: Formats,
    pub floors: Option<Floors>,
    /// A puzzle with no board has one of a single cell, which is never shown.
    pub has_board: bool,
    /// A line that starts with one of these counts as blank.
    pub ignore: Vec<String>,
    /// A line that ends the input.
    pub until: Option<String>,
}

impl Input {
    /// The one in which levels are written.
    pub fn layout(&self) -> &Layout {
        &self.layouts[0]
    }

    pub fn board(&self) -> &Drawing {
        self.layout().board()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Layout {
    /// Numbers before the first level.
    pub once: Vec<NumberId>,
    /// The one of those that is exactly how many levels follow.
    pub count: Option<NumberId>,
    /// One level. Exactly one item is the board.
    pub items: Vec<(InputItem, Span)>,
}

impl Layout {
    pub fn items(&self) -> impl Iterator<Item = &InputItem> + Clone {
        self.items.iter().map(|(item, _)| item)
    }

    pub fn board(&self) -> &Drawing {
        let board =
            self.items().find_map(|item| if let InputItem::Board(board) = item { Some(board) } else { None });
        board.expect("a layout has a board")
    }
}

/// `input as json`, `input as sok, slc`
#[derive(Clone, Copy, Debug, Default)]
pub struct Formats {
    /// Levels are written as JSON values. They are read so either way.
    pub json: bool,
    pub sok: bool,
    pub slc: bool,
}

/// The floors of a board lie one below another on one grid, with rows that are off the board between them.
#[derive(Clone, Copy, Debug)]
pub struct Floors {
    /// Whether the rules work with offsets of several rows, which must not reach the next floor.
    pub are_far_apart: bool,
}

impl Floors {
    /// On floors that are far apart, an offset may span so many rows, or as many as a floor has.
    pub const LEAST_REACH: i64 = 8;

    /// The rows from the top of one floor to the top of the next.
    pub fn pitch(self, rows: i64) -> i64 {
        if self.are_far_apart { 2 * rows.max(Self::LEAST_REACH) + 1 } else { rows.max(2) + 1 }
    }
}

/// A value of a level's text, or a list of them.
#[derive(Clone, Debug)]
pub struct Datum {
    pub name: String,
    pub notation: Notation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    Number,
    /// A number with zeros in front, to make so many digits.
    Digits(usize),
    /// Its value is its position among the level's different words.
    Word,
    Member(EnumId),
}

/// A row of numbers that is fixed once a level has been read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Table {
    List(ListId),
    /// The length of each list, and last how many words there are.
    Lengths,
    /// Where each word starts in [`Letters`](Self::Letters), and last where they end.
    WordStarts,
    /// The words' characters, as [`letter_value`] gives them.
    Letters,
    /// One that the rules work out.
    Own(usize),
}

/// What rules see of a character of a word.
pub fn letter_value(letter: char) -> i64 {
    letter.to_digit(10).unwrap_or(letter.into()).into()
}

#[derive(Clone, Debug)]
pub enum InputItem {
    Numbers(Vec<NumberId>),
    /// One line. Its values are [`NumberId`]s.
    Sentence(Vec<Phrase>),
    List(List),
    Board(Drawing),
    /// Drawn over the board. Movers of these kinds are written on it.
    Layer(Drawing, KindSet),
    Picture(PictureId, Drawing),
    Places(Places),
}

impl InputItem {
    pub fn drawing(&self) -> Option<&Drawing> {
        match self {
            Self::Board(drawing) | Self::Layer(drawing, _) | Self::Picture(_, drawing) => Some(drawing),
            Self::Numbers(_) | Self::Sentence(_) | Self::List(_) | Self::Places(_) => None,
        }
    }

    /// The numbers that it reads.
    pub fn numbers(&self) -> Vec<NumberId> {
        match self {
            Self::Numbers(ids) => ids.clone(),
            Self::Sentence(phrases) => Phrase::values(phrases).collect(),
            _ => Vec::new(),
        }
    }
}

#[derive(Clone, Debug)]
pub enum Phrase {
    Wording(String),
    Value(usize),
}

impl Phrase {
    pub fn values(phrases: &[Self]) -> impl Iterator<Item = usize> + Clone {
        phrases.iter().filter_map(|phrase| if let Self::Value(id) = phrase { Some(*id) } else { None })
    }
}

/// `list n of a b`, `lines n of "{a}-{b}"`: records, each of which adds a value to each of some lists.
#[derive(Clone, Debug)]
pub struct List {
    pub count: Option<Expr>,
    /// Its values are [`ListId`]s, of which there is at least one.
    pub record: Vec<Phrase>,
    pub is_sentence: bool,
    /// Whether each record has a line of its own.
    pub by_line: bool,
}

impl List {
    pub fn ids(&self) -> impl Iterator<Item = ListId> + Clone {
        Phrase::values(&self.record)
    }
}

/// A glyph that draws something else than it was declared for, or that was not declared.
#[derive(Clone, Copy, Debug)]
pub struct Reading {
    pub glyph: Glyph,
    pub piece: Piece,
    /// Whether each cell is a mover of its own, even where several touch.
    pub each: bool,
}

#[derive(Clone, Debug)]
pub struct Drawing {
    pub style: DrawingStyle,
    /// How many times it stands in the text. Then it has a size.
    pub floors: Option<Expr>,
    /// Rows, then columns.
    pub size: Option<(Expr, Expr)>,
    /// Whether its first line tells its size. Then it states none.
    pub is_square: bool,
    /// `with '#'`: rows hold this glyph, and other lines count as blank.
    pub marker: Option<char>,
    /// `run length`: a number repeats the next glyph or group, and `|` ends a row.
    pub run_length: bool,
}

impl Drawing {
    pub fn plain(style: DrawingStyle) -> Self {
        Self { style, floors: None, size: None, is_square: false, marker: None, run_length: false }
    }

    /// Its floors, rows and columns, as far as it states them.
    pub fn sizes(&self) -> impl Iterator<Item = &Expr> {
        self.floors.iter().chain(self.size.iter().flat_map(|(rows, cols)| [rows, cols]))
    }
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
