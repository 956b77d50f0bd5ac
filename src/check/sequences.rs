//! Whatever keeps its order and its repeats: the input's lists, lists that are written out, and list variables.

use super::build::{At, literal};
use super::lists::positions;
use super::names::{Binding, Meaning};
use super::stacks::{Coding, MAX_BITS};
use super::{Checker, Checking, Moment, error};
use crate::diagnostic::Span;
use crate::rules::*;
use crate::syntax::ast::{self, ExprKind as Syntax};

#[derive(Clone)]
pub(super) enum Sequence {
    Input(ListId),
    /// Its members are cheap to read, and of one sort.
    Written(Vec<Expr>),
    /// With what reads the variable.
    Stored(Box<(Expr, Coding)>),
}

impl<'a> Checker<'a> {
    /// The members of `list(...)`, of `[...]` if that counts, or of a name for either, and where they are worked out.
    pub(super) fn written(
        &self,
        mut expr: &'a ast::Expr,
        brackets: bool,
    ) -> Option<(&'a [ast::Expr], Option<Moment>)> {
        let mut moment = None;
        for _ in 0..8 {
            let symbol = |name: &Span| self.symbols.get(name.text()).map(|symbol| symbol.meaning);
            (expr, moment) = match &expr.kind {
                Syntax::List(members) if brackets => return Some((members, moment)),
                Syntax::Call(name, members)
                    if name.text() == "list" && !matches!(symbol(name), Some(Meaning::Define(_))) =>
                {
                    return Some((members, moment));
                }
                Syntax::Name(name) if moment.is_some() || self.binding(name.text()).is_none() => {
                    match symbol(name)? {
                        Meaning::Let(id) => (self.let_value(id)?, Some(Moment::Load)),
                        Meaning::Define(routine) if routine.parameters.is_empty() => {
                            (&routine.body, moment.or(Some(self.moment)))
                        }
                        _ => return None,
                    }
                }
                _ => return None,
            };
        }
        None
    }

    fn written_members(&mut self, members: &'a [ast::Expr], moment: Option<Moment>) -> Checking<Sequence> {
        let values = match moment {
            None => self.each(members, Self::expr)?,
            Some(moment) => self.at_top_level(moment, |this| this.each(members, Self::expr))?,
        };
        let mut fixed = Vec::<Expr>::new();
        for value in values {
            let value = match fixed.first() {
                Some(first) => self.unify(first.clone(), value, false)?.1,
                None => value,
            };
            if moment == Some(Moment::Load) && !value.ty.kinds().is_empty() {
                let help = "Give each a `let` of its own, and `define` the list of those.";
                return self.fail(error(
                    "wrong-type",
                    "A top-level `let` can't keep movers in an order.",
                    &value.span,
                    "a mover",
                    help,
                ));
            }
            let is_fixed = moment == Some(Moment::Load) && literal(&value).is_none();
            fixed.push(if is_fixed { self.add_constant("a list's member", value) } else { value });
        }
        if fixed.iter().any(|member| member.ty.is_set()) {
            fixed = fixed.into_iter().map(|member| At(&member.span.clone()).set(member)).collect();
        }
        Ok(Sequence::Written(fixed))
    }

    /// Whether an expression is a list variable.
    pub(super) fn is_stored_list(&self, expr: &ast::Expr) -> bool {
        match &expr.kind {
            Syntax::Name(name) if self.binding(name.text()).is_none() => {
                matches!(self.symbols.get(name.text()), Some(symbol) if matches!(symbol.meaning, Meaning::Variable(id) if self.is_list(id)))
            }
            Syntax::Field(_, name) => self.fields.iter().any(|field| {
                field.name.text() == name.text()
                    && matches!(field.holder, super::fields::Holder::Deferred(id) if self.is_list(id))
            }),
            _ => false,
        }
    }

    /// What an expression is as a sequence, if it is one.
    pub(super) fn sequence(&mut self, expr: &'a ast::Expr) -> Checking<Option<Sequence>> {
        if let Some((members, moment)) = self.written(expr, false) {
            self.note_use(expr);
            return self.written_members(members, moment).map(Some);
        }
        let read = match &expr.kind {
            Syntax::Name(name) if let Some(Binding::Sequence(sequence)) = self.binding(name.text()) => {
                return Ok(Some(sequence.clone()));
            }
            Syntax::Name(name) if self.is_stored_list(expr) => self.name(name)?,
            Syntax::Field(owner, name) if self.is_stored_list(expr) => {
                self.field(owner, name, At(&expr.span))?
            }
            _ => return Ok(self.list_named(expr).map(Sequence::Input)),
        };
        let coding =
            if let ExprKind::Variable(id, _) = read.kind { self.codings.get(&id).cloned() } else { None };
        Ok(coding.map(|coding| Sequence::Stored((read, coding).into())))
    }

