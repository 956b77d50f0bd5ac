//! Between packed states and arrays. Loading a state touches only the cells in which it differs from the last, and a
//! successor is its parent's key with the changed cells and classes packed again.

use itertools::Itertools;
use smallvec::SmallVec;

use super::Scalar;
use super::state::{Body, State, Word};
use super::trail::Change;
use crate::budget::Ceiling;
use crate::compile::layout::{AS_DRAWN, Domain, Layout, Plane, Slot, Source, StateVariable};
use crate::rules::{KindId, VariableId};
use crate::world::{Cell, EDGE, World};

pub struct Codec {
    /// For each place, its first bit in a key. It is past the key's end for a place that the plane lacks.
    terrain: Vec<u32>,
    cell_variables: Vec<Vec<u32>>,
    /// For each face, its code in the terrain's plane.
    faces: Vec<u64>,
    /// Each global that is state, with its part.
    globals: Vec<(VariableId, usize)>,
    pub classes: Vec<Class>,
}

/// Interchangeable movers.
pub struct Class {
    pub kind: KindId,
    /// For each place, its code in a slot or its bit in a bitboard. Empty where its domain soon says that.
    codes: Vec<u32>,
    form: Form,
}

enum Form {
    Slots(Slots),
    /// The layout's layer.
    Bitboard(usize),
}

struct Slots {
    /// The layout's first slot.
    first: usize,
    /// Where in a record each field that varies lies, and each cell.
    fields: Vec<(VariableId, Place)>,
    cells: Vec<Place>,
    /// The chunks of a record, and the word and shift of each, record after record.
    width: usize,
    chunks: Vec<(usize, u32)>,
    /// The bits that it has of each word.
    masks: Vec<(usize, u64)>,
}

struct Place {
    chunk: usize,
    shift: u32,
    mask: u64,
    domain: Domain,
}

impl Place {
    #[inline(always)]
    fn read(&self, record: &[(usize, u32)], key: &[u64]) -> i64 {
        let (word, shift) = record[self.chunk];
        self.domain.decode(key[word] >> (shift + self.shift) & self.mask)
    }

    /// Of a value that it can hold, in its place in a chunk.
    #[inline(always)]
    fn code(&self, value: i64) -> u64 {
        let code = match &self.domain {
            Domain::Range(range) => value.wrapping_sub(range.lo) as u64 & self.mask,
            Domain::List(_) => self.domain.encode(value).unwrap_or(0),
        };
        code << self.shift
    }
}

/// Working memory.
#[derive(Default)]
pub struct Buffers {
    /// Each mover's first cell, its class, and the first chunk of its record.
    found: Vec<(Cell, u32, u32)>,
    records: Vec<u64>,
    order: Vec<usize>,
}

impl Codec {
    pub fn new(world: &World, layout: &Layout) -> Self {
        let addresses = |plane: Option<&Plane>| {
            let mut addresses = vec![u32::MAX; plane.map_or(0, |_| world.board.places())];
            for (plane, (part, cells)) in
                plane.iter().flat_map(|&plane| layout.parts_of(plane).map(move |each| (plane, each)))
            {
                let first = 64 * part.word as u32 + part.shift;
                cells
                    .iter()
                    .zip(0..)
                    .for_each(|(&cell, at)| addresses[cell as usize] = first + at * plane.bits());
            }
            addresses
        };
        let slotted = (0..layout.classes.len()).filter_map(|class| Class::of_slots(world, layout, class));
        let layered = layout.layers.iter().enumerate().map(|(id, layer)| Class {
            kind: layer.model.kind,
            codes: addresses(Some(&layer.plane)),
            form: Form::Bitboard(id),
        });
        Self {
            terrain: addresses(layout.terrain.as_ref()),
            cell_variables: layout.cell_variables.iter().map(|plane| addresses(plane.as_ref())).collect(),
            faces: (layout.terrain.iter())
                .flat_map(|plane| {
                    (0..world.rules.faces.len()).map(|face| plane.domain.encode(face as i64).unwrap_or(0))
                })
                .collect(),
            globals: varying(&layout.globals).collect(),
            classes: slotted.chain(layered).collect(),
        }
    }
}

