//! Values as plain numbers, control flow as Rust's own, and the limits on work.

use super::Run;
use super::arena::Set;
use crate::budget::{Budget, Ceiling, Limit};
use crate::compile::semantics::*;
use crate::diagnostic::Span;
use crate::ir::{Op, Range};
use crate::rules::Offset;
use crate::world::{Cause, Fault};

/// The work between looks at the limits.
const WORK_BETWEEN_LOOKS: u64 = 1 << 13;
/// A unit of work is about one part of an expression. The simulator takes a tick for several.
const WORK_A_TICK: u64 = 4;

#[derive(Default)]
pub struct Meter {
    pub work: u64,
    next_look: u64,
    /// The work by which the state in hand must be done.
    most: u64,
    /// The work at the last look, and at the last blame.
    looked_at: u64,
    blamed_at: u64,
    successor_words: usize,
}

impl Meter {
    #[inline]
    pub fn restart(&mut self, places: usize) {
        self.most = self.work + WORK_A_TICK * Budget::ticks_for_one_move(places);
    }

    #[inline]
    pub fn note_successors(&mut self, words: usize) {
        self.successor_words = words;
    }
}

impl Run<'_> {
    /// Every loop calls this, and ends once the run is dead.
    #[inline]
    pub fn spend(&mut self, work: usize) {
        self.meter.work += work as u64;
        if self.meter.work >= self.meter.next_look {
            self.look_at_limits();
        }
    }

    #[cold]
    fn look_at_limits(&mut self) {
        let Meter { work, most, successor_words, .. } = self.meter;
        let done = work - std::mem::replace(&mut self.meter.looked_at, work);
        self.meter.next_look = work + WORK_BETWEEN_LOOKS;
        let bytes = 2
            * (self.m.state.trail_bytes()
                + self.m.tape.bytes
                + 8 * (successor_words + self.m.arena.top()) as u64);
        let within = if work > most { Err(Ceiling::Steps.into()) } else { self.budget.allow_memory(bytes) };
        if let Err(limit) = within.and_then(|()| self.budget.spend((16 * done / WORK_A_TICK) as usize)) {
            self.give_up(limit);
        }
    }

    #[inline]
    pub fn give_up(&mut self, limit: Limit) {
        self.limit.get_or_insert(limit);
        self.is_dead = true;
    }

    #[cold]
    fn note_fault(&mut self, span: &Span, cause: Cause) {
        let address = std::ptr::from_ref(span).addr();
        let known = self.m.sites.iter().find(|site| (site.0, site.1) == (address, cause));
        let site = known.map(|site| site.2).unwrap_or_else(|| {
            let mut sites = crate::host::lock(&self.program.sites);
            let fault = Fault { cause, span: span.clone() };
            let site = sites.iter().position(|other| *other == fault).unwrap_or(sites.len());
            if site == sites.len() {
                sites.push(fault);
            }
            self.m.sites.push((address, cause, site));
            site
        });
        self.out.note_fault(site);
        (self.is_dead, self.has_faulted) = (true, true);
    }

    #[cold]
    fn charge(&mut self, span: &Span) {
        self.limit = self.limit.take().map(|limit| limit.at(span));
        let work = self.meter.work - std::mem::replace(&mut self.meter.blamed_at, self.meter.work);
        if let Some(profile) = &mut self.m.profile {
            profile.entry(std::ptr::from_ref(span).addr()).or_insert_with(|| (span.clone(), 0)).1 += work;
        }
    }
}

impl Values for Run<'_> {
    type Value = i64;
    type Single = i64;
    type Set = Set;
    const FALSE: i64 = 0;
    const TRUE: i64 = 1;

    #[inline]
    fn number(single: &i64) -> i64 {
        *single
    }

    #[inline]
    fn literal(&mut self, number: i64) -> i64 {
        number
    }

    #[inline(always)]
    fn apply(&mut self, op: Op, a: i64, b: i64) -> i64 {
        op.apply(a, b)
    }

    #[inline]
    fn and(&mut self, a: i64, b: i64) -> i64 {
        a & b
    }

    #[inline]
    fn not(&mut self, truth: i64) -> i64 {
        truth ^ 1
    }

    #[inline]
    fn select(&mut self, condition: i64, then: i64, otherwise: i64) -> i64 {
        if condition != 0 { then } else { otherwise }
    }

    #[inline]
    fn narrow(&mut self, value: i64, _: Range) -> i64 {
        value
    }

    #[inline]
    fn resolve(&mut self, value: i64) -> i64 {
        value
    }
}

impl Control for Run<'_> {
    #[inline]
    fn temporary(&mut self, _: Range, default: i64) -> Var {
        self.m.vars[self.m.top] = default;
        self.m.top += 1;
        self.m.top - 1
    }

    #[inline]
    fn counter(&mut self, range: Range, default: i64) -> Var {
        self.temporary(range, default)
    }

    #[inline(always)]
    fn scope<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        let (top, sets) = (self.m.top, self.m.arena.top());
        let result = body(self);
        self.m.top = top;
        self.m.arena.release(sets);
        result
    }

    #[inline]
    fn get(&self, var: Var) -> i64 {
        self.m.vars[var]
    }

    #[inline]
    fn set(&mut self, var: Var, value: i64) {
        self.m.vars[var] = value;
    }

    #[inline]
    fn set_when(&mut self, var: Var, condition: i64, value: i64) {
        if condition != 0 {
            self.set(var, value);
        }
    }

    #[inline]
    fn is_dead(&mut self) -> bool {
        self.is_dead
    }

    #[inline]
    fn end_if(&mut self, condition: i64) {
        self.is_dead |= condition != 0;
    }

    #[inline]
    fn fault_if(&mut self, condition: i64, span: &Span, cause: Cause) {
        if condition != 0 && !self.is_dead {
            self.note_fault(span, cause);
        }
    }

    #[inline]
    fn blame(&mut self, span: &Span) {
        if self.limit.is_some() || self.m.profile.is_some() {
            self.charge(span);
        }
    }

    #[inline(always)]
    fn under<T: Default>(&mut self, condition: i64, body: impl FnOnce(&mut Self) -> T) -> T {
        if condition != 0 { body(self) } else { T::default() }
    }

    #[inline(always)]
    fn branch(&mut self, condition: i64, then: impl FnOnce(&mut Self), otherwise: impl FnOnce(&mut Self)) {
        match condition {
            _ if self.is_dead => {}
            0 => otherwise(self),
            _ => then(self),
        }
    }
}

/// A dead run may hold any number, so these must not overflow on one.
impl Geometry for Run<'_> {
    #[inline]
    fn row_col(&mut self, cell: i64) -> (i64, i64) {
        self.world.board.row_col(cell)
    }

    #[inline]
    fn rows_cols(&mut self, direction: i64) -> (i64, i64) {
        let Offset { rows, cols } = Offset::from_code(direction);
        (rows, cols)
    }

    #[inline]
    fn direction(&mut self, rows: i64, cols: i64) -> i64 {
        if self.is_dead { 0 } else { Offset::new(rows, cols).code() }
    }

    #[inline]
    fn cell_at(&mut self, row: i64, col: i64) -> i64 {
        self.world.board.cell_at(row, col)
    }

    #[inline]
    fn shift(&mut self, cell: i64, direction: i64) -> i64 {
        self.world.board.shift(cell, Offset::from_code(direction))
    }

    #[inline]
    fn is_fenced(&mut self, cell: i64, direction: i64) -> i64 {
        self.world.board.is_fenced(cell, Offset::from_code(direction)).into()
    }
}
