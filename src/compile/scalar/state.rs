//! A position in arrays, with indexes by cell and an undo trail.

use smallvec::SmallVec;

use super::Scalar;
use super::arena::Bitset;
use crate::rules::{FaceId, KindId, KindSet, OFF_BOARD, Offset, Owner, TileSet, VariableId};
use crate::world::{Board, Cell, MoverId, Values};

/// Cells in reading order. Where there are several, they lie in [`State::cells`].
#[derive(Clone, Copy, Default)]
pub struct Body {
    pub first: Cell,
    pub len: u32,
    start: u32,
}

impl Body {
    #[inline]
    pub fn of(cell: Cell) -> Self {
        Self { first: cell, len: 1, start: 0 }
    }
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

/// Several movers are on a cell.
#[derive(PartialEq, Eq)]
pub struct Crowded;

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

/// Some cells within one word of a bitset.
#[derive(Clone, Copy)]
pub struct Word {
    pub at: usize,
    pub bits: u64,
}

impl Word {
    #[inline]
    pub fn of(cell: Cell) -> Self {
        Self { at: cell as usize / 64, bits: 1 << (cell & 63) }
    }

    #[inline]
    pub fn cells(mut self) -> impl Iterator<Item = Cell> {
        std::iter::from_fn(move || {
            let bit = (self.bits != 0).then(|| self.bits.trailing_zeros())?;
            self.bits &= self.bits - 1;
            Some(64 * self.at as Cell + Cell::from(bit))
        })
    }

    /// It is the sum of its cells' hashes.
    #[inline]
    fn hash(self) -> u64 {
        self.bits.wrapping_mul(mix(0, self.at as i64) | 1)
    }
}

#[derive(Clone, Copy, Default)]
pub struct Mark {
    trail: usize,
    movers: usize,
    cells: usize,
    hash: u64,
    changed_classes: u64,
}

#[derive(Default)]
pub struct State {
    /// The packed state that was loaded last.
    pub key: Vec<u64>,
    pub globals: Vec<i64>,
    /// In the reading order of the state being expanded, then those spawned since. So ties go by number.
    pub movers: Vec<Mover>,
    /// By mover, then by variable.
    pub fields: Vec<i64>,
    /// A bit for each mover that is there: by word, then by kind.
    present: Vec<u64>,
    kinds: usize,
    cells: Vec<Cell>,
    occupants: Vec<Occupants>,
    faces: Vec<FaceId>,
    /// As the executor's, and empty unless cells can change.
    tiles: Vec<u64>,
    /// By variable, then by place. It is empty for a truth, which has flags instead.
    cell_values: Vec<Vec<i64>>,
    pub flags: Vec<Bitset>,
    trail: Vec<Change>,
    /// A Zobrist hash, up to a constant. It tells most states apart at once.
    pub hash: u64,
    /// A bit for each class of movers that may have changed. Several classes may share one.
    pub changed_classes: u64,
    /// Whether two movers that are alike have been put in order, since this was cleared.
    pub has_broken_tie: std::cell::Cell<bool>,
}

#[inline]
fn mix(place: u64, value: i64) -> u64 {
    let mixed = (place << 32 ^ value as u64).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9)
}

