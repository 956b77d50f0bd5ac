//! The vector executor's compiler: an online partial evaluator (Jones, Gomard and Sestoft, 1993). The semantics is run
//! once on a state whose parts are unknown, and what is left is a program with no branch, for `ir` to run on columns.
//!
//! A bailout ends the path, so no function here returns an error.

mod cells;
mod expr;
mod factoring;
mod flow;
mod gap;
mod group;
mod loops;
mod memoized;
mod motion;
mod movers;
mod moves;
mod occupancy;
mod order;
mod passages;
mod runs;
mod sets;
mod slides;
mod spawning;
mod state;
mod toggles;
mod values;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::effects::EffectSummary;
use super::layout::Layout;
use super::pass::{Pass, Passes, check};
use super::semantics::*;
use super::{Bailout, CompileOptions, Purpose};
use crate::budget::Budget;
use crate::ir::{Builder, Effect, FALSE, Program, Range, TRUE, ValueId};
use crate::rules::{Expr, Rules};
use crate::search::Toggles;
use crate::world::{Fault, Position, Value, World};
pub use factoring::task;

#[derive(Clone, Copy)]
pub struct Context<'a, 'w: 'a> {
    pub world: &'w World,
    /// The world's, normalised.
    pub rules: &'a Rules,
    pub passes: &'a Passes,
    pub drawn: &'a Position,
    pub layout: &'a Layout,
    pub summary: &'a EffectSummary,
    pub plan: &'a CompileOptions,
    pub purpose: Purpose,
    pub budget: &'a Budget,
}

pub struct Lowered<'w> {
    pub programs: Vec<Program<'w>>,
    pub sites: Vec<Fault>,
    pub toggles: Option<Toggles>,
}

/// A single value. A mover is a slot's number, or a cell of a layer.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Single {
    v: ValueId,
    pool: Pool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
enum Pool {
    /// It is no mover.
    #[default]
    Plain,
    /// The slots that it can be, in rising order. It is [`NOBODY`] once its slot has gone to another mover.
    Slots(Rc<[usize]>),
    /// It is the edge once the mover is gone.
    Bitboard(usize),
}

const NOBODY: i64 = -1;

impl From<ValueId> for Single {
    fn from(v: ValueId) -> Self {
        Self { v, pool: Pool::Plain }
    }
}

type GuardedValue = Guarded<ValueId, Single>;

impl GuardedValue {
    fn plain(when: ValueId, v: ValueId) -> Self {
        Self { when, one: v.into() }
    }
}

/// A value kept across statements. A mover's number can change meanwhile, and is then kept in a variable.
#[derive(Clone, Debug, PartialEq)]
enum Held {
    Direct(Single),
    Tracked(Var, Pool),
}

#[derive(Clone, Debug, PartialEq)]
enum Binding {
    One(Held),
    Set(Rc<[(ValueId, Held)]>),
}

struct PartialEvaluator<'a, 'w> {
    cx: Context<'a, 'w>,
    b: Builder<'w>,
    emit: flow::Emitter,
    state: state::StateAccess,
    frame: Frame,
    sink: moves::Sink,
    memo: Memo,
}

/// What the move under way has bound and begun.
#[derive(Default)]
struct Frame {
    locals: Vec<Binding>,
    paid: Var,
    waited: Var,
    /// How many `spawn` statements it has run.
    spawnings: Var,
    motion: Option<motion::Running>,
    group: Option<group::Group>,
}

/// What has been worked out once, and serves again.
#[derive(Default)]
struct Memo {
    constants: FxHashMap<*const Expr, Option<Rc<Value>>>,
    casts: FxHashMap<crate::rules::KindSet, motion::Cast>,
    /// On a board of many faces: the face of a place, and the latest functions of a face, each with its values.
    wide_faces: FxHashMap<ValueId, ValueId>,
    by_faces: std::collections::VecDeque<(ValueId, Vec<i64>, ValueId)>,
    slides: FxHashMap<(usize, i64), Option<Rc<slides::Slides>>>,
    replays: std::collections::VecDeque<memoized::MemoizedBlock>,
    /// How many successors have been given.
    finishes: usize,
}

impl<'a> Backend<'a> for PartialEvaluator<'a, '_> {}

