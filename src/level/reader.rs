//! Finding the levels in a text, one after another.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::sync::Arc;

use super::alphabet::Alphabet;
use super::lines::{Line, words};
use super::marked::Stretch;
use super::outline::Following;
use super::slc::Slc;
use super::{Draft, Locate, Parts, counted, notes};
use crate::budget::Budget;
use crate::diagnostic::{Diagnostic, Span};
use crate::rules::{DrawingStyle, Expr, InputItem, Layout, Rules};
use crate::world::{Position, Trouble, World};

/// What [`Drafts`](super::Drafts) reads with. A copy can try another layout.
#[derive(Clone)]
pub struct Reader<'a> {
    pub(super) rules: &'a Arc<Rules>,
    /// It has the glyphs of every lettering.
    pub(super) alphabet: Arc<Alphabet>,
    /// Those that a level is loaded with: the plain one, and one for each lettering.
    alphabets: (Arc<Alphabet>, Arc<[Arc<Alphabet>]>),
    pub(super) span: &'a Span,
    /// The source, up to the end of the span.
    pub(super) text: &'a str,
    pub(super) at: usize,
    /// The end of the last thing that was part of a level.
    pub(super) read_to: usize,
    /// The end of a run of rows that is known to divide into whole boards.
    pub(super) whole_boards_to: usize,
    pub(super) layout: &'a Layout,
    /// How many levels running have had that layout.
    pub(super) streak: usize,
    /// Holds the numbers that stand before the first level.
    shared: Parts,
    pub(super) found: usize,
    finished: bool,
    /// Whether a `Title:` names the board above it, even across a blank line.
    pub(super) titles_follow: bool,
    /// About lines that were passed over, and might have been rows.
    pub warnings: Vec<Diagnostic>,
    slc: Option<Box<Slc<'a>>>,
    /// Where a line was last looked for and where it ends, so that many numbers on it don't each look for that.
    last_line: Cell<(usize, usize)>,
    pub(super) last_stretch: RefCell<Stretch>,
}

