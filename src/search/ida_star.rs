//! IDA* (Korf, 1985) with a transposition table (Reinefeld and Marsland, 1994).
//!
//! Iterative deepening, for a search that doesn't fit in memory. On reduced weights it is IDA*.
//!
//! It goes depth first, a batch at a time, through every path up to some cost, and then raises the cost. It
//! never undoes its last move, and a table of fixed size forgets old states for new ones.

use super::view::{Path, ThreadScratch, View};
use super::{Request, Searched, Shape, Verdict};
use crate::budget::Limit;
use crate::edges::{Edges, Expansion};

const BATCH: usize = 256;
/// A search that has reached so many times the states that its table holds is mostly repeating itself.
const MAX_TURNOVER: u64 = 64;

struct IdaStar<'a> {
    graph: &'a dyn View,
    shape: Shape,
    request: &'a Request<'a>,
    table: Table,
    /// The path under way, with the siblings of its states. A weight there is the cost from the start.
    layers: Vec<Layer>,
    states: u64,
    out: Expansion,
    scratch: ThreadScratch,
}

#[derive(Default)]
struct Layer {
    edges: Edges,
    expanded: usize,
}

/// No win may cost less than `most` does at first.
pub fn deepen(graph: &dyn View, request: &Request, mut most: u64) -> Searched {
    let (shape, out) =
        (graph.shape(), Expansion { wants_weights: true, wants_sources: true, ..Expansion::default() });
    let table = Table::new(shape.width, request);
    let mut search = IdaStar {
        graph,
        shape,
        request,
        table,
        layers: Vec::new(),
        states: 0,
        out,
        scratch: ThreadScratch::default(),
    };
    let verdict = loop {
        match search.up_to(most) {
            Ok(Pass::Won(path)) => break Verdict::Found { cost: path[path.len() - 1].1, path },
            Ok(Pass::Next(cost)) => most = cost,
            Ok(Pass::Exhausted) => break Verdict::Exhausted,
            Err(limit) => break Verdict::Stopped { limit, lower_bound: most },
        }
    };
    let algorithm = "iterative deepening, with a transposition table".into();
    Searched { verdict, states: search.states, won: Vec::new(), faults: search.out.faults, algorithm }
}

enum Pass {
    Won(Path),
    /// The least cost that was too great.
    Next(u64),
    Exhausted,
}

impl IdaStar<'_> {
    fn up_to(&mut self, most: u64) -> Result<Pass, Limit> {
        if most > self.request.most_cost {
            return Ok(Pass::Exhausted);
        } else if most & self.shape.overflow != 0 {
            return Err(Limit::Cost);
        }
        let (width, mut next, mut starts) = (self.shape.width, u64::MAX, Layer::default());
        self.table.clear()?;
        self.request.starts.chunks(width).for_each(|key| starts.edges.push(key, 0, 0));
        self.layers = vec![starts];
        while let Some(layer) = self.layers.last_mut() {
            let batch = layer.expanded..layer.edges.sources.len().min(layer.expanded + BATCH);
            if batch.is_empty() {
                self.layers.pop();
                continue;
            }
            layer.expanded = batch.end;
            self.out.clear();
            let keys = &layer.edges.targets[batch.start * width..batch.end * width];
            self.graph.expand(keys, None, &mut self.scratch, &mut self.out, self.request.budget)?;
            for edges in [&mut self.out.onward, &mut self.out.winning] {
                for (weight, source) in edges.weights.iter_mut().zip(&mut edges.sources) {
                    *source += batch.start as u32;
                    *weight = weight.saturating_add(layer.edges.weights[*source as usize]);
                    next = if *weight > most { next.min(*weight) } else { next };
                }
            }
            if let Some(((key, cost), source)) =
                self.out.winning.each(width).find(|&((_, cost), _)| cost <= most)
            {
                return Ok(Pass::Won(self.path(key, cost, source)));
            }
            self.descend(most);
            self.check(batch.len(), most)?;
        }
        Ok(if next == u64::MAX { Pass::Exhausted } else { Pass::Next(next) })
    }

    /// Makes a layer of the successors in hand.
    fn descend(&mut self, most: u64) {
        let (width, mut deeper) = (self.shape.width, Layer::default());
        let undoes = |key: &[u64], source: u32| match &self.layers[..] {
            [.., before, last] => {
                &before.edges.targets[last.edges.sources[source as usize] as usize * width..][..width] == key
            }
            _ => false,
        };
        for ((key, cost), source) in self.out.onward.each(width) {
            if cost <= most && !undoes(key, source) && self.table.improves(key, cost) {
                deeper.edges.push(key, cost, source);
            }
        }
        self.layers.push(deeper);
    }

    fn check(&mut self, expanded: usize, most: u64) -> Result<(), Limit> {
        let (budget, before) = (self.request.budget, self.states);
        self.states += expanded as u64;
        if before >> 15 != self.states >> 15 {
            (self.request.progress)(self.states, most);
        }
        if before >> 8 != self.states >> 8 {
            let words =
                |layer: &Layer| layer.edges.targets.capacity() + 2 * layer.edges.weights.capacity() + 16;
            budget.allow_memory(
                8 * (self.table.words.len() + self.layers.iter().map(words).sum::<usize>()) as u64,
            )?;
            budget.check()?;
        }
        budget.allow_states(self.states)?;
        if self.states > MAX_TURNOVER * self.table.slots as u64 { Err(Limit::Memory) } else { Ok(()) }
    }

    fn path(&self, win: &[u64], cost: u64, mut source: u32) -> Path {
        let (width, mut path) = (self.shape.width, vec![(win.to_vec(), cost)]);
        for Layer { edges, .. } in self.layers.iter().rev() {
            let at = source as usize;
            path.push((edges.targets[at * width..][..width].to_vec(), edges.weights[at]));
            source = edges.sources[at];
        }
        path.reverse();
        path
    }
}

/// Some of the states that this pass has reached. A slot is a key, then one more than its cost.
struct Table {
    words: Vec<u64>,
    slots: usize,
}

impl Table {
    /// It takes between a quarter and a half of the memory allowed, and leaves the rest to the layers.
    fn new(width: usize, request: &Request) -> Self {
        let words = |slots: usize| slots * (width + 1);
        let fits = |&slots: &usize| request.budget.allow_memory(16 * words(slots) as u64).is_ok();
        let slots = (4..=28).rev().map(|bits| 1 << bits).find(fits).unwrap_or(16);
        Self { words: bytemuck::try_zeroed_vec(words(slots)).unwrap_or_default(), slots }
    }

    fn clear(&mut self) -> Result<(), Limit> {
        // New pages come zeroed, and only when they are touched.
        let words = std::mem::take(&mut self.words).len();
        self.words = bytemuck::try_zeroed_vec(words).ok().filter(|_| words > 0).ok_or(Limit::Memory)?;
        crate::host::ask_for_huge(&self.words);
        Ok(())
    }

    /// Notes a state, unless it is known to have been reached at no greater cost.
    fn improves(&mut self, key: &[u64], cost: u64) -> bool {
        let at = (super::repr::hash(0, key) >> (64 - self.slots.trailing_zeros())) as usize;
        let (held, known) = self.words[at * (key.len() + 1)..][..=key.len()].split_at_mut(key.len());
        if (1..=cost + 1).contains(&known[0]) && held.iter().eq(key) {
            return false;
        }
        held.copy_from_slice(key);
        known[0] = cost + 1;
        true
    }
}
