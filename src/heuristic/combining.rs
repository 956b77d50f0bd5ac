//! From a pattern collection's tables to a heuristic: which of them add up, and of which the greatest counts.

use std::sync::Arc;

use itertools::Itertools;

use super::PdbBuilder;
use super::lookup::{PdbHeuristic, Term};
use super::matching::Matching;
use super::patterns::{Pattern, PatternCollection};
use super::projection::{Projection, Weighing};
use crate::budget::{Budget, Limit};

impl<'s, 'w> PdbBuilder<'s, 'w> {
    /// Given the keys of the starts and the cost proven of them, it leaves out what adds nothing to that.
    pub fn build(
        &self,
        collection: &PatternCollection,
        so_far: Option<(&[u64], u64)>,
        budget: &Budget,
    ) -> Result<PdbHeuristic<'s, 'w>, Limit> {
        let [with_shares, with_wholes] = match so_far {
            _ if !self.is_additive => [false, true],
            _ if !self.pays_to_walk => [true, false],
            Some((starts, _)) => self.weigh_walks(collection.largest_group(), starts, budget)?,
            None => [true, true],
        };
        let shares = if with_shares { self.shares(collection, budget)? } else { Vec::new() };
        let wholes = if with_wholes { self.wholes(collection, budget)? } else { Vec::new() };
        let mut estimate = self.estimate(shares, wholes);
        so_far.into_iter().for_each(|(starts, proven)| estimate.drop_idle_matchings(starts, proven));
        Ok(PdbHeuristic { description: self.describe(collection, &estimate), ..estimate })
    }

    fn estimate(&self, shares: Vec<Vec<Term>>, wholes: Vec<Term>) -> PdbHeuristic<'s, 'w> {
        let (countings, mirror) =
            (self.countings.clone(), self.sliders.as_ref().and_then(|sliders| sliders.mirror));
        PdbHeuristic { wholes, countings, mirror, ..PdbHeuristic::new(self.task, self.machine, shares) }
    }

    /// Shares count every mover's pushes and no walking, and wholes the walks and pushes of one group. Says which are
    /// worth having, by what each mover alone shows at the starts. A further mover adds about half to a whole.
    fn weigh_walks(&self, group: usize, starts: &[u64], budget: &Budget) -> Result<[bool; 2], Limit> {
        let Some(alone) = self.collection(1, 1) else { return Ok([true, false]) };
        let pushes = self.estimate(self.shares(&alone, budget)?, Vec::new()).least_of(starts);
        let whole = self.estimate(Vec::new(), self.wholes(&alone, budget)?).least_of(starts);
        let whole = whole * (group as u64 + 1) / 2;
        Ok([pushes >= whole, 5 * whole > 4 * pushes])
    }

    /// Of tables that count every move.
    fn wholes(&self, collection: &PatternCollection, budget: &Budget) -> Result<Vec<Term>, Limit> {
        let table = |group: &Pattern| {
            self.cache.table(
                self.task,
                &Projection { weighing: Weighing::Whole, ..self.projection(group) },
                budget,
            )
        };
        let mut look_ups = Vec::new();
        for groups in &collection.alike {
            let table = table(&groups[0])?;
            look_ups.extend(groups.iter().map(|group| (Arc::clone(&table), self.index(group))));
        }
        for group in collection.partitions.iter().flatten().unique() {
            look_ups.push((table(group)?, self.index(group)));
        }
        Ok(Vec::from_iter((!look_ups.is_empty()).then_some(Term::Greatest(look_ups))))
    }

    fn shares(&self, collection: &PatternCollection, budget: &Budget) -> Result<Vec<Vec<Term>>, Limit> {
        let mut shares = Vec::new();
        for groups in &collection.alike {
            let (table, members) =
                (self.table(&groups[0], budget)?, groups.concat().into_iter().unique().collect_vec());
            let look_ups = groups.iter().map(|group| (Arc::clone(&table), self.index(group))).collect();
            let divisor = (groups.len() * groups[0].len() / members.len()) as u32;
            let mut terms = vec![Term::Total { look_ups, divisor }];
            if collection.matches && groups.len() > 1 {
                let matching =
                    Matching::new(self.task, &self.projection(&members[..1]), members.len(), budget)?;
                let movers = members.iter().map(|&unit| self.index(&[unit])).collect();
                terms.extend(matching.map(|matching| Term::Matched(matching.into(), movers)));
            }
            shares.push(terms);
        }
        let look_up = |group: &Pattern| {
            let (served, index) = self.served_by(group);
            Ok((self.table(&served, budget)?, index))
        };
        let total = |groups: &Vec<Pattern>| {
            Ok(Term::Total {
                look_ups: groups.iter().map(look_up).collect::<Result<_, Limit>>()?,
                divisor: 1,
            })
        };
        let of_the_rest: Vec<_> = collection.partitions.iter().map(total).collect::<Result<_, Limit>>()?;
        shares.extend(Some(of_the_rest).filter(|terms| !terms.is_empty()));
        Ok(shares)
    }
}
