//! A loop that paints the neighbours of a tile as that tile makes a transitive closure, which is one flood fill.

use super::sets::centre_of;
use crate::rules::{Expr, ExprKind, FaceId, Flood, Rules, SetOp, Stmt, StmtKind, TileSet};

/// Rewrites every such loop, and says how many there were.
pub fn to_floods(rules: &mut Rules) -> usize {
    let (original, mut count) = (rules.for_play(), 0);
    // A flood also goes from floor to floor.
    for outer in rules.blocks_mut().flatten().filter(|_| original.input.floors.is_none()) {
        outer.walk_mut(&mut |stmt| {
            if let Some(paint) = as_flood(&original, stmt) {
                (stmt.kind, count) = (paint, count + 1);
            }
        });
    }
    count
}

fn as_flood(rules: &Rules, stmt: &Stmt) -> Option<StmtKind> {
    let StmtKind::Settle(body) = &stmt.kind else { return None };
    let [Stmt { kind: StmtKind::Paint { cells, face, unless }, .. }] = &body[..] else { return None };
    // A cell that is painted, or is spared, shows one of these.
    let faces =
        Vec::from_iter(unless.iter().flat_map(|&tile| rules.tiles[tile].faces.clone()).chain([*face]));
    let like = |kind| Expr { kind, ..cells.clone() };
    let sets = [cells.clone(), ground(rules, cells, &faces)?, like(ExprKind::List(Vec::new()))];
    let cells = like(ExprKind::Flood(Flood::Reach, sets.into()));
    Some(StmtKind::Paint { cells, face: *face, unless: *unless })
}

/// If a set is the neighbours of tiles that have some faces, within some ground, that ground.
fn ground(rules: &Rules, set: &Expr, faces: &[FaceId]) -> Option<Expr> {
    let ExprKind::Combine(op, a, b) = &set.kind else {
        let all = Expr { kind: ExprKind::Tiles(TileSet::ALL), ..set.clone() };
        let centre = centre_of(set)?;
        return faces.iter().all(|&face| centre.shows(rules, face)).then_some(all);
    };
    let (near, other) = match op {
        SetOp::Intersection | SetOp::Difference if is_by_face(b) => (a, b),
        SetOp::Intersection if is_by_face(a) => (b, a),
        SetOp::Intersection | SetOp::Difference | SetOp::Union => return None,
    };
    let kind = ExprKind::Combine(*op, ground(rules, near, faces)?.into(), other.clone());
    Some(Expr { kind, ..set.clone() })
}

/// Whether a cell's membership can change only when the cell itself is painted.
fn is_by_face(set: &Expr) -> bool {
    match &set.kind {
        ExprKind::Tiles(_) | ExprKind::Faces(_) | ExprKind::Constant(_) => true,
        ExprKind::Combine(_, a, b) => is_by_face(a) && is_by_face(b),
        _ => false,
    }
}
