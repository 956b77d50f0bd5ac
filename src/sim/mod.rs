//! Plain, step-by-step execution of the rules: the reference for what they mean.

mod branch;
mod event;
mod log;
mod motion;
mod run;
mod step;

pub use event::{Detail, Event, Obstacle};

use crate::budget::{Budget, Limit};
use crate::diagnostic::Span;
use crate::rules::{COST, Expr, MOVES, Move, Stmt, Total};
use crate::world::{Fault, Locals, Position, Value, World};
use log::Log;
use run::{Halt, Run, Situation};

#[derive(Clone, Copy)]
pub struct Sim<'a> {
    pub world: &'a World,
    pub budget: &'a Budget,
    pub detail: Detail,
    /// Whether `win when` is left out. A `win` statement still ends the game.
    pub ignore_win: bool,
}

/// One way of making a move, legal or not, or one way of starting.
#[derive(Clone, Debug)]
pub struct Attempt {
    /// Indexes the rules' moves. `None` for a start.
    pub move_id: Option<usize>,
    pub arguments: Vec<i64>,
    /// The player's choices, in the order made.
    pub choices: Vec<String>,
    /// As a solution prints it. For an illegal move, it covers what happened before the refusal.
    pub spelling: String,
    pub events: Vec<Event>,
    pub result: Result<Played, Refusal>,
}

impl Attempt {
    /// Roughly the memory that it takes.
    pub fn bytes(&self) -> u64 {
        let texts = self.spelling.len() + 64 * self.choices.len();
        let position = self.result.as_ref().map_or(0, |played| played.position.bytes());
        (size_of::<Self>() + texts) as u64 + position + self.events.iter().map(Event::bytes).sum::<u64>()
    }

    /// A start that takes up a game part of the way through.
    pub fn resuming(now: Played) -> Self {
        let (arguments, choices, spelling, events) = Default::default();
        Self { move_id: None, arguments, choices, spelling, events, result: Ok(now) }
    }
}

#[derive(Clone, Debug)]
pub struct Played {
    pub position: Position,
    pub status: Status,
    /// What the move adds to each of the rules' measures.
    pub measures: Vec<i64>,
}

/// With the condition or statement that ended the game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    Playing,
    Won(Span),
    Lost(Span),
}

/// Why an attempt is no move.
#[derive(Clone, Debug)]
pub enum Refusal {
    /// A guard, a `require` or a `fail`, or a `choose` with nothing to choose.
    Failed(Span),
    Fault(Fault),
    Endless(Span),
    Unchanged,
}

impl<'a> Sim<'a> {
    pub fn new(world: &'a World, budget: &'a Budget) -> Self {
        Self { world, budget, detail: Detail::Spelling, ignore_win: false }
    }

    /// Every way of starting from a level as drawn. They are spelled only if several are legal.
    pub fn starts(&self, drawn: &Position) -> Result<Vec<Attempt>, Limit> {
        let budget = &self.budget_for_one_move()?;
        let outcomes = Sim { budget, ..*self }.explore(&Situation::new(self.world, drawn), &|run| {
            let ending = run.block(&self.world.rules.at_start);
            run.now.position.movers.iter_mut().for_each(|mover| mover.moved = false);
            let status = ending.and_then(|()| run.judge()).map_or_else(Halt::into_status, Ok)?;
            Ok((status, vec![0; self.world.rules.measures.len()]))
        })?;
        let several = outcomes.iter().filter(|(_, result)| result.is_ok()).count() > 1;
        let spell = |now: &Situation| {
            if several { format!("start[{}]", now.log.choices.join(" ")) } else { String::new() }
        };
        Ok(outcomes.into_iter().map(|(now, result)| attempt(None, &[], spell(&now), now, result)).collect())
    }

    /// Every attempt at a move from a position that is still in play.
    pub fn attempts(&self, position: &Position) -> Result<Vec<Attempt>, Limit> {
        let budget = self.budget_for_one_move()?;
        let attempts = self.attempts_within(position, &budget);
        self.budget.join(&budget);
        attempts
    }

    fn attempts_within(&self, position: &Position, budget: &Budget) -> Result<Vec<Attempt>, Limit> {
        let mut from = Situation::new(self.world, position);
        let mut movers: Vec<_> = from.position.movers.iter_mut().collect();
        movers.iter_mut().for_each(|mover| (mover.moved, mover.rank) = (false, 0));
        movers.sort_by(|a, b| self.world.reading_order(a, b));
        movers.into_iter().zip(0..).for_each(|(mover, rank)| mover.rank = rank);
        let before = self.world.key(position);
        let (mut attempts, mut bytes) = (Vec::new(), 0);
        for (id, declared) in self.world.rules.moves.iter().enumerate() {
            let outcomes = Sim { budget, ..*self }
                .explore(&from, &|run| {
                    for parameter in &declared.parameters {
                        let value = run.choose(&parameter.choices)?;
                        run.now.locals.values[parameter.local] = Value::One(value);
                        run.now.arguments.push(value);
                    }
                    let ending = run.make(declared).and_then(|()| {
                        if !run.now.waited && self.world.key(&run.now.position) == before {
                            return Err(Halt::Refused(Refusal::Unchanged));
                        }
                        run.block(&self.world.rules.after_move)
                    });
                    run.finish(ending)
                })
                .map_err(|limit| limit.at(&declared.span))?;
            for (now, result) in outcomes {
                bytes += now.bytes();
                budget.spend(position.movers.len()).and(budget.allow_memory(bytes))?;
                let (spelling, arguments) = (self.spell(position, declared, &now), now.arguments.clone());
                attempts.push(attempt(Some(id), &arguments, spelling, now, result));
            }
        }
        Ok(attempts)
    }

