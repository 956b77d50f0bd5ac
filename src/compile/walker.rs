//! Where a lone walker's steps neither depend on the rest of a position nor change it. Walks over such ground are the
//! same in every position, so [`search`](crate::search) can work them out once.

use itertools::Itertools;

use super::effects::EffectSummary;
use super::layout::Domain;
use super::pipeline::Prepared;
use super::{Machine, Pass, Reason, check};
use crate::budget::Budget;
use crate::rules::{
    Binary, Course, Event, Expr, ExprKind, KindSet, LocalId, Move, Offset, Rule, Rules, Sort, Stmt, StmtKind,
    Target, Unary,
};
use crate::search::{Ground, Walker};
use crate::world::{Cell, EDGE, Eval, Locals, Set, World};

/// On a larger board, the tables of steps would take too much room.
const MAX_PLACES: usize = 1 << 20;

impl Machine<'_> {
    pub fn lone_walker(&self, budget: &Budget) -> Result<(Walker, String), Reason> {
        let (layout, prepared) = self.layout().zip(self.prepared.as_ref()).ok_or("the simulator ran")?;
        let (world, rules, summary) = (self.world, &*prepared.rules, &prepared.summary);
        check(world.board.places() <= MAX_PLACES, "the board is too large for tables of walks")?;
        let only_by_statements =
            EffectSummary::of_stmts(rules, rules.blocks().flatten()).written == summary.written;
        let is_quiet = rules.after_move.is_empty()
            && layout.counters.is_empty()
            && rules.measures.iter().all(|measure| measure.counts_when.is_none())
            && only_by_statements
            && summary.watched.is_empty()
            && !self.passes.has_applied(Pass::ForcedRuns);
        check(is_quiet, "every move does more than take a step")?;
        let walkers = layout.slots.iter().filter(|slot| summary.driven.has(slot.model.kind));
        let slot = walkers.exactly_one().map_err(|_| "not just one mover walks")?;
        let (kind, walker) = (&rules.kinds[slot.model.kind], KindSet::only(slot.model.kind));
        let is_lone = summary.driven == walker
            && (summary.pushed | summary.spawned | summary.removed & walker).is_empty()
            && summary.unbound() & walker == summary.unbound()
            && *kind.size.end() == 1
            && kind.facing.is_none();
        check(is_lone, "more than one plain mover goes from place to place")?;
        let bits: u32 = layout.parts.iter().map(|part| part.domain.bits()).sum();
        check(bits > layout.field(slot.cells[0]).bits + 1, "a state is little more than the walker's place")?;

        let mut survey = Survey::new(world, prepared, walker, budget);
        let offsets = rules.moves.iter().map(|each| survey.offsets(each)).collect::<Option<Vec<_>>>();
        let offsets =
            offsets.ok_or("a move is not just a step of the walker, the same in every position")?.concat();
        let others = prepared.drawn.present().filter(|(_, mover)| mover.kind != slot.model.kind);
        others.flat_map(|(_, mover)| &mover.cells).for_each(|&cell| survey.is_eventful[cell as usize] = true);
        survey.mark_tiles(summary.repainted);
        check(
            rules.rules.iter().all(|rule| survey.rule(rule).is_some()),
            "a rule may do something anywhere",
        )?;
        let mut endings = rules.wins.iter().chain(&rules.losses);
        check(endings.all(|ending| survey.ending(ending).is_some()), "the game may end anywhere")?;

        let mut is_eventful = survey.is_eventful;
        let leads_to = |marked: &[bool], cell: Cell| {
            offsets.iter().any(|&by| marked[world.board.shift(cell, Offset::from_code(by)) as usize])
        };
        // A step that a rule sends elsewhere could pass for a plain one, so every such step is from a marked cell.
        if rules.rules.iter().any(|rule| rule.does(|kind| !leaves_in_place(kind))) {
            let ring = Vec::from_iter(world.board.cells().filter(|&cell| leads_to(&is_eventful, cell)));
            ring.into_iter().for_each(|cell| is_eventful[cell as usize] = true);
        }
        let ground = |cell: Cell| match cell {
            _ if cell == EDGE || is_eventful[cell as usize] => Ground::Eventful,
            _ if leads_to(&is_eventful, cell) => Ground::Doorstep,
            _ => Ground::Plain,
        };
        let places: &Domain = &layout.parts[slot.cells[0]].domain;
        let ground: Vec<_> = (0..=places.last_code()).map(|code| ground(places.decode(code))).collect();
        let eventful = ground.iter().filter(|&&ground| ground == Ground::Eventful).count();
        check(4 * eventful < ground.len(), "something happens on too many cells")?;
        let words = format!("only on {eventful} cells does anything happen to `{}`", kind.name);
        Ok((Walker { place: layout.field(slot.cells[0]), ground }, words))
    }
}

