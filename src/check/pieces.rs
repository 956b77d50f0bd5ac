//! The board, its tiles and its kinds of mover.

use super::build::{At, literal};
use super::fields::{Field, Holder};
use super::names::MAX_PIECES;
use super::variables::Store;
use super::{Checker, Checking, Moment, Reported, error};
use crate::diagnostic::Span;
use crate::rules::*;
use crate::syntax::ast::{self, DeclarationKind};

/// What `as` gives to each glyph.
struct GlyphValues {
    sort: Sort,
    values: Vec<i64>,
    /// The ends of the range that was given as its type.
    range: Option<(i64, i64)>,
}

fn first_ids(count: usize) -> IdSet {
    IdSet(u64::MAX.checked_shr(64 - count as u32).unwrap_or(0))
}

impl<'a> Checker<'a> {
    pub(super) fn all_tiles(&self) -> TileSet {
        first_ids(self.rules.tiles.len())
    }

    pub(super) fn all_kinds(&self) -> KindSet {
        first_ids(self.rules.kinds.len())
    }

    /// The declarations of movers, or of tiles.
    pub(super) fn pieces(&self, movers: bool) -> impl Iterator<Item = &'a ast::Pieces> + use<'a> {
        self.file.declarations.iter().filter_map(move |each| match &each.kind {
            DeclarationKind::Mover(pieces) if movers => Some(&**pieces),
            DeclarationKind::Tile(pieces) if !movers => Some(&**pieces),
            _ => None,
        })
    }

    pub(super) fn declare_board(&mut self) {
        for declaration in &self.file.declarations {
            let DeclarationKind::Board { ways, wrapped } = &declaration.kind else { continue };
            self.rules.wrapped = *wrapped;
            match ways {
                None | Some((4, _)) => {}
                Some((6, _)) => self.rules.ways = Ways::Six,
                Some((8, _)) => self.rules.ways = Ways::Eight,
                Some((_, span)) => {
                    let help = "4 is the default, 8 adds the diagonals, and 6 is a board of hexagons.";
                    self.report(error(
                        "out-of-range",
                        "A board has 4, 6 or 8 ways.",
                        span,
                        "not one of those",
                        help,
                    ));
                }
            }
        }
    }

    pub(super) fn declare_pieces(&mut self) {
        self.declare_missing_board();
        self.pieces(false).take(MAX_PIECES).for_each(|tile| self.declare_tile(tile));
        self.pieces(true).take(MAX_PIECES).for_each(|kind| self.declare_kind(kind));
        let mut painted = Vec::new();
        for statement in self.file.declarations.iter().flat_map(|each| each.kind.block()) {
            statement.walk(&mut |inner| {
                if let ast::StmtKind::Paint(_, piece) = &inner.kind {
                    painted.push(piece);
                }
            });
        }
        for piece in painted {
            if let Ok(face) = self.face(piece) {
                self.painted |= IdSet::only(self.rules.faces[face as usize].tile);
            }
        }
    }

    fn declare_tile(&mut self, declared: &'a ast::Pieces) {
        let (tile, first) = (self.rules.tiles.len(), self.rules.faces.len());
        let mut glyphs = Vec::new();
        for (run, span) in declared.groups.iter().flat_map(|group| &group.runs) {
            for glyph in self.glyph_run(*run, span) {
                self.claim(glyph, Piece::Face((first + glyphs.len()) as FaceId), span);
                glyphs.push((glyph, glyphs.len()));
            }
        }
        let field = self.glyph_values(declared, &glyphs);
        let value = |at: usize| if let Ok(Some(field)) = &field { field.values[at] } else { 0 };
        self.rules.faces.extend(glyphs.iter().map(|&(glyph, at)| Face { tile, glyph, value: value(at) }));
        let faces = first as FaceId..=self.rules.faces.len() as FaceId - 1;
        let name = declared.name.text();
        self.rules.tiles.push(Tile { name: name.into(), faces, count: None, span: declared.name.clone() });
        if let Some((field_name, _)) = &declared.field {
            let holder = field.ok().flatten().map_or(Holder::Broken, |field| Holder::Face(field.sort));
            self.add_field(Field::new(field_name, name, Owner::Cells(IdSet::only(tile)), holder));
        }
    }

