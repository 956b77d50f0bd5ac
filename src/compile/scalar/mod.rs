//! The scalar executor: the semantics run directly on one state at a time, with real branches, arrays and bitsets.
//!
//! A turn costs the movers that it names, the cells that it changes, and a word for every 64 cells of a set. Its
//! [code] is as long as the rules are, so it suits those that would unroll into a long program.

mod arena;
mod binders;
mod choices;
mod closure;
mod code;
mod codec;
mod face_tests;
mod flood;
mod flow;
mod group;
mod hoisting;
mod judging;
mod manners;
mod memo;
mod motion;
mod neighbours;
mod pieces;
mod preparing;
mod sets;
mod shortcuts;
mod state;
mod stencils;
mod trail;
mod turns;

use std::sync::Mutex;

use rustc_hash::FxHashMap;

use super::Purpose;
use super::layout::Layout;
use super::semantics::*;
use crate::budget::{Budget, Limit};
use crate::diagnostic::Span;
use crate::edges::Expansion;
use crate::host::lock;
use crate::rules::{Block, KindSet, MOVES, MeasureId, Move, Rules, TileSet, VariableId};
use crate::world::{Cause, Cell, Fault, MoverId, World};
use arena::{Arena, Bitset, Set};
use state::State;
use trail::Mark;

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
    /// Its own copy, whose expressions are in `code`.
    rules: Rules,
    code: code::Code,
    purpose: Purpose,
    pub layout: Layout,
    codec: codec::Codec,
    counters: Vec<(MeasureId, Var)>,
    /// The sets that never change, with which every arena begins.
    arena: Arena,
    /// A bit for each place: of the tiles as drawn, by word and then by tile, and of the whole board.
    tiles: Vec<u64>,
    board: Vec<u64>,
    /// How far each neighbour is among the places, if that is the same for every cell.
    sides: Option<Vec<i64>>,
    /// Those that are ahead, if each is less than a word away. The others are their opposites.
    short_sides: Option<Vec<u32>>,
    /// For each kind, its fields that are state.
    state_fields: Vec<Vec<VariableId>>,
    solid: KindSet,
    pushed: KindSet,
    /// The kinds that some rule is about on arrival, and at rest.
    arriving: KindSet,
    resting: KindSet,
    /// Whether some tile has a variable that another lacks.
    resets_on_paint: bool,
    chooses_in_loops: bool,
    /// For each move, what runs once for all of its last arguments.
    prefixes: Vec<Block>,
    /// For each kind. Empty unless steps are made plainly, or glide.
    manners: Vec<manners::Manner>,
    steps_plainly: bool,
    /// The kinds that glide, if that is allowed.
    gliding: KindSet,
    /// Whether steps are made plainly and no `meets` rule is ever fired for them.
    is_unruled: bool,
    /// Whether a step of one mover is the whole of its motion.
    steps_alone: bool,
    recalls_turns: bool,
    /// If moves that can't lead to a win within the limit are left out, whether each can win.
    can_win: Option<Vec<bool>>,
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
    arena: Arena,
    /// Empty but while a set is made: one for where no expression is worked out meanwhile, and others.
    loose: Bitset,
    spare_bitsets: Vec<Bitset>,
    queue: Vec<Cell>,
    motion: motion::Motion,
    group: group::Group,
    /// Room for the order of a motion that has no ticks.
    order: Vec<(i64, MoverId)>,
    tape: choices::Tape,
    memo: memo::Results,
    /// By local.
    verdicts: Vec<face_tests::Verdicts>,
    turns: turns::Turns,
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
    has_faulted: bool,
    /// Whether the last successor was won, and its weight.
    given: Option<(bool, u64)>,
    limit: Option<Limit>,
    meter: flow::Meter,
}

impl<'a> Backend<'a> for Run<'a> {}

impl<'w> Scalar<'w> {
    /// Whether a move may lead to a win, after so many others.
    pub fn is_in_time(&self, id: usize, moves: i64) -> bool {
        let left = self.world.limits[MOVES].unwrap_or(i64::MAX).saturating_sub(moves);
        let wins_free = self.rules.measures[MOVES].counts_when.is_some();
        self.can_win.as_ref().is_none_or(|can_win| left >= i64::from(!can_win[id]) + i64::from(!wins_free))
    }

