//! `when` rules, and the short forms that stand for them.

use super::build::{ANY_CELL, At};
use super::convert::{ANY_MOVER, is_mover};
use super::geometry::mirrored;
use super::names::Binding;
use super::{Checker, Checking, Moment, error};
use crate::diagnostic::Span;
use crate::rules::{Block, Event, Expr, ExprKind, IdSet, Rule, Sort, StmtKind, Target, Type, Unary};
use crate::syntax::ast::{self, ExprKind as Syntax, Operator, RuleForm};

/// What a rule can match. One that lists several of these becomes a rule for each.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Matter {
    Fences,
    Cells,
    Movers,
}

/// The sets of one side of a rule, in which `|` is as good as a comma.
fn listed_sets(party: &ast::Party) -> Vec<&ast::Expr> {
    fn add<'a>(set: &'a ast::Expr, sets: &mut Vec<&'a ast::Expr>) {
        match &set.kind {
            Syntax::Binary(Operator::Union, left, right) => {
                [left, right].into_iter().for_each(|side| add(side, sets))
            }
            _ => sets.push(set),
        }
    }
    let mut sets = Vec::new();
    party.sets.iter().for_each(|set| add(set, &mut sets));
    sets
}

/// The name that stands for the member in hand: `door`, in `door` and in `door without opened`.
fn leading_name(set: &ast::Expr) -> Option<&str> {
    match &set.kind {
        Syntax::Name(name) => Some(name.text()).filter(|name| !["edge", "fence"].contains(name)),
        Syntax::Binary(Operator::Without | Operator::Intersection, left, _) | Syntax::Index(left, _) => {
            leading_name(left)
        }
        _ => None,
    }
}

