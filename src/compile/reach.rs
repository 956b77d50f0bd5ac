//! The places that each mover can reach. Fewer places take fewer bits, and shorter tables.

use std::cell::RefCell;

use super::effects::EffectSummary;
use super::{Pass, Passes, check};
use crate::budget::Budget;
use crate::rules::{Course, Event, Expr, ExprKind, KindId, Move, Offset, Stmt, StmtKind, Target};
use crate::world::{Cell, EDGE, Eval, Locals, MoverId, Position, Value, World};

/// On a larger board a mover's place is kept as its cell's number, with no table.
const MAX_PLACES: usize = 1 << 12;
/// The most combinations of a move's arguments that are looked at one by one.
const MAX_ARGUMENTS: usize = 1 << 10;

pub struct Reach<'a> {
    world: &'a World,
    drawn: &'a Position,
    summary: &'a EffectSummary,
    budget: &'a Budget,
    locals: Locals,
    known: Vec<bool>,
    /// For each mover, the codes of the offsets that it can move by. `None` if they could be any.
    offsets: Vec<Option<Vec<i64>>>,
    /// For each kind, the places that a rule never lets it enter.
    barred: Vec<Vec<bool>>,
    /// The anchors that were last found, for a kind and its offsets.
    last: RefCell<Option<(Question, Vec<Cell>)>>,
}

type Question = (KindId, Vec<i64>);

impl<'a> Reach<'a> {
    pub fn survey(
        world: &'a World,
        drawn: &'a Position,
        summary: &'a EffectSummary,
        passes: &Passes,
        budget: &'a Budget,
    ) -> Self {
        let rules = &*world.rules;
        let (locals, known) = (Locals::new(rules), vec![false; rules.locals]);
        let offsets = vec![Some(Vec::new()); drawn.movers.len()];
        let mut reach = Self {
            world,
            drawn,
            summary,
            budget,
            locals,
            known,
            offsets,
            barred: Vec::new(),
            last: RefCell::default(),
        };
        let places = world.board.places();
        let is_small = || {
            check(!rules.kinds.is_empty(), "there is no mover")?;
            check(places <= MAX_PLACES, "the board has over 4,096 places")
                .map(|()| ((), || format!("the board has {places} places, with its margin")))
        };
        if passes.decide(Pass::Reach, is_small).is_some() {
            rules.moves.iter().for_each(|each| reach.visit_move(each, 0, 1));
            rules.blocks().skip(rules.moves.len()).for_each(|block| reach.visit(block));
            reach.spread_by_rules();
            reach.barred = (0..rules.kinds.len()).map(|kind| reach.barred_to(kind)).collect();
        }
        reach
    }

    fn steady(&mut self, expr: &Expr) -> Option<Value> {
        let is_invariant = self.summary.is_invariant(&self.world.rules, expr, &|local| self.known[local]);
        is_invariant
            .then(|| Eval::new(self.world, self.drawn, &mut self.locals, self.budget).value(expr).ok())?
    }

    fn visit_move(&mut self, declared: &Move, next: usize, combinations: usize) {
        let Some(parameter) = declared.parameters.get(next) else { return self.visit(&declared.body) };
        let choices =
            self.steady(&parameter.choices).filter(|set| combinations * set.members().len() <= MAX_ARGUMENTS);
        self.known[parameter.local] = choices.is_some();
        let Some(choices) = choices else { return self.visit_move(declared, next + 1, combinations) };
        for &choice in choices.members() {
            self.locals.values[parameter.local] = Value::One(choice);
            self.visit_move(declared, next + 1, combinations * choices.members().len());
        }
    }

    fn visit(&mut self, block: &[Stmt]) {
        for stmt in block {
            stmt.walk(&mut |inner| {
                let StmtKind::Motion(motion) = &inner.kind else { return };
                let toward = motion.course.operand().filter(|_| !matches!(motion.course, Course::JumpTo(_)));
                let toward = toward.and_then(|direction| self.steady(direction));
                for movers in &motion.movers {
                    let listed = self.steady(movers);
                    for (id, mover) in self.drawn.movers.iter().enumerate() {
                        if listed.as_ref().map_or(movers.ty.kinds().has(mover.kind), |set| {
                            set.members().contains(&(id as i64))
                        }) {
                            add(&mut self.offsets[id], toward.as_ref().map(Value::members));
                        }
                    }
                }
            });
        }
    }

