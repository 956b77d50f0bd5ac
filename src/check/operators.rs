//! What each operator means for the types of its operands.

use super::build::{ANY_CELL, At};
use super::convert::{brief, is_empty_list, is_mover, is_place};
use super::{Checker, Checking, error};
use crate::rules::{Binary, Expr, ExprKind, SetOp, Sort, Type, Unary};
use crate::syntax::ast::Operator;

impl Checker<'_> {
    pub(super) fn operate(&mut self, operator: Operator, left: Expr, right: Expr, at: At) -> Checking<Expr> {
        use Operator::*;
        match operator {
            And => self.both(left, right, Type::BOOL).map(|(left, right)| at.and(left, right)),
            Or => self.both(left, right, Type::BOOL).map(|(left, right)| at.or(left, right)),
            Equal => self.equal(left, right, at),
            NotEqual => self.equal(left, right, at).map(|equal| at.not(equal)),
            Less => self.order(Binary::Less, left, right, at),
            LessOrEqual => self.order(Binary::LessOrEqual, left, right, at),
            Greater => self.order(Binary::Less, right, left, at),
            GreaterOrEqual => self.order(Binary::LessOrEqual, right, left, at),
            In => self.contained(Binary::Within, left, right, at),
            At | Touches => {
                let op = if operator == At { Binary::Within } else { Binary::Overlaps };
                let (left, right) = (self.cells(left), self.cells(right));
                self.contained(op, left?, right?, at)
            }
            Range => {
                let (least, most) = self.both(left, right, Type::INT)?;
                Ok(at.expr(ExprKind::Range(Box::new(least), Box::new(most)), Type::Set(Sort::Int)))
            }
            Union => self.set_operation(SetOp::Union, left, right, at),
            Without => self.set_operation(SetOp::Difference, left, right, at),
            Intersection => self.set_operation(SetOp::Intersection, left, right, at),
            Add => self.sum(Binary::Add, left, right, at),
            Subtract => self.sum(Binary::Subtract, left, right, at),
            Multiply => self.product(left, right, at),
            Divide | Modulo => {
                let (left, right) = self.both(left, right, Type::INT)?;
                Ok(at.binary(if operator == Divide { Binary::Divide } else { Binary::Modulo }, left, right))
            }
        }
    }

    pub(super) fn both(&mut self, left: Expr, right: Expr, ty: Type) -> Checking<(Expr, Expr)> {
        let (left, right) = (self.convert(left, ty), self.convert(right, ty));
        Ok((left?, right?))
    }

    /// A single cell as it is, and anything else as a set of cells, which a mover that is gone leaves empty.
    fn cells(&mut self, value: Expr) -> Checking<Expr> {
        if let Type::One(Sort::Cell(_)) = value.ty {
            Ok(value)
        } else {
            self.convert(value, Type::Set(ANY_CELL))
        }
    }

    fn equal(&mut self, left: Expr, right: Expr, at: At) -> Checking<Expr> {
        if is_empty_list(&left) || is_empty_list(&right) {
            let other = if is_empty_list(&left) { right } else { left };
            return Ok(at.not(at.unary(Unary::Any, at.set(other))));
        }
        let is_mixed = is_mover(left.ty) != is_mover(right.ty);
        let (left, right) = self.unify(left, right, is_mixed)?;
        if !left.ty.is_set() {
            return Ok(at.binary(Binary::Equal, left, right));
        }
        // Two sets of movers that are all gone are not equal, since a mover that is gone equals nothing.
        let needs_members = is_mover(left.ty);
        Ok(self.share(left, |this, left| {
            this.share(right, |_, right| {
                let inside = |a: &Expr, b: &Expr| match needs_members {
                    true => at.binary(Binary::Within, a.clone(), b.clone()),
                    false => {
                        at.not(at.unary(Unary::Any, at.combine(SetOp::Difference, a.clone(), b.clone())))
                    }
                };
                at.and(inside(&left, &right), inside(&right, &left))
            })
        }))
    }

    fn order(&mut self, op: Binary, left: Expr, right: Expr, at: At) -> Checking<Expr> {
        let sort = [left.ty.sort(), right.ty.sort()].into_iter().find(|sort| matches!(sort, Sort::Enum(_)));
        let (left, right) = self.both(left, right, Type::One(sort.unwrap_or(Sort::Int)))?;
        Ok(at.binary(op, left, right))
    }

    /// `op` is what to ask if the left is a set.
    fn contained(&mut self, op: Binary, left: Expr, right: Expr, at: At) -> Checking<Expr> {
        let are_single = (!left.ty.is_set(), !right.ty.is_set());
        let (was_mover, span) = (is_mover(left.ty), left.span.clone());
        if are_single == (true, true) && was_mover == is_mover(right.ty) {
            return self.equal(left, right, at);
        }
        let (left, right) = self.unify(left, right, true)?;
        if !are_single.0 || was_mover != is_mover(left.ty) {
            return Ok(at.binary(op, left, right));
        }
        let member = Expr { span, ..self.single(left)? };
        Ok(at.binary(Binary::Member, member, right))
    }

    fn set_operation(&mut self, op: SetOp, left: Expr, right: Expr, at: At) -> Checking<Expr> {
        if left.ty == Type::BOOL && right.ty == Type::BOOL && op != SetOp::Difference {
            let (sign, word) = if op == SetOp::Union { ("|", "or") } else { ("&", "and") };
            let message = format!("`{sign}` combines sets, and these are conditions.");
            return self.fail(error(
                "wrong-type",
                message,
                at.0,
                "two conditions",
                format!("Write `{word}`."),
            ));
        }
        let (left, right) = self.unify(left, right, true)?;
        Ok(at.combine(op, left, right))
    }

    pub(super) fn negate(&mut self, operand: Expr, at: At) -> Checking<Expr> {
        match operand.ty.sort() {
            Sort::Direction => Ok(self.map(operand, |_, way| at.unary(Unary::Negate, way))),
            _ => Ok(at.unary(Unary::Negate, self.convert(operand, Type::INT)?)),
        }
    }

    /// `op` on two values, or on every pair if either is a set.
    fn pairwise(&mut self, op: Binary, left: Expr, right: Expr, at: At) -> Expr {
        match (left.ty.is_set(), right.ty.is_set()) {
            (false, false) => self.within_floor(op, left, right, at),
            (true, _) => self
                .share(right, |this, right| this.map(left, |this, left| this.pairwise(op, left, right, at))),
            (false, true) => self.share(left, |this, left| {
                this.map(right, |this, right| this.within_floor(op, left, right, at))
            }),
        }
    }

    fn sum(&mut self, op: Binary, left: Expr, right: Expr, at: At) -> Checking<Expr> {
        let adds = op == Binary::Add;
        match (left.ty.sort(), right.ty.sort()) {
            (Sort::Direction, Sort::Direction) => Ok(self.pairwise(op, left, right, at)),
            (_, Sort::Direction) if is_place(left.ty) => {
                let way = if adds { right } else { self.negate(right, at)? };
                let cells = self.footprint(left)?;
                Ok(self.pairwise(Binary::Shift, cells, way, at))
            }
            (Sort::Direction, _) if adds && is_place(right.ty) => self.sum(op, right, left, at),
            _ if !adds && is_place(left.ty) && is_place(right.ty) && !is_surely_many(&left) => {
                self.part_floors();
                let (to, from) = self.both(left, right, Type::One(ANY_CELL))?;
                Ok(self.share(to, |this, to| {
                    this.share(from, |_, from| super::geometry::between(&from, &to, at))
                }))
            }
            (Sort::Int, Sort::Int) if !left.ty.is_set() && !right.ty.is_set() => {
                Ok(at.binary(op, left, right))
            }
            _ => {
                let (a, b) = (brief(&left), brief(&right));
                let help = match (left.ty.sort(), right.ty.sort()) {
                    (Sort::Cell(_) | Sort::Mover(_), Sort::Int) => {
                        format!("Say which way, as in `{a} + {b} * right`.")
                    }
                    _ if left.ty.is_set() || is_place(left.ty) && is_place(right.ty) => {
                        format!("For sets, write `{a} {} {b}`.", if adds { "|" } else { "without" })
                    }
                    (Sort::Bool, _) | (_, Sort::Bool) => {
                        "Turn a condition into a number with `(if c then 1 else 0)`.".into()
                    }
                    _ => "Numbers add to numbers, and directions to directions, cells and movers.".into(),
                };
                let message = if adds { "These can't be added." } else { "These can't be subtracted." };
                let error = error("wrong-type", message, &left.span, self.describe_value(&left), help);
                self.fail(error.with_label(&right.span, self.describe_value(&right)))
            }
        }
    }

    fn product(&mut self, left: Expr, right: Expr, at: At) -> Checking<Expr> {
        match (left.ty.sort(), right.ty.sort()) {
            (Sort::Int, Sort::Direction) => Ok(self.pairwise(Binary::Multiply, left, right, at)),
            (Sort::Direction, Sort::Int) => Ok(self.pairwise(Binary::Multiply, right, left, at)),
            _ => self
                .both(left, right, Type::INT)
                .map(|(left, right)| at.binary(Binary::Multiply, left, right)),
        }
    }
}

/// Whether a set is the ground, or a union, so that `set - other` is a slip for `without`.
fn is_surely_many(set: &Expr) -> bool {
    matches!(set.kind, ExprKind::Tiles(tiles) if tiles.has(0) || !tiles.0.is_power_of_two())
        || matches!(set.kind, ExprKind::Combine(SetOp::Union, ..) | ExprKind::Unary(Unary::Neighbours, _))
}
