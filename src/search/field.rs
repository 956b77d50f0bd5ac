//! A run of bits in a key.

use smallvec::SmallVec;

/// A key that owns its words.
pub type Key = SmallVec<[u64; 2]>;

#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub word: usize,
    pub shift: u32,
    pub bits: u32,
}

impl Field {
    #[inline]
    pub fn last(self) -> u64 {
        (1 << self.bits) - 1
    }

    #[inline]
    pub fn get(self, key: &[u64]) -> u64 {
        key[self.word] >> self.shift & self.last()
    }

    #[inline]
    pub fn set(self, key: &mut [u64], value: u64) {
        key[self.word] = key[self.word] & !(self.last() << self.shift) | value << self.shift;
    }

    /// A copy of a key, with another value here.
    #[inline]
    pub fn with(self, key: &[u64], value: u64) -> Key {
        let mut copy = Key::from_slice(key);
        self.set(&mut copy, value);
        copy
    }

    /// Adds such a copy to a list of keys.
    #[inline]
    pub fn push(self, keys: &mut Vec<u64>, key: &[u64], value: u64) {
        let start = keys.len();
        key.iter().for_each(|&word| keys.push(word));
        self.set(&mut keys[start..], value);
    }

    /// Whether two keys agree in all their other bits.
    #[inline]
    pub fn is_all_that_differs(self, a: &[u64], b: &[u64]) -> bool {
        let others = |word| if word == self.word { !(self.last() << self.shift) } else { u64::MAX };
        a.iter().zip(b).enumerate().all(|(word, (a, b))| (a ^ b) & others(word) == 0)
    }
}
