//! Making levels: drawing them at random, climbing toward an aim, and shrinking a counterexample.
//!
//! Work is cut into numbered jobs. Each has its own random numbers and counts its effort in states,
//! and results are taken in order, so a seed gives the same levels whatever the machine and the threads.

mod aim;
mod climb;
mod crew;
mod draw;
mod edit;
mod format;
mod learn;
mod random;
mod recipe;
mod series;
mod shrink;
mod sketch;
mod stock;
mod workshop;

pub use aim::Wish;
pub use crew::{Crew, Ending};
pub use format::unread_numbers;
pub use recipe::Recipe;
pub use series::{Case, Nearest, Order, Selection};
pub use shrink::Disagreement;
