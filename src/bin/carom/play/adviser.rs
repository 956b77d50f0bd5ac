//! A search in the background, for hints and to tell when the game can no longer be won.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::JoinHandle;

use carom::Options;
use carom::unstable::game::{Game, Hint};
use carom::unstable::host::STACK;

/// Dropping it ends the search.
#[derive(Default)]
pub struct Adviser {
    /// `None` while the search goes on.
    pub hint: Option<Hint>,
    interrupt: Arc<AtomicBool>,
    thread: Option<JoinHandle<Hint>>,
}

impl Adviser {
    /// The search waits for an earlier one to end, so that it has that one's memory.
    pub fn consult(game: &Game, options: &Options, mut earlier: Self) -> Self {
        let (interrupt, earlier) = (Arc::<AtomicBool>::default(), earlier.thread.take());
        let search = game.hint(&options.clone().interrupt(Arc::clone(&interrupt)));
        let thread = std::thread::Builder::new().stack_size(STACK).spawn(move || {
            _ = earlier.map(JoinHandle::join);
            search()
        });
        Self { hint: thread.is_err().then_some(Hint::None), interrupt, thread: thread.ok() }
    }

    pub fn listen(&mut self) {
        if let Some(thread) = self.thread.take_if(|thread| thread.is_finished()) {
            self.hint = Some(thread.join().unwrap_or(Hint::None));
        }
    }
}

impl Drop for Adviser {
    fn drop(&mut self) {
        self.interrupt.store(true, Relaxed);
    }
}
