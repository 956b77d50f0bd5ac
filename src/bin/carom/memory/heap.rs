//! The program's allocator: the system's, with a count of what is in use and a last line of defence.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use super::{give_up, system};

/// A thread adds to the shared count once it has taken or given back so many bytes.
const STEP: i64 = 64 << 10;
/// About what the system adds to a block, as a header and padding.
const OVERHEAD: usize = 16;
/// How far the process may pass its limit, besides an eighth of it, before it is ended.
const GRACE: i64 = 10 << 20;

static USED: AtomicI64 = AtomicI64::new(0);
/// The most that was in use since free pages last went back to the system.
static HIGH: AtomicI64 = AtomicI64::new(0);
static LIMIT: AtomicI64 = AtomicI64::new(i64::MAX / 2);

thread_local! {
    // These count down and have no destructor, so that the common case is one subtraction.
    // They start at 0, so that every thread settles at once and gets its `Parting`.
    static TO_TAKE: Cell<i64> = const { Cell::new(0) };
    static TO_GIVE: Cell<i64> = const { Cell::new(0) };
    static PARTING: Parting = const { Parting };
}

/// Settles when a thread ends.
struct Parting;

impl Drop for Parting {
    fn drop(&mut self) {
        settle();
    }
}

/// Adds this thread's part to the shared count, and gives that.
#[cold]
fn settle() -> i64 {
    let allowance = if PARTING.try_with(|_| ()).is_ok() { STEP } else { 0 };
    let change = TO_GIVE.replace(allowance).wrapping_sub(TO_TAKE.replace(allowance));
    USED.fetch_add(change, Relaxed).wrapping_add(change)
}

/// Says whether it is time to settle.
#[inline]
fn count_down(left: &Cell<i64>, bytes: usize) -> bool {
    left.set(left.get().wrapping_sub(bytes as i64));
    left.get() < 0
}

/// How many more bytes the limit allows.
pub fn room() -> u64 {
    (LIMIT.load(Relaxed) - used() as i64).max(0) as u64
}

pub fn used() -> u64 {
    USED.load(Relaxed).max(0) as u64
}

pub fn lower_limit_to(bytes: u64) {
    LIMIT.fetch_min(bytes.try_into().unwrap_or(i64::MAX), Relaxed);
}

/// `is_spare` says that the bytes are room for a list to grow into, and so are not touched at once.
#[inline]
fn take(bytes: usize, is_spare: bool) {
    if TO_TAKE.with(|left| count_down(left, bytes)) {
        review(bytes as i64, is_spare);
    }
}

#[inline]
fn give(bytes: usize) {
    if TO_GIVE.with(|left| count_down(left, bytes)) {
        settle();
    }
}

/// Work stops by itself at the limit, when it next checks its budget. This ends work that goes far past it first.
#[cold]
fn review(bytes: i64, is_spare: bool) {
    let (used, limit) = (settle(), LIMIT.load(Relaxed));
    let before = used.saturating_sub(bytes);
    if HIGH.fetch_max(used, Relaxed).saturating_sub(before) > limit / 8 {
        HIGH.store(used, Relaxed);
        system::release_free_pages();
    }
    let ceiling = limit + limit / 8 + GRACE;
    if used > ceiling {
        let touched = if is_spare && before <= limit { 0 } else { bytes };
        if system::resident().map_or(before, |bytes| bytes as i64).saturating_add(touched) > ceiling {
            give_up();
        }
    }
}

/// Rust would abort on a null pointer.
#[inline]
fn granted(block: *mut u8) -> *mut u8 {
    if block.is_null() {
        give_up();
    }
    block
}

/// The program installs this, so that its limit on memory covers all that it allocates.
pub struct Allocator;

// SAFETY: each call goes to the system's allocator as it came, and nothing here unwinds.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        take(layout.size() + OVERHEAD, false);
        granted(unsafe { System.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        take(layout.size() + OVERHEAD, false);
        granted(unsafe { System.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let (old, new) = (layout.size(), size);
        if new > old {
            take(new - old, new / 2 <= old)
        } else {
            give(old - new)
        }
        granted(unsafe { System.realloc(block, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        give(layout.size() + OVERHEAD);
        unsafe { System.dealloc(block, layout) }
    }
}
