//! Numbered jobs spread over threads, with their results taken in order.

use std::collections::BTreeMap;
use std::ops::{ControlFlow, Range};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, sync_channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// As much as the main thread has, since rules are worked out by recursion.
const STACK: usize = 8 << 20;
const GLANCE: Duration = Duration::from_millis(20);

#[derive(Clone)]
pub struct Crew {
    pub threads: usize,
    pub deadline: Option<Instant>,
    pub interrupt: Arc<AtomicBool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Finished,
    OutOfTime,
    Interrupted,
}

/// A job is given its number, and a flag that is set once its result is no longer wanted.
pub type Work<'a, T> = &'a (dyn Fn(u64, &Arc<AtomicBool>) -> T + Sync);

impl Crew {
    /// Passes each result to `take`, until that breaks. While it waits, it passes `None` now and then.
    pub(super) fn run<T: Send>(
        &self,
        jobs: Range<u64>,
        work: Work<T>,
        take: &mut dyn FnMut(Option<T>) -> ControlFlow<Ending>,
    ) -> Ending {
        let (stop, queue) = (Arc::new(AtomicBool::new(false)), Mutex::new(jobs.clone()));
        let next = || queue.lock().expect("no holder panics").next().filter(|_| !stop.load(Relaxed));
        let run_next = || next().map(|job| (job, work(job, &stop)));
        std::thread::scope(|scope| {
            let (sender, results) = sync_channel(self.threads);
            for _ in jobs.clone().take(self.threads) {
                let sender = sender.clone();
                let worker =
                    move || std::iter::from_fn(run_next).try_for_each(|result| sender.send(result).ok());
                // If the system refuses a thread, the others take its share.
                _ = std::thread::Builder::new().stack_size(STACK).spawn_scoped(scope, worker);
            }
            drop(sender);
            let (mut waiting, mut due) = (BTreeMap::new(), jobs.start);
            let ending = loop {
                if due >= jobs.end {
                    break Ending::Finished;
                } else if self.interrupt.load(Relaxed) {
                    break Ending::Interrupted;
                } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                    break Ending::OutOfTime;
                }
                if !waiting.contains_key(&due) {
                    waiting.extend(match results.recv_timeout(GLANCE) {
                        Err(RecvTimeoutError::Disconnected) => run_next(),
                        result => result.ok(),
                    });
                }
                if let ControlFlow::Break(ending) = take(waiting.remove(&due).inspect(|_| due += 1)) {
                    break ending;
                }
            };
            stop.store(true, Relaxed);
            ending
        })
    }

    /// The first job, by number, that finds something.
    pub(super) fn first<T: Send>(
        &self,
        jobs: Range<u64>,
        work: Work<Option<T>>,
    ) -> Result<Option<(u64, T)>, Ending> {
        let mut found = None;
        let ending =
            self.run(jobs, &|job, stop| work(job, stop).map(|result| (job, result)), &mut |result| {
                found = result.flatten();
                if found.is_some() { ControlFlow::Break(Ending::Finished) } else { ControlFlow::Continue(()) }
            });
        if ending == Ending::Finished { Ok(found) } else { Err(ending) }
    }
}
