//! Reading single values: numbers, words, sentences and pairs of coordinates.

use std::num::IntErrorKind;
use std::ops::Range;

use itertools::Itertools;

use super::lines::{Line, is_space, range_in, words};
use super::{Locate, Parts, Placed, Reader, counted, json};
use crate::diagnostic::Diagnostic;
use crate::rules::{Datum, InputItem, Notation, NumberId, Phrase, Places};
use crate::world::MAX_MOVERS;

/// Each value of a sentence: what it is for, and its text.
type Said<'t> = Vec<(usize, &'t str)>;

impl Reader<'_> {
    pub(super) fn numbers(
        &mut self,
        ids: &[NumberId],
        item: &InputItem,
        parts: &mut Parts,
    ) -> Result<(), Diagnostic> {
        self.refuse_other_array(ids, item, parts)?;
        for &id in ids {
            let datum = &self.rules.input.numbers[id];
            let (value, at) = self.value(item, datum, parts).map_err(|error| match error.help {
                Some(_) => error,
                None => error.with_help(self.wanted(ids)),
            })?;
            (parts.numbers[id], parts.written[id]) = (value, Some(at));
        }
        Ok(())
    }

    /// Beside JSON, an array stands for some numbers only if it has just as many. Any other is a later value.
    fn refuse_other_array(
        &mut self,
        ids: &[NumberId],
        item: &InputItem,
        parts: &Parts,
    ) -> Result<(), Diagnostic> {
        let input = &self.rules.input;
        let Some(&first) = ids.first().filter(|_| input.formats.json || parts.has_json) else {
            return Ok(());
        };
        self.skip_to_value(item, &input.numbers[first], parts)?;
        let array = self.line().and_then(|line| json::array_at(self.text, line.content_range().start).ok());
        let fits = |members: Vec<json::Value>| {
            members.len() == ids.len() && members.iter().all(|each| each.members().is_none())
        };
        array.filter(|array| !array.members().is_some_and(fits)).map_or(Ok(()), |array| {
            Err(missing(&input.numbers[first])
                .with_label(&self.span.at(array.range()), "this is an array")
                .with_help(self.wanted(ids)))
        })
    }

    fn wanted(&self, ids: &[NumberId]) -> String {
        let data = || ids.iter().map(|&id| &self.rules.input.numbers[id]);
        let noun = if data().all(|datum| datum.notation == Notation::Number) { "number" } else { "value" };
        let names = data().map(|datum| &datum.name).join(" ");
        format!("This puzzle's levels have {} here: {names}.", counted(ids.len(), noun))
    }

    /// For a level that could not be read: whether a row of digits was taken for the last of its numbers.
    pub(super) fn short_header(&self, parts: &Parts) -> Option<Diagnostic> {
        let pairs = self.layout.items().tuple_windows();
        pairs.filter(|(_, next)| next.drawing().is_some()).find_map(|(item, _)| {
            let InputItem::Numbers(ids) = item else { return None };
            let &[.., before, last] = &ids[..] else { return None };
            let (before, row) = (parts.written[before].clone()?, parts.written[last].clone()?);
            let (digits, line) = (&self.text[row.clone()], Line::at(self.text, row.start)?);
            let is_row = self.text[before.end..row.start].contains(['\n', '\r'])
                && line.text.chars().all(|letter| self.alphabet.has(letter) || is_space(letter))
                && (line.text.len() > 1 || digits == "0");
            let name = &self.rules.input.numbers[last].name;
            is_row.then(|| {
                Diagnostic::error("missing-number", format!("The number `{name}` is missing."))
                    .with_label(&self.span.at(before.end..before.end), "it should follow this")
                    .with_label(&self.span.at(line.range()), "this looks like a row")
                    .with_help(self.wanted(ids))
            })
        })
    }

    /// The next value, on this line or a later one.
    pub(super) fn value(
        &mut self,
        item: &InputItem,
        datum: &Datum,
        parts: &mut Parts,
    ) -> Result<(i64, Range<usize>), Diagnostic> {
        loop {
            self.skip_to_value(item, datum, parts)?;
            let Some(line) = self.line() else {
                return Err(missing(datum)
                    .with_label(&self.span.at(self.read_to..self.read_to), "the text ends here"));
            };
            let Some((word, at)) = words(self.text, line.range()).next() else {
                self.at = line.next;
                continue;
            };
            let quoted = word.starts_with('"').then(|| json::string_at(self.text, at.start)).flatten();
            let (word, at) = quoted.as_ref().map_or((word, at), |(word, at)| (word, at.clone()));
            // The lines of a list are often numbered as `1.` or `1:`.
            let is_label = datum.notation == Notation::Number && at.end < line.range().end;
            let word = word.strip_suffix(['.', ':']).filter(|_| is_label).unwrap_or(word);
            let value = self.meaning(word, at.clone(), datum, parts)?;
            self.pass(at.end);
            return Ok((value, at));
        }
    }

    /// Goes on after a value, to the next line if nothing else is on this one.
    pub(super) fn pass(&mut self, end: usize) {
        (self.at, self.read_to) = (end, end);
        if let Some(rest) = self.line().filter(|rest| words(self.text, rest.range()).next().is_none()) {
            self.at = rest.next;
        }
    }

    /// Passes the gap before a value, and its label. Beside JSON any label will do, but not that of another value.
    pub(super) fn skip_to_value(
        &mut self,
        item: &InputItem,
        datum: &Datum,
        parts: &Parts,
    ) -> Result<(), Diagnostic> {
        let (input, start) = (&self.rules.input, self.at);
        let is_loose = input.formats.json || parts.has_json;
        self.skip_gap(item);
        // A labelled value may have passed for a title.
        let passed = (is_loose && start < self.at)
            .then(|| self.lines_from(start).take_while(|line| line.start < self.at));
        let mut lines =
            passed.into_iter().flatten().filter(|&line| !self.is_comment(line)).chain(self.line());
        let Some((name, value)) = lines.find_map(|line| json::labelled(line.text)) else { return Ok(()) };
        let is_named = |datum: &Datum| datum.name.eq_ignore_ascii_case(name);
        if !is_named(datum) && input.numbers.iter().chain(&input.lists).any(is_named) {
            return Err(missing(datum)
                .with_label(&self.span.at(range_in(self.text, name)), "this is another value")
                .with_help("Give the values in the order in which the puzzle reads them."));
        } else if is_loose || is_named(datum) || value.starts_with(['[', '"']) {
            self.at = range_in(self.text, value).start;
        }
        Ok(())
    }

    /// The number that a word of the text stands for.
    pub(super) fn meaning(
        &self,
        word: &str,
        at: Range<usize>,
        datum: &Datum,
        parts: &mut Parts,
    ) -> Result<i64, Diagnostic> {
        let refuse = |label: &str| missing(datum).with_label(&self.span.at(at.clone()), label);
        match datum.notation {
            Notation::Number => word.parse().map_err(|error: std::num::ParseIntError| match error.kind() {
                IntErrorKind::PosOverflow | IntErrorKind::NegOverflow => refuse("this is too large to be it"),
                _ => refuse("this is no whole number"),
            }),
            Notation::Digits(most) => (word.parse().ok())
                .filter(|_| word.len() <= most && word.bytes().all(|byte| byte.is_ascii_digit()))
                .ok_or_else(|| refuse(&format!("this is not {}", counted(most, "digit")))),
            Notation::Word => Ok(parts.words.insert_full(word.into()).0 as i64),
            Notation::Member(id) => {
                let members = &self.rules.enums[id].members;
                let exact = members.iter().position(|member| member == word);
                let found =
                    exact.or_else(|| members.iter().position(|member| member.eq_ignore_ascii_case(word)));
                let help = || format!("Write one of these: {}.", members.join(", "));
                found.map(|at| at as i64).ok_or_else(|| refuse("this is no such word").with_help(help()))
            }
        }
    }

    pub(super) fn sentence(
        &mut self,
        phrases: &[Phrase],
        item: &InputItem,
        parts: &mut Parts,
    ) -> Result<(), Diagnostic> {
        self.skip_gap(item);
        let data = &self.rules.input.numbers;
        for (id, word) in self.said(phrases, data)? {
            let at = range_in(self.text, word);
            parts.numbers[id] = self.meaning(word, at.clone(), &data[id], parts)?;
            parts.written[id] = Some(at);
        }
        Ok(())
    }

    /// Whether a line has the wording of a sentence about numbers.
    pub(super) fn says(&self, line: Line, phrases: &[Phrase]) -> bool {
        matched(line.text, phrases, &self.rules.input.numbers).is_ok_and(|(_, rest)| rest.is_empty())
    }

    pub(super) fn places(
        &mut self,
        places: &Places,
        item: &InputItem,
        parts: &mut Parts,
    ) -> Result<(), Diagnostic> {
        let count = self.length(&places.count, "place", parts)?;
        let order = if places.cols_first { ["column", "row"] } else { ["row", "column"] };
        for index in 1..=count {
            let mut read = |part| {
                let datum =
                    Datum { name: format!("for the {part} of place {index}"), notation: Notation::Number };
                self.value(item, &datum, parts).map_err(|error| {
                    let (count, [first, second]) = (counted(count, "place"), order);
                    error.with_help(format!("The list has {count}, each a {first} and a {second}."))
                })
            };
            let ((first, from), (second, to)) = (read(order[0])?, read(order[1])?);
            let pair = if places.cols_first { [second, first] } else { [first, second] };
            let [row, col] = pair.map(|number| number.saturating_sub(places.origin));
            parts.places.push(Placed {
                piece: places.what,
                row,
                col,
                origin: places.origin,
                at: from.start..to.end,
            });
        }
        if count == 0 {
            self.skip_empty_array();
        }
        Ok(())
    }

    /// How many things a list has.
    pub(super) fn length(
        &self,
        count: &crate::rules::Expr,
        noun: &str,
        parts: &Parts,
    ) -> Result<usize, Diagnostic> {
        let length = self.evaluate(count, parts)?;
        usize::try_from(length).ok().filter(|&length| length <= MAX_MOVERS).ok_or_else(|| {
            let header = self.span.at(self.header_of(&[count], parts).unwrap_or(self.read_to..self.read_to));
            Diagnostic::error("board-size", format!("A list can't have {length} {noun}s."))
                .with_label(&header, "the length of the list")
                .with_help(format!("A list has from 0 to {MAX_MOVERS} {noun}s."))
        })
    }
}

