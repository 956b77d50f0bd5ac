//! Expressions. None has an effect, and every conversion is explicit.
//!
//! A single value is an `i64`: a truth is 0 or 1, an enum member its position, a direction its
//! [`Offset::code`](super::Offset::code). An expression can *fault*, which discards the move.
//! Every operand is evaluated, but for those that `And`, `Or` and `If` skip.

use std::ops::RangeInclusive;

use super::{
    ConstantId, EnumId, FaceId, KindSet, LocalId, MeasureId, NumberId, PictureId, Table, TileSet, VariableId,
};
use crate::diagnostic::Span;

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    One(Sort),
    /// Has no duplicates, and one order: numbers rising, directions clockwise, cells and movers in
    /// reading order. A mover that is gone is in no set.
    Set(Sort),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Int,
    Bool,
    Enum(EnumId),
    Direction,
    /// The edge, or a cell that was one of these tiles when it was picked. The compiler relies on it.
    Cell(TileSet),
    /// A mover of one of these kinds. The compiler relies on it.
    Mover(KindSet),
}

impl Type {
    pub const INT: Self = Self::One(Sort::Int);
    pub const BOOL: Self = Self::One(Sort::Bool);
    pub const DIRECTION: Self = Self::One(Sort::Direction);

    #[inline]
    pub fn sort(self) -> Sort {
        let (Self::One(sort) | Self::Set(sort)) = self;
        sort
    }

    #[inline]
    pub fn is_set(self) -> bool {
        matches!(self, Self::Set(_))
    }

    /// The kinds that a mover of this type may have. Empty for other types.
    #[inline]
    pub fn kinds(self) -> KindSet {
        match self.sort() {
            Sort::Mover(kinds) => kinds,
            _ => KindSet::NONE,
        }
    }
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    /// A number, truth, enum member or direction. As a cell, 0 is the edge.
    Literal(i64),
    /// A number from the level's text.
    Number(NumberId),
    Constant(ConstantId),
    /// The number at a position, from 0, in one of the level's tables. Faults if there is none.
    Entry(Table, Box<Expr>),
    Local(LocalId),
    /// A global variable, or one of the given cell or mover. Faults if that has no such variable, or is gone.
    Variable(VariableId, Option<Box<Expr>>),
    /// The `as` field of a cell. Faults unless the cell is one of these tiles.
    FaceValue(TileSet, Box<Expr>),
    /// Only in rules: the way the subject is going. Zero in a `jump ... to` and in `rests on`.
    Heading,
    /// Only in `answer`.
    Measure(MeasureId),

    Unary(Unary, Box<Expr>),
    Binary(Binary, Box<Expr>, Box<Expr>),
    And(Box<Expr>, Box<Expr>),
    Or(Box<Expr>, Box<Expr>),
    /// Both branches are single values, or both are sets.
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    /// Binds a value or a set, then evaluates the body.
    Let(LocalId, Box<Expr>, Box<Expr>),

    /// The cells that are now one of these tiles. Never holds the edge.
    Tiles(TileSet),
    /// The cells that now show one of these faces.
    Faces(RangeInclusive<FaceId>),
    Kinds(KindSet),
    /// A set of single values.
    List(Vec<Expr>),
    /// Whole numbers, both ends included.
    Range(Box<Expr>, Box<Expr>),
    Combine(SetOp, Box<Expr>, Box<Expr>),
    /// The members of a set for which a condition holds. Every member is tested.
    Filter(LocalId, Box<Expr>, Box<Expr>),
    /// The union, over the members of a set, of the set that the body gives.
    Gather(LocalId, Box<Expr>, Box<Expr>),
    /// The total, over the members of a set, of the number that the body gives.
    Sum(LocalId, Box<Expr>, Box<Expr>),
    /// Whether the board matches a picture whose top left corner lies on a cell.
    Shows(PictureId, Box<Expr>),
    /// A breadth-first flood fill from some cells, through others, to a third set. Each step is to a neighbour.
    /// Where it starts and where it arrives need not be in the second set, and it never comes to the edge.
    Flood(Flood, Box<[Expr; 3]>),
}

/// What is wanted of a flood fill.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flood {
    /// The cells that it covers, those that it starts from included. It has nowhere to arrive.
    Reach,
    /// The cells at which it arrives first.
    Nearest,
    /// After how many steps it arrives. Faults if it never does.
    Distance,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    /// Of a number or a direction.
    Negate,
    Abs,
    Sign,
    Not,
    /// Faults outside 0 to 62.
    PowerOfTwo,
    /// How many bits of a number are 1. Like the other operations on bits, it faults on a negative number.
    Ones,
    /// Of a cell (the edge faults), or the part of a direction that goes down.
    Row,
    /// Of a cell (the edge faults), or the part of a direction that goes right.
    Col,
    /// `row * cols + col` of a cell. The edge faults.
    Index,
    /// The first cell of a mover. Like the next three, it faults if the mover is gone.
    Anchor,
    Size,
    Width,
    Height,
    /// Whether a mover is there and has moved, or been put, during this move.
    Moved,
    /// The set of cells under a set of movers.
    Cover,
    /// The set of a cell's neighbours that are on the board and not behind a fence. The edge has none.
    Neighbours,
    /// The set of the two directions beside a direction: see [`Ways::sides`](super::Ways::sides).
    Sides,
    /// How many members a set has.
    Count,
    /// Whether a set has a member.
    Any,
    /// A set's first member. Like `Last`, it faults if there is none.
    First,
    Last,
    /// A set's member. Faults unless there is exactly one.
    Only,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    /// Two numbers or two directions. All arithmetic faults instead of overflowing.
    Add,
    Subtract,
    /// Two numbers, or a number and then a direction.
    Multiply,
    /// Rounds down.
    Divide,
    /// Has the sign of the divisor.
    Modulo,
    Min,
    Max,
    BitAnd,
    BitOr,
    BitXor,
    /// Two single values of one sort. A mover that is gone equals none.
    Equal,
    /// Numbers, truths or enum members.
    Less,
    LessOrEqual,
    /// The direction with so many rows and columns.
    Offset,
    /// The cell at a row and a column, which on a wrapped board wrap. Off the board, the edge.
    CellAt,
    /// A cell moved by a direction. Off the board, and from the edge, the edge.
    Shift,
    /// Whether a fence stands on the side of a cell that a direction points to.
    Fenced,
    /// Whether a single value is in a set.
    Member,
    /// A set's member at a position from 0. Faults if there is none.
    Nth,
    /// Whether the first set has members, and all are in the second.
    Within,
    /// Whether two sets share a member.
    Overlaps,
    /// The members of a set of movers that cover a cell of a set of cells.
    Touching,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SetOp {
    Union,
    Intersection,
    Difference,
}

/// What `say` and messages print. It never affects a state; a part that faults prints as `?`.
#[derive(Clone, Debug)]
pub enum Text {
    Literal(String),
    Join(Vec<Text>),
    /// A value or a set, spelled as in a move's arguments.
    Value(Expr),
    /// `{d:URDL}`: the letter at a single value's position in its sort. A number is its own position.
    Letter(Expr, Vec<char>),
    /// The glyph of a single mover or cell.
    Name(Expr),
    If(Expr, Box<Text>, Box<Text>),
}
