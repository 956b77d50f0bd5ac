//! Labelled edges, so that a long solution can be spelled without simulating it.
//!
//! Where every move counts 1 and its spelling follows from its arguments, the rules are compiled with each move's rank
//! as its cost. An edge's weight then says which move it is.

use std::sync::Arc;

use itertools::Itertools;

use super::retrace::Game;
use crate::budget::Limit;
use crate::compile::{Machine, Purpose, Settings};
use crate::edges::{Expansion, Scratch};
use crate::replay::{Steps, played};
use crate::rules::*;
use crate::search::{Node, OptimalPaths};
use crate::sim::{Attempt, Played, Sim, Status};
use crate::world::{Eval, Locals, Position, Value, World};

const BATCH: usize = 512;
const MAX_LABELS: usize = 64;
/// The first moves of a solution are simulated all the same, as a check.
const CHECKED: usize = 1000;

pub struct Labels {
    /// Its rules minimize `cost`, and a move costs 1 more than its rank.
    pub world: World,
    /// By rank: which of the simulator's attempts a move is, and its spelling.
    moves: Vec<(usize, String)>,
}

/// Whether the attempts are the same in every position, each with one spelling and the cost 1.
fn is_fixed(world: &World) -> bool {
    let rules = &world.rules;
    let is_varying = |part: &Expr| part.reads() != Reads::Operands;
    let is_plain = |declared: &Move| {
        let is_own =
            |part: &Expr| declared.parameters.iter().any(|each| part.reads() == Reads::Local(each.local));
        matches!(declared.cost.kind, ExprKind::Literal(1))
            && declared
                .parameters
                .iter()
                .all(|each| !each.choices.mentions(&is_varying) && each.choices.ty.kinds().is_empty())
            && says(declared)
                .all(|text| !names(text) && !text.mentions(&|part| is_varying(part) && !is_own(part)))
    };
    let (mut said, mut is_allowed) = (0, true);
    rules.walk_stmts(&mut |stmt| {
        use StmtKind::*;
        said += usize::from(matches!(stmt.kind, Say(_)));
        is_allowed &= matches!(
            stmt.kind,
            Let(..)
                | Assign(..)
                | If(..)
                | For(..)
                | Repeat(..)
                | Settle(_)
                | Motion(_)
                | Put(..)
                | Remove(_)
                | Spawn { .. }
                | Paint { .. }
                | Turn(..)
                | Stop
                | Pass
                | Push(_)
                | Fail
                | Lose
                | Wait
                | Say(_)
        );
    });
    is_allowed
        && rules.minimize == [MOVES]
        && rules.measures[COST].total.is_none()
        && world.limits[COST..] == [None]
        && !super::answer_needs_path(rules)
        && rules.moves.iter().all(is_plain)
        && said == rules.moves.iter().flat_map(says).count()
}

/// What a move always says.
fn says(declared: &Move) -> impl Iterator<Item = &Text> {
    declared
        .body
        .iter()
        .filter_map(|stmt| if let StmtKind::Say(text) = &stmt.kind { Some(text) } else { None })
}

/// Whether it prints a glyph, which play may change.
fn names(text: &Text) -> bool {
    match text {
        Text::Literal(_) | Text::Value(_) | Text::Letter(..) => false,
        Text::Join(parts) => parts.iter().any(names),
        Text::If(_, then, otherwise) => names(then) || names(otherwise),
        _ => true,
    }
}

impl Labels {
    pub fn of(sim: Sim, start: &Played, order: &Collation) -> Result<Option<Self>, Limit> {
        let (world, mut moves) = (sim.world, Vec::new());
        if !is_fixed(world) {
            return Ok(None);
        }
        let attempts = sim.attempts(&start.position)?;
        for (number, attempt) in attempts.iter().enumerate().take(MAX_LABELS + 1) {
            let (declared, mut locals) =
                (&world.rules.moves[attempt.move_id.expect("it is a move")], Locals::new(&world.rules));
            if attempt.arguments.len() < declared.parameters.len() {
                return Ok(None);
            }
            for (parameter, &value) in declared.parameters.iter().zip(&attempt.arguments) {
                locals.values[parameter.local] = Value::One(value);
            }
            let mut eval = Eval::new(world, &start.position, &mut locals, sim.budget);
            let said: Vec<_> = says(declared).map(|text| eval.text(text)).try_collect()?;
            moves.push((number, if said.is_empty() { attempt.spelling.clone() } else { said.concat() }));
        }
        if moves.len() > MAX_LABELS || !moves.iter().map(|(_, spelling)| spelling).all_unique() {
            return Ok(None);
        }
        moves.sort_by_cached_key(|(_, spelling)| order.key(spelling));
        let mut rules = Rules { minimize: vec![COST], ..Rules::clone(&world.rules) };
        for (&(number, _), cost) in moves.iter().zip(1..) {
            let attempt = &attempts[number];
            charge(&mut rules.moves[attempt.move_id.expect("it is a move")], &attempt.arguments, cost);
        }
        Ok(Some(Self {
            world: World { rules: Arc::new(rules), limits: vec![None; 2], ..world.clone() },
            moves,
        }))
    }

