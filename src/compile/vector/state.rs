//! Unpacking the state being expanded, packing its successors, and planes.

use rustc_hash::FxHashMap;

use super::movers::Cells;
use super::{PartialEvaluator, Single};
use crate::compile::semantics::*;

use crate::compile::layout::{Chunk, Class, Domain, Plane};
use crate::ir::{FALSE, Node, Op, Range, TRUE, ValueId};
use crate::rules::VariableId;

/// The state being expanded, and what has been worked out about its movers and cells.
#[derive(Default)]
pub struct StateAccess {
    /// Its words, and each part's code.
    pub words: Vec<ValueId>,
    pub codes: Vec<ValueId>,
    /// For each slot, whether it has moved; for each layer, the first part of a plane of those that have.
    pub slot_moved: Vec<Var>,
    pub layer_moved: Vec<Option<Var>>,
    /// For each slot of a kind that is spawned in numbers, a number that rises with each mover that the move spawns.
    pub births: Vec<Option<Var>>,
    /// Whether it holds a lone mover on an empty board.
    pub probing: bool,
    /// Each slot as a value.
    pub slot_ones: Vec<Single>,
    pub slot_cells: FxHashMap<(usize, ValueId), Cells>,
    pub slot_masks: FxHashMap<(usize, ValueId), ValueId>,
    /// The last occupancy mask made, and the cells kept for the slots in it.
    pub occupancy: (Vec<(usize, ValueId)>, ValueId),
    /// The face, as drawn, of a cell that a shift gave.
    pub faces: FxHashMap<ValueId, ValueId>,
    /// The shifts that are tables, by cell and direction. A step asks for each several times.
    pub shifts: FxHashMap<(ValueId, ValueId), ValueId>,
}

impl PartialEvaluator<'_, '_> {
    pub fn unpack(&mut self) {
        let layout = self.cx.layout;
        for word in 0..layout.width {
            let (input, last) = (self.b.input(word), Range::new(0, ((1_u64 << layout.last_bits) - 1) as i64));
            self.state.words.push(if word + 1 < layout.width { input } else { self.b.narrow(input, last) });
        }
        for part in &layout.parts {
            // Tests of single bits of one word are merged, and a projection could then not keep one of them.
            let field = match part.domain.bits() {
                1 if self.cx.plan.splits_planes => self.b.input(layout.width + self.state.codes.len()),
                bits => self.b.field(self.state.words[part.word], part.shift, bits),
            };
            let code = self.b.narrow(field, Range::new(0, part.domain.last_code() as i64));
            let value = self.value_of(&part.domain, code);
            self.state.codes.push(code);
            self.declare(value, Some(part.domain.clone()));
        }
        for (id, domain) in &layout.scratch {
            let initial = self.b.constant(self.cx.world.variables[*id].initial);
            self.declare(initial, Some(domain.clone()));
        }
    }

    /// Takes the present parts for the state being expanded. No class may have several records.
    pub fn rebase(&mut self) {
        self.state.words = self.pack();
        for (id, value) in self.parts().into_iter().enumerate() {
            if value != self.emit.vars[id].default {
                self.state.codes[id] = self.code_of(&self.cx.layout.parts[id].domain, value);
                self.emit.vars[id].default = value;
            }
        }
    }

    fn value_of(&mut self, domain: &Domain, code: ValueId) -> ValueId {
        match domain {
            Domain::Range(range) => self.b.with(Op::Add, code, range.lo),
            Domain::List(_) => self.b.map(code, &|code| domain.decode(code as u64)),
        }
    }

    pub fn code_of(&mut self, domain: &Domain, value: ValueId) -> ValueId {
        match domain {
            Domain::Range(range) => {
                let value = self.b.narrow(value, *range);
                self.b.with(Op::Sub, value, range.lo)
            }
            Domain::List(values) => self.b.index_in(values, value),
        }
    }

