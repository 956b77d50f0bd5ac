//! Tables for movers that slide into a gap, as the synchronized product of each one's own projection (Helmert, Haslum
//! and Hoffmann, 2007). Whatever the game can do to a group it can do to each member, so the product is an abstraction.
//!
//! It needs no program. For each arrangement, the places of the gap are a mask, and its free steps a flood fill.

use itertools::Itertools;

use super::pdb::{UNREACHABLE, beyond};
use super::projection::{Projection, Weighing};
use super::space::{AbstractStateSpace, BATCH};
use crate::budget::{Budget, Limit, filled};
use crate::compile::{FactoredTask, Reason, check};

pub const MAX_CELLS: usize = u16::BITS as usize;
pub const LARGEST_PRODUCT: u64 = 1 << 28;

/// For each cell, some cells.
type Relation = [u16; MAX_CELLS];

/// One mover's projection, with its edges turned round.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Slider {
    /// Whence the gap can come to a cell while the mover stays, and whence the mover can.
    gap_from: Relation,
    from: Relation,
    /// For each cell of the mover, where the gap may be after a win.
    goals: Relation,
}

pub struct Sliders {
    /// By unit.
    each: Vec<Option<Slider>>,
    cells: usize,
    /// Of every move of a mover.
    weight: u64,
    /// Each cell's image in the main diagonal, if it has one.
    pub mirror: Option<[u8; MAX_CELLS]>,
}

fn members(mut mask: u16) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let cell = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(cell)
    })
}

impl Sliders {
    /// Each projection has its context and one unit.
    pub fn of(
        task: &FactoredTask,
        alone: &[Projection],
        budget: &Budget,
    ) -> Result<Result<Self, Reason>, Limit> {
        let cells = match Self::cells(task, alone) {
            Ok(cells) => cells,
            Err(reason) => return Ok(Err(reason)),
        };
        let (mut each, mut weights, mut only_swap) = (vec![None; task.units.len()], Vec::new(), true);
        for projection in alone {
            let space = AbstractStateSpace::new(task, projection, budget)?;
            let slider: &mut Slider = each[projection.units[1]].insert(Slider::default());
            let places = |state: u64| (state as usize % cells.len(), state as usize / cells.len());
            space.each_edge(
                |_| true,
                budget,
                |edges, may_win| {
                    for ((target, weight), source) in
                        edges.each(1).filter(|((target, _), _)| space.has(target[0]))
                    {
                        let ((gap, mover), (new_gap, new_mover)) = (places(source.into()), places(target[0]));
                        slider.goals[new_mover] |= u16::from(may_win) << new_gap;
                        if new_mover == mover {
                            slider.gap_from[new_gap] |= 1 << gap;
                        } else {
                            only_swap &= (new_gap, new_mover) == (mover, gap);
                            slider.from[new_mover] |= 1 << mover;
                            weights.push(weight);
                        }
                    }
                    Ok(())
                },
            )?;
        }
        let weight = weights.into_iter().all_equal_value().ok().filter(|_| only_swap);
        let sliders = |weight| Self { each, cells: cells.len(), weight, mirror: mirror(&cells) };
        Ok(weight
            .map(sliders)
            .ok_or("a move does more than swap a mover with the gap, or moves differ in cost"))
    }

    /// The row and column of each code, which must mean the same for every unit.
    fn cells(task: &FactoredTask, alone: &[Projection]) -> Result<Vec<(i64, i64)>, Reason> {
        let gap = task.gap.ok_or("the solid movers don't fill all of their cells but one")?;
        let places = &task.units[gap].places;
        check(places.len() <= MAX_CELLS, "the movers have more than 16 cells")?;
        check(task.operators.iter().all(|operator| operator.hazards.is_empty()), "a move may fault")?;
        let is_plain = |projection: &Projection| {
            let is_alike = |unit: &crate::compile::Unit| unit.parts.len() == 1 && unit.places == *places;
            projection.weighing == Weighing::OwnMoves
                && projection.units[..projection.context] == [gap]
                && projection.units(task).all(is_alike)
        };
        check(
            !alone.is_empty() && alone.iter().all(is_plain),
            "a mover pushes, has fields that change, or has its like",
        )?;
        Ok(places.iter().map(|place| place.0).collect())
    }

    pub fn has_all(&self, units: &[usize]) -> bool {
        units.iter().all(|&unit| self.each[unit].is_some())
    }

    /// For each of some units, the one whose projection is its mirror image.
    pub fn images(&self, units: &[usize]) -> Option<Vec<usize>> {
        let mirror = self.mirror?;
        let mirrored = |relation: Relation| {
            let mut image = Relation::default();
            for (cell, related) in relation.into_iter().enumerate().take(self.cells) {
                image[usize::from(mirror[cell])] = members(related).map(|other| 1 << mirror[other]).sum();
            }
            image
        };
        let image = |&unit: &usize| {
            let Slider { gap_from, from, goals } = self.each[unit]?;
            let image = Slider { gap_from: mirrored(gap_from), from: mirrored(from), goals: mirrored(goals) };
            self.each.iter().position(|other| *other == Some(image))
        };
        units.iter().map(image).collect::<Option<Vec<_>>>().filter(|images| images.iter().all_unique())
    }

