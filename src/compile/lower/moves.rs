//! Whole moves: their arguments, their choices, and how they end.

use super::runs::Outcome;
use super::{Bound, Item, Lower, One};
use crate::compile::{Purpose, TIE_BITS, TIE_CAP};
use crate::ir::{Effect, FALSE, Op, Range, TRUE, V};
use crate::rules::{COST, Expr, ExprKind, MOVES, Move, Unary};

/// With more combinations of arguments, or more ways of choosing, a move chooses as it runs.
const MOST_INSTANCES: usize = 1 << 11;
const MOST_WAYS: usize = 64;

/// A move is lowered once for each way of making the choices that lie outside loops.
pub struct Choices {
    /// The option taken at each choice, and how many it has.
    tape: Vec<(i64, i64)>,
    next: usize,
    /// Whether every choice is left until the program runs.
    deferred: bool,
    pub has_forked: bool,
    /// Whether the move comes to each choice at which the tape leaves the first option.
    pub reached: V,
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

impl Lower<'_, '_> {
    /// The effects of each move with each combination of arguments.
    pub fn moves(&mut self) -> Vec<Vec<Effect>> {
        let mut instances = Vec::new();
        for declared in &self.cx.world.rules.moves {
            self.excursion(|s| s.instantiate(declared, 0, 1, &mut instances));
            self.blame(&declared.span);
        }
        self.is_dead();
        instances
    }

    /// Only states in play are expanded, so in them no condition that ends the game holds.
    pub fn assume_in_play(&mut self) {
        let rules = &self.cx.world.rules;
        let wins = rules.wins.iter().filter(|_| self.cx.purpose == Purpose::Solve);
        for condition in rules.losses.iter().chain(wins).collect::<Vec<_>>() {
            // A state doesn't say who moved.
            let (mut is_of_state, mut holds) = (true, FALSE);
            condition.walk(&mut |part| is_of_state &= !matches!(part.kind, ExprKind::Unary(Unary::Moved, _)));
            if is_of_state {
                self.excursion(|s| {
                    let value = s.scalar(condition);
                    holds = if s.live == TRUE { value } else { FALSE };
                });
                self.effects.clear();
                self.b.assume(holds, false);
            }
        }
    }

    fn instantiate(
        &mut self,
        declared: &Move,
        next: usize,
        combinations: usize,
        instances: &mut Vec<Vec<Effect>>,
    ) {
        let Some(parameter) = declared.parameters.get(next) else {
            return self.each_way(declared, next, instances);
        };
        let items = self.items(&parameter.choices);
        let items = self.distinct(items);
        instances.extend(Some(std::mem::take(&mut self.effects)).filter(|faults| !faults.is_empty()));
        let combinations = combinations * items.len();
        if combinations > MOST_INSTANCES {
            return self.each_way(declared, next, instances);
        }
        for item in items {
            self.excursion(|s| {
                s.require(item.when);
                s.locals[parameter.local] = Bound::One(s.hold(item.one));
                s.instantiate(declared, next + 1, combinations, instances);
            });
        }
    }

    fn each_way(&mut self, declared: &Move, unbound: usize, instances: &mut Vec<Vec<Effect>>) {
        let (mut ways, mut choices) = (Vec::new(), Some(Choices::default()));
        while let Some(way) = choices {
            self.choices = way;
            self.excursion(|s| s.make(declared, unbound));
            self.close_hazards();
            ways.push(std::mem::take(&mut self.effects));
            choices = std::mem::take(&mut self.choices).following();
            if choices.is_some() && (ways.len() == MOST_WAYS || ways.iter().flatten().any(Effect::forks)) {
                ways.clear();
                choices = Some(Choices { deferred: true, ..Choices::default() });
            }
        }
        instances.extend(ways);
    }

    /// A number below `count` that the player picks.
    pub fn choose_number(&mut self, count: i64) -> V {
        if count == 1 || self.is_dead() {
            return FALSE;
        }
        if self.depth > 0 || self.choices.deferred || count > MOST_WAYS as i64 {
            let choice = self.b.opaque(Range::new(0, count - 1), self.depth);
            let when = self.here_if(TRUE);
            self.effects.push(Effect::Choose { when, count, choice });
            self.choices.has_forked = true;
            return choice;
        }
        if self.choices.next == self.choices.tape.len() {
            self.choices.tape.push((0, count));
        }
        let (taken, _) = self.choices.tape[self.choices.next];
        self.choices.next += 1;
        if taken > 0 {
            self.choices.reached = self.here_if(TRUE);
        }
        self.b.constant(taken)
    }

