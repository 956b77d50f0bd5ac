//! A position in arrays, with indexes by cell and an undo trail.

use smallvec::SmallVec;

use super::Scalar;
use crate::compile::layout::Plane;
use crate::rules::{FaceId, KindId, KindSet, OFF_BOARD, Owner, VariableId};
use crate::world::{Cell, MoverId, Values};

/// Cells in reading order. Where there are several, they lie in [`State::cells`].
#[derive(Clone, Copy, Default)]
pub struct Body {
    pub first: Cell,
    pub len: u32,
    start: u32,
}

#[derive(Clone, Copy, Default)]
pub struct Mover {
    /// Empty once it is gone.
    pub body: Body,
    pub kind: KindId,
    /// Indexes the codec's classes.
    pub class: u32,
    pub moved: bool,
}

/// How many movers are on a cell, and the exclusive or of their numbers, which names the one where there is one.
#[derive(Clone, Copy, Default)]
struct Occupants {
    count: u32,
    ids: u32,
}

/// A place and a value for it. Applying a change gives the one that undoes it.
#[derive(Clone, Copy)]
pub enum Change {
    Mover(MoverId, Body, bool),
    Field(MoverId, VariableId, i64),
    Global(VariableId, i64),
    Face(Cell, FaceId),
    OfCell(Cell, VariableId, i64),
}

#[derive(Clone, Copy)]
pub struct Mark {
    trail: usize,
    movers: usize,
    cells: usize,
    hash: u64,
    changed_kinds: KindSet,
}

#[derive(Default)]
pub struct State {
    /// The packed state. Its planes of tiles and of cells' variables are always up to date.
    pub key: Vec<u64>,
    pub globals: Vec<i64>,
    /// In the reading order of the state being expanded, then those spawned since. So ties go by number.
    pub movers: Vec<Mover>,
    /// By mover, then by variable.
    pub fields: Vec<i64>,
    cells: Vec<Cell>,
    occupants: Vec<Occupants>,
    /// Empty unless cells can change, as are the tiles' bitsets.
    faces: Vec<FaceId>,
    tiles: Vec<Vec<u64>>,
    /// By variable, then by place. Each truth also has a bitset.
    cell_values: Vec<Vec<i64>>,
    pub flags: Vec<Vec<u64>>,
    trail: Vec<Change>,
    /// A Zobrist hash of all but the movers' fields. It tells most states apart at once.
    pub hash: u64,
    pub changed_kinds: KindSet,
}

#[inline]
fn mix(place: u64, value: i64) -> u64 {
    let mixed = (place << 32 ^ value as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9)
}

#[inline]
fn put_bit(words: &mut [u64], at: Cell, value: bool) {
    let word = &mut words[at as usize / 64];
    *word = *word & !(1 << (at & 63)) | u64::from(value) << (at & 63);
}

impl State {
    /// The level as drawn, with no movers.
    pub fn new(program: &Scalar) -> Self {
        let (world, layout, places) = (program.world, &program.layout, program.world.board.places());
        let mut state = Self {
            key: vec![0; layout.width],
            globals: vec![0; world.variables.len()],
            occupants: vec![Occupants::default(); places],
            ..Self::default()
        };
        for (variable, storage) in program.rules.variables.iter().zip(&world.variables) {
            let is_of_cells = matches!(variable.owner, Owner::Cells(_));
            let is_truth = is_of_cells && !variable.is_set && matches!(storage.values, Values::Range(0, 1));
            let word = if storage.initial == 0 { 0 } else { u64::MAX };
            state.cell_values.push(vec![storage.initial; if is_of_cells { places } else { 0 }]);
            state.flags.push(vec![word; if is_truth { places.div_ceil(64) } else { 0 }]);
        }
        layout
            .frozen
            .iter()
            .for_each(|(&(cell, id), &value)| _ = state.apply(program, Change::OfCell(cell, id, value)));
        if let Some(plane) = &layout.terrain {
            state.faces = (0..places).map(|place| world.board.face(place as Cell)).collect();
            state.tiles = program.tiles.clone();
            plane
                .cells
                .iter()
                .for_each(|&cell| _ = state.apply(program, Change::Face(cell, world.board.face(cell))));
        }
        for (id, plane) in layout.cell_planes() {
            let initial = world.variables[id].initial;
            plane.cells.iter().for_each(|&cell| _ = state.apply(program, Change::OfCell(cell, id, initial)));
        }
        state
    }

