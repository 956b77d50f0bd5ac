//! What is printed for a level.

use super::{Expr, LocalId, Text};

/// `output { }`
#[derive(Clone, Debug)]
pub struct Output {
    /// Where a list is empty, the answer alone is printed.
    pub solved: Vec<Printed>,
    pub unsolvable: Vec<Printed>,
    pub between: Vec<String>,
    /// These hold the level's number in its file, and its answer.
    pub case: LocalId,
    pub answer: LocalId,
}

/// A line, or one for each step of a solution.
#[derive(Clone, Debug)]
pub struct Printed {
    /// The first step that gets a line. The start is step 0.
    pub from_step: Option<usize>,
    pub wording: Wording,
}

/// Text, and what only the output can say.
#[derive(Clone, Debug)]
pub enum Wording {
    Text(Text),
    Join(Vec<Wording>),
    If(Expr, Box<Wording>, Box<Wording>),
    Solution,
    Board,
    /// The spelling of the step at hand.
    Move,
}

impl Wording {
    /// Whether it, or any part of it, passes `test`.
    pub fn mentions(&self, test: &dyn Fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Join(parts) => parts.iter().any(|part| part.mentions(test)),
                Self::If(_, then, otherwise) => then.mentions(test) || otherwise.mentions(test),
                Self::Text(_) | Self::Solution | Self::Board | Self::Move => false,
            }
    }

    /// Whether any expression in it passes `test`.
    pub fn reads(&self, test: &dyn Fn(&Expr) -> bool) -> bool {
        self.mentions(&|part| match part {
            Self::Text(text) => text.mentions(test),
            Self::If(condition, ..) => condition.mentions(test),
            Self::Join(_) | Self::Solution | Self::Board | Self::Move => false,
        })
    }
}

impl Text {
    /// Whether any expression in it passes `test`.
    pub fn mentions(&self, test: &dyn Fn(&Expr) -> bool) -> bool {
        match self {
            Self::Literal(_) => false,
            Self::Join(parts) => parts.iter().any(|part| part.mentions(test)),
            Self::Value(expr) | Self::Letter(expr, _) | Self::Name(expr) => expr.mentions(test),
            Self::If(condition, a, b) => condition.mentions(test) || a.mentions(test) || b.mentions(test),
        }
    }
}

/// `prefer order "NESW"`. These letters come first, and the rest follow in the order of their codes.
#[derive(Clone, Debug, Default)]
pub struct Collation(pub Vec<char>);

impl Collation {
    /// What to sort a move's spelling by.
    pub fn key(&self, spelling: &str) -> Vec<usize> {
        let rank =
            |letter| self.0.iter().position(|&each| each == letter).unwrap_or(self.0.len() + letter as usize);
        spelling.chars().map(rank).collect()
    }
}

/// `warn "message" when condition`, tested on a level as drawn.
#[derive(Clone, Debug)]
pub struct Caution {
    pub condition: Expr,
    pub message: Text,
}
