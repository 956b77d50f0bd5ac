//! What a level should be like, and how far one falls short of that.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::generator::{Generator, Verdict};
use crate::analysis::{Part, Without, count_optimal, solve_without};
use crate::diagnostic::Span;
use crate::level::Level;
use crate::replay::played;
use crate::rules::{MeasureId, Rules};
use crate::sim::{Detail, Event, Sim};
use crate::solve::Solution;

/// What is asked of solvable levels.
#[derive(Clone, Debug, Default)]
pub struct Spec {
    pub min_answer: Option<i64>,
    pub max_answer: Option<i64>,
    /// There is exactly one optimal solution.
    pub unique: bool,
    /// Without any one rule or move, the answer is another.
    pub every_rule: bool,
}

/// A part of the rules that a level can depend on.
#[derive(Clone, Debug)]
pub enum Clause {
    Move(usize),
    Rule(Span),
    /// Indexes the `lose when` conditions.
    Loss(usize),
}

#[derive(Clone, Debug)]
pub enum Objective {
    /// Any level whose answer can be found.
    Any,
    Spec(Spec),
    /// As dear a solution as can be. It is never reached.
    Long,
    /// No solution, but so many states, so that it is not plain at once.
    Unsolvable(u64),
    /// Were there no limits, the best solution would pass this measure's limit by so much.
    PastLimit(MeasureId, i64),
    /// Every rule fires in the solution, or in a move that could be tried along it.
    Firing,
    /// The answer depends on a clause.
    Needs(Clause),
}

/// Earlier parts weigh more than later ones. The first is above 0 only if a level is solvable and
/// shouldn't be, or the other way round.
pub type Penalty = [u64; 3];

pub const MET: Penalty = [0; 3];

/// Of two unsolvable levels, the one with more states, up to so many, is taken to be nearer a solution.
const LIVELY: u64 = 200;

impl Clause {
    /// The moves, if there are several, and the rules.
    pub fn moves_and_rules(rules: &Rules) -> Vec<Self> {
        let moves = (0..rules.moves.len()).filter(|_| rules.moves.len() > 1).map(Self::Move);
        let groups = rules.rules.chunk_by(|a, b| a.span == b.span);
        moves.chain(groups.map(|group| Self::Rule(group[0].span.clone()))).collect()
    }

    pub fn span(&self, rules: &Rules) -> Span {
        match self {
            Self::Move(id) => rules.moves[*id].span.clone(),
            Self::Rule(span) => span.clone(),
            Self::Loss(id) => rules.losses[*id].span.clone(),
        }
    }
}

impl Spec {
    pub fn bounds_answer(&self) -> bool {
        self.min_answer.is_some() || self.max_answer.is_some()
    }

    pub fn distance(&self, answer: i64) -> u64 {
        answer
            .abs_diff(answer.max(self.min_answer.unwrap_or(answer)).min(self.max_answer.unwrap_or(i64::MAX)))
    }
}

fn stuck(verdict: &Verdict) -> Penalty {
    [1, LIVELY.saturating_sub(verdict.states), 0]
}

pub fn total(solution: &Solution, measure: MeasureId) -> i64 {
    solution.totals[measure]
}

