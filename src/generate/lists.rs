//! Drawing and editing the lists and the words of a level.

use std::ops::RangeInclusive;

use itertools::Itertools;

use super::Distribution;
use super::editable::EditableLevel;
use super::learn::span;
use super::random::Random;
use crate::rules::{ExprKind, Hint, InputItem, List, ListId, Notation, NumberId};

/// No longer list is drawn, whatever its count says.
const MAX_LENGTH: i64 = 1_000_000;
/// Stands in for sample words.
const PLAIN_WORD: &str = "abc";

/// What a list's values are drawn from, and how many there are unless the input says.
#[derive(Clone)]
pub struct ListShape {
    values: RangeInclusive<i64>,
    length: RangeInclusive<i64>,
}

impl EditableLevel {
    pub(super) fn length_of(&self, list: &List) -> usize {
        list.ids().map(|id| self.lists[id].len()).min().unwrap_or(0)
    }

    pub(super) fn remove_record(&mut self, list: &List, at: usize) {
        list.ids().for_each(|id| _ = self.lists[id].remove(at));
        self.recount(list);
    }

    /// If a list's length is a number of the level, makes that true.
    fn recount(&mut self, list: &List) {
        if let Some(ExprKind::Number(id)) = list.count.as_ref().map(|count| &count.kind) {
            self.numbers[*id] = self.length_of(list) as i64;
        }
    }
}

impl Distribution {
    pub(super) fn list_items(&self) -> impl Iterator<Item = &List> {
        self.rules
            .input
            .layout()
            .items()
            .filter_map(|item| if let InputItem::List(list) = item { Some(list) } else { None })
    }

    pub(super) fn is_word(&self, id: NumberId) -> bool {
        self.rules.input.numbers[id].notation == Notation::Word
    }

    /// All that a notation can write, where that is a better guess than the samples.
    fn every_value(&self, notation: Notation) -> Option<RangeInclusive<i64>> {
        match notation {
            Notation::Number => None,
            Notation::Digits(count) => Some(0..=10_i64.pow(count as u32) - 1),
            Notation::Word => Some(0..=i64::MAX),
            Notation::Member(id) => Some(0..=self.rules.enums[id].members.len() as i64 - 1),
        }
    }

    /// With `closely`, the samples override the hints.
    pub(super) fn shape_values(&mut self, closely: bool) {
        let input = &self.rules.input;
        for (id, datum) in input.numbers.iter().enumerate() {
            let is_known = datum.notation != Notation::Word && (closely || self.is_hinted(id));
            if let Some(all) = self.every_value(datum.notation).filter(|_| !is_known) {
                self.numbers[id] = all;
            }
            if !self.is_size(id) && !self.format.is_written(id) {
                // Only another layout reads it.
                self.numbers[id] = 0..=0;
            }
        }
        let shape = |id: ListId| {
            let hinted = self.rules.notes.hints.iter().rev().find_map(|hint| match hint {
                Hint::Values(about, range) if *about == id => Some(range.clone()),
                _ => None,
            });
            let seen = self.samples.iter().flat_map(|sample| sample.lists[id].iter().copied());
            let seen = seen.clone().next().map(|_| span(seen));
            let values = seen
                .clone()
                .filter(|_| closely)
                .or(hinted)
                .or(self.every_value(input.lists[id].notation))
                .or(seen);
            let (least, most) =
                span(self.samples.iter().map(|sample| sample.lists[id].len() as i64)).into_inner();
            ListShape {
                values: values.unwrap_or(0..=4),
                length: if closely { least..=most } else { 1..=most.max(8) },
            }
        };
        self.lists = (0..input.lists.len()).map(shape).collect();
    }

