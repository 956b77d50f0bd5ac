//! Numbered jobs on the host's ordered pool, until a deadline or an interrupt.

use std::ops::{ControlFlow, Range};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::budget::{Budget, Limit};
use crate::host::map_in_order;

pub struct Jobs {
    pub threads: usize,
    pub budget: Budget,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub enum Ending {
    Finished,
    OutOfTime,
    Interrupted,
}

/// A job is given its number, and a flag that is set once its result is no longer wanted.
pub type Work<'a, T> = &'a (dyn Fn(u64, &Arc<AtomicBool>) -> T + Sync);

impl Jobs {
    /// Passes each result to `take`, until that breaks. While it waits, it passes `None` now and then.
    pub fn run<T: Send>(
        &self,
        jobs: Range<u64>,
        work: Work<T>,
        take: &mut dyn FnMut(Option<T>) -> ControlFlow<Ending>,
    ) -> Ending {
        let (stop, workers) =
            (Arc::new(AtomicBool::new(false)), jobs.clone().take(self.threads).count().max(1));
        let jobs = jobs.take_while(|_| !stop.load(Relaxed));
        let flow = map_in_order((workers, workers), jobs, &|job| work(job, &stop), &mut |result| {
            let flow = match self.budget.check() {
                Ok(()) => take(result),
                Err(Limit::Interrupted) => ControlFlow::Break(Ending::Interrupted),
                Err(_) => ControlFlow::Break(Ending::OutOfTime),
            };
            stop.store(flow.is_break(), Relaxed);
            flow
        });
        flow.break_value().unwrap_or(Ending::Finished)
    }

    /// The first job, by number, that finds something.
    pub fn first<T: Send>(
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
