//! Changing a position, undoing that, and telling whether it has come back to what it was.

use super::Scalar;
use super::state::{Body, Description, State, Word};
use crate::rules::{FaceId, VariableId};
use crate::world::{Cell, MoverId};

/// A place and a value for it. Applying a change gives the one that undoes it.
#[derive(Clone, Copy)]
pub enum Change {
    Mover(MoverId, Body, bool),
    /// Whether it has moved, which is no part of a state.
    Moved(MoverId, bool),
    Field(MoverId, VariableId, i64),
    Global(VariableId, i64),
    /// Cells that all have one face take another.
    Faces(Word, FaceId),
    /// A truth of some cells is flipped.
    Flags(Word, VariableId),
    OfCell(Cell, VariableId, i64),
}

#[derive(Clone, Copy, Default)]
pub struct Mark {
    trail: usize,
    movers: usize,
    cells: usize,
    hash: u64,
    changed_classes: u64,
}

#[inline]
fn mix(place: u64, value: i64) -> u64 {
    let mixed = (place << 32 ^ value as u64).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9)
}

impl Word {
    /// It is the sum of its cells' hashes.
    #[inline]
    fn hash(self) -> u64 {
        self.bits.wrapping_mul(mix(0, self.at as i64) | 1)
    }
}

impl State {
    /// Makes a change that can be undone.
    #[inline(always)]
    pub fn change(&mut self, program: &Scalar, change: Change) {
        let undo = self.apply(program, change);
        let [old, new] = match (undo, change) {
            (Change::Mover(id, old, _), Change::Mover(_, new, _)) => {
                self.changed_classes |= 1 << (self.movers[id].class % 64);
                let fields = if old.len == 0 || new.len == 0 { self.hash_of_fields(program, id) } else { 0 };
                [self.hash_of_body(id, &old, fields), self.hash_of_body(id, &new, fields)]
            }
            (Change::Field(mover, id, old), Change::Field(.., new)) => {
                self.changed_classes |= 1 << (self.movers[mover].class % 64);
                [mix(id as u64 * 4 + 1, old), mix(id as u64 * 4 + 1, new)]
            }
            (Change::Global(id, old), Change::Global(_, new)) => {
                [mix(id as u64 * 4 + 1, old), mix(id as u64 * 4 + 1, new)]
            }
            (Change::Faces(cells, old), Change::Faces(_, new)) => {
                [cells.hash().wrapping_mul(mix(2, old.into())), cells.hash().wrapping_mul(mix(2, new.into()))]
            }
            (Change::Flags(cells, id), _) => {
                let (now, scale) = (self.flags[id].word(cells.at), mix(3, id as i64) | 1);
                let hash = |bits| Word { bits, ..cells }.hash().wrapping_mul(scale);
                [hash(now ^ cells.bits), hash(now)]
            }
            (Change::OfCell(cell, id, old), Change::OfCell(.., new)) => {
                let place = (cell as u64 + (id as u64) * 7919) * 4 + 3;
                [mix(place, old), mix(place, new)]
            }
            _ => [0, 0],
        };
        self.hash = self.hash.wrapping_add(new).wrapping_sub(old);
        self.trail.push(undo);
    }

    /// A mover's fields count only while it is there.
    #[inline(always)]
    fn hash_of_body(&self, id: MoverId, body: &Body, fields: u64) -> u64 {
        let hash = |cell: Cell| mix(self.movers[id].kind as u64 * 4, cell);
        match body.len {
            0 => 0,
            1 => hash(body.first).wrapping_add(fields),
            _ => self.cells(body).iter().fold(fields, |sum, &cell| sum.wrapping_add(hash(cell))),
        }
    }

    fn hash_of_fields(&self, program: &Scalar, id: MoverId) -> u64 {
        let fields = program.state_fields[self.movers[id].kind].iter();
        fields.fold(0, |sum, &field| sum.wrapping_add(mix(field as u64 * 4 + 1, self.field(id, field))))
    }

    /// Gives the change that undoes it, and leaves the hash as it is.
    #[inline(always)]
    pub fn apply(&mut self, program: &Scalar, change: Change) -> Change {
        use std::mem::replace;
        match change {
            Change::Mover(id, body, moved) => {
                let mover = &mut self.movers[id];
                let (old, had_moved) = (replace(&mut mover.body, body), replace(&mut mover.moved, moved));
                self.toggle(id, &old, u32::MAX);
                self.toggle(id, &body, 1);
                if (old.len == 0) != (body.len == 0) {
                    self.toggle_presence(id);
                }
                Change::Mover(id, old, had_moved)
            }
            Change::Moved(id, moved) => Change::Moved(id, replace(&mut self.movers[id].moved, moved)),
            Change::Field(mover, id, value) => {
                Change::Field(mover, id, replace(&mut self.fields[mover * self.globals.len() + id], value))
            }
            Change::Global(id, value) => Change::Global(id, replace(&mut self.globals[id], value)),
            Change::Faces(cells, face) => Change::Faces(cells, self.set_faces(program, cells, face)),
            Change::Flags(cells, id) => {
                *self.flags[id].word_mut(cells.at) ^= cells.bits;
                change
            }
            Change::OfCell(cell, id, value) => {
                Change::OfCell(cell, id, replace(&mut self.cell_values[id][cell as usize], value))
            }
        }
    }

