//! The scalar executor: the semantics run directly on one state at a time, with real branches, arrays and bitsets.
//!
//! A turn costs the movers that it names, the cells that it changes, and a word for every 64 cells of a set. Nothing
//! is compiled but a few tables, so it suits the rules that would unroll into a long program.

mod bits;
mod choices;
mod codec;
mod flow;
mod gliding;
mod memo;
mod motion;
mod pieces;
mod sets;
mod state;

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::effects::EffectSummary;
use super::layout::Layout;
use super::semantics::*;
use super::{Pass, Passes, Purpose, check};
use crate::budget::{Budget, Ceiling, Limit};
use crate::diagnostic::Span;
use crate::edges::Expansion;
use crate::rules::{KindSet, MeasureId, Move, Rules, TileSet, VariableId};
use crate::world::{Cause, Fault, World};
use sets::Set;
use state::{Mark, State};

/// Each thread has several arrays by place.
const MAX_PLACES: usize = 1 << 24;

/// The first temporaries. The counters' follow.
const PAID: Var = 0;
const WAITED: Var = 1;
const STOP: Var = 2;
const PASS: Var = 3;
const TOTALS: Var = 4;
/// The drives lie above the temporaries, which nest no deeper than the rules do.
const DRIVES: Var = 1 << 12;

pub struct Scalar<'w> {
    world: &'w World,
    rules: Arc<Rules>,
    purpose: Purpose,
    pub layout: Layout,
    codec: codec::Codec,
    counters: Vec<(MeasureId, Var)>,
    /// The sets among the world's constants.
    constants: Vec<Set>,
    /// A bit for each place: of each tile as drawn, and of the whole board.
    tiles: Vec<Vec<u64>>,
    board: Vec<u64>,
    /// For each kind, its fields that are state.
    state_fields: Vec<Vec<VariableId>>,
    solid: KindSet,
    /// The kinds that some rule is about on arrival, and at rest.
    arriving: KindSet,
    resting: KindSet,
    /// For each kind that may glide, the tiles that stop it.
    barriers: Vec<Option<TileSet>>,
    chooses_in_loops: bool,
    memo: memo::Sites,
    sites: Mutex<Vec<Fault>>,
}

/// One thread's working memory.
#[derive(Default)]
pub struct Memory {
    state: State,
    vars: Vec<i64>,
    /// The first free temporary.
    top: Var,
    singles: Vec<i64>,
    sets: Vec<Set>,
    motion: motion::Motion,
    tape: choices::Tape,
    memo: memo::Results,
    buffers: codec::Buffers,
    /// The sites of the faults met so far, by the address of their span.
    sites: Vec<(usize, Cause, usize)>,
    /// If wanted, the work that is due to each place in the rules, by the address of its span.
    profile: Option<FxHashMap<usize, (Span, u64)>>,
}

/// The expansion of a batch.
struct Run<'a> {
    program: &'a Scalar<'a>,
    world: &'a World,
    rules: &'a Rules,
    m: Memory,
    out: &'a mut Expansion,
    budget: &'a Budget,
    /// The state being expanded, and its position in the batch.
    parent: Mark,
    source: usize,
    is_dead: bool,
    limit: Option<Limit>,
    meter: flow::Meter,
}

impl<'a> Backend<'a> for Run<'a> {}

impl<'w> Scalar<'w> {
    /// The layout may have no clock.
    pub fn new(
        world: &'w World,
        rules: &Arc<Rules>,
        summary: &EffectSummary,
        passes: &Passes,
        purpose: Purpose,
        layout: Layout,
    ) -> Result<Self, Limit> {
        use crate::rules::Event;
        let places = world.board.places();
        if places > MAX_PLACES {
            return Err(Ceiling::ChangingCells.into());
        }
        let (mut board, mut solid) = (vec![0; places.div_ceil(64)], KindSet::NONE);
        let mut tiles = vec![board.clone(); rules.tiles.len()];
        for cell in world.board.cells() {
            let (at, bit) = (cell as usize / 64, 1 << (cell & 63));
            tiles[rules.faces[world.board.face(cell) as usize].tile][at] |= bit;
            board[at] |= bit;
        }
        (0..rules.kinds.len())
            .filter(|&kind| !rules.kinds[kind].ghost)
            .for_each(|kind| solid |= KindSet::only(kind));
        let subjects = |events: &[Event]| {
            let each = rules.rules.iter().filter(|rule| events.contains(&rule.event));
            each.fold(KindSet::NONE, |kinds, rule| kinds | rule.subjects.ty.kinds())
        };
        let fields_of = |kind| {
            (0..rules.variables.len())
                .filter(|&id| world.has_field(kind, id) && world.variables[id].is_state)
                .collect()
        };
        let barriers = |kind: usize| {
            passes.decide(Pass::Gliding, || {
                check(summary.slid.has(kind), "a kind never slides")?;
                Ok((gliding::barriers(rules, kind)?, || {
                    format!("only tiles and movers stop `{}`", rules.kinds[kind].name)
                }))
            })
        };
        let constants = rules.constants.iter().zip(&world.constants);
        Ok(Self {
            world,
            rules: Arc::clone(rules),
            purpose,
            codec: codec::Codec::new(world, &layout),
            counters: layout.counters.iter().map(|counter| counter.0).zip(TOTALS..).collect(),
            constants: constants
                .map(|(constant, value)| Set::of_constant(constant.value.ty, value))
                .collect(),
            layout,
            tiles,
            board,
            state_fields: (0..rules.kinds.len()).map(fields_of).collect(),
            solid,
            arriving: subjects(&[Event::Leaves, Event::Enters]),
            resting: subjects(&[Event::RestsOn]),
            chooses_in_loops: choices::lie_in_loops(rules),
            barriers: (0..rules.kinds.len()).map(barriers).collect(),
            memo: passes.decide(Pass::Memo, || memo::Sites::of(rules, summary)).unwrap_or_default(),
            sites: Mutex::default(),
        })
    }

