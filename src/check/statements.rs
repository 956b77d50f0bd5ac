//! Moves, blocks and statements.

use super::build::{At, literal};
use super::names::{Binding, Meaning};
use super::variables::Store;
use super::{Checker, Checking, Moment, Reported, error};
use crate::diagnostic::Span;
use crate::rules::{Block, Course, Event, Expr, IdSet, Move, Parameter, StmtKind};
use crate::syntax::ast::{self, PieceKind, StmtKind as Syntax};

const MAX_PARAMETERS: usize = 16;

impl<'a> Checker<'a> {
    pub(super) fn declare_move(&mut self, declared: &'a ast::Move, head: &Span) -> Checking<()> {
        self.refuse_repeated(declared.parameters.iter().map(|parameter| &parameter.name));
        if let Some(extra) = declared.parameters.get(MAX_PARAMETERS) {
            let message = format!("A move has at most {MAX_PARAMETERS} parameters.");
            return self.fail(error(
                "too-large",
                message,
                &extra.name,
                "one too many",
                "Split it into several moves.",
            ));
        }
        self.at_top_level(Moment::Play, |this| {
            let parameters = this.each(&declared.parameters, |this, ast::Setting { name, value }| {
                let choices = this.collection(value);
                let local = this.bind_member(name, &choices);
                Ok(Parameter { name: name.text().into(), local, choices: choices? })
            });
            let cost = declared.cost.as_ref().map_or(Ok(At(head).int(1)), |cost| this.price(cost));
            let (guard, body) = (this.guard(&declared.guard), this.block(&declared.body));
            let (name, span) = (declared.name.text().into(), head.clone());
            this.rules.moves.push(Move {
                name,
                parameters: parameters?,
                guard: guard?,
                cost: cost?,
                body,
                span,
            });
            Ok(())
        })
    }

    pub(super) fn price(&mut self, expr: &'a ast::Expr) -> Checking<Expr> {
        let price = self.number(expr)?;
        if literal(&price).is_some_and(|price| price < 0) {
            let help = "To reward something, charge more for everything else.";
            return self.fail(error(
                "out-of-range",
                "A cost can't be negative.",
                &expr.span,
                "below 0",
                help,
            ));
        }
        Ok(price)
    }

    /// Leaves out the statements that are reported.
    pub(super) fn block(&mut self, statements: &'a [ast::Stmt]) -> Block {
        let mut block = Vec::with_capacity(statements.len());
        let mut resets = Vec::new();
        self.scoped(|this| {
            for statement in statements {
                let _ = this.deeper(&statement.span, |this| match &statement.kind {
                    Syntax::Local(declared) => this
                        .local_variable(declared, At(&statement.span), &mut block)
                        .map(|reset| resets.push(reset)),
                    _ => this.statement(statement, &mut block),
                });
            }
        });
        block.extend(resets);
        block
    }

