//! Sets that go from movers to cells, from cells to those beside them, and back.

use smallvec::SmallVec;

use super::{Compiler, Node, Number, SetNode, Test};
use crate::compile::scalar::Run;
use crate::compile::scalar::arena::Set;
use crate::rules::{Expr, ExprKind, Flood, KindSet, LocalId, Unary};
use crate::world::{Cell, MoverId};

/// The most movers whose cells are worth listing for a flood.
const FEW_MOVERS: usize = 32;

impl Compiler<'_> {
    pub(super) fn cover(&mut self, movers: &Expr) -> Node {
        match movers.only_member() {
            Some(only) => Box::new(Under(self.number(only))),
            None => Box::new(Cover(self.set(movers))),
        }
    }

    pub(super) fn around(&mut self, cell: &Expr) -> Node {
        Box::new(Around(self.number(cell)))
    }

    pub(super) fn dilated(&mut self, cells: &Expr) -> Node {
        let mover = match &cells.kind {
            ExprKind::Unary(Unary::Cover, movers) => movers.only_member().map(|only| &only.kind),
            _ => None,
        };
        let mover = if let Some(&ExprKind::Local(local)) = mover { Some(local) } else { None };
        Box::new(Dilated { centre: self.set(cells), mover })
    }

    /// The direction can't fault.
    pub(super) fn shifted(&mut self, cells: &Expr, way: &Expr) -> Node {
        Box::new(Shifted(self.set(cells), self.number(way)))
    }

    pub(super) fn touching(&mut self, movers: &Expr, cells: &Expr) -> Node {
        match movers.kind {
            ExprKind::Kinds(kinds) => Box::new(KindsOn(kinds, self.set(cells))),
            _ => Box::new(MoversOn(self.set(movers), self.set(cells))),
        }
    }

    pub(super) fn flooded(&mut self, wanted: Flood, sets: &[Expr; 3]) -> Node {
        Box::new(Flooded(wanted, sets.each_ref().map(|set| self.set(set))))
    }
}

/// The cells of one mover.
struct Under(Number);

impl SetNode for Under {
    fn list(&self, run: &mut Run) -> Set {
        let who = self.0.of(run);
        run.cells_of(run.mover(who).body)
    }

    fn has(&self, run: &mut Run, cell: i64) -> bool {
        let who = self.0.of(run);
        run.m.state.cells(&run.mover(who).body).binary_search(&cell).is_ok()
    }
}

struct Cover(Node);

impl SetNode for Cover {
    fn list(&self, run: &mut Run) -> Set {
        let movers = self.0.list(run);
        run.cover(movers)
    }

    fn has(&self, run: &mut Run, cell: i64) -> bool {
        if !self.0.is_askable(run) {
            return run.has_by_listing(self, cell);
        }
        run.any_on(cell, |run, who| self.0.has(run, who))
    }

    fn within(&self, run: &mut Run, cells: Set) -> Set {
        if run.m.arena.count(cells) < run.m.state.movers.len() && self.0.is_askable(run) {
            return run.kept(cells, |run, cell| run.any_on(cell, |run, who| self.0.has(run, who)));
        }
        let own = self.list(run);
        run.sift(cells, own, true)
    }

    fn find(&self, run: &mut Run, test: Test) -> bool {
        self.0.find(run, &mut |run, who| {
            let body = run.mover(who).body;
            (0..body.len as usize).any(|at| test(run, run.m.state.cells(&body)[at]))
        })
    }

    fn is_askable(&self, run: &Run) -> bool {
        self.0.is_askable(run)
    }

    fn is_wordwise(&self, run: &Run) -> bool {
        run.m.state.movers.len() <= FEW_MOVERS || !self.is_askable(run)
    }
}

struct Around(Number);

impl SetNode for Around {
    fn list(&self, run: &mut Run) -> Set {
        let cell = self.0.of(run);
        run.around(cell)
    }

    fn find(&self, run: &mut Run, test: Test) -> bool {
        let cell = self.0.of(run);
        run.world.neighbours(cell).any(|near| !run.is_dead && test(run, near))
    }

    fn occupants(&self, run: &mut Run) -> Set {
        let cell = self.0.of(run);
        run.movers_beside(&[cell]).unwrap_or_else(|| {
            let cells = run.around(cell);
            run.movers_at(cells)
        })
    }
}

struct Dilated {
    centre: Node,
    /// If the centre is the cells of a local's mover.
    mover: Option<LocalId>,
}

impl SetNode for Dilated {
    fn list(&self, run: &mut Run) -> Set {
        let cells = self.centre.list(run);
        run.dilated(cells)
    }

    fn has(&self, run: &mut Run, cell: i64) -> bool {
        if !self.centre.is_askable(run) {
            return run.has_by_listing(self, cell);
        }
        run.world.neighbours(cell).any(|near| self.centre.has(run, near))
    }

    fn occupants(&self, run: &mut Run) -> Set {
        let body = self.mover.map(|local| run.mover(run.m.singles[local]).body);
        body.and_then(|body| run.movers_beside(run.m.state.cells(&body))).unwrap_or_else(|| {
            let cells = self.list(run);
            run.movers_at(cells)
        })
    }

    fn centre(&self) -> Option<&dyn SetNode> {
        Some(&*self.centre)
    }
}

struct Shifted(Node, Number);

impl SetNode for Shifted {
    fn list(&self, run: &mut Run) -> Set {
        let (cells, way) = (self.0.list(run), self.1.of(run));
        run.shifted(cells, way)
    }
}

/// The movers of some kinds that are on some cells.
struct KindsOn(KindSet, Node);

impl SetNode for KindsOn {
    fn list(&self, run: &mut Run) -> Set {
        let (movers, state) = (self.1.occupants(run), &run.m.state);
        run.m.arena.masked(movers, |at| state.kind_word(self.0, at))
    }

    fn find(&self, run: &mut Run, test: Test) -> bool {
        if run.m.state.movers.len() <= 64 {
            let movers = self.list(run);
            return run.any_passes(movers, test);
        }
        let mut is_found = |run: &mut Run, cell| {
            run.any_on(cell, |run, who| self.0.has(run.mover(who).kind) && test(run, who))
        };
        match self.1.centre() {
            Some(centre) => {
                centre.find(run, &mut |run, cell| run.world.neighbours(cell).any(|near| is_found(run, near)))
            }
            None => self.1.find(run, &mut is_found),
        }
    }
}

struct MoversOn(Node, Node);

impl SetNode for MoversOn {
    fn list(&self, run: &mut Run) -> Set {
        let there = self.1.occupants(run);
        self.0.within(run, there)
    }
}

struct Flooded(Flood, [Node; 3]);

impl SetNode for Flooded {
    fn list(&self, run: &mut Run) -> Set {
        let (covered, arrivals) = run.flood(&self.1, self.0 == Flood::Reach);
        arrivals.map_or(covered, |(cells, _)| cells)
    }
}

impl Run<'_> {
    #[inline]
    fn any_on(&mut self, cell: Cell, mut test: impl FnMut(&mut Run, i64) -> bool) -> bool {
        match self.m.state.occupant(cell) {
            Ok(only) => only.is_some_and(|id| test(self, id as i64)),
            Err(_) => {
                let mut several = SmallVec::<[MoverId; 8]>::new();
                self.m.state.each_on(cell, |id| several.push(id));
                several.into_iter().any(|id| test(self, id as i64))
            }
        }
    }
}
