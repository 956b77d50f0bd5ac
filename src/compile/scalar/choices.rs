//! Loops and the player's choices. A move is run once for each way of choosing, reading its choices from a tape.

use rustc_hash::FxHashMap;

use super::{PAID, Run, TOTALS, WAITED};
use crate::compile::semantics::*;
use crate::rules::{Expr, Rules, Stmt, StmtKind};

/// Few loops take more rounds, so these are not watched for a return.
const UNWATCHED_ROUNDS: u64 = 32;

#[derive(Default)]
pub struct Tape {
    forks: Vec<Fork>,
    next: usize,
    /// Roughly the memory that it takes.
    pub bytes: u64,
}

/// A choice, or the start of a loop with choices, which has one option.
#[derive(Default)]
struct Fork {
    taken: i64,
    count: i64,
    /// For a choice of a member, the members, which later runs need not work out again.
    members: Vec<i64>,
    /// For a loop, the least cost at which each situation has been reached.
    visited: FxHashMap<Vec<i64>, i64>,
    bytes: u64,
}

impl Tape {
    /// Moves on to the next way of choosing, if there is one.
    #[inline]
    pub fn advance(&mut self) -> bool {
        self.next = 0;
        while let Some(last) = self.forks.last_mut() {
            last.taken += 1;
            if last.taken < last.count {
                return true;
            }
            self.bytes -= last.bytes;
            self.forks.pop();
        }
        false
    }

    fn fork(&mut self, count: i64) -> i64 {
        if self.next == self.forks.len() {
            self.forks.push(Fork { count, ..Fork::default() });
        }
        self.next += 1;
        self.forks[self.next - 1].taken
    }

    /// Whether this is the first or the cheapest way to a situation of the loop that began at a fork.
    fn visit(&mut self, fork: usize, situation: Vec<i64>, cost: i64) -> bool {
        let (fork, bytes) = (&mut self.forks[fork], 64 + size_of_val(&situation[..]) as u64);
        let is_better = fork.visited.get(&situation).is_none_or(|&least| cost < least);
        if is_better && fork.visited.insert(situation, cost).is_none() {
            (fork.bytes, self.bytes) = (fork.bytes + bytes, self.bytes + bytes);
        }
        is_better
    }
}

/// Whether the player may choose within a slide, a `settle` or a `repeat any`.
pub fn lie_in_loops(rules: &Rules) -> bool {
    let chooses =
        |stmt: &StmtKind| matches!(stmt, StmtKind::Choose(..) | StmtKind::May(_) | StmtKind::RepeatAny(_));
    let mut found = rules.rules.iter().any(|rule| rule.does(chooses));
    rules.walk_stmts(&mut |outer| {
        if matches!(outer.kind, StmtKind::Settle(_) | StmtKind::RepeatAny(_)) {
            outer.walk(&mut |inner| found |= chooses(&inner.kind));
        }
    });
    found
}

impl Run<'_> {
    /// Equal for two rounds of a loop that must go on alike. Locals may hold the `older` movers, which keep their
    /// identity; those that the loop has spawned are interchangeable.
    fn situation(&mut self, older: usize) -> Vec<i64> {
        let state = &self.m.state;
        let describe = |id: usize| {
            let mut words = state.describe(self.program, id);
            if !words.is_empty() {
                words.push(state.movers[id].moved.into());
                words.extend_from_slice(self.drive_words(id));
            }
            words
        };
        let mut newer: Vec<_> =
            (older..state.movers.len()).map(describe).filter(|words| !words.is_empty()).collect();
        newer.sort_unstable();
        let mut words: Vec<_> = state.changed_cells().collect();
        words.insert(0, words.len() as i64);
        words.extend(state.globals.iter().chain(&self.m.vars[WAITED..TOTALS]));
        for mover in (0..older).map(describe).chain(newer) {
            words.push(mover.len() as i64);
            words.extend(mover);
        }
        words.extend(self.m.group.words());
        self.spend(words.len() + self.m.state.trail.len());
        words
    }

    /// Ways of choosing that meet again are merged, which also ends those that come back.
    fn repeat_with_choices(&mut self, body: &mut dyn FnMut(&mut Self) -> i64) {
        let (older, fork) = (self.m.state.movers.len(), self.m.tape.next);
        self.m.tape.fork(1);
        while !self.is_dead {
            // An earlier run has been through the rounds before the last choice on the tape.
            if self.m.tape.next == self.m.tape.forks.len() {
                let situation = self.situation(older);
                self.is_dead |= !self.m.tape.visit(fork, situation, self.m.vars[PAID]);
            }
            self.spend(2);
            if self.is_dead || self.scope(&mut *body) == 0 {
                return;
            }
        }
    }
}

impl Loops for Run<'_> {
    /// Brent's algorithm finds a return: each round is compared with the one saved at the last power of two.
    #[inline]
    fn repeat(&mut self, enter: i64, _: Ending, body: &mut dyn FnMut(&mut Self) -> i64) {
        if enter == 0 || self.is_dead {
            return;
        } else if self.program.chooses_in_loops {
            return self.repeat_with_choices(body);
        }
        let (older, mut hash, mut saved) = (self.m.state.movers.len(), None, None);
        let mut is_suspect = false;
        for round in 1_u64.. {
            if self.scope(&mut *body) == 0 || self.is_dead {
                return;
            }
            self.spend(2);
            if hash == Some(self.m.state.hash) {
                is_suspect = true;
                self.is_dead |= saved.is_some() && saved == Some(self.situation(older));
            }
            if round >= UNWATCHED_ROUNDS && round.is_power_of_two() {
                // A situation is dear, and most loops never repeat a hash.
                (hash, saved) = (Some(self.m.state.hash), is_suspect.then(|| self.situation(older)));
            }
        }
    }

    fn repeat_block(&mut self, count: i64, body: &[Stmt]) {
        for _ in 0..count {
            self.spend(1);
            if self.is_dead {
                return;
            }
            self.scope(|s| s.stmts(body));
        }
    }

    #[inline]
    fn changes_nothing(&mut self, body: impl FnOnce(&mut Self)) -> i64 {
        let mark = self.m.state.mark();
        body(self);
        (self.is_dead || self.m.state.is_as_at(self.program, mark)).into()
    }

    #[inline]
    fn choose_number(&mut self, count: i64) -> i64 {
        if self.is_dead { 0 } else { self.m.tape.fork(count) }
    }

    #[inline]
    fn choose(&mut self, set: &Expr) -> i64 {
        if self.m.tape.next == self.m.tape.forks.len() {
            let members = self.items(set);
            self.is_dead |= members.is_empty();
            let members: Vec<_> = self.m.arena.members(members).collect();
            if !self.is_dead {
                let (count, bytes) = (members.len() as i64, size_of_val(&members[..]) as u64);
                self.m.tape.bytes += bytes;
                self.m.tape.forks.push(Fork { count, members, bytes, ..Fork::default() });
            }
        }
        let at = self.choose_number(0) as usize;
        if self.is_dead { 0 } else { self.m.tape.forks[self.m.tape.next - 1].members[at] }
    }

    #[inline]
    fn keep_to_choices(&mut self) {}
}
