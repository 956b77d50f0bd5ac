//! Whether a position is won, asked apart from any move.

use super::{Memory, Scalar, TOTALS};
use crate::budget::{Budget, Limit};
use crate::compile::semantics::*;
use crate::edges::Expansion;

impl Scalar<'_> {
    /// For each state, whether `win when` holds, or `None` if it faults. It must not ask who has moved.
    pub fn judge(
        &self,
        states: &[u64],
        memory: &mut Memory,
        budget: &Budget,
    ) -> Result<Vec<Option<bool>>, Limit> {
        let mut verdicts = Vec::new();
        self.with_run(memory, &mut Expansion::default(), budget, |run| {
            for key in states.chunks(self.layout.width) {
                run.m.state.load(self, key, &mut run.m.buffers);
                run.make_room_for_drives();
                run.meter.restart(self.world.board.places());
                (run.is_dead, run.m.top) = (run.limit.is_some(), TOTALS + self.counters.len());
                let mut won = 0;
                run.scope(|run| won = run.first_that_holds(&self.rules.wins));
                verdicts.push((!run.is_dead).then_some(won == 1));
            }
        })?;
        Ok(verdicts)
    }
}
