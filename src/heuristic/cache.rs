//! Tables kept for later levels. Those that differ only in where the movers start have the same factored task.

use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::outward;
use super::pdb::{Backward, PatternDatabase};
use super::projection::Projection;
use super::space::AbstractStateSpace;
use crate::budget::{Budget, Limit};
use crate::compile::{FactoredTask, Operator, Unit};
use crate::host::lock;
use crate::ir::{Listing, ValueId};

/// The tables of one factored task.
pub struct PdbCache {
    cache_key: CacheKey,
    tables: Mutex<FxHashMap<Projection, PatternDatabase>>,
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
        Arc::clone(latest.get_or_insert_with(|| Arc::new(Self { cache_key, tables: Mutex::default() })))
    }

    pub fn table(
        &self,
        task: &FactoredTask,
        projection: &Projection,
        budget: &Budget,
    ) -> Result<PatternDatabase, Limit> {
        if let Some(table) = lock(&self.tables).get(projection) {
            return Ok(Arc::clone(table));
        }
        let budget = &budget.beside(self.bytes())?;
        let space = AbstractStateSpace::new(task, projection, budget)?;
        let outward = if self.seems_reversible(task, projection, budget)? {
            outward::distances(&space, budget)?
        } else {
            None
        };
        let mut distances =
            outward.map_or_else(|| Backward::of(&space, budget)?.distances(|_| true, budget), Ok)?;
        projection.even_out(task, &mut distances, budget)?;
        Ok(Arc::clone(lock(&self.tables).entry(projection.clone()).or_insert(distances.into())))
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
