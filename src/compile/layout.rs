//! Where each part of a position lives in a packed state.

use std::collections::BTreeMap;
use std::ops::Range as Indexes;

use super::clock::Clock;
use crate::ir::Range;
use crate::rules::{FaceId, KindId, KindSet, MeasureId, OFF_BOARD, Offset, VariableId};
use crate::search::{Field, Sparse};
use crate::world::{Board, Cell, Mover};

/// A word's top bit stays clear, so words are never negative and a store can mark its empty slots.
pub const WORD_BITS: u32 = 63;

/// Indexes [`Layout::parts`].
pub type PartId = usize;

/// The values that a part can have. A state keeps a value's position among them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Domain {
    Range(Range),
    /// In rising order.
    List(Vec<i64>),
}

impl Domain {
    pub fn range(&self) -> Range {
        match self {
            Self::Range(range) => *range,
            Self::List(values) => Range::new(values[0], values[values.len() - 1]),
        }
    }

    #[inline]
    pub fn last_code(&self) -> u64 {
        match self {
            Self::Range(range) => range.span(),
            Self::List(values) => values.len() as u64 - 1,
        }
    }

    #[inline]
    pub fn bits(&self) -> u32 {
        64 - self.last_code().leading_zeros()
    }

    #[inline]
    pub fn encode(&self, value: i64) -> Option<u64> {
        match self {
            Self::Range(range) => range.has(value).then(|| value.abs_diff(range.lo)),
            Self::List(values) => values.binary_search(&value).ok().map(|at| at as u64),
        }
    }

    #[inline]
    pub fn decode(&self, code: u64) -> i64 {
        match self {
            Self::Range(range) => range.lo.wrapping_add_unsigned(code),
            Self::List(values) => values[(code as usize).min(values.len() - 1)],
        }
    }
}

/// One number of a state.
#[derive(Clone, Debug)]
pub struct StateVariable {
    pub domain: Domain,
    pub word: usize,
    pub shift: u32,
}

/// Neighbouring parts of one word that are packed, and sorted, as one number.
#[derive(Clone, Debug)]
pub struct Chunk {
    pub parts: Indexes<PartId>,
    pub word: usize,
    pub shift: u32,
    pub bits: u32,
}

impl Chunk {
    #[inline]
    pub fn mask(&self) -> u64 {
        ((1 << self.bits) - 1) << self.shift
    }

    pub fn field(&self) -> Field {
        Field { word: self.word, shift: self.shift, bits: self.bits }
    }
}

/// Records with the same parts, kept in sorted order. So interchangeable movers make one state however
/// they are arranged. Whatever is not a mover is a class of one.
#[derive(Clone, Debug)]
pub struct Class {
    pub name: String,
    pub records: Vec<Vec<Chunk>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Fixed(i64),
    StateVariable(PartId),
    Clock,
}

/// The room for one mover. Its first cell is the edge while it is gone, and its other parts are then 0.
#[derive(Clone, Debug)]
pub struct Slot {
    /// The mover drawn, or one like those to be spawned.
    pub model: Mover,
    /// The first cell of a rigid mover. Of any other, each cell in order, then the edge for those it lacks.
    pub cells: Vec<PartId>,
    /// For a rigid mover, the offsets of its cells from the first.
    pub shape: Option<Vec<Offset>>,
    /// Indexed by variable.
    pub fields: Vec<Source>,
}

/// A small number for each of some cells, in consecutive parts.
#[derive(Clone, Debug)]
pub struct Plane {
    pub cells: Vec<Cell>,
    pub domain: Domain,
    pub parts: Indexes<PartId>,
    pub cells_a_part: usize,
}

/// In a plane of faces, it stands for whatever face the cell was drawn with. No cell has this one.
pub const AS_DRAWN: i64 = OFF_BOARD as i64;

impl Plane {
    #[inline]
    pub fn bits(&self) -> u32 {
        self.domain.bits().max(1)
    }

