//! A graph as the algorithms see it: keys, and batches of edges. A reduction or a bound is a view of another view.

use super::store::Store;
use super::walks::Flood;
use super::{Batched, Shape};
use crate::budget::{Budget, Limit};
use crate::ir::{Expansion, Scratch};

/// Each state's key and its cost, from a start to a win.
pub type Path = Vec<(Vec<u64>, u64)>;

/// One thread's working memory, kept from one batch to the next.
#[derive(Default)]
pub struct Desk {
    pub scratch: Scratch,
    pub flood: Flood,
    pub estimates: [Vec<u32>; 2],
}

pub trait View: Sync {
    fn shape(&self) -> Shape;

    /// Fills `out`, which is empty, with the edges out of some states. It may leave out those to `known` ones.
    fn expand(
        &self,
        keys: &[u64],
        known: Option<&Store>,
        desk: &mut Desk,
        out: &mut Expansion,
        budget: &Budget,
    ) -> Result<(), Limit>;

    /// Makes a path of this view one of the graph itself.
    fn restore(&self, path: Path, _: &Budget) -> Result<Path, Limit> {
        Ok(path)
    }
}

/// The graph as it is.
pub struct Whole<G>(pub G, pub Shape);

impl<G: Batched> View for Whole<G> {
    fn shape(&self) -> Shape {
        self.1
    }

    fn expand(
        &self,
        keys: &[u64],
        _: Option<&Store>,
        desk: &mut Desk,
        out: &mut Expansion,
        budget: &Budget,
    ) -> Result<(), Limit> {
        self.0.expand(keys, &mut desk.scratch, out, budget)
    }
}
