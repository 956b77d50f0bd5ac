//! Macro moves (Korf, 1985) for a walker whose steps are free, and can be undone.
//!
//! All that it can walk to is one *region*, found by a flood fill on a bitboard. A state stands for its region by the
//! first place in it, and only the places beside another mover are expanded.

use super::Shape;
use super::closed::ClosedSet;
use super::field::Field;
use super::view::{Path, ThreadScratch, View, edges_of};
use crate::budget::{Budget, Limit};
use crate::edges::Expansion;
use crate::simd::beside;

/// A bit for each place.
pub type Places = [u64; 8];

/// A step to an open place with no mover on it is an edge of no weight, which changes only the walker's place. A step
/// to any other place with no mover on it is no edge, and every edge is a step.
pub struct Floorplan {
    pub walker: Field,
    /// For each code of the walker's place, its bit, in rising order.
    pub bits: Vec<u16>,
    pub open: Places,
    /// How many bits a step may go, up or down. Each is less than a word.
    pub steps: Vec<u32>,
    /// Each field that is a mover's place, with what the mover covers for each code.
    pub slots: Vec<(Field, Vec<Places>)>,
    /// Each field that is a bitboard of movers, with each bit's place.
    pub bitboards: Vec<(Field, Vec<Option<u16>>)>,
    /// How many words of places are in use.
    pub words: usize,
}

/// `N` words hold the places.
pub struct Regions<'a, const N: usize> {
    graph: &'a dyn View,
    plan: &'a Floorplan,
    /// For each bit, the code of the walker's place.
    codes: Vec<u16>,
    goes_along_rows: bool,
}

fn each_bit<const N: usize>(places: [u64; N], mut visit: impl FnMut(usize)) {
    for (at, mut word) in places.into_iter().enumerate() {
        while word != 0 {
            visit(64 * at + word.trailing_zeros() as usize);
            word &= word - 1;
        }
    }
}

#[inline(always)]
fn both<const N: usize>(mut a: [u64; N], b: [u64; N]) -> [u64; N] {
    (0..N).for_each(|at| a[at] &= b[at]);
    a
}

impl<'a, const N: usize> Regions<'a, N> {
    pub fn new(graph: &'a dyn View, plan: &'a Floorplan) -> Self {
        let mut codes = vec![0; 64 * N];
        plan.bits.iter().zip(0..).for_each(|(&bit, code)| codes[usize::from(bit)] = code);
        Self { graph, plan, codes, goes_along_rows: plan.steps.contains(&1) }
    }

    #[inline]
    fn place(&self, key: &[u64]) -> [u64; N] {
        let bit = usize::from(self.plan.bits[self.plan.walker.get(key) as usize]);
        std::array::from_fn(|at| u64::from(at == bit / 64) << (bit % 64))
    }

    #[inline]
    fn taken(&self, key: &[u64]) -> [u64; N] {
        let mut taken = [0; N];
        for (field, covers) in &self.plan.slots {
            taken.iter_mut().zip(&covers[field.get(key) as usize]).for_each(|(all, more)| *all |= more);
        }
        for (field, places) in &self.plan.bitboards {
            each_bit([field.get(key)], |bit| {
                places[bit].into_iter().for_each(|bit| taken[usize::from(bit) / 64 % N] |= 1 << (bit % 64));
            });
        }
        taken
    }

    #[inline]
    fn free(&self, taken: [u64; N]) -> [u64; N] {
        std::array::from_fn(|at| self.plan.open[at] & !taken[at])
    }

    /// Some places, and those a step away.
    #[inline]
    fn around(&self, places: [u64; N]) -> [u64; N] {
        let mut all = places;
        for &by in &self.plan.steps {
            for at in 0..N {
                let before = if at > 0 { places[at - 1] } else { 0 };
                let after = if at + 1 < N { places[at + 1] } else { 0 };
                all[at] |= beside([before, places[at], after], by);
            }
        }
        all
    }

    /// Some places, and all that can be walked to from them.
    #[inline]
    fn region(&self, mut region: [u64; N], free: [u64; N]) -> [u64; N] {
        let mut ground = free;
        (0..N).for_each(|at| ground[at] |= region[at]);
        loop {
            let mut wider = self.around_within(region, ground);
            // A carry runs along a whole row.
            for at in (0..N).filter(|_| self.goes_along_rows) {
                wider[at] |= (ground[at].wrapping_add(wider[at]) ^ ground[at]) & ground[at];
            }
            if (0..N).fold(0, |new, at| new | wider[at] ^ region[at]) == 0 {
                return region;
            }
            region = wider;
        }
    }

    #[inline]
    fn around_within(&self, places: [u64; N], ground: [u64; N]) -> [u64; N] {
        both(self.around(places), ground)
    }

