//! Bitsets that keep only the words between their first and last member, so that a small region of a large board
//! costs what a small board does.

use std::ops::Range;

use smallvec::SmallVec;

#[derive(Debug, Default)]
pub struct Bits {
    /// The position of the first word. Neither end word is 0.
    first: usize,
    words: SmallVec<[u64; 4]>,
}

impl Clone for Bits {
    #[inline]
    fn clone(&self) -> Self {
        let words = match self.words[..] {
            [a] => SmallVec::from_buf_and_len([a, 0, 0, 0], 1),
            [a, b] => SmallVec::from_buf_and_len([a, b, 0, 0], 2),
            _ => SmallVec::from_slice(&self.words),
        };
        Self { first: self.first, words }
    }
}

impl Bits {
    #[inline]
    pub fn of_words(window: Range<usize>, word: impl Fn(usize) -> u64) -> Self {
        let Some(first) = window.clone().find(|&at| word(at) != 0) else { return Self::default() };
        let last = (first..window.end).rfind(|&at| word(at) != 0).unwrap_or(first);
        Self { first, words: (first..last + 1).map(word).collect() }
    }

    #[inline]
    pub fn only(member: i64) -> Self {
        Self {
            first: member as usize / 64,
            words: SmallVec::from_buf_and_len([1 << (member & 63), 0, 0, 0], 1),
        }
    }

    #[inline]
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    #[inline]
    pub fn retain(&mut self, mut test: impl FnMut(i64) -> bool) {
        for (at, word) in (self.first as i64..).zip(&mut self.words) {
            let mut left = *word;
            while left != 0 {
                *word ^=
                    u64::from(!test(64 * at + i64::from(left.trailing_zeros()))) << left.trailing_zeros();
                left &= left - 1;
            }
        }
        self.keep(|_| u64::MAX);
    }

    pub fn of_slice(words: &[u64]) -> Self {
        // Runs are tested with no branch, since most of a large board's words are empty.
        let is_used = |run: &[u64]| run.iter().fold(0, |any, word| any | word) != 0;
        let start = 16 * words.chunks(16).position(is_used).unwrap_or(words.len());
        let end = 16 * words.chunks(16).rposition(is_used).map_or(0, |last| last + 1);
        Self::of_words(start..end.min(words.len()), |at| words[at])
    }

    #[inline]
    pub fn window(&self) -> Range<usize> {
        self.first..self.first + self.words.len()
    }

    #[inline]
    pub fn word(&self, at: usize) -> u64 {
        self.words.get(at.wrapping_sub(self.first)).copied().unwrap_or(0)
    }

    /// The 64 bits from any position on.
    #[inline]
    pub fn word_from(&self, bit: i64) -> u64 {
        let (at, shift) = ((bit >> 6) as usize, bit & 63);
        ((u128::from(self.word(at.wrapping_add(1))) << 64 | u128::from(self.word(at))) >> shift) as u64
    }

    #[inline]
    pub fn has(&self, member: i64) -> bool {
        self.word(member as usize / 64) >> (member & 63) & 1 == 1
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    #[inline]
    pub fn last(&self) -> Option<i64> {
        self.words.last().map(|word| 64 * self.window().end as i64 - 1 - i64::from(word.leading_zeros()))
    }

    #[inline]
    pub fn insert(&mut self, member: i64) {
        self.add_word(member as usize / 64, 1 << (member & 63));
    }

    #[inline]
    pub fn add_word(&mut self, at: usize, bits: u64) {
        if bits == 0 {
            return;
        }
        if let Some(word) = self.words.get_mut(at.wrapping_sub(self.first)) {
            *word |= bits;
        } else if self.words.is_empty() {
            *self = Self { first: at, words: SmallVec::from_buf_and_len([bits, 0, 0, 0], 1) };
        } else {
            self.widen(at);
            self.words[at - self.first] = bits;
        }
    }

    #[inline]
    fn widen(&mut self, to: usize) {
        let (old, before) = (self.words.len(), self.first.saturating_sub(to));
        self.first -= before;
        self.words.resize((old + before).max(to + 1 - self.first), 0);
        self.words[..old + before].rotate_right(before);
    }

    #[inline]
    pub fn unite(&mut self, other: &Self) {
        for (at, &word) in (other.first..).zip(&other.words) {
            self.add_word(at, word);
        }
    }

    /// Keeps the bits that are also in a word that `mask` gives for their position.
    #[inline]
    pub fn keep(&mut self, mask: impl Fn(usize) -> u64) {
        (self.first..).zip(&mut self.words).for_each(|(at, word)| *word &= mask(at));
        let end = self.words.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1);
        let start = self.words[..end].iter().position(|&word| word != 0).unwrap_or(0);
        if start > 0 {
            self.words.copy_within(start..end, 0);
        }
        self.words.truncate(end - start);
        self.first += start;
    }

    #[inline]
    pub fn iter(&self) -> Members<'_> {
        Members { base: 64 * self.first as i64 - 64, word: 0, rest: self.words.iter() }
    }
}

pub struct Members<'a> {
    base: i64,
    word: u64,
    rest: std::slice::Iter<'a, u64>,
}

impl Iterator for Members<'_> {
    type Item = i64;

    #[inline]
    fn next(&mut self) -> Option<i64> {
        while self.word == 0 {
            (self.word, self.base) = (*self.rest.next()?, self.base + 64);
        }
        let member = self.base + i64::from(self.word.trailing_zeros());
        self.word &= self.word - 1;
        Some(member)
    }
}

impl FromIterator<i64> for Bits {
    #[inline]
    fn from_iter<I: IntoIterator<Item = i64>>(members: I) -> Self {
        let mut bits = Self::default();
        members.into_iter().for_each(|member| bits.insert(member));
        bits
    }
}
