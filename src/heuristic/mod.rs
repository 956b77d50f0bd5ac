//! Admissible, consistent heuristics and dead states, derived from the rules: pattern databases (Culberson and
//! Schaeffer, 1998), added up where no move is charged twice (Felner, Korf and Hanan, 2004).
//!
//! The first pattern collection follows each mover alone. Later ones follow several at once, and so see them get in
//! each other's way.
//!
//! - A lone mover that pushes is in every pattern. So is the gap, where solid movers fill all their cells but one.
//! - Distances add up only if a move takes at most one of the movers elsewhere. Otherwise the greatest counts.
//! - Distinct movers are split into patterns whose goals lie together, by rows and by columns. The greater total counts.
//! - Interchangeable movers are looked up in every pair or triple, and the total is divided by how many each is in.
//!   Solid ones are also matched to distinct goals, where that shows more at the start than searching has.
//! - Where a pattern alone shows that a fault discards a move, that counts as a win until the search has met the
//!   fault. So no heuristic hides one.

mod cache;
mod counting;
mod describe;
mod feature_space;
mod floor;
mod gap;
mod guide;
mod hauls;
mod lookup;
mod matching;
mod outward;
mod packing;
mod patterns;
mod pdb;
mod projection;
mod space;
mod symmetry;
#[cfg(test)]
mod tests;

pub use cache::SharedTables;
pub use guide::Features;
pub use lookup::PdbHeuristic;
pub use patterns::PatternCollection;

use std::sync::{Arc, Mutex};

use itertools::Itertools;

use crate::budget::{Budget, Limit};
use crate::compile::{FactoredTask, Machine, Pass, check};
use crate::host::{each_at_once, lock};
use cache::PdbCache;
use counting::CountingHeuristic;
use lookup::{Index, Term};
use matching::Matching;
use patterns::Pattern;
use pdb::{LARGEST_TABLE, PatternDatabase};
use projection::Projection;

pub struct PdbBuilder<'s, 'w> {
    task: &'s FactoredTask<'w>,
    machine: &'s Machine<'w>,
    cache: Arc<PdbCache>,
    /// What every projection keeps, because movers go only where it lets them: a lone pusher, and a gap.
    context: Vec<usize>,
    classes: Vec<Class>,
    /// Whether a move takes at most one of the classes' movers elsewhere.
    is_additive: bool,
    countings: Vec<CountingHeuristic>,
}

/// Interchangeable movers that have something to say about the win, and the table of one alone.
struct Class {
    units: Vec<usize>,
    table: PatternDatabase,
}

impl<'s, 'w> PdbBuilder<'s, 'w> {
    /// `None` if neither a mover alone nor a head count says anything about the win.
    pub fn new(
        task: &'s FactoredTask<'w>,
        machine: &'s Machine<'w>,
        shared: &SharedTables,
        budget: &Budget,
    ) -> Result<Option<Self>, Limit> {
        let units = 0..task.units.len();
        let pusher = units.clone().find(|&unit| task.units[unit].is_lone_pusher);
        let context: Vec<_> = task.gap.into_iter().chain(pusher).collect();
        let others = units.filter(|unit| !context.contains(unit)).chunk_by(|&unit| task.units[unit].class);
        let classes: Vec<Vec<_>> = others.into_iter().map(|(_, class)| class.collect()).collect();
        let kinds: Vec<_> = classes.iter().map(|class| task.units[class[0]].kind).unique().collect();
        let is_additive = task
            .operators
            .iter()
            .all(|each| kinds.iter().map(|&kind| each.relocations[kind]).sum::<i64>() <= 1);
        let (cache, passes) = (PdbCache::of(task, shared), &machine.passes);
        let countings = passes.decide(Pass::Counting, || {
            let all = CountingHeuristic::all(task, machine);
            check(!all.is_empty(), "no win needs fewer of a kind of which a move removes at most one")?;
            Ok((all, || "a win needs fewer movers, and a move removes at most one".into()))
        });
        let countings = countings.unwrap_or_default();
        let mut builder = Self { task, machine, cache, context, classes: Vec::new(), is_additive, countings };
        for units in classes.into_iter().filter(|_| passes.allows(Pass::PatternDatabases)) {
            let is_small = builder.projection(&units[..1]).size(task) <= LARGEST_TABLE / 16;
            let table = match is_small.then(|| builder.table(&units[..1], budget)) {
                None | Some(Err(Limit::Size(..))) => continue,
                Some(table) => table?,
            };
            // A class whose every place is as good as another only says what its context does.
            let of_context = builder.projection(&[]).size(task) as usize;
            if !table.chunks(of_context).map(|distances| distances.iter().min()).all_equal() {
                builder.classes.push(Class { units, table });
            }
        }
        passes.decide(Pass::PatternDatabases, || {
            let count = builder.classes.len();
            check(count > 0, "no mover's place alone says anything of the win")?;
            Ok(((), move || format!("the places of {count} classes of mover bear on the win")))
        });
        Ok((!builder.classes.is_empty() || !builder.countings.is_empty()).then_some(builder))
    }

