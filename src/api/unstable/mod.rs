//! The services that are not yet promised. Anything here may change in any release.
//!
//! Most are hidden methods of [`Puzzle`](crate::Puzzle) and [`Level`](crate::Level), and this module names
//! what they take and give. An item leaves it once two fronts use it.

mod batch;
mod collection;
mod options;
mod replay;
mod search;
mod services;
mod space;

pub use batch::each_in_order;
pub use collection::{Entries, Entry};
pub use replay::{Detail, Replayed, Transcript};
pub use search::{Count, Quote, Report, Search, Solutions, Unsolvability};
pub use space::StateSpace;

pub use crate::budget::{Ceiling, Halt, Limit as Exceeded};
pub use crate::compile::{LineCost, Pass, Tier};
pub use crate::diagnostic::{Source, Span};
pub use crate::files::{is_path, shipped};
pub use crate::render::{Export, Notation, PageRequest, Unfinished, Unwritten, WebPage};
pub use crate::solve::{Progress, Stats};
pub use crate::suite::{Test, TestResult, Verdict};
pub use crate::syntax::format;

/// Queries about a rule file that is being written.
pub mod editor {
    pub use crate::editor::*;
}

/// A game with undo and hints.
pub mod game {
    pub use crate::game::*;
    pub use crate::rules::Offset;
}

/// Making levels, and shrinking one on which something goes wrong.
pub mod generate {
    pub use crate::generate::*;
}

/// What a program needs to read files and to account for its memory.
pub mod host {
    pub use crate::budget::Gauge;
    #[cfg(all(feature = "web", target_family = "wasm"))]
    pub use crate::host::tell;
    pub use crate::host::{Files, STACK, address_space, default_memory};
}

/// Wording and laying out text as the services do.
pub mod text {
    pub use crate::diagnostic::{abridged, nearest, printable, printable_json};
    pub use crate::level::counted;
    pub use crate::render::{Block, Paper, Remedy, Stroke, grouped, many, meaning, unexplored, wrap};
}
