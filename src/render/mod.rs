//! Pictures of positions and solutions, as text, SVG and HTML. They come from the simulator's events and the looks alone.

mod board;
#[cfg(feature = "cli")]
mod export;
#[cfg(feature = "cli")]
mod findings;
mod looks;
#[cfg(feature = "cli")]
mod narrate;
#[cfg(feature = "cli")]
mod network;
#[cfg(feature = "cli")]
mod page;
mod plot;
mod story;
#[cfg(feature = "cli")]
mod svg;
mod text;
mod trail;

#[cfg(feature = "cli")]
pub use board::{Scene, Window};
#[cfg(feature = "cli")]
pub use export::{Export, Notation, Unwritten};
#[cfg(feature = "cli")]
pub use findings::{Spare, finding_lines};
#[cfg(feature = "cli")]
pub use narrate::{cite, global, narrate};
#[cfg(feature = "cli")]
pub use page::{MAX_MOVES, Page, Studied};
pub use story::story;
#[cfg(feature = "cli")]
pub use svg::{MAX_CELLS, picture};
#[cfg(feature = "cli")]
pub use text::{Block, Stroke, wrap};
#[cfg(feature = "cli")]
pub use trail::Trails;

/// What pictures are drawn on.
#[derive(Clone, Copy, Debug)]
pub struct Paper {
    /// In columns of a terminal.
    pub width: usize,
    pub colour: bool,
}
