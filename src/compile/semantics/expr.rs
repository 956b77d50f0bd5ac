//! Expressions that give a single value.

use super::{Backend, Guarded, Lifetime};
use crate::diagnostic::Span;
use crate::ir::{Op, Range};
use crate::rules::{Binary, Expr, ExprKind, LocalId, Offset, Owner, Sort, TileSet, Type, Unary, VariableId};
use crate::world::{Cause, EDGE, apply_binary};

impl<'r, B: Backend<'r>> Expressions<'r> for B {}

pub trait Expressions<'r>: Backend<'r> {
    #[inline]
    fn scalar(&mut self, expr: &Expr) -> Self::Value {
        Self::number(&self.one(expr))
    }

    /// Most operands are leaves, which are worth no call.
    #[inline(always)]
    fn one(&mut self, expr: &Expr) -> Self::Single {
        match expr.kind {
            ExprKind::Literal(number) => self.literal(number).into(),
            ExprKind::Local(local) => self.local(local),
            ExprKind::Variable(id, ref owner) => self.variable(expr, id, owner.as_deref()).into(),
            _ => self.compound(expr),
        }
    }

    fn variable(&mut self, expr: &Expr, id: VariableId, owner: Option<&Expr>) -> Self::Value {
        let value = match self.folded(expr) {
            _ if self.is_dead() => Self::FALSE,
            Some(number) => self.literal(number),
            None => return self.unfolded(expr, id, owner),
        };
        self.resolve(value)
    }

    /// Kept apart, so that the usual read needs no frame.
    #[inline(never)]
    fn unfolded(&mut self, expr: &Expr, id: VariableId, owner: Option<&Expr>) -> Self::Value {
        let value = self.read(id, owner, &expr.span);
        self.resolve(value)
    }

    fn compound(&mut self, expr: &Expr) -> Self::Single {
        let (world, span) = (self.world(), &expr.span);
        let value = match &expr.kind {
            _ if self.is_dead() => Self::FALSE,
            _ if let Some(number) = self.folded(expr) => self.literal(number),
            ExprKind::Number(id) => self.literal(world.numbers[*id]),
            ExprKind::Constant(id) => self.literal(world.constants[*id].members()[0]),
            ExprKind::Entry(table, at) => {
                let (table, at) = (world.lists.table(*table), self.scalar(at));
                let is_there = self.is_within(at, Range::new(0, (table.len() as i64 - 1).max(0)));
                self.fault_unless(
                    if table.is_empty() { Self::FALSE } else { is_there },
                    span,
                    Cause::NoSuchMember,
                );
                self.entry(table, at)
            }
            ExprKind::Heading => self.heading(),
            ExprKind::FaceValue(tiles, cell) => self.face_value(*tiles, cell, span),
            ExprKind::Unary(op, set) if set.ty.is_set() => return self.of_set(*op, set, span),
            ExprKind::Unary(op, operand) => self.unary(*op, operand, span),
            ExprKind::Binary(Binary::Nth, set, at) => {
                let members = self.members(set);
                let at = self.scalar(at);
                let found = self.nth(members, set.ty.sort(), at);
                self.fault_unless(found.when, span, Cause::NoSuchMember);
                return found.one;
            }
            ExprKind::Binary(op, a, b) => self.binary(*op, expr, a, b),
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
            ExprKind::Sum(local, set, body) => self.sum(*local, set, body, span),
            ExprKind::Shows(picture, corner) => {
                let corner = self.scalar(corner);
                self.shows(*picture, corner)
            }
            ExprKind::Flood(_, sets) => {
                let steps = self.distance(sets);
                self.fault_unless(steps.when, span, Cause::NoWay);
                Self::number(&steps.one)
            }
            _ => unreachable!("only `answer` reads a measure, and a set has the type of a set"),
        };
        self.resolve(value).into()
    }

    /// A set with no member twice.
    #[inline]
    fn members(&mut self, set: &Expr) -> Self::Set {
        let items = self.items(set);
        self.distinct(items)
    }

