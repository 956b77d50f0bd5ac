//! Loops whose length is not known until they run.

use std::collections::BTreeMap;

use super::{PartialEvaluator, Single};
use crate::compile::layout::Domain;
use crate::compile::semantics::*;
use crate::ir::{Effect, FALSE, Loop, Op, Phi, Range, TRUE, ValueId};
use crate::rules::{Expr, Stmt};

/// A `repeat` with more rounds is a loop.
const MAX_UNROLLED: i64 = 16;
/// The most directions that a variable is listed as having.
const MAX_DIRECTIONS: usize = 24;

/// One try at lowering a loop's body.
struct Round {
    running: ValueId,
    again: ValueId,
    alive: ValueId,
    insides: Vec<ValueId>,
    effects: Vec<Effect>,
}

impl PartialEvaluator<'_, '_> {
    fn try_round(
        &mut self,
        changing: &BTreeMap<Var, Domain>,
        body: &mut dyn FnMut(&mut Self) -> ValueId,
    ) -> Round {
        let (outer_effects, facts) = (std::mem::take(&mut self.emit.effects), self.b.facts());
        self.emit.depth += 1;
        let running = self.b.opaque(Range::BOOL, self.emit.depth);
        let mut insides = Vec::new();
        for (&var, domain) in changing {
            let codes = if let Domain::Range(range) = domain {
                *range
            } else {
                Range::new(0, domain.last_code() as i64)
            };
            insides.push(self.b.opaque(codes, self.emit.depth));
            self.emit.store[var] = self.decode(domain, insides[insides.len() - 1]);
        }
        self.emit.path_condition = running;
        let again = self.scope(body);
        self.emit.depth -= 1;
        self.b.forget(facts);
        Round {
            running,
            again,
            alive: self.emit.path_condition,
            insides,
            effects: std::mem::replace(&mut self.emit.effects, outer_effects),
        }
    }

    /// Notes what a round changed. Says whether any of it was news.
    fn widen(&mut self, changing: &mut BTreeMap<Var, Domain>, before: &[ValueId]) -> bool {
        let mut news = false;
        for var in (0..before.len()).filter(|&var| self.emit.store[var] != before[var]) {
            let known = changing.get(&var);
            let domain = self.emit.vars[var].domain.as_deref().cloned().unwrap_or_else(|| {
                let earlier = match known {
                    Some(Domain::List(values)) => Some(values.clone()),
                    Some(Domain::Range(_)) => None,
                    None => self.b.possibilities(before[var], MAX_DIRECTIONS),
                };
                let mut all = earlier
                    .zip(self.b.possibilities(self.emit.store[var], MAX_DIRECTIONS))
                    .map_or(Vec::new(), |(a, b)| [a, b].concat());
                all.sort_unstable();
                all.dedup();
                if (1..=MAX_DIRECTIONS).contains(&all.len()) {
                    Domain::List(all)
                } else {
                    Domain::Range(super::cells::DIRECTIONS)
                }
            });
            news |= known != Some(&domain);
            changing.insert(var, domain);
        }
        news
    }

    /// A listed value goes round a loop as its position, so that tables of it stay small.
    fn encode(&mut self, domain: &Domain, value: ValueId) -> ValueId {
        if let Domain::List(values) = domain { self.b.index_in(values, value) } else { value }
    }

    fn decode(&mut self, domain: &Domain, code: ValueId) -> ValueId {
        if let Domain::List(_) = domain { self.b.map(code, &|code| domain.decode(code as u64)) } else { code }
    }

    fn close(
        &mut self,
        mut round: Round,
        enter: ValueId,
        mut phis: Vec<Phi>,
        ending: Ending,
        situation: &[Phi],
        cost: ValueId,
    ) {
        if round.effects.iter().any(Effect::forks) {
            // Runs that meet again are merged, or else each round would multiply them.
            let scope = self.b.opaque(Range::NATURAL, self.emit.depth);
            self.emit.effects.push(Effect::Open { scope });
            let key = situation.iter().map(|phi| phi.inside).chain([scope]).collect();
            round.effects.insert(0, Effect::Visit { when: round.running, key, cost });
        } else if ending == Ending::Doubtful {
            let is_back = self.detect_return(situation, &mut phis);
            let endless = self.b.and(is_back, round.again);
            round.alive = self.b.and_not(round.alive, endless);
        }
        let flag = |s: &mut Self, initial, inside, next| Phi {
            initial,
            inside,
            next,
            after: s.b.opaque(Range::BOOL, s.emit.depth),
        };
        let (initial, next) =
            (self.b.and(self.emit.path_condition, enter), self.b.and(round.alive, round.again));
        phis.insert(0, flag(self, initial, round.running, next));
        if round.alive != round.running {
            let inside = self.b.opaque(Range::BOOL, self.emit.depth + 1);
            let alive = flag(self, TRUE, inside, round.alive);
            self.emit.path_condition = self.b.and(self.emit.path_condition, alive.after);
            phis.push(alive);
        }
        self.emit.effects.push(Effect::Loop(Loop { phis, body: round.effects }));
    }

