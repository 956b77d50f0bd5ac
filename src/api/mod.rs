//! What the library promises. Each type wraps an inner one, which stays free to change.

mod error;
mod graph;
mod level;
mod limit;
mod options;
mod puzzle;
mod state;

pub use error::Error;
pub use graph::Graph;
pub use level::{Level, Outcome, Solution};
pub use limit::Limit;
pub use options::Options;
pub use puzzle::Puzzle;
pub use state::{Move, State, Status};