    /// Takes the least edge again and again. `None` if the simulator does not agree.
    pub fn follow(
        &self,
        sim: Sim,
        paths: &OptimalPaths,
        starts: &[(Node, &Attempt)],
    ) -> Result<Option<Game>, Limit> {
        let Some(&(node, start)) = starts.first() else { return Ok(None) };
        let least = |node| paths.links(node).min_by_key(|link| link.weight);
        let links = std::iter::successors(least(node), |link| least(link.to));
        self.game(sim, start, &Vec::from_iter(links.map(|link| link.weight)))
    }

    /// Names the moves of a path that another machine found. `None` if it is no path.
    pub fn retrace(
        &self,
        sim: Sim,
        drawn: &Position,
        other: &Machine,
        starts: &[(&Attempt, &Played)],
        path: &[(Vec<u64>, u64)],
    ) -> Result<Option<Game>, Limit> {
        let is_first =
            |played: &Played| other.pack(&played.position, &played.measures).as_ref() == Some(&path[0].0);
        let Some(&(start, played)) = starts.iter().find(|(_, played)| is_first(played)) else {
            return Ok(None);
        };
        let settings = Settings { starts: &[&played.position], ..Settings::default() };
        let machine = Machine::compile(&self.world, drawn, Purpose::Solve, settings, sim.budget)?;
        let (width, mut scratch, mut weights) =
            (machine.width(), Scratch::default(), vec![u64::MAX; path.len() - 1]);
        let mut out = Expansion { wants_weights: true, wants_sources: true, ..Expansion::default() };
        for (first, weights) in (0..).step_by(BATCH).zip(weights.chunks_mut(BATCH)) {
            let repacked = path[first..=first + weights.len()]
                .iter()
                .map(|(key, _)| machine.pack(&other.unpack(key), &played.measures));
            let Some(keys) = repacked.collect::<Option<Vec<_>>>().map(|keys| keys.concat()) else {
                return Ok(None);
            };
            out.clear();
            machine.expand(&keys[..keys.len() - width], &mut scratch, &mut out, sim.budget)?;
            for (edges, wins) in [(&out.onward, false), (&out.winning, true)] {
                for ((target, weight), source) in edges.each(width) {
                    let source = source as usize;
                    if wins == (first + source + 2 == path.len())
                        && *target == keys[(source + 1) * width..][..width]
                    {
                        weights[source] = weights[source].min(weight);
                    }
                }
            }
        }
        if weights.contains(&u64::MAX) { Ok(None) } else { self.game(sim, start, &weights) }
    }

    /// The game whose edges have some weights. Its end is its start, which the rules' answer does not read.
    fn game(&self, sim: Sim, start: &Attempt, weights: &[u64]) -> Result<Option<Game>, Limit> {
        let Played { position, measures, .. } = played(start).clone();
        let totals = measures.iter().map(|total| total + weights.len() as i64).collect();
        let (mut game, mut now) =
            (Game { steps: Steps::from(start), end: position.clone(), totals }, position);
        for (made, &weight) in (1..).zip(weights) {
            let (number, spelling) = &self.moves[weight as usize - 1];
            if made > CHECKED {
                game.steps.push_spelled(*number, spelling);
                continue;
            }
            let attempt = sim.attempts(&now)?.swap_remove(*number);
            let fits = |played: &&Played| {
                matches!(played.status, Status::Won(_)) == (made == weights.len())
                    && attempt.spelling == *spelling
            };
            let Some(played) = attempt.result.as_ref().ok().filter(fits) else { return Ok(None) };
            now.clone_from(&played.position);
            game.steps.push(*number, &attempt);
        }
        Ok(Some(game))
    }
}

/// Makes a move cost so much with these arguments.
fn charge(declared: &mut Move, arguments: &[i64], cost: i64) {
    let make = |kind, ty| Box::new(Expr { kind, ty, span: declared.span.clone() });
    let tests = declared.parameters.iter().zip(arguments).map(|(parameter, &value)| {
        let ty = Type::One(parameter.choices.ty.sort());
        let (argument, value) =
            (make(ExprKind::Local(parameter.local), ty), make(ExprKind::Literal(value), ty));
        make(ExprKind::Binary(Binary::Equal, argument, value), Type::BOOL)
    });
    let cost = make(ExprKind::Literal(cost), Type::INT);
    declared.cost = match tests.reduce(|a, b| make(ExprKind::And(a, b), Type::BOOL)) {
        Some(test) => *make(ExprKind::If(test, cost, Box::new(declared.cost.clone())), Type::INT),
        None => *cost,
    };
}