    /// A rule can turn a mover any way, and push one any way that another goes.
    fn spread_by_rules(&mut self) {
        let rules = &self.world.rules;
        let turned = EffectSummary::of_stmts(rules, rules.rules.iter().flat_map(|rule| &rule.body)).turned;
        let mut every = (turned | self.summary.spawned).is_empty().then(Vec::new);
        self.offsets.iter().for_each(|offsets| add(&mut every, offsets.as_deref()));
        for (offsets, mover) in self.offsets.iter_mut().zip(&self.drawn.movers) {
            if (self.summary.pushed | turned).has(mover.kind) {
                add(offsets, every.as_deref());
            }
        }
    }

    fn barred_to(&mut self, kind: KindId) -> Vec<bool> {
        let mut barred = vec![false; self.world.board.places()];
        for rule in
            self.world.rules.rules.iter().filter(|rule| rule.event == Event::Meets && rule.guard.is_none())
        {
            let applies = matches!(rule.subjects.kind, ExprKind::Kinds(kinds) if kinds.has(kind));
            let refuses = rule
                .body
                .iter()
                .any(|stmt| matches!(stmt.kind, StmtKind::Stop | StmtKind::Fail | StmtKind::Lose));
            if let (true, Target::Cells(_, cells)) = (applies && refuses, &rule.target) {
                self.steady(cells)
                    .iter()
                    .flat_map(Value::members)
                    .for_each(|&cell| barred[cell as usize] = true);
            }
        }
        barred
    }

    /// Every cell, where the board is small enough to list them.
    pub fn everywhere(&self) -> Option<Vec<Cell>> {
        (!self.barred.is_empty()).then(|| self.world.board.cells().collect())
    }

    /// The cells that can be a rigid mover's first, in reading order. `None` if they are not listed.
    pub fn anchors(&self, id: MoverId, shape: &[Offset]) -> Option<Vec<Cell>> {
        let (mover, board) = (&self.drawn.movers[id], &self.world.board);
        if !(self.summary.unbound() | self.summary.driven | self.summary.pushed).has(mover.kind) {
            return Some(vec![mover.cells[0]]);
        } else if self.summary.unbound().has(mover.kind) {
            return self.everywhere();
        }
        let barred = self.barred.get(mover.kind)?;
        let is_open = |cell| cell != EDGE && (!barred[cell as usize] || mover.cells.contains(&cell));
        let fits = |anchor| shape.iter().all(|&part| is_open(board.shift(anchor, part)));
        let Some(offsets) = &self.offsets[id] else {
            return Some(board.cells().filter(|&anchor| fits(anchor)).collect());
        };
        // Where every move can be undone, movers that are alike and can meet have the same reach.
        let is_mutual =
            offsets.iter().all(|code| offsets.contains(&-code)) && !barred[mover.cells[0] as usize];
        let question = (is_mutual && shape.len() == 1).then(|| (mover.kind, offsets.clone()));
        if let Some((asked, found)) = &*self.last.borrow()
            && question.as_ref() == Some(asked)
            && found.binary_search(&mover.cells[0]).is_ok()
        {
            return Some(found.clone());
        }
        let (mut found, mut next) = (vec![mover.cells[0]], 0);
        let mut seen = vec![false; board.places()];
        seen[found[0] as usize] = true;
        while let Some(&from) = found.get(next) {
            let neighbours = offsets.iter().map(|&code| board.shift(from, Offset::from_code(code)));
            found.extend(
                neighbours.filter(|&to| !std::mem::replace(&mut seen[to as usize], true) && fits(to)),
            );
            next += 1;
        }
        found.sort_unstable();
        self.last.replace(question.map(|question| (question, found.clone())));
        Some(found)
    }
}

fn add(offsets: &mut Option<Vec<i64>>, more: Option<&[i64]>) {
    match (offsets.as_mut(), more) {
        (Some(offsets), Some(more)) => {
            for code in more {
                if !offsets.contains(code) {
                    offsets.push(*code);
                }
            }
        }
        _ => *offsets = None,
    }
}
