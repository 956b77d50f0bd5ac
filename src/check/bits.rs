//! Numbers as rows of bits.

use super::build::At;
use super::{Checker, Checking};
use crate::rules::{Binary, Expr, Unary};
use crate::syntax::ast;

impl<'a> Checker<'a> {
    pub(super) fn bits_call(
        &mut self,
        name: &str,
        arguments: &'a [ast::Expr],
        at: At,
    ) -> Checking<Option<Expr>> {
        let worth = |position| at.unary(Unary::PowerOfTwo, position);
        let combine: &dyn Fn(Expr, Expr) -> Expr = match name {
            "ones" if let [number] = arguments => {
                return Ok(Some(at.unary(Unary::Ones, self.number(number)?)));
            }
            "bit_and" => &|a, b| at.binary(Binary::BitAnd, a, b),
            "bit_or" => &|a, b| at.binary(Binary::BitOr, a, b),
            "bit_xor" => &|a, b| at.binary(Binary::BitXor, a, b),
            "bit" => &|a, b| at.binary(Binary::Less, at.int(0), at.binary(Binary::BitAnd, a, worth(b))),
            "shift_left" => &|a, b| at.binary(Binary::Multiply, a, worth(b)),
            "shift_right" => &|a, b| at.binary(Binary::Divide, a, worth(b)),
            _ => return Ok(None),
        };
        let [a, b] = arguments else { return Ok(None) };
        let (a, b) = (self.number(a), self.number(b));
        Ok(Some(combine(a?, b?)))
    }
}
