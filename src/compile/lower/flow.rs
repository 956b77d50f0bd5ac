//! Variables, branches, and the ways in which a path ends.

use std::rc::Rc;

use super::{Lower, Pool};
use crate::budget::Ceiling;
use crate::compile::Setback;
use crate::compile::layout::Codec;
use crate::diagnostic::Span;
use crate::ir::{Effect, FALSE, Range, TRUE, V};
use crate::world::{Cause, Fault};

/// The most statements and branches that are lowered. It is several seconds' worth.
const MOST_OTHER_WORK: usize = 1 << 27;

/// Indexes the store. The first are the layout's parts.
pub type Var = usize;

#[derive(Clone, Debug)]
pub struct VarInfo {
    /// Its value on the paths that never set it.
    pub default: V,
    /// Without one, it is a direction, and a loop works out which it can be.
    pub codec: Option<Rc<Codec>>,
    /// Whether a loop's situation includes it.
    pub is_situation: bool,
    /// The movers of which it holds one.
    pub tracks: Option<Pool>,
}

impl Lower<'_, '_> {
    pub fn declare(&mut self, default: V, codec: Option<Codec>) -> Var {
        self.vars.push(VarInfo { default, codec: codec.map(Rc::new), is_situation: true, tracks: None });
        self.store.push(default);
        self.store.len() - 1
    }

    pub fn temporary(&mut self, range: Range, default: V) -> Var {
        self.declare(default, Some(Codec::Range(range)))
    }

    pub fn flag(&mut self) -> Var {
        self.temporary(Range::BOOL, FALSE)
    }

    /// A temporary that may differ between two rounds of a loop that are otherwise alike.
    pub fn counter(&mut self, range: Range, default: V) -> Var {
        let var = self.temporary(range, default);
        self.vars[var].is_situation = false;
        var
    }

