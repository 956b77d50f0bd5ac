//! The player's choices. Code is run once for each way of choosing, reading its choices from a tape.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::run::{Halt, Run, Situation};
use super::{Refusal, Sim};
use crate::budget::Limit;
use crate::diagnostic::Span;
use crate::world::{Set, StateKey};

type Outcome<T> = (Situation, Result<T, Halt>);

#[derive(Default)]
pub struct Tape {
    forks: Vec<Fork>,
    next: usize,
}

struct Fork {
    taken: usize,
    options: Options,
}

/// Kept on the tape, so that later runs need not work them out again.
#[derive(Clone)]
enum Options {
    Members(Rc<Set>),
    Outcomes(Rc<Vec<Outcome<()>>>),
}

impl Options {
    fn len(&self) -> usize {
        match self {
            Self::Members(members) => members.len(),
            Self::Outcomes(outcomes) => outcomes.len(),
        }
    }
}

impl Tape {
    /// Moves on to the next way of choosing, if there is one.
    fn advance(&mut self) -> bool {
        self.next = 0;
        while let Some(last) = self.forks.last_mut() {
            last.taken += 1;
            if last.taken < last.options.len() {
                return true;
            }
            self.forks.pop();
        }
        false
    }
}

/// What follows one round of a loop.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Then {
    Again,
    Done,
    Either,
}

impl<'a> Sim<'a> {
    /// The outcome of `body` for every way of making its choices.
    pub(super) fn explore<T>(
        &self,
        from: &Situation,
        body: &dyn Fn(&mut Run<'a>) -> Result<T, Halt>,
    ) -> Result<Vec<Outcome<T>>, Limit> {
        let (mut outcomes, mut tape, mut bytes) = (Vec::new(), Tape::default(), 0);
        loop {
            let mut run = Run { sim: *self, now: from.clone(), tape };
            match body(&mut run) {
                Err(Halt::Limit(limit)) => return Err(limit),
                result => {
                    bytes += run.now.bytes();
                    outcomes.push((run.now, result));
                }
            }
            self.budget.allow_memory(bytes)?;
            self.budget.tick()?;
            tape = run.tape;
            if !tape.advance() {
                return Ok(outcomes);
            }
        }
    }
}

impl<'a> Run<'a> {
    fn fork(
        &mut self,
        list: impl FnOnce(&mut Self) -> Result<Options, Halt>,
    ) -> Result<(Options, usize), Halt> {
        if self.tape.next == self.tape.forks.len() {
            let options = list(self)?;
            self.tape.forks.push(Fork { taken: 0, options });
        }
        let fork = &self.tape.forks[self.tape.next];
        self.tape.next += 1;
        Ok((fork.options.clone(), fork.taken))
    }

    /// One of some values, of which there must be at least one.
    pub fn pick(&mut self, list: impl FnOnce(&mut Self) -> Result<Set, Halt>) -> Result<i64, Halt> {
        match self.fork(|run| list(run).map(|members| Options::Members(Rc::new(members))))? {
            (Options::Members(members), taken) => Ok(members[taken]),
            _ => unreachable!("a run repeats its choices in the same order"),
        }
    }

    /// Repeats `round` until it is done. A way that comes back to an earlier situation is dropped.
    pub fn repeat(
        &mut self,
        span: &Span,
        round: &dyn Fn(&mut Self) -> Result<Then, Halt>,
    ) -> Result<(), Halt> {
        match self.fork(|run| run.closure(span, round).map(|all| Options::Outcomes(Rc::new(all))))? {
            (Options::Outcomes(outcomes), taken) => {
                self.now = outcomes[taken].0.clone();
                outcomes[taken].1.clone()
            }
            _ => unreachable!("a run repeats its choices in the same order"),
        }
    }

    /// Every way out of a loop. Each situation is reached the cheapest way, then the shortest.
    fn closure(
        &self,
        span: &Span,
        round: &dyn Fn(&mut Self) -> Result<Then, Halt>,
    ) -> Result<Vec<Outcome<()>>, Halt> {
        let older = self.now.position.movers.len();
        let mut seen = FxHashSet::<StateKey>::default();
        let mut waiting = vec![Some((self.now.clone(), Then::Again))];
        let mut queue = BinaryHeap::from([Reverse((self.now.paid, 0))]);
        let (mut outcomes, mut endless, mut bytes) = (Vec::new(), None, 0);
        while let Some(Reverse((_, index))) = queue.pop() {
            let Some((now, then)) = waiting[index].take() else { continue };
            if !seen.insert(now.key(self.sim.world, older)) {
                endless.get_or_insert(now);
                continue;
            }
            if then == Then::Either {
                outcomes.push((now.clone(), Ok(())));
            }
            for (next, result) in self.sim.explore(&now, round)? {
                bytes += next.bytes();
                match result {
                    Ok(Then::Done) => outcomes.push((next, Ok(()))),
                    Ok(then) => {
                        queue.push(Reverse((next.paid, waiting.len())));
                        waiting.push(Some((next, then)));
                    }
                    Err(halt) => outcomes.push((next, Err(halt))),
                }
            }
            self.sim.budget.allow_memory(bytes)?;
        }
        if let Some(now) = endless.filter(|_| outcomes.is_empty()) {
            outcomes.push((now, Err(Halt::Refused(Refusal::Endless(span.clone())))));
        }
        Ok(outcomes)
    }
}