    pub(super) fn note_use(&mut self, expr: &ast::Expr) {
        if let Syntax::Name(name) = &expr.kind {
            self.meaning(name.text());
        }
    }

    pub(super) fn length_of(&mut self, sequence: &Sequence, at: At) -> Checking<Expr> {
        match sequence {
            Sequence::Input(id) => self.needs_level(at.0).map(|()| self.length(*id, at)),
            Sequence::Written(members) => Ok(at.int(members.len() as i64)),
            Sequence::Stored(stored) => Ok(stored.1.length(&stored.0, at)),
        }
    }

    /// It faults past either end.
    pub(super) fn member_at(&mut self, sequence: &Sequence, position: Expr, at: At) -> Checking<Expr> {
        let all = positions(self.length_of(sequence, at)?, at);
        let checked = |this: &mut Self, position: Expr, member: &dyn Fn(&mut Self, &Expr) -> Expr| {
            this.share(position, |this, position| {
                let found = member(this, &position);
                let fault = at.unary(Unary::First, at.list(Vec::new(), found.ty.sort()));
                let fault = if found.ty.is_set() { at.set(fault) } else { fault };
                at.choice(at.binary(Binary::Member, position, all.clone()), found, fault)
            })
        };
        Ok(match sequence {
            Sequence::Input(id) => self.list_entry(*id, position, at)?,
            Sequence::Written(members) if members.is_empty() => {
                at.unary(Unary::First, at.list(Vec::new(), Sort::Int))
            }
            Sequence::Written(members)
                if let Some(member) = literal(&position).and_then(|at| members.get(at as usize)) =>
            {
                member.clone()
            }
            Sequence::Written(members) => {
                self.spend(members.len(), at.0)?;
                checked(self, position, &|_, position| by_halving(members, 0, position, at))
            }
            Sequence::Stored(stored) => checked(self, position, &|this, position| {
                stored.1.member(this, &stored.0, position.clone(), at)
            }),
        })
    }

    /// The set of its values.
    pub(super) fn values_of(&mut self, sequence: &Sequence, at: At) -> Checking<Expr> {
        match sequence {
            Sequence::Input(id) => self.list_members(*id, at.0),
            Sequence::Written(members) => self.unite(members.clone(), at),
            Sequence::Stored(stored) => {
                let all = positions(self.length_of(sequence, at)?, at);
                Ok(self.map(all, |this, position| stored.1.member(this, &stored.0, position, at)))
            }
        }
    }

    /// `xs[i]`, or for a list of lists `xs[i][j]`. `None` if what is indexed is no list.
    pub(super) fn indexed(
        &mut self,
        list: &'a ast::Expr,
        position: &'a ast::Expr,
        at: At,
    ) -> Checking<Option<Expr>> {
        if let Syntax::Index(table, row) = &list.kind
            && let Some((rows, moment)) = self.written(table, true)
            && let Some(rows) = rows.iter().map(|row| self.written(row, true)).collect::<Option<Vec<_>>>()
        {
            let (row, position) = (self.number(row)?, self.number(position)?);
            let (local, column) = (self.fresh_local(), position.span.clone());
            self.note_use(table);
            let column = self.each(rows, |this, (members, inner)| {
                let row = this.written_members(members, inner.or(moment))?;
                this.member_at(&row, At(&column).local(local, Type::INT), at)
            })?;
            self.unite(column.clone(), at)?;
            let member = self.member_at(&Sequence::Written(column), row, at)?;
            return Ok(Some(
                at.expr(ExprKind::Let(local, position.into(), member.clone().into()), member.ty),
            ));
        }
        let sequence = match (self.sequence(list)?, self.written(list, true)) {
            (Some(sequence), _) => sequence,
            // `[a, b][R]` is also those of some movers that touch some cells.
            (None, Some((members, moment))) if self.expr(position)?.ty.sort() == Sort::Int => {
                self.note_use(list);
                self.written_members(members, moment)?
            }
            (None, _) => return Ok(None),
        };
        let position = self.number(position)?;
        self.member_at(&sequence, position, at).map(Some)
    }

