//! Control flow by if-conversion: both ways of a branch are taken, and their results are selected.

use std::rc::Rc;

use super::moves::Choices;
use super::{PartialEvaluator, Pool};
use crate::budget::Ceiling;
use crate::compile::Bailout;
use crate::compile::layout::Domain;
use crate::compile::semantics::*;
use crate::diagnostic::Span;
use crate::ir::{Effect, FALSE, Range, TRUE, ValueId};
use crate::world::{Cause, Fault};

/// The most statements and branches that are lowered. It is several seconds' worth.
const MAX_OTHER_WORK: usize = 1 << 27;

pub const WHOLE: usize = 1 << 12;

#[derive(Clone, Debug)]
pub struct VarInfo {
    /// Its value on the paths that never set it.
    pub default: ValueId,
    /// Without one, it is a direction, and a loop works out which it can be.
    pub domain: Option<Rc<Domain>>,
    /// Whether a loop's situation includes it.
    pub is_situation: bool,
    /// The movers of which it holds one.
    pub tracks: Option<Pool>,
}

/// What has been emitted so far, and the path that is being followed.
#[derive(Default)]
pub struct Emitter {
    pub effects: Vec<Effect>,
    /// The layout's parts, then temporaries.
    pub vars: Vec<VarInfo>,
    pub store: Vec<ValueId>,
    /// The domain of most temporaries, and lists in which to keep the store while a branch is followed.
    truths: Option<Rc<Domain>>,
    spare_stores: Vec<Vec<ValueId>>,
    /// Whether the move has come this way and not ended. Every fact that the builder knows follows from it.
    pub path_condition: ValueId,
    /// How many loops are open.
    pub depth: u32,
    pub choices: Choices,
    pub sites: Vec<Fault>,
    pub bailout: Option<Bailout>,
    /// The work that the builder doesn't count, and the total at which the limits are next looked at.
    other_work: usize,
    next_look: usize,
    /// How many [`WHOLE`]ths of the moves and their arguments have been begun.
    pub progress: usize,
}

impl PartialEvaluator<'_, '_> {
    pub fn declare(&mut self, default: ValueId, domain: Option<Domain>) -> Var {
        let domain = domain.map(|domain| match domain {
            Domain::Range(Range::BOOL) => Rc::clone(self.emit.truths.get_or_insert_with(|| domain.into())),
            _ => domain.into(),
        });
        self.emit.vars.push(VarInfo { default, domain, is_situation: true, tracks: None });
        self.emit.store.push(default);
        self.emit.store.len() - 1
    }

    /// Looks at the limits, if much has been done since the last look. Any loop that may be long asks this.
    pub fn has_given_up(&mut self) -> bool {
        const WORK_BETWEEN_LOOKS: usize = 1 << 9;
        // Each branch copies the variables.
        self.emit.other_work += 1 + self.emit.store.len() / 16;
        let (budget, work) = (self.cx.budget, self.b.work() + self.emit.other_work);
        // A trial that is far behind its pace would not end in time.
        let most_work = self.cx.plan.most_work;
        let due = (most_work / WHOLE).saturating_mul(WHOLE / 8 + 3 * self.emit.progress / 2).min(most_work);
        if let Some(limit) = self.b.limit() {
            self.give_up(Bailout::Limit(limit));
        } else if work / 16 + self.b.size() > due {
            self.give_up(Bailout::Unfit(crate::compile::TRIAL_ENDED));
        } else if self.emit.other_work > MAX_OTHER_WORK {
            self.give_up(Bailout::Limit(Ceiling::Program.into()));
        } else if work >= self.emit.next_look {
            let done = work - self.emit.next_look + WORK_BETWEEN_LOOKS;
            self.emit.next_look = work + WORK_BETWEEN_LOOKS;
            if let Err(limit) =
                budget.spend(done).and(budget.check()).and(budget.allow_memory(self.b.bytes()))
            {
                self.give_up(Bailout::Limit(limit));
            }
        }
        self.emit.bailout.is_some()
    }

    pub fn give_up(&mut self, bailout: Bailout) {
        self.emit.bailout.get_or_insert(bailout);
        self.emit.path_condition = FALSE;
    }

    /// Where an effect happens: on this path, with the choices made for it.
    pub fn here_if(&mut self, condition: ValueId) -> ValueId {
        self.b.all([self.emit.path_condition, self.emit.choices.reached, condition])
    }

    /// Runs `body` where a condition holds, and leaves `live` as it was. Also gives where the move ended.
    fn aside<T>(&mut self, condition: ValueId, body: impl FnOnce(&mut Self) -> T) -> (T, Arm) {
        let (outer, facts) = (self.emit.path_condition, self.b.facts());
        let entered = self.b.and(outer, condition);
        self.emit.path_condition = entered;
        self.b.assume(condition, true);
        let result = body(self);
        self.b.forget(facts);
        let left = std::mem::replace(&mut self.emit.path_condition, outer);
        (result, Arm { entered, left })
    }

