//! Expressions: their types, and the kernel forms that they stand for.

use super::build::At;
use super::convert::{brief, is_mover};
use super::names::Binding;
use super::{Checker, Checking, Moment, Reported, error};
use crate::diagnostic::Span;
use crate::rules::{Binary, Expr, ExprKind, Glyph, LocalId, SetOp, Sort, Type, Unary};
use crate::syntax::ast::{self, ExprKind as Syntax, Operator, Quantifier};

/// These two count with every `define` and `action` written out.
const MAX_DEPTH: usize = 160;
const MAX_WORK: usize = 200_000;

impl<'a> Checker<'a> {
    /// Charges for what is about to be built, since nested `define`s can double it at each level.
    pub(super) fn spend(&mut self, work: usize, span: &Span) -> Checking<()> {
        let before = self.work;
        self.work += work;
        if self.work <= MAX_WORK {
            return Ok(());
        }
        if before <= MAX_WORK {
            let span = self.expansions.first().map_or(span, |(_, used)| used);
            let message = format!(
                "With every `define` and `action` written out, the rules have over {MAX_WORK} parts."
            );
            let help = "Work a repeated value out once, with `let` or by passing it as an argument.";
            self.report(error("too-large", message, span, "the limit is passed here", help));
        }
        Err(Reported)
    }

    /// After an error, makes every expression and statement fail without another.
    pub(super) fn give_up(&mut self) {
        self.work = MAX_WORK + 1;
    }

    pub(super) fn deeper<T>(
        &mut self,
        span: &Span,
        check: impl FnOnce(&mut Self) -> Checking<T>,
    ) -> Checking<T> {
        self.spend(1, span)?;
        if self.depth >= MAX_DEPTH {
            let span = self.expansions.first().map_or(span, |(_, used)| used);
            let message = "With every `define` and `action` written out, this is nested too deeply.";
            let label = format!("more than {MAX_DEPTH} levels");
            return self.fail(error(
                "too-deep",
                message,
                span,
                label,
                "Work out some of its parts first, with `let`.",
            ));
        }
        self.depth += 1;
        let result = check(self);
        self.depth -= 1;
        result
    }

    pub(super) fn expr(&mut self, expr: &'a ast::Expr) -> Checking<Expr> {
        if let Some((_, member)) = self.subjects.iter().rfind(|(subject, _)| std::ptr::eq(*subject, expr)) {
            return self.bound_value(member.clone(), &expr.span);
        }
        let mut value = self.deeper(&expr.span, |this| this.lower(expr))?;
        value.span = expr.span.clone();
        self.note_mention(expr, &value);
        Ok(value)
    }

    fn lower(&mut self, expr: &'a ast::Expr) -> Checking<Expr> {
        let (span, at) = (&expr.span, At(&expr.span));
        match &expr.kind {
            Syntax::Name(_) | Syntax::Field(..) | Syntax::Call(..)
                if self.is_stored_list(expr)
                    || (matches!(expr.kind, Syntax::Call(..)) && self.written(expr, false).is_some()) =>
            {
                let sequence = self.sequence(expr)?.ok_or(Reported)?;
                self.values_of(&sequence, at)
            }
            Syntax::Number(number) => Ok(at.int(*number)),
            Syntax::Glyph(letter) => self.glyph_set(Glyph::Char(*letter), span),
            Syntax::Name(name) => self.name(name),
            Syntax::Template(_) => Err(self.misplaced_text(span)),
            Syntax::List(members) => self.list(members, at),
            Syntax::Call(name, arguments) => self.call(name, arguments, at),
            Syntax::Aggregate(name, selection, body) => self.aggregate(name, selection, body, at),
            Syntax::Field(owner, name) => self.field(owner, name, at),
            Syntax::Index(movers, region) => self.index(movers, region, at),
            Syntax::Negate(operand) => self.expr(operand).and_then(|operand| self.negate(operand, at)),
            Syntax::Not(operand) => self.condition(operand).map(|operand| at.not(operand)),
            Syntax::Binary(operator, left, right) => self.binary(*operator, left, right, at),
            Syntax::IsGone(operand) => self.is_gone(operand, at),
            Syntax::HasMoved(operand) => self.has_moved(operand, at),
            Syntax::HasMerged(operand) => self.has_merged(operand, span),
            Syntax::If(parts) => self.conditional(parts, at),
            Syntax::Filter(selection) => self.selection(&selection.binder, &selection.guard),
            Syntax::Quantified(quantifier, selection, body) => {
                self.quantified(*quantifier, selection, body.as_deref(), at)
            }
            Syntax::ShortQuantified(quantifier, body) => self.short_quantified(*quantifier, body, at),
            Syntax::Invalid => Err(Reported),
        }
    }

