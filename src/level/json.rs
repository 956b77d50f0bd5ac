//! JSON values in a level's text, and boards whose rows are parted by marks and not by line breaks.

use std::borrow::Cow;
use std::ops::Range;

use serde_json::value::RawValue;

use super::lines::{Line, glyph_of_word, is_space, range_in, words};
use super::outline::Size;
use super::{Locate, Outline, Reader, Row, counted, notes};
use crate::diagnostic::Diagnostic;
use crate::rules::{DrawingStyle, Glyph};

/// Valid JSON, which knows where it stands.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    text: &'a str,
    json: &'a str,
}

impl<'a> Value<'a> {
    /// For a range that was found to be a value.
    pub fn at(text: &'a str, range: Range<usize>) -> Self {
        Self { text, json: &text[range] }
    }

    pub fn range(self) -> Range<usize> {
        range_in(self.text, self.json)
    }

    /// Of an array.
    pub fn members(self) -> Option<Vec<Self>> {
        let members: Vec<&RawValue> =
            serde_json::from_str(Some(self.json).filter(|json| json.starts_with('['))?).ok()?;
        Some(members.into_iter().map(|member| Self { json: member.get(), ..self }).collect())
    }

    fn string(self) -> Option<String> {
        serde_json::from_str(Some(self.json).filter(|json| json.starts_with('"'))?).ok()
    }

    /// What a string holds, and anything else as it is written.
    pub fn word(self) -> Cow<'a, str> {
        self.string().map_or(self.json.into(), Into::into)
    }
}

fn value_at(text: &str, start: usize) -> Result<Value<'_>, Option<serde_json::Error>> {
    let json =
        serde_json::Deserializer::from_str(&text[start..]).into_iter::<&RawValue>().next().ok_or(None)??;
    Ok(Value { text, json: json.get() })
}

/// There is no error if no bracket stands there.
pub fn array_at(text: &str, start: usize) -> Result<Value<'_>, Option<serde_json::Error>> {
    if text[start..].starts_with('[') { value_at(text, start) } else { Err(None) }
}

pub fn string_at(text: &str, start: usize) -> Option<(String, Range<usize>)> {
    let value = value_at(text, start).ok()?;
    Some((value.string()?, value.range()))
}

/// The name and the rest of a line such as `Input: k = 1, n = 2`.
pub fn labelled(line: &str) -> Option<(&str, &str)> {
    let head = &line[..line.floor_char_boundary(80)];
    let (label, value) = line.split_at(head.find('=')?);
    let label = label.trim_start_matches(|letter| is_space(letter) || letter == ',');
    let name = notes::field(label)
        .filter(|(name, _)| name.eq_ignore_ascii_case("input"))
        .map_or(label, |(_, name)| name);
    let (name, value) = (name.trim_end_matches(is_space), value[1..].trim_start_matches(is_space));
    (notes::is_name(name) && !value.is_empty()).then_some((name, value))
}

/// A line from where its first value starts.
pub fn unlabelled(line: &str) -> &str {
    labelled(line).map_or_else(
        || line.trim_start_matches(|letter| is_space(letter) || letter == ','),
        |(_, value)| value,
    )
}

impl<'a> Reader<'a> {
    /// Whether a line opens an array, and not a title such as `[Easy]` or a row of brackets that are glyphs.
    pub(super) fn starts_json(&self, line: Line) -> bool {
        let value = unlabelled(line.text);
        let Some(inside) = value.strip_prefix('[').map(|rest| rest.trim_start_matches(is_space)) else {
            return false;
        };
        match self.alphabet.has('[') {
            true => inside.trim_start_matches('[').starts_with('"') && !self.alphabet.has('"'),
            false => {
                let is_plain = |first: char| first.is_ascii_digit() || "[]\"'-".contains(first);
                inside.chars().next().is_none_or(is_plain)
                    && (self.layout.board().marker.is_none()
                        || !inside.starts_with(|first: char| first.is_ascii_digit()))
            }
        }
    }

