//! A state keeps interchangeable movers sorted, so a move can change their order. A table must not notice.

use std::ops::Range;

use itertools::Itertools;

use super::projection::Projection;
use crate::budget::{Budget, Ceiling, Limit};
use crate::compile::FactoredTask;

/// The most ways to cast a projection whose edges are all listed.
const MAX_CASTS: usize = 24;

impl Projection {
    /// The class of its own movers, if they are all of one.
    fn class(&self, task: &FactoredTask) -> Option<usize> {
        self.units(task).skip(self.context).map(|unit| unit.class).all_equal_value().ok()
    }

    /// The projections whose edges a table must have. Solid movers all behave alike, so one serves. Of two that
    /// share a cell the earlier slot comes first in every order, so each of those is cast in each role.
    pub fn casts(&self, task: &FactoredTask) -> Result<Vec<Self>, Limit> {
        let Some(class) = self.class(task).filter(|_| !task.units[self.units[self.context]].is_solid) else {
            return Ok(vec![self.clone()]);
        };
        let members = task.units.iter().positions(|unit| unit.class == class);
        let cast = |own: Vec<_>| Self { units: [&self.units[..self.context], &own].concat(), ..*self };
        let casts = members.permutations(self.units.len() - self.context).map(cast);
        Some(casts.take(MAX_CASTS + 1).collect_vec())
            .filter(|casts| casts.len() <= MAX_CASTS)
            .ok_or(Ceiling::Extra.into())
    }

    /// Gives all the orders of some interchangeable movers the greatest of their distances. More may have been
    /// worked out about one slot than another, but each order's distance is a consistent bound, so the greatest is.
    pub fn even_out(&self, task: &FactoredTask, distances: &mut [u8], budget: &Budget) -> Result<(), Limit> {
        let movers = self.units.len() - self.context;
        if movers < 2 || self.class(task).is_none() {
            return Ok(());
        }
        let size =
            |units: Range<usize>| Self { units: self.units[units].into(), ..*self }.size(task) as usize;
        let (row, radix) = (size(0..self.context), size(self.context..self.context + 1));
        let (mut codes, mut sorted) = (vec![0; movers], vec![0; movers]);
        // The first pass gathers the greatest at the sorted order, and the second spreads it.
        let rows = (0..distances.len()).step_by(row);
        for at in rows.clone().chain(rows) {
            sorted.copy_from_slice(&codes);
            sorted.sort_unstable();
            let to = row * sorted.iter().rfold(0, |index, code| index * radix + code);
            if let Ok([one, other]) = distances.get_disjoint_mut([at..at + row, to..to + row]) {
                one.iter_mut().zip(other).for_each(|(a, b)| [*a, *b] = [(*a).max(*b); 2]);
            }
            for code in &mut codes {
                *code = (*code + 1) % radix;
                if *code > 0 {
                    break;
                }
            }
            budget.tick()?;
        }
        Ok(())
    }
}