    /// What a plane of faces keeps for a cell's face, and the face that it means by a value.
    #[inline]
    pub fn value(&self, board: &Board, cell: Cell, face: FaceId) -> i64 {
        if self.domain.decode(0) == AS_DRAWN && face == board.face(cell) { AS_DRAWN } else { face.into() }
    }

    #[inline]
    pub fn face(&self, board: &Board, cell: Cell, value: i64) -> FaceId {
        if value == AS_DRAWN { board.face(cell) } else { value as FaceId }
    }

    /// Which of the plane's parts holds a cell, and at which bit.
    pub fn locate(&self, cell: Cell) -> Option<(usize, u32)> {
        let at = self.cells.binary_search(&cell).ok()?;
        Some((at / self.cells_a_part, (at % self.cells_a_part) as u32 * self.bits()))
    }
}

/// All the movers of a kind as a bitboard.
#[derive(Clone, Debug)]
pub struct Bitboard {
    pub model: Mover,
    /// How many are drawn. Play adds none.
    pub movers: u32,
    pub plane: Plane,
}

/// Solid one-cell movers that fill all but one of the cells that they can reach.
pub struct Crowd {
    /// The place of each.
    pub parts: Vec<PartId>,
    pub cells: Vec<Cell>,
}

impl Crowd {
    /// The exclusive or of the codes of all the cells. With the movers' codes, it leaves the gap's.
    pub fn all_codes(&self) -> i64 {
        (0..self.cells.len() as i64).fold(0, |all, code| all ^ code)
    }
}

#[derive(Default)]
pub struct Layout {
    /// Words in a state.
    pub width: usize,
    /// The bits in use in the last word.
    pub last_bits: u32,
    pub parts: Vec<StateVariable>,
    pub classes: Vec<Class>,
    /// Indexed by variable.
    pub globals: Vec<Source>,
    pub cell_variables: Vec<Option<Plane>>,
    /// The values that the start gave to cells, and that play never changes.
    pub frozen: BTreeMap<(Cell, VariableId), i64>,
    /// The globals that are scratch, which are otherwise fixed at their first values, and the cells' variables.
    pub scratch: Vec<(VariableId, Domain)>,
    pub scratch_of_cells: Vec<VariableId>,
    pub slots: Vec<Slot>,
    /// The kinds that may come to have more movers than slots.
    pub cramped: KindSet,
    pub layers: Vec<Bitboard>,
    /// The faces of the cells that can change.
    pub terrain: Option<Plane>,
    /// The totals of the measures whose limit the search can't enforce by itself.
    pub counters: Vec<(MeasureId, PartId)>,
    pub clock: Option<(std::sync::Arc<Clock>, PartId)>,
    /// Whether two solid movers never share a cell.
    pub exclusive: bool,
    pub crowd: Option<Crowd>,
}

impl Layout {
    /// Adds a class of so many records. Gives the first part of each; the others follow it.
    pub fn add_class(&mut self, name: &str, codecs: &[Domain], count: usize) -> Vec<PartId> {
        let mut runs = vec![(0..0, 0)];
        for (at, domain) in codecs.iter().enumerate() {
            match runs.last_mut() {
                Some((run, bits)) if *bits + domain.bits() <= WORD_BITS => {
                    (run.end, *bits) = (at + 1, *bits + domain.bits())
                }
                _ => runs.push((at..at + 1, domain.bits())),
            }
        }
        let mut record =
            || runs.iter().map(|(run, bits)| self.add_chunk(&codecs[run.clone()], *bits)).collect::<Vec<_>>();
        let records: Vec<_> = (0..count).map(|_| record()).collect();
        let firsts = records.iter().map(|record| record[0].parts.start).collect();
        self.classes.push(Class { name: name.into(), records });
        firsts
    }

