//! The declarations that never affect play: levels, tests, looks and hints.

use std::sync::Arc;

use super::names::Meaning;
use super::{Checker, Checking, Moment, error, listed};
use crate::diagnostic::Span;
use crate::rules::*;
use crate::syntax::ast::{self, DeclarationKind as Kind, PieceKind};

const COLORS: [(&str, [u8; 3]); 21] = [
    ("black", [0x20, 0x20, 0x24]),
    ("white", [0xf5, 0xf5, 0xf5]),
    ("gray", [0x80, 0x84, 0x8c]),
    ("grey", [0x80, 0x84, 0x8c]),
    ("silver", [0xc0, 0xc4, 0xcc]),
    ("red", [0xe0, 0x3c, 0x3c]),
    ("orange", [0xf0, 0x8c, 0x28]),
    ("yellow", [0xf0, 0xd0, 0x30]),
    ("gold", [0xd8, 0xa8, 0x20]),
    ("lime", [0x98, 0xd8, 0x38]),
    ("green", [0x38, 0xa8, 0x50]),
    ("olive", [0x80, 0x84, 0x28]),
    ("teal", [0x20, 0x94, 0x90]),
    ("cyan", [0x48, 0xc8, 0xe0]),
    ("blue", [0x3c, 0x78, 0xe8]),
    ("navy", [0x24, 0x38, 0x88]),
    ("purple", [0x94, 0x54, 0xd0]),
    ("magenta", [0xd8, 0x48, 0xc0]),
    ("pink", [0xf4, 0x94, 0xb8]),
    ("brown", [0x98, 0x64, 0x38]),
    ("tan", [0xd4, 0xb4, 0x88]),
];

const SHAPES: [(&str, Shape); 10] = [
    ("square", Shape::Square),
    ("disc", Shape::Disc),
    ("ring", Shape::Ring),
    ("diamond", Shape::Diamond),
    ("star", Shape::Star),
    ("triangle", Shape::Triangle),
    ("dot", Shape::Dot),
    ("cross", Shape::Cross),
    ("letter", Shape::Letter),
    ("plain", Shape::Plain),
];

impl<'a> Checker<'a> {
    pub(super) fn declare_note(&mut self, declaration: &'a ast::Declaration) -> Checking<()> {
        match &declaration.kind {
            Kind::Level { title, expected, text } => {
                let expected = (expected.clone())
                    .map(|(answer, span)| (answer.map_or(Expected::Unsolvable, Expected::Answer), span));
                Arc::make_mut(&mut self.rules.notes.levels).push(OwnLevel {
                    title: title.clone(),
                    expected,
                    text: text.clone(),
                });
            }
            Kind::Test { title, level, moves, end } => {
                Arc::make_mut(&mut self.rules.notes.tests).push(MoveTest {
                    title: title.clone(),
                    level: level.clone(),
                    moves: moves.clone(),
                    expected: match end {
                        ast::TestEnd::Board(board) => TestEnd::Board(board.clone()),
                        ast::TestEnd::Illegal => TestEnd::Illegal,
                        ast::TestEnd::Win => TestEnd::Win,
                        ast::TestEnd::Lose => TestEnd::Lose,
                    },
                    span: declaration.span.clone(),
                })
            }
            Kind::Look { piece, color, shape } => {
                let subject = self.note_subject(piece);
                let color = color.as_ref().map(|color| self.color(color)).transpose();
                let shape = shape.as_ref().map(|shape| self.pick(shape, "shape", &SHAPES, "")).transpose();
                self.rules.notes.looks.push(Look { subject: subject?, color: color?, shape: shape? });
            }
            Kind::Generate(hints) => {
                let hints = self.each(hints, Self::hint)?;
                self.rules.notes.hints.extend(hints);
            }
            _ => {}
        }
        Ok(())
    }

