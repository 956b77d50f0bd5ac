//! Tabled slides. Where a lone mover's step depends only on its cell, a table says how far it would
//! slide, and other movers can only cut that short.

use std::rc::Rc;

use itertools::Itertools;

use super::{GuardedValue, PartialEvaluator};
use crate::compile::layout::Domain;
use crate::compile::pass::{Pass, Reason, check};
use crate::compile::semantics::*;
use crate::edges::Expansion;
use crate::ir::{Effect, FALSE, Op, Range, Registers, TRUE, ValueId};
use crate::rules::{
    Collide, Course, Event, Expr, ExprKind, KindSet, Offset, Reads, Rule, Stmt, StmtKind, Target,
};
use crate::world::{Board, Cell, EDGE};

const MAX_PLACES: usize = 1 << 22;
const MAX_RUNNERS: usize = 8;

/// What becomes of a mover that slides as far as it can alone.
const RESTS: i64 = 0;
const FAILS: i64 = 1;
const VANISHES: i64 = 2;

/// One step's outcome is a fate, or this; plus `ENTERS` if the fate comes in the next cell.
const GOES_ON: i64 = 3;
const ENTERS: i64 = 4;

/// One mover's slides in one direction.
pub struct Slides {
    /// The cells, line by line, each line in the direction of travel.
    lined_up: Vec<Cell>,
    /// For each place, its position in `lined_up`, or -1.
    along: Vec<i32>,
    /// For each place, how many steps the mover takes alone, and its fate.
    runs: Vec<(u32, i64)>,
}

struct SlidePlan {
    /// Each slot, and when it slides.
    runners: Vec<(usize, ValueId)>,
    heading: ValueId,
    /// For each direction, a table for each runner.
    tables: Vec<(i64, Vec<Rc<Slides>>)>,
}

struct Runner {
    slot: usize,
    running: ValueId,
    along: ValueId,
    room: ValueId,
    fate: ValueId,
    steps: ValueId,
}

impl PartialEvaluator<'_, '_> {
    /// Runs the whole of a slide that has been enlisted, if tables can. Says whether they could.
    pub fn slide_by_tables(&mut self, asks_who_moved: bool) -> bool {
        let Some(plan) = self.cx.passes.decide(Pass::TabledSlides, || self.plan_slide(asks_who_moved)) else {
            return false;
        };
        let SlidePlan { runners, heading, tables: plans } = plan;
        for (code, tables) in plans.iter().filter(|_| !runners.is_empty()) {
            let that_way = self.b.is(heading, *code);
            self.when(that_way, |s| s.slide_all(&runners, tables, Offset::from_code(*code)));
        }
        true
    }

    fn plan_slide(
        &mut self,
        asks_who_moved: bool,
    ) -> Result<(SlidePlan, impl FnOnce() -> String + use<>), Reason> {
        let cast = self.frame.motion.as_ref().ok_or("nothing slides")?.cast;
        let (world, layout, drives) = (self.cx.world, self.cx.layout, self.drives());
        let sees_movers =
            |rule: &Rule| rule.event != Event::RestsOn && matches!(rule.target, Target::Movers(..));
        check(
            !self.cx.rules.about(cast.kinds).any(sees_movers),
            "a rule is about a slider and another mover",
        )?;
        check(
            !cast.redirects && (cast.pushed | cast.enlisted).is_empty(),
            "a rule turns, puts, pushes or enlists",
        )?;
        check(self.most_cells(cast.kinds) == 1, "a slider may cover several cells")?;
        let keeps_order =
            drives.len() == 1 || (world.rules.collide == Collide::LeaderFirst && layout.exclusive);
        check(keeps_order, "the sliders may overtake or overlap each other")?;
        check(layout.layers.is_empty(), "some movers are kept as a bitboard")?;
        check(
            !world.board.is_wrapped() && world.board.places() <= MAX_PLACES,
            "the board is wrapped or huge",
        )?;
        let mut runners = Vec::new();
        for (who, drive) in drives.iter() {
            for (is_it, slot) in self.cases(&self.fetch(who)) {
                runners.push((slot, self.b.and(is_it, self.get(drive.running))));
            }
        }
        check(runners.len() <= MAX_RUNNERS, "more than eight movers slide at once")?;
        let heading = drives.iter().map(|(_, drive)| self.get(drive.heading)).all_equal_value();
        let heading = heading.map_err(|_| "the sliders go different ways")?;
        let mut tables = Vec::new();
        for code in self.b.possibilities(heading, 8).ok_or("a slide may go more than eight ways")? {
            if code != 0 {
                let each =
                    runners.iter().map(|&(slot, _)| self.slides(slot, code)).collect::<Option<Vec<_>>>();
                tables.push((
                    code,
                    each.ok_or("a step depends on more than its cell, or changes something else")?,
                ));
            }
        }
        let mut fates = tables.iter().flat_map(|(_, each)| each).flat_map(|table| &table.runs);
        check(
            !asks_who_moved || fates.all(|&(_, fate)| fate != VANISHES),
            "`else` follows a slide that may sink",
        )?;
        let count = runners.len();
        Ok((SlidePlan { runners, heading, tables }, move || {
            format!("each of {count} sliders looks only at the cell ahead")
        }))
    }