impl State {
    /// The level as drawn, with no movers, and with the planes of a key of zeros.
    pub fn new(program: &Scalar) -> Self {
        let (world, layout, places) = (program.world, &program.layout, program.world.board.places());
        let mut state = Self {
            key: vec![0; layout.width],
            globals: vec![0; world.variables.len()],
            kinds: program.rules.kinds.len(),
            faces: (0..places).map(|place| world.board.face(place as Cell)).collect(),
            occupants: vec![Occupants::default(); places],
            ..Self::default()
        };
        for (variable, storage) in program.rules.variables.iter().zip(&world.variables) {
            let is_of_cells = matches!(variable.owner, Owner::Cells(_));
            let is_truth = is_of_cells && !variable.is_set && matches!(storage.values, Values::Range(0, 1));
            state.cell_values.push(vec![storage.initial; if is_of_cells && !is_truth { places } else { 0 }]);
            let mut flags = Bitset::default();
            if is_truth && storage.initial == 1 {
                program.board.iter().enumerate().for_each(|(at, &word)| *flags.word_mut(at) = word);
            }
            state.flags.push(flags);
        }
        let set = |state: &mut Self, cell, id, value| {
            state.setting(cell, id, value).map(|change| state.apply(program, change))
        };
        layout.frozen.iter().for_each(|(&(cell, id), &value)| _ = set(&mut state, cell, id, value));
        if let Some(plane) = &layout.terrain {
            state.tiles = program.tiles.clone();
            for &cell in &plane.cells {
                state.apply(
                    program,
                    Change::Faces(Word::of(cell), plane.face(&world.board, cell, plane.domain.decode(0))),
                );
            }
        }
        for (id, plane) in layout.cell_planes() {
            plane.cells.iter().for_each(|&cell| _ = set(&mut state, cell, id, plane.domain.decode(0)));
        }
        state
    }

    #[inline(always)]
    pub fn face(&self, cell: Cell) -> FaceId {
        self.faces.get(cell as usize).copied().unwrap_or(OFF_BOARD)
    }

