//! Whose each glyph is, and what it stands for in a rule.

use super::build::At;
use super::names::Meaning;
use super::variables::Store;
use super::{Checker, Checking, Reported, error, listed};
use crate::diagnostic::Span;
use crate::rules::*;
use crate::syntax::ast::{self, GlyphRun, PieceKind};

const MAX_GLYPHS: usize = 1 << 20;

fn spelled(glyph: Glyph) -> String {
    match glyph {
        Glyph::Char(letter) => format!("'{letter}'"),
        Glyph::Number(number) => number.to_string(),
    }
}

impl<'a> Checker<'a> {
    /// Never empty, so that a tile has a face even when its glyphs are refused.
    pub(super) fn glyph_run(&mut self, run: GlyphRun, span: &Span) -> Vec<Glyph> {
        let (first, length) = match run {
            GlyphRun::Chars(from, to) => (Glyph::Char(from), to as i128 - from as i128),
            GlyphRun::Numbers(from, to) => (Glyph::Number(from), to as i128 - from as i128),
        };
        if length < 0 {
            let help = "The earlier glyph comes first. Capitals and small letters need a range each.";
            self.report(error("bad-range", "This range of glyphs is empty.", span, "runs backwards", help));
        } else if length + self.rules.faces.len().max(self.glyphs.len()) as i128 > MAX_GLYPHS as i128 {
            let message = format!("A puzzle has at most {MAX_GLYPHS} glyphs.");
            self.report(error("too-large", message, span, "too many", "Use a shorter range."));
        } else {
            return match run {
                GlyphRun::Chars(from, to) => (from..=to).map(Glyph::Char).collect(),
                GlyphRun::Numbers(from, to) => (from..=to).map(Glyph::Number).collect(),
            };
        }
        vec![first]
    }

    pub(super) fn claim(&mut self, glyph: Glyph, piece: Piece, span: &'a Span) {
        if matches!(glyph, Glyph::Char(letter) if letter.is_control()) {
            let help = "Use a character that can be seen, or a space.";
            self.report(error("bad-glyph", "A control character can't be a glyph.", span, "here", help));
        }
        let &mut (owner, first) = self.glyphs.entry(glyph).or_insert((piece, span));
        if (owner != piece || first != span)
            && self.diagnostics.last().and_then(|last| last.place()) != Some(span)
        {
            let help = match (owner, piece) {
                (Piece::Face(_), Piece::Mover(..)) => {
                    "Give each its own glyph. A mover stands on the first tile, or on another with `'*' on goal`."
                }
                _ => "Give each its own glyph, so that a level can be read in only one way.",
            };
            let message = format!("The glyph {} is used twice.", spelled(glyph));
            let error = error("duplicate-glyph", message, span, "used again", help);
            self.report(error.with_label(first, "first used here"));
        }
    }

    pub(super) fn glyph_owner(&mut self, glyph: Glyph, span: &Span) -> Checking<Piece> {
        if let Some(&(piece, _)) = self.glyphs.get(&glyph) {
            let name = match piece {
                Piece::Face(face) => &self.rules.tiles[self.rules.faces[face as usize].tile].name,
                Piece::Mover(kind, _) => self.kind_declaration(kind).name.text(),
            };
            self.symbols.get_mut(name).into_iter().for_each(|symbol| symbol.used = true);
            return Ok(piece);
        }
        // A line that did not parse may have declared it, with any quotes or none.
        if !self.file.junk.is_empty() || self.diagnostics.len() >= super::MAX_DIAGNOSTICS {
            return Err(Reported);
        }
        let runs = self
            .pieces(false)
            .chain(self.pieces(true))
            .flat_map(|each| &each.groups)
            .flat_map(|group| &group.runs);
        let known = listed(runs.map(|(_, span)| span.text()), "and");
        let help =
            format!("Declare it, as in `tile name {}`. The glyphs so far are {known}.", spelled(glyph));
        let message = format!("No tile or mover has the glyph {}.", spelled(glyph));
        self.fail(error("unknown-glyph", message, span, "not declared", help))
    }

