//! The player's choices. Code is run once for each way of choosing, reading its choices from a tape.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::log::Log;
use super::run::{Halt, Run, Situation};
use super::{Refusal, Sim};
use crate::budget::{Budget, Limit};
use crate::diagnostic::Span;
use crate::world::{Set, StateKey};

type Outcome<T> = (Situation, Result<T, Halt>);

#[derive(Default)]
pub struct Tape {
    forks: Vec<Fork>,
    next: usize,
    /// Roughly the memory that it takes.
    pub bytes: u64,
}

struct Fork {
    taken: usize,
    options: Options,
    bytes: u64,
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

    fn bytes(&self) -> u64 {
        match self {
            Self::Members(members) => (size_of::<Set>() + size_of_val(&members[..])) as u64,
            Self::Outcomes(outcomes) => outcomes.iter().map(|(now, _)| now.bytes()).sum(),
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
            self.bytes -= last.bytes;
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
            let result = match body(&mut run) {
                Err(Halt::Limit(limit)) => return Err(limit),
                result => result,
            };
            bytes += run.now.bytes();
            self.budget.spend(run.now.bytes() as usize)?;
            self.budget.allow_memory(bytes + run.tape.bytes)?;
            outcomes.push((run.now, result));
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
            let bytes = 2 * size_of::<Fork>() as u64 + options.bytes();
            self.tape.bytes += bytes;
            self.tape.forks.push(Fork { taken: 0, options, bytes });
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
        let mut log = std::mem::take(&mut self.now.log);
        match self.fork(|run| Ok(Options::Outcomes(Rc::new(run.closure(span, round)?))))? {
            (Options::Outcomes(outcomes), taken) => {
                log.append(&outcomes[taken].0.log);
                self.now = Situation { log, ..outcomes[taken].0.clone() };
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
    ) -> Result<Vec<Outcome<()>>, Limit> {
        let older = self.now.position.movers.len();
        let mut seen = FxHashSet::<StateKey>::default();
        let mut rounds = Rounds::default();
        rounds.add(None, self.now.clone(), Then::Again);
        let mut queue = BinaryHeap::from([Reverse((self.now.paid, 0))]);
        let (mut outcomes, mut endless) = (Vec::new(), None);
        while let Some(Reverse((_, index))) = queue.pop() {
            let (now, then) = *rounds.all[index].waiting.take().expect("a round is queued once");
            if !seen.insert(now.key(self.sim.world, older)) {
                endless.get_or_insert((index, now));
                continue;
            }
            if then == Then::Either {
                outcomes.push((rounds.leave(index, now.clone(), self.sim.budget)?, Ok(())));
            }
            for (next, result) in self.sim.explore(&now, round)? {
                match result {
                    Ok(Then::Done) | Err(_) => {
                        outcomes.push((rounds.leave(index, next, self.sim.budget)?, result.map(drop)));
                    }
                    Ok(then) => {
                        queue.push(Reverse((next.paid, rounds.all.len())));
                        rounds.add(Some(index), next, then);
                    }
                }
            }
            self.sim.budget.allow_memory(rounds.bytes)?;
        }
        if let Some((index, now)) = endless.filter(|_| outcomes.is_empty()) {
            let refusal = Halt::Refused(Refusal::Endless(span.clone()));
            outcomes.push((rounds.leave(index, now, self.sim.budget)?, Err(refusal)));
        }
        Ok(outcomes)
    }
}

/// The rounds of a loop. Each keeps only its own part of the log, so a long slide is not copied at every step.
#[derive(Default)]
struct Rounds {
    all: Vec<Round>,
    /// Roughly the memory that they and the ways out take.
    bytes: u64,
}

struct Round {
    earlier: Option<usize>,
    log: Log,
    waiting: Option<Box<(Situation, Then)>>,
}

impl Rounds {
    fn add(&mut self, earlier: Option<usize>, mut now: Situation, then: Then) {
        self.bytes += now.bytes();
        let log = std::mem::take(&mut now.log);
        self.all.push(Round { earlier, log, waiting: Some(Box::new((now, then))) });
    }

    /// A situation that follows a round, with the log of all the rounds that led to it.
    fn leave(&mut self, last: usize, now: Situation, budget: &Budget) -> Result<Situation, Limit> {
        let way: Vec<_> = std::iter::successors(Some(last), |&index| self.all[index].earlier).collect();
        let mut log = Log::default();
        way.iter()
            .rev()
            .map(|&index| &self.all[index].log)
            .chain([&now.log])
            .for_each(|part| log.append(part));
        let now = Situation { log, ..now };
        self.bytes += now.bytes();
        budget.spend(16 * way.len()).and(budget.allow_memory(self.bytes)).map(|()| now)
    }
}
