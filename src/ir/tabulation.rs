//! Long computations on one part of the state, run once for each of its values and then looked up.
//!
//! [`tables`](super::tables) composes operations one by one as they are made, which only short tables can afford.

use rustc_hash::FxHashSet;

use super::{Builder, Effect, FALSE, Node, Range, Registers, TRUE, ValueId};
use crate::budget::Limit;
use crate::edges::Expansion;

/// The values of a part for which it is tried.
const SPANS: std::ops::Range<u64> = if cfg!(test) { 2..1 << 16 } else { 16..1 << 16 };
/// A look-up in a long table takes about as long as so many other instructions.
const LOOK_UP: usize = if cfg!(test) { 2 } else { 24 };
/// The most instructions, over all values, that one part's tables may take to work out.
const MAX_WORK: u64 = 1 << 26;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Constant,
    Part(ValueId),
    Several,
}

impl Builder<'_> {
    /// Turns the long computations of some effects into tables, in place.
    pub fn tabulate(&mut self, effects: &[Effect], parts: &[ValueId]) -> Result<(), Limit> {
        let is_fit = |range: Range| range.lo >= 0 && SPANS.contains(&range.span());
        let parts = FxHashSet::from_iter(parts.iter().copied().filter(|&part| is_fit(self.range(part))));
        if parts.is_empty() || !self.features.tables {
            return Ok(());
        }
        let mut wanted = self.outermost(effects, &parts);
        wanted.sort_unstable();
        wanted.dedup();
        for group in wanted.chunk_by(|a, b| a.0 == b.0) {
            let (part, words) = (group[0].0, Vec::from_iter(group.iter().map(|&(_, value)| value)));
            let emit = Effect::Emit { when: TRUE, words: words.clone(), weight: FALSE, won: FALSE };
            let Some(program) = self.program_of(&[emit], Some(part))? else { continue };
            let (range, length) = (self.range(part), program.instructions());
            if length < 2 * LOOK_UP * words.len() || length as u64 * range.span() > MAX_WORK {
                continue;
            }
            self.budget.allow_more(16 * range.span() * words.len() as u64)?;
            let (all, mut out) = (Vec::from_iter(range.lo as u64..=range.hi as u64), Expansion::default());
            program.run(&all, 1, &mut Registers::default(), &mut out, &self.budget)?;
            for (column, &value) in words.iter().enumerate() {
                // Outside its range a value doesn't matter.
                let (range, entries) =
                    (self.range(value), out.onward.targets[column..].iter().step_by(words.len()));
                self.tables.push(entries.map(|&entry| (entry as i64).clamp(range.lo, range.hi)).collect());
                self.nodes[value.0 as usize].node = Node::Table(self.tables.len() - 1, part);
                self.has_fused = true;
            }
        }
        Ok(())
    }

    /// Each value that is long to work out from one part alone, and that something else needs, after that part.
    fn outermost(&self, effects: &[Effect], parts: &FxHashSet<ValueId>) -> Vec<(ValueId, ValueId)> {
        let (needed, mut used) = self.needed(effects, false, None);
        // With each source, the size of the value as a tree.
        let mut sources = vec![(Source::Several, 0_usize); needed.len()];
        for value in (0..needed.len()).filter(|&at| needed[at]).map(|at| ValueId(at as u32)) {
            let node = self.node(value);
            let first = match node {
                _ if parts.contains(&value) => {
                    sources[value.0 as usize] = (Source::Part(value), 0);
                    continue;
                }
                Node::Const(_) => (Source::Constant, 0),
                Node::Input(_) | Node::Opaque(_) => (Source::Several, 0),
                _ => (Source::Constant, 1_usize),
            };
            let found = node.operands().map(|operand| sources[operand.0 as usize]).fold(first, |a, b| {
                let source = match (a.0, b.0) {
                    (Source::Constant, other) | (other, Source::Constant) => other,
                    (one, other) if one == other => one,
                    _ => Source::Several,
                };
                (source, a.1.saturating_add(b.1))
            });
            sources[value.0 as usize] = found;
            used.extend(node.operands().filter(|_| found.0 == Source::Several));
        }
        let of_part = |value: ValueId| match sources[value.0 as usize] {
            (Source::Part(part), size) if size > 2 * LOOK_UP => Some((part, value)),
            _ => None,
        };
        used.into_iter().filter_map(of_part).collect()
    }
}