fn varying(sources: &[Source]) -> impl Iterator<Item = (VariableId, usize)> {
    sources.iter().enumerate().filter_map(|(id, source)| match *source {
        Source::StateVariable(part) => Some((id, part)),
        Source::Fixed(_) | Source::Clock => None,
    })
}

impl Class {
    /// `None` if the layout's class is not one of movers.
    fn of_slots(world: &World, layout: &Layout, class: usize) -> Option<Self> {
        let first = layout.first_slot(&layout.classes[class])?;
        let record = &layout.classes[class].records[0];
        let chunk_of = |part: usize| record.iter().position(|chunk| chunk.parts.contains(&part));
        let (Slot { model, cells, fields, .. }, mut codes) = (&layout.slots[first], Vec::new());
        let place = |part: usize| {
            let (chunk, StateVariable { domain, shift, .. }) =
                (chunk_of(part).unwrap_or(0), &layout.parts[part]);
            Place {
                chunk,
                shift: shift - record[chunk].shift,
                mask: (1 << domain.bits()) - 1,
                domain: domain.clone(),
            }
        };
        if let Domain::List(places) = &layout.parts[cells[0]].domain
            && places.len() > 2
        {
            codes.resize(world.board.places(), 0);
            places.iter().zip(0..).for_each(|(&cell, code)| codes[cell as usize] = code);
        }
        let fields = varying(fields).map(|(id, part)| (id, place(part))).collect();
        let all = || layout.classes[class].records.iter().flatten();
        let masks = all().map(|chunk| (chunk.word, chunk.mask()));
        let masks = masks.coalesce(|a, b| if a.0 == b.0 { Ok((a.0, a.1 | b.1)) } else { Err((a, b)) });
        let slots = Slots {
            first,
            fields,
            cells: cells.iter().map(|&part| place(part)).collect(),
            width: record.len(),
            chunks: all().map(|chunk| (chunk.word, chunk.shift)).collect(),
            masks: masks.collect(),
        };
        Some(Self { kind: model.kind, codes, form: Form::Slots(slots) })
    }
}

#[inline]
fn write(key: &mut [u64], word: usize, shift: u32, bits: u32, code: u64) {
    key[word] = key[word] & !(((1 << bits) - 1) << shift) | code << shift;
}

#[inline(always)]
fn write_cells(key: &mut [u64], plane: &Plane, addresses: &[u32], cells: Word, code: impl Fn(Cell) -> u64) {
    let bits = plane.bits();
    for cell in cells.cells() {
        let address = addresses[cell as usize];
        if address as usize / 64 < key.len() {
            write(key, address as usize / 64, address % 64, bits, code(cell));
        }
    }
}

impl State {
    pub fn load(&mut self, program: &Scalar, key: &[u64], buffers: &mut Buffers) {
        let layout = &program.layout;
        if let Some(plane) = &layout.terrain {
            self.load_plane(program, plane, key, |_, cell, face| {
                Some(Change::Faces(Word::of(cell), plane.face(&program.world.board, cell, face)))
            });
        }
        for (id, plane) in layout.cell_planes() {
            self.load_plane(program, plane, key, |state, cell, value| state.setting(cell, id, value));
        }
        self.key.copy_from_slice(key);
        for (global, source) in self.globals.iter_mut().zip(&layout.globals) {
            *global = layout.value(key, *source);
        }
        self.load_movers(program, key, &mut buffers.found);
        self.changed_classes = 0;
    }

