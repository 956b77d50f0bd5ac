//! Loop-invariant code motion, for the loops over a set's members and over a move's last argument.

use super::{binders, memo};
use crate::compile::effects::EffectSummary;
use crate::compile::totality::Totality;
use crate::rules::{Binary, Block, Expr, ExprKind, LocalId, Move, Rules, SetOp, Stmt, StmtKind, Type, Unary};

fn like(model: &Expr, kind: ExprKind, ty: Type) -> Expr {
    Expr { kind, ty, span: model.span.clone() }
}

fn fresh(locals: &mut usize) -> LocalId {
    *locals += 1;
    *locals - 1
}

/// Gives every binder within an expression a local of its own, which copying it may have undone.
pub fn rename(expr: &mut Expr, locals: &mut usize, renamed: &mut Vec<(LocalId, LocalId)>) {
    use ExprKind::*;
    match &mut expr.kind {
        Local(local) => *local = renamed.iter().rfind(|each| each.0 == *local).map_or(*local, |each| each.1),
        Let(local, from, body)
        | Filter(local, from, body)
        | Gather(local, from, body)
        | Sum(local, from, body) => {
            rename(from, locals, renamed);
            let new = fresh(locals);
            renamed.push((std::mem::replace(local, new), new));
            rename(body, locals, renamed);
            renamed.pop();
        }
        _ => expr.each_operand_mut(|operand| rename(operand, locals, renamed)),
    }
}

pub struct Hoister<'a> {
    pub rules: &'a Rules,
    pub summary: &'a EffectSummary,
    pub totality: Totality<'a>,
    pub locals: usize,
    pub rewrites: usize,
}

impl Hoister<'_> {
    pub fn expr(&mut self, expr: &mut Expr) {
        let is_loop = expr.binds().is_some() && !matches!(expr.kind, ExprKind::Let(..));
        if is_loop && expr.ty.is_set() && memo::inputs(self.rules, self.summary, expr).is_some() {
            return;
        }
        expr.each_operand_mut(|operand| self.expr(operand));
        if let ExprKind::Combine(SetOp::Intersection, a, b) | ExprKind::Binary(Binary::Overlaps, a, b) =
            &mut expr.kind
            && self.breadth(a) > self.breadth(b)
        {
            // The first is listed, and the second asked.
            std::mem::swap(a, b);
        }
        if is_loop {
            self.hoist(expr);
        }
    }

    /// Roughly, whether listing a set takes no time, or some, or time with the whole board.
    fn breadth(&self, set: &Expr) -> u8 {
        match &set.kind {
            ExprKind::Tiles(_) | ExprKind::Faces(_) | ExprKind::Constant(_) | ExprKind::Range(..) => 2,
            ExprKind::Kinds(_) | ExprKind::Local(_) => 1,
            _ if binders::flag(self.rules, set).is_some() => 1,
            ExprKind::Combine(SetOp::Union, a, b) => self.breadth(a).max(self.breadth(b)),
            ExprKind::Combine(_, inner, _) | ExprKind::Filter(_, inner, _) => self.breadth(inner),
            ExprKind::Unary(Unary::Cover, inner) => self.breadth(inner),
            _ => 0,
        }
    }

    /// What may fault is hoisted only if every round would have worked it out, and then only if there is a round.
    fn hoist(&mut self, expr: &mut Expr) {
        use ExprKind::*;
        let (Filter(local, set, body) | Gather(local, set, body) | Sum(local, set, body)) = &mut expr.kind
        else {
            return;
        };
        let mut hoisted = Vec::new();
        self.extract(body, &mut vec![*local], true, &mut hoisted);
        self.rewrites += hoisted.len();
        let members = hoisted.iter().any(|(_, value)| !self.totality.is_total(value)).then(|| {
            let local = fresh(&mut self.locals);
            let held = like(set, Local(local), set.ty);
            (local, std::mem::replace(&mut **set, held.clone()), held)
        });
        let wrap = |expr: &mut Expr, outer: &dyn Fn(Box<Expr>) -> ExprKind| {
            let inner = std::mem::replace(&mut expr.kind, Literal(0));
            expr.kind = outer(like(expr, inner, expr.ty).into());
        };
        hoisted
            .iter()
            .for_each(|(local, value)| wrap(expr, &|inner| Let(*local, value.clone().into(), inner)));
        if let Some((local, set, held)) = members {
            let any = like(&set, Unary(self::Unary::Any, held.into()), Type::BOOL);
            let nothing = like(expr, if expr.ty.is_set() { List(Vec::new()) } else { Literal(0) }, expr.ty);
            wrap(expr, &|inner| If(any.clone().into(), inner, nothing.clone().into()));
            wrap(expr, &|inner| Let(local, set.clone().into(), inner));
        }
    }

    /// Replaces each largest part that takes work and reads none of the `bound` locals.
    fn extract(
        &mut self,
        part: &mut Expr,
        bound: &mut Vec<LocalId>,
        is_sure: bool,
        hoisted: &mut Vec<(LocalId, Expr)>,
    ) {
        use ExprKind::*;
        if !is_laborious(part) && !part.mentions(&is_laborious) {
            return;
        }
        let is_free = !part.mentions(&|inner| matches!(inner.kind, Local(local) if bound.contains(&local)));
        if is_free && (!part.ty.is_set() || is_laborious(part)) && (is_sure || self.totality.is_total(part)) {
            let local = fresh(&mut self.locals);
            let held = like(part, Local(local), part.ty);
            return hoisted.push((local, std::mem::replace(part, held)));
        }
        let is_let = matches!(part.kind, Let(..));
        match &mut part.kind {
            Let(local, from, body)
            | Filter(local, from, body)
            | Gather(local, from, body)
            | Sum(local, from, body) => {
                self.extract(from, bound, is_sure, hoisted);
                bound.push(*local);
                self.extract(body, bound, is_sure && is_let, hoisted);
                bound.pop();
            }
            And(..) | Or(..) | If(..) => {
                let mut is_first = is_sure;
                part.each_operand_mut(|operand| {
                    self.extract(operand, bound, std::mem::take(&mut is_first), hoisted)
                });
            }
            _ => part.each_operand_mut(|operand| self.extract(operand, bound, is_sure, hoisted)),
        }
    }
}

