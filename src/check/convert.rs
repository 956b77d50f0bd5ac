//! Turns a value into the type that its place needs, where that has only one reading.

use super::build::{ANY_CELL, At, literal, widened};
use super::names::Binding;
use super::{Checker, Checking, error};
use crate::diagnostic::Diagnostic;
use crate::rules::{Expr, ExprKind, Glyph, IdSet, Piece, Sort, Type, Unary};
use crate::syntax::ast;

pub(super) const ANY_MOVER: Sort = Sort::Mover(IdSet::ALL);

pub(super) fn is_place(ty: Type) -> bool {
    matches!(ty.sort(), Sort::Cell(_) | Sort::Mover(_))
}

pub(super) fn is_mover(ty: Type) -> bool {
    matches!(ty.sort(), Sort::Mover(_))
}

/// `[]` is a set of every sort.
pub(super) fn is_empty_list(value: &Expr) -> bool {
    matches!(&value.kind, ExprKind::List(members) if members.is_empty())
}

impl<'a> Checker<'a> {
    pub(super) fn expect(&mut self, expr: &'a ast::Expr, ty: Type) -> Checking<Expr> {
        let value = self.expr(expr)?;
        self.convert(value, ty)
    }

    pub(super) fn condition(&mut self, expr: &'a ast::Expr) -> Checking<Expr> {
        self.expect(expr, Type::BOOL)
    }

    pub(super) fn guard(&mut self, guard: &'a Option<ast::Expr>) -> Checking<Option<Expr>> {
        guard.as_ref().map(|condition| self.condition(condition)).transpose()
    }

    pub(super) fn number(&mut self, expr: &'a ast::Expr) -> Checking<Expr> {
        self.expect(expr, Type::INT)
    }

    pub(super) fn region(&mut self, expr: &'a ast::Expr) -> Checking<Expr> {
        self.expect(expr, Type::Set(ANY_CELL))
    }

    pub(super) fn movers(&mut self, expr: &'a ast::Expr) -> Checking<Expr> {
        self.expect(expr, Type::Set(ANY_MOVER))
    }

    /// A set whose members are counted or visited.
    pub(super) fn collection(&mut self, expr: &'a ast::Expr) -> Checking<Expr> {
        if let ast::ExprKind::Name(span) = &expr.kind
            && let Some(Binding::InHand(_, party)) = self.binding(span.text()).cloned()
        {
            let name = span.text();
            let short: String = name.chars().take(1).collect();
            let message = format!("Here `{name}` is one {name}, the one in hand, and not all of them.");
            let help = format!(
                "Give the member a name of its own, and `{name}` stays the set: `{short}: {name}` in a rule, \
                 or `{short} in {name}:` after `all`, `some` or `no`."
            );
            let error = error("member-in-hand", message, span, "a set is needed here", help);
            return self.fail(error.with_label(&party, "this takes one in hand"));
        }
        Ok(At(&expr.span).set(self.expr(expr)?))
    }

    /// The tiles or kinds in `ty` don't matter.
    pub(super) fn convert(&mut self, value: Expr, ty: Type) -> Checking<Expr> {
        let span = value.span.clone();
        let at = At(&span);
        match (value.ty.sort(), ty) {
            (_, Type::Set(sort)) if is_empty_list(&value) => Ok(at.list(Vec::new(), narrowest(sort))),
            (Sort::Mover(_), Type::Set(Sort::Cell(_))) => Ok(at.unary(Unary::Cover, at.set(value))),
            (Sort::Mover(_), Type::One(Sort::Cell(_))) => Ok(at.unary(Unary::Anchor, self.single(value)?)),
            (sort, _) if widened(sort, ty.sort()).is_none() => self.fail(self.mismatch(&value, ty)),
            (_, Type::Set(_)) => Ok(at.set(value)),
            (_, Type::One(_)) => self.single(value),
        }
    }

