//! Canonicalisation: the rules are rewritten for a level, so that later passes need know one spelling.
//!
//! Constants are folded. A comparison with a constant becomes `x == k` or `x <= k`, perhaps negated, and `not` goes
//! inwards. A set that is compared with no members is asked whether it has any. A cell that has been tested for its
//! tile gets the narrower type. Spans are kept, and nothing that can fault is dropped or reordered.

use crate::rules::{
    Binary, Expr, ExprKind, LocalId, Reads, Rules, Sort, Stmt, StmtKind, TileSet, Type, Unary,
};
use crate::world::{World, apply_binary, apply_unary};

/// Gives how many rewrites it made.
pub fn normalise(world: &World, rules: &mut Rules) -> usize {
    let mut normaliser = Normaliser { world, tested: Vec::new(), rewrites: 0 };
    for declared in &mut rules.moves {
        declared.parameters.iter_mut().for_each(|parameter| normaliser.expr(&mut parameter.choices));
        normaliser.expr(&mut declared.cost);
        normaliser.guarded(declared.guard.as_mut(), &mut declared.body);
    }
    for rule in &mut rules.rules {
        rule.target.set_mut().into_iter().chain([&mut rule.subjects]).for_each(|set| normaliser.expr(set));
        normaliser.guarded(rule.guard.as_mut(), &mut rule.body);
    }
    normaliser.guarded(None, &mut rules.after_move);
    let tallies = rules.measures.iter_mut().filter_map(|measure| measure.counts_when.as_mut());
    rules
        .wins
        .iter_mut()
        .chain(&mut rules.losses)
        .chain(tallies)
        .for_each(|condition| normaliser.expr(condition));
    normaliser.rewrites
}

struct Normaliser<'w> {
    world: &'w World,
    /// The cells that a condition in force has found to be of some tiles.
    tested: Vec<(LocalId, TileSet)>,
    rewrites: usize,
}

fn literal(expr: &Expr) -> Option<i64> {
    if let ExprKind::Literal(value) = expr.kind { Some(value) } else { None }
}

