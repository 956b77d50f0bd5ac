//! Between packed states and arrays. Loading a state touches only the cells in which it differs from the last, and a
//! successor is its parent's key with the changed cells and classes packed again.

use smallvec::SmallVec;

use super::Scalar;
use super::state::{Change, State, Word};
use crate::budget::Ceiling;
use crate::compile::layout::{Chunk, Domain, Layout, Plane, Slot, Source, StateVariable, WORD_BITS};
use crate::rules::{KindId, VariableId};
use crate::world::{Cell, EDGE, World};

pub struct Codec {
    /// For each place, its first bit in a key. It is past the key's end for a place that the plane lacks.
    terrain: Vec<u32>,
    cell_variables: Vec<Vec<u32>>,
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
    /// The layout's class, and its first slot.
    class: usize,
    first: usize,
    /// Where in a record each field that varies lies, and each cell.
    fields: Vec<(VariableId, Place)>,
    cells: Vec<Place>,
}

struct Place {
    chunk: usize,
    shift: u32,
    mask: u64,
    domain: Domain,
}

impl Place {
    #[inline]
    fn read(&self, record: &[Chunk], key: &[u64]) -> i64 {
        let chunk = &record[self.chunk];
        self.domain.decode(key[chunk.word] >> (chunk.shift + self.shift) & self.mask)
    }
}

/// Working memory.
#[derive(Default)]
pub struct Buffers {
    /// Each mover's first cell, class and record.
    found: Vec<(Cell, u32, u32)>,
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
        let slotted = (0..layout.classes.len()).filter_map(|class| Class::of_slots(world, layout, class));
        let layered = layout.layers.iter().enumerate().map(|(id, layer)| Class {
            kind: layer.model.kind,
            codes: addresses(Some(&layer.plane)),
            form: Form::Bitboard(id),
        });
        Self {
            terrain: addresses(layout.terrain.as_ref()),
            cell_variables: layout.cell_variables.iter().map(|plane| addresses(plane.as_ref())).collect(),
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
        let record = layout.classes[class].records.first()?;
        let chunk_of = |part: usize| record.iter().position(|chunk| chunk.parts.contains(&part));
        let first = layout.slots.iter().position(|slot| chunk_of(slot.cells[0]).is_some())?;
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
        let slots = Slots { class, first, fields, cells: cells.iter().map(|&part| place(part)).collect() };
        Some(Self { kind: model.kind, codes, form: Form::Slots(slots) })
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

#[inline]
fn write_cells(
    key: &mut [u64],
    plane: Option<&Plane>,
    addresses: &[u32],
    cells: Word,
    value: impl Fn(&Plane, Cell) -> i64,
) {
    let Some(plane) = plane else { return };
    let (bits, mut last) = (plane.bits(), None);
    for (cell, address) in
        cells.cells().map(|cell| (cell, addresses[cell as usize])).filter(|each| each.1 != u32::MAX)
    {
        let value = value(plane, cell);
        let known = last.filter(|&(known, _)| known == value);
        let (_, code) =
            *last.insert(known.unwrap_or_else(|| (value, plane.domain.encode(value).unwrap_or(0))));
        write(key, address as usize / 64, address % 64, bits, code);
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
        for (part, cells) in parts_of(&program.layout, plane) {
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
                    let records = layout.classes[slots.class].records.iter().zip(0..);
                    let anchors = records.map(|(record, at)| (slots.cells[0].read(record, key), id, at));
                    found.extend(anchors.filter(|&(anchor, ..)| anchor != EDGE));
                }
                &Form::Bitboard(layer) => {
                    for (part, cells) in parts_of(layout, &layout.layers[layer].plane) {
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
                    let (slot, record) =
                        (&layout.slots[slots.first], &layout.classes[slots.class].records[at as usize]);
                    let id = self.add_mover(*kind, class, slot.model.fields.iter().copied());
                    let fields = &mut self.fields[id * self.globals.len()..];
                    slots.fields.iter().for_each(|(field, place)| fields[*field] = place.read(record, key));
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
                    self.body(&[anchor]),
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
        for change in self.trail() {
            let (cells, id) = match *change {
                Change::Faces(cells, _) => {
                    let value = |plane: &Plane, cell| {
                        plane.value(&program.world.board, cell, self.face(program, cell))
                    };
                    write_cells(key, layout.terrain.as_ref(), &codec.terrain, cells, value);
                    continue;
                }
                Change::Flags(cells, id) => (cells, id),
                Change::OfCell(cell, id, _) => (Word::of(cell), id),
                Change::Mover(..) | Change::Moved(..) | Change::Field(..) | Change::Global(..) => continue,
            };
            write_cells(
                key,
                layout.cell_variables[id].as_ref(),
                &codec.cell_variables[id],
                cells,
                |_, cell| self.of_cell(id, cell),
            );
        }
        for (class, id) in
            codec.classes.iter().zip(0..).filter(|each| self.changed_classes >> (each.1 % 64) & 1 == 1)
        {
            match &class.form {
                Form::Slots(slots) => {
                    self.pack_slots(&layout.classes[slots.class].records, (class, id), slots, key, buffers)?
                }
                &Form::Bitboard(layer) => {
                    for (part, cells) in parts_of(layout, &layout.layers[layer].plane) {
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

    fn pack_slots(
        &self,
        records: &[Vec<Chunk>],
        (class, id): (&Class, u32),
        slots: &Slots,
        key: &mut [u64],
        Buffers { records: codes, order, .. }: &mut Buffers,
    ) -> Result<(), Ceiling> {
        let width = records[0].len();
        codes.clear();
        for (at, mover) in
            self.movers.iter().enumerate().filter(|(_, mover)| mover.class == id && mover.body.len > 0)
        {
            let start = codes.len();
            (0..width).for_each(|_| codes.push(0));
            for (field, place) in &slots.fields {
                codes[start + place.chunk] |=
                    place.domain.encode(self.field(at, *field)).unwrap_or(0) << place.shift;
            }
            for (place, &cell) in slots.cells.iter().zip(self.cells(&mover.body)) {
                let code = class
                    .codes
                    .get(cell as usize)
                    .map(|&code| code.into())
                    .or_else(|| place.domain.encode(cell));
                codes[start + place.chunk] |= code.unwrap_or(0) << place.shift;
            }
        }
        let (gone, present) =
            records.split_at(records.len().checked_sub(codes.len() / width).ok_or(Ceiling::Room)?);
        gone.iter().flatten().for_each(|chunk| key[chunk.word] &= !chunk.mask());
        let mut put = |chunk: &Chunk, code| write(key, chunk.word, chunk.shift, chunk.bits, code);
        if width == 1 {
            codes.sort_unstable();
            present.iter().zip(codes.iter()).for_each(|(record, &code)| put(&record[0], code));
            return Ok(());
        }
        order.clear();
        order.extend((0..codes.len()).step_by(width));
        order.sort_unstable_by_key(|&at| &codes[at..at + width]);
        for (record, &at) in present.iter().zip(order.iter()) {
            record.iter().zip(&codes[at..]).for_each(|(chunk, &code)| put(chunk, code));
        }
        Ok(())
    }
}
