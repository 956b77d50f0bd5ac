//! Random numbers. The generator is SplitMix64, kept here so that no update of a library changes what a seed gives.

use std::ops::RangeInclusive;

pub struct Random(u64);

impl Random {
    /// The numbers of one job.
    pub fn new(seed: u64, job: u64) -> Self {
        Self(Self(Self(seed).next() ^ job).next())
    }

    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    fn scaled(&mut self, count: u128) -> u64 {
        ((u128::from(self.next()) * count) >> 64) as u64
    }

    /// Gives 0 if the count is 0.
    pub fn below(&mut self, count: usize) -> usize {
        self.scaled(count as u128) as usize
    }

    /// Gives the start of a range that is empty.
    pub fn within(&mut self, range: RangeInclusive<i64>) -> i64 {
        let (least, most) = range.into_inner();
        least.wrapping_add_unsigned(self.scaled(u128::from(most.max(least).abs_diff(least)) + 1))
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<'a, T>(&mut self, members: &'a [T]) -> Option<&'a T> {
        members.get(self.below(members.len()))
    }

    /// A position in the list, as likely as its weight.
    pub fn weighted(&mut self, weights: &[u64]) -> usize {
        let mut left = self.scaled(weights.iter().map(|&weight| u128::from(weight)).sum());
        weights
            .iter()
            .position(|&weight| left.checked_sub(weight).map(|rest| left = rest).is_none())
            .unwrap_or(0)
    }

    pub fn shuffle<T>(&mut self, members: &mut [T]) {
        (1..members.len()).rev().for_each(|last| members.swap(last, self.below(last + 1)));
    }
}
