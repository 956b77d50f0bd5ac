//! Effect analysis (Lucassen and Gifford, 1988).
//!
//! What a rule file can change, read off its statements. Every other choice of the compiler starts here.

#![deny(clippy::wildcard_enum_match_arm)]

use crate::rules::{
    Binary, Collide, Course, Event, Expr, ExprKind, FaceId, KindSet, Owner, Place, Reads, Rule, Rules, Sort,
    Stmt, StmtKind, Target, TileSet, Unary,
};

#[derive(Clone, Debug, Default)]
pub struct EffectSummary {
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
    /// Whether a rule may push a mover other than the one that it meets.
    pub tows: bool,
    /// Kinds of which play asks whether they have moved.
    pub watched: KindSet,
}

impl EffectSummary {
    /// Of all the rules, but for some statements of `after move`.
    pub fn of(rules: &Rules, skip: &[&Stmt]) -> Self {
        let outer =
            rules.blocks().flatten().filter(|&stmt| !skip.iter().any(|&other| std::ptr::eq(stmt, other)));
        let mut summary = Self::of_stmts(rules, outer);
        for rule in rules.rules.iter().filter(|rule| rule.event == Event::Meets) {
            summary.note_rule(rule);
        }
        rules.totals().for_each(|id| summary.written[id] = true);
        summary.removed |= summary.leave_board & (summary.driven | summary.pushed);
        rules.walk_exprs(&mut |expr| {
            if let ExprKind::Unary(Unary::Moved, mover) = &expr.kind {
                summary.watched |= mover.ty.kinds();
            }
        });
        summary
    }

    pub fn of_stmts<'a>(rules: &Rules, stmts: impl IntoIterator<Item = &'a Stmt>) -> Self {
        let mut summary = Self { written: vec![false; rules.variables.len()], ..Self::default() };
        stmts.into_iter().for_each(|stmt| stmt.walk(&mut |inner| summary.note(rules, &inner.kind)));
        summary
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
            StmtKind::Push(movers) => {
                let is_met = |local| {
                    rules
                        .rules
                        .iter()
                        .any(|rule| matches!(rule.target, Target::Movers(met, _) if met == local))
                };
                let is_ahead = |mover: &Expr| matches!(mover.kind, ExprKind::Local(local) if is_met(local));
                self.pushed |= movers.ty.kinds();
                self.tows |= !matches!(&movers.kind, ExprKind::List(members) if members.iter().all(is_ahead));
            }
            StmtKind::Put(mover, _) => self.put |= mover.ty.kinds(),
            StmtKind::Remove(movers) => self.removed |= movers.ty.kinds(),
            StmtKind::Spawn { kind, .. } => self.spawned |= KindSet::only(*kind),
            StmtKind::RepeatAny(_) => self.repeats_any = true,
            StmtKind::Let(..)
            | StmtKind::If(..)
            | StmtKind::For(..)
            | StmtKind::ForBy { .. }
            | StmtKind::AtOnce(..)
            | StmtKind::Repeat(..)
            | StmtKind::Settle(_) => {}
            StmtKind::Choose(..) | StmtKind::May(_) | StmtKind::Stop | StmtKind::Pass | StmtKind::Say(_) => {}
            StmtKind::Fail | StmtKind::Win | StmtKind::Lose | StmtKind::Wait | StmtKind::Pay(_) => {}
        }
    }

    /// Kinds whose movers may land on any cell.
    pub fn unbound(&self) -> KindSet {
        self.put | self.jumped_to | self.spawned
    }

    /// Whether a mover of these kinds may be blocked by one that has yet to go the same way, and so push it with
    /// no rule to say so. One-cell movers that keep their course on a flat board, and push only what they meet, always find the leader gone.
    pub fn may_go_out_of_turn(&self, rules: &Rules, kinds: KindSet) -> bool {
        let interlock = kinds.ids(rules.kinds.len()).any(|kind| *rules.kinds[kind].size.end() > 1);
        rules.collide == Collide::LeaderFirst && (interlock || rules.wrapped || self.redirects() || self.tows)
    }

    pub fn redirects(&self) -> bool {
        !(self.put | self.turned).is_empty()
    }

    /// Kinds that change in any way.
    pub fn changed(&self) -> KindSet {
        self.unbound() | self.driven | self.pushed | self.turned | self.removed | self.altered
    }

    /// Whether no cell can enter or leave a set that is `Tiles` or `Faces`.
    pub fn keeps(&self, rules: &Rules, set: &Expr) -> bool {
        let has = |face: FaceId| set.shows(rules, face);
        let old = self.repainted.ids(rules.tiles.len()).flat_map(|tile| rules.tiles[tile].faces.clone());
        let mut involved = old.chain(self.new_faces.iter().copied()).map(has);
        involved.next().is_none_or(|first| involved.all(|each| each == first))
    }

    /// Whether an expression has one value throughout a game, given the locals that `is_known`.
    /// Movers keep their identity, so it may list them, but it can't ask where they are.
    pub fn is_invariant(&self, rules: &Rules, expr: &Expr, is_known: &dyn Fn(usize) -> bool) -> bool {
        let mut bound = Vec::new();
        let mut steady = true;
        expr.walk(&mut |part| {
            bound.extend(part.binds());
            steady &= (part.ty.kinds() & (self.removed | self.spawned)).is_empty();
            steady &= match part.reads() {
                Reads::Operands | Reads::Movers => self.keeps_result(rules, part),
                Reads::Local(local) => bound.contains(&local) || is_known(local),
                Reads::Variable(id) => {
                    let is_of_cells = matches!(rules.variables[id].owner, Owner::Cells(_));
                    !self.written[id] && (!is_of_cells || self.repainted.is_empty())
                }
                Reads::Faces if part.ty.is_set() => self.keeps(rules, part),
                Reads::Faces => self.repainted.is_empty(),
                Reads::Heading | Reads::Measure(_) | Reads::Everything => false,
            };
        });
        steady
    }

    /// Whether an operation gives one result for the same operands, although movers among them may change.
    fn keeps_result(&self, rules: &Rules, operation: &Expr) -> bool {
        let mut movers = KindSet::NONE;
        operation.each_operand(|operand| movers |= operand.ty.kinds());
        let asks_shape =
            matches!(operation.kind, ExprKind::Unary(Unary::Size | Unary::Width | Unary::Height, _));
        let asks_who = matches!(
            operation.kind,
            ExprKind::Unary(Unary::Only | Unary::Count | Unary::Any, _)
                | ExprKind::Binary(Binary::Member | Binary::Equal, ..)
                | ExprKind::List(_)
                | ExprKind::Combine(..)
                | ExprKind::If(..)
        ) || operation.binds().is_some();
        if asks_shape {
            !rules.wrapped && (movers & self.unbound()).is_empty()
        } else {
            asks_who || (movers & self.changed()).is_empty()
        }
    }
}