    /// The present value of each part.
    pub fn parts(&self) -> Vec<ValueId> {
        (0..self.state.codes.len()).map(|part| self.get(part)).collect()
    }

    /// The temporary that holds a scratch variable. Those follow the parts.
    pub fn scratch(&self, id: VariableId) -> Option<Var> {
        let layout = self.cx.layout;
        Some(layout.parts.len() + layout.scratch.iter().position(|each| each.0 == id)?)
    }

    /// The present value of each part, then of each scratch variable.
    pub fn variables(&self) -> Vec<ValueId> {
        (0..self.cx.layout.parts.len() + self.cx.layout.scratch.len()).map(|var| self.get(var)).collect()
    }

    /// The same in the state being expanded.
    pub fn original_variables(&self) -> Vec<ValueId> {
        self.emit.vars[..self.cx.layout.parts.len() + self.cx.layout.scratch.len()]
            .iter()
            .map(|info| info.default)
            .collect()
    }

    fn chunk_code(&mut self, chunk: &Chunk, values: &[ValueId]) -> ValueId {
        if chunk.parts.len() > 1
            && chunk.parts.clone().all(|part| values[part] == self.emit.vars[part].default)
        {
            return self.b.field(self.state.words[chunk.word], chunk.shift, chunk.bits);
        }
        chunk.parts.clone().fold(FALSE, |joined, id| {
            let part = &self.cx.layout.parts[id];
            let code = if values[id] == self.emit.vars[id].default {
                self.state.codes[id]
            } else {
                self.code_of(&part.domain, values[id])
            };
            let shifted = self.b.with(Op::Shl, code, (part.shift - chunk.shift).into());
            self.b.binary(Op::Or, joined, shifted)
        })
    }

    /// The codes of a class's records, in order. Those that are unchanged are in order already.
    fn sorted(&mut self, class: &Class, values: &[ValueId]) -> Vec<Vec<ValueId>> {
        let original =
            |record: &&Vec<Chunk>| parts_of(record).all(|part| values[part] == self.emit.vars[part].default);
        let (kept, changed): (Vec<_>, Vec<_>) = class.records.iter().partition(original);
        let mut codes = |record: &&Vec<Chunk>| {
            record.iter().map(|chunk| self.chunk_code(chunk, values)).collect::<Vec<_>>()
        };
        let mut records: Vec<_> = kept.iter().chain(&changed).map(&mut codes).collect();
        self.sort(&mut records, kept.len());
        records
    }

    /// Sorts lists of values, of which so many at the front are in order.
    pub fn sort(&mut self, records: &mut [Vec<ValueId>], in_order: usize) {
        let count = records.len();
        if count - in_order <= 4 {
            (in_order..count)
                .flat_map(|newest| (0..newest).rev())
                .for_each(|at| self.exchange(records, at, at + 1));
            return;
        }
        // Batcher's odd-even merge sort.
        for run in std::iter::successors(Some(1), |run| Some(run * 2)).take_while(|&run| run < count) {
            for gap in std::iter::successors(Some(run), |gap| Some(gap / 2)).take_while(|&gap| gap > 0) {
                let pairs = (gap % run..count - gap)
                    .step_by(2 * gap)
                    .flat_map(|start| start..(start + gap).min(count - gap));
                pairs
                    .filter(|at| at / (2 * run) == (at + gap) / (2 * run))
                    .for_each(|at| self.exchange(records, at, at + gap));
            }
        }
    }

    fn exchange(&mut self, records: &mut [Vec<ValueId>], low: usize, high: usize) {
        let (a, b) = (records[low].clone(), records[high].clone());
        if let ([a], [b]) = (&a[..], &b[..]) {
            (records[low][0], records[high][0]) =
                (self.b.binary(Op::Min, *a, *b), self.b.binary(Op::Max, *a, *b));
            return;
        }
        let swap = self.b.precedes(&b, &a);
        for at in 0..a.len() {
            (records[low][at], records[high][at]) =
                (self.b.select(swap, b[at], a[at]), self.b.select(swap, a[at], b[at]));
        }
    }

