//! Levels: from text in a puzzle's own input format to a world and a position, and back.
//!
//! Reading has two steps. [`Drafts`] finds where each level lies, which is cheap, and
//! [`Draft::load`] builds and checks one.

mod alphabet;
mod build;
mod count;
mod drafts;
mod gaps;
mod json;
mod lattice;
mod layouts;
mod lines;
mod lists;
mod marked;
mod marks;
mod notes;
mod outline;
mod reader;
mod runs;
mod slc;
mod unchecked;
mod validate;
mod values;
mod write;
mod write_board;

use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

pub use count::{LevelCount, unread_numbers, walk_meaning};
pub use drafts::Drafts;
pub use runs::{Unexpanded, expand};
pub use validate::{cautions, unmet};
pub use write::level_text;
pub use write_board::{board_text, differences, mover_glyph};

use crate::budget::{Halt, Limit};
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::rules::{Drawing, DrawingStyle, Glyph, Piece, Rules};
use crate::world::{Position, World};
use alphabet::Alphabet;
use reader::Reader;

/// The most rows, and the most columns.
const LONGEST_SIDE: usize = 1_000_000;
const MAX_CELLS: usize = 250_000_000;

#[derive(Clone, Debug)]
pub struct Level {
    pub world: World,
    /// Before `at start`.
    pub drawn: Position,
    pub title: Option<String>,
    pub span: Span,
}

/// A level that has been found in a text, and not yet looked at closely.
#[derive(Clone)]
pub struct Draft {
    pub title: Option<String>,
    pub span: Span,
    rules: Arc<Rules>,
    alphabet: Arc<Alphabet>,
    /// What to try in its place, if the level is not valid.
    letterings: Arc<[Arc<Alphabet>]>,
    parts: Result<Parts, Halt>,
}

/// Ranges, here and throughout this module, count bytes from the start of the whole source.
#[derive(Clone, Default)]
struct Parts {
    numbers: Vec<i64>,
    /// Where each number was read, if it was.
    written: Vec<Option<Range<usize>>>,
    lists: Vec<Vec<i64>>,
    words: IndexSet<String, FxBuildHasher>,
    /// Whether a JSON value has been read, after which values may be labelled anyhow.
    has_json: bool,
    /// One for each floor.
    board: Vec<Outline>,
    layers: Vec<Outline>,
    pictures: Vec<(usize, Outline)>,
    places: Vec<Placed>,
}

/// The lines of one drawing.
#[derive(Clone)]
struct Outline {
    style: DrawingStyle,
    run_length: bool,
    has_marker: bool,
    /// Without their trailing spaces.
    lines: Vec<Range<usize>>,
    /// The cells of each of those, where they can't simply be read off the text, as in JSON. Otherwise empty.
    decoded: Vec<Row>,
    /// Rows and columns, where the rules or the level's numbers state them.
    size: Option<(usize, usize)>,
    /// The numbers that the size comes from.
    header: Option<Range<usize>>,
}

/// Each cell's glyph, and where it is written.
type Row = Vec<(Glyph, Range<usize>)>;

impl Outline {
    fn of(drawing: &Drawing) -> Self {
        let (style, run_length, has_marker) = (drawing.style, drawing.run_length, drawing.marker.is_some());
        Self {
            style,
            run_length,
            has_marker,
            lines: Vec::new(),
            decoded: Vec::new(),
            size: None,
            header: None,
        }
    }
}

/// One pair of coordinates, counted from 0.
#[derive(Clone)]
struct Placed {
    piece: Piece,
    row: i64,
    col: i64,
    origin: i64,
    at: Range<usize>,
}

impl Draft {
    /// The levels in a rule file.
    pub fn own(rules: &Arc<Rules>) -> impl Iterator<Item = Self> + use<> {
        let rules = Arc::clone(rules);
        (0..rules.notes.levels.len()).map(move |index| {
            let own = &rules.notes.levels[index];
            Self { title: Some(own.title.clone()), ..Self::only(&rules, &own.text) }
        })
    }

    /// Those, and the levels that its tests start from.
    pub fn own_and_tested(rules: &Arc<Rules>) -> impl Iterator<Item = Self> {
        Self::own(rules).chain(rules.notes.tests.iter().map(|test| Self::only(rules, &test.level)))
    }

    /// Stands for all the levels of a text that is too large to be read.
    pub fn unread(rules: &Arc<Rules>, name: &str) -> Self {
        Self { parts: Err(Limit::Memory.into()), ..Self::only(rules, &Span::whole(&Source::new(name, ""))) }
    }

    /// A number of the input and where it stands, if the level could be read to its end.
    pub fn written_number(&self, id: crate::rules::NumberId) -> Option<(i64, Span)> {
        let parts = self.parts.as_ref().ok()?;
        Some((parts.numbers[id], self.span.at(parts.written[id].clone()?)))
    }

    pub fn is_unread(&self) -> bool {
        matches!(self.parts, Err(Halt::Limit(_)))
    }

    /// The one level that a text must hold.
    pub fn only(rules: &Arc<Rules>, text: &Span) -> Self {
        let mut reader = Reader::new(rules, text);
        let mut first = reader.next().expect("a text without levels gives one draft that says so");
        if let Some(second) = reader.next().filter(|_| first.parts.is_ok()) {
            first.parts = second.parts.and(Err(Diagnostic::error(
                "text-left-over",
                "There is room for one level here, but the text goes on.",
            )
            .with_label(&second.span, "this is left over")
            .with_help("Give each level a `level` of its own, and leave no blank line inside a board.")
            .into()));
        }
        first
    }
}

/// Points a diagnostic at part of a level's text.
trait Locate {
    fn at(&self, range: Range<usize>) -> Span;
}

impl Locate for Span {
    fn at(&self, range: Range<usize>) -> Span {
        Span::new(&self.source, range)
    }
}

/// "1 row", "2 rows".
pub fn counted(count: impl TryInto<u8> + std::fmt::Display + Copy, noun: &str) -> String {
    format!("{count} {noun}{}", if count.try_into().is_ok_and(|count| count == 1) { "" } else { "s" })
}

fn no_cells(place: &Span, label: &str) -> Diagnostic {
    Diagnostic::error("board-size", "This board would have no cells.")
        .with_label(place, label)
        .with_help("A board has at least one row and one column.")
}

/// The size of a board that is neither empty nor too large.
fn allowed_size(rows: i64, cols: i64, place: &Span) -> Result<(usize, usize), Diagnostic> {
    let label = format!("{} of {}", counted(rows, "row"), counted(cols, "cell"));
    if rows < 1 || cols < 1 {
        return Err(no_cells(place, &label));
    }
    if rows.max(cols) > LONGEST_SIDE as i64 || rows * cols > MAX_CELLS as i64 {
        return Err(Diagnostic::error("board-size", "This board is too large.")
            .with_label(place, label)
            .with_help(format!(
                "A board has at most {MAX_CELLS} cells, and at most {LONGEST_SIDE} along one side."
            )));
    }
    Ok((rows as usize, cols as usize))
}
