//! The protocol's positions, which count UTF-16 units, and its addresses.

use gen_lsp_types::{Position, Range};
use url::Url;

use carom::diagnostic::Span;

fn position(text: &str, offset: usize) -> Position {
    let before = &text[..offset];
    let line = &before[before.rfind('\n').map_or(0, |newline| newline + 1)..];
    Position { line: before.matches('\n').count() as u32, character: line.encode_utf16().count() as u32 }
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

/// The path of a `file:` address. Any other address is its own name.
pub fn path_of(address: &str) -> String {
    let file = Url::parse(address).ok().filter(|url| url.scheme() == "file");
    file.and_then(|url| url.to_file_path().ok())
        .map_or_else(|| address.into(), |path| path.display().to_string())
}

/// A shipped puzzle has none.
pub fn address_of(name: &str) -> Option<String> {
    Url::from_file_path(name).ok().map(String::from)
}
