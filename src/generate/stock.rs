//! The things that a level is drawn with, and how many of each.

use std::ops::RangeInclusive;

use super::sketch::{Sketch, Spot, Token};
use crate::rules::{
    Domain, DrawingStyle, Expr, ExprKind, FaceId, Glyph, Hint, InputItem, Piece, Rules, Setup, Subject,
};

/// A tile or a kind, or one glyph of it that is counted apart.
#[derive(Clone, Debug)]
pub struct Stock {
    pub subject: Subject,
    /// The ways to draw one. Never empty, and either all faces or all movers of one kind.
    pub pieces: Vec<Piece>,
    /// Those of them that new ones are drawn with. Never empty.
    pub usual: Vec<Piece>,
    pub amount: Amount,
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

    /// How many a sketch has. Tiles count only on the given cells.
    pub fn count(&self, sketch: &Sketch, spots: &[Spot]) -> i64 {
        if self.is_of_movers() {
            sketch.tokens.iter().filter(|token| self.has_token(token)).count() as i64
        } else {
            spots.iter().filter(|&&spot| self.has_face(sketch.face(spot))).count() as i64
        }
    }
}

/// Calls `visit` on every expression that gives a level its meaning.
pub fn walk_meaning<'a>(rules: &'a Rules, visit: &mut impl FnMut(&'a Expr)) {
    rules.walk_exprs(visit);
    let mut more = vec![&rules.answer];
    more.extend(rules.constants.iter().map(|constant| &constant.value));
    more.extend(rules.requirements.iter().map(|requirement| &requirement.condition));
    more.extend(rules.measures.iter().filter_map(|measure| measure.limit.as_ref()));
    let counts = rules.tiles.iter().map(|tile| &tile.count).chain(rules.kinds.iter().map(|kind| &kind.count));
    more.extend(counts.flatten().flat_map(|count| [&count.least, &count.most]));
    for variable in &rules.variables {
        more.push(&variable.initial);
        if let Domain::Range(least, most) = &variable.domain {
            more.extend([least, most]);
        }
    }
    for step in &rules.setup {
        if let Setup::Place { cells: set, .. } | Setup::Mark { movers: set, .. } = step {
            more.push(set);
        }
    }
    for (item, _) in &rules.input.items {
        match item {
            InputItem::Board(drawing) | InputItem::Picture(_, drawing) => {
                more.extend(drawing.size.iter().flat_map(|(rows, cols)| [rows, cols]));
            }
            InputItem::Places(list) => more.push(&list.count),
            InputItem::Numbers(_) => {}
        }
    }
    more.into_iter().for_each(|expr| expr.walk(visit));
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
    let hinted = |subject: Subject| {
        rules.notes.hints.iter().rev().find_map(|hint| match hint {
            Hint::Count(about, range) if *about == subject => Some(Amount::Count(range.clone())),
            Hint::Share(about, share) if *about == subject => Some(Amount::Share(*share)),
            _ => None,
        })
    };
    let mut stocks: Vec<Stock> = Vec::new();
    let mut add = |subject: Subject, mut pieces: Vec<Piece>, stated: Option<[&Expr; 2]>| {
        pieces.retain(|piece| stocks.iter().all(|stock| !stock.pieces.contains(piece)));
        let stated = stated.map(|ends| Amount::Stated(Box::new(ends.map(Expr::clone))));
        if !pieces.is_empty() {
            stocks.push(Stock {
                subject,
                usual: pieces.clone(),
                pieces,
                amount: hinted(subject).or(stated).unwrap_or(Amount::Open),
            });
        }
    };
    for hint in &rules.notes.hints {
        if let Hint::Count(Subject::Glyph(glyph), _) | Hint::Share(Subject::Glyph(glyph), _) = hint {
            add(Subject::Glyph(*glyph), piece_of_glyph(rules, *glyph).into_iter().collect(), None);
        }
    }
    let mut is_blank = false;
    for (item, _) in &rules.input.items {
        match item {
            InputItem::Board(drawing) => is_blank = drawing.style == DrawingStyle::Blank,
            InputItem::Places(list) => {
                let subject = match list.what {
                    Piece::Face(face) => Subject::Tile(rules.faces[face as usize].tile),
                    Piece::Mover(kind, glyph) => glyph.map_or(Subject::Kind(kind), Subject::Glyph),
                };
                add(subject, vec![list.what], Some([&list.count; 2]));
            }
            _ => {}
        }
    }
    if is_blank {
        return stocks;
    }
    for (id, kind) in rules.kinds.iter().enumerate() {
        // The glyph for standing on another tile is picked when the level is written.
        let plain = kind.glyphs.iter().filter(|each| each.on == kind.glyphs[0].on);
        let stated = kind.count.as_ref().map(|count| [&count.least, &count.most]);
        add(Subject::Kind(id), plain.map(|each| Piece::Mover(id, Some(each.glyph))).collect(), stated);
    }
    for (id, tile) in rules.tiles.iter().enumerate() {
        add(
            Subject::Tile(id),
            distinct_faces(rules, id),
            tile.count.as_ref().map(|count| [&count.least, &count.most]),
        );
    }
    stocks
}
