//! Threads, from rayon. Where the system has none to give, the caller does the work.

use std::collections::BTreeMap;
use std::error::Error;
use std::ops::ControlFlow;
use std::sync::mpsc::{RecvTimeoutError, sync_channel};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use rayon::prelude::*;
use smallvec::SmallVec;

/// As much stack as the main thread has, since rules are worked out by recursion.
pub const STACK: usize = 8 << 20;
/// The most workers of [`map_in_order`]. Each idle one searches all the others for work.
pub const MAX_THREADS: usize = 256;
const GLANCE: Duration = Duration::from_millis(20);

/// Whether there is a pool of threads. Left to start its own, rayon panics if the system refuses one.
fn has_pool() -> bool {
    static HAS_GLOBAL: OnceLock<bool> = OnceLock::new();
    // An error with no source says that the pool is there already.
    let start =
        || rayon::ThreadPoolBuilder::new().build_global().err().is_none_or(|error| error.source().is_none());
    rayon::current_thread_index().is_some() || *HAS_GLOBAL.get_or_init(start)
}

/// Locks a mutex, even if a thread has panicked while it held it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Does jobs on as many threads, or in turn if there are none. A single job starts none.
pub fn each_at_once<T: Send, R: Send>(
    jobs: SmallVec<[T; 1]>,
    job: impl Fn(T) -> R + Sync + Send,
) -> SmallVec<[R; 1]> {
    if jobs.len() <= 1 || !has_pool() {
        return jobs.into_iter().map(job).collect();
    }
    jobs.into_vec().into_par_iter().map(job).collect::<Vec<_>>().into()
}

/// An ordered thread pool: does `workers` jobs at a time, and passes the results to `take` in the jobs' order.
///
/// A job is drawn only when a worker is free. While `take` waits, it is given `None` now and then. Once it breaks,
/// the jobs under way are waited for, so it should tell them to end. Up to `threads` in all serve [`each_at_once`].
pub fn map_in_order<Job, Done: Send, Why>(
    (workers, threads): (usize, usize),
    jobs: impl Iterator<Item = Job> + Send,
    work: &(dyn Fn(Job) -> Done + Sync),
    take: &mut dyn FnMut(Option<Done>) -> ControlFlow<Why>,
) -> ControlFlow<Why> {
    let jobs = Mutex::new(jobs.zip(0_u64..));
    let draw = || jobs.lock().expect("no holder panics").next();
    let results = || std::iter::from_fn(draw).map(|(job, number)| (number, work(job)));
    let gather = |pool: &rayon::ThreadPool| {
        pool.in_place_scope(|scope| {
            let (sender, receiver) = sync_channel(64 * workers);
            // Were a worker's loop an ordinary task, a thread that waits within its own job could steal it.
            scope.spawn_broadcast(move |_, thread| {
                if thread.index() < workers {
                    _ = results().try_for_each(|result| sender.send(result));
                }
            });
            let (mut early, mut due) = (BTreeMap::new(), 0);
            loop {
                if !early.contains_key(&due) {
                    match receiver.recv_timeout(GLANCE) {
                        Err(RecvTimeoutError::Disconnected) => return ControlFlow::Continue(()),
                        result => early.extend(result.ok()),
                    }
                }
                take(early.remove(&due).inspect(|_| due += 1))?;
            }
        })
    };
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    let size = if threads > workers { threads.min(cores()).max(workers) } else { workers };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(size).stack_size(STACK);
    pool.build_scoped(rayon::ThreadBuilder::run, gather)
        .unwrap_or_else(|_| results().try_for_each(|(_, done)| take(Some(done))))
}
