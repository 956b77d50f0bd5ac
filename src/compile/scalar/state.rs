//! A position in arrays, with indexes by cell.

use smallvec::SmallVec;

use super::Scalar;
use super::arena::Bitset;
use super::trail::Change;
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
    pub cells: Vec<Cell>,
    occupants: Vec<Occupants>,
    pub faces: Vec<FaceId>,
    /// As the executor's, and empty unless cells can change.
    pub tiles: Vec<u64>,
    /// By variable, then by place. It is empty for a truth, which has flags instead.
    pub cell_values: Vec<Vec<i64>>,
    pub flags: Vec<Bitset>,
    /// What would undo each change since the state was loaded.
    pub trail: Vec<Change>,
    /// A Zobrist hash, up to a constant. It tells most states apart at once.
    pub hash: u64,
    /// A bit for each class of movers that may have changed. Several classes may share one.
    pub changed_classes: u64,
    /// Whether two movers that are alike have been put in order, since this was cleared.
    pub has_broken_tie: std::cell::Cell<bool>,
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

    /// Where a mover comes to by steps of so many places, before it meets another or a barred face, and in how many.
    #[inline(always)]
    pub fn free_run(&self, mut cell: Cell, step: i64, is_barred: impl Fn(FaceId) -> bool) -> (Cell, u64) {
        let (faces, mut steps) = (&self.faces[..], 0);
        let occupants = &self.occupants[..faces.len()];
        while occupants[(cell + step) as usize].count == 0 && !is_barred(faces[(cell + step) as usize]) {
            (cell, steps) = (cell + step, steps + 1);
        }
        (cell, steps)
    }

    /// Adds a mover that is not yet on the board.
    #[inline(always)]
    pub fn add_mover(&mut self, kind: KindId, class: u32, fields: impl Iterator<Item = i64>) -> MoverId {
        let id = self.movers.len();
        if self.present.len() <= id / 64 * self.kinds {
            self.present.resize(self.present.len() + self.kinds, 0);
        }
        self.movers.push(Mover { kind, class, ..Mover::default() });
        self.fields.extend(fields);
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
    pub fn toggle(&mut self, id: MoverId, body: &Body, count: u32) {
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
    pub fn toggle_presence(&mut self, id: MoverId) {
        self.present[id / 64 * self.kinds + self.movers[id].kind] ^= 1 << (id % 64);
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
