//! Write a grid puzzle's rules in a short file and solve it optimally.
//!
//! A [`Puzzle`] is a checked rule file. It reads [`Level`]s, which can be solved, counted, replayed
//! and played move by move.
//!
//! ```
//! use carom::{Options, Outcome, Puzzle};
//!
//! let puzzle = Puzzle::parse(
//!     "tile floor '.'
//!      tile wall '#'
//!      tile exit 'E'
//!      mover skater 'S'
//!      move skate(d: direction) { slide skater toward d }
//!      stop at wall
//!      win when skater at exit
//!      minimize moves",
//! )?;
//! let level = puzzle.level("S..#\n....\n..E.")?;
//!
//! let Outcome::Solved(solution) = level.solve(&Options::new())? else { panic!("it has a solution") };
//! assert_eq!(solution.answer(), 2);
//! assert_eq!(solution.to_string(), "skate(right) skate(down)");
//! # Ok::<(), carom::Error>(())
//! ```
//!
//! [`Level::graph`] hands a level's whole state graph to [`petgraph`]. Only the methods that take
//! [`Options`] can be given a time limit; the others stop at a fixed amount of work for each move.
//!
//! The command line is behind the default feature `cli`. A library user can turn it off.

#![warn(missing_docs)]
// Until the program uses only the facade, the modules that it reaches are public.
#![allow(clippy::len_without_is_empty, clippy::should_implement_trait, clippy::new_without_default)]
// Some inner parts serve only the command line.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod analysis;
mod api;
mod bound;
#[doc(hidden)]
pub mod budget;
#[doc(hidden)]
pub mod check;
mod compile;
#[doc(hidden)]
pub mod diagnostic;
#[doc(hidden)]
pub mod files;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod generate;
#[doc(hidden)]
pub mod graph;
#[doc(hidden)]
pub mod host;
mod ir;
#[doc(hidden)]
pub mod level;
#[doc(hidden)]
pub mod render;
#[doc(hidden)]
pub mod replay;
#[doc(hidden)]
pub mod rules;
mod search;
#[doc(hidden)]
pub mod sim;
#[doc(hidden)]
pub mod solve;
#[doc(hidden)]
pub mod syntax;
#[cfg(test)]
mod testing;
#[doc(hidden)]
pub mod world;

pub use api::{Error, Graph, Level, Limit, Move, Options, Outcome, Puzzle, Solution, State, Status};
pub use diagnostic::{Diagnostic, Severity};
pub use petgraph;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct ReadmeExamples;
