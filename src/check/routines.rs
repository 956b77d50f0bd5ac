//! `define` and `action`, which are written out at each use.

use super::build::{At, is_atom};
use super::convert::is_empty_list;
use super::names::{Binding, Meaning};
use super::{Checker, Checking, Moment, Reported, error};
use crate::diagnostic::Span;
use crate::rules::{Block, Expr, ExprKind, LocalId, StmtKind};
use crate::syntax::ast::{self, DeclarationKind, Routine};

impl<'a> Checker<'a> {
    /// What a name for `value` stands for, and the local that must first be given the value, if any.
    pub(super) fn hold(&mut self, value: Expr) -> (Binding, Option<(LocalId, Expr)>) {
        if is_atom(&value) || is_empty_list(&value) {
            return (Binding::Value(value), None);
        }
        let local = self.fresh_local();
        if self.is_lone(&value) {
            self.lone_locals.insert(local);
        }
        (Binding::Value(At(&value.span).local(local, value.ty)), Some((local, value)))
    }

    /// A value, or else a list that keeps its order.
    pub(super) fn meant(&mut self, expr: &'a ast::Expr) -> Checking<Binding> {
        match self.sequence(expr)? {
            Some(sequence) => Ok(Binding::Sequence(sequence)),
            None => self.expr(expr).map(Binding::Value),
        }
    }

    /// What a name stands for in the statements that follow in `block`, whatever they change.
    pub(super) fn hold_in(&mut self, block: &mut Block, meant: Binding, at: At) -> Binding {
        match meant {
            Binding::Sequence(sequence) => Binding::Sequence(self.snapshot(sequence, block)),
            Binding::Value(value) => {
                let (binding, held) = self.hold(value);
                block.extend(held.map(|(local, value)| at.stmt(StmtKind::Let(local, value))));
                binding
            }
            other => other,
        }
    }

    pub(super) fn arguments<Body>(
        &mut self,
        routine: &'a Routine<Body>,
        used: &Span,
        arguments: &'a [ast::Expr],
    ) -> Checking<Vec<Binding>> {
        let values = self.each(arguments, Self::meant);
        let (name, wanted) = (routine.name.text(), routine.parameters.len());
        if arguments.len() == wanted {
            return values;
        }
        let names: Vec<_> = routine.parameters.iter().map(Span::text).collect();
        let call = if names.is_empty() { name.into() } else { format!("{name}({})", names.join(", ")) };
        let message = format!("`{name}` takes {wanted} argument{}.", if wanted == 1 { "" } else { "s" });
        let error = error(
            "wrong-arguments",
            message,
            used,
            format!("given {}", arguments.len()),
            format!("Write `{call}`."),
        );
        self.fail(error.with_label(&routine.name, "declared here"))
    }

    /// Checks a routine's body, which sees its parameters and the file's names, and no others.
    pub(super) fn expand<Body, T>(
        &mut self,
        routine: &'a Routine<Body>,
        used: &'a Span,
        arguments: Vec<Binding>,
        check: impl FnOnce(&mut Self) -> Checking<T>,
    ) -> Checking<T> {
        if self.expansions.iter().any(|(name, _)| **name == routine.name) {
            let help =
                "Nothing is recursive. To do something again and again, use `repeat`, `for` or `settle`.";
            let error =
                error("cycle", format!("`{}` uses itself.", routine.name.text()), used, "used here", help);
            return self.fail(error.with_label(&routine.name, "while writing out this"));
        }
        self.expansions.push((&routine.name, used));
        let result = self.at_top_level(self.moment, |this| {
            routine.parameters.iter().zip(arguments).for_each(|(name, value)| this.bind(name, value));
            check(this)
        });
        self.expansions.pop();
        result
    }

    pub(super) fn inline_define(
        &mut self,
        routine: &'a Routine<ast::Expr>,
        used: &'a Span,
        arguments: &'a [ast::Expr],
    ) -> Checking<Expr> {
        let values = self.arguments(routine, used, arguments)?;
        let (bindings, held): (Vec<_>, Vec<_>) = (values.into_iter())
            .map(|meant| match meant {
                Binding::Value(value) if !matches!(value.kind, ExprKind::Tiles(_) | ExprKind::Kinds(_)) => {
                    self.hold(value)
                }
                // An expression changes nothing, so these mean the same inside it.
                _ => (meant, None),
            })
            .unzip();
        let held: Vec<_> = held.into_iter().flatten().collect();
        // Each local puts the body one level further down.
        self.depth += held.len();
        let body = self.expand(routine, used, bindings, |this| this.expr(&routine.body));
        self.depth -= held.len();
        Ok(held.into_iter().rfold(body?, |body, (local, value)| {
            let ty = body.ty;
            At(used).expr(ExprKind::Let(local, Box::new(value), Box::new(body)), ty)
        }))
    }

    pub(super) fn run_action(
        &mut self,
        used: &'a Span,
        arguments: &'a [ast::Expr],
        block: &mut Block,
    ) -> Checking<()> {
        let name = used.text();
        let Some(action) = self.actions.get_mut(name) else {
            let mut actions: Vec<_> = self.actions.keys().copied().collect();
            actions.sort_unstable();
            return Err(self.unknown(
                used,
                "action",
                actions,
                &format!("Declare it: `action {name} {{ ... }}`."),
            ));
        };
        action.used = true;
        let Meaning::Action(routine) = action.meaning else { return Err(Reported) };
        let arguments = self.arguments(routine, used, arguments)?;
        let bindings = arguments.into_iter().map(|meant| self.hold_in(block, meant, At(used))).collect();
        block.extend(self.expand(routine, used, bindings, |this| Ok(this.block(&routine.body)))?);
        Ok(())
    }

    /// Finds the mistakes that don't depend on the arguments.
    pub(super) fn check_unused_routines(&mut self) {
        for declaration in &self.file.declarations {
            match &declaration.kind {
                DeclarationKind::Define(routine) => {
                    self.check_alone(routine, false, |this| drop(this.text(&routine.body)))
                }
                DeclarationKind::Action(routine) => {
                    self.check_alone(routine, true, |this| drop(this.block(&routine.body)))
                }
                _ => {}
            }
        }
    }

    fn check_alone<Body>(
        &mut self,
        routine: &'a Routine<Body>,
        is_action: bool,
        check: impl FnOnce(&mut Self),
    ) {
        self.refuse_repeated(&routine.parameters);
        let table = if is_action { &self.actions } else { &self.symbols };
        if !table[routine.name.text()].used {
            self.at_top_level(Moment::Never, |this| {
                routine.parameters.iter().for_each(|name| this.bind(name, Binding::Broken));
                check(this);
            });
        }
    }
}
