//! Expressions that give a single value: their operands, each worked out where it is reached.

use super::sets::FLOODS;
use super::{PartialEvaluator, Single};
use crate::compile::semantics::*;
use crate::diagnostic::Span;
use crate::ir::{FALSE, ValueId};
use crate::rules::{Binary, Expr, ExprKind, Sort, Type, Unary, VariableId};
use crate::world::{Cause, apply_binary};

impl PartialEvaluator<'_, '_> {
    /// Of an expression that is no leaf.
    pub fn compound(&mut self, expr: &Expr) -> Single {
        let (world, span) = (self.cx.world, &expr.span);
        let value = match &expr.kind {
            _ if self.is_dead() => FALSE,
            _ if let Some(value) = self.constant(expr) => self.literal(value.members()[0]),
            ExprKind::Number(id) => self.literal(world.numbers[*id]),
            ExprKind::Constant(id) => self.literal(world.constants[*id].members()[0]),
            ExprKind::Variable(id, owner) => self.variable(*id, owner.as_deref(), span),
            ExprKind::Entry(table, at) => {
                let at = self.scalar(at);
                self.entry_of(*table, at, span)
            }
            ExprKind::Heading => self.heading(),
            ExprKind::FaceValue(tiles, cell) => {
                let cell = self.scalar(cell);
                self.face_value(*tiles, cell, span)
            }
            ExprKind::Unary(Unary::Any, set) => return self.has_any(set).into(),
            ExprKind::Unary(op, set) if set.ty.is_set() => {
                let members = self.members(set);
                return self.of_members(*op, members, set.ty.sort(), span);
            }
            ExprKind::Unary(op, operand) => {
                let one = self.one(operand);
                self.unary(*op, one, operand.ty == Type::DIRECTION, span)
            }
            ExprKind::Binary(Binary::Nth, set, at) => {
                let (members, at) = (self.members(set), self.scalar(at));
                let member = self.nth(members, set.ty.sort(), at);
                return self.found(member, span, Cause::NoSuchMember);
            }
            ExprKind::Binary(op, a, b) => self.of_two(*op, expr, a, b),
            ExprKind::And(a, b) => {
                let a = self.scalar(a);
                let b = self.under(a, |s| s.scalar(b));
                self.and(a, b)
            }
            ExprKind::Or(a, b) => {
                let a = self.scalar(a);
                let unsettled = self.not(a);
                let b = self.under(unsettled, |s| s.scalar(b));
                self.or(a, b)
            }
            ExprKind::If(condition, then, otherwise) => {
                let (condition, a, b) = self.both(condition, then, otherwise, Self::one);
                return self.either(condition, &a, &b);
            }
            ExprKind::Let(local, value, body) => {
                self.define(*local, value, Lifetime::Expression);
                return self.one(body);
            }
            ExprKind::Sum(local, set, body) => {
                let members = self.members(set);
                self.sum(*local, members, span, |s| s.scalar(body))
            }
            ExprKind::Shows(picture, corner) => {
                let corner = self.scalar(corner);
                self.shows(*picture, corner)
            }
            ExprKind::Flood(..) => {
                self.give_up(FLOODS);
                FALSE
            }
            _ => unreachable!("only `answer` reads a measure, and a set has the type of a set"),
        };
        self.resolve(value).into()
    }

    /// As it is kept.
    pub fn variable(&mut self, id: VariableId, owner: Option<&Expr>, span: &Span) -> ValueId {
        let owner = owner.map_or(FALSE.into(), |owner| self.one(owner));
        self.read(id, &owner, span)
    }

    /// A condition, and the two sides of an `if`, each worked out where it is taken.
    pub fn both<T: Default>(
        &mut self,
        condition: &Expr,
        then: &Expr,
        otherwise: &Expr,
        work_out: impl Fn(&mut Self, &Expr) -> T,
    ) -> (ValueId, T, T) {
        let condition = self.scalar(condition);
        let opposite = self.not(condition);
        (
            condition,
            self.under(condition, |s| work_out(s, then)),
            self.under(opposite, |s| work_out(s, otherwise)),
        )
    }

    fn of_two(&mut self, op: Binary, whole: &Expr, a: &Expr, b: &Expr) -> ValueId {
        match op {
            Binary::Member => {
                let member = self.one(a);
                self.has(b, &member)
            }
            Binary::Within | Binary::Overlaps => self.compare_sets(op, a, b),
            Binary::Equal if matches!(a.ty.sort(), Sort::Mover(_)) => {
                let (a, b) = (self.one(a), self.one(b));
                self.are_one_mover(&a, &b)
            }
            _ => {
                let (a, b, board) = (self.scalar(a), self.scalar(b), &self.cx.world.board);
                let known = self.b.as_constant(a).zip(self.b.as_constant(b));
                match known.and_then(|(a, b)| apply_binary(board, op, whole.ty.sort(), a, b)) {
                    Some(Ok(value)) => self.literal(value),
                    _ => self.binary(op, [a, b], whole.ty == Type::DIRECTION, &whole.span),
                }
            }
        }
    }
}
