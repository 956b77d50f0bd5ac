//! The two things a store asks of the machine: large zeroed memory, and prefetching.

use std::sync::atomic::AtomicU64;

use crate::budget::Limit;

/// Zeroed words. The system provides each page when it is first touched.
pub fn zeroed(words: usize, huge_pages: bool) -> Result<Vec<AtomicU64>, Limit> {
    let memory: Vec<AtomicU64> = bytemuck::try_zeroed_vec(words).map_err(|()| Limit::Memory)?;
    if huge_pages {
        crate::host::ask_for_huge(&memory);
    }
    Ok(memory)
}

/// Starts fetching a word, if there is one there.
#[inline(always)]
pub fn prefetch(memory: &[AtomicU64], at: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing and never faults, whatever the address, and every x86-64 has it.
    unsafe {
        std::arch::x86_64::_mm_prefetch(
            memory.as_ptr().wrapping_add(at).cast(),
            std::arch::x86_64::_MM_HINT_T0,
        );
    }
    #[cfg(not(target_arch = "x86_64"))]
    std::hint::black_box(memory.get(at).map(|word| word.load(std::sync::atomic::Ordering::Relaxed)));
}