fn leaves_in_place(kind: &StmtKind) -> bool {
    use StmtKind::*;
    matches!(kind, Let(..) | Assign(..) | If(..) | For(..) | Choose(..) | May(_) | Remove(_) | Paint { .. })
        || matches!(kind, Stop | Pass | Fail | Win | Lose | Wait | Pay(_) | Say(_))
}

pub struct Survey<'a> {
    world: &'a World,
    prepared: &'a Prepared,
    rules: &'a Rules,
    walker: KindSet,
    budget: &'a Budget,
    /// By place. It holds every cell that can change, and every cell of another mover.
    is_eventful: Vec<bool>,
}

impl<'a> Survey<'a> {
    pub fn new(world: &'a World, prepared: &'a Prepared, walker: KindSet, budget: &'a Budget) -> Self {
        let is_eventful = vec![false; world.board.places()];
        Self { world, prepared, rules: &prepared.rules, walker, budget, is_eventful }
    }

    fn is_fixed(&self, expr: &Expr, known: &[LocalId]) -> bool {
        self.prepared.summary.is_invariant(self.rules, expr, &|local| known.contains(&local))
    }

    /// The members of a set, or the one value, that is the same throughout a game.
    pub fn members(&self, expr: &Expr) -> Option<Set> {
        let locals = &mut Locals::new(self.rules);
        let value = self
            .is_fixed(expr, &[])
            .then(|| Eval::new(self.world, &self.prepared.drawn, locals, self.budget).value(expr));
        Some(value?.ok()?.members().into())
    }