    fn binary(
        &mut self,
        operator: Operator,
        left: &'a ast::Expr,
        right: &'a ast::Expr,
        at: At,
    ) -> Checking<Expr> {
        if let (Operator::Range, Syntax::Glyph(from), Syntax::Glyph(to)) = (operator, &left.kind, &right.kind)
        {
            return self.glyph_range(*from, *to, at.0);
        }
        if matches!(operator, Operator::Equal | Operator::NotEqual)
            && let Some(same) = self.are_same_lists(left, right, at)?
        {
            return Ok(if operator == Operator::Equal { same } else { at.not(same) });
        }
        let (left, right) = (self.beside_letter(left, right), self.beside_letter(right, left));
        let (left, right) = (left?, right?);
        if operator == Operator::Intersection {
            self.note_bit_test(&left, &right, at.0);
        }
        self.operate(operator, left, right, at)
    }

    fn conditional(&mut self, [condition, then, otherwise]: &'a [ast::Expr; 3], at: At) -> Checking<Expr> {
        let (condition, then, otherwise) = (self.condition(condition), self.expr(then), self.expr(otherwise));
        let (then, otherwise) = self.unify(then?, otherwise?, false)?;
        Ok(at.choice(condition?, then, otherwise))
    }

    fn misplaced_text(&mut self, span: &Span) -> Reported {
        let inside = span.text().trim_matches('"');
        let error = error(
            "wrong-type",
            "Text can only be printed, by `say` or in a message.",
            span,
            "this is text",
            "",
        );
        self.report(if inside.chars().count() == 1 {
            let glyph = format!("'{inside}'");
            super::error(
                "glyph-quotes",
                "A glyph goes in single quotes.",
                span,
                "these are double",
                format!("Write `{glyph}`."),
            )
            .with_fix(span, glyph)
        } else if self.symbols.contains_key(inside) {
            error.with_help(format!("A name has no quotes: `{inside}`.")).with_fix(span, inside)
        } else {
            error.with_help("To tell a few cases apart, declare an `enum`.")
        })
    }

    fn list(&mut self, members: &'a [ast::Expr], at: At) -> Checking<Expr> {
        let members = self.each(members, Self::expr)?;
        self.unite(members, at)
    }

    /// The union of some values and sets.
    pub(super) fn unite(&mut self, mut members: Vec<Expr>, at: At) -> Checking<Expr> {
        // Halving keeps the tree shallow however long the list is.
        match members.len() {
            0 => Ok(at.list(members, Sort::Int)),
            1 => {
                let member = members.remove(0);
                Ok(At(&member.span.clone()).set(member))
            }
            count => {
                let later = members.split_off(count / 2);
                let (left, right) = (self.unite(members, at)?, self.unite(later, at)?);
                let (left, right) = self.unify(left, right, true)?;
                Ok(at.combine(SetOp::Union, left, right))
            }
        }
    }

    fn index(&mut self, movers: &'a ast::Expr, region: &'a ast::Expr, at: At) -> Checking<Expr> {
        if let Some(member) = self.indexed(movers, region, at)? {
            return Ok(member);
        }
        let (set, region) = (self.collection(movers), self.expr(region));
        let (set, region) = (set?, region?);
        let (set_text, region_text) = (brief(&set), brief(&region));
        let help = match (set.ty.sort(), region.ty.sort()) {
            (_, Sort::Int) => format!("For a member by position, write `nth({set_text}, {region_text})`."),
            (Sort::Mover(_), _) => {
                let cells = self.convert(region, Type::Set(super::build::ANY_CELL))?;
                return Ok(at.binary(Binary::Touching, set, cells));
            }
            (Sort::Cell(_), Sort::Mover(_)) => {
                format!(
                    "For the cell under it, write `{region_text}.cell`. For what two sets share, write `{set_text} & {region_text}`."
                )
            }
            _ => format!("For what two sets share, write `{set_text} & {region_text}`."),
        };
        self.fail(error(
            "wrong-type",
            "`A[R]` picks the movers of A that touch the cells R.",
            at.0,
            "not of that form",
            help,
        ))
    }

    fn is_gone(&mut self, operand: &'a ast::Expr, at: At) -> Checking<Expr> {
        let value = self.expr(operand)?;
        if !value.ty.is_set() && !is_mover(value.ty) {
            let message = format!("`{}` is {}, which is never gone.", brief(&value), self.describe(value.ty));
            let help = "`is gone` asks of a mover or a set. To ask whether a cell is off the board, write `c == edge`.";
            return self.fail(error("wrong-type", message, &value.span, "expected a mover or a set", help));
        }
        Ok(at.not(at.unary(Unary::Any, At(&operand.span).set(value))))
    }

    fn has_moved(&mut self, operand: &'a ast::Expr, at: At) -> Checking<Expr> {
        let movers = self.expr(operand)?;
        if let Moment::Load | Moment::Answer = self.moment {
            let message = "`has moved` asks about the move being made, and here there is none.";
            let help = "Write `define` in place of `let` for something that is worked out at each use.";
            return self.fail(error("misplaced", message, at.0, "no move is being made", help));
        }
        if let Type::One(Sort::Mover(_)) = movers.ty {
            return Ok(at.unary(Unary::Moved, movers));
        }
        let movers = self.convert(movers, Type::Set(super::convert::ANY_MOVER))?;
        Ok(at.unary(Unary::Any, self.keep(movers, |mover| at.unary(Unary::Moved, mover))))
    }

