//! Features where a lone mover pushes others to goals (Shoham and Schaeffer, 2020): how many are not yet packed, in an
//! order that is found by taking them off the goals again, and into how many regions they cut the floor.

use std::cell::{Ref, RefCell};
use std::hash::BuildHasher;

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::floor::{FAR, Floor, NOWHERE, Spot};
use super::gap::gap;
use crate::budget::Budget;
use crate::compile::{Machine, Pushing, Reason, check};
use crate::search::Appraisal;
use crate::world::Position;

/// On a larger floor, finding the order takes too long.
const MAX_SPOTS: usize = 1 << 9;
/// What is remembered is forgotten once it has so many entries.
const MAX_FROZEN_SETS: usize = 1 << 8;
const MAX_CORRALS: usize = 1 << 18;
/// In the marks of regions.
pub const LOAD: u16 = u16::MAX;

pub struct Packing {
    pub pushing: Pushing,
    pub floor: Floor,
    /// The goals, from the first to be filled to the last, each with the pushes to it past the goals of earlier stages.
    stages: Vec<Vec<(Spot, Vec<u16>)>>,
    /// Whether a load on a spot can reach any goal.
    pub is_live: Vec<bool>,
    /// For each spot that is a goal, a bit. For each stage, those of its goals.
    bits: Vec<u64>,
    masks: Vec<u64>,
    /// For each spot, how many of the loads as they start would have further to go if it were blocked.
    heat: Vec<u16>,
    memory: RefCell<Memory>,
}

pub struct Survey {
    pub regions: u16,
    /// The least spot that the pusher can walk to.
    pub region: Spot,
}

#[derive(Default)]
struct Memory {
    held: Vec<Spot>,
    is_held: Vec<bool>,
    marks: Vec<u16>,
    stack: Vec<Spot>,
    /// By the loads that are held fast on goals: for each spot, a bit for each of the first 64 other goals that it can reach.
    reach: FxHashMap<Vec<Spot>, Vec<u64>>,
    /// By a hash of a region and the loads round it, whether it is sealed.
    corrals: FxHashMap<u64, bool>,
}

impl Packing {
    pub fn new(machine: &Machine, start: &[u64], budget: &Budget) -> Result<Self, Reason> {
        let (world, pushing) = (machine.world, machine.pushing()?);
        let (cells, board, ways) = (&pushing.cells, &world.board, world.rules.ways.directions());
        check(cells.len() <= MAX_SPOTS, "the floor is large")?;
        let spot_beside = |(&cell, &way)| match board.is_fenced(cell, way) {
            true => NOWHERE,
            false => cells.binary_search(&board.shift(cell, way)).unwrap_or(NOWHERE),
        };
        let is_goal = goals(machine, &pushing, start, budget)
            .ok_or("no cell is a better place for a load than another")?;
        let floor =
            Floor::new(cells.iter().cartesian_product(ways).map(spot_beside).collect(), ways.len(), is_goal);
        let (loads, nothing) = (pushing.loads(start), vec![false; floor.spots()]);
        let goals = floor.is_goal.iter().positions(|&is_goal| is_goal).collect_vec();
        check(
            goals.len() == loads.len() && goals.len() <= 64,
            "there is not just one goal for each of at most 64 loads",
        )?;

        let mut is_live = nothing.clone();
        for &goal in &goals {
            is_live
                .iter_mut()
                .zip(floor.pushes_to(goal, &nothing))
                .for_each(|(live, pushes)| *live |= pushes != FAR);
        }
        let mut is_filled = nothing.clone();
        let stages =
            order(&floor, &loads, pushing.pusher.get(start) as usize, budget).into_iter().map(|stage| {
                let own = stage.iter().map(|&goal| (goal, floor.pushes_to(goal, &is_filled))).collect();
                stage.into_iter().for_each(|goal| is_filled[goal] = true);
                own
            });
        let stages: Vec<Vec<(Spot, Vec<u16>)>> = stages.collect();
        let mut bits = vec![0; floor.spots()];
        goals.iter().enumerate().for_each(|(bit, &goal)| bits[goal] = 1 << bit);
        let masks = stages.iter().map(|stage| stage.iter().map(|goal| bits[goal.0]).sum()).collect();
        let (first, usual) = &stages[0][0];
        let heat_of = |spot: Spot| {
            let mut is_blocked = nothing.clone();
            is_blocked[spot] = true;
            let pushes = floor.pushes_to(*first, &is_blocked);
            loads.iter().filter(|&&load| load != spot && pushes[load] > usual[load]).count() as u16
        };
        let heat = (0..floor.spots()).map(heat_of).collect();
        let memory = Memory { is_held: nothing, ..Memory::default() }.into();
        Ok(Self { pushing, floor, stages, is_live, bits, masks, heat, memory })
    }

