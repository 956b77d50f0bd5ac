//! Expressions that give a single value.

use std::rc::Rc;

use super::{Bound, Held, Item, Lower, One};
use crate::compile::Setback;
use crate::compile::layout::Source;
use crate::diagnostic::Span;
use crate::ir::{FALSE, Op, Range, TRUE, V};
use crate::rules::{Binary, Expr, ExprKind, KindSet, Offset, Owner, Piece, Sort, TileSet, Unary, VariableId};
use crate::world::{Cause, EDGE, Trouble, Value, apply_binary};

impl Lower<'_, '_> {
    /// The value of an expression that nothing can change and that involves no mover.
    pub fn constant(&mut self, expr: &Expr) -> Option<Rc<Value>> {
        if let Some(known) = self.constants.get(&std::ptr::from_ref(expr)) {
            return known.clone();
        }
        let cx = self.cx;
        let is_fixed = expr.ty.kinds().is_empty() && cx.usage.is_steady(&cx.world.rules, expr, &|_| false);
        let value = match is_fixed.then(|| cx.world.value(cx.drawn, expr, cx.budget)) {
            Some(Err(Trouble::Limit(limit))) => {
                self.give_up(Setback::Limit(limit));
                None
            }
            result => result.and_then(Result::ok).map(Rc::new),
        };
        self.constants.insert(expr, value.clone());
        value
    }

    pub fn scalar(&mut self, expr: &Expr) -> V {
        self.one(expr).v
    }

    pub fn one(&mut self, expr: &Expr) -> One {
        let span = &expr.span;
        let value = match &expr.kind {
            ExprKind::Literal(value) => self.b.constant(*value),
            ExprKind::Local(local) => match &self.locals[*local] {
                Bound::One(held) => return self.fetch(held),
                Bound::Set(_) => FALSE,
            },
            _ if self.is_dead() => FALSE,
            _ if let Some(value) = self.constant(expr) => self.b.constant(value.members()[0]),
            ExprKind::Heading => self.heading(),
            ExprKind::Variable(id, owner) => self.read(*id, owner.as_deref(), span),
            ExprKind::FaceValue(tiles, cell) => {
                let (cell, faces) = (self.scalar(cell), &self.cx.world.rules.faces);
                self.require_tile(cell, *tiles, span);
                let typical =
                    faces.iter().skip(1).find(|face| tiles.has(face.tile)).map_or(0, |face| face.value);
                let world = self.cx.world;
                self.of_face(cell, &|face| {
                    if world.is_of(face, *tiles) { faces[face as usize].value } else { typical }
                })
            }
            ExprKind::Unary(op, operand) => return self.unary(*op, operand, span),
            ExprKind::Binary(op, a, b) => return self.binary(*op, expr, a, b),
            ExprKind::And(a, b) => {
                let a = self.scalar(a);
                let b = self.under(a, |s| s.scalar(b));
                self.b.and(a, b)
            }
            ExprKind::Or(a, b) => {
                let a = self.scalar(a);
                let unsettled = self.b.not(a);
                let b = self.under(unsettled, |s| s.scalar(b));
                self.b.or(a, b)
            }
            ExprKind::If(condition, then, otherwise) => {
                let (condition, a, b) = self.both(condition, then, otherwise, Self::one);
                return self.either(condition, &a, &b);
            }
            ExprKind::Let(local, value, body) => {
                self.bind(*local, value, |_, one| Held::Direct(one));
                return self.one(body);
            }
            ExprKind::Sum(local, set, body) => self.sum(*local, set, body, span),
            ExprKind::Shows(picture, corner) => self.shows(*picture, corner),
            _ => unreachable!("numbers and constants are constant, and a set has the type of a set"),
        };
        self.b.resolve(value).into()
    }

    /// A condition, and the two sides of an `if`, each worked out where it is taken.
    pub fn both<T>(
        &mut self,
        condition: &Expr,
        then: &Expr,
        otherwise: &Expr,
        lower: impl Fn(&mut Self, &Expr) -> T,
    ) -> (V, T, T) {
        let condition = self.scalar(condition);
        let opposite = self.b.not(condition);
        (condition, self.under(condition, |s| lower(s, then)), self.under(opposite, |s| lower(s, otherwise)))
    }

    pub fn bind(&mut self, local: usize, value: &Expr, hold: impl Fn(&mut Self, One) -> Held) {
        self.locals[local] = if value.ty.is_set() {
            Bound::Set(self.items(value).into_iter().map(|item| (item.when, hold(self, item.one))).collect())
        } else {
            let one = self.one(value);
            Bound::One(hold(self, one))
        };
    }

    /// Works out an expression with a local bound to a member, where it is one.
    pub fn for_member<T>(&mut self, local: usize, item: &Item, body: impl FnOnce(&mut Self) -> T) -> T {
        self.locals[local] = Bound::One(Held::Direct(item.one.clone()));
        self.under(item.when, body)
    }

