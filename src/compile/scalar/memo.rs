//! Memoisation of the sets that no move can change, given the few locals that they read.

use rustc_hash::FxHashMap;

use super::Run;
use super::arena::{Arena, Set};
use super::code::SetNode;
use crate::compile::effects::EffectSummary;
use crate::rules::{Expr, ExprKind, LocalId, Reads, Rules};

/// The most words that one thread's results may take, roughly.
const MAX_WORDS: usize = 1 << 20;

/// A local, and whether it is a mover of which only fixed fields are read. Its class then stands for it.
pub type Input = (LocalId, bool);

#[derive(Default)]
pub struct Results {
    /// By the local that a set binds, and its inputs.
    known: FxHashMap<(LocalId, [i64; 2]), Set>,
    arena: Arena,
}

/// `None` if it may change, has over two, or reads a set from outside or more of a mover than its fields.
pub fn inputs(rules: &Rules, summary: &EffectSummary, set: &Expr) -> Option<Vec<Input>> {
    let (mut bound, mut inputs, mut owners, mut is_fit) = (Vec::new(), Vec::new(), Vec::new(), true);
    set.walk(&mut |part| {
        bound.extend(part.binds());
        if let ExprKind::Variable(_, Some(owner)) = &part.kind {
            owners.push(std::ptr::from_ref(&**owner));
        }
        let is_mover = !part.ty.kinds().is_empty();
        match part.reads() {
            Reads::Local(local) if !bound.contains(&local) => {
                is_fit &= !part.ty.is_set() && (!is_mover || owners.contains(&std::ptr::from_ref(part)));
                inputs.extend(Some((local, is_mover)).filter(|input| !inputs.contains(input)));
            }
            _ => is_fit &= !is_mover,
        }
    });
    (is_fit && inputs.len() <= 2 && summary.is_invariant(rules, set, &|_| true)).then_some(inputs)
}

impl Run<'_> {
    /// Of the set that binds a local.
    #[inline]
    pub fn remembered(&mut self, local: LocalId, inputs: &[Input], set: &dyn SetNode) -> Set {
        let mut key = (local, [0; 2]);
        for (value, &(local, is_mover)) in key.1.iter_mut().zip(inputs) {
            *value =
                if is_mover { self.mover(self.m.singles[local]).class.into() } else { self.m.singles[local] };
        }
        if let Some(&known) = self.m.memo.known.get(&key) {
            self.meter.work += 1 + known.window().len() as u64 / 8;
            return self.m.arena.copy(known, &self.m.memo.arena);
        }
        let (members, Results { known, arena }) = (set.list(self), &mut self.m.memo);
        if !self.is_dead && arena.top() + 8 * known.len() < MAX_WORDS {
            known.insert(key, arena.copy(members, &self.m.arena));
        }
        members
    }
}
