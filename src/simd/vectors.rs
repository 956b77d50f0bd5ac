//! Choosing vector instructions at run time, and the three steps for which the compiler finds none by itself.

use super::lanes::{BLOCK, Block, Lane};

/// A table that fits in vector registers: the low halves of its entries, then the high halves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShortTable(pub(super) [[u32; BLOCK]; 2]);

impl ShortTable {
    pub fn new(entries: &[i64]) -> Option<Self> {
        let halves =
            |shift| std::array::from_fn(|at| entries.get(at).map_or(0, |entry| (entry >> shift) as u32));
        (entries.len() <= BLOCK).then(|| Self([halves(0), halves(32)]))
    }
}

/// A set of processor instructions. The defaults suit any processor.
pub trait Simd: Copy {
    /// A bit for each lane that is true.
    #[inline(always)]
    fn truths<L: Lane>(self, block: &Block<L>) -> u16 {
        (0..BLOCK).fold(0, |bits, lane| bits | u16::from(block.0[lane].is_true()) << lane)
    }

    /// Writes the chosen lanes to the front of `to`, and anything after them.
    #[inline(always)]
    fn compress<L: Lane>(self, block: &Block<L>, chosen: u16, to: &mut [L; BLOCK]) {
        let mut count = 0;
        for lane in 0..BLOCK {
            to[count % BLOCK] = block.0[lane];
            count += usize::from(chosen >> lane & 1);
        }
    }

    /// Each lane's entry in a table, which is `LONG` if more than its first half is in use.
    #[inline(always)]
    fn pick<L: Lane, const LONG: bool>(self, table: &ShortTable, index: Block<L>) -> Block<L> {
        let entry = |at: usize| i64::from(table.0[1][at]) << 32 | i64::from(table.0[0][at]);
        Block(index.0.map(|at| L::cut(entry(at.into() as usize % BLOCK))))
    }
}

#[derive(Clone, Copy)]
struct Portable;

impl Simd for Portable {}

/// Work that is compiled once for each set of instructions, so far as it is inlined into `run_with`.
pub trait Kernel: Sized {
    type Output;

    fn run_with(self, vectors: impl Simd) -> Self::Output;

    /// Uses the best instructions that the processor has.
    fn run(self) -> Self::Output {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx512) = super::avx512::Avx512::detect() {
            return avx512.run(self);
        } else if let Some(avx2) = super::avx2::Avx2::detect() {
            return avx2.run(self);
        }
        self.run_with(Portable)
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    /// What each step gives for random blocks.
    struct Trial<L>(std::marker::PhantomData<L>);

    impl<L: Lane> Kernel for Trial<L> {
        type Output = Vec<i64>;

        fn run_with(self, vectors: impl Simd) -> Vec<i64> {
            let (mut random, mut results) = (rand_chacha::ChaCha8Rng::seed_from_u64(1), Vec::new());
            for _ in 0..500 {
                let numbers: [i64; BLOCK] = random.random();
                let (block, table) = (Block(numbers.map(L::cut)), ShortTable::new(&numbers).unwrap());
                let (chosen, mut front) = (vectors.truths(&block), [L::default(); BLOCK]);
                vectors.compress(&block, chosen, &mut front);
                let odd: Vec<i64> =
                    block.0.iter().map(|&lane| lane.into()).filter(|lane| lane & 1 == 1).collect();
                assert_eq!(front.map(Into::<i64>::into)[..chosen.count_ones() as usize], odd);
                let below = |count: i64| Block(numbers.map(|number| L::cut(number.rem_euclid(count))));
                results.extend(vectors.pick::<L, false>(&table, below(8)).0.map(Into::<i64>::into));
                results.extend(vectors.pick::<L, true>(&table, below(16)).0.map(Into::<i64>::into));
            }
            results
        }
    }

    fn agree<L: Lane>() {
        let trial = || Trial::<L>(Default::default());
        assert_eq!(trial().run(), trial().run_with(Portable));
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = crate::simd::avx2::Avx2::detect() {
            assert_eq!(avx2.run(trial()), trial().run_with(Portable));
        }
    }

    #[test]
    fn the_processors_instructions_agree_with_the_portable_ones() {
        agree::<i32>();
        agree::<i64>();
    }
}
