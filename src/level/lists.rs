//! Reading lists: records on one line, on a line each, or in a JSON array.

use std::ops::Range;

use super::lines::{Line, range_in, words};
use super::outline::Following;
use super::values::matched;
use super::{Locate, Parts, Reader, counted, json};
use crate::diagnostic::Diagnostic;
use crate::rules::{InputItem, List};

impl Reader<'_> {
    pub(super) fn list(
        &mut self,
        list: &List,
        item: &InputItem,
        following: Following,
        parts: &mut Parts,
    ) -> Result<(), Diagnostic> {
        let count = list.count.as_ref().map(|count| self.length(count, "value", parts)).transpose()?;
        if count == Some(0) {
            self.skip_empty_array();
            return Ok(());
        }
        let (data, first) = (&self.rules.input.lists, list.ids().next().expect("a record has a value"));
        self.skip_to_value(item, &data[first], parts)?;
        let start = self.at;
        match (self.json_records(list), count) {
            (Some(array), _) => self.json_list(list, array, parts)?,
            (None, Some(count)) if !list.is_sentence && !list.by_line => {
                for id in (0..count).flat_map(|_| list.ids()) {
                    let (value, _) = self.value(item, &data[id], parts)?;
                    parts.lists[id].push(value);
                }
            }
            (None, _) if list.by_line => self.lines_of_records(list, item, count, following, parts)?,
            (None, _) => self.line_of_records(list, parts)?,
        }
        let found = parts.lists[first].len();
        let message = match count {
            Some(count) if count != found => {
                format!("The list has {}, but should have {count}.", counted(found, "value"))
            }
            None if self.at == start => format!("The list `{}` is missing.", data[first].name),
            _ => return Ok(()),
        };
        let error = Diagnostic::error("list-length", message)
            .with_label(&self.span.at(start.min(self.read_to)..self.read_to), "the list");
        Err(match list.count.as_ref().and_then(|count| self.header_of(&[count], parts)) {
            Some(header) => error.with_label(&self.span.at(header), "its length"),
            None => error.with_help("An empty list is written `[]`."),
        })
    }

    /// The array that stands here, unless it is only the first of some lines of records.
    fn json_records(&self, list: &List) -> Option<Range<usize>> {
        let array = json::array_at(self.text, self.line()?.content_range().start).ok()?;
        let members = array.members()?;
        let is_record = list.by_line && members.first().is_some_and(|first| first.members().is_none());
        let is_whole = list.ids().count() == 1 && !list.is_sentence;
        (members.is_empty() || (!list.is_sentence && (is_whole || !is_record))).then(|| array.range())
    }

    fn json_list(&mut self, list: &List, array: Range<usize>, parts: &mut Parts) -> Result<(), Diagnostic> {
        let (members, width) =
            (json::Value::at(self.text, array.clone()).members().unwrap_or_default(), list.ids().count());
        let is_flat = members.iter().all(|member| member.members().is_none());
        let records = match is_flat {
            true => members.chunks(width).map(<[_]>::to_vec).collect(),
            false => {
                Vec::from_iter(members.iter().map(|member| member.members().unwrap_or_else(|| vec![*member])))
            }
        };
        parts.has_json = true;
        self.pass(array.end);
        for record in records {
            let whole =
                record.first().zip(record.last()).map(|(first, last)| first.range().start..last.range().end);
            let values: Vec<_> = record.iter().map(|value| (value.word(), value.range())).collect();
            self.record(list, &values, whole.unwrap_or(array.clone()), parts)?;
        }
        Ok(())
    }

    /// Adds the words of one record to their lists.
    fn record(
        &self,
        list: &List,
        values: &[(impl AsRef<str>, Range<usize>)],
        whole: Range<usize>,
        parts: &mut Parts,
    ) -> Result<(), Diagnostic> {
        let data = &self.rules.input.lists;
        if values.len() != list.ids().count() {
            let names: Vec<_> = list.ids().map(|id| data[id].name.as_str()).collect();
            let message =
                format!("This has {}, but should have {}.", counted(values.len(), "value"), names.len());
            return Err(Diagnostic::error("list-length", message)
                .with_label(&self.span.at(whole), "this part of the list")
                .with_help(format!("Each part of the list is: {}.", names.join(" "))));
        }
        for (id, (word, at)) in list.ids().zip(values) {
            let value = self.meaning(word.as_ref(), at.clone(), &data[id], parts)?;
            parts.lists[id].push(value);
        }
        Ok(())
    }

    fn line_of_records(&mut self, list: &List, parts: &mut Parts) -> Result<(), Diagnostic> {
        let Some(line) = self.line() else { return Ok(()) };
        let (mut rest, data) = (line.content(), &self.rules.input.lists);
        while list.is_sentence && !rest.is_empty() {
            let Ok((values, after)) = matched(rest, &list.record, data) else {
                self.at = range_in(self.text, rest).start;
                return self.said(&list.record, data).map(drop);
            };
            self.sentence_record(list, &values, parts)?;
            rest = after.trim_start_matches([',', ';', ' ']);
        }
        let values: Vec<_> = words(self.text, range_in(self.text, rest)).collect();
        for record in values.chunks(list.ids().count()) {
            self.record(list, record, record[0].1.start..record[record.len() - 1].1.end, parts)?;
        }
        (self.at, self.read_to) = (line.next, line.range().end);
        Ok(())
    }

    fn sentence_record(
        &self,
        list: &List,
        values: &[(usize, &str)],
        parts: &mut Parts,
    ) -> Result<(), Diagnostic> {
        let values: Vec<_> = values.iter().map(|&(_, word)| (word, range_in(self.text, word))).collect();
        self.record(list, &values, self.at..self.at, parts)
    }

    /// Without a count they end at a blank line, or at another sort of line if more of the level is to come.
    fn lines_of_records(
        &mut self,
        list: &List,
        item: &InputItem,
        count: Option<usize>,
        following: Following,
        parts: &mut Parts,
    ) -> Result<(), Diagnostic> {
        let (data, text) = (&self.rules.input.lists, self.text);
        let fits = |line: Line| match list.is_sentence {
            true => matched(line.text, &list.record, data).is_ok_and(|(_, rest)| rest.is_empty()),
            false => words(text, line.range()).count() == list.ids().count(),
        };
        for _ in 0..count.unwrap_or(usize::MAX) {
            if count.is_some() {
                self.skip_gap(item);
            }
            while let Some(comment) =
                self.line().filter(|&line| self.is_comment(line) && !self.may_be_value(line, item))
            {
                self.at = comment.next;
            }
            let Some(line) = self.line().filter(|&line| !line.is_blank() && !self.ends_input(line)) else {
                break;
            };
            if count.is_none() && !fits(line) && (following.same_level || self.is_note(line, item, None)) {
                break;
            } else if list.is_sentence {
                let values = self.said(&list.record, data)?;
                self.sentence_record(list, &values, parts)?;
            } else {
                self.record(list, &Vec::from_iter(words(text, line.range())), line.content_range(), parts)?;
                (self.at, self.read_to) = (line.next, line.range().end);
            }
        }
        Ok(())
    }

    /// A list that is known to be empty may still be written.
    pub(super) fn skip_empty_array(&mut self) {
        let Some(line) = self.lines_from(self.at).find(|line| !line.is_blank()) else { return };
        let value = json::unlabelled(line.text);
        if value.starts_with("[]") {
            self.pass(range_in(self.text, value).start + 2);
        }
    }
}
