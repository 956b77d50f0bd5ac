//! The tables of the scalar executor, and the passes that serve it.

use std::sync::Mutex;

use super::code::Compiler;
use super::hoisting::{self, Hoister};
use super::manners::Manner;
use super::{Scalar, TOTALS, binders, choices, closure, codec, turns};
use crate::budget::{Ceiling, Limit};
use crate::compile::layout::Layout;
use crate::compile::totality::Totality;
use crate::compile::{Pass, Passes, Prepared, Purpose, Reason, check};
use crate::rules::{Block, Event, KindSet, MOVES, Owner, Rules, StmtKind};
use crate::world::World;

/// Each thread has several arrays by place.
const MAX_PLACES: usize = 1 << 24;

impl<'w> Scalar<'w> {
    /// The layout may have no clock.
    pub fn new(
        world: &'w World,
        prepared: &Prepared,
        passes: &Passes,
        layout: Layout,
    ) -> Result<Self, Limit> {
        let (places, Prepared { summary, drawn, purpose, .. }) = (world.board.places(), prepared);
        if places > MAX_PLACES {
            return Err(Ceiling::ChangingCells.into());
        }
        let chooses_in_loops = choices::lie_in_loops(&prepared.rules);
        let (mut rules, mut prefixes) =
            (prepared.rules.for_play(), vec![Block::new(); prepared.rules.moves.len()]);
        passes.decide(Pass::Closures, || {
            let count = closure::shorten(&mut rules, layout.exclusive);
            check(count > 0, "no loop only spreads a tile, or only steps plain movers")?;
            Ok(((), move || format!("{count} loops are flood fills or slides")))
        });
        let mut locals = rules.locals;
        rules.each_expr_mut(|expr| hoisting::rename(expr, &mut locals, &mut Vec::new()));
        rules.locals = locals;
        let hoists = passes.allows(Pass::Hoisting);
        let mut rewrites = if hoists { hoist(world, prepared, &mut rules) } else { 0 };
        let binders = binders::survey(&rules, summary, &Totality::of(world, &rules, drawn, summary), passes);
        for (declared, prefix) in
            rules.moves.iter_mut().zip(&mut prefixes).filter(|_| hoists && !chooses_in_loops)
        {
            *prefix = hoisting::prefix(declared, &prepared.rules);
            rewrites += prefix.len();
        }
        passes.decide(Pass::Hoisting, || {
            check(rewrites > 0, "nothing that takes work is the same for every member or argument")?;
            Ok(((), move || format!("{rewrites} parts are worked out once")))
        });

        let (board, tiles) = bitsets(world);
        let sides = world.board.distances(rules.ways.directions());
        let ahead = sides.iter().flatten().filter(|&&side| side > 0).map(|&side| side as u32);
        let short_sides =
            sides.as_ref().filter(|sides| sides.iter().all(|&side| side < 64)).map(|_| ahead.collect());
        let kinds = |test: &dyn Fn(usize) -> bool| {
            (0..rules.kinds.len())
                .filter(|&kind| test(kind))
                .fold(KindSet::NONE, |all, kind| all | KindSet::only(kind))
        };
        let subjects = |events: &[Event]| {
            kinds(&|kind| rules.about(KindSet::only(kind)).any(|rule| events.contains(&rule.event)))
        };
        let fields_of = |kind| {
            (0..rules.variables.len())
                .filter(|&id| world.has_field(kind, id) && world.variables[id].is_state)
                .collect()
        };
        let (manners, steps_plainly, glides) = manners(prepared, passes);
        let enlists = rules.rules.iter().any(|rule| rule.does(|kind| matches!(kind, StmtKind::Motion(_))));
        let resting = subjects(&[Event::RestsOn]);
        let is_partial = |owner| matches!(owner, Owner::Cells(tiles) if !(0..rules.tiles.len()).all(|tile| tiles.has(tile)));
        let recalls = || {
            check(!chooses_in_loops, "the player may choose within a loop")?;
            turns::are_of_positions(&rules, summary)
                .map(|()| ((), || "what follows a move depends only on the position".into()))
        };
        let program = Self {
            world,
            purpose: *purpose,
            codec: codec::Codec::new(world, &layout),
            counters: layout.counters.iter().map(|counter| counter.0).zip(TOTALS..).collect(),
            code: Default::default(),
            arena: Default::default(),
            tiles,
            board,
            sides,
            short_sides,
            state_fields: (0..rules.kinds.len()).map(fields_of).collect(),
            solid: kinds(&|kind| !rules.kinds[kind].ghost),
            pushed: summary.pushed,
            arriving: subjects(&[Event::Leaves, Event::Enters]),
            resting,
            resets_on_paint: rules.variables.iter().any(|variable| is_partial(variable.owner)),
            chooses_in_loops,
            prefixes,
            is_unruled: steps_plainly && manners.iter().all(Manner::is_unruled),
            steps_alone: steps_plainly && !enlists && resting.is_empty() && !chooses_in_loops,
            gliding: kinds(&|kind| glides && manners[kind].glides.is_ok()),
            manners,
            steps_plainly,
            recalls_turns: passes.decide(Pass::RecalledTurns, recalls).is_some(),
            can_win: passes.decide(Pass::LastMoves, || last_moves(prepared, &layout)),
            layout,
            rules,
            sites: Mutex::default(),
        };
        Ok(program.with_code(&binders))
    }

