//! Finding the levels in a text, one after another.

use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;

use super::alphabet::Alphabet;
use super::lines::{Line, is_space, words};
use super::{Draft, Locate, Parts, Placed, counted, notes};
use crate::budget::Budget;
use crate::diagnostic::{Diagnostic, Span};
use crate::rules::{DrawingStyle, Expr, InputItem, NumberId, Places, Rules};
use crate::world::{MAX_MOVERS, Position, Trouble, World};

/// What [`Drafts`](super::Drafts) reads with.
pub struct Reader<'a> {
    pub(super) rules: &'a Arc<Rules>,
    pub(super) alphabet: Arc<Alphabet>,
    pub(super) span: &'a Span,
    /// The source, up to the end of the span.
    pub(super) text: &'a str,
    pub(super) at: usize,
    /// The end of the last thing that was part of a level.
    pub(super) read_to: usize,
    /// The end of a run of rows that is known to divide into whole boards.
    pub(super) whole_boards_to: usize,
    /// Holds the numbers that stand before the first level.
    shared: Parts,
    found: usize,
    finished: bool,
    /// Where a line was last looked for and where it ends, so that many numbers on it don't each look for that.
    last_line: Cell<(usize, usize)>,
}

impl<'a> Reader<'a> {
    pub fn new(rules: &'a Arc<Rules>, span: &'a Span) -> Self {
        let count = rules.input.numbers.len();
        Self {
            rules,
            alphabet: Arc::new(Alphabet::new(rules)),
            span,
            text: &span.source.text[..span.range.end],
            at: span.range.start,
            read_to: span.range.start,
            whole_boards_to: 0,
            shared: Parts { numbers: vec![0; count], written: vec![None; count], ..Parts::default() },
            found: 0,
            finished: false,
            last_line: Cell::new((0, 0)),
        }
    }

