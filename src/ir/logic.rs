//! Truths: combining them, and using what the path being built has shown of them.

use super::{Builder, FALSE, Node, Op, Range, TRUE, ValueId};

impl Builder<'_> {
    /// The truth that this one is the opposite of, if it was made so.
    pub(super) fn negated(&self, truth: ValueId) -> Option<ValueId> {
        match self.node(truth) {
            Node::Binary(Op::Xor, inner, TRUE) if self.range(inner) == Range::BOOL => Some(inner),
            _ => None,
        }
    }

    #[inline]
    pub fn not(&mut self, truth: ValueId) -> ValueId {
        match self.nodes[truth.0 as usize].opposite {
            _ if truth <= TRUE => ValueId(truth.0 ^ 1),
            FALSE => self.make_opposite(truth),
            opposite => opposite,
        }
    }

    fn make_opposite(&mut self, truth: ValueId) -> ValueId {
        let opposite = match self.node(truth) {
            Node::Match { word, mask, pattern } if mask.count_ones() == 1 => {
                self.matches(word, mask, pattern ^ mask)
            }
            _ => self.negated(truth).unwrap_or_else(|| self.binary(Op::Xor, truth, TRUE)),
        };
        self.nodes[truth.0 as usize].opposite = opposite;
        opposite
    }

    pub fn and(&mut self, a: ValueId, b: ValueId) -> ValueId {
        match (a, b) {
            (FALSE, _) | (_, FALSE) => return FALSE,
            (TRUE, other) | (other, TRUE) => return other,
            _ => {}
        }
        if let Some(merged) = self.merge(a, b) {
            return merged;
        }
        for (pair, single) in [(a, b), (b, a)] {
            if let Node::Binary(Op::And, x, y) = self.node(pair) {
                for (kept, other) in [(x, y), (y, x)] {
                    match self.merge(other, single) {
                        Some(merged) if merged == other => return pair,
                        Some(merged) => return self.and(kept, merged),
                        None => {}
                    }
                }
            }
        }
        self.binary(Op::And, a, b)
    }

    /// Both of two truths as a single test, where there is one.
    fn merge(&mut self, a: ValueId, b: ValueId) -> Option<ValueId> {
        match (self.node(a), self.node(b)) {
            _ if a == b => Some(a),
            _ if self.negated(a) == Some(b) || self.negated(b) == Some(a) => Some(FALSE),
            (
                Node::Match { word, mask, pattern },
                Node::Match { word: other, mask: more, pattern: wanted },
            ) if word == other => {
                let clash = (pattern ^ wanted) & mask & more != 0;
                Some(if clash { FALSE } else { self.matches(word, mask | more, pattern | wanted) })
            }
            (Node::Table(_, root), Node::Table(_, other)) if root != other => None,
            (Node::Table(..), _) | (_, Node::Table(..)) => self.fuse_binary(Op::And, a, b),
            _ => None,
        }
    }

    /// There is no `Or` of truths, so that `and` has one form to simplify.
    pub fn or(&mut self, a: ValueId, b: ValueId) -> ValueId {
        let (not_a, not_b) = (self.not(a), self.not(b));
        let neither = self.and(not_a, not_b);
        self.not(neither)
    }

    pub fn and_not(&mut self, a: ValueId, b: ValueId) -> ValueId {
        let not_b = self.not(b);
        self.and(a, not_b)
    }

    pub fn implies(&mut self, a: ValueId, b: ValueId) -> ValueId {
        let broken = self.and_not(a, b);
        self.not(broken)
    }

    pub fn all(&mut self, truths: impl IntoIterator<Item = ValueId>) -> ValueId {
        truths.into_iter().fold(TRUE, |all, each| self.and(all, each))
    }

    pub fn any(&mut self, truths: impl IntoIterator<Item = ValueId>) -> ValueId {
        truths.into_iter().fold(FALSE, |any, each| self.or(any, each))
    }

    /// How many are true. Bits of one word are counted together.
    pub fn count(&mut self, truths: impl IntoIterator<Item = ValueId>) -> ValueId {
        let (mut total, mut masks) = (FALSE, Vec::<(ValueId, i64)>::new());
        for truth in truths {
            match self.node(truth) {
                Node::Match { word, mask, pattern } if mask == pattern && mask.count_ones() == 1 => {
                    match masks.iter_mut().find(|(other, bits)| *other == word && bits & mask == 0) {
                        Some((_, bits)) => *bits |= mask,
                        None => masks.push((word, mask)),
                    }
                }
                _ => total = self.add(total, truth),
            }
        }
        masks.into_iter().fold(total, |total, (word, bits)| {
            let ones = self.with(Op::Ones, word, bits);
            self.add(total, ones)
        })
    }

    /// Whether one list comes before another of the same length.
    pub fn precedes(&mut self, a: &[ValueId], b: &[ValueId]) -> ValueId {
        a.iter().zip(b).rev().fold(FALSE, |later_parts, (&x, &y)| {
            let (less, same) = (self.lt(x, y), self.eq(x, y));
            let tied = self.and(same, later_parts);
            self.or(less, tied)
        })
    }

    pub fn all_equal(&mut self, a: &[ValueId], b: &[ValueId]) -> ValueId {
        let each: Vec<_> = a.iter().zip(b).map(|(&x, &y)| self.eq(x, y)).collect();
        self.all(each)
    }

    /// A mark to which [`forget`](Self::forget) goes back.
    pub fn facts(&self) -> usize {
        self.facts.len()
    }

    /// What has been assumed since a mark.
    pub fn facts_since(&self, mark: usize) -> Vec<(ValueId, bool)> {
        self.facts[mark..]
            .iter()
            .map(|&fact| (fact, self.nodes[fact.0 as usize].known == Some(true)))
            .collect()
    }

    pub fn forget(&mut self, mark: usize) {
        for fact in self.facts.drain(mark..) {
            self.nodes[fact.0 as usize].known = None;
        }
    }

    /// Notes that on the path being built, a truth has a value.
    pub fn assume(&mut self, truth: ValueId, value: bool) {
        let mut pending = smallvec::SmallVec::<[_; 8]>::from_slice(&[(truth, value)]);
        while let Some((truth, value)) = pending.pop() {
            let info = &mut self.nodes[truth.0 as usize];
            if info.known.is_some() || matches!(info.node, Node::Const(_)) {
                continue;
            }
            info.known = Some(value);
            self.facts.push(truth);
            match (self.node(truth), self.negated(truth)) {
                (_, Some(opposite)) => pending.push((opposite, !value)),
                (Node::Binary(Op::And, a, b), _) if value => pending.extend([(a, true), (b, true)]),
                _ => {
                    let opposite = self.not(truth);
                    pending.push((opposite, !value));
                }
            }
        }
    }

    /// A value made simpler by the facts. The result is right only on the path being built.
    pub fn resolve(&self, mut value: ValueId) -> ValueId {
        loop {
            if value <= TRUE {
                return value;
            }
            match (self.node(value), self.known(value, 2)) {
                (_, Some(truth)) => return if truth { TRUE } else { FALSE },
                (Node::Select(condition, then, otherwise), _) => match self.known(condition, 2) {
                    Some(truth) => value = if truth { then } else { otherwise },
                    None => return value,
                },
                _ => return value,
            }
        }
    }

    fn known(&self, truth: ValueId, depth: u32) -> Option<bool> {
        let info = &self.nodes[truth.0 as usize];
        if info.known.is_some() || info.range != Range::BOOL {
            return info.known;
        }
        match (info.node, self.negated(truth)) {
            (_, Some(opposite)) => self.known(opposite, depth).map(|value| !value),
            (Node::Binary(Op::And, a, b), _) if depth > 0 => {
                match (self.known(a, depth - 1), self.known(b, depth - 1)) {
                    (Some(false), _) | (_, Some(false)) => Some(false),
                    (a, b) => a.and(b),
                }
            }
            (Node::Match { word, mask, pattern }, _) => self.known_match(word, mask, pattern),
            (Node::Table(table, root), _) => self.known_entry(table, root),
            _ => None,
        }
    }

    /// The newest facts that are true. Looking further back costs more than it finds.
    fn recent_truths(&self) -> impl Iterator<Item = Node> {
        let recent = self.facts.iter().rev().take(48).map(|fact| &self.nodes[fact.0 as usize]);
        recent.filter(|info| info.known == Some(true)).map(|info| info.node)
    }

    fn known_match(&self, word: ValueId, mask: i64, pattern: i64) -> Option<bool> {
        let (settled, bits) = self.recent_truths().fold((0, 0), |(settled, bits), fact| match fact {
            Node::Match { word: other, mask, pattern } if other == word => (settled | mask, bits | pattern),
            _ => (settled, bits),
        });
        if (bits ^ pattern) & settled & mask != 0 {
            Some(false)
        } else {
            (mask & !settled == 0).then_some(true)
        }
    }

    fn known_entry(&self, table: usize, root: ValueId) -> Option<bool> {
        let on_root =
            |fact| if let Node::Table(fact, other) = fact { (other == root).then_some(fact) } else { None };
        let mut facts = smallvec::SmallVec::<[&[i64]; 16]>::new();
        self.recent_truths().filter_map(on_root).for_each(|id| facts.push(&self.tables[id]));
        let entries = self.tables[table].iter().enumerate().filter(|_| !facts.is_empty());
        let mut possible =
            entries.filter(|&(at, _)| facts.iter().all(|fact| fact[at] != 0)).map(|(_, &entry)| entry);
        let first = possible.next()?;
        possible.all(|entry| entry == first).then_some(first != 0)
    }
}
