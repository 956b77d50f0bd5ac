//! `var pile: list of 0..9 up to 5`: a stack or a queue, kept as the digits of one number.
//!
//! The lowest digit is the length. Then come the members, the first lowest, each in a fixed number of bits.

use super::build::{At, literal};
use super::variables::Store;
use super::{Checker, Checking, error};
use crate::rules::*;
use crate::syntax::ast;

/// The most bits that the members take together. With the length, that fits a variable.
pub(super) const MAX_BITS: i64 = 56;

/// How a list variable is kept. Each number is a literal or a constant.
#[derive(Clone)]
pub(super) struct Coding {
    pub domain: Domain,
    pub sort: Sort,
    least: Expr,
    most: Expr,
    bits: Expr,
    pub capacity: Expr,
    ways: Vec<Expr>,
}

impl Coding {
    fn radix(&self, at: At) -> Expr {
        at.binary(Binary::Add, self.capacity.clone(), at.int(1))
    }

    /// What a member's digit is worth at a position.
    fn worth(&self, position: Expr, at: At) -> Expr {
        at.binary(
            Binary::Multiply,
            self.radix(at),
            at.unary(Unary::PowerOfTwo, at.binary(Binary::Multiply, self.bits.clone(), position)),
        )
    }

    /// Here and below, the list is copied, so it must be cheap to read.
    pub fn length(&self, list: &Expr, at: At) -> Expr {
        at.binary(Binary::Modulo, list.clone(), self.radix(at))
    }

    /// A number as a value of another sort, or the other way round.
    fn retyped(checker: &mut Checker, value: Expr, sort: Sort, at: At) -> Expr {
        let local = checker.fresh_local();
        at.expr(ExprKind::Let(local, value.into(), at.local(local, Type::One(sort)).into()), Type::One(sort))
    }

    pub fn member(&self, checker: &mut Checker, list: &Expr, position: Expr, at: At) -> Expr {
        let digits = at.binary(Binary::Divide, list.clone(), self.worth(position, at));
        let digit = at.binary(Binary::Modulo, digits, at.unary(Unary::PowerOfTwo, self.bits.clone()));
        match self.sort {
            Sort::Int => at.binary(Binary::Add, digit, self.least.clone()),
            Sort::Bool => at.binary(Binary::Equal, digit, at.int(1)),
            Sort::Direction => {
                checker.share(digit, |_, digit| super::sequences::by_halving(&self.ways, 0, &digit, at))
            }
            sort => Self::retyped(checker, at.binary(Binary::Min, digit, self.most.clone()), sort, at),
        }
    }

    /// A member's digit, or -1 if the list can't hold it. The member is copied.
    fn digit(&self, checker: &mut Checker, member: &Expr, at: At) -> Expr {
        match self.sort {
            Sort::Int => {
                let fits = at.binary(
                    Binary::Member,
                    member.clone(),
                    at.range(self.least.clone(), self.most.clone()),
                );
                at.choice(fits, at.binary(Binary::Subtract, member.clone(), self.least.clone()), at.int(-1))
            }
            Sort::Bool => at.choice(member.clone(), at.int(1), at.int(0)),
            Sort::Direction => self.ways.iter().zip(0..).fold(at.int(-1), |others, (way, digit)| {
                at.choice(at.binary(Binary::Equal, member.clone(), way.clone()), at.int(digit), others)
            }),
            _ => Self::retyped(checker, member.clone(), Sort::Int, at),
        }
    }

    /// The list with one more member at its end. If it has no room for that, -1, which no list variable can hold.
    pub fn with(&self, checker: &mut Checker, list: Expr, member: Expr, at: At) -> Expr {
        checker.share(list, |checker, list| {
            let digit = checker.share(member, |checker, member| self.digit(checker, &member, at));
            checker.share(digit, |_, digit| {
                let length = self.length(&list, at);
                let is_number = |value: &Expr| at.binary(Binary::LessOrEqual, at.int(0), value.clone());
                let has_room = at.binary(Binary::Less, length.clone(), self.capacity.clone());
                let fits = at.and(at.and(is_number(&list), is_number(&digit)), has_room);
                let more = at.binary(
                    Binary::Add,
                    at.binary(Binary::Multiply, digit, self.worth(length, at)),
                    at.int(1),
                );
                at.choice(fits, at.binary(Binary::Add, list, more), at.int(-1))
            })
        })
    }

    /// The list with one member in place of another, or -1 if it can't hold that. The operands are copied.
    pub fn replacing(
        &self,
        checker: &mut Checker,
        list: Expr,
        position: Expr,
        [old, new]: [Expr; 2],
        at: At,
    ) -> Expr {
        let (old, new) = (self.digit(checker, &old, at), self.digit(checker, &new, at));
        checker.share(new, |_, new| {
            let rise = at.binary(Binary::Subtract, new.clone(), old);
            let changed =
                at.binary(Binary::Add, list, at.binary(Binary::Multiply, rise, self.worth(position, at)));
            at.choice(at.binary(Binary::LessOrEqual, at.int(0), new), changed, at.int(-1))
        })
    }

