//! Lowering: the rules are run once on a state whose parts are unknown, and what is left is the program.
//!
//! Each file mirrors one of `world` or `sim`. Where those branch, this takes both ways and selects.
//! A setback ends the path, so no function here returns an error.

mod cells;
mod expr;
mod flow;
mod gap;
mod group;
mod loops;
mod motion;
mod movers;
mod moves;
mod order;
mod replays;
mod runs;
mod sets;
mod sketching;
mod slides;
mod state;
mod step;
mod stmt;
mod toggles;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::layout::Layout;
use super::usage::Usage;
use super::{Pass, Plan, Purpose, Setback};
use crate::budget::Budget;
use crate::ir::{Builder, Effect, FALSE, Program, Range, TRUE, V};
use crate::rules::Expr;
use crate::search::Toggles;
use crate::world::{Fault, Position, Value, World};
use flow::{Var, VarInfo};
pub use sketching::sketch;

#[derive(Clone, Copy)]
pub struct Context<'a, 'w> {
    pub world: &'w World,
    pub drawn: &'a Position,
    pub layout: &'a Layout,
    pub usage: &'a Usage,
    pub plan: &'a Plan,
    pub purpose: Purpose,
    pub budget: &'a Budget,
}

pub struct Lowered<'w> {
    pub programs: Vec<Program<'w>>,
    pub sites: Vec<Fault>,
    pub passes: Vec<Pass>,
    pub toggles: Option<Toggles>,
}

/// A single value. A mover is a slot's number, or a cell of a layer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct One {
    v: V,
    pool: Pool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Pool {
    /// It is no mover.
    Plain,
    /// The slots that it can be, in rising order. It is [`NOBODY`] once its slot has gone to another mover.
    Slots(Rc<[usize]>),
    /// It is the edge once the mover is gone.
    Layer(usize),
}

const NOBODY: i64 = -1;

impl From<V> for One {
    fn from(v: V) -> Self {
        Self { v, pool: Pool::Plain }
    }
}

/// A value that is in a set `when` a condition holds.
#[derive(Clone, Debug)]
struct Item {
    when: V,
    one: One,
}

impl Item {
    fn plain(when: V, v: V) -> Self {
        Self { when, one: v.into() }
    }
}

/// A value kept across statements. A mover's number can change meanwhile, and is then kept in a variable.
#[derive(Clone, Debug, PartialEq)]
enum Held {
    Direct(One),
    Tracked(Var, Pool),
}

#[derive(Clone, Debug, PartialEq)]
enum Bound {
    One(Held),
    Set(Rc<[(V, Held)]>),
}

struct Lower<'a, 'w> {
    cx: Context<'a, 'w>,
    b: Builder<'w>,
    effects: Vec<Effect>,
    /// The layout's parts, then temporaries.
    vars: Vec<VarInfo>,
    store: Vec<V>,
    /// Whether the move has come this way and not ended. Every fact that the builder knows follows from it.
    live: V,
    /// How many loops are open.
    depth: u32,
    locals: Vec<Bound>,
    setback: Option<Setback>,
    /// The work that the builder doesn't count, and the total at which the limits are next looked at.
    other_work: usize,
    next_look: usize,

    /// The state being expanded: its words, and each part's code.
    words: Vec<V>,
    codes: Vec<V>,
    paid: Var,
    waited: Var,
    /// For each slot, whether it has moved; for each layer, the first part of a plane of those that have.
    slot_moved: Vec<Var>,
    layer_moved: Vec<Option<Var>>,
    motion: Option<motion::Running>,
    group: Option<group::Group>,
    choices: moves::Choices,
    /// Whether a lone mover is being tried on an empty board.
    probing: bool,
    sketching: Option<sketching::Sketching>,
    /// Where successors are noted, while they are not to be given.
    outcomes: Option<Vec<runs::Outcome>>,

    sites: Vec<Fault>,
    passes: Vec<Pass>,
    constants: FxHashMap<*const Expr, Option<Rc<Value>>>,
    slot_cells: FxHashMap<(usize, V), movers::Cells>,
    slot_masks: FxHashMap<(usize, V), V>,
    /// Each slot as a value.
    slot_ones: Vec<One>,
    /// The last occupancy mask made, and the cells kept for the slots in it.
    occupancy: (Vec<(usize, V)>, V),
    /// How many times a move has been brought to its end.
    finishes: usize,
    replays: std::collections::VecDeque<replays::Replay>,
    /// The face, as drawn, of a cell that a shift gave.
    faces: FxHashMap<V, V>,
    /// The shifts that are tables, by cell and direction. A step asks for each several times.
    shifts: FxHashMap<(V, V), V>,
    slides: FxHashMap<(usize, i64), Option<Rc<slides::Slides>>>,
}

