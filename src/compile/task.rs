//! A factored task, as in SAS+ planning (Bäckström and Nebel, 1995).
//!
//! The rules in a form that can be projected: every mover has a slot, and keeps it.

use std::collections::BTreeMap;
use std::ops::Range;

use super::effects::EffectSummary;
use super::layout::{Domain, Layout, PartId, Slot, Source};
use super::{Bailout, CompileOptions, Machine, Reason, Tier, check, vector};
use crate::budget::{Budget, Ceiling, Limit};
use crate::ir::{Builder, ValueId};
use crate::rules::{KindId, KindSet};
use crate::search::Field;
use crate::world::{Cell, EDGE, Fault};

/// With more movers, a factored task takes longer to make than it can save.
const MAX_MOVERS: usize = 64;
/// Rules that were too much for the vector executor seldom give a bound.
const MAX_WORK_BESIDE_SCALAR: usize = 1 << 15;
const MAX_WORK_FOR_VARIABLES: usize = 1 << 17;
const MAX_VARIABLES: usize = 100;
/// With fewer bits in a state, all states are soon searched.
const LEAST_BITS: u32 = if cfg!(test) { 4 } else { 24 };

pub struct FactoredTask<'w> {
    pub values: Builder<'w>,
    /// For each part, its code in the state being expanded, and how many codes it has.
    pub codes: Vec<ValueId>,
    pub radices: Vec<u64>,
    pub operators: Vec<Operator>,
    pub units: Vec<Unit>,
    /// On a crowded board, the unit that stands for the one free cell.
    pub gap: Option<usize>,
    /// The parts whose codes, with this number, leave the gap's by exclusive or.
    crowd: (Vec<usize>, u32),
    /// Where the parts lie in one of the machine's states: `(part, word, shift, mask)`.
    fields: Vec<(usize, usize, u32, u64)>,
    /// For each class that the machine keeps in a layer, its first part, and its bits.
    bitboards: Vec<(usize, Vec<Bitboard>)>,
    width: usize,
}

/// One way on from a state.
#[derive(Clone, PartialEq, Eq)]
pub struct Operator {
    pub when: ValueId,
    pub won: ValueId,
    /// The code of each part afterwards.
    pub codes: Vec<ValueId>,
    /// What it adds to the first minimized measure.
    pub cost: ValueId,
    /// For each kind, at most how many times one of its movers changes cells, counting no further than 2.
    pub relocations: Vec<i64>,
    /// Likewise, how many are removed.
    pub removals: Vec<i64>,
    /// The faults that can discard the move on the way.
    pub hazards: Vec<Hazard>,
}

/// A fault happens where the move has `reached` it and its `condition` holds.
#[derive(Clone, PartialEq, Eq)]
pub struct Hazard {
    pub fault: Fault,
    pub reached: ValueId,
    pub condition: ValueId,
}

/// One mover's share of the state, or a variable or cell, which has no places.
#[derive(Clone, PartialEq, Eq)]
pub struct Unit {
    pub kind: KindId,
    /// Equal for interchangeable movers, whose units come together.
    pub class: usize,
    /// The last is its place.
    pub parts: Range<usize>,
    /// For each code of its place, the row and column of its first cell, and the cells that no other may share.
    pub places: Vec<((i64, i64), Vec<Cell>)>,
    /// Whether it never shares a cell with another that is.
    pub is_solid: bool,
    /// Whether it is the only one of a kind that pushes.
    pub is_lone_pusher: bool,
}

/// The bits of one class in one word of a layer.
struct Bitboard {
    word: usize,
    mask: u64,
    /// For each bit, the code of its place.
    codes: [u32; 64],
}

/// How to count the movers of a kind in a packed state. Each mask comes with its word.
#[derive(Clone)]
pub struct Headcount {
    bitboards: Vec<(usize, u64)>,
    /// The first cells of slots, which are 0 for a mover that is gone.
    anchors: Vec<(usize, u64)>,
}

