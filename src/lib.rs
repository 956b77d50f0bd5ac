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
// Some inner parts serve only the command line.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

#[cfg(feature = "cli")]
mod analysis;
mod api;
mod bound;
mod budget;
mod check;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod compile;
mod diagnostic;
mod files;
#[cfg(feature = "cli")]
mod generate;
mod graph;
mod host;
mod ir;
mod level;
#[cfg(feature = "cli")]
mod lsp;
mod render;
mod replay;
mod rules;
mod search;
mod sim;
mod solve;
mod syntax;
#[cfg(test)]
mod testing;
mod world;

pub use api::{Error, Graph, Level, Limit, Move, Options, Outcome, Puzzle, Solution, State, Status};
pub use diagnostic::{Diagnostic, Severity};
pub use petgraph;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct ReadmeExamples;
