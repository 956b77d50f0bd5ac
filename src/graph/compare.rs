//! One state's edges from a machine, held against the simulator's.

use std::collections::BTreeMap;

use crate::budget::{Budget, Limit};
use crate::compile::{LONGEST_RUN, Machine, Pass, Successor};
use crate::diagnostic::Span;
use crate::edges::{Expansion, Scratch};
use crate::rules::COST;
use crate::world::{Position, StateKey};

/// A target apart from its total of `cost`, and whether it is won.
type Target = (StateKey, Vec<i64>, bool);

/// For each target, the weights and totals of `cost` that no other way there beats in both. The two sides may
/// differ in which dearer ways they drop.
#[derive(Default, PartialEq, Eq)]
struct Frontier(BTreeMap<Target, Vec<(u64, i64)>>);

impl Frontier {
    fn add(
        &mut self,
        machine: &Machine,
        position: &Position,
        mut totals: Vec<i64>,
        is_won: bool,
        weight: u64,
    ) {
        let cost = std::mem::take(&mut totals[COST]);
        let ways = self.0.entry((machine.world.key(position), totals, is_won)).or_default();
        if !ways.iter().any(|way| way.0 <= weight && way.1 <= cost) {
            ways.retain(|way| way.0 < weight || way.1 < cost);
            ways.push((weight, cost));
            ways.sort_unstable();
        }
    }
}

/// The place in the rules that is nearest to a difference, if there is one.
///
/// A batch goes through other code than a lone state does, so the state is expanded in so many `copies`.
pub fn difference(
    machine: &Machine,
    state: &[u64],
    copies: usize,
    budget: &Budget,
) -> Result<Option<Span>, Limit> {
    let rules = &machine.world.rules;
    let (mut position, mut totals) = (machine.unpack(state), machine.totals(state));
    budget.spend(position.bytes() as usize)?;
    let (mut successors, mut faults) = machine.simulate(&position, &totals, budget)?;
    let mut out = Expansion { wants_weights: true, wants_sources: true, ..Expansion::default() };
    machine.expand(&state.repeat(copies), &mut Scratch::default(), &mut out, budget)?;
    let (mut given, mut are_canonical) = (Frontier::default(), true);
    for (edges, is_won) in [(&out.onward, false), (&out.winning, true)] {
        for ((target, weight), _) in
            edges.each(state.len()).filter(|&(_, source)| source as usize == copies - 1)
        {
            let (position, totals) = (machine.unpack(target), machine.totals(target));
            budget.spend(position.bytes() as usize)?;
            are_canonical &= machine.pack(&position, &totals).is_some_and(|packed| packed == target);
            given.add(machine, &position, totals, is_won, weight);
        }
    }
    // An edge may begin with a few forced moves.
    let mut skips = 0..if machine.passes.has_applied(Pass::ForcedRuns) { LONGEST_RUN } else { 0 };
    loop {
        let mut wanted = Frontier::default();
        for next in &successors {
            wanted.add(machine, &next.position, next.totals.clone(), next.is_won, next.weight);
        }
        if are_canonical && wanted == given && faults.is_empty() == out.faults.is_empty() {
            return Ok(None);
        }
        let is_forced = wanted.0.len() == 1 && successors.iter().all(|next| next.weight == 0 && !next.is_won);
        if !is_forced || skips.next().is_none() {
            let is_missing = |next: &&Successor| {
                let key = machine.world.key(&next.position);
                given.0.keys().all(|target| (&target.0, target.2) != (&key, next.is_won))
            };
            let blamed = successors.iter().find(is_missing).map(|next| &rules.moves[next.move_id].span);
            return Ok(Some(blamed.unwrap_or_else(|| rules.any_place()).clone()));
        }
        Successor { position, totals, .. } = successors.swap_remove(0);
        (successors, faults) = machine.simulate(&position, &totals, budget)?;
    }
}