impl<'a> Reader<'a> {
    pub fn new(rules: &'a Arc<Rules>, span: &'a Span) -> Self {
        let (input, plain) = (&rules.input, Arc::new(Alphabet::new(rules)));
        let lettered = input.letterings.iter().map(|readings| Arc::new(Alphabet::lettered(rules, readings)));
        Self {
            rules,
            alphabet: match input.letterings.is_empty() {
                true => Arc::clone(&plain),
                false => Arc::new(Alphabet::of_all_letterings(rules, &plain)),
            },
            alphabets: (plain, lettered.collect()),
            span,
            text: &span.source.text[..span.range.end],
            at: span.range.start,
            read_to: span.range.start,
            whole_boards_to: 0,
            layout: input.layout(),
            streak: 0,
            shared: Parts {
                numbers: vec![0; input.numbers.len()],
                written: vec![None; input.numbers.len()],
                lists: vec![Vec::new(); input.lists.len()],
                ..Parts::default()
            },
            found: 0,
            finished: false,
            titles_follow: false,
            warnings: Vec::new(),
            slc: input.formats.slc.then(|| Slc::open(span)).flatten().map(Box::new),
            last_line: Cell::new((0, 0)),
            last_stretch: RefCell::default(),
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

    /// The first item that reads anything.
    pub(super) fn first_item(&self) -> &'a InputItem {
        self.layout.items().find(|item| !reads_nothing(item)).unwrap_or(&self.layout.items[0].0)
    }

    fn parts(&mut self) -> Result<Parts, Diagnostic> {
        let mut parts = self.shared.clone();
        self.fill(&mut parts).map_err(|error| self.short_header(&parts).unwrap_or(error))?;
        Ok(parts)
    }

    fn fill(&mut self, parts: &mut Parts) -> Result<(), Diagnostic> {
        let layout = self.layout;
        for (index, item) in layout.items().enumerate() {
            let next = layout.items().skip(index + 1).find(|next| !reads_nothing(next));
            let following = Following { item: next.unwrap_or(self.first_item()), same_level: next.is_some() };
            match item {
                InputItem::Numbers(ids) => self.numbers(ids, item, parts)?,
                InputItem::Sentence(phrases) => self.sentence(phrases, item, parts)?,
                InputItem::List(list) => self.list(list, item, following, parts)?,
                InputItem::Board(drawing) => parts.board = self.outlines(drawing, item, following, parts)?,
                InputItem::Layer(drawing, _) => {
                    let outlines = self.outlines(drawing, item, following, parts)?;
                    parts.layers.extend(outlines);
                }
                InputItem::Picture(id, drawing) => {
                    let outlines = self.outlines(drawing, item, following, parts)?;
                    parts.pictures.extend(outlines.into_iter().map(|outline| (*id, outline)));
                }
                InputItem::Places(places) => self.places(places, item, parts)?,
            }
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
        let (first, style) = (self.first_item(), self.layout.board().style);
        let is_one_line = self.layout.items().filter(|item| !reads_nothing(item)).count() == 1
            && (style != DrawingStyle::Grid || self.text[start..].starts_with('['))
            && !matches!(first, InputItem::List(list) if list.by_line);
        if self.at == start || !self.text[..self.at].ends_with(['\n', '\r']) {
            self.at = self.line().map_or(self.at, |line| line.next);
        }
        while let Some(line) = self.line().filter(|_| !is_one_line) {
            let is_row = line.content().chars().all(|letter| self.alphabet.has(letter));
            let opens = match first {
                InputItem::Sentence(phrases) => self.says(line, phrases),
                InputItem::Board(_) | InputItem::List(_) => self.starts_json(line),
                _ => self.is_header(line, first) && !is_row,
            };
            if line.is_blank() || opens || self.ends_input(line) || self.is_note(line, first, None) {
                break;
            }
            self.at = line.next;
        }
    }

    pub(super) fn draft(
        &mut self,
        title: Option<String>,
        range: Range<usize>,
        parts: Result<Parts, Diagnostic>,
    ) -> Draft {
        self.found += 1;
        let (rules, (alphabet, letterings)) = (Arc::clone(self.rules), self.alphabets.clone());
        Draft {
            title,
            span: self.span.at(range),
            rules,
            alphabet,
            letterings,
            parts: parts.map_err(Into::into),
        }
    }

    /// The last draft of a text.
    fn give_up(&mut self, range: Range<usize>, error: Diagnostic) -> Option<Draft> {
        self.finished = true;
        Some(self.draft(None, range, Err(error)))
    }

    /// What is wrong if the file goes on, or does not, against its own count of levels.
    fn miscount(&self, next: Option<Line>) -> Option<(Range<usize>, Diagnostic)> {
        let id = self.layout.count?;
        let (stated, place) = (self.shared.numbers[id], self.shared.written[id].clone()?);
        let promise = format!("The file promises {}", counted(stated, "level"));
        let error = match next {
            Some(line) if self.found as i64 >= stated => {
                Diagnostic::error("level-count", format!("{promise}, but goes on."))
                    .with_label(&self.span.at(line.content_range()), "this and the rest are not read")
            }
            None if (self.found as i64) < stated => {
                Diagnostic::error("level-count", format!("{promise}, but holds {}.", self.found))
            }
            _ => return None,
        };
        let error = error.with_label(&self.span.at(place.clone()), "the number of levels");
        Some((place, error.with_help("See whether the file is whole, and mend the number.")))
    }

    /// The next level, in the present layout.
    pub(super) fn level(&mut self) -> Option<Draft> {
        if self.finished {
            return None;
        }
        let once = &self.layout.once;
        if self.found == 0 && !once.is_empty() {
            let mut shared = self.shared.clone();
            if let Err(error) = self.numbers(once, &InputItem::Numbers(once.clone()), &mut shared) {
                return self.give_up(self.at..self.at, error);
            }
            self.shared = shared;
        }
        let above = self.skip_gap(self.first_item());
        let reads_nothing = reads_nothing(self.first_item());
        let first = self.line().filter(|&line| !self.ends_input(line));
        if reads_nothing && self.found == 0 {
            let parts = self.parts();
            return Some(self.draft(None, self.at..self.at, parts));
        } else if let Some((range, error)) = self.miscount(first) {
            return self.give_up(range, error);
        }
        let Some(first) = first else {
            self.finished = true;
            let (range, error) = self.ending(&above)?;
            return self.give_up(range, error);
        };
        let start = self.at;
        let mut parts = if reads_nothing { Err(self.left_over(first.content_range())) } else { self.parts() };
        if parts.is_err() {
            self.recover(start);
        }
        if self.found > 0
            && parts.as_ref().is_err_and(|error| error.code == "missing-number")
            && !self.starts_json(first)
            && self.lines_from(first.next).all(|line| line.is_blank())
        {
            parts = Err(self.left_over(first.content_range()));
        }
        let range = first.content_range().start..self.read_to.max(first.range().end);
        let above: Vec<_> = above.iter().map(Line::content).collect();
        if self.found == 0 {
            self.titles_follow = self.ends_in_title()
                || (self.rules.input.formats.sok && notes::stated_title(&above).is_none());
        }
        let above = notes::title_above(&above);
        let title = self.title_below(above.is_some()).or(above);
        Some(self.draft(title, range, parts))
    }

    fn slc_level(&mut self, mut slc: Box<Slc<'a>>) -> Option<Draft> {
        let found = slc.level(self.layout.board(), self.found == 0);
        self.slc = Some(slc);
        match found.transpose()? {
            Ok((title, range, board)) => {
                Some(self.draft(title, range, Ok(Parts { board: vec![board], ..self.shared.clone() })))
            }
            Err(error) => self.give_up(self.at..self.at, error),
        }
    }
}

fn reads_nothing(item: &InputItem) -> bool {
    matches!(item, InputItem::Board(board) if board.style == DrawingStyle::Blank)
}

impl Iterator for Reader<'_> {
    type Item = Draft;

    fn next(&mut self) -> Option<Draft> {
        match self.slc.take() {
            _ if self.finished => None,
            Some(slc) => self.slc_level(slc),
            None => self.level_in_any_layout(),
        }
    }
}
