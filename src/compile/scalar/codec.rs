//! Between packed states and arrays. Loading a state touches only the cells in which it differs from the last, and a
//! successor is its parent's key with the changed kinds packed again.

use smallvec::SmallVec;

use super::Scalar;
use super::state::{Change, State};
use crate::compile::layout::{Chunk, Layout, Plane, Slot, Source, StateVariable, WORD_BITS};
use crate::rules::{FaceId, KindId};
use crate::world::{Cell, EDGE, MoverId, World};

pub struct Codec {
    /// For each place, its first bit in a key. It is past the key's end for a place that the plane lacks.
    pub terrain: Vec<u32>,
    pub cell_variables: Vec<Vec<u32>>,
    pub classes: Vec<Class>,
}

/// Interchangeable movers.
pub struct Class {
    pub kind: KindId,
    form: Form,
}

enum Form {
    /// The layout's class, and its first slot.
    Slots(usize, usize),
    /// The layout's layer, and each place's bit.
    Bitboard(usize, Vec<u32>),
}

/// Working memory.
#[derive(Default)]
pub struct Buffers {
    found: Vec<(Cell, u32, usize)>,
    records: Vec<u64>,
    order: Vec<usize>,
}

impl Codec {
    pub fn new(world: &World, layout: &Layout) -> Self {
        let addresses = |plane: Option<&Plane>| {
            let mut addresses = vec![u32::MAX; plane.map_or(0, |_| world.board.places())];
            for (plane, (part, cells)) in
                plane.iter().flat_map(|&plane| parts_of(layout, plane).map(move |each| (plane, each)))
            {
                let first = 64 * part.word as u32 + part.shift;
                cells
                    .iter()
                    .zip(0..)
                    .for_each(|(&cell, at)| addresses[cell as usize] = first + at * plane.bits());
            }
            addresses
        };
        let mut classes = Vec::new();
        for (id, class) in layout.classes.iter().enumerate() {
            let is_in = |slot: &Slot| {
                class.records.iter().take(1).flatten().any(|chunk| chunk.parts.contains(&slot.cells[0]))
            };
            let slot = layout.slots.iter().position(is_in);
            classes.extend(
                slot.map(|slot| Class { kind: layout.slots[slot].model.kind, form: Form::Slots(id, slot) }),
            );
        }
        for (id, layer) in layout.layers.iter().enumerate() {
            classes.push(Class {
                kind: layer.model.kind,
                form: Form::Bitboard(id, addresses(Some(&layer.plane))),
            });
        }
        let cell_variables = layout.cell_variables.iter().map(|plane| addresses(plane.as_ref())).collect();
        Self { terrain: addresses(layout.terrain.as_ref()), cell_variables, classes }
    }
}

/// Each part of a plane, with its cells.
fn parts_of<'a>(
    layout: &'a Layout,
    plane: &'a Plane,
) -> impl Iterator<Item = (&'a StateVariable, &'a [Cell])> {
    layout.parts[plane.parts.clone()].iter().zip(plane.cells.chunks((WORD_BITS / plane.bits()) as usize))
}

#[inline]
fn write(key: &mut [u64], word: usize, shift: u32, bits: u32, code: u64) {
    key[word] = key[word] & !(((1 << bits) - 1) << shift) | code << shift;
}

impl State {
    pub fn load(&mut self, program: &Scalar, key: &[u64], buffers: &mut Buffers) {
        let layout = &program.layout;
        if let Some(plane) = &layout.terrain {
            self.load_plane(program, plane, key, |cell, face| Change::Face(cell, face as FaceId));
        }
        for (id, plane) in layout.cell_planes() {
            self.load_plane(program, plane, key, |cell, value| Change::OfCell(cell, id, value));
        }
        self.key.copy_from_slice(key);
        for (global, source) in self.globals.iter_mut().zip(&layout.globals) {
            *global = layout.value(key, *source);
        }
        self.load_movers(program, key, &mut buffers.found);
        self.changed_kinds = Default::default();
    }

    fn load_plane(
        &mut self,
        program: &Scalar,
        plane: &Plane,
        key: &[u64],
        change: impl Fn(Cell, i64) -> Change,
    ) {
        let (bits, mask) = (plane.bits(), (1 << plane.bits()) - 1);
        for (part, cells) in parts_of(&program.layout, plane) {
            let mut differing = (self.key[part.word] ^ key[part.word]) >> part.shift
                & ((1 << (bits * cells.len() as u32)) - 1);
            while differing != 0 {
                let at = differing.trailing_zeros() / bits;
                let value = plane.domain.decode(key[part.word] >> (part.shift + at * bits) & mask);
                self.apply(program, change(cells[at as usize], value));
                differing &= !(mask << (at * bits));
            }
        }
    }

