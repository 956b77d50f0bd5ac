//! Noticing that every move only flips fixed bits.

use super::PartialEvaluator;
use crate::ir::{Effect, FALSE, Node, Op, Range, TRUE, ValueId};
use crate::search::Toggles;

impl PartialEvaluator<'_, '_> {
    /// `None` unless each move can always be made, at a fixed weight, and every win shares some bits.
    pub fn toggles(&self, effects: &[Effect]) -> Option<Toggles> {
        // A win that asks who has moved depends on which move comes last.
        if !self.cx.summary.watched.is_empty() {
            return None;
        }
        let inputs = &self.state.words;
        let (mut flips, mut goal) = (Vec::new(), None::<Vec<(u64, u64)>>);
        for effect in effects {
            let Effect::Emit { when: TRUE, words, weight, won } = effect else { return None };
            self.b.as_constant(*weight)?;
            let flip: Vec<_> = words
                .iter()
                .zip(inputs)
                .map(|(&word, &input)| self.flip(word, input))
                .collect::<Option<_>>()?;
            if *won != FALSE {
                let before = self.demands(*won, inputs);
                let after =
                    before.into_iter().zip(&flip).map(|((mask, bits), flip)| (mask, bits ^ flip & mask));
                let shared = |((mask, bits), (other_mask, other_bits)): ((u64, u64), (u64, u64))| {
                    let mask = mask & other_mask & !(bits ^ other_bits);
                    (mask, bits & mask)
                };
                goal = Some(match goal {
                    Some(others) => after.zip(others).map(shared).collect(),
                    None => after.collect(),
                });
            }
            flips.push(flip);
        }
        goal.filter(|goal| goal.iter().any(|&(mask, _)| mask != 0)).map(|goal| Toggles { flips, goal })
    }

    fn flip(&self, new: ValueId, old: ValueId) -> Option<u64> {
        let used = Range::covering(self.b.range(old).hi).hi;
        match self.b.node(new) {
            _ if new == old => Some(0),
            Node::Blend { word, keep, flip } if word == old && keep & used == used => Some(flip as u64),
            _ => None,
        }
    }

    /// For each word of the state, some bits that a truth needs, and their values.
    fn demands(&self, truth: ValueId, inputs: &[ValueId]) -> Vec<(u64, u64)> {
        let (mut demands, mut pending, mut seen) =
            (vec![(0, 0); inputs.len()], vec![truth], rustc_hash::FxHashSet::default());
        while let Some(part) = pending.pop() {
            match self.b.node(part) {
                _ if !seen.insert(part) => {}
                Node::Binary(Op::And, a, b) if [a, b].map(|side| self.b.range(side)) == [Range::BOOL; 2] => {
                    pending.extend([a, b])
                }
                Node::Match { word, mask, pattern }
                    if let Some(at) = inputs.iter().position(|&input| input == word) =>
                {
                    demands[at] = (demands[at].0 | mask as u64, demands[at].1 | pattern as u64);
                }
                _ => {}
            }
        }
        demands
    }
}
