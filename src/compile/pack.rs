//! Packing a position into a state, and back.

use super::layout::{Layout, Plane, Slot, Source, StateVariable};
use crate::rules::Offset;
use crate::world::{Cell, EDGE, Mover, Position, World};

impl Layout {
    /// `totals` are the measures so far. `None` if the position breaks a limit or can't be reached.
    pub fn pack(&self, world: &World, position: &Position, totals: &[i64]) -> Option<Vec<u64>> {
        let mut codes = vec![0; self.parts.len()];
        for (source, &value) in self.globals.iter().zip(&position.globals) {
            if let Source::StateVariable(part) = *source {
                self.set(&mut codes, part, value)?;
            }
        }
        let mut free = vec![true; self.slots.len()];
        for (_, mover) in position.present() {
            if let Some(layer) = self.layer_of(mover.kind) {
                set_in_plane(&mut codes, &self.layers[layer].plane, mover.cells[0], 1)?;
            } else if !self.clock.as_ref().is_some_and(|(clock, _)| clock.kinds.has(mover.kind)) {
                let at =
                    (0..self.slots.len()).find(|&at| free[at] && self.fits(world, &self.slots[at], mover))?;
                free[at] = false;
                self.fill(&mut codes, &self.slots[at], mover)?;
            }
        }
        if let Some(plane) = &self.terrain {
            plane.cells.iter().try_for_each(|&cell| {
                set_in_plane(
                    &mut codes,
                    plane,
                    cell,
                    plane.value(&world.board, cell, world.face(position, cell)),
                )
            })?;
        }
        for (id, plane) in self.cell_planes() {
            let value =
                |cell| position.cell_values.get(&(cell, id)).copied().unwrap_or(world.variables[id].initial);
            plane.cells.iter().try_for_each(|&cell| set_in_plane(&mut codes, plane, cell, value(cell)))?;
        }
        self.counters.iter().try_for_each(|&(measure, part)| self.set(&mut codes, part, totals[measure]))?;
        if let Some((clock, part)) = &self.clock {
            codes[*part] = clock.time_of(world, position)? as u64;
        }
        Some(self.join(&codes))
    }

    /// A game that is won on the spot may end with something in its scratch variables, which no state keeps.
    pub fn clear_scratch(&self, world: &World, position: &mut Position) {
        self.scratch.iter().for_each(|&(id, _)| position.globals[id] = world.variables[id].initial);
        position.cell_values.retain(|(_, id), _| !self.scratch_of_cells.contains(id));
    }

    pub fn cell_planes(&self) -> impl Iterator<Item = (usize, &Plane)> {
        self.cell_variables.iter().enumerate().filter_map(|(id, plane)| Some((id, plane.as_ref()?)))
    }

    fn set(&self, codes: &mut [u64], part: usize, value: i64) -> Option<()> {
        codes[part] = self.parts[part].domain.encode(value)?;
        Some(())
    }

    fn fits(&self, world: &World, slot: &Slot, mover: &Mover) -> bool {
        slot.model.kind == mover.kind
            && self.parts[slot.cells[0]].domain.encode(mover.cells[0]).is_some()
            && slot
                .shape
                .as_ref()
                .is_none_or(|shape| rigid_cells(world, mover.cells[0], shape).eq(mover.cells.iter().copied()))
            && world
                .state_fields(mover)
                .all(|(id, value)| !matches!(slot.fields[id], Source::Fixed(fixed) if fixed != value))
    }

    fn fill(&self, codes: &mut [u64], slot: &Slot, mover: &Mover) -> Option<()> {
        slot.cells.iter().zip(&mover.cells).try_for_each(|(&part, &cell)| self.set(codes, part, cell))?;
        slot.fields.iter().zip(&mover.fields).try_for_each(|(source, &value)| match *source {
            Source::StateVariable(part) => self.set(codes, part, value),
            _ => Some(()),
        })
    }

