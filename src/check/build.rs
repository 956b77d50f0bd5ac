//! Makes kernel expressions from operands of the right types, and folds those that are literal.

use super::Checker;
use crate::diagnostic::Span;
use crate::rules::{
    Binary, Expr, ExprKind, IdSet, LocalId, Offset, Place, SetOp, Sort, Stmt, StmtKind, Type, Unary,
    VariableId,
};

/// A cell that may be of any tile.
pub(super) const ANY_CELL: Sort = Sort::Cell(IdSet::ALL);

/// Builds things that come from one place in the rule file.
#[derive(Clone, Copy)]
pub(super) struct At<'s>(pub &'s Span);

pub(super) fn literal(expr: &Expr) -> Option<i64> {
    if let ExprKind::Literal(value) = expr.kind { Some(value) } else { None }
}

/// Whether copying it costs nothing and binds no local.
pub(super) fn is_atom(expr: &Expr) -> bool {
    matches!(
        expr.kind,
        ExprKind::Literal(_) | ExprKind::Local(_) | ExprKind::Constant(_) | ExprKind::Number(_)
    )
}

/// Puts some statements before each that passes a test. Says whether there is one.
pub(super) fn put_before(block: &mut Vec<Stmt>, test: &dyn Fn(&StmtKind) -> bool, first: &[Stmt]) -> bool {
    let mut found = false;
    for at in (0..block.len()).rev() {
        block[at].blocks_mut().into_iter().for_each(|inner| found |= put_before(inner, test, first));
        if test(&block[at].kind) {
            block.splice(at..at, first.iter().cloned());
            found = true;
        }
    }
    found
}

/// The sort that holds the values of both, if there is one.
pub(super) fn widened(a: Sort, b: Sort) -> Option<Sort> {
    match (a, b) {
        (Sort::Cell(a), Sort::Cell(b)) => Some(Sort::Cell(a | b)),
        (Sort::Mover(a), Sort::Mover(b)) => Some(Sort::Mover(a | b)),
        _ => (a == b).then_some(a),
    }
}

fn narrowed(a: Sort, b: Sort) -> Sort {
    match (a, b) {
        // Not the intersection: a cell may have been painted between being picked for one and for the other.
        (Sort::Cell(few), Sort::Cell(many)) if few.0.count_ones() > many.0.count_ones() => b,
        (Sort::Mover(a), Sort::Mover(b)) => Sort::Mover(a & b),
        _ => a,
    }
}