    /// A set of one serves as its member.
    pub(super) fn single(&mut self, mut value: Expr) -> Checking<Expr> {
        let members = match &mut value.kind {
            _ if !value.ty.is_set() => return Ok(value),
            ExprKind::List(members) if members.len() == 1 => return Ok(members.remove(0)),
            ExprKind::List(members) if members.is_empty() => "has none",
            ExprKind::List(_) | ExprKind::Unary(Unary::Sides, _) => "has several",
            ExprKind::Range(least, most)
                if literal(least).zip(literal(most)).is_some_and(|(a, b)| a != b) =>
            {
                "is a range"
            }
            _ => return Ok(At(&value.span.clone()).unary(Unary::Only, value)),
        };
        let wanted = self.describe(Type::One(value.ty.sort()));
        let message = format!("This is a set, but {wanted} is needed here.");
        let help = format!(
            "Let the player pick one with `choose x in {0}`, or use each with `for x in {0}`.",
            brief(&value)
        );
        self.fail(error("not-single", message, &value.span, format!("this {members}"), help))
    }

    /// Whether it is the set of a kind that is declared to have exactly one mover.
    pub(super) fn is_lone(&self, value: &Expr) -> bool {
        match value.kind {
            ExprKind::Kinds(kinds) if kinds.0.is_power_of_two() => {
                let declared = self.kind_declaration(kinds.0.trailing_zeros() as usize);
                !declared.plural && declared.count.is_none()
            }
            ExprKind::Local(local) => self.lone_locals.contains(&local),
            _ => false,
        }
    }

    /// Whether movers of this type may cover several cells.
    pub(super) fn may_be_large(&self, ty: Type) -> bool {
        ty.kinds().ids(self.rules.kinds.len()).any(|kind| *self.rules.kinds[kind].size.end() > 1)
    }

    /// Cells as they are, and movers as the cells they cover: a single cell if there can only be one.
    pub(super) fn footprint(&mut self, value: Expr) -> Checking<Expr> {
        let is_single = (!value.ty.is_set() || self.is_lone(&value)) && !self.may_be_large(value.ty);
        self.convert(value, if is_single { Type::One(ANY_CELL) } else { Type::Set(ANY_CELL) })
    }

    /// Two values as one sort. They come back as sets if either was one, or if `as_sets`.
    pub(super) fn unify(&mut self, left: Expr, right: Expr, as_sets: bool) -> Checking<(Expr, Expr)> {
        let (a, b) = (left.ty, right.ty);
        let sort = match widened(a.sort(), b.sort()) {
            _ if is_empty_list(&left) => b.sort(),
            _ if is_empty_list(&right) => a.sort(),
            Some(sort) => sort,
            None if is_place(a) && is_place(b) => ANY_CELL,
            None => {
                let error = self.mismatch(&right, Type::One(a.sort()));
                return self
                    .fail(error.with_label(&left.span, format!("because this is {}", self.describe(a))));
            }
        };
        let covers = matches!(sort, Sort::Cell(_)) && (self.may_be_large(a) || self.may_be_large(b));
        let ty =
            if as_sets || covers || a.is_set() || b.is_set() { Type::Set(sort) } else { Type::One(sort) };
        Ok((self.convert(left, ty)?, self.convert(right, ty)?))
    }

    pub(super) fn describe(&self, ty: Type) -> String {
        let (one, many) = match ty.sort() {
            Sort::Int => ("a number", "numbers"),
            Sort::Bool => ("a condition", "truth values"),
            Sort::Direction => ("a direction", "directions"),
            Sort::Cell(_) => ("a cell", "cells"),
            Sort::Mover(_) => ("a mover", "movers"),
            Sort::Enum(id) => {
                let name = &self.rules.enums[id].name;
                return if ty.is_set() { format!("a set of `{name}`") } else { format!("a `{name}`") };
            }
        };
        if ty.is_set() { format!("a set of {many}") } else { one.into() }
    }