impl Headcount {
    pub fn of(&self, state: &[u64]) -> u32 {
        let on_bitboards: u32 =
            self.bitboards.iter().map(|&(word, mask)| (state[word] & mask).count_ones()).sum();
        on_bitboards + self.anchors.iter().filter(|&&(word, mask)| state[word] & mask != 0).count() as u32
    }

    pub fn greatest(&self) -> u64 {
        self.bitboards.iter().map(|(_, mask)| u64::from(mask.count_ones())).sum::<u64>()
            + self.anchors.len() as u64
    }
}

impl<'w> Machine<'w> {
    /// Of a kind whose movers can be removed.
    pub fn headcount(&self, kind: KindId) -> Option<Headcount> {
        let layout = self.layout()?;
        let mask = |part: usize| {
            (
                layout.parts[part].word,
                ((1 << layout.parts[part].domain.bits()) - 1) << layout.parts[part].shift,
            )
        };
        Some(Headcount {
            bitboards: layout
                .layer_of(kind)
                .iter()
                .flat_map(|&layer| layout.layers[layer].plane.parts.clone())
                .map(mask)
                .collect(),
            anchors: layout
                .slots
                .iter()
                .filter(|slot| slot.model.kind == kind)
                .map(|slot| mask(slot.cells[0]))
                .collect(),
        })
    }

    /// Whether a state holds a mover on a small board, and something else to leave out.
    pub fn can_be_projected(&self) -> bool {
        let Some(layout) = self.layout() else { return false };
        let moves = |slot: &&Slot| matches!(&layout.parts[slot.cells[0]].domain, Domain::List(places) if places.len() > 1);
        let has_others = layout
            .classes
            .iter()
            .flat_map(|class| &class.records)
            .filter(|record| record[0].bits > 0)
            .count()
            > 1;
        // A task has less room than the program that was too long.
        let is_affordable = layout.slots.len() <= MAX_MOVERS && self.choice != super::TRIAL_ENDED;
        layout.clock.is_none()
            && is_affordable
            && (!layout.layers.is_empty() || (has_others && layout.slots.iter().any(|slot| moves(&slot))))
    }

    /// Whether a state is long, and is made of variables and cells that are few enough to be projected onto.
    pub fn has_projectable_variables(&self) -> Result<(), Reason> {
        let layout = self
            .layout()
            .filter(|layout| layout.clock.is_none())
            .ok_or("the state has a clock, or the simulator ran")?;
        let planes = layout.terrain.iter().chain(layout.cell_planes().map(|(_, plane)| plane));
        let (cells, variables) =
            (planes.map(|plane| plane.cells.len()).sum::<usize>(), variables(layout).len());
        check(self.choice != super::TRIAL_ENDED, super::TRIAL_ENDED)?;
        check(layout.width > 1 || layout.last_bits >= LEAST_BITS, "there are few states")?;
        check(
            (2..=MAX_VARIABLES).contains(&(cells + variables)),
            "variables and changing cells are too few or too many",
        )
    }

