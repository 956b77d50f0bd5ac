//! Which character of a drawing stands for which cell.

use std::ops::Range;

use super::alphabet::Alphabet;
use super::lines::{Line, glyph_of_word, indent, is_invisible, is_space, skip_chars, words};
use super::{Locate, Outline, allowed_size, counted};
use crate::budget::Halt;
use crate::diagnostic::{Diagnostic, Span};
use crate::rules::{DrawingStyle, Glyph, Rules, Ways};

/// One cell as it is drawn.
pub struct Mark {
    pub row: usize,
    pub col: usize,
    pub glyph: Glyph,
    pub at: Range<usize>,
}

pub type Visit<'v> = &'v mut dyn FnMut(Mark) -> Result<(), Halt>;

/// A drawing whose size is known, and whose lines fit it.
pub struct Sheet<'a> {
    pub alphabet: &'a Alphabet,
    pub outline: &'a Outline,
    pub span: &'a Span,
    pub text: &'a str,
    /// Without their margin.
    pub lines: Vec<Range<usize>>,
    pub rows: usize,
    pub cols: usize,
    /// The board's row for the first, which is not 0 on a lower floor.
    pub top: usize,
    is_six_way: bool,
}

/// The rows on one line.
pub fn rows_of(text: &str, line: Range<usize>, run_length: bool) -> impl Iterator<Item = Range<usize>> {
    let mut start = line.start;
    let line = if run_length { text[line].trim_end_matches('|') } else { &text[line] };
    let count = if run_length { usize::MAX } else { 1 };
    line.splitn(count, '|').map(move |row| {
        let range = start..start + row.len();
        start = range.end + 1;
        range
    })
}

/// Whether each byte of a row is one cell.
fn is_plain(row: &str, run_length: bool) -> bool {
    !run_length && row.is_ascii() && memchr::memchr2(b' ', b'\t', row.as_bytes()).is_none()
}

/// Each character of a row, how often it repeats, and where it is. A count with nothing after it is a character.
fn runs(row: &str, run_length: bool) -> impl Iterator<Item = (char, usize, Range<usize>)> {
    let mut letters = row.char_indices().filter(|&(_, letter)| !is_invisible(letter));
    std::iter::from_fn(move || {
        let (start, first) = letters.next()?;
        let (mut at, mut letter, mut count) = (start, first, None::<usize>);
        while let Some(digit) = letter.to_digit(10).filter(|_| run_length) {
            count = Some(count.unwrap_or(0).saturating_mul(10).saturating_add(digit as usize));
            let Some(next) = letters.next() else { return Some((first, 1, start..row.len())) };
            (at, letter) = next;
        }
        Some((letter, count.unwrap_or(1), start..at + letter.len_utf8()))
    })
}

fn total(counts: impl Iterator<Item = usize>) -> usize {
    counts.fold(0, usize::saturating_add).min(u32::MAX as usize)
}

/// How many cells a row draws.
pub fn count_cells(alphabet: &Alphabet, row: &str, run_length: bool) -> usize {
    if is_plain(row, run_length) {
        return row.len();
    }
    let cells = runs(row, run_length)
        .filter(|&(letter, ..)| !is_space(letter) || alphabet.has_space || alphabet.has(letter));
    total(cells.map(|(_, count, _)| count))
}

impl<'a> Sheet<'a> {
    pub fn new(
        rules: &Rules,
        alphabet: &'a Alphabet,
        outline: &'a Outline,
        span: &'a Span,
    ) -> Result<Self, Diagnostic> {
        let (text, is_six_way) = (span.source.text.as_str(), rules.ways == Ways::Six);
        let mut sheet = Self {
            alphabet,
            outline,
            span,
            text,
            lines: outline.lines.clone(),
            rows: 0,
            cols: 0,
            top: 0,
            is_six_way,
        };
        let (rows, cols) = match (outline.style, outline.size) {
            _ if sheet.is_decoded() => {
                (outline.decoded.len(), outline.decoded.iter().map(Vec::len).max().unwrap_or(0))
            }
            (DrawingStyle::Grid, _) => sheet.measure_grid()?,
            (DrawingStyle::Lattice, _) => sheet.measure_lattice()?,
            (DrawingStyle::Folded, _) => sheet.measure_folded()?,
            (_, Some(size)) => size,
            (_, None) => {
                let widths = sheet.lines.iter().map(|line| words(text, line.clone()).count());
                (sheet.lines.len(), widths.max().unwrap_or(0))
            }
        };
        (sheet.rows, sheet.cols) = allowed_size(rows as i64, cols as i64, &sheet.whole())?;
        Ok(sheet)
    }

    pub fn is_decoded(&self) -> bool {
        !self.outline.decoded.is_empty()
    }

    /// Whether each line of the text is a row, with a character for each cell.
    pub fn is_grid(&self) -> bool {
        self.outline.style == DrawingStyle::Grid && !self.is_decoded()
    }

    pub fn whole(&self) -> Span {
        match (self.outline.lines.first(), self.outline.lines.last()) {
            (Some(first), Some(last)) => self.span.at(first.start..last.end),
            _ => self.span.clone(),
        }
    }