    /// Moves the walker to the first place of its region, unless it could not come back to where it is. `before` is
    /// the region of the state that led here, most of which is often still in this one.
    #[inline]
    fn normalise(&self, key: &mut [u64], before: [u64; N]) {
        let (place, free) = (self.place(key), self.free(self.taken(key)));
        if both(place, free) != place {
            return;
        }
        let is_kept = both(before, free) == before && self.around_within(place, before) != [0; N];
        let mut start = if is_kept { before } else { place };
        (0..N).for_each(|at| start[at] |= place[at]);
        let region = self.region(start, free);
        let at = region.iter().position(|&word| word != 0).unwrap_or(0);
        self.plan.walker.set(key, self.codes[64 * at + region[at].trailing_zeros() as usize].into());
    }

    /// Gives `visit` each edge that is no walk: whether it wins, its target and weight, the state from which it is
    /// taken, and the position among `keys` and the region of the state that walks there.
    fn exits(
        &self,
        keys: &[u64],
        scratch: &mut ThreadScratch,
        faults: &mut Vec<usize>,
        budget: &Budget,
        mut visit: impl FnMut(bool, (&[u64], u64), &[u64], (usize, [u64; N])),
    ) -> Result<(), Limit> {
        let (width, walker, mut edges) =
            (self.graph.shape().width, self.plan.walker, std::mem::take(&mut scratch.spare[0]));
        let (mut regions, mut doorsteps, mut origins) = (Vec::new(), Vec::new(), Vec::new());
        for key in keys.chunks_exact(width) {
            let taken = self.taken(key);
            let region = self.region(self.place(key), self.free(taken));
            each_bit(both(region, self.around(taken)), |bit| {
                walker.push(&mut doorsteps, key, self.codes[bit].into());
                origins.push(regions.len());
            });
            regions.push(region);
        }
        edges_of(self.graph, &doorsteps, scratch, &mut edges, budget)?;
        for (is_won, list) in [(false, &edges.onward), (true, &edges.winning)] {
            for ((target, weight), source) in list.each(width) {
                let (from, origin) =
                    (&doorsteps[source as usize * width..][..width], origins[source as usize]);
                if is_won
                    || !walker.is_all_that_differs(from, target)
                    || both(self.place(target), regions[origin]) == [0; N]
                {
                    visit(is_won, (target, weight), from, (origin, regions[origin]));
                }
            }
        }
        faults.append(&mut edges.faults);
        scratch.spare[0] = edges;
        Ok(())
    }

    /// The states of a shortest walk between two, after the first.
    fn walk(&self, from: &[u64], to: &[u64]) -> Vec<Vec<u64>> {
        let (free, mut rings) = (self.free(self.taken(from)), vec![self.place(to)]);
        let (mut here, mut walk) = (self.place(from), Vec::new());
        while both(self.around(rings[rings.len() - 1]), here) == [0; N] && rings.len() <= 64 * N {
            rings.push(self.around_within(rings[rings.len() - 1], free));
        }
        for ring in rings.into_iter().rev().filter(|_| from != to) {
            let mut next = 0;
            each_bit(self.around_within(here, ring), |bit| next = bit);
            let key = self.plan.walker.with(from, self.codes[next].into());
            here = self.place(&key);
            walk.push(key.to_vec());
        }
        walk
    }
}

impl<const N: usize> View for Regions<'_, N> {
    fn shape(&self) -> Shape {
        self.graph.shape()
    }

    fn expand(
        &self,
        keys: &[u64],
        _: Option<&ClosedSet>,
        scratch: &mut ThreadScratch,
        out: &mut Expansion,
        budget: &Budget,
    ) -> Result<(), Limit> {
        let mut faults = Vec::new();
        self.exits(keys, scratch, &mut faults, budget, |is_won, (target, weight), _, (origin, region)| {
            let target = out.push_words(is_won, target, weight, origin);
            if !is_won {
                self.normalise(target, region);
            }
        })?;
        faults.into_iter().for_each(|site| out.note_fault(site));
        Ok(())
    }

    fn restore(&self, path: Path, budget: &Budget) -> Result<Path, Limit> {
        let (mut whole, mut scratch) = (Vec::from_iter(path.first().cloned()), ThreadScratch::default());
        for (at, [(_, before), (to, after)]) in path.array_windows().enumerate() {
            let (from, mut found) = (whole[whole.len() - 1].0.clone(), None);
            self.exits(
                &from,
                &mut scratch,
                &mut Vec::new(),
                budget,
                |is_won, (target, weight), doorstep, (_, region)| {
                    let mut normal = target.to_vec();
                    if !is_won {
                        self.normalise(&mut normal, region);
                    }
                    if (is_won, &normal, weight) == (at + 2 == path.len(), to, after - before) {
                        found.get_or_insert((doorstep.to_vec(), target.to_vec()));
                    }
                },
            )?;
            let (doorstep, target) = found.unwrap_or((from.clone(), to.clone()));
            whole.extend(self.walk(&from, &doorstep).into_iter().map(|key| (key, *before)));
            whole.push((target, *after));
        }
        self.graph.restore(whole, budget)
    }
}