    pub(super) fn line(&self) -> Option<Line<'a>> {
        let (start, end) = self.last_line.get();
        let line = Line::ending_after(
            self.text,
            self.at,
            if (start..end).contains(&self.at) { end } else { self.at },
        )?;
        self.last_line.set((self.at, line.start + line.full_length));
        Some(line)
    }

    pub(super) fn lines_from(&self, start: usize) -> impl Iterator<Item = Line<'a>> + use<'a> {
        let text = self.text;
        std::iter::successors(Line::at(text, start), move |line| Line::at(text, line.next))
    }

    pub(super) fn is_comment(&self, line: Line) -> bool {
        let content = line.content();
        self.rules
            .input
            .ignore
            .iter()
            .any(|mark| content.starts_with(mark.as_str()) || line.text.starts_with(mark.as_str()))
            || notes::is_comment(&self.alphabet, content)
    }

    /// Whether a line is a title or a comment, where `item` is due. `above` is the row before it.
    pub(super) fn is_note(&self, line: Line, item: &InputItem, above: Option<&str>) -> bool {
        if self.is_comment(line) {
            return true;
        }
        let width = |row: &str| row.trim_start_matches(is_space).chars().count();
        match item {
            InputItem::Board(drawing) | InputItem::Picture(_, drawing)
                if drawing.style != DrawingStyle::Blank =>
            {
                if let Some(marker) = drawing.marker {
                    return !self.is_marked_row(line, marker, drawing.run_length);
                }
                let below = || Line::at(self.text, line.next).map(|below| width(below.text));
                notes::is_prose(&self.alphabet, line.content(), || [above.map(width), below()])
            }
            _ => {
                let lacks_marker = |marker| !self.is_marked_row(line, marker, false);
                !self.starts_with_number(line)
                    && (self.rules.input.board().marker.is_some_and(lacks_marker)
                        || notes::is_prose(&self.alphabet, line.content(), || [None; 2]))
            }
        }
    }

    fn starts_with_number(&self, line: Line) -> bool {
        words(self.text, line.range()).next().is_some_and(|(word, _)| word.parse::<i128>().is_ok())
    }

    /// A line between two markers with a slip or two in it is a row too, so that the slip is reported.
    fn is_marked_row(&self, line: Line, marker: char, run_length: bool) -> bool {
        let row = line.content();
        let is_form = |letter: char| {
            self.alphabet.has(letter)
                || is_space(letter)
                || (run_length && (letter == '|' || letter.is_ascii_digit()))
        };
        let ends_in_count =
            run_length && row.ends_with(|last: char| last.is_ascii_digit() && !self.alphabet.has(last));
        let outside = |letter: char| letter != marker && is_form(letter);
        row.contains(marker)
            && match row.chars().filter(|&letter| !is_form(letter)).take(3).count() {
                0 => !ends_in_count,
                1 | 2 => {
                    let inner = row.trim_start_matches(outside).trim_end_matches(outside);
                    inner.starts_with(marker) && inner.ends_with(marker) && inner.len() > marker.len_utf8()
                }
                _ => false,
            }
    }

    pub(super) fn ends_input(&self, line: Line) -> bool {
        (self.rules.input.until.as_ref())
            .is_some_and(|last| line.text.split_whitespace().eq(last.split_whitespace()))
    }

    /// Passes blank lines and notes, and gives the last paragraph of notes.
    pub(super) fn skip_gap(&mut self, item: &InputItem) -> Vec<Line<'a>> {
        let (mut paragraph, mut ended) = (Vec::new(), false);
        while let Some(line) = self.line().filter(|&line| !self.ends_input(line)) {
            if line.is_blank() {
                if self.is_row_of_spaces(line, item) {
                    break;
                }
                ended = true;
            } else if self.is_note(line, item, None) {
                if std::mem::take(&mut ended) {
                    paragraph.clear();
                }
                paragraph.push(line);
            } else {
                break;
            }
            self.at = line.next;
        }
        paragraph
    }

    /// Where a space draws a cell, a board of stated size may start with a row of nothing else.
    fn is_row_of_spaces(&self, line: Line, item: &InputItem) -> bool {
        let (InputItem::Board(drawing) | InputItem::Picture(_, drawing)) = item else { return false };
        let is_whole_line = self.text[..line.start].ends_with(['\n', '\r']) || line.start == 0;
        self.alphabet.has_space
            && drawing.style == DrawingStyle::Grid
            && drawing.size.is_some()
            && drawing.marker.is_none()
            && is_whole_line
            && Line::at(self.text, line.next).is_some_and(|below| {
                line.full_length > 0 && line.full_length >= below.text.len() && below.full_length > 0
            })
    }

    /// The first item that reads anything.
    fn first_item(&self) -> &'a InputItem {
        let mut items = self.rules.input.items.iter().map(|(item, _)| item);
        let first =
            items.find(|item| !matches!(item, InputItem::Board(board) if board.style == DrawingStyle::Blank));
        first.unwrap_or(&self.rules.input.items[0].0)
    }

    fn parts(&mut self) -> Result<Parts, Diagnostic> {
        let (mut parts, items) = (self.shared.clone(), &self.rules.input.items);
        for (index, (item, _)) in items.iter().enumerate() {
            let next = items.get(index + 1).map(|(next, _)| next);
            let following = super::outline::Following {
                item: next.unwrap_or(self.first_item()),
                same_level: next.is_some(),
            };
            match item {
                InputItem::Numbers(ids) => self.numbers(ids, item, &mut parts)?,
                InputItem::Board(drawing) => {
                    parts.board = vec![self.outline(drawing, item, following, &parts)?]
                }
                InputItem::Picture(id, drawing) => {
                    let outline = self.outline(drawing, item, following, &parts)?;
                    parts.pictures.push((*id, outline));
                }
                InputItem::Places(places) => self.places(places, item, &mut parts)?,
            }
        }
        Ok(parts)
    }

    fn numbers(&mut self, ids: &[NumberId], item: &InputItem, parts: &mut Parts) -> Result<(), Diagnostic> {
        let names = &self.rules.input.numbers;
        for &id in ids {
            let (value, at) = self.number(item, &format!("`{}`", names[id])).map_err(|error| {
                let all: Vec<_> = ids.iter().map(|&id| names[id].as_str()).collect();
                error.with_help(format!(
                    "This puzzle's levels have {} here: {}.",
                    counted(all.len(), "number"),
                    all.join(" ")
                ))
            })?;
            (parts.numbers[id], parts.written[id]) = (value, Some(at));
        }
        Ok(())
    }

    fn number(&mut self, item: &InputItem, name: &str) -> Result<(i64, Range<usize>), Diagnostic> {
        let missing = || Diagnostic::error("missing-number", format!("The number {name} is missing."));
        loop {
            self.skip_gap(item);
            let Some(line) = self.line() else {
                return Err(
                    missing().with_label(&self.span.at(self.read_to..self.read_to), "the text ends here")
                );
            };
            let Some((word, at)) = words(self.text, line.range()).next() else {
                self.at = line.next;
                continue;
            };
            let place = self.span.at(at.clone());
            let value = word.parse().map_err(|error: std::num::ParseIntError| match error.kind() {
                std::num::IntErrorKind::PosOverflow | std::num::IntErrorKind::NegOverflow => {
                    missing().with_label(&place, "this is too large to be it")
                }
                _ => missing().with_label(&place, "this is no whole number"),
            })?;
            let is_last = words(self.text, at.end..line.range().end).next().is_none();
            (self.at, self.read_to) = (if is_last { line.next } else { at.end }, at.end);
            return Ok((value, at));
        }
    }

    fn places(&mut self, places: &Places, item: &InputItem, parts: &mut Parts) -> Result<(), Diagnostic> {
        let count = self.evaluate(&places.count, parts)?;
        let header =
            self.span.at(self.header_of(&[&places.count], parts).unwrap_or(self.read_to..self.read_to));
        if !(0..=MAX_MOVERS as i64).contains(&count) {
            return Err(Diagnostic::error("board-size", format!("A list can't have {count} places."))
                .with_label(&header, "the length of the list")
                .with_help(format!("A list has from 0 to {MAX_MOVERS} places.")));
        }
        let order = if places.cols_first { ["column", "row"] } else { ["row", "column"] };
        for index in 1..=count {
            let mut read = |part| {
                self.number(item, &format!("for the {part} of place {index}")).map_err(|error| {
                    error.with_help(format!(
                        "The list has {}, each a {} and a {}.",
                        counted(count, "place"),
                        order[0],
                        order[1]
                    ))
                })
            };
            let ((first, from), (second, to)) = (read(order[0])?, read(order[1])?);
            let pair = if places.cols_first { [second, first] } else { [first, second] };
            let [row, col] = pair.map(|number| number.saturating_sub(places.origin));
            parts.places.push(Placed {
                piece: places.what,
                row,
                col,
                origin: places.origin,
                at: from.start..to.end,
            });
        }
        Ok(())
    }

    pub(super) fn evaluate(&self, size: &Expr, parts: &Parts) -> Result<i64, Diagnostic> {
        let world = World::bare(self.rules, parts.numbers.clone());
        world.number(&Position::default(), size, &Budget::default()).map_err(|trouble| {
            let place = self.span.at(self.header_of(&[size], parts).unwrap_or(self.at..self.at));
            let why = match trouble {
                Trouble::Fault(fault) => fault.cause.words().0.into(),
                Trouble::Limit(limit) => limit.to_string(),
            };
            Diagnostic::error("board-size", "A size can't be worked out from these numbers.")
                .with_label(&place, "these numbers")
                .with_label(&size.span, why)
        })
    }

    /// Where the numbers stand that some expressions use.
    pub(super) fn header_of(&self, sizes: &[&Expr], parts: &Parts) -> Option<Range<usize>> {
        let mut used = Vec::new();
        for size in sizes {
            size.walk(&mut |expr| {
                if let crate::rules::ExprKind::Number(id) = expr.kind {
                    used.extend(parts.written[id].clone());
                }
            });
        }
        used.into_iter().reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
    }

    /// Whether a line holds just the numbers that `item` reads.
    pub(super) fn is_header(&self, line: Line, item: &InputItem) -> bool {
        let wanted = match item {
            InputItem::Numbers(ids) => ids.len(),
            InputItem::Places(_) => 2,
            _ => return false,
        };
        // This is asked of every row, and a long one need not be read to say no.
        if line.content().len() > 100 * wanted {
            return false;
        }
        let found: Vec<_> = words(self.text, line.range()).take(wanted + 1).collect();
        let is_number =
            |word: &str| word.parse::<i64>().is_ok() && (word.len() == 1 || !word.starts_with('0'));
        found.len() == wanted && found.iter().all(|(word, _)| is_number(word))
    }

    /// Goes on to where the level after a bad one probably starts.
    fn recover(&mut self, start: usize) {
        let first = self.first_item();
        let is_one_line =
            self.rules.input.items.len() == 1 && self.rules.input.board().style != DrawingStyle::Grid;
        if self.at == start || !self.text[..self.at].ends_with(['\n', '\r']) {
            self.at = self.line().map_or(self.at, |line| line.next);
        }
        while let Some(line) = self.line().filter(|_| !is_one_line) {
            let is_row = line.content().chars().all(|letter| self.alphabet.has(letter));
            if line.is_blank() || self.is_note(line, first, None) || (self.is_header(line, first) && !is_row)
            {
                break;
            }
            self.at = line.next;
        }
    }

    /// Notes right below a board are its own, unless they stand right above the next and titles come first.
    fn title_below(&mut self, titles_come_first: bool) -> Option<String> {
        let item = self.first_item();
        let is_note =
            |line: &Line| !line.is_blank() && !self.ends_input(*line) && self.is_note(*line, item, None);
        let below: Vec<_> = self.lines_from(self.at).take_while(is_note).collect();
        let end = below.last()?.next;
        let title = notes::stated_title(&below.iter().map(Line::content).collect::<Vec<_>>())?;
        if titles_come_first && Line::at(self.text, end).is_some_and(|line| !line.is_blank()) {
            return None;
        }
        self.at = end;
        Some(title)
    }

    /// What is wrong with the notes that end a text, if anything is.
    fn ending(&self, notes: &[Line]) -> Option<(Range<usize>, Diagnostic)> {
        let last = notes.last().map_or(self.span.range.start..self.span.range.start, Line::content_range);
        if self.found == 0 {
            let label = if notes.is_empty() {
                "there is nothing here"
            } else {
                "this was read as a title or comment"
            };
            let error = Diagnostic::error("no-level", "The text holds no level.")
                .with_label(&self.span.at(last.clone()), label)
                .with_help(format!("A level of this puzzle is {}.", self.describe_input()));
            return Some((last, error));
        }
        let is_stray = |line: &&Line| {
            !self.is_comment(**line)
                && notes::field(line.content()).is_none()
                && !line.content().starts_with("# ")
        };
        let stray = notes
            .iter()
            .find(is_stray)
            .filter(|_| self.rules.input.board().marker.is_none())?
            .content_range();
        Some((stray.clone(), self.left_over(stray)))
    }

    fn left_over(&self, range: Range<usize>) -> Diagnostic {
        Diagnostic::error("text-left-over", format!("There is text left over after level {}.", self.found))
            .with_label(&self.span.at(range), "this is not a level")
            .with_help("Delete it, or start the line with `;` to make it a comment.")
    }

    fn describe_input(&self) -> String {
        let items: Vec<_> = self.rules.input.items.iter().map(|(_, span)| span.text().trim()).collect();
        match items[..] {
            [only] if !only.starts_with(char::is_alphabetic) || only == "grid" => {
                "a grid of its glyphs".into()
            }
            _ => format!("`{}`", items.join("; ")),
        }
    }

    fn draft(
        &mut self,
        title: Option<String>,
        range: Range<usize>,
        parts: Result<Parts, Diagnostic>,
    ) -> Draft {
        self.found += 1;
        let (rules, alphabet) = (Arc::clone(self.rules), Arc::clone(&self.alphabet));
        Draft { title, span: self.span.at(range), rules, alphabet, parts: parts.map_err(Into::into) }
    }
}