    pub fn choose(&mut self, items: Vec<Item>) -> One {
        let items = self.distinct(items);
        if items.is_empty() {
            self.end_if(TRUE);
            return FALSE.into();
        }
        let index = self.choose_number(items.len() as i64);
        let is_member = self.b.pick(index, &items.iter().map(|item| item.when).collect::<Vec<_>>());
        self.require(is_member);
        if items.iter().all(|item| item.one.pool == items[0].one.pool) {
            let v = self.b.pick(index, &items.iter().map(|item| item.one.v).collect::<Vec<_>>());
            return One { v, pool: items[0].one.pool.clone() };
        }
        let options: Vec<_> =
            (0..).zip(items).map(|(at, item)| Item { when: self.b.is(index, at), one: item.one }).collect();
        self.the_one(&options).one
    }

    fn make(&mut self, declared: &Move, unbound: usize) {
        for parameter in &declared.parameters[unbound..] {
            let items = self.items(&parameter.choices);
            let argument = self.choose(items);
            self.locals[parameter.local] = Bound::One(self.hold(argument));
        }
        if let Some(guard) = &declared.guard {
            let allowed = self.scalar(guard);
            self.require(allowed);
        }
        self.pay(&declared.cost);
        self.block(&declared.body);
        self.keep_to_tape();
        if self.is_dead() {
            return;
        }
        let same = self.is_as(&self.original_parts());
        let is_no_move = self.b.and_not(same, self.get(self.waited));
        self.end_if(is_no_move);
        self.after_move();
        self.keep_to_tape();
        self.finish(false);
    }

    /// Where a choice was never reached, the lowering that took its first option covers the move.
    fn keep_to_tape(&mut self) {
        self.require(self.choices.reached);
    }

    fn after_move(&mut self) {
        let stmts = &self.cx.world.rules.after_move;
        let Some((clock, time)) = &self.cx.layout.clock else { return self.stmts(stmts) };
        self.stmts(&stmts[..clock.stmts.start]);
        let last = clock.frames.len() as i64 - 1;
        let (is_last, later, restart) = (
            self.b.is(self.get(*time), last),
            self.b.add(self.get(*time), TRUE),
            self.b.constant(clock.restart as i64),
        );
        let next = self.b.select(is_last, restart, later);
        self.set(*time, next);
        self.stmts(&stmts[clock.stmts.end..]);
    }

    /// Gives the successor. A `win` statement skips the conditions.
    pub fn finish(&mut self, has_won: bool) {
        if self.is_dead() {
            return;
        }
        self.finishes += 1;
        let rules = &self.cx.world.rules;
        let mut measures: Vec<_> = rules
            .measures
            .iter()
            .map(|each| each.counts_when.as_ref().map_or(FALSE, |when| self.scalar(when)))
            .collect();
        (measures[MOVES], measures[COST]) = (TRUE, self.get(self.paid));
        if !has_won {
            let lost = self.first_that_holds(&rules.losses);
            self.end_if(lost);
        }
        let won = match self.cx.purpose {
            _ if has_won => TRUE,
            Purpose::Solve => self.first_that_holds(&rules.wins),
            Purpose::Count => FALSE,
        };
        for &(measure, part) in &self.cx.layout.counters {
            let limit = self.b.constant(self.cx.layout.parts[part].codec.range().hi);
            let left = self.b.sub(limit, self.get(part));
            let (exceeds, total) =
                (self.b.lt(left, measures[measure]), self.b.add(self.get(part), measures[measure]));
            self.end_if(exceeds);
            self.set(part, total);
        }
        if self.sketching.is_some() {
            return self.note_transition(won, measures[rules.minimize[0]]);
        }
        let (weight, when) = (self.weight(&measures), self.here_if(TRUE));
        if self.outcomes.is_some() {
            let outcome = Outcome { when, won, weight, parts: self.parts() };
            self.outcomes.get_or_insert_default().push(outcome);
        } else {
            let words = self.pack();
            self.effects.push(Effect::Emit { when, words, weight, won });
        }
        self.end_if(TRUE);
    }

    fn first_that_holds(&mut self, conditions: &[Expr]) -> V {
        conditions.iter().fold(FALSE, |earlier, condition| {
            let unsettled = self.b.not(earlier);
            let holds = self.under(unsettled, |s| s.scalar(condition));
            self.b.or(earlier, holds)
        })
    }

    /// As `Machine::weight_of`.
    fn weight(&mut self, measures: &[V]) -> V {
        match self.cx.world.rules.minimize[..] {
            _ if self.cx.purpose == Purpose::Count => TRUE,
            [first, second] => {
                let [first, second] =
                    [first, second].map(|id| self.b.with(Op::Min, self.b.resolve(measures[id]), TIE_CAP));
                let high = self.b.with(Op::Shl, first, TIE_BITS.into());
                // A sum, whose range says what the least weight is.
                self.b.binary(Op::Add, high, second)
            }
            ref only => self.b.resolve(measures[only[0]]),
        }
    }
}
