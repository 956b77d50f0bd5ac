//! A projection's distances to a win, found by searching it backwards.

use std::sync::{Arc, Mutex, PoisonError};

use super::projection::Projection;
use crate::budget::{Budget, Limit};
use crate::compile::Sketch;
use crate::ir::{Expansion, Listing, Program, Scratch};
use crate::world::Cell;

/// No win can be reached. Real distances are cut off just below it.
pub const UNREACHABLE: u8 = u8::MAX;

/// An edge is kept as its source above so many bits of its weight, which is cut off to fit.
const WEIGHT_BITS: u32 = 6;
pub const LARGEST_TABLE: u64 = 1 << 24;
const BATCH: usize = 256;

pub type Table = Arc<[u8]>;

/// Is given a state's codes and its index.
type Visit<'a> = &'a mut dyn FnMut(&[u64], usize) -> Result<(), Limit>;

/// All that a table depends on.
#[derive(PartialEq, Eq)]
struct Recipe {
    listing: Listing,
    space: Space,
}

#[derive(PartialEq, Eq)]
struct Space {
    radices: Vec<u64>,
    /// For each part and code, the cells that it takes for itself.
    cells: Vec<Vec<Vec<Cell>>>,
}

/// The latest large tables, for other levels that have the same projections.
static SHARED: Mutex<Vec<(Recipe, Table)>> = Mutex::new(Vec::new());
const MOST_SHARED: usize = 12;
const LEAST_SHARED_SIZE: usize = 1 << 12;

pub fn distances(sketch: &Sketch, projection: &Projection, budget: &Budget) -> Result<Table, Limit> {
    let program = projection.program(sketch).ok_or(Limit::Size)?;
    let of_unit = |unit: &crate::compile::Unit| {
        let of_part = |part| {
            if part + 1 == unit.parts.end {
                unit.places.iter().map(|(_, cells)| cells.clone()).collect()
            } else {
                Vec::new()
            }
        };
        unit.parts.clone().map(of_part).collect::<Vec<_>>()
    };
    let space = Space {
        radices: projection.radices(sketch),
        cells: projection.units(sketch).flat_map(of_unit).collect(),
    };
    let Some(listing) = program.listing() else { return space.search(&program, budget) };
    let (recipe, shared) =
        (Recipe { listing, space }, || SHARED.lock().unwrap_or_else(PoisonError::into_inner));
    if let Some((_, table)) = shared().iter().find(|(other, _)| *other == recipe) {
        return Ok(Arc::clone(table));
    }
    let table = recipe.space.search(&program, budget)?;
    if table.len() >= LEAST_SHARED_SIZE {
        let mut shared = shared();
        shared.truncate(MOST_SHARED - 1);
        shared.insert(0, (recipe, Arc::clone(&table)));
    }
    Ok(table)
}

impl Space {
    /// Visits each state in which no two movers share a cell.
    fn each_state(&self, visit: Visit) -> Result<(), Limit> {
        let places = self.cells.iter().flatten().flatten().max().map_or(0, |&cell| cell as usize + 1);
        self.fill(&mut vec![0; self.radices.len()], self.radices.len(), 0, &mut vec![false; places], visit)
    }

    fn fill(
        &self,
        codes: &mut [u64],
        open: usize,
        index: usize,
        taken: &mut [bool],
        visit: Visit,
    ) -> Result<(), Limit> {
        let Some(part) = open.checked_sub(1) else { return visit(codes, index) };
        for code in 0..self.radices[part] as usize {
            let cells = self.cells[part].get(code).map_or(&[][..], Vec::as_slice);
            if !cells.iter().any(|&cell| taken[cell as usize]) {
                codes[part] = code as u64;
                cells.iter().for_each(|&cell| taken[cell as usize] = true);
                self.fill(codes, part, index * self.radices[part] as usize + code, taken, visit)?;
                cells.iter().for_each(|&cell| taken[cell as usize] = false);
            }
        }
        Ok(())
    }