    fn add_chunk(&mut self, codecs: &[Domain], bits: u32) -> Chunk {
        if self.last_bits + bits > WORD_BITS {
            (self.width, self.last_bits) = (self.width + 1, 0);
        }
        let chunk = Chunk {
            parts: self.parts.len()..self.parts.len() + codecs.len(),
            word: self.width - 1,
            shift: self.last_bits,
            bits,
        };
        for domain in codecs {
            self.parts.push(StateVariable {
                domain: domain.clone(),
                word: chunk.word,
                shift: self.last_bits,
            });
            self.last_bits += domain.bits();
        }
        chunk
    }

    pub fn add_part(&mut self, name: &str, domain: Domain) -> PartId {
        self.add_class(name, &[domain], 1)[0]
    }

    /// If it `is_split`, each cell is a part.
    pub fn add_plane(&mut self, name: &str, cells: Vec<Cell>, domain: Domain, is_split: bool) -> Plane {
        let (first, bits) = (self.parts.len(), domain.bits().max(1));
        let cells_a_part = if is_split { 1 } else { (WORD_BITS / bits) as usize };
        for run in cells.chunks(cells_a_part) {
            self.add_part(
                name,
                Domain::Range(Range::new(0, ((1_u64 << (run.len() as u32 * bits)) - 1) as i64)),
            );
        }
        Plane { cells, domain, parts: first..self.parts.len(), cells_a_part }
    }

    pub fn field(&self, part: PartId) -> Field {
        let StateVariable { domain, word, shift } = &self.parts[part];
        Field { word: *word, shift: *shift, bits: domain.bits() }
    }

    /// The slot of a class's first record. `None` if the class is not one of movers.
    pub fn first_slot(&self, class: &Class) -> Option<usize> {
        let record = class.records.first()?;
        self.slots.iter().position(|slot| record.iter().any(|chunk| chunk.parts.contains(&slot.cells[0])))
    }

    /// Those of the layers, the terrain and the cells' variables.
    pub fn planes(&self) -> impl Iterator<Item = &Plane> {
        let layers = self.layers.iter().map(|layer| &layer.plane);
        layers.chain(&self.terrain).chain(self.cell_variables.iter().flatten())
    }

    /// Each part of a plane, with its cells.
    pub fn parts_of<'a>(&'a self, plane: &'a Plane) -> impl Iterator<Item = (&'a StateVariable, &'a [Cell])> {
        self.parts[plane.parts.clone()].iter().zip(plane.cells.chunks(plane.cells_a_part))
    }

    pub fn field_of_cell(&self, plane: &Plane, cell: Cell) -> Option<Field> {
        let (part, shift) = plane.locate(cell)?;
        let part = self.field(plane.parts.start + part);
        Some(Field { shift: part.shift + shift, bits: plane.bits(), ..part })
    }

    pub fn layer_of(&self, kind: KindId) -> Option<usize> {
        self.layers.iter().position(|layer| layer.model.kind == kind)
    }

    pub fn sparse(&self) -> Option<Sparse> {
        let first = self.layers.first().filter(|_| self.width == 1)?;
        let shift = self.parts[first.plane.parts.start].shift;
        let empty_cells: u32 =
            self.layers.iter().map(|layer| layer.plane.cells.len() as u32 - layer.movers).sum();
        Some(Sparse { shift, most_ones: self.last_bits - shift - empty_cells })
    }

    /// The names of the parts, with the bits that each takes.
    pub fn describe(&self) -> Vec<(String, u32)> {
        let mut named = Vec::<(String, u32)>::new();
        for class in &self.classes {
            let bits = class.records.iter().flatten().map(|chunk| chunk.bits).sum();
            match named.iter_mut().find(|(name, _)| *name == class.name) {
                Some((_, total)) => *total += bits,
                None => named.push((class.name.clone(), bits)),
            }
        }
        named.retain(|&(_, bits)| bits > 0);
        named
    }
}

/// The codec of the faces that changing cells can show.
pub fn palette(faces: impl Iterator<Item = FaceId>) -> Domain {
    let mut faces: Vec<_> = faces.map(i64::from).collect();
    faces.sort_unstable();
    faces.dedup();
    Domain::List(faces)
}