    /// As a projection's table, by a breadth-first search from the wins. The gap is the first digit of an index.
    pub fn distances(&self, units: &[usize], budget: &Budget) -> Result<Vec<u8>, Limit> {
        let (sliders, cells) = (Vec::from_iter(units.iter().filter_map(|&unit| self.each[unit])), self.cells);
        let arrangements = cells.pow(sliders.len() as u32);
        budget.allow_memory(((cells + 6) * arrangements) as u64)?;
        let steps = |cell: usize| sliders.iter().fold(u16::MAX, |all, slider| all & slider.gap_from[cell]);
        let beside = |mask: u16| members(mask).fold(0, |all, cell| all | steps(cell));
        let mut sweep = Sweep {
            sliders: &sliders,
            cells,
            beside: [0, 8].map(|shift| std::array::from_fn(|byte| beside((byte as u16) << shift))),
            seen: filled(0, arrangements)?,
            next: filled(0, arrangements)?,
            table: filled(UNREACHABLE, arrangements * cells + MAX_CELLS)?,
            for_next: Vec::new(),
            for_table: Vec::new(),
        };
        sweep.mark_goals(sliders.len(), 0, u16::MAX);
        let (mut now, mut distance) = (filled(0, arrangements)?, 0);
        loop {
            std::mem::swap(&mut now, &mut sweep.next);
            if !sweep.layer(&mut now, distance, budget)? {
                sweep.table.truncate(arrangements * cells);
                return Ok(sweep.table);
            }
            distance = beyond(distance, self.weight);
        }
    }
}

fn mirror(cells: &[(i64, i64)]) -> Option<[u8; MAX_CELLS]> {
    let offset = cells.iter().map(|cell| cell.0).min()? - cells.iter().map(|cell| cell.1).min()?;
    let mut images = [0; MAX_CELLS];
    for (image, &(row, col)) in images.iter_mut().zip(cells) {
        *image = cells.iter().position(|&other| other == (col + offset, row - offset))? as u8;
    }
    Some(images)
}

struct Sweep<'a> {
    sliders: &'a [Slider],
    cells: usize,
    /// By the low byte of some places of the gap, and by the high, those from which it can come to one.
    beside: [[u16; 256]; 2],
    /// For each arrangement, the places of the gap that have a distance, and those that are due in the next layer.
    seen: Vec<u16>,
    next: Vec<u16>,
    table: Vec<u8>,
    /// Arrangements and places of the gap that have yet to be written to those two. In a loop of their own, many of
    /// these cache misses are under way at once.
    for_next: Vec<(u32, u16)>,
    for_table: Vec<(u32, u16)>,
}

impl Sweep<'_> {
    /// Goes through the goals of the movers still open, given the others' index and the gaps that they allow.
    fn mark_goals(&mut self, open: usize, index: usize, gaps: u16) {
        let Some(mover) = open.checked_sub(1) else { return self.next[index] = gaps };
        for cell in 0..self.cells {
            let gaps = gaps & self.sliders[mover].goals[cell];
            if gaps != 0 {
                self.mark_goals(mover, index * self.cells + cell, gaps);
            }
        }
    }

    /// Empties a layer, in the order in which it lies in memory. Says whether any of it was new.
    fn layer(&mut self, due: &mut [u16], distance: u8, budget: &Budget) -> Result<bool, Limit> {
        let (cells, count, mut has_grown) = (self.cells, self.sliders.len(), false);
        let mut places = [0; MAX_CELLS];
        for (row, due) in due.chunks_exact_mut(cells).enumerate() {
            if due.iter().fold(0, |any, gaps| any | gaps) == 0 {
                continue;
            }
            let (mut digits, mut taken) = (row as u32, 0_u16);
            for place in &mut places[1..count] {
                (*place, digits) = ((digits % cells as u32) as usize, digits / cells as u32);
                taken |= 1 << *place;
            }
            let mut fresh = 0;
            for (first, (gaps, seen)) in due.iter().zip(&self.seen[row * cells..]).enumerate() {
                fresh |= u16::from(gaps & !seen != 0) << first;
            }
            // Goals may have two movers on one cell.
            for first in members(fresh & !taken).filter(|_| taken.count_ones() as usize + 1 == count) {
                places[0] = first;
                self.reach(row * cells + first, &places[..count], due[first], taken | 1 << first);
                has_grown = true;
            }
            due.fill(0);
            if self.for_table.len() >= BATCH {
                self.write(distance);
                budget.check()?;
            }
        }
        self.write(distance);
        Ok(has_grown)
    }

    fn write(&mut self, distance: u8) {
        for (index, gaps) in self.for_next.drain(..) {
            self.next[index as usize] |= gaps;
        }
        for (index, gaps) in self.for_table.drain(..) {
            let row = self.table[index as usize * self.cells..][..MAX_CELLS].as_chunks_mut::<8>().0;
            for (entries, bits) in row.iter_mut().zip(gaps.to_le_bytes()) {
                let change = byte_for_each_bit(bits) * u64::from(UNREACHABLE ^ distance);
                *entries = (u64::from_le_bytes(*entries) ^ change).to_le_bytes();
            }
        }
    }

    #[inline(always)]
    fn reach(&mut self, index: usize, places: &[usize], gaps: u16, taken: u16) {
        let (open, mut region, mut grown) = (!(self.seen[index] | taken), 0, gaps);
        while grown & open != region {
            region = grown & open;
            grown =
                region | self.beside[0][usize::from(region as u8)] | self.beside[1][usize::from(region >> 8)];
        }
        self.seen[index] |= region | gaps;
        self.for_table.push((index as u32, region));
        let mut stride = 1;
        for (slider, &place) in self.sliders.iter().zip(places) {
            for before in members(region & slider.from[place % MAX_CELLS]) {
                self.for_next.push(((index - place * stride + before * stride) as u32, 1 << place));
            }
            stride *= self.cells;
        }
    }
}

#[inline(always)]
fn byte_for_each_bit(bits: u8) -> u64 {
    const ONES: u64 = u64::MAX / 255;
    ((((u64::from(bits) * ONES) & 0x8040_2010_0804_0201) + 0x7F * ONES) >> 7) & ONES
}
