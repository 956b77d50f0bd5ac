//! How each kind of mover takes a step, as far as that can be said without firing a rule.

use crate::compile::{Reason, check};
use crate::rules::{
    Event, Expr, ExprKind, FaceId, KindId, KindSet, OFF_BOARD, Owner, Place, Reads, Rule, Rules, SetOp, Stmt,
    StmtKind, Target,
};
use crate::world::EDGE;

/// What comes of meeting a cell. The later overrides the earlier.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ground {
    Open,
    /// The step is blocked, and nothing else happens.
    Barrier,
    /// The rules must be fired.
    Ruled,
}

pub struct Manner {
    /// By face. That of the edge is the first.
    pub grounds: Vec<Ground>,
    /// The kinds that it always pushes, and those for which the rules must be fired.
    pub pushes: KindSet,
    pub ruled: KindSet,
    /// The positions of its rules for meeting movers, if each has a guard that can be tested outside a step.
    pub guarded_meetings: Option<Vec<usize>>,
    /// Whether each of several that go one way may go to its end before the next starts.
    pub glides: Result<(), Reason>,
}

impl Manner {
    pub fn of(rules: &Rules, kind: KindId) -> Self {
        let mut grounds = vec![Ground::Open; rules.faces.len()];
        grounds[OFF_BOARD as usize] = Ground::Barrier;
        let (mut pushes, mut ruled) = (KindSet::NONE, KindSet::NONE);
        for rule in rules.about(KindSet::only(kind)).filter(|rule| rule.event == Event::Meets) {
            let is_plain = matches!(rule.subjects.kind, ExprKind::Kinds(_));
            let only = if let ([only], None, true) = (&rule.body[..], &rule.guard, is_plain) {
                Some(&only.kind)
            } else {
                None
            };
            match &rule.target {
                Target::Cells(_, cells) => {
                    let stops = matches!(only, Some(StmtKind::Stop));
                    for (face, ground) in (0..).zip(&mut grounds) {
                        *ground = (*ground).max(match shows(rules, cells, face).filter(|_| is_plain) {
                            Some(false) => Ground::Open,
                            Some(true) if stops => Ground::Barrier,
                            _ => Ground::Ruled,
                        });
                    }
                }
                Target::Movers(met, Expr { kind: ExprKind::Kinds(kinds), .. })
                    if let Some(StmtKind::Push(Expr { kind: ExprKind::List(pushed), .. })) = only
                        && matches!(&pushed[..], [mover] if mover.is_local(*met)) =>
                {
                    pushes |= *kinds;
                }
                Target::Movers(_, movers) => ruled |= movers.ty.kinds(),
                Target::Fence => {}
            }
        }
        let meetings = rules.rules.iter().enumerate().filter(|(_, rule)| {
            rule.subjects.ty.kinds().has(kind)
                && rule.event == Event::Meets
                && matches!(rule.target, Target::Movers(..))
        });
        let is_testable = |guard: &Expr| !guard.mentions(&|part| part.reads() == Reads::Heading);
        let guarded_meetings =
            meetings.map(|(at, rule)| rule.guard.as_ref().is_some_and(is_testable).then_some(at)).collect();
        let mut manner = Self { grounds, pushes, ruled, guarded_meetings, glides: Ok(()) };
        manner.glides = manner.may_glide(rules, kind);
        manner
    }

    /// Whether no rule is fired for any step of it.
    pub fn is_unruled(&self) -> bool {
        self.ruled.is_empty() && !self.grounds.contains(&Ground::Ruled)
    }

    /// A follower meets its leader only once that has stopped, so along a line the meetings come in one order, whether
    /// the movers go tick by tick or one after another. If a meeting concerns only the two, lines can't interfere.
    fn may_glide(&self, rules: &Rules, kind: KindId) -> Result<(), Reason> {
        check(!rules.wrapped, "the board is wrapped")?;
        check(*rules.kinds[kind].size.end() == 1, "a mover may cover several cells")?;
        check(self.pushes.is_empty(), "a mover pushes")?;
        check(!self.grounds.contains(&Ground::Ruled), "a rule does more than stop a mover at some tiles")?;
        let involved = (KindSet::only(kind) | self.ruled).ids(rules.kinds.len());
        let are_plain =
            involved.map(|kind| &rules.kinds[kind]).all(|kind| !kind.ghost && *kind.size.end() == 1);
        let is_fit = |rule: &Rule| match (rule.event, &rule.target) {
            (Event::RestsOn, _) | (Event::Meets, Target::Cells(..)) => true,
            (Event::Meets, Target::Movers(_, met)) => {
                let are_kinds =
                    [&rule.subjects, met].iter().all(|set| matches!(set.kind, ExprKind::Kinds(_)));
                are_plain && are_kinds && concerns_only_the_two(rules, rule)
            }
            (Event::Meets, Target::Fence) | (Event::Leaves | Event::Enters, _) => false,
        };
        check(
            rules.about(KindSet::only(kind)).all(is_fit),
            "a rule on the way concerns more than two movers that meet",
        )
    }
}

/// Whether a place with a face is in a set, if the set goes by faces alone.
fn shows(rules: &Rules, set: &Expr, face: FaceId) -> Option<bool> {
    match &set.kind {
        ExprKind::Tiles(_) | ExprKind::Faces(_) => Some(set.shows(rules, face)),
        ExprKind::List(members)
            if members.iter().all(|cell| matches!(cell.kind, ExprKind::Literal(EDGE))) =>
        {
            Some(face == OFF_BOARD && !members.is_empty())
        }
        ExprKind::Combine(SetOp::Union, a, b) => Some(shows(rules, a, face)? | shows(rules, b, face)?),
        _ => None,
    }
}

#[deny(clippy::wildcard_enum_match_arm)]
fn concerns_only_the_two(rules: &Rules, rule: &Rule) -> bool {
    use StmtKind::*;
    let sees_others = |part: &Expr| match part.reads() {
        Reads::Operands | Reads::Local(_) | Reads::Heading | Reads::Variable(_) | Reads::Faces => false,
        Reads::Movers | Reads::Everything | Reads::Measure(_) => true,
    };
    let does_more = |kind: &StmtKind| match kind {
        Assign(Place::Variable(id, _), _) => !matches!(rules.variables[*id].owner, Owner::Movers(_)),
        Let(..) | If(..) | For(..) | Remove(_) | Stop | Pay(_) | Say(_) => false,
        Assign(Place::FaceValue(..), _)
        | ForBy { .. }
        | Repeat(..)
        | RepeatAny(_)
        | Settle(_)
        | Choose(..) => true,
        May(_)
        | Motion(_)
        | AtOnce(..)
        | Put(..)
        | Spawn { .. }
        | Paint { .. }
        | Turn(..)
        | Pass
        | Push(_) => true,
        Fail | Win | Lose | Wait => true,
    };
    !rule.guard.iter().any(|guard| guard.mentions(&sees_others))
        && !rule.body.iter().any(|stmt: &Stmt| stmt.does(does_more) || stmt.mentions(&sees_others))
}
