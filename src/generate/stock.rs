//! The things that a level is drawn with, and how many of each.

use std::ops::RangeInclusive;

use super::editable::{EditableLevel, Spot, Token};
use crate::level::walk_meaning;
use crate::rules::{DrawingStyle, Expr, ExprKind, FaceId, Glyph, Hint, InputItem, Piece, Rules, Subject};

/// A tile or a kind, or one glyph of it that is counted apart.
#[derive(Clone, Debug)]
pub struct Stock {
    pub subject: Subject,
    /// The ways to draw one. Never empty, and either all faces or all movers of one kind.
    pub pieces: Vec<Piece>,
    /// Those of them that new ones are drawn with. Never empty.
    pub usual: Vec<Piece>,
    pub amount: Amount,
    /// What other stocks draw of the same tile or kind, and counts toward the amount.
    pub parts: Vec<Piece>,
}

#[derive(Clone, Debug)]
pub enum Amount {
    /// Edits stay within the range, and only shrinking goes below it.
    Count(RangeInclusive<i64>),
    /// About so many in a hundred cells, to begin with.
    Share(i64),
    /// From a `count` or a list in the rules: the least and the most.
    Stated(Box<[Expr; 2]>),
    /// Nothing is known, so anything is tried.
    Open,
}

impl Stock {
    pub fn is_of_movers(&self) -> bool {
        matches!(self.pieces[0], Piece::Mover(..))
    }

    pub fn has_face(&self, face: FaceId) -> bool {
        self.pieces.contains(&Piece::Face(face))
    }

    pub fn has_token(&self, token: &Token) -> bool {
        match (self.subject, self.pieces[0]) {
            (Subject::Kind(kind), _) => kind == token.kind,
            (_, piece) => piece == Piece::Mover(token.kind, token.glyph),
        }
    }

    /// How many an editable level has. Tiles count only on the given cells.
    pub fn count(&self, editable: &EditableLevel, spots: &[Spot]) -> i64 {
        if self.is_of_movers() {
            editable.tokens.iter().filter(|token| self.has_token(token)).count() as i64
        } else {
            let counts = |face| self.has_face(face) || self.parts.contains(&Piece::Face(face));
            spots.iter().filter(|&&spot| counts(editable.face(spot))).count() as i64
        }
    }
}

/// One face for each that the rules can tell from the others, so that mere other spellings are left out.
fn distinct_faces(rules: &Rules, tile: usize) -> Vec<Piece> {
    let mut named = Vec::new();
    walk_meaning(rules, &mut |expr| {
        if let ExprKind::Faces(faces) = &expr.kind {
            named.push(faces);
        }
    });
    let meaning = |face: FaceId| {
        (
            rules.faces[face as usize].value,
            named.iter().map(|faces| faces.contains(&face)).collect::<Vec<_>>(),
        )
    };
    let mut seen = rustc_hash::FxHashSet::default();
    rules.tiles[tile].faces.clone().filter(|&face| seen.insert(meaning(face))).map(Piece::Face).collect()
}

pub fn piece_of_glyph(rules: &Rules, glyph: Glyph) -> Option<Piece> {
    let spelled = |other: Glyph| other.to_string() == glyph.to_string();
    let face = (1..rules.faces.len()).find(|&face| spelled(rules.faces[face].glyph));
    face.map(|face| Piece::Face(face as FaceId)).or_else(|| {
        let mut kinds = rules.kinds.iter().enumerate();
        kinds.find_map(|(id, kind)| {
            Some(Piece::Mover(id, Some(kind.glyphs.iter().find(|each| spelled(each.glyph))?.glyph)))
        })
    })
}

