//! A sketch of pushing: a lone mover walks among loads, and pushes one at a time straight ahead.
//! The rules may allow more or less than that, so nothing that comes of it is a proof.

use std::collections::VecDeque;

/// Indexes the places that the pusher can reach.
pub type Spot = usize;
pub const NOWHERE: Spot = usize::MAX;
pub const FAR: u16 = u16::MAX;

pub struct Floor {
    /// For each spot, the one that lies each way. Opposite ways are half of them apart.
    next: Vec<Spot>,
    /// The same, without those that are nowhere.
    around: Vec<Vec<Spot>>,
    pub ways: usize,
    pub is_goal: Vec<bool>,
}

impl Floor {
    pub fn new(next: Vec<Spot>, ways: usize, is_goal: Vec<bool>) -> Self {
        let around =
            next.chunks(ways).map(|own| own.iter().copied().filter(|&near| near != NOWHERE).collect());
        Self { around: around.collect(), next, ways, is_goal }
    }

    #[inline]
    pub fn spots(&self) -> usize {
        self.is_goal.len()
    }

    #[inline]
    pub fn beside(&self, spot: Spot, way: usize) -> Spot {
        self.next[spot * self.ways + way]
    }

    #[inline]
    pub fn behind(&self, spot: Spot, way: usize) -> Spot {
        let half = self.ways / 2;
        self.beside(spot, if way < half { way + half } else { way - half })
    }

    #[inline]
    pub fn around(&self, spot: Spot) -> &[Spot] {
        &self.around[spot]
    }

    /// Gives a mark to all the unmarked spots, which have 0, that can be walked to from one. Says which is least.
    pub fn fill(&self, marks: &mut [u16], from: Spot, mark: u16, stack: &mut Vec<Spot>) -> Spot {
        let mut least = from;
        marks[from] = mark;
        stack.push(from);
        while let Some(spot) = stack.pop() {
            least = least.min(spot);
            for &near in self.around(spot) {
                if marks[near] == 0 {
                    marks[near] = mark;
                    stack.push(near);
                }
            }
        }
        least
    }

    /// For each spot, the fewest pushes that take a lone load from there to a goal, past no spot that is blocked.
    pub fn pushes_to(&self, goal: Spot, is_blocked: &[bool]) -> Vec<u16> {
        let (mut pushes, mut queue) = (vec![FAR; self.spots()], VecDeque::from([goal]));
        let is_free = |spot: Spot| spot != NOWHERE && !is_blocked[spot];
        pushes[goal] = 0;
        while let Some(spot) = queue.pop_front() {
            for way in 0..self.ways {
                let from = self.beside(spot, way);
                if is_free(from) && is_free(self.beside(from, way)) && pushes[from] == FAR {
                    pushes[from] = pushes[spot] + 1;
                    queue.push_back(from);
                }
            }
        }
        pushes
    }

    /// Whether a load can be pulled from a spot to one that is wanted, by a pusher that comes from `outside`.
    pub fn can_pull(
        &self,
        from: Spot,
        is_blocked: &[bool],
        outside: &[Spot],
        is_wanted: impl Fn(Spot) -> bool,
    ) -> bool {
        let (mut seen, mut stack) = (vec![false; self.next.len()], Vec::new());
        let mut waiting = Vec::from_iter([(from, outside.to_vec())]);
        while let Some((load, pushers)) = waiting.pop() {
            let mut marks = Vec::from_iter(is_blocked.iter().map(|&blocked| u16::from(blocked)));
            marks[load] = 1;
            for pusher in pushers {
                if marks[pusher] == 0 {
                    self.fill(&mut marks, pusher, 2, &mut stack);
                }
            }
            for way in 0..self.ways {
                let is_reached = |spot: Spot| spot != NOWHERE && marks[spot] == 2;
                let to = self.beside(load, way);
                if is_reached(to)
                    && is_reached(self.beside(to, way))
                    && !std::mem::replace(&mut seen[to * self.ways + way], true)
                {
                    if is_wanted(to) {
                        return true;
                    }
                    waiting.push((to, vec![self.beside(to, way)]));
                }
            }
        }
        false
    }

    /// Leaves only the loads that hold each other fast. `is_held` is set for just those in the list, before and after.
    pub fn freeze(&self, loads: &mut Vec<Spot>, is_held: &mut [bool], is_live: &[bool]) {
        loop {
            let before = loads.len();
            loads.retain(|&load| {
                let is_open = |way| match [self.beside(load, way), self.behind(load, way)] {
                    [NOWHERE, _] | [_, NOWHERE] => false,
                    [a, b] => !is_held[a] && !is_held[b] && (is_live[a] || is_live[b]),
                };
                is_held[load] = !(0..self.ways / 2).any(is_open);
                is_held[load]
            });
            if loads.len() == before {
                return;
            }
        }
    }

    /// Whether a short search shows that some loads alone shut the pusher out of a spot for ever, and never all reach goals.
    pub fn is_sealed(&self, loads: Vec<Spot>, pusher: Spot, within: Spot, is_live: &[bool]) -> bool {
        const MAX_POSITIONS: usize = 48;
        let (mut seen, mut waiting) = (Vec::new(), VecDeque::from([(loads, pusher)]));
        let (mut marks, mut is_held, mut stack) =
            (vec![0; self.spots()], vec![false; self.spots()], Vec::new());
        while let Some((loads, pusher)) = waiting.pop_front() {
            marks.fill(0);
            loads.iter().for_each(|&load| marks[load] = 1);
            let position = (self.fill(&mut marks, pusher, 2, &mut stack), loads);
            if marks[within] == 2
                || position.1.iter().all(|&load| self.is_goal[load])
                || seen.len() > MAX_POSITIONS
            {
                return false;
            } else if seen.contains(&position) {
                continue;
            }
            for (at, &load) in position.1.iter().enumerate() {
                for way in 0..self.ways {
                    let (to, from) = (self.beside(load, way), self.behind(load, way));
                    if to == NOWHERE || from == NOWHERE || marks[from] != 2 || marks[to] == 1 || !is_live[to]
                    {
                        continue;
                    }
                    let mut after = position.1.clone();
                    after[at] = to;
                    after.sort_unstable();
                    let mut held = after.clone();
                    held.iter().for_each(|&load| is_held[load] = true);
                    self.freeze(&mut held, &mut is_held, is_live);
                    held.iter().for_each(|&load| is_held[load] = false);
                    waiting.extend(held.iter().all(|&load| self.is_goal[load]).then_some((after, load)));
                }
            }
            seen.push(position);
        }
        true
    }
}
