//! [Orbit search](super::orbits) over interchangeable parts of a key, which are kept sorted.
//!
//! Where every edge concerns just two parts, what it does to their contents is also remembered. A state all of whose
//! pairs have been seen before then needs no expanding.

use std::sync::Mutex;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::Shape;
use super::closed::ClosedSet;
use super::orbits::{Automorphisms, Orbits};
use super::view::{Path, ThreadScratch, View, edges_of};
use crate::budget::{Budget, Limit};
use crate::edges::{Expansion, Scratch};
use crate::host::lock;

/// With more contents than this, few pairs would be met again.
const MAX_CONTENTS: usize = 1 << 10;
/// The bytes that must be free for pairs to be remembered.
pub const ROOM_FOR_PAIRS: u64 = 4 * (MAX_CONTENTS * MAX_CONTENTS) as u64;

/// What one part holds. It is the same whichever part of a group holds it.
pub type Content = SmallVec<[u64; 6]>;

/// Swapping the contents of two parts of a group maps the graph onto itself.
pub trait Parts: Sync {
    /// For each part, its group. They rise.
    fn groups(&self) -> &[usize];
    /// Replaces `out` with each part's content.
    fn split(&self, key: &[u64], out: &mut Vec<Content>);
    /// Fills the parts of a key.
    fn join(&self, contents: &[&Content], key: &mut [u64]);
    /// Whether every move looks at and changes at most two parts, and nothing else, though winning may depend on all.
    fn are_paired(&self) -> bool;
    /// Only if [`are_paired`](Self::are_paired). For each key, whether it is won, or `None` if asking faults.
    fn judge(&self, keys: &[u64], scratch: &mut Scratch, budget: &Budget)
    -> Result<Vec<Option<bool>>, Limit>;
}

pub struct Quotient<'a> {
    graph: &'a dyn View,
    parts: &'a dyn Parts,
    /// The starts as they were given.
    starts: Vec<u64>,
    pairs: Option<Mutex<Pairs>>,
}

/// An edge: the contents that it leaves in two parts, and its weight.
type Exchange = ([usize; 2], u64);

/// What moves do to two parts.
#[derive(Default)]
struct Pairs {
    /// Each with its part's group.
    contents: IndexSet<(usize, Content), FxBuildHasher>,
    /// By two contents: 0 if they have not been seen together, 1 if no move concerns them, and otherwise 2.
    seen: Vec<u8>,
    exchanges: FxHashMap<[usize; 2], Vec<Exchange>>,
}

impl Pairs {
    /// `None` once there are too many.
    fn numbers(&mut self, groups: &[usize], contents: &mut Vec<Content>) -> Option<Vec<usize>> {
        let number = |each| match self.contents.len() {
            MAX_CONTENTS => self.contents.get_index_of(&each),
            _ => Some(self.contents.insert_full(each).0),
        };
        groups.iter().copied().zip(contents.drain(..)).map(number).collect()
    }
}

impl<'a> Quotient<'a> {
    /// Puts the starts in their canonical form. With `recalls`, pairs are remembered where the parts allow it.
    pub fn new(graph: &'a dyn View, parts: &'a dyn Parts, starts: &mut [u64], recalls: bool) -> Self {
        let pairs = || Pairs { seen: vec![0; MAX_CONTENTS * MAX_CONTENTS], ..Pairs::default() }.into();
        let quotient =
            Self { graph, parts, starts: starts.into(), pairs: (recalls && parts.are_paired()).then(pairs) };
        quotient.canonicalise(starts);
        quotient
    }

    fn sort_into(&self, contents: &mut [&Content], key: &mut [u64]) {
        let mut rest = &mut *contents;
        for group in self.parts.groups().chunk_by(|a, b| a == b) {
            rest.split_off_mut(..group.len()).into_iter().for_each(|own| own.sort());
        }
        self.parts.join(contents, key);
    }

    /// Adds a state's edges to `recalled`, unjudged, if all its pairs have been seen.
    fn recall(
        &self,
        pairs: &Pairs,
        key: &[u64],
        numbers: &[usize],
        source: usize,
        recalled: &mut Expansion,
    ) -> bool {
        let mut active = SmallVec::<[_; 16]>::new();
        for (a, &first) in numbers.iter().enumerate() {
            let seen = &pairs.seen[first * MAX_CONTENTS..][..MAX_CONTENTS];
            for (b, &second) in numbers.iter().enumerate().skip(a + 1) {
                match seen[second] {
                    0 => return false,
                    1 => {}
                    _ => active.push([a, b]),
                }
            }
        }
        for [a, b] in active.into_iter().unique_by(|pair| pair.map(|part| numbers[part])) {
            for &(after, weight) in &pairs.exchanges[&[numbers[a], numbers[b]]] {
                let mut contents: SmallVec<[_; 32]> =
                    numbers.iter().map(|&each| &pairs.contents[each].1).collect();
                [contents[a], contents[b]] = after.map(|each| &pairs.contents[each].1);
                self.sort_into(&mut contents, recalled.push_words(false, key, weight, source));
            }
        }
        true
    }

