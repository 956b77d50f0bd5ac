//! Rounds of `repeat` that were lowered before. A move of any length `n` begins as the shorter ones do.

use super::{Bound, Lower};
use crate::compile::Pass;
use crate::compile::semantics::*;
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
        if !self.cx.passes.allows(Pass::SharedRepeats)
            || self.frame.motion.is_some()
            || self.frame.group.is_some()
            || self.emit.depth > 0
            || !self.emit.choices.are_none()
        {
            return self.block(block);
        }
        let from = Situation {
            block: block.as_ptr(),
            store: self.emit.store.clone(),
            live: self.emit.live,
            locals: self.read_by(block),
        };
        if let Some(replay) = self.memo.replays.iter().find(|replay| replay.from == from) {
            (self.emit.store, self.emit.live) = (replay.store.clone(), replay.live);
            replay.facts.iter().for_each(|&(truth, value)| self.b.assume(truth, value));
            return self
                .cx
                .passes
                .apply(Pass::SharedRepeats, || "a `repeat` begins alike for several arguments".into());
        }
        // A successor is not always an effect: a sketch and a forced run keep their own lists.
        let (given, facts) = ((self.emit.effects.len(), self.memo.finishes), self.b.facts());
        self.block(block);
        if (self.emit.effects.len(), self.memo.finishes) == given && self.emit.choices.are_none() {
            self.memo.replays.truncate(MOST_KEPT - 1);
            let facts = self.b.facts_since(facts);
            self.memo.replays.push_front(Replay {
                from,
                store: self.emit.store.clone(),
                live: self.emit.live,
                facts,
            });
        }
    }

    fn read_by(&self, block: &[Stmt]) -> Vec<Bound> {
        let mut locals = Vec::new();
        let mut note = |expr: &crate::rules::Expr| {
            if let ExprKind::Local(local) = expr.kind {
                locals.push(self.frame.locals[local].clone());
            }
        };
        block.iter().for_each(|stmt| stmt.walk(&mut |inner| inner.each_expr(|expr| expr.walk(&mut note))));
        locals
    }
}
