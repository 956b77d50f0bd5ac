//! Tables. Whatever depends on one value with few possibilities is worked out for each of them, and
//! becomes a single look-up.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::{Builder, FALSE, Node, Op, Range, ValueId};
use crate::budget::Ceiling;

/// The longest table that is composed with every operation on it.
pub const MAX_FUSED: usize = 640;
/// The most entries in all of one level's tables.
const MAX_ENTRIES: usize = 1 << 26;

const ENTRIES_BETWEEN_LOOKS: usize = 1 << 10;

impl<'w> Builder<'w> {
    /// The value that is `entries[root - lo]`, where `lo` is the root's least value.
    fn table(&mut self, root: ValueId, entries: &[i64]) -> ValueId {
        self.work += entries.len() / 8;
        let (range, domain) = (Range::of(entries), self.range(root));
        if range.lo == range.hi {
            return self.constant(range.lo);
        } else if entries.iter().zip(domain.lo..=domain.hi).all(|(&entry, index)| entry == index) {
            return root;
        } else if domain == Range::BOOL && range == Range::BOOL {
            return self.not(root);
        }
        let (tables, hash) = (&mut self.tables, FxBuildHasher.hash_one(entries));
        let id = self.table_index.find(hash, |&id| *tables[id] == *entries).copied().unwrap_or_else(|| {
            self.table_entries += entries.len();
            tables.push(entries.into());
            self.table_index
                .insert_unique(hash, tables.len() - 1, |&id| FxBuildHasher.hash_one(&*tables[id]));
            tables.len() - 1
        });
        self.add_node(Node::Table(id, root), range)
    }

    /// As [`table`](Self::table), with a function that gives each entry in turn.
    #[inline]
    fn table_of(&mut self, root: ValueId, length: usize, entry: impl Fn(&Self, usize) -> i64) -> ValueId {
        let mut entries = std::mem::take(&mut self.spare);
        entries.clear();
        for start in (0..length).step_by(ENTRIES_BETWEEN_LOOKS) {
            if start > 0 && self.limit.is_none() {
                self.limit =
                    self.budget.check().and_then(|()| self.budget.allow_memory(16 * length as u64)).err();
            }
            if self.limit.is_some() {
                return FALSE;
            }
            entries.extend((start..length.min(start + ENTRIES_BETWEEN_LOOKS)).map(|at| entry(self, at)));
        }
        let table = self.table(root, &entries);
        self.spare = entries;
        table
    }

    /// Any function of one value. It is called for every number in the value's range.
    pub fn map(&mut self, value: ValueId, function: &dyn Fn(i64) -> i64) -> ValueId {
        let range = self.range(value);
        match self.node(value) {
            Node::Const(constant) => self.constant(function(constant)),
            Node::Table(id, root) => {
                self.table_of(root, self.tables[id].len(), |b, at| function(b.tables[id][at]))
            }
            Node::Select(condition, then, otherwise) if self.is_foldable(value) => {
                let (then, otherwise) = (self.map(then, function), self.map(otherwise, function));
                self.select(condition, then, otherwise)
            }
            _ if range.span() >= MAX_ENTRIES.saturating_sub(self.table_entries) as u64 => {
                self.limit.get_or_insert(Ceiling::Program.into());
                FALSE
            }
            _ => self.table_of(value, range.span() as usize + 1, |_, at| function(range.lo + at as i64)),
        }
    }

    /// Whether a function of the value costs no more than the value does.
    pub fn is_foldable(&self, value: ValueId) -> bool {
        self.is_foldable_within(value, 2)
    }

    fn is_foldable_within(&self, value: ValueId, depth: u32) -> bool {
        match self.node(value) {
            Node::Const(_) => true,
            Node::Table(id, _) => self.tables[id].len() <= MAX_FUSED,
            Node::Select(_, a, b) => {
                depth > 0 && [a, b].iter().all(|&arm| self.is_foldable_within(arm, depth - 1))
            }
            _ => false,
        }
    }

    /// Whether [`map`](Self::map) would make only small tables.
    pub fn is_small(&self, value: ValueId) -> bool {
        self.is_foldable(value) || self.range(value).span() < MAX_FUSED as u64
    }

    /// A function of constants and of small tables with one root, as one table.
    pub fn fuse<const N: usize>(
        &mut self,
        operands: [ValueId; N],
        function: &impl Fn([i64; N]) -> i64,
    ) -> Option<ValueId> {
        let nodes: [_; N] = std::array::from_fn(|at| self.node(operands[at]));
        let (length, root) = nodes.iter().find_map(|node| match *node {
            Node::Table(id, root) if self.tables[id].len() <= MAX_FUSED => {
                Some((self.tables[id].len(), root))
            }
            _ => None,
        })?;
        let fits = |at: usize| match nodes[at] {
            Node::Table(_, other) if other == root => true,
            node => matches!(node, Node::Const(_)) || operands[at] == root,
        };
        if !(0..N).all(fits) || !self.features.tables {
            return None;
        }
        let lo = self.range(root).lo;
        // For each operand, its table, or the start and slope of its line.
        let views: [Result<&[i64], _>; N] = std::array::from_fn(|at| match nodes[at] {
            Node::Table(id, other) if other == root => Ok(&self.tables[id][..]),
            Node::Const(constant) => Err((constant, 0)),
            _ => Err((lo, 1)),
        });
        let row = |at: usize| {
            std::array::from_fn(|operand| match views[operand] {
                Ok(table) => table[at],
                Err((start, slope)) => start + slope * at as i64,
            })
        };
        let mut entries = std::mem::take(&mut self.spare);
        entries.clear();
        entries.extend((0..length).map(|at| function(row(at))));
        let table = self.table(root, &entries);
        (self.has_fused, self.spare) = (true, entries);
        Some(table)
    }

