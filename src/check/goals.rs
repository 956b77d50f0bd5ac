//! What a puzzle asks for: its endings, measures and answer, and what it says of itself.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::build::{At, literal};
use super::imports::is_example;
use super::names::{Meaning, duplicate};
use super::{Checker, Checking, Moment, Reported, error, listed};
use crate::diagnostic::{Source, Span};
use crate::rules::*;
use crate::syntax::ast::{self, DeclarationKind as Kind};

/// The rules of a file that declares nothing.
pub(super) fn defaults(source: &Arc<Source>) -> Rules {
    let span = Span::new(source, 0..0);
    let grid = Drawing::plain(DrawingStyle::Grid);
    let number = |name: &str| Datum { name: name.into(), notation: Notation::Number };
    Rules {
        title: Path::new(&source.name).file_stem().unwrap_or_default().to_string_lossy().into(),
        ways: Ways::Four,
        wrapped: false,
        input: Input {
            numbers: vec![number("rows"), number("cols")],
            lists: Vec::new(),
            pictures: Vec::new(),
            fixed_pictures: Vec::new(),
            layouts: vec![Layout {
                items: vec![(InputItem::Board(grid), span.clone())],
                ..Layout::default()
            }],
            letterings: Vec::new(),
            formats: Formats::default(),
            floors: None,
            has_board: true,
            ignore: Vec::new(),
            until: None,
        },
        tiles: Vec::new(),
        faces: vec![Face { tile: 0, glyph: Glyph::Char(' '), value: 0 }],
        kinds: Vec::new(),
        enums: Vec::new(),
        variables: Vec::new(),
        constants: Vec::new(),
        setup: Vec::new(),
        requirements: Vec::new(),
        locals: 0,
        moves: Vec::new(),
        rules: Vec::new(),
        collide: Collide::LeaderFirst,
        at_start: Vec::new(),
        after_move: Vec::new(),
        wins: Vec::new(),
        losses: Vec::new(),
        measures: vec![Measure::named("moves"), Measure::named("cost")],
        minimize: vec![MOVES],
        idle_costs: Vec::new(),
        maximized: None,
        answer: At(&span).expr(ExprKind::Measure(MOVES), Type::INT),
        unsolvable: "-1".into(),
        separator: " ".into(),
        notes: Notes::default(),
    }
}

impl<'a> Checker<'a> {
    /// Refuses a second declaration of what a puzzle has only one of.
    pub(super) fn refuse_repeats(&mut self) {
        let mut seen = FxHashMap::default();
        for declaration in &self.file.declarations {
            let head = &declaration.head;
            let keyword = |word| vec![(word, "", head)];
            let claims = match &declaration.kind {
                Kind::Puzzle(_) => keyword("`puzzle`"),
                Kind::Board { .. } => keyword("`board`"),
                Kind::Input { .. } => keyword("`input`"),
                Kind::Output(_) => keyword("`output`"),
                Kind::Prefer(_) => keyword("`prefer`"),
                Kind::Collide { .. } => keyword("`collide`"),
                Kind::Answer(_) => keyword("`answer`"),
                Kind::Unsolvable(_) => keyword("`unsolvable`"),
                Kind::Separator(_) => keyword("`separator`"),
                Kind::Move(declared) => vec![("The move", declared.name.text(), &declared.name)],
                Kind::Limit(limit) => vec![("A limit on", limit.name.text(), &limit.name)],
                Kind::Minimize(measures) => {
                    let limited = measures.iter().filter(|(_, limit)| limit.is_some()).filter_map(name_of);
                    [keyword("`minimize`"), limited.map(|name| ("A limit on", name.text(), name)).collect()]
                        .concat()
                }
                Kind::Maximize { most_moves: horizon, .. } => [
                    keyword("`minimize`"),
                    horizon.iter().map(|most| ("A limit on", "moves", &most.span)).collect(),
                ]
                .concat(),
                _ => continue,
            };
            for (what, name, span) in claims {
                if let Some(first) = seen.insert((what, name), span) {
                    let maximizes = [span, first].iter().any(|each| each.text().starts_with("maximize"));
                    let what = if maximizes { "What is to be minimized or maximized" } else { what };
                    let what = if name.is_empty() { what.into() } else { format!("{what} `{name}`") };
                    self.report(duplicate(&what, span, first, ""));
                    break;
                }
            }
        }
    }

