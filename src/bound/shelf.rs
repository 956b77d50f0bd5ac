//! Tables kept for later levels. Those that differ only in where the movers start have the same sketch.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::outward;
use super::projection::Projection;
use super::space::Space;
use super::table::{Backward, Table};
use crate::budget::{Budget, Limit};
use crate::compile::{Sketch, Transition, Unit};
use crate::ir::{Listing, V};

/// The tables of one sketch.
pub struct Shelf {
    recipe: Recipe,
    tables: Mutex<FxHashMap<Projection, Table>>,
}

/// All that a table depends on, but for its projection.
#[derive(PartialEq, Eq)]
struct Recipe {
    values: Listing,
    codes: Vec<V>,
    radices: Vec<u64>,
    transitions: Vec<Transition>,
    units: Vec<Unit>,
}

/// Where a run keeps the tables of its latest sketch. It keeps no others, so that memory doesn't grow with the levels.
#[derive(Clone, Default)]
pub struct SharedTables(Arc<Mutex<Option<Arc<Shelf>>>>);

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Shelf {
    pub fn of(sketch: &Sketch, shared: &SharedTables) -> Arc<Self> {
        let recipe = Recipe {
            values: sketch.values.listing(),
            codes: sketch.codes.clone(),
            radices: sketch.radices.clone(),
            transitions: sketch.transitions.clone(),
            units: sketch.units.clone(),
        };
        let mut latest = lock(&shared.0);
        latest.take_if(|shelf| shelf.recipe != recipe);
        Arc::clone(latest.get_or_insert_with(|| Arc::new(Self { recipe, tables: Mutex::default() })))
    }

    pub fn table(&self, sketch: &Sketch, projection: &Projection, budget: &Budget) -> Result<Table, Limit> {
        if let Some(table) = lock(&self.tables).get(projection) {
            return Ok(Arc::clone(table));
        }
        let budget = &budget.beside(self.bytes())?;
        let space = Space::new(sketch, projection, budget)?;
        let outward = if self.seems_reversible(sketch, projection, budget)? {
            outward::distances(&space, budget)?
        } else {
            None
        };
        let mut distances =
            outward.map_or_else(|| Backward::of(&space, budget)?.distances(|_| true, budget), Ok)?;
        projection.even_out(sketch, &mut distances, budget)?;
        Ok(Arc::clone(lock(&self.tables).entry(projection.clone()).or_insert(distances.into())))
    }

    /// Whether a group's first mover, alone, is as far from a win as a win is from it.
    fn seems_reversible(&self, sketch: &Sketch, group: &Projection, budget: &Budget) -> Result<bool, Limit> {
        let alone = Projection { units: group.units[..=group.context].into(), ..*group };
        Ok(alone != *group && {
            let outward = outward::distances(&Space::new(sketch, &alone, budget)?, budget)?;
            outward.as_ref() == Some(&*self.table(sketch, &alone, budget)?)
        })
    }

    pub fn bytes(&self) -> u64 {
        lock(&self.tables).values().map(|table| table.len() as u64).sum()
    }
}