    fn set_faces(&mut self, program: &Scalar, cells: Word, face: FaceId) -> FaceId {
        let (faces, mut old) = (&mut self.faces[..], face);
        for cell in cells.cells() {
            old = std::mem::replace(&mut faces[cell as usize], face);
        }
        let words = &mut self.tiles[cells.at * program.rules.tiles.len()..];
        words[program.rules.faces[old as usize].tile] ^= cells.bits;
        words[program.rules.faces[face as usize].tile] ^= cells.bits;
        old
    }

    #[inline]
    pub fn mark(&self) -> Mark {
        let Self { ref trail, ref movers, ref cells, hash, changed_classes, .. } = *self;
        Mark { trail: trail.len(), movers: movers.len(), cells: cells.len(), hash, changed_classes }
    }

    #[inline]
    pub fn undo(&mut self, program: &Scalar, to: Mark) {
        if self.trail.len() > to.trail || self.movers.len() > to.movers {
            self.unwind(program, to);
        }
        self.cells.truncate(to.cells);
    }

    fn unwind(&mut self, program: &Scalar, to: Mark) {
        while self.trail.len() > to.trail
            && let Some(change) = self.trail.pop()
        {
            self.apply(program, change);
        }
        self.movers.truncate(to.movers);
        self.fields.truncate(to.movers * self.globals.len());
        (self.hash, self.changed_classes) = (to.hash, to.changed_classes);
    }

    /// Roughly the memory that the move under way has taken.
    #[inline]
    pub fn trail_bytes(&self) -> u64 {
        (size_of_val(&self.trail[..]) + size_of_val(&self.cells[..]) + size_of_val(&self.movers[..])) as u64
    }

    /// Whether no rule can tell the state from what it was at a mark.
    #[inline]
    pub fn is_as_at(&mut self, program: &Scalar, mark: Mark) -> bool {
        let is_idle = |change: &Change| matches!(change, Change::Moved(..));
        self.hash == mark.hash
            && (self.trail[mark.trail..].iter().all(is_idle) || self.has_come_back(program, mark))
    }

    fn has_come_back(&mut self, program: &Scalar, mark: Mark) -> bool {
        let (now, changes) = (self.touched_since(program, mark), mark.trail..self.trail.len());
        changes.clone().rev().for_each(|at| self.trail[at] = self.apply(program, self.trail[at]));
        let before = self.touched_since(program, mark);
        changes.for_each(|at| self.trail[at] = self.apply(program, self.trail[at]));
        now == before
    }

    /// The present values of what has changed since a mark, and what a rule can see of the movers that have.
    fn touched_since(&self, program: &Scalar, mark: Mark) -> (Vec<i64>, Vec<Description>) {
        let (mut values, mut ids) = (Vec::new(), Vec::new());
        for change in &self.trail[mark.trail..] {
            match *change {
                Change::Mover(id, ..) | Change::Field(id, ..) => ids.push(id),
                Change::Global(id, _) => values.push(self.globals[id]),
                Change::Moved(..) => {}
                Change::Faces(cells, _) => {
                    values.extend(cells.cells().map(|cell| i64::from(self.face(cell))))
                }
                Change::Flags(cells, id) => values.push(self.flags[id].word(cells.at) as i64),
                Change::OfCell(cell, id, _) => values.push(self.of_cell(id, cell)),
            }
        }
        ids.sort_unstable();
        ids.dedup();
        let mut movers: Vec<_> =
            ids.into_iter().map(|id| self.describe(program, id)).filter(|words| !words.is_empty()).collect();
        movers.sort_unstable();
        (values, movers)
    }

    /// Each cell's face or variable that is not as it was loaded, as `[variable, cell, value]`, in one order.
    pub fn changed_cells(&self) -> impl Iterator<Item = i64> {
        const FACE: i64 = -1;
        // The first change at each place has what was there. A flag's flips are undone instead.
        let mut olds = std::collections::BTreeMap::new();
        for change in &self.trail {
            match *change {
                Change::Faces(cells, old) => {
                    cells.cells().for_each(|cell| _ = olds.entry((FACE, cell)).or_insert(old.into()))
                }
                Change::OfCell(cell, id, old) => _ = olds.entry((id as i64, cell)).or_insert(old),
                Change::Flags(cells, id) => {
                    cells.cells().for_each(|cell| {
                        *olds.entry((id as i64, cell)).or_insert(self.of_cell(id, cell)) ^= 1
                    });
                }
                Change::Mover(..) | Change::Moved(..) | Change::Field(..) | Change::Global(..) => {}
            }
        }
        let changed = move |((id, cell), old)| {
            let now = if id == FACE { self.face(cell).into() } else { self.of_cell(id as VariableId, cell) };
            (now != old).then_some([id, cell, now])
        };
        olds.into_iter().filter_map(changed).flatten()
    }
}
