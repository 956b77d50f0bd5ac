//! Huge pages for large buffers. They take far fewer faults to fill, and a look-up at a random place
//! otherwise misses the page table's cache as well as the data's.

use crate::budget::Limit;

/// So many copies of a value.
pub fn filled<T: Clone>(value: T, length: usize) -> Result<Vec<T>, Limit> {
    let mut memory = Vec::new();
    memory.try_reserve_exact(length).map_err(|_| Limit::Memory)?;
    ask_for_huge(memory.spare_capacity_mut());
    memory.resize(length, value);
    Ok(memory)
}

/// Best asked before the memory is first touched.
#[cfg(target_os = "linux")]
pub fn ask_for_huge<T>(memory: &[T]) {
    const HUGE_PAGE: usize = 2 << 20;
    let skipped = memory.as_ptr().addr().wrapping_neg() % HUGE_PAGE;
    let bytes = size_of_val(memory).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if bytes > 0 {
        let start = memory.as_ptr().wrapping_byte_add(skipped).cast_mut().cast();
        // SAFETY: the range lies within `memory`, and this advice changes no contents. A refusal is harmless.
        _ = unsafe { rustix::mm::madvise(start, bytes, rustix::mm::Advice::LinuxHugepage) };
    }
}

#[cfg(not(target_os = "linux"))]
pub fn ask_for_huge<T>(_: &[T]) {}
