//! The values and effects of a program under construction.

/// A value: an index into the builder's nodes. Equal computations are one value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ValueId(pub(super) u32);

pub const FALSE: ValueId = ValueId(0);
pub const TRUE: ValueId = ValueId(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Const(i64),
    /// A word of the state being expanded.
    Input(usize),
    Binary(Op, ValueId, ValueId),
    Select(ValueId, ValueId, ValueId),
    /// A table's entry, counting from the least value of the index.
    Table(usize, ValueId),
    /// An entry of a large table of bytes, or 0 past its end.
    Byte(usize, ValueId),
    /// `word >> shift & mask`
    Field {
        word: ValueId,
        shift: u32,
        mask: i64,
    },
    /// `word & mask == pattern`
    Match {
        word: ValueId,
        mask: i64,
        pattern: i64,
    },
    /// `word & keep ^ flip`
    Blend {
        word: ValueId,
        keep: i64,
        flip: i64,
    },
    /// The same value, known to lie in a range wherever it matters.
    Narrow(ValueId, Range),
    /// A value that an effect sets. The number only tells them apart.
    Opaque(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Add,
    Sub,
    Mul,
    /// Rounds down. Like `Mod`, it gives 0 for a divisor of 0.
    Div,
    Mod,
    Min,
    Max,
    /// The lesser of two 32-bit numbers, where a negative one counts as huge.
    MinAhead,
    And,
    /// `a & !b` of two truths.
    AndNot,
    Or,
    Xor,
    Shl,
    Shr,
    /// Bit `b` of `a`.
    Bit,
    /// How many bits `a & b` has.
    Ones,
    Eq,
    Ne,
    Lt,
    AddOverflows,
    SubOverflows,
    MulOverflows,
}

impl Op {
    #[inline(always)]
    pub fn apply(self, a: i64, b: i64) -> i64 {
        let rounds_up = || a.wrapping_rem(b) != 0 && (a < 0) != (b < 0);
        match self {
            Self::Add => a.wrapping_add(b),
            Self::Sub => a.wrapping_sub(b),
            Self::Mul => a.wrapping_mul(b),
            Self::Div | Self::Mod if b == 0 => 0,
            Self::Div => a.wrapping_div(b) - i64::from(rounds_up()),
            Self::Mod => a.wrapping_rem(b) + if rounds_up() { b } else { 0 },
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::MinAhead => (a as u32).min(b as u32).into(),
            Self::And => a & b,
            Self::AndNot => a & !b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Shl => a << (b & 63),
            Self::Shr => (a as u64 >> (b & 63)) as i64,
            Self::Bit => (a as u64 >> (b & 63)) as i64 & 1,
            Self::Ones => (a & b).count_ones().into(),
            Self::Eq => (a == b).into(),
            Self::Ne => (a != b).into(),
            Self::Lt => (a < b).into(),
            Self::AddOverflows => a.checked_add(b).is_none().into(),
            Self::SubOverflows => a.checked_sub(b).is_none().into(),
            Self::MulOverflows => a.checked_mul(b).is_none().into(),
        }
    }

    pub(super) fn commutes(self) -> bool {
        use Op::*;
        matches!(self, Add | Mul | Min | Max | And | Or | Xor | Eq | Ne)
    }

    /// The values that the operation can give. `None` if they don't fit 64 bits.
    pub(super) fn range(self, a: Range, b: Range) -> Option<Range> {
        let corners = |op: fn(i128, i128) -> i128| {
            let all =
                [(a.lo, b.lo), (a.lo, b.hi), (a.hi, b.lo), (a.hi, b.hi)].map(|(x, y)| op(x.into(), y.into()));
            let (lo, hi) = all.iter().fold((all[0], all[0]), |(lo, hi), &each| (lo.min(each), hi.max(each)));
            Some(Range::new(lo.try_into().ok()?, hi.try_into().ok()?))
        };
        let natural = a.lo >= 0 && b.lo >= 0;
        let around_zero =
            |of: Range| Some(of.lo.checked_abs()?.max(of.hi.checked_abs()?)).map(|far| Range::new(-far, far));
        match self {
            Self::Add | Self::AddOverflows => corners(|x, y| x + y),
            Self::Sub | Self::SubOverflows => corners(|x, y| x - y),
            Self::Mul | Self::MulOverflows => corners(|x, y| x * y),
            Self::Div if b.lo > 0 => corners(i128::div_euclid),
            Self::Div => around_zero(a),
            Self::Mod if b.lo >= 0 => Some(Range::new(0, (b.hi - 1).max(0))),
            Self::Mod => around_zero(b),
            Self::Min => corners(i128::min),
            Self::Max => corners(i128::max),
            Self::MinAhead => Some(Range::new(0, if a.lo >= 0 { a.hi } else { u32::MAX.into() })),
            Self::And if natural => Some(Range::new(0, a.hi.min(b.hi))),
            Self::And | Self::AndNot if a.lo >= 0 => Some(Range::new(0, a.hi)),
            Self::Or | Self::Xor if natural => Some(Range::covering(a.hi | b.hi)),
            Self::Shl if natural && b.hi < 63 => corners(|x, y| x << y),
            Self::Shr if natural && b.hi < 64 => corners(|x, y| x >> y),
            Self::Ones => Some(Range::new(0, if b.lo == b.hi { b.hi.count_ones().into() } else { 64 })),
            Self::Bit | Self::Eq | Self::Ne | Self::Lt => Some(Range::BOOL),
            _ => None,
        }
    }
}

/// Both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Range {
    pub lo: i64,
    pub hi: i64,
}