    #[inline]
    pub fn sites(&self) -> Vec<Fault> {
        self.sites.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn expand(
        &self,
        states: &[u64],
        memory: &mut Memory,
        out: &mut Expansion,
        budget: &Budget,
    ) -> Result<(), Limit> {
        self.with_run(memory, out, budget, |run| {
            for (source, key) in states.chunks(self.layout.width).enumerate() {
                run.m.state.load(self, key, &mut run.m.buffers);
                (run.parent, run.source) = (run.m.state.mark(), source);
                run.meter.restart(self.world.board.places());
                run.spend(key.len() / 4 + 4 * run.m.state.movers.len());
                for declared in &self.rules.moves {
                    run.bind_arguments(declared, 0);
                    run.blame(&declared.span);
                }
            }
        })
    }

    /// The work that some states' moves take, by the place in the rules to which it is due.
    #[inline]
    pub fn profile(&self, states: &[u64], budget: &Budget) -> Result<Vec<(Span, u64)>, Limit> {
        let mut memory = Memory { profile: Some(FxHashMap::default()), ..Memory::default() };
        self.expand(states, &mut memory, &mut Expansion::default(), budget)?;
        Ok(memory.profile.into_iter().flat_map(FxHashMap::into_values).collect())
    }

    fn with_run(
        &self,
        memory: &mut Memory,
        out: &mut Expansion,
        budget: &Budget,
        work: impl FnOnce(&mut Run),
    ) -> Result<(), Limit> {
        if memory.vars.is_empty() {
            budget.allow_more(16 * ((1 + self.rules.variables.len()) * self.world.board.places()) as u64)?;
            budget.spend(self.world.board.places())?;
            (memory.state, memory.vars) = (State::new(self), vec![0; DRIVES]);
            (memory.singles, memory.sets) =
                (vec![0; self.rules.locals], vec![Set::default(); self.rules.locals]);
        }
        let (world, rules, parent, m) =
            (self.world, &*self.rules, memory.state.mark(), std::mem::take(memory));
        let (limit, meter) = Default::default();
        let mut run = Run {
            program: self,
            world,
            rules,
            m,
            out,
            budget,
            parent,
            source: 0,
            is_dead: false,
            limit,
            meter,
        };
        work(&mut run);
        run.out.work += run.meter.work;
        *memory = run.m;
        run.limit.map_or(Ok(()), Err)
    }
}

impl Run<'_> {
    /// Tries a move with each combination of the arguments from one on.
    fn bind_arguments(&mut self, declared: &Move, next: usize) {
        self.is_dead = self.limit.is_some();
        let Some(parameter) = declared.parameters.get(next) else { return self.try_each_way(declared) };
        let arguments = self.items(&parameter.choices);
        if !self.is_dead {
            for argument in arguments.iter() {
                self.m.singles[parameter.local] = argument;
                self.bind_arguments(declared, next + 1);
            }
        }
    }

    fn try_each_way(&mut self, declared: &Move) {
        while self.limit.is_none() {
            (self.is_dead, self.m.top) = (false, TOTALS + self.program.counters.len());
            self.m.vars[..TOTALS].fill(0);
            for (&(_, part), var) in self.program.layout.counters.iter().zip(TOTALS..) {
                self.m.vars[var] = self.program.layout.code(&self.m.state.key, part) as i64;
            }
            self.spend(4);
            self.make(declared, declared.parameters.len());
            self.m.state.undo(self.program, self.parent);
            if !self.m.tape.advance() {
                return;
            }
        }
        self.m.tape = Default::default();
    }
}

impl<'a> Turn<'a> for Run<'a> {
    #[inline]
    fn entry(&mut self, table: &[i64], at: i64) -> i64 {
        table.get(at as usize).copied().unwrap_or(0)
    }

    #[inline]
    fn world(&self) -> &'a World {
        self.world
    }

    #[inline]
    fn rules(&self) -> &'a Rules {
        self.rules
    }

    #[inline]
    fn purpose(&self) -> Purpose {
        self.program.purpose
    }

    #[inline]
    fn paid(&self) -> Var {
        PAID
    }

    #[inline]
    fn waited(&self) -> Var {
        WAITED
    }

    #[inline]
    fn counters(&self) -> &'a [(MeasureId, Var)] {
        &self.program.counters
    }

    #[inline]
    fn is_unchanged(&mut self) -> i64 {
        self.m.state.is_as_at(self.program, self.parent).into()
    }

    #[inline]
    fn clocked(&self) -> Option<std::ops::Range<usize>> {
        None
    }

    #[inline]
    fn tick_clock(&mut self) {}

    fn give(&mut self, weight: i64, _: i64, won: i64) {
        if self.is_dead {
            return;
        }
        let Memory { state, vars, buffers, .. } = &mut self.m;
        let key = self.out.push_words(won == 1, &state.key, weight as u64, self.source);
        state.pack(self.program, &vars[TOTALS..], key, buffers);
        let (work, words) = (state.key.len() / 4 + 3 * state.movers.len(), self.out.words());
        self.spend(work);
        self.meter.note_successors(words);
    }
}
