//! What is known beforehand of each filter, union and sum, by the local that it binds.

use super::{face_tests, memo, stencils};
use crate::compile::effects::EffectSummary;
use crate::compile::totality::Totality;
use crate::compile::{Pass, Passes, check};
use crate::rules::{Binary, Expr, ExprKind, LocalId, Owner, Rules, TileSet, Unary, VariableId};

#[derive(Clone, Default)]
pub struct Binder {
    /// It asks no more than a truth of each cell of some tiles, which is kept as a bitset.
    pub flag: Option<(VariableId, TileSet)>,
    /// It compares a field that every member has with something that is the same for all.
    pub comparison: Option<Comparison>,
    /// Its condition goes by a cell's face and these.
    pub by_face: Option<Vec<face_tests::Input>>,
    /// Its condition goes by the tiles at and round a cell.
    pub stencil: Option<(stencils::Stencil, Vec<Expr>)>,
    /// Its condition can't fault while these locals' movers are there.
    pub lazy_if_present: Option<Vec<LocalId>>,
    /// No move can change it, so it is remembered by these.
    pub inputs: Option<Vec<memo::Input>>,
}

#[derive(Clone)]
pub struct Comparison {
    pub field: VariableId,
    pub other: Expr,
    /// Whether it holds if the field is less, equal and greater.
    pub holds: [bool; 3],
}

/// No two binders may share a local.
pub fn survey(rules: &Rules, summary: &EffectSummary, totality: &Totality, passes: &Passes) -> Vec<Binder> {
    let (mut binders, mut sets) = (vec![Binder::default(); rules.locals], Vec::new());
    rules.walk_exprs(&mut |set| {
        if let ExprKind::Filter(local, ..) | ExprKind::Gather(local, ..) = set.kind {
            binders[local].flag = flag(rules, set);
            binders[local].comparison = comparison(rules, set);
            sets.push((local, set));
        }
    });
    passes.decide(Pass::Memo, || {
        sets.iter().for_each(|&(local, set)| binders[local].inputs = memo::inputs(rules, summary, set));
        let count = binders.iter().filter(|binder| binder.inputs.is_some()).count();
        check(count > 0, "every set that takes work may change")?;
        Ok(((), move || format!("{count} sets depend only on their arguments")))
    });
    passes.decide(Pass::FaceTests, || {
        sets.iter().for_each(|&(local, set)| binders[local].by_face = face_tests::inputs(rules, set));
        let count = binders.iter().filter(|binder| binder.by_face.is_some()).count();
        check(count > 0, "no condition on cells goes by their tiles alone")?;
        Ok(((), move || format!("{count} conditions go by a cell's tile")))
    });
    passes.decide(Pass::Stencils, || {
        sets.iter().for_each(|&(local, set)| binders[local].stencil = stencils::of(set));
        let count = binders.iter().filter(|binder| binder.stencil.is_some()).count();
        check(count > 0, "no condition on cells goes by the tiles round them alone")?;
        Ok(((), move || format!("{count} conditions go by the tiles round a cell")))
    });
    passes.decide(Pass::LazyFilters, || {
        for &(local, _) in &sets {
            let binder = &mut binders[local];
            binder.lazy_if_present = totality.of_filter(local).filter(|_| binder.inputs.is_none());
        }
        let count = binders.iter().filter(|binder| binder.lazy_if_present.is_some()).count();
        check(count > 0, "every condition on members may fault, or never changes")?;
        Ok(((), move || format!("{count} conditions can't fault")))
    });
    binders
}

/// The cells whose neighbours a set is, if it is of that form.
pub fn centre_of(set: &Expr) -> Option<&Expr> {
    let ExprKind::Gather(local, cells, body) = &set.kind else { return None };
    matches!(&body.kind, ExprKind::Unary(Unary::Neighbours, of) if of.is_local(*local)).then_some(cells)
}

pub fn flag(rules: &Rules, set: &Expr) -> Option<(VariableId, TileSet)> {
    let ExprKind::Filter(local, members, condition) = &set.kind else { return None };
    let (&ExprKind::Tiles(tiles), ExprKind::Variable(id, Some(owner))) = (&members.kind, &condition.kind)
    else {
        return None;
    };
    let is_had = matches!(rules.variables[*id].owner, Owner::Cells(owners) if owners & tiles == tiles);
    (is_had && owner.is_local(*local)).then_some((*id, tiles))
}

fn comparison(rules: &Rules, set: &Expr) -> Option<Comparison> {
    let ExprKind::Filter(local, members, condition) = &set.kind else { return None };
    let (test, wanted) = if let ExprKind::Unary(Unary::Not, test) = &condition.kind {
        (test, false)
    } else {
        (condition, true)
    };
    let ExprKind::Binary(op @ (Binary::Equal | Binary::Less | Binary::LessOrEqual), a, b) = &test.kind else {
        return None;
    };
    [(a, b, [0, 1, 2]), (b, a, [2, 1, 0])].into_iter().find_map(|(side, other, orders)| {
        let ExprKind::Variable(field, Some(owner)) = &side.kind else { return None };
        let Owner::Movers(kinds) = rules.variables[*field].owner else { return None };
        let is_had = owner.is_local(*local) && members.ty.kinds() & kinds == members.ty.kinds();
        let holds = orders.map(|order| op.on_numbers(order, 1) == Some(wanted.into()));
        (is_had && !other.mentions(&|part| part.is_local(*local))).then(|| Comparison {
            field: *field,
            other: (**other).clone(),
            holds,
        })
    })
}
