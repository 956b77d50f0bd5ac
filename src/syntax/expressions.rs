//! Builds expressions, and ranks their operators.

use super::Rule;
use super::ast::{Expr, ExprKind, Operator, Quantifier, Selection, Setting, TemplatePart};
use super::node::{Builder, MAX_DEPTH, Node, joined, too_deep, unescape};
use crate::diagnostic::{Diagnostic, Span};

impl Builder<'_> {
    /// Any phrase that is an expression.
    pub fn expression(&mut self, node: &Node) -> Expr {
        match node.rule() {
            Rule::expression | Rule::term => self.chain(node),
            Rule::comparison => self.comparison(node),
            Rule::operand => self.operand(node),
            _ => self.deeper(node, 1, |this| Expr { kind: this.clause(node), span: node.span() }),
        }
    }

    /// The expression that a phrase ends with.
    pub fn tail(&mut self, node: &Node) -> Expr {
        self.expression(&node.last())
    }

    /// The expression that ends a part, if the phrase has that part.
    pub fn optional(&mut self, node: &Node, part: Rule) -> Option<Expr> {
        node.find(part).map(|part| self.tail(&part))
    }

    pub fn each(&mut self, node: &Node, part: Rule) -> Vec<Expr> {
        node.all(part).map(|part| self.expression(&part)).collect()
    }

    pub fn setting(&mut self, node: &Node) -> Setting {
        Setting { name: node.name(), value: self.tail(node) }
    }

    pub fn settings(&mut self, node: &Node, part: Rule) -> Vec<Setting> {
        node.all(part).map(|part| self.setting(&part)).collect()
    }

    fn deeper(&mut self, node: &Node, levels: usize, build: impl FnOnce(&mut Self) -> Expr) -> Expr {
        if self.depth + levels > MAX_DEPTH {
            let span = node.span();
            self.report(too_deep(&span));
            return Expr { kind: ExprKind::Invalid, span };
        }
        self.depth += levels;
        let built = build(self);
        self.depth -= levels;
        built
    }

    /// Operands with operators between them, all of which group to the left.
    fn chain(&mut self, node: &Node) -> Expr {
        let operators = node.parts().count() / 2;
        self.deeper(node, operators, |this| {
            let mut parts = node.parts();
            let mut right = this.expression(&parts.next().expect("a chain has an operand"));
            let mut waiting: Vec<(Expr, Operator)> = Vec::new();
            loop {
                let next = parts.next().map(|token| operator(token.text()));
                let binds_first =
                    |(_, held): &mut (Expr, Operator)| next.is_none_or(|next| held.rank() >= next.rank());
                while let Some((left, held)) = waiting.pop_if(binds_first) {
                    right = binary(held, left, right);
                }
                let (Some(next), Some(operand)) = (next, parts.next()) else { return right };
                waiting.push((right, next));
                right = this.expression(&operand);
            }
        })
    }

    fn comparison(&mut self, node: &Node) -> Expr {
        let mut parts = node.parts();
        let left = self.expression(&parts.next().expect("a comparison has a term"));
        let Some(verb) = parts.next() else { return left };
        let kind = match verb.rule() {
            Rule::IS => ExprKind::IsGone(Box::new(left)),
            Rule::HAS if node.has(Rule::MERGED) => ExprKind::HasMerged(Box::new(left)),
            Rule::HAS => ExprKind::HasMoved(Box::new(left)),
            _ => {
                let word =
                    verb.text().trim_start_matches("not").trim_start_matches(|c: char| !c.is_ascii_graphic());
                binary(operator(word), left, self.tail(node)).kind
            }
        };
        let plain = Expr { kind, span: node.span() };
        match verb.text().starts_with("not") || node.has(Rule::NOT) {
            true => Expr { span: node.span(), kind: ExprKind::Not(Box::new(plain)) },
            false => plain,
        }
    }

    fn clause(&mut self, node: &Node) -> ExprKind {
        match node.rule() {
            Rule::negation => ExprKind::Not(Box::new(self.tail(node))),
            Rule::conditional => {
                let parts = self.each(node, Rule::expression).try_into();
                ExprKind::If(parts.ok().expect("a conditional has three parts"))
            }
            Rule::membership => {
                let selection = self.selection(node);
                if selection.guard.is_some() {
                    return ExprKind::Filter(selection);
                }
                let Setting { name, value } = selection.binder;
                binary(Operator::In, Expr { span: name.clone(), kind: ExprKind::Name(name) }, value).kind
            }
            _ => self.quantified(node),
        }
    }

    fn selection(&mut self, membership: &Node) -> Box<Selection> {
        let binder = Setting { name: membership.name(), value: self.expression(&membership.get(Rule::term)) };
        Box::new(Selection { binder, guard: self.optional(membership, Rule::guard) })
    }

    fn quantified(&mut self, node: &Node) -> ExprKind {
        let quantifier = match node.first().rule() {
            Rule::ALL => Quantifier::All,
            Rule::SOME => Quantifier::Some,
            _ => Quantifier::No,
        };
        match node.find(Rule::membership).filter(|part| node.has(Rule::COLON) || part.has(Rule::guard)) {
            Some(membership) => {
                let selection = self.selection(&membership);
                let body = node.find(Rule::expression).map(|body| Box::new(self.expression(&body)));
                ExprKind::Quantified(quantifier, selection, body)
            }
            None => ExprKind::ShortQuantified(quantifier, Box::new(self.tail(node))),
        }
    }

    fn operand(&mut self, node: &Node) -> Expr {
        self.deeper(node, postfixes(node), |this| {
            let whole = node.span();
            let mut parts = node.parts().skip_while(|part| part.rule() == Rule::MINUS);
            let atom = parts.next().expect("an operand has an atom");
            let mut value = match atom.rule() {
                Rule::OPEN => this.expression(&parts.next().expect("brackets hold an expression")),
                _ => Expr { kind: this.atom(&atom), span: atom.span() },
            };
            let start = atom.span();
            for part in parts {
                let kind = match part.rule() {
                    Rule::arguments => this.call(value.span, &part),
                    Rule::dot => ExprKind::Field(Box::new(value), part.trimmed(1, 0)),
                    Rule::index => ExprKind::Index(
                        Box::new(value),
                        Box::new(this.expression(&part.get(Rule::expression))),
                    ),
                    _ => value.kind,
                };
                value = Expr { kind, span: joined(&start, &part.span()) };
            }
            node.all(Rule::MINUS)
                .fold(value, |value, _| Expr { kind: ExprKind::Negate(Box::new(value)), span: whole.clone() })
        })
    }

    fn atom(&mut self, node: &Node) -> ExprKind {
        match node.rule() {
            Rule::name => ExprKind::Name(node.span()),
            Rule::number => ExprKind::Number(self.number(node)),
            Rule::glyph => ExprKind::Glyph(node.glyph()),
            Rule::list => ExprKind::List(self.each(node, Rule::expression)),
            _ => ExprKind::Template(node.parts().filter_map(|part| self.template_part(&part)).collect()),
        }
    }

    fn template_part(&mut self, node: &Node) -> Option<TemplatePart> {
        match node.rule() {
            Rule::wording => Some(TemplatePart::Wording(unescape(node.text()))),
            Rule::hole => {
                let letters = node.find(Rule::letters).map(|letters| letters.trimmed(1, 0));
                Some(TemplatePart::Hole(self.expression(&node.get(Rule::expression)), letters))
            }
            _ => None,
        }
    }

    fn call(&mut self, name: Span, arguments: &Node) -> ExprKind {
        if !arguments.has(Rule::COLON) {
            return ExprKind::Call(name, self.each(arguments, Rule::expression));
        }
        let head = arguments.get(Rule::expression);
        if head.first().rule() != Rule::membership || head.parts().count() > 1 {
            let error = Diagnostic::error("syntax", "Only a name and a set can come before this `:`.")
                .with_label(&head.span(), "expected something like `x in A`")
                .with_help("Write `sum(c in crate: c.weight)`, or separate arguments with commas.");
            self.report(error);
            return ExprKind::Invalid;
        }
        let body = arguments.all(Rule::expression).last().expect("a body follows the colon");
        ExprKind::Aggregate(name, self.selection(&head.first()), Box::new(self.expression(&body)))
    }
}