    fn with_code(self, binders: &[binders::Binder]) -> Self {
        let (mut rules, mut prefixes) = (self.rules.for_play(), self.prefixes.clone());
        let mut compiler = Compiler::new(&self, binders);
        rules.each_expr_mut(|expr| compiler.replace(expr));
        for outer in prefixes.iter_mut().flatten() {
            outer.walk_mut(&mut |stmt| stmt.each_expr_mut(|expr| compiler.replace(expr)));
        }
        let (code, arena) = compiler.finish();
        Self { rules, prefixes, code, arena, ..self }
    }
}

/// Gives how many rewrites it made.
fn hoist(
    world: &World,
    Prepared { rules: original, summary, drawn, .. }: &Prepared,
    rules: &mut Rules,
) -> usize {
    let totality = Totality::of(world, rules, drawn, summary);
    let mut hoister = Hoister { rules: original, summary, totality, locals: rules.locals, rewrites: 0 };
    rules.each_expr_mut(|expr| hoister.expr(expr));
    rules.locals = hoister.locals;
    hoister.rewrites
}

/// Of the whole board, and of each tile as drawn.
fn bitsets(world: &World) -> (Vec<u64>, Vec<u64>) {
    let (mut board, count) = (vec![0; world.board.places().div_ceil(64)], world.rules.tiles.len());
    let mut tiles = vec![0; board.len() * count];
    for cell in world.board.cells() {
        let (at, bit) = (cell as usize / 64, 1 << (cell & 63));
        tiles[at * count + world.rules.faces[world.board.face(cell) as usize].tile] |= bit;
        board[at] |= bit;
    }
    (board, tiles)
}

/// Each kind's manner, whether steps are made plainly, and whether some glide.
fn manners(Prepared { rules, summary, .. }: &Prepared, passes: &Passes) -> (Vec<Manner>, bool, bool) {
    let manners = Vec::from_iter((0..rules.kinds.len()).map(|kind| Manner::of(rules, kind)));
    let plainly = passes.decide(Pass::PlainSteps, || {
        check(!summary.driven.is_empty(), "nothing takes a step")?;
        Ok(((), || "rules are fired only where they do more than stop or push".into()))
    });
    let glides = passes.decide(Pass::Gliding, || {
        let verdicts = || summary.driven.ids(manners.len()).map(|kind| manners[kind].glides.map(|()| kind));
        let kind = verdicts().find(Result::is_ok).or(verdicts().next()).ok_or("nothing takes a step")??;
        Ok(((), move || format!("each `{}` keeps to its own line", rules.kinds[kind].name)))
    });
    (if plainly.or(glides).is_some() { manners } else { Vec::new() }, plainly.is_some(), glides.is_some())
}

/// For each move, whether it can win.
fn last_moves(
    prepared: &Prepared,
    layout: &Layout,
) -> Result<(Vec<bool>, impl FnOnce() -> String + use<>), Reason> {
    let rules = &*prepared.rules;
    check(prepared.wants_only_wins && prepared.purpose == Purpose::Solve, "every state is wanted")?;
    check(
        layout.counters.iter().any(|counter| counter.0 == MOVES),
        "moves are not limited, or the search itself keeps to the limit",
    )?;
    let wins = |block: &Block| block.iter().any(|stmt| stmt.does(|kind| matches!(kind, StmtKind::Win)));
    let any_can = !rules.wins.is_empty() || rules.blocks().skip(rules.moves.len()).any(wins);
    Ok((rules.moves.iter().map(|each| any_can || wins(&each.body)).collect(), || {
        "the moves are limited".into()
    }))
}
