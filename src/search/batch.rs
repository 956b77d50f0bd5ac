//! What the solver needs of a graph: petgraph's traits, and a way to expand many nodes at once.

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{EdgeRef, IntoEdges};

use super::Sparse;
use crate::budget::{Budget, Limit};
use crate::edges::{Expansion, Scratch};

/// The bounds within which a graph's keys and weights lie.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// Words in a key. No word has its top bit set.
    pub width: usize,
    /// The bits in use in a key's last word.
    pub last_bits: u32,
    pub sparse: Option<Sparse>,
    pub least_weight: u64,
    pub greatest_weight: u64,
    /// A total with any of these bits has overflowed. The top bit is always one.
    pub overflow: u64,
}

/// A graph whose nodes have keys of a fixed width. A node that is won is never expanded.
pub trait Batched: IntoEdges<EdgeWeight = u64> + Sync {
    fn shape(self) -> Shape;
    fn key(self, node: Self::NodeId) -> Vec<u64>;
    /// The node, still in play, that has a key.
    fn node(self, key: &[u64]) -> Self::NodeId;
    fn is_won(self, node: Self::NodeId) -> bool;

    /// As in [`shape`](Self::shape), which may take longer to work out.
    fn width(self) -> usize {
        self.shape().width
    }

    /// Adds the edges out of the nodes with these keys.
    fn expand(self, keys: &[u64], _: &mut Scratch, out: &mut Expansion, _: &Budget) -> Result<(), Limit> {
        for (source, key) in keys.chunks(self.width()).enumerate() {
            for edge in self.edges(self.node(key)) {
                out.push(self.is_won(edge.target()), self.key(edge.target()), *edge.weight(), source);
            }
        }
        Ok(())
    }
}

/// A stored graph whose nodes say whether they are won.
impl Batched for &DiGraph<bool, u64> {
    fn shape(self) -> Shape {
        let weights = || self.edge_weights().copied();
        Shape {
            width: 1,
            last_bits: usize::BITS - self.node_count().leading_zeros(),
            sparse: None,
            least_weight: weights().min().unwrap_or(1),
            greatest_weight: weights().max().unwrap_or(1),
            overflow: 1 << 63,
        }
    }

    fn width(self) -> usize {
        1
    }

    fn key(self, node: NodeIndex) -> Vec<u64> {
        vec![node.index() as u64]
    }

    fn node(self, key: &[u64]) -> NodeIndex {
        NodeIndex::new(key[0] as usize)
    }

    fn is_won(self, node: NodeIndex) -> bool {
        self[node]
    }
}
