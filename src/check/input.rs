//! `input { }`: how a level is written.

use super::build::{At, literal};
use super::names::{Meaning, duplicate};
use super::{Checker, Checking, Moment, Reported, error};
use crate::diagnostic::{Span, nearest};
use crate::rules::*;
use crate::syntax::ast::{self, DeclarationKind, InputKind, Style};

impl<'a> Checker<'a> {
    pub(super) fn declare_input(&mut self) {
        let Some((items, head)) = self.file.declarations.iter().find_map(|each| match &each.kind {
            DeclarationKind::Input(items) => Some((items, &each.head)),
            _ => None,
        }) else {
            return;
        };
        if items.iter().any(|item| matches!(item.kind, InputKind::Junk)) {
            return;
        }
        self.rules.input.items.clear();
        // These come before the first level, wherever they are written.
        for item in items {
            if let InputKind::Once(names) = &item.kind {
                let numbers = self.read_numbers(names);
                self.rules.input.once.extend(numbers);
            }
        }
        for item in items {
            if let Ok(Some(read)) = self.at_top_level(Moment::Input, |this| this.input_item(item)) {
                self.rules.input.items.push((read, item.span.clone()));
            }
        }
        let spans = |test: fn(&InputKind) -> bool| {
            items.iter().filter(move |item| test(&item.kind)).map(|item| &item.span)
        };
        let mut boards = spans(|kind| matches!(kind, InputKind::Board(_)));
        match (boards.next(), boards.next()) {
            (None, _) => self.refuse_boardless(items, head),
            (Some(first), Some(second)) => {
                let help = "A level has one board. Read a second grid with `picture name`.";
                self.report(duplicate("The board", second, first, "").with_help(help));
            }
            _ => {}
        }
        if let [first, second, ..] = spans(|kind| matches!(kind, InputKind::Until(_))).collect::<Vec<_>>()[..]
        {
            self.report(duplicate("`until`", second, first, ""));
        }
    }

    fn refuse_boardless(&mut self, items: &[ast::InputItem], head: &Span) {
        const BOARDS: [&str; 5] = ["grid", "numbers", "folded", "lattice", "blank"];
        let help = "Add `grid`, `numbers R by C`, `folded R by C`, `lattice` or `blank R by C`, on a line of its own.";
        let mut error = error("bad-input", "This input has no board.", head, "reads no board", help);
        for name in items
            .iter()
            .flat_map(|item| if let InputKind::Header(names) = &item.kind { &names[..] } else { &[] })
        {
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

    fn read_numbers(&mut self, names: &[Span]) -> Vec<NumberId> {
        let number = |name: &Span| match self.symbols[name.text()].meaning {
            Meaning::Number(id) => Some(id),
            _ => None,
        };
        let numbers: Vec<_> = names.iter().filter_map(number).collect();
        self.numbers_read.extend(&numbers);
        numbers
    }

    fn input_item(&mut self, item: &'a ast::InputItem) -> Checking<Option<InputItem>> {
        Ok(Some(match &item.kind {
            InputKind::Header(names) => InputItem::Numbers(self.read_numbers(names)),
            InputKind::Board(drawing) => {
                let drawing = self.drawing(drawing, &item.span);
                self.numbers_read.extend([ROWS, COLS]);
                InputItem::Board(drawing?)
            }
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
            InputKind::Once(_) | InputKind::Junk => return Ok(None),
        }))
    }

    fn drawing(&mut self, drawing: &'a ast::Drawing, span: &Span) -> Checking<Drawing> {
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
        if size.is_none() && matches!(style, DrawingStyle::Folded | DrawingStyle::Blank) {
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
            size,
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
        Ok(At(span).expr(ExprKind::Number(id), Type::INT))
    }
}