    #[inline]
    pub fn face(&self, program: &Scalar, cell: Cell) -> FaceId {
        if self.faces.is_empty() {
            program.world.board.face(cell)
        } else {
            self.faces.get(cell as usize).copied().unwrap_or(OFF_BOARD)
        }
    }

    /// For each tile, a bit for each place.
    #[inline]
    pub fn tiles<'a>(&'a self, program: &'a Scalar) -> &'a [Vec<u64>] {
        if self.tiles.is_empty() { &program.tiles } else { &self.tiles }
    }

    #[inline]
    pub fn of_cell(&self, id: VariableId, cell: Cell) -> i64 {
        self.cell_values[id].get(cell as usize).copied().unwrap_or(0)
    }

    #[inline]
    pub fn field(&self, mover: MoverId, id: VariableId) -> i64 {
        self.fields[mover * self.globals.len() + id]
    }

    #[inline]
    pub fn cells<'a>(&'a self, body: &'a Body) -> &'a [Cell] {
        match body.len {
            0 => &[],
            1 => std::slice::from_ref(&body.first),
            len => &self.cells[body.start as usize..][..len as usize],
        }
    }

    #[inline]
    pub fn body(&mut self, cells: &[Cell]) -> Body {
        let start = self.cells.len() as u32;
        if cells.len() > 1 {
            self.cells.extend_from_slice(cells);
        }
        Body { first: cells.first().copied().unwrap_or(0), len: cells.len() as u32, start }
    }

    /// Visits the movers on a cell.
    #[inline]
    pub fn each_on(&self, cell: Cell, mut visit: impl FnMut(MoverId)) {
        match self.occupants[cell as usize] {
            Occupants { count: 0, .. } => {}
            Occupants { count: 1, ids } => visit(ids as MoverId),
            _ => (0..self.movers.len())
                .filter(|&id| self.cells(&self.movers[id].body).contains(&cell))
                .for_each(visit),
        }
    }

    /// Adds a mover that is not yet on the board.
    #[inline]
    pub fn add_mover(&mut self, kind: KindId, class: u32, fields: impl Iterator<Item = i64>) -> MoverId {
        self.movers.push(Mover { kind, class, ..Mover::default() });
        self.fields.extend(fields);
        self.movers.len() - 1
    }

    /// Takes every mover away, for good.
    pub fn clear_movers(&mut self) {
        for id in 0..self.movers.len() {
            self.toggle(id, u32::MAX);
        }
        self.movers.clear();
        self.fields.clear();
        self.cells.clear();
    }

    /// Adds a mover to the index of cells, or with -1 takes it out.
    #[inline]
    fn toggle(&mut self, id: MoverId, count: u32) {
        let Mover { body, kind, .. } = self.movers[id];
        let mut note = |cell: Cell| {
            let here = &mut self.occupants[cell as usize];
            *here = Occupants { count: here.count.wrapping_add(count), ids: here.ids ^ id as u32 };
            let hash = mix(kind as u64 * 4, cell);
            self.hash = self.hash.wrapping_add(if count == 1 { hash } else { hash.wrapping_neg() });
        };
        match body.len {
            0 => {}
            1 => note(body.first),
            len => self.cells[body.start as usize..][..len as usize].iter().copied().for_each(note),
        }
    }

    #[inline]
    pub fn change(&mut self, program: &Scalar, change: Change) {
        let undo = self.apply(program, change);
        self.trail.push(undo);
    }

    #[inline(always)]
    pub fn apply(&mut self, program: &Scalar, change: Change) -> Change {
        match change {
            Change::Mover(id, body, moved) => {
                let old = self.movers[id];
                self.toggle(id, u32::MAX);
                self.movers[id] = Mover { body, moved, ..old };
                self.toggle(id, 1);
                self.changed_kinds |= KindSet::only(old.kind);
                Change::Mover(id, old.body, old.moved)
            }
            Change::Field(mover, id, value) => {
                self.changed_kinds |= KindSet::only(self.movers[mover].kind);
                Change::Field(
                    mover,
                    id,
                    std::mem::replace(&mut self.fields[mover * self.globals.len() + id], value),
                )
            }
            Change::Global(id, value) => {
                let old = std::mem::replace(&mut self.globals[id], value);
                self.rehash(id as u64 * 4 + 1, old, value);
                Change::Global(id, old)
            }
            Change::Face(cell, face) => Change::Face(cell, self.set_face(program, cell, face)),
            Change::OfCell(cell, id, value) => {
                Change::OfCell(cell, id, self.set_of_cell(program, cell, id, value))
            }
        }
    }

