//! Pictures of positions and solutions, as text, SVG and HTML. They come from the simulator's events and the looks alone.

mod board;
mod export;
mod findings;
mod looks;
mod narrate;
mod network;
mod page;
mod plot;
mod report;
mod story;
mod svg;
mod text;
mod trail;
mod words;

pub use board::{Scene, Window};
pub use export::{Export, Notation, Unwritten};
pub use findings::{Ablation, finding_lines};
pub use narrate::{cite, global, narrate};
pub use report::{PageRequest, WebPage};
pub use story::story;
pub use svg::{MAX_CELLS, picture};
pub use text::{Block, Stroke, wrap};
pub use trail::Trails;
pub use words::{Answer, Remedy, Unfinished, grouped, many, unexplored};

/// What pictures are drawn on.
#[derive(Clone, Copy, Debug)]
pub struct Paper {
    /// In columns of a terminal.
    pub width: usize,
    pub colour: bool,
}

impl Paper {
    /// Text from a user's file, in a style if the paper takes one.
    pub fn styled(self, text: &str, style: anstyle::Style) -> String {
        let style = if self.colour { style } else { anstyle::Style::new() };
        format!("{style}{}{style:#}", crate::diagnostic::printable(text))
    }
}
