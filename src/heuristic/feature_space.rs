//! Feature space search (Shoham and Schaeffer, 2020) on the sketch of a floor. A move takes one load anywhere.
//!
//! Each cell of the features has a turn, and tries the move whose path has least often gone against advice. A move
//! is advised if it is the best at packing, at joining regions, or at clearing the way for others.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::floor::Spot;
use super::hauls::{Haul, Hauls};
use super::packing::Packing;

/// An advisor looks at so many moves for one that is not hopeless.
const TRIES: usize = 4;

/// The loads that are not packed, and the regions.
type Cell = [u8; 2];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Move {
    /// How many moves of its path were not advised.
    weight: u16,
    /// Afterwards.
    cell: Cell,
    /// How much the loads that are not packed are in the way, afterwards.
    hindrance: u16,
    parent: u32,
    from: u16,
    to: u16,
    pusher: u16,
}

#[derive(Default)]
pub struct FeatureSpace {
    /// The move that made each position. The first is the start.
    nodes: Vec<Move>,
    /// Of each position, in rising order.
    loads: Vec<u16>,
    seen: FxHashSet<u64>,
    cells: BTreeMap<Cell, BinaryHeap<Reverse<Move>>>,
    /// The cell whose turn it last was.
    last: Cell,
    hauls: Hauls,
    moves: Vec<Move>,
}

impl FeatureSpace {
    pub fn new(packing: &Packing, loads: &[Spot], pusher: Spot) -> Self {
        let mut space = Self::default();
        let start = Move {
            weight: 0,
            cell: [u8::MAX; 2],
            hindrance: 0,
            parent: 0,
            from: 0,
            to: 0,
            pusher: pusher as u16,
        };
        space.add(packing, start, loads, start.cell);
        space
    }

    pub fn bytes(&self) -> u64 {
        let waiting: usize = self.cells.values().map(BinaryHeap::capacity).sum();
        (size_of::<Move>() * (waiting + 2 * self.nodes.capacity()) + 4 * self.loads.len()) as u64
    }

    /// Gives one cell its turn. If that packs every load, gives the loads after each push on the way.
    pub fn advance(&mut self, packing: &Packing) -> Option<Vec<Vec<Spot>>> {
        let later = self.cells.range((std::ops::Bound::Excluded(self.last), std::ops::Bound::Unbounded));
        self.last = *later.chain(&self.cells).next()?.0;
        while let Some(Reverse(next)) = self.cells.get_mut(&self.last)?.pop() {
            if next.cell[0] == 0 {
                return Some(self.plan(packing, next));
            } else if self.add(packing, next, &self.after(packing, next), self.last) {
                return None;
            }
        }
        self.cells.remove(&self.last);
        None
    }

    fn loads_of(&self, packing: &Packing, node: u32) -> Vec<Spot> {
        let count = packing.goals();
        self.loads[node as usize * count..][..count].iter().map(|&load| load.into()).collect()
    }

    fn after(&self, packing: &Packing, made: Move) -> Vec<Spot> {
        moved(&self.loads_of(packing, made.parent), made.from.into(), made.to.into())
    }

