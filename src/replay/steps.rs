//! A long game in little memory: each move is kept as its number, and made again when it is wanted.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{Spelled, played};
use crate::budget::{Budget, Limit};
use crate::sim::{Attempt, Detail, Sim};
use crate::world::{Position, World};

/// Moves are kept whole until they take this much, so that a short game is never simulated twice.
const MAX_WHOLE_BYTES: u64 = 1 << 20;

/// A start, then legal moves.
#[derive(Clone, Debug, Default)]
pub struct Steps {
    picks: Vec<Pick>,
    spellings: IndexSet<String, FxBuildHasher>,
    /// By their places in `picks`. A start is always here.
    whole: BTreeMap<usize, Attempt>,
    /// Roughly what `spellings` and `whole` take.
    bytes: u64,
}

#[derive(Clone, Copy, Debug)]
struct Pick {
    /// Indexes the simulator's attempts from the position before.
    attempt: u32,
    spelling: u32,
}

impl Steps {
    pub fn len(&self) -> usize {
        self.picks.len()
    }

    pub fn is_empty(&self) -> bool {
        self.picks.is_empty()
    }

    /// Roughly the memory that it takes.
    pub fn bytes(&self) -> u64 {
        self.bytes + (self.picks.capacity() * size_of::<Pick>()) as u64
    }

    /// Adds a step that is the simulator's attempt of some number.
    pub fn push(&mut self, number: usize, step: &Attempt) {
        if step.move_id.is_none() || self.bytes < MAX_WHOLE_BYTES {
            self.bytes += step.bytes();
            self.whole.insert(self.len(), step.clone());
        }
        self.push_spelled(number, &step.spelling);
    }

    /// The same for a move that has not been made.
    pub fn push_spelled(&mut self, number: usize, spelling: &str) {
        let spelling = self.spellings.get_index_of(spelling).unwrap_or_else(|| {
            self.bytes += 96 + spelling.len() as u64;
            self.spellings.insert_full(spelling.into()).0
        });
        self.picks.push(Pick { attempt: number as u32, spelling: spelling as u32 });
    }

    /// Only the steps at some places, which must make a game.
    pub fn select(mut self, places: impl Iterator<Item = usize>) -> Self {
        let (mut picks, mut whole) = (Vec::new(), BTreeMap::new());
        for place in places {
            whole.extend(self.whole.remove(&place).map(|step| (picks.len(), step)));
            picks.push(self.picks[place]);
        }
        Self { picks, whole, ..self }
    }

    pub fn start(&self) -> Option<&Attempt> {
        self.whole.get(&0)
    }

    /// Which of the simulator's attempts each move is.
    pub fn indexes(&self) -> impl Iterator<Item = usize> {
        self.picks.iter().skip(1).map(|pick| pick.attempt as usize)
    }

    pub fn spelling(&self, at: usize) -> &str {
        &self.spellings[self.picks[at].spelling as usize]
    }

    /// Each step. `sim` should ask for the detail with which they were made. A limit is the last item.
    pub fn play<'a>(&'a self, sim: Sim<'a>) -> impl Iterator<Item = Result<Attempt, Limit>> + 'a {
        (0..self.len()).scan(Some(Position::default()), move |before, at| {
            let step = self.step(at, before.as_mut()?, sim);
            before.take_if(|_| step.is_err());
            Some(step)
        })
    }

    /// All the steps at once, with their events.
    pub fn unfold(&self, world: &World, budget: &Budget) -> Result<Vec<Attempt>, Limit> {
        self.play(Sim { detail: Detail::Events, ..Sim::new(world, budget) }).collect()
    }

    /// Each step without its events, for a caller that sets no limit.
    pub fn each<'a>(&'a self, world: &'a World) -> impl ExactSizeIterator<Item = Attempt> + 'a {
        let (mut before, budget) = (Position::default(), Budget::unlimited());
        (0..self.len())
            .map(move |at| self.step(at, &mut before, Sim::new(world, &budget)).expect("it was made before"))
    }

    /// Moves `position` on from before a step to after it.
    fn step(&self, at: usize, position: &mut Position, sim: Sim) -> Result<Attempt, Limit> {
        let step = match self.whole.get(&at) {
            Some(step) => step.clone(),
            None => sim.attempts(position)?.swap_remove(self.picks[at].attempt as usize),
        };
        position.clone_from(&played(&step).position);
        Ok(step)
    }
}

/// A game that has only started.
impl From<&Attempt> for Steps {
    fn from(start: &Attempt) -> Self {
        let mut steps = Self::default();
        steps.push(0, start);
        steps
    }
}

impl Spelled for Steps {
    fn spellings(&self) -> impl Iterator<Item = &str> {
        let is_silent = self.start().is_some_and(|start| start.spelling.is_empty());
        (usize::from(is_silent)..self.len()).map(|at| self.spelling(at))
    }
}