    fn slide_all(&mut self, listed: &[(usize, ValueId)], tables: &[Rc<Slides>], by: Offset) {
        let (layout, solid) = (self.cx.layout, self.solid_kinds());
        let is_solid = |slot: usize| solid.has(layout.slots[slot].model.kind);
        let mut runners: Vec<_> = listed
            .iter()
            .zip(tables)
            .map(|(&(slot, running), table)| self.runner(slot, running, table))
            .collect();
        for slot in
            self.slots_of(solid).into_iter().filter(|slot| listed.iter().all(|(other, _)| other != slot))
        {
            for cell in self.slot_cells(slot) {
                let along = self
                    .b
                    .map(cell, &|cell| tables[0].along.get(cell as usize).map_or(-1, |&along| along.into()));
                for runner in runners.iter_mut().filter(|runner| is_solid(runner.slot)) {
                    let next = self.b.add(runner.along, TRUE);
                    let gap = self.b.sub(along, next);
                    runner.steps = self.b.binary(Op::MinAhead, runner.steps, gap);
                }
            }
        }
        // Each round settles one more mover, counting from the front.
        for _ in 1..runners.len() {
            let ends: Vec<_> = runners
                .iter()
                .map(|runner| {
                    (
                        runner.slot,
                        runner.along,
                        self.b.add(runner.along, runner.steps),
                        self.meets_fate(runner, VANISHES),
                    )
                })
                .collect();
            for runner in runners.iter_mut().filter(|runner| is_solid(runner.slot)) {
                for &(_, along, end, vanishes) in
                    ends.iter().filter(|&&(slot, ..)| slot != runner.slot && is_solid(slot))
                {
                    let (is_ahead, next) = (self.b.lt(runner.along, along), self.b.add(runner.along, TRUE));
                    let (blocks, gap) = (self.b.and_not(is_ahead, vanishes), self.b.sub(end, next));
                    let shorter = self.b.binary(Op::MinAhead, runner.steps, gap);
                    runner.steps = self.b.select(blocks, shorter, runner.steps);
                }
            }
        }
        runners.iter().for_each(|runner| self.land(runner, &tables[0], by));
    }

    fn runner(&mut self, slot: usize, running: ValueId, table: &Slides) -> Runner {
        let cell = self.slot_cells(slot)[0];
        let along = |cell: i64| table.along.get(cell as usize).map_or(-1, |&along| i64::from(along));
        let run = |cell: i64| {
            table.runs.get(cell as usize).map_or((0, RESTS), |&(room, fate)| (i64::from(room), fate))
        };
        let [along, room, fate] = if self.b.is_small(cell) {
            [
                self.b.map(cell, &along),
                self.b.map(cell, &|cell| run(cell).0),
                self.b.map(cell, &|cell| run(cell).1),
            ]
        } else {
            // One look-up, since each may miss the cache.
            let entry = self.b.map(cell, &|cell| (along(cell) + 1) << 32 | run(cell).0 << 2 | run(cell).1);
            let from_one = self.b.field(entry, 32, 24);
            [self.b.sub(from_one, TRUE), self.b.field(entry, 2, 24), self.b.field(entry, 0, 2)]
        };
        let steps = self.b.select(running, room, FALSE);
        Runner { slot, running, along, room, fate, steps }
    }