    fn rejoin(&mut self, arm: Arm) {
        if arm.left != arm.entered {
            let ended = self.b.and_not(arm.entered, arm.left);
            self.emit.path_condition = self.b.and_not(self.emit.path_condition, ended);
        }
    }

    fn if_convert(
        &mut self,
        condition: ValueId,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        let before = self.copy_of_store();
        let ((), first) = self.aside(condition, then);
        let mut taken = std::mem::replace(&mut self.emit.store, before);
        self.emit.store.extend(self.emit.vars[self.emit.store.len()..].iter().map(|info| info.default));
        let opposite = self.b.not(condition);
        let ((), second) = self.aside(opposite, otherwise);
        taken.extend(self.emit.vars[taken.len()..].iter().map(|info| info.default));
        if first.left == FALSE || second.left == FALSE {
            if first.left != FALSE {
                std::mem::swap(&mut self.emit.store, &mut taken);
            }
            self.emit.spare_stores.push(taken);
            self.emit.path_condition = self.b.or(first.left, second.left);
            self.b.assume(if first.left == FALSE { opposite } else { condition }, true);
            return self.b.assume(self.emit.path_condition, true);
        }
        for (var, &value) in taken.iter().enumerate() {
            if value != self.emit.store[var] {
                self.emit.store[var] = self.b.select(condition, value, self.emit.store[var]);
            }
        }
        self.emit.spare_stores.push(taken);
        self.rejoin(first);
        self.rejoin(second);
    }

    /// Runs `body` on a path of its own, which never comes back.
    pub fn excursion(&mut self, body: impl FnOnce(&mut Self)) {
        let before = self.copy_of_store();
        self.scope(|s| s.aside(TRUE, body));
        self.emit.spare_stores.push(std::mem::replace(&mut self.emit.store, before));
    }

    fn copy_of_store(&mut self) -> Vec<ValueId> {
        let mut copy = self.emit.spare_stores.pop().unwrap_or_default();
        copy.clone_from(&self.emit.store);
        copy
    }
}

/// `live` at the start and at the end of one side of a branch.
#[derive(Clone, Copy)]
struct Arm {
    entered: ValueId,
    left: ValueId,
}

impl Control for PartialEvaluator<'_, '_> {
    fn temporary(&mut self, range: Range, default: ValueId) -> Var {
        self.declare(default, Some(Domain::Range(range)))
    }

    fn counter(&mut self, range: Range, default: ValueId) -> Var {
        let var = self.temporary(range, default);
        self.emit.vars[var].is_situation = false;
        var
    }

    fn scope<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.emit.vars.len();
        let result = body(self);
        self.emit.vars.truncate(mark);
        self.emit.store.truncate(mark);
        result
    }

    fn get(&self, var: Var) -> ValueId {
        self.b.resolve(self.emit.store[var])
    }

    fn set(&mut self, var: Var, value: ValueId) {
        let range = self.emit.vars[var].domain.as_ref().map_or(Range::ALL, |domain| domain.range());
        self.emit.store[var] = self.b.narrow(value, range);
    }

    fn set_when(&mut self, var: Var, condition: ValueId, value: ValueId) {
        let (condition, old) = (self.b.resolve(condition), self.emit.store[var]);
        if condition != FALSE {
            self.set(var, value);
            self.emit.store[var] = self.b.select(condition, self.emit.store[var], old);
        }
    }

    fn is_dead(&mut self) -> bool {
        self.has_given_up() || self.emit.path_condition == FALSE
    }

    fn end_if(&mut self, condition: ValueId) {
        let condition = self.b.resolve(condition);
        if condition != FALSE {
            if self.emit.choices.has_forked {
                let when = self.b.and(self.emit.path_condition, condition);
                self.emit.effects.push(Effect::Quit { when });
            }
            self.emit.path_condition = self.b.and_not(self.emit.path_condition, condition);
            self.b.assume(condition, false);
        }
    }

    fn fault_if(&mut self, condition: ValueId, span: &Span, cause: Cause) {
        let condition = self.b.resolve(condition);
        if condition != FALSE {
            let fault = Fault { cause, span: span.clone() };
            let site = self.emit.sites.iter().position(|other| *other == fault).unwrap_or_else(|| {
                self.emit.sites.push(fault);
                self.emit.sites.len() - 1
            });
            let when = self.here_if(condition);
            self.emit.effects.push(Effect::Fault { when, site });
            self.note_hazard(site, condition);
            self.end_if(condition);
        }
    }

    fn blame(&mut self, span: &Span) {
        if let Some(Bailout::Limit(limit)) = &mut self.emit.bailout {
            *limit = limit.clone().at(span);
        }
    }

    fn under<T: Default>(&mut self, condition: ValueId, body: impl FnOnce(&mut Self) -> T) -> T {
        if condition == TRUE {
            return body(self);
        }
        let (result, arm) = self.aside(condition, body);
        self.rejoin(arm);
        result
    }

    fn branch(
        &mut self,
        condition: ValueId,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        match self.b.resolve(condition) {
            _ if self.is_dead() => {}
            TRUE => then(self),
            FALSE => otherwise(self),
            condition => self.if_convert(condition, then, otherwise),
        }
    }
}
