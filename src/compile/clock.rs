//! The clock: what evolves regardless of the player is played through once, and a state keeps only the time.

#![deny(clippy::wildcard_enum_match_arm)]

use std::collections::hash_map::Entry;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Reason;
use super::effects::EffectSummary;
use super::spread::Spread;
use crate::budget::{Budget, Limit};
use crate::rules::{Expr, ExprKind, KindSet, Owner, Reads, Rules, Stmt, StmtKind, Unary};
use crate::sim::Sim;
use crate::world::{Cell, Mover, Position, World};

/// The most times, multiplied by the board's places, that a clock may have.
const MAX_PLACE_TIMES: usize = 1 << 23;
const MAX_TIMES: usize = 1 << 13;

const ENDLESS: Reason = "the world takes too long to repeat, or faults";

pub struct Clock {
    /// The statements of `after move` that one tick stands for.
    pub stmts: Range<usize>,
    pub kinds: KindSet,
    /// For each variable, whether it is a global that the clock keeps.
    pub globals: Vec<bool>,
    /// Empty if the world spreads.
    pub frames: Vec<Frame>,
    pub spread: Option<Spread>,
    /// The time that follows the last.
    pub restart: usize,
    /// By time and then place, the face there. Empty if the clock doesn't paint.
    pub faces: Arc<Vec<u8>>,
    /// By time and then place, a bit for each of `kinds` that is there.
    pub cover: Arc<Vec<u8>>,
    times: FxHashMap<Frame, usize>,
    /// Each distinct mover, apart from its cell.
    sorts: Vec<Mover>,
}

/// The clock's part of a position.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Frame {
    pub globals: Vec<i64>,
    /// Each mover's cell and sort, in order.
    movers: Arc<[(u32, u32)]>,
    faces: Arc<[u8]>,
}

impl Clock {
    pub fn find(world: &World, drawn: &Position, budget: &Budget) -> Result<Result<Self, Reason>, Limit> {
        let rules = &*world.rules;
        let Some(stmts) = independent_run(rules) else {
            return Ok(Err("nothing evolves regardless of the player"));
        };
        let block = &rules.after_move[stmts.clone()];
        let summary = EffectSummary::of_stmts(rules, block);
        let (kinds, paints) = (summary.changed(), !summary.repainted.is_empty());
        let plain = kinds
            .ids(rules.kinds.len())
            .all(|kind| rules.kinds[kind].ghost && *rules.kinds[kind].size.end() == 1);
        let fits = kinds.ids(rules.kinds.len()).count() <= 8 && rules.faces.len() <= 256;
        if !plain || !fits || (kinds.is_empty() && !paints) {
            return Ok(Err("what evolves is not just tiles and plain ghosts"));
        }
        let globals = rules
            .variables
            .iter()
            .zip(&summary.written)
            .map(|(each, &set)| set && each.owner == Owner::Global)
            .collect();
        let (frames, faces, cover, times, sorts) = Default::default();
        let mut clock =
            Self { stmts, kinds, globals, frames, spread: None, restart: 0, faces, cover, times, sorts };
        if let Some(spread) = Spread::find(world, block, budget)? {
            return Ok(Ok(Self { restart: spread.times() - 1, spread: Some(spread), ..clock }));
        }
        clock.learn_sorts(world, drawn);
        let mut frame = clock.frame(world, drawn, paints).expect("every sort has been learnt");
        let (sim, mut position, mut fates) = (Sim::new(world, budget), drawn.clone(), FxHashMap::default());
        let one_by_one = goes_one_by_one(block, kinds)
            && !paints
            && !clock.globals.contains(&true)
            && summary.spawned.is_empty();
        while clock.frames.len() < MAX_TIMES.min(MAX_PLACE_TIMES / world.board.places()) {
            if let Some(&time) = clock.times.get(&frame) {
                return Ok(Ok(Self { restart: time, ..clock }));
            }
            clock.add(world, frame.clone());
            if !one_by_one {
                let Some((next, after)) = clock.tick(sim, position, block, paints)? else { break };
                (position, frame) = (next, after);
                continue;
            }
            let mut movers = Vec::with_capacity(frame.movers.len());
            for &mover in frame.movers.iter() {
                let fate = match fates.entry(mover) {
                    Entry::Occupied(known) => *known.get(),
                    Entry::Vacant(unknown) => {
                        let alone = Position {
                            movers: vec![clock.mover(mover)],
                            globals: drawn.globals.clone(),
                            ..Position::default()
                        };
                        let Some((_, after)) = clock.tick(sim, alone, block, false)? else {
                            return Ok(Err(ENDLESS));
                        };
                        *unknown.insert(after.movers.first().copied())
                    }
                };
                movers.extend(fate);
            }
            movers.sort_unstable_by_key(|&(cell, sort)| u64::from(cell) << 32 | u64::from(sort));
            frame.movers = movers.into();
            budget.check()?;
        }
        Ok(Err(ENDLESS))
    }

