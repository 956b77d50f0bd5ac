//! Boards that are read `with` a marker: which lines are their rows, and rows with groups in them.

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::lines::{Line, indent, is_space, skip_chars};
use super::runs::{Unexpanded, expand};
use super::{Locate, Outline, Reader};
use crate::diagnostic::Diagnostic;
use crate::rules::{Drawing, Glyph, Piece};

/// The most cells of a board that has groups, or whose shape must be looked at to find its rows.
const MAX_EXPANDED: usize = 1 << 22;

/// Lines running, each of which could be a row.
#[derive(Clone, Default)]
pub struct Stretch {
    range: Range<usize>,
    /// The starts of those that are no rows after all, in order.
    notes: Vec<usize>,
    /// Those of them that deserve a warning.
    pub doubtful: Vec<usize>,
}

impl<'a> Reader<'a> {
    pub(super) fn is_marked_row(&self, line: Line, drawing: &Drawing) -> bool {
        if !self.last_stretch.borrow().range.contains(&line.start) {
            self.last_stretch.replace(self.stretch_from(line, drawing));
        }
        let stretch = self.last_stretch.borrow();
        stretch.range.contains(&line.start) && stretch.notes.binary_search(&line.start).is_err()
    }

    /// The different characters of a line that can't be part of a row, up to three.
    fn slips(&self, row: &str, run_length: bool) -> usize {
        let has_groups =
            run_length && row.contains('(') && expand(row, 0, MAX_EXPANDED) != Err(Unexpanded::Malformed);
        let is_slip =
            |&letter: &char| !(self.is_form(letter, run_length) || (has_groups && "()".contains(letter)));
        let slips = || row.chars().filter(is_slip);
        // Letters make titles, but one foreign mark is a glyph of some other dialect however often it stands.
        if slips().any(char::is_alphanumeric) {
            slips().take(3).count()
        } else {
            slips().unique().take(3).count()
        }
    }

    fn is_form(&self, letter: char, run_length: bool) -> bool {
        self.alphabet.has(letter)
            || is_space(letter)
            || (run_length && (letter == '|' || letter.is_ascii_digit()))
    }

    fn ends_in_count(&self, row: &str, run_length: bool) -> bool {
        run_length && row.ends_with(|last: char| last.is_ascii_digit() && !self.alphabet.has(last))
    }

    /// A line between two markers with a slip or two in it is a row too, so that the slip is reported.
    pub(super) fn holds_marker(&self, line: Line, marker: char, run_length: bool) -> bool {
        let row = line.content();
        let outside = |letter: char| letter != marker && self.is_form(letter, run_length);
        row.contains(marker)
            && match self.slips(row, run_length) {
                0 => !self.ends_in_count(row, run_length),
                1 | 2 => {
                    let inner = row.trim_start_matches(outside).trim_end_matches(outside);
                    inner.starts_with(marker) && inner.ends_with(marker) && inner.len() > marker.len_utf8()
                }
                _ => false,
            }
    }

    /// Whether a line without the marker is drawn with glyphs, but for one slip.
    fn is_loose_row(&self, line: Line, marker: char, run_length: bool) -> bool {
        let row = line.content();
        let glyphs = || {
            row.chars()
                .filter(|&letter| self.alphabet.has(letter) && !is_space(letter) && !letter.is_numeric())
        };
        !row.contains(marker)
            && !self.ends_in_count(row, run_length)
            && match self.slips(row, run_length) {
                0 => glyphs().next().is_some(),
                1 => {
                    glyphs().filter(|&letter| !letter.is_alphabetic()).count() >= 3
                        && glyphs().any(|letter| self.is_mover(letter))
                }
                _ => false,
            }
    }

    fn is_mover(&self, letter: char) -> bool {
        matches!(self.alphabet.piece(Glyph::Char(letter)), Some(Piece::Mover(..)))
    }

    /// Whether a glyph draws more than the ground or the marker.
    fn is_notable(&self, letter: char, marker: char) -> bool {
        match self.alphabet.piece(Glyph::Char(letter)) {
            Some(Piece::Face(face)) => letter != marker && self.rules.faces[face as usize].tile != 0,
            piece => piece.is_some(),
        }
    }

