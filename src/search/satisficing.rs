//! Best-first width search (Lipovetzky and Geffner, 2017), for any path where the cheapest is too hard to prove.
//!
//! A state that is the first at its distance from a win to have some value in some field goes before all others.
//! Meanwhile its guide may suggest a whole plan, which counts only if the graph has such a path.
//!
//! It tells states apart by a hash, and drops those that only seem hopeless. So it proves nothing.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::field::Field;
use super::view::{Path, ThreadScratch, View, edges_of};
use super::{DEAD, Request, Searched, Verdict, neighbourhood};
use crate::budget::{Budget, Limit};
use crate::edges::Expansion;
use crate::host::Instant;

/// The states expanded at once.
const BATCH: usize = 16;
/// The words of the table of novelty, as wished and where memory is short.
const NOVELTY_WORDS: [usize; 2] = [1 << 18, 1 << 10];

/// What a state looks like. Less is better.
#[derive(Clone, Copy, Default)]
pub struct Appraisal {
    pub unmet: u16,
    /// From a win, or from meeting one more. A bound's estimate is added to it.
    pub distance: u32,
    /// The state counts as the one that has this value in this field.
    pub twin: Option<(Field, u64)>,
}

/// Says whether a key is where a plan goes next.
pub type Waypoint<'a> = Box<dyn Fn(&[u64]) -> bool + 'a>;

/// Advice, which need not be right.
pub trait Guide {
    /// The variables whose values may be novel.
    fn fields(&self) -> &[Field];
    /// The memory that it has taken.
    fn bytes(&self) -> u64;
    /// Does some more work on a plan from the first start, with a waypoint for each edge.
    fn suggest(&self, budget: &Budget) -> Result<Option<Vec<Waypoint<'_>>>, Limit>;
    /// `None` if the state seems hopeless.
    fn appraise(&self, key: &[u64], budget: &Budget) -> Result<Option<Appraisal>, Limit>;
}

/// Whether a state is stale, its appraisal, and its node.
type Rank = (bool, u16, u32, u32);

struct Tree<'a> {
    graph: &'a dyn View,
    guide: &'a dyn Guide,
    request: &'a Request<'a>,
    width: usize,
    keys: Vec<u64>,
    /// Each node's parent and cost.
    nodes: Vec<(Option<u32>, u64)>,
    seen: FxHashSet<u64>,
    /// A bit for each hash of an appraisal, a field and a value.
    facts: Vec<u64>,
    open: BinaryHeap<Reverse<Rank>>,
    is_suggested: bool,
}

/// With a deadline, half of the time that is left once there is a path goes to making it cheaper.
/// [`Verdict::Exhausted`] only says that it has found none.
pub fn satisfice(graph: &dyn View, guide: &dyn Guide, request: &Request) -> Searched {
    let (keys, nodes, seen, open, is_suggested) = Default::default();
    let words = NOVELTY_WORDS[usize::from(request.budget.allow_more(32 * NOVELTY_WORDS[0] as u64).is_err())];
    let (width, facts, mut out) = (graph.shape().width, vec![0; words], Expansion::default());
    let mut tree = Tree { graph, guide, request, width, keys, nodes, seen, facts, open, is_suggested };
    let found = tree.grow(&mut out);
    let states = tree.nodes.len() as u64;
    let algorithm = if tree.is_suggested { "feature space search" } else { "best-first width search" }.into();
    drop(tree);
    let verdict = match found {
        Ok(Some(mut path)) => {
            if let Some(left) = request.budget.time_left() {
                let budget =
                    Budget { deadline: Instant::now().checked_add(left / 2), ..request.budget.fork() };
                path = neighbourhood::improve(graph, request.bound, path, &budget);
            }
            Verdict::Found { cost: path[path.len() - 1].1, path }
        }
        Ok(None) => Verdict::Exhausted,
        Err(limit) => Verdict::Stopped { limit, lower_bound: 0 },
    };
    Searched { verdict, states, won: Vec::new(), faults: out.faults, algorithm }
}

