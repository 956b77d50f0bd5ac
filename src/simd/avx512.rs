//! Vectors of 512 bits, on processors that are new enough to have VBMI2. On a Skylake Xeon, which lacks that, they make
//! most workloads slower.

use std::arch::x86_64::*;

use bytemuck::{cast, cast_slice, cast_slice_mut};

use super::{BLOCK, Block, Kernel, Lane, ShortTable, Simd};

/// Proof that the processor has the features that [`run`](Self::run) enables.
#[derive(Clone, Copy)]
pub struct Avx512(());

impl Avx512 {
    pub fn detect() -> Option<Self> {
        let has_all = is_x86_feature_detected!("avx512vbmi2")
            && is_x86_feature_detected!("avx512vpopcntdq")
            && is_x86_feature_detected!("avx512dq")
            && is_x86_feature_detected!("avx512vl");
        super::avx2::Avx2::detect().filter(|_| has_all).map(|_| Self(()))
    }

    pub fn run<K: Kernel>(self, kernel: K) -> K::Output {
        #[target_feature(enable = "avx512vbmi2,avx512vpopcntdq,avx512dq,avx512vl,bmi1,bmi2,popcnt")]
        fn enabled<K: Kernel>(avx512: Avx512, kernel: K) -> K::Output {
            kernel.run_with(avx512)
        }
        // SAFETY: `self` shows that the processor has the features.
        unsafe { enabled(self, kernel) }
    }
}

// SAFETY, for each method: `self` shows that the processor has the instructions, and none of them takes a pointer.
impl Simd for Avx512 {
    #[inline(always)]
    fn truths<L: Lane>(self, block: &Block<L>) -> u16 {
        let mut bits = 0;
        for (at, &vector) in cast_slice::<L, __m512i>(&block.0).iter().enumerate() {
            bits |= unsafe {
                match L::BITS {
                    32 => _mm512_test_epi32_mask(vector, _mm512_set1_epi32(1)),
                    _ => u16::from(_mm512_test_epi64_mask(vector, _mm512_set1_epi64(1))) << (8 * at),
                }
            };
        }
        bits
    }

    #[inline(always)]
    fn compress<L: Lane>(self, block: &Block<L>, chosen: u16, to: &mut [L; BLOCK]) {
        let (lanes, mut count) = (512 / L::BITS as usize, 0);
        for (at, &vector) in cast_slice::<L, __m512i>(&block.0).iter().enumerate() {
            let own = (chosen >> (8 * at)) as u8;
            // The merging forms, since on Zen the zeroing ones wait for the register that they overwrite.
            let gathered: [u8; 64] = cast(unsafe {
                match L::BITS {
                    32 => _mm512_mask_compress_epi32(vector, chosen, vector),
                    _ => _mm512_mask_compress_epi64(vector, own, vector),
                }
            });
            cast_slice_mut(&mut to[count..][..lanes]).copy_from_slice(&gathered);
            count += own.count_ones() as usize;
        }
    }

    #[inline(always)]
    fn pick<L: Lane, const LONG: bool>(self, table: &ShortTable, mut index: Block<L>) -> Block<L> {
        let [low, high]: [__m512i; 2] = cast(table.0);
        for vector in cast_slice_mut::<L, __m512i>(&mut index.0) {
            *vector = unsafe {
                match L::BITS {
                    32 => _mm512_permutexvar_epi32(*vector, low),
                    _ => {
                        let at = _mm512_shuffle_epi32::<0xA0>(*vector);
                        _mm512_mask_permutexvar_epi32(_mm512_permutexvar_epi32(at, low), 0xAAAA, at, high)
                    }
                }
            };
        }
        index
    }
}
