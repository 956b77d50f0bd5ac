//! The parts of a rule file that never affect play: its levels, tests, looks, hints and output.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::{Caution, Collation, Expr, Glyph, Key, KindId, ListId, Look, NumberId, Output, Rules, TileId};
use crate::diagnostic::Span;

#[derive(Clone, Debug, Default)]
pub struct Notes {
    /// Shared, like the tests, since there may be thousands, and work on each may copy the rules.
    pub levels: Arc<Vec<OwnLevel>>,
    pub tests: Arc<Vec<MoveTest>>,
    /// A later look overrides an earlier one.
    pub looks: Vec<Look>,
    /// What the player is to do, in a sentence.
    pub goal: Option<String>,
    pub keys: Vec<Key>,
    pub hints: Vec<Hint>,
    pub output: Option<Output>,
    /// How one of several optimal solutions is picked, if the rules say.
    pub preference: Option<Collation>,
    pub cautions: Vec<Caution>,
    /// The variables of short forms, which a player is not shown.
    pub hidden: Vec<super::VariableId>,
    /// For each list variable, its members as a text that reads the number that keeps them from a local.
    pub lists: Vec<(super::VariableId, super::LocalId, super::Text)>,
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

/// One line of `generate { }`.
#[derive(Clone, Debug)]
pub enum Hint {
    /// `rows 3..10`
    Number(NumberId, RangeInclusive<i64>),
    /// `height 0..9`: the values in a list.
    Values(ListId, RangeInclusive<i64>),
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
    /// `solvable`: every generated level has a solution.
    Solvable,
}

impl Rules {
    /// The last hint that says how much of something is drawn.
    pub fn amount_hint(&self, subject: Subject) -> Option<&Hint> {
        let mut hints = self.notes.hints.iter().rev();
        hints.find(|hint| matches!(hint, Hint::Count(about, _) | Hint::Share(about, _) if *about == subject))
    }

    /// Whether the hint about a tile or a kind allows fewer than the hints about its glyphs ask for.
    pub fn is_overdrawn(&self, whole: Subject) -> bool {
        let glyphs: Vec<_> = match whole {
            Subject::Tile(id) => {
                self.tiles[id].faces.clone().map(|face| self.faces[face as usize].glyph).collect()
            }
            Subject::Kind(id) => self.kinds[id].glyphs.iter().map(|each| each.glyph).collect(),
            Subject::Glyph(_) => return false,
        };
        let most = match self.amount_hint(whole) {
            Some(Hint::Count(_, range)) => *range.end(),
            Some(Hint::Share(_, 0)) => 0,
            _ => return false,
        };
        let parts = glyphs.into_iter().filter_map(|glyph| self.amount_hint(Subject::Glyph(glyph)));
        let wanted = parts.map(|hint| match hint {
            Hint::Count(_, range) if most == 0 => *range.end(),
            Hint::Count(_, range) => *range.start(),
            Hint::Share(_, share) if most == 0 => *share,
            _ => 0,
        });
        wanted.fold(0, i64::saturating_add) > most
    }
}