    fn declare_kind(&mut self, declared: &'a ast::Pieces) {
        let kind = self.rules.kinds.len();
        let mut glyphs: Vec<MoverGlyph> = Vec::new();
        let mut positions = Vec::new();
        for group in &declared.groups {
            let on = group.on.as_ref().and_then(|tile| self.face(tile).ok()).unwrap_or(OFF_BOARD + 1);
            // Counting afresh on each tile lets `'a'..'c', 'A'..'C' on goal` name the same three values.
            let mut position = glyphs.iter().filter(|earlier| earlier.on == on).count();
            for (run, span) in &group.runs {
                for glyph in self.glyph_run(*run, span) {
                    self.claim(glyph, Piece::Mover(kind, Some(glyph)), span);
                    glyphs.push(MoverGlyph { glyph, on, value: 0 });
                    positions.push((glyph, position));
                    position += 1;
                }
            }
        }
        let size = declared.size.as_ref().and_then(|size| self.size(size).ok()).unwrap_or(1..=1);
        let (name, span) = (declared.name.text().into(), declared.name.clone());
        let ghost = declared.ghost;
        self.rules.kinds.push(Kind {
            name,
            glyphs,
            count: None,
            size,
            ghost,
            glyph_field: None,
            facing: None,
            span,
        });
        self.declare_kind_fields(kind, declared, &positions);
    }

