//! Whole moves: each is lowered once for each of its arguments and choices, and its successors go to a sink.

use super::factoring::Factoring;
use super::flow::WHOLE;
use super::runs::Outcome;
use super::{GuardedValue, PartialEvaluator, Single};
use crate::compile::Purpose;
use crate::compile::semantics::*;
use crate::ir::{Effect, FALSE, Op, Range, TRUE, ValueId};
use crate::rules::{ExprKind, MeasureId, Move, Rules, Unary};
use crate::world::World;

/// With more combinations of arguments, or more ways of choosing, a move chooses as it runs.
const MAX_INSTANCES: usize = 1 << 11;
const MAX_WAYS: usize = 64;

/// A stretch of all the lowering that there is to do.
type Share = std::ops::Range<usize>;

fn shares(of: Share, count: usize) -> impl Iterator<Item = Share> {
    let bound = move |at: usize| of.start + of.len() * at / count;
    (0..count).map(move |at| bound(at)..bound(at + 1))
}

/// A move is lowered once for each way of making the choices that lie outside loops.
pub struct Choices {
    /// The option taken at each choice, and how many it has.
    tape: Vec<(i64, i64)>,
    next: usize,
    /// Whether every choice is left until the program runs.
    deferred: bool,
    pub has_forked: bool,
    /// Whether the move comes to each choice at which the tape leaves the first option.
    pub reached: ValueId,
}

impl Default for Choices {
    fn default() -> Self {
        Self { tape: Vec::new(), next: 0, deferred: false, has_forked: false, reached: TRUE }
    }
}

impl Choices {
    /// Whether the move has no choice, so far as it has been lowered.
    pub fn are_none(&self) -> bool {
        self.tape.is_empty() && !self.has_forked
    }

    fn following(self) -> Option<Self> {
        let mut tape = self.tape;
        while let Some((taken, count)) = tape.pop() {
            if taken + 1 < count {
                tape.push((taken + 1, count));
                return Some(Self { tape, ..Self::default() });
            }
        }
        None
    }
}

impl PartialEvaluator<'_, '_> {
    /// The effects of each move with each combination of arguments.
    pub fn moves(&mut self) -> Vec<Vec<Effect>> {
        let mut instances = Vec::new();
        for (declared, share) in self.cx.rules.moves.iter().zip(shares(0..WHOLE, self.cx.rules.moves.len())) {
            self.excursion(|s| s.instantiate(declared, 0, (1, share), &mut instances));
            self.blame(&declared.span);
        }
        self.is_dead();
        instances
    }

    /// Only states in play are expanded, so in them no condition that ends the game holds.
    pub fn assume_in_play(&mut self) {
        let rules = self.cx.rules;
        let wins = rules.wins.iter().filter(|_| self.cx.purpose == Purpose::Solve);
        for condition in rules.losses.iter().chain(wins).collect::<Vec<_>>() {
            // A state doesn't say who moved.
            let (mut is_of_state, mut holds) = (true, FALSE);
            condition.walk(&mut |part| is_of_state &= !matches!(part.kind, ExprKind::Unary(Unary::Moved, _)));
            if is_of_state {
                self.excursion(|s| {
                    let value = s.scalar(condition);
                    holds = if s.emit.path_condition == TRUE { value } else { FALSE };
                });
                self.emit.effects.clear();
                self.b.assume(holds, false);
            }
        }
    }

    fn instantiate(
        &mut self,
        declared: &Move,
        next: usize,
        (combinations, share): (usize, Share),
        instances: &mut Vec<Vec<Effect>>,
    ) {
        let Some(parameter) = declared.parameters.get(next) else {
            return self.each_way(declared, next, share, instances);
        };
        let items = self.items(&parameter.choices);
        let items = self.distinct(items);
        instances.extend(Some(std::mem::take(&mut self.emit.effects)).filter(|faults| !faults.is_empty()));
        let combinations = combinations * items.len();
        if combinations > MAX_INSTANCES {
            return self.each_way(declared, next, share, instances);
        }
        for (share, item) in shares(share, items.len()).zip(items) {
            self.excursion(|s| {
                s.require(item.when);
                s.bind(parameter.local, item.one, Lifetime::Block);
                s.instantiate(declared, next + 1, (combinations, share), instances);
            });
        }
    }

