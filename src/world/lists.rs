//! The lists and words of a level's text.

use crate::rules::{Table, letter_value};

#[derive(Clone, Debug, Default)]
pub struct Lists {
    /// Indexed by [`ListId`](crate::rules::ListId).
    pub values: Vec<Vec<i64>>,
    /// Indexed by their values.
    pub words: Vec<String>,
    /// The tables that the rules work out.
    pub own: Vec<Vec<i64>>,
    lengths: Vec<i64>,
    word_starts: Vec<i64>,
    letters: Vec<i64>,
}

impl Lists {
    pub fn new(values: Vec<Vec<i64>>, words: Vec<String>) -> Self {
        if values.is_empty() && words.is_empty() {
            return Self::default();
        }
        let lengths = values.iter().map(Vec::len).chain([words.len()]).map(|length| length as i64).collect();
        let (mut word_starts, mut letters) = (vec![0], Vec::new());
        for word in &words {
            letters.extend(word.chars().map(letter_value));
            word_starts.push(letters.len() as i64);
        }
        Self { values, words, own: Vec::new(), lengths, word_starts, letters }
    }

    #[inline]
    pub fn table(&self, table: Table) -> &[i64] {
        match table {
            Table::List(id) => self.values.get(id).map_or(&[], Vec::as_slice),
            Table::Own(id) => self.own.get(id).map_or(&[], Vec::as_slice),
            Table::Lengths => &self.lengths,
            Table::WordStarts => &self.word_starts,
            Table::Letters => &self.letters,
        }
    }

    /// Roughly the memory that it takes.
    pub fn bytes(&self) -> usize {
        8 * self.values.iter().chain(&self.own).map(Vec::len).sum::<usize>()
            + 9 * self.letters.len()
            + 40 * self.words.len()
    }
}