    pub fn require_tile(&mut self, cell: V, tiles: TileSet, span: &Span) {
        let (world, is_edge) = (self.cx.world, self.b.is(cell, EDGE));
        self.fault_if(is_edge, span, Cause::Edge);
        let fits = self.of_face(cell, &|face| world.is_of(face, tiles).into());
        self.fault_unless(fits, span, Cause::NoSuchField);
    }

    pub fn require_present(&mut self, who: &One, span: &Span) {
        let present = self.is_present(who);
        self.fault_unless(present, span, Cause::Gone);
    }

    /// Faults unless a cell or a mover has a variable.
    pub fn require_owner(&mut self, id: VariableId, owner: &One, span: &Span) {
        match self.cx.world.rules.variables[id].owner {
            Owner::Global => {}
            Owner::Cells(tiles) => self.require_tile(owner.v, tiles, span),
            Owner::Movers(kinds) => {
                self.require_present(owner, span);
                let has_it = self.is_of(owner, kinds);
                self.fault_unless(has_it, span, Cause::NoSuchField);
            }
        }
    }

    /// A variable as it is kept.
    pub fn read(&mut self, id: VariableId, owner: Option<&Expr>, span: &Span) -> V {
        let (world, layout) = (self.cx.world, self.cx.layout);
        let owner = owner.map_or(FALSE.into(), |owner| self.one(owner));
        self.require_owner(id, &owner, span);
        match (world.rules.variables[id].owner, layout.globals[id], &layout.cell_variables[id], &layout.clock)
        {
            (Owner::Movers(_), ..) => self.field(&owner, id),
            (Owner::Cells(_), _, Some(plane), _) => self.plane_read(plane, owner.v),
            (_, Source::Part(part), ..) => self.get(part),
            (_, Source::Clock, _, Some((clock, time))) => {
                self.b.map(self.get(*time), &|time| clock.frames[time as usize].globals[id])
            }
            _ => self.b.constant(world.variables[id].initial),
        }
    }

    pub fn abs(&mut self, value: V) -> V {
        let opposite = self.b.sub(FALSE, value);
        let larger = self.b.binary(Op::Max, value, opposite);
        self.b.narrow(larger, Range::NATURAL)
    }

    /// Exact arithmetic.
    pub fn checked(&mut self, op: Op, a: V, b: V, span: &Span) -> V {
        let test = match op {
            Op::Add => Op::AddOverflows,
            Op::Sub => Op::SubOverflows,
            _ => Op::MulOverflows,
        };
        let overflows = self.b.binary(test, a, b);
        self.fault_if(overflows, span, Cause::Overflow);
        self.b.binary(op, a, b)
    }

    fn unary(&mut self, op: Unary, operand: &Expr, span: &Span) -> One {
        let sort = operand.ty.sort();
        if operand.ty.is_set() {
            return self.of_set(op, operand, span);
        }
        let one = self.one(operand);
        let value = match op {
            Unary::Not => self.b.not(one.v),
            Unary::Negate => self.checked(Op::Sub, FALSE, one.v, span),
            Unary::Abs => {
                self.checked(Op::Sub, FALSE, one.v, span);
                self.abs(one.v)
            }
            Unary::Sign => {
                let at_most_one = self.b.with(Op::Min, one.v, 1);
                self.b.with(Op::Max, at_most_one, -1)
            }
            Unary::Row if sort == Sort::Direction => self.rows_cols(one.v).0,
            Unary::Col if sort == Sort::Direction => self.rows_cols(one.v).1,
            Unary::Row | Unary::Col | Unary::Index => {
                let is_edge = self.b.is(one.v, EDGE);
                self.fault_if(is_edge, span, Cause::Edge);
                let (row, col) = self.row_col(one.v);
                let row_start = self.b.with(Op::Mul, row, self.cx.world.board.cols as i64);
                match op {
                    Unary::Row => row,
                    Unary::Col => col,
                    _ => self.b.add(row_start, col),
                }
            }
            Unary::Moved => self.has_moved(&one),
            _ => {
                self.require_present(&one, span);
                self.measure_mover(op, &one)
            }
        };
        self.b.resolve(value).into()
    }

    fn measure_mover(&mut self, op: Unary, who: &One) -> V {
        if op == Unary::Anchor {
            return self.anchor(who);
        }
        let cells = self.cells(who);
        let cells = self.cell_items(&cells);
        if op == Unary::Size {
            return self.b.count(cells.iter().map(|cell| cell.when));
        }
        let mut parts = Vec::new();
        for cell in &cells {
            let (row, col) = self.row_col(cell.one.v);
            let part = if op == Unary::Height { row } else { col };
            parts.push(parts.first().map_or(part, |&first| self.b.select(cell.when, part, first)));
        }
        let [least, most] = [Op::Min, Op::Max]
            .map(|op| parts.iter().fold(parts[0], |end, &part| self.b.binary(op, end, part)));
        let extent = self.b.sub(most, least);
        self.b.add(extent, TRUE)
    }