impl<'a> Reader<'a> {
    /// Takes a line that has the wording of a sentence, and gives the text of each of its values.
    pub(super) fn said(&mut self, phrases: &[Phrase], data: &[Datum]) -> Result<Said<'a>, Diagnostic> {
        let (at, label) = match self.line().map(|line| (line, matched(line.text, phrases, data))) {
            None => (self.read_to..self.read_to, "the text ends here"),
            Some((line, Ok((values, rest))))
                if rest.is_empty() || super::notes::is_comment(&self.alphabet, rest) =>
            {
                (self.at, self.read_to) = (line.next, line.range().end);
                return Ok(values);
            }
            Some((_, Ok((_, rest)))) => (range_in(self.text, rest), "this is left over"),
            Some((_, Err(rest))) => (range_in(self.text, rest), "it differs from here on"),
        };
        let pattern: String = (phrases.iter())
            .map(|phrase| match phrase {
                Phrase::Wording(wording) => wording.clone(),
                Phrase::Value(id) => format!("{{{}}}", data[*id].name),
            })
            .collect();
        Err(Diagnostic::error("wrong-wording", format!("A line like `{pattern}` should stand here."))
            .with_label(&self.span.at(at), label)
            .with_help("Spaces and capitals may differ, and a value stands for each name in braces."))
    }
}