impl Iterator for Reader<'_> {
    type Item = Draft;

    fn next(&mut self) -> Option<Draft> {
        if self.finished {
            return None;
        }
        let once = &self.rules.input.once;
        if self.found == 0 && !once.is_empty() {
            let mut shared = self.shared.clone();
            if let Err(error) = self.numbers(once, &InputItem::Numbers(once.clone()), &mut shared) {
                self.finished = true;
                return Some(self.draft(None, self.at..self.at, Err(error)));
            }
            self.shared = shared;
        }
        let above = self.skip_gap(self.first_item());
        let reads_nothing =
            matches!(self.first_item(), InputItem::Board(board) if board.style == DrawingStyle::Blank);
        let first = self.line().filter(|&line| !self.ends_input(line));
        if reads_nothing && self.found == 0 {
            let parts = self.parts();
            return Some(self.draft(None, self.at..self.at, parts));
        }
        let Some(first) = first else {
            self.finished = true;
            let (range, error) = self.ending(&above)?;
            return Some(self.draft(None, range, Err(error)));
        };
        let start = self.at;
        let mut parts = if reads_nothing { Err(self.left_over(first.content_range())) } else { self.parts() };
        if parts.is_err() {
            self.recover(start);
        }
        if self.found > 0
            && parts.as_ref().is_err_and(|error| error.code == "missing-number")
            && self.lines_from(first.next).all(|line| line.is_blank())
        {
            parts = Err(self.left_over(first.content_range()));
        }
        let range = first.content_range().start..self.read_to.max(first.range().end);
        let above = notes::title_above(&above.iter().map(Line::content).collect::<Vec<_>>());
        let title = self.title_below(above.is_some()).or(above);
        Some(self.draft(title, range, parts))
    }
}
