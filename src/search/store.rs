//! The set of states reached: a hash table that grows into a bitmap.
//!
//! Both forms keep a bit for each state, in words of 64 states that differ only in their lowest bits.
//! The table holds just the words in use, beside their full keys; the bitmap holds them all.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::Shape;
use super::memory::{prefetch, zeroed};
use crate::budget::Limit;

/// How many states ahead a look-up is started.
const AHEAD: usize = 24;
/// A slot's first word while another thread is writing the rest of its key.
const CLAIMED: u64 = u64::MAX;

pub struct Store {
    shape: Shape,
    /// A table's slot is a key, whose first word is shifted and never 0, and then a word of bits.
    words: Vec<AtomicU64>,
    /// A power of two, or 0 for a bitmap.
    slots: usize,
    slots_used: usize,
    pub states: u64,
}

/// What one batch added to a store.
#[derive(Clone, Copy, Default)]
pub struct Added {
    states: usize,
    slots: usize,
}

impl Store {
    pub fn new(shape: Shape) -> Self {
        Self { shape, words: Vec::new(), slots: 1, slots_used: 1, states: 0 }
    }

    pub fn bytes(&self) -> u64 {
        size_of_val(&self.words[..]) as u64
    }

    pub fn is_bitmap(&self) -> bool {
        self.slots == 0
    }

    /// Makes room for so many more states. `allow` is asked about the bytes of a new form, which
    /// for a moment exists beside the old.
    pub fn reserve(&mut self, more: usize, allow: impl Fn(u64) -> Result<(), Limit>) -> Result<(), Limit> {
        let needed = self.slots_used + more;
        if self.is_bitmap() || (needed <= self.slots / 8 * 5 && !self.words.is_empty()) {
            return Ok(());
        }
        // A small table grows faster, since rebuilding costs more than its size does.
        let slots = (needed * if needed < 1 << 14 { 4 } else { 2 }).next_power_of_two().max(64);
        let slots = if slots > 1 << 16 && needed <= slots / 16 * 5 { slots / 2 } else { slots };
        let table = slots * (self.shape.width + 1);
        let bitmap = Some(self.shape.last_bits)
            .filter(|&bits| self.shape.width == 1 && bits <= 40)
            .map(|bits| (1_usize << bits).div_ceil(64));
        let bitmap = bitmap.filter(|&words| words <= 8 * table && allow(8 * words as u64).is_ok());
        allow(8 * bitmap.unwrap_or(table) as u64)?;
        let words = zeroed(bitmap.unwrap_or(table), bitmap.is_none_or(|words| words <= 1 << 25))?;
        let old = std::mem::replace(&mut self.words, words);
        (self.slots, self.slots_used) = (if bitmap.is_some() { 0 } else { slots }, 0);
        let mut key = vec![0; self.shape.width];
        for slot in old.chunks(self.shape.width + 1).filter(|slot| slot[0].load(Relaxed) != 0) {
            key.iter_mut().zip(slot).for_each(|(word, stored)| *word = stored.load(Relaxed));
            key[0] = (key[0] - 1) << 6;
            let mut added = Added::default();
            let at = if self.is_bitmap() {
                (key[0] >> 6) as usize
            } else {
                self.find::<false>(&key, self.home(&key), &mut added)
            };
            self.words[at].store(slot[key.len()].load(Relaxed), Relaxed);
            self.slots_used += added.slots;
        }
        Ok(())
    }

    pub fn note(&mut self, added: Added) {
        self.states += added.states as u64;
        self.slots_used += added.slots;
    }

    /// Adds states for which room is reserved, and moves the new ones to the front. Gives how many
    /// words those take, and what to [`note`](Self::note). `shared` says that other threads are adding too.
    pub fn keep_new(&self, states: &mut [u64], shared: bool) -> (usize, Added) {
        let added = match (self.is_bitmap(), self.shape.width, shared) {
            (true, _, false) => self.sift_bitmap::<false>(states),
            (true, _, true) => self.sift_bitmap::<true>(states),
            (false, 1, false) => self.sift_table::<false>(states, 1),
            (false, 1, true) => self.sift_table::<true>(states, 1),
            (false, 2, false) => self.sift_table::<false>(states, 2),
            (false, width, false) => self.sift_table::<false>(states, width),
            (false, width, true) => self.sift_table::<true>(states, width),
        };
        (added.states * self.shape.width, added)
    }