/// How many levels an operand adds to the tree.
fn postfixes(operand: &Node) -> usize {
    1 + operand.parts().filter(|part| matches!(part.rule(), Rule::MINUS | Rule::dot | Rule::index)).count()
}

fn binary(operator: Operator, left: Expr, right: Expr) -> Expr {
    Expr {
        span: joined(&left.span, &right.span),
        kind: ExprKind::Binary(operator, Box::new(left), Box::new(right)),
    }
}

pub(super) fn operator(token: &str) -> Operator {
    match token {
        "or" => Operator::Or,
        "and" => Operator::And,
        "==" => Operator::Equal,
        "!=" => Operator::NotEqual,
        "<" => Operator::Less,
        "<=" => Operator::LessOrEqual,
        ">" => Operator::Greater,
        ">=" => Operator::GreaterOrEqual,
        "in" => Operator::In,
        "at" => Operator::At,
        "touches" => Operator::Touches,
        ".." => Operator::Range,
        "|" => Operator::Union,
        "without" => Operator::Without,
        "&" => Operator::Intersection,
        "+" => Operator::Add,
        "-" => Operator::Subtract,
        "*" => Operator::Multiply,
        "/" => Operator::Divide,
        "mod" => Operator::Modulo,
        _ => unreachable!("the grammar has no operator `{token}`"),
    }
}
