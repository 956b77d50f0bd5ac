//! Warnings of what is legal, and does not mean what it seems to say.

use super::Checker;
use super::effects::Effects;
use super::warnings::warning;
use crate::diagnostic::Diagnostic;
use crate::rules::*;

const ARROWS: [(&str, Offset); 4] = [
    ("^↑", Offset::new(-1, 0)),
    (">→", Offset::new(0, 1)),
    ("vV↓", Offset::new(1, 0)),
    ("<←", Offset::new(0, -1)),
];

impl Checker<'_> {
    pub(super) fn empty_moves(&self) -> impl Iterator<Item = Diagnostic> {
        self.rules.moves.iter().filter(|each| each.body.is_empty()).map(|each| {
            let help = "A move that changes nothing is illegal. To let a turn pass, write `wait` in it.";
            warning("never-legal", "This move is never legal.", &each.span, "it does nothing", help)
        })
    }

    /// Glyphs that look like arrows, and stand for other directions.
    pub(super) fn crossed_arrows(&self) -> impl Iterator<Item = Diagnostic> {
        let rules = &self.rules;
        let of_tiles = self.pieces(false).zip(&rules.tiles).map(|(declared, tile)| {
            let faces = tile.faces.clone().map(|face| rules.faces[face as usize]);
            (declared, faces.map(|face| (face.glyph, face.value)).collect::<Vec<_>>())
        });
        let of_kinds = self.pieces(true).zip(&rules.kinds).map(|(declared, kind)| {
            (declared, kind.glyphs.iter().map(|each| (each.glyph, each.value)).collect())
        });
        of_tiles.chain(of_kinds).filter_map(|(declared, glyphs)| {
            let ty = declared.field.as_ref()?.1.as_ref().filter(|ty| self.is_built_in(ty, "direction"))?;
            let pointing = |&(glyph, value): &(Glyph, i64)| {
                let (_, looks) = ARROWS
                    .iter()
                    .find(|(arrows, _)| matches!(glyph, Glyph::Char(letter) if arrows.contains(letter)))?;
                Some((glyph, *looks, Offset::from_code(value)))
            };
            let arrows: Vec<_> = glyphs.iter().map(pointing).collect::<Option<_>>()?;
            let is_crossed = |(_, looks, means): &&(Glyph, Offset, Offset)| {
                *looks != Offset::new(means.rows.signum(), means.cols.signum())
            };
            let (glyph, _, means) = arrows.iter().find(is_crossed)?;
            let (name, _) = rules.ways.named().find(|(_, way)| way == means)?;
            let help =
                "List the directions in the order of the glyphs, as in `'<' '>' as way: [left, right]`.";
            Some(warning(
                "crossed-arrow",
                format!("'{glyph}' stands for `{name}`."),
                &ty.span,
                "these go clockwise from up",
                help,
            ))
        })
    }

    /// `pad without pad`, where both are the one in hand.
    pub(super) fn self_differences(&self) -> impl Iterator<Item = Diagnostic> {
        let local = |set: &Expr| match &set.kind {
            ExprKind::List(members) if let [Expr { kind: ExprKind::Local(id), .. }] = members[..] => Some(id),
            _ => None,
        };
        let mut found = Vec::new();
        self.rules.walk_exprs(&mut |expr| {
            if matches!(&expr.kind, ExprKind::Combine(SetOp::Difference, a, b) if local(a).is_some() && local(a) == local(b)) {
                let help = "In a rule, a set's name means the one in hand. Name that, as in `p: pad`, and write `pad without p`.";
                found.push(warning("always-empty", "This set is always empty.", &expr.span, "both sides are the same one", help));
            }
        });
        found.into_iter()
    }

    /// An ending that needs two movers on one cell, where they block each other.
    pub(super) fn apart(&self, ending: &Expr, effects: &Effects) -> Option<Diagnostic> {
        let ExprKind::Binary(Binary::Within | Binary::Overlaps, a, b) = &ending.kind else { return None };
        let solid = |cells: &Expr| {
            let ExprKind::Unary(Unary::Cover, movers) = &cells.kind else { return None };
            let is_drawn_solid =
                |kind: KindId| !self.rules.kinds[kind].ghost && self.kind_declaration(kind).place.is_none();
            Some(movers.ty.kinds()).filter(|kinds| kinds.ids(self.rules.kinds.len()).all(is_drawn_solid))
        };
        let help = "`at` and `touches` ask for a shared cell. Write `when a meets b { lose }`, or `a at near(b)`, or declare one a `ghost`.";
        ((solid(a)? & solid(b)?).is_empty() && !effects.passes_movers && !effects.places).then(|| {
            warning(
                "never-meets",
                "These movers block each other, so they never share a cell.",
                &ending.span,
                "never holds",
                help,
            )
        })
    }
}
