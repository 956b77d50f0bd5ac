//! Macro moves (Korf, 1985) whose walks are worked out once.
//!
//! A reduction for a graph in which one field is a walker's place, and most places are *plain*: the edges between
//! those change nothing else, and are the same whatever else a key holds. A walk over plain places and the edge that
//! ends it are one edge. The cheapest walks from a place are found when it is first stepped on, and then serve every key.

use std::collections::BTreeMap;
use std::sync::Mutex;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Shape;
use super::closed::ClosedSet;
use super::field::Field;
use super::view::{Path, ThreadScratch, View, edges_of};
use crate::budget::{Budget, Limit};
use crate::edges::Expansion;

/// With more walks than so many for each place, joining them takes longer than making them step by step.
const WALKS_A_PLACE: usize = 2;
/// No walk is this dear, in either half of a weight. So adding edges to one never carries.
const TOO_DEAR: u64 = 0xFFFF_0000 << 32 | 0xF000_0000;
const UNREACHED: u64 = u64::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ground {
    Plain,
    /// A plain place from which an edge may lead to one that is not.
    Doorstep,
    Eventful,
}

#[derive(Debug)]
pub struct Walker {
    pub place: Field,
    /// For each value of the field.
    pub ground: Vec<Ground>,
}

impl Walker {
    /// About how many states' work it takes to find all the walks.
    pub fn effort(&self) -> u64 {
        self.ground.iter().filter(|&&ground| ground == Ground::Doorstep).count() as u64
            * self.ground.len() as u64
    }
}

pub struct Shortcuts<'a> {
    graph: &'a dyn View,
    walker: &'a Walker,
    atlas: Mutex<Atlas>,
}

/// A place, and what it costs to get there.
type Reached = (u64, u64);

#[derive(Default)]
struct Atlas {
    /// For each plain place that a walk has begun on, the doorsteps that it leads to.
    walks: FxHashMap<u64, Vec<Reached>>,
    count: usize,
    /// For each plain place that a walk has passed, the plain places that an edge leads to.
    steps: Vec<Option<Box<[Reached]>>>,
}

impl<'a> Shortcuts<'a> {
    pub fn new(graph: &'a dyn View, walker: &'a Walker) -> Self {
        let atlas = Atlas { steps: vec![None; walker.ground.len()], ..Atlas::default() };
        Self { graph, walker, atlas: atlas.into() }
    }

    fn ground(&self, key: &[u64]) -> Ground {
        self.walker.ground[self.walker.place.get(key) as usize]
    }

    #[inline]
    fn is_step(&self, from: &[u64], to: &[u64]) -> bool {
        self.ground(to) != Ground::Eventful && self.walker.place.is_all_that_differs(from, to)
    }

    /// Learns the steps between all the plain places that can be walked to from a state's.
    fn survey(
        &self,
        atlas: &mut Atlas,
        key: &[u64],
        scratch: &mut ThreadScratch,
        out: &mut Expansion,
        budget: &Budget,
    ) -> Result<(), Limit> {
        let (place, mut edges) = (self.walker.place, Expansion::default());
        let mut layer = vec![place.get(key)];
        loop {
            layer.retain(|&at| {
                atlas.steps[at as usize].is_none() && atlas.steps[at as usize].replace([].into()).is_none()
            });
            if layer.is_empty() {
                edges.faults.into_iter().for_each(|site| out.note_fault(site));
                return Ok(());
            }
            let keys: Vec<_> = layer.iter().flat_map(|&at| place.with(key, at)).collect();
            edges_of(self.graph, &keys, scratch, &mut edges, budget)?;
            let mut steps = vec![Vec::new(); layer.len()];
            for ((target, weight), source) in edges.onward.each(key.len()) {
                steps[source as usize].extend(self.is_step(key, target).then(|| (place.get(target), weight)));
            }
            let next = steps.iter().flatten().map(|&(to, _)| to).collect();
            layer.iter().zip(steps).for_each(|(&at, steps)| atlas.steps[at as usize] = Some(steps.into()));
            layer = next;
        }
    }

    /// By Dijkstra's algorithm, the place before each and its cost, or [`UNREACHED`]. `None` if a walk is too dear.
    fn flood(&self, atlas: &Atlas, from: u64) -> Option<Vec<Reached>> {
        let (mut found, mut queue) =
            (vec![(0, UNREACHED); atlas.steps.len()], BTreeMap::from([(0, vec![from])]));
        found[from as usize] = (from, 0);
        while let Some((cost, layer)) = queue.pop_first() {
            for at in layer {
                if found[at as usize].1 < cost {
                    continue;
                }
                for &(to, weight) in atlas.steps[at as usize].iter().flatten() {
                    (((cost + weight) | weight) & TOO_DEAR == 0).then_some(())?;
                    if cost + weight < found[to as usize].1 {
                        found[to as usize] = (at, cost + weight);
                        queue.entry(cost + weight).or_default().push(to);
                    }
                }
            }
        }
        Some(found)
    }