impl At<'_> {
    pub fn expr(self, kind: ExprKind, ty: Type) -> Expr {
        Expr { kind, ty, span: self.0.clone() }
    }

    pub fn stmt(self, kind: StmtKind) -> Stmt {
        Stmt { kind, span: self.0.clone() }
    }

    pub fn assign(self, variable: VariableId, owner: Option<Expr>, value: Expr) -> Stmt {
        self.stmt(StmtKind::Assign(Place::Variable(variable, owner), value))
    }

    pub fn when(self, condition: Expr, then: Vec<Stmt>) -> Stmt {
        self.stmt(StmtKind::If(condition, then, Vec::new()))
    }

    /// `while`. A round that changes nothing would be followed by its like for ever, so it fails the move.
    pub fn repeat_while(self, condition: Expr, body: Vec<Stmt>) -> Stmt {
        let rounds = self.stmt(StmtKind::Settle(vec![self.when(condition.clone(), body)]));
        let stuck = self.when(condition.clone(), vec![self.stmt(StmtKind::Fail)]);
        self.when(condition, vec![rounds, stuck])
    }

    pub fn range(self, least: Expr, most: Expr) -> Expr {
        self.expr(ExprKind::Range(least.into(), most.into()), Type::Set(Sort::Int))
    }

    pub fn value(self, value: i64, sort: Sort) -> Expr {
        self.expr(ExprKind::Literal(value), Type::One(sort))
    }

    pub fn int(self, value: i64) -> Expr {
        self.value(value, Sort::Int)
    }

    pub fn truth(self, value: bool) -> Expr {
        self.value(value.into(), Sort::Bool)
    }

    pub fn direction(self, offset: Offset) -> Expr {
        self.value(offset.code(), Sort::Direction)
    }

    pub fn directions(self, offsets: &[Offset]) -> Expr {
        self.list(offsets.iter().map(|&offset| self.direction(offset)).collect(), Sort::Direction)
    }

    pub fn edge(self) -> Expr {
        self.value(0, Sort::Cell(IdSet::NONE))
    }

    pub fn local(self, local: LocalId, ty: Type) -> Expr {
        self.expr(ExprKind::Local(local), ty)
    }

    pub fn tiles(self, tiles: IdSet) -> Expr {
        self.expr(ExprKind::Tiles(tiles), Type::Set(Sort::Cell(tiles)))
    }

    pub fn kinds(self, kinds: IdSet) -> Expr {
        self.expr(ExprKind::Kinds(kinds), Type::Set(Sort::Mover(kinds)))
    }

    pub fn list(self, members: Vec<Expr>, sort: Sort) -> Expr {
        self.expr(ExprKind::List(members), Type::Set(sort))
    }

    /// A set as it is, or a single value as a set.
    pub fn set(self, value: Expr) -> Expr {
        match value.ty {
            Type::One(sort) => self.list(vec![value], sort),
            Type::Set(_) => value,
        }
    }

    pub fn not(self, operand: Expr) -> Expr {
        match operand.kind {
            ExprKind::Unary(Unary::Not, inner) => Expr { span: self.0.clone(), ..*inner },
            _ => self.unary(Unary::Not, operand),
        }
    }

    pub fn and(self, left: Expr, right: Expr) -> Expr {
        match literal(&left) {
            Some(0) => left,
            Some(_) => right,
            None => self.expr(ExprKind::And(Box::new(left), Box::new(right)), Type::BOOL),
        }
    }

    pub fn or(self, left: Expr, right: Expr) -> Expr {
        match literal(&left) {
            Some(0) => right,
            Some(_) => left,
            None => self.expr(ExprKind::Or(Box::new(left), Box::new(right)), Type::BOOL),
        }
    }

    /// The branches are both single or both sets, and of one sort.
    pub fn choice(self, condition: Expr, then: Expr, otherwise: Expr) -> Expr {
        let sort = widened(then.ty.sort(), otherwise.ty.sort()).expect("branches have one sort");
        let ty = if then.ty.is_set() { Type::Set(sort) } else { Type::One(sort) };
        match literal(&condition) {
            Some(0) => Expr { ty, ..otherwise },
            Some(_) => Expr { ty, ..then },
            None => self.expr(ExprKind::If(Box::new(condition), Box::new(then), Box::new(otherwise)), ty),
        }
    }

    pub fn filter(self, local: LocalId, set: Expr, condition: Expr) -> Expr {
        let ty = set.ty;
        self.expr(ExprKind::Filter(local, Box::new(set), Box::new(condition)), ty)
    }

    /// Two sets of one sort.
    pub fn combine(self, op: SetOp, left: Expr, right: Expr) -> Expr {
        let ids = |a: IdSet, b: IdSet| match op {
            SetOp::Union => a | b,
            SetOp::Intersection => a & b,
            SetOp::Difference => IdSet(a.0 & !b.0),
        };
        let sort = match op {
            SetOp::Union => widened(left.ty.sort(), right.ty.sort()).expect("operands have one sort"),
            SetOp::Intersection => narrowed(left.ty.sort(), right.ty.sort()),
            SetOp::Difference => left.ty.sort(),
        };
        match (&left.kind, &right.kind) {
            (ExprKind::Tiles(a), ExprKind::Tiles(b)) => self.tiles(ids(*a, *b)),
            (ExprKind::Kinds(a), ExprKind::Kinds(b)) => self.kinds(ids(*a, *b)),
            (ExprKind::List(a), ExprKind::List(b)) if op == SetOp::Union => {
                self.list([&a[..], b].concat(), sort)
            }
            _ => self.expr(ExprKind::Combine(op, Box::new(left), Box::new(right)), Type::Set(sort)),
        }
    }

    pub fn unary(self, op: Unary, operand: Expr) -> Expr {
        use Unary::*;
        let sort = operand.ty.sort();
        let ty = match op {
            Negate | First | Last | Only => Type::One(sort),
            Abs | Sign | PowerOfTwo | Ones | Row | Col | Index | Size | Width | Height | Count => Type::INT,
            Not | Moved | Any => Type::BOOL,
            Anchor => Type::One(ANY_CELL),
            Cover | Neighbours => Type::Set(ANY_CELL),
            Sides => Type::Set(Sort::Direction),
        };
        let folded = literal(&operand).and_then(|value| match (op, sort) {
            (Negate, _) => value.checked_neg(),
            (Abs, _) => value.checked_abs(),
            (Sign, _) => Some(value.signum()),
            (Not, _) => Some(1 - value),
            (Row, Sort::Direction) => Some(Offset::from_code(value).rows),
            (Col, Sort::Direction) => Some(Offset::from_code(value).cols),
            _ => None,
        });
        self.expr(folded.map_or_else(|| ExprKind::Unary(op, Box::new(operand)), ExprKind::Literal), ty)
    }

    pub fn binary(self, op: Binary, left: Expr, right: Expr) -> Expr {
        use Binary::*;
        let ty = match op {
            Add | Subtract | Multiply | Divide | Modulo | Min | Max | BitAnd | BitOr | BitXor => right.ty,
            Equal | Less | LessOrEqual | Fenced | Member | Within | Overlaps => Type::BOOL,
            Offset => Type::DIRECTION,
            CellAt | Shift => Type::One(ANY_CELL),
            Nth => Type::One(left.ty.sort()),
            Touching => left.ty,
        };
        // What would fault is left to do so when it runs.
        let folded = literal(&left).zip(literal(&right)).and_then(|(a, b)| match ty {
            Type::DIRECTION => op.to_direction(a, b),
            _ => op.on_numbers(a, b),
        });
        self.expr(
            folded.map_or_else(|| ExprKind::Binary(op, Box::new(left), Box::new(right)), ExprKind::Literal),
            ty,
        )
    }
}

