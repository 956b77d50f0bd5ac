//! A solution as text, written and read.

use std::iter::repeat_n;
use std::ops::Range;

use itertools::Itertools;

use crate::diagnostic::Span;
use crate::sim::Attempt;

/// Follows a move that is made several times running: `wait×5`.
const TIMES: char = '×';

/// Steps that can be written down.
pub trait Spelled {
    /// Each step's spelling, but for a start that has none.
    fn spellings(&self) -> impl Iterator<Item = &str>;
}

impl<T: AsRef<[Attempt]> + ?Sized> Spelled for T {
    fn spellings(&self) -> impl Iterator<Item = &str> {
        let spoken = self.as_ref().iter().filter(|step| step.move_id.is_some() || !step.spelling.is_empty());
        spoken.map(|step| step.spelling.as_str())
    }
}

/// A solution in full.
pub fn spell(steps: &(impl Spelled + ?Sized), separator: &str) -> String {
    steps.spellings().join(separator)
}

/// A solution's moves, with each long run of one move written once. Moves that are written without a separator stay as they are.
pub fn compact(steps: &(impl Spelled + ?Sized), separator: &str) -> impl Iterator<Item = String> {
    steps.spellings().dedup_with_count().flat_map(|(count, spelling)| {
        if count >= 3 && !separator.is_empty() && spelling.chars().count() > 2 {
            repeat_n(format!("{spelling}{TIMES}{count}"), 1)
        } else {
            repeat_n(spelling.into(), count)
        }
    })
}

/// A place in the text, and how many moves of the run that starts there have been read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Cursor {
    offset: usize,
    done: usize,
}

/// The text of some moves. Any spaces and line breaks may stand between them.
pub struct Script<'a> {
    /// The source, up to the end of the moves.
    text: &'a str,
    start: usize,
    separator: &'a str,
}

impl<'a> Script<'a> {
    pub fn new(moves: &'a Span, separator: &'a str) -> Self {
        let end = moves.range.start + moves.text().trim_end().len();
        Self { text: &moves.source.text[..end], start: moves.range.start, separator }
    }

    fn offset_of(&self, rest: &str) -> usize {
        self.text.len() - rest.len()
    }

    fn cursor(&self, rest: &str) -> Cursor {
        Cursor { offset: self.offset_of(rest.trim_start()), done: 0 }
    }

    pub fn start(&self) -> Cursor {
        self.cursor(&self.text[self.start..])
    }

    pub fn is_over(&self, at: Cursor) -> bool {
        at.offset == self.text.len()
    }

    pub fn rest(&self, at: Cursor) -> Range<usize> {
        at.offset..self.text.len()
    }

    /// What looks like one move.
    pub fn word(&self, at: Cursor) -> Range<usize> {
        let (rest, mark, mut depth) = (&self.text[at.offset..], self.separator.trim(), 0);
        let end = rest.char_indices().find(|&(offset, letter)| {
            depth += i32::from(matches!(letter, '(' | '[')) - i32::from(matches!(letter, ')' | ']'));
            let is_gap = letter.is_whitespace() || (!mark.is_empty() && rest[offset..].starts_with(mark));
            offset > 0 && (self.separator.is_empty() || (is_gap && depth <= 0))
        });
        at.offset..at.offset + end.map_or(rest.len(), |(offset, _)| offset)
    }

    /// If the text has a spelling at a place, where exactly, and where it goes on.
    pub fn read(&self, at: Cursor, spelling: &str, is_start: bool) -> Option<(Range<usize>, Cursor)> {
        let (mut rest, mark) = (&self.text[at.offset..], self.separator.trim());
        let mut needs_space = false;
        for word in spelling.split_whitespace() {
            let trimmed = rest.trim_start();
            if needs_space && trimmed.len() == rest.len() {
                return None;
            }
            rest = trimmed.strip_prefix(word)?;
            needs_space = word.ends_with(char::is_alphanumeric);
        }
        let place = at.offset..self.offset_of(rest);
        if place.is_empty() && (is_start || mark.is_empty()) {
            return Some((place, at));
        }
        if let Some(after) = rest.strip_prefix(TIMES).filter(|_| !self.separator.is_empty()) {
            rest = after.trim_start_matches(|letter: char| letter.is_ascii_digit());
            let times: usize = after[..after.len() - rest.len()].parse().ok().filter(|&times| times > 0)?;
            if at.done + 1 < times {
                return Some((place, Cursor { done: at.done + 1, ..at }));
            }
        }
        let after_mark = rest.trim_start().strip_prefix(mark).filter(|_| !mark.is_empty());
        let is_parted = self.separator.is_empty() || rest.is_empty() || rest.starts_with(char::is_whitespace);
        after_mark.or(is_parted.then_some(rest)).map(|rest| (place, self.cursor(rest)))
    }
}