    fn statement(&mut self, statement: &'a ast::Stmt, block: &mut Block) -> Checking<()> {
        let at = At(&statement.span);
        self.refuse_misplaced(statement)?;
        let kind = match &statement.kind {
            Syntax::Assign(target, operator, value) => {
                return self.assign(target, *operator, value, at, block);
            }
            Syntax::Do(name, arguments) => return self.run_action(name, arguments, block),
            Syntax::Put(movers, place) => return self.put(movers, place, at, block),
            Syntax::Motion(movers, course, otherwise) => {
                self.motion(movers, course, otherwise.as_deref(), at, block)?
            }
            Syntax::Let(ast::Setting { name, value }) => {
                let binding =
                    self.meant(value).map_or(Binding::Broken, |meant| self.hold_in(block, meant, at));
                self.bind(name, binding);
                return Ok(());
            }
            Syntax::AsOne(movers, course, otherwise) => {
                match self.motion(movers, course, otherwise.as_deref(), at, block)? {
                    StmtKind::Motion(motion) if !matches!(motion.course, Course::JumpTo(_)) => {
                        self.as_one(motion, at, block)?
                    }
                    alone => alone,
                }
            }
            Syntax::AtOnce(body) => self.at_once(body, at)?,
            Syntax::Merge(movers, into) => self.merge(movers, into.as_ref(), at, block)?,
            Syntax::Crawl(chain, way, otherwise) => self.crawl(chain, way, otherwise, at, block)?,
            Syntax::Take { list, is_first, name } => {
                self.take_from_list(list, *is_first, name.as_ref(), at, block)?
            }
            Syntax::ChooseSeveral(name, count, set) => {
                return self.choose_several(name, count, set, at, block);
            }
            Syntax::While(condition, body) => {
                let (condition, body) = (self.condition(condition), self.block(body));
                at.repeat_while(condition?, body).kind
            }
            Syntax::Choose(binder, guard) => {
                let options = self.selection(binder, guard);
                StmtKind::Choose(self.bind_member(&binder.name, &options), options?)
            }
            Syntax::If(condition, then, otherwise) => {
                let (condition, then, otherwise) =
                    (self.condition(condition), self.block(then), self.block(otherwise));
                StmtKind::If(condition?, then, otherwise)
            }
            Syntax::For(each) => self.loops(&each.binders, each, at, block)?,
            Syntax::Repeat(Some(count), body) => {
                let (count, body) = (self.number(count), self.block(body));
                StmtKind::Repeat(count?, body)
            }
            Syntax::Repeat(None, body) => StmtKind::RepeatAny(self.block(body)),
            Syntax::Settle(body) => StmtKind::Settle(self.block(body)),
            Syntax::May(body) => StmtKind::May(self.block(body)),
            _ => self.simple_statement(statement)?,
        };
        block.push(at.stmt(kind));
        Ok(())
    }

    /// One that holds no block and binds no name.
    fn simple_statement(&mut self, statement: &'a ast::Stmt) -> Checking<StmtKind> {
        let at = At(&statement.span);
        Ok(match &statement.kind {
            Syntax::Turn(movers, way) => self.turn(movers, way, at)?,
            Syntax::Split(movers) => self.split(movers, at)?,
            Syntax::Grow(chain) => self.grow(chain, at)?,
            Syntax::Add(member, list) => self.add_to_list(member, list, at)?,
            Syntax::Push(movers) => StmtKind::Push(self.movers(movers)?),
            Syntax::Remove(movers) => StmtKind::Remove(self.all_movers(movers, at)?),
            Syntax::Spawn(kind, cells, with) => self.spawn(kind, cells, with)?,
            Syntax::Paint(cells, piece) => {
                let (cells, face) = (self.region(cells), self.face(piece)?);
                let unless =
                    matches!(piece.kind, PieceKind::Name).then(|| self.rules.faces[face as usize].tile);
                StmtKind::Paint { cells: cells?, face, unless }
            }
            Syntax::Require(condition) => {
                StmtKind::If(at.not(self.condition(condition)?), vec![at.stmt(StmtKind::Fail)], Vec::new())
            }
            Syntax::Pay(price) => StmtKind::Pay(self.price(price)?),
            Syntax::Say(text) => StmtKind::Say(self.text(text)?),
            Syntax::Stop => StmtKind::Stop,
            Syntax::Pass => StmtKind::Pass,
            Syntax::Fail => StmtKind::Fail,
            Syntax::Win => StmtKind::Win,
            Syntax::Lose => StmtKind::Lose,
            Syntax::Wait => StmtKind::Wait,
            _ => unreachable!("`statement` handles the rest"),
        })
    }

    pub(super) fn all_movers(&mut self, list: &'a [ast::Expr], at: At) -> Checking<Expr> {
        let sets = self.each(list, Self::movers)?;
        self.unite(sets, at)
    }

