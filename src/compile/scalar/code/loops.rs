//! Sets that go through the members of another: filters and unions.
//!
//! A filter whose condition can't fault is lazy: it tests only the members that the question turns on.

use smallvec::SmallVec;

use super::sets::Flagged;
use super::{Compiler, Node, Number, SetNode, Test};
use crate::compile::scalar::arena::{Set, is_bitset};
use crate::compile::scalar::binders::{Comparison, centre_of};
use crate::compile::scalar::stencils::Stencil;
use crate::compile::scalar::{Run, face_tests, memo};
use crate::rules::{Binary, Expr, ExprKind, KindSet, LocalId, VariableId};
use crate::world::MoverId;

/// The most words of cells that are worth testing one by one before a flood.
const TINY: usize = 3;

impl Compiler<'_> {
    pub(super) fn over(&mut self, set: &Expr, local: LocalId, members: &Expr, body: &Expr) -> Node {
        let binder = &self.binders[local];
        let node = match binder.flag {
            Some((id, tiles)) => return Box::new(Flagged(id, tiles)),
            None if matches!(set.kind, ExprKind::Filter(..)) => self.filter(local, members, body),
            None if centre_of(set).is_some() => self.dilated(members),
            None => self.gather(local, members, body),
        };
        match &binder.inputs {
            Some(inputs) => Box::new(Remembered(local, inputs.clone(), node)),
            None => node,
        }
    }

    fn filter(&mut self, local: LocalId, members: &Expr, condition: &Expr) -> Node {
        let binder = &self.binders[local];
        let (condition, work) = self.measured(|s| match (&binder.comparison, &binder.by_face) {
            (Some(Comparison { field, other, holds }), _) => {
                Condition::Compared(*field, s.number(other), *holds)
            }
            (_, Some(inputs)) => Condition::ByFace(s.number(condition), inputs.clone()),
            (None, None) => Condition::Plain(s.number(condition)),
        });
        let stencil = (binder.stencil.as_ref())
            .map(|(stencil, ways)| (stencil.clone(), ways.iter().map(|way| self.number(way)).collect()));
        let is_of_plain_movers = !members.ty.kinds().is_empty()
            && !members.mentions(&|part| matches!(part.kind, ExprKind::Filter(..)));
        let (members, needs) = (self.set(members), binder.lazy_if_present.clone());
        Box::new(Filter { local, members, condition, work, stencil, needs, is_of_plain_movers })
    }

    fn gather(&mut self, local: LocalId, members: &Expr, body: &Expr) -> Node {
        let only = body.only_member();
        if let Some(Expr { kind: ExprKind::Binary(Binary::Shift, cell, way), .. }) = only
            && matches!(way.kind, ExprKind::Literal(_) | ExprKind::Local(_))
            && cell.is_local(local)
        {
            return self.shifted(members, way);
        }
        let members = self.set(members);
        match only.filter(|_| !is_bitset(body.ty.sort())) {
            Some(only) => Box::new(Mapped(local, members, self.measured(|s| s.number(only)))),
            None => Box::new(Gathered(local, members, self.measured(|s| s.set(body)))),
        }
    }
}

enum Condition {
    Plain(Number),
    ByFace(Number, Vec<face_tests::Input>),
    /// As in [`Comparison`].
    Compared(VariableId, Number, [bool; 3]),
}

struct Filter {
    local: LocalId,
    members: Node,
    condition: Condition,
    work: u64,
    stencil: Option<(Stencil, Vec<Number>)>,
    /// If it is lazy, the locals whose movers must be there for that.
    needs: Option<Vec<LocalId>>,
    /// Whether the members are movers, and listing them tests none.
    is_of_plain_movers: bool,
}

#[inline(always)]
fn compares(run: &Run, who: i64, field: VariableId, other: i64, holds: &[bool; 3]) -> bool {
    holds[(run.m.state.field(who as MoverId, field).cmp(&other) as i8 + 1) as usize]
}

impl Filter {
    #[inline(always)]
    fn is_lazy(&self, run: &Run) -> bool {
        let is_there = |&local: &LocalId| run.is_present_of(run.m.singles[local], KindSet::ALL);
        self.needs.as_ref().is_some_and(|movers| movers.iter().all(is_there))
    }

    #[inline(always)]
    fn test(&self, run: &mut Run, member: i64, condition: &Number) -> bool {
        run.for_one(self.local, member, self.work, |run| condition.of(run)) != 0
    }

    #[inline(always)]
    fn passes(&self, run: &mut Run, member: i64) -> bool {
        match &self.condition {
            Condition::Plain(condition) => self.test(run, member, condition),
            Condition::ByFace(condition, inputs) => {
                run.refresh(self.local, inputs);
                run.spend(1);
                run.face_passes(self.local, member, |run, cell| self.test(run, cell, condition))
            }
            Condition::Compared(field, other, holds) => {
                let other = run.for_one(self.local, member, self.work, |run| other.of(run));
                compares(run, member, *field, other, holds)
            }
        }
    }