    fn each_way(&mut self, declared: &Move, unbound: usize, share: Share, instances: &mut Vec<Vec<Effect>>) {
        self.emit.progress = self.emit.progress.max(share.end);
        let (mut ways, mut choices) = (Vec::new(), Some(Choices::default()));
        while let Some(way) = choices {
            self.emit.choices = way;
            self.excursion(|s| s.make(declared, unbound));
            self.close_hazards();
            ways.push(std::mem::take(&mut self.emit.effects));
            choices = std::mem::take(&mut self.emit.choices).following();
            if choices.is_some() && (ways.len() == MAX_WAYS || ways.iter().flatten().any(Effect::forks)) {
                ways.clear();
                choices = Some(Choices { deferred: true, ..Choices::default() });
            }
        }
        instances.extend(ways);
    }

    pub fn fork(&mut self, count: i64) -> ValueId {
        if count == 1 || self.is_dead() {
            return FALSE;
        }
        if self.emit.depth > 0 || self.emit.choices.deferred || count > MAX_WAYS as i64 {
            let choice = self.b.opaque(Range::new(0, count - 1), self.emit.depth);
            let when = self.here_if(TRUE);
            self.emit.effects.push(Effect::Choose { when, count, choice });
            self.emit.choices.has_forked = true;
            return choice;
        }
        if self.emit.choices.next == self.emit.choices.tape.len() {
            self.emit.choices.tape.push((0, count));
        }
        let (taken, _) = self.emit.choices.tape[self.emit.choices.next];
        self.emit.choices.next += 1;
        if taken > 0 {
            self.emit.choices.reached = self.here_if(TRUE);
        }
        self.b.constant(taken)
    }

    pub fn pick_member(&mut self, items: Vec<GuardedValue>) -> Single {
        if items.is_empty() {
            self.end_if(TRUE);
            return FALSE.into();
        }
        let index = self.fork(items.len() as i64);
        let is_member = self.b.pick(index, &items.iter().map(|item| item.when).collect::<Vec<_>>());
        self.require(is_member);
        if items.iter().all(|item| item.one.pool == items[0].one.pool) {
            let v = self.b.pick(index, &items.iter().map(|item| item.one.v).collect::<Vec<_>>());
            return Single { v, pool: items[0].one.pool.clone() };
        }
        let options: Vec<_> = (0..)
            .zip(items)
            .map(|(at, item)| GuardedValue { when: self.b.is(index, at), one: item.one })
            .collect();
        self.the_one(&options).one
    }
}

/// Where a move's successors go.
#[derive(Default)]
pub enum Sink {
    /// Packed, into the program's effects.
    #[default]
    Program,
    /// Part by part, for projections.
    FactoredTask(Factoring),
    /// Part by part, to find forced moves.
    Outcomes(Vec<Outcome>),
}

impl<'a> Turn<'a> for PartialEvaluator<'a, '_> {
    fn entry(&mut self, table: &[i64], at: ValueId) -> ValueId {
        let at = self.b.with(Op::Min, at, table.len() as i64 - 1);
        let at = self.b.with(Op::Max, at, 0);
        self.b.map(at, &|at| table.get(at as usize).copied().unwrap_or(0))
    }

    fn world(&self) -> &'a World {
        self.cx.world
    }

    fn rules(&self) -> &'a Rules {
        self.cx.rules
    }

    fn purpose(&self) -> Purpose {
        self.cx.purpose
    }

    fn paid(&self) -> Var {
        self.frame.paid
    }

    fn waited(&self) -> Var {
        self.frame.waited
    }

    fn counters(&self) -> &'a [(MeasureId, Var)] {
        &self.cx.layout.counters
    }

    fn is_unchanged(&mut self) -> ValueId {
        self.is_as(&self.original_variables())
    }

    fn clocked(&self) -> Option<std::ops::Range<usize>> {
        self.cx.layout.clock.as_ref().map(|(clock, _)| clock.stmts.clone())
    }

    fn tick_clock(&mut self) {
        let Some((clock, time)) = &self.cx.layout.clock else { return };
        let is_last = self.b.is(self.get(*time), clock.times() as i64 - 1);
        let (later, restart) = (self.b.add(self.get(*time), TRUE), self.b.constant(clock.restart as i64));
        let next = self.b.select(is_last, restart, later);
        self.set(*time, next);
    }

    fn give(&mut self, weight: ValueId, cost: ValueId, won: ValueId) {
        self.memo.finishes += 1;
        let (when, parts) = (self.here_if(TRUE), self.parts());
        match &mut self.sink {
            Sink::Program => {
                let words = self.pack();
                self.emit.effects.push(Effect::Emit { when, words, weight, won });
            }
            Sink::FactoredTask(_) => self.note_transition(when, won, cost),
            Sink::Outcomes(outcomes) => outcomes.push(Outcome { when, won, weight, parts }),
        }
    }
}