    fn is_walker(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Kinds(kinds) => *kinds == self.walker,
            ExprKind::List(members) => matches!(&members[..], [only] if self.is_walker(only)),
            ExprKind::Unary(Unary::Only | Unary::First, inner) => self.is_walker(inner),
            _ => false,
        }
    }

    /// The ways that a move may go, if it is one step of the walker.
    pub fn offsets(&self, declared: &Move) -> Option<Vec<i64>> {
        let mut body = declared.body.iter().filter(|stmt| !matches!(stmt.kind, StmtKind::Say(_)));
        let (StmtKind::Motion(motion), None) = (&body.next()?.kind, body.next()) else { return None };
        let (Course::Step(Some(way)) | Course::JumpBy(way)) = &motion.course else { return None };
        let known = Vec::from_iter(declared.parameters.iter().map(|parameter| parameter.local));
        let head = declared.parameters.iter().map(|parameter| &parameter.choices).chain(&declared.guard);
        let is_plain = head.chain([&declared.cost]).all(|expr| self.is_fixed(expr, &known))
            && matches!(&motion.movers[..], [only] if self.is_walker(only))
            && matches!(&motion.otherwise[..], [] | [Stmt { kind: StmtKind::Fail, .. }]);
        let parameter = declared.parameters.iter().find(|parameter| way.is_local(parameter.local));
        is_plain
            .then(|| self.members(parameter.map_or(way, |parameter| &parameter.choices)))?
            .map(Set::into_vec)
    }

    fn mark_tiles(&mut self, tiles: crate::rules::TileSet) {
        let (world, board) = (self.world, &self.world.board);
        board
            .cells()
            .filter(|&cell| world.is_of(board.face(cell), tiles))
            .for_each(|cell| self.is_eventful[cell as usize] = true);
    }

    /// Marks every cell that can be in a set. Asking whether another is, must be the same in every position.
    fn mark(&mut self, cells: &Expr) -> Option<()> {
        match (&cells.kind, cells.ty.sort()) {
            (ExprKind::Tiles(_) | ExprKind::Faces(_), Sort::Cell(tiles)) if !self.is_fixed(cells, &[]) => {
                self.mark_tiles(tiles)
            }
            (ExprKind::Unary(Unary::Cover, movers), _) if self.is_others(movers) => {}
            (ExprKind::Combine(crate::rules::SetOp::Union, a, b), _) => self.mark(a).and(self.mark(b))?,
            _ => {
                let members = self.members(cells).filter(|members| !members.contains(&EDGE))?;
                members.into_iter().for_each(|cell| self.is_eventful[cell as usize] = true);
            }
        }
        Some(())
    }

    fn is_others(&self, movers: &Expr) -> bool {
        matches!(movers.kind, ExprKind::Kinds(kinds) if (kinds & self.walker).is_empty())
    }

    /// A rule either fires only on cells that are marked, or does the same in every position and changes none.
    fn rule(&mut self, rule: &Rule) -> Option<()> {
        self.is_fixed(&rule.subjects, &[]).then_some(()).or(matches!(
            rule.subjects.kind,
            ExprKind::Kinds(_)
        )
        .then_some(()))?;
        let (known, cells) = match &rule.target {
            Target::Movers(..) => return Some(()),
            Target::Cells(local, cells) => (vec![*local], Some(cells)),
            Target::Fence => (Vec::new(), None),
        };
        let is_inert = |stmt: &Stmt| match &stmt.kind {
            StmtKind::Stop | StmtKind::Fail | StmtKind::Lose | StmtKind::Say(_) => true,
            StmtKind::Pass => rule.event == Event::Meets,
            StmtKind::Pay(amount) => self.is_fixed(amount, &known),
            _ => false,
        };
        // A cell that is not marked keeps its face, whatever becomes of others.
        let is_terrain = |cells: &Expr| matches!(cells.kind, ExprKind::Tiles(_) | ExprKind::Faces(_));
        let is_constant = cells.is_none_or(|cells| is_terrain(cells) || self.is_fixed(cells, &[]))
            && rule.guard.iter().all(|guard| self.is_fixed(guard, &known))
            && rule.body.iter().all(is_inert);
        if is_constant { Some(()) } else { self.mark(cells?) }
    }

    /// An ending can tell where the walker is only on cells that are marked.
    fn ending(&mut self, ending: &Expr) -> Option<()> {
        use Binary::{Equal, Member, Overlaps, Touching, Within};
        let sees_walker = |part: &Expr| {
            !(part.ty.kinds() & self.walker).is_empty() || matches!(part.kind, ExprKind::Shows(..))
        };
        let is_place = |expr: &Expr| matches!(&expr.kind, ExprKind::Unary(Unary::Cover | Unary::Anchor, mover) if self.is_walker(mover));
        match &ending.kind {
            _ if !ending.mentions(&sees_walker) => Some(()),
            ExprKind::And(a, b) | ExprKind::Or(a, b) => self.ending(a).and(self.ending(b)),
            ExprKind::Unary(Unary::Not | Unary::Any, inner) => self.ending(inner),
            ExprKind::Binary(Within | Overlaps | Member | Equal, place, cells) if is_place(place) => {
                self.mark(cells)
            }
            ExprKind::Binary(Touching, walker, cells) if self.is_walker(walker) => self.mark(cells),
            ExprKind::Variable(_, Some(owner)) if self.is_walker(owner) => Some(()),
            _ => None,
        }
    }
}
