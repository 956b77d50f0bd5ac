//! Calls: the built-in functions, and the way to the file's own.

use super::build::{ANY_CELL, At};
use super::built_in::FUNCTIONS;
use super::geometry::turned;
use super::names::Meaning;
use super::{Checker, Checking, Reported, error};
use crate::diagnostic::Span;
use crate::rules::{Binary, Expr, ExprKind, Sort, Type, Unary};
use crate::syntax::ast;

impl<'a> Checker<'a> {
    pub(super) fn call(&mut self, name: &'a Span, arguments: &'a [ast::Expr], at: At) -> Checking<Expr> {
        // Only a `define` hides a function, so a file may have both a variable `count` and `count(gem)`.
        match self.symbols.get(name.text()).map(|symbol| symbol.meaning) {
            Some(Meaning::Broken) => Err(Reported),
            Some(Meaning::Table(id)) => {
                self.meaning(name.text());
                self.look_up(id, name, arguments, at)
            }
            Some(Meaning::Define(routine))
                if !routine.parameters.is_empty() || arguments.is_empty() || usage(name).is_none() =>
            {
                self.meaning(name.text());
                self.inline_define(routine, name, arguments)
            }
            _ => self.built_in_call(name, arguments, at),
        }
    }

    fn built_in_call(&mut self, name: &'a Span, arguments: &'a [ast::Expr], at: At) -> Checking<Expr> {
        const CELL: Type = Type::One(ANY_CELL);
        const WAYS: Type = Type::Set(Sort::Direction);
        let ways = self.rules.ways;
        for family in [Self::list_call, Self::reaching_call, Self::bits_call] {
            if let Some(value) = family(self, name.text(), arguments, at)? {
                return Ok(value);
            }
        }
        Ok(match (name.text(), arguments) {
            ("count", [set]) => at.unary(Unary::Count, self.collection(set)?),
            ("first", [set]) => at.unary(Unary::First, self.collection(set)?),
            ("last", [set]) => at.unary(Unary::Last, self.collection(set)?),
            ("nth", [set, position]) => {
                self.note_sorting(set, position, at.0);
                at.binary(Binary::Nth, self.collection(set)?, self.number(position)?)
            }
            ("head" | "tail", [chain]) => self.end_of_chain(chain, name.text() == "head", at)?,
            ("cell", [_, _] | [_, _, _]) if self.rules.input.floors.is_some() => {
                self.needs_level(at.0)?;
                let coordinates = self.each(arguments, Self::number)?;
                self.cell_on_floor(coordinates, at)
            }
            ("cell", [row, col]) => {
                self.needs_level(at.0)?;
                at.binary(Binary::CellAt, self.number(row)?, self.number(col)?)
            }
            ("near", [place]) => {
                let cells = self.expr(place).and_then(|place| self.footprint(place))?;
                self.map(cells, |this, cell| this.neighbours(cell, at))
            }
            ("rotate", [way]) => {
                let way = self.one_or_many(way, WAYS)?;
                self.map(way, |_, way| turned(&way, ways, at))
            }
            ("rotate", [place, centre]) => {
                let place = self.expr(place)?;
                if place.ty.sort() == Sort::Direction {
                    let (way, steps) = (self.convert(place, Type::DIRECTION)?, self.number(centre)?);
                    return self.turned_by(way, steps, at);
                }
                self.part_floors();
                let cells = self.footprint(place)?;
                let centre = self.expect(centre, CELL)?;
                self.rotated(cells, centre, at)
            }
            ("sides", [way]) => at.unary(Unary::Sides, self.expect(way, Type::DIRECTION)?),
            ("symmetric", [way]) => {
                let way = self.one_or_many(way, WAYS)?;
                self.map(way, |this, way| this.symmetric(way, at))
            }
            ("shows", [picture, corner]) => {
                self.part_floors();
                let picture = self.picture(picture)?;
                at.expr(ExprKind::Shows(picture, Box::new(self.expect(corner, CELL)?)), Type::BOOL)
            }
            ("fenced", [cell, way]) => {
                at.binary(Binary::Fenced, self.expect(cell, CELL)?, self.expect(way, Type::DIRECTION)?)
            }
            ("abs", [number]) => at.unary(Unary::Abs, self.number(number)?),
            ("sign", [number]) => at.unary(Unary::Sign, self.number(number)?),
            ("min", [set]) => at.unary(Unary::First, self.expect(set, Type::Set(Sort::Int))?),
            ("max", [set]) => at.unary(Unary::Last, self.expect(set, Type::Set(Sort::Int))?),
            ("min", [_, _, ..]) => extreme(Binary::Min, self.each(arguments, Self::number)?, at),
            ("max", [_, _, ..]) => extreme(Binary::Max, self.each(arguments, Self::number)?, at),
            ("sum", [set]) => {
                let set = self.expect(set, Type::Set(Sort::Int))?;
                let (local, member) = self.member_of(&set);
                at.expr(ExprKind::Sum(local, Box::new(set), Box::new(member)), Type::INT)
            }
            _ => return Err(self.bad_call(name, at)),
        })
    }