    fn refuse_misplaced(&mut self, statement: &ast::Stmt) -> Checking<()> {
        use Event::*;
        let (message, help) = match (&statement.kind, self.moment) {
            (_, Moment::Never) | (Syntax::Stop | Syntax::Pass | Syntax::Push(_), Moment::Rule(Meets)) => {
                return Ok(());
            }
            (Syntax::Stop, Moment::Rule(Enters)) => return Ok(()),
            (Syntax::Stop, _) => (
                "`stop` belongs in a `meets` or an `enters` rule.",
                "To make a move illegal, write `fail`. To block movers, write `stop at wall` outside any block.",
            ),
            (Syntax::Pass, _) => (
                "`pass` belongs in a `meets` rule.",
                "It lets a mover through what would block it. For a move that does nothing, write `wait`.",
            ),
            (Syntax::Push(_), _) => {
                ("`push` belongs in a `meets` rule.", "Write `player pushes crate` outside any block.")
            }
            (Syntax::Motion(..), Moment::Rule(RestsOn)) => (
                "A `rests on` rule can't start a motion, since everything has stopped by then.",
                "Use `put`, or move it in `after move`.",
            ),
            (Syntax::Motion(_, ast::Course::JumpBy(_) | ast::Course::JumpTo(_), _), Moment::Rule(_)) => {
                ("A rule can't `jump`.", "Use `put`, after which a slide carries on from the new place.")
            }
            (Syntax::Motion(.., Some(_)), Moment::Rule(_)) => (
                "In a rule, a motion has no `else`: it only begins on the next tick.",
                "Test the way first with `if`, or move it in `after move`.",
            ),
            (Syntax::Pay(_), Moment::Start) if self.expansions.is_empty() => (
                "Every start costs 0, so `at start` can't `pay`.",
                "Make the choice in a move, where it can have a cost.",
            ),
            _ => return Ok(()),
        };
        let first_line = statement.span.text().lines().next().unwrap_or_default().len();
        let span = Span::new(
            &statement.span.source,
            statement.span.range.start..statement.span.range.start + first_line,
        );
        self.fail(error("misplaced", message, &span, "not allowed here", help))
    }

    fn loops(
        &mut self,
        binders: &'a [ast::Setting],
        whole: &'a ast::Loop,
        at: At,
        block: &mut Block,
    ) -> Checking<StmtKind> {
        let (binder, inner) = binders.split_first().expect("a loop has a binder");
        // A list is gone through as it is now, whatever the loop does to it.
        let list = self.sequence(&binder.value).map(|list| list.map(|list| self.snapshot(list, block)));
        let guard = if inner.is_empty() { &whole.guard } else { &None };
        let (local, set, parts) = self.for_each_in(list, binder, guard, |this| match inner {
            [] => {
                let (key, body) =
                    (whole.key.as_ref().map(|key| this.number(key)).transpose(), this.block(&whole.body));
                Ok((key?, body))
            }
            _ => this.deeper(at.0, |this| {
                let mut body = Block::new();
                let kind = this.loops(inner, whole, at, &mut body)?;
                body.push(at.stmt(kind));
                Ok((None, body))
            }),
        });
        Ok(match (set?, parts?) {
            (set, (Some(key), body)) => StmtKind::ForBy { local, set, key, body },
            (set, (None, body)) => StmtKind::For(local, set, body),
        })
    }

    fn spawn(
        &mut self,
        name: &'a Span,
        cells: &'a ast::Expr,
        with: &'a [ast::Setting],
    ) -> Checking<StmtKind> {
        let cells = self.region(cells);
        let kind = match self.meaning(name.text()) {
            Some(Meaning::Kind(kind)) => kind,
            Some(Meaning::Broken) => return Err(Reported),
            Some(Meaning::Tile(_)) => {
                let message = format!("`{}` is a tile, and only movers are spawned.", name.text());
                let help = format!("Write `paint ... as {}`.", name.text());
                return self.fail(error("wrong-type", message, name, "expected a kind of mover", help));
            }
            _ => {
                let kinds = self.names_where(|meaning| matches!(meaning, Meaning::Kind(_)));
                let help = format!("Declare it, as in `movers {} '*' count 0..3`.", name.text());
                return Err(self.unknown(name, "kind of mover", kinds, &help));
            }
        };
        self.refuse_repeated(with.iter().map(|setting| &setting.name));
        let movers = At(name).kinds(IdSet::only(kind));
        let with = self.each(with, |this, setting| {
            let variable = this.kind_variable(&movers, &setting.name);
            if let Some(coding) = variable.ok().and_then(|id| this.codings.get(&id).cloned()) {
                return Ok((variable?, this.encoded(&setting.value, &coding)?));
            }
            let value = this.expr(&setting.value);
            Ok((variable?, this.storable(&Store::Plain(variable?), value?)?))
        });
        Ok(self.spawn_in_order(kind, cells?, with?, At(name)))
    }
}