    /// Its members in order, with spaces between. `None` for a list of the input, which has no bound.
    pub(super) fn spelled(&mut self, sequence: &Sequence, at: At) -> Checking<Option<Text>> {
        let most = match sequence {
            Sequence::Input(_) => return Ok(None),
            Sequence::Written(members) => members.len() as i64,
            Sequence::Stored(stored) => literal(&stored.1.capacity).unwrap_or(MAX_BITS),
        };
        let length = self.length_of(sequence, at)?;
        let parts = self.each(0..most, |this, position| {
            let member = vec![
                Text::Literal(if position > 0 { " " } else { "" }.into()),
                Text::Value(this.member_at(sequence, at.int(position), at)?),
            ];
            Ok(Text::If(
                at.binary(Binary::Less, at.int(position), length.clone()),
                Text::Join(member).into(),
                Text::Join(Vec::new()).into(),
            ))
        });
        Ok(Some(Text::Join(parts?)))
    }

    /// The same sequence, from now on whatever happens to what it was made of.
    pub(super) fn snapshot(&mut self, sequence: Sequence, block: &mut Block) -> Sequence {
        match sequence {
            Sequence::Input(_) => sequence,
            Sequence::Written(members) => {
                Sequence::Written(members.into_iter().map(|member| self.share_in(block, member)).collect())
            }
            Sequence::Stored(stored) => Sequence::Stored((self.share_in(block, stored.0), stored.1).into()),
        }
    }

    /// A list as a variable would keep it.
    pub(super) fn encoded(&mut self, list: &'a ast::Expr, coding: &Coding) -> Checking<Expr> {
        let at = At(&list.span);
        let sequence = match (self.sequence(list)?, self.written(list, true)) {
            (Some(sequence), _) => sequence,
            (None, Some((members, moment))) => self.written_members(members, moment)?,
            (None, None) => {
                self.expr(list)?;
                let help = "Write its members in order, as in `[]` or `[3, 1, 2]`, or name another list.";
                return self.fail(error("wrong-type", "A list is needed here.", at.0, "not a list", help));
            }
        };
        self.note_use(list);
        let length = self.length_of(&sequence, at)?;
        let mut number = at.int(0);
        for position in 0..literal(&length).unwrap_or(MAX_BITS).min(MAX_BITS + 1) {
            let member = self.member_at(&sequence, at.int(position), at)?;
            let member = self.convert(member, Type::One(coding.sort))?;
            self.refuse_outside(&coding.domain, &member, &member.span)?;
            let is_there = at.binary(Binary::Less, at.int(position), length.clone());
            number = self.share(number, |this, number| {
                at.choice(is_there, coding.with(this, number.clone(), member, at), number)
            });
        }
        Ok(at.choice(at.binary(Binary::LessOrEqual, length, at.int(MAX_BITS)), number, at.int(-1)))
    }

    /// Whether two lists have the same members in the same order. `None` unless one is a sequence and both are lists.
    pub(super) fn are_same_lists(
        &mut self,
        left: &'a ast::Expr,
        right: &'a ast::Expr,
        at: At,
    ) -> Checking<Option<Expr>> {
        let (a, b) = (self.sequence(left)?, self.sequence(right)?);
        if a.is_none() && b.is_none() {
            return Ok(None);
        }
        let mut or_written = |sequence: Option<Sequence>, expr| match (sequence, self.written(expr, true)) {
            (None, Some((members, moment))) => self.written_members(members, moment).map(Some),
            (sequence, _) => Ok(sequence),
        };
        let Some((a, b)) = or_written(a, left)?.zip(or_written(b, right)?) else { return Ok(None) };
        let lengths = (self.length_of(&a, at)?, self.length_of(&b, at)?);
        let (all, is_as_long) = (
            positions(lengths.0.clone(), at),
            at.binary(Binary::Equal, lengths.0.clone(), lengths.1.clone()),
        );
        if [&lengths.0, &lengths.1].iter().any(|length| literal(length) == Some(0)) {
            return Ok(Some(is_as_long));
        }
        let (local, position) = self.member_of(&all);
        let members = (self.member_at(&a, position.clone(), at)?, self.member_at(&b, position, at)?);
        let differs = self.operate(ast::Operator::NotEqual, members.0, members.1, at)?;
        Ok(Some(at.and(is_as_long, at.not(at.unary(Unary::Any, at.filter(local, all, differs))))))
    }

