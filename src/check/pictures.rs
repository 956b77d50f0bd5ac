//! The picture that `shows` takes: one of the input's by its name, or rows of glyphs.

use super::names::Meaning;
use super::{Checker, Checking, Reported, error};
use crate::rules::{Floors, Glyph, Offset, PictureId};
use crate::syntax::ast::{self, ExprKind, TemplatePart};

const HELP: &str = "Write its rows, as in `shows([\"ab\", \"ba\"], c)`, or read it with the level: `input { grid; picture target }`.";
/// A taller one could reach from one floor to the next.
const MAX_ROWS_ON_FLOORS: usize = Floors::LEAST_REACH as usize;

impl<'a> Checker<'a> {
    pub(super) fn picture(&mut self, expr: &'a ast::Expr) -> Checking<PictureId> {
        if let Some((rows, _)) = self.written(expr, true) {
            self.note_use(expr);
            return self.fixed_picture(rows);
        }
        let ExprKind::Name(name) = &expr.kind else {
            return self.fail(error(
                "wrong-type",
                "A picture is needed here.",
                &expr.span,
                "expected a picture",
                HELP,
            ));
        };
        match self.meaning(name.text()) {
            Some(Meaning::Picture(id)) => Ok(id),
            Some(Meaning::Broken) => Err(Reported),
            _ => {
                let known = self.names_where(|meaning| matches!(meaning, Meaning::Picture(_)));
                Err(self.unknown(name, "picture", known, HELP))
            }
        }
    }

    fn fixed_picture(&mut self, rows: &'a [ast::Expr]) -> Checking<PictureId> {
        let (mut marks, are_numbers) =
            (Vec::new(), self.glyphs.keys().any(|glyph| matches!(glyph, Glyph::Number(_))));
        if let Some(row) = rows.get(MAX_ROWS_ON_FLOORS).filter(|_| self.rules.input.floors.is_some()) {
            let message =
                format!("On a board of several floors, a picture has at most {MAX_ROWS_ON_FLOORS} rows.");
            return self.fail(error("too-large", message, &row.span, "too many", "Test it in two parts."));
        }
        self.part_floors();
        for (row, down) in rows.iter().zip(0..) {
            let glyphs: Option<Vec<_>> = match &row.kind {
                ExprKind::Template(parts) if let [TemplatePart::Wording(text)] = &parts[..] => {
                    match are_numbers {
                        true => {
                            text.split_whitespace().map(|word| word.parse().ok().map(Glyph::Number)).collect()
                        }
                        false => Some(text.chars().map(Glyph::Char).collect()),
                    }
                }
                _ => None,
            };
            let Some(glyphs) = glyphs else {
                let help = "Write glyphs in quotes, as in `\"ab.\"`, or numbers with spaces between, as in `\"1 2 0\"`.";
                return self.fail(error(
                    "wrong-type",
                    "This is not a row of a picture.",
                    &row.span,
                    "expected a row",
                    help,
                ));
            };
            self.spend(glyphs.len(), &row.span)?;
            for (glyph, across) in glyphs.into_iter().zip(0..) {
                // A six-way board is drawn with spaces between its cells.
                if glyph == Glyph::Char(' ') && !self.glyphs.contains_key(&glyph) {
                    continue;
                }
                self.glyph_set(glyph, &row.span)?;
                let piece = self.glyph_owner(glyph, &row.span)?;
                marks.extend(self.rules.marks(piece).map(|piece| (Offset::new(down, across), piece)));
            }
        }
        let input = &mut self.rules.input;
        input.fixed_pictures.push(marks);
        Ok(input.pictures.len() + input.fixed_pictures.len() - 1)
    }
}
