//! Sets that are copied as numbers are. A set of one word holds it, and any other lies in a stack until its scope ends.
//!
//! Cells and movers are bitsets that keep only the words between their first and last member, so that a small region of
//! a large board costs what a small board does. Anything else is a sorted list.

use std::ops::Range;

use super::state::Word;
use crate::rules::Sort;

#[inline]
pub fn is_bitset(sort: Sort) -> bool {
    matches!(sort, Sort::Cell(_) | Sort::Mover(_))
}

/// It never changes once it is made. As two words it is passed in registers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Set {
    /// Its one word, or else one more than where its words begin in the arena. Neither end word of a bitset is 0.
    data: u64,
    /// In the low half, the position of a bitset's first word. Above that, how many words it has in the arena.
    shape: u64,
}

const IS_LIST: u64 = 1 << 63;

impl From<Word> for Set {
    #[inline(always)]
    fn from(Word { at, bits }: Word) -> Self {
        Self { data: bits, shape: at as u64 }
    }
}

impl Set {
    /// The bitset of one member.
    #[inline(always)]
    pub fn only(member: i64) -> Self {
        Word::of(member).into()
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.data == 0
    }

    #[inline(always)]
    pub fn is_list(self) -> bool {
        self.shape & IS_LIST != 0
    }

    /// Unless it lies in the arena.
    #[inline(always)]
    pub fn as_word(self) -> Option<Word> {
        (self.shape >> 32 == 0).then_some(Word { at: self.shape as usize, bits: self.data })
    }

    /// The member of a bitset that has just one.
    #[inline(always)]
    pub fn sole(self) -> Option<i64> {
        self.as_word().filter(|word| word.bits & word.bits.wrapping_sub(1) == 0)?.cells().next()
    }

    /// The positions of a bitset's words.
    #[inline(always)]
    pub fn window(self) -> Range<usize> {
        let first = self.shape as u32 as usize;
        first..first + self.stored().max(usize::from(self.data != 0))
    }

    #[inline(always)]
    fn stored(self) -> usize {
        ((self.shape & !IS_LIST) >> 32) as usize
    }

    #[inline(always)]
    fn words<'a>(&'a self, arena: &'a [u64]) -> Words<'a> {
        let words = match self.stored() {
            0 => &std::slice::from_ref(&self.data)[..usize::from(self.data != 0)],
            count => &arena[self.data as usize - 1..][..count],
        };
        Words { first: self.shape as u32 as usize, words }
    }

    #[inline(always)]
    pub fn cursor(self) -> Cursor {
        let (base, is_list) = (64 * i64::from(self.shape as u32), self.is_list());
        match self.stored() {
            0 => Cursor { rest: 0..0, base, word: self.data, is_list },
            count => {
                let start = self.data as usize - 1;
                Cursor { rest: start..start + count, base: base - 64, word: 0, is_list }
            }
        }
    }
}

/// A bitset, to be read.
#[derive(Clone, Copy)]
pub struct Words<'a> {
    first: usize,
    words: &'a [u64],
}

impl Words<'_> {
    #[inline(always)]
    pub fn at(self, at: usize) -> u64 {
        self.words.get(at.wrapping_sub(self.first)).copied().unwrap_or(0)
    }

    /// The 64 bits from any position on.
    #[inline(always)]
    pub fn starting_at(self, bit: i64) -> u64 {
        let at = (bit >> 6) as usize;
        ((u128::from(self.at(at.wrapping_add(1))) << 64 | u128::from(self.at(at))) >> (bit & 63)) as u64
    }
}

/// Goes through a set's members in rising order, without borrowing the arena meanwhile.
pub struct Cursor {
    rest: Range<usize>,
    base: i64,
    word: u64,
    is_list: bool,
}

impl Cursor {
    #[inline(always)]
    pub fn next(&mut self, arena: &Arena) -> Option<i64> {
        while self.word == 0 {
            let word = arena.words[self.rest.next()?];
            if self.is_list {
                return Some(word as i64);
            }
            (self.word, self.base) = (word, self.base + 64);
        }
        let member = self.base + i64::from(self.word.trailing_zeros());
        self.word &= self.word - 1;
        Some(member)
    }
}

/// A bitset that takes members in any order. It is all zero outside its window.
#[derive(Clone, Default)]
pub struct Bitset {
    words: Vec<u64>,
    window: Range<usize>,
}

impl Bitset {
    #[inline]
    pub fn word(&self, at: usize) -> u64 {
        self.words.get(at).copied().unwrap_or(0)
    }

    #[inline]
    pub fn has(&self, member: i64) -> bool {
        self.word(member as usize / 64) >> (member & 63) & 1 == 1
    }

