//! How other people write a puzzle: the formats that `input` names, and the glyphs of `may read`.

use super::{Checker, Checking, error};
use crate::diagnostic::Span;
use crate::rules::*;
use crate::syntax::ast;

/// The Sok format's other glyphs, and the usual one for each.
const SOK_LETTERS: [(char, char); 6] =
    [('p', '@'), ('P', '+'), ('b', '$'), ('B', '*'), ('-', ' '), ('_', ' ')];
const SOK_WALL: char = '#';

impl<'a> Checker<'a> {
    pub(super) fn declare_formats(&mut self, names: &'a [Span]) {
        for name in names {
            let formats = &mut self.rules.input.formats;
            match name.text() {
                "json" => formats.json = true,
                "slc" => formats.slc = true,
                "sok" => _ = self.declare_sok(name),
                _ => {
                    self.unknown(
                        name,
                        "format",
                        vec!["json", "sok", "slc"],
                        "The formats are `json`, `sok` and `slc`.",
                    );
                }
            }
        }
    }

    fn declare_sok(&mut self, name: &Span) -> Checking<()> {
        self.glyph_owner(Glyph::Char(SOK_WALL), name)?;
        let reading = |(letter, usual)| {
            let glyph = Some(Glyph::Char(letter)).filter(|glyph| !self.glyphs.contains_key(glyph))?;
            Some(Reading { glyph, piece: self.glyphs.get(&Glyph::Char(usual))?.0, each: false })
        };
        let letters: Vec<_> = SOK_LETTERS.into_iter().filter_map(reading).collect();
        let input = &mut self.rules.input;
        input.formats.sok = true;
        input.letterings.extend((!letters.is_empty()).then_some(letters));
        for (item, _) in input.layouts.iter_mut().flat_map(|layout| &mut layout.items) {
            if let InputItem::Board(board @ Drawing { style: DrawingStyle::Grid, .. }) = item {
                (board.marker, board.run_length) = (Some(SOK_WALL), true);
            }
        }
        Ok(())
    }

    pub(super) fn declare_lettering(&mut self, readings: &'a [ast::Reading]) -> Checking<()> {
        let readings = self.each(readings, |this, ast::Reading { runs, piece: named, each }| {
            let piece = this.piece(named)?;
            let has_field = match piece {
                Piece::Mover(kind, None) => this.rules.kinds[kind].glyph_field.is_some(),
                _ => false,
            };
            if has_field {
                let message = format!("The glyph of a `{}` gives it a value.", named.span.text());
                let help = "Name the glyph that is meant, as in `may read 'p' as '@'`.";
                return this.fail(error("bad-glyph", message, &named.span, "which one?", help));
            }
            let glyphs: Vec<_> = runs.iter().flat_map(|(run, span)| this.glyph_run(*run, span)).collect();
            let reading = |glyph| {
                // A mover keeps the glyph that it was drawn with, so that its moves are spelled so.
                let piece = if let Piece::Mover(kind, None) = piece {
                    Piece::Mover(kind, Some(glyph))
                } else {
                    piece
                };
                Reading { glyph, piece, each: *each }
            };
            Ok(glyphs.into_iter().map(reading).collect::<Vec<_>>())
        })?;
        self.rules.input.letterings.push(readings.concat());
        Ok(())
    }
}
