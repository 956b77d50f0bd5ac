//! Runs of forced free moves. A state whose only move is free, and doesn't win, leads where its successor
//! does. So the program first makes such moves, up to a few, and the states on the way are never stored.

use super::Lower;
use crate::compile::{LONGEST_RUN, Pass};
use crate::ir::{FALSE, V};

/// One way on from a state.
pub struct Outcome {
    pub when: V,
    pub won: V,
    pub weight: V,
    pub parts: Vec<V>,
}

impl Lower<'_, '_> {
    /// Makes the state being expanded the one at the end of its run.
    pub fn skip_forced_moves(&mut self) {
        for _ in 0..LONGEST_RUN {
            let Some((is_forced, parts)) = self.forced_move() else { return };
            self.note(Pass::ForcedRuns);
            for (part, value) in parts.into_iter().enumerate() {
                if value != self.store[part] {
                    let value = self.b.select(is_forced, value, self.store[part]);
                    self.set(part, value);
                }
            }
            self.rebase();
        }
    }

    /// When a state has only a free move, and its parts afterwards. `None` unless just one move is always free.
    fn forced_move(&mut self) -> Option<(V, Vec<V>)> {
        self.outcomes = Some(Vec::new());
        let (effects, outcomes) = (self.moves(), self.outcomes.take()?);
        let (mut free, others): (Vec<_>, Vec<_>) =
            outcomes.into_iter().filter(|each| each.when != FALSE).partition(|each| each.weight == FALSE);
        // A loop, a choice or a fault would have to happen once for each move skipped.
        let Outcome { when, won, parts, .. } =
            free.pop().filter(|_| free.is_empty() && effects.iter().all(Vec::is_empty))?;
        let reasons_to_stop = others.iter().map(|other| other.when).chain([won]);
        let is_forced = reasons_to_stop.fold(when, |is_forced, reason| self.b.and_not(is_forced, reason));
        (is_forced != FALSE).then_some((is_forced, parts))
    }
}
