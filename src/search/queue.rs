//! States waiting for their cost to come up. One may wait several times, at different costs.

use std::collections::BTreeMap;

use super::Shape;

/// With a greater weight, most buckets of a ring would be empty.
const LONGEST_RING: u64 = 1 << 11;

pub enum Queue {
    /// The bucket for a cost is at that cost modulo the length, a power of two above every weight.
    Ring(Vec<Vec<u64>>),
    Sparse(BTreeMap<u64, Vec<u64>>),
}

impl Queue {
    pub fn new(shape: Shape) -> Self {
        match shape.greatest_weight {
            weight if weight < LONGEST_RING => {
                Self::Ring(vec![Vec::new(); (weight as usize + 1).next_power_of_two()])
            }
            _ => Self::Sparse(BTreeMap::new()),
        }
    }

    /// Queues the targets of edges, none of them free, from states of one cost.
    pub fn push(&mut self, cost: u64, targets: &[u64], weights: &[u64], width: usize) {
        // Edges from one instruction come together, and often weigh the same.
        let runs_are_long = weights.iter().take(16).all(|&weight| weight == weights[0]);
        if let (Self::Ring(ring), 1, false) = (&mut *self, width, runs_are_long) {
            let mask = ring.len() - 1;
            for (&target, &weight) in targets.iter().zip(weights) {
                ring[(cost + weight) as usize & mask].push(target);
            }
            return;
        }
        let mut rest = targets;
        for run in weights.chunk_by(|a, b| a == b) {
            self.bucket(cost + run[0]).extend_from_slice(&rest[..run.len() * width]);
            rest = &rest[run.len() * width..];
        }
    }

    pub fn bucket(&mut self, cost: u64) -> &mut Vec<u64> {
        match self {
            Self::Ring(ring) => {
                let at = cost as usize & (ring.len() - 1);
                &mut ring[at]
            }
            Self::Sparse(buckets) => buckets.entry(cost).or_default(),
        }
    }

    /// The least cost at which a state waits. All cost more than `after`.
    pub fn cheapest(&self, after: u64) -> Option<u64> {
        match self {
            Self::Ring(ring) => {
                let mask = ring.len() - 1;
                (after + 1..=after + mask as u64).find(|&cost| !ring[cost as usize & mask].is_empty())
            }
            Self::Sparse(buckets) => buckets.keys().next().copied(),
        }
    }

    /// Moves the states that wait at the cheapest cost, if that is `cost`, to a list.
    pub fn take(&mut self, cost: u64, into: &mut Vec<u64>) {
        match self {
            Self::Ring(_) => pour(self.bucket(cost), into),
            Self::Sparse(buckets) => pour(&mut buckets.remove(&cost).unwrap_or_default(), into),
        }
    }

    /// An estimate that is cheap to make, and errs on the high side.
    pub fn bytes(&self) -> u64 {
        let words: usize = match self {
            Self::Ring(ring) => ring.iter().map(Vec::capacity).sum(),
            Self::Sparse(buckets) => buckets.values().map(|bucket| bucket.capacity() + 8).sum(),
        };
        8 * words as u64
    }

    /// How many buckets [`bytes`](Self::bytes) looks at.
    pub fn buckets(&self) -> usize {
        match self {
            Self::Ring(ring) => ring.len(),
            Self::Sparse(buckets) => buckets.len(),
        }
    }
}

/// Empties one list into another. The first to be poured is not copied.
pub fn pour(from: &mut Vec<u64>, into: &mut Vec<u64>) {
    if into.is_empty() && !from.is_empty() { std::mem::swap(from, into) } else { into.append(from) }
}