    /// A list that has members, without its first or its last.
    pub fn without(&self, list: &Expr, first: bool, at: At) -> Expr {
        let shorter = at.binary(Binary::Subtract, self.length(list, at), at.int(1));
        if !first {
            return at.binary(
                Binary::Subtract,
                at.binary(Binary::Modulo, list.clone(), self.worth(shorter, at)),
                at.int(1),
            );
        }
        let rest = at.binary(Binary::Divide, list.clone(), self.worth(at.int(1), at));
        at.binary(Binary::Add, at.binary(Binary::Multiply, rest, self.radix(at)), shorter)
    }
}

impl<'a> Checker<'a> {
    pub(super) fn declare_list(
        &mut self,
        declared: &'a ast::Variable,
        capacity: &'a ast::Expr,
        owner: Owner,
        domain: Domain,
    ) -> Checking<Store> {
        let (at, name, ways) =
            (At(&declared.name), declared.name.text(), self.board_directions(At(&declared.name)));
        let capacity = self.number(capacity)?;
        let (sort, least, most) = match &domain {
            Domain::Range(least, most) => (Sort::Int, least.clone(), most.clone()),
            Domain::Bool => (Sort::Bool, at.int(0), at.int(1)),
            Domain::Enum(id) => {
                (Sort::Enum(*id), at.int(0), at.int(self.rules.enums[*id].members.len() as i64 - 1))
            }
            Domain::Direction => (Sort::Direction, at.int(0), at.int(ways.len() as i64 - 1)),
            Domain::Cell => return self.refuse_list_of(&declared.domain),
        };
        let mut fixed =
            |value: Expr| if literal(&value).is_some() { value } else { self.add_constant(name, value) };
        let (least, most, capacity) = (fixed(least), fixed(most), fixed(capacity));
        let span = at.binary(Binary::Subtract, most.clone(), least.clone());
        let bits = match literal(&span) {
            Some(span) => at.int((64 - span.leading_zeros()).into()),
            None => {
                let needed = self.keep(at.range(at.int(0), at.int(62)), |bit| {
                    at.binary(Binary::LessOrEqual, at.unary(Unary::PowerOfTwo, bit), span)
                });
                self.add_constant(name, at.unary(Unary::Count, needed))
            }
        };
        let total =
            at.binary(Binary::Multiply, at.binary(Binary::Max, bits.clone(), at.int(1)), capacity.clone());
        let fits = at.and(
            at.binary(Binary::LessOrEqual, at.int(0), total.clone()),
            at.binary(Binary::LessOrEqual, total.clone(), at.int(MAX_BITS)),
        );
        let message = format!("the members of `{name}` can take at most {MAX_BITS} bits together");
        if literal(&fits) == Some(0) {
            let help = "A member takes 4 bits if it has up to 16 values. Shorten the list, narrow its type, or use two.";
            return self.fail(error(
                "too-large",
                format!("This list is too large: {message}."),
                &declared.domain.span,
                "too much",
                help,
            ));
        }
        self.rules.requirements.push(Requirement {
            condition: fits,
            message: Some(Text::Literal(message)),
            span: at.0.clone(),
        });
        // Whether it fits is asked only once the level has been set up.
        let capacity = at.binary(
            Binary::Max,
            at.int(0),
            at.binary(
                Binary::Min,
                capacity,
                at.binary(Binary::Divide, at.int(MAX_BITS), at.binary(Binary::Max, bits.clone(), at.int(1))),
            ),
        );
        let capacity =
            if literal(&capacity).is_some() { capacity } else { self.add_constant(name, capacity) };
        let coding = Coding { domain, sort, least, most, bits, capacity: capacity.clone(), ways };
        let values =
            Domain::Range(at.int(0), at.binary(Binary::Subtract, coding.worth(capacity, at), at.int(1)));
        let initial = declared
            .member
            .is_none()
            .then(|| self.encoded(&declared.initial, &coding).ok())
            .flatten()
            .unwrap_or(at.int(0));
        let id = self.add_variable(Variable {
            name: name.into(),
            owner,
            domain: values,
            is_set: false,
            initial,
            span: at.0.clone(),
        });
        self.give_first_values(declared, id, |this| this.encoded(&declared.initial, &coding));
        let local = self.fresh_local();
        let list = super::sequences::Sequence::Stored((at.local(local, Type::INT), coding.clone()).into());
        let text = self.spelled(&list, at)?;
        self.rules.notes.lists.extend(text.map(|text| (id, local, text)));
        self.codings.insert(id, coding);
        Ok(Store::Plain(id))
    }

    pub(super) fn refuse_list_of<T>(&mut self, ty: &ast::Expr) -> Checking<T> {
        let help =
            "A list holds numbers, truth values, directions or enum members. For a cell, keep its `.index`.";
        self.fail(error("wrong-type", "A list can't hold these.", &ty.span, "not for a list", help))
    }
}
