//! Memoisation of the parts of expressions that no move can change, given the few locals that they read.

use rustc_hash::FxHashMap;

use super::Run;
use super::sets::Set;
use crate::compile::effects::EffectSummary;
use crate::compile::{Reason, check};
use crate::rules::{Expr, ExprKind, LocalId, Reads, Rules};

/// The most words that one thread's results may take, roughly.
const MAX_WORDS: usize = 1 << 20;

/// A local, and whether it is a mover of which only fixed fields are read. Its class then stands for it.
type Input = (LocalId, bool);

/// The inputs of each expression that is worth remembering, by its address.
#[derive(Default)]
pub struct Sites(FxHashMap<usize, Vec<Input>>);

#[derive(Default)]
pub struct Results {
    known: FxHashMap<(usize, [i64; 2]), Set>,
    words: usize,
}

fn address(expr: &Expr) -> usize {
    std::ptr::from_ref(expr).addr()
}

/// Only a set that goes through members takes longer to work out than to look up.
#[inline]
fn is_laborious(set: &Expr) -> bool {
    matches!(set.kind, ExprKind::Filter(..) | ExprKind::Gather(..) | ExprKind::Faces(_))
}

impl Sites {
    pub fn of(
        rules: &Rules,
        summary: &EffectSummary,
    ) -> Result<(Self, impl FnOnce() -> String + use<>), Reason> {
        let mut sites = FxHashMap::default();
        rules.walk_exprs(&mut |set| {
            if is_laborious(set) && summary.is_invariant(rules, set, &|_| true) {
                sites.extend(inputs(set).map(|inputs| (address(set), inputs)));
            }
        });
        let count = sites.len();
        check(count > 0, "every set that takes work may change")?;
        Ok((Self(sites), move || format!("{count} sets depend only on their arguments")))
    }
}

/// `None` if there are over two, or if it reads a set from outside, or more of a mover than its fields.
fn inputs(set: &Expr) -> Option<Vec<Input>> {
    let (mut bound, mut inputs, mut owners, mut is_fit) = (Vec::new(), Vec::new(), Vec::new(), true);
    set.walk(&mut |part| {
        bound.extend(part.binds());
        if let ExprKind::Variable(_, Some(owner)) = &part.kind {
            owners.push(address(owner));
        }
        let is_mover = !part.ty.kinds().is_empty();
        match part.reads() {
            Reads::Local(local) if !bound.contains(&local) => {
                is_fit &= !part.ty.is_set() && (!is_mover || owners.contains(&address(part)));
                inputs.extend(Some((local, is_mover)).filter(|input| !inputs.contains(input)));
            }
            _ => is_fit &= !is_mover,
        }
    });
    (is_fit && inputs.len() <= 2).then_some(inputs)
}

impl Run<'_> {
    #[inline]
    pub fn remembered(&mut self, set: &Expr) -> Set {
        match is_laborious(set).then(|| self.program.memo.0.get(&address(set))).flatten() {
            Some(inputs) => self.look_up(set, inputs),
            None => self.list(set),
        }
    }

    fn look_up(&mut self, set: &Expr, inputs: &[Input]) -> Set {
        let mut key = (address(set), [0; 2]);
        for (value, &(local, is_mover)) in key.1.iter_mut().zip(inputs) {
            *value =
                if is_mover { self.mover(self.m.singles[local]).class.into() } else { self.m.singles[local] };
        }
        if let Some(known) = self.m.memo.known.get(&key) {
            return known.clone();
        }
        let members = self.list(set);
        if !self.is_dead && self.m.memo.words < MAX_WORDS {
            self.m.memo.words += 16 + members.words();
            self.m.memo.known.insert(key, members.clone());
        }
        members
    }
}