    pub fn task(&self, budget: &Budget) -> Result<FactoredTask<'w>, Limit> {
        self.factored(false, budget)
    }

    /// After the movers, each variable and each cell that can change is a unit too.
    pub fn task_with_variables(&self, budget: &Budget) -> Result<FactoredTask<'w>, Limit> {
        self.factored(true, budget)
    }

    fn factored(&self, has_variables: bool, budget: &Budget) -> Result<FactoredTask<'w>, Limit> {
        let (own, prepared) = self.layout().zip(self.prepared.as_ref()).ok_or(Ceiling::Extra)?;
        if prepared.drawn.movers.len().max(own.slots.len()) > MAX_MOVERS {
            return Err(Ceiling::Extra.into());
        }
        let most_work = match self.tier() {
            Tier::Vector if has_variables => MAX_WORK_FOR_VARIABLES,
            Tier::Vector => usize::MAX,
            Tier::Scalar | Tier::Simulator => MAX_WORK_BESIDE_SCALAR,
        };
        let plan = CompileOptions {
            unlayered: KindSet::ALL,
            no_clock: true,
            most_work,
            splits_planes: has_variables,
            ..CompileOptions::default()
        };
        let lowered = prepared.lay_out_and(vector::task, self.world, plan, budget);
        let (layout, _, (values, codes, operators)) = lowered.map_err(|bailout| {
            if let Bailout::Limit(limit) = bailout { limit } else { Ceiling::Extra.into() }
        })?;
        let mut radices: Vec<_> =
            layout.parts.iter().map(|part| part.domain.last_code().saturating_add(1)).collect();
        let (mut units, mut fields, summary) = (Vec::new(), Vec::new(), &prepared.summary);
        // The slots that the machine has too come in the same order in both layouts.
        let mut twins = own.slots.iter();
        for slot in &layout.slots {
            let twin = own.layer_of(slot.model.kind).is_none().then(|| twins.next()).flatten();
            let Some(unit) = self.unit(&layout, slot, summary) else { continue };
            for (at, part) in
                twin.iter().flat_map(|twin| unit.parts.clone().rev().zip((0..=twin.cells[0]).rev()))
            {
                let part = &own.parts[part];
                fields.push((at, part.word, part.shift, (1 << part.domain.bits()) - 1));
            }
            units.push(unit);
        }
        let bitboards = self.bitboards(&layout, &units).ok_or(Ceiling::Extra)?;
        let (mut gap, mut crowd) = (None, (Vec::new(), 0));
        if let Some(of_layout) = &layout.crowd {
            let member =
                units.iter().find(|unit| unit.parts.end == of_layout.parts[0] + 1).ok_or(Ceiling::Extra)?;
            let (class, parts) = (layout.classes.len(), radices.len()..radices.len() + 1);
            units.push(Unit { class, parts, is_lone_pusher: false, ..member.clone() });
            radices.push(of_layout.cells.len() as u64);
            (gap, crowd) = (Some(units.len() - 1), (of_layout.parts.clone(), of_layout.all_codes() as u32));
        }
        for (part, field) in has_variables.then(|| shared_parts(&layout, own)).into_iter().flatten() {
            fields.push((part, field.word, field.shift, field.last()));
            let (class, parts) = (layout.classes.len() + 1 + part, part..part + 1);
            units.push(Unit {
                kind: 0,
                class,
                parts,
                places: Vec::new(),
                is_solid: false,
                is_lone_pusher: false,
            });
        }
        Ok(FactoredTask {
            values,
            codes,
            radices,
            operators,
            units,
            gap,
            crowd,
            fields,
            bitboards,
            width: self.width(),
        })
    }

    /// The place of the one mover that pushes others on a small board, if some move is free. Where walking
    /// costs, a bound cuts most walks short, and that saves more than joining them does.
    pub fn walker(&self) -> Result<Field, Reason> {
        let (place, _) = self.pusher()?;
        check(self.weights().0 >> self.first_measure_shift() == 0, "no move is free").map(|()| place)
    }

    fn unit(&self, layout: &Layout, slot: &Slot, summary: &EffectSummary) -> Option<Unit> {
        let (kind, anchor, board) = (slot.model.kind, slot.cells[0], &self.world.board);
        let (shape, Domain::List(places)) = (slot.shape.as_ref()?, &layout.parts[anchor].domain) else {
            return None;
        };
        let record_in = |(class, each): (usize, &super::layout::Class)| {
            let record = each
                .records
                .iter()
                .find(|record| record.iter().any(|chunk| chunk.parts.contains(&anchor)))?;
            Some((class, record[0].parts.start..anchor + 1))
        };
        let (class, parts) =
            layout.classes.iter().enumerate().find_map(record_in).filter(|_| !summary.spawned.has(kind))?;
        let is_solid = layout.exclusive && !self.world.rules.kinds[kind].ghost;
        let body = |anchor| {
            shape
                .iter()
                .map(|&part| board.shift(anchor, part))
                .filter(|&cell| is_solid && cell != EDGE)
                .collect()
        };
        let is_lone = layout.slots.iter().filter(|other| other.model.kind == kind).count() == 1;
        let places = places.iter().map(|&anchor| (board.row_col(anchor), body(anchor))).collect();
        Some(Unit {
            kind,
            class,
            parts,
            places,
            is_solid,
            is_lone_pusher: is_lone && summary.pushers.has(kind),
        })
    }

    fn bitboards(&self, layout: &Layout, units: &[Unit]) -> Option<Vec<(usize, Vec<Bitboard>)>> {
        let (own, mut classes) = (self.layout()?, BTreeMap::<_, Vec<Bitboard>>::new());
        for layer in &own.layers {
            for (part, cells) in own.parts_of(&layer.plane) {
                for (bit, &cell) in (part.shift..).zip(cells) {
                    let mut firsts = units
                        .iter()
                        .filter(|unit| unit.kind == layer.model.kind)
                        .map(|unit| unit.parts.start);
                    let (first, code) =
                        firsts.find_map(|first| Some((first, layout.parts[first].domain.encode(cell)?)))?;
                    let boards = classes.entry(first).or_default();
                    if boards.last().is_none_or(|board| board.word != part.word) {
                        boards.push(Bitboard { word: part.word, mask: 0, codes: [0; 64] });
                    }
                    let board = boards.last_mut()?;
                    (board.mask, board.codes[bit as usize]) = (board.mask | 1 << bit, code as u32);
                }
            }
        }
        Some(classes.into_iter().collect())
    }
}