    fn meets_fate(&mut self, runner: &Runner, fate: i64) -> ValueId {
        let conditions = [self.b.is(runner.fate, fate), runner.running, self.b.eq(runner.steps, runner.room)];
        self.b.all(conditions)
    }

    fn land(&mut self, runner: &Runner, table: &Slides, by: Offset) {
        let (part, who) = (self.cx.layout.slots[runner.slot].cells[0], self.slot(runner.slot));
        let (fails, vanishes) = (self.meets_fate(runner, FAILS), self.meets_fate(runner, VANISHES));
        self.end_if(fails);
        let moves = self.b.lt(FALSE, runner.steps);
        let cell = if let Domain::List(_) = self.cx.layout.parts[part].domain {
            let end = self.b.add(runner.along, runner.steps);
            let end = self.b.narrow(end, Range::new(0, table.lined_up.len() as i64 - 1));
            self.b.map(end, &|end| table.lined_up[end as usize])
        } else {
            let distance =
                self.b.with(Op::Mul, runner.steps, by.rows * self.cx.world.board.stride() + by.cols);
            self.b.add(self.get(part), distance)
        };
        self.set_when(part, moves, cell);
        self.count_relocation(&who, moves);
        self.raise(self.state.slot_moved[runner.slot], moves);
        self.when(moves, |s| s.set_drive(&who, |drive| drive.shifted, TRUE));
        self.when(vanishes, |s| s.remove(&who));
    }

    fn slides(&mut self, slot: usize, code: i64) -> Option<Rc<Slides>> {
        let (cx, slot) = (self.cx, self.first_alike(slot));
        if !self.memo.slides.contains_key(&(slot, code))
            && let Err(limit) = cx.budget.allow_more(48 * cx.world.board.places() as u64)
        {
            self.give_up(crate::compile::Bailout::Limit(limit));
            return None;
        }
        let probe = || {
            Some(Rc::new(line_up(
                &cx.world.board,
                Offset::from_code(code),
                &PartialEvaluator::new(cx).probe(slot, code)?,
            )))
        };
        self.memo.slides.entry((slot, code)).or_insert_with(probe).clone()
    }

    /// The first slot whose mover takes a lone step just as this one does.
    fn first_alike(&self, slot: usize) -> usize {
        let own = self.step_signature(slot);
        (0..slot).find(|&other| own.is_some() && self.step_signature(other) == own).unwrap_or(slot)
    }

    /// All that a probe can see of a slot: the rules that fire for it, and what its kind may do.
    /// `None` if a rule could tell it from another mover in any other way.
    fn step_signature(&self, slot: usize) -> Option<(Vec<*const Rule>, [bool; 5])> {
        let (summary, kind) = (self.cx.summary, self.cx.layout.slots[slot].model.kind);
        let mut firing = Vec::new();
        for rule in self.cx.rules.about(KindSet::only(kind)).filter(|rule| rule.event != Event::RestsOn) {
            // The type of a set may name kinds that the set itself leaves out.
            let ExprKind::Kinds(subjects) = rule.subjects.kind else { return None };
            firing.extend(subjects.has(kind).then_some(treats_all_alike(rule).then_some(rule as *const _)?));
        }
        let abilities =
            [summary.driven, summary.removed, summary.spawned, summary.leave_board, self.solid_kinds()];
        (self.most_cells(KindSet::only(kind)) == 1).then(|| (firing, abilities.map(|kinds| kinds.has(kind))))
    }

