//! SIMD: blocks of lanes, and the vector instructions that the processor is found to have.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod bitboards;
mod lanes;
mod vectors;

pub use bitboards::beside;
pub use lanes::{BLOCK, Block, Lane};
pub use vectors::{Kernel, ShortTable, Simd};
