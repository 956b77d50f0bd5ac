//! The numbers that a column holds: 64 bits each, or 32 where a program needs no more.

use std::ops::{BitAnd, BitOr, BitXor, Not};

/// States in a block.
pub const BLOCK: usize = 16;

#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub struct Block<L>(pub [L; BLOCK]);

// SAFETY: a block of either lane is plain numbers that fill a multiple of 64 bytes, so it has no padding.
unsafe impl<L: Lane> bytemuck::Zeroable for Block<L> {}
unsafe impl<L: Lane> bytemuck::Pod for Block<L> {}

/// One state's share of a register. Every operation wraps.
pub trait Lane:
    bytemuck::Pod
    + Default
    + Ord
    + From<bool>
    + From<u8>
    + Into<i64>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Not<Output = Self>
{
    const BITS: u32;

    /// The low bits of a number.
    fn cut(number: i64) -> Self;
    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
    /// The shifts take no account of a sign, and give 0 for a distance that is past the end or negative.
    fn up(self, by: Self) -> Self;
    fn down(self, by: Self) -> Self;
    fn ones(self) -> Self;
    /// Only the low bit of a truth counts, and in this form a select is one instruction.
    fn is_true(self) -> bool;
}

macro_rules! lane {
    ($signed:ty, $unsigned:ty) => {
        impl Lane for $signed {
            const BITS: u32 = <$signed>::BITS;

            #[inline(always)]
            fn cut(number: i64) -> Self {
                number as Self
            }

            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }

            #[inline(always)]
            fn minus(self, other: Self) -> Self {
                self.wrapping_sub(other)
            }

            #[inline(always)]
            fn times(self, other: Self) -> Self {
                self.wrapping_mul(other)
            }

            #[inline(always)]
            fn up(self, by: Self) -> Self {
                if (by as $unsigned) < Self::BITS.into() { self << by } else { 0 }
            }

            #[inline(always)]
            fn down(self, by: Self) -> Self {
                if (by as $unsigned) < Self::BITS.into() { (self as $unsigned >> by) as Self } else { 0 }
            }

            #[inline(always)]
            fn ones(self) -> Self {
                self.count_ones() as Self
            }

            #[inline(always)]
            fn is_true(self) -> bool {
                self << (Self::BITS - 1) < 0
            }
        }
    };
}

lane!(i32, u32);
lane!(i64, u64);