    /// Gives the edges, and for each that ends a walk, the places where that begins and ends.
    fn join(
        &self,
        keys: &[u64],
        scratch: &mut ThreadScratch,
        out: &mut Expansion,
        budget: &Budget,
        mut note: impl FnMut(bool, &[u64], u64, Option<(&[u64], u64)>),
    ) -> Result<(), Limit> {
        let (width, place) = (self.graph.shape().width, self.walker.place);
        let atlas = &mut *crate::host::lock(&self.atlas);
        let [mut first, mut last] = std::mem::take(&mut scratch.spare);
        edges_of(self.graph, keys, scratch, &mut first, budget)?;
        // For each state on a doorstep: the first edge on the way there, and the cost.
        let (mut doorsteps, mut ways) = (Vec::new(), Vec::new());
        for (edge, ((target, weight), source)) in first.onward.each(width).enumerate() {
            if self.ground(target) == Ground::Eventful || weight & TOO_DEAR != 0 {
                out.push(false, target.iter().copied(), weight, source as usize);
                note(false, target, weight, None);
                continue;
            }
            let from = place.get(target);
            if !atlas.walks.contains_key(&from) {
                self.survey(atlas, target, scratch, out, budget)?;
                let found = self.flood(atlas, from).ok_or(Limit::States)?;
                budget.spend(4 * found.len())?;
                let ends = (0..).zip(found).map(|(at, (_, cost))| (at, cost)).filter(|&(at, cost)| {
                    cost != UNREACHED && self.walker.ground[at as usize] == Ground::Doorstep
                });
                let ends = ends.collect_vec();
                atlas.count += ends.len();
                if atlas.count > WALKS_A_PLACE * atlas.steps.len() + 256 {
                    return Err(Limit::States);
                }
                atlas.walks.insert(from, ends);
            }
            for &(at, cost) in &atlas.walks[&from] {
                place.push(&mut doorsteps, target, at);
                ways.push((edge, weight + cost));
            }
        }
        for ((target, weight), source) in first.winning.each(width) {
            out.push(true, target.iter().copied(), weight, source as usize);
            note(true, target, weight, None);
        }
        edges_of(self.graph, &doorsteps, scratch, &mut last, budget)?;
        for (is_won, list) in [(false, &last.onward), (true, &last.winning)] {
            for ((target, weight), way) in list.each(width) {
                let ((edge, cost), doorstep) =
                    (ways[way as usize], &doorsteps[way as usize * width..][..width]);
                if is_won || !self.is_step(doorstep, target) {
                    if weight & TOO_DEAR != 0 {
                        return Err(Limit::States);
                    }
                    let walk = (&first.onward.targets[edge * width..][..width], place.get(doorstep));
                    out.push(
                        is_won,
                        target.iter().copied(),
                        cost + weight,
                        first.onward.sources[edge] as usize,
                    );
                    note(is_won, target, cost + weight, Some(walk));
                }
            }
        }
        first.faults.drain(..).chain(last.faults.drain(..)).for_each(|site| out.note_fault(site));
        scratch.spare = [first, last];
        Ok(())
    }
}

impl View for Shortcuts<'_> {
    fn shape(&self) -> Shape {
        let inner = self.graph.shape();
        let longest = inner.greatest_weight.saturating_mul(self.walker.ground.len() as u64 + 2);
        Shape { greatest_weight: longest.min(i64::MAX as u64), ..inner }
    }

    fn bytes(&self) -> u64 {
        192 * self.walker.ground.len() as u64
    }

    /// It gives up with [`Limit::States`] if the walks are too many or too dear.
    fn expand(
        &self,
        keys: &[u64],
        _: Option<&ClosedSet>,
        scratch: &mut ThreadScratch,
        out: &mut Expansion,
        budget: &Budget,
    ) -> Result<(), Limit> {
        self.join(keys, scratch, out, budget, |_, _, _, _| {})
    }

    fn restore(&self, path: Path, budget: &Budget) -> Result<Path, Limit> {
        let (mut whole, mut scratch) = (Vec::from_iter(path.first().cloned()), ThreadScratch::default());
        for (at, [(from, before), (to, after)]) in path.array_windows().enumerate() {
            let (wanted, mut found) = ((at + 2 == path.len(), &to[..], after - before), None);
            self.join(
                from,
                &mut scratch,
                &mut Expansion::default(),
                budget,
                |is_won, target, weight, walk| {
                    if (is_won, target, weight) == wanted {
                        found = Some(walk.map(|(start, end)| (start.to_vec(), end)));
                    }
                },
            )?;
            if let Some((start, end)) = found.flatten() {
                let (place, mut edges) = (self.walker.place, Expansion::default());
                edges_of(self.graph, from, &mut scratch, &mut edges, budget)?;
                let firsts = edges.onward.each(start.len()).filter(|((target, _), _)| *target == start);
                let so_far = before + firsts.map(|((_, weight), _)| weight).min().unwrap_or(0);
                let atlas = crate::host::lock(&self.atlas);
                let flood = self.flood(&atlas, place.get(&start)).ok_or(Limit::Cost)?;
                let walk = std::iter::successors(Some(end), |at| {
                    Some(flood[*at as usize].0).filter(|before| before != at)
                });
                let walk = walk
                    .map(|at| (place.with(&start, at).to_vec(), so_far + flood[at as usize].1))
                    .collect_vec();
                whole.extend(walk.into_iter().rev());
            }
            whole.push((to.clone(), *after));
        }
        self.graph.restore(whole, budget)
    }
}