    /// A list variable as a place to assign to, what reads it, and how it is kept.
    fn list_place(&mut self, list: &'a ast::Expr) -> Checking<(Place, Expr, Coding)> {
        if let Some(Sequence::Stored(stored)) = self.sequence(list)?
            && let ExprKind::Variable(id, owner) = &stored.0.kind
        {
            return Ok((Place::Variable(*id, owner.as_deref().cloned()), stored.0.clone(), stored.1));
        }
        self.expr(list)?;
        let help = "Declare one at the top level, as in `var pile: list of 0..9 up to 5 = []`.";
        self.fail(error(
            "not-assignable",
            "This is not a list variable.",
            &list.span,
            "can't change so",
            help,
        ))
    }

    /// `pile = [1, 2]`
    pub(super) fn assign_list(
        &mut self,
        list: &'a ast::Expr,
        operator: Option<ast::Operator>,
        value: &'a ast::Expr,
        at: At,
    ) -> Checking<StmtKind> {
        let (place, _, coding) = self.list_place(list)?;
        if operator.is_some() {
            let help = format!(
                "Write `add x to {0}`, `take first from {0}`, `take last from {0}` or `{0}[i] += 1`.",
                list.span.text()
            );
            return self.fail(error(
                "wrong-type",
                "A list changes one member at a time.",
                at.0,
                "this is for numbers and sets",
                help,
            ));
        }
        Ok(StmtKind::Assign(place, self.encoded(value, &coding)?))
    }

    /// `pile[i] += 1`
    pub(super) fn assign_member(
        &mut self,
        [list, position]: [&'a ast::Expr; 2],
        operator: Option<ast::Operator>,
        value: &'a ast::Expr,
        at: At,
        block: &mut Block,
    ) -> Checking<()> {
        let (place, read, coding) = self.list_place(list)?;
        let (position, value) = (self.number(position)?, self.expr(value)?);
        let position = self.share_in(block, position);
        let old =
            self.member_at(&Sequence::Stored((read.clone(), coding.clone()).into()), position.clone(), at)?;
        let old = self.share_in(block, old);
        let new = self.updated(old.clone(), operator, value, at)?;
        let new = self.convert(new, Type::One(coding.sort))?;
        self.refuse_outside(&coding.domain, &new, &list.span)?;
        let new = self.share_in(block, new);
        block.push(at.stmt(StmtKind::Assign(place, coding.replacing(self, read, position, [old, new], at))));
        Ok(())
    }

    /// `add x to pile`
    pub(super) fn add_to_list(
        &mut self,
        member: &'a ast::Expr,
        list: &'a ast::Expr,
        at: At,
    ) -> Checking<StmtKind> {
        let (place, read, coding) = self.list_place(list)?;
        let member = self.expect(member, Type::One(coding.sort))?;
        self.refuse_outside(&coding.domain, &member, &list.span)?;
        Ok(StmtKind::Assign(place, coding.with(self, read, member, at)))
    }

    /// `take last from pile as x`
    pub(super) fn take_from_list(
        &mut self,
        list: &'a ast::Expr,
        first: bool,
        name: Option<&'a Span>,
        at: At,
        block: &mut Block,
    ) -> Checking<StmtKind> {
        let found = self.list_place(list);
        name.inspect(|name| self.bind(name, Binding::Broken));
        let (place, read, coding) = found?;
        let last = at.binary(Binary::Subtract, coding.length(&read, at), at.int(1));
        let member = self.member_at(
            &Sequence::Stored((read.clone(), coding.clone()).into()),
            if first { at.int(0) } else { last },
            at,
        )?;
        let member = self.share_in(block, member);
        name.inspect(|name| self.bind(name, Binding::Value(member)));
        Ok(StmtKind::Assign(place, coding.without(&read, first, at)))
    }
}

/// The member at a position that is within some members, the first of which is at `first`.
pub(super) fn by_halving(members: &[Expr], first: usize, position: &Expr, at: At) -> Expr {
    let (low, high) = members.split_at(members.len() / 2);
    if low.is_empty() {
        return members[0].clone();
    }
    let is_low = at.binary(Binary::Less, position.clone(), at.int((first + low.len()) as i64));
    at.choice(is_low, by_halving(low, first, position, at), by_halving(high, first + low.len(), position, at))
}