impl Generator<'_> {
    /// Gives nothing if a search passes the limit on states.
    pub fn assess(&mut self, level: &Level, objective: &Objective) -> Option<Penalty> {
        let verdict = match objective {
            Objective::PastLimit(..) => self.solve_unlimited(level)?,
            _ => self.solve(&level.world, &level.drawn, matches!(objective, Objective::Firing))?,
        };
        Some(match (objective, &verdict.solution) {
            (_, None) if self.distribution.is_solvable => stuck(&verdict),
            (Objective::Any, _) => MET,
            // A level with a dear solution is more easily blocked.
            (Objective::Unsolvable(_), Some(solution)) => [1, i64::MAX.abs_diff(solution.cost), 0],
            (Objective::Unsolvable(states), None) => [0, states.saturating_sub(verdict.states), 0],
            (Objective::Needs(clause), _) if self.needs(level, clause, &verdict) => MET,
            (_, None) => stuck(&verdict),
            (Objective::Needs(_), Some(_)) => [0, 1, 0],
            (Objective::Long, Some(solution)) => [0, i64::MAX.abs_diff(solution.cost), 1],
            (Objective::Spec(spec), Some(solution)) => {
                self.against_wish(level, spec, solution.answer, &verdict)?
            }
            (&Objective::PastLimit(measure, excess), Some(solution)) => {
                [0, total(solution, measure).abs_diff(level.world.limits[measure]?.saturating_add(excess)), 0]
            }
            (Objective::Firing, Some(solution)) => [0, self.unfired(level, solution)?, 0],
        })
    }

    pub fn solve_unlimited(&mut self, level: &Level) -> Option<Verdict> {
        let mut world = level.world.clone();
        world.limits.fill(None);
        self.solve(&world, &level.drawn, true)
    }

    fn against_wish(
        &mut self,
        level: &Level,
        spec: &Spec,
        answer: i64,
        verdict: &Verdict,
    ) -> Option<Penalty> {
        let is_won_at_once = verdict.states <= 1 && verdict.solution.as_ref()?.cost == 0;
        let distance = if spec.bounds_answer() { spec.distance(answer) } else { is_won_at_once.into() };
        if distance > 0 {
            return Some([0, distance, 0]);
        }
        let unneeded = if spec.every_rule { self.unneeded(level, verdict).len() as u64 } else { 0 };
        let others = if spec.unique {
            count_optimal(&level.world, &level.drawn, &self.options).ok()?.checked_sub(1)?
        } else {
            0
        };
        Some([0, 0, unneeded << 32 | others.min(u32::MAX.into())])
    }

    pub fn unneeded(&mut self, level: &Level, verdict: &Verdict) -> Vec<Clause> {
        let mut clauses = Clause::moves_and_rules(&level.world.rules);
        clauses.retain(|clause| !self.needs(level, clause, verdict));
        clauses
    }

    /// Whether the answer is proven to be another without a clause.
    fn needs(&mut self, level: &Level, clause: &Clause, verdict: &Verdict) -> bool {
        let answer = |verdict: &Verdict| verdict.solution.as_ref().map(|solution| solution.answer);
        let parts = match clause {
            Clause::Move(id) => vec![Part::Move(*id)],
            Clause::Rule(span) => (Part::all(&level.world, &level.drawn).into_iter())
                .filter(|part| matches!(part, Part::Rule(of) | Part::Firing(of) if of == span))
                .collect(),
            Clause::Loss(id) => {
                let mut world = level.world.clone();
                Arc::make_mut(&mut world.rules).losses.remove(*id);
                return self
                    .solve(&world, &level.drawn, false)
                    .is_some_and(|other| answer(&other) != answer(verdict));
            }
        };
        parts.iter().any(|part| {
            self.effort += verdict.states;
            match solve_without(&level.world, &level.drawn, part, &self.options) {
                Without::Solved(solution) => Some(solution.answer) != answer(verdict),
                Without::Unsolvable => verdict.solution.is_some(),
                Without::Invalid | Without::Unknown(_) => false,
            }
        })
    }

    fn unfired(&mut self, level: &Level, solution: &Solution) -> Option<u64> {
        let (budget, rules) = (self.options.budget(), &level.world.rules.rules);
        let sim = Sim { detail: Detail::Events, ..Sim::new(&level.world, &budget) };
        // The parts of one short form count as one rule.
        let first_part = |rule: usize| rules.iter().position(|other| other.span == rules[rule].span);
        let mut unfired: BTreeSet<_> = (0..rules.len()).map(first_part).collect();
        for step in solution.steps.unfold(&level.world, &budget).ok()?.iter().rev().skip(1) {
            if unfired.is_empty() {
                break;
            }
            for event in sim.attempts(&played(step).position).ok()?.iter().flat_map(|attempt| &attempt.events)
            {
                if let Event::Fired { rule, .. } = *event {
                    unfired.remove(&first_part(rule));
                }
            }
        }
        Some(unfired.len() as u64)
    }
}