    /// A tile's name stands for its first glyph.
    pub(super) fn piece(&mut self, piece: &'a ast::Piece) -> Checking<Piece> {
        let span = &piece.span;
        match piece.kind {
            PieceKind::Char(letter) => self.glyph_owner(Glyph::Char(letter), span),
            PieceKind::Number(number) => self.glyph_owner(Glyph::Number(number), span),
            PieceKind::Name => match self.meaning(span.text()) {
                Some(Meaning::Tile(tile)) => Ok(Piece::Face(*self.rules.tiles[tile].faces.start())),
                Some(Meaning::Kind(kind)) => Ok(Piece::Mover(kind, None)),
                Some(Meaning::Broken) => Err(Reported),
                other => {
                    let pieces =
                        self.names_where(|meaning| matches!(meaning, Meaning::Tile(_) | Meaning::Kind(_)));
                    let help = format!("The tiles and movers are {}.", listed(&pieces, "and"));
                    let Some(other) = other else {
                        return Err(self.unknown(span, "tile or mover", pieces, &help));
                    };
                    let message = format!(
                        "`{}` is {}, but a tile or a mover is needed here.",
                        span.text(),
                        other.noun()
                    );
                    self.fail(error("wrong-type", message, span, "expected a tile or a mover", help))
                }
            },
        }
    }

    pub(super) fn face(&mut self, piece: &'a ast::Piece) -> Checking<FaceId> {
        let Piece::Face(face) = self.piece(piece)? else {
            let message = format!("`{}` is a mover, but a tile is needed here.", piece.span.text());
            let help = "Cells are tiles, and movers stand on them. A new mover is added with `spawn`.";
            return self.fail(error("wrong-type", message, &piece.span, "expected a tile", help));
        };
        Ok(face)
    }

    /// What is drawn with a glyph, as a set.
    pub(super) fn glyph_set(&mut self, glyph: Glyph, span: &Span) -> Checking<Expr> {
        self.needs_level(span)?;
        let at = At(span);
        let kind = match self.glyph_owner(glyph, span)? {
            Piece::Face(face) => return Ok(self.faces(face..=face, at)),
            Piece::Mover(kind, _) => kind,
        };
        let all = self.kinds(IdSet::only(kind), span)?;
        let Kind { name, glyphs, glyph_field, .. } = &self.rules.kinds[kind];
        let own = *glyphs.iter().find(|each| each.glyph == glyph).ok_or(Reported)?;
        if glyphs.iter().any(|other| other.glyph != glyph && other.on == own.on && other.value == own.value) {
            let message = format!("Nothing but its glyph tells {} from another `{name}`.", spelled(glyph));
            let help = format!(
                "Movers of one kind are interchangeable. Add `as letter` to `{name}`, or give this one a `mover` of its own."
            );
            let error = error("bad-glyph", message, span, "rules can't see glyphs", help);
            return self.fail(error.with_label(&self.kind_declaration(kind).name, "has several glyphs"));
        }
        let Some(variable) = *glyph_field else { return Ok(all) };
        let store = Store::Plain(variable);
        let ty = self.stored_type(&store);
        Ok(self.keep(all, |mover| {
            let field = at.expr(ExprKind::Variable(variable, Some(Box::new(mover))), ty);
            at.binary(Binary::Equal, field, at.value(own.value, ty.sort()))
        }))
    }

    /// Faces of one tile.
    pub(super) fn faces(&self, faces: std::ops::RangeInclusive<FaceId>, at: At) -> Expr {
        let tile = self.rules.faces[*faces.start() as usize].tile;
        let whole = at.tiles(IdSet::only(tile));
        if self.rules.tiles[tile].faces == faces { whole } else { at.expr(ExprKind::Faces(faces), whole.ty) }
    }

    /// `'a'..'c'`: some glyphs of one tile.
    pub(super) fn glyph_range(&mut self, from: char, to: char, span: &Span) -> Checking<Expr> {
        self.needs_level(span)?;
        let ends = (self.glyph_owner(Glyph::Char(from), span)?, self.glyph_owner(Glyph::Char(to), span)?);
        if let (Piece::Face(first), Piece::Face(last)) = ends
            && let Some(faces) =
                self.rules.faces.get(first as usize..=last as usize).filter(|_| first <= last)
            && faces.iter().all(|face| face.tile == faces[0].tile)
            && faces.iter().map(|face| face.glyph).eq((from..=to).map(Glyph::Char))
        {
            return Ok(self.faces(first..=last, At(span)));
        }
        let help = "Join the glyphs with `|`, or filter by a field: `x in key where x.letter < 3`.";
        let message = "In an expression, a range of glyphs must lie within one range of one tile.";
        self.fail(error("bad-range", message, span, "not declared together", help))
    }
}
