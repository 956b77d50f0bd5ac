//! Threads, from rayon. Where the system has none to give, the caller does the work.

use std::error::Error;
use std::sync::OnceLock;

use rayon::prelude::*;
use smallvec::SmallVec;

/// Whether there is a pool of threads. Left to start its own, rayon panics if the system refuses one.
fn has_pool() -> bool {
    static HAS_GLOBAL: OnceLock<bool> = OnceLock::new();
    // An error with no source says that the pool is there already.
    let start =
        || rayon::ThreadPoolBuilder::new().build_global().err().is_none_or(|error| error.source().is_none());
    rayon::current_thread_index().is_some() || *HAS_GLOBAL.get_or_init(start)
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