    fn declare_kind_fields(&mut self, kind: KindId, declared: &'a ast::Pieces, glyphs: &[(Glyph, usize)]) {
        let owner = Owner::Movers(IdSet::only(kind));
        let add = |this: &mut Self, name: &'a Span, domain: Checking<(Domain, Expr)>| {
            let variable = domain.ok().map(|(domain, initial)| {
                let (name, span) = (name.text().into(), name.clone());
                this.rules.variables.push(Variable { name, owner, domain, is_set: false, initial, span });
                this.rules.variables.len() - 1
            });
            let holder = variable.map_or(Holder::Broken, |variable| Holder::Stored(Store::Plain(variable)));
            this.add_field(Field::new(name, declared.name.text(), owner, holder));
            variable
        };
        if declared.is_chain {
            let link = self.declare_chain(kind, declared);
            self.rules.kinds[kind].glyph_field = Some(link);
            self.rules.kinds[kind]
                .glyphs
                .iter_mut()
                .zip(glyphs)
                .for_each(|(glyph, &(_, position))| glyph.value = position as i64);
            if let Some((name, _)) = &declared.field {
                self.add_field(Field::new(
                    name,
                    declared.name.text(),
                    owner,
                    Holder::Stored(Store::Plain(link)),
                ));
            }
        } else if let Some((name, _)) = &declared.field {
            let field = self.glyph_values(declared, glyphs).and_then(|field| field.ok_or(Reported));
            let domain = field.and_then(|field| {
                let glyphs = &mut self.rules.kinds[kind].glyphs;
                glyphs.iter_mut().zip(&field.values).for_each(|(glyph, &value)| glyph.value = value);
                self.glyph_domain(&field, name)
            });
            let is_facing = name.text() == "facing" && matches!(domain, Ok((Domain::Direction, _)));
            let variable = add(self, name, domain);
            self.rules.kinds[kind].glyph_field = variable;
            self.rules.kinds[kind].facing = variable.filter(|_| is_facing);
        }
        if let Some((word, _)) = &declared.facing {
            let first = At(word).direction(self.rules.ways.directions()[0]);
            self.rules.kinds[kind].facing = add(self, word, Ok((Domain::Direction, first)));
        }
    }

    fn glyph_domain(&mut self, field: &GlyphValues, name: &Span) -> Checking<(Domain, Expr)> {
        let at = At(name);
        let ends = (field.values.iter().min().copied(), field.values.iter().max().copied());
        let (least, most) = field.range.or(ends.0.zip(ends.1)).ok_or(Reported)?;
        let domain = match field.sort {
            Sort::Bool => Domain::Bool,
            Sort::Enum(id) => Domain::Enum(id),
            Sort::Direction => Domain::Direction,
            _ => Domain::Range(at.int(least), at.int(most)),
        };
        for &value in &field.values {
            self.refuse_outside(&domain, &at.value(value, field.sort), name)?;
        }
        Ok((domain, at.value(field.values.first().copied().unwrap_or(least), field.sort)))
    }

    /// `glyphs` holds each one's position.
    fn glyph_values(
        &mut self,
        declared: &'a ast::Pieces,
        glyphs: &[(Glyph, usize)],
    ) -> Checking<Option<GlyphValues>> {
        let Some((name, ty)) = &declared.field else { return Ok(None) };
        if glyphs.is_empty() {
            let message =
                format!("`as` gives a value to each glyph, and `{}` has none.", declared.name.text());
            let help = format!(
                "Declare a variable instead: `var {}.{}: 0..9 = 0`.",
                declared.name.text(),
                name.text()
            );
            return self.fail(error("bad-glyph", message, name, "has no value", help));
        }
        let numerals: Option<Vec<i64>> = (glyphs.iter())
            .map(|(glyph, _)| match glyph {
                Glyph::Number(number) => Some(*number),
                Glyph::Char(letter) => letter.to_digit(10).map(i64::from),
            })
            .collect();
        let positions = glyphs.iter().map(|&(_, position)| position as i64);
        let Some(ty) = ty else {
            let values = numerals.unwrap_or_else(|| positions.collect());
            return Ok(Some(GlyphValues { sort: Sort::Int, values, range: None }));
        };
        let options = self.at_top_level(Moment::Fixed, |this| this.collection(ty))?;
        let (values, range): (Option<Vec<i64>>, _) = match &options.kind {
            ExprKind::List(members) => {
                let members = self.each(members, |this, member| this.refuse_unless_literal(member))?;
                (positions.map(|at| members.get(at as usize).copied()).collect(), None)
            }
            _ => {
                let range = self.fixed_bounds(ty)?;
                let values = numerals
                    .unwrap_or_else(|| positions.map(|at| range.start().saturating_add(at)).collect());
                (values.iter().all(|value| range.contains(value)).then_some(values), Some(range.into_inner()))
            }
        };
        let Some(values) = values else {
            let message =
                format!("This type does not have a value for each glyph of `{}`.", declared.name.text());
            let help = "The glyphs take the type's values in order, and numerals in a range keep their own.";
            return self.fail(error("out-of-range", message, &ty.span, "too few values", help));
        };
        Ok(Some(GlyphValues { sort: options.ty.sort(), values, range }))
    }

    fn size(&mut self, expr: &'a ast::Expr) -> Checking<std::ops::RangeInclusive<usize>> {
        let (least, most) = self.fixed_bounds(expr)?.into_inner();
        if least < 1 {
            let help = "Write `size 1..3` for movers of one to three cells.";
            return self.fail(error(
                "out-of-range",
                "A mover covers at least one cell.",
                &expr.span,
                "too small",
                help,
            ));
        }
        Ok(least as usize..=usize::try_from(most).unwrap_or(usize::MAX))
    }

    pub(super) fn declare_counts(&mut self) {
        for (tile, declared) in self.pieces(false).take(MAX_PIECES).enumerate() {
            self.rules.tiles[tile].count = self.count(declared, None);
        }
        for (kind, declared) in self.pieces(true).take(MAX_PIECES).enumerate() {
            let at = At(&declared.name);
            let one = Count { least: at.int(1), most: at.int(1), span: declared.name.clone() };
            self.rules.kinds[kind].count = self.count(declared, (!declared.plural).then_some(one));
            if let Some(place) = declared.place.as_ref().filter(|_| declared.anywhere)
                && (declared.plural || *self.rules.kinds[kind].size.start() > 1)
            {
                let help = "Declare it with `mover`, or place each in `at start` with `choose` and `put` or `spawn`.";
                let message = "`at any` places one mover on one cell.";
                self.report(error("misplaced", message, &place.span, "can't place these", help));
            }
        }
    }

    fn count(&mut self, declared: &'a ast::Pieces, default: Option<Count>) -> Option<Count> {
        let Some(count) = &declared.count else { return default };
        let (least, most) = self.at_top_level(Moment::Load, |this| this.bounds(count)).ok()?;
        if literal(&least).is_some_and(|least| least < 0) {
            self.report(error(
                "out-of-range",
                "A count can't be negative.",
                &count.span,
                "below 0",
                "Start it at 0.",
            ));
        }
        Some(Count { least, most, span: count.span.clone() })
    }
}