    /// What a value is, as its author would say.
    pub(super) fn describe_value(&self, value: &Expr) -> String {
        match value.kind {
            ExprKind::Tiles(tiles) if tiles.0.is_power_of_two() => "a tile".into(),
            ExprKind::Faces(_) => "a tile".into(),
            _ if self.is_lone(value) => "a mover".into(),
            _ => self.describe(value.ty),
        }
    }

    pub(super) fn mismatch(&self, value: &Expr, wanted: Type) -> Diagnostic {
        let found = self.describe_value(value);
        let needed = self.describe(Type::One(wanted.sort()));
        let message = format!("`{}` is {found}, but {needed} is needed here.", brief(value));
        error("wrong-type", message, &value.span, format!("expected {needed}"), self.remedy(value, wanted))
    }

    fn remedy(&self, value: &Expr, wanted: Type) -> String {
        let text = brief(value);
        match (value.ty.sort(), wanted.sort()) {
            (Sort::Cell(_), Sort::Mover(_)) if self.describe_value(value) == "a tile" => format!(
                "Tiles stay where they are. Declare `{text}` with `mover` or `movers` if it should move, \
                 or change its cells with `paint`."
            ),
            (Sort::Cell(_), Sort::Mover(_)) => format!(
                "A cell is changed with `paint {text} as {}`, and `mover[{text}]` gives the movers that stand on it.",
                self.rules.tiles.first().map_or("floor", |ground| &ground.name)
            ),
            (Sort::Cell(_) | Sort::Mover(_), Sort::Bool) => {
                format!("Say what should hold of it, as in `{text} at goal`, `some {text}` or `no {text}`.")
            }
            (Sort::Int, Sort::Bool) => format!("Compare it with something, as in `{text} > 0`."),
            (_, Sort::Bool) => format!("Compare it with something, as in `{text} == ...`."),
            (Sort::Bool, Sort::Int) => format!("Write `(if {text} then 1 else 0)`."),
            (_, Sort::Int) if value.ty.is_set() => format!("`count({text})` says how many there are."),
            (Sort::Cell(_) | Sort::Mover(_) | Sort::Direction, Sort::Int) => {
                "Its `.row` and `.col` are numbers.".into()
            }
            (Sort::Cell(_) | Sort::Mover(_), Sort::Direction) => {
                "Give a direction such as `up`. `b - a` is the whole way from `a` to `b`, and one step of it is \
                 `sign((b - a).col) * right` or `sign((b - a).row) * down`."
                    .into()
            }
            (Sort::Int, Sort::Direction) => format!("Multiply a direction by it, as in `{text} * right`."),
            (Sort::Int, Sort::Cell(_)) => {
                match literal(value).and_then(|n| self.glyphs.get(&Glyph::Number(n))) {
                    Some((Piece::Face(face), _)) => {
                        let tile = self.rules.faces[*face as usize].tile;
                        format!(
                            "Here a number is not a glyph. Write its tile's name, `{}`.",
                            self.rules.tiles[tile].name
                        )
                    }
                    _ => "Write `cell(row, col)` for a cell, or a glyph in single quotes.".into(),
                }
            }
            (Sort::Direction, Sort::Cell(_)) => {
                format!("Add it to a cell or a mover, as in `player + {text}`.")
            }
            (_, Sort::Enum(id)) => format!("Write {}.", super::listed(&self.rules.enums[id].members, "or")),
            _ => format!("Write {} here.", self.describe(Type::One(wanted.sort()))),
        }
    }
}

fn narrowest(sort: Sort) -> Sort {
    match sort {
        Sort::Cell(_) => Sort::Cell(IdSet::NONE),
        Sort::Mover(_) => Sort::Mover(IdSet::NONE),
        other => other,
    }
}

/// Its text, if that is short enough to quote in a sentence.
pub(super) fn brief(value: &Expr) -> &str {
    let text = value.span.text();
    if text.len() > 60 || text.contains('\n') { "..." } else { text }
}
