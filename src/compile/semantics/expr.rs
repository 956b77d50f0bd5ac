//! What each operation of an expression means, given its operands. A backend works those out in its own way.

use super::{Backend, Guarded, Lifetime};
use crate::diagnostic::Span;
use crate::ir::{Op, Range};
use crate::rules::{Binary, Expr, LocalId, Offset, Owner, Sort, Table, TileSet, Unary, VariableId};
use crate::world::{Cause, EDGE};

impl<'r, B: Backend<'r>> Expressions<'r> for B {}

pub trait Expressions<'r>: Backend<'r> {
    #[inline(always)]
    fn scalar(&mut self, expr: &Expr) -> Self::Value {
        Self::number(&self.one(expr))
    }

    /// A set with no member twice.
    #[inline]
    fn members(&mut self, set: &Expr) -> Self::Set {
        let items = self.items(set);
        self.distinct(items)
    }

    #[inline]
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
    fn read(&mut self, id: VariableId, owner: &Self::Single, span: &Span) -> Self::Value {
        self.require_owner(id, owner, span);
        self.load(id, owner)
    }

    #[inline]
    fn entry_of(&mut self, table: Table, at: Self::Value, span: &Span) -> Self::Value {
        let table = self.world().lists.table(table);
        let is_there = self.is_within(at, Range::new(0, (table.len() as i64 - 1).max(0)));
        self.fault_unless(if table.is_empty() { Self::FALSE } else { is_there }, span, Cause::NoSuchMember);
        self.entry(table, at)
    }

    #[inline]
    fn face_value(&mut self, tiles: TileSet, cell: Self::Value, span: &Span) -> Self::Value {
        let (world, rules) = (self.world(), self.rules());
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
    fn unary(&mut self, op: Unary, one: Self::Single, is_direction: bool, span: &Span) -> Self::Value {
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

    /// The count of a distinct set, or its only, first or last member.
    #[inline(always)]
    fn of_members(&mut self, op: Unary, members: Self::Set, sort: Sort, span: &Span) -> Self::Single {
        match op {
            Unary::Count => self.count(&members).into(),
            Unary::Only => {
                let count = self.count(&members);
                let is_single = self.with(Op::Eq, count, 1);
                self.fault_unless(is_single, span, Cause::NotExactlyOne);
                self.only(&members)
            }
            _ => {
                let end = self.end_of(members, sort, op == Unary::Last);
                self.found(end, span, Cause::NoSuchMember)
            }
        }
    }

    #[inline(always)]
    fn found(&mut self, it: Guarded<Self::Value, Self::Single>, span: &Span, lack: Cause) -> Self::Single {
        self.fault_unless(it.when, span, lack);
        it.one
    }

    #[inline]
    fn are_one_mover(&mut self, a: &Self::Single, b: &Self::Single) -> Self::Value {
        let (same, present) = (self.is_same(a, b), self.is_present(a));
        self.and(same, present)
    }

    /// Of two values that are no movers. `is_direction` says that the result is one.
    #[inline(always)]
    fn binary(
        &mut self,
        op: Binary,
        [a, b]: [Self::Value; 2],
        is_direction: bool,
        span: &Span,
    ) -> Self::Value {
        let exact = match op {
            Binary::Add => Op::Add,
            Binary::Subtract => Op::Sub,
            _ => Op::Mul,
        };
        match op {
            Binary::Min => self.apply(Op::Min, a, b),
            Binary::Max => self.apply(Op::Max, a, b),
            Binary::Equal => self.apply(Op::Eq, a, b),
            Binary::Less => self.apply(Op::Lt, a, b),
            Binary::LessOrEqual => {
                let greater = self.apply(Op::Lt, b, a);
                self.not(greater)
            }
            Binary::Add | Binary::Subtract | Binary::Multiply if is_direction => {
                let (u, v) =
                    (if op == Binary::Multiply { (a, a) } else { self.rows_cols(a) }, self.rows_cols(b));
                let (rows, cols) = (self.checked(exact, u.0, v.0, span), self.checked(exact, u.1, v.1, span));
                self.offset(rows, cols, span)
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
            Binary::Offset => self.offset(a, b, span),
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
            _ => unreachable!("the other operations take sets"),
        }
    }

    #[inline]
    fn offset(&mut self, rows: Self::Value, cols: Self::Value, span: &Span) -> Self::Value {
        let reach = Range::new(-Offset::REACH, Offset::REACH);
        let (rows_fit, cols_fit) = (self.is_within(rows, reach), self.is_within(cols, reach));
        let near = self.and(rows_fit, cols_fit);
        self.fault_unless(near, span, Cause::Overflow);
        self.direction(rows, cols)
    }

    #[inline]
    fn sum(
        &mut self,
        local: LocalId,
        members: Self::Set,
        span: &Span,
        term: impl Fn(&mut Self) -> Self::Value,
    ) -> Self::Value {
        let (mut total, mut wraps) = (Self::FALSE, Self::FALSE);
        self.each_candidate(members, |s, member| {
            let term = s.for_member(local, &member, &term);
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
