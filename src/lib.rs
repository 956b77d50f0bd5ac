//! Write a grid puzzle's rules in a short file and solve it optimally.
//!
//! A [`Puzzle`] is a checked rule file. It reads [`Level`]s, which can be solved, counted, analysed,
//! replayed and played move by move.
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
//! [`Level::analyze`] studies a level's whole state graph, and [`Level::graph`] hands it to [`petgraph`].
//! Only the methods that take [`Options`] can be given a time limit; the others stop at a fixed amount of
//! work for each move.
//!
//! The command line is behind the default feature `cli`. Without it, the library also builds for
//! `wasm32-unknown-unknown`.

mod analysis;
#[warn(missing_docs)]
mod api;
mod budget;
mod check;
mod compile;
#[warn(missing_docs)]
mod diagnostic;
mod edges;
mod editor;
mod files;
mod game;
mod generate;
mod graph;
mod heuristic;
mod host;
mod ir;
mod level;
mod render;
mod replay;
mod rules;
mod search;
mod sim;
mod simd;
mod solve;
mod suite;
mod syntax;
#[cfg(test)]
mod testing;
#[cfg(all(feature = "web", target_family = "wasm"))]
mod web;
mod world;

#[doc(hidden)]
pub use api::unstable;
pub use api::{Analysis, Conclusion, DiscardedMove, EarliestLoss, HardestStart};
pub use api::{Error, Graph, Level, Limit, Move, Options, Outcome, Puzzle, Solution, State, Status};
pub use diagnostic::{Diagnostic, Severity};
pub use petgraph;
pub use render::{Ablation, Answer};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct ReadmeExamples;
