//! Bitboards of several words.

/// The bits of a word that lie so far above or below a bit of it, or of the words before and after it.
#[inline(always)]
pub fn beside([before, own, after]: [u64; 3], by: u32) -> u64 {
    own << by | own >> by | before >> (64 - by) | after << (64 - by)
}
