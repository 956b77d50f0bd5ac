//! The forms of a store. Each keeps a bit for a state, beside those of the states that differ from
//! it only in their lowest bits. A table holds just the groups in use; a bitmap holds them all.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::memory::prefetch;
use super::ranks::Ranks;
use crate::simd::BLOCK;

const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;

/// Mixes more words into a hash. Its high bits are the good ones.
#[inline(always)]
pub fn hash(so_far: u64, words: &[u64]) -> u64 {
    words.iter().fold(so_far, |hash, word| (hash ^ word ^ (hash ^ word) >> 29).wrapping_mul(GOLDEN))
}

pub trait SetRepr: Copy {
    fn width(self) -> usize;

    /// Starts fetching the memory for a key.
    fn prefetch(self, key: &[u64]);

    /// A quick look with no branch. It may miss a state that is there.
    fn surely_has(self, key: &[u64]) -> bool;

    /// For a block of one-word keys, 1 where [`surely_has`](Self::surely_has) is false. A form whose
    /// arithmetic has a vector form does that apart from the look-ups.
    #[inline(always)]
    fn may_lack(self, keys: &[u64; BLOCK]) -> [u64; BLOCK] {
        let mut lacks = [0; BLOCK];
        for at in 0..BLOCK {
            lacks[at] = u64::from(!self.surely_has(&keys[at..=at]));
        }
        lacks
    }

    /// Says whether the state is new, and counts any slot that it takes. `SHARED` says that other
    /// threads are adding too.
    fn insert<const SHARED: bool>(self, key: &[u64], slots: &mut usize) -> bool;
}

#[derive(Clone, Copy)]
pub struct Bitmap<'a>(pub &'a [AtomicU64]);

impl Bitmap<'_> {
    /// Adds a group of states, given its first key and a bit for each.
    pub fn add_group(self, first: u64, bits: u64) {
        let word = &self.0[(first >> 6) as usize];
        word.store(word.load(Relaxed) | bits << (first & 63), Relaxed);
    }
}

impl SetRepr for Bitmap<'_> {
    #[inline(always)]
    fn width(self) -> usize {
        1
    }

    #[inline(always)]
    fn prefetch(self, key: &[u64]) {
        prefetch(self.0, (key[0] >> 6) as usize);
    }

    #[inline(always)]
    fn surely_has(self, key: &[u64]) -> bool {
        self.0[(key[0] >> 6) as usize].load(Relaxed) >> (key[0] & 63) & 1 == 1
    }

    #[inline(always)]
    fn may_lack(self, keys: &[u64; BLOCK]) -> [u64; BLOCK] {
        let mut words = fetch(self.0, keys, |key| (key >> 6) as usize);
        for at in 0..BLOCK {
            words[at] = !words[at] >> (keys[at] & 63) & 1;
        }
        words
    }

    #[inline(always)]
    fn insert<const SHARED: bool>(self, key: &[u64], _: &mut usize) -> bool {
        set_bit::<SHARED>(&self.0[(key[0] >> 6) as usize], 1 << (key[0] & 63))
    }
}

/// A bitmap of the keys' ranks.
#[derive(Clone, Copy)]
pub struct Ranked<'a>(pub Bitmap<'a>, pub &'a Ranks);

impl Ranked<'_> {
    pub fn add_group(self, first: u64, mut bits: u64) {
        while bits != 0 {
            self.insert::<false>(&[first + u64::from(bits.trailing_zeros())], &mut 0);
            bits &= bits - 1;
        }
    }
}

impl SetRepr for Ranked<'_> {
    #[inline(always)]
    fn width(self) -> usize {
        1
    }

    #[inline(always)]
    fn prefetch(self, key: &[u64]) {
        self.0.prefetch(&[self.1.of(key[0])]);
    }

    #[inline(always)]
    fn surely_has(self, key: &[u64]) -> bool {
        self.0.surely_has(&[self.1.of(key[0])])
    }

    #[inline(always)]
    fn may_lack(self, keys: &[u64; BLOCK]) -> [u64; BLOCK] {
        self.0.may_lack(&self.1.of_block(keys))
    }

    #[inline(always)]
    fn insert<const SHARED: bool>(self, key: &[u64], slots: &mut usize) -> bool {
        self.0.insert::<SHARED>(&[self.1.of(key[0])], slots)
    }
}

