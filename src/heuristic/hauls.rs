//! Every place to which one load can be pushed while the others stay. One depth-first search finds the floor's cut
//! vertices (Hopcroft and Tarjan, 1973), and so which sides of the load the pusher can get to, wherever it is.

use super::floor::{Floor, NOWHERE, Spot};

#[derive(Clone, Copy, Default)]
struct Visit {
    /// From 1, in the order of the search. Those of its subtree are below `end`.
    number: u16,
    end: u16,
    /// The least number that an edge from its subtree leads to.
    low: u16,
    parent: u16,
}

/// The load on a spot, with the pusher on another.
#[derive(Clone, Copy)]
pub struct Haul {
    pub load: Spot,
    pub pusher: Spot,
    /// The haul that is one push shorter.
    pub before: usize,
}

#[derive(Default)]
pub struct Hauls {
    visits: Vec<Visit>,
    /// For each spot, a bit for each side of it that the pusher has been on.
    sides: Vec<u16>,
    /// The first is where the load starts.
    pub all: Vec<Haul>,
}

impl Hauls {
    pub fn find(&mut self, floor: &Floor, start: Haul, is_blocked: impl Fn(Spot) -> bool, is_live: &[bool]) {
        self.visits.clear();
        self.visits.resize(floor.spots(), Visit::default());
        self.visit(floor, start.load, start.load, 1, &is_blocked);
        self.sides.clear();
        self.sides.resize(floor.spots(), 0);
        self.all.clear();
        self.all.push(start);
        let is_free = |visits: &[Visit], spot: Spot| spot != NOWHERE && visits[spot].number > 0;
        for before in 0.. {
            let Some(&Haul { load, pusher, .. }) = self.all.get(before) else { break };
            let side = self.side(floor, load, pusher);
            for way in 0..floor.ways {
                let (to, from) = (floor.beside(load, way), floor.behind(load, way));
                if is_free(&self.visits, to)
                    && is_free(&self.visits, from)
                    && is_live[to]
                    && self.side(floor, load, from) == side
                {
                    let bit = 1 << self.side(floor, to, load);
                    self.all.extend((self.sides[to] & bit == 0).then_some(Haul {
                        load: to,
                        pusher: load,
                        before,
                    }));
                    self.sides[to] |= bit;
                }
            }
        }
    }

    /// Gives the next number.
    fn visit(
        &mut self,
        floor: &Floor,
        spot: Spot,
        parent: Spot,
        number: u16,
        is_blocked: &impl Fn(Spot) -> bool,
    ) -> u16 {
        let (mut end, mut low) = (number + 1, number);
        self.visits[spot].number = number;
        for &near in floor.around(spot) {
            if self.visits[near].number > 0 {
                low = low.min(self.visits[near].number);
            } else if !is_blocked(near) {
                end = self.visit(floor, near, spot, end, is_blocked);
                low = low.min(self.visits[near].low);
            }
        }
        self.visits[spot] = Visit { number, end, low, parent: parent as u16 };
        end
    }

    /// The subtree that lies one way from a spot, if a load there cuts it off.
    #[inline]
    fn cut_off(&self, floor: &Floor, load: Spot, way: usize) -> Option<&Visit> {
        let child = self.visits.get(floor.beside(load, way))?;
        (usize::from(child.parent) == load && child.low >= self.visits[load].number).then_some(child)
    }

    /// The same for two spots if the pusher can get from one to the other past a load.
    #[inline]
    fn side(&self, floor: &Floor, load: Spot, spot: Spot) -> usize {
        let holds = |child: &Visit| (child.number..child.end).contains(&self.visits[spot].number);
        (0..floor.ways).find(|&way| self.cut_off(floor, load, way).is_some_and(holds)).unwrap_or(floor.ways)
    }

    /// Into how many regions the load cuts its part of the floor, from a spot.
    pub fn regions(&self, floor: &Floor, load: Spot) -> u16 {
        let below = (0..floor.ways).filter(|&way| self.cut_off(floor, load, way).is_some()).count();
        below as u16 + u16::from(self.visits[load].number > 1)
    }
}
