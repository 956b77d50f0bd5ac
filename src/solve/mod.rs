//! From a level to its answer.

mod report;

pub use report::{Options, Outcome, Progress, Report, Solution, Stats};
