//! The declarations that never affect play: levels, tests, the goal and hints.

use std::sync::Arc;

use super::names::Meaning;
use super::{Checker, Checking, Moment, error};
use crate::rules::*;
use crate::syntax::ast::{self, DeclarationKind as Kind, PieceKind};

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
            Kind::Look(look) => self.declare_look(look)?,
            Kind::Goal(sentence) => {
                // The file's own comes before an imported one, though it may stand above the `import`.
                let is_own = |each: &ast::Declaration| Arc::ptr_eq(&each.span.source, self.source);
                let mut goals =
                    self.file.declarations.iter().filter(|each| matches!(each.kind, Kind::Goal(_)));
                if is_own(declaration) || !goals.any(is_own) {
                    self.rules.notes.goal = Some(sentence.clone());
                }
            }
            Kind::Generate(hints) => {
                let hints = self.each(hints, Self::hint)?;
                self.rules.notes.hints.extend(hints);
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn note_subject(&mut self, piece: &'a ast::Piece) -> Checking<Subject> {
        Ok(match (self.piece(piece)?, piece.kind) {
            (_, PieceKind::Char(letter)) => Subject::Glyph(Glyph::Char(letter)),
            (_, PieceKind::Number(number)) => Subject::Glyph(Glyph::Number(number)),
            (Piece::Face(face), _) => Subject::Tile(self.rules.faces[face as usize].tile),
            (Piece::Mover(kind, _), _) => Subject::Kind(kind),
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
