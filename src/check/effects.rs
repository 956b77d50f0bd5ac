//! What play can change, as far as the types of the statements show.

use crate::rules::*;

#[derive(Default)]
pub(super) struct Effects {
    /// The kinds that take steps, and so fire rules.
    pub stepping: KindSet,
    /// The kinds that change in any way.
    pub changing: KindSet,
    /// The kinds that come and go.
    pub removed: KindSet,
    pub spawned: KindSet,
    pub painted: TileSet,
    pub assigned: Vec<VariableId>,
    pub passes_edge: bool,
    pub passes_movers: bool,
    /// Whether a mover is set down where nothing can block it.
    pub places: bool,
    pub pays: bool,
}

impl Effects {
    pub fn of(rules: &Rules) -> Self {
        let mut effects = Self::default();
        rules.walk_stmts(&mut |stmt| effects.note(&stmt.kind, rules));
        for rule in rules.rules.iter().filter(|rule| rule.does(|kind| matches!(kind, StmtKind::Pass))) {
            match &rule.target {
                Target::Movers(..) => effects.passes_movers = true,
                Target::Cells(_, set) if !matches!(set.kind, ExprKind::Tiles(_) | ExprKind::Faces(_)) => {
                    effects.passes_edge = true;
                    effects.removed |= rule.subjects.ty.kinds();
                }
                _ => {}
            }
        }
        effects.assigned.extend(rules.totals());
        effects.changing |= effects.stepping | effects.removed | effects.spawned;
        effects
    }

    fn note(&mut self, statement: &StmtKind, rules: &Rules) {
        self.places |= matches!(statement, StmtKind::Put(..) | StmtKind::Spawn { .. });
        match statement {
            StmtKind::Motion(motion) => {
                motion.movers.iter().for_each(|movers| self.stepping |= movers.ty.kinds())
            }
            StmtKind::Push(movers) => self.stepping |= movers.ty.kinds(),
            StmtKind::Remove(movers) => self.removed |= movers.ty.kinds(),
            StmtKind::Spawn { kind, .. } => self.spawned |= IdSet::only(*kind),
            StmtKind::Put(movers, _) | StmtKind::Turn(movers, _) => self.changing |= movers.ty.kinds(),
            StmtKind::Paint { face, .. } => self.painted |= IdSet::only(rules.faces[*face as usize].tile),
            StmtKind::Assign(Place::FaceValue(tiles, _), _) => self.painted |= *tiles,
            StmtKind::Assign(Place::Variable(variable, owner), _) => {
                self.assigned.push(*variable);
                owner.iter().for_each(|owner| self.changing |= owner.ty.kinds());
            }
            StmtKind::Pay(_) => self.pays = true,
            StmtKind::Let(..) | StmtKind::If(..) | StmtKind::For(..) | StmtKind::Repeat(..) => {}
            StmtKind::RepeatAny(_) | StmtKind::Settle(_) | StmtKind::Choose(..) | StmtKind::May(_) => {}
            StmtKind::ForBy { .. }
            | StmtKind::AtOnce(..)
            | StmtKind::Stop
            | StmtKind::Pass
            | StmtKind::Say(_) => {}
            StmtKind::Fail | StmtKind::Win | StmtKind::Lose | StmtKind::Wait => {}
        }
    }

    /// False only if the value is the same in every position of a level.
    pub fn can_change(&self, expr: &Expr) -> bool {
        let meets = |a: KindSet, b: KindSet| !(a & b).is_empty();
        let mut changes = match &expr.kind {
            ExprKind::Unary(Unary::Any | Unary::Count, set) if matches!(set.kind, ExprKind::Kinds(_)) => {
                return meets(set.ty.kinds(), self.removed | self.spawned);
            }
            ExprKind::Kinds(kinds) => meets(*kinds, self.changing),
            ExprKind::Variable(variable, _) => self.assigned.contains(variable),
            ExprKind::Tiles(_) | ExprKind::Faces(_) | ExprKind::FaceValue(..) => !self.painted.is_empty(),
            ExprKind::Shows(..) => true,
            _ => false,
        };
        expr.each_operand(|operand| changes |= self.can_change(operand));
        changes
    }
}
