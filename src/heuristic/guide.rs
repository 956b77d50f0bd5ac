//! What a search for any solution goes by, where there may be no bound.

use std::cell::RefCell;

use super::feature_space::FeatureSpace;
use super::gap::gap;
use super::packing::Packing;
use crate::budget::{Budget, Limit};
use crate::compile::{Machine, Pass};
use crate::search::{Appraisal, Field, Guide, Waypoint};

/// The turns that the search of a sketch has for each batch of real states.
const TURNS: usize = 64;

pub struct Features<'m, 'w> {
    machine: &'m Machine<'w>,
    fields: Vec<Field>,
    /// Whether there is no bound to say how far a win is.
    counts_goals: bool,
    pub packing: Option<(Packing, RefCell<FeatureSpace>)>,
}

impl<'m, 'w> Features<'m, 'w> {
    pub fn new(machine: &'m Machine<'w>, start: &[u64], has_bound: bool, budget: &Budget) -> Self {
        let packing = machine.passes.decide(Pass::Packing, || {
            let packing = Packing::new(machine, start, budget)?;
            let stages = packing.stages();
            let space = FeatureSpace::new(
                &packing,
                &packing.pushing.loads(start),
                packing.pushing.pusher.get(start) as usize,
            );
            Ok(((packing, space.into()), move || format!("the goals are filled in {stages} stages")))
        });
        Self { machine, fields: machine.small_fields(), counts_goals: !has_bound, packing }
    }
}

impl Guide for Features<'_, '_> {
    fn fields(&self) -> &[Field] {
        &self.fields
    }

    fn bytes(&self) -> u64 {
        self.packing.as_ref().map_or(0, |(_, space)| space.borrow().bytes())
    }

    fn suggest(&self, budget: &Budget) -> Result<Option<Vec<Waypoint<'_>>>, Limit> {
        let Some((packing, space)) = &self.packing else { return Ok(None) };
        for _ in 0..TURNS {
            budget.check()?;
            let found = space.borrow_mut().advance(packing);
            if let Some(plan) = found {
                let waypoint =
                    |loads| Box::new(move |key: &[u64]| packing.pushing.loads(key) == loads) as Waypoint;
                // Whatever keeps this plan from being followed would spoil the next.
                space.take();
                return Ok(Some(plan.into_iter().map(waypoint).collect()));
            }
        }
        Ok(None)
    }

    fn appraise(&self, key: &[u64], budget: &Budget) -> Result<Option<Appraisal>, Limit> {
        let machine = self.machine;
        if let Some((packing, _)) = &self.packing {
            return budget.spend(1 << 8).map(|()| packing.appraise(key));
        } else if !self.counts_goals {
            return Ok(Some(Appraisal::default()));
        }
        let gap = gap(machine.world, &machine.world.rules.wins, &machine.unpack(key), budget)?;
        Ok(Some(Appraisal { distance: gap.unwrap_or(u32::MAX / 2), ..Appraisal::default() }))
    }
}
