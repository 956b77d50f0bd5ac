//! SIMD: blocks of lanes, and the vector instructions that the processor is found to have.

mod bitboards;
mod lanes;
mod vectors;

pub use bitboards::beside;
pub use lanes::{BLOCK, Block, Lane};
pub use vectors::{Kernel, ShortTable, Simd};