    pub(super) fn declare_goal(&mut self, declaration: &'a ast::Declaration) -> Checking<()> {
        let in_play =
            |this: &mut Self, condition| this.at_top_level(Moment::Play, |this| this.condition(condition));
        match &declaration.kind {
            Kind::Puzzle(title) => self.rules.title.clone_from(title),
            Kind::Unsolvable(text) => self.rules.unsolvable.clone_from(text),
            Kind::Separator(text) => self.rules.separator.clone_from(text),
            Kind::Output(items) => self.declare_output(items)?,
            Kind::Prefer(order) => self.declare_preference(order.as_ref())?,
            Kind::Warn { message, condition } => self.at_top_level(Moment::Load, |this| {
                let (message, condition) = (this.text(message), this.condition(condition));
                this.rules.notes.cautions.push(Caution { message: message?, condition: condition? });
                Ok(())
            })?,
            Kind::Collide { in_order: true } => self.rules.collide = Collide::InOrder,
            Kind::Phase { at_start, after_move, body } => {
                if *at_start {
                    let moment = if *after_move { Moment::Play } else { Moment::Start };
                    let block = self.at_top_level(moment, |this| this.block(body));
                    self.rules.at_start.extend(block);
                }
                if *after_move {
                    self.is_after_move = true;
                    let block = self.at_top_level(Moment::Play, |this| this.block(body));
                    self.is_after_move = false;
                    self.rules.after_move.extend(block);
                }
            }
            Kind::Win(condition) => {
                in_play(self, condition).map(|condition| self.rules.wins.push(condition))?
            }
            Kind::Lose(condition) => {
                in_play(self, condition).map(|condition| self.rules.losses.push(condition))?
            }
            Kind::Require(condition, message) => self.at_top_level(Moment::Load, |this| {
                let condition = this.condition(condition);
                let message = message.as_ref().map(|message| this.text(message)).transpose()?;
                this.rules.requirements.push(Requirement {
                    condition: condition?,
                    message,
                    span: declaration.span.clone(),
                });
                Ok(())
            })?,
            Kind::Tally(ast::Setting { name, value }) => {
                let condition = in_play(self, value)?;
                if let Meaning::Measure(id) = self.symbols[name.text()].meaning {
                    self.rules.measures[id].counts_when = Some(condition);
                }
            }
            Kind::Limit(ast::Setting { name, value }) => self.objective(name, Some(value)).map(drop)?,
            Kind::Minimize(measures) => self.minimize(measures)?,
            Kind::Maximize { value, most_moves, is_least } => {
                self.maximize(value, most_moves.as_ref(), *is_least, &declaration.head)?
            }
            Kind::Answer(answer) => {
                self.rules.answer = self.at_top_level(Moment::Answer, |this| this.number(answer))?
            }
            _ => {}
        }
        Ok(())
    }

    fn minimize(&mut self, measures: &'a [(ast::Objective, Option<ast::Expr>)]) -> Checking<()> {
        self.refuse_repeated(measures.iter().filter_map(name_of));
        let mut found = self.each(measures, |this, (objective, limit)| match objective {
            ast::Objective::Greatest(value) => this.greatest(value, limit.as_ref()),
            ast::Objective::Measure(name) => this
                .objective(name, limit.as_ref())
                .map(|id| (id, At(name).expr(ExprKind::Measure(id), Type::INT))),
        })?;
        self.rules.minimize = found.iter().map(|each| each.0).collect();
        self.answer_unless_given(found.swap_remove(0).1);
        Ok(())
    }

    pub(super) fn answer_unless_given(&mut self, answer: Expr) {
        if !self.file.declarations.iter().any(|each| matches!(each.kind, Kind::Answer(_))) {
            self.rules.answer = answer;
        }
    }

    /// Finds a measure, and gives it its limit.
    fn objective(&mut self, name: &'a Span, limit: Option<&'a ast::Expr>) -> Checking<MeasureId> {
        let id = match (self.meaning(name.text()), name.text()) {
            (Some(Meaning::Measure(id)), _) => id,
            (_, "moves") => MOVES,
            (_, "cost") => COST,
            (Some(Meaning::Broken), _) => return Err(Reported),
            _ => {
                let measures =
                    [vec!["moves", "cost"], self.names_where(|each| matches!(each, Meaning::Measure(_)))]
                        .concat();
                let help = format!(
                    "The measures are {}. Add to `cost` with `pay`, or count some moves with `tally NAME when ...`. \
                     For the least that a game can end with, write `minimize (VALUE)`.",
                    listed(&measures, "and")
                );
                return Err(self.unknown(name, "measure", measures, &help));
            }
        };
        limit.map_or(Ok(()), |limit| self.set_limit(id, limit)).map(|()| id)
    }

    pub(super) fn set_limit(&mut self, id: MeasureId, limit: &'a ast::Expr) -> Checking<()> {
        let limit = self.at_top_level(Moment::Load, |this| this.number(limit))?;
        if literal(&limit).is_some_and(|limit| limit < 0) {
            let help = "A limit is the most that a solution may use, so it is 0 or more.";
            return self.fail(error(
                "out-of-range",
                "A limit can't be negative.",
                &limit.span,
                "below 0",
                help,
            ));
        }
        self.rules.measures[id].limit = Some(limit);
        Ok(())
    }

    /// Refuses a file that lacks something that every puzzle needs.
    pub(super) fn refuse_gaps(&mut self) {
        if !self.file.junk.is_empty() {
            return;
        }
        let declarations = &self.file.declarations;
        let has = |test: fn(&Kind) -> bool| declarations.iter().any(|each| test(&each.kind));
        let mut can_win = has(|kind| matches!(kind, Kind::Win(_) | Kind::Maximize { .. }));
        for statement in declarations.iter().flat_map(|each| each.kind.block()) {
            statement.walk(&mut |inner| can_win |= matches!(inner.kind, ast::StmtKind::Win));
        }
        let own = || declarations.iter().filter(|each| Arc::ptr_eq(&each.span.source, self.source));
        let last = own()
            .rfind(|each| !is_example(each))
            .map_or(Span::new(self.source, 0..0), |each| each.head.clone());
        let gap = |code, message: &str, help: &str| error(code, message, &last, "the rules end here", help);
        if self.rules.tiles.is_empty() {
            let help = "Say what the board is made of, as in `tile floor '.'`. `carom new FILE` writes a file to start from.";
            self.report(gap("no-tile", "This puzzle has no tiles.", help));
            if declarations.is_empty() {
                return;
            }
        }
        if !has(|kind| matches!(kind, Kind::Move(_))) {
            let help =
                "Say what the player can do, as in `move walk(d: direction) { step player toward d }`.";
            self.report(gap("no-move", "This puzzle has no moves.", help));
        }
        if !can_win {
            self.report(gap(
                "no-win",
                "This puzzle can't be won.",
                "Say when it is solved, as in `win when player at goal`.",
            ));
        }
    }
}

fn name_of((objective, _): &(ast::Objective, Option<ast::Expr>)) -> Option<&Span> {
    if let ast::Objective::Measure(name) = objective { Some(name) } else { None }
}