impl<'a> Checker<'a> {
    pub(super) fn declare_rule(&mut self, rule: &'a ast::Rule, head: &Span) -> Checking<()> {
        let events: &[Event] = match rule.form {
            RuleForm::When(ast::Event::Meets, _) | RuleForm::Stop | RuleForm::Pushes => &[Event::Meets],
            RuleForm::When(ast::Event::Enters, _) | RuleForm::Rest | RuleForm::Reflect(_) => &[Event::Enters],
            RuleForm::When(ast::Event::Leaves, _) => &[Event::Leaves],
            RuleForm::When(ast::Event::RestsOn, _) => &[Event::RestsOn],
            RuleForm::Sink => &[Event::Meets, Event::Enters],
        };
        for &event in events {
            // Each kernel rule has locals of its own, so the whole is checked again for each.
            for nth in 0.. {
                if !self
                    .at_top_level(Moment::Rule(event), |this| this.kernel_rule(rule, event, nth, At(head)))?
                {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Adds the rule for the `nth` sort of thing that the target lists, and says whether there is another.
    fn kernel_rule(&mut self, rule: &'a ast::Rule, event: Event, nth: usize, at: At) -> Checking<bool> {
        let subjects = match &rule.subject {
            Some(party) => self.all_movers(&party.sets, At(&party.span)),
            None => self.every_mover(at.0),
        };
        let subject_local = self.fresh_local();
        let subject =
            subjects.as_ref().map(|set| at.local(subject_local, Type::One(set.ty.sort()))).map_err(|&e| e);
        match &rule.subject {
            Some(party) => self.take_in_hand(party, subject.clone().map_or(Binding::Broken, Binding::Value)),
            None if self.symbols.contains_key("mover") => {}
            None => self.scope.push(("mover", Binding::Unwritten(at.0.clone()))),
        }

        let mut targets = self.targets(&rule.target, event);
        let has_more = targets.as_ref().is_ok_and(|targets| nth + 1 < targets.len());
        let target = targets.as_mut().map(|targets| targets.swap_remove(nth)).map_err(|&mut e| e);
        let target_local = self.fresh_local();
        let member = match &target {
            Ok(Some(set)) => Some(At(&rule.target.span).local(target_local, Type::One(set.ty.sort()))),
            _ => None,
        };
        let otherwise =
            if target.is_ok() { Binding::Fence(rule.target.span.clone()) } else { Binding::Broken };
        self.take_in_hand(&rule.target, member.clone().map_or(otherwise, Binding::Value));

        let guard = self.guard(&rule.guard);
        let body = match &rule.form {
            RuleForm::When(_, body) => self.block(body),
            _ => self.short_body(
                rule,
                event,
                subject?,
                target.as_ref().map_err(|&e| e)?.as_ref().zip(member),
                at,
            )?,
        };
        let target = match target? {
            None => Target::Fence,
            Some(set) if is_mover(set.ty) => Target::Movers(target_local, set),
            Some(set) => Target::Cells(target_local, set),
        };
        let (subjects, span) = (subjects?, at.0.clone());
        self.rules.rules.push(Rule {
            subject: subject_local,
            subjects,
            event,
            target,
            guard: guard?,
            body,
            span,
        });
        Ok(has_more)
    }

    /// Lets the party's own name, or else the name of its set, stand for the member.
    fn take_in_hand(&mut self, party: &'a ast::Party, member: Binding) {
        if let Some(name) = &party.name {
            return self.bind(name, member);
        }
        let sets = listed_sets(party);
        for name in sets.iter().filter_map(|set| leading_name(set)) {
            let binding = match (self.binding(name), member.clone()) {
                (Some(Binding::Value(_) | Binding::Broken), _) => continue,
                (_, Binding::Broken) => Binding::Broken,
                (None, Binding::Value(member)) if sets.len() == 1 => {
                    Binding::InHand(member, party.span.clone())
                }
                _ => Binding::Unclear(party.span.clone()),
            };
            self.scope.push((name, binding));
        }
    }

    /// The target's sets, one for each sort of thing. A fence has none.
    fn targets(&mut self, party: &'a ast::Party, event: Event) -> Checking<Vec<Option<Expr>>> {
        let sets = listed_sets(party);
        // In `when crate meets crate`, the second `crate` is the set.
        let in_hand = self.scope.clone();
        self.scope.retain(|(name, binding)| {
            matches!(binding, Binding::Value(_)) || !sets.iter().any(|set| leading_name(set) == Some(name))
        });
        let items = self.each(sets, |this, set| this.target(set, event));
        self.scope = in_hand;
        let items = items?;
        let mut targets = Vec::new();
        for matter in [Matter::Fences, Matter::Cells, Matter::Movers] {
            let mut of_matter = items.iter().filter(|(other, _)| *other == matter).peekable();
            if of_matter.peek().is_some() {
                let sets: Vec<Expr> = of_matter.filter_map(|(_, set)| set.clone()).collect();
                targets.push(if sets.is_empty() { None } else { Some(self.unite(sets, At(&party.span))?) });
            }
        }
        Ok(targets)
    }

    fn target(&mut self, set: &'a ast::Expr, event: Event) -> Checking<(Matter, Option<Expr>)> {
        if !self.is_built_in(set, "fence") {
            let value = self.expr(set)?;
            let (matter, sort) =
                if is_mover(value.ty) { (Matter::Movers, ANY_MOVER) } else { (Matter::Cells, ANY_CELL) };
            return Ok((matter, Some(self.convert(value, Type::Set(sort))?)));
        }
        if event != Event::Meets {
            let message = "A fence lies between two cells, so a mover can only meet it.";
            let help = "Write `when mover meets fence { ... }`. Fences block unless that rule says `pass`.";
            return self.fail(error(
                "misplaced",
                message,
                &set.span,
                "can't be entered, left or rested on",
                help,
            ));
        }
        Ok((Matter::Fences, None))
    }

    /// `target` is the set that is matched, and the member in hand.
    fn short_body(
        &mut self,
        rule: &'a ast::Rule,
        event: Event,
        subject: Expr,
        target: Option<(&Expr, Expr)>,
        at: At,
    ) -> Checking<Block> {
        let heading = at.expr(ExprKind::Heading, Type::DIRECTION);
        let subjects = at.set(subject);
        let effects = match (&rule.form, target) {
            (RuleForm::Sink, Some((set, _))) if rule.may && may_block(set) => {
                let help = "Write the long form: `when mover meets edge { may { pass } }`.";
                let message = "`may sink` needs cells that a mover can also stay on.";
                return self.fail(error("misplaced", message, &rule.target.span, "would block it", help));
            }
            (RuleForm::Sink, _) if event == Event::Meets => return Ok(vec![at.stmt(StmtKind::Pass)]),
            (RuleForm::Sink, _) => vec![StmtKind::Remove(subjects)],
            (RuleForm::Reflect(None), _) => {
                let sides = at.unary(Unary::Sides, heading);
                let (local, side) = self.member_of(&sides);
                vec![StmtKind::Choose(local, sides), StmtKind::Turn(subjects, side)]
            }
            (RuleForm::Reflect(Some(axis)), _) => {
                let axis = self.expect(axis, Type::DIRECTION)?;
                let ways = self.rules.ways;
                vec![StmtKind::Turn(
                    subjects,
                    self.share(axis, |_, axis| mirrored(&heading, &axis, ways, at)),
                )]
            }
            (RuleForm::Pushes, Some((set, member))) => {
                self.convert(set.clone(), Type::Set(ANY_MOVER))?;
                vec![StmtKind::Push(at.set(member))]
            }
            (RuleForm::Pushes, None) => {
                let help = "To go through fences, write `when mover meets fence { pass }`.";
                return self.fail(error(
                    "wrong-type",
                    "A fence can't be pushed.",
                    &rule.target.span,
                    "expected movers",
                    help,
                ));
            }
            _ => vec![StmtKind::Stop],
        };
        let payment = rule.cost.as_ref().map(|cost| self.price(cost)).transpose()?.map(StmtKind::Pay);
        let body = effects.into_iter().chain(payment).map(|effect| at.stmt(effect)).collect();
        Ok(if rule.may { vec![at.stmt(StmtKind::May(body))] } else { body })
    }
}

/// Whether a target is movers, or names the edge.
fn may_block(set: &Expr) -> bool {
    set.mentions(&|part| part.ty == Type::One(Sort::Cell(IdSet::NONE))) || is_mover(set.ty)
}
