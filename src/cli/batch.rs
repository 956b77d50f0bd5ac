//! Many levels spread over threads, with their results handed back in order.

use std::collections::BTreeMap;
use std::io;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, RwLock, mpsc};

use crate::budget::default_memory;
use crate::solve::Options;

/// As much as the main thread has, since rules are worked out by recursion.
pub const STACK: usize = 8 << 20;

/// Does `work` on each job and passes the results to `deliver`, until the options' interrupt is set.
///
/// Threads share the memory limit. A job whose result is `starved` of memory runs again alone with
/// all of it, so that no answer depends on the number of threads.
pub fn run<Job: Clone + Send, Done: Send>(
    jobs: Vec<Job>,
    options: &Options,
    work: &(dyn Fn(Job, &Options) -> Done + Sync),
    starved: fn(&Done) -> bool,
    deliver: &mut dyn FnMut(Done) -> io::Result<()>,
) -> io::Result<()> {
    let options = &Options { levels: jobs.len(), ..options.clone() };
    let is_interrupted = || options.interrupt.as_ref().is_some_and(|flag| flag.load(Relaxed));
    let workers = options.threads.min(jobs.len());
    let queue = Mutex::new(jobs.into_iter().enumerate());
    let next = || {
        queue.lock().expect("no holder panics").next().filter(|&(index, _)| index == 0 || !is_interrupted())
    };
    let one_by_one = |deliver: &mut dyn FnMut(Done) -> io::Result<()>| {
        std::iter::from_fn(next).try_for_each(|(_, job)| deliver(work(job, options)))
    };
    if workers <= 1 {
        return one_by_one(deliver);
    }
    let memory = options.max_memory.unwrap_or_else(default_memory);
    let shared = Options {
        threads: options.threads / workers,
        max_memory: Some(memory / workers as u64),
        has_more_memory: true,
        ..options.clone()
    };
    let turn = RwLock::new(());
    let attempt = |job: Job| {
        let done = turn.read().map(|_sharing| work(job.clone(), &shared)).expect("no holder panics");
        if starved(&done) {
            turn.write().map(|_alone| work(job, options)).expect("no holder panics")
        } else {
            done
        }
    };
    std::thread::scope(|scope| {
        let (sender, results) = mpsc::channel();
        for _ in 0..workers {
            let (sender, attempt) = (sender.clone(), &attempt);
            let worker = move || {
                std::iter::from_fn(next).try_for_each(|(index, job)| sender.send((index, attempt(job))).ok())
            };
            // If the system refuses a thread, the others take its share.
            _ = std::thread::Builder::new().stack_size(STACK).spawn_scoped(scope, worker);
        }
        drop(sender);
        let (mut waiting, mut due) = (BTreeMap::new(), 0);
        for (index, done) in results {
            waiting.insert(index, done);
            while let Some(done) = waiting.remove(&due) {
                deliver(done)
                    .inspect_err(|_| options.interrupt.iter().for_each(|flag| flag.store(true, Relaxed)))?;
                due += 1;
            }
        }
        io::Result::Ok(())
    })?;
    // Jobs are left only if no thread could be started.
    one_by_one(deliver)
}
