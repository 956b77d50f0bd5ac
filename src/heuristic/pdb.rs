//! A pattern database (Culberson and Schaeffer, 1998): a projection's distances to a win, by backward search.

use std::hint::select_unpredictable;
use std::sync::Arc;

use super::space::AbstractStateSpace;
use crate::budget::filled;
use crate::budget::{Budget, Ceiling, Limit};
use crate::edges::Edges;

/// No win can be reached. Real distances are cut off just below it.
pub const UNREACHABLE: u8 = u8::MAX;

/// An edge is kept as its source above so many bits of its weight, which is cut off to fit.
const WEIGHT_BITS: u32 = 6;
const HEAVIEST: u64 = (1 << WEIGHT_BITS) - 1;
/// More edges than this are worked out twice, once to count them and once to place them.
const MAX_KEPT: usize = 1 << 20;
pub const LARGEST_TABLE: u64 = 1 << 24;

pub type PatternDatabase = Arc<Vec<u8>>;

/// The distance one edge further on.
#[inline(always)]
pub fn beyond(distance: u8, weight: u64) -> u8 {
    distance.saturating_add(weight.min(HEAVIEST) as u8).min(UNREACHABLE - 1)
}

/// A projection with its edges turned round.
pub struct Backward {
    /// The edges into each state lie together, from `starts[state]` to the next state's start.
    starts: Vec<u32>,
    edges: Vec<u32>,
    /// The winning edges, each with its target.
    pub wins: Vec<(u32, u32)>,
}

impl Backward {
    pub fn of(space: &AbstractStateSpace, budget: &Budget) -> Result<Self, Limit> {
        let size = space.size;
        budget.allow_memory(6 * size as u64)?;

        let edge = |source: u32, weight: u64| source << WEIGHT_BITS | weight.min(HEAVIEST) as u32;
        // Edges that lead to no other state go to one more place, which saves a branch that can't be predicted.
        let arrivals = |batch: &Edges, list: &mut Vec<(u32, u32)>| {
            let edges = batch.targets.iter().zip(&batch.weights).zip(&batch.sources);
            list.extend(edges.map(|((&target, &weight), &source)| {
                let leads_on = space.has(target) & (target != u64::from(source));
                (edge(source, weight), select_unpredictable(leads_on, target as u32, size as u32))
            }));
        };
        let (mut starts, mut wins) = (filled(0_u32, size + 1)?, Vec::new());
        let (mut kept, mut all) = (Vec::new(), 0);
        space.each_edge(
            |_| true,
            budget,
            |batch, may_win| {
                kept.truncate(if all > MAX_KEPT { 0 } else { all });
                arrivals(batch, &mut kept);
                for &(_, target) in &kept[kept.len() - batch.targets.len()..] {
                    starts[target as usize] = starts[target as usize].wrapping_add(1);
                }
                all += batch.targets.len();
                if may_win {
                    let real = batch.each(1).filter(|((target, _), _)| space.has(target[0]));
                    wins.extend(
                        real.map(|((target, weight), source)| (edge(source, weight), target[0] as u32)),
                    );
                }
                budget.allow_memory(6 * size as u64 + 8 * (kept.capacity() + wins.capacity()) as u64)
            },
        )?;
        u32::try_from(all).map_err(|_| Ceiling::Extra)?;
        starts[size] = 0;
        (1..=size).for_each(|state| starts[state] += starts[state - 1]);
        let spare = starts[size] as usize;
        budget.allow_memory((6 * size + 4 * spare + 8 * (kept.capacity() + wins.capacity())) as u64)?;
        let mut edges = filled(0_u32, spare + 1)?;
        let mut place = |list: &[(u32, u32)]| {
            for &(edge, target) in list {
                let start = &mut starts[target as usize];
                *start -= u32::from(target as usize != size);
                edges[*start as usize] = edge;
            }
        };
        if kept.len() == all {
            place(&kept);
        } else {
            space.each_edge(
                |_| true,
                budget,
                |batch, _| {
                    kept.clear();
                    arrivals(batch, &mut kept);
                    place(&kept);
                    Ok(())
                },
            )?;
        }
        Ok(Self { starts, edges, wins })
    }

    /// Makes the edges free that change only the lowest digits of an index, which have so many values.
    pub fn waive(&mut self, context: u32) {
        let waived = |edge: u32, target: u32| {
            if (edge >> WEIGHT_BITS) / context == target / context { edge & !(HEAVIEST as u32) } else { edge }
        };
        for (target, &[start, end]) in (0..).zip(self.starts.array_windows()) {
            self.edges[start as usize..end as usize]
                .iter_mut()
                .for_each(|edge| *edge = waived(*edge, target));
        }
        self.wins.iter_mut().for_each(|(edge, target)| *edge = waived(*edge, *target));
    }

    /// Each state's distance to a win whose state passes a test.
    pub fn distances(&self, counts: impl Fn(usize) -> bool, budget: &Budget) -> Result<Vec<u8>, Limit> {
        let mut distances = filled(UNREACHABLE, self.starts.len() - 1)?;
        let mut farthest = 0;
        let mut reach = |distances: &mut [u8], edge: u32, rest: u8| {
            let through = beyond(rest, u64::from(edge) & HEAVIEST);
            let known = &mut distances[(edge >> WEIGHT_BITS) as usize];
            let is_nearer = through < *known;
            *known = through.min(*known);
            farthest = farthest.max(*known);
            (is_nearer & (through == rest), farthest)
        };
        let wins = self.wins.iter().filter(|&&(_, target)| counts(target as usize));
        let mut last = wins.map(|&(edge, _)| reach(&mut distances, edge, 0).1).last().unwrap_or(0);
        // Dijkstra's search. A sweep for each distance meets the states in the order in which they lie in memory.
        let (mut distance, mut behind) = (0, Vec::new());
        while distance <= last {
            let mut next = 0;
            while let Some(found) = memchr::memchr(distance, &distances[next..]) {
                next += found + 1;
                behind.push(next - 1);
                while let Some(state) = behind.pop() {
                    for &edge in &self.edges[self.starts[state] as usize..self.starts[state + 1] as usize] {
                        let is_as_near;
                        (is_as_near, last) = reach(&mut distances, edge, distance);
                        if is_as_near && ((edge >> WEIGHT_BITS) as usize) < next {
                            behind.push((edge >> WEIGHT_BITS) as usize);
                        }
                    }
                    budget.tick()?;
                }
            }
            distance += 1;
        }
        Ok(distances)
    }
}
