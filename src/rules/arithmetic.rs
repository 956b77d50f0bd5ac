//! Exact arithmetic, for the checker's constants and the evaluator alike.

use super::{Binary, Expr, ExprKind, Offset, Type};

impl Binary {
    /// `None` if it faults, or is no operation on numbers.
    #[inline]
    pub fn on_numbers(self, a: i64, b: i64) -> Option<i64> {
        let rounds_up = || a.wrapping_rem(b) != 0 && (a < 0) != (b < 0);
        match self {
            Self::Add => a.checked_add(b),
            Self::Subtract => a.checked_sub(b),
            Self::Multiply => a.checked_mul(b),
            Self::Divide => Some(a.checked_div(b)? - i64::from(rounds_up())),
            Self::Modulo if b != 0 => Some(a.wrapping_rem(b) + if rounds_up() { b } else { 0 }),
            Self::Min => Some(a.min(b)),
            Self::Max => Some(a.max(b)),
            Self::BitAnd | Self::BitOr | Self::BitXor if a < 0 || b < 0 => None,
            Self::BitAnd => Some(a & b),
            Self::BitOr => Some(a | b),
            Self::BitXor => Some(a ^ b),
            Self::Equal => Some((a == b).into()),
            Self::Less => Some((a < b).into()),
            Self::LessOrEqual => Some((a <= b).into()),
            _ => None,
        }
    }

    /// For an operation that gives a direction. `None` if that is out of reach.
    pub fn to_direction(self, a: i64, b: i64) -> Option<i64> {
        let (u, v) = (Offset::from_code(a), Offset::from_code(b));
        let result = match self {
            Self::Offset => Offset::new(a, b),
            Self::Multiply => Offset::new(a.checked_mul(v.rows)?, a.checked_mul(v.cols)?),
            _ => Offset::new(self.on_numbers(u.rows, v.rows)?, self.on_numbers(u.cols, v.cols)?),
        };
        result.is_within_reach().then(|| result.code())
    }
}

impl Expr {
    /// Whether it can be worked out from a level's numbers alone.
    pub fn is_arithmetic(&self) -> bool {
        use ExprKind::*;
        !self.mentions(&|part| {
            part.ty != Type::INT || !matches!(part.kind, Literal(_) | Number(_) | Unary(..) | Binary(..))
        })
    }
}