    fn join(&self, codes: &[u64]) -> Vec<u64> {
        let mut words = vec![0; self.width];
        for class in &self.classes {
            let joined = |chunk: &super::layout::Chunk| {
                chunk.parts.clone().map(|part| codes[part] << (self.parts[part].shift - chunk.shift)).sum()
            };
            let mut records: Vec<Vec<u64>> =
                class.records.iter().map(|record| record.iter().map(joined).collect()).collect();
            records.sort_unstable();
            for (chunk, code) in class.records.iter().flatten().zip(records.concat()) {
                words[chunk.word] |= code << chunk.shift;
            }
        }
        words
    }

    #[inline]
    pub fn code(&self, words: &[u64], part: usize) -> u64 {
        let StateVariable { domain, word, shift } = &self.parts[part];
        words[*word] >> shift & ((1 << domain.bits()) - 1)
    }

    #[inline]
    pub fn value(&self, words: &[u64], source: Source) -> i64 {
        match source {
            Source::Fixed(fixed) => fixed,
            Source::StateVariable(part) => self.parts[part].domain.decode(self.code(words, part)),
            Source::Clock => 0,
        }
    }

    /// The total of each measure, or 0 where the state keeps none.
    pub fn totals(&self, world: &World, words: &[u64]) -> Vec<i64> {
        let mut totals = vec![0; world.rules.measures.len()];
        self.counters.iter().for_each(|&(measure, part)| totals[measure] = self.code(words, part) as i64);
        totals
    }

    /// A position that packs to a state. Interchangeable movers may have swapped glyphs.
    pub fn unpack(&self, world: &World, words: &[u64]) -> Position {
        let code = |part: usize| self.code(words, part);
        let value = |source: &Source| self.value(words, *source);
        let in_plane = |plane: &Plane, cell| {
            let (part, shift) = plane.locate(cell).unwrap_or_default();
            plane.domain.decode(code(plane.parts.start + part) >> shift & ((1 << plane.bits()) - 1))
        };
        let mut position = Position {
            globals: self.globals.iter().map(value).collect(),
            cell_values: self.frozen.clone(),
            ..Position::default()
        };
        for slot in &self.slots {
            let mut cells = slot
                .cells
                .iter()
                .map(|&part| value(&Source::StateVariable(part)))
                .filter(|&cell| cell != EDGE);
            let cells = match &slot.shape {
                Some(shape) => {
                    cells.next().into_iter().flat_map(|anchor| rigid_cells(world, anchor, shape)).collect()
                }
                None => cells.collect(),
            };
            position.movers.push(Mover {
                cells,
                fields: slot.fields.iter().map(value).collect(),
                ..slot.model.clone()
            });
        }
        for layer in &self.layers {
            let taken = layer.plane.cells.iter().filter(|&&cell| in_plane(&layer.plane, cell) == 1);
            position
                .movers
                .extend(taken.map(|&cell| Mover { cells: [cell][..].into(), ..layer.model.clone() }));
        }
        if let Some(plane) = &self.terrain {
            let faces =
                plane.cells.iter().map(|&cell| (cell, plane.face(&world.board, cell, in_plane(plane, cell))));
            position.painted.extend(faces.filter(|&(cell, face)| face != world.board.face(cell)));
        }
        for (id, plane) in self.cell_planes() {
            let values = plane.cells.iter().map(|&cell| ((cell, id), in_plane(plane, cell)));
            position.cell_values.extend(values.filter(|&(_, value)| value != world.variables[id].initial));
        }
        if let Some((clock, part)) = &self.clock {
            clock.restore(world, code(*part) as usize, &mut position);
        }
        position
    }
}

fn rigid_cells<'a>(world: &'a World, anchor: Cell, shape: &'a [Offset]) -> impl Iterator<Item = Cell> + 'a {
    shape.iter().map(move |&part| world.board.shift(anchor, part))
}

fn set_in_plane(codes: &mut [u64], plane: &Plane, cell: Cell, value: i64) -> Option<()> {
    let (part, shift) = plane.locate(cell)?;
    codes[plane.parts.start + part] |= plane.domain.encode(value)? << shift;
    Some(())
}
