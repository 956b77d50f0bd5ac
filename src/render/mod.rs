//! Pictures of positions and solutions, as text, SVG and HTML. They come from the simulator's events and the looks alone.

mod board;
mod export;
mod findings;
mod gesture;
mod looks;
mod narrate;
mod network;
mod page;
mod plot;
mod report;
mod stage;
mod story;
mod svg;
mod text;
mod trail;
mod words;

pub use board::{Scene, Window};
pub use export::{Export, Notation, Unwritten};
pub use findings::{Ablation, finding_lines, meaning};
pub use gesture::{Gesture, Stride, Subject, aim, tracks};
pub use looks::Appearance;
pub use narrate::{cite, narrate, remarks, shown};
pub use report::{PageRequest, WebPage};
pub use stage::{Frame, Stage, goal, in_words};
pub use story::story;
pub use svg::{Artist, MAX_CELLS, Point, Pose, centre, lasting_trails, picture};
pub use text::{Block, Stroke, wrap};
pub use trail::Trails;
pub use words::{Answer, Remedy, Unfinished, amount, grouped, many, unexplored};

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