    /// The memory that the tables built so far take.
    pub fn bytes(&self) -> u64 {
        self.cache.bytes()
    }

    fn projection(&self, own: &[usize]) -> Projection {
        Projection {
            units: [&self.context, own].concat(),
            context: self.context.len(),
            is_partitioned: self.is_additive,
        }
    }

    fn table(&self, own: &[usize], budget: &Budget) -> Result<PatternDatabase, Limit> {
        self.cache.table(self.task, &self.projection(own), budget)
    }

    fn index(&self, own: &[usize]) -> Index {
        let stride = |next: &mut u32, part: usize| {
            Some((part, std::mem::replace(next, *next * self.task.radices[part] as u32)))
        };
        self.projection(own).parts(self.task).into_iter().scan(1, stride).collect()
    }

    /// Makes a collection's tables on some threads, for [`build`](Self::build) to find. That reports any limit.
    pub fn prepare(&self, collection: &PatternCollection, threads: usize, budget: &Budget) {
        let groups = Mutex::new(collection.partitions.iter().flatten().unique());
        let next = || lock(&groups).next();
        if threads > 1 && collection.largest_group() > 2 {
            let work = |_| std::iter::from_fn(next).all(|group| self.table(group, budget).is_ok());
            each_at_once((0..threads.min(collection.partitions.iter().flatten().count())).collect(), work);
        }
    }

    /// Given the keys of the starts and the cost proven of them, it leaves out what adds nothing to that.
    pub fn build(
        &self,
        collection: &PatternCollection,
        so_far: Option<(&[u64], u64)>,
        budget: &Budget,
    ) -> Result<PdbHeuristic<'s, 'w>, Limit> {
        let mut shares = Vec::new();
        for groups in &collection.alike {
            let (table, members) =
                (self.table(&groups[0], budget)?, groups.concat().into_iter().unique().collect_vec());
            let look_ups = groups.iter().map(|group| (Arc::clone(&table), self.index(group))).collect();
            let mut terms = self.terms(look_ups, (groups.len() * groups[0].len() / members.len()) as u32);
            if collection.matches && groups.len() > 1 {
                let matching =
                    Matching::new(self.task, &self.projection(&members[..1]), members.len(), budget)?;
                let movers = members.iter().map(|&unit| self.index(&[unit])).collect();
                terms.extend(matching.map(|matching| Term::Matched(matching.into(), movers)));
            }
            shares.push(terms);
        }
        let mut of_the_rest = Vec::new();
        for groups in &collection.partitions {
            let look_up = |group: &Pattern| Ok::<_, Limit>((self.table(group, budget)?, self.index(group)));
            of_the_rest.extend(self.terms(groups.iter().map(look_up).collect::<Result<_, _>>()?, 1));
        }
        shares.extend(Some(of_the_rest).filter(|terms| !terms.is_empty()));
        if !self.is_additive && !shares.is_empty() {
            shares = vec![shares.into_iter().flatten().collect()];
        }
        let mut estimate = PdbHeuristic {
            task: self.task,
            description: String::new(),
            shares,
            countings: self.countings.clone(),
            width: self.machine.width(),
            shift: self.machine.first_measure_shift(),
        };
        so_far.into_iter().for_each(|(starts, proven)| estimate.drop_idle_matchings(starts, proven));
        Ok(PdbHeuristic { description: self.describe(collection, &estimate.shares), ..estimate })
    }

    /// One term if the look-ups add up, and otherwise one for each.
    fn terms(&self, look_ups: Vec<(PatternDatabase, Index)>, divisor: u32) -> Vec<Term> {
        match self.is_additive {
            true => vec![Term::Total { look_ups, divisor }],
            false => {
                look_ups.into_iter().map(|each| Term::Total { look_ups: vec![each], divisor: 1 }).collect()
            }
        }
    }
}