/// The parts of the global variables and of the counters.
fn variables(layout: &Layout) -> Vec<PartId> {
    let part = |source: &Source| if let &Source::StateVariable(part) = source { Some(part) } else { None };
    layout.globals.iter().filter_map(part).chain(layout.counters.iter().map(|counter| counter.1)).collect()
}

/// The variables and cells of a layout whose planes are split, each with where another keeps the same code.
fn shared_parts(split: &Layout, other: &Layout) -> Vec<(PartId, Field)> {
    let mut parts = Vec::from_iter(
        variables(split).into_iter().zip(variables(other).into_iter().map(|part| other.field(part))),
    );
    let planes = [(&split.terrain, &other.terrain)]
        .into_iter()
        .chain(split.cell_variables.iter().zip(&other.cell_variables));
    for (plane, twin) in planes.filter_map(|(plane, twin)| plane.as_ref().zip(twin.as_ref())) {
        let cells = plane.parts.clone().zip(&plane.cells).filter(|_| plane.domain == twin.domain);
        parts.extend(cells.filter_map(|(part, &cell)| Some((part, other.field_of_cell(twin, cell)?))));
    }
    parts
}

impl FactoredTask<'_> {
    /// Reads the codes of the units' parts out of some of the machine's states. With `n` states,
    /// the code of a part in a state is at `part * n + state`.
    #[inline(always)]
    pub fn read(&self, states: &[u64], codes: &mut Vec<u32>) {
        let count = states.len() / self.width;
        codes.clear();
        codes.resize(self.radices.len() * count, 0);
        let codes = &mut codes[..];
        for &(part, word, shift, mask) in &self.fields {
            let column = codes[part * count..][..count].iter_mut();
            match self.width {
                1 => column.zip(states).for_each(|(code, state)| *code = (state >> shift & mask) as u32),
                width => column
                    .zip(states.chunks_exact(width))
                    .for_each(|(code, state)| *code = (state[word] >> shift & mask) as u32),
            }
        }
        for (first, boards) in &self.bitboards {
            for (at, state) in states.chunks_exact(self.width).enumerate() {
                let mut next = first * count + at;
                for board in boards {
                    let mut bits = state[board.word] & board.mask;
                    while bits != 0 {
                        codes[next] = board.codes[bits.trailing_zeros() as usize % 64];
                        (next, bits) = (next + count, bits & (bits - 1));
                    }
                }
            }
        }
        if self.gap.is_some() {
            let (others, gaps) = codes.split_at_mut((self.radices.len() - 1) * count);
            gaps.fill(self.crowd.1);
            for part in &self.crowd.0 {
                gaps.iter_mut().zip(&others[part * count..]).for_each(|(gap, code)| *gap ^= code);
            }
        }
    }
}
