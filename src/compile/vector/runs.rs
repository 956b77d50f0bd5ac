//! Runs of forced free moves. A state whose only move is free, and doesn't win, leads where its successor
//! does. So the program first makes such moves, up to a few, and the states on the way are never stored.

use super::PartialEvaluator;
use super::moves::Sink;
use crate::compile::LONGEST_RUN;
use crate::compile::pass::{Pass, Reason, check};
use crate::compile::semantics::*;
use crate::ir::{FALSE, ValueId};

/// One way on from a state.
pub struct Outcome {
    pub when: ValueId,
    pub won: ValueId,
    pub weight: ValueId,
    pub parts: Vec<ValueId>,
}

/// When a state has only a free move, and its parts afterwards.
type Forced = (ValueId, Vec<ValueId>);

impl PartialEvaluator<'_, '_> {
    /// Makes the state being expanded the one at the end of its run.
    pub fn skip_forced_moves(&mut self) {
        for _ in 0..LONGEST_RUN {
            let Some((is_forced, parts)) = self.cx.passes.decide(Pass::ForcedRuns, || self.forced_move())
            else {
                return;
            };
            for (part, value) in parts.into_iter().enumerate() {
                if value != self.emit.store[part] {
                    let value = self.b.select(is_forced, value, self.emit.store[part]);
                    self.set(part, value);
                }
            }
            self.rebase();
        }
    }

    fn forced_move(&mut self) -> Result<(Forced, impl FnOnce() -> String + use<>), Reason> {
        let layout = self.cx.layout;
        check(self.cx.plan.skips_runs, "the board is small, or every state is wanted")?;
        let are_distinct =
            layout.crowd.is_none() && layout.classes.iter().all(|class| class.records.len() == 1);
        check(are_distinct, "some movers are interchangeable")?;
        self.sink = Sink::Outcomes(Vec::new());
        let effects = self.moves();
        let Sink::Outcomes(outcomes) = std::mem::take(&mut self.sink) else {
            unreachable!("it was just set")
        };
        let (mut free, others): (Vec<_>, Vec<_>) =
            outcomes.into_iter().filter(|each| each.when != FALSE).partition(|each| each.weight == FALSE);
        // A loop, a choice or a fault would have to happen once for each move skipped.
        let Outcome { when, won, parts, .. } =
            free.pop().filter(|_| free.is_empty()).ok_or("not just one move is always free")?;
        check(effects.iter().all(Vec::is_empty), "a move may loop, choose or fault")?;
        let reasons_to_stop = others.iter().map(|other| other.when).chain([won]);
        let is_forced = reasons_to_stop.fold(when, |is_forced, reason| self.b.and_not(is_forced, reason));
        check(is_forced != FALSE, "the free move is never the only one")?;
        Ok(((is_forced, parts), || "one move is always free, and often the only one".into()))
    }
}
