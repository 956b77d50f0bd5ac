//! The input's lists and words, written out as entries of the level's tables.

use super::build::At;
use super::names::{Binding, Meaning};
use super::{Checker, Checking};
use crate::diagnostic::Span;
use crate::rules::*;
use crate::syntax::ast::{self, ExprKind as Syntax};

fn entry(table: Table, position: Expr, sort: Sort, at: At) -> Expr {
    at.expr(ExprKind::Entry(table, Box::new(position)), Type::One(sort))
}

/// The numbers from 0 that are below a count.
pub(super) fn positions(count: Expr, at: At) -> Expr {
    let last = at.binary(Binary::Subtract, count, at.int(1));
    at.expr(ExprKind::Range(Box::new(at.int(0)), Box::new(last)), Type::Set(Sort::Int))
}

pub(super) fn sort_of(notation: Notation) -> Sort {
    if let Notation::Member(id) = notation { Sort::Enum(id) } else { Sort::Int }
}

impl<'a> Checker<'a> {
    /// A constant that is added when it is first needed. No name in a rule file has a space, as these do.
    pub(super) fn derived(&mut self, name: &str, at: At, value: impl FnOnce(&mut Self) -> Expr) -> Expr {
        match self.rules.constants.iter().position(|constant| constant.name == name) {
            Some(id) => at.expr(ExprKind::Constant(id), self.rules.constants[id].value.ty),
            None => {
                let value = value(self);
                self.add_constant(name, value)
            }
        }
    }

    pub(super) fn length(&mut self, id: ListId, at: At) -> Expr {
        self.derived(&format!("length {id}"), at, |_| entry(Table::Lengths, at.int(id as i64), Sort::Int, at))
    }

    /// `lines of list of x` would be read as three names.
    pub(super) fn refuse_nested_list(&mut self, record: &ast::Record) {
        if let Some((name, _)) = record.values().find(|(name, _)| name.text() == "of") {
            let help = "Read all the values with one `list`, or draw the rows as a board.";
            self.report(super::error(
                "misplaced",
                "A list of the input can't hold lists.",
                name,
                "a list within a list",
                help,
            ));
        }
    }

    pub(super) fn word_count(&mut self, at: At) -> Expr {
        self.length(self.rules.input.lists.len(), at)
    }

    pub(super) fn reads_words(&self) -> bool {
        let Input { numbers, lists, .. } = &self.rules.input;
        numbers.iter().chain(lists).any(|datum| datum.notation == Notation::Word)
    }

    /// The list that an expression is the name of.
    pub(super) fn list_named(&mut self, expr: &ast::Expr) -> Option<ListId> {
        let Syntax::Name(name) = &expr.kind else { return None };
        match self.symbols.get(name.text())?.meaning {
            Meaning::List(id) if self.binding(name.text()).is_none() => Some(id),
            _ => None,
        }
    }

    pub(super) fn list_entry(&mut self, id: ListId, position: Expr, at: At) -> Checking<Expr> {
        self.needs_level(at.0)?;
        Ok(entry(Table::List(id), position, sort_of(self.rules.input.lists[id].notation), at))
    }

    /// A list as a set.
    pub(super) fn list_members(&mut self, id: ListId, span: &Span) -> Checking<Expr> {
        self.needs_level(span)?;
        let (at, sort) = (At(span), sort_of(self.rules.input.lists[id].notation));
        Ok(self.derived(&format!("members {id}"), at, |this| {
            let all = positions(this.length(id, at), at);
            this.map(all, |_, position| entry(Table::List(id), position, sort, at))
        }))
    }

    /// Checks `body` with a name for each member of a set that passes a guard, and gives the local that goes
    /// through that set. For a list it goes through the positions, which keeps the order and the repeats.
    pub(super) fn for_each_of<T>(
        &mut self,
        binder: &'a ast::Setting,
        guard: &'a Option<ast::Expr>,
        body: impl FnOnce(&mut Self) -> T,
    ) -> (LocalId, Checking<Expr>, T) {
        let list = self.sequence(&binder.value);
        self.for_each_in(list, binder, guard, body)
    }