impl Checker<'_> {
    pub(super) fn fresh_local(&mut self) -> LocalId {
        self.rules.locals += 1;
        self.rules.locals - 1
    }

    /// A new local for the members of a set, and an expression that reads it.
    pub(super) fn member_of(&mut self, set: &Expr) -> (LocalId, Expr) {
        let local = self.fresh_local();
        (local, At(&set.span).local(local, Type::One(set.ty.sort())))
    }

    /// Works out `value` once, for a body that may copy it freely.
    pub(super) fn share(&mut self, value: Expr, body: impl FnOnce(&mut Self, Expr) -> Expr) -> Expr {
        if is_atom(&value) {
            return body(self, value);
        }
        let local = self.fresh_local();
        let body = body(self, At(&value.span).local(local, value.ty));
        Expr {
            ty: body.ty,
            span: body.span.clone(),
            kind: ExprKind::Let(local, Box::new(value), Box::new(body)),
        }
    }

    /// As [`share`](Self::share), for the statements that follow in `block`.
    pub(super) fn share_in(&mut self, block: &mut Vec<Stmt>, value: Expr) -> Expr {
        if is_atom(&value) {
            return value;
        }
        let local = self.fresh_local();
        let shared = At(&value.span).local(local, value.ty);
        block.push(At(&shared.span).stmt(StmtKind::Let(local, value)));
        shared
    }

    /// What `body` gives for a single value, or all that it gives for the members of a set.
    pub(super) fn map(&mut self, operand: Expr, body: impl FnOnce(&mut Self, Expr) -> Expr) -> Expr {
        if !operand.ty.is_set() {
            return self.share(operand, body);
        }
        let (local, member) = self.member_of(&operand);
        let body = body(self, member);
        let span = body.span.clone();
        let body = At(&span).set(body);
        Expr { ty: body.ty, span, kind: ExprKind::Gather(local, Box::new(operand), Box::new(body)) }
    }

    /// The members of a set for which a condition holds.
    pub(super) fn keep(&mut self, set: Expr, condition: impl FnOnce(Expr) -> Expr) -> Expr {
        let (local, member) = self.member_of(&set);
        At(&member.span.clone()).filter(local, set, condition(member))
    }

    /// A statement that runs `body` for each member of a set.
    pub(super) fn for_each(
        &mut self,
        at: At,
        set: Expr,
        body: impl FnOnce(&mut Self, Expr) -> Vec<Stmt>,
    ) -> Stmt {
        let (local, member) = self.member_of(&set);
        at.stmt(StmtKind::For(local, set, body(self, member)))
    }
}
