//! The minimum-cost matching heuristic (Junghanns and Schaeffer, 2001).
//!
//! Interchangeable solid movers can't end on one place. So each is given a place of its own, in the
//! cheapest way, and their distances to those places are added up.

use itertools::Itertools;

use super::pdb::{Backward, LARGEST_TABLE, UNREACHABLE};
use super::projection::Projection;
use super::space::AbstractStateSpace;
use crate::budget::{Budget, Limit};
use crate::compile::FactoredTask;

/// The most places that a mover may end on.
pub const MAX_GOALS: usize = 64;

pub struct Matching {
    /// For each state of one mover's projection, its distance to a win on each goal.
    rows: Vec<u8>,
    goals: usize,
}

impl Matching {
    /// For so many movers like the projection's own. `None` if they may share a place, or end on too many.
    pub fn new(
        task: &FactoredTask,
        projection: &Projection,
        movers: usize,
        budget: &Budget,
    ) -> Result<Option<Self>, Limit> {
        let places = &task.units[projection.units[projection.context]].places;
        let space = AbstractStateSpace::new(task, projection, budget)?;
        let (backward, place_of) =
            (Backward::of(&space, budget)?, |state: usize| state / (space.size / places.len()));
        let goals: Vec<_> =
            backward.wins.iter().map(|&(_, target)| place_of(target as usize)).unique().collect();
        let are_exclusive = goals.iter().all(|&goal| !places[goal].1.is_empty());
        if !are_exclusive
            || !(movers..=MAX_GOALS).contains(&goals.len())
            || (goals.len() * space.size) as u64 > LARGEST_TABLE
        {
            return Ok(None);
        }
        budget.allow_memory((goals.len() * space.size) as u64)?;
        let mut rows = vec![0; goals.len() * space.size];
        for (column, &goal) in goals.iter().enumerate() {
            let distances = backward.distances(|state| place_of(state) == goal, budget)?;
            rows.chunks_mut(goals.len()).zip(distances).for_each(|(row, distance)| row[column] = distance);
        }
        Ok(Some(Self { rows, goals: goals.len() }))
    }

    pub fn entries(&self) -> usize {
        self.rows.len()
    }

    /// For movers in these states of the projection. `None` if they can't all reach a goal.
    pub fn least_total(&self, states: &[u32]) -> Option<u32> {
        assign(states.len(), self.goals, |mover| {
            &self.rows[states[mover] as usize * self.goals..][..self.goals]
        })
    }
}

/// The Hungarian method, by shortest augmenting paths. It runs for every state, so it allocates nothing.
pub fn assign<'r>(movers: usize, goals: usize, row: impl Fn(usize) -> &'r [u8]) -> Option<u32> {
    const FREE: u8 = u8::MAX;
    const FAR: i32 = i32::MAX / 2;
    // A goal's price falls as movers compete for it.
    let (mut prices, mut owners) = ([0_i32; MAX_GOALS], [FREE; MAX_GOALS]);
    let (mut lengths, mut before) = ([0_i32; MAX_GOALS], [FREE; MAX_GOALS]);
    for newcomer in 0..movers {
        let (mut mover, mut via, mut base, mut open) = (newcomer, FREE, 0, u64::MAX >> (64 - goals));
        lengths[..goals].fill(FAR);
        let last = loop {
            // Among goals equally near, a free one comes first.
            let mut best = (2 * FAR, 0);
            for (goal, &distance) in row(mover).iter().enumerate().filter(|&(goal, _)| open >> goal & 1 == 1)
            {
                let through =
                    if distance == UNREACHABLE { FAR } else { base + i32::from(distance) - prices[goal] };
                if through < lengths[goal] {
                    (lengths[goal], before[goal]) = (through, via);
                }
                let rank = 2 * lengths[goal] + i32::from(owners[goal] != FREE);
                best = if rank < best.0 { (rank, goal) } else { best };
            }
            let goal = (best.0 < 2 * FAR).then_some(best.1)?;
            if owners[goal] == FREE {
                break goal;
            }
            (mover, via, open) = (owners[goal].into(), goal as u8, open & !(1 << goal));
            base = lengths[goal] - (i32::from(row(mover)[goal]) - prices[goal]);
        };
        for goal in (0..goals).filter(|goal| open >> goal & 1 == 0) {
            prices[goal] -= lengths[last] - lengths[goal];
        }
        let mut goal = last;
        while before[goal] != FREE {
            (owners[goal], goal) = (owners[usize::from(before[goal])], before[goal].into());
        }
        owners[goal] = newcomer as u8;
    }
    let taken = (0..goals).filter(|&goal| owners[goal] != FREE);
    Some(taken.map(|goal| u32::from(row(owners[goal].into())[goal])).sum())
}
