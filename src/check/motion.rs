//! The statements that move and turn movers.

use super::build::{At, is_atom};
use super::convert::ANY_MOVER;
use super::{Checker, Checking, Moment, error};
use crate::rules::{Block, Course, Expr, KindId, Motion, StmtKind, Type};
use crate::syntax::ast;

impl<'a> Checker<'a> {
    pub(super) fn motion(
        &mut self,
        list: &'a [ast::Expr],
        course: &'a ast::Course,
        otherwise: Option<&'a [ast::Stmt]>,
        at: At,
        block: &mut Block,
    ) -> Checking<StmtKind> {
        let mut movers = self.each(list, Self::movers);
        let course = match course {
            ast::Course::Step(way) => self.way(way, &movers).map(Course::Step),
            ast::Course::Slide(way) => self.way(way, &movers).map(Course::Slide),
            ast::Course::JumpBy(offset) => self.expect(offset, Type::DIRECTION).map(Course::JumpBy),
            ast::Course::JumpTo(place) => {
                let place = self.destination(place);
                let mover = self.jumper(movers, at).map(|mover| match self.may_be_large(mover.ty) {
                    true if place.as_ref().is_ok_and(|place| !place.ty.is_set()) => {
                        self.share_in(block, mover)
                    }
                    _ => mover,
                });
                let cells = mover.clone().and_then(|mover| Ok(self.cells_for(&mover, place?, at)));
                movers = mover.map(|mover| vec![mover]);
                cells.map(Course::JumpTo)
            }
        };
        let otherwise = self.block(otherwise.unwrap_or_default());
        Ok(StmtKind::Motion(Motion { movers: movers?, course: course?, otherwise }))
    }

    fn jumper(&mut self, movers: Checking<Vec<Expr>>, at: At) -> Checking<Expr> {
        match <[Expr; 1]>::try_from(movers?) {
            Ok([mover]) => self.single(mover),
            Err(_) => {
                let help = "Give each its own `jump ... to`, or move them together with `jump ... by`.";
                self.fail(error(
                    "not-single",
                    "Only one mover can jump to a place.",
                    at.0,
                    "several movers",
                    help,
                ))
            }
        }
    }

    /// A direction, or for `forward` a check that every mover faces some way.
    fn way(&mut self, way: &'a Option<ast::Expr>, movers: &Checking<Vec<Expr>>) -> Checking<Option<Expr>> {
        if let Some(way) = way {
            return self.expect(way, Type::DIRECTION).map(Some);
        }
        for set in movers.iter().flatten() {
            if let Some(&kind) = self.without_facing(set).first() {
                return self.refuse_faceless(kind, set, "go `forward`");
            }
        }
        Ok(None)
    }

    fn without_facing(&self, movers: &Expr) -> Vec<KindId> {
        let kinds = &self.rules.kinds;
        movers.ty.kinds().ids(kinds.len()).filter(|&kind| kinds[kind].facing.is_none()).collect()
    }

    fn refuse_faceless<T>(&mut self, kind: KindId, movers: &Expr, verb: &str) -> Checking<T> {
        let declared = &self.kind_declaration(kind).name;
        let message = format!("`{}` faces no way, so it can't {verb}.", declared.text());
        let help = "Add `facing right` or `facing any` to its declaration.";
        self.fail(
            error("needs-facing", message, &movers.span, "needs a facing", help)
                .with_label(declared, "declared without one"),
        )
    }

    pub(super) fn turn(&mut self, list: &'a [ast::Expr], way: &'a ast::Expr, at: At) -> Checking<StmtKind> {
        let (movers, way) = (self.all_movers(list, at), self.expect(way, Type::DIRECTION));
        let movers = movers?;
        // In a rule it steers the motion, which needs no facing.
        if !matches!(self.moment, Moment::Rule(_) | Moment::Never)
            && let faceless @ [kind, ..] = &self.without_facing(&movers)[..]
            && faceless.len() == movers.ty.kinds().ids(self.rules.kinds.len()).count()
        {
            return self.refuse_faceless(*kind, &movers, "turn");
        }
        Ok(StmtKind::Turn(movers, way?))
    }

    /// A single cell, or a set of them.
    fn destination(&mut self, place: &'a ast::Expr) -> Checking<Expr> {
        let place = self.expr(place)?;
        self.footprint(place)
    }

    /// A mover takes the shape of a set of cells, and keeps its own on a single cell.
    fn cells_for(&mut self, mover: &Expr, place: Expr, at: At) -> Expr {
        if place.ty.is_set() { place } else { self.shape_at(mover, place, at) }
    }

    pub(super) fn put(
        &mut self,
        movers: &'a ast::Expr,
        place: &'a ast::Expr,
        at: At,
        block: &mut Block,
    ) -> Checking<()> {
        let (movers, place) = (self.expr(movers), self.destination(place));
        let (movers, place) = (movers?, place?);
        if !movers.ty.is_set() {
            let mover = self.convert(movers, Type::One(ANY_MOVER))?;
            let mover = self.share_in(block, mover);
            let cells = self.cells_for(&mover, place, at);
            block.push(at.stmt(StmtKind::Put(mover, cells)));
            return Ok(());
        }
        let movers = self.convert(movers, Type::Set(ANY_MOVER))?;
        // The place is worked out before anything is put.
        let place =
            if self.is_lone(&movers) || is_atom(&place) { place } else { self.share_in(block, place) };
        block.push(self.for_each(at, movers, |this, mover| {
            let cells = this.cells_for(&mover, place, at);
            vec![at.stmt(StmtKind::Put(mover, cells))]
        }));
        Ok(())
    }
}
