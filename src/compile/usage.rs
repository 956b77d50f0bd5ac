//! What a rule file can change, read off its statements. Every other choice of the compiler starts here.

use crate::rules::{
    Course, Event, Expr, ExprKind, FaceId, KindSet, Place, Rule, Rules, Sort, Stmt, StmtKind, Target,
    TileSet, Unary,
};

#[derive(Clone, Debug, Default)]
pub struct Usage {
    /// Kinds that a motion lists.
    pub driven: KindSet,
    pub slid: KindSet,
    pub pushed: KindSet,
    /// Kinds that `put` moves.
    pub put: KindSet,
    /// Kinds that `jump ... to` moves.
    pub jumped_to: KindSet,
    pub turned: KindSet,
    pub removed: KindSet,
    pub spawned: KindSet,
    /// Kinds one of whose variables is set.
    pub altered: KindSet,
    /// For each variable, whether it is set.
    pub written: Vec<bool>,
    /// The tiles whose cells may change face, and the faces that they may take.
    pub repainted: TileSet,
    pub new_faces: Vec<FaceId>,
    pub repeats_any: bool,
    /// Kinds that a rule lets a mover through.
    pub passed: KindSet,
    /// Kinds that a rule may let off the board.
    pub leave_board: KindSet,
    /// Kinds that push.
    pub pushers: KindSet,
    /// Kinds of which play asks whether they have moved.
    pub watched: KindSet,
}

impl Usage {
    /// Of all the rules, but for some statements of `after move`.
    pub fn of(rules: &Rules, skip: &[&Stmt]) -> Self {
        let outer =
            rules.blocks().flatten().filter(|&stmt| !skip.iter().any(|&other| std::ptr::eq(stmt, other)));
        let mut usage = Self::of_stmts(rules, outer);
        for rule in rules.rules.iter().filter(|rule| rule.event == Event::Meets) {
            usage.note_rule(rule);
        }
        usage.removed |= usage.leave_board & (usage.driven | usage.pushed);
        rules.walk_exprs(&mut |expr| {
            if let ExprKind::Unary(Unary::Moved, mover) = &expr.kind {
                usage.watched |= mover.ty.kinds();
            }
        });
        usage
    }

