//! How much memory there is, and asking for it in huge pages.

/// Three quarters of the least that the machine, the container and the process's own limit allow.
pub fn default_memory() -> u64 {
    static BYTES: std::sync::OnceLock<u64> = std::sync::OnceLock::new();
    *BYTES.get_or_init(|| {
        // Threads and the allocator reserve far more address space than they use.
        let space = address_space().map(|bytes| bytes / 3 * 2);
        free_memory().into_iter().chain(space).min().unwrap_or(2 << 30) / 4 * 3
    })
}

/// The least of what the machine has free and what each cgroup around the process allows.
#[cfg(not(target_family = "wasm"))]
fn free_memory() -> Option<u64> {
    use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};
    let (mut system, own) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory();
    let nothing = ProcessRefreshKind::nothing().without_tasks();
    _ = system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, nothing);
    let groups = [system.process(own).and_then(|own| own.cgroup_limits()), system.cgroup_limits()];
    let allowed = groups.into_iter().flatten().map(|limits| limits.total_memory);
    allowed.chain([system.available_memory()]).filter(|&bytes| bytes > 0).min()
}

#[cfg(target_family = "wasm")]
fn free_memory() -> Option<u64> {
    None
}

/// The lesser of `ulimit -v` and `ulimit -d`.
#[cfg(target_os = "linux")]
pub fn address_space() -> Option<u64> {
    use rustix::process::{Resource, getrlimit};
    [Resource::As, Resource::Data].into_iter().filter_map(|resource| getrlimit(resource).current).min()
}

#[cfg(not(target_os = "linux"))]
pub fn address_space() -> Option<u64> {
    None
}

/// Huge pages take far fewer faults to fill, and spare a random look-up a miss in the TLB.
/// They are best asked for before the memory is first touched.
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
