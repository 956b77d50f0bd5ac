//! Finding the lines of one drawing.

use std::ops::Range;

use super::lines::{Line, glyph_of_word, is_space, words};
use super::marks::{self, count_cells};
use super::{Locate, Outline, Parts, Reader, allowed_size, counted};
use crate::diagnostic::{Diagnostic, Span};
use crate::rules::{Drawing, DrawingStyle, InputItem};

/// What is read after a drawing.
#[derive(Clone, Copy)]
pub struct Following<'a> {
    pub item: &'a InputItem,
    pub same_level: bool,
}

/// What is known of a drawing's size before it is read.
#[derive(Clone, Copy)]
pub enum Size {
    Stated(usize, usize),
    Square,
    Open,
}

impl Reader<'_> {
    /// One for each floor.
    pub(super) fn outlines(
        &mut self,
        drawing: &Drawing,
        item: &InputItem,
        following: Following,
        parts: &mut Parts,
    ) -> Result<Vec<Outline>, Diagnostic> {
        let (mut blank, mut floors) = (Outline::of(drawing), None);
        if let Some((rows, cols)) = &drawing.size {
            blank.header = self.header_of(&Vec::from_iter(drawing.sizes()), parts);
            let place = blank.header.clone().map_or_else(|| rows.span.clone(), |header| self.span.at(header));
            let (rows, cols) =
                allowed_size(self.evaluate(rows, parts)?, self.evaluate(cols, parts)?, &place)?;
            blank.size = Some((rows, cols));
            if let Some((count, spacing)) = drawing.floors.as_ref().zip(self.rules.input.floors) {
                let count = self.evaluate(count, parts)?;
                allowed_size(count.saturating_mul(spacing.pitch(rows as i64)), cols as i64, &place)?;
                floors = Some(count as usize);
            }
        }
        let count = floors.unwrap_or(1);
        if drawing.style == DrawingStyle::Blank {
            return Ok(vec![blank; count]);
        }
        let size = match blank.size {
            Some((rows, cols)) => Size::Stated(rows, cols),
            None if drawing.is_square => Size::Square,
            None => Size::Open,
        };
        let start = self.at;
        self.skip_gap(item);
        match self.line().filter(|&line| drawing.style != DrawingStyle::Lattice && self.starts_json(line)) {
            Some(line) => {
                if let Some(outlines) = self.json_board(line, &blank, floors)? {
                    parts.has_json = true;
                    return outlines.into_iter().map(|outline| self.squared(outline, size)).collect();
                }
            }
            None => self.at = start,
        }
        let next_floor = Following { item, same_level: true };
        let floor = |floor| {
            self.outline(blank.clone(), size, item, if floor < count { next_floor } else { following })
        };
        (1..=count).map(floor).collect()
    }

    fn outline(
        &mut self,
        mut outline: Outline,
        size: Size,
        item: &InputItem,
        following: Following,
    ) -> Result<Outline, Diagnostic> {
        if matches!(outline.style, DrawingStyle::Grid | DrawingStyle::Lattice) {
            self.finish_line()?;
        }
        self.skip_gap(item);
        let Some(first) = self.line() else {
            return Err(Diagnostic::error("missing-board", "The text ends where a board should start.")
                .with_label(&self.span.at(self.read_to..self.read_to), "the rows should follow this"));
        };
        if outline.style != DrawingStyle::Lattice
            && let Some(whole) = self.marked_off_board(first, &outline, size)?
        {
            return self.squared(whole, size);
        } else if let Size::Square = size {
            self.measure_square(first, &mut outline, following)?;
        }
        match (outline.style, outline.size) {
            (DrawingStyle::Numbers | DrawingStyle::Folded, Some(size)) => {
                self.stream(&mut outline, size, item, following)?
            }
            (DrawingStyle::Lattice, Some((rows, _))) => {
                self.lines_from(self.at).take(2 * rows + 1).for_each(|line| self.take(line, &mut outline));
            }
            (_, Some(size)) => self.sized_grid(&mut outline, size, item, following)?,
            (_, None) => self.paragraph(&mut outline, item, following),
        }
        self.ungrouped(outline)
    }

    /// A square has as many rows as its first has cells, and a folded one is all on that line.
    fn measure_square(
        &self,
        first: Line,
        outline: &mut Outline,
        following: Following,
    ) -> Result<(), Diagnostic> {
        let (mut cells, is_folded) = (first.content_range(), outline.style == DrawingStyle::Folded);
        if is_folded {
            let all: Vec<_> = words(self.text, cells.clone()).collect();
            let is_cell =
                |word| glyph_of_word(word).is_some_and(|glyph| self.alphabet.piece(glyph).is_some());
            if all.len() > 1 && all.iter().all(|(word, _)| is_cell(word)) && !self.alphabet.has_space {
                outline.style = DrawingStyle::Numbers;
            } else if following.same_level {
                cells = all.first().map_or(cells, |(_, at)| at.clone());
            }
        }
        let count = self.count_in_stream(cells.clone(), outline);
        let side = if is_folded { count.isqrt() } else { count };
        if count == 0 || (is_folded && side * side != count) {
            return Err(not_square(&self.span.at(cells), count));
        }
        outline.size = Some(allowed_size(side as i64, side as i64, &self.span.at(cells))?);
        Ok(())
    }

    /// Holds decoded rows to being a square, if they must be one.
    fn squared(&self, outline: Outline, size: Size) -> Result<Outline, Diagnostic> {
        let Size::Square = size else { return Ok(outline) };
        let count: usize = outline.decoded.iter().map(Vec::len).sum();
        let whole = outline.lines[0].start..self.read_to;
        if count.isqrt().pow(2) != count {
            return Err(not_square(&self.span.at(whole), count));
        }
        self.shaped(Outline { size: Some((count.isqrt(), count.isqrt())), ..outline }, whole, false)
    }

    /// Rows start on a line of their own.
    fn finish_line(&mut self) -> Result<(), Diagnostic> {
        let is_mid_line = self.at == self.read_to && self.at > self.span.range.start;
        let Some(rest) = self.line().filter(|_| is_mid_line) else { return Ok(()) };
        self.at = rest.next;
        if rest.is_blank() || self.is_comment(rest) {
            return Ok(());
        }
        Err(Diagnostic::error("text-left-over", "This line has more than the numbers that the puzzle reads.")
            .with_label(&self.span.at(rest.content_range()), "this is left over")
            .with_help("Delete it, or if it is a row, move it to the next line."))
    }

    fn take(&mut self, line: Line, outline: &mut Outline) {
        outline.lines.push(line.range());
        (self.at, self.read_to) = (line.next, line.range().end);
    }

    fn is_glyphs(&self, line: Line) -> bool {
        line.text.chars().all(|letter| self.alphabet.has(letter) || is_space(letter))
    }

    /// Whether a line is the numbers that follow a board, and can't be one of its rows.
    fn ends_board(&self, line: Line, outline: &Outline, following: Following) -> bool {
        let is_laid_out_otherwise = || {
            let first = outline.lines.first().map(|first| words(self.text, first.clone()).count());
            first.is_some_and(|first| first == 1 && words(self.text, line.range()).count() > 1)
                && !self.alphabet.has_space
        };
        match following.item {
            InputItem::Sentence(phrases) => self.says(line, phrases),
            _ if self.starts_json(line) && outline.style != DrawingStyle::Numbers => true,
            InputItem::List(_) => {
                let is_foreign = line.text.contains(char::is_alphanumeric)
                    && !line.content().starts_with(|first| self.alphabet.has(first));
                following.same_level && (is_foreign || is_laid_out_otherwise())
            }
            _ => {
                outline.style != DrawingStyle::Numbers
                    && self.is_header(line, following.item)
                    && (!self.is_glyphs(line) || is_laid_out_otherwise())
            }
        }
    }

    fn paragraph(&mut self, outline: &mut Outline, item: &InputItem, following: Following) {
        while let Some(line) = self.line() {
            if let Some(above) = outline.lines.last().map(|above| &self.text[above.clone()])
                && (line.is_blank()
                    || self.ends_input(line)
                    || self.is_note(line, item, Some(above))
                    || self.ends_board(line, outline, following))
            {
                break;
            }
            self.take(line, outline);
        }
    }

    fn sized_grid(
        &mut self,
        outline: &mut Outline,
        (rows, cols): (usize, usize),
        item: &InputItem,
        following: Following,
    ) -> Result<(), Diagnostic> {
        let has_space = self.alphabet.has_space;
        let (mut found, mut is_double_spaced) = (0, false);
        while let Some(line) = self.line().filter(|_| found < rows) {
            if line.is_blank() && !has_space {
                is_double_spaced |= found == 1;
                if !is_double_spaced {
                    break;
                }
                self.at = line.next;
            } else if self.is_comment(line) {
                self.at = line.next;
            } else if found > 0
                && (self.ends_board(line, outline, following)
                    || (line.text.len() != cols && !line.is_blank() && self.is_note(line, item, None)))
            {
                break;
            } else {
                self.take(line, outline);
                found += marks::rows_of(self.text, line.range(), outline.run_length).count();
            }
        }
        if found == rows {
            let extra = self.extra_rows(outline, rows, following);
            found += extra.len();
            extra.into_iter().for_each(|line| self.take(line, outline));
        }
        if found == rows { Ok(()) } else { Err(self.wrong_height(outline, found, (rows, cols))) }
    }

    /// The rows that go on below a board which is complete, and are not what should follow it.
    fn extra_rows<'a>(&mut self, outline: &Outline, rows: usize, following: Following) -> Vec<Line<'a>>
    where
        Self: 'a,
    {
        let expects_drawing = following.item.drawing().is_some();
        let is_verbal = matches!(following.item, InputItem::Sentence(_) | InputItem::List(_));
        if ((expects_drawing || is_verbal) && following.same_level) || self.at < self.whole_boards_to {
            return Vec::new();
        }
        let length = outline.lines.last().map_or(0, Range::len);
        let is_row = |line: &Line| {
            let could_be_numbers = || {
                self.is_header(*line, following.item)
                    || (line.text.len() != length
                        && words(self.text, line.range()).all(|(word, _)| word.parse::<i64>().is_ok()))
            };
            !line.is_blank()
                && !self.ends_input(*line)
                && self.is_glyphs(*line)
                && (expects_drawing || !could_be_numbers())
        };
        let extra: Vec<_> = self.lines_from(self.at).take_while(is_row).collect();
        if expects_drawing && (extra.len().is_multiple_of(rows) || self.layout.items.len() > 1) {
            self.whole_boards_to = extra.last().map_or(0, |line| line.next + 1);
            return Vec::new();
        }
        extra
    }

    fn wrong_height(&self, outline: &Outline, found: usize, (rows, cols): (usize, usize)) -> Diagnostic {
        let message = format!("The board has {}, but should have {rows}.", counted(found, "row"));
        let (line, label) = match outline.lines.get(rows) {
            Some(line) => (line.clone(), format!("this is row {}", rows + 1)),
            None => (outline.lines.last().cloned().unwrap_or(self.at..self.at), "the board ends here".into()),
        };
        let error = Diagnostic::error("row-count", message).with_label(&self.span.at(line), label);
        let is_swapped = found == cols
            && outline
                .lines
                .iter()
                .all(|line| count_cells(&self.alphabet, &self.text[line.clone()], false) == rows);
        outline.blame_size(error, self.span, is_swapped)
    }

    /// Reads as many cells as the board has, however they are cut into lines.
    fn stream(
        &mut self,
        outline: &mut Outline,
        (rows, cols): (usize, usize),
        item: &InputItem,
        following: Following,
    ) -> Result<(), Diagnostic> {
        let (wanted, is_numbers) = (rows * cols, outline.style == DrawingStyle::Numbers);
        if !is_numbers && self.alphabet.has_space {
            self.take(self.line().expect("the text has not ended"), outline);
            return Ok(());
        }
        let shares_line = following.same_level
            || matches!(following.item, InputItem::Numbers(_) if is_numbers && rows == 1);
        let mut counts: Vec<usize> = Vec::new();
        // Where a board that is too short most likely ends: so many lines, and the offset after them.
        let mut gap = None;
        let mut found = 0;
        while let Some(mut line) = self.line().filter(|_| found < wanted) {
            let count = |range| self.count_in_stream(range, outline);
            if line.is_blank() || self.is_note(line, item, None) || count(line.range()) == 0 {
                gap = gap.or((found > 0).then_some((counts.len(), self.at)));
                self.at = line.next;
                continue;
            }
            let mut here = count(line.range());
            if found > 0 && here >= wanted {
                break;
            }
            if found + here > wanted && shares_line {
                let mut total = 0;
                let last = words(self.text, line.range()).find(|(_, word)| {
                    total += count(word.clone());
                    found + total >= wanted
                });
                let end = last.map_or(line.range().end, |(_, word)| word.end);
                (line, here) = (Line { text: &self.text[line.start..end], next: end, ..line }, total);
            }
            self.take(line, outline);
            counts.push(here);
            found += here;
        }
        let is_swapped = rows != cols
            && rows.min(cols) > 1
            && counts.len() == cols
            && counts.iter().all(|&count| count == rows);
        if found == wanted && !is_swapped {
            return Ok(());
        }
        if let Some((lines, end)) = gap {
            outline.lines.truncate(lines);
            (found, self.at) = (counts[..lines].iter().sum(), end);
            self.read_to = outline.lines[lines - 1].end;
        }
        let whole = outline.lines.first().map_or(self.at..self.at, |first| first.start..self.read_to);
        let error = if is_swapped {
            Diagnostic::error("row-count", format!("The board has {cols} rows, but should have {rows}."))
        } else {
            let noun = if is_numbers { "number" } else { "cell" };
            Diagnostic::error(
                "cell-count",
                format!("The board has {}, but should have {wanted}.", counted(found, noun)),
            )
        };
        Err(outline.blame_size(error.with_label(&self.span.at(whole), "this board"), self.span, is_swapped))
    }

    fn count_in_stream(&self, range: Range<usize>, outline: &Outline) -> usize {
        match outline.style {
            DrawingStyle::Numbers => words(self.text, range).count(),
            _ => marks::rows_of(self.text, range, outline.run_length)
                .map(|row| count_cells(&self.alphabet, &self.text[row], outline.run_length))
                .sum(),
        }
    }
}

fn not_square(place: &Span, count: usize) -> Diagnostic {
    Diagnostic::error("cell-count", format!("A square board can't have {}.", counted(count, "cell")))
        .with_label(place, "this board")
}

impl Outline {
    /// Adds to an error where the board's size comes from.
    pub(super) fn blame_size(&self, error: Diagnostic, text: &Span, is_swapped: bool) -> Diagnostic {
        let Some((rows, cols)) = self.size else { return error };
        let size = format!("{} of {}", counted(rows, "row"), counted(cols, "cell"));
        let Some(header) = self.header.clone() else {
            return error.with_help(format!("A board of this puzzle has {size}."));
        };
        error.with_label(&text.at(header), format!("this says {size}")).with_help(if is_swapped {
            "The numbers of rows and columns are the wrong way round: swap them."
        } else {
            "Mend the board or the numbers, so that they agree."
        })
    }
}
