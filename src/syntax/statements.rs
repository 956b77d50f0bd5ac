//! Builds blocks and statements.

use super::Rule;
use super::ast::{self, Block, Course, Stmt, StmtKind};
use super::expressions::operator;
use super::forms::Where;
use super::node::{Builder, MAX_DEPTH, Node, too_deep};
use crate::diagnostic::Diagnostic;

impl Builder<'_> {
    /// The block that is a part of `node`.
    pub fn block(&mut self, node: &Node) -> Block {
        let lines = self.lines(&node.get(Rule::block), Rule::statement, Where::Block);
        lines.iter().filter_map(|line| self.statement(line)).collect()
    }

    fn otherwise(&mut self, node: &Node) -> Option<Block> {
        let otherwise = node.find(Rule::otherwise)?;
        Some(match otherwise.find(Rule::statement) {
            Some(statement) => self.statement(&statement).into_iter().collect(),
            None => self.block(&otherwise),
        })
    }

    fn statement(&mut self, node: &Node) -> Option<Stmt> {
        let span = node.span();
        if self.depth >= MAX_DEPTH {
            self.report(too_deep(&span));
            self.junk.push(span);
            return None;
        }
        self.depth += 1;
        let kind = self.statement_kind(&node.first());
        self.depth -= 1;
        Some(Stmt { kind, span })
    }

    fn statement_kind(&mut self, node: &Node) -> StmtKind {
        use StmtKind::*;
        let head = |this: &mut Self| this.expression(&node.get(Rule::expression));
        match node.rule() {
            Rule::assignment => {
                let sign = node.get(Rule::ASSIGN).text().trim_end_matches('=');
                Assign(self.expression(&node.first()), (!sign.is_empty()).then(|| operator(sign)), head(self))
            }
            Rule::motion if node.has(Rule::ONE) => {
                AsOne(self.each(node, Rule::term), self.course(node), self.otherwise(node))
            }
            Rule::motion => Motion(self.each(node, Rule::term), self.course(node), self.otherwise(node)),
            Rule::let_ => Let(self.setting(node)),
            Rule::if_ => If(head(self), self.block(node), self.otherwise(node).unwrap_or_default()),
            Rule::for_ => For(Box::new(ast::Loop {
                binders: self.settings(node, Rule::binder),
                guard: self.optional(node, Rule::guard),
                key: self.optional(node, Rule::order),
                body: self.block(node),
            })),
            Rule::local => Local(Box::new(ast::Local {
                name: node.name(),
                is_set: node.has(Rule::SET),
                domain: self.each(node, Rule::term).pop(),
                initial: head(self),
            })),
            Rule::while_ => While(head(self), self.block(node)),
            Rule::at_once => AtOnce(self.block(node)),
            Rule::merge => {
                Merge(self.expression(&node.get(Rule::term)), node.has(Rule::INTO).then(|| head(self)))
            }
            Rule::split => Split(head(self)),
            Rule::crawl => Crawl(
                self.expression(&node.get(Rule::term)),
                head(self),
                self.otherwise(node).unwrap_or_default(),
            ),
            Rule::grow => Grow(head(self)),
            Rule::add => Add(head(self), self.tail(node)),
            Rule::take => Take {
                list: self.expression(&node.get(Rule::operand)),
                is_first: node.has(Rule::FIRST),
                name: node.names().pop(),
            },
            Rule::choose if node.has(Rule::OF) => {
                ChooseSeveral(node.name(), self.expression(&node.get(Rule::term)), head(self))
            }
            Rule::repeat => Repeat((!node.has(Rule::ANY_)).then(|| head(self)), self.block(node)),
            Rule::settle => Settle(self.block(node)),
            Rule::may => May(self.block(node)),
            Rule::choose => Choose(self.setting(&node.get(Rule::binder)), self.optional(node, Rule::guard)),
            Rule::do_ => {
                let arguments = node.find(Rule::arguments);
                if let Some(colon) = arguments.as_ref().and_then(|arguments| arguments.find(Rule::COLON)) {
                    let error = Diagnostic::error("syntax", "An action's arguments are separated by commas.");
                    self.report(
                        error.with_label(&colon.span(), "expected `,`").with_help("Write `do name(a, b)`."),
                    );
                }
                Do(node.name(), arguments.map(|list| self.each(&list, Rule::expression)).unwrap_or_default())
            }
            Rule::put => Put(self.expression(&node.get(Rule::term)), head(self)),
            Rule::turn => Turn(self.each(node, Rule::term), head(self)),
            Rule::push => Push(head(self)),
            Rule::remove => Remove(self.each(node, Rule::expression)),
            Rule::spawn => Spawn(node.name(), head(self), self.settings(node, Rule::setting)),
            Rule::paint => Paint(head(self), self.piece(node)),
            Rule::require => Require(head(self)),
            Rule::pay => Pay(head(self)),
            Rule::say => Say(head(self)),
            Rule::STOP => Stop,
            Rule::PASS => Pass,
            Rule::FAIL => Fail,
            Rule::WIN => Win,
            Rule::LOSE => Lose,
            Rule::WAIT => Wait,
            other => unreachable!("{other:?} is not a statement"),
        }
    }

    fn course(&mut self, motion: &Node) -> Course {
        let operand = motion.find(Rule::expression).map(|operand| self.expression(&operand));
        match (motion.first().rule(), operand) {
            (Rule::JUMP, Some(cells)) if motion.has(Rule::TO) => Course::JumpTo(cells),
            (Rule::JUMP, Some(offset)) => Course::JumpBy(offset),
            (Rule::SLIDE, direction) => Course::Slide(direction),
            (_, direction) => Course::Step(direction),
        }
    }
}
