//! Dominance pruning (Hall and others, 2013) by time. Where a spreading world only takes moves away, whatever can be
//! played from a position can be played from the same one earlier. So only the first arrival matters.

use rustc_hash::FxHashSet;

use super::effects::EffectSummary;
use super::pass::{Reason, check};
use super::{Machine, Purpose};
use crate::rules::{
    Binary, Course, Event, Expr, ExprKind, FaceId, MOVES, Reads, Rules, SetOp, Stmt, StmtKind, Target, Unary,
};
use crate::world::Position;

impl Machine<'_> {
    /// If an earlier time dominates a later, the bit of a one-word state from which on it holds the time.
    pub fn dominated_time(&self) -> Result<u32, Reason> {
        const NO_SPREAD: Reason = "no tiles spread on a clock";
        let (layout, prepared) = self.layout().zip(self.prepared.as_ref()).ok_or(NO_SPREAD)?;
        let (clock, time) = layout.clock.as_ref().ok_or(NO_SPREAD)?;
        let (spread, time) = (clock.spread.as_ref().ok_or(NO_SPREAD)?, &layout.parts[*time]);
        let rules = &*prepared.rules;
        let counts_moves =
            self.purpose == Purpose::Solve && rules.minimize == [MOVES] && self.weights() == (1, 1);
        check(counts_moves, "the cheapest way to a place may not be the earliest")?;
        let is_on_top = time.domain.bits() > 0 && time.shift + time.domain.bits() == layout.last_bits;
        check(layout.width == 1 && is_on_top, "nothing spreads, or a state takes several words")?;
        check(
            is_illegal_if_blocked(rules, &prepared.summary, &prepared.drawn),
            "a blocked move may do something",
        )?;
        let trend = Trend { rules, changes: &spread.recolourings };
        check(
            trend.only_hinders(&rules.after_move[clock.stmts.clone()]),
            "what spreads may help the player",
        )?;
        Ok(time.shift)
    }
}

/// Whether every motion is one step of one mover, and is a whole move or else fails, and a rule that it meets can
/// change nothing.
pub fn is_illegal_if_blocked(rules: &Rules, summary: &EffectSummary, drawn: &Position) -> bool {
    let is_one = |movers: &Expr| match &movers.kind {
        ExprKind::List(members) => members.len() == 1,
        &ExprKind::Kinds(kinds) => {
            (kinds & summary.spawned).is_empty()
                && drawn.movers.iter().filter(|mover| kinds.has(mover.kind)).count() <= 1
        }
        _ => false,
    };
    let is_whole_move = |stmt: &Stmt| {
        let is_it = |other: &Stmt| std::ptr::eq(stmt, other);
        let is_idle = |other: &Stmt| matches!(other.kind, StmtKind::Say(_));
        (rules.moves.iter().map(|each| &each.body))
            .any(|body| body.iter().any(is_it) && body.iter().all(|other| is_it(other) || is_idle(other)))
    };
    let mut are_lone_steps = true;
    rules.walk_stmts(&mut |stmt| {
        let StmtKind::Motion(motion) = &stmt.kind else { return };
        are_lone_steps &= matches!(motion.course, Course::Step(_) | Course::JumpBy(_))
            && motion
                .otherwise
                .first()
                .map_or_else(|| is_whole_move(stmt), |first| matches!(first.kind, StmtKind::Fail))
            && matches!(&motion.movers[..], [movers] if is_one(movers))
            && motion.kinds().ids(rules.kinds.len()).all(|kind| rules.kinds[kind].facing.is_none());
    });
    let mut on_meeting =
        rules.rules.iter().filter(|rule| rule.event == Event::Meets).flat_map(|rule| &rule.body);
    let is_inert = |kind: &StmtKind| {
        matches!(kind, StmtKind::Stop | StmtKind::Pass | StmtKind::Fail | StmtKind::Lose | StmtKind::If(..))
    };
    are_lone_steps && on_meeting.all(|stmt| !stmt.does(|kind| !is_inert(kind)))
}

/// How expressions change as the tiles spread.
struct Trend<'a> {
    rules: &'a Rules,
    /// Each old face, with a new one that it takes somewhere.
    changes: &'a [(FaceId, FaceId)],
}

impl Trend<'_> {
    /// Whether all that sees the spreading, but for the `clock` itself, forbids ever more.
    fn only_hinders(&self, clock: &[Stmt]) -> bool {
        let mut allowed = FxHashSet::default();
        let mut allow = |expr: &Expr| expr.walk(&mut |part| _ = allowed.insert(std::ptr::from_ref(part)));
        clock.iter().for_each(|outer| outer.walk(&mut |stmt| stmt.each_expr(&mut allow)));
        self.rules.losses.iter().filter(|loss| self.loses_more(loss)).for_each(&mut allow);
        for rule in &self.rules.rules {
            let forbids = match (rule.event, &rule.body[..]) {
                (Event::Meets, [only]) => {
                    matches!(only.kind, StmtKind::Stop | StmtKind::Fail | StmtKind::Lose)
                }
                (Event::Enters, [only]) => matches!(only.kind, StmtKind::Fail | StmtKind::Lose),
                _ => false,
            };
            if let Target::Cells(_, cells) = &rule.target
                && forbids
                && self.grows(cells)
            {
                allow(cells);
            }
        }
        let mut hinders = true;
        self.rules.walk_exprs(&mut |part| {
            hinders &= !self.sees(part) || allowed.contains(&std::ptr::from_ref(part))
        });
        hinders
    }

    /// Whether this part of an expression can tell an old face from a new one.
    fn sees(&self, part: &Expr) -> bool {
        match part.reads() {
            Reads::Faces if part.ty.is_set() => self
                .changes
                .iter()
                .any(|&(old, new)| part.shows(self.rules, old) != part.shows(self.rules, new)),
            Reads::Faces | Reads::Everything => true,
            Reads::Operands | Reads::Local(_) | Reads::Heading | Reads::Measure(_) => false,
            Reads::Variable(_) | Reads::Movers => false,
        }
    }

    fn is_blind(&self, expr: &Expr) -> bool {
        !expr.mentions(&|part| self.sees(part))
    }

    /// An `or` may skip a fault that it used to meet, so it is allowed only where it then loses.
    fn loses_more(&self, loss: &Expr) -> bool {
        match &loss.kind {
            ExprKind::Or(a, b) => self.loses_more(a) && self.loses_more(b),
            _ => self.grows(loss),
        }
    }

    /// Whether a set never loses a member, a truth never turns false, and a fault never goes away.
    fn grows(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Tiles(_) | ExprKind::Faces(_) => self
                .changes
                .iter()
                .all(|&(old, new)| !expr.shows(self.rules, old) || expr.shows(self.rules, new)),
            ExprKind::Combine(SetOp::Union | SetOp::Intersection, a, b)
            | ExprKind::Binary(Binary::Overlaps | Binary::Touching, a, b)
            | ExprKind::And(a, b) => self.grows(a) && self.grows(b),
            ExprKind::Combine(SetOp::Difference, set, fixed)
            | ExprKind::Gather(_, set, fixed)
            | ExprKind::Binary(Binary::Member | Binary::Within, fixed, set) => {
                self.grows(set) && self.is_blind(fixed)
            }
            ExprKind::Unary(Unary::Any, set) => self.grows(set),
            _ => self.is_blind(expr),
        }
    }
}
