//! The meaning of the language for the fast executors, written once against the interfaces of [`backend`].
//!
//! This is tagless-final style (Carette, Kiselyov and Shan, 2009): a backend whose values are numbers runs the rules,
//! and one whose values are unknown compiles them. So nothing here looks at a value. It asks the backend to `branch`.
//! When a move ends, its backend is *dead* and does nothing more, so no function returns an error.
//!
//! The simulator shares none of this. It is the independent reference.

mod backend;
mod expr;
mod motion;
mod moves;
mod step;
mod stmt;

pub use backend::*;
pub use expr::Expressions;
pub use motion::Motions;
pub use moves::Moves;
pub use step::Steps;
pub use stmt::Statements;
