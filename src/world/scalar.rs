//! The operations on single values that need no position.

use super::{Board, Cause, EDGE};
use crate::rules::{Binary, Offset, Sort, Unary};

/// `sort` is the operand's. `None` if the operation is not one of these.
pub fn apply_unary(board: &Board, op: Unary, sort: Sort, a: i64) -> Option<Result<i64, Cause>> {
    let place = || if a == EDGE { Err(Cause::Edge) } else { Ok(board.row_col(a)) };
    Some(match op {
        Unary::Negate => a.checked_neg().ok_or(Cause::Overflow),
        Unary::Abs => a.checked_abs().ok_or(Cause::Overflow),
        Unary::Sign => Ok(a.signum()),
        Unary::Not => Ok(a ^ 1),
        Unary::PowerOfTwo => {
            if (0..63).contains(&a) {
                Ok(1 << a)
            } else {
                Err(Cause::Bits)
            }
        }
        Unary::Ones => {
            if a < 0 {
                Err(Cause::Bits)
            } else {
                Ok(a.count_ones().into())
            }
        }
        Unary::Row if sort == Sort::Direction => Ok(Offset::from_code(a).rows),
        Unary::Col if sort == Sort::Direction => Ok(Offset::from_code(a).cols),
        Unary::Row => place().map(|(row, _)| row),
        Unary::Col => place().map(|(_, col)| col),
        Unary::Index => place().map(|(row, col)| row * board.cols as i64 + col),
        _ => return None,
    })
}

/// `sort` is the result's. `None` if the operation is not one of these.
#[inline]
pub fn apply_binary(board: &Board, op: Binary, sort: Sort, a: i64, b: i64) -> Option<Result<i64, Cause>> {
    use Binary::*;
    let way = crate::rules::Offset::from_code(b);
    Some(match op {
        Add | Subtract | Multiply if sort == Sort::Direction => op.to_direction(a, b).ok_or(Cause::Overflow),
        Offset => op.to_direction(a, b).ok_or(Cause::Overflow),
        Divide | Modulo if b == 0 => Err(Cause::DivisionByZero),
        Add | Subtract | Multiply | Divide | Modulo | Min | Max | Equal | Less | LessOrEqual => {
            op.on_numbers(a, b).ok_or(Cause::Overflow)
        }
        BitAnd | BitOr | BitXor => op.on_numbers(a, b).ok_or(Cause::Bits),
        CellAt => Ok(board.cell_at(a, b)),
        Shift => Ok(board.shift(a, way)),
        Fenced => Ok(board.is_fenced(a, way).into()),
        _ => return None,
    })
}
