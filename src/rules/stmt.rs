//! Statements and rules.

use super::{Expr, FaceId, KindId, LocalId, Text, TileId, TileSet, VariableId};
use crate::diagnostic::Span;

pub type Block = Vec<Stmt>;

#[derive(Clone, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    /// Binds a value or a set for the rest of the block.
    Let(LocalId, Expr),
    /// Faults if the value is outside the place's domain.
    Assign(Place, Expr),
    If(Expr, Block, Block),
    /// Fixes its set and the order first, and skips a mover that is gone by its turn.
    For(LocalId, Expr, Block),
    /// As `For`, in rising order of a number, which is worked out for every member first. Ties keep their order.
    ForBy {
        local: LocalId,
        set: Expr,
        key: Expr,
        body: Block,
    },
    /// A count below 1 does nothing.
    Repeat(Expr, Block),
    RepeatAny(Block),
    Settle(Block),
    /// The player binds a member of a set for the rest of the block. An empty set fails the move.
    Choose(LocalId, Expr),
    May(Block),

    Motion(Motion),
    /// One motion of some of a set of movers: the block enlists them, as a rule would. It changes nothing else.
    AtOnce(Expr, Block),
    /// One mover takes a set of cells. Faults if it is gone, off the board or of a size its kind forbids.
    Put(Expr, Expr),
    /// A set of movers.
    Remove(Expr),
    /// One mover on each of a set of cells, or for a kind that may be larger, one on all of them.
    /// The values of `with` are worked out once, beforehand.
    Spawn {
        kind: KindId,
        cells: Expr,
        with: Vec<(VariableId, Expr)>,
    },
    /// A set of cells takes a face. The edge is left alone, and so are cells of the tile `unless`.
    Paint {
        cells: Expr,
        face: FaceId,
        unless: Option<TileId>,
    },
    /// A set of movers, and a direction.
    Turn(Expr, Expr),

    /// Only in `meets` and `enters` rules. The rest of the rule's body still runs.
    Stop,
    /// Only in `meets` rules.
    Pass,
    /// Only in `meets` rules: a set of movers.
    Push(Expr),

    Fail,
    Win,
    Lose,
    Wait,
    Pay(Expr),
    Say(Text),
}

#[derive(Clone, Debug)]
pub enum Place {
    /// A global variable, or one of a single cell or mover.
    Variable(VariableId, Option<Expr>),
    /// The `as` field of a single cell, which is one of these tiles.
    FaceValue(TileSet, Expr),
}

/// In a rule or in `AtOnce`, a motion only enlists movers: its course is not `JumpTo`, and `otherwise` is empty.
/// A `rests on` rule holds none.
#[derive(Clone, Debug)]
pub struct Motion {
    /// Sets of movers, in the order written. For `JumpTo`, one expression that is a single mover.
    pub movers: Vec<Expr>,
    pub course: Course,
    /// Runs if nobody moved.
    pub otherwise: Block,
}

#[derive(Clone, Debug)]
pub enum Course {
    /// Toward a direction, or with `None` the way each mover faces. Then every kind has a `facing`.
    Step(Option<Expr>),
    Slide(Option<Expr>),
    /// A step that ignores fences.
    JumpBy(Expr),
    /// The mover takes the shape of a set of cells. It can't push.
    JumpTo(Expr),
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub subject: LocalId,
    /// The set of movers that the rule is about.
    pub subjects: Expr,
    pub event: Event,
    pub target: Target,
    pub guard: Option<Expr>,
    pub body: Block,
    /// The head of the rule, or the whole of the short form that it came from.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Meets,
    Leaves,
    Enters,
    RestsOn,
}

/// What a rule matches, and the local that holds each match. The set may mention the subject.
#[derive(Clone, Debug)]
pub enum Target {
    /// A set of cells, which may hold the edge.
    Cells(LocalId, Expr),
    Movers(LocalId, Expr),
    /// Only in `meets` rules.
    Fence,
}