    /// A drawing that is a JSON array, with one outline for each floor. Nothing if the text is something else.
    pub(super) fn json_board(
        &mut self,
        line: Line,
        blank: &Outline,
        floors: Option<usize>,
    ) -> Result<Option<Vec<Outline>>, Diagnostic> {
        let start = range_in(self.text, unlabelled(line.text)).start;
        let is_words = blank.style != DrawingStyle::Grid;
        let array = match array_at(self.text, start) {
            Ok(array) => array,
            // Numbers may be bracketed in many ways that are not JSON.
            Err(_)
                if is_words
                    && !line.text.contains(['"', '\''])
                    && (blank.size.is_some() || self.has_rows_by_line(start)) =>
            {
                self.at = start;
                return Ok(None);
            }
            Err(error) => return Err(self.not_json(start, error)),
        };
        let members = array.members().unwrap_or_default();
        let is_flat = members.iter().all(|member| !member.json.starts_with(['[', '"']));
        if is_flat && !members.is_empty() && is_words && array.range().end <= line.range().end {
            // It may be one of several rows.
            self.at = start;
            return Ok(None);
        }
        self.pass(array.range().end);
        let outlines = match floors {
            None if is_flat => vec![self.matrix(array, &[array], blank)?],
            None => vec![self.matrix(array, &members, blank)?],
            Some(floors) if floors == members.len() => {
                let floor = |&floor: &Value| self.matrix(floor, &floor.members().unwrap_or_default(), blank);
                members.iter().map(floor).collect::<Result<_, _>>()?
            }
            Some(floors) => {
                let message =
                    format!("The board has {}, but should have {floors}.", counted(members.len(), "floor"));
                return Err(Diagnostic::error("row-count", message)
                    .with_label(&self.span.at(array.range()), "this board"));
            }
        };
        Ok(Some(outlines))
    }

    /// Whether the bracket at an offset is closed before a blank line, with no row cut in two on the way.
    fn has_rows_by_line(&self, start: usize) -> bool {
        let (mut depth, mut lines) = (0, self.lines_from(start).take_while(|line| !line.is_blank()));
        let is_closed = lines.find_map(|line| {
            depth += line.text.matches('[').count() as i64 - line.text.matches(']').count() as i64;
            let is_row = depth <= 1 && words(self.text, line.range()).next().is_some();
            (!is_row || depth <= 0).then_some(is_row)
        });
        is_closed == Some(true)
    }

    fn not_json(&self, start: usize, error: Option<serde_json::Error>) -> Diagnostic {
        let (line, column) = error.as_ref().map_or((1, 1), |error| (error.line(), error.column()));
        let before: usize =
            self.text[start..].split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
        let at = self.text.floor_char_boundary(start + before + column.saturating_sub(1));
        let reason = error.map(|error| error.to_string()).unwrap_or_default();
        Diagnostic::error("bad-json", "This board is not valid JSON.")
            .with_label(&self.span.at(at..self.text.ceil_char_boundary((at + 1).min(self.text.len()))), reason.split(" at line").next().unwrap_or_default())
            .with_help("Write rows as `[\"ab\", \"cd\"]` or `[[1, 2], [3, 4]]`: with double quotes, and no comma after the last.")
    }

    fn matrix(&self, whole: Value, rows: &[Value], blank: &Outline) -> Result<Outline, Diagnostic> {
        let decoded = rows.iter().map(|&row| self.json_row(row, blank.style)).collect::<Result<_, _>>()?;
        let outline =
            Outline { lines: rows.iter().map(|row| row.range()).collect(), decoded, ..blank.clone() };
        let is_ragged = blank.style == DrawingStyle::Grid && rows.iter().all(|row| row.json.starts_with('"'));
        self.shaped(outline, whole.range(), is_ragged)
    }

    fn json_row(&self, row: Value, style: DrawingStyle) -> Result<Row, Diagnostic> {
        let glyph = |word: &str, at: Range<usize>| {
            let unknown = || {
                Diagnostic::error("unknown-glyph", "A cell is a whole number, or one character.")
                    .with_label(&self.span.at(at.clone()), "this is neither")
            };
            Ok((glyph_of_word(word).ok_or_else(unknown)?, at.clone()))
        };
        if let Some(cells) = row.members() {
            return cells.into_iter().map(|cell| glyph(&cell.word(), cell.range())).collect();
        }
        let Some(text) = row.string() else {
            return Err(Diagnostic::error("bad-json", "A row is an array or a string.")
                .with_label(&self.span.at(row.range()), "this is neither"));
        };
        // Escapes keep a cell from being pointed at.
        let (start, is_verbatim) = (row.range().start + 1, text.len() + 2 == row.json.len());
        let place =
            |at: Range<usize>| if is_verbatim { start + at.start..start + at.end } else { row.range() };
        if style == DrawingStyle::Numbers && words(&text, 0..text.len()).nth(1).is_some() {
            return words(&text, 0..text.len()).map(|(word, at)| glyph(word, place(at))).collect();
        }
        Ok(text
            .char_indices()
            .map(|(at, letter)| (Glyph::Char(letter), place(at..at + letter.len_utf8())))
            .collect())
    }