    /// On a six-way board, a drawing that does not show the stagger has its odd rows shifted right.
    pub fn is_staggered_by_row(&self) -> bool {
        self.is_six_way && !self.is_grid()
    }

    pub fn board_cols(&self) -> usize {
        if self.is_staggered_by_row() { 2 * self.cols } else { self.cols }
    }

    pub fn board_col(&self, row: usize, col: usize) -> usize {
        if self.is_staggered_by_row() { 2 * col + row % 2 } else { col }
    }

    fn line(&self, line: &Range<usize>) -> &'a str {
        &self.text[line.clone()]
    }

    /// Whether a space takes up a column.
    fn keeps_columns(&self) -> bool {
        self.alphabet.has_space || (self.is_six_way && self.outline.style == DrawingStyle::Grid)
    }

    pub fn common_indent(&self) -> usize {
        self.lines
            .iter()
            .filter(|line| !line.is_empty())
            .map(|line| indent(self.line(line)))
            .min()
            .unwrap_or(0)
    }

    pub fn cut_margin(&mut self, margin: usize) {
        self.lines = self.lines.iter().map(|line| skip_chars(self.text, line, margin)).collect();
    }

    fn split_rows(&mut self) {
        let rows =
            self.lines.iter().flat_map(|line| rows_of(self.text, line.clone(), self.outline.run_length));
        self.lines = rows.collect();
    }

    fn width(&self, line: &Range<usize>) -> usize {
        let (row, run_length) = (self.line(line), self.outline.run_length);
        if self.is_six_way && self.keeps_columns() {
            total(runs(row, run_length).map(|(_, count, _)| count))
        } else {
            count_cells(self.alphabet, row, run_length)
        }
    }

    /// How much of the indent is margin. Where spaces are cells and the size is stated, some of it may be cells.
    fn margin(&self) -> usize {
        let common = self.common_indent();
        let Some((_, cols)) = self.outline.size.filter(|_| self.alphabet.has_space && !self.is_six_way)
        else {
            return common;
        };
        let widest = self.lines.iter().map(|line| self.width(line)).max().unwrap_or(0);
        let of_header = self.outline.header.as_ref().and_then(|header| {
            let start = self.text[..header.start].rfind(['\n', '\r']).map_or(0, |at| at + 1);
            Line::at(self.text, start).map(|line| indent(line.text))
        });
        let of_header = of_header.unwrap_or(0).min(common);
        if widest - of_header.min(widest) > cols && widest - common >= cols { common } else { of_header }
    }

    fn measure_grid(&mut self) -> Result<(usize, usize), Diagnostic> {
        self.cut_margin(self.margin());
        self.split_rows();
        let widths: Vec<_> = self.lines.iter().map(|line| self.width(line)).collect();
        let widest = widths.iter().copied().max().unwrap_or(0);
        let Some((rows, cols)) = self.outline.size else {
            if !self.keeps_columns() {
                self.check_spacing(&widths)?;
            }
            return Ok((self.lines.len(), widest));
        };
        let fits = |width: usize| match (self.is_six_way, self.alphabet.has_space) {
            (true, _) => width <= 2 * cols + rows,
            (false, true) => width <= cols,
            (false, false) => width == cols,
        };
        let Some(row) = widths.iter().position(|&width| !fits(width)) else {
            return Ok((rows, if self.is_six_way { widest } else { cols }));
        };
        let line = &self.lines[row];
        // A stray character says more about what went wrong than the length does.
        let stray = runs(self.line(line), self.outline.run_length)
            .find(|&(letter, ..)| !is_space(letter) && !self.alphabet.has(letter));
        let message =
            format!("Row {} has {}, but should have {cols}.", row + 1, counted(widths[row], "cell"));
        let mut error = Diagnostic::error("row-length", message);
        error = match stray {
            Some((_, _, at)) => error
                .with_label(&self.span.at(line.start + at.start..line.start + at.end), "this is no glyph"),
            None => error.with_label(
                &self.span.at(line.clone()),
                if widths[row] < cols { "too short" } else { "too long" },
            ),
        };
        Err(self.outline.blame_size(error, self.span, false))
    }

    /// Spaces that are no cells must stand between all cells or none, or they might mean holes.
    fn check_spacing(&self, widths: &[usize]) -> Result<(), Diagnostic> {
        let run_length = self.outline.run_length;
        let refuse = |at: Range<usize>, label: &str| {
            Err(Diagnostic::error(
                "uneven-spacing",
                "The spaces on this board are uneven, and a space is no glyph.",
            )
            .with_label(&self.span.at(at), label)
            .with_help("Draw every cell with a glyph, and start all rows in the same column."))
        };
        // A paste often loses the indent of its first line.
        let is_rectangle = widths.iter().all(|&width| width == widths[0]);
        let usual =
            usize::from(is_rectangle && self.lines.len() > 1 && indent(self.line(&self.lines[0])) == 0);
        let usual_indent = indent(self.line(&self.lines[usual]));
        let mut is_spaced = None;
        for (row, line) in self.lines.iter().enumerate() {
            let text = self.line(line);
            if row >= usual && indent(text) != usual_indent {
                return refuse(line.clone(), "this row starts in another column");
            }
            if is_plain(text, run_length) && text.len() > 1 && !*is_spaced.get_or_insert(false) {
                continue;
            }
            let mut before = None;
            for (_, _, at) in
                runs(text, run_length).filter(|&(letter, ..)| !is_space(letter) || self.alphabet.has(letter))
            {
                if let Some(end) = before.replace(at.end) {
                    let has_gap = text[end..at.start].chars().any(|letter| !is_invisible(letter));
                    if *is_spaced.get_or_insert(has_gap) != has_gap {
                        let label = if has_gap {
                            "a space here, but not elsewhere"
                        } else {
                            "no space here, as there is elsewhere"
                        };
                        return refuse(line.start + end..line.start + at.end, label);
                    }
                }
            }
        }
        Ok(())
    }

    fn measure_folded(&mut self) -> Result<(usize, usize), Diagnostic> {
        self.split_rows();
        let found = total(self.lines.iter().map(|line| self.width(line)));
        let (rows, cols) = self.outline.size.unwrap_or((found.isqrt(), found.isqrt()));
        if found > rows * cols {
            let message = format!("The board has {found} cells, but should have {}.", rows * cols);
            let error = Diagnostic::error("cell-count", message).with_label(&self.whole(), "this board");
            return Err(self.outline.blame_size(error, self.span, false));
        }
        Ok((rows, cols))
    }

    /// A row of a grid in which each byte is one cell.
    pub fn plain_row(&self, row: usize) -> Option<&'a [u8]> {
        let text = self.line(&self.lines[row]);
        let is_padded = self.pads_rows() && text.len() < self.cols;
        (!self.is_six_way && !is_padded && is_plain(text, self.outline.run_length)).then_some(text.as_bytes())
    }

    /// Editors drop trailing spaces, so where those are cells they are put back.
    fn pads_rows(&self) -> bool {
        self.alphabet.has_space
            && !self.is_six_way
            && (!self.outline.has_marker || self.outline.size.is_some())
    }

    /// The cells of one row of a grid.
    pub fn walk_row(&self, row: usize, visit: Visit) -> Result<(), Halt> {
        let line = &self.lines[row];
        let mut col = 0;
        for (letter, count, at) in runs(self.line(line), self.outline.run_length) {
            if is_space(letter) && letter != '\t' && self.is_six_way {
                col += count;
            } else if !is_space(letter) || self.keeps_columns() || self.alphabet.has(letter) {
                for _ in 0..count {
                    visit(Mark {
                        row: self.top + row,
                        col,
                        glyph: Glyph::Char(letter),
                        at: line.start + at.start..line.start + at.end,
                    })?;
                    col += 1;
                }
            }
        }
        let padding = if self.pads_rows() { col..self.cols } else { 0..0 };
        padding.into_iter().try_for_each(|col| {
            visit(Mark { row: self.top + row, col, glyph: Glyph::Char(' '), at: line.end..line.end })
        })
    }

    /// Every cell, in reading order.
    pub fn walk(&self, visit: Visit) -> Result<(), Halt> {
        let mut index = 0;
        let mut next = |index: &mut usize, glyph, at| {
            let (row, col) = (*index / self.cols, *index % self.cols);
            *index += 1;
            visit(Mark { row: self.top + row, col: self.board_col(row, col), glyph, at })
        };
        match self.outline.style {
            _ if self.is_decoded() => self.outline.decoded.iter().enumerate().try_for_each(|(row, cells)| {
                index = row * self.cols;
                cells.iter().try_for_each(|(glyph, at)| next(&mut index, *glyph, at.clone()))
            }),
            DrawingStyle::Blank => Ok(()),
            DrawingStyle::Grid => (0..self.rows).try_for_each(|row| self.walk_row(row, visit)),
            DrawingStyle::Lattice => self.walk_lattice(visit),
            DrawingStyle::Numbers => self.lines.iter().enumerate().try_for_each(|(row, line)| {
                if self.outline.size.is_none() {
                    index = row * self.cols;
                }
                words(self.text, line.clone()).try_for_each(|(word, at)| match glyph_of_word(word) {
                    Some(glyph) => next(&mut index, glyph, at),
                    None => Err(Diagnostic::error("unknown-glyph", "This board is made of whole numbers.")
                        .with_label(&self.span.at(at), "this is not one")
                        .into()),
                })
            }),
            DrawingStyle::Folded => {
                for line in &self.lines {
                    for (letter, count, at) in runs(self.line(line), self.outline.run_length) {
                        let at = line.start + at.start..line.start + at.end;
                        if !is_space(letter) || self.alphabet.has_space || self.alphabet.has(letter) {
                            (0..count).try_for_each(|_| next(&mut index, Glyph::Char(letter), at.clone()))?;
                        }
                    }
                }
                let end = self.whole().range.end;
                (index..self.rows * self.cols).try_for_each(|_| next(&mut index, Glyph::Char(' '), end..end))
            }
        }
    }
}