    fn load_plane(
        &mut self,
        program: &Scalar,
        plane: &Plane,
        key: &[u64],
        change: impl Fn(&Self, Cell, i64) -> Option<Change>,
    ) {
        let (bits, mask) = (plane.bits(), (1 << plane.bits()) - 1);
        for (part, cells) in program.layout.parts_of(plane) {
            let mut differing = (self.key[part.word] ^ key[part.word]) >> part.shift
                & ((1 << (bits * cells.len() as u32)) - 1);
            while differing != 0 {
                let at = differing.trailing_zeros() / bits;
                let value = plane.domain.decode(key[part.word] >> (part.shift + at * bits) & mask);
                change(self, cells[at as usize], value)
                    .into_iter()
                    .for_each(|change| _ = self.apply(program, change));
                differing &= !(mask << (at * bits));
            }
        }
    }

    fn load_movers(&mut self, program: &Scalar, key: &[u64], found: &mut Vec<(Cell, u32, u32)>) {
        let layout = &program.layout;
        found.clear();
        for (class, id) in program.codec.classes.iter().zip(0..) {
            match &class.form {
                Form::Slots(slots) => {
                    for at in (0..slots.chunks.len()).step_by(slots.width) {
                        let anchor = slots.cells[0].read(&slots.chunks[at..], key);
                        if anchor != EDGE {
                            found.push((anchor, id, at as u32));
                        }
                    }
                }
                &Form::Bitboard(layer) => {
                    for (part, cells) in layout.parts_of(&layout.layers[layer].plane) {
                        let taken =
                            Word { at: 0, bits: key[part.word] >> part.shift & ((1 << cells.len()) - 1) };
                        found.extend(taken.cells().map(|at| (cells[at as usize], id, 0)));
                    }
                }
            }
        }
        found.sort_unstable_by_key(|each| each.0);
        self.add_movers(program, key, found);
        if found.array_windows().any(|[a, b]| a.0 == b.0) {
            let mut order: Vec<_> = (0..found.len() as i64).collect();
            self.sort_by_reading(program, &mut order);
            self.add_movers(program, key, &Vec::from_iter(order.into_iter().map(|at| found[at as usize])));
        }
    }

    fn add_movers(&mut self, program: &Scalar, key: &[u64], found: &[(Cell, u32, u32)]) {
        let (layout, board, mut cells) =
            (&program.layout, &program.world.board, SmallVec::<[Cell; 16]>::new());
        self.clear_movers();
        for &(anchor, class, at) in found {
            let Class { kind, form, .. } = &program.codec.classes[class as usize];
            let (id, body) = match form {
                Form::Slots(slots) => {
                    let (slot, record) = (&layout.slots[slots.first], &slots.chunks[at as usize..]);
                    let id = self.add_mover(*kind, class, slot.model.fields.iter().copied());
                    let fields = &mut self.fields[id * self.globals.len()..];
                    slots.fields.iter().for_each(|(field, place)| fields[*field] = place.read(record, key));
                    if slot.shape.as_ref().is_some_and(|shape| shape.len() == 1) {
                        self.settle(id, Body::of(anchor));
                        continue;
                    }
                    cells.clear();
                    cells.push(anchor);
                    match &slot.shape {
                        Some(shape) => {
                            shape[1..].iter().for_each(|&part| cells.push(board.shift(anchor, part)))
                        }
                        None => cells.extend(
                            slots.cells[1..]
                                .iter()
                                .map(|place| place.read(record, key))
                                .take_while(|&cell| cell != EDGE),
                        ),
                    }
                    (id, self.body(&cells))
                }
                &Form::Bitboard(layer) => (
                    self.add_mover(*kind, class, layout.layers[layer].model.fields.iter().copied()),
                    Body::of(anchor),
                ),
            };
            self.settle(id, body);
        }
    }