impl Normaliser<'_> {
    /// A block that runs only where a condition holds.
    fn guarded(&mut self, condition: Option<&mut Expr>, block: &mut [Stmt]) {
        let outer = self.tested.len();
        if let Some(condition) = condition {
            self.expr(condition);
            self.learn(condition, true);
        }
        block.iter_mut().for_each(|stmt| self.stmt(stmt));
        self.tested.truncate(outer);
    }

    fn stmt(&mut self, stmt: &mut Stmt) {
        if let StmtKind::If(condition, then, otherwise) = &mut stmt.kind {
            self.guarded(Some(condition), then);
            self.guarded(None, otherwise);
            let ends = |block: &[Stmt]| block.last().is_some_and(|last| matches!(last.kind, StmtKind::Fail));
            if ends(then) != ends(otherwise) {
                self.learn(condition, ends(otherwise));
            }
            return;
        }
        stmt.each_expr_mut(|expr| self.expr(expr));
        stmt.blocks_mut().into_iter().for_each(|block| self.guarded(None, block));
    }

    fn learn(&mut self, condition: &Expr, holds: bool) {
        match (&condition.kind, holds) {
            (ExprKind::And(a, b), true) | (ExprKind::Or(a, b), false) => {
                [a, b].iter().for_each(|side| self.learn(side, holds))
            }
            (ExprKind::Unary(Unary::Not, inner), _) => self.learn(inner, !holds),
            (ExprKind::Binary(Binary::Member, cell, set), true) => {
                if let (ExprKind::Local(local), Sort::Cell(tiles)) = (&cell.kind, set.ty.sort()) {
                    self.tested.push((*local, tiles));
                }
            }
            _ => {}
        }
    }

    fn expr(&mut self, expr: &mut Expr) {
        expr.each_operand_mut(|operand| self.expr(operand));
        self.narrow(expr);
        if let Some(simpler) = self.rewritten(expr) {
            self.rewrites += 1;
            expr.kind = simpler;
            self.expr(expr);
        }
    }

    fn narrow(&self, expr: &mut Expr) {
        let Sort::Cell(tiles) = expr.ty.sort() else { return };
        match &expr.kind {
            ExprKind::Local(local) if !expr.ty.is_set() => {
                // Not the intersection: the cell may have been painted between one test and the next.
                let known = self.tested.iter().filter(|each| each.0 == *local).map(|each| each.1);
                let fewest = known.chain([tiles]).min_by_key(|tiles| tiles.0.count_ones());
                expr.ty = Type::One(Sort::Cell(fewest.unwrap_or(tiles)));
            }
            ExprKind::List(members) if let [only] = &members[..] => expr.ty = Type::Set(only.ty.sort()),
            _ => {}
        }
    }

    fn is_whole_board(&self, set: &Expr) -> bool {
        matches!(set.kind, ExprKind::Tiles(tiles) if (0..self.world.rules.tiles.len()).all(|tile| tiles.has(tile)))
    }

    /// One step towards the normal form, given operands that have it.
    fn rewritten(&self, expr: &Expr) -> Option<ExprKind> {
        use ExprKind::{And, Constant, Filter, If, Literal, Number, Or, Sum};
        let (board, make) = (&self.world.board, Maker(expr));
        Some(match &expr.kind {
            Number(id) => Literal(self.world.numbers[*id]),
            Constant(id) if !expr.ty.is_set() => Literal(self.world.constants[*id].members()[0]),
            ExprKind::Unary(op, a) if let Some(value) = literal(a) => {
                Literal(apply_unary(board, *op, a.ty.sort(), value)?.ok()?)
            }
            ExprKind::Binary(op, a, b) if let Some((a, b)) = literal(a).zip(literal(b)) => {
                Literal(apply_binary(board, *op, expr.ty.sort(), a, b)?.ok()?)
            }
            ExprKind::Unary(Unary::Not, inner) => match &inner.kind {
                ExprKind::Unary(Unary::Not, twice) => twice.kind.clone(),
                And(a, b) => Or(make.not(a).into(), make.not(b).into()),
                Or(a, b) => And(make.not(a).into(), make.not(b).into()),
                _ => return None,
            },
            And(a, b) | Or(a, b) => match (i64::from(matches!(expr.kind, And(..))), literal(a), literal(b)) {
                (neutral, Some(first), _) => if first == neutral { b } else { a }.kind.clone(),
                (neutral, _, second) => (second == Some(neutral)).then(|| a.kind.clone())?,
            },
            If(condition, then, otherwise) => match (literal(condition), literal(then), literal(otherwise)) {
                (Some(truth), ..) => if truth == 1 { then } else { otherwise }.kind.clone(),
                (_, Some(1), Some(0)) if expr.ty == Type::BOOL => condition.kind.clone(),
                (_, Some(0), Some(1)) if expr.ty == Type::BOOL => make.not(condition).kind,
                _ => return None,
            },
            Filter(_, set, condition) if literal(condition) == Some(1) => set.kind.clone(),
            Sum(_, set, term) if literal(term) == Some(1) => ExprKind::Unary(Unary::Count, set.clone()),
            ExprKind::Unary(end @ (Unary::First | Unary::Last), set) if self.is_whole_board(set) => {
                Literal(if *end == Unary::First { board.cells().next() } else { board.cells().next_back() }?)
            }
            ExprKind::Unary(Unary::Any, set) => make.semi_join(set)?,
            ExprKind::Binary(op, a, b) => make.comparison(*op, a, b)?.kind,
            _ => return None,
        })
    }
}

/// Makes expressions that stand in the place of one.
#[derive(Clone, Copy)]
struct Maker<'e>(&'e Expr);