    /// Runs `body`, then frees the temporaries that it made.
    pub fn scope<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.vars.len();
        let result = body(self);
        self.vars.truncate(mark);
        self.store.truncate(mark);
        result
    }

    pub fn get(&self, var: Var) -> V {
        self.b.resolve(self.store[var])
    }

    pub fn set(&mut self, var: Var, value: V) {
        let range = self.vars[var].codec.as_ref().map_or(Range::ALL, |codec| codec.range());
        self.store[var] = self.b.narrow(value, range);
    }

    pub fn set_when(&mut self, var: Var, condition: V, value: V) {
        let (condition, old) = (self.b.resolve(condition), self.store[var]);
        if condition != FALSE {
            self.set(var, value);
            self.store[var] = self.b.select(condition, self.store[var], old);
        }
    }

    /// Sets a flag where a condition holds.
    pub fn raise(&mut self, var: Var, condition: V) {
        self.set_when(var, condition, TRUE);
    }

    pub fn is_dead(&mut self) -> bool {
        self.has_given_up() || self.live == FALSE
    }

    /// Looks at the limits, if much has been done since the last look. Any loop that may be long asks this.
    pub fn has_given_up(&mut self) -> bool {
        const WORK_BETWEEN_LOOKS: usize = 1 << 9;
        // Each branch copies the variables.
        self.other_work += 1 + self.store.len() / 16;
        let (budget, work) = (self.cx.budget, self.b.work() + self.other_work);
        if self.b.is_too_large() || self.other_work > MOST_OTHER_WORK {
            self.give_up(Setback::Limit(Ceiling::Program.into()));
        } else if work >= self.next_look {
            let done = work - self.next_look + WORK_BETWEEN_LOOKS;
            self.next_look = work + WORK_BETWEEN_LOOKS;
            if let Err(limit) =
                budget.spend(done).and(budget.check()).and(budget.allow_memory(self.b.bytes()))
            {
                self.give_up(Setback::Limit(limit));
            }
        }
        self.setback.is_some()
    }

    pub fn give_up(&mut self, setback: Setback) {
        self.setback.get_or_insert(setback);
        self.live = FALSE;
    }

    /// Blames a place for a limit on size that was passed within it.
    pub fn blame(&mut self, span: &Span) {
        if let Some(Setback::Limit(limit)) = &mut self.setback {
            *limit = limit.clone().at(span);
        }
    }

    /// Ends the move where a condition holds.
    pub fn end_if(&mut self, condition: V) {
        let condition = self.b.resolve(condition);
        if condition != FALSE {
            if self.choices.has_forked {
                let when = self.b.and(self.live, condition);
                self.effects.push(Effect::Quit { when });
            }
            self.live = self.b.and_not(self.live, condition);
            self.b.assume(condition, false);
        }
    }

    pub fn require(&mut self, condition: V) {
        let broken = self.b.not(condition);
        self.end_if(broken);
    }

    /// Where an effect happens: on this path, with the choices made for it.
    pub fn here_if(&mut self, condition: V) -> V {
        self.b.all([self.live, self.choices.reached, condition])
    }

    pub fn fault_if(&mut self, condition: V, span: &Span, cause: Cause) {
        let condition = self.b.resolve(condition);
        if condition != FALSE {
            let fault = Fault { cause, span: span.clone() };
            let site = self.sites.iter().position(|other| *other == fault).unwrap_or_else(|| {
                self.sites.push(fault);
                self.sites.len() - 1
            });
            let when = self.here_if(condition);
            self.effects.push(Effect::Fault { when, site });
            self.note_hazard(site, condition);
            self.end_if(condition);
        }
    }

    pub fn fault_unless(&mut self, condition: V, span: &Span, cause: Cause) {
        let broken = self.b.not(condition);
        self.fault_if(broken, span, cause);
    }

    /// Runs `body` where a condition holds, and leaves `live` as it was. Also gives where the move ended.
    fn aside<T>(&mut self, condition: V, body: impl FnOnce(&mut Self) -> T) -> (T, Arm) {
        let (outer, facts) = (self.live, self.b.facts());
        let entered = self.b.and(outer, condition);
        self.live = entered;
        self.b.assume(condition, true);
        let result = body(self);
        self.b.forget(facts);
        let left = std::mem::replace(&mut self.live, outer);
        (result, Arm { entered, left })
    }

    /// Works out an expression that matters only where a condition holds.
    pub fn under<T>(&mut self, condition: V, body: impl FnOnce(&mut Self) -> T) -> T {
        if condition == TRUE {
            return body(self);
        }
        let (result, arm) = self.aside(condition, body);
        self.rejoin(arm);
        result
    }

    fn rejoin(&mut self, arm: Arm) {
        if arm.left != arm.entered {
            let ended = self.b.and_not(arm.entered, arm.left);
            self.live = self.b.and_not(self.live, ended);
        }
    }

    pub fn when(&mut self, condition: V, body: impl FnOnce(&mut Self)) {
        self.branch(condition, body, |_| {});
    }

    pub fn branch(&mut self, condition: V, then: impl FnOnce(&mut Self), otherwise: impl FnOnce(&mut Self)) {
        match self.b.resolve(condition) {
            _ if self.is_dead() => {}
            TRUE => then(self),
            FALSE => otherwise(self),
            condition => self.both_ways(condition, then, otherwise),
        }
    }

    fn both_ways(&mut self, condition: V, then: impl FnOnce(&mut Self), otherwise: impl FnOnce(&mut Self)) {
        let before = self.store.clone();
        let ((), first) = self.aside(condition, then);
        let mut taken = std::mem::replace(&mut self.store, before);
        self.store.extend(self.vars[self.store.len()..].iter().map(|info| info.default));
        let opposite = self.b.not(condition);
        let ((), second) = self.aside(opposite, otherwise);
        taken.extend(self.vars[taken.len()..].iter().map(|info| info.default));
        if first.left == FALSE || second.left == FALSE {
            if first.left != FALSE {
                self.store = taken;
            }
            self.live = self.b.or(first.left, second.left);
            self.b.assume(if first.left == FALSE { opposite } else { condition }, true);
            return self.b.assume(self.live, true);
        }
        for (var, value) in taken.into_iter().enumerate() {
            if value != self.store[var] {
                self.store[var] = self.b.select(condition, value, self.store[var]);
            }
        }
        self.rejoin(first);
        self.rejoin(second);
    }

    /// Runs `body` on a path of its own, which never comes back.
    pub fn excursion(&mut self, body: impl FnOnce(&mut Self)) {
        let before = self.store.clone();
        self.scope(|s| s.aside(TRUE, body));
        self.store = before;
    }
}

/// `live` at the start and at the end of one side of a branch.
#[derive(Clone, Copy)]
struct Arm {
    entered: V,
    left: V,
}
