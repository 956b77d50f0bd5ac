//! A lower bound made of table look-ups.

use std::cell::RefCell;

use super::census::Census;
use super::table::{Table, UNREACHABLE};
use crate::compile::Sketch;
use crate::search::{DEAD, LowerBound};

/// The states whose codes are read at once.
const BATCH: usize = 256;

/// One look-up: a table, and the parts that index it with their strides.
#[derive(Clone)]
pub struct LookUp {
    pub table: Table,
    pub index: Vec<(usize, u32)>,
}

/// The total of some look-ups, each mover of which is in `divisor` of them. So the total falls by at most
/// that many times a move's cost, and the quotient, rounded up, by at most the cost.
#[derive(Clone)]
pub struct Term {
    pub look_ups: Vec<LookUp>,
    pub divisor: u32,
}

pub struct Estimate<'s, 'w> {
    pub sketch: &'s Sketch<'w>,
    pub terms: Vec<Term>,
    /// Whether no move is charged to two terms. If not, the greatest term is the bound.
    pub adds_up: bool,
    /// Each is a bound by itself.
    pub censuses: Vec<Census>,
    pub width: usize,
    pub description: String,
}

thread_local! {
    static CODES: RefCell<Vec<u32>> = const { RefCell::new(Vec::new()) };
}

impl LowerBound for Estimate<'_, '_> {
    fn greatest(&self) -> u64 {
        let of_term =
            |term: &Term| (term.look_ups.len() as u64 * u64::from(UNREACHABLE)).div_ceil(term.divisor.into());
        self.censuses
            .iter()
            .map(|census| census.greatest)
            .fold(self.terms.iter().map(of_term).sum(), u64::max)
    }

    fn estimate(&self, states: &[u64], out: &mut Vec<u32>) {
        out.clear();
        CODES.with_borrow_mut(|codes| {
            for batch in states.chunks(BATCH * self.width).filter(|_| !self.terms.is_empty()) {
                self.sketch.read(batch, codes);
                self.add_batch(codes, batch.len() / self.width, out);
            }
        });
        out.resize(states.len() / self.width, 0);
        for census in &self.censuses {
            out.iter_mut()
                .zip(states.chunks(self.width))
                .for_each(|(bound, state)| *bound = census.estimate(state).max(*bound));
        }
    }
}

impl Estimate<'_, '_> {
    fn add_batch(&self, codes: &[u32], count: usize, out: &mut Vec<u32>) {
        let (mut bounds, mut worst) = ([0_u32; BATCH], [0_u8; BATCH]);
        for term in &self.terms {
            let mut totals = [0_u32; BATCH];
            for LookUp { table, index } in &term.look_ups {
                let (mut indexes, mut found) = ([0_u32; BATCH], [0_u8; BATCH]);
                for &(part, stride) in index {
                    indexes
                        .iter_mut()
                        .zip(&codes[part * count..][..count])
                        .for_each(|(index, code)| *index += code * stride);
                }
                found
                    .iter_mut()
                    .zip(&indexes[..count])
                    .for_each(|(found, &index)| *found = table[index as usize]);
                totals.iter_mut().zip(&found[..count]).for_each(|(total, &found)| *total += u32::from(found));
                worst.iter_mut().zip(&found[..count]).for_each(|(worst, &found)| *worst = found.max(*worst));
            }
            for (bound, &total) in bounds.iter_mut().zip(&totals[..count]) {
                let share = if term.divisor == 1 { total } else { total.div_ceil(term.divisor) };
                *bound = if self.adds_up { *bound + share } else { share.max(*bound) };
            }
        }
        out.extend(
            bounds
                .iter()
                .zip(&worst[..count])
                .map(|(&bound, &worst)| if worst == UNREACHABLE { DEAD } else { bound }),
        );
    }
}
