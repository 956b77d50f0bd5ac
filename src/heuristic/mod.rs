//! Admissible, consistent heuristics and dead states, derived from the rules: pattern databases (Culberson and
//! Schaeffer, 1998), added up where no move is charged twice (Felner, Korf and Hanan, 2004).
//!
//! The first pattern collection follows each mover alone. Later ones follow several at once, and so see them get in
//! each other's way.
//!
//! - A lone mover that pushes is in every pattern. So is the gap, where solid movers fill all their cells but one.
//! - Distances add up only if a move takes at most one of the movers elsewhere. Otherwise the greatest counts,
//!   as it also does where a pusher's walks make much of the cost.
//! - Distinct movers are split into patterns whose goals lie together, by rows and by columns. The greater total counts.
//! - Interchangeable movers are looked up in every pair or triple, and the total is divided by how many each is in.
//!   Solid ones are also matched to distinct goals, where that shows more at the start than searching has.
//! - Where a pattern alone shows that a fault discards a move, that counts as a win until the search has met the
//!   fault. So no heuristic hides one.

mod cache;
mod combining;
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
mod product;
mod projection;
mod saturation;
mod space;
mod symmetry;
#[cfg(test)]
mod tests;

pub use cache::SharedTables;
pub use guide::Features;
pub use lookup::PdbHeuristic;
pub use patterns::PatternCollection;
pub use saturation::saturated;

use std::sync::{Arc, Mutex};

use itertools::Itertools;

use crate::budget::{Budget, Limit};
use crate::compile::{FactoredTask, Machine, Pass, check};
use crate::host::{each_at_once, lock};
use cache::PdbCache;
use counting::CountingHeuristic;
use lookup::Index;
use patterns::Pattern;
use pdb::{LARGEST_TABLE, PatternDatabase};
use product::Sliders;
use projection::{Projection, Weighing};

pub struct PdbBuilder<'s, 'w> {
    task: &'s FactoredTask<'w>,
    machine: &'s Machine<'w>,
    cache: Arc<PdbCache>,
    /// What every projection keeps, because movers go only where it lets them: a lone pusher, and a gap.
    context: Vec<usize>,
    classes: Vec<Class>,
    /// Whether a move takes at most one of the classes' movers elsewhere.
    is_additive: bool,
    /// Whether a lone pusher's every move has a cost, which distances that add up leave out.
    pays_to_walk: bool,
    countings: Vec<CountingHeuristic>,
    /// Of the movers that have no like, if their tables are products.
    sliders: Option<Arc<Sliders>>,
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
        let pays_to_walk = pusher.is_some() && machine.weights().0 >> machine.first_measure_shift() > 0;
        let mut builder = Self {
            task,
            machine,
            cache,
            context,
            classes: Vec::new(),
            is_additive,
            pays_to_walk,
            countings,
            sliders: None,
        };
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
        if passes.allows(Pass::Products) {
            let lone = builder.classes.iter().filter(|class| class.units.len() == 1);
            let alone = lone.map(|class| builder.projection(&class.units)).collect_vec();
            let found = builder.cache.sliders(task, &alone, budget)?;
            builder.sliders = passes.decide(Pass::Products, || {
                Ok((found?, || format!("{} movers only swap with the gap", alone.len())))
            });
        }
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
            weighing: if self.is_additive { Weighing::OwnMoves } else { Weighing::Whole },
        }
    }

    fn table(&self, own: &[usize], budget: &Budget) -> Result<PatternDatabase, Limit> {
        match self.sliders_of(own) {
            Some(sliders) => self.cache.product(sliders, &self.projection(own), budget),
            None if self.is_additive
                && self.pays_to_walk
                && matches!(own, &[only] if self.task.units[only].parts.len() == 1) =>
            {
                self.cache.table_and_whole(self.task, &self.projection(own), budget)
            }
            None => self.cache.table(self.task, &self.projection(own), budget),
        }
    }

    fn sliders_of(&self, own: &[usize]) -> Option<&Sliders> {
        self.sliders.as_deref().filter(|sliders| own.len() > 1 && sliders.has_all(own))
    }

    /// The group whose table serves for one, and its index there. It is the lesser of that and its mirror image.
    fn served_by(&self, group: &Pattern) -> (Pattern, Index) {
        let images = self.sliders_of(group).and_then(|sliders| sliders.images(group));
        let pairs = images.into_iter().flatten().zip(group.iter().copied());
        let (image, originals): (Pattern, Pattern) = pairs.sorted().unzip();
        if image.is_empty() || image >= *group {
            return (group.clone(), self.index(group));
        }
        let mirrored = |(part, stride)| (part + self.task.radices.len(), stride);
        (image, self.index(&originals).into_iter().map(mirrored).collect())
    }

    fn index(&self, own: &[usize]) -> Index {
        self.projection(own).index(self.task)
    }

    /// Makes a collection's tables on some threads, for [`build`](Self::build) to find. That reports any limit.
    pub fn prepare(&self, collection: &PatternCollection, threads: usize, budget: &Budget) {
        let groups = collection.partitions.iter().flatten().map(|group| self.served_by(group).0);
        let groups = Mutex::new(groups.unique());
        let next = || lock(&groups).next();
        if threads > 1 && collection.largest_group() > 2 {
            let work = |_| std::iter::from_fn(next).all(|group| self.table(&group, budget).is_ok());
            each_at_once((0..threads.min(collection.partitions.iter().flatten().count())).collect(), work);
        }
    }
}
