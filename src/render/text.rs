//! Rectangles of styled text.

use std::fmt::Write;

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use crate::diagnostic::printable;

/// Text in one style, on one line, that a terminal will show and not obey.
#[derive(Clone, Debug, PartialEq)]
pub struct Stroke {
    pub text: String,
    pub style: Style,
}

impl Stroke {
    pub fn new(text: &str, style: Style) -> Self {
        Self { text: printable(text).replace(['\n', '\t'], " "), style }
    }

    pub fn plain(text: &str) -> Self {
        Self::new(text, Style::new())
    }
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub lines: Vec<Vec<Stroke>>,
}

fn width(line: &[Stroke]) -> usize {
    line.iter().map(|stroke| stroke.text.width()).sum()
}

impl Block {
    pub fn width(&self) -> usize {
        self.lines.iter().map(|line| width(line)).max().unwrap_or(0)
    }

    /// Puts another block to the right, starting at a column.
    pub fn attach(&mut self, column: usize, other: Self) {
        self.lines.resize(self.lines.len().max(other.lines.len()), Vec::new());
        for (line, more) in self.lines.iter_mut().zip(other.lines) {
            line.push(Stroke::plain(&" ".repeat(column.saturating_sub(width(line)))));
            line.extend(more);
        }
    }

    /// Each line ends in a line feed.
    pub fn render(&self, colour: bool) -> String {
        let mut text = String::new();
        for line in &self.lines {
            let start = text.len();
            for run in line.chunk_by(|a, b| a.style == b.style) {
                let style = if colour { run[0].style } else { Style::new() };
                let words: String = run.iter().map(|stroke| stroke.text.as_str()).collect();
                write!(text, "{style}{words}{style:#}").expect("a string takes any text");
            }
            text.truncate(start + text[start..].trim_end().len());
            text.push('\n');
        }
        text
    }
}

/// The start of a text that fits a width, with an ellipsis if it is cut.
pub fn clip(text: &str, most: usize) -> String {
    if text.width() <= most {
        return text.into();
    }
    let end = text.char_indices().map(|(at, _)| at).take_while(|&at| text[..at].width() < most).last();
    format!("{}…", &text[..end.unwrap_or(0)])
}

/// Joins words into lines of at most a width, without breaking any.
pub fn wrap(words: &[String], separator: &str, most: usize) -> Vec<String> {
    let (mut lines, mut line, mut used) = (Vec::new(), String::new(), 0);
    for (index, word) in words.iter().enumerate() {
        if used > 0 && used + word.width() > most {
            lines.push(std::mem::take(&mut line).trim_end().into());
            used = 0;
        }
        let separator = if index + 1 < words.len() { separator } else { "" };
        line.extend([word, separator]);
        used += word.width() + separator.width();
    }
    lines.push(line);
    lines
}
