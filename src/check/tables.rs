//! `let name(x in A) = E`: a constant table by cell or by number. An entry may read those before it.

use super::build::{ANY_CELL, At};
use super::setup::Resolved;
use super::{Checker, Checking, error};
use crate::diagnostic::Span;
use crate::rules::*;
use crate::syntax::ast;

#[derive(Clone)]
pub(super) struct Lookup {
    table: usize,
    sort: Sort,
    /// A constant, and for numbers the least of its members.
    keys: Expr,
    least: Option<Expr>,
}

impl Lookup {
    fn position(&self, key: Expr, at: At) -> Expr {
        match &self.least {
            Some(least) => at.binary(Binary::Subtract, key, least.clone()),
            None => at.unary(Unary::Index, key),
        }
    }
}

impl<'a> Checker<'a> {
    pub(super) fn declare_table(&mut self, id: usize, declared: &'a ast::Table) -> Checking<Resolved> {
        let (at, keys) = (At(&declared.name), self.collection(&declared.key.value)?);
        let is_by_number = keys.ty.sort() == Sort::Int;
        let keys = if is_by_number { keys } else { self.convert(keys, Type::Set(ANY_CELL))? };
        let keys = self.add_constant(declared.name.text(), keys);
        let least = at.choice(
            at.unary(Unary::Any, keys.clone()),
            at.unary(Unary::First, keys.clone()),
            at.value(0, keys.ty.sort()),
        );
        let least = is_by_number.then(|| self.add_constant(declared.name.text(), least));
        // Until its type is known, what it reads of itself is taken for a number.
        let mut lookup = Lookup { table: self.tables.len(), sort: Sort::Int, keys: keys.clone(), least };
        self.tables.insert(id, lookup.clone());
        let (local, value) =
            self.for_member(&declared.key.name, &Ok(keys.clone()), |this| this.expr(&declared.value));
        let value = self.single(value?)?;
        let reads_itself = value.mentions(
            &|part| matches!(part.kind, ExprKind::Entry(Table::Own(table), _) if table == lookup.table),
        );
        lookup.sort = value.ty.sort();
        if !value.ty.kinds().is_empty() || (reads_itself && lookup.sort != Sort::Int) {
            let help = "A table holds numbers, truth values, directions, enum members or cells, and only one of numbers can read itself.";
            return self.fail(error(
                "wrong-type",
                "A table can't hold this.",
                &value.span,
                self.describe(value.ty),
                help,
            ));
        }
        let position = lookup.position(at.local(local, Type::One(keys.ty.sort())), at);
        self.rules
            .setup
            .push(Setup::Table(Tabulation { table: lookup.table, local, keys, position, value }.into()));
        self.tables.insert(id, lookup);
        Ok(Resolved::Placed)
    }

    pub(super) fn look_up(
        &mut self,
        id: usize,
        name: &'a Span,
        arguments: &'a [ast::Expr],
        at: At,
    ) -> Checking<Expr> {
        self.needs_level(name)?;
        if !self.tables.contains_key(&id) {
            self.resolve(id, name)?;
        }
        let (lookup, [key]) = (self.tables[&id].clone(), arguments) else {
            let message = format!("`{}` is a table, which takes one argument.", name.text());
            return self.fail(error(
                "wrong-arguments",
                message,
                at.0,
                "wrong arguments",
                format!("Write `{}(x)`.", name.text()),
            ));
        };
        let key = self.expect(key, Type::One(lookup.keys.ty.sort()))?;
        let position = self.share(key, |_, key| {
            at.choice(
                at.binary(Binary::Member, key.clone(), lookup.keys.clone()),
                lookup.position(key, at),
                at.int(-1),
            )
        });
        Ok(at.expr(ExprKind::Entry(Table::Own(lookup.table), position.into()), Type::One(lookup.sort)))
    }
}
