//! Orbit search (Domshlak, Katz and Shleyfman, 2015): one state stands for all its images under some automorphisms.

use super::Shape;
use super::closed::ClosedSet;
use super::view::{Path, ThreadScratch, View, edges_of};
use crate::budget::{Budget, Limit};
use crate::edges::Expansion;

/// Maps of the graph onto itself, which keep weights and wins.
pub trait Automorphisms: Sync {
    /// Replaces each key with one of its images. The fewer that are ever chosen, the fewer states are searched.
    fn canonicalise(&self, keys: &mut [u64]);
}

pub struct Orbits<'a> {
    graph: &'a dyn View,
    maps: &'a dyn Automorphisms,
    /// As they were given.
    starts: Vec<u64>,
}

impl<'a> Orbits<'a> {
    /// Puts the starts in their canonical form.
    pub fn new(graph: &'a dyn View, maps: &'a dyn Automorphisms, starts: &mut [u64]) -> Self {
        let orbits = Self { graph, maps, starts: starts.into() };
        maps.canonicalise(starts);
        orbits
    }
}

impl View for Orbits<'_> {
    fn shape(&self) -> Shape {
        self.graph.shape()
    }

    fn expand(
        &self,
        keys: &[u64],
        _: Option<&ClosedSet>,
        scratch: &mut ThreadScratch,
        out: &mut Expansion,
        budget: &Budget,
    ) -> Result<(), Limit> {
        self.graph.expand(keys, None, scratch, out, budget)?;
        self.maps.canonicalise(&mut out.onward.targets);
        self.maps.canonicalise(&mut out.winning.targets);
        Ok(())
    }

    /// Follows the path from a real start. Should an edge be missing, the path ends in a state that no move leads to.
    fn restore(&self, mut path: Path, budget: &Budget) -> Result<Path, Limit> {
        let (width, mut scratch) = (self.graph.shape().width, ThreadScratch::default());
        let (mut edges, length) = (Expansion::default(), path.len());
        let stands_for = |wanted: &[u64], key: &[u64]| {
            let mut canonical = key.to_vec();
            self.maps.canonicalise(&mut canonical);
            canonical == wanted
        };
        for at in 0..length {
            let (wanted, cost) = &path[at];
            let real = match at.checked_sub(1).map(|before| &path[before]) {
                None => self.starts.chunks(width).find(|start| stands_for(wanted, start)),
                Some((from, before)) => {
                    edges_of(self.graph, from, &mut scratch, &mut edges, budget)?;
                    let mut own = if at + 1 == length { &edges.winning } else { &edges.onward }.each(width);
                    own.find(|&((target, weight), _)| weight == cost - before && stands_for(wanted, target))
                        .map(|((target, _), _)| target)
                }
            };
            real.inspect(|real| path[at].0.copy_from_slice(real));
        }
        self.graph.restore(path, budget)
    }
}
