//! Values as nodes of the program, and the locals and variables that hold them.

use std::rc::Rc;

use super::{Binding, GuardedValue, Held, PartialEvaluator, Single};
use crate::compile::Bailout;
use crate::compile::layout::Source;
use crate::compile::semantics::*;
use crate::ir::{FALSE, Op, Range, TRUE, ValueId};
use crate::rules::{Expr, ExprKind, LocalId, Owner, VariableId};
use crate::world::{self, Trouble, Value};

impl Values for PartialEvaluator<'_, '_> {
    type Value = ValueId;
    type Single = Single;
    type Set = Vec<GuardedValue>;
    const FALSE: ValueId = FALSE;
    const TRUE: ValueId = TRUE;

    fn number(single: &Single) -> ValueId {
        single.v
    }

    fn literal(&mut self, number: i64) -> ValueId {
        self.b.constant(number)
    }

    fn apply(&mut self, op: Op, a: ValueId, b: ValueId) -> ValueId {
        self.b.binary(op, a, b)
    }

    fn and(&mut self, a: ValueId, b: ValueId) -> ValueId {
        self.b.and(a, b)
    }

    fn not(&mut self, truth: ValueId) -> ValueId {
        self.b.not(truth)
    }

    fn select(&mut self, condition: ValueId, then: ValueId, otherwise: ValueId) -> ValueId {
        self.b.select(condition, then, otherwise)
    }

    fn narrow(&mut self, value: ValueId, to: Range) -> ValueId {
        self.b.narrow(value, to)
    }

    fn resolve(&mut self, value: ValueId) -> ValueId {
        self.b.resolve(value)
    }
}

impl PartialEvaluator<'_, '_> {
    /// The value of an expression that nothing can change and that involves no mover.
    pub fn constant(&mut self, expr: &Expr) -> Option<Rc<Value>> {
        if let Some(known) = self.memo.constants.get(&std::ptr::from_ref(expr)) {
            return known.clone();
        }
        let cx = self.cx;
        let is_fixed = expr.ty.kinds().is_empty() && cx.summary.is_invariant(cx.rules, expr, &|_| false);
        let value = match is_fixed.then(|| cx.world.value(cx.drawn, expr, cx.budget)) {
            Some(Err(Trouble::Limit(limit))) => {
                self.give_up(Bailout::Limit(limit));
                None
            }
            result => result.and_then(Result::ok).map(Rc::new),
        };
        self.memo.constants.insert(expr, value.clone());
        value
    }

    fn hold_for(&mut self, one: Single, lifetime: Lifetime) -> Held {
        if lifetime == Lifetime::Block { self.hold(one) } else { Held::Direct(one) }
    }
}

impl Variables for PartialEvaluator<'_, '_> {
    fn one(&mut self, expr: &Expr) -> Single {
        match expr.kind {
            ExprKind::Literal(number) => self.literal(number).into(),
            ExprKind::Local(local) => match &self.frame.locals[local] {
                Binding::One(held) => self.fetch(held),
                Binding::Set(_) => FALSE.into(),
            },
            _ => self.compound(expr),
        }
    }

    fn bind(&mut self, local: LocalId, value: Single, lifetime: Lifetime) {
        self.frame.locals[local] = Binding::One(self.hold_for(value, lifetime));
    }

    fn bind_set(&mut self, local: LocalId, set: Vec<GuardedValue>, lifetime: Lifetime) {
        let held = set.into_iter().map(|item| (item.when, self.hold_for(item.one, lifetime))).collect();
        self.frame.locals[local] = Binding::Set(held);
    }

    fn load(&mut self, id: VariableId, owner: &Single) -> ValueId {
        let (layout, initial) = (self.cx.layout, self.cx.world.variables[id].initial);
        match (
            self.cx.rules.variables[id].owner,
            layout.globals[id],
            &layout.cell_variables[id],
            &layout.clock,
        ) {
            _ if let Some(var) = self.scratch(id) => self.get(var),
            (Owner::Movers(_), ..) => self.field(owner, id),
            (Owner::Cells(_), _, Some(plane), _) => self.plane_read(plane, owner.v),
            (Owner::Cells(_), ..) if layout.frozen.keys().any(|&(_, frozen)| frozen == id) => {
                if self.b.is_foldable(owner.v) {
                    return self
                        .b
                        .map(owner.v, &|cell| layout.frozen.get(&(cell, id)).copied().unwrap_or(initial));
                }
                let mut values = vec![initial; self.cx.world.board.places()];
                let own = layout.frozen.iter().filter(|((_, frozen), _)| *frozen == id);
                own.for_each(|(&(cell, _), &value)| values[cell as usize] = value);
                self.b.map(owner.v, &|cell| values.get(cell as usize).copied().unwrap_or(initial))
            }
            (Owner::Cells(_), ..) => self.b.constant(initial),
            (_, Source::StateVariable(part), ..) => self.get(part),
            (_, Source::Fixed(value), ..) => self.b.constant(value),
            (_, Source::Clock, _, clock) => clock.as_ref().map_or(FALSE, |(clock, time)| {
                self.b.map(self.get(*time), &|time| clock.frames[time as usize].globals[id])
            }),
        }
    }

    fn store(&mut self, id: VariableId, owner: &Single, value: ValueId) {
        let layout = self.cx.layout;
        match (self.cx.rules.variables[id].owner, layout.globals[id], &layout.cell_variables[id]) {
            _ if let Some(var) = self.scratch(id) => self.set(var, value),
            (Owner::Movers(_), ..) => self.set_field(owner, id, value),
            (_, Source::StateVariable(part), _) => self.set(part, value),
            (.., Some(plane)) => self.plane_write(plane, owner.v, TRUE, value),
            // No cell of this level has it.
            (.., None) => {}
        }
    }

    fn can_hold(&mut self, id: VariableId, value: ValueId) -> ValueId {
        match &self.cx.world.variables[id].values {
            world::Values::Range(least, most) => self.b.is_within(value, Range::new(*least, *most)),
            world::Values::List(_) => {
                let bit = self.bit_in(id, value);
                self.b.is_not(bit, 63)
            }
        }
    }

    fn mask_of(&mut self, id: VariableId, set: Vec<GuardedValue>) -> (ValueId, ValueId) {
        let (mut mask, mut fits) = (FALSE, TRUE);
        for item in set {
            let bit = self.bit_in(id, item.one.v);
            let (is_outside, unit) = (self.b.is(bit, 63), self.b.map(bit, &|bit| (1 << bit) & i64::MAX));
            let (spills, unit) = (self.b.and(item.when, is_outside), self.b.select(item.when, unit, FALSE));
            (mask, fits) = (self.b.binary(Op::Or, mask, unit), self.b.and_not(fits, spills));
        }
        (mask, fits)
    }
}
