//! Stream compaction.
//!
//! Picking states out of a list in two passes: one marks them, and one moves those marked.
//!
//! No test waits for the one before it, through a branch or through the address of a store, so the
//! processor has many cache misses under way at once.

use super::repr::SetRepr;
use crate::simd::{BLOCK, Block, Simd};

/// The most states that are marked at a time.
pub const RUN: usize = 256;

/// A bit for each state of a run.
#[derive(Clone, Copy)]
pub struct LaneMask([u64; RUN / 64]);

impl LaneMask {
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

    /// The keys that a store may lack.
    #[inline(always)]
    pub fn unsure(vectors: impl Simd, form: impl SetRepr, run: &[u64]) -> Self {
        if form.width() > 1 {
            return Self::of(
                run,
                form.width(),
                #[inline(always)]
                |key| !form.surely_has(key),
            );
        }
        Self::by_blocks(
            vectors,
            run,
            #[inline(always)]
            |block| form.may_lack(block),
            #[inline(always)]
            |key| !form.surely_has(&[key]),
        )
    }

    #[inline(always)]
    pub fn zeros(vectors: impl Simd, numbers: &[u64]) -> Self {
        Self::by_blocks(
            vectors,
            numbers,
            #[inline(always)]
            |&(mut block)| {
                for number in &mut block {
                    *number = u64::from(*number == 0);
                }
                block
            },
            |number| number == 0,
        )
    }

    /// By a test of whole blocks, which gives 1 or 0, and the same test of the few words that are left.
    #[inline(always)]
    fn by_blocks(
        vectors: impl Simd,
        run: &[u64],
        of_block: impl Fn(&[u64; BLOCK]) -> [u64; BLOCK],
        of_one: impl Fn(u64) -> bool,
    ) -> Self {
        let (mut marks, (blocks, rest)) = ([0; RUN / 64], run.as_chunks::<BLOCK>());
        for (at, block) in blocks.iter().enumerate() {
            let passed = vectors.truths(&Block::<i64>(bytemuck::cast(of_block(block))));
            marks[at * BLOCK % RUN / 64] |= u64::from(passed) << (at * BLOCK % 64);
        }
        for (at, &word) in (blocks.len() * BLOCK..).zip(rest) {
            marks[at % RUN / 64] |= u64::from(of_one(word)) << (at % 64);
        }
        Self(marks)
    }

    #[inline(always)]
    pub fn has(&self, at: usize) -> bool {
        self.0[at / 64] >> (at % 64) & 1 == 1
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
    pub fn pick<'s>(&self, vectors: impl Simd, run: &[u64], width: usize, spare: &'s mut [u64]) -> &'s [u64] {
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
