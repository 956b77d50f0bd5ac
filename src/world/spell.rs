//! Values and texts as they are printed.

use super::{Cell, EDGE, Eval, MoverId, Position, Trouble, World};
use crate::budget::Limit;
use crate::rules::{Glyph, Offset, Sort, Text, Ways};

impl World {
    /// A single value, as it appears among a move's arguments.
    pub fn spell(&self, position: &Position, sort: Sort, value: i64) -> String {
        match sort {
            Sort::Int => value.to_string(),
            Sort::Bool => (value != 0).to_string(),
            Sort::Enum(id) => self.rules.enums[id].members[value as usize].clone(),
            Sort::Direction => {
                let offset = Offset::from_code(value);
                let vertical = self
                    .pitch()
                    .map(|pitch| [("above", Offset::new(-pitch, 0)), ("below", Offset::new(pitch, 0))]);
                let named = self
                    .rules
                    .ways
                    .named()
                    .chain(vertical.into_iter().flatten())
                    .find(|&(_, way)| way == offset);
                named.map_or_else(|| format!("r{:+}c{:+}", offset.rows, offset.cols), |(name, _)| name.into())
            }
            Sort::Cell(_) => self.spell_cell(value),
            Sort::Mover(_) => self.spell_mover(position, value as MoverId),
        }
    }

    fn spell_cell(&self, cell: Cell) -> String {
        let (row, col) = self.board.row_col(cell);
        match self.pitch() {
            _ if cell == EDGE => "edge".into(),
            Some(pitch) => format!("f{}r{}c{col}", row / pitch, row % pitch),
            None => format!("r{row}c{col}"),
        }
    }

    fn spell_mover(&self, position: &Position, id: MoverId) -> String {
        let mover = &position.movers[id];
        let others = || position.present().filter(|&(other, _)| other != id);
        let Some(&anchor) = mover.cells.first() else { return "gone".into() };
        match mover.glyph {
            Some(glyph) if others().all(|(_, other)| other.glyph != mover.glyph) => glyph.to_string(),
            None if others().all(|(_, other)| other.kind != mover.kind) => {
                self.rules.kinds[mover.kind].name.clone()
            }
            _ => match others().filter(|&(other, each)| other < id && each.cells[0] == anchor).count() {
                0 => self.spell_cell(anchor),
                earlier => format!("{}.{}", self.spell_cell(anchor), earlier + 1),
            },
        }
    }

    /// The glyph that shows a mover now: one that fits its field, and for choice the one it was drawn with.
    pub fn glyph_of(&self, position: &Position, id: MoverId) -> Option<Glyph> {
        let mover = &position.movers[id];
        let kind = &self.rules.kinds[mover.kind];
        let fitting = kind
            .glyphs
            .iter()
            .filter(|each| kind.glyph_field.is_none_or(|id| mover.fields[id] == each.value));
        fitting.min_by_key(|each| Some(each.glyph) != mover.glyph).map(|each| each.glyph)
    }
}

impl Eval<'_> {
    /// A part that faults is `?`.
    pub fn text(&mut self, text: &Text) -> Result<String, Limit> {
        match self.try_text(text) {
            Ok(Some(text)) => self.budget.spend(text.len()).map(|()| text),
            Ok(None) | Err(Trouble::Fault(_)) => Ok("?".into()),
            Err(Trouble::Limit(limit)) => Err(limit),
        }
    }

    fn try_text(&mut self, text: &Text) -> Result<Option<String>, Trouble> {
        let (world, position) = (self.world, self.position);
        Ok(match text {
            Text::Literal(literal) => Some(literal.clone()),
            Text::Join(parts) => Some(parts.iter().map(|part| self.text(part)).collect::<Result<_, _>>()?),
            Text::Value(expr) => {
                let members =
                    if expr.ty.is_set() { self.ordered(expr)? } else { [self.one(expr)?][..].into() };
                let mut words = String::new();
                for (at, &member) in members.iter().enumerate() {
                    self.budget.spend(position.movers.len())?;
                    words.extend([
                        if at > 0 { " " } else { "" },
                        &world.spell(position, expr.ty.sort(), member),
                    ]);
                }
                Some(words)
            }
            Text::Letter(expr, letters) => {
                let value = self.one(expr)?;
                let at = match expr.ty.sort() {
                    Sort::Direction => [&world.directions()[..], &Ways::DIAGONALS]
                        .iter()
                        .find_map(|ring| ring.iter().position(|way| way.code() == value)),
                    _ => usize::try_from(value).ok(),
                };
                at.and_then(|at| letters.get(at)).map(char::to_string)
            }
            Text::Name(expr) => match (expr.ty.sort(), self.one(expr)?) {
                (Sort::Mover(_), id) => {
                    let kind = &world.rules.kinds[self.mover(id).kind];
                    let glyph = self.mover(id).glyph.or_else(|| world.glyph_of(position, id as MoverId));
                    Some(glyph.map_or_else(|| kind.name.clone(), |glyph| glyph.to_string()))
                }
                (_, EDGE) => None,
                (_, cell) => Some(world.rules.faces[world.face(position, cell) as usize].glyph.to_string()),
            },
            Text::If(condition, then, otherwise) => {
                let chosen = if self.holds(condition)? { then } else { otherwise };
                Some(self.text(chosen)?)
            }
        })
    }
}
