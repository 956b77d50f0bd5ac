//! Where a lone pusher walks for nothing over any cell that is free of walls and movers, and can do nothing else.

use itertools::Itertools;

use super::layout::{Domain, Layout};
use super::walker::Survey;
use super::{Machine, Pass, Reason, check};
use crate::budget::Budget;
use crate::rules::{
    COST, Course, Event, Expr, ExprKind, KindSet, MOVES, Motion, Move, Offset, Reads, Rules, Stmt, StmtKind,
    Target, Unary,
};
use crate::search::{Field, Floorplan, Places};
use crate::world::{Cell, EDGE};

impl Machine<'_> {
    pub fn floorplan(&self, budget: &Budget) -> Result<Floorplan, Reason> {
        let (layout, prepared) = self.layout().zip(self.prepared.as_ref()).ok_or("the simulator ran")?;
        let (rules, summary, board) = (&*prepared.rules, &prepared.summary, &self.world.board);
        let ((place, cells), walker) = (self.pusher()?, summary.pushers);
        let is_lone = walker.0.is_power_of_two()
            && summary.driven == walker
            && ((summary.pushed | summary.spawned | summary.removed | summary.unbound()) & walker).is_empty()
            && walker
                .ids(rules.kinds.len())
                .all(|id| *rules.kinds[id].size.end() == 1 && rules.kinds[id].facing.is_none());
        check(is_lone && cells[0] != EDGE, "more than the pusher walks, or it does more")?;
        check(layout.exclusive && rules.kinds.iter().all(|kind| !kind.ghost), "movers may share a cell")?;
        let is_quiet = rules.after_move.is_empty()
            && layout.counters.is_empty()
            && rules.totals().next().is_none()
            && !self.passes.has_applied(Pass::ForcedRuns);
        check(is_quiet && are_steps_free(rules, walker), "a step costs something, or does more")?;
        let mut endings = rules.wins.iter().chain(&rules.losses);
        check(
            endings.all(|ending| !ending.mentions(&|part| sees_a_step(part, walker))),
            "a step may end the game",
        )?;

        let survey = Survey::new(self.world, prepared, walker, budget);
        let ways = rules.moves.iter().map(|each| survey.offsets(each).filter(|_| is_bare_step(each)));
        let ways = ways.collect::<Option<Vec<_>>>().ok_or("a move is not just a step")?.concat();
        let ways = board.distances(&ways.into_iter().map(Offset::from_code).collect_vec());
        let ways = ways.ok_or("the board is wrapped or has fences, or a step is long")?;
        let are_fit = ways.iter().all(|way| ways.contains(&-way) && (1..64).contains(&way.abs()));
        check(are_fit, "a step can't be undone, or the board is wide")?;

        let mut barred = Vec::new();
        for rule in rules.about(walker) {
            match (&rule.target, &rule.body[..], &rule.guard, &rule.subjects.kind) {
                (Target::Movers(..) | Target::Fence, ..) => {}
                (
                    Target::Cells(_, cells),
                    [Stmt { kind: StmtKind::Stop, .. }],
                    None,
                    ExprKind::Kinds(kinds),
                ) if rule.event == Event::Meets && *kinds & walker == walker => {
                    barred.extend(survey.members(cells).ok_or("what stops the pusher may change")?);
                }
                (Target::Cells(..), ..) => return Err("a rule does more than stop the pusher at some cells"),
            }
        }
        // A mover that is further from every place of the pusher is never met.
        let margin = ways.iter().copied().max().unwrap_or(0);
        let window = cells[0] - margin..cells[cells.len() - 1] + margin + 1;
        let words = ((window.end - window.start) as usize).div_ceil(64);
        check(words <= Places::default().len(), "the board is large")?;
        let bit = |cell: Cell| (cell != EDGE && window.contains(&cell)).then(|| (cell - window.start) as u16);
        let others = layout.slots.iter().filter(|slot| !walker.has(slot.model.kind)).map(|slot| {
            let (Domain::List(anchors), shape) = (&layout.parts[slot.cells[0]].domain, slot.shape.as_ref()?)
            else {
                return None;
            };
            let covers = |&anchor: &Cell| places(shape.iter().filter_map(|&by| bit(board.shift(anchor, by))));
            Some((layout.field(slot.cells[0]), anchors.iter().map(covers).collect()))
        });
        Ok(Floorplan {
            walker: place,
            bits: cells.iter().filter_map(|&cell| bit(cell)).collect(),
            open: places(cells.iter().filter(|cell| !barred.contains(cell)).filter_map(|&cell| bit(cell))),
            steps: ways.iter().filter(|&&way| way > 0).map(|&way| way as u32).unique().collect(),
            slots: others.collect::<Option<_>>().ok_or("a mover's places are not listed")?,
            bitboards: bitboards(layout, &bit),
            words,
        })
    }
}

fn places(bits: impl Iterator<Item = u16>) -> Places {
    let mut places = Places::default();
    bits.for_each(|bit| places[usize::from(bit) / 64] |= 1 << (bit % 64));
    places
}

fn bitboards(layout: &Layout, bit: &dyn Fn(Cell) -> Option<u16>) -> Vec<(Field, Vec<Option<u16>>)> {
    let planes = layout.layers.iter().map(|layer| &layer.plane);
    let parts = planes.flat_map(|plane| plane.parts.clone().zip(plane.cells.chunks(plane.cells_a_part)));
    parts.map(|(part, cells)| (layout.field(part), cells.iter().map(|&cell| bit(cell)).collect())).collect()
}

/// Of a move that is one motion: it is a `step`, with no guard, and no argument but its direction.
fn is_bare_step(declared: &Move) -> bool {
    let is_step = |stmt: &Stmt| {
        let StmtKind::Motion(Motion { course: Course::Step(Some(way)), .. }) = &stmt.kind else {
            return false;
        };
        declared.parameters.iter().all(|each| way.is_local(each.local))
    };
    declared.guard.is_none()
        && matches!(declared.cost.kind, ExprKind::Literal(0..))
        && declared.body.iter().any(is_step)
}

/// Whether a step on which nothing is met adds nothing to what is minimized, and no measure can fault on it.
fn are_steps_free(rules: &Rules, walker: KindSet) -> bool {
    let others_moved = |amount: &Expr| {
        let ExprKind::Unary(Unary::Any | Unary::Count, set) = &amount.kind else { return false };
        let ExprKind::Filter(local, movers, test) = &set.kind else { return false };
        matches!(movers.kind, ExprKind::Kinds(kinds) if (kinds & walker).is_empty())
            && matches!(&test.kind, ExprKind::Unary(Unary::Moved, mover) if mover.is_local(*local))
    };
    let is_free = |&id: &usize| match (&rules.measures[id].counts_when, id) {
        (Some(_), _) => true,
        (None, COST) => rules.moves.iter().all(|each| matches!(each.cost.kind, ExprKind::Literal(0))),
        (None, _) => id != MOVES,
    };
    rules.measures.iter().flat_map(|measure| &measure.counts_when).all(others_moved)
        && rules.minimize.iter().all(is_free)
}

fn sees_a_step(part: &Expr, walker: KindSet) -> bool {
    !(part.ty.kinds() & walker).is_empty()
        || matches!(part.kind, ExprKind::Unary(Unary::Moved, _))
        || matches!(part.reads(), Reads::Everything | Reads::Measure(_))
}
