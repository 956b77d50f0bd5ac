//! All that the library asks of the machine: the clock, threads, memory and files.
//!
//! Nothing else in the library touches them, so the rest runs wherever Rust does, a browser included.

mod memory;
mod threads;

pub use memory::{address_space, ask_for_huge, default_memory};
pub use threads::each_at_once;
pub use web_time::Instant;
