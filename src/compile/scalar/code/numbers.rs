//! Expressions that give a single value.

use super::{Compiler, Node, Number};
use crate::compile::scalar::Run;
use crate::compile::semantics::*;
use crate::diagnostic::Span;
use crate::rules::{Binary, Expr, ExprKind, KindSet, LocalId, Owner, Sort, Type, Unary, VariableId};
use crate::world::{Cause, MoverId};

fn closure(work_out: impl Fn(&mut Run) -> i64 + Send + Sync + 'static) -> Number {
    Number::Closure(Box::new(work_out))
}

/// Makes a closure of its own for each of some operations, in which the operation is a constant.
macro_rules! specialised {
    ($op:ident: $Op:ident::{$($name:ident),*} => $closure:expr) => {
        match $op {
            $($Op::$name => {
                let $op = || $Op::$name;
                $closure
            })*
            other => {
                let $op = move || other;
                $closure
            }
        }
    };
}

/// What a `Let` binds.
pub enum Definition {
    One(LocalId, Number),
    Set(LocalId, Node),
}

impl Definition {
    #[inline(always)]
    pub fn bind(&self, run: &mut Run) {
        match self {
            Self::One(local, value) => run.m.singles[*local] = value.of(run),
            Self::Set(local, set) => run.m.sets[*local] = set.list(run),
        }
    }
}

