//! Closure generation (Feeley and Lapalme, 1987). Each expression is looked at once, and becomes a tree of closures and
//! objects that do only what its form needs. What an operation means is still the semantics' to say.
//!
//! After a fault the rest of an expression is worked out from zeros, and only its loops stop.

mod loops;
mod numbers;
mod places;
mod sets;

use rustc_hash::FxHashMap;

use super::arena::{Arena, Set};
use super::binders::Binder;
use super::{Run, Scalar};
use crate::rules::{Expr, ExprKind, LocalId, TileSet};

/// What the executor's own rules mean by `Constant`: all their expressions but the leaves. Each has its work.
#[derive(Default)]
pub struct Code {
    numbers: Vec<(Number, u64)>,
    sets: Vec<(Node, u64)>,
}

/// A single value. Most operands are leaves, which are worth no call.
pub enum Number {
    Literal(i64),
    Local(LocalId),
    Closure(Box<dyn Fn(&mut Run) -> i64 + Send + Sync>),
}

impl Number {
    #[inline(always)]
    pub fn of(&self, run: &mut Run) -> i64 {
        match self {
            Self::Closure(closure) => closure(run),
            Self::Local(local) => run.m.singles[*local],
            Self::Literal(number) => *number,
        }
    }
}

pub type Node = Box<dyn SetNode>;

/// It can't fault, and may be asked of a member twice.
pub type Test<'t> = &'t mut dyn FnMut(&mut Run, i64) -> bool;

/// A set, and the questions about it that may need no list. Each faults exactly where listing it would.
pub trait SetNode: Send + Sync {
    fn list(&self, run: &mut Run) -> Set;

    fn has(&self, run: &mut Run, candidate: i64) -> bool {
        run.has_by_listing(self, candidate)
    }

    /// Those of some members that are in it.
    fn within(&self, run: &mut Run, members: Set) -> Set {
        let own = self.list(run);
        run.sift(members, own, true)
    }

    fn has_members(&self, run: &mut Run) -> bool {
        !self.list(run).is_empty()
    }

    /// Whether some member passes a test. This fuses a search with the sets that it goes through (Wadler, 1988).
    fn find(&self, run: &mut Run, test: Test) -> bool {
        let members = self.list(run);
        run.any_passes(members, test)
    }

    /// The movers on its cells.
    fn occupants(&self, run: &mut Run) -> Set {
        let cells = self.list(run);
        run.movers_at(cells)
    }

    /// Whether it can't fault, and is quick to ask about one candidate after another.
    fn is_askable(&self, _: &Run) -> bool {
        false
    }

    /// Whether it is quicker listed than asked about the cells that a flood comes to.
    fn is_wordwise(&self, run: &Run) -> bool {
        !self.is_askable(run)
    }

    /// Its one mover, which may be gone, if it takes no work to name that.
    fn lone_mover(&self, _: &Run) -> Option<i64> {
        None
    }

    /// The cells whose neighbours it is.
    fn centre(&self) -> Option<&dyn SetNode> {
        None
    }
}

pub struct Compiler<'a> {
    program: &'a Scalar<'a>,
    binders: &'a [Binder],
    /// The sets that never change.
    arena: Arena,
    constants: FxHashMap<usize, Set>,
    tiles: FxHashMap<TileSet, Set>,
    code: Code,
    /// The operations since the start of the expression, or of its innermost loop.
    work: u64,
}

impl<'a> Compiler<'a> {
    pub fn new(program: &'a Scalar<'a>, binders: &'a [Binder]) -> Self {
        let (arena, constants, tiles, code) = Default::default();
        Self { program, binders, arena, constants, tiles, code, work: 0 }
    }

    /// Puts the number of an expression's code in its place.
    pub fn replace(&mut self, expr: &mut Expr) {
        expr.kind = ExprKind::Constant(match expr.kind {
            _ if expr.ty.is_set() => {
                let set = self.measured(|s| s.set(expr));
                self.code.sets.push(set);
                self.code.sets.len() - 1
            }
            ExprKind::Literal(_) | ExprKind::Local(_) => return,
            _ => {
                let number = self.measured(|s| s.number(expr));
                self.code.numbers.push(number);
                self.code.numbers.len() - 1
            }
        });
    }

    /// The code, and how every arena must begin.
    pub fn finish(self) -> (Code, Arena) {
        (self.code, self.arena)
    }

    /// Compiles what is charged each time that it runs, and gives its work.
    fn measured<T>(&mut self, compile: impl FnOnce(&mut Self) -> T) -> (T, u64) {
        let outer = std::mem::replace(&mut self.work, 1);
        let code = compile(self);
        (code, std::mem::replace(&mut self.work, outer))
    }
}

impl<'r> Run<'r> {
    #[inline(always)]
    pub fn number_of(&mut self, expr: &Expr) -> i64 {
        match expr.kind {
            ExprKind::Literal(number) => number,
            ExprKind::Local(local) => self.m.singles[local],
            ExprKind::Constant(id) if !self.is_dead => {
                let (number, work) = &self.program.code.numbers[id];
                self.meter.work += work;
                number.of(self)
            }
            _ => 0,
        }
    }

    /// `None` once the run is dead.
    #[inline(always)]
    pub fn node_of(&mut self, set: &Expr) -> Option<&'r dyn SetNode> {
        let (&ExprKind::Constant(id), false) = (&set.kind, self.is_dead) else { return None };
        let (node, work) = &self.program.code.sets[id];
        self.meter.work += work;
        Some(&**node)
    }

    #[inline(always)]
    fn has_by_listing(&mut self, set: &(impl SetNode + ?Sized), candidate: i64) -> bool {
        let (top, members) = (self.m.arena.top(), set.list(self));
        self.m.arena.release(top);
        self.m.arena.has(members, candidate)
    }

    #[inline(always)]
    fn any_passes(&mut self, members: Set, mut test: impl FnMut(&mut Run, i64) -> bool) -> bool {
        let mut cursor = members.cursor();
        while let Some(member) = cursor.next(&self.m.arena).filter(|_| !self.is_dead) {
            if test(self, member) {
                return true;
            }
        }
        false
    }
}