    /// Says whether the position is new, and not hopeless.
    fn add(&mut self, packing: &Packing, made: Move, loads: &[Spot], home: Cell) -> bool {
        let pusher = made.pusher.into();
        if !self.seen.insert(!FxBuildHasher.hash_one((loads, pusher))) {
            return false;
        }
        let Some(survey) = packing.survey(loads, pusher) else { return false };
        if !self.seen.insert(FxBuildHasher.hash_one((loads, survey.region))) {
            return false;
        }
        let (floor, parent) = (&packing.floor, self.nodes.len() as u32);
        let (filled, marks) = (packing.filled(loads), packing.marks());
        let cell = [packing.unpacked(filled), survey.regions.min(254) as u8];
        let hindrance = |spot: Spot, filled: u64| packing.hindrance(spot, filled);
        let total: u16 = loads.iter().map(|&load| hindrance(load, filled)).sum();
        self.moves.clear();
        for &load in loads.iter().filter(|&&load| floor.around(load).iter().any(|&near| marks[near] == 1)) {
            let is_blocked = |spot: Spot| marks[spot] == super::packing::LOAD;
            self.hauls.find(floor, Haul { load, pusher, before: 0 }, is_blocked, &packing.is_live);
            let (others, of_others) =
                (survey.regions - self.hauls.regions(floor, load), total - hindrance(load, filled));
            for haul in &self.hauls.all[1..] {
                let after = filled & !packing.filled(&[load]) | packing.filled(&[haul.load]);
                self.moves.push(Move {
                    weight: made.weight.saturating_add(1),
                    cell: [
                        packing.unpacked(after),
                        (others + self.hauls.regions(floor, haul.load)).min(254) as u8,
                    ],
                    hindrance: of_others + hindrance(haul.load, after),
                    parent,
                    from: load as u16,
                    to: haul.load as u16,
                    pusher: haul.pusher as u16,
                });
            }
        }
        drop(marks);
        self.nodes.push(made);

        self.advise(packing, loads, |each| {
            (each.cell[0] < cell[0] && each.cell[1] <= cell[1]).then_some((each.cell, each.hindrance))
        });
        self.advise(packing, loads, |&Move { cell: [unpacked, regions], hindrance, .. }| {
            (regions < cell[1] && unpacked <= cell[0]).then_some(([regions, unpacked], hindrance))
        });

        self.advise(packing, loads, |each| {
            let is_no_worse = each.cell[0] <= cell[0] && each.cell[1] <= cell[1];
            (is_no_worse && each.hindrance < total).then_some(([0; 2], each.hindrance))
        });
        // A position that is worse than its parent opens no cell of its own.
        let home = cell.min(home);
        self.cells.entry(home).or_default().extend(self.moves.drain(..).map(Reverse));

        self.loads.extend(loads.iter().map(|&load| load as u16));
        true
    }

    /// Takes the weight off the move of least rank that is not hopeless.
    fn advise(&mut self, packing: &Packing, loads: &[Spot], rank: impl Fn(&Move) -> Option<(Cell, u16)>) {
        for _ in 0..TRIES {
            let ranked = self.moves.iter().enumerate().filter_map(|(at, each)| Some((rank(each)?, at)));
            let Some((_, at)) = ranked.min() else { return };
            let best = self.moves[at];
            if packing.survey(&moved(loads, best.from.into(), best.to.into()), best.pusher.into()).is_some() {
                self.moves[at].weight = self.nodes[best.parent as usize].weight;
                return;
            }
            self.moves.swap_remove(at);
        }
    }

    fn plan(&mut self, packing: &Packing, last: Move) -> Vec<Vec<Spot>> {
        let (mut plan, mut made) = (Vec::new(), last);
        loop {
            let (loads, earlier) = (self.loads_of(packing, made.parent), self.nodes[made.parent as usize]);
            let start = Haul { load: made.from.into(), pusher: earlier.pusher.into(), before: 0 };
            self.hauls.find(&packing.floor, start, |spot| loads.contains(&spot), &packing.is_live);
            let (all, wanted) = (&self.hauls.all, (made.to.into(), made.pusher.into()));
            let end = (1..all.len()).find(|&at| (all[at].load, all[at].pusher) == wanted);
            let pushes = std::iter::successors(end, |&at| Some(all[at].before).filter(|&before| before > 0));
            plan.extend(pushes.map(|at| moved(&loads, start.load, all[at].load)));
            if made.parent == 0 {
                plan.reverse();
                return plan;
            }
            made = earlier;
        }
    }
}

fn moved(loads: &[Spot], from: Spot, to: Spot) -> Vec<Spot> {
    let mut after = Vec::from_iter(loads.iter().map(|&load| if load == from { to } else { load }));
    after.sort_unstable();
    after
}
