//! Many levels spread over threads, with their results handed back in order.

use std::collections::VecDeque;
use std::io;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, mpsc};

use super::memory;
use carom::host::default_memory;
use carom::solve::Options;

/// As much as the main thread has, since rules are worked out by recursion.
pub const STACK: usize = 8 << 20;

/// Results that wait for their turn may take this much while a job runs alone.
const MAX_WAITING_BYTES: u64 = 1 << 20;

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
    let mut line = Line { places: jobs.into_iter().map(|job| (job, None)).collect(), delivered: 0 };
    let used_at_first = memory::used();
    while !line.places.is_empty() {
        if options.threads.min(line.places.len()) > 1 && line.places[0].1.is_none() && !is_interrupted() {
            line = share(line, options, work, starved, deliver)?;
        }
        // What is first now has starved, or is the last, or no thread could be started for it.
        let Some((job, done)) = line.places.pop_front() else { break };
        deliver(match done {
            Some(done) if !starved(&done) || is_interrupted() => done,
            None if line.delivered > 0 && is_interrupted() => break,
            _ => {
                if memory::used() > used_at_first + MAX_WAITING_BYTES {
                    line.places.iter_mut().for_each(|(_, done)| _ = done.take_if(|done| !starved(done)));
                }
                work(job, options)
            }
        })?;
        line.delivered += 1;
    }
    Ok(())
}

/// The jobs that are not yet delivered, each with its result if it has one.
struct Line<Job, Done> {
    places: VecDeque<(Job, Option<Done>)>,
    delivered: usize,
}

/// Works on all the threads until a job starves, and delivers what is due meanwhile.
fn share<Job: Clone + Send, Done: Send>(
    line: Line<Job, Done>,
    options: &Options,
    work: &(dyn Fn(Job, &Options) -> Done + Sync),
    starved: fn(&Done) -> bool,
    deliver: &mut dyn FnMut(Done) -> io::Result<()>,
) -> io::Result<Line<Job, Done>> {
    let workers = options.threads.min(line.places.len());
    let shared = Options {
        threads: options.threads / workers,
        max_memory: Some(options.max_memory.unwrap_or_else(default_memory) / workers as u64),
        has_more_memory: true,
        ..options.clone()
    };
    let (begun, has_starved) = (line.delivered, AtomicBool::new(false));
    let state = Mutex::new((line, begun));
    let lock = || state.lock().expect("no holder panics");
    let next = || {
        if has_starved.load(Relaxed) || options.interrupt.as_ref().is_some_and(|flag| flag.load(Relaxed)) {
            return None;
        }
        let (line, begun) = &mut *lock();
        let first = begun.saturating_sub(line.delivered);
        let at = (first..line.places.len()).find(|&at| line.places[at].1.is_none())?;
        *begun = line.delivered + at + 1;
        Some((*begun - 1, line.places[at].0.clone()))
    };
    let due = || {
        let (line, _) = &mut *lock();
        let (_, done) =
            line.places.pop_front_if(|(_, done)| done.as_ref().is_some_and(|done| !starved(done)))?;
        line.delivered += 1;
        done
    };
    std::thread::scope(|scope| {
        let (sender, results) = mpsc::sync_channel(64 * workers);
        for _ in 0..workers {
            let (sender, shared, has_starved) = (sender.clone(), &shared, &has_starved);
            let worker = move || {
                std::iter::from_fn(next).try_for_each(|(number, job)| {
                    let done = work(job, shared);
                    has_starved.fetch_or(starved(&done), Relaxed);
                    sender.send((number, done)).ok()
                })
            };
            // If the system refuses a thread, the others take its share.
            _ = std::thread::Builder::new().stack_size(STACK).spawn_scoped(scope, worker);
        }
        drop(sender);
        results.into_iter().try_for_each(|(number, done)| {
            {
                let (line, _) = &mut *lock();
                line.places[number - line.delivered].1 = Some(done);
            }
            (std::iter::from_fn(due).try_for_each(&mut *deliver))
                .inspect_err(|_| options.interrupt.iter().for_each(|flag| flag.store(true, Relaxed)))
        })
    })?;
    Ok(state.into_inner().expect("no holder panics").0)
}