    /// A condition, and the two sides of an `if`, each worked out where it is taken.
    #[inline]
    fn both<T: Default>(
        &mut self,
        condition: &Expr,
        then: &Expr,
        otherwise: &Expr,
        work_out: impl Fn(&mut Self, &Expr) -> T,
    ) -> (Self::Value, T, T) {
        let condition = self.scalar(condition);
        let opposite = self.not(condition);
        (
            condition,
            self.under(condition, |s| work_out(s, then)),
            self.under(opposite, |s| work_out(s, otherwise)),
        )
    }

    #[inline(never)]
    fn define(&mut self, local: LocalId, value: &Expr, lifetime: Lifetime) {
        if value.ty.is_set() {
            let set = self.items(value);
            self.bind_set(local, set, lifetime);
        } else {
            let one = self.one(value);
            self.bind(local, one, lifetime);
        }
    }

    /// Works out an expression with a local bound to a member, where it is one.
    #[inline]
    fn for_member<T: Default>(
        &mut self,
        local: LocalId,
        member: &Guarded<Self::Value, Self::Single>,
        body: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.bind(local, member.one.clone(), Lifetime::Expression);
        self.under(member.when, body)
    }

    #[inline]
    fn require_cell(&mut self, cell: Self::Value, span: &Span) {
        let is_edge = self.with(Op::Eq, cell, EDGE);
        self.fault_if(is_edge, span, Cause::Edge);
    }

    #[inline]
    fn require_tile(&mut self, cell: Self::Value, tiles: TileSet, span: &Span) {
        self.require_cell(cell, span);
        let world = self.world();
        let fits = self.of_face(cell, |face| world.is_of(face, tiles).into());
        self.fault_unless(fits, span, Cause::NoSuchField);
    }

    #[inline]
    fn require_present(&mut self, who: &Self::Single, span: &Span) {
        let present = self.is_present(who);
        self.fault_unless(present, span, Cause::Gone);
    }

    /// Faults unless a cell or a mover has a variable.
    #[inline(always)]
    fn require_owner(&mut self, id: VariableId, owner: &Self::Single, span: &Span) {
        match self.rules().variables[id].owner {
            Owner::Global => {}
            Owner::Cells(tiles) => self.require_tile(Self::number(owner), tiles, span),
            Owner::Movers(kinds) => {
                self.require_present(owner, span);
                let has_it = self.is_of(owner, kinds);
                self.fault_unless(has_it, span, Cause::NoSuchField);
            }
        }
    }

    /// A variable as it is kept.
    #[inline(always)]
    fn read(&mut self, id: VariableId, owner: Option<&Expr>, span: &Span) -> Self::Value {
        let owner = match owner {
            Some(owner) => self.one(owner),
            None => Self::FALSE.into(),
        };
        self.require_owner(id, &owner, span);
        self.load(id, &owner)
    }

    #[inline(never)]
    fn face_value(&mut self, tiles: TileSet, cell: &Expr, span: &Span) -> Self::Value {
        let (world, rules, cell) = (self.world(), self.rules(), self.scalar(cell));
        self.require_tile(cell, tiles, span);
        // Other faces have faulted. Giving them a value of these tiles keeps the range tight.
        let typical = tiles.ids(rules.tiles.len()).next().map_or(0, |tile| *rules.tiles[tile].faces.start());
        self.of_face(cell, |face| {
            rules.faces[if world.is_of(face, tiles) { face } else { typical } as usize].value
        })
    }

    fn abs(&mut self, value: Self::Value) -> Self::Value {
        let opposite = self.apply(Op::Sub, Self::FALSE, value);
        let larger = self.apply(Op::Max, value, opposite);
        self.narrow(larger, Range::NATURAL)
    }

    /// An operand of an operation on bits.
    fn within(&mut self, value: Self::Value, range: Range, span: &Span) -> Self::Value {
        let fits = self.is_within(value, range);
        self.fault_unless(fits, span, Cause::Bits);
        self.narrow(value, range)
    }