    #[inline]
    pub fn insert(&mut self, member: i64) {
        *self.word_mut(member as usize / 64) |= 1 << (member & 63);
    }

    #[inline]
    pub fn word_mut(&mut self, at: usize) -> &mut u64 {
        if at >= self.words.len() {
            self.words.resize(at + 1, 0);
        }
        let start = if self.window.is_empty() { at } else { self.window.start.min(at) };
        self.window = start..self.window.end.max(at + 1);
        &mut self.words[at]
    }

    /// The positions from the first word with a member to the last.
    #[inline]
    pub fn window(&mut self) -> Range<usize> {
        let Range { mut start, mut end } = self.window;
        while start < end && self.words[start] == 0 {
            start += 1;
        }
        while start < end && self.words[end - 1] == 0 {
            end -= 1;
        }
        self.window = if start < end { start..end } else { 0..0 };
        self.window.clone()
    }

    #[inline]
    pub fn clear(&mut self) {
        self.words[std::mem::take(&mut self.window)].fill(0);
    }
}

#[derive(Clone, Default)]
pub struct Arena {
    words: Vec<u64>,
    top: usize,
}

impl Arena {
    #[inline(always)]
    pub fn top(&self) -> usize {
        self.top
    }

    /// Frees the sets that have been made since the arena had this top.
    #[inline(always)]
    pub fn release(&mut self, top: usize) {
        self.top = top;
    }

    /// Takes so many words, which hold anything, and says where they begin.
    #[inline(always)]
    pub fn reserve(&mut self, count: usize) -> usize {
        self.top += count;
        if self.top > self.words.len() {
            self.grow();
        }
        self.top - count
    }

    #[cold]
    fn grow(&mut self) {
        self.words.resize(self.top + 256, 0);
    }

    /// Sets a word that has been reserved.
    #[inline(always)]
    pub fn write(&mut self, at: usize, word: u64) {
        self.words[at] = word;
    }

    /// The bitset whose words have been written from a place on.
    #[inline(always)]
    pub fn bitset_at(&self, start: usize, window: Range<usize>) -> Set {
        let (mut words, mut skipped) = (&self.words[start..][..window.len()], 0);
        while let [rest @ .., 0] = words {
            words = rest;
        }
        while let [0, rest @ ..] = words {
            (words, skipped) = (rest, skipped + 1);
        }
        let first = (window.start + skipped) as u64;
        match *words {
            [] => Set::default(),
            [only] => Set { data: only, shape: first },
            _ => Set { data: (start + skipped + 1) as u64, shape: (words.len() as u64) << 32 | first },
        }
    }

    /// The list of so many numbers that have been written from a place on.
    #[inline(always)]
    pub fn list_at(start: usize, count: usize) -> Set {
        if count == 0 {
            Set::default()
        } else {
            Set { data: start as u64 + 1, shape: IS_LIST | (count as u64) << 32 }
        }
    }

    #[inline(always)]
    pub fn word(&self, set: Set, at: usize) -> u64 {
        let at = at.wrapping_sub(set.shape as u32 as usize);
        match set.stored() {
            0 if at == 0 => set.data,
            count if at < count => self.words[set.data as usize - 1 + at],
            _ => 0,
        }
    }

    #[inline(always)]
    pub fn has(&self, set: Set, member: i64) -> bool {
        if set.is_list() {
            return self.numbers(set).binary_search(&member).is_ok();
        }
        self.word(set, member as usize / 64) >> (member & 63) & 1 == 1
    }

    #[inline]
    pub fn count(&self, set: Set) -> usize {
        match set.as_word() {
            Some(Word { bits, .. }) if bits & bits.wrapping_sub(1) == 0 => usize::from(bits != 0),
            _ if set.is_list() => set.stored(),
            _ => set.words(&self.words).words.iter().map(|word| word.count_ones() as usize).sum(),
        }
    }

    #[inline(always)]
    pub fn members(&self, set: Set) -> impl Iterator<Item = i64> {
        let mut cursor = set.cursor();
        std::iter::from_fn(move || cursor.next(self))
    }

    #[inline]
    pub fn last(&self, set: Set) -> Option<i64> {
        let &word = set.words(&self.words).words.last()?;
        Some(if set.is_list() {
            word as i64
        } else {
            64 * set.window().end as i64 - 1 - i64::from(word.leading_zeros())
        })
    }

    #[inline]
    pub fn numbers(&self, list: Set) -> &[i64] {
        bytemuck::cast_slice(&self.words[list.cursor().rest])
    }

    /// Of a list that nothing else has seen yet.
    #[inline]
    pub fn numbers_mut(&mut self, list: Set) -> &mut [i64] {
        bytemuck::cast_slice_mut(&mut self.words[list.cursor().rest])
    }

