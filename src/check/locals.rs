//! Variables that the rule file does not declare at its top level: those of a block, and those behind short forms.
//!
//! Each has its first value again when its work is done, so the compiler finds that it is no part of a state.

use super::build::{ANY_CELL, At};
use super::convert::is_empty_list;
use super::names::Binding;
use super::variables::Store;
use super::{Checker, Checking, Moment, error};
use crate::diagnostic::Span;
use crate::rules::*;
use crate::syntax::ast;

/// The size of a number that has been given no range.
pub(super) const LARGE: i64 = 1 << 60;

impl<'a> Checker<'a> {
    /// A variable of one value, which starts as 0, false, the edge or the first of its type.
    pub(super) fn hidden(&mut self, name: &str, owner: Owner, domain: Domain, at: At) -> VariableId {
        let initial = match &domain {
            Domain::Range(..) => at.int(0),
            Domain::Bool => at.truth(false),
            Domain::Enum(id) => at.value(0, Sort::Enum(*id)),
            Domain::Direction => at.direction(self.rules.ways.directions()[0]),
            Domain::Cell => at.edge(),
        };
        let id = self.add_variable(Variable {
            name: name.into(),
            owner,
            domain,
            is_set: false,
            initial,
            span: at.0.clone(),
        });
        self.rules.notes.hidden.push(id);
        id
    }

    /// Has a variable start at the low end of its range, or makes it a set that starts empty.
    pub(super) fn start_least(&mut self, id: VariableId, is_set: bool) {
        let variable = &mut self.rules.variables[id];
        match &variable.domain {
            _ if is_set => {
                (variable.is_set, variable.initial) =
                    (true, At(&variable.span).list(Vec::new(), variable.initial.ty.sort()))
            }
            Domain::Range(least, _) => variable.initial = least.clone(),
            _ => {}
        }
    }

    pub(super) fn read_hidden(&self, id: VariableId, owner: Option<&Expr>, at: At) -> Expr {
        at.expr(ExprKind::Variable(id, owner.cloned().map(Box::new)), self.stored_type(&Store::Plain(id)))
    }

    /// `var` in a block. Gives what ends it.
    pub(super) fn local_variable(
        &mut self,
        declared: &'a ast::Local,
        at: At,
        block: &mut Block,
    ) -> Checking<Stmt> {
        let value = self.expr(&declared.initial);
        let store = value.clone().and_then(|value| self.local_store(declared, &value));
        self.bind(&declared.name, store.clone().map_or(Binding::Broken, Binding::Variable));
        let store = store?;
        self.store(&store, None, value?, at, block)?;
        Ok(self.reset(&store, at))
    }

    fn local_store(
        &mut self,
        ast::Local { name, domain, is_set, .. }: &'a ast::Local,
        value: &Expr,
    ) -> Checking<Store> {
        let at = At(name);
        let (holds, is_set) = match (domain, value.ty) {
            (Some(domain), _) => (self.at_top_level(Moment::Load, |this| this.holds(domain))?, *is_set),
            (None, ty) if is_empty_list(value) || (ty.is_set() && !super::convert::is_place(ty)) => {
                let help = format!("Give its type, as in `var {}: set of 0..9 = []`.", name.text());
                return self.fail(error(
                    "wrong-type",
                    "It is not clear what this set may come to hold.",
                    name,
                    "needs a type",
                    help,
                ));
            }
            (None, ty) => {
                let domain = match ty.sort() {
                    Sort::Mover(kinds) => Err(kinds),
                    Sort::Int => Ok(Domain::Range(at.int(-LARGE), at.int(LARGE))),
                    Sort::Bool => Ok(Domain::Bool),
                    Sort::Enum(id) => Ok(Domain::Enum(id)),
                    Sort::Direction => Ok(Domain::Direction),
                    Sort::Cell(_) => Ok(Domain::Cell),
                };
                (
                    domain.map_or_else(super::variables::Holds::Movers, super::variables::Holds::Values),
                    ty.is_set(),
                )
            }
        };
        let flags = |this: &mut Self, owner| Store::Flags {
            variable: this.add_flag(name, owner),
            holds_one: !is_set,
            at_load: None,
        };
        Ok(match holds {
            super::variables::Holds::Movers(kinds) => flags(self, Owner::Movers(kinds)),
            super::variables::Holds::Values(Domain::Cell) if is_set => {
                flags(self, Owner::Cells(self.all_tiles()))
            }
            super::variables::Holds::Values(values) => {
                let id = self.hidden(name.text(), Owner::Global, values, at);
                if domain.is_some() {
                    self.start_least(id, is_set);
                }
                Store::Plain(id)
            }
        })
    }

