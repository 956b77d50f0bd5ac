//! The kernel: a rule file with names and types resolved and every short form written out.
//!
//! This is plain data. Only `check` builds it, so nothing downstream validates it again.

mod arithmetic;
mod direction;
mod expr;
mod input;
mod looks;
mod notes;
mod output;
mod pieces;
mod rewrite;
mod stmt;
mod walk;

pub use direction::{Offset, Ways};
pub use expr::{Binary, Expr, ExprKind, Flood, SetOp, Sort, Text, Type, Unary};
pub use input::*;
pub use looks::*;
pub use notes::*;
pub use output::*;
pub use pieces::*;
pub use stmt::{Block, Course, Event, Motion, Place, Rule, Stmt, StmtKind, Target};
pub use walk::Reads;

use crate::diagnostic::Span;

/// Indexes into the vectors of [`Rules`].
pub type TileId = usize;
pub type KindId = usize;
pub type VariableId = usize;
pub type ConstantId = usize;
pub type EnumId = usize;
pub type MeasureId = usize;
/// Names a local value. Every binder in a rule file has its own, below [`Rules::locals`].
pub type LocalId = usize;

#[derive(Clone, Debug)]
pub struct Rules {
    pub title: String,
    pub ways: Ways,
    pub wrapped: bool,
    pub input: Input,

    /// At most 64, and at least one. Movers stand on the first unless told otherwise.
    pub tiles: Vec<Tile>,
    /// Indexed by [`FaceId`]. The first is a placeholder for [`OFF_BOARD`].
    pub faces: Vec<Face>,
    /// At most 64.
    pub kinds: Vec<Kind>,
    pub enums: Vec<Enum>,
    pub variables: Vec<Variable>,
    /// Top-level `let`s. They never hold movers: see [`Setup::Mark`].
    pub constants: Vec<Constant>,
    /// What happens when a level is loaded, each step after those it depends on.
    pub setup: Vec<Setup>,
    pub requirements: Vec<Requirement>,
    pub locals: usize,

    pub moves: Vec<Move>,
    pub rules: Vec<Rule>,
    pub collide: Collide,
    /// Begins with the choices that `facing any` and `at any` stand for.
    pub at_start: Block,
    pub after_move: Block,
    pub wins: Vec<Expr>,
    pub losses: Vec<Expr>,

    /// [`MOVES`], [`COST`], then the tallies.
    pub measures: Vec<Measure>,
    /// One measure, or two where the second breaks ties.
    pub minimize: Vec<MeasureId>,
    /// What some measures come to in a game that is won at its start, in place of 0.
    pub idle_costs: Vec<(MeasureId, Expr)>,
    /// If the first minimized measure is by how much a number falls short of a ceiling, that number.
    pub maximized: Option<Expr>,
    /// A whole number, from the measures of a solution and its last position.
    pub answer: Expr,
    pub unsolvable: String,
    pub separator: String,

    pub notes: Notes,
}

#[derive(Clone, Debug)]
pub struct Constant {
    pub name: String,
    pub value: Expr,
}

#[derive(Clone, Debug)]
pub enum Setup {
    Constant(ConstantId),
    Table(Box<Tabulation>),
    /// Works out a variable's domain and gives it its first value.
    Variable(VariableId),
    /// Adds movers on a set of cells, as `spawn` does. It precedes the kind's variables.
    Place {
        kind: KindId,
        cells: Expr,
    },
    /// Sets a boolean variable of movers to true on a set of them.
    ///
    /// A `let` or `var` that holds movers is such a flag, so a state never names a mover and two
    /// that are alike stay interchangeable.
    Mark {
        variable: VariableId,
        movers: Expr,
    },
}

/// Fills one of the rules' own tables, key by key. The positions rise, and an entry may read those before it.
#[derive(Clone, Debug)]
pub struct Tabulation {
    pub table: usize,
    /// Holds each key.
    pub local: LocalId,
    pub keys: Expr,
    pub position: Expr,
    pub value: Expr,
}

/// What a valid level satisfies, as drawn.
#[derive(Clone, Debug)]
pub struct Requirement {
    pub condition: Expr,
    pub message: Option<Text>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Move {
    pub name: String,
    pub parameters: Vec<Parameter>,
    pub guard: Option<Expr>,
    pub cost: Expr,
    pub body: Block,
    /// The head of the declaration.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub local: LocalId,
    /// A set, which may depend on earlier parameters.
    pub choices: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collide {
    LeaderFirst,
    InOrder,
}

pub const MOVES: MeasureId = 0;
pub const COST: MeasureId = 1;

#[derive(Clone, Debug)]
pub struct Measure {
    pub name: String,
    /// What a move adds, as a truth or a number from 0 up, unless it is 1 or what is paid. Of [`MOVES`], only a
    /// move that wins can add 0.
    pub counts_when: Option<Expr>,
    /// Inclusive, and worked out when a level is loaded.
    pub limit: Option<Expr>,
    pub total: Option<Total>,
}

/// A global variable, from 0, to which each move's share of a measure is added before the next measure is worked out.
#[derive(Clone, Copy, Debug)]
pub struct Total {
    pub variable: VariableId,
    /// From 1 up. Past its greatest value, it goes round and round so many of its last ones.
    pub period: ConstantId,
}

impl Measure {
    pub fn named(name: &str) -> Self {
        Self { name: name.into(), counts_when: None, limit: None, total: None }
    }
}
