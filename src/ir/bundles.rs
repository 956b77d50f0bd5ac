//! Bundling tables. A look-up is the one step that takes a state at a time, so tables with the same index
//! are laid side by side in one, and each entry is then a few bits of what was looked up.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Builder, Node, Range, ValueId};
use crate::simd::BLOCK;

/// Longer tables take more time to bundle than a small search would save.
const LONGEST: usize = 1 << 12;

#[derive(Default)]
pub struct Bundles {
    pub tables: Vec<Arc<[i64]>>,
    pub strands: FxHashMap<ValueId, Strand>,
}

/// Where a table lies in its bundle.
#[derive(Clone, Copy)]
pub struct Strand {
    pub bundle: usize,
    pub shift: u32,
    pub bits: u32,
    pub coding: Coding,
}

#[derive(Clone, Copy)]
pub enum Coding {
    /// How far the entry is above this.
    Above(i64),
    /// The entry has at most one bit, which lies so far below this one.
    BitBelow(i64),
}

impl Coding {
    fn of(entries: &[i64], range: Range) -> Self {
        if range.lo >= 0 && range.hi >= 1 << 8 && entries.iter().all(|entry| entry.count_ones() <= 1) {
            Self::BitBelow(range.hi)
        } else {
            Self::Above(if range.lo > range.hi / 2 || range.lo < 0 { range.lo } else { 0 })
        }
    }

    fn code(self, entry: i64) -> u64 {
        match self {
            Self::Above(least) => entry.abs_diff(least),
            Self::BitBelow(top) => (entry.leading_zeros() - top.leading_zeros()).into(),
        }
    }
}

impl Builder<'_> {
    /// Bundles the tables that are needed and that `is_looked_up`, in entries of so many bits.
    pub(super) fn bundles(
        &self,
        needed: &[bool],
        room: u32,
        is_looked_up: impl Fn(usize, ValueId) -> bool,
    ) -> Bundles {
        let is_suitable = |id: usize, root| {
            (BLOCK + 1..=LONGEST).contains(&self.tables[id].len()) && is_looked_up(id, root)
        };
        let mut tables: Vec<_> = (0..needed.len() as u32)
            .filter(|&at| needed[at as usize])
            .filter_map(|at| match self.node(ValueId(at)) {
                Node::Table(id, root) if is_suitable(id, root) => Some((root, ValueId(at), &self.tables[id])),
                _ => None,
            })
            .collect();
        tables.sort_unstable_by_key(|&(root, value, _)| (root, value));
        let (mut all, mut strands) = (Vec::<Vec<i64>>::new(), FxHashMap::default());
        for alike in tables.chunk_by(|a, b| a.0 == b.0).filter(|alike| alike.len() > 1) {
            let mut used = room;
            for &(_, value, entries) in alike {
                let coding = Coding::of(entries, self.range(value));
                let bits =
                    64 - entries.iter().fold(0, |all, &entry| all | coding.code(entry)).leading_zeros();
                if bits > room / 2 {
                    continue;
                } else if used + bits > room {
                    all.push(vec![0; entries.len()]);
                    used = 0;
                }
                let bundle = all.len() - 1;
                all[bundle]
                    .iter_mut()
                    .zip(&**entries)
                    .for_each(|(to, &entry)| *to |= (coding.code(entry) << used) as i64);
                strands.insert(value, Strand { bundle, shift: used, bits, coding });
                used += bits;
            }
        }
        Bundles { tables: all.into_iter().map(Arc::from).collect(), strands }
    }
}