    /// A bitset, word by word, from some others.
    #[inline(always)]
    pub fn build<const N: usize>(
        &mut self,
        window: Range<usize>,
        sets: [Set; N],
        mut word: impl FnMut([Words; N], usize) -> u64,
    ) -> Set {
        let start = self.reserve(window.len());
        let (earlier, new) = self.words.split_at_mut(start);
        let mut read = [Words { first: 0, words: &[] }; N];
        for at in 0..N {
            read[at] = sets[at].words(earlier);
        }
        for (to, at) in new.iter_mut().zip(window.clone()) {
            *to = word(read, at);
        }
        self.bitset_at(start, window)
    }

    /// A bitset, word by word.
    #[inline(always)]
    pub fn bits(&mut self, window: Range<usize>, word: impl Fn(usize) -> u64) -> Set {
        match window.len() {
            1 => Word { at: window.start, bits: word(window.start) }.into(),
            _ => self.build(window, [], |[], at| word(at)),
        }
    }

    /// The members of a bitset that are in another, which is given word by word.
    #[inline(always)]
    pub fn masked(&mut self, set: Set, mask: impl Fn(usize) -> u64) -> Set {
        match set.as_word() {
            Some(Word { bits: 0, .. }) => set,
            Some(Word { at, bits }) => Word { at, bits: bits & mask(at) }.into(),
            None => self.build(set.window(), [set], |[own], at| own.at(at) & mask(at)),
        }
    }

    /// Takes a bitset's members, and leaves it empty.
    #[inline]
    pub fn drain(&mut self, from: &mut Bitset) -> Set {
        self.build(std::mem::take(&mut from.window), [], |[], at| std::mem::take(&mut from.words[at]))
    }

    /// Numbers as they come. It is a set only if they rise.
    #[inline]
    pub fn list(&mut self, numbers: impl IntoIterator<Item = i64>) -> Set {
        let start = self.top;
        numbers.into_iter().for_each(|number| self.push(number));
        Self::list_at(start, self.top - start)
    }

    #[inline(always)]
    fn push(&mut self, number: i64) {
        let at = self.reserve(1);
        self.words[at] = number as u64;
    }

    /// The set of some numbers in any order.
    pub fn sorted(&mut self, numbers: &mut [i64]) -> Set {
        numbers.sort_unstable();
        self.list(numbers.chunk_by(|a, b| a == b).map(|run| run[0]))
    }

    /// A set's members as a new list, to be put in another order.
    #[inline]
    pub fn listing(&mut self, set: Set) -> Set {
        let (start, mut cursor) = (self.top, set.cursor());
        while let Some(member) = cursor.next(self) {
            self.push(member);
        }
        Self::list_at(start, self.top - start)
    }

    /// A set of another arena.
    #[inline]
    pub fn copy(&mut self, set: Set, from: &Self) -> Set {
        if set.stored() == 0 {
            return set;
        }
        let start = self.reserve(set.stored());
        self.words[start..self.top].copy_from_slice(set.words(&from.words).words);
        Set { data: start as u64 + 1, ..set }
    }

    #[inline(always)]
    pub fn union(&mut self, a: Set, b: Set) -> Set {
        match (a.as_word(), b.as_word()) {
            _ if a.is_empty() => b,
            _ if b.is_empty() => a,
            (Some(a), Some(b)) if a.at == b.at => Word { bits: a.bits | b.bits, ..a }.into(),
            _ => self.long_union(a, b),
        }
    }

    fn long_union(&mut self, a: Set, b: Set) -> Set {
        if a.is_list() {
            return self.sorted(&mut [self.numbers(a), self.numbers(b)].concat());
        }
        let window = a.window().start.min(b.window().start)..a.window().end.max(b.window().end);
        self.build(window, [a, b], |[a, b], at| a.at(at) | b.at(at))
    }

    /// The members of one set that are in another, or those that are not.
    #[inline(always)]
    pub fn sift(&mut self, members: Set, other: Set, inside: bool) -> Set {
        let flip = u64::from(inside).wrapping_sub(1);
        match members.as_word() {
            Some(Word { at, bits }) => Word { at, bits: bits & (self.word(other, at) ^ flip) }.into(),
            None if other.is_empty() && inside => other,
            None if other.is_empty() => members,
            None => self.long_sift(members, other, flip),
        }
    }

    fn long_sift(&mut self, members: Set, other: Set, flip: u64) -> Set {
        if !members.is_list() {
            return self.build(members.window(), [members, other], |[a, b], at| a.at(at) & (b.at(at) ^ flip));
        }
        let (start, mut cursor) = (self.top, members.cursor());
        while let Some(member) = cursor.next(self) {
            if self.has(other, member) == (flip == 0) {
                self.push(member);
            }
        }
        Self::list_at(start, self.top - start)
    }
}
