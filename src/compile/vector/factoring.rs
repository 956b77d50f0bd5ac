//! Lowering for projections: successors are noted part by part, and not packed.

use super::moves::Sink;
use crate::compile::semantics::*;

use super::{Context, PartialEvaluator, Single};
use crate::compile::{Bailout, Hazard, Operator};
use crate::ir::{Builder, FALSE, Range, TRUE, ValueId};

pub struct Factoring {
    /// For each kind, how many times one of its movers has changed cells.
    relocations: Vec<Var>,
    removals: Vec<Var>,
    operators: Vec<Operator>,
    /// Those of the move in hand.
    hazards: Vec<Hazard>,
}

/// The values, the code of each part in the state being expanded, and the ways on from it. On a crowded
/// board the gap is a last part.
pub fn task<'w>(cx: Context<'_, 'w>) -> Result<(Builder<'w>, Vec<ValueId>, Vec<Operator>), Bailout> {
    let mut lower = PartialEvaluator::new(cx);
    let mut counters =
        || cx.world.rules.kinds.iter().map(|_| lower.counter(Range::new(0, 2), FALSE)).collect();
    let (relocations, removals) = (counters(), counters());
    lower.sink =
        Sink::FactoredTask(Factoring { relocations, removals, operators: Vec::new(), hazards: Vec::new() });
    lower.moves();
    lower.close_hazards();
    let gap = lower.gap_code();
    lower.state.codes.extend(gap);
    let operators =
        lower.factoring().map_or(Vec::new(), |factoring| std::mem::take(&mut factoring.operators));
    lower.emit.bailout.map_or(Ok((lower.b, lower.state.codes, operators)), Err)
}

impl PartialEvaluator<'_, '_> {
    fn factoring(&mut self) -> Option<&mut Factoring> {
        if let Sink::FactoredTask(factoring) = &mut self.sink { Some(factoring) } else { None }
    }

    pub fn count_relocation(&mut self, who: &Single, when: ValueId) {
        self.count_in(|factoring| &factoring.relocations, who, when);
    }

    pub fn count_removal(&mut self, who: &Single) {
        self.count_relocation(who, TRUE);
        self.count_in(|factoring| &factoring.removals, who, TRUE);
    }

    fn count_in(&mut self, which: fn(&Factoring) -> &Vec<Var>, who: &Single, when: ValueId) {
        let Some(counters) = self.factoring().map(|factoring| which(factoring).clone()) else { return };
        for var in self.kinds_of(who).ids(counters.len()).map(|kind| counters[kind]) {
            let more = self.b.add(self.get(var), when);
            let at_most_two = self.b.with(crate::ir::Op::Min, more, 2);
            self.set(var, at_most_two);
        }
    }

    pub fn note_hazard(&mut self, site: usize, condition: ValueId) {
        if self.factoring().is_some() {
            let hazard =
                Hazard { fault: self.emit.sites[site].clone(), reached: self.here_if(TRUE), condition };
            self.factoring().into_iter().for_each(|factoring| factoring.hazards.push(hazard.clone()));
        }
    }

    /// Ends a move. Its hazards get a transition that is never taken, since no successor may have followed them.
    pub fn close_hazards(&mut self) {
        let Some(Factoring { operators, hazards, relocations, .. }) = self.factoring() else { return };
        if !hazards.is_empty() {
            let never = vec![0; relocations.len()];
            operators.push(Operator {
                when: FALSE,
                won: FALSE,
                codes: Vec::new(),
                cost: FALSE,
                relocations: never.clone(),
                removals: never,
                hazards: std::mem::take(hazards),
            });
        }
    }

    pub fn note_transition(&mut self, when: ValueId, won: ValueId, cost: ValueId) {
        let parts = &self.cx.layout.parts;
        let mut codes = self.state.codes.clone();
        for (id, value) in self.parts().into_iter().enumerate() {
            if value != self.emit.vars[id].default {
                codes[id] = self.code_of(&parts[id].domain, value);
            }
        }
        codes.extend(self.gap_code_now(&codes));
        if let Sink::FactoredTask(mut factoring) = std::mem::take(&mut self.sink) {
            let most =
                |counters: &[Var]| counters.iter().map(|&var| self.b.range(self.get(var)).hi).collect();
            let (relocations, removals) = (most(&factoring.relocations), most(&factoring.removals));
            factoring.operators.push(Operator {
                when,
                won,
                codes,
                cost: self.b.resolve(cost),
                relocations,
                removals,
                hazards: factoring.hazards.clone(),
            });
            self.sink = Sink::FactoredTask(factoring);
        }
    }
}