    /// Calls `visit` with each edge's source, target, weight, and whether it wins.
    fn each_edge(
        &self,
        program: &Program,
        budget: &Budget,
        mut visit: impl FnMut(usize, usize, u8, bool),
    ) -> Result<(), Limit> {
        let mut out = Expansion { wants_weights: true, wants_sources: true, ..Expansion::default() };
        let (mut scratch, mut states, mut indexes) = (Scratch::default(), Vec::new(), Vec::new());
        let mut flush = |states: &mut Vec<u64>, indexes: &mut Vec<usize>| {
            out.clear();
            program.run(states, self.radices.len(), &mut scratch, &mut out, budget)?;
            for (edges, won) in [(&out.onward, false), (&out.winning, true)] {
                for ((&source, &target), &weight) in
                    edges.sources.iter().zip(&edges.targets).zip(&edges.weights)
                {
                    visit(
                        indexes[source as usize],
                        target as usize,
                        weight.min((1 << WEIGHT_BITS) - 1) as u8,
                        won,
                    );
                }
            }
            states.clear();
            indexes.clear();
            budget.check()
        };
        self.each_state(&mut |codes, index| {
            states.extend_from_slice(codes);
            indexes.push(index);
            if indexes.len() == BATCH { flush(&mut states, &mut indexes) } else { Ok(()) }
        })?;
        flush(&mut states, &mut indexes)
    }

    fn search(&self, program: &Program, budget: &Budget) -> Result<Table, Limit> {
        let size = self.radices.iter().product::<u64>() as usize;
        budget.allow_memory(8 * size as u64)?;
        let mut is_state = vec![0_u64; size.div_ceil(64)];
        self.each_state(&mut |_, index| {
            is_state[index / 64] |= 1 << (index % 64);
            Ok(())
        })?;
        let is_state = |index: usize| index < size && is_state[index / 64] >> (index % 64) & 1 == 1;
        // The edges into each state lie together, from `starts[state]` to the next state's start.
        let (mut distances, mut starts, mut count) = (vec![UNREACHABLE; size], vec![0_u32; size + 1], 0_u64);
        self.each_edge(program, budget, |source, target, weight, won| match won {
            _ if !is_state(target) => {}
            true => distances[source] = distances[source].min(weight),
            false => (starts[target], count) = (starts[target].wrapping_add(1), count + 1),
        })?;
        budget.allow_memory(8 * size as u64 + 4 * count)?;
        let mut edges = vec![0_u32; u32::try_from(count).map_err(|_| Limit::Size)? as usize];
        (1..=size).for_each(|state| starts[state] += starts[state - 1]);
        self.each_edge(program, budget, |source, target, weight, won| {
            if !won && is_state(target) {
                starts[target] -= 1;
                edges[starts[target] as usize] = (source as u32) << WEIGHT_BITS | u32::from(weight);
            }
        })?;
        spread(&mut distances, |state| &edges[starts[state] as usize..starts[state + 1] as usize], budget)?;
        Ok(distances.into())
    }
}

/// Dijkstra's search along the edges into each state, from the distances already known.
fn spread<'e>(
    distances: &mut [u8],
    edges_into: impl Fn(usize) -> &'e [u32],
    budget: &Budget,
) -> Result<(), Limit> {
    let mut buckets = vec![Vec::new(); UNREACHABLE.into()];
    for (state, &distance) in distances.iter().enumerate().filter(|&(_, &distance)| distance != UNREACHABLE) {
        buckets[usize::from(distance)].push(state as u32);
    }
    for distance in 0..UNREACHABLE {
        while !buckets[usize::from(distance)].is_empty() {
            let mut round = std::mem::take(&mut buckets[usize::from(distance)]);
            round.sort_unstable();
            for state in round.into_iter().map(|state| state as usize) {
                for edge in if distances[state] == distance { edges_into(state) } else { &[] } {
                    let (source, weight) = (edge >> WEIGHT_BITS, (edge & ((1 << WEIGHT_BITS) - 1)) as u8);
                    let through = distance.saturating_add(weight).min(UNREACHABLE - 1);
                    if through < distances[source as usize] {
                        distances[source as usize] = through;
                        buckets[usize::from(through)].push(source);
                    }
                }
                budget.tick()?;
            }
        }
    }
    Ok(())
}