    /// What comes after a position, unless the statements don't reach their end.
    fn tick(
        &mut self,
        sim: Sim,
        position: Position,
        block: &[Stmt],
        paints: bool,
    ) -> Result<Option<(Position, Frame)>, Limit> {
        let Some(mut next) = sim.run(position, block)? else { return Ok(None) };
        next.movers.retain(Mover::is_present);
        self.learn_sorts(sim.world, &next);
        let frame = self.frame(sim.world, &next, paints).expect("every sort has been learnt");
        Ok(Some((next, frame)))
    }

    fn mover(&self, (cell, sort): (u32, u32)) -> Mover {
        Mover { cells: [cell.into()][..].into(), ..self.sorts[sort as usize].clone() }
    }

    fn sort_of(&self, world: &World, mover: &Mover) -> Option<usize> {
        self.sorts.iter().position(|sort| {
            sort.kind == mover.kind && world.state_fields(sort).eq(world.state_fields(mover))
        })
    }

    fn learn_sorts(&mut self, world: &World, position: &Position) {
        for (_, mover) in position.present() {
            if self.kinds.has(mover.kind) && self.sort_of(world, mover).is_none() {
                self.sorts.push(mover.clone());
            }
        }
    }

    fn frame(&self, world: &World, position: &Position, paints: bool) -> Option<Frame> {
        let own = position.present().filter(|(_, mover)| self.kinds.has(mover.kind));
        let movers = own.map(|(_, mover)| Some((mover.cells[0] as u32, self.sort_of(world, mover)? as u32)));
        let mut movers = movers.collect::<Option<Vec<_>>>()?;
        movers.sort_unstable();
        let places = if paints { world.board.places() } else { 0 };
        let mut faces: Vec<_> = (0..places).map(|place| world.board.face(place as Cell) as u8).collect();
        position
            .painted
            .iter()
            .filter(|_| paints)
            .for_each(|(&cell, &face)| faces[cell as usize] = face as u8);
        let globals = position
            .globals
            .iter()
            .zip(&self.globals)
            .map(|(&value, &kept)| if kept { value } else { 0 })
            .collect();
        Some(Frame { globals, movers: movers.into(), faces: faces.into() })
    }

    fn add(&mut self, world: &World, frame: Frame) {
        Arc::make_mut(&mut self.faces).extend(frame.faces.iter());
        let start = self.cover.len();
        Arc::make_mut(&mut self.cover)
            .resize(if self.kinds.is_empty() { 0 } else { start + world.board.places() }, 0);
        let bits: Vec<_> = self.sorts.iter().map(|sort| self.bits(KindSet::only(sort.kind))).collect();
        let cover = Arc::make_mut(&mut self.cover);
        for &(cell, sort) in frame.movers.iter() {
            cover[start + cell as usize] |= bits[sort as usize];
        }
        self.times.insert(frame.clone(), self.frames.len());
        self.frames.push(frame);
    }

    /// The bits of `cover` that stand for some kinds.
    pub fn bits(&self, kinds: KindSet) -> u8 {
        self.kinds
            .ids(64)
            .take(8)
            .enumerate()
            .filter(|&(_, kind)| kinds.has(kind))
            .map(|(bit, _)| 1 << bit)
            .sum()
    }

    /// How many different times there are.
    pub fn times(&self) -> usize {
        self.spread.as_ref().map_or(self.frames.len(), Spread::times)
    }

    pub fn time_of(&self, world: &World, position: &Position) -> Option<usize> {
        if let Some(spread) = &self.spread {
            return spread.time_of(position);
        }
        self.times.get(&self.frame(world, position, !self.faces.is_empty())?).copied()
    }

