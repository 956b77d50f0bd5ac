//! Keeping what the system sees of the heap close to what is in use.

/// The bytes of the process that are in memory. It allocates nothing.
pub fn resident() -> Option<u64> {
    #[cfg(target_os = "linux")]
    {
        let mut text = [0; 128];
        let length =
            std::io::Read::read(&mut std::fs::File::open("/proc/self/statm").ok()?, &mut text).ok()?;
        let pages: u64 = str::from_utf8(&text[..length]).ok()?.split(' ').nth(1)?.parse().ok()?;
        Some(pages * rustix::param::page_size() as u64)
    }
    #[cfg(not(target_os = "linux"))]
    None
}

pub use malloc::*;

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod malloc {
    // SAFETY, for each call: it takes no pointer, and glibc locks what it changes.

    pub fn release_free_pages() {
        unsafe { libc::malloc_trim(0) };
    }

    /// Left to itself, glibc keeps up to 64 MiB that each thread has freed.
    pub fn keep_at_most(bytes: u64) {
        if bytes < 32 << 20 {
            for setting in [libc::M_MMAP_THRESHOLD, libc::M_TRIM_THRESHOLD] {
                unsafe { libc::mallopt(setting, bytes.max(128 << 10) as i32) };
            }
        }
    }

    /// Each arena after the first reserves 64 MiB of address space.
    pub fn reserve_at_most(bytes: u64) {
        unsafe { libc::mallopt(libc::M_ARENA_MAX, 1 + (bytes >> 26).min(1024) as i32) };
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
mod malloc {
    pub fn release_free_pages() {}
    pub fn keep_at_most(_: u64) {}
    pub fn reserve_at_most(_: u64) {}
}