    pub fn stages(&self) -> usize {
        self.stages.len()
    }

    pub fn goals(&self) -> usize {
        self.stages.iter().map(Vec::len).sum()
    }

    /// A bit for each goal that has a load.
    #[inline]
    pub fn filled(&self, loads: &[Spot]) -> u64 {
        loads.iter().fold(0, |filled, &load| filled | self.bits[load])
    }

    /// The goals that have been filled in their turn.
    #[inline]
    fn packed(&self, filled: u64) -> u64 {
        let in_turn = self.masks.iter().take_while_inclusive(|&&mask| filled & mask == mask);
        in_turn.fold(0, |all, mask| all | mask) & filled
    }

    #[inline]
    pub fn unpacked(&self, filled: u64) -> u8 {
        (self.masks.iter().sum::<u64>() & !self.packed(filled)).count_ones() as u8
    }

    /// How much a load is in the way of the others, unless it is packed.
    #[inline]
    pub fn hindrance(&self, load: Spot, filled: u64) -> u16 {
        if self.bits[load] != 0 && self.packed(filled) & self.bits[load] != 0 { 0 } else { self.heat[load] }
    }

    /// As the last [`survey`](Self::survey) left them: for each spot [`LOAD`] or its region, of which the pusher's is 1.
    pub fn marks(&self) -> Ref<'_, [u16]> {
        Ref::map(self.memory.borrow(), |memory| &memory.marks[..])
    }

    /// `None` if the position seems hopeless.
    pub fn survey(&self, loads: &[Spot], pusher: Spot) -> Option<Survey> {
        let (floor, memory) = (&self.floor, &mut *self.memory.borrow_mut());
        (!self.is_stuck(loads, memory)).then_some(())?;
        let Memory { marks, stack, corrals, held, .. } = memory;
        marks.clear();
        marks.resize(floor.spots(), 0);
        loads.iter().for_each(|&load| marks[load] = LOAD);

        let (region, mut regions) = (floor.fill(marks, pusher, 1, stack), 1);
        while let Some(within) = marks.iter().position(|&mark| mark == 0) {
            regions += 1;
            floor.fill(marks, within, regions, stack);
            // The loads that border it, and those that touch them.
            let borders = |load: Spot| floor.around(load).iter().any(|&near| marks[near] == regions);
            let is_round = |&load: &Spot| {
                borders(load) || floor.around(load).iter().any(|&near| marks[near] == LOAD && borders(near))
            };
            held.clear();
            held.extend(loads.iter().copied().filter(is_round));
            if corrals.len() > MAX_CORRALS {
                corrals.clear();
            }
            let is_sealed = || floor.is_sealed(held.clone(), pusher, within, &self.is_live);
            if *corrals.entry(FxBuildHasher.hash_one((&held, within, region))).or_insert_with(is_sealed) {
                return None;
            }
        }
        Some(Survey { regions, region })
    }

    pub fn appraise(&self, key: &[u64]) -> Option<Appraisal> {
        let loads = self.pushing.loads(key);
        let Survey { region, .. } = self.survey(&loads, self.pushing.pusher.get(key) as usize)?;
        let filled = self.filled(&loads);
        let (packed, stage) =
            (self.packed(filled), self.masks.iter().position(|&mask| filled & mask != mask));
        let loose = loads.iter().filter(|&&load| self.bits[load] & packed == 0);
        let open = stage
            .iter()
            .flat_map(|&stage| &self.stages[stage])
            .filter(|goal| self.bits[goal.0] & filled == 0);
        let nearest = open.flat_map(|(_, pushes)| loose.clone().map(|&load| pushes[load])).min();
        let twin = Some((self.pushing.pusher, region as u64));
        Some(Appraisal { unmet: self.unpacked(filled).into(), distance: nearest.unwrap_or(0).into(), twin })
    }

    /// Whether a load is held fast off the goals, or those that are held on them cut a goal or a load off.
    fn is_stuck(&self, loads: &[Spot], Memory { held, is_held, reach, .. }: &mut Memory) -> bool {
        let floor = &self.floor;
        loads.clone_into(held);
        held.iter().for_each(|&load| is_held[load] = true);
        floor.freeze(held, is_held, &self.is_live);
        let is_stuck = held.iter().any(|&load| !floor.is_goal[load]) || {
            if !reach.contains_key(held) {
                let mut goals = vec![0; floor.spots()];
                let open = (0..floor.spots()).filter(|&spot| floor.is_goal[spot] && !is_held[spot]);
                for (bit, pushes) in open.map(|goal| floor.pushes_to(goal, is_held)).enumerate() {
                    goals
                        .iter_mut()
                        .zip(pushes)
                        .for_each(|(goals, pushes)| *goals |= u64::from(pushes != FAR) << bit);
                }
                if reach.len() > MAX_FROZEN_SETS {
                    reach.clear();
                }
                reach.insert(held.clone(), goals);
            }
            let of_loose = loads.iter().filter(|&&load| !is_held[load]).map(|&load| reach[held][load]);
            !can_match(&of_loose.collect::<smallvec::SmallVec<[_; 64]>>())
        };
        held.iter().for_each(|&load| is_held[load] = false);
        is_stuck
    }
}

