//! Interchangeable columns or rows, such as tubes or pegs: where in a packed state each line's content lies.

use itertools::Itertools;
use smallvec::SmallVec;

use super::layout::{Chunk, Domain, Layout, Plane};
use super::scalarset::{self, Axis};
use super::{Executor, Machine, Reason, check};
use crate::budget::{Budget, Limit};
use crate::edges::Scratch;
use crate::search::{Content, Field, Parts};
use crate::world::{Cell, EDGE};

/// On a larger board, sorting its lines takes longer than a state is worth.
const MAX_PLACES: usize = 1 << 12;
/// An item of a content is a mover's class, its cell's position along the line, and its fields. Or it is a face.
const FIELD_BITS: u32 = 32;
const ALONG_BITS: u32 = 12;
const FACE: u64 = 1 << 63;

/// The lines of a board, with those that can swap contents together.
pub struct Lines<'m, 'w> {
    machine: &'m Machine<'w>,
    groups: Vec<usize>,
    classes: Vec<Class>,
    /// For each class, how many records it and those before it have.
    ends: Vec<usize>,
    /// For each line, its cells that can change.
    faces: Vec<Vec<Face>>,
    are_paired: bool,
}

/// Interchangeable movers. A record is a place, above the fields.
struct Class {
    records: Vec<Field>,
    field_bits: u32,
    /// For each code of a place, its line and its position along that. `None` for the edge.
    places: Vec<Option<(usize, usize)>>,
    /// For each line and position along it, the code.
    codes: Vec<Vec<Option<u64>>>,
}

/// Where a cell's face is kept.
struct Face {
    field: Field,
    /// The code that the cell has for the face that it was drawn with, and the code that any cell has for that face.
    drawn: (u64, u64),
}

impl<'w> Machine<'w> {
    pub fn lines(&self) -> Result<(Lines<'_, 'w>, String), Reason> {
        let (layout, prepared) = self.layout().zip(self.prepared.as_ref()).ok_or("the simulator ran")?;
        let (board, rules) = (&self.world.board, &*prepared.rules);
        let alike = |(axis, count)| Some((axis, scalarset::check(rules, axis, count)?));
        let (axis, is_paired) = [(Axis::Columns, board.cols), (Axis::Rows, board.rows)]
            .into_iter()
            .filter(|&(_, count)| count > 1)
            .find_map(alike)
            .ok_or("the rules can tell the order of the columns, and of the rows")?;
        let is_plain = board.places() <= MAX_PLACES
            && layout.layers.is_empty()
            && layout.clock.is_none()
            && layout.crowd.is_none()
            && layout.cell_planes().next().is_none()
            && rules.kinds.iter().all(|kind| *kind.size.end() == 1);
        check(is_plain, "a state holds more than tiles and one-cell movers in slots, or the board is large")?;
        check(!layout.slots.is_empty() || layout.terrain.is_some(), "nothing on the board can change")?;
        let (count, length) =
            if axis == Axis::Columns { (board.cols, board.rows) } else { (board.rows, board.cols) };
        let cell = |line: usize, along: usize| match axis {
            Axis::Columns => board.cell_at(along as i64, line as i64),
            Axis::Rows => board.cell_at(line as i64, along as i64),
        };
        let mut lines =
            Vec::from_iter((0..count).map(|line| Vec::from_iter((0..length).map(|along| cell(line, along)))));

        let domains =
            layout.slots.iter().map(|slot| &layout.parts[slot.cells[0]].domain).dedup().collect_vec();
        let painted = |cell: Cell| layout.terrain.as_ref().is_some_and(|plane| plane.locate(cell).is_some());
        // Compiled rules may take it that a cell shows only its drawn face, or one that is painted.
        let look = |&cell: &Cell| {
            let is_any = painted(cell) && prepared.summary.new_faces.contains(&board.face(cell));
            let holders = domains.iter().map(|domain| domain.encode(cell).is_some());
            ((!is_any).then(|| board.face(cell)), holders.chain([painted(cell)]).collect_vec())
        };
        let looks = |line: &Vec<Cell>| line.iter().map(look).collect_vec();
        lines.sort_by_cached_key(looks);
        let alike = lines.iter().map(looks).dedup_with_count().collect_vec();
        let is_of_state = |(_, holders): &(_, Vec<bool>)| holders.contains(&true);
        let of_state = alike.iter().filter(|(_, looks)| looks.iter().any(is_of_state));
        let most = of_state.map(|&(count, _)| count).max().unwrap_or(0);
        check(most > 1, "no two lines that can change are drawn alike")?;
        let groups = alike
            .iter()
            .enumerate()
            .flat_map(|(group, &(count, _))| std::iter::repeat_n(group, count))
            .collect();

        let classes =
            classes(layout, &lines).ok_or("the movers' places are not listed, or their fields are wide")?;
        let of_line = |line: &Vec<Cell>| {
            line.iter().filter_map(|&cell| self.face(layout, layout.terrain.as_ref()?, cell)).collect()
        };
        let has_only_lines = layout.counters.is_empty()
            && layout.globals.iter().all(|source| matches!(source, super::layout::Source::Fixed(_)));
        let are_paired = is_paired && has_only_lines && matches!(self.executor, Executor::Scalar(_));
        let add = |total: &mut usize, class: &Class| {
            *total += class.records.len();
            Some(*total)
        };
        let ends = classes.iter().scan(0, add).collect();
        let words =
            format!("{most} {} are interchangeable", if axis == Axis::Columns { "columns" } else { "rows" });
        Ok((
            Lines {
                machine: self,
                groups,
                classes,
                ends,
                faces: lines.iter().map(of_line).collect(),
                are_paired,
            },
            words,
        ))
    }

