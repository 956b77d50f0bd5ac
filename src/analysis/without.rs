//! Solving a level again with one thing taken away, which is how unintended solutions show.

use std::collections::BTreeSet;
use std::sync::Arc;

use itertools::Itertools;

use crate::budget::{Budget, Halt, Limit};
use crate::diagnostic::{Source, Span};
use crate::graph::StoredGraph;
use crate::level::{Draft, level_text};
use crate::rules::{
    Event, Expr, ExprKind, FaceId, KindId, KindSet, Rule, Rules, Sort, Stmt, StmtKind, Target, TileSet,
};
use crate::solve::{Options, Outcome, Solution, solve};
use crate::world::{MoverId, Position, World};

/// A kind with more movers than this is taken away as a whole.
const MAX_SINGLE_MOVERS: usize = 32;
/// A search without some part may always reach so many states.
const LEAST_STATES: u64 = 100_000;

/// Something to do without. A rule is known by its span, which all the parts of a short form share.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Part {
    /// A `move` is never made.
    Move(usize),
    /// A rule stays, but no move may fire it. If it is a `may` rule, the player always declines.
    Firing(Span),
    /// A rule is deleted.
    Rule(Span),
    /// A mover is not drawn.
    Mover(MoverId),
    /// No mover of a kind is drawn.
    Kind(KindId),
    /// The first tile is drawn in place of a glyph.
    Face(FaceId),
}

#[derive(Clone, Debug)]
pub enum Without {
    Solved(Box<Solution>),
    Unsolvable,
    /// What is left is not a valid level.
    Invalid,
    Unknown(Limit),
}

impl Part {
    /// Everything that a level might do without.
    pub fn all(world: &World, drawn: &Position) -> Vec<Self> {
        let rules = &*world.rules;
        let mut parts: Vec<_> =
            (0..rules.moves.len()).filter(|_| rules.moves.len() > 1).map(Self::Move).collect();
        let faces: BTreeSet<_> = world.board.cells().map(|cell| world.board.face(cell)).dedup().collect();
        let (kinds, tiles) = cast(rules, drawn, &faces);
        let has_some = |set: &Expr| match (&set.kind, set.ty.sort()) {
            (_, Sort::Mover(of)) => !(of & kinds).is_empty(),
            (ExprKind::Tiles(_) | ExprKind::Faces(_), Sort::Cell(of)) => !(of & tiles).is_empty(),
            _ => true,
        };
        let applies = |rule: &Rule| match &rule.target {
            Target::Cells(_, set) | Target::Movers(_, set) => has_some(&rule.subjects) && has_some(set),
            Target::Fence => has_some(&rule.subjects),
        };
        for group in rules.rules.chunk_by(|a, b| a.span == b.span).filter(|group| group.iter().any(applies)) {
            // A wall or a trap does its work on the moves that are not made, so never firing it would say nothing.
            let forbids = |rule: &Rule, stmt: &StmtKind| match stmt {
                StmtKind::Stop => rule.event == Event::Meets,
                other => matches!(other, StmtKind::Fail | StmtKind::Lose),
            };
            let only_forbids = group.iter().all(|rule| !rule.does(|stmt| !forbids(rule, stmt)));
            parts.extend((!only_forbids).then(|| Self::Firing(group[0].span.clone())));
            parts.push(Self::Rule(group[0].span.clone()));
        }
        for id in 0..rules.kinds.len() {
            let is_placed = rules.is_placed(id);
            let movers = drawn.present().filter(|(_, mover)| mover.kind == id && !is_placed);
            if movers.clone().count() > MAX_SINGLE_MOVERS {
                parts.push(Self::Kind(id));
            } else {
                parts.extend(movers.map(|(id, _)| Self::Mover(id)));
            }
        }
        parts.extend(faces.into_iter().filter(|&face| rules.faces[face as usize].tile != 0).map(Self::Face));
        parts
    }
}

/// The kinds and the tiles that are on a level, or that play may bring there.
fn cast(rules: &Rules, drawn: &Position, faces: &BTreeSet<FaceId>) -> (KindSet, TileSet) {
    let tile = |face: FaceId| TileSet::only(rules.faces[face as usize].tile);
    let mut kinds = drawn.present().fold(KindSet::NONE, |all, (_, mover)| all | KindSet::only(mover.kind));
    let mut tiles = faces.iter().fold(TileSet::NONE, |all, &face| all | tile(face));
    rules.walk_stmts(&mut |stmt| match stmt.kind {
        StmtKind::Spawn { kind, .. } => kinds |= KindSet::only(kind),
        StmtKind::Paint { face, .. } => tiles |= tile(face),
        _ => {}
    });
    (kinds, tiles)
}