    /// A single value stays single.
    fn one_or_many(&mut self, expr: &'a ast::Expr, set: Type) -> Checking<Expr> {
        let value = self.expr(expr)?;
        let ty = if value.ty.is_set() { set } else { Type::One(set.sort()) };
        self.convert(value, ty)
    }

    /// `sum(x in A: E)`, and likewise `min` and `max`.
    pub(super) fn aggregate(
        &mut self,
        name: &'a Span,
        selection: &'a ast::Selection,
        body: &'a ast::Expr,
        at: At,
    ) -> Checking<Expr> {
        if !["sum", "min", "max", "least", "greatest"].contains(&name.text()) {
            return Err(self.bad_call(name, at));
        }
        let (local, set, number) =
            self.for_each_of(&selection.binder, &selection.guard, |this| this.number(body));
        let (set, number) = (Box::new(set?), number?);
        if name.text() == "sum" {
            return Ok(at.expr(ExprKind::Sum(local, set, Box::new(number)), Type::INT));
        }
        let numbers = at.expr(ExprKind::Gather(local, set, Box::new(at.set(number))), Type::Set(Sort::Int));
        let best = at
            .unary(if matches!(name.text(), "min" | "least") { Unary::First } else { Unary::Last }, numbers);
        if matches!(name.text(), "min" | "max") {
            return Ok(best);
        }
        let (local, set, number) =
            self.for_each_of(&selection.binder, &selection.guard, |this| this.number(body));
        let (set, number) = (set?, number?);
        let found = self.share(best, |_, best| {
            at.unary(Unary::First, at.filter(local, set, at.binary(Binary::Equal, number, best)))
        });
        match self.sequence(&selection.binder.value)? {
            Some(sequence) => self.member_at(&sequence, found, at),
            None => Ok(found),
        }
    }

    fn bad_call(&mut self, name: &'a Span, at: At) -> Reported {
        let text = name.text();
        if let Some(usage) = usage(name) {
            let message = format!("`{text}` is not called this way.");
            return self.report(error(
                "wrong-arguments",
                message,
                at.0,
                "wrong arguments",
                format!("Write {usage}."),
            ));
        }
        let mut functions = self.names_where(|meaning| matches!(meaning, Meaning::Define(_)));
        functions.extend(FUNCTIONS.iter().map(|(name, ..)| *name));
        let help = match self.symbols.get(text).map(|symbol| symbol.meaning) {
            _ if self.actions.contains_key(text) => format!("It is an action. Run it with `do {text}(...)`."),
            Some(Meaning::Kind(_)) => format!("For those that touch some cells, write `{text}[...]`."),
            Some(meaning) => format!("It is {}.", meaning.noun()),
            None => format!("Declare it, as in `define {text}(x) = ...`."),
        };
        self.unknown(name, "function", functions, &help)
    }
}

fn usage(name: &Span) -> Option<&'static str> {
    FUNCTIONS.iter().find(|(function, ..)| *function == name.text()).map(|(_, usage, _)| *usage)
}

/// Halving keeps the tree shallow however many numbers there are.
fn extreme(op: Binary, mut numbers: Vec<Expr>, at: At) -> Expr {
    if numbers.len() == 1 {
        return numbers.remove(0);
    }
    let later = numbers.split_off(numbers.len() / 2);
    at.binary(op, extreme(op, numbers, at), extreme(op, later, at))
}
