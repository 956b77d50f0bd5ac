//! `input { }`: how a level is written.

use rustc_hash::FxHashSet;

use super::build::{At, literal};
use super::lists::sort_of;
use super::names::{Meaning, duplicate};
use super::{Checker, Checking, Moment, Reported, error};
use crate::diagnostic::{Span, nearest};
use crate::rules::*;
use crate::syntax::ast::{self, DeclarationKind, InputKind, Style};

/// Each is tried on each level.
const MAX_LAYOUTS: usize = 16;
/// More would not fit in a number.
const MAX_DIGITS: i64 = 18;

/// Its formats, its layouts and its head.
type DeclaredInput<'a> = (&'a [Span], &'a [Vec<ast::InputItem>], &'a Span);

impl<'a> Checker<'a> {
    fn declared_input(&self) -> Option<DeclaredInput<'a>> {
        self.file.declarations.iter().find_map(|each| match &each.kind {
            DeclarationKind::Input { formats, layouts } => Some((&formats[..], &layouts[..], &each.head)),
            _ => None,
        })
    }

    pub(super) fn declared_layouts(&self) -> &'a [Vec<ast::InputItem>] {
        self.declared_input().map_or(&[], |(_, layouts, _)| layouts)
    }

    /// A name that several layouts read is declared by the first of them.
    pub(super) fn declare_input_names(&mut self, layouts: &'a [Vec<ast::InputItem>]) {
        let mut earlier = FxHashSet::default();
        for items in layouts {
            let mut named = Vec::new();
            for item in items {
                let names = match &item.kind {
                    InputKind::Values(record) | InputKind::List { record, .. } => {
                        record.values().map(|(name, _)| name).collect()
                    }
                    InputKind::Once { names, .. } => names.iter().collect(),
                    InputKind::Picture(name, _) => vec![name],
                    _ => Vec::new(),
                };
                let role = (
                    matches!(item.kind, InputKind::List { .. }),
                    matches!(item.kind, InputKind::Picture(..)),
                );
                for name in names {
                    named.push((name.text(), role));
                    if !earlier.remove(&(name.text(), role)) {
                        self.declare_input_name(name, &item.kind);
                    }
                }
            }
            earlier.extend(named);
        }
    }

    fn declare_input_name(&mut self, name: &'a Span, item: &InputKind) {
        let Input { numbers, lists, pictures, .. } = &mut self.rules.input;
        let add = |data: &mut Vec<Datum>| {
            data.push(Datum { name: name.text().into(), notation: Notation::Number });
            data.len() - 1
        };
        let meaning = match item {
            InputKind::List { .. } => Meaning::List(add(lists)),
            InputKind::Picture(..) => {
                pictures.push(name.text().into());
                Meaning::Picture(pictures.len() - 1)
            }
            _ => {
                let size = [ROWS, COLS].into_iter().find(|&id| numbers[id].name == name.text());
                Meaning::Number(size.unwrap_or_else(|| add(numbers)))
            }
        };
        self.declare(name, meaning);
    }

    /// An input that reads no board, in a file with no tiles, gets a tile that nothing can name.
    pub(super) fn declare_missing_board(&mut self) {
        let Some((_, layouts, head)) = self.declared_input() else { return };
        let draws = layouts.iter().flatten().any(|item| matches!(item.kind, InputKind::Board(_)));
        if !draws && self.pieces(false).next().is_none() {
            self.rules.input.has_board = false;
            self.rules.faces.push(Face { tile: 0, glyph: Glyph::Char('.'), value: 0 });
            self.rules.tiles.push(Tile {
                name: "nowhere".into(),
                faces: 1..=1,
                count: None,
                span: head.clone(),
            });
        }
    }

    pub(super) fn declare_input(&mut self) {
        let Some((formats, layouts, head)) = self.declared_input() else { return };
        let items = || layouts.iter().flatten();
        if items().any(|item| matches!(item.kind, InputKind::Junk)) {
            return;
        } else if layouts.len() > MAX_LAYOUTS {
            let message = format!("An input has at most {MAX_LAYOUTS} layouts.");
            self.report(error("too-large", message, head, "too many", "Join those that are alike."));
            return;
        }
        self.rules.input.layouts = layouts.iter().map(|items| self.layout(items, head)).collect();
        self.declare_formats(formats);
        let mut untils = items().filter(|item| matches!(item.kind, InputKind::Until(_)));
        if let (Some(first), Some(second)) = (untils.next(), untils.next()) {
            self.report(duplicate("`until`", &second.span, &first.span, ""));
        }
    }

    fn layout(&mut self, items: &'a [ast::InputItem], head: &Span) -> Layout {
        let mut layout = Layout::default();
        self.numbers_read.clear();
        // These come before the first level, wherever they are written.
        for item in items {
            if let InputKind::Once { names, counts } = &item.kind {
                layout.once.extend(names.iter().filter_map(|name| self.read_name(name)));
                layout.count = layout.once.last().copied().filter(|_| *counts).or(layout.count);
            }
        }
        for item in items {
            if let Ok(Some(read)) = self.at_top_level(Moment::Input, |this| this.input_item(item)) {
                layout.items.push((read, item.span.clone()));
            }
        }
        let unread = (2..self.rules.input.numbers.len()).filter(|id| !self.numbers_read.contains(id));
        self.optional_numbers.extend(unread);
        let mut boards = items.iter().filter(|item| matches!(item.kind, InputKind::Board(_)));
        match (boards.next(), boards.next()) {
            (None, _) if !self.rules.input.has_board => {
                let size = Some((At(head).int(1), At(head).int(1)));
                let board = Drawing { size, ..Drawing::plain(DrawingStyle::Blank) };
                layout.items.push((InputItem::Board(board), head.clone()));
            }
            (None, _) => self.refuse_boardless(items, head),
            (Some(first), Some(second)) => {
                let help = "A level has one board. Read a second grid with `picture name`, or `as layer`.";
                self.report(duplicate("The board", &second.span, &first.span, "").with_help(help));
            }
            _ => {}
        }
        layout
    }

    fn refuse_boardless(&mut self, items: &[ast::InputItem], head: &Span) {
        const BOARDS: [&str; 5] = ["grid", "numbers", "folded", "lattice", "blank"];
        let help = "Add `grid`, `numbers R by C`, `folded R by C`, `lattice` or `blank R by C`, on a line of its own.";
        let mut error = error("bad-input", "This input has no board.", head, "reads no board", help);
        let records = items.iter().filter_map(|item| match &item.kind {
            InputKind::Values(record) => Some(record),
            _ => None,
        });
        for (name, _) in records.flat_map(ast::Record::values) {
            if let Some(near) =
                nearest(name.text(), BOARDS).filter(|_| !["rows", "cols"].contains(&name.text()))
            {
                error = error.with_label(name, format!("did you mean `{near}`?")).with_fix(name, near);
            } else if BOARDS.contains(&name.text()) {
                error = error.with_label(name, "put `;` before this");
            }
        }
        self.report(error);
    }

    /// The number or the list that a name of the input stands for, which is now read.
    fn read_name(&mut self, name: &Span) -> Option<usize> {
        match self.symbols[name.text()].meaning {
            Meaning::Number(id) => {
                self.numbers_read.push(id);
                Some(id)
            }
            Meaning::List(id) => Some(id),
            _ => None,
        }
    }

    fn notation(&mut self, notation: &'a ast::Notation) -> Checking<Notation> {
        const HELP: &str = "A value is a number, or after a colon `word`, `4 digits` or an enum's name.";
        match notation {
            ast::Notation::Number => Ok(Notation::Number),
            ast::Notation::Digits(count @ 1..=MAX_DIGITS, _) => Ok(Notation::Digits(*count as usize)),
            ast::Notation::Digits(_, span) => {
                let message = format!("A number has from 1 to {MAX_DIGITS} digits.");
                self.fail(error(
                    "out-of-range",
                    message,
                    span,
                    "outside that",
                    "Read a longer one as a `word`.",
                ))
            }
            ast::Notation::Named(name) => match self.meaning(name.text()) {
                Some(Meaning::Enum(id)) => Ok(Notation::Member(id)),
                _ if name.text() == "word" => Ok(Notation::Word),
                _ => {
                    let mut names = self.names_where(|meaning| matches!(meaning, Meaning::Enum(_)));
                    names.push("word");
                    Err(self.unknown(name, "type", names, HELP))
                }
            },
        }
    }

    fn record(&mut self, record: &'a ast::Record, is_list: bool) -> Checking<Vec<Phrase>> {
        self.each(&record.phrases, |this, phrase| {
            let (name, notation) = match phrase {
                ast::Phrase::Wording(wording) => return Ok(Phrase::Wording(wording.clone())),
                ast::Phrase::Value(name, notation) => (name, notation),
            };
            let (id, notation) = (this.read_name(name).ok_or(Reported)?, this.notation(notation)?);
            let (first, input) = (this.symbols[name.text()].span, &mut this.rules.input);
            let is_size = !is_list && [ROWS, COLS].contains(&id);
            let datum = if is_list { &mut input.lists[id] } else { &mut input.numbers[id] };
            if (first != name || is_size) && datum.notation != notation {
                let message = format!("`{}` is written another way elsewhere.", name.text());
                return this.fail(error(
                    "bad-input",
                    message,
                    name,
                    "not the same type",
                    "Give this one its own name.",
                ));
            }
            datum.notation = notation;
            Ok(Phrase::Value(id))
        })
    }

    fn input_item(&mut self, item: &'a ast::InputItem) -> Checking<Option<InputItem>> {
        let refuse = |this: &mut Self, message: &str, help: &str| {
            this.fail(error("bad-input", message, &item.span, "can't be read", help))
        };
        let has_floors = self.rules.input.floors.is_some();
        Ok(Some(match &item.kind {
            InputKind::Values(record) if record.phrases.is_empty() => {
                return refuse(
                    self,
                    "This sentence is empty.",
                    "Blank lines are passed over without being named.",
                );
            }
            InputKind::Values(record) if record.is_sentence => {
                InputItem::Sentence(self.record(record, false)?)
            }
            InputKind::Values(record) => {
                InputItem::Numbers(Phrase::values(&self.record(record, false)?).collect())
            }
            InputKind::List { record, .. } if record.values().next().is_none() => {
                return refuse(self, "This list has no values.", "Name each in braces, as in `\"{x},{y}\"`.");
            }
            InputKind::List { count, record, by_line } => {
                self.refuse_nested_list(record);
                let count = count.as_ref().map(|count| self.amount(count, 0)).transpose();
                let (is_sentence, record) = (record.is_sentence, self.record(record, true)?);
                InputItem::List(List { count: count?, record, is_sentence, by_line: *by_line })
            }
            InputKind::Board(drawing) => {
                let is_flat =
                    drawing.style == Style::Lattice || self.rules.wrapped || self.rules.ways == Ways::Six;
                let drawn = self.drawing(drawing, &item.span);
                self.numbers_read.extend([ROWS, COLS]);
                if has_floors && is_flat {
                    let message = "A board of several floors can't be a lattice, wrapped or of hexagons.";
                    return refuse(self, message, "Use `grid`, `numbers` or `blank`, with 4 or 8 ways.");
                } else if has_floors && drawing.floors.is_none() {
                    return refuse(self, "Another layout has several floors.", "Write `1 by rows by cols`.");
                }
                InputItem::Board(drawn?)
            }
            InputKind::Layer(..) | InputKind::Places { .. } if has_floors => {
                let help = "Read coordinates with `lines n of f r c`, and use `cell(f[i], r[i], c[i])`.";
                return refuse(self, "A board of several floors has no layers or `places`.", help);
            }
            InputKind::Layer(drawing, _) | InputKind::Picture(_, drawing) if drawing.floors.is_some() => {
                return refuse(self, "Only the board has floors.", "Give rows and columns.");
            }
            InputKind::Layer(drawing, _) if matches!(drawing.style, Style::Blank | Style::Lattice) => {
                return refuse(self, "A layer is a `grid`, `numbers` or `folded`.", "Use one of those.");
            }
            InputKind::Layer(drawing, names) => {
                let kinds = self.each(names, |this, name| match this.meaning(name.text()) {
                    Some(Meaning::Kind(kind)) => Ok(IdSet::only(kind)),
                    _ => {
                        let kinds = this.names_where(|meaning| matches!(meaning, Meaning::Kind(_)));
                        Err(this.unknown(
                            name,
                            "kind of mover",
                            kinds,
                            "Name the movers that belong on the layer.",
                        ))
                    }
                })?;
                let kinds = kinds.into_iter().reduce(|a, b| a | b).unwrap_or(IdSet::ALL);
                InputItem::Layer(self.drawing(drawing, &item.span)?, kinds)
            }
            InputKind::Lettering(readings) => return self.declare_lettering(readings).map(|()| None),
            InputKind::Picture(name, drawing) => {
                let Meaning::Picture(id) = self.symbols[name.text()].meaning else { return Err(Reported) };
                InputItem::Picture(id, self.drawing(drawing, &item.span)?)
            }
            InputKind::Places { count, piece, origin, cols_first } => {
                let (count, what) = (self.amount(count, 0), self.piece(piece));
                InputItem::Places(Places {
                    count: count?,
                    what: what?,
                    origin: *origin,
                    cols_first: *cols_first,
                })
            }
            InputKind::Ignore(text) | InputKind::Until(text) if text.trim().is_empty() => {
                let help = "Give what such a line starts with, as in `ignore \";\"`.";
                return self.fail(error(
                    "bad-input",
                    "This text is empty.",
                    &item.span,
                    "would match every line",
                    help,
                ));
            }
            InputKind::Ignore(text) => {
                self.rules.input.ignore.push(text.clone());
                return Ok(None);
            }
            InputKind::Until(text) => {
                self.rules.input.until = Some(text.clone());
                return Ok(None);
            }
            InputKind::Once { .. } | InputKind::Junk => return Ok(None),
        }))
    }

    fn drawing(&mut self, drawing: &'a ast::Drawing, span: &Span) -> Checking<Drawing> {
        let floors = drawing.floors.as_ref().map(|floors| self.amount(floors, 1)).transpose()?;
        let size = match &drawing.size {
            Some((rows, cols)) => {
                let (rows, cols) = (self.amount(rows, 1), self.amount(cols, 1));
                Some((rows?, cols?))
            }
            None => None,
        };
        let (style, word) = match drawing.style {
            Style::Grid => (DrawingStyle::Grid, "grid"),
            Style::Numbers => (DrawingStyle::Numbers, "numbers"),
            Style::Folded => (DrawingStyle::Folded, "folded"),
            Style::Lattice => (DrawingStyle::Lattice, "lattice"),
            Style::Blank => (DrawingStyle::Blank, "blank"),
        };
        let is_square = drawing.is_square;
        if is_square && (matches!(style, DrawingStyle::Lattice | DrawingStyle::Blank) || drawing.run_length) {
            let message = "`square` is for a plain `grid`, `numbers` or `folded`.";
            return self.fail(error(
                "bad-input",
                message,
                span,
                "can't tell its size",
                "Give its size, or none.",
            ));
        }
        if size.is_none() && !is_square && matches!(style, DrawingStyle::Folded | DrawingStyle::Blank) {
            let help =
                format!("Write `{word} 6 by 6`, or read the size first: `rows cols; {word} rows by cols`.");
            return self.fail(error(
                "bad-input",
                format!("`{word}` needs a size."),
                span,
                "how many rows and columns?",
                help,
            ));
        }
        if style != DrawingStyle::Grid && (drawing.marker.is_some() || drawing.run_length) {
            let message = format!("`with` and `run length` are for a `grid`, and this is `{word}`.");
            return self.fail(error("bad-input", message, span, "not a grid", "Leave them out."));
        }
        if let Some((marker, span)) = &drawing.marker {
            self.glyph_owner(Glyph::Char(*marker), span)?;
        }
        Ok(Drawing {
            style,
            floors,
            size,
            is_square,
            marker: drawing.marker.as_ref().map(|(marker, _)| *marker),
            run_length: drawing.run_length,
        })
    }

    /// Arithmetic on the numbers read so far.
    fn amount(&mut self, expr: &'a ast::Expr, least: i64) -> Checking<Expr> {
        let amount = self.number(expr)?;
        if !amount.is_arithmetic() {
            let help =
                "Use numbers, params and the numbers read so far, with `+ - * /`, `mod`, `min` and `max`.";
            return self.fail(error(
                "not-constant",
                "The input's sizes are plain arithmetic.",
                &expr.span,
                "too involved",
                help,
            ));
        }
        if literal(&amount).is_some_and(|amount| amount < least) {
            let message = format!("This must be at least {least}.");
            return self.fail(error(
                "out-of-range",
                message,
                &expr.span,
                "too small",
                "Give the size of the level.",
            ));
        }
        Ok(amount)
    }

    pub(super) fn input_number(&mut self, id: NumberId, span: &Span) -> Checking<Expr> {
        if self.moment == Moment::Fixed {
            self.needs_level(span)?;
        }
        if self.moment == Moment::Input && !self.numbers_read.contains(&id) {
            self.numbers_read.extend([id, ROWS, COLS]);
            let name = span.text();
            let header = if [ROWS, COLS].contains(&id) { "rows cols" } else { name };
            let help =
                format!("Read it first, as in `input {{ {header}; ... }}`. A plain `grid` needs no size.");
            return self.fail(error(
                "bad-input",
                format!("`{name}` has not been read yet."),
                span,
                "needed here",
                help,
            ));
        }
        if self.moment != Moment::Input && self.optional_numbers.contains(&id) {
            let message = format!("Not every layout of the input reads `{}`.", span.text());
            return self.fail(error("bad-input", message, span, "needed here", "Read it in each of them."));
        }
        Ok(At(span).expr(ExprKind::Number(id), Type::One(sort_of(self.rules.input.numbers[id].notation))))
    }
}