    fn sift_bitmap<const SHARED: bool>(&self, states: &mut [u64]) -> Added {
        let words = &self.words[..];
        states.iter().take(AHEAD).for_each(|state| prefetch(words, (state >> 6) as usize));
        // First a pass that only reads, with no branch and no store that waits for memory.
        let mut unsure = 0;
        for at in 0..states.len() {
            prefetch(words, (states[(at + AHEAD).min(states.len() - 1)] >> 6) as usize);
            let state = states[at];
            states[unsure] = state;
            unsure += usize::from(words[(state >> 6) as usize].load(Relaxed) >> (state & 63) & 1 == 0);
        }
        let mut kept = 0;
        for at in 0..unsure {
            let state = states[at];
            states[kept] = state;
            kept += usize::from(set_bit::<SHARED>(&words[(state >> 6) as usize], state));
        }
        Added { states: kept, slots: 0 }
    }

    #[inline(always)]
    fn sift_table<const SHARED: bool>(&self, states: &mut [u64], width: usize) -> Added {
        const RUN: usize = 256;
        let (mut added, mut homes, mut unsure) = (Added::default(), [0; RUN], [0; RUN]);
        for first in (0..states.len() / width).step_by(RUN) {
            let run = &states[first * width..states.len().min((first + RUN) * width)];
            for (home, key) in homes.iter_mut().zip(run.chunks_exact(width)) {
                *home = self.home(key);
                prefetch(&self.words, *home * (width + 1));
            }
            // Most states are old and in their home slot. Those are dropped without a branch.
            let mut count = 0;
            for (at, key) in run.chunks_exact(width).enumerate() {
                let slot = &self.words[homes[at % RUN] * (width + 1)..][..=width];
                let is_home = (1..width).fold(slot[0].load(Acquire) == tag(key), |same, word| {
                    same & (slot[word].load(Relaxed) == key[word])
                });
                unsure[count % RUN] = at;
                count += usize::from(!(is_home & (slot[width].load(Relaxed) >> (key[0] & 63) & 1 == 1)));
            }
            for &at in &unsure[..count] {
                let start = (first + at) * width;
                let bits = self.find::<SHARED>(&states[start..][..width], homes[at % RUN], &mut added);
                let is_new = set_bit::<SHARED>(&self.words[bits], states[start]);
                (0..width).for_each(|word| states[added.states * width + word] = states[start + word]);
                added.states += usize::from(is_new);
            }
        }
        added
    }

    #[inline(always)]
    fn home(&self, key: &[u64]) -> usize {
        let mix =
            |hash: u64, word: u64| (hash ^ word ^ (hash ^ word) >> 29).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let hash = key[1..].iter().fold(mix(0, tag(key)), |hash, &word| mix(hash, word));
        (hash >> (64 - self.slots.trailing_zeros())) as usize
    }

    /// The place of the word of bits for a key, whose slot is taken if it has none.
    #[inline(always)]
    fn find<const SHARED: bool>(&self, key: &[u64], mut at: usize, added: &mut Added) -> usize {
        let width = key.len();
        loop {
            let slot = &self.words[at * (width + 1)..][..width];
            match slot[0].load(Acquire) {
                found
                    if found == tag(key) && (1..width).all(|word| slot[word].load(Relaxed) == key[word]) =>
                {
                    break;
                }
                0 if !SHARED || slot[0].compare_exchange(0, CLAIMED, Acquire, Relaxed).is_ok() => {
                    (1..width).for_each(|word| slot[word].store(key[word], Relaxed));
                    slot[0].store(tag(key), Release);
                    added.slots += 1;
                    break;
                }
                0 | CLAIMED => std::hint::spin_loop(),
                _ => at = (at + 1) & (self.slots - 1),
            }
        }
        at * (width + 1) + width
    }
}

#[inline(always)]
fn tag(key: &[u64]) -> u64 {
    (key[0] >> 6) + 1
}

/// Says whether the state's bit was clear.
#[inline(always)]
fn set_bit<const SHARED: bool>(word: &AtomicU64, state: u64) -> bool {
    let (bit, old) = (1 << (state & 63), word.load(Relaxed));
    if SHARED {
        old & bit == 0 && word.fetch_or(bit, Relaxed) & bit == 0
    } else {
        word.store(old | bit, Relaxed);
        old & bit == 0
    }
}