impl<'a, 'w> Lower<'a, 'w> {
    fn new(cx: Context<'a, 'w>) -> Self {
        let mut lower = Self {
            cx,
            b: Builder::new(),
            effects: Vec::new(),
            vars: Vec::new(),
            store: Vec::new(),
            live: TRUE,
            depth: 0,
            locals: vec![Bound::One(Held::Direct(FALSE.into())); cx.world.rules.locals],
            setback: None,
            other_work: 0,
            next_look: 0,
            words: Vec::new(),
            codes: Vec::new(),
            paid: 0,
            waited: 0,
            slot_moved: Vec::new(),
            layer_moved: Vec::new(),
            motion: None,
            group: None,
            choices: moves::Choices::default(),
            probing: false,
            sketching: None,
            outcomes: None,
            finishes: 0,
            sites: Vec::new(),
            passes: Vec::new(),
            constants: FxHashMap::default(),
            slot_cells: FxHashMap::default(),
            slot_masks: FxHashMap::default(),
            slot_ones: Vec::new(),
            occupancy: (Vec::new(), FALSE),
            replays: Default::default(),
            faces: FxHashMap::default(),
            shifts: FxHashMap::default(),
            slides: FxHashMap::default(),
        };
        let one = |slot: usize| One { v: lower.b.constant(slot as i64), pool: Pool::Slots([slot].into()) };
        lower.slot_ones = (0..cx.layout.slots.len()).map(one).collect();
        lower.unpack();
        lower.paid = lower.counter(Range::NATURAL, FALSE);
        lower.waited = lower.flag();
        lower.slot_moved = cx.layout.slots.iter().map(|_| lower.flag()).collect();
        for layer in &cx.layout.layers {
            let watched = cx.usage.watched.has(layer.model.kind);
            lower.layer_moved.push(watched.then_some(lower.vars.len()));
            for part in layer.plane.parts.clone().filter(|_| watched) {
                lower.temporary(cx.layout.parts[part].codec.range(), FALSE);
            }
        }
        lower
    }

    fn note(&mut self, pass: Pass) {
        if !self.passes.contains(&pass) {
            self.passes.push(pass);
        }
    }
}

pub fn lower<'w>(cx: Context<'_, 'w>) -> Result<Lowered<'w>, Setback> {
    let mut lower = Lower::new(cx);
    lower.assume_in_play();
    if cx.plan.skips_runs
        && cx.layout.crowd.is_none()
        && cx.layout.classes.iter().all(|class| class.records.len() == 1)
    {
        lower.skip_forced_moves();
    }
    let (forking, regular): (Vec<_>, Vec<_>) =
        lower.moves().into_iter().partition(|effects| effects.iter().any(Effect::forks));
    if let Some(setback) = lower.setback {
        return Err(setback);
    }
    let layout = cx.layout;
    let listed = |slot: &super::layout::Slot| {
        matches!(layout.parts[slot.cells[0]].codec, super::layout::Codec::List(_))
    };
    let has_regular = !regular.is_empty();
    let regular = lower.tabulate_steps(regular.into_iter().flatten().collect());
    let toggles =
        lower.toggles(&regular).filter(|_| forking.is_empty() && !lower.passes.contains(&Pass::ForcedRuns));
    let programs: Vec<_> =
        [regular].into_iter().chain(forking).map(|effects| lower.b.program(effects)).collect();
    let found = [
        (Pass::Reach, layout.slots.iter().any(listed) || !layout.layers.is_empty()),
        (Pass::SortedMovers, layout.classes.iter().any(|class| class.records.len() > 1)),
        (Pass::Bitboard, !layout.layers.is_empty()),
        (Pass::Clock, layout.clock.is_some()),
        (Pass::Tables, lower.b.has_fused),
        (Pass::Columns, has_regular),
        (Pass::Waves, programs.len() > 1),
        (Pass::NarrowLanes, has_regular && programs[0].is_narrow),
        (Pass::BundledTables, programs.iter().any(|program| program.has_bundles)),
    ];
    found.into_iter().filter(|&(_, applies)| applies).for_each(|(pass, _)| lower.note(pass));
    lower.passes.sort_unstable();
    Ok(Lowered { programs, sites: lower.sites, passes: lower.passes, toggles })
}