    /// The same, given what the binder's set is as a sequence.
    pub(super) fn for_each_in<T>(
        &mut self,
        list: Checking<Option<super::sequences::Sequence>>,
        binder: &'a ast::Setting,
        guard: &'a Option<ast::Expr>,
        body: impl FnOnce(&mut Self) -> T,
    ) -> (LocalId, Checking<Expr>, T) {
        let at = At(&binder.value.span);
        let list = list.and_then(|list| list.map(|list| Ok((self.length_of(&list, at)?, list))).transpose());
        let Ok(Some((length, list))) = list else {
            let set = list.and_then(|_| self.selection(binder, guard));
            let (local, result) = self.for_member(&binder.name, &set, body);
            return (local, set, result);
        };
        let all = positions(length, at);
        let bind = |this: &mut Self| {
            let (local, position) = this.member_of(&all);
            let value = this.member_at(&list, position, at);
            this.bind(&binder.name, value.map_or(Binding::Broken, Binding::Value));
            local
        };
        let set = match guard {
            Some(guard) => self.scoped(|this| Ok(at.filter(bind(this), all.clone(), this.condition(guard)?))),
            None => Ok(all.clone()),
        };
        self.scoped(|this| (bind(this), set, body(this)))
    }

    /// The functions of words, and those that see a list's order or its repeats.
    pub(super) fn list_call(
        &mut self,
        name: &str,
        arguments: &'a [ast::Expr],
        at: At,
    ) -> Checking<Option<Expr>> {
        let list = match (name, arguments) {
            ("count" | "first" | "last" | "nth" | "sum", [list, ..]) => self.sequence(list)?,
            _ => None,
        };
        Ok(Some(match (name, &list, arguments) {
            ("count", Some(list), [_]) => self.length_of(list, at)?,
            ("count", None, [ast::Expr { kind: Syntax::Filter(chosen), .. }])
                if self.sequence(&chosen.binder.value)?.is_some() =>
            {
                at.unary(Unary::Count, self.for_each_of(&chosen.binder, &chosen.guard, |_| ()).1?)
            }
            ("first", Some(list), [_]) => self.member_at(list, at.int(0), at)?,
            ("last", Some(list), [_]) => {
                let last = at.binary(Binary::Subtract, self.length_of(list, at)?, at.int(1));
                self.member_at(list, last, at)?
            }
            ("nth", Some(list), [_, position]) => {
                let position = self.number(position)?;
                self.member_at(list, position, at)?
            }
            ("sum", Some(list), [_]) => {
                let all = positions(self.length_of(list, at)?, at);
                let (local, position) = self.member_of(&all);
                let term =
                    self.member_at(list, position, at).and_then(|term| self.convert(term, Type::INT))?;
                at.expr(ExprKind::Sum(local, Box::new(all), Box::new(term)), Type::INT)
            }
            ("length", None, [word]) if self.reads_words() => {
                let word = self.needs_level(at.0).and_then(|()| self.number(word))?;
                self.share(word, |_, word| word_length(&word, at))
            }
            ("letter", None, [word, position]) if self.reads_words() => {
                self.needs_level(at.0)?;
                let (word, position) = (self.number(word)?, self.number(position)?);
                self.share(word, |this, word| this.share(position, |_, position| letter(&word, position, at)))
            }
            _ => return Ok(None),
        }))
    }

    /// An operand. A glyph that stands beside a word's letter is that letter.
    pub(super) fn beside_letter(&mut self, operand: &'a ast::Expr, other: &ast::Expr) -> Checking<Expr> {
        match (&operand.kind, &other.kind) {
            (Syntax::Glyph(glyph), Syntax::Call(name, _))
                if name.text() == "letter" && self.reads_words() =>
            {
                Ok(At(&operand.span).int(letter_value(*glyph)))
            }
            _ => self.expr(operand),
        }
    }
}

fn word_start(word: Expr, at: At) -> Expr {
    entry(Table::WordStarts, word, Sort::Int, at)
}

fn word_length(word: &Expr, at: At) -> Expr {
    let end = word_start(at.binary(Binary::Add, word.clone(), at.int(1)), at);
    at.binary(Binary::Subtract, end, word_start(word.clone(), at))
}

/// It faults past either end of the word.
fn letter(word: &Expr, position: Expr, at: At) -> Expr {
    let is_inside = at.and(
        at.binary(Binary::LessOrEqual, at.int(0), position.clone()),
        at.binary(Binary::Less, position.clone(), word_length(word, at)),
    );
    let place =
        at.choice(is_inside, at.binary(Binary::Add, word_start(word.clone(), at), position), at.int(-1));
    entry(Table::Letters, place, Sort::Int, at)
}
