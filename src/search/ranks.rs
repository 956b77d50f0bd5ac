//! A minimal perfect hash by the combinatorial number system (Knuth, TAOCP 7.2.1.3).
//!
//! Numbering the keys that have few bits set, with no gaps, so that a bitmap of them is small.

use crate::simd::BLOCK;

/// From some bit upwards, a key of one word has only so many ones.
#[derive(Clone, Copy, Debug)]
pub struct Sparse {
    pub shift: u32,
    pub most_ones: u32,
}

pub struct Ranks {
    shift: u32,
    /// For each number of ones from 1 up, and each number of bits, how many values have no more ones than that.
    fewer: Vec<[u64; 64]>,
    /// The greatest rank has so many bits.
    pub bits: u32,
}

impl Ranks {
    pub fn new(Sparse { shift, most_ones }: Sparse, key_bits: u32) -> Self {
        let (mut fewer, mut row) = (Vec::new(), [1_u64; 64]);
        for _ in 0..most_ones {
            let below = row;
            (1..64).for_each(|bits| row[bits] = row[bits - 1] + below[bits - 1]);
            fewer.push(row);
        }
        Self { shift, fewer, bits: shift + row[(key_bits - shift) as usize].next_power_of_two().ilog2() }
    }

    /// How many keys are smaller.
    #[inline(always)]
    pub fn of(&self, key: u64) -> u64 {
        let (mut ones, mut rank) = (key >> self.shift, 0);
        for row in &self.fewer[self.fewer.len() - ones.count_ones() as usize..] {
            rank += row[ones.trailing_zeros() as usize % 64];
            ones &= ones.wrapping_sub(1);
        }
        rank << self.shift | key & ((1 << self.shift) - 1)
    }

    #[inline(always)]
    pub fn of_block(&self, keys: &[u64; BLOCK]) -> [u64; BLOCK] {
        let mut ranks = *keys;
        for rank in &mut ranks {
            *rank = self.of(*rank);
        }
        ranks
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rank_is_the_number_of_smaller_keys() {
        for (shift, most_ones) in [(0, 0), (0, 1), (2, 3), (3, 9), (3, 20)] {
            let ranks = Ranks::new(Sparse { shift, most_ones }, 12);
            let keys = (0..1_u64 << 12).filter(|key| (key >> shift).count_ones() <= most_ones);
            let found = Vec::from_iter(keys.map(|key| ranks.of(key)));
            assert_eq!(found, Vec::from_iter(0..found.len() as u64));
            assert_eq!(1 << ranks.bits, found.len().next_power_of_two());
        }
        assert_eq!(Ranks::new(Sparse { shift: 0, most_ones: 63 }, 63).bits, 63);
    }
}