/// Solves a level without each part in turn, and leaves out those that make it invalid.
pub fn solve_without_each(
    (world, drawn): (&World, &Position),
    stored: &StoredGraph,
    options: &Options,
    budget: &Budget,
) -> Vec<(Part, Without)> {
    // Deleting a wall can make a small level vast, so each search is cut off.
    let max_states = options.max_states.or(Some((2 * stored.graph.node_count() as u64).max(LEAST_STATES)));
    let attempt = |part: Part| {
        let options = Options {
            max_states,
            timeout: budget.time_left(),
            moves: true,
            progress: None,
            ..options.clone()
        };
        let outcome =
            budget.check().map_or_else(Without::Unknown, |()| solve_without(world, drawn, &part, &options));
        (!matches!(outcome, Without::Invalid)).then_some((part, outcome))
    };
    Part::all(world, drawn).into_iter().filter_map(attempt).collect()
}

pub fn solve_without(world: &World, drawn: &Position, part: &Part, options: &Options) -> Without {
    // The level is copied, and one that is edited is written out and read again.
    if let Err(limit) = options.budget().allow_memory(3 * (world.bytes() + drawn.bytes())) {
        return Without::Unknown(limit);
    }
    let (world, drawn) = match take_away(world.clone(), drawn.clone(), part, options) {
        Ok(level) => level,
        Err(why) => return why,
    };
    match solve(&world, &drawn, options).outcome {
        Outcome::Solved(solution) => Without::Solved(Box::new(solution)),
        Outcome::Unsolvable => Without::Unsolvable,
        Outcome::Stopped { limit, .. } => Without::Unknown(limit),
        Outcome::Failed(_) => Without::Invalid,
    }
}

fn take_away(
    mut world: World,
    mut drawn: Position,
    part: &Part,
    options: &Options,
) -> Result<(World, Position), Without> {
    match part {
        Part::Move(id) => drop(Arc::make_mut(&mut world.rules).moves.remove(*id)),
        Part::Firing(span) => forbid(Arc::make_mut(&mut world.rules), span),
        Part::Rule(span) => Arc::make_mut(&mut world.rules).rules.retain(|rule| rule.span != *span),
        Part::Mover(id) => drop(drawn.movers.remove(*id)),
        Part::Kind(id) => drawn.movers.retain(|mover| mover.kind != *id),
        Part::Face(face) => {
            let first = *world.rules.tiles[0].faces.start();
            for (row, col) in (0..world.board.rows).cartesian_product(0..world.board.cols) {
                if world.board.face(world.board.place(row, col)) == *face {
                    world.board.draw(row, col, first);
                }
            }
        }
    }
    match part {
        Part::Move(_) | Part::Firing(_) | Part::Rule(_) => Ok((world, drawn)),
        Part::Mover(_) | Part::Kind(_) | Part::Face(_) => reread(&world, &drawn, options),
    }
}

fn forbid(rules: &mut Rules, span: &Span) {
    for rule in rules.rules.iter_mut().filter(|rule| rule.span == *span) {
        let is_optional = matches!(rule.body[..], [Stmt { kind: StmtKind::May(_), .. }]);
        rule.body =
            if is_optional { Vec::new() } else { vec![Stmt { kind: StmtKind::Fail, span: span.clone() }] };
    }
}

/// Writes an edited level out and loads it, so that it is checked and set up as its author's would be.
fn reread(world: &World, edited: &Position, options: &Options) -> Result<(World, Position), Without> {
    let text = Span::whole(&Source::new("edited level", level_text(world, edited)));
    match Draft::only(&world.rules, &text).load(&options.budget()) {
        // Where the first tile is a space, erasing can cut a row short. That is another board.
        Ok(level) if level.world.board.cells().eq(world.board.cells()) => Ok((level.world, level.drawn)),
        Ok(_) | Err(Halt::Invalid(_)) => Err(Without::Invalid),
        Err(Halt::Limit(limit)) => Err(Without::Unknown(limit)),
    }
}
