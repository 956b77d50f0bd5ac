//! Builds declarations.

use super::Rule;
use super::ast::{self, *};
use super::forms::Where;
use super::node::{Builder, Node, joined};
use crate::diagnostic::{Diagnostic, Span};

impl Builder<'_> {
    /// One part of a file, if it is a declaration.
    pub fn declaration(&mut self, part: &Node) -> Option<Declaration> {
        match part.rule() {
            Rule::declaration => {}
            Rule::junk => {
                self.skip(part, Where::TopLevel);
                return None;
            }
            _ => return None,
        }
        let node = part.last();
        let span = node.span();
        let before_body = |part: &Node| {
            !matches!(part.rule(), Rule::block | Rule::OPEN_BRACE | Rule::drawn | Rule::formats | Rule::items)
        };
        let head = joined(&span, &node.parts().take_while(before_body).last()?.span());
        Some(Declaration {
            kind: self.declaration_kind(&node),
            overrides: part.has(Rule::OVERRIDE),
            span,
            head,
        })
    }

    fn declaration_kind(&mut self, node: &Node) -> DeclarationKind {
        use DeclarationKind as Kind;
        match node.rule() {
            Rule::puzzle => Kind::Puzzle(node.string()),
            Rule::import => {
                let path = Quoted { text: node.string(), span: node.get(Rule::text).span() };
                Kind::Import(path, self.settings(node, Rule::setting))
            }
            Rule::removal => {
                let quotation = node.last();
                Kind::Drop(quotation.trimmed(0, quotation.text().len() - quotation.text().trim_end().len()))
            }
            Rule::param => Kind::Param(self.setting(node)),
            Rule::board => Kind::Board {
                ways: node.find(Rule::number).map(|ways| (self.number(&ways), ways.span())),
                wrapped: node.has(Rule::WRAPPED),
            },
            Rule::input => self.input(node),
            Rule::output => Kind::Output(self.output(node)),
            Rule::prefer => Kind::Prefer(
                node.find(Rule::text).map(|text| Quoted { text: node.string(), span: text.span() }),
            ),
            Rule::warn => Kind::Warn {
                message: self.expression(&node.get(Rule::expression)),
                condition: self.tail(node),
            },
            Rule::tile => Kind::Tile(self.pieces(node)),
            Rule::mover => Kind::Mover(self.pieces(node)),
            Rule::enum_ => Kind::Enum(node.name(), node.names().split_off(1)),
            Rule::variable => Kind::Variable(self.variable(node)),
            Rule::let_ => Kind::Let(self.setting(node)),
            Rule::table => Kind::Table(Box::new(Table {
                name: node.name(),
                key: self.setting(&node.get(Rule::binder)),
                value: self.tail(node),
            })),
            Rule::maximize => Kind::Maximize {
                value: self.expression(&node.get(Rule::expression)),
                most_moves: node.find(Rule::horizon).map(|horizon| self.expression(&horizon.get(Rule::term))),
                is_least: node.has(Rule::MINIMIZE),
            },
            Rule::define => Kind::Define(routine(node, self.tail(node))),
            Rule::action => Kind::Action(routine(node, self.block(node))),
            Rule::move_ => Kind::Move(Box::new(Move {
                name: node.get(Rule::word).span(),
                parameters: self.settings(node, Rule::choice),
                cost: self.optional(node, Rule::cost),
                guard: self.optional(node, Rule::guard),
                body: self.block(node),
            })),
            Rule::when_rule | Rule::short_rule | Rule::pushes => Kind::Rule(self.rule(node)),
            Rule::collide => Kind::Collide { in_order: node.has(Rule::ORDER) },
            Rule::phase => Kind::Phase {
                at_start: node.has(Rule::START),
                after_move: node.has(Rule::AFTER),
                body: self.block(node),
            },
            Rule::ending if node.has(Rule::WIN) => Kind::Win(self.tail(node)),
            Rule::ending => Kind::Lose(self.tail(node)),
            Rule::requirement => {
                let condition = self.expression(&node.get(Rule::expression));
                Kind::Require(condition, node.has(Rule::ELSE).then(|| self.tail(node)))
            }
            Rule::tally => Kind::Tally(self.setting(node)),
            Rule::minimize => Kind::Minimize(
                (node.all(Rule::objective))
                    .map(|each| {
                        let objective = self
                            .optional(&each, Rule::greatest)
                            .map_or_else(|| Objective::Measure(each.name()), Objective::Greatest);
                        (objective, each.has(Rule::UP).then(|| self.tail(&each)))
                    })
                    .collect(),
            ),
            Rule::limit => Kind::Limit(self.setting(node)),
            Rule::answer => Kind::Answer(self.tail(node)),
            Rule::unsolvable => Kind::Unsolvable(node.string()),
            Rule::separator => Kind::Separator(node.string()),
            _ => self.note(node),
        }
    }

    fn note(&mut self, node: &Node) -> DeclarationKind {
        match node.rule() {
            Rule::level => {
                let answer =
                    node.find(Rule::signed).map(|answer| (Some(self.number(&answer)), answer.span()));
                let expected = answer.or_else(|| node.find(Rule::UNSOLVABLE).map(|word| (None, word.span())));
                DeclarationKind::Level { title: node.string(), expected, text: node.last().inside_quotes() }
            }
            Rule::test => DeclarationKind::Test {
                title: node.string(),
                level: node.get(Rule::drawn).inside_quotes(),
                moves: node.all(Rule::text).last().expect("a test has moves").inside_quotes(),
                end: match node.last().rule() {
                    Rule::ILLEGAL => TestEnd::Illegal,
                    Rule::WIN => TestEnd::Win,
                    Rule::LOSE => TestEnd::Lose,
                    _ => TestEnd::Board(node.last().inside_quotes()),
                },
            },
            Rule::look | Rule::goal_sentence | Rule::key_binding => self.showing(node),
            Rule::generate => {
                let lines = self.lines(node, Rule::hint, Where::Generate);
                DeclarationKind::Generate(lines.iter().map(|line| self.hint(line)).collect())
            }
            other => unreachable!("{other:?} is not a declaration"),
        }
    }

    fn hint(&mut self, node: &Node) -> Hint {
        if let Some(require) = node.find(Rule::require) {
            return Hint::Require(self.tail(&require));
        } else if node.has(Rule::SOLVABLE) {
            return Hint::Solvable;
        }
        let piece = self.piece(node);
        match node.find(Rule::term).map(|amount| self.expression(&amount)) {
            None => Hint::Border(piece),
            Some(share) if node.has(Rule::PERCENT) => Hint::Share(piece, share),
            Some(count) => Hint::Count(piece, count),
        }
    }

    fn pieces(&mut self, node: &Node) -> Box<Pieces> {
        let groups = match node.rule() {
            Rule::tile => vec![self.glyph_group(node)],
            _ => node.all(Rule::glyph_group).map(|group| self.glyph_group(&group)).collect(),
        };
        let [field, count, size, facing, place] =
            [Rule::field, Rule::count, Rule::size, Rule::facing, Rule::place]
                .map(|part| self.at_most_once(node, part));
        let mut term = |part: &Node| part.find(Rule::term).map(|term| self.expression(&term));
        Box::new(Pieces {
            name: node.name(),
            groups,
            field: field.map(|field| (field.name(), term(&field))),
            count: count.as_ref().and_then(&mut term),
            size: size.as_ref().and_then(&mut term),
            facing: facing.map(|facing| (facing.first().span(), term(&facing))),
            place: place.as_ref().and_then(&mut term),
            anywhere: place.is_some_and(|place| place.has(Rule::ANY_)),
            ghost: node.has(Rule::GHOST),
            plural: !node.has(Rule::MOVER),
            is_chain: node.has(Rule::CHAIN),
        })
    }

    pub fn at_most_once<'a>(&mut self, node: &Node<'a>, part: Rule) -> Option<Node<'a>> {
        let mut all = node.all(part);
        let first = all.next()?;
        if let Some(second) = all.next() {
            let error = Diagnostic::error("duplicate", "This is said twice in one declaration.")
                .with_label(&second.span(), "said again")
                .with_label(&first.span(), "first said here");
            self.report(error.with_help("Keep one of them."));
        }
        Some(first)
    }

    pub fn glyph_runs(&mut self, node: &Node) -> Vec<(GlyphRun, Span)> {
        let runs = node.all(Rule::glyph_run).map(|run| {
            let (first, last) = (run.first(), run.last());
            let ends = match first.rule() {
                Rule::glyph => GlyphRun::Chars(first.glyph(), last.glyph()),
                _ => GlyphRun::Numbers(self.number(&first), self.number(&last)),
            };
            (ends, run.span())
        });
        runs.collect()
    }

    fn glyph_group(&mut self, node: &Node) -> GlyphGroup {
        GlyphGroup { runs: self.glyph_runs(node), on: node.has(Rule::ON).then(|| self.piece(node)) }
    }

    fn variable(&mut self, node: &Node) -> Box<Variable> {
        let (owner, name) = match node.find(Rule::dot) {
            Some(dot) => (Some(node.name()), dot.trimmed(1, 0)),
            None => (None, node.name()),
        };
        let domain = self.expression(&node.get(Rule::term));
        let (capacity, member) =
            (self.optional(node, Rule::capacity), node.find(Rule::owner).map(|each| each.name()));
        Box::new(Variable {
            owner,
            name,
            is_set: node.has(Rule::SET),
            domain,
            capacity,
            member,
            initial: self.tail(node),
        })
    }

    fn rule(&mut self, node: &Node) -> Box<ast::Rule> {
        let mut parties: Vec<_> = node.all(Rule::party).map(|party| self.party(&party)).collect();
        let target = parties.pop().expect("a rule has a target");
        let form = node.parts().find_map(|word| {
            Some(match word.rule() {
                Rule::MEETS => RuleForm::When(Event::Meets, self.block(node)),
                Rule::ENTERS => RuleForm::When(Event::Enters, self.block(node)),
                Rule::LEAVES => RuleForm::When(Event::Leaves, self.block(node)),
                Rule::RESTS => RuleForm::When(Event::RestsOn, self.block(node)),
                Rule::STOP => RuleForm::Stop,
                Rule::REST => RuleForm::Rest,
                Rule::SINK => RuleForm::Sink,
                Rule::REFLECT => RuleForm::Reflect(self.each(node, Rule::term).pop()),
                Rule::KW_PUSHES => RuleForm::Pushes,
                _ => return None,
            })
        });
        Box::new(ast::Rule {
            subject: parties.pop(),
            target,
            form: form.expect("a rule has a verb"),
            may: node.has(Rule::MAY),
            cost: self.optional(node, Rule::cost),
            guard: self.optional(node, Rule::guard),
        })
    }

    fn party(&mut self, node: &Node) -> Party {
        Party { name: node.names().pop(), sets: self.each(node, Rule::term), span: node.span() }
    }
}

fn routine<Body>(node: &Node, body: Body) -> Routine<Body> {
    let parameters: Vec<Span> = node.find(Rule::parameters).map(|list| list.names()).unwrap_or_default();
    Routine { name: node.name(), parameters, body }
}
