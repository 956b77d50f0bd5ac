//! Boards of several floors, written out as arithmetic on the rows of one grid.

use super::build::{ANY_CELL, At};
use super::convert::is_place;
use super::{Checker, Checking};
use crate::diagnostic::Span;
use crate::rules::*;
use crate::syntax::ast::InputKind;

/// The first constant of rules with floors. No name in a rule file is spelled so.
const PITCH: (ConstantId, &str) = (0, "the floors' pitch");

fn pitch(at: At) -> Expr {
    at.expr(ExprKind::Constant(PITCH.0), Type::INT)
}

fn number(id: NumberId, at: At) -> Expr {
    at.expr(ExprKind::Number(id), Type::INT)
}

/// How many rows an offset may span within a floor.
fn reach(at: At) -> Expr {
    at.binary(Binary::Divide, pitch(at), at.int(2))
}

/// The floor and the row of a cell, or how many of each a direction goes. The value is copied.
fn floor_and_row(value: &Expr, at: At) -> (Expr, Expr) {
    let bias = if value.ty == Type::DIRECTION { reach(at) } else { at.int(0) };
    let rows = at.binary(Binary::Add, at.unary(Unary::Row, value.clone()), bias.clone());
    let row = at.binary(Binary::Subtract, at.binary(Binary::Modulo, rows.clone(), pitch(at)), bias);
    (at.binary(Binary::Divide, rows, pitch(at)), row)
}

