//! What `say` and messages print.

use super::convert::is_place;
use super::names::{Binding, Meaning};
use super::{Checker, Checking, error};
use crate::diagnostic::Span;
use crate::rules::{Expr, Sort, Text};
use crate::syntax::ast::{self, ExprKind as Syntax, TemplatePart};

impl<'a> Checker<'a> {
    pub(super) fn text(&mut self, expr: &'a ast::Expr) -> Checking<Text> {
        self.deeper(&expr.span, |this| match &expr.kind {
            _ if let Some(list) = this.sequence(expr)?
                && let Some(text) = this.spelled(&list, super::build::At(&expr.span))? =>
            {
                Ok(text)
            }
            Syntax::Template(parts) => Ok(Text::Join(this.each(parts, Self::template_part)?)),
            Syntax::Glyph(letter) => Ok(Text::Literal(letter.to_string())),
            Syntax::If(parts) => {
                let [condition, then, otherwise] = &**parts;
                let (condition, then, otherwise) =
                    (this.condition(condition), this.text(then), this.text(otherwise));
                Ok(Text::If(condition?, Box::new(then?), Box::new(otherwise?)))
            }
            Syntax::Field(owner, name)
                if name.text() == "name" && !this.fields.iter().any(|f| f.name.text() == "name") =>
            {
                let owner = this.expr(owner)?;
                if !is_place(owner.ty) {
                    let help = "Leave out `.name`: a direction or an enum member prints as its name.";
                    return this.fail(error(
                        "unknown-field",
                        "Only movers and cells have a `.name`.",
                        name,
                        "no glyph",
                        help,
                    ));
                }
                this.single(owner).map(Text::Name)
            }
            Syntax::Name(name) if this.binding(name.text()).is_none() => this.defined_text(expr, name, &[]),
            Syntax::Call(name, arguments) => this.defined_text(expr, name, arguments),
            _ => this.expr(expr).map(Text::Value),
        })
    }

    /// A `define` may give text. Text binds no locals, so the arguments are copied into it.
    fn defined_text(
        &mut self,
        expr: &'a ast::Expr,
        name: &'a Span,
        arguments: &'a [ast::Expr],
    ) -> Checking<Text> {
        match self.symbols.get(name.text()).map(|symbol| symbol.meaning) {
            Some(Meaning::Define(routine)) => {
                self.meaning(name.text());
                let bindings = self.arguments(routine, name, arguments)?;
                let mut size = 0;
                for binding in &bindings {
                    if let Binding::Value(value) = binding {
                        value.walk(&mut |_| size += 1);
                    }
                }
                // The body can't mention its parameters more often than it has characters.
                self.spend(size * routine.body.span.range.len(), name)?;
                self.expand(routine, name, bindings, |this| this.text(&routine.body))
            }
            _ => self.expr(expr).map(Text::Value),
        }
    }

    pub(super) fn template_part(&mut self, part: &'a TemplatePart) -> Checking<Text> {
        match part {
            TemplatePart::Wording(wording) => Ok(Text::Literal(wording.clone())),
            TemplatePart::Hole(value, None) => self.text(value),
            TemplatePart::Hole(value, Some(letters)) => {
                let value = self.expr(value)?;
                self.letter(value, letters)
            }
        }
    }

    fn letter(&mut self, value: Expr, span: &Span) -> Checking<Text> {
        let letters: Vec<char> = span.text().chars().collect();
        let (needed, order) = match value.ty.sort() {
            Sort::Int => (letters.len(), ""),
            Sort::Bool => (2, "for false, then true"),
            Sort::Direction if self.rules.input.floors.is_some() => (
                self.rules.ways.directions().len() + 2,
                "clockwise from up, with `above` after `up` and `below` after `down`",
            ),
            Sort::Direction => (self.rules.ways.directions().len(), "clockwise from up"),
            Sort::Enum(id) => (self.rules.enums[id].members.len(), "in the order declared"),
            Sort::Cell(_) | Sort::Mover(_) => {
                let message = "Letters are picked by a number, a direction, a condition or an enum member.";
                let help = "Pick by its `.row`, its `.col` or a field, or print its `.name`.";
                return self.fail(error("wrong-type", message, &value.span, self.describe(value.ty), help));
            }
        };
        if letters.len() != needed {
            let message = format!("{needed} letters are needed here, one for each value.");
            let label = format!("{} given", letters.len());
            return self.fail(error("wrong-arguments", message, span, label, format!("Give them {order}.")));
        }
        Ok(Text::Letter(self.single(value)?, letters))
    }
}
