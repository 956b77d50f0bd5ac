//! Conditions on a cell that ask only which tiles it and its neighbours are. They are worked out on 64 cells at once.

use super::Run;
use super::arena::Set;
use super::code::Number;
use crate::rules::{Binary, Expr, ExprKind, LocalId, Offset, TileSet, Type, Unary};
use crate::world::EDGE;

/// A Boolean function of what lies at some offsets. It can't fault.
#[derive(Clone)]
pub enum Stencil {
    /// With the position of its offset among those that are listed, if it has one.
    Shows(TileSet, Option<usize>),
    Not(Box<Self>),
    And(Box<[Self; 2]>),
    Or(Box<[Self; 2]>),
    Same(Box<[Self; 2]>),
}

/// Of a filter, with its offsets.
pub fn of(set: &Expr) -> Option<(Stencil, Vec<Expr>)> {
    let ExprKind::Filter(local, _, condition) = &set.kind else { return None };
    let mut ways = Vec::new();
    Some((stencil(condition, *local, &mut ways)?, ways))
}

fn stencil(condition: &Expr, member: LocalId, ways: &mut Vec<Expr>) -> Option<Stencil> {
    let mut both = |a, b| Some(Box::new([stencil(a, member, ways)?, stencil(b, member, ways)?]));
    Some(match &condition.kind {
        ExprKind::And(a, b) => Stencil::And(both(a, b)?),
        ExprKind::Or(a, b) => Stencil::Or(both(a, b)?),
        ExprKind::Binary(Binary::Equal, a, b) if a.ty == Type::BOOL => Stencil::Same(both(a, b)?),
        ExprKind::Unary(Unary::Not, inner) => Stencil::Not(stencil(inner, member, ways)?.into()),
        ExprKind::Binary(Binary::Member, cell, set) if let ExprKind::Tiles(tiles) = set.kind => {
            match &cell.kind {
                _ if cell.is_local(member) => Stencil::Shows(tiles, None),
                ExprKind::Binary(Binary::Shift, from, way) if from.is_local(member) && is_given(way) => {
                    ways.push((**way).clone());
                    Stencil::Shows(tiles, Some(ways.len() - 1))
                }
                _ => return None,
            }
        }
        _ => return None,
    })
}

/// Whether a direction is the same for every cell, and can't fault.
fn is_given(way: &Expr) -> bool {
    match &way.kind {
        ExprKind::Literal(_) | ExprKind::Local(_) => true,
        ExprKind::Unary(Unary::Negate, way) => is_given(way),
        _ => false,
    }
}

impl Run<'_> {
    /// `None` unless each offset is a fixed number of places.
    pub fn filter_by_stencil(&mut self, cells: Set, stencil: &Stencil, ways: &[Number]) -> Option<Set> {
        let (board, mut distances) = (&self.world.board, smallvec::SmallVec::<[i64; 8]>::new());
        for way in ways {
            distances.push(board.distance(Offset::from_code(way.of(self)))?);
        }
        if board.is_wrapped() || self.m.arena.has(cells, EDGE) {
            return None;
        }
        self.spend((2 + ways.len()) * cells.window().len());
        Some(self.kept_by_words(cells, |s, cells| cells.bits & s.word_of(stencil, &distances, cells.at)))
    }

    fn word_of(&self, stencil: &Stencil, distances: &[i64], at: usize) -> u64 {
        let of = |stencil| self.word_of(stencil, distances, at);
        match stencil {
            &Stencil::Shows(tiles, way) => {
                let first = 64 * at as i64 + way.map_or(0, |way| distances[way]);
                let word = |at: i64| match (at as usize) < self.program.board.len() {
                    true => u128::from(self.m.state.tile_words(self.program, tiles)(at as usize)),
                    false => 0,
                };
                ((word((first >> 6) + 1) << 64 | word(first >> 6)) >> (first & 63)) as u64
            }
            Stencil::Not(inner) => !of(inner),
            Stencil::And(sides) => of(&sides[0]) & of(&sides[1]),
            Stencil::Or(sides) => of(&sides[0]) | of(&sides[1]),
            Stencil::Same(sides) => !(of(&sides[0]) ^ of(&sides[1])),
        }
    }
}