impl Tree<'_> {
    fn key(&self, node: u32) -> &[u64] {
        &self.keys[node as usize * self.width..][..self.width]
    }

    fn allows(&self, cost: u64) -> bool {
        cost <= self.request.most_cost && cost & self.graph.shape().overflow == 0
    }

    fn grow(&mut self, out: &mut Expansion) -> Result<Option<Path>, Limit> {
        let (budget, mut scratch) = (self.request.budget, ThreadScratch::default());
        self.admit(self.request.starts.chunks(self.width).map(|start| (start, None, 0)))?;
        for round in 0_u64.. {
            if let Some(plan) = self.guide.suggest(budget)?
                && let Some(path) = self.follow(&plan, &mut scratch, out)?
            {
                self.is_suggested = true;
                return Ok(Some(path));
            }
            let batch =
                Vec::from_iter(std::iter::from_fn(|| self.open.pop()).take(BATCH).map(|rank| rank.0.3));
            if batch.is_empty() {
                break;
            }
            let keys = Vec::from_iter(batch.iter().flat_map(|&node| self.key(node)).copied());
            edges_of(self.graph, &keys, &mut scratch, out, budget)?;
            let [onward, winning] = [&out.onward, &out.winning].map(|edges| {
                let each = edges.each(self.width).map(|((target, weight), source)| {
                    let parent = batch[source as usize];
                    (target, Some(parent), self.nodes[parent as usize].1 + weight)
                });
                Vec::from_iter(each.filter(|&(.., cost)| self.allows(cost)))
            });
            if let Some((key, parent, cost)) = winning.into_iter().min_by_key(|&(.., cost)| cost) {
                let line = std::iter::successors(parent, |&node| self.nodes[node as usize].0);
                let mut path: Path =
                    line.map(|node| (self.key(node).to_vec(), self.nodes[node as usize].1)).collect();
                path.reverse();
                path.push((key.to_vec(), cost));
                return Ok(Some(path));
            }
            self.admit(onward.into_iter())?;
            if round.is_multiple_of(256) {
                (self.request.progress)(self.nodes.len() as u64, 0);
            }
        }
        Ok(None)
    }

    /// A path by the cheapest edge to each waypoint in turn, if that comes to a win.
    fn follow(
        &self,
        plan: &[Waypoint],
        scratch: &mut ThreadScratch,
        out: &mut Expansion,
    ) -> Result<Option<Path>, Limit> {
        let mut path = vec![(self.request.starts[..self.width].to_vec(), 0)];
        for is_next in plan {
            let (key, cost) = &path[path.len() - 1];
            edges_of(self.graph, key, scratch, out, self.request.budget)?;
            let cheapest = |edges: &crate::edges::Edges, test: &dyn Fn(&[u64]) -> bool| {
                let fitting = edges
                    .each(self.width)
                    .filter(|&((target, weight), _)| self.allows(cost + weight) && test(target));
                fitting
                    .map(|((target, weight), _)| (target.to_vec(), cost + weight))
                    .min_by_key(|step| step.1)
            };
            match (cheapest(&out.winning, &|_| true), cheapest(&out.onward, is_next)) {
                (Some(win), _) => return Ok(Some([path, vec![win]].concat())),
                (None, Some(step)) => path.push(step),
                (None, None) => break,
            }
        }
        Ok(None)
    }

    /// Takes each state's key, parent and cost.
    fn admit<'k>(
        &mut self,
        states: impl Iterator<Item = (&'k [u64], Option<u32>, u64)>,
    ) -> Result<(), Limit> {
        let (budget, count) = (self.request.budget, self.nodes.len() as u64);
        // Each list may be about to double.
        let bytes = 3 * count * (56 + 8 * self.width as u64) + self.graph.bytes() + self.guide.bytes();
        budget.check().and(budget.allow_memory(bytes)).and(budget.allow_states(count))?;
        u32::try_from(2 * count).map_err(|_| Limit::Memory)?;
        let fresh = Vec::from_iter(states.filter(|(key, ..)| self.seen.insert(FxBuildHasher.hash_one(key))));
        let mut estimates = vec![0; fresh.len()];
        if let Some(bound) = self.request.bound {
            bound.estimate(&Vec::from_iter(fresh.iter().flat_map(|state| state.0).copied()), &mut estimates);
        }
        for ((key, parent, cost), estimate) in
            fresh.into_iter().zip(estimates).filter(|state| state.1 != DEAD)
        {
            let Some(Appraisal { unmet, distance, twin }) = self.guide.appraise(key, budget)? else {
                continue;
            };
            if twin.is_none_or(|(field, value)| {
                self.seen.insert(!FxBuildHasher.hash_one(field.with(key, value)))
            }) {
                let distance = distance.saturating_add(estimate);
                let is_stale = !self.is_novel(key, unmet, distance);
                self.open.push(Reverse((is_stale, unmet, distance, self.nodes.len() as u32)));
                self.keys.extend(key);
                self.nodes.push((parent, cost));
            }
        }
        Ok(())
    }

    fn is_novel(&mut self, key: &[u64], unmet: u16, distance: u32) -> bool {
        let mut is_novel = false;
        for (at, field) in self.guide.fields().iter().enumerate() {
            let fact = FxBuildHasher.hash_one((unmet, distance, at, field.get(key))) as usize
                & (64 * self.facts.len() - 1);
            is_novel |= self.facts[fact / 64] >> (fact % 64) & 1 == 0;
            self.facts[fact / 64] |= 1 << (fact % 64);
        }
        is_novel
    }
}