    /// `key` is the one that was loaded, and `totals` are those of the layout's counters.
    pub fn pack(
        &self,
        program: &Scalar,
        totals: &[i64],
        key: &mut [u64],
        buffers: &mut Buffers,
    ) -> Result<(), Ceiling> {
        let (layout, codec) = (&program.layout, &program.codec);
        let globals = codec.globals.iter().map(|&(id, part)| (part, self.globals[id]));
        for (part, value) in
            globals.chain(layout.counters.iter().map(|counter| counter.1).zip(totals.iter().copied()))
        {
            let StateVariable { domain, word, shift } = &layout.parts[part];
            write(key, *word, *shift, domain.bits(), domain.encode(value).unwrap_or(0));
        }
        for change in &self.trail {
            let (cells, id) = match *change {
                Change::Faces(cells, _) if let Some(plane) = &layout.terrain => {
                    let drawn = (plane.domain.decode(0) == AS_DRAWN).then_some(&program.world.board);
                    write_cells(key, plane, &codec.terrain, cells, |cell| match self.face(cell) {
                        face if drawn.is_some_and(|board| board.face(cell) == face) => 0,
                        face => codec.faces[face as usize],
                    });
                    continue;
                }
                Change::Flags(cells, id) => (cells, id),
                Change::OfCell(cell, id, _) => (Word::of(cell), id),
                Change::Faces(..)
                | Change::Mover(..)
                | Change::Moved(..)
                | Change::Field(..)
                | Change::Global(..) => continue,
            };
            if let Some(plane) = &layout.cell_variables[id] {
                let code = |cell| plane.domain.encode(self.of_cell(id, cell)).unwrap_or(0);
                write_cells(key, plane, &codec.cell_variables[id], cells, code);
            }
        }
        for (class, id) in
            codec.classes.iter().zip(0..).filter(|each| self.changed_classes >> (each.1 % 64) & 1 == 1)
        {
            match &class.form {
                Form::Slots(slots) => self.pack_slots((class, id), slots, key, buffers)?,
                &Form::Bitboard(layer) => {
                    for (part, cells) in layout.parts_of(&layout.layers[layer].plane) {
                        write(key, part.word, part.shift, cells.len() as u32, 0);
                    }
                    for mover in self.movers.iter().filter(|mover| mover.class == id && mover.body.len > 0) {
                        let address = class.codes[mover.body.first as usize] as usize;
                        key.get_mut(address / 64).into_iter().for_each(|word| *word |= 1 << (address % 64));
                    }
                }
            }
        }
        Ok(())
    }

    /// The records of those that are gone come first, and are 0.
    fn pack_slots(
        &self,
        (class, id): (&Class, u32),
        slots: &Slots,
        key: &mut [u64],
        Buffers { records: codes, order, .. }: &mut Buffers,
    ) -> Result<(), Ceiling> {
        let (width, mut used) = (slots.width, 0);
        if codes.len() < slots.chunks.len() {
            codes.resize(slots.chunks.len(), 0);
        }
        let codes = &mut codes[..slots.chunks.len()];
        codes.fill(0);
        for (at, mover) in self.movers.iter().enumerate() {
            if mover.class != id || mover.body.len == 0 {
                continue;
            }
            let record = codes.get_mut(used..used + width).ok_or(Ceiling::Room)?;
            for (field, place) in &slots.fields {
                record[place.chunk] |= place.code(self.field(at, *field));
            }
            for (place, &cell) in slots.cells.iter().zip(self.cells(&mover.body)) {
                let listed = class.codes.get(cell as usize).map(|&code| u64::from(code) << place.shift);
                record[place.chunk] |= listed.unwrap_or_else(|| place.code(cell));
            }
            used += width;
        }
        let (codes, chunks) = (&mut codes[..used], &slots.chunks[slots.chunks.len() - used..]);
        slots.masks.iter().for_each(|&(word, mask)| key[word] &= !mask);
        let mut put = |(&(word, shift), &code): (&(usize, u32), &u64)| key[word] |= code << shift;
        if width == 1 {
            codes.sort_unstable();
        }
        if width == 1 || width == used {
            chunks.iter().zip(&*codes).for_each(put);
            return Ok(());
        }
        order.clear();
        order.extend((0..used).step_by(width));
        order.sort_unstable_by_key(|&at| &codes[at..at + width]);
        for (record, &at) in chunks.chunks(width).zip(order.iter()) {
            record.iter().zip(&codes[at..]).for_each(&mut put);
        }
        Ok(())
    }
}
