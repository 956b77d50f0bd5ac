//! Sharing out a round whose order matters. Any thread expands a batch, and the edges are stored in the batches' order.
//!
//! Whichever thread finds the store free takes in all that is due, as in flat combining (Hendler and others, 2010).
//! So no thread waits, and what comes of the round is what would on one.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::view::{ThreadScratch, View};
use super::worker::{Epoch, Worker, batch_words};
use crate::budget::Limit;
use crate::edges::Expansion;
use crate::host::{each_at_once, lock};

/// The edges that wait for their turn, by batch, and lists that are free to be filled again.
#[derive(Default)]
pub struct Tray {
    waiting: BTreeMap<usize, Expansion>,
    spare: Vec<Expansion>,
}

/// Gives, in order, the edges that the keeper has not yet taken.
pub fn expand(
    graph: &dyn View,
    round: &[u64],
    (keeper, threads): (&mut Worker, &mut [ThreadScratch]),
    tray: &Mutex<Tray>,
    shift: &Epoch,
) -> Result<Vec<Expansion>, Limit> {
    let batches = Vec::from_iter(round.chunks(batch_words(shift.shape.width)));
    let (drawn, keeper) = (AtomicUsize::new(0), Mutex::new((keeper, 0)));
    let work = |scratch: &mut ThreadScratch| loop {
        let number = drawn.fetch_add(1, Relaxed);
        let Some(batch) = batches.get(number) else { return Ok(()) };
        let mut out = lock(tray).spare.pop().unwrap_or_default();
        out.wants_weights = true;
        graph.expand(batch, shift.store, scratch, &mut out, shift.budget)?;
        shift.budget.check()?;
        lock(tray).waiting.insert(number, out);
        let Ok(mut held) = keeper.try_lock() else { continue };
        let (keeper, due) = &mut *held;
        let take = |number: usize| lock(tray).waiting.remove(&number);
        while let Some(mut out) = take(*due) {
            if !keeper.has_room(&out, shift) {
                lock(tray).waiting.insert(*due, out);
                break;
            }
            keeper.adopt(&mut out, shift);
            keeper.keep(shift)?;
            lock(tray).spare.push(out);
            *due += 1;
        }
    };
    each_at_once(threads.iter_mut().collect(), work).into_iter().collect::<Result<(), Limit>>()?;
    Ok(std::mem::take(&mut lock(tray).waiting).into_values().collect())
}