impl Checker<'_> {
    pub(super) fn declare_floors(&mut self) {
        let mut items = self.declared_layouts().iter().flatten();
        if let Some(item) =
            items.find(|item| matches!(&item.kind, InputKind::Board(board) if board.floors.is_some()))
        {
            self.rules.input.floors = Some(Floors { are_far_apart: false });
            self.add_constant(PITCH.1, At(&item.span).int(0));
        }
    }

    /// Notes that the rules use offsets of several rows.
    pub(super) fn part_floors(&mut self) {
        self.rules.input.floors.iter_mut().for_each(|floors| floors.are_far_apart = true);
    }

    /// Says in the rules what [`Floors::pitch`] says to the reader, once all offsets have been seen.
    pub(super) fn space_floors(&mut self) {
        let Some(Floors { are_far_apart }) = self.rules.input.floors else { return };
        let value = &mut self.rules.constants[PITCH.0].value;
        let span = value.span.clone();
        let at = At(&span);
        let (times, least) = if are_far_apart { (2, Floors::LEAST_REACH) } else { (1, 2) };
        let rows = at.binary(Binary::Max, number(ROWS, at), at.int(least));
        *value = at.binary(Binary::Add, at.binary(Binary::Multiply, at.int(times), rows), at.int(1));
    }

    pub(super) fn floor_count(&mut self, at: At) -> Expr {
        if self.rules.input.floors.is_none() {
            return at.int(1);
        }
        self.derived("floor count", at, |this| {
            let last = at.unary(Unary::Last, at.tiles(this.all_tiles()));
            this.share(last, |_, last| at.binary(Binary::Add, floor_and_row(&last, at).0, at.int(1)))
        })
    }

    /// `.row` of a cell or a direction that may be copied.
    pub(super) fn row_of(&self, value: &Expr, at: At) -> Expr {
        self.rules
            .input
            .floors
            .map_or_else(|| at.unary(Unary::Row, value.clone()), |_| floor_and_row(value, at).1)
    }

    pub(super) fn cell_count(&mut self, at: At) -> Expr {
        at.binary(
            Binary::Multiply,
            self.floor_count(at),
            at.binary(Binary::Multiply, number(ROWS, at), number(COLS, at)),
        )
    }

    /// `above` or `below`.
    pub(super) fn vertical(&self, is_below: bool, at: At) -> Expr {
        at.binary(
            Binary::Offset,
            if is_below { pitch(at) } else { at.unary(Unary::Negate, pitch(at)) },
            at.int(0),
        )
    }

    pub(super) fn board_directions(&self, at: At) -> Vec<Expr> {
        let vertical =
            self.rules.input.floors.map(|_| [false, true].map(|is_below| self.vertical(is_below, at)));
        let flat = self.rules.ways.directions().iter().map(|&way| at.direction(way));
        flat.chain(vertical.into_iter().flatten()).collect()
    }

    pub(super) fn every_direction(&mut self, span: &Span) -> Checking<Expr> {
        let at = At(span);
        // A glyph can't face another floor, since how far that is depends on the level.
        Ok(match self.moment {
            super::Moment::Fixed => at.directions(self.rules.ways.directions()),
            _ => at.list(self.board_directions(at), Sort::Direction),
        })
    }

    /// Of a cell that may be copied.
    pub(super) fn neighbours(&mut self, cell: Expr, at: At) -> Expr {
        let flat = at.unary(Unary::Neighbours, cell.clone());
        if self.rules.input.floors.is_none() {
            return flat;
        }
        let vertical =
            [false, true].map(|is_below| at.binary(Binary::Shift, cell.clone(), self.vertical(is_below, at)));
        let vertical = at.combine(SetOp::Difference, at.list(vertical.into(), ANY_CELL), at.set(at.edge()));
        at.combine(SetOp::Union, flat, vertical)
    }

    /// From a floor, a row and a column. Without a floor, it is on the first.
    pub(super) fn cell_on_floor(&mut self, mut coordinates: Vec<Expr>, at: At) -> Expr {
        let [col, row, floor] = [(); 3].map(|()| coordinates.pop().unwrap_or(at.int(0)));
        self.share(row, |_, row| {
            let is_inside = at.and(
                at.binary(Binary::LessOrEqual, at.int(0), row.clone()),
                at.binary(Binary::Less, row.clone(), number(ROWS, at)),
            );
            let row = at.binary(Binary::Add, at.binary(Binary::Multiply, floor, pitch(at)), row);
            at.choice(is_inside, at.binary(Binary::CellAt, row, col), at.edge())
        })
    }

    /// `.floor`, and the fields that floors change.
    pub(super) fn floor_field(&mut self, owner: &Expr, name: &str, at: At) -> Checking<Option<Expr>> {
        let is_direction = owner.ty.sort() == Sort::Direction;
        let applies = match name {
            "floor" | "row" => is_direction || is_place(owner.ty),
            "index" => is_place(owner.ty),
            _ => false,
        };
        if !applies || self.rules.input.floors.is_none() || self.moment == super::Moment::Fixed {
            return Ok(None);
        }
        let owner =
            self.convert(owner.clone(), if is_direction { Type::DIRECTION } else { Type::One(ANY_CELL) })?;
        Ok(Some(self.share(owner, |_, owner| {
            let (floor, row) = floor_and_row(&owner, at);
            let scaled = |major, id, minor| {
                at.binary(Binary::Add, at.binary(Binary::Multiply, major, number(id, at)), minor)
            };
            match name {
                "floor" => floor,
                "row" => row,
                _ => scaled(scaled(floor, ROWS, row), COLS, at.unary(Unary::Col, owner)),
            }
        })))
    }

    /// An operation on single values. An offset of so many rows that it would pass for another floor overflows.
    pub(super) fn within_floor(&mut self, op: Binary, left: Expr, right: Expr, at: At) -> Expr {
        if op == Binary::Shift || self.rules.input.floors.is_none() {
            return at.binary(op, left, right);
        }
        self.part_floors();
        if matches!(self.moment, super::Moment::Fixed | super::Moment::Input) {
            return at.binary(op, left, right);
        }
        self.share(left, |this, left| {
            this.share(right, |_, right| {
                let rows =
                    |way: &Expr| if way.ty == Type::INT { way.clone() } else { floor_and_row(way, at).1 };
                let span = at.unary(Unary::Abs, at.binary(op, rows(&left), rows(&right)));
                let fits = at.binary(Binary::LessOrEqual, span, reach(at));
                let overflow = at.binary(Binary::Offset, at.int(Offset::REACH + 1), at.int(0));
                at.choice(fits, at.binary(op, left, right), overflow)
            })
        })
    }
}