    /// Adds the clock's part to a position.
    pub fn restore(&self, world: &World, time: usize, position: &mut Position) {
        if let Some(spread) = &self.spread {
            return spread.restore(time, position);
        }
        let frame = &self.frames[time];
        for (id, _) in self.globals.iter().enumerate().filter(|&(_, &kept)| kept) {
            position.globals[id] = frame.globals[id];
        }
        position.movers.extend(frame.movers.iter().map(|&mover| self.mover(mover)));
        let faces = (0..).zip(frame.faces.iter().map(|&face| u32::from(face)));
        position.painted.extend(faces.filter(|&(cell, face)| face != world.board.face(cell)));
    }
}

/// The statements of `after move` that touch nothing that anything else changes, if they stand together.
fn independent_run(rules: &Rules) -> Option<Range<usize>> {
    let mut chosen: Vec<_> =
        (0..rules.after_move.len()).filter(|&at| is_self_contained(&rules.after_move[at])).collect();
    while !chosen.is_empty() {
        let others =
            EffectSummary::of(rules, &chosen.iter().map(|&at| &rules.after_move[at]).collect::<Vec<_>>());
        let before = chosen.len();
        chosen.retain(|&at| !depends_on(rules, &rules.after_move[at], &others));
        if chosen.len() == before {
            return Some(chosen[0]..chosen[before - 1] + 1).filter(|run| run.len() == before);
        }
    }
    None
}

/// Whether statements take each mover of the clock's `own` kinds by itself and look at no other. What becomes of a
/// mover on a cell is then worked out only once.
fn goes_one_by_one(block: &[Stmt], own: KindSet) -> bool {
    block.iter().all(|outer| {
        let StmtKind::For(_, Expr { kind: ExprKind::Kinds(kinds), .. }, body) = &outer.kind else {
            return false;
        };
        let mut is_alone = *kinds & own == *kinds;
        let mut note = |part: &Expr| {
            is_alone &=
                part.ty.kinds().is_empty() || matches!(part.kind, ExprKind::Local(_) | ExprKind::List(_));
        };
        body.iter().for_each(|stmt| stmt.walk(&mut |inner| inner.each_expr(|expr| expr.walk(&mut note))));
        is_alone
    })
}

/// Whether a statement only edits, and sees no local from outside itself.
fn is_self_contained(outer: &Stmt) -> bool {
    use StmtKind::*;
    let (mut bound, mut used, mut edits) = (Vec::new(), Vec::new(), !matches!(outer.kind, Let(..)));
    outer.walk(&mut |stmt| {
        match stmt.kind {
            Let(local, _) | For(local, ..) | ForBy { local, .. } => bound.push(local),
            Assign(..) | If(..) | Repeat(..) | Settle(_) => {}
            Put(..) | Remove(_) | Spawn { .. } | Paint { .. } | Turn(..) => {}
            RepeatAny(_) | Choose(..) | May(_) | Motion(_) | AtOnce(..) | Stop | Pass | Push(_) => {
                edits = false
            }
            Fail | Win | Lose | Wait | Pay(_) | Say(_) => edits = false,
        }
        stmt.each_expr(|expr| {
            expr.walk(&mut |part| {
                bound.extend(part.binds());
                edits &= !matches!(part.kind, ExprKind::Unary(Unary::Moved, _));
                if let Reads::Local(local) = part.reads() {
                    used.push(local);
                }
            });
        });
    });
    edits && used.iter().all(|local| bound.contains(local))
}

fn depends_on(rules: &Rules, outer: &Stmt, others: &EffectSummary) -> bool {
    let own = EffectSummary::of_stmts(rules, [outer]);
    let of_cells = |id: usize| matches!(rules.variables[id].owner, Owner::Cells(_));
    let variables = || 0..rules.variables.len();
    let mut depends = !(own.changed() & (others.changed() | others.watched)).is_empty()
        || variables().any(|id| own.written[id] && (others.written[id] || of_cells(id)))
        || (!own.repainted.is_empty() && (!others.repainted.is_empty() || variables().any(of_cells)));
    let mut note = |part: &Expr| {
        depends |= !(part.ty.kinds() & others.changed()).is_empty();
        depends |= match part.reads() {
            Reads::Variable(id) => others.written[id] || of_cells(id),
            Reads::Faces => !others.repainted.is_empty(),
            Reads::Operands | Reads::Local(_) | Reads::Movers => false,
            Reads::Heading | Reads::Measure(_) | Reads::Everything => true,
        };
    };
    outer.walk(&mut |stmt| stmt.each_expr(|expr| expr.walk(&mut note)));
    depends
}
