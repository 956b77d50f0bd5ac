//! Lowering for projections: successors are noted part by part, and not packed.

use super::moves::Sink;
use crate::compile::semantics::*;

use super::{Context, Lower, One};
use crate::compile::{Hazard, Setback, Transition};
use crate::ir::{Builder, FALSE, Range, TRUE, V};

pub struct Sketching {
    /// For each kind, how many times one of its movers has changed cells.
    relocations: Vec<Var>,
    removals: Vec<Var>,
    transitions: Vec<Transition>,
    /// Those of the move in hand.
    hazards: Vec<Hazard>,
}

/// The values, the code of each part in the state being expanded, and the ways on from it. On a crowded
/// board the gap is a last part.
pub fn sketch<'w>(cx: Context<'_, 'w>) -> Result<(Builder<'w>, Vec<V>, Vec<Transition>), Setback> {
    let mut lower = Lower::new(cx);
    let mut counters =
        || cx.world.rules.kinds.iter().map(|_| lower.counter(Range::new(0, 2), FALSE)).collect();
    let (relocations, removals) = (counters(), counters());
    lower.sink =
        Sink::Sketch(Sketching { relocations, removals, transitions: Vec::new(), hazards: Vec::new() });
    lower.moves();
    lower.close_hazards();
    let gap = lower.gap_code();
    lower.state.codes.extend(gap);
    let transitions =
        lower.sketching().map_or(Vec::new(), |sketching| std::mem::take(&mut sketching.transitions));
    lower.emit.setback.map_or(Ok((lower.b, lower.state.codes, transitions)), Err)
}

impl Lower<'_, '_> {
    fn sketching(&mut self) -> Option<&mut Sketching> {
        if let Sink::Sketch(sketching) = &mut self.sink { Some(sketching) } else { None }
    }

    pub fn count_relocation(&mut self, who: &One, when: V) {
        self.count_in(|sketching| &sketching.relocations, who, when);
    }

    pub fn count_removal(&mut self, who: &One) {
        self.count_relocation(who, TRUE);
        self.count_in(|sketching| &sketching.removals, who, TRUE);
    }

    fn count_in(&mut self, which: fn(&Sketching) -> &Vec<Var>, who: &One, when: V) {
        let Some(counters) = self.sketching().map(|sketching| which(sketching).clone()) else { return };
        for var in self.kinds_of(who).ids(counters.len()).map(|kind| counters[kind]) {
            let more = self.b.add(self.get(var), when);
            let at_most_two = self.b.with(crate::ir::Op::Min, more, 2);
            self.set(var, at_most_two);
        }
    }

    pub fn note_hazard(&mut self, site: usize, condition: V) {
        if self.sketching().is_some() {
            let hazard =
                Hazard { fault: self.emit.sites[site].clone(), reached: self.here_if(TRUE), condition };
            self.sketching().into_iter().for_each(|sketching| sketching.hazards.push(hazard.clone()));
        }
    }

    /// Ends a move. Its hazards get a transition that is never taken, since no successor may have followed them.
    pub fn close_hazards(&mut self) {
        let Some(Sketching { transitions, hazards, relocations, .. }) = self.sketching() else { return };
        if !hazards.is_empty() {
            let never = vec![0; relocations.len()];
            transitions.push(Transition {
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

    pub fn note_transition(&mut self, when: V, won: V, cost: V) {
        let parts = &self.cx.layout.parts;
        let mut codes = self.state.codes.clone();
        for (id, value) in self.parts().into_iter().enumerate() {
            if value != self.emit.vars[id].default {
                codes[id] = self.code_of(&parts[id].codec, value);
            }
        }
        codes.extend(self.gap_code_now(&codes));
        if let Sink::Sketch(mut sketching) = std::mem::take(&mut self.sink) {
            let most =
                |counters: &[Var]| counters.iter().map(|&var| self.b.range(self.get(var)).hi).collect();
            let (relocations, removals) = (most(&sketching.relocations), most(&sketching.removals));
            sketching.transitions.push(Transition {
                when,
                won,
                codes,
                cost: self.b.resolve(cost),
                relocations,
                removals,
                hazards: sketching.hazards.clone(),
            });
            self.sink = Sink::Sketch(sketching);
        }
    }
}
