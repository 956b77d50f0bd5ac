//! Making levels: drawing them at random, climbing toward an objective, and shrinking a counterexample.
//!
//! Work is cut into numbered jobs. Each has its own random numbers and counts its effort in states,
//! and results are taken in order, so a seed gives the same levels whatever the machine and the threads.

mod climb;
mod distribution;
mod draw;
mod edit;
mod editable;
mod format;
mod generator;
mod jobs;
mod learn;
mod lists;
mod objective;
mod random;
mod series;
mod shrink;
mod stock;

pub use distribution::Distribution;
pub use jobs::Ending;
pub use objective::Spec;
pub use series::{Case, Nearest, Selection, Series};
pub use shrink::Counterexample;
