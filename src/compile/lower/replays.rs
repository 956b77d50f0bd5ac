//! Rounds of `repeat` that were lowered before. A move of any length `n` begins as the shorter ones do.

use super::{Bound, Lower};
use crate::compile::Pass;
use crate::ir::V;
use crate::rules::{ExprKind, Stmt};

/// Only the latest are kept, since it is the next argument that comes this way again.
const MOST_KEPT: usize = 16;

/// A block that, from one situation, did nothing but change variables and end paths.
pub struct Replay {
    from: Situation,
    store: Vec<V>,
    live: V,
    facts: Vec<(V, bool)>,
}

/// All that lowering a block depends on. The facts follow from `live`.
#[derive(PartialEq)]
struct Situation {
    block: *const Stmt,
    store: Vec<V>,
    live: V,
    locals: Vec<Bound>,
}

impl Lower<'_, '_> {
    /// As [`block`](Self::block).
    pub fn block_again(&mut self, block: &[Stmt]) {
        if self.motion.is_some() || self.group.is_some() || self.depth > 0 || !self.choices.are_none() {
            return self.block(block);
        }
        let from = Situation {
            block: block.as_ptr(),
            store: self.store.clone(),
            live: self.live,
            locals: self.read_by(block),
        };
        if let Some(replay) = self.replays.iter().find(|replay| replay.from == from) {
            (self.store, self.live) = (replay.store.clone(), replay.live);
            replay.facts.iter().for_each(|&(truth, value)| self.b.assume(truth, value));
            return self.note(Pass::SharedRepeats);
        }
        // A successor is not always an effect: a sketch and a forced run keep their own lists.
        let (given, facts) = ((self.effects.len(), self.finishes), self.b.facts());
        self.block(block);
        if (self.effects.len(), self.finishes) == given && self.choices.are_none() {
            self.replays.truncate(MOST_KEPT - 1);
            let facts = self.b.facts_since(facts);
            self.replays.push_front(Replay { from, store: self.store.clone(), live: self.live, facts });
        }
    }

    fn read_by(&self, block: &[Stmt]) -> Vec<Bound> {
        let mut locals = Vec::new();
        let mut note = |expr: &crate::rules::Expr| {
            if let ExprKind::Local(local) = expr.kind {
                locals.push(self.locals[local].clone());
            }
        };
        block.iter().for_each(|stmt| stmt.walk(&mut |inner| inner.each_expr(|expr| expr.walk(&mut note))));
        locals
    }
}
