//! The operations on single values that need no position.

use super::{Board, Cause, EDGE};
use crate::rules::{Binary, Offset, Sort, Unary};

fn direction(rows: Option<i64>, cols: Option<i64>) -> Result<i64, Cause> {
    let offset = rows.zip(cols).map(|(rows, cols)| Offset::new(rows, cols));
    offset.filter(|offset| offset.is_within_reach()).map(Offset::code).ok_or(Cause::Overflow)
}

/// `sort` is the operand's. `None` if the operation is not one of these.
pub fn apply_unary(board: &Board, op: Unary, sort: Sort, a: i64) -> Option<Result<i64, Cause>> {
    let place = || if a == EDGE { Err(Cause::Edge) } else { Ok(board.row_col(a)) };
    Some(match op {
        Unary::Negate => a.checked_neg().ok_or(Cause::Overflow),
        Unary::Abs => a.checked_abs().ok_or(Cause::Overflow),
        Unary::Sign => Ok(a.signum()),
        Unary::Not => Ok(a ^ 1),
        Unary::Row if sort == Sort::Direction => Ok(Offset::from_code(a).rows),
        Unary::Col if sort == Sort::Direction => Ok(Offset::from_code(a).cols),
        Unary::Row => place().map(|(row, _)| row),
        Unary::Col => place().map(|(_, col)| col),
        Unary::Index => place().map(|(row, col)| row * board.cols as i64 + col),
        _ => return None,
    })
}

/// `sort` is the result's. `None` if the operation is not one of these.
pub fn apply_binary(board: &Board, op: Binary, sort: Sort, a: i64, b: i64) -> Option<Result<i64, Cause>> {
    let (u, v) = (Offset::from_code(a), Offset::from_code(b));
    let exact = |result: Option<i64>| result.ok_or(Cause::Overflow);
    let of_directions = sort == Sort::Direction;
    Some(match op {
        Binary::Add if of_directions => direction(u.rows.checked_add(v.rows), u.cols.checked_add(v.cols)),
        Binary::Subtract if of_directions => {
            direction(u.rows.checked_sub(v.rows), u.cols.checked_sub(v.cols))
        }
        Binary::Multiply if of_directions => direction(a.checked_mul(v.rows), a.checked_mul(v.cols)),
        Binary::Add => exact(a.checked_add(b)),
        Binary::Subtract => exact(a.checked_sub(b)),
        Binary::Multiply => exact(a.checked_mul(b)),
        Binary::Divide | Binary::Modulo if b == 0 => Err(Cause::DivisionByZero),
        Binary::Divide => {
            exact(a.checked_div(b).map(|whole| whole - i64::from(a % b != 0 && (a < 0) != (b < 0))))
        }
        Binary::Modulo => Ok(match a.wrapping_rem(b) {
            rest if rest != 0 && (rest < 0) != (b < 0) => rest + b,
            rest => rest,
        }),
        Binary::Min => Ok(a.min(b)),
        Binary::Max => Ok(a.max(b)),
        Binary::Equal => Ok((a == b).into()),
        Binary::Less => Ok((a < b).into()),
        Binary::LessOrEqual => Ok((a <= b).into()),
        Binary::Offset => direction(Some(a), Some(b)),
        Binary::CellAt => Ok(board.cell_at(a, b)),
        Binary::Shift => Ok(board.shift(a, v)),
        Binary::Fenced => Ok(board.is_fenced(a, v).into()),
        _ => return None,
    })
}