    fn load_movers(&mut self, program: &Scalar, key: &[u64], found: &mut Vec<(Cell, u32, usize)>) {
        let layout = &program.layout;
        found.clear();
        for (class, id) in program.codec.classes.iter().zip(0..) {
            match class.form {
                Form::Slots(class, first) => {
                    let slots = first..first + layout.classes[class].records.len();
                    let anchors = slots.map(|at| {
                        (layout.value(key, Source::StateVariable(layout.slots[at].cells[0])), id, at)
                    });
                    found.extend(anchors.filter(|&(anchor, ..)| anchor != EDGE));
                }
                Form::Bitboard(layer, _) => {
                    for (part, cells) in parts_of(layout, &layout.layers[layer].plane) {
                        let mut bits = key[part.word] >> part.shift & ((1 << cells.len()) - 1);
                        while bits != 0 {
                            found.push((cells[bits.trailing_zeros() as usize], id, layer));
                            bits &= bits - 1;
                        }
                    }
                }
            }
        }
        found.sort_unstable();
        self.add_movers(program, key, found);
        if found.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            let mut order: Vec<_> = (0..found.len() as i64).collect();
            self.sort_by_reading(program, &mut order);
            self.add_movers(program, key, &Vec::from_iter(order.into_iter().map(|at| found[at as usize])));
        }
    }

    fn add_movers(&mut self, program: &Scalar, key: &[u64], found: &[(Cell, u32, usize)]) {
        let (layout, board) = (&program.layout, &program.world.board);
        self.clear_movers();
        for &(anchor, class, at) in found {
            let Class { kind, form } = &program.codec.classes[class as usize];
            let mut cells = SmallVec::<[Cell; 16]>::new();
            cells.push(anchor);
            let id = if let Form::Slots(..) = form {
                let slot = &layout.slots[at];
                cells.extend(
                    slot.shape.iter().flat_map(|shape| &shape[1..]).map(|&part| board.shift(anchor, part)),
                );
                let others =
                    slot.cells[1..].iter().map(|&part| layout.value(key, Source::StateVariable(part)));
                cells.extend(others.take_while(|&cell| cell != EDGE));
                self.add_mover(*kind, class, slot.fields.iter().map(|&source| layout.value(key, source)))
            } else {
                self.add_mover(*kind, class, layout.layers[at].model.fields.iter().copied())
            };
            let body = self.body(&cells);
            self.apply(program, Change::Mover(id, body, false));
        }
    }

    /// `key` is the state's own, and `totals` are those of the layout's counters.
    pub fn pack(&self, program: &Scalar, totals: &[i64], key: &mut [u64], buffers: &mut Buffers) {
        let layout = &program.layout;
        let globals = layout.globals.iter().zip(&self.globals).filter_map(|(source, value)| match *source {
            Source::StateVariable(part) => Some((part, value)),
            Source::Fixed(_) | Source::Clock => None,
        });
        for (part, &value) in globals.chain(layout.counters.iter().map(|counter| counter.1).zip(totals)) {
            let StateVariable { domain, word, shift } = &layout.parts[part];
            write(key, *word, *shift, domain.bits(), domain.encode(value).unwrap_or(0));
        }
        for (class, id) in
            program.codec.classes.iter().zip(0..).filter(|each| self.changed_kinds.has(each.0.kind))
        {
            let members = (0..self.movers.len())
                .filter(|&at| self.movers[at].class == id && self.movers[at].body.len > 0);
            match &class.form {
                &Form::Slots(class, first) => {
                    self.pack_slots(
                        layout,
                        &layout.classes[class].records,
                        &layout.slots[first],
                        members,
                        key,
                        buffers,
                    );
                }
                Form::Bitboard(layer, addresses) => {
                    for (part, cells) in parts_of(layout, &layout.layers[*layer].plane) {
                        write(key, part.word, part.shift, cells.len() as u32, 0);
                    }
                    for address in members.map(|id| addresses[self.movers[id].body.first as usize] as usize) {
                        key.get_mut(address / 64).into_iter().for_each(|word| *word |= 1 << (address % 64));
                    }
                }
            }
        }
    }

    /// `slot` is the one of the first record.
    fn pack_slots(
        &self,
        layout: &Layout,
        records: &[Vec<Chunk>],
        slot: &Slot,
        members: impl Iterator<Item = MoverId>,
        key: &mut [u64],
        Buffers { records: codes, order, .. }: &mut Buffers,
    ) {
        let (chunks, width) = (&records[0], records[0].len());
        codes.clear();
        for id in members {
            let (start, mut chunk) = (codes.len(), 0);
            codes.resize(start + width, 0);
            let mut add = |part: usize, value: i64| {
                chunk += usize::from(part >= chunks[chunk].parts.end);
                let StateVariable { domain, shift, .. } = &layout.parts[part];
                codes[start + chunk] |= domain.encode(value).unwrap_or(0) << (shift - chunks[chunk].shift);
            };
            for (field, source) in slot.fields.iter().enumerate() {
                if let Source::StateVariable(part) = *source {
                    add(part, self.field(id, field));
                }
            }
            slot.cells
                .iter()
                .zip(self.cells(&self.movers[id].body))
                .for_each(|(&part, &cell)| add(part, cell));
        }
        let (gone, present) = records.split_at(records.len().saturating_sub(codes.len() / width));
        gone.iter().flatten().for_each(|chunk| key[chunk.word] &= !chunk.mask());
        let mut put = |chunk: &Chunk, code| write(key, chunk.word, chunk.shift, chunk.bits, code);
        if width == 1 {
            codes.sort_unstable();
            return present.iter().zip(codes.iter()).for_each(|(record, &code)| put(&record[0], code));
        }
        order.clear();
        order.extend((0..codes.len()).step_by(width));
        order.sort_unstable_by_key(|&at| &codes[at..at + width]);
        for (record, &at) in present.iter().zip(order.iter()) {
            record.iter().zip(&codes[at..]).for_each(|(chunk, &code)| put(chunk, code));
        }
    }
}