    /// Exact arithmetic.
    #[inline]
    fn checked(&mut self, op: Op, a: Self::Value, b: Self::Value, span: &Span) -> Self::Value {
        let test = match op {
            Op::Add => Op::AddOverflows,
            Op::Sub => Op::SubOverflows,
            _ => Op::MulOverflows,
        };
        let overflows = self.apply(test, a, b);
        self.fault_if(overflows, span, Cause::Overflow);
        self.apply(op, a, b)
    }

    #[inline(always)]
    fn unary(&mut self, op: Unary, operand: &Expr, span: &Span) -> Self::Value {
        let (one, is_direction) = (self.one(operand), operand.ty.sort() == Sort::Direction);
        let value = Self::number(&one);
        match op {
            Unary::Not => self.not(value),
            Unary::Negate => self.checked(Op::Sub, Self::FALSE, value, span),
            Unary::Abs => {
                self.checked(Op::Sub, Self::FALSE, value, span);
                self.abs(value)
            }
            Unary::Sign => {
                let at_most_one = self.with(Op::Min, value, 1);
                self.with(Op::Max, at_most_one, -1)
            }
            Unary::PowerOfTwo => {
                let position = self.within(value, Range::new(0, 62), span);
                self.apply(Op::Shl, Self::TRUE, position)
            }
            Unary::Ones => {
                let bits = self.within(value, Range::NATURAL, span);
                self.apply(Op::Ones, bits, bits)
            }
            Unary::Row if is_direction => self.rows_cols(value).0,
            Unary::Col if is_direction => self.rows_cols(value).1,
            Unary::Row | Unary::Col | Unary::Index => {
                self.require_cell(value, span);
                match (op, self.row_col(value)) {
                    (Unary::Row, (row, _)) => row,
                    (Unary::Col, (_, col)) => col,
                    (_, (row, col)) => {
                        let row_start = self.with(Op::Mul, row, self.world().board.cols as i64);
                        self.apply(Op::Add, row_start, col)
                    }
                }
            }
            Unary::Moved => self.has_moved(&one),
            _ => {
                self.require_present(&one, span);
                self.measure(op, &one)
            }
        }
    }

    #[inline(never)]
    fn of_set(&mut self, op: Unary, set: &Expr, span: &Span) -> Self::Single {
        if op == Unary::Any {
            return self.has_any(set).into();
        }
        let members = self.members(set);
        match op {
            Unary::Count => self.count(&members).into(),
            Unary::Only => {
                let count = self.count(&members);
                let is_single = self.with(Op::Eq, count, 1);
                self.fault_unless(is_single, span, Cause::NotExactlyOne);
                self.only(&members)
            }
            _ => {
                let end = self.end_of(members, set.ty.sort(), op == Unary::Last);
                self.fault_unless(end.when, span, Cause::NoSuchMember);
                end.one
            }
        }
    }

    #[inline(always)]
    fn binary(&mut self, op: Binary, whole: &Expr, a: &Expr, b: &Expr) -> Self::Value {
        match op {
            Binary::Member => {
                let member = self.one(a);
                self.has(b, &member)
            }
            Binary::Within | Binary::Overlaps => self.compare_sets(op, a, b),
            Binary::Equal if matches!(a.ty.sort(), Sort::Mover(_)) => {
                let (a, b) = (self.one(a), self.one(b));
                let (same, present) = (self.is_same(&a, &b), self.is_present(&a));
                self.and(same, present)
            }
            _ => {
                let (a, b) = (self.scalar(a), self.scalar(b));
                match op {
                    Binary::Min => self.apply(Op::Min, a, b),
                    Binary::Max => self.apply(Op::Max, a, b),
                    Binary::Equal => self.apply(Op::Eq, a, b),
                    Binary::Less => self.apply(Op::Lt, a, b),
                    Binary::LessOrEqual => {
                        let greater = self.apply(Op::Lt, b, a);
                        self.not(greater)
                    }
                    Binary::Add if whole.ty == Type::INT => self.checked(Op::Add, a, b, &whole.span),
                    Binary::Subtract if whole.ty == Type::INT => self.checked(Op::Sub, a, b, &whole.span),
                    _ => self.arithmetic(op, whole.ty.sort(), a, b, &whole.span),
                }
            }
        }
    }

