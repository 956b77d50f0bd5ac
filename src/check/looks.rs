//! Looks, sprites and keys.

use std::sync::Arc;

use super::build::At;
use super::names::{Binding, duplicate};
use super::{Checker, Checking, Moment, error, listed};
use crate::diagnostic::{Source, Span};
use crate::files::is_path;
use crate::rules::*;
use crate::syntax::ast::{self, DeclarationKind as Kind};
use crate::syntax::{looks as syntax, tokens};

/// The most pixels along one side of a sprite.
const LARGEST_SPRITE: usize = 32;
/// The keys that undo, restart and give a hint.
const KEPT_KEYS: [&str; 3] = ["u", "r", "h"];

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

const SHAPES: [(&str, Shape); 11] = [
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
    ("none", Shape::None),
];

pub(super) fn is_shipped_import(span: &Span, importer: &Arc<Source>) -> bool {
    !Arc::ptr_eq(&span.source, importer) && !is_path(&span.source.name)
}

/// For a `drop` or an `override` that matches nothing, and may quote a look of an earlier release: takes away
/// what a shipped puzzle now says of that piece. Says whether that is the case.
pub(super) fn retire_shipped_looks(all: &mut Vec<ast::Declaration>, quotation: &Span) -> bool {
    let ["look", piece, ..] = tokens(quotation.text())[..] else { return false };
    let is_shipped = |each: &ast::Declaration| is_shipped_import(&each.span, &quotation.source);
    let has_shipped = all.iter().any(is_shipped);
    all.retain(|each| {
        !(is_shipped(each) && matches!(&each.kind, Kind::Look(look) if look.piece.span.text() == piece))
    });
    has_shipped
}

impl<'a> Checker<'a> {
    /// A shipped puzzle's looks and keys may change between releases. So where a file imports one and alters
    /// what they speak of, they lapse without an error.
    fn unless_outdated<T>(
        &mut self,
        span: &Span,
        check: impl FnOnce(&mut Self) -> Checking<T>,
    ) -> Checking<T> {
        let (diagnostics, unknown) = (self.diagnostics.len(), self.unknown.clone());
        let result = check(self);
        if is_shipped_import(span, self.source) {
            self.diagnostics.truncate(diagnostics);
            self.unknown = unknown;
        }
        result
    }

    pub(super) fn declare_look(&mut self, look: &'a syntax::Look) -> Checking<()> {
        self.unless_outdated(&look.piece.span, |this| this.look(look))
    }

    fn look(&mut self, look: &'a syntax::Look) -> Checking<()> {
        let piece = self.piece(&look.piece);
        let local = self.fresh_local();
        let look = self.at_top_level(Moment::Play, |this| {
            if let Ok(piece) = piece {
                this.take_piece_in_hand(piece, local, &look.piece.span);
            }
            let subject = this.note_subject(&look.piece);
            let color = look.color.as_ref().map(|color| this.paint(color)).transpose();
            let shape = look.shape.as_ref().map(|shape| this.pick(shape, "shape", &SHAPES, "")).transpose();
            let sprite = look.sprite.as_ref().map(|(colors, rows)| this.sprite(colors, rows)).transpose();
            this.refuse_misplaced_parts(look, piece?)?;
            let label = look.label.as_ref().map(|label| this.text(label)).transpose();
            let exit = look.exit.as_ref().map(|way| this.exit(way)).transpose();
            let guard = this.guard(&look.guard);
            Ok(Look {
                subject: subject?,
                local,
                color: color?,
                shape: shape?,
                sprite: sprite?,
                label: label?,
                trail: look.trail.is_some(),
                exit: exit?,
                guard: guard?,
            })
        })?;
        self.rules.notes.looks.push(look);
        Ok(())
    }

    /// Lets the name of the tile or the kind stand for the one that is being drawn.
    fn take_piece_in_hand(&mut self, piece: Piece, local: LocalId, span: &Span) {
        let (name, sort) = match piece {
            Piece::Face(face) => {
                let tile = self.rules.faces[face as usize].tile;
                (&self.rules.tiles[tile].name, Sort::Cell(IdSet::only(tile)))
            }
            Piece::Mover(kind, _) => (&self.rules.kinds[kind].name, Sort::Mover(IdSet::only(kind))),
        };
        let member = Binding::InHand(At(span).local(local, Type::One(sort)), span.clone());
        self.scope.extend(self.symbols.get_key_value(name.as_str()).map(|(&name, _)| (name, member)));
    }

    fn refuse_misplaced_parts(&mut self, look: &syntax::Look, piece: Piece) -> Checking<()> {
        let (message, span) = match (piece, &look.trail, &look.exit) {
            (Piece::Face(_), Some(trail), _) => ("Only a mover can leave a trail.", trail),
            (Piece::Mover(..), _, Some(exit)) => ("Only a tile can have an exit.", &exit.span),
            _ => return Ok(()),
        };
        self.fail(error("misplaced", message, span, "not for this piece", "Remove it from the look."))
    }

    fn exit(&mut self, way: &'a ast::Expr) -> Checking<Offset> {
        let value = self.fixed(way).and_then(|value| self.convert(value, Type::DIRECTION))?;
        let side = Offset::from_code(self.refuse_unless_literal(&value)?);
        if self.rules.ways.directions().contains(&side) {
            return Ok(side);
        }
        let (message, help) = ("An exit is on one side of a cell.", "Write a direction, such as `right`.");
        self.fail(error("out-of-range", message, &way.span, "not a side", help))
    }