    /// A set of cells that starts empty.
    pub(super) fn hidden_cells(&mut self, at: At) -> Store {
        Store::Flags {
            variable: self.add_flag(at.0, Owner::Cells(self.all_tiles())),
            holds_one: false,
            at_load: None,
        }
    }

    pub(super) fn reset(&mut self, store: &Store, at: At) -> Stmt {
        match *store {
            Store::Plain(id) => at.assign(id, None, self.rules.variables[id].initial.clone()),
            Store::Flags { variable, .. } => {
                let flagged = self.read_global(store, at);
                self.set_flags(variable, flagged, false, at)
            }
        }
    }

    /// `choose name: N of A`. Each member comes no earlier than the last, so a choice is made in just one order.
    pub(super) fn choose_several(
        &mut self,
        name: &'a Span,
        count: &'a ast::Expr,
        set: &'a ast::Expr,
        at: At,
        block: &mut Block,
    ) -> Checking<()> {
        const MAX_WRITTEN_OUT: i64 = 16;
        let parts = (self.number(count), self.collection(set));
        self.bind(name, Binding::Broken);
        let (count, mut left) = (parts.0?, self.share_in(block, parts.1?));
        let sort = left.ty.sort();
        let rank = |member: &Expr| match sort {
            Sort::Mover(_) => at.unary(Unary::Index, at.unary(Unary::Anchor, member.clone())),
            _ => member.clone(),
        };
        let after = |this: &mut Self, set: Expr, taken: Expr, last: &Expr| {
            let others = at.combine(SetOp::Difference, set, taken);
            this.keep(others, |member| at.binary(Binary::LessOrEqual, rank(last), rank(&member)))
        };
        if let Some(count @ 0..=MAX_WRITTEN_OUT) = super::build::literal(&count) {
            let (whole, mut chosen) = (left.clone(), Vec::new());
            for _ in 0..count {
                let (local, member) = self.member_of(&whole);
                block.push(at.stmt(StmtKind::Choose(local, left)));
                chosen.push(member.clone());
                left = after(self, whole.clone(), at.list(chosen.clone(), sort), &member);
            }
            let chosen = self.share_in(block, at.list(chosen, sort));
            self.bind(name, Binding::Value(chosen));
            return Ok(());
        }
        let store = match sort {
            Sort::Cell(_) => self.hidden_cells(at),
            Sort::Mover(kinds) => Store::Flags {
                variable: self.add_flag(name, Owner::Movers(kinds)),
                holds_one: false,
                at_load: None,
            },
            _ => {
                let help =
                    format!("Choose among cells or movers, or a fixed number of at most {MAX_WRITTEN_OUT}.");
                return self.fail(error(
                    "not-constant",
                    "Too much depends on the level here.",
                    &count.span,
                    "how many?",
                    help,
                ));
            }
        };
        let taken = self.read_global(&store, at);
        let later = self.share(at.unary(Unary::Last, taken.clone()), |this, last| {
            after(this, left.clone(), taken.clone(), &last)
        });
        let (local, member) = self.member_of(&left);
        let mut round = vec![
            at.stmt(StmtKind::Choose(local, at.choice(at.unary(Unary::Any, taken.clone()), later, left))),
        ];
        self.store(&store, Some(ast::Operator::Union), member, at, &mut round)?;
        block.push(at.stmt(StmtKind::Repeat(count, round)));
        let chosen = self.share_in(
            block,
            Expr { ty: Type::Set(if let Sort::Cell(_) = sort { ANY_CELL } else { sort }), ..taken },
        );
        self.bind(name, Binding::Value(chosen));
        block.push(self.reset(&store, at));
        Ok(())
    }
}