    /// The bitset of the cells of some tiles.
    #[inline(always)]
    pub fn tile_words<'a>(&'a self, program: &'a Scalar, tiles: TileSet) -> impl Fn(usize) -> u64 {
        program.words_of(if self.tiles.is_empty() { &program.tiles } else { &self.tiles }, tiles)
    }

    /// A word of the bitset of the movers of some kinds that are there.
    #[inline(always)]
    pub fn kind_word(&self, kinds: KindSet, at: usize) -> u64 {
        let (mut word, mut kinds) = (0, kinds.0 & u64::MAX.unbounded_shr(64 - self.kinds as u32));
        while kinds != 0 {
            word |= self.present.get(at * self.kinds + kinds.trailing_zeros() as usize).unwrap_or(&0);
            kinds &= kinds - 1;
        }
        word
    }

    #[inline]
    pub fn is_flag(&self, id: VariableId) -> bool {
        self.cell_values[id].is_empty()
    }

    #[inline]
    pub fn of_cell(&self, id: VariableId, cell: Cell) -> i64 {
        self.cell_values[id].get(cell as usize).copied().unwrap_or_else(|| self.flags[id].has(cell).into())
    }

    /// The change that gives a cell's variable a value, unless it has that.
    #[inline]
    pub fn setting(&self, cell: Cell, id: VariableId, value: i64) -> Option<Change> {
        let change = if self.is_flag(id) {
            Change::Flags(Word::of(cell), id)
        } else {
            Change::OfCell(cell, id, value)
        };
        (self.of_cell(id, cell) != value).then_some(change)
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

    /// A body moved as a whole. Its cells must stay on the board, and in order.
    #[inline]
    pub fn shifted(&mut self, board: &Board, body: Body, by: Offset) -> Body {
        let (first, start) = (board.shift(body.first, by), self.cells.len() as u32);
        for at in (body.start as usize..).take(if body.len > 1 { body.len as usize } else { 0 }) {
            self.cells.push(self.cells[at] + first - body.first);
        }
        Body { first, start, ..body }
    }

    #[inline]
    pub fn occupant(&self, cell: Cell) -> Result<Option<MoverId>, Crowded> {
        let Occupants { count, ids } = self.occupants[cell as usize];
        if count > 1 { Err(Crowded) } else { Ok((count == 1).then_some(ids as MoverId)) }
    }

    /// The bit of the mover on a place, among at most 64. `None` if there are several.
    #[inline]
    pub fn occupant_bit(&self, place: Cell) -> Option<u64> {
        let Occupants { count, ids } = self.occupants.get(place as usize).copied().unwrap_or_default();
        (count <= 1).then(|| u64::from(count) << ids)
    }

    /// Visits the movers on a cell.
    #[inline]
    pub fn each_on(&self, cell: Cell, visit: impl FnMut(MoverId)) {
        match self.occupant(cell) {
            Ok(only) => only.into_iter().for_each(visit),
            Err(Crowded) => {
                (0..self.movers.len())
                    .filter(|&id| self.cells(&self.movers[id].body).contains(&cell))
                    .for_each(visit);
            }
        }
    }

    /// How far a mover can go from a cell, by steps of so many places, before it meets another or a barred face.
    #[inline(always)]
    pub fn free_run(&self, mut cell: Cell, step: i64, is_barred: impl Fn(FaceId) -> bool) -> Cell {
        while self.occupants[(cell + step) as usize].count == 0 && !is_barred(self.face(cell + step)) {
            cell += step;
        }
        cell
    }

    /// Adds a mover that is not yet on the board.
    #[inline(always)]
    pub fn add_mover(&mut self, kind: KindId, class: u32, fields: impl Iterator<Item = i64>) -> MoverId {
        let id = self.movers.len();
        if self.present.len() <= id / 64 * self.kinds {
            self.present.resize(self.present.len() + self.kinds, 0);
        }
        self.movers.push(Mover { kind, class, ..Mover::default() });
        fields.for_each(|value| self.fields.push(value));
        id
    }

    /// Sets a new mover down for good, before any mark is made.
    #[inline(always)]
    pub fn settle(&mut self, id: MoverId, body: Body) {
        self.movers[id].body = body;
        self.toggle_presence(id);
        self.toggle(id, &body, 1);
    }

    /// Takes every mover away, for good.
    pub fn clear_movers(&mut self) {
        for id in 0..self.movers.len() {
            let body = self.movers[id].body;
            self.toggle(id, &body, u32::MAX);
        }
        self.present.iter_mut().for_each(|word| *word = 0);
        self.movers.clear();
        self.fields.clear();
        self.cells.clear();
    }

    /// Adds a mover to the index of cells, or with -1 takes it out.
    #[inline(always)]
    fn toggle(&mut self, id: MoverId, body: &Body, count: u32) {
        let mut note = |&cell: &Cell| {
            let here = &mut self.occupants[cell as usize];
            *here = Occupants { count: here.count.wrapping_add(count), ids: here.ids ^ id as u32 };
        };
        match body.len {
            0 => {}
            1 => note(&body.first),
            len => self.cells[body.start as usize..][..len as usize].iter().for_each(note),
        }
    }

    #[inline(always)]
    fn toggle_presence(&mut self, id: MoverId) {
        self.present[id / 64 * self.kinds + self.movers[id].kind] ^= 1 << (id % 64);
    }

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

    /// What would undo each change since the state was loaded.
    #[inline]
    pub fn trail(&self) -> &[Change] {
        &self.trail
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
        if !ids.is_sorted_by(|&a, &b| {
            self.movers[a as MoverId].body.first < self.movers[b as MoverId].body.first
        }) {
            ids.sort_by(|&a, &b| self.reading_order(program, a as MoverId, b as MoverId));
        }
    }

    #[inline]
    pub fn reading_order(&self, program: &Scalar, a: MoverId, b: MoverId) -> std::cmp::Ordering {
        self.movers[a]
            .body
            .first
            .cmp(&self.movers[b].body.first)
            .then_with(|| self.order_on_one_cell(program, a, b))
    }

    #[cold]
    fn order_on_one_cell(&self, program: &Scalar, a: MoverId, b: MoverId) -> std::cmp::Ordering {
        self.describe(program, a).cmp(&self.describe(program, b)).then_with(|| {
            self.has_broken_tie.set(true);
            (self.movers[a].moved, a).cmp(&(self.movers[b].moved, b))
        })
    }
}

pub type Description = SmallVec<[i64; 8]>;
