//! Rounds of `repeat` that were lowered before. A move of any length `n` begins as the shorter ones do.

use super::{Binding, PartialEvaluator};
use crate::compile::Pass;
use crate::compile::semantics::*;
use crate::ir::ValueId;
use crate::rules::{ExprKind, Stmt};

/// Only the latest are kept, since it is the next argument that comes this way again.
const MAX_KEPT: usize = 16;

/// A block that, from one situation, did nothing but change variables and end paths.
pub struct MemoizedBlock {
    from: Situation,
    store: Vec<ValueId>,
    path_condition: ValueId,
    facts: Vec<(ValueId, bool)>,
}

/// All that lowering a block depends on. The facts follow from `live`.
#[derive(PartialEq)]
struct Situation {
    block: *const Stmt,
    store: Vec<ValueId>,
    path_condition: ValueId,
    locals: Vec<Binding>,
}

impl PartialEvaluator<'_, '_> {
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
            path_condition: self.emit.path_condition,
            locals: self.read_by(block),
        };
        if let Some(replay) = self.memo.replays.iter().find(|replay| replay.from == from) {
            (self.emit.store, self.emit.path_condition) = (replay.store.clone(), replay.path_condition);
            replay.facts.iter().for_each(|&(truth, value)| self.b.assume(truth, value));
            return self
                .cx
                .passes
                .apply(Pass::SharedRepeats, || "a `repeat` begins alike for several arguments".into());
        }
        // A successor is not always an effect: a factored task and a forced run keep their own lists.
        let (given, facts) = ((self.emit.effects.len(), self.memo.finishes), self.b.facts());
        self.block(block);
        if (self.emit.effects.len(), self.memo.finishes) == given && self.emit.choices.are_none() {
            self.memo.replays.truncate(MAX_KEPT - 1);
            let facts = self.b.facts_since(facts);
            self.memo.replays.push_front(MemoizedBlock {
                from,
                store: self.emit.store.clone(),
                path_condition: self.emit.path_condition,
                facts,
            });
        }
    }

    fn read_by(&self, block: &[Stmt]) -> Vec<Binding> {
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
