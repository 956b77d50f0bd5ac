//! What the library promises. Each type wraps an inner one, which stays free to change.

mod analysis;
mod error;
mod graph;
mod level;
mod limit;
mod options;
mod puzzle;
mod state;
#[doc(hidden)]
pub mod unstable;

pub use analysis::{Analysis, Conclusion, DiscardedMove, EarliestLoss, HardestStart};
pub use error::Error;
pub use graph::Graph;
pub use level::{Level, Outcome, Solution};
pub use limit::Limit;
pub use options::Options;
pub use puzzle::Puzzle;
pub use state::{Move, State, Status};
