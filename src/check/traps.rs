//! Warnings of forms that keep their meaning from 0.1, although most who write them mean something else.

use super::Checker;
use super::build::literal;
use super::warnings::warning;
use crate::diagnostic::{Diagnostic, Span};
use crate::rules::*;
use crate::syntax::ast;

/// The local that a set is, or is just the one member of.
fn local_of(set: &Expr) -> Option<LocalId> {
    match &set.kind {
        ExprKind::Local(local) => Some(*local),
        ExprKind::List(members) if let [only] = &members[..] => local_of(only),
        _ => None,
    }
}

/// Whether a set is a local, or a union with it.
fn takes_in(set: &Expr, local: LocalId) -> bool {
    match &set.kind {
        ExprKind::List(members) => members.iter().any(|member| member.is_local(local)),
        ExprKind::Combine(SetOp::Union, a, b) => takes_in(a, local) || takes_in(b, local),
        _ => set.is_local(local),
    }
}

impl<'a> Checker<'a> {
    /// `nth` of a list in brackets, which is a set.
    pub(super) fn note_sorting(&mut self, list: &'a ast::Expr, position: &ast::Expr, call: &Span) {
        let Some((members, _)) = self.written(list, true).filter(|(members, _)| members.len() > 1) else {
            return;
        };
        let value = |member: &'a ast::Expr| {
            let is_plain = matches!(
                member.kind,
                ast::ExprKind::Number(_) | ast::ExprKind::Name(_) | ast::ExprKind::Negate(_)
            );
            let value = is_plain.then(|| self.silently(|this| this.expr(member)))?.ok()?;
            literal(&value).zip(Some(value.ty))
        };
        let values: Option<Vec<_>> = members.iter().map(value).collect();
        let precedes = |&(a, ty): &(i64, Type), &(b, _): &(i64, Type)| {
            if ty == Type::DIRECTION {
                Offset::from_code(a).clockwise(Offset::from_code(b)).is_lt()
            } else {
                a < b
            }
        };
        if !values.is_some_and(|values| values.is_sorted_by(precedes)) {
            let help = format!(
                "To keep the order as written, write `{}[{}]`.",
                list.span.text(),
                position.span.text()
            );
            let message = "`nth` counts in a set's own order, which need not be the order written.";
            self.traps.push(warning("sorted-list", message, call, "this sorts the list first", help));
        }
    }

    /// Checks something for its value alone.
    fn silently<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let (errors, unknown) = (self.diagnostics.len(), self.unknown.clone());
        let result = check(self);
        self.diagnostics.truncate(errors);
        self.unknown = unknown;
        result
    }

    /// `a & b` of two numbers.
    pub(super) fn note_bit_test(&mut self, left: &Expr, right: &Expr, span: &Span) {
        if left.ty == Type::INT && right.ty == Type::INT {
            let (a, b) = (left.span.text(), right.span.text());
            let help = format!("For bits, write `bit_and({a}, {b})`, or `bit({a}, position)` to test one.");
            let message =
                "`&` is the intersection of sets, so this has a member only if the two numbers are equal.";
            self.traps.push(warning("sets-not-bits", message, span, "not an operation on bits", help));
        }
    }

    pub(super) fn traps(&self) -> Vec<Diagnostic> {
        let mut found = self.traps.clone();
        self.rules.blocks().for_each(|block| reads_after_removal(block, &mut Vec::new(), &mut found));
        self.torn_bodies(&mut found);
        self.stackings(&mut found);
        found
    }

    /// A whole kind takes a step, where the rules elsewhere shift it as one shape, or renumber its parts.
    fn torn_bodies(&self, found: &mut Vec<Diagnostic>) {
        let (rules, mut bodies, mut deliberate) = (&self.rules, KindSet::NONE, Vec::new());
        rules.walk_exprs(&mut |part| {
            if let ExprKind::Gather(_, cells, shift) = &part.kind
                && let ExprKind::Unary(Unary::Cover, movers) = &cells.kind
                && let (ExprKind::Kinds(kinds), ExprKind::List(shifts)) = (&movers.kind, &shift.kind)
                && shifts.iter().all(|each| matches!(each.kind, ExprKind::Binary(Binary::Shift, ..)))
                && kinds.0.is_power_of_two()
            {
                bodies |= *kinds;
            }
        });
        self.chains.iter().for_each(|chain| bodies |= IdSet::only(chain.kind));
        rules.walk_stmts(&mut |stmt| match &stmt.kind {
            StmtKind::For(_, Expr { kind: ExprKind::Kinds(kinds), .. }, body) if kinds.0.is_power_of_two() => {
                let is_rank = |id| kinds.ids(rules.kinds.len()).any(|kind| rules.kinds[kind].glyph_field == Some(id));
                let renumbers = matches!(&body[..], [Stmt { kind: StmtKind::Assign(Place::Variable(id, _), _), .. }] if is_rank(*id));
                bodies |= if renumbers { *kinds } else { KindSet::NONE };
            }
            StmtKind::AtOnce(..) => stmt.walk(&mut |inner| deliberate.push(&inner.span)),
            _ => {}
        });
        rules.walk_stmts(&mut |stmt| {
            if let StmtKind::Motion(Motion { movers, course: Course::Step(Some(_)) | Course::Slide(Some(_)), .. }) = &stmt.kind
                && let [movers @ Expr { kind: ExprKind::Kinds(kinds), .. }] = &movers[..]
                && kinds.0.is_power_of_two()
                && *kinds & bodies == *kinds
                && !self.is_lone(movers)
                && !deliberate.contains(&&stmt.span)
            {
                let help = "Add `as one` to keep them together. If each is to go by itself, put this in `at once { }`.";
                let message = format!("Each `{}` moves by itself, so one that is blocked is left behind.", movers.span.text());
                found.push(warning("torn-apart", message, &stmt.span, "this can tear them apart", help));
            }
        });
    }

    /// A solid mover is put down by a move or a rule that never asks who is there.
    fn stackings(&self, found: &mut Vec<Diagnostic>) {
        let rules = &self.rules;
        let solid: Vec<_> = (0..rules.kinds.len()).filter(|&kind| !rules.kinds[kind].ghost).collect();
        let are_several = solid.len() > 1 || solid.iter().any(|&kind| self.kind_declaration(kind).plural);
        let asks = |part: &Expr| match &part.kind {
            ExprKind::Unary(Unary::Cover, movers) => local_of(movers).is_none() && !self.is_lone(movers),
            ExprKind::Binary(Binary::Touching, ..) | ExprKind::Flood(..) => true,
            _ => false,
        };
        let of_moves = rules.moves.iter().map(|each| {
            (
                &each.body,
                each.parameters
                    .iter()
                    .map(|parameter| &parameter.choices)
                    .chain(&each.guard)
                    .any(|expr| expr.mentions(&asks)),
            )
        });
        let of_rules =
            rules.rules.iter().map(|rule| (&rule.body, rule.head().any(|expr| expr.mentions(&asks))));
        for (block, has_asked) in
            of_moves.chain(of_rules).chain([(&rules.after_move, false)]).filter(|_| are_several)
        {
            let (mut puts, mut clears) = (Vec::new(), false);
            for outer in block {
                outer.walk(&mut |stmt| match &stmt.kind {
                    StmtKind::Put(mover, _) if solid.iter().any(|&kind| mover.ty.kinds().has(kind)) => {
                        puts.push(&stmt.span)
                    }
                    StmtKind::Remove(_) => clears = true,
                    _ => {}
                });
            }
            // Two of them may change places.
            if let [span] = puts[..]
                && span.text().starts_with("put")
                && !(has_asked || clears || block.iter().any(|stmt| stmt.mentions(&asks)))
            {
                let help =
                    "Write `jump M to PLACE`, which can be blocked, or test first with `no mover[PLACE]`.";
                found.push(warning(
                    "may-stack",
                    "Nothing blocks `put`, so two solid movers may come to share a cell.",
                    span,
                    "this never asks who is there",
                    help,
                ));
            }
        }
    }
}

/// `gone` holds the locals that have been removed on the way here, each with the statement that did it.
fn reads_after_removal<'r>(
    block: &'r [Stmt],
    gone: &mut Vec<(LocalId, &'r Span)>,
    found: &mut Vec<Diagnostic>,
) {
    let outer = gone.len();
    for stmt in block {
        stmt.each_expr(|expr| {
            expr.walk(&mut |part| {
                let (ExprKind::Unary(Unary::Cover | Unary::Anchor, movers) | ExprKind::Variable(_, Some(movers))) = &part.kind else { return };
                if let Some((_, removal)) = gone.iter().find(|each| takes_in(movers, each.0)) {
                    let help = "Keep what is needed first, as in `let cells = c.cells`. To join movers, write `merge c into j`.";
                    let warning = warning("reads-removed", "A mover that has been removed has no cells and no fields.", &part.span, "gone by now", help);
                    found.push(warning.with_label(removal, "removed here"));
                }
            });
        });
        match &stmt.kind {
            StmtKind::Remove(movers) => gone.extend(local_of(movers).zip(Some(&stmt.span))),
            _ => stmt.blocks().into_iter().for_each(|inner| reads_after_removal(inner, gone, found)),
        }
    }
    gone.truncate(outer);
}
