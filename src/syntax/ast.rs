//! The syntax tree. A name is the span that holds it.

use crate::diagnostic::Span;

#[derive(Default)]
pub struct File {
    pub declarations: Vec<Declaration>,
    /// What did not parse. It may have declared any name in it.
    pub junk: Vec<Span>,
}

pub struct Declaration {
    pub kind: DeclarationKind,
    pub overrides: bool,
    /// Leaves out the word `override`.
    pub span: Span,
    /// The span up to its block or its board, if it has one.
    pub head: Span,
}

pub enum DeclarationKind {
    Puzzle(String),
    Import(Quoted, Vec<Setting>),
    Drop(Span),
    Param(Setting),
    Board {
        ways: Option<(i64, Span)>,
        wrapped: bool,
    },
    Input {
        formats: Vec<Span>,
        layouts: Vec<Vec<InputItem>>,
    },
    Output(Vec<OutputItem>),
    /// With the letters in order, unless that is the alphabet's.
    Prefer(Option<Quoted>),
    Warn {
        message: Expr,
        condition: Expr,
    },
    Tile(Box<Pieces>),
    Mover(Box<Pieces>),
    Enum(Span, Vec<Span>),
    Variable(Box<Variable>),
    Let(Setting),
    Table(Box<Table>),
    Define(Routine<Expr>),
    Action(Routine<Block>),
    Move(Box<Move>),
    Rule(Box<Rule>),
    Collide {
        in_order: bool,
    },
    Phase {
        at_start: bool,
        after_move: bool,
        body: Block,
    },
    Win(Expr),
    Lose(Expr),
    Require(Expr, Option<Expr>),
    Tally(Setting),
    /// Each with its limit.
    Minimize(Vec<(Objective, Option<Expr>)>),
    /// `maximize`, or `minimize` of what is no measure.
    Maximize {
        value: Expr,
        most_moves: Option<Expr>,
        is_least: bool,
    },
    Limit(Setting),
    Answer(Expr),
    Unsolvable(String),
    Separator(String),
    Level {
        title: String,
        expected: Option<(Option<i64>, Span)>,
        text: Span,
    },
    Test {
        title: String,
        level: Span,
        moves: Span,
        end: TestEnd,
    },
    Look(Box<super::looks::Look>),
    Goal(String),
    Key(super::looks::Key),
    Generate(Vec<Hint>),
}

pub enum Objective {
    Measure(Span),
    Greatest(Expr),
}

/// `let name(x in A) = E`
pub struct Table {
    pub name: Span,
    pub key: Setting,
    pub value: Expr,
}

pub struct Quoted {
    pub text: String,
    pub span: Span,
}

/// A name and what it stands for, or ranges over.
pub struct Setting {
    pub name: Span,
    pub value: Expr,
}

pub struct InputItem {
    pub kind: InputKind,
    pub span: Span,
}

pub enum InputKind {
    Values(Record),
    Once {
        names: Vec<Span>,
        counts: bool,
    },
    Board(Drawing),
    /// With the kinds that belong on it.
    Layer(Drawing, Vec<Span>),
    Picture(Span, Drawing),
    Places {
        count: Expr,
        piece: Piece,
        origin: i64,
        cols_first: bool,
    },
    List {
        count: Option<Expr>,
        record: Record,
        by_line: bool,
    },
    Lettering(Vec<Reading>),
    Ignore(String),
    Until(String),
    Junk,
}

/// Some names, or a sentence with names in it.
pub struct Record {
    pub phrases: Vec<Phrase>,
    pub is_sentence: bool,
}

pub enum Phrase {
    Wording(String),
    Value(Span, Notation),
}

pub enum Notation {
    Number,
    Digits(i64, Span),
    /// `word`, or an enum.
    Named(Span),
}

/// `each '7' as block`
pub struct Reading {
    pub runs: Vec<(GlyphRun, Span)>,
    pub piece: Piece,
    pub each: bool,
}

pub struct Drawing {
    pub style: Style,
    pub floors: Option<Expr>,
    pub size: Option<(Expr, Expr)>,
    pub is_square: bool,
    pub marker: Option<(char, Span)>,
    pub run_length: bool,
}

