//! Picking states out of a list in two passes: one marks them, and one moves those marked.
//!
//! No test waits for the one before it, through a branch or through the address of a store, so the
//! processor has many cache misses under way at once.

use crate::ir::{BLOCK, Block, Vectors};

/// The most states that are marked at a time.
pub const RUN: usize = 256;

/// A bit for each state of a run.
#[derive(Clone, Copy)]
pub struct Marks([u64; RUN / 64]);

impl Marks {
    /// Of keys that are `width` words each.
    #[inline(always)]
    pub fn of(run: &[u64], width: usize, mut test: impl FnMut(&[u64]) -> bool) -> Self {
        let mut marks = [0; RUN / 64];
        for (marks, keys) in marks.iter_mut().zip(run.chunks(64 * width)) {
            let mut bits = 0;
            for key in keys.rchunks_exact(width) {
                bits = 2 * bits + u64::from(test(key));
            }
            *marks = bits;
        }
        Self(marks)
    }

    #[inline(always)]
    fn of_block(&self, block: usize) -> u16 {
        (self.0[block * BLOCK % RUN / 64] >> (block * BLOCK % 64)) as u16
    }

    /// Those also marked in `other`, and the rest.
    #[inline(always)]
    pub fn split(self, other: Self) -> (Self, Self) {
        let both = std::array::from_fn(|at| self.0[at] & other.0[at]);
        (Self(both), Self(std::array::from_fn(|at| self.0[at] ^ both[at])))
    }

    /// Copies the marked keys of a run to the front of `spare`, which is no shorter than the run.
    #[inline(always)]
    pub fn pick<'s>(
        &self,
        vectors: impl Vectors,
        run: &[u64],
        width: usize,
        spare: &'s mut [u64],
    ) -> &'s [u64] {
        let (mut words, whole) = (0, if width == 1 { run.len() / BLOCK } else { 0 });
        for (at, block) in run.as_chunks::<BLOCK>().0[..whole].iter().enumerate() {
            let marks = self.of_block(at);
            let to = bytemuck::cast_slice_mut(&mut spare[words..]).first_chunk_mut().expect("room for a run");
            vectors.compress::<i64>(&Block(bytemuck::cast(*block)), marks, to);
            words += marks.count_ones() as usize;
        }
        for (at, block) in run.chunks(BLOCK * width).enumerate().skip(whole) {
            let mut marks = self.of_block(at);
            while marks != 0 {
                let key = &block[marks.trailing_zeros() as usize * width..][..width];
                spare[words..][..width].copy_from_slice(key);
                (words, marks) = (words + width, marks & (marks - 1));
            }
        }
        &spare[..words]
    }
}
