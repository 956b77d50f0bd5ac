//! The reductions that the rules allow, of those that need no heuristic.

use crate::budget::Budget;
use crate::compile::{Lines, Machine, Pass, Reason};
use crate::search::{Automorphisms, Floorplan, Ranking, Reduction, Timer, Walker};

/// Asks a pass's precondition, which gives its evidence in words.
fn decide<T>(
    machine: &Machine,
    pass: Pass,
    precondition: impl FnOnce() -> Result<(T, String), Reason>,
) -> Option<T> {
    machine.passes.decide(pass, || precondition().map(|(found, words)| (found, || words)))
}

pub fn ranking(machine: &Machine, starts: &[u64]) -> Option<Ranking> {
    decide(machine, Pass::RankedValues, || machine.ranking(starts))
}

pub fn timer(machine: &Machine, starts: &[u64]) -> Option<Timer> {
    decide(machine, Pass::Waiting, || machine.timer(starts))
}

pub fn walker(machine: &Machine, budget: &Budget) -> Option<Walker> {
    decide(machine, Pass::Shortcuts, || machine.lone_walker(budget))
}

pub fn floorplan(machine: &Machine, budget: &Budget) -> Option<Floorplan> {
    decide(machine, Pass::Regions, || {
        Ok((machine.floorplan(budget)?, "one mover pushes, and walks for nothing".into()))
    })
}

pub fn automorphisms(machine: &Machine, starts: &[u64]) -> Option<Box<dyn Automorphisms>> {
    let reflections = decide(machine, Pass::Reflections, || machine.reflections(starts));
    let colours =
        || decide(machine, Pass::Colours, || machine.colours()).map(|colours| Box::new(colours) as _);
    reflections.map(|reflections| Box::new(reflections) as _).or_else(colours)
}

/// With whether to remember what moves do to two lines.
pub fn lines<'m, 'w>(machine: &'m Machine<'w>) -> Option<(Lines<'m, 'w>, bool)> {
    let lines = decide(machine, Pass::Symmetry, || machine.lines())?;
    let recalls = decide(machine, Pass::RecalledPairs, || match crate::search::Parts::are_paired(&lines) {
        true => Ok(((), "a move concerns only the two lines that it names".into())),
        false => Err("a move concerns more than two lines, or the scalar executor did not run"),
    });
    Some((lines, recalls.is_some()))
}

/// How a search cuts the graph down.
pub fn words(reduction: Option<Reduction>, ranking: Option<Ranking>) -> Option<&'static str> {
    Some(match reduction {
        Some(Reduction::MacroMoves(_) | Reduction::Regions(_) | Reduction::Shortcuts(_)) => {
            "a walk and the move that ends it count as one"
        }
        Some(Reduction::Dominance(_)) => {
            "the world only gets worse, so the first arrival at a position is the best"
        }
        Some(Reduction::PartialOrder(_)) => "moves commute, so they are made in one order, and at most once",
        Some(Reduction::Waiting(_)) => "going to and fro until a way opens counts as one move",
        Some(Reduction::Symmetry { .. }) => {
            "positions that differ only in the order of their lines count as one"
        }
        Some(Reduction::Orbits(_)) => "positions that differ only by a symmetry count as one",
        None => {
            ranking.map(|_| "a position is dropped if a better one has been reached at no greater cost")?
        }
    })
}
