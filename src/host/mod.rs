//! All that the library asks of the machine: the clock, threads, memory and files.
//!
//! Nothing else in the library touches them, so the rest runs wherever Rust does, a browser included.

mod files;
mod memory;
#[cfg(all(feature = "web", target_family = "wasm"))]
mod page;
mod threads;

pub use files::{Files, is_same_file};
pub use memory::{address_space, ask_for_huge, default_memory};
pub use threads::{MAX_THREADS, STACK, each_at_once, lock, map_in_order};

#[cfg(all(feature = "web", target_family = "wasm"))]
pub use page::{Instant, tell};
#[cfg(not(all(feature = "web", target_family = "wasm")))]
pub use web_time::Instant;