fn missing(Datum { name, notation }: &Datum) -> Diagnostic {
    let noun = if matches!(notation, Notation::Word | Notation::Member(_)) { "word" } else { "number" };
    let name = if name.contains(' ') { name.clone() } else { format!("`{name}`") };
    Diagnostic::error("missing-number", format!("The {noun} {name} is missing."))
}

/// The values of a sentence that a line starts with, and the rest of the line. Or else the text from where it differs.
pub(super) fn matched<'t>(
    line: &'t str,
    phrases: &[Phrase],
    data: &[Datum],
) -> Result<(Said<'t>, &'t str), &'t str> {
    let (mut rest, mut values) = (line.trim_start_matches(is_space), Vec::new());
    for (index, phrase) in phrases.iter().enumerate() {
        match phrase {
            Phrase::Wording(wording) => {
                for wanted in wording.chars().filter(|&letter| !is_space(letter)) {
                    let after = rest.strip_prefix(|letter: char| letter.eq_ignore_ascii_case(&wanted));
                    rest = after.ok_or(rest)?.trim_start_matches(is_space);
                }
            }
            Phrase::Value(id) => {
                let next = match phrases.get(index + 1) {
                    Some(Phrase::Wording(wording)) => wording.chars().find(|&letter| !is_space(letter)),
                    _ => None,
                };
                let length = value_length(rest, data[*id].notation, next);
                values.push((*id, Some(&rest[..length]).filter(|_| length > 0).ok_or(rest)?));
                rest = rest[length..].trim_start_matches(is_space);
            }
        }
    }
    Ok((values, rest))
}

/// How much of a text is a value, given the character that should follow it.
fn value_length(text: &str, notation: Notation, next: Option<char>) -> usize {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let end = match notation {
        Notation::Number => {
            let sign = usize::from(text.starts_with(['-', '+']));
            return Some(digits(&text[sign..])).filter(|&count| count > 0).map_or(0, |count| sign + count);
        }
        Notation::Digits(most) => return digits(text).min(most),
        Notation::Member(_) => text.find(|letter: char| !letter.is_alphabetic() && letter != '_'),
        Notation::Word => {
            text.find(|letter: char| is_space(letter) || (Some(letter) == next && !letter.is_alphanumeric()))
        }
    };
    end.unwrap_or(text.len())
}
