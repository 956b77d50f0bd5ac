//! Run-length encoding with groups that nest, as in `3(#2-)`. Boards and solutions are both saved so.

use std::ops::Range;

/// Each character, and where in the text it is written.
pub type Expanded = Vec<(char, Range<usize>)>;

#[derive(Debug, PartialEq, Eq)]
pub enum Unexpanded {
    /// A bracket has no partner, or a count repeats nothing.
    Malformed,
    TooLong,
}

/// Writes out every run of a text that starts at an offset, as at most so many characters.
pub fn expand(text: &str, offset: usize, most: usize) -> Result<Expanded, Unexpanded> {
    let (mut expanded, mut open, mut count) = (Expanded::new(), Vec::new(), None::<usize>);
    for (at, letter) in text.char_indices() {
        if let Some(digit) = letter.to_digit(10) {
            count = Some(count.unwrap_or(0).saturating_mul(10).saturating_add(digit as usize));
            continue;
        }
        let (from, times) = match (letter, count.take()) {
            ('(', times) => {
                open.push((expanded.len(), times.unwrap_or(1)));
                continue;
            }
            (')', None) => open.pop().ok_or(Unexpanded::Malformed)?,
            (')', Some(_)) => return Err(Unexpanded::Malformed),
            (_, times) => {
                expanded.push((letter, offset + at..offset + at + letter.len_utf8()));
                (expanded.len() - 1, times.unwrap_or(1))
            }
        };
        let length = expanded.len() - from;
        let end = length.saturating_mul(times).saturating_add(from);
        if end > most {
            return Err(Unexpanded::TooLong);
        } else if times == 0 {
            return Err(Unexpanded::Malformed);
        }
        while expanded.len() < end {
            expanded.extend_from_within(from..from + length);
        }
    }
    if open.is_empty() && count.is_none() { Ok(expanded) } else { Err(Unexpanded::Malformed) }
}