/// Everything that the rules let a level draw, with the amounts that they state or hint at.
pub fn stocks(rules: &Rules) -> Vec<Stock> {
    let mut stocks: Vec<Stock> = Vec::new();
    let stock = |subject, pieces: Vec<Piece>, stated: Option<[&Expr; 2]>| {
        let amount = match rules.amount_hint(subject) {
            Some(Hint::Count(_, range)) => Amount::Count(range.clone()),
            Some(Hint::Share(_, share)) => Amount::Share(*share),
            _ => stated.map_or(Amount::Open, |ends| Amount::Stated(Box::new(ends.map(Expr::clone)))),
        };
        Stock { subject, usual: pieces.clone(), pieces, amount, parts: Vec::new() }
    };
    let is_stocked =
        |stocks: &[Stock], piece: &Piece| stocks.iter().any(|stock| stock.pieces.contains(piece));
    for hint in &rules.notes.hints {
        if let Hint::Count(Subject::Glyph(glyph), _) | Hint::Share(Subject::Glyph(glyph), _) = hint {
            let piece = piece_of_glyph(rules, *glyph).filter(|piece| !is_stocked(&stocks, piece));
            stocks.extend(piece.map(|piece| stock(Subject::Glyph(*glyph), vec![piece], None)));
        }
    }
    let mut listed = Vec::new();
    for item in rules.input.layout().items() {
        let InputItem::Places(list) = item else { continue };
        let subject = match list.what {
            Piece::Face(face) => Subject::Tile(rules.faces[face as usize].tile),
            Piece::Mover(kind, glyph) => glyph.map_or(Subject::Kind(kind), Subject::Glyph),
        };
        // A hint is about all the lists of one thing.
        let is_hinted =
            |stock: &Stock| stock.pieces.contains(&list.what) && !matches!(stock.amount, Amount::Stated(_));
        if !stocks.iter().any(is_hinted) {
            stocks.push(stock(subject, vec![list.what], Some([&list.count; 2])));
        }
        listed.push(list.what);
    }
    let has_layers = rules.input.layout().items().any(|item| matches!(item, InputItem::Layer(..)));
    if rules.input.board().style == DrawingStyle::Blank && !has_layers {
        return stocks;
    }
    let kinds = rules.kinds.iter().enumerate().map(|(id, kind)| {
        // The glyph for standing on another tile is picked when the level is written.
        let plain = kind.glyphs.iter().filter(|each| each.on == kind.glyphs[0].on);
        (Subject::Kind(id), plain.map(|each| Piece::Mover(id, Some(each.glyph))).collect(), &kind.count)
    });
    let tiles = rules
        .tiles
        .iter()
        .enumerate()
        .map(|(id, tile)| (Subject::Tile(id), distinct_faces(rules, id), &tile.count));
    for (subject, all, count) in kinds.chain(tiles) {
        let mut whole = stock(subject, all, count.as_ref().map(|count| [&count.least, &count.most]));
        let is_part = |piece: &Piece| match *piece {
            Piece::Face(face) => subject == Subject::Tile(rules.faces[face as usize].tile),
            Piece::Mover(kind, _) => subject == Subject::Kind(kind),
        };
        let parts: Vec<_> = stocks.iter().map(|stock| stock.pieces[0]).filter(is_part).collect();
        let is_counted =
            matches!(whole.amount, Amount::Count(_) | Amount::Stated(_)) && !rules.is_overdrawn(subject);
        let is_listed = listed.iter().any(|piece| matches!(piece, Piece::Mover(_, None)) && is_part(piece));
        // With no glyph left to itself, it is still there to be counted.
        if !is_counted || !whole.pieces.iter().all(|piece| parts.contains(piece)) {
            whole.pieces.retain(|piece| !parts.contains(piece));
            whole.usual.clone_from(&whole.pieces);
        }
        if !matches!(whole.amount, Amount::Open) && !rules.is_overdrawn(subject) {
            whole.parts = parts;
        }
        // Movers that a list gives are drawn too only to make up a `count`.
        if !whole.pieces.is_empty() && (!is_listed || matches!(whole.amount, Amount::Stated(_))) {
            stocks.push(whole);
        }
    }
    stocks
}
