//! Loops that make a transitive closure. Painting the neighbours of a tile as that tile is one flood fill, and stepping
//! movers until none can is one slide.

use super::binders::centre_of;
use super::manners::Manner;
use crate::rules::{
    Block, Collide, Course, Event, Expr, ExprKind, FaceId, Flood, KindSet, Motion, Rules, SetOp, Stmt,
    StmtKind, TileSet,
};

/// Rewrites every such loop, and says how many there were. `are_apart` says that solid movers never share a cell.
pub fn shorten(rules: &mut Rules, are_apart: bool) -> usize {
    let (original, mut count) = (rules.for_play(), 0);
    let mut rewrite = |block: &mut Block, may_slide: bool| {
        for outer in block {
            outer.walk_mut(&mut |stmt| {
                let slide = || as_slide(&original, stmt).filter(|_| may_slide);
                if let Some(kind) = as_flood(&original, stmt).or_else(slide) {
                    (stmt.kind, count) = (kind, count + 1);
                }
            });
        }
    };
    let bodies = rules.moves.iter_mut().map(|each| &mut each.body);
    bodies.chain([&mut rules.at_start, &mut rules.after_move]).for_each(|block| rewrite(block, are_apart));
    // In a rule, `step` only enlists movers for the next tick.
    rules.rules.iter_mut().for_each(|rule| rewrite(&mut rule.body, false));
    count
}

/// With leaders first, a mover that is blocked once is blocked for good.
fn as_slide(rules: &Rules, stmt: &Stmt) -> Option<StmtKind> {
    let StmtKind::Settle(body) = &stmt.kind else { return None };
    let [Stmt { kind: StmtKind::Motion(motion), .. }] = &body[..] else { return None };
    let (Course::Step(Some(way)), [movers], []) = (&motion.course, &motion.movers[..], &motion.otherwise[..])
    else {
        return None;
    };
    let (ExprKind::Literal(_) | ExprKind::Local(_), &ExprKind::Kinds(kinds)) = (&way.kind, &movers.kind)
    else {
        return None;
    };
    let is_plain = |kind| {
        let manner = Manner::of(rules, kind);
        manner.glides.is_ok()
            && manner.is_unruled()
            && rules.about(KindSet::only(kind)).all(|rule| rule.event == Event::Meets)
    };
    (rules.collide == Collide::LeaderFirst && kinds.ids(rules.kinds.len()).all(is_plain))
        .then(|| StmtKind::Motion(Motion { course: Course::Slide(Some(way.clone())), ..motion.clone() }))
}

fn as_flood(rules: &Rules, stmt: &Stmt) -> Option<StmtKind> {
    // A flood also goes from floor to floor.
    let (StmtKind::Settle(body), None) = (&stmt.kind, rules.input.floors) else { return None };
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