    fn set_face(&mut self, program: &Scalar, cell: Cell, face: FaceId) -> FaceId {
        let (old, faces) = (std::mem::replace(&mut self.faces[cell as usize], face), &program.rules.faces);
        put_bit(&mut self.tiles[faces[old as usize].tile], cell, false);
        put_bit(&mut self.tiles[faces[face as usize].tile], cell, true);
        self.rehash(cell as u64 * 4 + 2, old.into(), face.into());
        self.write_plane(program.layout.terrain.as_ref(), &program.codec.terrain, cell, face.into());
        old
    }

    fn set_of_cell(&mut self, program: &Scalar, cell: Cell, id: VariableId, value: i64) -> i64 {
        let old = std::mem::replace(&mut self.cell_values[id][cell as usize], value);
        if !self.flags[id].is_empty() {
            put_bit(&mut self.flags[id], cell, value == 1);
        }
        self.rehash((cell as u64 + (id as u64) * 7919) * 4 + 3, old, value);
        self.write_plane(
            program.layout.cell_variables[id].as_ref(),
            &program.codec.cell_variables[id],
            cell,
            value,
        );
        old
    }

    #[inline]
    fn rehash(&mut self, place: u64, old: i64, new: i64) {
        self.hash = self.hash.wrapping_add(mix(place, new)).wrapping_sub(mix(place, old));
    }

    #[inline]
    fn write_plane(&mut self, plane: Option<&Plane>, addresses: &[u32], cell: Cell, value: i64) {
        let Some((plane, &address)) = plane.zip(addresses.get(cell as usize)) else { return };
        if let Some(word) = self.key.get_mut(address as usize / 64) {
            let (mask, code) = ((1 << plane.bits()) - 1, plane.domain.encode(value).unwrap_or(0));
            *word = *word & !(mask << (address % 64)) | code << (address % 64);
        }
    }

    #[inline]
    pub fn mark(&self) -> Mark {
        let Self { trail, movers, cells, hash, changed_kinds, .. } = self;
        Mark {
            trail: trail.len(),
            movers: movers.len(),
            cells: cells.len(),
            hash: *hash,
            changed_kinds: *changed_kinds,
        }
    }

    #[inline]
    pub fn undo(&mut self, program: &Scalar, to: Mark) {
        while self.trail.len() > to.trail
            && let Some(change) = self.trail.pop()
        {
            self.apply(program, change);
        }
        self.movers.truncate(to.movers);
        self.fields.truncate(to.movers * self.globals.len());
        self.cells.truncate(to.cells);
        self.changed_kinds = to.changed_kinds;
    }

    /// Roughly the memory that the move under way has taken.
    #[inline]
    pub fn trail_bytes(&self) -> u64 {
        (size_of_val(&self.trail[..]) + size_of_val(&self.cells[..]) + size_of_val(&self.movers[..])) as u64
    }

    /// Whether no rule can tell the state from what it was at a mark.
    #[inline]
    pub fn is_as_at(&mut self, program: &Scalar, mark: Mark) -> bool {
        self.trail.len() == mark.trail || (self.hash == mark.hash && self.has_come_back(program, mark))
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
                Change::Face(cell, _) => values.push(self.face(program, cell).into()),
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

    /// What a rule can see of a mover, in the order in which reading order compares it.
    pub fn describe(&self, program: &Scalar, id: MoverId) -> Description {
        let (Mover { body, kind, .. }, mut words) = (&self.movers[id], Description::new());
        if body.len > 0 {
            words.extend([body.first, *kind as i64]);
            words.extend(program.state_fields[*kind].iter().map(|&field| self.field(id, field)));
            words.extend_from_slice(self.cells(body));
        }
        words
    }

    /// Puts movers in reading order. They come in order of their numbers.
    #[inline]
    pub fn sort_by_reading(&self, program: &Scalar, ids: &mut [i64]) {
        if ids.len() > 1 {
            ids.sort_by(|&a, &b| self.reading_order(program, a as MoverId, b as MoverId));
        }
    }

    #[inline]
    pub fn reading_order(&self, program: &Scalar, a: MoverId, b: MoverId) -> std::cmp::Ordering {
        let key = |id: MoverId| (self.describe(program, id), self.movers[id].moved, id);
        self.movers[a].body.first.cmp(&self.movers[b].body.first).then_with(|| key(a).cmp(&key(b)))
    }
}

pub type Description = SmallVec<[i64; 8]>;
