//! The parts of a rule file that never affect play: its levels, tests, looks and hints.

use std::ops::RangeInclusive;

use super::{Expr, Glyph, KindId, NumberId, TileId};
use crate::diagnostic::Span;

#[derive(Clone, Debug, Default)]
pub struct Notes {
    pub levels: Vec<OwnLevel>,
    pub tests: Vec<MoveTest>,
    /// A later look overrides an earlier one.
    pub looks: Vec<Look>,
    pub hints: Vec<Hint>,
}

#[derive(Clone, Debug)]
pub struct OwnLevel {
    pub title: String,
    pub expected: Option<(Expected, Span)>,
    /// What stands between the quotes.
    pub text: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expected {
    Answer(i64),
    Unsolvable,
}

/// `test "title" """level""" play "moves" expect ...`
#[derive(Clone, Debug)]
pub struct MoveTest {
    pub title: String,
    /// What stands between the quotes, here and in the other spans.
    pub level: Span,
    pub moves: Span,
    pub expected: TestEnd,
    pub span: Span,
}

/// What the last of a test's moves does.
#[derive(Clone, Debug)]
pub enum TestEnd {
    Board(Span),
    Illegal,
    Win,
    Lose,
}

/// A tile, a kind, or one glyph of either.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Tile(TileId),
    Kind(KindId),
    Glyph(Glyph),
}

/// `look wall color gray shape square`
#[derive(Clone, Copy, Debug)]
pub struct Look {
    pub subject: Subject,
    /// Red, green and blue.
    pub color: Option<[u8; 3]>,
    pub shape: Option<Shape>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Square,
    Disc,
    Ring,
    Diamond,
    Star,
    Triangle,
    Dot,
    Cross,
    /// The glyph itself.
    Letter,
    /// Nothing but the background.
    Plain,
}

/// One line of `generate { }`.
#[derive(Clone, Debug)]
pub enum Hint {
    /// `rows 3..10`
    Number(NumberId, RangeInclusive<i64>),
    /// `crate 1..3`: how many are drawn.
    Count(Subject, RangeInclusive<i64>),
    /// `wall 30%`: the share of the cells.
    Share(Subject, i64),
    /// `fence 20%`: the share of the places between two cells.
    Fences(i64),
    /// `border wall`
    Border(Subject),
    /// `require rows == cols`: it binds generated levels only.
    Require(Expr),
}
