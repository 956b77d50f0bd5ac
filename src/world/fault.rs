//! What can go wrong while an expression or a statement is worked out.

use crate::budget::Limit;
use crate::diagnostic::{Diagnostic, Span};

/// A fault discards the move in which it happens.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub cause: Cause,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Overflow,
    DivisionByZero,
    OutOfRange,
    NegativePay,
    NoSuchMember,
    NotExactlyOne,
    Gone,
    Edge,
    NoSuchField,
    WrongSize,
    TooMany,
    LargeSet,
    NoWay,
    Bits,
    /// A state has no slot for another mover. The search starts again with more, so no user sees it.
    NoRoom,
    /// It may go past a range or a `count`, in states that a heuristic ruled out.
    Suspect,
    /// carom's own: the compiled rules and the simulator differ.
    Miscompiled,
    /// carom's own: a heuristic overestimates.
    Inconsistent,
}

impl Cause {
    pub fn is_internal(self) -> bool {
        matches!(self, Self::Miscompiled | Self::Inconsistent)
    }

    /// Whether a move that the rules allow can meet it.
    pub fn is_of_a_move(self) -> bool {
        !self.is_internal() && !matches!(self, Self::NoRoom | Self::Suspect)
    }

    /// What happened, and how an author can avoid it.
    pub fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Overflow => ("this number is too large to hold", "keep numbers within 64 bits"),
            Self::DivisionByZero => ("this divides by zero", "test the divisor first"),
            Self::OutOfRange => (
                "this stores a value that its variable can't hold",
                "widen the variable's range, or rule the move out first with `require`",
            ),
            Self::NegativePay => ("this cost is negative", "make every cost 0 or more"),
            Self::NoSuchMember => ("this set has no such member", "test its `count` first"),
            Self::NotExactlyOne => (
                "exactly one is needed here, but there is none or there are several",
                "test `is gone` or `count` first, or pick one with `first`",
            ),
            Self::Gone => ("this mover is gone", "test `is gone` first"),
            Self::Edge => ("this place is off the board", "test for `edge` first"),
            Self::NoSuchField => ("what is here has no such field", "test its tile or kind first"),
            Self::WrongSize => (
                "this place has no cell, or more or fewer than the mover may cover",
                "test the place's `count` first, pick one cell with `first` or `choose`, or widen the mover's `size`",
            ),
            Self::NoWay => ("there is no way from the one to the other", "test `some nearest(...)` first"),
            Self::Bits => {
                ("bits are those of a number from 0 up, at positions 0 to 62", "test the number first")
            }
            Self::TooMany | Self::NoRoom => {
                ("this makes more movers than their `count` allows", "raise the `count`")
            }
            Self::LargeSet => ("a stored set can have at most 62 possible members", "narrow the range"),
            Self::Suspect => (
                "this may go past a range or a `count`, and \"unsolvable\" takes it that no such move is made",
                "widen the range or the `count` and solve again, or search every state with `--no-bounds`",
            ),
            Self::Miscompiled => {
                ("the compiled rules and the simulator differ here", "with the simulator alone")
            }
            Self::Inconsistent => {
                ("a heuristic derived from these moves is not consistent", "with no heuristic")
            }
        }
    }
}

impl Fault {
    /// The warning that keeps a discarded move from passing unnoticed.
    pub fn warning(&self) -> Diagnostic {
        let (what, help) = self.cause.words();
        if self.cause.is_internal() {
            let message = format!("carom found a fault of its own, and searched again {help}.");
            return Diagnostic::warning("internal-disagreement", message).with_label(&self.span, what).with_help(
                "Your files are not at fault and this level's answer holds. Check those of other levels with \
                 `--verify`. Please report this, with the rule file, the level and what `carom --version` prints.",
            );
        }
        let message = match self.cause {
            Cause::Suspect => "A move may be discarded in states that the search had no need to reach.",
            _ => "A move was discarded, because it could not be worked out.",
        };
        Diagnostic::warning("move-discarded", message)
            .with_label(&self.span, what)
            .with_help(format!("To mend it, {help}."))
    }
}

#[derive(Clone, Debug)]
pub enum Trouble {
    Fault(Fault),
    Limit(Limit),
}

impl Trouble {
    /// See [`Limit::at`].
    pub fn within(self, span: &Span) -> Self {
        if let Self::Limit(limit) = self { limit.at(span).into() } else { self }
    }

    pub fn at(span: &Span, cause: Cause) -> Self {
        Self::Fault(Fault { cause, span: span.clone() })
    }
}

impl From<Limit> for Trouble {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}