/// A word for each key, out of a power of two of them.
#[inline(always)]
fn fetch(words: &[AtomicU64], keys: &[u64; BLOCK], index: impl Fn(u64) -> usize) -> [u64; BLOCK] {
    let mut found = [0; BLOCK];
    if let Some(last) = words.len().checked_sub(1) {
        for at in 0..BLOCK {
            found[at] = words[index(keys[at]) & last].load(Relaxed);
        }
    }
    found
}

/// Says whether the bit was clear.
#[inline(always)]
fn set_bit<const SHARED: bool>(word: &AtomicU64, bit: u64) -> bool {
    if SHARED {
        return word.fetch_or(bit, Relaxed) & bit == 0;
    }
    let old = word.load(Relaxed);
    word.store(old | bit, Relaxed);
    old & bit == 0
}

/// A table of short keys. A slot is one word: a group's number, and below it the group's bits.
#[derive(Clone, Copy)]
pub struct Narrow<'a> {
    slots: &'a [AtomicU64],
    /// The low bits of a key that tell the states of a group apart.
    low: u32,
}

impl<'a> Narrow<'a> {
    /// The slots are a power of two. Groups are as large as a key of so many bits leaves room for.
    pub fn new(slots: &'a [AtomicU64], key_bits: u32) -> Self {
        Self { slots, low: (1..=5).rev().find(|low| key_bits + (1 << low) - low <= 64).unwrap_or(0) }
    }

    #[inline(always)]
    fn home(self, key: u64) -> usize {
        // Products of 32 bits, since vectors have no longer ones.
        let (group, shift) = (key >> self.low, 64 - self.slots.len().trailing_zeros());
        let product = |number: u64, by: u32| u64::from(number as u32) * u64::from(by);
        let mixed = product(group, 0x9E37_79B1) + product(group >> 32, 0x85EB_CA6B);
        (product(mixed ^ mixed >> 29, 0xC2B2_AE35).rotate_left(32) >> (shift & 63)) as usize
    }

    #[inline(always)]
    fn slot(self, at: usize) -> &'a AtomicU64 {
        &self.slots[at & (self.slots.len() - 1)]
    }

    /// The mask of a slot's group number, a key's group number in that place, and the key's bit.
    #[inline(always)]
    fn parts(self, key: u64) -> (u64, u64, u64) {
        let size = 1 << self.low;
        (u64::MAX << size, key >> self.low << size, 1 << (key & (size - 1)))
    }

    /// Each group's first key, and its bits.
    pub fn groups(self) -> impl Iterator<Item = (u64, u64)> {
        let used = self.slots.iter().map(|slot| slot.load(Relaxed)).filter(|&slot| slot != 0);
        used.map(move |slot| (slot >> (1 << self.low) << self.low, slot & !self.parts(0).0))
    }

    /// Adds a group that is not there.
    pub fn add_group(self, first: u64, bits: u64) {
        let mut at = self.home(first);
        while self.slot(at).load(Relaxed) != 0 {
            at += 1;
        }
        self.slot(at).store(self.parts(first).1 | bits, Relaxed);
    }
}

impl SetRepr for Narrow<'_> {
    #[inline(always)]
    fn width(self) -> usize {
        1
    }

    #[inline(always)]
    fn prefetch(self, key: &[u64]) {
        prefetch(self.slots, self.home(key[0]));
    }

    #[inline(always)]
    fn surely_has(self, key: &[u64]) -> bool {
        let (mask, group, bit) = self.parts(key[0]);
        let (home, has) = (self.home(key[0]), |at| self.slot(at).load(Relaxed) & (mask | bit) == group | bit);
        has(home) | has(home + 1)
    }

    #[inline(always)]
    fn may_lack(self, keys: &[u64; BLOCK]) -> [u64; BLOCK] {
        let mut homes = [0; BLOCK];
        for at in 0..BLOCK {
            homes[at] = self.home(keys[at]) as u64;
        }
        let (mut first, second) =
            (fetch(self.slots, &homes, |at| at as usize), fetch(self.slots, &homes, |at| at as usize + 1));
        for at in 0..BLOCK {
            let (mask, group, bit) = self.parts(keys[at]);
            first[at] = u64::from(
                (first[at] & (mask | bit) != group | bit) & (second[at] & (mask | bit) != group | bit),
            );
        }
        first
    }

    #[inline(always)]
    fn insert<const SHARED: bool>(self, key: &[u64], slots: &mut usize) -> bool {
        let ((mask, group, bit), mut at) = (self.parts(key[0]), self.home(key[0]));
        loop {
            let (slot, old) = (self.slot(at), self.slot(at).load(Relaxed));
            // As one comparison, since whether a slot is empty or the group's own can't be predicted.
            if (old & mask ^ group).min(old) != 0 {
                at += 1;
                continue;
            }
            if !SHARED {
                slot.store(old | group | bit, Relaxed);
            } else if slot.compare_exchange(old, old | group | bit, Relaxed, Relaxed).is_err() {
                continue;
            }
            *slots += usize::from(old == 0);
            return old & bit == 0;
        }
    }
}

