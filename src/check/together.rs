//! Several movers in one motion: `as one`, and `at once`.

use super::build::{At, put_before};
use super::{Checker, Checking, Moment, error};
use crate::rules::*;
use crate::syntax::ast;

/// The values of the hidden field by which a step's rule knows its movers.
const LOOSE: i64 = 0;
const FOLLOWS: i64 = 1;
const LEADS: i64 = 2;

/// A slide `as one`, which ends when a rule stops any of its movers.
pub(super) struct JointSlide {
    movers: Expr,
    halt: Stmt,
}

impl<'a> Checker<'a> {
    pub(super) fn refuse_in_motion(&mut self, what: &str, at: At) -> Checking<()> {
        if !matches!(self.moment, Moment::Rule(_)) && !self.is_at_once {
            return Ok(());
        }
        let message = format!("{what} is a motion of its own, and here one is under way.");
        self.fail(error(
            "misplaced",
            message,
            at.0,
            "not allowed here",
            "Put it in a move, or in `after move`.",
        ))
    }

    pub(super) fn as_one(&mut self, motion: Motion, at: At, block: &mut Block) -> Checking<StmtKind> {
        self.refuse_in_motion("Moving `as one`", at)?;
        let Some(way) = motion.course.operand().cloned() else {
            let help = "Say which way they all go, as in `toward first(crate).facing`.";
            return self.fail(error(
                "misplaced",
                "Movers that go `as one` can't each go `forward`.",
                at.0,
                "which way?",
                help,
            ));
        };
        let movers = self.unite(motion.movers, at)?;
        let (body, way) = (self.share_in(block, movers), self.share_in(block, way));
        let course =
            if let Course::JumpBy(_) = motion.course { Course::JumpBy(way) } else { Course::Step(Some(way)) };
        if !matches!(motion.course, Course::Slide(_)) {
            return Ok(StmtKind::If(
                at.truth(true),
                self.joint_step(&body, course, motion.otherwise, at),
                Block::new(),
            ));
        }
        let [goes_on, is_first] = [(); 2].map(|()| self.hidden("as one", Owner::Global, Domain::Bool, at));
        let set = |flag, value| at.assign(flag, None, at.truth(value));
        let (is_going, has_stayed) =
            (self.read_hidden(goes_on, None, at), self.read_hidden(is_first, None, at));
        let blocked = vec![
            set(goes_on, false),
            at.when(has_stayed, [vec![set(is_first, false)], motion.otherwise].concat()),
        ];
        let mut round = self.joint_step(&body, course, blocked, at);
        round.push(set(is_first, false));
        let tie = self.rules.variables.len() - 1;
        let movers = self.tied(tie, body.ty.kinds(), |tie| at.binary(Binary::Less, at.int(LOOSE), tie), at);
        self.joint_slides.push(JointSlide { movers, halt: set(goes_on, false) });
        block.extend([
            set(goes_on, true),
            set(is_first, true),
            at.stmt(StmtKind::Settle(vec![at.when(is_going, round)])),
            set(is_first, false),
        ]);
        Ok(set(goes_on, false).kind)
    }

    fn tied(&mut self, tie: VariableId, kinds: KindSet, test: impl FnOnce(Expr) -> Expr, at: At) -> Expr {
        let (local, mover) = self.member_of(&at.kinds(kinds));
        at.filter(local, at.kinds(kinds), test(self.read_hidden(tie, Some(&mover), at)))
    }