    /// The outcome of a lone mover's step from each place, if it depends on nothing else and changes nothing else.
    fn probe(mut self, slot: usize, code: i64) -> Option<Vec<i64>> {
        let part = self.cx.layout.slots[slot].cells[0];
        let board = &self.cx.world.board;
        let cell = self.b.opaque(Range::new(board.place(0, 0), board.places() as i64 - 1), 0);
        (self.state.probing, self.emit.store[part]) = (true, cell);
        self.emit.vars[part].domain = None;
        // A step may come at any point of a move, so who has moved by then is not known.
        for var in self.state.slot_moved.clone() {
            self.emit.store[var] = self.b.opaque(Range::BOOL, 0);
        }
        let (before, who, direction) = (self.emit.store.clone(), self.slot(slot), self.b.constant(code));
        let (listed, stride) =
            (vec![GuardedValue { when: TRUE, one: who.clone() }], Stride::By { direction, leaping: FALSE });
        self.begin_motion(std::slice::from_ref(&listed), Some(direction));
        self.enlist(&Course::Slide(None), [listed].into(), Some(direction), false);
        // A choice must show as an effect, and not be taken from a tape.
        self.emit.depth = 1;
        let blocked = self.gather(&who, &stride);
        let here = [
            (self.emit.path_condition, FAILS),
            (self.is_present(&who), VANISHES),
            (self.b.not(blocked), RESTS),
        ];
        self.advance_unless(blocked, &stride);
        let there = [
            (self.emit.path_condition, FAILS),
            (self.is_present(&who), VANISHES),
            (self.get(self.drives()[0].1.running), RESTS),
        ];
        let is_own = |var: usize| var == part || var == self.state.slot_moved[slot];
        if self.emit.bailout.is_some()
            || !self.emit.effects.is_empty()
            || (0..before.len()).any(|var| !is_own(var) && self.emit.store[var] != before[var])
        {
            return None;
        }
        let checks = here.into_iter().chain(there.map(|(passes, fate)| (passes, fate + ENTERS)));
        let outcome = checks.rev().fold(self.b.constant(GOES_ON + ENTERS), |later, (passes, fate)| {
            let fate = self.b.constant(fate);
            self.b.select(passes, later, fate)
        });
        let program = self
            .b
            .program_of(
                &[Effect::Emit { when: TRUE, words: vec![outcome], weight: FALSE, won: FALSE }],
                Some(cell),
            )
            .ok()??;
        let (places, mut out): (Vec<_>, _) = ((0..board.places() as u64).collect(), Expansion::default());
        program.run(&places, 1, &mut Registers::default(), &mut out, self.cx.budget).ok()?;
        Some(out.onward.targets.into_iter().map(|outcome| outcome as i64).collect())
    }
}

/// Whether a rule asks nothing about any mover but its subject's kind. It may remove the subject.
fn treats_all_alike(rule: &Rule) -> bool {
    let is_subject = |expr: &Expr| matches!(expr.kind, ExprKind::Local(local) if local == rule.subject);
    let is_blind = |expr: &Expr| {
        !expr.mentions(&|part| {
            let is_of_the_board =
                matches!(part.reads(), Reads::Operands | Reads::Local(_) | Reads::Heading | Reads::Faces);
            !is_of_the_board || !part.ty.kinds().is_empty()
        })
    };
    let is_plain = |stmt: &Stmt| match &stmt.kind {
        StmtKind::Stop | StmtKind::Pass | StmtKind::Fail | StmtKind::Lose => true,
        StmtKind::Remove(movers) => {
            matches!(&movers.kind, ExprKind::List(members) if members.iter().all(is_subject))
        }
        _ => false,
    };
    let target =
        if let Target::Cells(_, set) | Target::Movers(_, set) = &rule.target { Some(set) } else { None };
    rule.guard.iter().chain(target).all(is_blind) && rule.body.iter().all(is_plain)
}

/// Joins single steps into whole slides.
fn line_up(board: &Board, by: Offset, outcomes: &[i64]) -> Slides {
    let mut slides = Slides {
        lined_up: Vec::new(),
        along: vec![-1; board.places()],
        runs: vec![(0, RESTS); board.places()],
    };
    let (mut nexts, mut is_first) = (vec![EDGE; board.places()], vec![true; board.places()]);
    for cell in board.cells() {
        nexts[cell as usize] = board.shift(cell, by);
        is_first[nexts[cell as usize] as usize] = false;
    }
    for first in board.cells().filter(|&cell| is_first[cell as usize]) {
        let line = std::iter::successors(Some(first), |&cell| Some(nexts[cell as usize]));
        slides.lined_up.extend(line.take_while(|&cell| cell != EDGE));
    }
    for (along, &cell) in slides.lined_up.iter().enumerate().rev() {
        let (outcome, next) = (outcomes[cell as usize], nexts[cell as usize]);
        slides.along[cell as usize] = along as i32;
        slides.runs[cell as usize] = match (outcome >= ENTERS && next != EDGE, outcome % ENTERS) {
            (true, GOES_ON) => (slides.runs[next as usize].0 + 1, slides.runs[next as usize].1),
            (enters, fate) => (enters.into(), fate),
        };
    }
    slides
}