    /// Learns from all the edges of one state, unless one of them changes fewer than two parts.
    fn learn(&self, pairs: &mut Pairs, numbers: &[usize], edges: &Expansion) -> Option<()> {
        let (width, mut contents) = (self.graph.shape().width, Vec::new());
        let mut found = FxHashMap::<_, Vec<Exchange>>::default();
        for ((target, weight), _) in edges.onward.each(width).chain(edges.winning.each(width)) {
            self.parts.split(target, &mut contents);
            let after = pairs.numbers(self.parts.groups(), &mut contents)?;
            let [a, b] = (0..after.len()).filter(|&part| after[part] != numbers[part]).collect_array()?;
            for pair in [[a, b], [b, a]] {
                let exchange = (pair.map(|part| after[part]), weight);
                let own = found.entry(pair.map(|part| numbers[part])).or_default();
                own.extend((!own.contains(&exchange)).then_some(exchange));
            }
        }
        for (&a, &b) in numbers.iter().array_combinations().flat_map(|[a, b]| [(a, b), (b, a)]) {
            pairs.seen[a * MAX_CONTENTS + b] = 1 + u8::from(found.contains_key(&[a, b]));
        }
        pairs.exchanges.extend(found);
        Some(())
    }

    /// Expands one state in earnest. Gives its edges as they were before sorting.
    fn expand_one(
        &self,
        (source, key): (usize, &[u64]),
        scratch: &mut ThreadScratch,
        out: &mut Expansion,
        budget: &Budget,
    ) -> Result<Expansion, Limit> {
        let mut edges = Expansion::default();
        edges_of(self.graph, key, scratch, &mut edges, budget)?;
        for (is_won, list) in [(false, &edges.onward), (true, &edges.winning)] {
            for ((target, weight), _) in list.each(key.len()) {
                self.canonicalise(out.push_words(is_won, target, weight, source));
            }
        }
        edges.faults.iter().for_each(|&site| out.note_fault(site));
        Ok(edges)
    }
}

impl View for Quotient<'_> {
    fn shape(&self) -> Shape {
        self.graph.shape()
    }

    fn bytes(&self) -> u64 {
        let of_pairs = |pairs: &Mutex<Pairs>| {
            let pairs = lock(pairs);
            (MAX_CONTENTS * pairs.contents.len() + 160 * pairs.exchanges.len()) as u64
        };
        self.pairs.as_ref().map_or(0, of_pairs)
    }

    fn expand(
        &self,
        keys: &[u64],
        known: Option<&ClosedSet>,
        scratch: &mut ThreadScratch,
        out: &mut Expansion,
        budget: &Budget,
    ) -> Result<(), Limit> {
        let Some(pairs) = &self.pairs else {
            return Orbits::new(self.graph, self, &mut []).expand(keys, None, scratch, out, budget);
        };
        let lock = || lock(pairs);
        let (width, mut contents) = (self.graph.shape().width, Vec::new());
        let mut recalled = Expansion { wants_weights: true, wants_sources: true, ..Expansion::default() };
        for (source, key) in keys.chunks(width).enumerate() {
            self.parts.split(key, &mut contents);
            let numbers = lock().numbers(self.parts.groups(), &mut contents);
            if !numbers
                .as_ref()
                .is_some_and(|numbers| self.recall(&lock(), key, numbers, source, &mut recalled))
            {
                let edges = self.expand_one((source, key), scratch, out, budget)?;
                // A fault in judging the whole would be taken for a move that these parts forbid.
                numbers
                    .filter(|_| edges.faults.is_empty())
                    .and_then(|numbers| self.learn(&mut lock(), &numbers, &edges));
            }
        }
        known.inspect(|store| store.drop_known(&mut recalled.onward));
        let mut distinct = IndexSet::<_, FxBuildHasher>::default();
        let numbers =
            Vec::from_iter(recalled.onward.targets.chunks(width).map(|key| distinct.insert_full(key).0));
        let verdicts = self.parts.judge(&Vec::from_iter(distinct).concat(), &mut scratch.scratch, budget)?;
        for (((target, weight), source), number) in recalled.onward.each(width).zip(numbers) {
            let source = source as usize;
            match verdicts[number] {
                Some(is_won) => out.push(is_won, target.iter().copied(), weight, source),
                None => {
                    _ = self.expand_one((source, &keys[source * width..][..width]), scratch, out, budget)?
                }
            }
        }
        Ok(())
    }

    fn restore(&self, path: Path, budget: &Budget) -> Result<Path, Limit> {
        Orbits::new(self.graph, self, &mut self.starts.clone()).restore(path, budget)
    }
}

impl Automorphisms for Quotient<'_> {
    fn canonicalise(&self, keys: &mut [u64]) {
        let mut contents = Vec::new();
        for key in keys.chunks_mut(self.graph.shape().width) {
            self.parts.split(key, &mut contents);
            self.sort_into(&mut contents.iter().collect::<SmallVec<[_; 32]>>(), key);
        }
    }
}
