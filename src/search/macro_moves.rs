//! Macro moves (Korf, 1985).
//!
//! A reduction: a walk, and the move that ends it, are one edge. The states on the way are never stored,
//! and no bound is asked about them.
//!
//! A step of a walk is an edge of the least weight that changes only one field of the key. Every path is
//! walks and other edges by turns, so the cheapest is kept whether or not a walk is free or can be undone.

use super::Shape;
use super::closed::ClosedSet;
use super::field::Field;
use super::view::{Path, ThreadScratch, View};
use crate::budget::{Budget, Limit};
use crate::edges::{Edges, Expansion};

/// The states expanded at once: few, so that their successors stay in the cache.
const BATCH: usize = 512;

pub struct MacroMoves<'a> {
    pub graph: &'a dyn View,
    /// What a walk changes. It has few bits, since each state of a batch gets a flag for every value.
    pub walker: Field,
}

/// The states that can be walked to from some others, which come first.
#[derive(Default)]
pub struct Flood {
    keys: Vec<u64>,
    steps: Vec<Step>,
    /// For each of the first states, a bit for each value of the field.
    seen: Vec<u64>,
    out: Expansion,
}

#[derive(Clone, Copy)]
struct Step {
    /// Positions in the flood: of the state where the walk began, and of the one before this.
    origin: u32,
    from: u32,
    cost: u64,
}

impl MacroMoves<'_> {
    /// Gives the edges that are not steps, each with the cost of the walk to it. Their sources are positions in the flood.
    fn flood(
        &self,
        keys: &[u64],
        flood: &mut Flood,
        scratch: &mut ThreadScratch,
        out: &mut Expansion,
        budget: &Budget,
    ) -> Result<(), Limit> {
        let (width, mut edges) = (self.graph.shape().width, std::mem::take(&mut flood.out));
        (edges.wants_weights, edges.wants_sources) = (true, true);
        keys.clone_into(&mut flood.keys);
        flood.steps.clear();
        flood.steps.extend((0..(keys.len() / width) as u32).map(|at| Step { origin: at, from: at, cost: 0 }));
        flood.seen.clear();
        flood.seen.resize((flood.steps.len() << self.walker.bits).div_ceil(64), 0);
        for (origin, key) in (0..).zip(keys.chunks(width)) {
            flood.is_new(origin, key, self.walker);
        }
        let mut first = 0;
        while first < flood.steps.len() {
            // A batch keeps to one cost, so that each state is first seen by a cheapest walk.
            let length = flood.steps[first].cost;
            let count =
                flood.steps[first..].iter().take(BATCH).take_while(|step| step.cost == length).count();
            edges.clear();
            self.graph.expand(
                &flood.keys[first * width..][..count * width],
                None,
                scratch,
                &mut edges,
                budget,
            )?;
            match width {
                1 => self.follow(1, &edges.onward, first, flood, &mut out.onward),
                _ => self.follow(width, &edges.onward, first, flood, &mut out.onward),
            }
            for ((target, weight), source) in edges.winning.each(width) {
                let source = first + source as usize;
                out.winning.push(target, flood.steps[source].cost + weight, source as u32);
            }
            first += count;
            budget.tick()?;
        }
        for fault in edges.faults.drain(..) {
            out.note_fault(fault);
        }
        flood.out = edges;
        Ok(())
    }

    /// Adds the steps among some edges to the flood, and the rest to `exits`.
    #[inline(always)]
    fn follow(&self, width: usize, edges: &Edges, first: usize, flood: &mut Flood, exits: &mut Edges) {
        let (walker, stride) = (self.walker, self.graph.shape().least_weight);
        let others =
            |word| if word == walker.word { !(((1 << walker.bits) - 1) << walker.shift) } else { u64::MAX };
        for ((target, weight), source) in edges.each(width) {
            let from = first + source as usize;
            let (Step { origin, cost, .. }, key) = (flood.steps[from], &flood.keys[from * width..][..width]);
            if weight != stride || (0..width).any(|word| (key[word] ^ target[word]) & others(word) != 0) {
                exits.push(target, cost + weight, from as u32);
            } else if flood.is_new(origin, target, walker) {
                flood.keys.extend(target.iter().copied());
                flood.steps.push(Step { origin, from: from as u32, cost: cost + weight });
            }
        }
    }
}

impl Flood {
    #[inline(always)]
    fn is_new(&mut self, origin: u32, key: &[u64], walker: Field) -> bool {
        let at = (origin as usize) << walker.bits
            | (key[walker.word] >> walker.shift) as usize & ((1 << walker.bits) - 1);
        let (word, bit) = (&mut self.seen[at / 64], 1 << (at % 64));
        std::mem::replace(word, *word | bit) & bit == 0
    }
}

impl View for MacroMoves<'_> {
    fn shape(&self) -> Shape {
        let inner = self.graph.shape();
        let longest_walk = inner.least_weight.saturating_mul(1 << self.walker.bits);
        Shape { greatest_weight: inner.greatest_weight.saturating_add(longest_walk), ..inner }
    }

    fn expand(
        &self,
        keys: &[u64],
        _: Option<&ClosedSet>,
        scratch: &mut ThreadScratch,
        out: &mut Expansion,
        budget: &Budget,
    ) -> Result<(), Limit> {
        let mut flood = std::mem::take(&mut scratch.flood);
        self.flood(keys, &mut flood, scratch, out, budget)?;
        for source in out.onward.sources.iter_mut().chain(&mut out.winning.sources) {
            *source = flood.steps[*source as usize].origin;
        }
        scratch.flood = flood;
        Ok(())
    }

    fn restore(&self, path: Path, budget: &Budget) -> Result<Path, Limit> {
        let (mut flood, mut scratch, width) =
            (Flood::default(), ThreadScratch::default(), self.graph.shape().width);
        let mut whole = Vec::from_iter(path.first().cloned());
        for (at, [(from, before), (to, after)]) in path.array_windows().enumerate() {
            let mut out = Expansion::default();
            self.flood(from, &mut flood, &mut scratch, &mut out, budget)?;
            let exits = if at + 2 == path.len() { &out.winning } else { &out.onward };
            let last =
                exits.each(width).find(|&(edge, _)| edge == (to, after - before)).map(|(_, source)| source);
            let walk = std::iter::successors(last, |&step| Some(flood.steps[step as usize].from));
            let start = whole.len();
            whole.extend(
                walk.take_while(|&step| step > 0).map(|step| step as usize).map(|step| {
                    (flood.keys[step * width..][..width].to_vec(), before + flood.steps[step].cost)
                }),
            );
            whole[start..].reverse();
            whole.push((to.clone(), *after));
        }
        self.graph.restore(whole, budget)
    }
}
