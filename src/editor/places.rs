//! Places in a text as editors and browsers count them: from 0, and in UTF-16 units.

use serde::{Deserialize, Serialize};

use crate::diagnostic::Span;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Position {
    pub line: u32,
    pub character: u32,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Range {
    pub start: Position,
    pub end: Position,
}

#[derive(Serialize)]
pub struct Location {
    /// `None` for the document itself.
    pub file: Option<String>,
    pub range: Range,
}

fn position(text: &str, offset: usize) -> Position {
    let before = &text[..offset];
    let line = &before[before.rfind('\n').map_or(0, |newline| newline + 1)..];
    Position {
        line: memchr::memchr_iter(b'\n', before.as_bytes()).count() as u32,
        character: line.encode_utf16().count() as u32,
    }
}

pub fn range(span: &Span) -> Range {
    let text = &span.source.text;
    Range { start: position(text, span.range.start), end: position(text, span.range.end) }
}

/// A position past the end of its line, or of the text, is that end.
pub fn offset(text: &str, position: Position) -> usize {
    let (line, mut units) = (position.line as usize, position.character as usize);
    let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    let before = text[start..].chars().take_while(|&letter| {
        let fits = letter != '\n' && letter != '\r' && letter.len_utf16() <= units;
        units = units.saturating_sub(letter.len_utf16());
        fits
    });
    start + before.map(char::len_utf8).sum::<usize>()
}