    /// One of the movers takes the step, and a hidden rule has it push all the others. It adds just one variable.
    fn joint_step(&mut self, body: &Expr, course: Course, mut otherwise: Block, at: At) -> Block {
        let (kinds, mut block) = (body.ty.kinds(), Block::new());
        let tie =
            self.hidden("as one", Owner::Movers(kinds), Domain::Range(at.int(LOOSE), at.int(LEADS)), at);
        let (subject, mover) = self.member_of(body);
        let followers = self.tied(tie, kinds, |tie| at.binary(Binary::Equal, tie, at.int(FOLLOWS)), at);
        let rule = Rule {
            subject,
            subjects: at.kinds(kinds),
            event: Event::Meets,
            target: Target::Cells(
                self.fresh_local(),
                at.combine(SetOp::Union, at.tiles(self.all_tiles()), at.set(at.edge())),
            ),
            guard: Some(at.binary(Binary::Equal, self.read_hidden(tie, Some(&mover), at), at.int(LEADS))),
            body: vec![at.stmt(StmtKind::Push(followers))],
            span: at.0.clone(),
        };
        self.rules.rules.insert(0, rule);
        let mut able = body.clone();
        // One that reaches round the board meets nothing.
        if let Some(way) = course.operand().filter(|_| self.rules.wrapped) {
            let (local, mover) = self.member_of(body);
            let cells = at.unary(Unary::Cover, at.set(mover));
            let shifted = self.map(cells.clone(), |_, cell| at.binary(Binary::Shift, cell, way.clone()));
            let meeting = self.share_in(
                &mut block,
                at.filter(local, able, at.not(at.binary(Binary::Within, shifted, cells))),
            );
            able = at.choice(at.unary(Unary::Any, meeting.clone()), meeting, body.clone());
        }
        let leader =
            at.choice(at.unary(Unary::Any, body.clone()), at.set(at.unary(Unary::First, able)), body.clone());
        let leader = self.share_in(&mut block, leader);
        let mut tie_all = |movers: &Expr, value| {
            self.for_each(at, movers.clone(), |_, mover| vec![at.assign(tie, Some(mover), at.int(value))])
        };
        otherwise.insert(0, tie_all(body, LOOSE));
        block.extend([tie_all(body, FOLLOWS), tie_all(&leader, LEADS)]);
        block.extend([
            at.stmt(StmtKind::Motion(Motion { movers: vec![leader], course, otherwise })),
            tie_all(body, LOOSE),
        ]);
        block
    }

    /// Once all the rules are known.
    pub(super) fn halt_joint_slides(&mut self) {
        for JointSlide { movers, halt } in &self.joint_slides {
            for rule in self.rules.rules.iter_mut().filter(|rule| rule.event == Event::Enters) {
                let at = At(&halt.span);
                let is_tied = at.binary(
                    Binary::Member,
                    at.local(rule.subject, Type::One(rule.subjects.ty.sort())),
                    movers.clone(),
                );
                put_before(
                    &mut rule.body,
                    &|kind| matches!(kind, StmtKind::Stop),
                    &[at.when(is_tied, vec![halt.clone()])],
                );
            }
        }
    }

    /// `at once { }`
    pub(super) fn at_once(&mut self, body: &'a [ast::Stmt], at: At) -> Checking<StmtKind> {
        self.refuse_in_motion("`at once`", at)?;
        self.is_at_once = true;
        let (body, mut kinds, mut edit) = (self.block(body), KindSet::NONE, None);
        self.is_at_once = false;
        for outer in &body {
            outer.walk(&mut |stmt| match &stmt.kind {
                StmtKind::Motion(motion)
                    if motion.otherwise.is_empty() && !matches!(motion.course, Course::JumpTo(_)) =>
                {
                    kinds |= motion.kinds()
                }
                StmtKind::Let(..)
                | StmtKind::If(..)
                | StmtKind::For(..)
                | StmtKind::ForBy { .. }
                | StmtKind::Choose(..) => {}
                StmtKind::May(_) | StmtKind::Fail | StmtKind::Wait | StmtKind::Pay(_) | StmtKind::Say(_) => {}
                _ => _ = edit.get_or_insert(&stmt.span),
            });
        }
        match edit {
            None => Ok(StmtKind::AtOnce(at.kinds(kinds), body)),
            Some(span) => {
                let help = "Do it before or after. Within `at once`, choose, test, and `step`, `slide` or `jump ... by` with no `else`.";
                self.fail(error(
                    "misplaced",
                    "`at once` only says who goes which way.",
                    span,
                    "not allowed here",
                    help,
                ))
            }
        }
    }
}