impl<'a, 'w> PartialEvaluator<'a, 'w> {
    fn new(cx: Context<'a, 'w>) -> Self {
        let (emit, state, frame, sink, memo) = Default::default();
        let mut lower =
            Self { cx, b: Builder::new(cx.passes.of_ir(), cx.budget), emit, state, frame, sink, memo };
        lower.emit.path_condition = TRUE;
        lower.frame.locals = vec![Binding::One(Held::Direct(FALSE.into())); cx.rules.locals];
        let one = |slot: usize| Single { v: lower.b.constant(slot as i64), pool: Pool::Slots([slot].into()) };
        lower.state.slot_ones = (0..cx.layout.slots.len()).map(one).collect();
        lower.unpack();
        lower.frame.paid = lower.counter(Range::NATURAL, FALSE);
        lower.frame.waited = lower.flag();
        lower.state.slot_moved = cx.layout.slots.iter().map(|_| lower.flag()).collect();
        for layer in &cx.layout.layers {
            let watched = cx.summary.watched.has(layer.model.kind);
            lower.state.layer_moved.push(watched.then_some(lower.emit.vars.len()));
            for part in layer.plane.parts.clone().filter(|_| watched) {
                lower.temporary(cx.layout.parts[part].domain.range(), FALSE);
            }
        }
        lower.frame.spawnings = lower.counter(Range::new(0, spawning::MAX_SPAWNINGS), FALSE);
        let births = Range::new(0, (spawning::MAX_SPAWNINGS + 1) * cx.world.board.places() as i64);
        for slot in &cx.layout.slots {
            let kind = slot.model.kind;
            let has_likes =
                cx.summary.spawned.has(kind) && cx.world.most_movers[kind].is_none_or(|most| most > 1);
            let birth = has_likes.then(|| lower.counter(births, FALSE));
            lower.state.births.push(birth);
        }
        lower
    }
}

pub fn lower<'w>(cx: Context<'_, 'w>) -> Result<Lowered<'w>, Bailout> {
    let (mut lower, passes) = (PartialEvaluator::new(cx), cx.passes);
    lower.assume_in_play();
    lower.skip_forced_moves();
    let (forking, regular): (Vec<_>, Vec<_>) =
        lower.moves().into_iter().partition(|effects| effects.iter().any(Effect::forks));
    if let Some(bailout) = lower.emit.bailout {
        return Err(bailout);
    } else if !forking.is_empty() && !passes.allows(Pass::Waves) {
        return Err(Bailout::Unfit("a move chooses as it runs, and waves are off"));
    }
    let (regular_moves, forking_moves) = (regular.len(), forking.len());
    let regular = lower.tabulate_steps(regular.into_iter().flatten().collect());
    let toggles =
        lower.toggles(&regular).filter(|_| forking.is_empty() && !passes.has_applied(Pass::ForcedRuns));
    lower.b.tabulate(&regular, &lower.state.codes).map_err(Bailout::Limit)?;
    let programs = [regular].into_iter().chain(forking).map(|effects| lower.b.program(effects));
    let programs: Vec<_> = programs.collect::<Result<_, _>>().map_err(Bailout::Limit)?;
    // The builder and the scheduler apply these wherever they can.
    let note = |pass, holds, reason, evidence: &dyn Fn() -> String| {
        passes.decide(pass, || check(holds, reason).map(|()| ((), evidence)));
    };
    let (is_narrow, has_bundles) =
        (programs[0].is_narrow, programs.iter().any(|program| program.has_bundles));
    let tables = lower.b.table_count();
    note(Pass::Tables, lower.b.has_fused, "no value depends on just one small other", &|| {
        format!("{tables} made")
    });
    note(Pass::Columns, regular_moves > 0, "every move chooses as it runs", &|| {
        format!("{regular_moves} ways to move")
    });
    note(Pass::Waves, forking_moves > 0, "no move chooses as it runs", &|| {
        format!("{forking_moves} that choose")
    });
    note(Pass::NarrowLanes, regular_moves > 0 && is_narrow, "a value takes over 31 bits", &|| {
        "all values fit 31 bits".into()
    });
    note(Pass::BundledTables, has_bundles, "no tables share an index", &|| {
        "some tables share an index".into()
    });
    Ok(Lowered { programs, sites: lower.emit.sites, toggles })
}