    fn note_subject(&mut self, piece: &'a ast::Piece) -> Checking<Subject> {
        Ok(match (self.piece(piece)?, piece.kind) {
            (_, PieceKind::Char(letter)) => Subject::Glyph(Glyph::Char(letter)),
            (_, PieceKind::Number(number)) => Subject::Glyph(Glyph::Number(number)),
            (Piece::Face(face), _) => Subject::Tile(self.rules.faces[face as usize].tile),
            (Piece::Mover(kind, _), _) => Subject::Kind(kind),
        })
    }

    fn color(&mut self, span: &'a Span) -> Checking<[u8; 3]> {
        if !span.text().starts_with('"') {
            return self.pick(span, "colour", &COLORS, " Any other is written as `\"#rrggbb\"`.");
        }
        let digits = span.text().trim_matches('"').strip_prefix('#');
        let digits = digits
            .filter(|digits| digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit()));
        let Some(code) = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok()) else {
            let help = "Write `\"#\"` and six hexadecimal digits, as in `\"#ff8800\"`, or a name without quotes, as in `red`.";
            return self.fail(error(
                "bad-color",
                "This is not a colour.",
                span,
                "expected \"#rrggbb\"",
                help,
            ));
        };
        let [_, red, green, blue] = code.to_be_bytes();
        Ok([red, green, blue])
    }

    fn pick<T: Copy>(&mut self, span: &'a Span, noun: &str, table: &[(&str, T)], more: &str) -> Checking<T> {
        table.iter().find(|(name, _)| *name == span.text()).map(|(_, value)| *value).ok_or_else(|| {
            let names: Vec<_> = table.iter().map(|(name, _)| *name).collect();
            let help = format!("The {noun}s are {}.{more}", listed(&names, "and"));
            self.unknown(span, noun, names, &help)
        })
    }

    fn hint(&mut self, hint: &'a ast::Hint) -> Checking<Hint> {
        match hint {
            ast::Hint::Require(condition) => {
                self.at_top_level(Moment::Load, |this| this.condition(condition)).map(Hint::Require)
            }
            ast::Hint::Solvable => Ok(Hint::Solvable),
            ast::Hint::Border(piece) => {
                self.face(piece).and_then(|_| self.note_subject(piece)).map(Hint::Border)
            }
            ast::Hint::Share(piece, share) => {
                let percent = self.fixed(share).and_then(|value| self.convert(value, Type::INT))?;
                let percent = self.refuse_unless_literal(&percent)?;
                if !(0..=100).contains(&percent) {
                    let help = "Write a share such as `wall 30%`, or a count such as `wall 30`.";
                    return self.fail(error(
                        "out-of-range",
                        "A share lies between 0% and 100%.",
                        &share.span,
                        "outside that",
                        help,
                    ));
                }
                match piece.span.text() {
                    "fence" if !self.symbols.contains_key("fence") => Ok(Hint::Fences(percent)),
                    _ => Ok(Hint::Share(self.note_subject(piece)?, percent)),
                }
            }
            ast::Hint::Count(piece, count) => {
                let (name, range) = (piece.span.text(), self.fixed_bounds(count)?);
                let (hint, least) = match (self.symbols.get(name).map(|symbol| symbol.meaning), name) {
                    (Some(Meaning::Number(ROWS)), _) | (None, "rows") => {
                        (Hint::Number(ROWS, range.clone()), 1)
                    }
                    (Some(Meaning::Number(COLS)), _) | (None, "cols") => {
                        (Hint::Number(COLS, range.clone()), 1)
                    }
                    (Some(Meaning::Number(id)), _) => (Hint::Number(id, range.clone()), i64::MIN),
                    (Some(Meaning::List(id)), _) => (Hint::Values(id, range.clone()), i64::MIN),
                    _ => (Hint::Count(self.note_subject(piece)?, range.clone()), 0),
                };
                if *range.start() < least {
                    let message = format!("`{name}` is at least {least}.");
                    return self.fail(error(
                        "out-of-range",
                        message,
                        &count.span,
                        "too small",
                        format!("Start it at {least} or more."),
                    ));
                }
                Ok(hint)
            }
        }
    }
}
