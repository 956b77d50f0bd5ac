//! What each glyph of a puzzle draws.

use rustc_hash::FxHashMap;

use crate::diagnostic::{Diagnostic, Span};
use crate::rules::{FaceId, Glyph, OFF_BOARD, Piece, Reading, Rules};

pub struct Alphabet {
    pieces: FxHashMap<Glyph, Piece>,
    /// The face that each ASCII character draws. It is [`OFF_BOARD`] for every other byte.
    pub faces: [FaceId; 256],
    /// Whether a space draws a cell.
    pub has_space: bool,
    /// The glyphs that a lettering gives, and whether each cell of one is a mover of its own.
    pub lettered: FxHashMap<Glyph, bool>,
}

impl Alphabet {
    pub fn new(rules: &Rules) -> Self {
        Self::lettered(rules, &[])
    }

    /// For finding the rows of a level, before it is known which lettering it has.
    pub fn of_all_letterings(rules: &Rules, plain: &Self) -> Self {
        let is_new = |each: &&Reading| each.glyph != Glyph::Char(' ') && plain.piece(each.glyph).is_none();
        Self::lettered(
            rules,
            &Vec::from_iter(rules.input.letterings.iter().flatten().filter(is_new).copied()),
        )
    }

    pub fn lettered(rules: &Rules, readings: &[Reading]) -> Self {
        let faces = rules.faces.iter().zip(0..).skip(1).map(|(face, id)| (face.glyph, Piece::Face(id)));
        let movers = rules.kinds.iter().enumerate().flat_map(|(id, kind)| {
            kind.glyphs.iter().map(move |each| (each.glyph, Piece::Mover(id, Some(each.glyph))))
        });
        let pieces: FxHashMap<_, _> =
            faces.chain(movers).chain(readings.iter().map(|each| (each.glyph, each.piece))).collect();
        let lettered = readings.iter().map(|each| (each.glyph, each.each)).collect();
        let has_space = pieces.contains_key(&Glyph::Char(' '));
        let mut alphabet = Self { pieces, faces: [OFF_BOARD; 256], has_space, lettered };
        for byte in 0..128_u8 {
            if let Some(Piece::Face(face)) = alphabet.piece(Glyph::Char(byte.into())) {
                alphabet.faces[byte as usize] = face;
            }
        }
        alphabet
    }

    /// A digit and the number that it spells stand for each other, as do all kinds of space.
    pub fn piece(&self, glyph: Glyph) -> Option<Piece> {
        self.pieces.get(&glyph).copied().or_else(|| {
            let twin = match glyph {
                Glyph::Char(letter) if letter != '\t' && letter.is_whitespace() => Glyph::Char(' '),
                Glyph::Char(digit) => Glyph::Number(digit.to_digit(10)?.into()),
                Glyph::Number(number) => Glyph::Char(char::from_digit(number.try_into().ok()?, 10)?),
            };
            self.pieces.get(&twin).copied()
        })
    }

    pub fn has(&self, letter: char) -> bool {
        (letter.is_ascii() && self.faces[letter as usize] != OFF_BOARD)
            || self.piece(Glyph::Char(letter)).is_some()
    }

    pub fn unknown(&self, rules: &Rules, glyph: Glyph, place: &Span) -> Diagnostic {
        let message = format!("{} is not a glyph of this puzzle.", quoted(glyph));
        let error =
            Diagnostic::error("unknown-glyph", message).with_label(place, "no tile or mover looks so");
        let twin = match glyph {
            Glyph::Char('\t') => {
                return error.with_help("A tab could stand for any number of cells: write spaces instead.");
            }
            Glyph::Char(letter) => look_alikes(letter).find(|&twin| self.has(twin)),
            Glyph::Number(_) => None,
        };
        let guess = twin.map(|twin| format!("Did you mean '{twin}'? ")).unwrap_or_default();
        let tiles = rules.tiles.iter().map(|tile| {
            (&tile.name, listed(tile.faces.clone().map(|face| rules.faces[face as usize].glyph)))
        });
        let kinds =
            rules.kinds.iter().map(|kind| (&kind.name, listed(kind.glyphs.iter().map(|each| each.glyph))));
        let known: Vec<_> = (tiles.chain(kinds).filter(|(_, glyphs)| !glyphs.is_empty()))
            .map(|(name, glyphs)| format!("{name} {glyphs}"))
            .collect();
        error.with_help(format!("{guess}The glyphs are: {}.", known.join(", ")))
    }
}

fn look_alikes(letter: char) -> impl Iterator<Item = char> {
    let similar = match letter {
        '0' => "Oo",
        'O' | 'o' => "0",
        '1' => "lI",
        'l' | 'I' => "1",
        '…' | '·' | '•' | ',' => ".",
        '–' | '—' | '−' => "-",
        '×' => "xX",
        _ => "",
    };
    letter.to_uppercase().chain(letter.to_lowercase()).chain(similar.chars())
}

/// A glyph as a rule file writes it.
pub fn quoted(glyph: Glyph) -> String {
    match glyph {
        Glyph::Char(letter) if letter == ' ' || letter.is_ascii_graphic() => format!("'{letter}'"),
        Glyph::Char('\t') => "A tab".into(),
        Glyph::Char(letter) => format!("'{letter}' (U+{:04X})", letter as u32),
        Glyph::Number(number) => number.to_string(),
    }
}

/// Some glyphs, shortened if they are many.
pub fn listed(glyphs: impl Iterator<Item = Glyph>) -> String {
    let spell = |glyph| if let Glyph::Char(letter) = glyph { format!("'{letter}'") } else { quoted(glyph) };
    let glyphs: Vec<_> = glyphs.collect();
    match glyphs[..] {
        [first, .., last] if glyphs.len() > 5 => format!("{} to {}", spell(first), spell(last)),
        _ => glyphs.into_iter().map(spell).collect::<Vec<_>>().join(" "),
    }
}