    #[inline]
    fn keep(&self, run: &mut Run, members: Set) -> Set {
        if members.is_empty() {
            return members;
        } else if let Some((stencil, ways)) = &self.stencil
            && let Some(kept) = run.filter_by_stencil(members, stencil, ways)
        {
            return kept;
        }
        match &self.condition {
            Condition::Plain(condition) => {
                run.kept(members, |run, member| !run.is_dead && self.test(run, member, condition))
            }
            Condition::ByFace(condition, inputs) => {
                run.refresh(self.local, inputs);
                run.filter_by_face(self.local, members, |run, cell| self.test(run, cell, condition))
            }
            Condition::Compared(field, other, holds) => {
                let other = other.of(run);
                run.meter.work += self.work;
                run.kept(members, |run, who| compares(run, who, *field, other, holds))
            }
        }
    }

    #[inline(always)]
    fn search(&self, run: &mut Run, mut test: impl FnMut(&mut Run, i64) -> bool) -> bool {
        if !self.is_lazy(run) {
            let members = self.list(run);
            return run.any_passes(members, test);
        }
        let mut both = |run: &mut Run, member| self.passes(run, member) && test(run, member);
        if self.is_of_plain_movers && run.m.state.movers.len() <= 64 {
            let movers = self.members.list(run);
            return run.any_passes(movers, both);
        }
        self.members.find(run, &mut both)
    }
}

impl SetNode for Filter {
    fn list(&self, run: &mut Run) -> Set {
        let members = self.members.list(run);
        self.keep(run, members)
    }

    fn has(&self, run: &mut Run, candidate: i64) -> bool {
        if !self.is_lazy(run) {
            return run.has_by_listing(self, candidate);
        }
        self.members.has(run, candidate) && self.passes(run, candidate)
    }

    fn within(&self, run: &mut Run, candidates: Set) -> Set {
        if !self.is_lazy(run) {
            let own = self.list(run);
            return run.sift(candidates, own, true);
        }
        let members = self.members.within(run, candidates);
        self.keep(run, members)
    }

    fn has_members(&self, run: &mut Run) -> bool {
        self.search(run, |_, _| true)
    }

    fn find(&self, run: &mut Run, test: Test) -> bool {
        self.search(run, test)
    }

    fn is_askable(&self, run: &Run) -> bool {
        self.is_lazy(run) && self.members.is_askable(run)
    }

    fn is_wordwise(&self, run: &Run) -> bool {
        match self.condition {
            Condition::ByFace(..) => run.program.board.len() <= TINY && self.members.is_wordwise(run),
            Condition::Plain(_) | Condition::Compared(..) => !self.is_askable(run),
        }
    }
}

/// A number for each member, with its work.
struct Mapped(LocalId, Node, (Number, u64));

impl SetNode for Mapped {
    fn list(&self, run: &mut Run) -> Set {
        let Self(local, members, (each, work)) = self;
        let (members, mut numbers) = (members.list(run), SmallVec::<[i64; 16]>::new());
        run.any_passes(members, |run, member| {
            numbers.push(run.for_one(*local, member, *work, |run| each.of(run)));
            false
        });
        run.m.arena.sorted(&mut numbers)
    }
}

/// The union of a set for each member, with its work.
struct Gathered(LocalId, Node, (Node, u64));

impl SetNode for Gathered {
    fn list(&self, run: &mut Run) -> Set {
        let Self(local, members, (each, work)) = self;
        let (members, mut numbers) = (members.list(run), SmallVec::<[i64; 16]>::new());
        let bits = run.collect(|run, all| {
            run.any_passes(members, |run, member| {
                run.for_one(*local, member, *work, |run| match each.list(run) {
                    more if more.is_list() => numbers.extend_from_slice(run.m.arena.numbers(more)),
                    more => more.window().for_each(|at| *all.word_mut(at) |= run.m.arena.word(more, at)),
                });
                false
            });
        });
        if numbers.is_empty() { bits } else { run.m.arena.sorted(&mut numbers) }
    }
}

struct Remembered(LocalId, Vec<memo::Input>, Node);

impl SetNode for Remembered {
    fn list(&self, run: &mut Run) -> Set {
        run.remembered(self.0, &self.1, &*self.2)
    }
}

impl Run<'_> {
    /// One round of a loop, whose sets are freed.
    #[inline(always)]
    pub(super) fn for_one<T>(
        &mut self,
        local: LocalId,
        member: i64,
        work: u64,
        body: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.m.singles[local] = member;
        self.spend(work as usize);
        let (top, result) = (self.m.arena.top(), body(self));
        self.m.arena.release(top);
        result
    }
}