/// A slot's first word while another thread is writing the rest of its key.
const CLAIMED: u64 = u64::MAX;

/// A table of longer keys. A slot is a key, whose first word is shifted and never 0, and then a word of bits.
#[derive(Clone, Copy)]
pub struct Wide<'a> {
    pub words: &'a [AtomicU64],
    /// A power of two.
    pub slots: usize,
    pub width: usize,
}

#[inline(always)]
fn tag(key: &[u64]) -> u64 {
    (key[0] >> 6) + 1
}

impl<'a> Wide<'a> {
    #[inline(always)]
    fn home(self, key: &[u64]) -> usize {
        (hash(hash(0, &[tag(key)]), &key[1..]) >> (64 - self.slots.trailing_zeros())) as usize
    }

    #[inline(always)]
    fn slot(self, at: usize) -> &'a [AtomicU64] {
        &self.words[at * (self.width + 1)..][..=self.width]
    }

    /// The word of bits for a key, whose slot is taken if it has none.
    #[inline(always)]
    fn find<const SHARED: bool>(self, key: &[u64], slots: &mut usize) -> &'a AtomicU64 {
        let mut at = self.home(key);
        loop {
            let slot = self.slot(at);
            let is_own =
                |first| first == tag(key) && (1..self.width).all(|at| slot[at].load(Relaxed) == key[at]);
            match slot[0].load(Acquire) {
                first if is_own(first) => return &slot[self.width],
                0 if !SHARED || slot[0].compare_exchange(0, CLAIMED, Acquire, Relaxed).is_ok() => {
                    (1..self.width).for_each(|word| slot[word].store(key[word], Relaxed));
                    slot[0].store(tag(key), Release);
                    *slots += 1;
                    return &slot[self.width];
                }
                0 | CLAIMED => std::hint::spin_loop(),
                _ => at = (at + 1) & (self.slots - 1),
            }
        }
    }

    /// In a table of one-word keys, each group's first key and its bits.
    pub fn groups(words: &[AtomicU64]) -> impl Iterator<Item = (u64, u64)> {
        let slots = words.chunks(2).map(|slot| (slot[0].load(Relaxed), slot[1].load(Relaxed)));
        slots.filter(|&(tag, _)| tag != 0).map(|(tag, bits)| ((tag - 1) << 6, bits))
    }

    pub fn copy_from<const SHARED: bool>(self, old: &[AtomicU64]) {
        let mut key = vec![0; self.width];
        for slot in old.chunks(self.width + 1).filter(|slot| slot[0].load(Relaxed) != 0) {
            key.iter_mut().zip(slot).for_each(|(word, stored)| *word = stored.load(Relaxed));
            key[0] = (key[0] - 1) << 6;
            self.find::<SHARED>(&key, &mut 0).store(slot[self.width].load(Relaxed), Relaxed);
        }
    }
}