pub struct OutputItem {
    pub occasion: Occasion,
    pub keyword: Span,
    pub lines: Vec<(Repetition, Expr)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Occasion {
    Solved,
    Unsolvable,
    Between,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Repetition {
    Once,
    EachMove,
    EachPosition,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Grid,
    Numbers,
    Folded,
    Lattice,
    Blank,
}

/// A `tile`, `mover`, `movers` or `chain` declaration.
pub struct Pieces {
    pub name: Span,
    pub groups: Vec<GlyphGroup>,
    pub field: Option<(Span, Option<Expr>)>,
    pub count: Option<Expr>,
    pub size: Option<Expr>,
    /// `facing any` has no expression.
    pub facing: Option<(Span, Option<Expr>)>,
    pub place: Option<Expr>,
    pub anywhere: bool,
    pub ghost: bool,
    pub plural: bool,
    pub is_chain: bool,
}

pub struct GlyphGroup {
    pub runs: Vec<(GlyphRun, Span)>,
    pub on: Option<Piece>,
}

#[derive(Clone, Copy)]
pub enum GlyphRun {
    Chars(char, char),
    Numbers(i64, i64),
}

/// A tile or a mover, by name or by glyph.
pub struct Piece {
    pub kind: PieceKind,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub enum PieceKind {
    Name,
    Char(char),
    Number(i64),
}

pub struct Variable {
    pub owner: Option<Span>,
    pub name: Span,
    pub is_set: bool,
    pub domain: Expr,
    /// Of a list.
    pub capacity: Option<Expr>,
    /// What its first value calls each owner.
    pub member: Option<Span>,
    pub initial: Expr,
}

/// `var` in a block.
pub struct Local {
    pub name: Span,
    pub is_set: bool,
    pub domain: Option<Expr>,
    pub initial: Expr,
}

/// A `define` or an `action`.
pub struct Routine<Body> {
    pub name: Span,
    pub parameters: Vec<Span>,
    pub body: Body,
}

pub struct Move {
    pub name: Span,
    pub parameters: Vec<Setting>,
    pub cost: Option<Expr>,
    pub guard: Option<Expr>,
    pub body: Block,
}

pub struct Rule {
    pub subject: Option<Party>,
    pub target: Party,
    pub form: RuleForm,
    pub may: bool,
    pub cost: Option<Expr>,
    pub guard: Option<Expr>,
}

pub enum RuleForm {
    When(Event, Block),
    Stop,
    Rest,
    Sink,
    Reflect(Option<Expr>),
    Pushes,
}

#[derive(Clone, Copy)]
pub enum Event {
    Meets,
    Enters,
    Leaves,
    RestsOn,
}

/// One side of a rule: `name: a, b`.
pub struct Party {
    pub name: Option<Span>,
    pub sets: Vec<Expr>,
    pub span: Span,
}

pub enum TestEnd {
    Board(Span),
    Illegal,
    Win,
    Lose,
}

pub enum Hint {
    Require(Expr),
    Solvable,
    Border(Piece),
    Count(Piece, Expr),
    Share(Piece, Expr),
}

pub type Block = Vec<Stmt>;

pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

pub enum StmtKind {
    /// With the operator of `+=`, `-=` or `|=`.
    Assign(Expr, Option<Operator>, Expr),
    Let(Setting),
    If(Expr, Block, Block),
    Local(Box<Local>),
    For(Box<Loop>),
    While(Expr, Block),
    /// `repeat any` has no count.
    Repeat(Option<Expr>, Block),
    Settle(Block),
    May(Block),
    Choose(Setting, Option<Expr>),
    Do(Span, Vec<Expr>),
    /// `choose name: N of A`
    ChooseSeveral(Span, Expr, Expr),
    Motion(Vec<Expr>, Course, Option<Block>),
    /// A motion with `as one`.
    AsOne(Vec<Expr>, Course, Option<Block>),
    AtOnce(Block),
    Merge(Expr, Option<Expr>),
    Split(Expr),
    Crawl(Expr, Expr, Block),
    Grow(Expr),
    /// A member, and a list.
    Add(Expr, Expr),
    Take {
        list: Expr,
        is_first: bool,
        name: Option<Span>,
    },
    Put(Expr, Expr),
    Turn(Vec<Expr>, Expr),
    Push(Expr),
    Remove(Vec<Expr>),
    Spawn(Span, Expr, Vec<Setting>),
    Paint(Expr, Piece),
    Require(Expr),
    Pay(Expr),
    Say(Expr),
    Stop,
    Pass,
    Fail,
    Win,
    Lose,
    Wait,
}

/// The guard and the key are about the last binder's set.
pub struct Loop {
    pub binders: Vec<Setting>,
    pub guard: Option<Expr>,
    pub key: Option<Expr>,
    pub body: Block,
}

/// `forward` has no direction.
pub enum Course {
    Step(Option<Expr>),
    Slide(Option<Expr>),
    JumpTo(Expr),
    JumpBy(Expr),
}

pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

pub enum ExprKind {
    Number(i64),
    Glyph(char),
    Name(Span),
    Template(Vec<TemplatePart>),
    List(Vec<Expr>),
    Call(Span, Vec<Expr>),
    /// `sum(x in A: E)`
    Aggregate(Span, Box<Selection>, Box<Expr>),
    Field(Box<Expr>, Span),
    Index(Box<Expr>, Box<Expr>),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    IsGone(Box<Expr>),
    HasMoved(Box<Expr>),
    HasMerged(Box<Expr>),
    If(Box<[Expr; 3]>),
    /// `x in A where C`
    Filter(Box<Selection>),
    /// `all x in A: C`
    Quantified(Quantifier, Box<Selection>, Option<Box<Expr>>),
    /// `all crate at goal`, `no gem`
    ShortQuantified(Quantifier, Box<Expr>),
    /// Stands for what has been reported.
    Invalid,
}

pub struct Selection {
    pub binder: Setting,
    pub guard: Option<Expr>,
}

pub enum TemplatePart {
    Wording(String),
    Hole(Expr, Option<Span>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quantifier {
    All,
    Some,
    No,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    At,
    Touches,
    Range,
    Union,
    Without,
    Intersection,
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
}

impl Operator {
    /// Higher binds tighter.
    pub fn rank(self) -> u8 {
        use Operator::*;
        match self {
            Or => 0,
            And => 1,
            Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual | In | At | Touches => 2,
            Union | Without => 3,
            Intersection => 4,
            Range => 5,
            Add | Subtract => 6,
            Multiply | Divide | Modulo => 7,
        }
    }

    pub fn compares(self) -> bool {
        self.rank() == Self::Equal.rank()
    }
}

impl Record {
    pub fn values(&self) -> impl Iterator<Item = (&Span, &Notation)> {
        self.phrases.iter().filter_map(|phrase| match phrase {
            Phrase::Value(name, notation) => Some((name, notation)),
            Phrase::Wording(_) => None,
        })
    }
}

impl DeclarationKind {
    /// The statements that it holds.
    pub fn block(&self) -> &[Stmt] {
        match self {
            Self::Action(Routine { body, .. }) | Self::Phase { body, .. } => body,
            Self::Move(declared) => &declared.body,
            Self::Rule(rule) => match &rule.form {
                RuleForm::When(_, body) => body,
                _ => &[],
            },
            _ => &[],
        }
    }
}

impl Stmt {
    /// Calls `visit` on this statement and on all within it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Stmt)) {
        use StmtKind::*;
        visit(self);
        let blocks: [&[Stmt]; 2] = match &self.kind {
            If(_, then, otherwise) => [then, otherwise],
            For(each) => [&each.body, &[]],
            Repeat(_, body) | While(_, body) | Settle(body) | May(body) | AtOnce(body) => [body, &[]],
            Motion(.., Some(body)) | AsOne(.., Some(body)) | Crawl(.., body) => [body, &[]],
            _ => return,
        };
        blocks.into_iter().flatten().for_each(|inner| inner.walk(visit));
    }
}
