//! For each key apart from one field, the greatest merit that has been seen, or 0.

use rustc_hash::FxHashMap;

use super::Shape;
use super::field::{Field, Key};
use crate::budget::Budget;

/// With more bits besides the field, a table with a place for every key would be too large.
const MAX_DENSE_BITS: u32 = 22;

/// A merit is at most one more than the field's greatest value.
pub struct Merits {
    field: Field,
    width: usize,
    /// Empty if the map is used instead.
    dense: Vec<u32>,
    sparse: FxHashMap<Key, u64>,
}

impl Merits {
    pub fn new(field: Field, shape: Shape, budget: &Budget) -> Self {
        let others = shape.last_bits.saturating_sub(field.bits);
        let is_small = shape.width == 1 && others <= MAX_DENSE_BITS && field.bits < u32::BITS;
        let places = if is_small && budget.allow_more(16 << others).is_ok() { 1 << others } else { 0 };
        Self { field, width: shape.width, dense: vec![0; places], sparse: FxHashMap::default() }
    }

    /// It allows for a map that is about to grow.
    pub fn bytes(&self) -> u64 {
        (size_of_val(&self.dense[..])
            + self.sparse.capacity() * (3 * size_of::<(Key, u64)>() + 8 * self.width)) as u64
    }

    #[inline]
    fn place(&self, key: &[u64]) -> usize {
        let Field { shift, bits, .. } = self.field;
        (key[0] >> shift >> bits << shift | key[0] & ((1 << shift) - 1)) as usize
    }

    #[inline]
    pub fn get(&self, key: &[u64]) -> u64 {
        match self.dense.is_empty() {
            true => self.sparse.get(&self.field.with(key, 0)).copied().unwrap_or(0),
            false => self.dense[self.place(key)].into(),
        }
    }

    /// Gives what it was before.
    #[inline]
    pub fn raise(&mut self, key: &[u64], merit: u64) -> u64 {
        if self.dense.is_empty() {
            let best = self.sparse.entry(self.field.with(key, 0)).or_default();
            return std::mem::replace(best, merit.max(*best));
        }
        let place = self.place(key);
        let best = &mut self.dense[place];
        std::mem::replace(best, (merit as u32).max(*best)).into()
    }
}
