//! The intermediate representation: integers, masks, tables and loops, and the ways of running it.
//!
//! Values form a graph with no control flow. A condition is a number, a branch is a `Select`, and every
//! operation is total, so a whole column of states can go through the same instructions.

mod build;
mod bundles;
mod intervals;
mod logic;
mod merge;
mod node;
mod program;
mod reconvergence;
mod registers;
mod scalar;
mod schedule;
mod tables;
mod tabulation;
#[cfg(test)]
mod tests;
mod vectorized;
mod waves;

pub use build::{Builder, Features, Listing};
pub use intervals::{AbstractInterpreter, Split};
pub use node::{Effect, FALSE, Loop, Node, Op, Phi, Range, TRUE, ValueId};
pub use program::{Bytes, Program, Registers};
pub use tables::MAX_FUSED;
