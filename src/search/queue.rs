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

    /// Queues the targets of edges from states of one cost. Those of free edges stay in `targets`.
    pub fn push(&mut self, cost: u64, targets: &mut Vec<u64>, weights: &[u64], width: usize) {
        let mut free = 0;
        // Edges from one instruction come together, and often weigh the same.
        let (mut start, runs_are_long) = (0, weights.iter().take(16).all(|&weight| weight == weights[0]));
        if let (Self::Ring(ring), 1, false) = (&mut *self, width, runs_are_long) {
            let mask = ring.len() - 1;
            for (&target, &weight) in targets.iter().zip(weights) {
                ring[(cost + weight) as usize & mask].push(target);
            }
            targets.clear();
            return targets.append(&mut ring[cost as usize & mask]);
        }
        for run in weights.chunk_by(|a, b| a == b) {
            let words = start..start + run.len() * width;
            start = words.end;
            if run[0] == 0 {
                targets.copy_within(words.clone(), free);
                free += words.len();
            } else {
                self.bucket(cost + run[0]).extend_from_slice(&targets[words]);
            }
        }
        targets.truncate(free);
    }

    fn bucket(&mut self, cost: u64) -> &mut Vec<u64> {
        match self {
            Self::Ring(ring) => {
                let at = cost as usize & (ring.len() - 1);
                &mut ring[at]
            }
            Self::Sparse(buckets) => buckets.entry(cost).or_default(),
        }
    }

    /// The cheapest bucket, all of which cost more than `after`. `spare`, which is empty, may take its place.
    pub fn pop(&mut self, after: u64, spare: Vec<u64>) -> Option<(u64, Vec<u64>)> {
        match self {
            Self::Ring(ring) => {
                let mask = ring.len() - 1;
                let cost =
                    (after + 1..=after + mask as u64).find(|&cost| !ring[cost as usize & mask].is_empty())?;
                Some((cost, std::mem::replace(&mut ring[cost as usize & mask], spare)))
            }
            Self::Sparse(buckets) => buckets.pop_first(),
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