    /// `x in A`, or `x in A where C`.
    pub(super) fn selection(
        &mut self,
        binder: &'a ast::Setting,
        guard: &'a Option<ast::Expr>,
    ) -> Checking<Expr> {
        let set = self.collection(&binder.value);
        let Some(guard) = guard else { return set };
        let (local, condition) = self.for_member(&binder.name, &set, |this| this.condition(guard));
        Ok(At(&binder.value.span).filter(local, set?, condition?))
    }

    /// Checks `body` with a name for the members of a set.
    pub(super) fn for_member<T>(
        &mut self,
        name: &'a Span,
        set: &Checking<Expr>,
        body: impl FnOnce(&mut Self) -> T,
    ) -> (LocalId, T) {
        self.scoped(|this| (this.bind_member(name, set), body(this)))
    }

    fn quantified(
        &mut self,
        quantifier: Quantifier,
        selection: &'a ast::Selection,
        body: Option<&'a ast::Expr>,
        at: At,
    ) -> Checking<Expr> {
        let set = self.selection(&selection.binder, &selection.guard);
        let Some(body) = body else { return self.has_members(quantifier, set?, at) };
        let (local, condition) = self.for_member(&selection.binder.name, &set, |this| this.condition(body));
        Ok(quantify(quantifier, local, set?, condition?, at))
    }

    fn has_members(&mut self, quantifier: Quantifier, set: Expr, at: At) -> Checking<Expr> {
        let any = at.unary(Unary::Any, set);
        match quantifier {
            Quantifier::Some => Ok(any),
            Quantifier::No => Ok(at.not(any)),
            Quantifier::All => {
                let help = "Write `all crate at goal`, or `all c in crate: c at goal`.";
                self.fail(error(
                    "syntax",
                    "This does not say what holds of all of them.",
                    at.0,
                    "all what?",
                    help,
                ))
            }
        }
    }

    /// `all crate at goal` says something of each member of its subject. `no gem` has only a subject.
    fn short_quantified(&mut self, quantifier: Quantifier, body: &'a ast::Expr, at: At) -> Checking<Expr> {
        let Some(subject) = subject_of(body).filter(|_| !self.is_stored_list(body)) else {
            let set = self.collection(body)?;
            return self.refuse_single(set).and_then(|set| self.has_members(quantifier, set, at));
        };
        if let (Syntax::IsGone(_), Quantifier::Some | Quantifier::No) = (&body.kind, quantifier) {
            let name = subject.span.text();
            let message = format!("A set holds only what is left, so no member of `{name}` is ever gone.");
            let help = format!("Compare `count({name})` with a top-level `let total = count({name})`.");
            return self.fail(error("wrong-type", message, at.0, "never changes", help));
        }
        let set = self.collection(subject).and_then(|set| self.refuse_single(set))?;
        let (local, member) = self.member_of(&set);
        let member = Binding::InHand(member, subject.span.clone());
        let condition = self.scoped(|this| {
            if let Syntax::Name(name) = &subject.kind {
                this.scope.push((name.text(), member.clone()));
            }
            this.subjects.push((subject, member));
            let condition = this.condition(body);
            this.subjects.pop();
            condition
        });
        Ok(quantify(quantifier, local, set, condition?, at))
    }

    /// `all`, `some` and `no` say nothing useful of one number, direction or truth value.
    fn refuse_single(&mut self, set: Expr) -> Checking<Expr> {
        match &set.kind {
            ExprKind::List(members) if members.len() == 1 && !super::convert::is_place(set.ty) => {
                let message = format!(
                    "`{}` is {}, but a set is needed here.",
                    brief(&set),
                    self.describe(members[0].ty)
                );
                let help = "The set comes first, as in `all crate at goal`, or is named, as in `all c in crate: ...`.";
                self.fail(error("wrong-type", message, &set.span, "expected a set", help))
            }
            _ => Ok(set),
        }
    }
}

fn quantify(quantifier: Quantifier, local: LocalId, set: Expr, condition: Expr, at: At) -> Expr {
    let witness =
        if quantifier == Quantifier::All { At(&condition.span.clone()).not(condition) } else { condition };
    let any = at.unary(Unary::Any, at.filter(local, set, witness));
    if quantifier == Quantifier::Some { any } else { at.not(any) }
}

/// The set that a condition starts with. A phrase that is no condition has none.
fn subject_of(condition: &ast::Expr) -> Option<&ast::Expr> {
    fn leftmost(expr: &ast::Expr) -> &ast::Expr {
        match &expr.kind {
            Syntax::Field(owner, name) if name.text() != "cells" => leftmost(owner),
            Syntax::Binary(operator, left, _) if operator.rank() >= Operator::Add.rank() => leftmost(left),
            _ => expr,
        }
    }
    match &condition.kind {
        Syntax::Not(inner) => subject_of(inner),
        Syntax::Binary(operator, left, _) if operator.compares() => Some(leftmost(left)),
        Syntax::IsGone(operand) | Syntax::HasMoved(operand) | Syntax::HasMerged(operand) => {
            Some(leftmost(operand))
        }
        Syntax::Field(_, name) if name.text() != "cells" => Some(leftmost(condition)),
        _ => None,
    }
}