    /// Holds decoded rows to the size that is stated, and to each other. One row may hold all the cells.
    pub(super) fn shaped(
        &self,
        mut outline: Outline,
        whole: Range<usize>,
        is_ragged: bool,
    ) -> Result<Outline, Diagnostic> {
        let (height, width) = (outline.decoded.len(), outline.decoded.first().map_or(0, Vec::len));
        if outline.decoded.iter().all(Vec::is_empty) {
            return Err(super::no_cells(&self.span.at(whole), "this draws none"));
        }
        let (rows, cols) = outline.size.unwrap_or((height, width));
        if height == 1 && width == rows * cols && outline.style != DrawingStyle::Grid {
            outline.decoded = outline.decoded[0].chunks(cols).map(<[_]>::to_vec).collect();
            return Ok(outline);
        }
        let may_differ = is_ragged && outline.size.is_none();
        let error = match outline.decoded.iter().position(|row| row.len() != cols && !may_differ) {
            _ if height != rows => {
                let message = format!("The board has {}, but should have {rows}.", counted(height, "row"));
                Diagnostic::error("row-count", message).with_label(&self.span.at(whole), "this board")
            }
            Some(row) => {
                let found = outline.decoded[row].len();
                let message =
                    format!("Row {} has {}, but should have {cols}.", row + 1, counted(found, "cell"));
                let place = self.span.at(outline.lines.get(row).cloned().unwrap_or(whole));
                Diagnostic::error("row-length", message)
                    .with_label(&place, if found < cols { "too short" } else { "too long" })
            }
            None => return Ok(outline),
        };
        Err(outline.blame_size(error, self.span, height != rows && (height, width) == (cols, rows)))
    }

    /// A whole board on one line, with `;`, `/`, `|` or brackets between its rows. Nothing if the line is not one.
    pub(super) fn marked_off_board(
        &mut self,
        line: Line,
        blank: &Outline,
        size: Size,
    ) -> Result<Option<Outline>, Diagnostic> {
        let is_words = blank.style == DrawingStyle::Numbers;
        let marks: &[char] = if is_words { &[';', '/', '|', ']', ')', '}'] } else { &['/'] };
        let is_mark = |letter| marks.contains(&letter) && !self.alphabet.has(letter);
        let has_mark = if is_words {
            line.text.contains(marks)
        } else {
            memchr::memchr(b'/', line.text.as_bytes()).is_some()
        };
        if !has_mark || blank.has_marker || line.text.contains("//") {
            return Ok(None);
        }
        let cells = |row: &str| -> Option<Row> {
            if is_words {
                let at = range_in(self.text, row.trim_start_matches(['{', ',', ' ']));
                return words(self.text, at).map(|(word, at)| Some((glyph_of_word(word)?, at))).collect();
            }
            let at = range_in(self.text, row);
            let letters =
                row.char_indices().filter(|&(_, letter)| !is_space(letter) || self.alphabet.has_space);
            Some(
                letters
                    .map(|(offset, letter)| {
                        (Glyph::Char(letter), at.start + offset..at.start + offset + letter.len_utf8())
                    })
                    .collect(),
            )
        };
        let Some(mut decoded) = line.content().split(is_mark).map(cells).collect::<Option<Vec<_>>>() else {
            return Ok(None);
        };
        decoded.retain(|row| !row.is_empty());
        let total: usize = decoded.iter().map(Vec::len).sum();
        let is_whole = match size {
            Size::Stated(rows, cols) => total == rows * cols,
            _ => is_words || decoded.iter().all(|row| row.len() == decoded[0].len()),
        };
        if decoded.len() < 2 || !is_whole {
            return Ok(None);
        }
        (self.at, self.read_to) = (line.next, line.range().end);
        let lines = decoded.iter().map(|row| row[0].1.start..row[row.len() - 1].1.end).collect();
        self.shaped(Outline { lines, decoded, ..blank.clone() }, line.content_range(), false).map(Some)
    }
}