    fn paint(&mut self, color: &'a syntax::Color) -> Checking<Paint> {
        let (colors, value) = match color {
            syntax::Color::Fixed(color) => return self.color(color).map(Paint::Fixed),
            syntax::Color::By(colors, value) => (self.each(colors, Self::color), value),
        };
        let value = self.expr(value).and_then(|value| self.single(value))?;
        if let Sort::Cell(_) | Sort::Mover(_) = value.ty.sort() {
            let message = "A colour follows a number, a truth value, a direction or an enum member.";
            let help = "Name a field, as in `color by key.letter`.";
            return self.fail(error("wrong-type", message, &value.span, "this is none of them", help));
        }
        Ok(Paint::By(colors?, value))
    }

    fn sprite(&mut self, colors: &'a [Span], text: &Span) -> Checking<Arc<Sprite>> {
        let colors = self.each(colors, Self::color)?;
        let fault = |span: &Span, message: &str, label: String| {
            let help = "A sprite is rows of one length: `.` is clear, `#` is the look's colour, `+` and `-` \
                        are lighter and darker, and a digit is one of the colours listed before it, from 0.";
            error("bad-sprite", message, span, label, help)
        };
        let mut rows: Vec<Vec<Pixel>> = Vec::new();
        for row in text.text().split_whitespace() {
            let start = row.as_ptr().addr() - text.source.text.as_ptr().addr();
            let part =
                |from: usize, length: usize| Span::new(&text.source, start + from..start + from + length);
            let pixel = |(at, letter): (usize, char)| match letter {
                '.' => Ok(Pixel::Clear),
                '#' => Ok(Pixel::Own),
                '+' => Ok(Pixel::Lighter),
                '-' => Ok(Pixel::Darker),
                _ => (letter.to_digit(10).and_then(|digit| colors.get(digit as usize)))
                    .map(|&color| Pixel::Fixed(color))
                    .ok_or_else(|| {
                        fault(&part(at, letter.len_utf8()), "This pixel has no colour.", "not listed".into())
                    }),
            };
            let pixels: Vec<_> = row
                .char_indices()
                .map(pixel)
                .collect::<Result<_, _>>()
                .map_err(|error| self.report(error))?;
            let (whole, width) = (part(0, row.len()), rows.first().map_or(pixels.len(), Vec::len));
            if pixels.len() != width {
                let message = "This row is not as long as the first.";
                return self.fail(fault(&whole, message, format!("expected {width} pixels")));
            } else if width.max(rows.len() + 1) > LARGEST_SPRITE {
                let label = format!("more than {LARGEST_SPRITE} pixels along one side");
                return self.fail(fault(&whole, "This sprite is too large.", label));
            }
            rows.push(pixels);
        }
        if rows.is_empty() {
            return self.fail(fault(text, "This sprite has no pixels.", "empty".into()));
        }
        Ok(Arc::new(Sprite { rows, first_color: colors.first().copied() }))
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

    /// A key may stand above its move, so keys come last.
    pub(super) fn declare_keys(&mut self) {
        let mut taken: Vec<(String, &Span)> = Vec::new();
        for declaration in &self.file.declarations {
            let Kind::Key(declared) = &declaration.kind else { continue };
            let Ok(key) = self.unless_outdated(&declared.name, |this| this.key(declared)) else { continue };
            if let Some((_, first)) = taken.iter().find(|(other, _)| *other == key.key) {
                self.report(duplicate(&format!("The key `{}`", key.key), &declared.key.span, first, ""));
            }
            taken.push((key.key.clone(), &declared.key.span));
            self.rules.notes.keys.push(key);
        }
    }

    fn key(&mut self, declared: &'a syntax::Key) -> Checking<Key> {
        let syntax::Key { key: ast::Quoted { text, span }, name, arguments } = declared;
        let key = if text == " " { "space".into() } else { text.to_lowercase() };
        let is_one = key.chars().count() == 1 && !key.contains(|letter: char| letter.is_control());
        if !(is_one || key == "space") || KEPT_KEYS.contains(&&*key) {
            let help = "Write one character, or `\"space\"`. `u`, `r` and `h` undo, restart and give a hint.";
            return self.fail(error("bad-key", "This key can't make a move.", span, "not free", help));
        }
        let Some(move_id) = self.rules.moves.iter().position(|each| each.name == name.text()) else {
            let names: Vec<_> = (self.file.declarations.iter())
                .filter_map(
                    |each| if let Kind::Move(each) = &each.kind { Some(each.name.text()) } else { None },
                )
                .collect();
            // A move with a mistake in it has been reported.
            if names.contains(&name.text()) {
                return Err(super::Reported);
            }
            let help = format!("The moves are {}.", listed(&names, "and"));
            return Err(self.unknown(name, "move", names, &help));
        };
        let mut wanted: Vec<(usize, i64)> = Vec::new();
        for argument in arguments {
            let value = self.fixed(argument)?;
            let parameters = &self.rules.moves[move_id].parameters;
            let mut left = wanted.last().map_or(0, |(last, _)| last + 1)..parameters.len();
            let Some(at) = left.find(|&at| parameters[at].choices.ty.sort() == value.ty.sort()) else {
                let message = format!("`{}` has no parameter left that takes this.", name.text());
                let help = "Give values in the order of the move's parameters. Any may be left out.";
                return self.fail(error("wrong-type", message, &argument.span, "fits none", help));
            };
            wanted.push((at, self.refuse_unless_literal(&value)?));
        }
        Ok(Key { key, move_id, arguments: wanted })
    }
}
