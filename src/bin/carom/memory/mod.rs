//! The one account of the process's memory. The allocator counts, and every budget reads the count.

mod heap;
mod system;

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Once, OnceLock};

pub use heap::{Allocator, used};

use carom::Options;
use carom::unstable::host::{Gauge, STACK, address_space, default_memory};

/// About what the program takes before it does anything.
const PROCESS_BYTES: u64 = 6 << 20;
/// Any machine has this much, and asking what it has takes longer than a small search.
const TRIFLE: u64 = 16 << 20;
/// The least that makes one more thread worth having.
const BYTES_A_THREAD: u64 = 2 << 20;

/// `--max-memory`.
static ASKED: OnceLock<u64> = OnceLock::new();

/// Sets the limit for the rest of the run.
pub fn limit_to(asked: Option<u64>) {
    let space = address_space();
    // Arenas and stacks get an eighth of it each.
    space.inspect(|space| system::reserve_at_most(space / 8));
    if let Some(asked) = asked {
        let asked = *ASKED.get_or_init(|| space.map_or(asked, |space| asked.min(space / 3 * 2)));
        hold_to(beside_process(asked).max(PROCESS_BYTES));
    }
}

fn hold_to(bytes: u64) {
    heap::lower_limit_to(bytes);
    system::keep_at_most(bytes / 128);
}

/// What a limit leaves for work. One that is too small for the program itself leaves half.
fn beside_process(limit: u64) -> u64 {
    limit - PROCESS_BYTES.min(limit / 2)
}

/// Options whose only limit is the process's on memory.
pub fn options() -> Options {
    ASKED
        .get()
        .copied()
        .map(beside_process)
        .into_iter()
        .fold(Options::new().gauge(&Heap), Options::max_memory)
}

/// How many threads there is room for.
pub fn most_threads() -> usize {
    let by_stacks = address_space().map(|space| space / 8 / STACK as u64);
    let by_work = ASKED.get().map(|asked| asked / BYTES_A_THREAD);
    by_stacks.into_iter().chain(by_work).min().map_or(usize::MAX, |most| most.clamp(1, 1 << 16) as usize)
}

#[derive(Debug)]
struct Heap;

impl Gauge for Heap {
    fn room(&self) -> Option<u64> {
        static DEFAULT: Once = Once::new();
        if ASKED.get().is_none() && !DEFAULT.is_completed() {
            if used() < TRIFLE {
                return None;
            }
            DEFAULT.call_once(|| hold_to(default_memory()));
        }
        Some(heap::room())
    }

    fn used(&self) -> u64 {
        used()
    }
}

/// Ends the program from inside the allocator. Results are flushed as they are printed, so none is lost.
#[cold]
fn give_up() -> ! {
    static IS_ENDING: AtomicBool = AtomicBool::new(false);
    if IS_ENDING.swap(true, Relaxed) {
        // Another thread is tidying up, unless that is what ran out.
        std::thread::sleep(std::time::Duration::from_secs(1));
    } else {
        super::play::restore_terminal();
        _ = std::io::stderr().write_all(b"Stopped: the memory limit was reached (--max-memory).\n");
    }
    signal_hook::low_level::exit(3)
}
