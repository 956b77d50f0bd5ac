//! The intermediate representation: integers, masks, tables and loops, and the ways of running it.
//!
//! Values form a graph with no control flow. A condition is a number, a branch is a `Select`, and every
//! operation is total, so a whole column of states can go through the same instructions.

mod build;
mod bundles;
mod columns;
mod lanes;
mod logic;
mod merge;
mod node;
mod program;
mod registers;
mod relax;
mod scalar;
mod schedule;
mod stops;
mod tables;
mod vectors;
mod waves;

pub use build::{Builder, Listing};
pub use lanes::{BLOCK, Block};
pub use node::{Effect, FALSE, Loop, Node, Op, Phi, Range, TRUE, V};
pub use program::{Bytes, Edges, Expansion, Program, Scratch};
pub use relax::{Relaxer, Split};
pub use tables::MOST_FUSED;
pub use vectors::{Kernel, Vectors};