    /// The position after some statements that make no choice, or `None` if they don't reach their end.
    pub fn run(&self, position: Position, block: &[Stmt]) -> Result<Option<Position>, Limit> {
        let now = Situation { position, ..Situation::new(self.world, &Position::default()) };
        let budget = &self.budget_for_one_move()?;
        let mut run = Run { sim: Sim { budget, ..*self }, now, tape: branch::Tape::default() };
        match run.block(block) {
            Err(Halt::Limit(limit)) => Err(limit),
            ending => Ok(ending.ok().map(|()| run.now.position)),
        }
    }

    /// The rules' answer for a solution with these totals that ends in a position.
    pub fn answer(&self, end: &Position, measures: &[i64]) -> Result<i64, crate::world::Trouble> {
        let mut locals = Locals { measures: measures.to_vec(), ..Locals::new(&self.world.rules) };
        let budget = self.budget.for_one_move(self.world.board.places());
        crate::world::Eval::new(self.world, end, &mut locals, &budget).one(&self.world.rules.answer)
    }

    fn budget_for_one_move(&self) -> Result<Budget, Limit> {
        self.budget.check().map(|()| self.budget.for_one_move(self.world.board.places()))
    }

    fn spell(&self, before: &Position, declared: &Move, now: &Situation) -> String {
        if self.detail == Detail::Outcome {
            return String::new();
        } else if let Some(said) = &now.log.said {
            return said.clone();
        }
        let mut spelling = declared.name.clone();
        if !now.arguments.is_empty() {
            let words: Vec<_> = (declared.parameters.iter().zip(&now.arguments))
                .map(|(parameter, &value)| self.world.spell(before, parameter.choices.ty.sort(), value))
                .collect();
            spelling += &format!("({})", words.join(", "));
        }
        if !now.log.choices.is_empty() {
            spelling += &format!("[{}]", now.log.choices.join(" "));
        }
        spelling
    }
}

fn attempt(
    move_id: Option<usize>,
    arguments: &[i64],
    spelling: String,
    now: Situation,
    result: Result<(Status, Vec<i64>), Halt>,
) -> Attempt {
    let Situation { position, log: Log { choices, events, .. }, .. } = now;
    let result = match result {
        Ok((status, measures)) => Ok(Played { position, status, measures }),
        Err(Halt::Refused(refusal)) => Err(refusal),
        Err(Halt::Ended(_) | Halt::Limit(_)) => {
            unreachable!("an ending is a status, and a limit stops `explore`")
        }
    };
    Attempt { move_id, arguments: arguments.to_vec(), choices, spelling, events, result }
}

impl Run<'_> {
    fn make(&mut self, declared: &Move) -> Result<(), Halt> {
        if let Some(guard) = &declared.guard
            && !self.eval().holds(guard)?
        {
            return Err(Halt::Refused(Refusal::Failed(guard.span.clone())));
        }
        self.pay(&declared.cost)?;
        self.block(&declared.body)
    }

    fn finish(&mut self, ending: Result<(), Halt>) -> Result<(Status, Vec<i64>), Halt> {
        let early = ending.err().map(Halt::into_status).transpose()?;
        let rules = &self.sim.world.rules;
        let mut measures = vec![0; rules.measures.len()];
        (measures[MOVES], measures[COST]) = (1, self.now.paid);
        for (total, measure) in measures.iter_mut().zip(&rules.measures) {
            if let Some(condition) =
                measure.counts_when.as_ref().filter(|_| !matches!(early, Some(Status::Lost(_))))
            {
                *total = self.eval().one(condition)?;
            }
            if let Some(Total { variable, period }) = measure.total {
                let (world, kept) = (self.sim.world, &mut self.now.position.globals[variable]);
                let period = i128::from(world.constants[period].members()[0]);
                let round = world.variables[variable].values.count() as i128 - period;
                let sum = i128::from(*kept) + i128::from(*total);
                *kept = if sum < round { sum } else { round + (sum - round) % period } as i64;
            }
        }
        Ok((early.map_or_else(|| self.judge(), Ok)?, measures))
    }

    fn judge(&mut self) -> Result<Status, Halt> {
        let rules = &self.sim.world.rules;
        if let Some(span) = self.first_that_holds(&rules.losses)? {
            return Ok(Status::Lost(span));
        }
        let wins = if self.sim.ignore_win { &[] } else { &rules.wins[..] };
        Ok(self.first_that_holds(wins)?.map_or(Status::Playing, Status::Won))
    }

    fn first_that_holds(&mut self, conditions: &[Expr]) -> Result<Option<Span>, Halt> {
        for condition in conditions {
            if self.eval().holds(condition)? {
                return Ok(Some(condition.span.clone()));
            }
        }
        Ok(None)
    }
}