    pub fn pack(&mut self) -> Vec<ValueId> {
        let (layout, values) = (self.cx.layout, self.parts());
        let mut kept = vec![0_u64; layout.width];
        let mut pieces = vec![Vec::new(); layout.width];
        for class in &layout.classes {
            if class
                .records
                .iter()
                .flat_map(|record| parts_of(record))
                .all(|part| values[part] == self.emit.vars[part].default)
            {
                class.records.iter().flatten().for_each(|chunk| kept[chunk.word] |= chunk.mask());
                continue;
            }
            for (chunk, code) in class.records.iter().flatten().zip(self.sorted(class, &values).concat()) {
                pieces[chunk.word].push(self.b.with(Op::Shl, code, chunk.shift.into()));
            }
        }
        let mut join = |word: usize| {
            let rest = self.b.blend(self.state.words[word], kept[word] as i64, 0);
            pieces[word].iter().fold(rest, |joined, &piece| self.b.binary(Op::Or, joined, piece))
        };
        (0..layout.width).map(&mut join).collect()
    }

    /// Whether the [`variables`](Self::variables) make the same position as they did.
    pub fn is_as(&mut self, before: &[ValueId]) -> ValueId {
        let (facts, mut same) = (self.b.facts(), TRUE);
        for (var, &old) in before.iter().enumerate().skip(self.cx.layout.parts.len()) {
            let equal = self.b.eq(self.get(var), self.b.resolve(old));
            same = self.b.and(same, equal);
        }
        for class in &self.cx.layout.classes {
            let differs = |record: &&Vec<Chunk>| {
                parts_of(record).any(|part| self.get(part) != self.b.resolve(before[part]))
            };
            let pairs: Vec<_> = match class.records.iter().filter(differs).collect::<Vec<_>>()[..] {
                [] => continue,
                [record] => parts_of(record).map(|part| self.comparable(part, before[part])).collect(),
                _ => {
                    let now = self.sorted(class, &self.parts()).concat();
                    now.into_iter().zip(self.sorted(class, before).concat()).collect()
                }
            };
            for (new, old) in pairs {
                let equal = self.b.eq(self.b.resolve(new), self.b.resolve(old));
                let equal = self.b.resolve(equal);
                same = self.b.and(same, equal);
                // Later parts matter only where this one is the same, which often settles them.
                self.b.assume(equal, true);
            }
        }
        self.b.forget(facts);
        same
    }

    /// A part's value and an earlier one. Where that would take a look-up of its own, their codes instead.
    fn comparable(&mut self, part: usize, before: ValueId) -> (ValueId, ValueId) {
        let (now, domain) = (self.get(part), &self.cx.layout.parts[part].domain);
        let looked_up = match self.b.node(now) {
            Node::Table(_, root) => root != self.state.codes[part],
            _ => false,
        };
        if looked_up && before == self.emit.vars[part].default && matches!(domain, Domain::List(_)) {
            return (self.code_of(domain, now), self.state.codes[part]);
        }
        (now, before)
    }

    /// For a cell that is not constant: which part of a plane holds it, and at which bit. Bit 63 if none does.
    fn locate(&mut self, plane: &Plane, cell: ValueId) -> (ValueId, ValueId) {
        if self.b.is_foldable(cell) || self.b.range(cell).span() < 1 << 16 {
            let part = self.b.map(cell, &|cell| plane.locate(cell).map_or(0, |(part, _)| part as i64));
            return (
                part,
                self.b.map(cell, &|cell| plane.locate(cell).map_or(63, |(_, shift)| shift.into())),
            );
        }
        let (index, inside) = (self.b.index_in(&plane.cells, cell), self.b.is_in(&plane.cells, cell));
        let place = |index: i64| plane.locate(plane.cells[index as usize]).unwrap_or_default();
        let (shift, outside) = (self.b.map(index, &|index| place(index).1.into()), self.b.constant(63));
        (self.b.map(index, &|index| place(index).0 as i64), self.b.select(inside, shift, outside))
    }

