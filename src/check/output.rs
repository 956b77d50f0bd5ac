//! `output { }` and `prefer`: what is printed for a level.

use itertools::Itertools;

use super::build::At;
use super::names::{Binding, duplicate};
use super::{Checker, Checking, Moment, error};
use crate::diagnostic::Span;
use crate::rules::*;
use crate::syntax::ast::{self, ExprKind as Syntax, Occasion, Repetition, TemplatePart};

impl<'a> Checker<'a> {
    pub(super) fn declare_output(&mut self, items: &'a [ast::OutputItem]) -> Checking<()> {
        let (case, answer) = (self.fresh_local(), self.fresh_local());
        let mut output =
            Output { solved: Vec::new(), unsolvable: Vec::new(), between: Vec::new(), case, answer };
        for (index, item) in items.iter().enumerate() {
            if let Some(first) = items[..index].iter().find(|first| first.occasion == item.occasion) {
                let error =
                    duplicate(&format!("`{}`", item.keyword.text()), &item.keyword, &first.keyword, "");
                return self.fail(error.with_help("Give all its lines at once, with commas between them."));
            }
            match item.occasion {
                Occasion::Solved => {
                    output.solved = self.lines(item, &[("case", case), ("answer", answer)])?
                }
                Occasion::Unsolvable => output.unsolvable = self.lines(item, &[("case", case)])?,
                Occasion::Between => output.between = self.each(&item.lines, Self::fixed_line)?,
            }
        }
        self.rules.notes.output = Some(output);
        Ok(())
    }

    fn fixed_line(&mut self, (repetition, line): &'a (Repetition, ast::Expr)) -> Checking<String> {
        match &line.kind {
            Syntax::Template(parts) if *repetition == Repetition::Once => match &parts[..] {
                [] => return Ok(String::new()),
                [TemplatePart::Wording(text)] => return Ok(with_line_breaks(text)),
                _ => {}
            },
            _ => {}
        }
        let help = "Write plain text, or `\"\"` for a blank line.";
        self.fail(error(
            "misplaced",
            "What stands between levels belongs to neither.",
            &line.span,
            "not plain text",
            help,
        ))
    }

    fn lines(&mut self, item: &'a ast::OutputItem, names: &[(&'a str, LocalId)]) -> Checking<Vec<Printed>> {
        let moment = if item.occasion == Occasion::Solved { Moment::Answer } else { Moment::Load };
        self.at_top_level(moment, |this| {
            for &(name, local) in
                names.iter().filter(|(name, _)| !this.symbols.contains_key(name)).collect_vec()
            {
                this.scope.push((name, Binding::Value(At(&item.keyword).local(local, Type::INT))));
            }
            this.each(&item.lines, |this, (repetition, line)| {
                let from_step = match repetition {
                    Repetition::Once => None,
                    _ if moment != Moment::Answer => return this.lacks_solution(&line.span),
                    Repetition::EachMove => Some(1),
                    Repetition::EachPosition => Some(0),
                };
                Ok(Printed { from_step, wording: this.wording(line, from_step.is_some())? })
            })
        })
    }

    fn lacks_solution<T>(&mut self, span: &Span) -> Checking<T> {
        let help = "Move it to `solved`. Here a line can use `case`, `board` and the level as drawn.";
        self.fail(error(
            "misplaced",
            "An unsolvable level has no solution to print.",
            span,
            "needs one",
            help,
        ))
    }

    fn wording(&mut self, expr: &'a ast::Expr, is_of_step: bool) -> Checking<Wording> {
        let is = |name| self.is_built_in(expr, name);
        match &expr.kind {
            _ if is("board") => Ok(Wording::Board),
            _ if self.moment != Moment::Answer && ["solution", "answer", "move"].into_iter().any(is) => {
                self.lacks_solution(&expr.span)
            }
            _ if is("solution") => Ok(Wording::Solution),
            _ if is("move") && is_of_step => Ok(Wording::Move),
            _ if is("move") => {
                let help =
                    "Write `each move \"{move}\"` for a line each, or `{solution}` for all on one line.";
                self.fail(error(
                    "misplaced",
                    "This line is printed once, and not for a move.",
                    &expr.span,
                    "which?",
                    help,
                ))
            }
            Syntax::Template(parts) => Ok(Wording::Join(self.each(parts, |this, part| match part {
                TemplatePart::Wording(text) => Ok(Wording::Text(Text::Literal(with_line_breaks(text)))),
                TemplatePart::Hole(value, None) => this.wording(value, is_of_step),
                _ => this.template_part(part).map(Wording::Text),
            })?)),
            Syntax::If(parts) => {
                let [condition, then, otherwise] = &**parts;
                let (condition, then, otherwise) = (
                    self.condition(condition),
                    self.wording(then, is_of_step),
                    self.wording(otherwise, is_of_step),
                );
                Ok(Wording::If(condition?, Box::new(then?), Box::new(otherwise?)))
            }
            _ => self.text(expr).map(Wording::Text),
        }
    }

    pub(super) fn declare_preference(&mut self, order: Option<&ast::Quoted>) -> Checking<()> {
        if let Some(order) = order.filter(|order| order.text.is_empty() || !order.text.chars().all_unique()) {
            let help = "List the letters of the moves, as in `prefer order \"NESW\"`.";
            return self.fail(error(
                "wrong-arguments",
                "An order has each letter once.",
                &order.span,
                "not an order",
                help,
            ));
        }
        self.rules.notes.preference =
            Some(Collation(order.iter().flat_map(|order| order.text.chars()).collect()));
        Ok(())
    }
}

fn with_line_breaks(text: &str) -> String {
    text.replace("\\n", "\n")
}
