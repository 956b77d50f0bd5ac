//! The levels of a whole text, found only as they are asked for.

use std::sync::Arc;

use super::alphabet::Alphabet;
use super::lines::{Line, is_space, range_in};
use super::{Draft, Reader, notes};
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::rules::{InputItem, Rules};

self_cell::self_cell!(
    struct Reading {
        owner: (Arc<Rules>, Span),
        #[covariant]
        dependent: Reader,
    }
);

/// Gives at least one draft: if the text has no level, one that says so. After the last it lets go of the text.
pub struct Drafts {
    reading: Option<Reading>,
    /// About lines that were passed over. They are known after the last draft.
    pub warnings: Vec<Diagnostic>,
}

impl Drafts {
    pub fn new(rules: &Arc<Rules>, text: &Arc<Source>) -> Self {
        let text = Span::whole(&unquoted(rules, text).unwrap_or_else(|| Arc::clone(text)));
        let reading = Reading::new((Arc::clone(rules), text), |(rules, text)| Reader::new(rules, text));
        Self { reading: Some(reading), warnings: Vec::new() }
    }
}

impl Iterator for Drafts {
    type Item = Draft;

    fn next(&mut self) -> Option<Draft> {
        let draft = self.reading.as_mut()?.with_dependent_mut(|_, reader| reader.next());
        if let Some(reading) = self.reading.take_if(|_| draft.is_none()) {
            self.warnings.clone_from(&reading.borrow_dependent().warnings);
        }
        draft
    }
}

/// A text with spaces in place of the `>` that a mail reply puts before each line. Nothing if it has none.
fn unquoted(rules: &Rules, source: &Source) -> Option<Arc<Source>> {
    let (text, input) = (&source.text, &rules.input);
    memchr::memchr(b'>', text.as_bytes())?;
    let alphabet = Alphabet::of_all_letterings(rules, &Alphabet::new(rules));
    let has_wording = |item: &InputItem| {
        matches!(item, InputItem::Sentence(_)) || matches!(item, InputItem::List(list) if list.is_sentence)
    };
    if alphabet.has('>')
        || input.ignore.iter().any(|mark| mark.starts_with('>'))
        || input.layout().items().any(has_wording)
    {
        return None;
    }
    let (mut plain, mut follows_quote) = (None, false);
    let mut lines = std::iter::successors(Line::at(text, 0), |line| Line::at(text, line.next)).peekable();
    while let Some(line) = lines.next() {
        let is_quoted = |line: &Line| line.content().starts_with('>');
        let is_alone =
            !std::mem::replace(&mut follows_quote, is_quoted(&line)) && !lines.peek().is_some_and(is_quoted);
        if is_quoted(&line) && !(is_alone && notes::is_answer(&alphabet, line.content())) {
            let rest = line.text.trim_start_matches(|letter| letter == '>' || is_space(letter));
            let marks = line.start..range_in(text, rest).start;
            let spaces = text[marks.clone()].replace('>', " ");
            plain.get_or_insert_with(|| text.clone()).replace_range(marks, &spaces);
        }
    }
    plain.map(|plain| Source::new(&source.name, plain))
}
