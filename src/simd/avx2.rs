//! Vectors of 256 bits.

use std::arch::x86_64::*;

use bytemuck::{cast, cast_slice, cast_slice_mut};

use super::{BLOCK, Block, Kernel, Lane, ShortTable, Simd};

/// Proof that the processor has AVX2, BMI and POPCNT.
#[derive(Clone, Copy)]
pub struct Avx2(());

impl Avx2 {
    pub fn detect() -> Option<Self> {
        let has_bit_tricks = is_x86_feature_detected!("bmi1") && is_x86_feature_detected!("bmi2");
        (is_x86_feature_detected!("avx2") && is_x86_feature_detected!("popcnt") && has_bit_tricks)
            .then_some(Self(()))
    }

    pub fn run<K: Kernel>(self, kernel: K) -> K::Output {
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        fn enabled<K: Kernel>(avx2: Avx2, kernel: K) -> K::Output {
            kernel.run_with(avx2)
        }
        // SAFETY: `self` shows that the processor has the features.
        unsafe { enabled(self, kernel) }
    }
}

/// For each choice among a vector's lanes, the 32-bit parts that those lanes are made of.
const fn gatherings<const CHOICES: usize>() -> [[u32; 8]; CHOICES] {
    let (mut all, mut chosen) = ([[0; 8]; CHOICES], 0);
    while chosen < CHOICES {
        let (mut part, mut count) = (0, 0);
        while part < 8 {
            all[chosen][count] = part;
            count += chosen >> (part * CHOICES.ilog2() / 8) & 1;
            part += 1;
        }
        chosen += 1;
    }
    all
}

static OF_EIGHT: [[u32; 8]; 256] = gatherings();
static OF_FOUR: [[u32; 8]; 16] = gatherings();

// SAFETY, for each method: `self` shows that the processor has the instructions, and none of them
// takes a pointer.
impl Simd for Avx2 {
    #[inline(always)]
    fn truths<L: Lane>(self, block: &Block<L>) -> u16 {
        let mut bits = 0;
        for (at, &vector) in cast_slice::<L, __m256i>(&block.0).iter().enumerate() {
            bits |= unsafe {
                match L::BITS {
                    32 => _mm256_movemask_ps(cast(_mm256_slli_epi32::<31>(vector))) << (8 * at),
                    _ => _mm256_movemask_pd(cast(_mm256_slli_epi64::<63>(vector))) << (4 * at),
                }
            };
        }
        bits as u16
    }

    #[inline(always)]
    fn compress<L: Lane>(self, block: &Block<L>, chosen: u16, to: &mut [L; BLOCK]) {
        let (lanes, mut count) = (256 / L::BITS as usize, 0);
        for (at, &vector) in cast_slice::<L, __m256i>(&block.0).iter().enumerate() {
            let own = usize::from(chosen) >> (lanes * at) & ((1 << lanes) - 1);
            let parts = if L::BITS == 32 { OF_EIGHT[own] } else { OF_FOUR[own] };
            let gathered: [u8; 32] = cast(unsafe { _mm256_permutevar8x32_epi32(vector, cast(parts)) });
            cast_slice_mut(&mut to[count..][..lanes]).copy_from_slice(&gathered);
            count += own.count_ones() as usize;
        }
    }

    #[inline(always)]
    fn pick<L: Lane, const LONG: bool>(self, table: &ShortTable, mut index: Block<L>) -> Block<L> {
        let tables: [[__m256i; 2]; 2] = cast(table.0);
        for vector in cast_slice_mut::<L, __m256i>(&mut index.0) {
            unsafe {
                let at = if L::BITS == 32 { *vector } else { _mm256_shuffle_epi32::<0xA0>(*vector) };
                let mut found = [at; 2];
                for half in 0..L::BITS as usize / 32 {
                    found[half] = _mm256_permutevar8x32_epi32(tables[half][0], at);
                    if LONG {
                        let later = _mm256_permutevar8x32_epi32(tables[half][1], at);
                        let is_later = _mm256_slli_epi32::<28>(at);
                        found[half] = cast(_mm256_blendv_ps(cast(found[half]), cast(later), cast(is_later)));
                    }
                }
                *vector =
                    if L::BITS == 32 { found[0] } else { _mm256_blend_epi32::<0xAA>(found[0], found[1]) };
            }
        }
        index
    }
}
