//! Boards and solutions in SVG.

mod artist;
mod drawings;
mod picture;
mod shapes;
mod trails;

pub use artist::{Artist, MAX_CELLS, Place};
pub use drawings::Pose;
pub use picture::picture;
pub use shapes::{Point, centre, middle, stretch};
pub use trails::{lasting_trails, trails};

use crate::diagnostic::printable;

/// The classes that boards use, in light and dark.
pub const STYLE: &str = include_str!("board.css");

/// A user's text as it may stand in XML or HTML, between tags or in a quoted attribute.
pub fn escaped(text: &str) -> String {
    let mut safe = String::new();
    for letter in printable(text).chars() {
        match letter {
            '&' => safe += "&amp;",
            '<' => safe += "&lt;",
            '>' => safe += "&gt;",
            '"' => safe += "&quot;",
            '\'' => safe += "&#39;",
            // XML has no way to write these two.
            '\u{fffe}' | '\u{ffff}' => safe.push(char::REPLACEMENT_CHARACTER),
            _ => safe.push(letter),
        }
    }
    safe
}
