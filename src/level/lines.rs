//! Lines and words, however an editor has ended or spaced them.

use std::ops::Range;

use crate::rules::Glyph;

#[derive(Clone, Copy)]
pub struct Line<'a> {
    /// Without trailing spaces.
    pub text: &'a str,
    pub start: usize,
    /// In bytes, trailing spaces included.
    pub full_length: usize,
    /// Where the next line starts.
    pub next: usize,
}

impl<'a> Line<'a> {
    /// The rest of the line at an offset. It may end in LF, CR LF, CR, or CR CR LF from a double conversion.
    pub fn at(text: &'a str, start: usize) -> Option<Self> {
        Self::ending_after(text, start, start)
    }

    /// The same, where the line is known to reach some way.
    pub fn ending_after(text: &'a str, start: usize, reached: usize) -> Option<Self> {
        let rest = text.get(start..).filter(|rest| !rest.is_empty())?;
        let length = memchr::memchr2(b'\n', b'\r', &text.as_bytes()[reached..])
            .map_or(rest.len(), |at| reached - start + at);
        let ending = ["\r\r\n", "\r\n", "\n", "\r"].into_iter().find(|end| rest[length..].starts_with(end));
        let next = start + length + ending.map_or(0, str::len);
        // Files that were joined keep their byte-order marks, and DOS ends one with Ctrl-Z.
        let line = rest[..length].trim_start_matches('\u{feff}');
        let text = line.trim_end_matches(|letter| is_space(letter) || matches!(letter, '\u{1a}' | '\u{c}'));
        Some(Self { text, start: start + length - line.len(), full_length: line.len(), next })
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    /// Without the indent.
    pub fn content(&self) -> &'a str {
        self.text.trim_start_matches(is_space)
    }

    pub fn content_range(&self) -> Range<usize> {
        self.range().end - self.content().len()..self.range().end
    }

    pub fn is_blank(&self) -> bool {
        self.text.is_empty()
    }
}

pub fn is_space(letter: char) -> bool {
    matches!(letter, ' ' | '\t') || (!letter.is_ascii() && (letter.is_whitespace() || is_invisible(letter)))
}

/// Marks of no width, which come with pasted text and emoji.
pub fn is_invisible(letter: char) -> bool {
    matches!(letter, '\u{200b}' | '\u{feff}' | '\u{fe0e}' | '\u{fe0f}')
}

/// Where a text that is part of another stands in it.
pub fn range_in(whole: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}

/// How many spaces a text starts with.
pub fn indent(text: &str) -> usize {
    text.chars().take_while(|&letter| is_space(letter)).count()
}

/// A range without its first characters.
pub fn skip_chars(text: &str, range: &Range<usize>, count: usize) -> Range<usize> {
    text[range.clone()].char_indices().nth(count).map_or(range.end, |(at, _)| range.start + at)..range.end
}

/// The words in part of a text. Spaces part them, and so do the commas and brackets of a pasted list.
pub fn words(text: &str, range: Range<usize>) -> impl Iterator<Item = (&str, Range<usize>)> {
    // A row of a matrix may end in a semicolon.
    let line = &text[range];
    let line = line.strip_suffix(';').filter(|row| row.ends_with(|last| !is_space(last))).unwrap_or(line);
    let words = line.split(|letter| is_space(letter) || matches!(letter, ',' | '[' | ']' | '(' | ')'));
    words.filter(|word| !word.is_empty()).map(|word| (word, range_in(text, word)))
}

/// What a word stands for on a board of numbers.
pub fn glyph_of_word(word: &str) -> Option<Glyph> {
    word.parse().map(Glyph::Number).or_else(|_| word.parse().map(Glyph::Char)).ok()
}
