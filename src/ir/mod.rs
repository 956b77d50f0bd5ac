//! The intermediate representation: integers, masks, tables and loops, and the ways of running it.
//!
//! Values form a graph with no control flow. A condition is a number, a branch is a `Select`, and every
//! operation is total, so a whole column of states can go through the same instructions.

mod build;
mod bundles;
mod columns;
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
mod waves;

pub use build::{Builder, Features, Listing};
pub use node::{Effect, FALSE, Loop, Node, Op, Phi, Range, TRUE, V};
pub use program::{Bytes, Program, Registers};
pub use relax::{Relaxer, Split};
pub use tables::MOST_FUSED;