    /// A cell's code in a plane whose parts start at a variable; 0 for a cell outside it.
    pub fn plane_code(&mut self, plane: &Plane, first: Var, cell: ValueId) -> ValueId {
        if let Some(cell) = self.b.as_constant(cell) {
            return plane
                .locate(cell)
                .map_or(FALSE, |(part, shift)| self.b.field(self.get(first + part), shift, plane.bits()));
        }
        if plane.cells_a_part == 1 {
            return (first..).zip(&plane.cells).fold(FALSE, |others, (part, &own)| {
                let is_it = self.b.is(cell, own);
                self.b.select(is_it, self.get(part), others)
            });
        }
        let (part, shift) = self.locate(plane, cell);
        let words: Vec<_> = (0..plane.parts.len()).map(|part| self.get(first + part)).collect();
        let word = self.b.pick(part, &words);
        if plane.bits() == 1 {
            return self.b.binary(Op::Bit, word, shift);
        }
        let shifted = self.b.binary(Op::Shr, word, shift);
        self.b.field(shifted, 0, plane.bits())
    }

    /// Flips some bits of a cell's code, if the cell is in the plane.
    pub fn plane_flip(&mut self, plane: &Plane, first: Var, cell: ValueId, bits: ValueId) {
        let (part, shift) = self.locate(plane, cell);
        let unit = self.b.map(shift, &|shift| (1 << shift) & i64::MAX);
        for at in 0..plane.parts.len() {
            let (here, word) = (self.b.is(part, at as i64), self.get(first + at));
            let flipped = match (self.b.as_constant(unit), self.b.as_constant(bits)) {
                _ if here == FALSE => continue,
                (Some(unit), Some(bits)) => self.b.blend(word, -1, unit * bits),
                _ => {
                    let flips = if plane.bits() == 1 {
                        self.b.select(bits, unit, FALSE)
                    } else {
                        self.b.binary(Op::Mul, unit, bits)
                    };
                    self.b.binary(Op::Xor, word, flips)
                }
            };
            self.set_when(first + at, here, flipped);
        }
    }

    pub fn plane_read(&mut self, plane: &Plane, cell: ValueId) -> ValueId {
        let code = self.plane_code(plane, plane.parts.start, cell);
        let code = self.b.narrow(code, Range::new(0, plane.domain.last_code() as i64));
        self.value_of(&plane.domain, code)
    }

    pub fn plane_write(&mut self, plane: &Plane, cell: ValueId, when: ValueId, value: ValueId) {
        let (first, new) = (plane.parts.start, self.code_of(&plane.domain, value));
        // A projection can follow a choice between cells, and not arithmetic on their bits.
        if plane.cells_a_part == 1 {
            for (part, &own) in (first..).zip(&plane.cells) {
                let is_it = self.b.is(cell, own);
                let here = self.b.and(when, is_it);
                self.set_when(part, here, new);
            }
            return;
        }
        if let (Some(cell), Some(new)) = (self.b.as_constant(cell), self.b.as_constant(new)) {
            if let Some((part, shift)) = plane.locate(cell) {
                let written =
                    self.b.blend(self.get(first + part), !(((1 << plane.bits()) - 1) << shift), new << shift);
                self.set_when(first + part, when, written);
            }
            return;
        }
        let old = self.plane_code(plane, first, cell);
        let toggles = plane.bits() == 1 && self.b.not(old) == new;
        let difference = if toggles { TRUE } else { self.b.binary(Op::Xor, old, new) };
        let difference = self.b.select(when, difference, FALSE);
        self.plane_flip(plane, first, cell, difference);
    }
}

fn parts_of(record: &[Chunk]) -> impl Iterator<Item = usize> {
    record.iter().flat_map(|chunk| chunk.parts.clone())
}