    /// Whether a round ends in a situation saved earlier. Saving at each power of two finds any cycle.
    fn detect_return(&mut self, situation: &[Phi], phis: &mut Vec<Phi>) -> ValueId {
        let rounds = self.b.opaque(Range::new(0, i64::MAX - 1), self.emit.depth + 1);
        let next = self.b.add(rounds, TRUE);
        let shared_bits = self.b.binary(Op::Ones, rounds, next);
        let saves = self.b.is(shared_bits, 0);
        phis.push(Phi {
            initial: FALSE,
            inside: rounds,
            next,
            after: self.b.opaque(Range::NATURAL, self.emit.depth),
        });
        let mut is_back = TRUE;
        for phi in situation {
            let range = self.b.range(phi.inside);
            let saved = self.b.opaque(range, self.emit.depth + 1);
            let same = self.b.eq(saved, phi.next);
            is_back = self.b.and(is_back, same);
            let next = self.b.select(saves, phi.next, saved);
            phis.push(Phi {
                initial: phi.initial,
                inside: saved,
                next,
                after: self.b.opaque(range, self.emit.depth),
            });
        }
        is_back
    }

    /// Runs `body` with each number below `count`, which may grow meanwhile.
    pub fn count_up(
        &mut self,
        most: i64,
        count: &dyn Fn(&mut Self) -> ValueId,
        body: &mut dyn FnMut(&mut Self, ValueId),
    ) {
        let index = self.counter(Range::new(0, most.max(1)), FALSE);
        let total = count(self);
        let enter = self.b.lt(FALSE, total);
        self.repeat(enter, Ending::Certain, &mut |s| {
            let at = s.get(index);
            let at = s.b.narrow(at, Range::new(0, (most - 1).max(0)));
            body(s, at);
            let (next, total) = (s.b.add(at, TRUE), count(s));
            s.set(index, next);
            s.b.lt(next, total)
        });
    }
}

impl Loops for PartialEvaluator<'_, '_> {
    fn repeat(&mut self, enter: ValueId, ending: Ending, body: &mut dyn FnMut(&mut Self) -> ValueId) {
        let enter = self.b.resolve(enter);
        if enter == FALSE || self.is_dead() {
            return;
        }
        let (before, outer): (Vec<_>, _) =
            ((0..self.emit.store.len()).map(|var| self.get(var)).collect(), self.emit.path_condition);
        // Whatever no round changes stays as it was, constants included. So assume little, and try again.
        let mut changing = BTreeMap::<Var, Domain>::new();
        let round = loop {
            self.emit.store.clone_from(&before);
            let round = self.try_round(&changing, body);
            if self.emit.bailout.is_some() {
                return;
            } else if !self.widen(&mut changing, &before) {
                break round;
            }
        };
        let mut phis = Vec::new();
        for ((&var, domain), &inside) in changing.iter().zip(&round.insides) {
            let (initial, next) =
                (self.encode(domain, before[var]), self.encode(domain, self.emit.store[var]));
            phis.push(Phi {
                initial,
                inside,
                next,
                after: self.b.opaque(self.b.range(inside), self.emit.depth),
            });
        }
        self.emit.store = before;
        for ((&var, domain), phi) in changing.iter().zip(&phis) {
            self.emit.store[var] = self.decode(domain, phi.after);
        }
        // Two runs of a loop that is sure to end go on alike only if its counters agree too.
        let tells_runs_apart = |var: Var| {
            self.emit.vars[var].is_situation || (ending == Ending::Certain && var != self.frame.paid)
        };
        let situation: Vec<_> = changing
            .keys()
            .zip(&phis)
            .filter(|&(&var, _)| tells_runs_apart(var))
            .map(|(_, &phi)| phi)
            .collect();
        let paid =
            changing.keys().position(|&var| var == self.frame.paid).map_or(FALSE, |at| phis[at].inside);
        self.emit.path_condition = outer;
        self.close(round, enter, phis, ending, &situation, paid);
    }

    fn repeat_block(&mut self, count: ValueId, body: &[Stmt]) {
        let most = self.b.range(count).hi;
        if most > MAX_UNROLLED {
            return self.count_up(most, &|_| count, &mut |s, _| s.block(body));
        }
        for round in 0..most {
            let round = self.b.constant(round);
            let goes_on = self.b.lt(round, count);
            self.when(goes_on, |s| s.block_again(body));
        }
    }

    fn changes_nothing(&mut self, body: impl FnOnce(&mut Self)) -> ValueId {
        let before = self.variables();
        body(self);
        self.is_as(&before)
    }

    fn choose_number(&mut self, count: i64) -> ValueId {
        self.fork(count)
    }

    fn choose(&mut self, set: &Expr) -> Single {
        let items = self.members(set);
        self.pick_member(items)
    }

    /// Where a choice was never reached, the lowering that took its first option covers the move.
    fn keep_to_choices(&mut self) {
        self.require(self.emit.choices.reached);
    }
}
