//! The evaluator: flood fills.

use rustc_hash::FxHashSet;

use super::{Cell, EDGE, Eval, Trouble};
use crate::rules::Expr;

pub struct Flooded {
    pub covered: FxHashSet<Cell>,
    /// Where it first arrived, and after how many steps.
    pub arrivals: Vec<Cell>,
    pub steps: Option<i64>,
}

impl Eval<'_> {
    pub(super) fn flood(&mut self, [from, through, to]: &[Expr; 3]) -> Result<Flooded, Trouble> {
        let (from, through, to) = (self.set(from)?, self.set(through)?, self.set(to)?);
        let mut ring: Vec<_> = from.into_iter().filter(|&cell| cell != EDGE).collect();
        let (mut covered, mut steps) = (FxHashSet::from_iter(ring.iter().copied()), 0);
        while !ring.is_empty() {
            self.budget.spend(16 * ring.len())?;
            let arrivals: Vec<_> =
                ring.iter().copied().filter(|cell| to.binary_search(cell).is_ok()).collect();
            if !arrivals.is_empty() {
                return Ok(Flooded { covered, arrivals, steps: Some(steps) });
            }
            let ahead = ring.iter().flat_map(|&cell| self.world.adjacent(cell));
            let is_open = |cell: &Cell| [&through, &to].iter().any(|set| set.binary_search(cell).is_ok());
            ring = ahead.filter(|cell| is_open(cell) && covered.insert(*cell)).collect();
            steps += 1;
        }
        Ok(Flooded { covered, arrivals: Vec::new(), steps: None })
    }
}