    fn stretch_from(&self, first: Line<'a>, drawing: &Drawing) -> Stretch {
        let (marker, run_length) = (drawing.marker.expect("the board has a marker"), drawing.run_length);
        let classify = |line: Line<'a>| match self.holds_marker(line, marker, run_length) {
            _ if line.is_blank() || self.is_comment(line) || self.ends_input(line) => None,
            true => Some((line, true)),
            false => self.is_loose_row(line, marker, run_length).then_some((line, false)),
        };
        let lines: Vec<_> =
            std::iter::once(first).chain(self.lines_from(first.next)).map_while(classify).collect();
        let range = first.start..lines.last().map_or(first.start, |(last, _)| last.next);
        let (is_sok, starts) = (self.rules.input.formats.sok, || lines.iter().map(|(line, _)| line.start));
        let letters = || lines.iter().flat_map(|(line, _)| line.text.chars());
        let mut notable = letters().filter(|&letter| self.is_notable(letter, marker));
        if lines.iter().all(|&(_, is_marked)| !is_marked) {
            let is_drawn = !lines.iter().all(|(line, _)| line.content().starts_with(char::is_alphabetic))
                && letters().any(|letter| self.is_mover(letter))
                && notable.unique().count() > 1;
            let notes = if is_sok && is_drawn { Vec::new() } else { starts().collect() };
            let doubtful = notes.iter().copied().take(usize::from(is_drawn)).collect();
            return Stretch { range, notes, doubtful };
        } else if is_sok && notable.next().is_none() {
            // Such collections have large letters drawn with walls.
            let doubtful = starts().take(usize::from(lines.len() > 1)).collect();
            return Stretch { range, notes: starts().collect(), doubtful };
        }
        Stretch { range, notes: self.loose_notes(&lines, marker, run_length), doubtful: Vec::new() }
    }

    /// The lines without the marker that are titles or ruled lines. No mover can get to those, and they look the part.
    fn loose_notes(&self, lines: &[(Line, bool)], marker: char, run_length: bool) -> Vec<usize> {
        if lines.iter().all(|&(_, is_marked)| is_marked) {
            return Vec::new();
        }
        let marked = || lines.iter().filter(|&&(_, is_marked)| is_marked).map(|(line, _)| line);
        let (has_digits, has_letters) = [char::is_numeric, char::is_alphabetic]
            .map(|test| marked().any(|line| line.text.contains(test)))
            .into();
        let with_movers = || {
            marked().filter(|line| line.text.contains(|letter| self.is_mover(letter))).map(|line| line.start)
        };
        let (Some(top), Some(bottom)) = (with_movers().next(), with_movers().next_back()) else {
            return Vec::new();
        };
        let (first, last) =
            (marked().next().map_or(0, |line| line.start), marked().next_back().map_or(0, |line| line.start));
        let (reached, widest) =
            (self.reached(lines, marker, run_length), marked().map(|line| line.text.len()).max());
        let is_note = |(index, &(line, is_marked)): (usize, &(Line, bool))| {
            let (row, is_inside) = (line.content(), (first..last).contains(&line.start));
            let is_titled = (!has_digits && row.contains(char::is_numeric))
                || (row.contains(char::is_alphabetic) && (!has_letters || Some(line.text.len()) != widest));
            let is_ruled = row.chars().zip(row.chars().skip(2)).all(|(a, b)| a == b)
                && (row.len() >= 3 || !row.contains(|letter| self.is_notable(letter, marker)));
            let is_apart = !is_inside || (top..bottom).contains(&line.start);
            let looks_so = is_ruled || is_titled || self.slips(row, run_length) > 0;
            (!is_marked && is_apart && looks_so && !reached[index]).then_some(line.start)
        };
        lines.iter().enumerate().filter_map(is_note).collect()
    }

    /// For each line, whether a flood fill from the movers of the marked lines gets there, with the marker as a wall.
    fn reached(&self, lines: &[(Line, bool)], marker: char, run_length: bool) -> Vec<bool> {
        let (mut rows, mut left) = (Vec::new(), MAX_EXPANDED);
        for (index, (line, _)) in lines.iter().enumerate() {
            let letters: Vec<_> = match run_length.then(|| expand(line.text, 0, left)) {
                Some(Ok(expanded)) => expanded.into_iter().map(|(letter, _)| letter).collect(),
                _ => line.text.chars().collect(),
            };
            left = left.saturating_sub(letters.len());
            rows.extend(
                letters.split(|&letter| run_length && letter == '|').map(|row| (index, row.to_vec())),
            );
        }
        let cells = rows.iter().enumerate().filter(|(_, (index, _))| lines[*index].1);
        let mut waiting: Vec<_> = cells
            .flat_map(|(row, (_, letters))| {
                letters.iter().positions(|&letter| self.is_mover(letter)).map(move |col| (row, col))
            })
            .collect();
        let (mut seen, mut reached) = (FxHashSet::default(), vec![false; lines.len()]);
        while let Some((row, col)) = waiting.pop() {
            let is_open = rows
                .get(row)
                .and_then(|(_, letters)| letters.get(col))
                .is_some_and(|&letter| letter != marker);
            if is_open && seen.insert((row, col)) {
                reached[rows[row].0] = true;
                waiting.extend([
                    (row.wrapping_sub(1), col),
                    (row + 1, col),
                    (row, col.wrapping_sub(1)),
                    (row, col + 1),
                ]);
            }
        }
        reached
    }

    /// Writes out the rows of a run-length drawing that has groups in brackets.
    pub(super) fn ungrouped(&self, mut outline: Outline) -> Result<Outline, Diagnostic> {
        let lines = || outline.lines.iter().map(|line| &self.text[line.clone()]);
        if !outline.run_length || self.alphabet.has('(') || !lines().any(|line| line.contains('(')) {
            return Ok(outline);
        }
        let (margin, mut left) = (lines().map(indent).min().unwrap_or(0), MAX_EXPANDED);
        for line in outline.lines.iter().map(|line| skip_chars(self.text, line, margin)) {
            let cells = expand(&self.text[line.clone()], line.start, left).map_err(|why| {
                let error = match why {
                    Unexpanded::Malformed => Diagnostic::error(
                        "unknown-glyph",
                        "The brackets and counts of this row don't pair up.",
                    ),
                    Unexpanded::TooLong => Diagnostic::error("board-size", "This board is too large.")
                        .with_help(format!("A board with groups has at most {MAX_EXPANDED} cells.")),
                };
                error.with_label(&self.span.at(line.clone()), "this row")
            })?;
            left -= cells.len();
            let is_cell = |(letter, _): &&(char, Range<usize>)| !is_space(*letter) || self.alphabet.has_space;
            let rows = cells.split(|&(letter, _)| letter == '|').filter(|row| !row.is_empty());
            outline.decoded.extend(rows.map(|row| {
                row.iter().filter(is_cell).map(|(letter, at)| (Glyph::Char(*letter), at.clone())).collect()
            }));
        }
        let whole = outline.lines[0].start..self.read_to;
        self.shaped(outline, whole, true)
    }
}
