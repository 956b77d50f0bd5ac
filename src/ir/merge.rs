//! Merging effects that differ only in their conditions, and shortening the conditions that result.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Builder, Effect, FALSE, Node, Op, ValueId};

/// The most values that are worked out for each entry of a table of pairs.
const MAX_STEPS: usize = 128;

impl Builder<'_> {
    /// Makes one effect of those that give the same successor, in the place of the last. Drops repeated faults.
    pub fn merge_alike(&mut self, effects: Vec<Effect>) -> Vec<Effect> {
        // A run that forks or quits between two effects would make them differ.
        if effects.iter().any(Effect::forks) {
            return effects;
        }
        let (mut merged, mut conditions, mut faults) =
            (Vec::new(), FxHashMap::default(), FxHashSet::default());
        for effect in &effects {
            if let Effect::Emit { when, words, weight, won } = effect {
                let any = conditions.entry((words, weight, won)).or_insert(FALSE);
                *any = self.or(*any, *when);
            }
        }
        for effect in effects.iter().rev() {
            merged.extend(match effect {
                Effect::Emit { words, weight, won, .. } => conditions
                    .remove(&(words, weight, won))
                    .map(|when| Effect::Emit { when, words: words.clone(), weight: *weight, won: *won }),
                Effect::Fault { .. } if !faults.insert(effect) => None,
                _ => Some(effect.clone()),
            });
        }
        merged.reverse();
        merged
    }

    /// Merges effects, and tabulates each condition that depends only on `index` and one of `bits`.
    pub fn tabulate_conditions(
        &mut self,
        effects: Vec<Effect>,
        bits: &[ValueId],
        index: ValueId,
    ) -> Vec<Effect> {
        let mut effects = self.merge_alike(effects);
        for effect in &mut effects {
            if let Effect::Emit { when, .. } = effect
                && !self.is_foldable(*when)
            {
                *when = bits.iter().find_map(|&bit| self.tabulate_pair(*when, bit, index)).unwrap_or(*when);
            }
        }
        effects
    }

    /// A truth that depends only on two small natural numbers, as one bit of a table's entry.
    fn tabulate_pair(&mut self, truth: ValueId, bit: ValueId, index: ValueId) -> Option<ValueId> {
        let (mut steps, mut pending) = (vec![bit, index], vec![truth]);
        while let Some(value) = pending.pop() {
            if !steps.contains(&value) {
                let is_open = matches!(self.node(value), Node::Input(_) | Node::Opaque(_) | Node::Byte(..));
                if is_open || steps.len() == MAX_STEPS {
                    return None;
                }
                steps.push(value);
                pending.extend(self.node(value).operands());
            }
        }
        // A value is made after its operands.
        steps.sort_unstable();
        let (bits, indexes) = (self.range(bit), self.range(index));
        if bits.lo < 0 || bits.hi >= 63 || indexes.lo != 0 || indexes.hi >= 63 {
            return None;
        }
        let positions: FxHashMap<_, _> = steps.iter().copied().zip(0..).collect();
        let (position, mut numbers) = (|value| -> usize { positions[&value] }, vec![0; steps.len()]);
        let mut holds = |of_bit, of_index| {
            for (at, &value) in steps.iter().enumerate() {
                numbers[at] = match value {
                    _ if value == bit => of_bit,
                    _ if value == index => of_index,
                    _ => self.work_out(value, |operand| numbers[position(operand)]),
                };
            }
            numbers[position(truth)] & 1
        };
        let masks: Vec<i64> = (0..=indexes.hi)
            .map(|index| (bits.lo..=bits.hi).map(|bit| holds(bit, index) << bit).sum())
            .collect();
        let mask = self.map(index, &|index| masks[index as usize]);
        Some(self.binary(Op::Bit, mask, bit))
    }

    fn work_out(&self, value: ValueId, of: impl Fn(ValueId) -> i64) -> i64 {
        match self.node(value) {
            Node::Const(constant) => constant,
            Node::Binary(op, a, b) => op.apply(of(a), of(b)),
            Node::Select(condition, a, b) => of(if of(condition) & 1 == 1 { a } else { b }),
            Node::Table(id, index) => {
                let at = of(index).wrapping_sub(self.range(index).lo);
                self.tables[id].get(at as usize).copied().unwrap_or(0)
            }
            Node::Field { word, shift, mask } => (of(word) as u64 >> shift) as i64 & mask,
            Node::Match { word, mask, pattern } => (of(word) & mask == pattern).into(),
            Node::Blend { word, keep, flip } => of(word) & keep ^ flip,
            Node::Narrow(inner, _) => of(inner),
            Node::Input(_) | Node::Opaque(_) | Node::Byte(..) => {
                unreachable!("such a value is not tabulated")
            }
        }
    }
}