impl Range {
    pub const BOOL: Self = Self::new(0, 1);
    pub const NATURAL: Self = Self::new(0, i64::MAX);
    pub const ALL: Self = Self::new(i64::MIN, i64::MAX);

    pub const fn new(lo: i64, hi: i64) -> Self {
        Self { lo, hi }
    }

    /// The natural numbers with no more bits than one of them.
    pub fn covering(natural: i64) -> Self {
        Self::new(0, u64::MAX.checked_shr(natural.leading_zeros()).unwrap_or(0) as i64)
    }

    pub fn of(values: &[i64]) -> Self {
        values.iter().fold(Self::new(i64::MAX, i64::MIN), |range, &value| range.hull(Self::new(value, value)))
    }

    pub fn hull(self, other: Self) -> Self {
        Self::new(self.lo.min(other.lo), self.hi.max(other.hi))
    }

    /// One less than how many values there are.
    pub fn span(self) -> u64 {
        self.hi.abs_diff(self.lo)
    }

    pub fn has(self, value: i64) -> bool {
        (self.lo..=self.hi).contains(&value)
    }

    pub fn is_within(self, other: Self) -> bool {
        other.lo <= self.lo && self.hi <= other.hi
    }

    pub fn misses(self, other: Self) -> bool {
        self.hi < other.lo || other.hi < self.lo
    }
}

/// What a program does, in order. Each but a loop acts only where `when` holds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    /// Gives a successor. One that is `won` has no moves.
    Emit {
        when: ValueId,
        words: Vec<ValueId>,
        weight: ValueId,
        won: ValueId,
    },
    Fault {
        when: ValueId,
        site: usize,
    },
    /// Says that nothing more can come of this run. It only saves work.
    Quit {
        when: ValueId,
    },
    /// Forks the run: `choice` is each number below `count` in turn.
    Choose {
        when: ValueId,
        count: i64,
        choice: ValueId,
    },
    /// Gives `scope` a number that no other run has.
    Open {
        scope: ValueId,
    },
    /// Ends the run if another has been here with the same key at no greater cost.
    Visit {
        when: ValueId,
        key: Vec<ValueId>,
        cost: ValueId,
    },
    Loop(Loop),
}

/// Runs its body while the first of its values is true.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Loop {
    pub phis: Vec<Phi>,
    pub body: Vec<Effect>,
}

/// A value that changes from one round of a loop to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Phi {
    pub initial: ValueId,
    pub inside: ValueId,
    pub next: ValueId,
    pub after: ValueId,
}

impl Effect {
    /// Whether it forks, so that one state has several runs.
    pub fn forks(&self) -> bool {
        match self {
            Self::Choose { .. } | Self::Visit { .. } => true,
            Self::Loop(inner) => inner.body.iter().any(Self::forks),
            _ => false,
        }
    }
}

impl Node {
    pub(super) fn operands(self) -> impl Iterator<Item = ValueId> {
        match self {
            Self::Const(_) | Self::Input(_) | Self::Opaque(_) => [None; 3],
            Self::Binary(_, a, b) => [Some(a), Some(b), None],
            Self::Select(a, b, c) => [Some(a), Some(b), Some(c)],
            Self::Table(_, a) | Self::Byte(_, a) | Self::Narrow(a, _) => [Some(a), None, None],
            Self::Field { word, .. } | Self::Match { word, .. } | Self::Blend { word, .. } => {
                [Some(word), None, None]
            }
        }
        .into_iter()
        .flatten()
    }
}