    #[inline]
    fn arithmetic(
        &mut self,
        op: Binary,
        sort: Sort,
        a: Self::Value,
        b: Self::Value,
        span: &Span,
    ) -> Self::Value {
        let (board, known) = (&self.world().board, self.known(a).zip(self.known(b)));
        if let Some(Some(Ok(value))) = known.map(|(a, b)| apply_binary(board, op, sort, a, b)) {
            return self.literal(value);
        }
        let exact = match op {
            Binary::Add => Op::Add,
            Binary::Subtract => Op::Sub,
            _ => Op::Mul,
        };
        match op {
            Binary::Add | Binary::Subtract | Binary::Multiply if sort == Sort::Direction => {
                let (u, v) =
                    (if op == Binary::Multiply { (a, a) } else { self.rows_cols(a) }, self.rows_cols(b));
                let (rows, cols) = (self.checked(exact, u.0, v.0, span), self.checked(exact, u.1, v.1, span));
                self.arithmetic(Binary::Offset, sort, rows, cols, span)
            }
            Binary::Add | Binary::Subtract | Binary::Multiply => self.checked(exact, a, b, span),
            Binary::Divide | Binary::Modulo => {
                let by_zero = self.with(Op::Eq, b, 0);
                self.fault_if(by_zero, span, Cause::DivisionByZero);
                if op == Binary::Modulo {
                    return self.apply(Op::Mod, a, b);
                }
                let (is_least, negates) = (self.with(Op::Eq, a, i64::MIN), self.with(Op::Eq, b, -1));
                let overflows = self.and(is_least, negates);
                self.fault_if(overflows, span, Cause::Overflow);
                self.apply(Op::Div, a, b)
            }
            Binary::Offset => {
                let [rows, cols] =
                    [a, b].map(|part| self.is_within(part, Range::new(-Offset::REACH, Offset::REACH)));
                let near = self.and(rows, cols);
                self.fault_unless(near, span, Cause::Overflow);
                self.direction(a, b)
            }
            Binary::BitAnd | Binary::BitOr | Binary::BitXor => {
                let [a, b] = [a, b].map(|bits| self.within(bits, Range::NATURAL, span));
                let op = match op {
                    Binary::BitAnd => Op::And,
                    Binary::BitOr => Op::Or,
                    _ => Op::Xor,
                };
                self.apply(op, a, b)
            }
            Binary::CellAt => self.cell_at(a, b),
            Binary::Shift => self.shift(a, b),
            Binary::Fenced => self.is_fenced(a, b),
            _ => unreachable!("the other operations compare, or take sets"),
        }
    }

    #[inline(never)]
    fn sum(&mut self, local: LocalId, set: &Expr, body: &Expr, span: &Span) -> Self::Value {
        let (members, mut total, mut wraps) = (self.members(set), Self::FALSE, Self::FALSE);
        self.each_candidate(members, |s, member| {
            let term = s.for_member(local, &member, |s| s.scalar(body));
            let term = s.select(member.when, term, Self::FALSE);
            // Only the total must fit, so that the order of the terms can't matter.
            let (overflows, is_negative) =
                (s.apply(Op::AddOverflows, total, term), s.apply(Op::Lt, term, Self::FALSE));
            let (downwards, upwards) = (s.and(overflows, is_negative), s.and_not(overflows, is_negative));
            let turn = s.apply(Op::Sub, upwards, downwards);
            (total, wraps) = (s.apply(Op::Add, total, term), s.apply(Op::Add, wraps, turn));
        });
        let fits = self.with(Op::Eq, wraps, 0);
        self.fault_unless(fits, span, Cause::Overflow);
        total
    }
}