    pub(super) fn fuse_binary(&mut self, op: Op, a: ValueId, b: ValueId) -> Option<ValueId> {
        let at = (a.0 as usize * 7 + b.0 as usize * 29 + op as usize) % self.fused.len();
        match self.fused[at] {
            (known, x, y, result) if (known, x, y) == (op, a, b) => Some(result),
            _ => self
                .fuse([a, b], &|[x, y]| op.apply(x, y))
                .inspect(|&result| self.fused[at] = (op, a, b, result)),
        }
    }

    /// An entry of a table too large to copy, none of whose entries is above `most`.
    pub fn byte(&mut self, bytes: super::Bytes<'w>, most: u8, index: ValueId) -> ValueId {
        if self.is_foldable(index) {
            return self.map(index, &|at| bytes.get(at as usize).map_or(0, |&byte| byte.into()));
        }
        let id = self.bytes.iter().position(|other| std::ptr::eq(&**other, &*bytes)).unwrap_or_else(|| {
            self.bytes.push(bytes);
            self.bytes.len() - 1
        });
        self.add_node(Node::Byte(id, index), Range::new(0, most.into()))
    }

    /// The position of a value in a sorted list. Any position, if it isn't there.
    pub fn index_in(&mut self, list: &[i64], value: ValueId) -> ValueId {
        if self.is_worth_tabling(list, value) {
            let find = finger_search(list);
            return self.map(value, &|each| find(each).unwrap_or(0) as i64);
        }
        (1..list.len()).fold(FALSE, |others, at| {
            let (here, at) = (self.is(value, list[at]), self.constant(at as i64));
            self.select(here, at, others)
        })
    }

    /// Whether a value is in a sorted list.
    pub fn is_in(&mut self, list: &[i64], value: ValueId) -> ValueId {
        if !self.is_worth_tabling(list, value) {
            let each: Vec<_> = list.iter().map(|&member| self.is(value, member)).collect();
            return self.any(each);
        }
        let range = self.range(value);
        if self.is_foldable(value) || matches!(self.node(value), Node::Table(..)) || range.span() >= 1 << 16 {
            let find = finger_search(list);
            return self.map(value, &|each| find(each).is_some().into());
        }
        let mut entries = vec![0; range.span() as usize + 1];
        for &member in list.iter().filter(|&&member| range.has(member)) {
            entries[(member - range.lo) as usize] = 1;
        }
        self.table(value, &entries)
    }

    fn is_worth_tabling(&self, list: &[i64], value: ValueId) -> bool {
        self.is_foldable(value) || (list.len() > 2 && self.range(value).span() < 256 * list.len() as u64)
    }

    /// The same value as a small table, if it has few possibilities.
    pub fn compact(&mut self, value: ValueId) -> Option<ValueId> {
        if self.is_small(value) {
            return Some(value);
        }
        let possible = self.possibilities(value, 32)?;
        let index = self.index_in(&possible, value);
        Some(self.map(index, &|at| possible[at as usize]))
    }

    /// Every number that a value can be, in rising order, if there are at most so many.
    pub fn possibilities(&self, value: ValueId, most: usize) -> Option<Vec<i64>> {
        let (mut found, mut pending, mut seen) = (Vec::new(), vec![value], rustc_hash::FxHashSet::default());
        while let Some(value) = pending.pop() {
            let range = self.range(value);
            match self.node(value) {
                _ if !seen.insert(value) => {}
                Node::Table(id, _) => found.extend(self.tables[id].iter()),
                Node::Select(_, a, b) => pending.extend([a, b]),
                _ if range.span() < most as u64 => found.extend(range.lo..=range.hi),
                _ => return None,
            }
        }
        found.sort_unstable();
        found.dedup();
        (found.len() <= most).then_some(found)
    }
}

/// Finds numbers in a sorted list, at once where they come in rising order.
fn finger_search(list: &[i64]) -> impl Fn(i64) -> Option<usize> {
    let finger = std::cell::Cell::new(0);
    move |wanted| {
        let at = finger.get();
        let is_there = (at == 0 || list[at - 1] < wanted) && list.get(at).is_none_or(|&next| wanted <= next);
        let at = if is_there { at } else { list.partition_point(|&each| each < wanted) };
        let found = (list.get(at) == Some(&wanted)).then_some(at);
        finger.set(at + usize::from(found.is_some()));
        found
    }
}