impl Compiler<'_> {
    pub fn number(&mut self, expr: &Expr) -> Number {
        let world = self.program.world;
        match expr.kind {
            ExprKind::Literal(number) => Number::Literal(number),
            ExprKind::Number(id) => Number::Literal(world.numbers[id]),
            ExprKind::Constant(id) => Number::Literal(world.constants[id].members()[0]),
            ExprKind::Local(local) => Number::Local(local),
            _ => self.operation(expr, expr.span.clone()),
        }
    }

    pub(super) fn definition(&mut self, local: LocalId, value: &Expr) -> Definition {
        if value.ty.is_set() {
            Definition::Set(local, self.set(value))
        } else {
            Definition::One(local, self.number(value))
        }
    }

    fn operation(&mut self, expr: &Expr, span: Span) -> Number {
        self.work += 1;
        match &expr.kind {
            ExprKind::Variable(id, owner) => self.variable(*id, owner.as_deref(), span),
            &ExprKind::Entry(table, ref at) => {
                let at = self.number(at);
                closure(move |run| {
                    let at = at.of(run);
                    run.entry_of(table, at, &span)
                })
            }
            ExprKind::Heading => closure(|run| run.heading()),
            &ExprKind::FaceValue(tiles, ref cell) => {
                let cell = self.number(cell);
                closure(move |run| {
                    let cell = cell.of(run);
                    run.face_value(tiles, cell, &span)
                })
            }
            ExprKind::Unary(op, set) if set.ty.is_set() => self.of_set(*op, set, span),
            &ExprKind::Unary(op, ref operand) => {
                let (is_direction, operand) = (operand.ty == Type::DIRECTION, self.number(operand));
                specialised!(op: Unary::{Not, Row, Col, Anchor, Abs, Sign} => closure(move |run| {
                    let one = operand.of(run);
                    run.unary(op(), one, is_direction, &span)
                }))
            }
            ExprKind::Binary(op, a, b) if b.ty.is_set() || a.ty.is_set() => self.with_set(*op, a, b, span),
            ExprKind::Binary(_, a, b) if matches!(a.ty.sort(), Sort::Mover(_)) => {
                let (a, b) = (self.number(a), self.number(b));
                closure(move |run| {
                    let (a, b) = (a.of(run), b.of(run));
                    run.are_one_mover(&a, &b)
                })
            }
            &ExprKind::Binary(op, ref a, ref b) => {
                let (a, b, is_direction) = (self.number(a), self.number(b), expr.ty == Type::DIRECTION);
                specialised!(op: Binary::{Equal, Less, LessOrEqual, Add, Subtract, Multiply, Shift} => {
                    closure(move |run| {
                        let operands = [a.of(run), b.of(run)];
                        run.binary(op(), operands, is_direction, &span)
                    })
                })
            }
            ExprKind::And(a, b) => {
                let (a, b) = (self.number(a), self.number(b));
                closure(move |run| if a.of(run) != 0 { b.of(run) } else { 0 })
            }
            ExprKind::Or(a, b) => {
                let (a, b) = (self.number(a), self.number(b));
                closure(move |run| if a.of(run) != 0 { 1 } else { b.of(run) })
            }
            ExprKind::If(condition, a, b) => {
                let (condition, a, b) = (self.number(condition), self.number(a), self.number(b));
                closure(move |run| if condition.of(run) != 0 { a.of(run) } else { b.of(run) })
            }
            ExprKind::Let(local, value, body) => {
                let (definition, body) = (self.definition(*local, value), self.number(body));
                closure(move |run| {
                    definition.bind(run);
                    body.of(run)
                })
            }
            &ExprKind::Sum(local, ref set, ref term) => {
                let (set, (term, work)) = (self.set(set), self.measured(|s| s.number(term)));
                closure(move |run| {
                    let members = set.list(run);
                    run.sum(local, members, &span, |run| {
                        run.meter.work += work;
                        term.of(run)
                    })
                })
            }
            &ExprKind::Shows(picture, ref corner) => {
                let corner = self.number(corner);
                closure(move |run| {
                    let corner = corner.of(run);
                    run.shows(picture, corner)
                })
            }
            ExprKind::Flood(_, sets) => {
                let sets = sets.each_ref().map(|set| self.set(set));
                closure(move |run| {
                    let steps = run.flood(&sets, false).1.map(|(_, steps)| steps);
                    run.found(steps.into(), &span, Cause::NoWay)
                })
            }
            _ => unreachable!("only `answer` reads a measure, and a set has the type of a set"),
        }
    }

    /// As it is kept.
    pub(super) fn variable(&mut self, id: VariableId, owner: Option<&Expr>, span: Span) -> Number {
        let Some(owner) = owner.map(|owner| self.number(owner)) else {
            return closure(move |run| run.m.state.globals[id]);
        };
        let Owner::Movers(kinds) = self.program.rules.variables[id].owner else {
            return closure(move |run| {
                let cell = owner.of(run);
                run.read(id, &cell, &span)
            });
        };
        match owner {
            // With no call in it, the usual read needs no frame.
            Number::Local(local) => closure(move |run| run.field_of(run.m.singles[local], kinds, id, &span)),
            _ => closure(move |run| {
                let who = owner.of(run);
                run.field_of(who, kinds, id, &span)
            }),
        }
    }

    fn of_set(&mut self, op: Unary, set: &Expr, span: Span) -> Number {
        let sort = set.ty.sort();
        if let (Unary::First | Unary::Last, Sort::Int, ExprKind::Gather(local, members, body)) =
            (op, sort, &set.kind)
            && let Some(only) = body.only_member()
            && self.binders[*local].inputs.is_none()
        {
            return self.extreme(op == Unary::Last, *local, members, only, span);
        }
        let set = self.set(set);
        if op == Unary::Any {
            return closure(move |run| set.has_members(run).into());
        }
        specialised!(op: Unary::{Count, First} => closure(move |run| {
            let members = set.list(run);
            run.of_members(op(), members, sort, &span)
        }))
    }

    /// The least or the greatest of a number over some members, with no list of the numbers.
    fn extreme(&mut self, is_greatest: bool, local: LocalId, set: &Expr, each: &Expr, span: Span) -> Number {
        let (set, (each, work)) = (self.set(set), self.measured(|s| s.number(each)));
        closure(move |run| {
            let (members, mut best) = (set.list(run), None);
            run.any_passes(members, |run, member| {
                let number = run.for_one(local, member, work, |run| each.of(run));
                let earlier = best.unwrap_or(number);
                best = Some(if is_greatest { number.max(earlier) } else { number.min(earlier) });
                false
            });
            run.found(best.into(), &span, Cause::NoSuchMember)
        })
    }

    fn with_set(&mut self, op: Binary, a: &Expr, b: &Expr, span: Span) -> Number {
        match op {
            Binary::Member => {
                let (candidate, set) = (self.number(a), self.set(b));
                closure(move |run| {
                    let candidate = candidate.of(run);
                    set.has(run, candidate).into()
                })
            }
            Binary::Nth => {
                let (sort, set, at) = (a.ty.sort(), self.set(a), self.number(b));
                closure(move |run| {
                    let (members, at) = (set.list(run), at.of(run));
                    let member = run.nth(members, sort, at);
                    run.found(member, &span, Cause::NoSuchMember)
                })
            }
            _ => {
                let (a, b) = (self.set(a), self.set(b));
                closure(move |run| {
                    let members = a.list(run);
                    if let Some(only) = members.sole() {
                        return b.has(run, only).into();
                    }
                    let shared = b.within(run, members);
                    let is_enough =
                        |run: &mut Run| op == Binary::Overlaps || run.sift(members, shared, false).is_empty();
                    (!shared.is_empty() && is_enough(run)).into()
                })
            }
        }
    }
}

impl Run<'_> {
    /// Of a variable that some kinds have.
    #[inline(always)]
    fn field_of(&mut self, who: i64, kinds: KindSet, id: VariableId, span: &Span) -> i64 {
        if self.is_present_of(who, kinds) {
            self.m.state.field(who as MoverId, id)
        } else {
            self.read_lacking(id, who, span)
        }
    }

    #[cold]
    #[inline(never)]
    fn read_lacking(&mut self, id: VariableId, who: i64, span: &Span) -> i64 {
        self.read(id, &who, span)
    }
}
