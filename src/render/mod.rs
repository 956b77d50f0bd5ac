//! Pictures of positions and solutions, as text. They come from the simulator's events and the looks alone.

mod board;
mod looks;
#[cfg(feature = "cli")]
mod narrate;
mod story;
mod text;
mod trail;

#[cfg(feature = "cli")]
pub use board::{Scene, Window};
#[cfg(feature = "cli")]
pub use narrate::{cite, global, narrate};
pub use story::story;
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
