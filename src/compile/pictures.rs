//! A picture with a mover in it can match only where such a mover is. So the corners to try are few.

use crate::rules::{Binary, Expr, ExprKind, KindSet, Piece, SetOp, Sort, TileSet, Type, Unary};
use crate::world::{Position, World};

/// Narrows every search for a picture within an expression, and says how many there were.
pub fn anchor(world: &World, drawn: &Position, expr: &mut Expr) -> usize {
    let mut count = 0;
    expr.each_operand_mut(|operand| count += anchor(world, drawn, operand));
    let ExprKind::Filter(local, corners, condition) = &mut expr.kind else { return count };
    let ExprKind::Shows(picture, corner) = &condition.kind else { return count };
    let marks = world.picture(*picture).iter().filter(|_| corner.is_local(*local));
    let movers = marks.filter_map(|&(by, piece)| match piece {
        Piece::Mover(kind, glyph) => Some((by, kind, world.rules.kinds[kind].field_of_glyph(glyph))),
        Piece::Face(_) => None,
    });
    let rarest = movers.min_by_key(|&(_, kind, field)| {
        let of_kind = drawn.present().filter(|(_, mover)| mover.kind == kind);
        of_kind.filter(|(_, mover)| field.is_none_or(|(id, value)| mover.fields[id] == value)).count()
    });
    let Some((by, kind, field)) = rarest else { return count };

    // The filter's local is free until the corners are known.
    let make = |kind, ty| Box::new(Expr { kind, ty, span: condition.span.clone() });
    let (mover, cell) = (Sort::Mover(KindSet::only(kind)), Sort::Cell(TileSet::ALL));
    let own = |sort| make(ExprKind::Local(*local), Type::One(sort));
    let mut movers = make(ExprKind::Kinds(KindSet::only(kind)), Type::Set(mover));
    if let Some((id, value)) = field {
        let sides = [ExprKind::Variable(id, Some(own(mover))), ExprKind::Literal(value)];
        let [field, value] = sides.map(|side| make(side, Type::INT));
        let has_glyph = make(ExprKind::Binary(Binary::Equal, field, value), Type::BOOL);
        movers = make(ExprKind::Filter(*local, movers, has_glyph), Type::Set(mover));
    }
    let cover = make(ExprKind::Unary(Unary::Cover, movers), Type::Set(cell));
    let back = make(ExprKind::Literal(-by.code()), Type::DIRECTION);
    let shift = make(ExprKind::Binary(Binary::Shift, own(cell), back), Type::One(cell));
    let possible = ExprKind::Gather(*local, cover, make(ExprKind::List(vec![*shift]), Type::Set(cell)));
    corners.kind = ExprKind::Combine(SetOp::Intersection, make(possible, Type::Set(cell)), corners.clone());
    count + 1
}