    /// The bitset of some tiles, out of those of each.
    #[inline(always)]
    fn words_of<'a>(&'a self, each: &'a [u64], tiles: TileSet) -> impl Fn(usize) -> u64 {
        let count = self.rules.tiles.len();
        let every = u64::MAX >> (64 - count);
        let (words, stride, wanted) =
            if tiles.0 & every == every { (&self.board[..], 1, 1) } else { (each, count, tiles.0 & every) };
        move |at| {
            let (mut word, mut left) = (0, wanted);
            while left != 0 {
                (word, left) =
                    (word | words[at * stride + left.trailing_zeros() as usize], left & (left - 1));
            }
            word
        }
    }

    pub fn sites(&self) -> Vec<Fault> {
        lock(&self.sites).clone()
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
                let counter = self.layout.counters.iter().find(|counter| counter.0 == MOVES);
                let moves = counter.map_or(0, |&(_, part)| self.layout.code(key, part) as i64);
                let mut ids = (0..self.rules.moves.len()).filter(|&id| self.is_in_time(id, moves)).peekable();
                if ids.peek().is_none() {
                    continue;
                }
                run.m.state.load(self, key, &mut run.m.buffers);
                run.make_room_for_drives();
                (run.parent, run.source) = (run.m.state.mark(), source);
                run.meter.restart(self.world.board.places());
                run.spend(key.len() / 4 + 3 * run.m.state.movers.len());
                for id in ids {
                    run.scope(|run| run.bind_arguments(id, 0));
                    run.blame(&self.rules.moves[id].span);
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
            (memory.arena, memory.verdicts) =
                (self.arena.clone(), vec![Default::default(); self.rules.locals]);
            (memory.singles, memory.sets) =
                (vec![0; self.rules.locals], vec![Set::default(); self.rules.locals]);
        }
        let (world, rules, parent, m) =
            (self.world, &self.rules, memory.state.mark(), std::mem::take(memory));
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
            has_faulted: false,
            given: None,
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
    fn bind_arguments(&mut self, id: usize, next: usize) {
        let (declared, prefix) = (&self.rules.moves[id], &self.program.prefixes[id]);
        (self.is_dead, self.m.top) = (self.limit.is_some(), TOTALS + self.program.counters.len());
        self.m.vars[..TOTALS].fill(0);
        let Some(parameter) = declared.parameters.get(next) else {
            return self.try_each_way(declared, self.parent, [0; 2]);
        };
        let (arguments, is_last) = (self.items(&parameter.choices), next + 1 == declared.parameters.len());
        if is_last && !arguments.is_empty() {
            self.stmts(prefix);
        }
        let (mut cursor, mark) =
            (if self.is_dead { Set::default() } else { arguments }.cursor(), self.m.state.mark());
        let so_far = [self.get(PAID), self.get(WAITED)];
        while let Some(argument) = cursor.next(&self.m.arena) {
            self.m.singles[parameter.local] = argument;
            if is_last {
                self.try_each_way(declared, mark, so_far)
            } else {
                self.scope(|s| s.bind_arguments(id, next + 1))
            }
        }
        self.m.state.undo(self.program, self.parent);
    }

    /// The move has come as far as a mark, and has paid and waited so much.
    #[inline]
    fn try_each_way(&mut self, declared: &Move, mark: Mark, [paid, waited]: [i64; 2]) {
        while self.limit.is_none() {
            self.is_dead = false;
            self.m.vars[..TOTALS].copy_from_slice(&[paid, waited, 0, 0]);
            for (&(_, part), var) in self.program.layout.counters.iter().zip(TOTALS..) {
                self.m.vars[var] = self.program.layout.code(&self.m.state.key, part) as i64;
            }
            self.spend(4);
            self.scope(|s| s.make(declared, declared.parameters.len()));
            self.m.state.undo(self.program, mark);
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

    #[inline]
    fn worlds_turn(&mut self, turn: impl FnOnce(&mut Self)) {
        self.recall_or(turn);
    }

    fn give(&mut self, weight: i64, _: i64, won: i64) {
        if self.is_dead {
            return;
        }
        self.given = Some((won == 1, weight as u64));
        let Memory { state, vars, buffers, .. } = &mut self.m;
        let key = self.out.push_words(won == 1, &state.key, weight as u64, self.source);
        let packed = state.pack(self.program, &vars[TOTALS..], key, buffers);
        let (work, words) = (state.key.len() / 4 + 4 + state.movers.len(), self.out.words());
        self.spend(work);
        self.meter.note_successors(words);
        packed.unwrap_or_else(|ceiling| self.give_up(ceiling.into()));
    }
}
