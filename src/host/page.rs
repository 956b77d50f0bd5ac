//! What the playground's worker lends the engine: a clock, and an ear.

use std::ops::Add;
use std::time::Duration;

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// In milliseconds.
    safe fn now() -> f64;
    fn hear(text: *const u8, length: usize);
}

/// Hands a message to the worker, which copies it at once.
pub fn tell(text: &str) {
    // SAFETY: the worker only reads these bytes, and only during the call.
    unsafe { hear(text.as_ptr(), text.len()) }
}

/// As much of the standard type as the library uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Instant(Duration);

impl Instant {
    pub fn now() -> Self {
        Self(Duration::from_micros((now() * 1000.0) as u64))
    }

    pub fn elapsed(&self) -> Duration {
        Self::now().saturating_duration_since(*self)
    }

    pub fn saturating_duration_since(&self, earlier: Self) -> Duration {
        self.0.saturating_sub(earlier.0)
    }

    pub fn checked_add(&self, time: Duration) -> Option<Self> {
        self.0.checked_add(time).map(Self)
    }
}

impl Add<Duration> for Instant {
    type Output = Self;

    fn add(self, time: Duration) -> Self {
        Self(self.0 + time)
    }
}