impl SetRepr for Wide<'_> {
    #[inline(always)]
    fn width(self) -> usize {
        self.width
    }

    #[inline(always)]
    fn prefetch(self, key: &[u64]) {
        prefetch(self.words, self.home(key) * (self.width + 1));
    }

    #[inline(always)]
    fn surely_has(self, key: &[u64]) -> bool {
        let slot = self.slot(self.home(key));
        let is_own = (1..self.width).fold(slot[0].load(Acquire) == tag(key), |same, word| {
            same & (slot[word].load(Relaxed) == key[word])
        });
        is_own & (slot[self.width].load(Relaxed) >> (key[0] & 63) & 1 == 1)
    }

    #[inline(always)]
    fn insert<const SHARED: bool>(self, key: &[u64], slots: &mut usize) -> bool {
        set_bit::<SHARED>(self.find::<SHARED>(key, slots), 1 << (key[0] & 63))
    }
}

/// A table of the positions of long keys, which follow it one after another. Its pages are touched as it fills.
#[derive(Clone, Copy)]
pub struct Indexed<'a> {
    /// Each slot has the high half of a hash above a position from 1. Then come the count of keys, and the keys.
    pub words: &'a [AtomicU64],
    /// A power of two.
    pub slots: usize,
    pub width: usize,
}

impl<'a> Indexed<'a> {
    const POSITION: u64 = u32::MAX as u64;

    pub fn words_for(slots: usize, width: usize) -> usize {
        slots + 1 + slots / 4 * 3 * width
    }

    fn key(self, slot: u64) -> &'a [AtomicU64] {
        &self.words[self.slots + 1 + ((slot & Self::POSITION) - 1) as usize * self.width..][..self.width]
    }

    fn home(self, hash: u64) -> usize {
        (hash >> (64 - self.slots.trailing_zeros())) as usize
    }

    /// Four chains at once, since each is a row of multiplications.
    fn hash(key: &[u64]) -> u64 {
        let (runs, rest) = key.as_chunks::<4>();
        let lanes =
            runs.iter().fold([0; 4], |lanes, run| std::array::from_fn(|at| hash(lanes[at], &run[at..=at])));
        hash(hash(0, &lanes), rest) & !Self::POSITION
    }

    /// `Err` with the first empty slot from `at` on, unless the key comes before that.
    fn seek(self, key: &[u64], hash: u64, mut at: usize) -> Result<(), usize> {
        loop {
            match self.words[at].load(Acquire) {
                0 => return Err(at),
                CLAIMED => std::hint::spin_loop(),
                slot if slot & !Self::POSITION == hash
                    && self.key(slot).iter().zip(key).all(|(a, &b)| a.load(Relaxed) == b) =>
                {
                    return Ok(());
                }
                _ => at = (at + 1) & (self.slots - 1),
            }
        }
    }

    pub fn copy_from(self, old: &[AtomicU64], old_slots: usize) {
        let Some(count) = old.get(old_slots).map(|count| count.load(Relaxed) as usize) else { return };
        let kept = old[old_slots..].iter().take(1 + count * self.width);
        self.words[self.slots..]
            .iter()
            .zip(kept)
            .for_each(|(new, old)| new.store(old.load(Relaxed), Relaxed));
        for slot in old[..old_slots].iter().map(|slot| slot.load(Relaxed)).filter(|&slot| slot != 0) {
            let free = (self.home(slot)..)
                .map(|at| &self.words[at & (self.slots - 1)])
                .find(|word| word.load(Relaxed) == 0);
            free.expect("the table has grown").store(slot, Relaxed);
        }
    }
}

impl SetRepr for Indexed<'_> {
    fn width(self) -> usize {
        self.width
    }

    fn prefetch(self, _: &[u64]) {}

    fn surely_has(self, key: &[u64]) -> bool {
        let hash = Self::hash(key);
        self.seek(key, hash, self.home(hash)).is_ok()
    }

    fn insert<const SHARED: bool>(self, key: &[u64], slots: &mut usize) -> bool {
        let hash = Self::hash(key);
        let mut from = self.home(hash);
        while let Err(at) = self.seek(key, hash, from) {
            if !SHARED || self.words[at].compare_exchange(0, CLAIMED, Acquire, Relaxed).is_ok() {
                let slot = hash | (self.words[self.slots].fetch_add(1, Relaxed) + 1);
                self.key(slot).iter().zip(key).for_each(|(stored, &word)| stored.store(word, Relaxed));
                self.words[at].store(slot, Release);
                *slots += 1;
                return true;
            }
            from = at;
        }
        false
    }
}