impl Maker<'_> {
    fn truth(self, kind: ExprKind) -> Expr {
        Expr { kind, ty: Type::BOOL, span: self.0.span.clone() }
    }

    fn not(self, condition: &Expr) -> Expr {
        self.truth(ExprKind::Unary(Unary::Not, condition.clone().into()))
    }

    fn compare(self, op: Binary, value: &Expr, constant: i64) -> Expr {
        let constant = Expr { kind: ExprKind::Literal(constant), ty: value.ty, span: value.span.clone() };
        self.truth(ExprKind::Binary(op, value.clone().into(), constant.into()))
    }

    /// `some x in A: f(x) == v` asks whether v is among the values of f, which is a constant set if A and f are.
    fn semi_join(self, set: &Expr) -> Option<ExprKind> {
        let ExprKind::Filter(local, members, condition) = &set.kind else { return None };
        let ExprKind::Binary(Binary::Equal, a, b) = &condition.kind else { return None };
        let reads_member = |side: &Expr| side.mentions(&|part| part.is_local(*local));
        let (each, wanted) = if reads_member(b) { (b, a) } else { (a, b) };
        let ty = Type::Set(each.ty.sort());
        let one = Expr { kind: ExprKind::List(vec![(**each).clone()]), ty, span: each.span.clone() };
        let values =
            Expr { kind: ExprKind::Gather(*local, members.clone(), one.into()), ty, span: set.span.clone() };
        let (mut bound, mut is_closed) = (Vec::new(), ty == Type::Set(Sort::Int) && !reads_member(wanted));
        values.walk(&mut |part| {
            bound.extend(part.binds());
            is_closed &= matches!(part.reads(), Reads::Operands | Reads::Faces)
                || matches!(part.reads(), Reads::Local(local) if bound.contains(&local));
        });
        let any = self.truth(ExprKind::Unary(Unary::Any, members.clone()));
        let among = self.truth(ExprKind::Binary(Binary::Member, wanted.clone(), values.into()));
        (is_closed && literal(wanted).is_none()).then(|| ExprKind::And(any.into(), among.into()))
    }

    fn comparison(self, op: Binary, a: &Expr, b: &Expr) -> Option<Expr> {
        use Binary::{Add, Equal, Less, LessOrEqual, Member, Subtract};
        let is_count = |expr: &Expr| matches!(expr.kind, ExprKind::Unary(Unary::Count, _));
        Some(match (op, literal(a), literal(b), &a.kind) {
            (Equal, Some(k), None, _) => self.compare(Equal, b, k),
            (Less, Some(k), None, _) => self.not(&self.compare(LessOrEqual, b, k)),
            (LessOrEqual, Some(k), None, _) => self.not(&self.compare(Less, b, k)),
            (Less, None, Some(k), _) => self.compare(LessOrEqual, a, k.checked_sub(1)?),
            (Equal, _, Some(k), _) if a.ty == Type::BOOL => {
                if k == 1 {
                    a.clone()
                } else {
                    self.not(a)
                }
            }
            (Equal | LessOrEqual, _, Some(0), ExprKind::Unary(Unary::Count, set)) => {
                self.not(&self.truth(ExprKind::Unary(Unary::Any, set.clone())))
            }
            // A count is too small for such a sum to overflow.
            (Equal | LessOrEqual, _, Some(k), ExprKind::Binary(sign @ (Add | Subtract), x, y)) => {
                let (count, by) = if is_count(y) && *sign == Add { (y, x) } else { (x, y) };
                let by = i64::from(i32::try_from(literal(by).filter(|_| is_count(count))?).ok()?);
                self.compare(op, count, if *sign == Add { k.checked_sub(by)? } else { k.checked_add(by)? })
            }
            (Member, ..) => match &b.kind {
                ExprKind::List(members) if let [only] = &members[..] => {
                    self.compare(Equal, a, literal(only)?)
                }
                ExprKind::Range(least, most) => match (literal(least)?, literal(most)?) {
                    (least, most) if least == most => self.compare(Equal, a, most),
                    (..=0, most) if is_count(a) => self.compare(LessOrEqual, a, most),
                    _ => return None,
                },
                _ => return None,
            },
            _ => return None,
        })
    }
}