    fn face(&self, layout: &Layout, plane: &Plane, cell: Cell) -> Option<Face> {
        let (field, board) = (layout.field_of_cell(plane, cell)?, &self.world.board);
        let face = board.face(cell);
        let own = plane.domain.encode(plane.value(board, cell, face))?;
        Some(Face { field, drawn: (own, plane.domain.encode(face.into()).unwrap_or(own)) })
    }
}

fn classes(layout: &Layout, lines: &[Vec<Cell>]) -> Option<Vec<Class>> {
    let mut classes = Vec::new();
    for class in &layout.classes {
        let Some(first) = layout.first_slot(class) else { continue };
        let ([chunk], place) = (&class.records[0][..], &layout.parts[layout.slots[first].cells[0]]) else {
            return None;
        };
        let (Domain::List(cells), field_bits @ ..=FIELD_BITS) = (&place.domain, place.shift - chunk.shift)
        else {
            return None;
        };
        let code = |&cell: &Cell| place.domain.encode(cell).filter(|_| cell != EDGE);
        let codes = lines.iter().map(|line| line.iter().map(code).collect_vec()).collect_vec();
        let mut places = vec![None; cells.len()];
        for (line, codes) in codes.iter().enumerate() {
            for (along, code) in codes.iter().enumerate() {
                code.inspect(|&code| places[code as usize] = Some((line, along)));
            }
        }
        let records = class.records.iter().flatten().map(Chunk::field);
        classes.push(Class { records: records.collect(), field_bits, places, codes });
    }
    Some(classes)
}

impl Parts for Lines<'_, '_> {
    fn groups(&self) -> &[usize] {
        &self.groups
    }

    fn split(&self, key: &[u64], out: &mut Vec<Content>) {
        out.iter_mut().for_each(Content::clear);
        out.resize_with(self.groups.len(), Content::new);
        for (class, index) in self.classes.iter().zip(0_u64..) {
            for record in class.records.iter().map(|record| record.get(key)) {
                if let Some((line, along)) = class.places[(record >> class.field_bits) as usize] {
                    let fields = record & ((1 << class.field_bits) - 1);
                    out[line].push((index << ALONG_BITS | along as u64) << FIELD_BITS | fields);
                }
            }
        }
        for (content, faces) in out.iter_mut().zip(&self.faces) {
            for &Face { field, drawn: (own, common) } in faces {
                content.push(FACE | if field.get(key) == own { common } else { field.get(key) });
            }
        }
    }

    fn join(&self, contents: &[&Content], key: &mut [u64]) {
        // Each class's records are filled from the top, and those of movers that are gone stay 0.
        let mut records = SmallVec::<[u64; 64]>::from_elem(0, self.ends.last().copied().unwrap_or(0));
        let mut ends = SmallVec::<[usize; 32]>::from_slice(&self.ends);
        let (records, ends) = (&mut records[..], &mut ends[..]);
        for (line, content) in contents.iter().enumerate().rev() {
            let (movers, faces) = content.split_at(content.len() - self.faces[line].len());
            for &item in movers {
                let index = (item >> FIELD_BITS >> ALONG_BITS) as usize;
                let (class, along) =
                    (&self.classes[index], (item >> FIELD_BITS) as usize % (1 << ALONG_BITS));
                ends[index] -= 1;
                records[ends[index]] = class.codes[line][along].unwrap_or(0) << class.field_bits
                    | item & ((1 << FIELD_BITS) - 1);
            }
            for (&Face { field, drawn: (own, common) }, &item) in self.faces[line].iter().zip(faces) {
                field.set(key, if item ^ FACE == common { own } else { item ^ FACE });
            }
        }
        let mut rest = &mut records[..];
        for class in &self.classes {
            let own = rest.split_off_mut(..class.records.len()).unwrap_or_default();
            own.sort_unstable();
            class.records.iter().zip(own).for_each(|(field, record)| field.set(key, *record));
        }
    }

    fn are_paired(&self) -> bool {
        self.are_paired
    }

    fn judge(
        &self,
        keys: &[u64],
        scratch: &mut Scratch,
        budget: &Budget,
    ) -> Result<Vec<Option<bool>>, Limit> {
        match &self.machine.executor {
            Executor::Scalar(scalar) => scalar.judge(keys, scratch.get(), budget),
            Executor::Vector(_) | Executor::Simulator(_) => Ok(vec![None; keys.len() / self.machine.width()]),
        }
    }
}
