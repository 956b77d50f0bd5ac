//! Tables kept for later levels. Those that differ only in where the movers start have the same factored task.

use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;

use super::outward;
use super::pdb::{Backward, PatternDatabase};
use super::product::Sliders;
use super::projection::{Projection, Weighing};
use super::space::AbstractStateSpace;
use crate::budget::{Budget, Limit};
use crate::compile::{FactoredTask, Operator, Reason, Unit};
use crate::host::lock;
use crate::ir::{Listing, ValueId};

/// The tables of one factored task.
pub struct PdbCache {
    cache_key: CacheKey,
    tables: Mutex<FxHashMap<Projection, PatternDatabase>>,
    /// Each is held while its table is made, so that no two threads make one.
    turns: Mutex<FxHashMap<Projection, Arc<Mutex<()>>>>,
    sliders: OnceLock<Result<Arc<Sliders>, Reason>>,
}

/// All that a table depends on, but for its projection.
#[derive(PartialEq, Eq)]
struct CacheKey {
    values: Listing,
    codes: Vec<ValueId>,
    radices: Vec<u64>,
    operators: Vec<Operator>,
    units: Vec<Unit>,
}

/// Where a run keeps the tables of its latest factored task. It keeps no others, so that memory doesn't grow with the levels.
#[derive(Clone, Default)]
pub struct SharedTables(Arc<Mutex<Option<Arc<PdbCache>>>>);

impl PdbCache {
    pub fn of(task: &FactoredTask, shared: &SharedTables) -> Arc<Self> {
        let cache_key = CacheKey {
            values: task.values.listing(),
            codes: task.codes.clone(),
            radices: task.radices.clone(),
            operators: task.operators.clone(),
            units: task.units.clone(),
        };
        let mut latest = lock(&shared.0);
        latest.take_if(|cache| cache.cache_key != cache_key);
        let (tables, turns, sliders) = Default::default();
        Arc::clone(latest.get_or_insert_with(|| Arc::new(Self { cache_key, tables, turns, sliders })))
    }

    /// As [`Sliders::of`].
    pub fn sliders(
        &self,
        task: &FactoredTask,
        alone: &[Projection],
        budget: &Budget,
    ) -> Result<Result<Arc<Sliders>, Reason>, Limit> {
        if let Some(known) = self.sliders.get() {
            return Ok(known.clone());
        }
        let found = Sliders::of(task, alone, budget)?.map(Arc::new);
        Ok(self.sliders.get_or_init(|| found).clone())
    }

    fn made_once(
        &self,
        projection: &Projection,
        budget: &Budget,
        make: impl FnOnce(&Budget) -> Result<Vec<u8>, Limit>,
    ) -> Result<PatternDatabase, Limit> {
        let turn = Arc::clone(lock(&self.turns).entry(projection.clone()).or_default());
        let _held = lock(&turn);
        if let Some(table) = lock(&self.tables).get(projection) {
            return Ok(Arc::clone(table));
        }
        let table = Arc::new(make(&budget.beside(self.bytes())?)?);
        lock(&self.tables).insert(projection.clone(), Arc::clone(&table));
        Ok(table)
    }

    pub fn product(
        &self,
        sliders: &Sliders,
        projection: &Projection,
        budget: &Budget,
    ) -> Result<PatternDatabase, Limit> {
        self.made_once(projection, budget, |budget| {
            sliders.distances(&projection.units[projection.context..], budget)
        })
    }

    pub fn table(
        &self,
        task: &FactoredTask,
        projection: &Projection,
        budget: &Budget,
    ) -> Result<PatternDatabase, Limit> {
        self.made_once(projection, budget, |budget| {
            let space = AbstractStateSpace::new(task, projection, budget)?;
            let is_reversible = self.seems_reversible(task, projection, budget)?;
            let outward = if is_reversible { outward::distances(&space, budget)? } else { None };
            let mut distances =
                outward.map_or_else(|| Backward::of(&space, budget)?.distances(|_| true, budget), Ok)?;
            projection.even_out(task, &mut distances, budget)?;
            Ok(distances)
        })
    }

    /// The table of a lone mover's own moves, if its place is its only part. Its whole table comes of the same edges.
    pub fn table_and_whole(
        &self,
        task: &FactoredTask,
        alone: &Projection,
        budget: &Budget,
    ) -> Result<PatternDatabase, Limit> {
        self.made_once(alone, budget, |budget| {
            let whole = Projection { weighing: Weighing::Whole, ..alone.clone() };
            let mut edges = Backward::of(&AbstractStateSpace::new(task, &whole, budget)?, budget)?;
            self.made_once(&whole, budget, |budget| edges.distances(|_| true, budget))?;
            edges.waive(alone.size_of_context(task) as u32);
            edges.distances(|_| true, budget)
        })
    }

    /// Whether a group's first mover, alone, is as far from a win as a win is from it.
    fn seems_reversible(
        &self,
        task: &FactoredTask,
        group: &Projection,
        budget: &Budget,
    ) -> Result<bool, Limit> {
        let alone = Projection { units: group.units[..=group.context].into(), ..*group };
        Ok(alone != *group && {
            let outward = outward::distances(&AbstractStateSpace::new(task, &alone, budget)?, budget)?;
            outward.as_ref() == Some(&*self.table(task, &alone, budget)?)
        })
    }

    pub fn bytes(&self) -> u64 {
        lock(&self.tables).values().map(|table| table.len() as u64).sum()
    }
}