/// Whether each load can have a goal of its own, given a bit for each that it can reach. It is Kuhn's algorithm.
fn can_match(goals: &[u64]) -> bool {
    fn augment(load: usize, goals: &[u64], owners: &mut [u8; 64], taken: &mut u64, tried: &mut u64) -> bool {
        loop {
            let (free, untried) = (goals[load] & !*taken, goals[load] & !*tried);
            let goal = if free != 0 { free } else { untried }.trailing_zeros() as usize;
            if goal == 64 {
                return false;
            }
            *tried |= 1 << goal;
            if free != 0 || augment(owners[goal].into(), goals, owners, taken, tried) {
                (owners[goal], *taken) = (load as u8, *taken | 1 << goal);
                return true;
            }
        }
    }
    let (mut owners, mut taken) = ([0; 64], 0);
    (0..goals.len()).all(|load| augment(load, goals, &mut owners, &mut taken, &mut 0))
}

/// For each spot, whether a lone load there leaves the least to do.
fn goals(machine: &Machine, pushing: &Pushing, start: &[u64], budget: &Budget) -> Option<Vec<bool>> {
    let mut position: Position = machine.unpack(start);
    let load = position.movers.iter().find(|mover| mover.kind == pushing.kind && mover.is_present())?.clone();
    position.movers.retain(|mover| mover.kind != pushing.kind);
    position.movers.insert(0, load);
    let with_load_on = |&cell| {
        position.movers[0].cells = [cell][..].into();
        gap(machine.world, &machine.world.rules.wins, &position, budget).ok()?
    };
    let gaps = pushing.cells.iter().map(with_load_on).collect::<Option<Vec<_>>>()?;
    let least = gaps.iter().min().filter(|_| !gaps.iter().all_equal())?;
    Some(gaps.iter().map(|gap| gap == least).collect())
}

/// The goals in stages. Those of the last can be cleared when all are full, and so on.
fn order(floor: &Floor, loads: &[Spot], pusher: Spot, budget: &Budget) -> Vec<Vec<Spot>> {
    let (mut is_filled, mut stages) = (floor.is_goal.clone(), Vec::new());
    let sources = loads.iter().copied().filter(|&load| !floor.is_goal[load]).collect_vec();
    let outside = [&sources[..], &[pusher]].concat();

    while is_filled.contains(&true) {
        let filled = is_filled.iter().positions(|&filled| filled).collect_vec();
        let can_clear = |&goal: &Spot| {
            let mut others = is_filled.clone();
            others[goal] = false;
            budget.check().is_ok() && floor.can_pull(goal, &others, &outside, |spot| sources.contains(&spot))
        };
        let mut stage = filled.iter().copied().filter(can_clear).collect_vec();
        if stage.is_empty() {
            stage = filled;
        }
        stage.iter().for_each(|&goal| is_filled[goal] = false);
        stages.push(stage);
    }
    stages.reverse();
    stages
}
