//! Reading and changing the parts of a position, within what the rules allow.

use super::{Cause, Cell, EDGE, MAX_MOVERS, Mover, Position, Value, World};
use crate::budget::{Budget, Ceiling, Limit};
use crate::rules::{FaceId, KindId, Owner, TileId, TileSet, VariableId};

impl World {
    /// Gives a new mover its fields.
    pub fn outfit(&self, mut mover: Mover) -> Mover {
        let value = |id| if self.has_field(mover.kind, id) { self.first_value(&mover, id) } else { 0 };
        mover.fields = (0..self.variables.len()).map(value).collect();
        mover
    }

    pub fn has_field(&self, kind: KindId, id: VariableId) -> bool {
        matches!(self.rules.variables[id].owner, Owner::Movers(kinds) if kinds.has(kind))
    }

    pub(super) fn first_value(&self, mover: &Mover, id: VariableId) -> i64 {
        let kind = &self.rules.kinds[mover.kind];
        let drawn = kind.glyphs.iter().find(|each| Some(each.glyph) == mover.glyph);
        drawn.filter(|_| kind.glyph_field == Some(id)).map_or(self.variables[id].initial, |each| each.value)
    }

    /// A value in the form in which its variable keeps it.
    pub fn stored(&self, id: VariableId, value: &Value) -> Result<i64, Cause> {
        let position = |member| self.variables[id].values.position(member).ok_or(Cause::OutOfRange);
        match value {
            Value::One(value) => position(*value).map(|_| *value),
            Value::Set(members) => {
                members.iter().try_fold(0, |mask, &member| Ok(mask | 1 << position(member)?))
            }
        }
    }

    /// A variable as it is kept. `owner` is its cell or mover, if it has one.
    pub fn read(&self, position: &Position, id: VariableId, owner: i64) -> Result<i64, Cause> {
        match self.rules.variables[id].owner {
            Owner::Global => Ok(position.globals[id]),
            Owner::Cells(tiles) => {
                self.face_of(position, owner, tiles)?;
                Ok(position.cell_values.get(&(owner, id)).copied().unwrap_or(self.variables[id].initial))
            }
            Owner::Movers(kinds) => match &position.movers[owner as usize] {
                mover if !mover.is_present() => Err(Cause::Gone),
                mover if !kinds.has(mover.kind) => Err(Cause::NoSuchField),
                mover => Ok(mover.fields[id]),
            },
        }
    }

    pub fn write(
        &self,
        position: &mut Position,
        id: VariableId,
        owner: i64,
        value: &Value,
    ) -> Result<(), Cause> {
        self.read(position, id, owner)?;
        let stored = self.stored(id, value)?;
        match self.rules.variables[id].owner {
            Owner::Global => position.globals[id] = stored,
            Owner::Cells(_) if stored == self.variables[id].initial => {
                _ = position.cell_values.remove(&(owner, id))
            }
            Owner::Cells(_) => _ = position.cell_values.insert((owner, id), stored),
            Owner::Movers(_) => position.movers[owner as usize].fields[id] = stored,
        }
        Ok(())
    }

    /// The face of a cell that must be one of some tiles.
    pub fn face_of(&self, position: &Position, cell: Cell, tiles: TileSet) -> Result<FaceId, Cause> {
        match self.face(position, cell) {
            face if self.is_of(face, tiles) => Ok(face),
            _ if cell == EDGE => Err(Cause::Edge),
            _ => Err(Cause::NoSuchField),
        }
    }

    /// The face of the same tile whose field has a value.
    pub fn face_with_value(&self, face: FaceId, value: i64) -> Option<FaceId> {
        let faces = &self.rules.faces;
        let of_tile = self.rules.tiles[faces[face as usize].tile].faces.clone();
        std::iter::once(face).chain(of_tile).find(|&each| faces[each as usize].value == value)
    }

    /// Says whether the cell changed.
    pub fn paint(&self, position: &mut Position, cell: Cell, face: FaceId, unless: Option<TileId>) -> bool {
        let tile = |face: FaceId| self.rules.faces[face as usize].tile;
        let old = self.face(position, cell);
        if cell == EDGE || old == face || unless == Some(tile(old)) {
            return false;
        }
        if tile(old) != tile(face) {
            for (id, variable) in self.rules.variables.iter().enumerate() {
                if matches!(variable.owner, Owner::Cells(tiles) if !tiles.has(tile(old)) || !tiles.has(tile(face)))
                {
                    position.cell_values.remove(&(cell, id));
                }
            }
        }
        if face == self.board.face(cell) {
            position.painted.remove(&cell);
        } else {
            position.painted.insert(cell, face);
        }
        true
    }

    /// Whether a mover of a kind may cover these cells.
    pub fn check_shape(&self, kind: KindId, cells: &[Cell]) -> Result<(), Cause> {
        if cells.contains(&EDGE) {
            Err(Cause::Edge)
        } else if self.rules.kinds[kind].size.contains(&cells.len()) {
            Ok(())
        } else {
            Err(Cause::WrongSize)
        }
    }

    /// Whether a position has room for new movers on some cells.
    pub fn allow_movers(&self, position: &Position, cells: &[Cell], budget: &Budget) -> Result<(), Limit> {
        let count = position.movers.len() + cells.len();
        if count > MAX_MOVERS {
            return Err(Ceiling::Movers.into());
        }
        budget.spend(count)?;
        budget.allow_memory((count * (size_of::<Mover>() + 8 * self.variables.len())) as u64)
    }

    /// Adds movers at the end of the position's list.
    pub fn spawn(&self, position: &mut Position, kind: KindId, cells: &[Cell]) -> Result<(), Cause> {
        let each_covers = if *self.rules.kinds[kind].size.end() == 1 { 1 } else { cells.len().max(1) };
        for body in cells.chunks(each_covers) {
            self.check_shape(kind, body)?;
            position.movers.push(self.outfit(Mover::new(kind, None, body.into())));
        }
        let count = position.present().filter(|(_, mover)| mover.kind == kind).count() as i64;
        let most = self.most_movers.get(kind).copied().flatten();
        if most.is_some_and(|most| count > most) { Err(Cause::TooMany) } else { Ok(()) }
    }
}