    fn of_set(&mut self, op: Unary, set: &Expr, span: &Span) -> One {
        if op == Unary::Any {
            return self.has_any(set).into();
        }
        let items = self.items(set);
        let items = self.distinct(items);
        let count = self.b.count(items.iter().map(|item| item.when));
        match op {
            Unary::Count => count.into(),
            Unary::Only => {
                let is_single = self.b.is(count, 1);
                self.fault_unless(is_single, span, Cause::NotExactlyOne);
                self.the_one(&items).one
            }
            _ => {
                let end = self.end_of(items, set.ty.sort(), op == Unary::Last);
                self.fault_unless(end.when, span, Cause::NoSuchMember);
                end.one
            }
        }
    }

    fn binary(&mut self, op: Binary, whole: &Expr, a: &Expr, b: &Expr) -> One {
        let span = &whole.span;
        let value = match op {
            Binary::Member => {
                let member = self.one(a);
                self.contains(b, &[member])[0]
            }
            Binary::Within | Binary::Overlaps => self.compare_sets(op, a, b),
            Binary::Nth => {
                let items = self.items(a);
                let (items, at) = (self.distinct(items), self.scalar(b));
                let keys = self.keys(&items, a.ty.sort());
                let ranks = self.ranks(&items, &keys);
                let found = self.nth_of(&items, &ranks, at);
                self.fault_unless(found.when, span, Cause::NoSuchMember);
                return found.one;
            }
            Binary::Equal if matches!(a.ty.sort(), Sort::Mover(_)) => {
                let (a, b) = (self.one(a), self.one(b));
                let conditions = [self.is_same(&a, &b), self.is_present(&a)];
                self.b.all(conditions)
            }
            _ => {
                let (a, b) = (self.scalar(a), self.scalar(b));
                self.arithmetic(op, whole.ty.sort(), a, b, span)
            }
        };
        self.b.resolve(value).into()
    }

    fn arithmetic(&mut self, op: Binary, sort: Sort, a: V, b: V, span: &Span) -> V {
        let board = &self.cx.world.board;
        if let Some(Some(Ok(value))) =
            self.b.as_constant(a).zip(self.b.as_constant(b)).map(|(a, b)| apply_binary(board, op, sort, a, b))
        {
            return self.b.constant(value);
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
                let by_zero = self.b.is(b, 0);
                self.fault_if(by_zero, span, Cause::DivisionByZero);
                let overflows = [
                    self.b.is(a, i64::MIN),
                    self.b.is(b, -1),
                    if op == Binary::Divide { TRUE } else { FALSE },
                ];
                let overflows = self.b.all(overflows);
                self.fault_if(overflows, span, Cause::Overflow);
                self.b.binary(if op == Binary::Divide { Op::Div } else { Op::Mod }, a, b)
            }
            Binary::Min => self.b.binary(Op::Min, a, b),
            Binary::Max => self.b.binary(Op::Max, a, b),
            Binary::Equal => self.b.eq(a, b),
            Binary::Less => self.b.lt(a, b),
            Binary::LessOrEqual => {
                let greater = self.b.lt(b, a);
                self.b.not(greater)
            }
            Binary::Offset => {
                let near =
                    [a, b].map(|part| self.b.is_within(part, Range::new(-Offset::REACH, Offset::REACH)));
                let near = self.b.all(near);
                self.fault_unless(near, span, Cause::Overflow);
                self.direction(a, b)
            }
            Binary::CellAt => self.cell_at(a, b),
            Binary::Shift => self.shift(a, b),
            Binary::Fenced => self.is_fenced(a, b),
            _ => unreachable!("the other operations take sets"),
        }
    }

    fn sum(&mut self, local: usize, set: &Expr, body: &Expr, span: &Span) -> V {
        let items = self.items(set);
        self.distinct(items).iter().fold(FALSE, |total, item| {
            let term = self.for_member(local, item, |s| s.scalar(body));
            let term = self.b.select(item.when, term, FALSE);
            self.checked(Op::Add, total, term, span)
        })
    }

    fn shows(&mut self, picture: usize, corner: &Expr) -> V {
        let (world, corner) = (self.cx.world, self.scalar(corner));
        let look =
            |face: u32| (world.rules.faces[face as usize].tile, world.rules.faces[face as usize].value);
        let mut all = TRUE;
        for &(by, piece) in &world.pictures[picture] {
            let by = self.b.constant(by.code());
            let cell = self.shift(corner, by);
            let is_there = match piece {
                Piece::Face(wanted) => self.of_face(cell, &|face| {
                    (face != crate::rules::OFF_BOARD && look(face) == look(wanted)).into()
                }),
                Piece::Mover(kind, glyph) => {
                    self.is_covered_by(kind, world.rules.kinds[kind].field_of_glyph(glyph), cell)
                }
            };
            all = self.b.and(all, is_there);
        }
        all
    }

    fn is_covered_by(&mut self, kind: usize, field: Option<(VariableId, i64)>, cell: V) -> V {
        let Some((id, value)) = field else { return self.is_covered(KindSet::only(kind), cell) };
        let (movers, _) = self.movers_on(KindSet::only(kind), &[Item::plain(TRUE, cell)]);
        movers.iter().fold(FALSE, |any, mover| {
            let found = self.field(&mover.one, id);
            let fits = self.b.is(found, value);
            let fits = self.b.and(mover.when, fits);
            self.b.or(any, fits)
        })
    }
}
