//! Sets in a stack of words, so that one is copied as a number is and freed with its scope.
//!
//! Cells and movers are bitsets that keep only the words between their first and last member, so that a small region of
//! a large board costs what a small board does. Anything else is a sorted list.

use std::ops::Range;

use super::state::Word;

/// It never changes once it is made.
#[derive(Clone, Copy, Debug, Default)]
pub struct Set {
    at: u32,
    len: u32,
    /// The position of a bitset's first word. Neither end word is 0.
    first: u32,
    is_list: bool,
}

impl Set {
    #[inline]
    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    #[inline]
    pub fn is_list(self) -> bool {
        self.is_list
    }

    /// The positions of a bitset's words.
    #[inline]
    pub fn window(self) -> Range<usize> {
        self.first as usize..(self.first + self.len) as usize
    }

    #[inline]
    fn place(self) -> Range<usize> {
        self.at as usize..(self.at + self.len) as usize
    }

    #[inline]
    pub fn cursor(self) -> Cursor {
        Cursor { rest: self, base: 64 * i64::from(self.first) - 64, word: 0 }
    }
}

/// Goes through a set's members in rising order, without borrowing the arena meanwhile.
pub struct Cursor {
    rest: Set,
    base: i64,
    word: u64,
}

impl Cursor {
    #[inline(always)]
    pub fn next(&mut self, arena: &Arena) -> Option<i64> {
        while self.word == 0 {
            self.rest.len = self.rest.len.checked_sub(1)?;
            let word = arena.words[self.rest.at as usize];
            self.rest.at += 1;
            if self.rest.is_list {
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
}

impl Arena {
    #[inline]
    pub fn top(&self) -> usize {
        self.words.len()
    }

    /// Frees the sets that have been made since the arena had this top.
    #[inline]
    pub fn release(&mut self, top: usize) {
        self.words.truncate(top);
    }

    #[inline]
    pub fn words(&self, set: Set) -> &[u64] {
        &self.words[set.place()]
    }

    #[inline(always)]
    pub fn word(&self, set: Set, at: usize) -> u64 {
        let at = at.wrapping_sub(set.first as usize);
        if at < set.len as usize { self.words[set.at as usize + at] } else { 0 }
    }

    /// The 64 bits from any position on.
    #[inline(always)]
    pub fn word_from(&self, set: Set, bit: i64) -> u64 {
        let (at, shift) = ((bit >> 6) as usize, bit & 63);
        ((u128::from(self.word(set, at.wrapping_add(1))) << 64 | u128::from(self.word(set, at))) >> shift)
            as u64
    }

    #[inline]
    pub fn has(&self, set: Set, member: i64) -> bool {
        if set.is_list {
            return self.numbers(set).binary_search(&member).is_ok();
        }
        self.word(set, member as usize / 64) >> (member & 63) & 1 == 1
    }

    #[inline]
    pub fn count(&self, set: Set) -> usize {
        if set.is_list {
            set.len as usize
        } else {
            self.words(set).iter().map(|word| word.count_ones() as usize).sum()
        }
    }

    #[inline]
    pub fn members(&self, set: Set) -> impl Iterator<Item = i64> {
        let mut cursor = set.cursor();
        std::iter::from_fn(move || cursor.next(self))
    }

    /// The member of a bitset that has just one.
    #[inline]
    pub fn sole(&self, set: Set) -> Option<i64> {
        let word = (set.len == 1 && !set.is_list).then(|| self.words[set.at as usize])?;
        word.is_power_of_two().then(|| 64 * i64::from(set.first) + i64::from(word.trailing_zeros()))
    }

    #[inline]
    pub fn last(&self, set: Set) -> Option<i64> {
        let &word = self.words(set).last()?;
        Some(if set.is_list {
            word as i64
        } else {
            64 * set.window().end as i64 - 1 - i64::from(word.leading_zeros())
        })
    }

    #[inline]
    pub fn numbers(&self, list: Set) -> &[i64] {
        bytemuck::cast_slice(self.words(list))
    }

    /// Of a list that nothing else has seen yet.
    #[inline]
    pub fn numbers_mut(&mut self, list: Set) -> &mut [i64] {
        bytemuck::cast_slice_mut(&mut self.words[list.place()])
    }

    /// The bitset of one member.
    #[inline]
    pub fn only(&mut self, member: i64) -> Set {
        self.words.push(1 << (member & 63));
        Set { at: self.words.len() as u32 - 1, len: 1, first: (member as usize / 64) as u32, is_list: false }
    }

    /// A bitset, word by word.
    #[inline(always)]
    pub fn bits(&mut self, window: Range<usize>, word: impl Fn(&Self, usize) -> u64) -> Set {
        let set = Set {
            at: self.top() as u32,
            len: window.len() as u32,
            first: window.start as u32,
            is_list: false,
        };
        for at in window {
            self.words.push(word(self, at));
        }
        self.trimmed(set)
    }

    #[inline(always)]
    fn trimmed(&self, mut set: Set) -> Set {
        while set.len > 0 && self.words[set.place().end - 1] == 0 {
            set.len -= 1;
        }
        while set.len > 0 && self.words[set.at as usize] == 0 {
            (set.at, set.first, set.len) = (set.at + 1, set.first + 1, set.len - 1);
        }
        set
    }

    /// Takes a bitset's members, and leaves it empty.
    #[inline]
    pub fn drain(&mut self, from: &mut Bitset) -> Set {
        let (at, window) = (self.top() as u32, std::mem::take(&mut from.window));
        let set = Set { at, len: window.len() as u32, first: window.start as u32, is_list: false };
        self.words.extend(from.words[window].iter_mut().map(std::mem::take));
        self.trimmed(set)
    }

    /// Numbers as they come. It is a set only if they rise.
    #[inline]
    pub fn list(&mut self, numbers: impl IntoIterator<Item = i64>) -> Set {
        let at = self.top();
        self.words.extend(numbers.into_iter().map(|number| number as u64));
        Set { at: at as u32, len: (self.top() - at) as u32, first: 0, is_list: true }
    }

    /// The set of some numbers in any order.
    pub fn sorted(&mut self, numbers: &mut [i64]) -> Set {
        numbers.sort_unstable();
        self.list(numbers.chunk_by(|a, b| a == b).map(|run| run[0]))
    }

    /// A set's members as a new list, to be put in another order.
    #[inline]
    pub fn listing(&mut self, set: Set) -> Set {
        let (at, mut cursor) = (self.top(), set.cursor());
        while let Some(member) = cursor.next(self) {
            self.words.push(member as u64);
        }
        Set { at: at as u32, len: (self.top() - at) as u32, first: 0, is_list: true }
    }

    /// A set of another arena.
    #[inline]
    pub fn copy(&mut self, set: Set, from: &Self) -> Set {
        let at = self.top() as u32;
        self.words.extend(from.words(set).iter().copied());
        Set { at, ..set }
    }

    /// Starts on a subset, which is made in place: see [`Subset`].
    #[inline]
    pub fn subset(&mut self, of: Set) -> Subset {
        let at = self.top() as u32;
        of.place().for_each(|from| self.words.push(if of.is_list { 0 } else { self.words[from] }));
        Subset(Set { at, len: if of.is_list { 0 } else { of.len }, ..of })
    }

    #[inline]
    pub fn retain(&mut self, set: Set, test: impl Fn(i64) -> bool) -> Set {
        if !set.is_list {
            return self.bits(set.window(), |arena, at| {
                let members = Word { at, bits: arena.word(set, at) }.cells();
                members.fold(0, |kept, member| kept | u64::from(test(member)) << (member & 63))
            });
        }
        let (mut kept, mut cursor) = (self.subset(set), set.cursor());
        while let Some(member) = cursor.next(self) {
            kept.decide(self, member, test(member));
        }
        kept.finish(self)
    }

    #[inline]
    pub fn union(&mut self, a: Set, b: Set) -> Set {
        if a.is_empty() || b.is_empty() {
            return if a.is_empty() { b } else { a };
        } else if a.is_list {
            return self.sorted(&mut [self.numbers(a), self.numbers(b)].concat());
        }
        let window = a.window().start.min(b.window().start)..a.window().end.max(b.window().end);
        self.bits(window, |arena, at| arena.word(a, at) | arena.word(b, at))
    }

    /// The members of one set that are in another, or those that are not.
    #[inline]
    pub fn sift(&mut self, members: Set, other: Set, inside: bool) -> Set {
        if members.is_empty() || other.is_empty() {
            return if inside { Set::default() } else { members };
        } else if !members.is_list {
            let flip = u64::from(inside).wrapping_sub(1);
            return self.bits(members.window(), |arena, at| {
                arena.word(members, at) & (arena.word(other, at) ^ flip)
            });
        }
        let (mut kept, mut cursor) = (self.subset(members), members.cursor());
        while let Some(member) = cursor.next(self) {
            kept.decide(self, member, self.has(other, member) == inside);
        }
        kept.finish(self)
    }
}

/// A subset under construction. It is told of each member of the whole, in rising order.
pub struct Subset(Set);

impl Subset {
    #[inline(always)]
    pub fn decide(&mut self, arena: &mut Arena, member: i64, is_kept: bool) {
        let Self(set) = self;
        if set.is_list {
            arena.words[set.place().end] = member as u64;
            set.len += u32::from(is_kept);
        } else {
            let at = set.at as usize + member as usize / 64 - set.first as usize;
            arena.words[at] ^= u64::from(!is_kept) << (member & 63);
        }
    }

    /// Takes some members of a bitset out.
    #[inline]
    pub fn strike(&mut self, arena: &mut Arena, members: Word) {
        arena.words[self.0.at as usize + members.at - self.0.first as usize] &= !members.bits;
    }

    #[inline]
    pub fn finish(self, arena: &Arena) -> Set {
        if self.0.is_list { self.0 } else { arena.trimmed(self.0) }
    }
}
