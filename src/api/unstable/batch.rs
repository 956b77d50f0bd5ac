//! Many jobs that share one set of threads and one limit on memory.

use std::collections::VecDeque;
use std::ops::ControlFlow::{Break, Continue};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::api::Options;
use crate::host::{MAX_THREADS, default_memory, map_in_order};
use crate::solve;

/// Results that wait for their turn may take this much while a job runs alone.
const MAX_WAITING_BYTES: u64 = 1 << 20;

/// Does `work` on each job and passes the results to `deliver` in order, until the options' interrupt is set.
///
/// Threads share the memory limit. A job whose result is `starved` of memory runs again alone with
/// all of it, so that no answer depends on the number of threads.
pub fn each_in_order<Job: Clone + Send, Done: Send, E>(
    jobs: Vec<Job>,
    options: &Options,
    work: &(dyn Fn(Job, &Options) -> Done + Sync),
    starved: fn(&Done) -> bool,
    deliver: &mut dyn FnMut(Done) -> Result<(), E>,
) -> Result<(), E> {
    let whole = &Options(solve::Options { levels: jobs.len(), ..options.0.clone() });
    let solve::Options { threads, max_memory, gauge, ref interrupt, levels, .. } = whole.0;
    let is_interrupted = || interrupt.as_ref().is_some_and(|flag| flag.load(Relaxed));
    let used = || gauge.map_or(0, |gauge| gauge.used());
    // The jobs that are not yet delivered, each with its result if it has one.
    let mut line: VecDeque<(Job, Option<Done>)> = jobs.into_iter().map(|job| (job, None)).collect();
    let used_at_first = used();
    while !line.is_empty() {
        let workers = threads.min(line.len()).min(MAX_THREADS);
        if workers > 1 && line[0].1.is_none() && !is_interrupted() {
            let share = Options(solve::Options {
                threads: threads / workers,
                max_memory: Some(max_memory.unwrap_or_else(default_memory) / workers as u64),
                has_more_memory: true,
                ..whole.0.clone()
            });
            let (mut rest, has_starved) = (std::mem::take(&mut line), AtomicBool::new(false));
            let jobs =
                std::iter::from_fn(|| rest.pop_front_if(|_| !has_starved.load(Relaxed) && !is_interrupted()));
            let work = |(job, done): (Job, Option<Done>)| {
                let done = done.unwrap_or_else(|| work(job.clone(), &share));
                has_starved.fetch_or(starved(&done), Relaxed);
                (job, done)
            };
            let flow = map_in_order((workers, threads), jobs, &work, &mut |result| {
                let Some((job, done)) = result else { return Continue(()) };
                if !line.is_empty() || starved(&done) {
                    line.push_back((job, Some(done)));
                } else if let Err(error) = deliver(done) {
                    interrupt.iter().for_each(|flag| flag.store(true, Relaxed));
                    return Break(error);
                }
                Continue(())
            });
            flow.break_value().map_or(Ok(()), Err)?;
            line.append(&mut rest);
        }
        // What is first now has starved, or is the last.
        let has_delivered = line.len() < levels;
        let Some((job, done)) = line.pop_front() else { break };
        deliver(match done {
            Some(done) if !starved(&done) || is_interrupted() => done,
            None if has_delivered && is_interrupted() => break,
            _ => {
                if used() > used_at_first + MAX_WAITING_BYTES {
                    line.iter_mut().for_each(|(_, done)| _ = done.take_if(|done| !starved(done)));
                }
                work(job, whole)
            }
        })?;
    }
    Ok(())
}