    pub fn of_stmts<'a>(rules: &Rules, stmts: impl IntoIterator<Item = &'a Stmt>) -> Self {
        let mut usage = Self { written: vec![false; rules.variables.len()], ..Self::default() };
        stmts.into_iter().for_each(|stmt| stmt.walk(&mut |inner| usage.note(rules, &inner.kind)));
        usage
    }

    fn note_rule(&mut self, rule: &Rule) {
        if rule.does(|stmt| matches!(stmt, StmtKind::Push(_))) {
            self.pushers |= rule.subjects.ty.kinds();
        }
        if rule.does(|stmt| matches!(stmt, StmtKind::Pass)) {
            match &rule.target {
                Target::Movers(_, set) => self.passed |= set.ty.kinds(),
                Target::Cells(_, Expr { kind: ExprKind::Tiles(_) | ExprKind::Faces(_), .. })
                | Target::Fence => {}
                Target::Cells(..) => self.leave_board |= rule.subjects.ty.kinds(),
            }
        }
    }

    fn note(&mut self, rules: &Rules, stmt: &StmtKind) {
        match stmt {
            StmtKind::Assign(Place::Variable(id, owner), _) => {
                self.written[*id] = true;
                self.altered |= owner.as_ref().map_or(KindSet::NONE, |owner| owner.ty.kinds());
            }
            StmtKind::Assign(Place::FaceValue(tiles, _), _) => {
                self.repainted |= *tiles;
                self.new_faces
                    .extend(tiles.ids(rules.tiles.len()).flat_map(|tile| rules.tiles[tile].faces.clone()));
            }
            StmtKind::Paint { cells, face, .. } => {
                self.repainted |= if let Sort::Cell(tiles) = cells.ty.sort() { tiles } else { TileSet::ALL };
                self.new_faces.push(*face);
            }
            StmtKind::Motion(motion) => {
                let kinds = motion.kinds();
                self.driven |= kinds;
                match motion.course {
                    Course::Slide(_) => self.slid |= kinds,
                    Course::JumpTo(_) => self.jumped_to |= kinds,
                    Course::Step(_) | Course::JumpBy(_) => {}
                }
            }
            StmtKind::Turn(movers, _) => {
                self.turned |= movers.ty.kinds();
                for facing in
                    movers.ty.kinds().ids(rules.kinds.len()).filter_map(|kind| rules.kinds[kind].facing)
                {
                    self.written[facing] = true;
                }
            }
            StmtKind::Push(movers) => self.pushed |= movers.ty.kinds(),
            StmtKind::Put(mover, _) => self.put |= mover.ty.kinds(),
            StmtKind::Remove(movers) => self.removed |= movers.ty.kinds(),
            StmtKind::Spawn { kind, .. } => self.spawned |= KindSet::only(*kind),
            StmtKind::RepeatAny(_) => self.repeats_any = true,
            _ => {}
        }
    }

    /// Kinds whose movers may land on any cell.
    pub fn unbound(&self) -> KindSet {
        self.put | self.jumped_to | self.spawned
    }

    /// Kinds that change in any way.
    pub fn changed(&self) -> KindSet {
        self.unbound() | self.driven | self.pushed | self.turned | self.removed | self.altered
    }

    /// Whether no cell can enter or leave a set that is `Tiles` or `Faces`.
    pub fn keeps(&self, rules: &Rules, set: &Expr) -> bool {
        let has = |face: FaceId| match &set.kind {
            ExprKind::Tiles(tiles) => tiles.has(rules.faces[face as usize].tile),
            ExprKind::Faces(faces) => faces.contains(&face),
            _ => true,
        };
        let old = self.repainted.ids(rules.tiles.len()).flat_map(|tile| rules.tiles[tile].faces.clone());
        let mut involved = old.chain(self.new_faces.iter().copied()).map(has);
        involved.next().is_none_or(|first| involved.all(|each| each == first))
    }

    /// Whether an expression has one value throughout a game, given the locals that `is_known`.
    /// Movers keep their identity, so it may list them, but it can't ask where they are.
    pub fn is_steady(&self, rules: &Rules, expr: &Expr, is_known: &dyn Fn(usize) -> bool) -> bool {
        let mut bound = Vec::new();
        let mut steady = true;
        expr.walk(&mut |part| {
            let stay = |movers: &Expr| (movers.ty.kinds() & (self.removed | self.spawned)).is_empty();
            steady &= stay(part);
            steady &= match &part.kind {
                ExprKind::Let(local, ..)
                | ExprKind::Filter(local, ..)
                | ExprKind::Gather(local, ..)
                | ExprKind::Sum(local, ..) => {
                    bound.push(*local);
                    true
                }
                ExprKind::Local(local) => bound.contains(local) || is_known(*local),
                ExprKind::Variable(id, owner) => {
                    !self.written[*id]
                        && owner
                            .as_ref()
                            .is_none_or(|owner| !owner.ty.kinds().is_empty() || self.repainted.is_empty())
                }
                ExprKind::Tiles(_) | ExprKind::Faces(_) => self.keeps(rules, part),
                ExprKind::FaceValue(..) => self.repainted.is_empty(),
                ExprKind::Heading | ExprKind::Measure(_) | ExprKind::Shows(..) => false,
                ExprKind::Unary(Unary::Size | Unary::Width | Unary::Height, mover) => {
                    !rules.wrapped && (mover.ty.kinds() & self.unbound()).is_empty()
                }
                ExprKind::Unary(Unary::Only | Unary::Count | Unary::Any, _) => true,
                ExprKind::Binary(crate::rules::Binary::Member | crate::rules::Binary::Equal, ..) => true,
                ExprKind::Unary(_, operand) | ExprKind::Binary(_, operand, _) => {
                    (operand.ty.kinds() & self.changed()).is_empty()
                }
                _ => true,
            };
        });
        steady
    }
}