/// Whether an operation goes through the members of a set.
fn is_laborious(part: &Expr) -> bool {
    match &part.kind {
        ExprKind::Gather(..) | ExprKind::Sum(..) | ExprKind::Flood(..) => true,
        ExprKind::Binary(op, ..) => {
            matches!(op, Binary::Nth | Binary::Within | Binary::Overlaps | Binary::Touching)
        }
        ExprKind::Unary(op, set) => set.ty.is_set() && *op != Unary::Cover,
        _ => false,
    }
}

/// Takes out of a move what comes before the first use of its last argument. The rest is then all in its body.
pub fn prefix(declared: &mut Move, rules: &Rules) -> Block {
    let Some(last) = declared.parameters.last().map(|parameter| parameter.local) else { return Block::new() };
    let (mut steps, mut conditions) = (Block::new(), Vec::from_iter(declared.guard.take()));
    while let Some(condition) = conditions.pop() {
        let stmt = |kind| Stmt { kind, span: condition.span.clone() };
        match &condition.kind {
            ExprKind::And(a, b) => conditions.extend([(**b).clone(), (**a).clone()]),
            _ => steps.push(stmt(StmtKind::If(condition.clone(), Block::new(), vec![stmt(StmtKind::Fail)]))),
        }
    }
    if !matches!(declared.cost.kind, ExprKind::Literal(0..)) {
        let free = like(&declared.cost, ExprKind::Literal(0), Type::INT);
        steps.push(Stmt {
            span: free.span.clone(),
            kind: StmtKind::Pay(std::mem::replace(&mut declared.cost, free)),
        });
    }
    steps.append(&mut declared.body);
    let forks = |kind: &StmtKind| {
        matches!(kind, StmtKind::Choose(..) | StmtKind::May(_) | StmtKind::RepeatAny(_) | StmtKind::Win)
    };
    let rules_fork = rules.rules.iter().any(|rule| rule.does(forks));
    let stays = |stmt: &Stmt| {
        stmt.mentions(&|part| part.is_local(last))
            || stmt.does(|kind| forks(kind) || (rules_fork && matches!(kind, StmtKind::Motion(_))))
    };
    declared.body = steps.split_off(steps.iter().position(stays).unwrap_or(steps.len()));
    steps
}
