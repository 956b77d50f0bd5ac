//! Telling titles and comments from rows. A mistyped row must never pass for a title.

use super::alphabet::Alphabet;
use super::lines::is_space;

const LONGEST_TITLE: usize = 80;
const LONGEST_WORD: usize = 20;

/// Whether a line starts as comments do, with a mark that no row could start with.
pub fn is_comment(alphabet: &Alphabet, line: &str) -> bool {
    [(";", ';'), ("//", '/'), ("```", '`')]
        .iter()
        .any(|&(mark, first)| line.starts_with(mark) && !alphabet.has(first))
        || is_answer(alphabet, line)
        || is_bare_label(alphabet, line)
}

/// `>> 7` or `답 7`: an arrow, or a word that is too short to pass for prose, and then a number.
pub fn is_answer(alphabet: &Alphabet, line: &str) -> bool {
    let is_mark = |letter: char| {
        !alphabet.has(letter)
            && (matches!(letter, '=' | '>' | '-' | '→' | '⇒') || !letter.is_ascii() && letter.is_alphabetic())
    };
    if !line.starts_with(is_mark) {
        return false;
    }
    let rest = line.trim_start_matches(is_mark);
    let mark = &line[..line.len() - rest.len()];
    !mark.ends_with('-')
        && rest.trim_start_matches(|letter| is_space(letter) || letter == ':').parse::<i64>().is_ok()
}

/// `grid =`, with its value on the next line.
fn is_bare_label(alphabet: &Alphabet, line: &str) -> bool {
    line.strip_suffix('=').is_some_and(|name| !alphabet.has('=') && is_name(name.trim_end_matches(is_space)))
}

pub fn is_name(word: &str) -> bool {
    word.starts_with(char::is_alphabetic)
        && word.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
}

/// Whether a line is drawn across the page, with a mark that is no glyph.
pub fn is_rule(alphabet: &Alphabet, line: &str) -> bool {
    let is_of = |mark| {
        line.chars().all(|letter| letter == mark || is_space(letter)) && line.matches(mark).count() >= 3
    };
    line.chars().next().is_some_and(|mark| "-=*_~#+—─".contains(mark) && !alphabet.has(mark) && is_of(mark))
}

/// Whether a line reads as words. `beside` holds the widths of the rows that it could belong with.
pub fn is_prose(alphabet: &Alphabet, line: &str, beside: impl Fn() -> [Option<usize>; 2]) -> bool {
    let line = &line[..line.floor_char_boundary(200)];
    let is_foreign = |letter: char| !is_space(letter) && !alphabet.has(letter);
    if !line.chars().any(char::is_alphabetic) {
        return false;
    }
    let mut words = line.split(is_space).filter(|word| !word.is_empty());
    let first = words.next().unwrap_or_default();
    let (width, is_alone) = (first.chars().count(), words.next().is_none());
    let fits_as_row = beside().contains(&Some(width))
        && (is_alone || (width > 2 && !first.chars().any(is_foreign) && !is_capitalised(first)));
    if fits_as_row || (width > LONGEST_WORD && first.is_ascii() && !first.contains(':')) {
        return false;
    }
    if !line.chars().any(is_foreign) {
        // Where letters are glyphs, only the spaces between longer words give a title away.
        return !is_alone && !alphabet.has_space && width > 2 && is_capitalised(first);
    }
    if is_alone {
        let mut foreign: Vec<_> =
            first.chars().filter(|&each| each.is_alphabetic() && is_foreign(each)).collect();
        foreign.sort_unstable();
        foreign.dedup();
        let word = first
            .trim_start_matches(['\'', '"'])
            .split(|letter: char| !letter.is_alphabetic())
            .next()
            .unwrap_or_default();
        let is_varied = word.chars().collect::<std::collections::BTreeSet<_>>().len() >= 4;
        let letters = first.chars().filter(|letter| letter.is_alphanumeric()).count();
        return field(first).is_some()
            || (is_varied && is_capitalised(word))
            || (2 * letters >= width && foreign.len() >= if first.is_ascii() { 3 } else { 2 });
    }
    line.split(|letter: char| !letter.is_alphabetic()).any(|word| {
        let is_varied = word.chars().any(|letter| !word.starts_with(letter));
        is_varied
            && word.chars().count() >= if word.is_ascii() { 3 } else { 2 }
            && (is_capitalised(word) || word.chars().any(is_foreign) || first == "#")
    })
}

fn is_capitalised(word: &str) -> bool {
    word.starts_with(char::is_uppercase) && word.chars().skip(1).all(char::is_lowercase)
}

/// The two parts of a line such as `Author: someone`.
pub fn field(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.split_once(':')?;
    (!name.is_empty() && name.chars().all(|letter| letter.is_alphabetic() || letter == '-'))
        .then(|| (name, value.trim_matches(is_space)))
}

fn bare(line: &str) -> &str {
    let words = line
        .trim_start_matches([';', '/', '#', '%', '=', '`'])
        .trim_end_matches(['#', '='])
        .trim_matches(is_space);
    ['\'', '"'].iter().find_map(|&quote| words.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(words)
}

/// The title that a `Title:` line among some notes gives.
pub fn stated_title(notes: &[&str]) -> Option<String> {
    let mut fields = notes.iter().filter_map(|line| field(bare(line)));
    fields
        .find(|(name, value)| name.eq_ignore_ascii_case("title") && !value.is_empty())
        .map(|(_, value)| clipped(value))
}

/// The title in the paragraph above a board. A long one describes the whole file.
pub fn title_above(notes: &[&str]) -> Option<String> {
    stated_title(notes).or_else(|| {
        let lines = notes.iter().filter(|line| !line.starts_with("```")).map(|line| bare(line));
        let lines: Vec<_> = lines.filter(|line| !line.is_empty() && field(line).is_none()).collect();
        let title = lines.join(" ");
        ((1..=2).contains(&lines.len()) && title.chars().count() <= LONGEST_TITLE).then_some(title)
    })
}

fn clipped(title: &str) -> String {
    match title.char_indices().nth(LONGEST_TITLE) {
        Some((end, _)) => format!("{}…", &title[..end]),
        None => title.into(),
    }
}