    /// A word with the letters and the length of some sample's. Most differ from an earlier one in one letter.
    fn new_word(&self, editable: &mut EditableLevel, random: &mut Random) -> i64 {
        let seen = || {
            self.samples
                .iter()
                .flat_map(|sample| sample.words.iter().map(String::as_str))
                .filter(|word| !word.is_empty())
        };
        let models: Vec<_> = if seen().next().is_some() { seen().collect() } else { vec![PLAIN_WORD] };
        let letters: Vec<_> = models.iter().flat_map(|word| word.chars()).unique().collect();
        let earlier = random.pick(&editable.words).map(String::as_str);
        let mut word: Vec<_> =
            earlier.unwrap_or_else(|| models[random.below(models.len())]).chars().collect();
        let only = (earlier.is_some() && !random.one_in(4)).then(|| random.below(word.len()));
        for (_, letter) in word.iter_mut().enumerate().filter(|(at, _)| only.is_none_or(|only| only == *at)) {
            *letter = letters[random.below(letters.len())];
        }
        let word = String::from_iter(word);
        let known = editable.words.iter().position(|each| *each == word);
        editable.words.extend(known.is_none().then_some(word));
        known.unwrap_or(editable.words.len() - 1) as i64
    }

    fn new_value(&self, id: ListId, editable: &mut EditableLevel, random: &mut Random) -> i64 {
        match self.rules.input.lists[id].notation {
            Notation::Word if !editable.words.is_empty() && random.one_in(4) => {
                random.below(editable.words.len()) as i64
            }
            Notation::Word => self.new_word(editable, random),
            _ => random.within(self.lists[id].values.clone()),
        }
    }

    fn resize_list(&self, list: &List, length: i64, editable: &mut EditableLevel, random: &mut Random) {
        let length = length.clamp(0, MAX_LENGTH) as usize;
        for id in list.ids() {
            editable.lists[id].truncate(length);
            while editable.lists[id].len() < length {
                let value = self.new_value(id, editable, random);
                editable.lists[id].push(value);
            }
        }
    }

    fn stated_length(&self, list: &List, editable: &EditableLevel) -> Option<i64> {
        self.evaluate(list.count.as_ref()?, &editable.numbers)
    }

    fn shape_of(&self, list: &List) -> &ListShape {
        &self.lists[list.ids().next().expect("a record has a value")]
    }

    pub(super) fn draw_lists(&self, editable: &mut EditableLevel, random: &mut Random) {
        for id in (0..editable.numbers.len()).filter(|&id| self.is_word(id)) {
            editable.numbers[id] = self.new_word(editable, random);
        }
        for list in self.list_items() {
            let length = self
                .stated_length(list, editable)
                .unwrap_or_else(|| random.within(self.shape_of(list).length.clone()));
            self.resize_list(list, length, editable, random);
        }
    }

    /// The level with each list as long as its numbers say. Nothing if they all are.
    pub(super) fn with_fitted_lists(
        &self,
        editable: &EditableLevel,
        random: &mut Random,
    ) -> Option<EditableLevel> {
        let mut fitted = None;
        for list in self.list_items() {
            if let Some(length) =
                self.stated_length(list, editable).filter(|&length| length != editable.length_of(list) as i64)
            {
                self.resize_list(list, length, fitted.get_or_insert_with(|| editable.clone()), random);
            }
        }
        fitted
    }

    /// Changes a word or one value of a list, or makes a list one longer or shorter.
    pub(super) fn edit_lists(&self, editable: &mut EditableLevel, random: &mut Random) -> Option<()> {
        let (lists, words) = (
            self.list_items().collect_vec(),
            (0..editable.numbers.len()).filter(|&id| self.is_word(id)).collect_vec(),
        );
        if lists.is_empty() || (!words.is_empty() && random.one_in(4)) {
            let id = *random.pick(&words)?;
            editable.numbers[id] = if random.one_in(2) {
                random.below(editable.words.len()) as i64
            } else {
                self.new_word(editable, random)
            };
            return Some(());
        }
        let list = *random.pick(&lists)?;
        let (length, allowed) = (editable.length_of(list) as i64, &self.shape_of(list).length);
        let may_have = |length: i64| length >= 0 && (list.count.is_some() || allowed.contains(&length));
        match random.below(4) {
            0 if may_have(length + 1) => {
                self.resize_list(list, length + 1, editable, random);
                editable.recount(list);
            }
            1 if may_have(length - 1) => editable.remove_record(list, random.below(length as usize)),
            _ => {
                let id = *random.pick(&list.ids().collect_vec()).filter(|_| length > 0)?;
                editable.lists[id][random.below(length as usize)] = self.new_value(id, editable, random);
            }
        }
        Some(())
    }
}
