//! What a level's stored graph says about it. `docs/designing.md` defines each finding.
//!
//! Nothing here recurses, since a path may be millions of states long.

mod bottlenecks;
mod components;
mod games;
mod optimal;
mod paths;
mod prospects;
mod without;

use petgraph::graph::NodeIndex;

pub use components::Components;
pub use games::{Game, Moment, games_to, tour};
pub use optimal::Optimal;
pub use prospects::Prospects;
pub use without::{Part, Without, solve_without, solve_without_each};

use crate::budget::{Budget, Halt, Limit};
use crate::graph::{Exploration, Extent, StoredGraph};
use crate::solve::{Options, Progress};
use crate::world::{Position, Trouble, World};

/// Explores a level, and reports its progress as the options ask. `states` is kept up to date.
pub fn explore<'w>(
    (world, drawn): (&'w World, &Position),
    extent: Extent,
    options: &Options,
    budget: &Budget,
    states: &std::cell::Cell<u64>,
) -> Result<StoredGraph<'w>, Limit> {
    let progress = |now: u64| {
        if states.replace(now) >> 14 != now >> 14 {
            options.progress.iter().for_each(|report| report(Progress { states: now, lower_bound: 0 }));
        }
    };
    StoredGraph::explore(world, drawn, &Exploration { extent, budget, progress: &progress })
}

/// How many optimal solutions a level has, as [`Optimal::count`] counts them. It is 0 if there is none.
pub fn count_optimal(world: &World, drawn: &Position, options: &Options) -> Result<u64, Limit> {
    let budget = options.budget();
    let stored = explore((world, drawn), Extent::Optimal, options, &budget, &Default::default())?;
    Ok(Optimal::of(&stored, &budget)?.count())
}

/// The findings that need only the graph.
pub struct Findings {
    pub components: Components,
    /// The greatest cost of reaching a state the best way.
    pub farthest: u64,
    /// `None` if wins are ignored.
    pub winning: Option<Winning>,
}

pub struct Winning {
    pub prospects: Prospects,
    pub dead_states: usize,
    pub optimal_solutions: u64,
    /// `None` if the level is unsolvable.
    pub solved: Option<Solved>,
    /// The state in play that is dearest to win from, within the limit.
    pub hardest: Option<(Moment, u64)>,
}

pub struct Solved {
    pub answer: i64,
    /// The total of the first minimized measure.
    pub cost: i64,
    /// An optimal solution with as few moves as any.
    pub solution: Game,
    /// The moves of the solution, from 1, that lead to a state which every solution passes through.
    pub bottlenecks: Vec<usize>,
    /// The moves of the solution, from 1, that are irreversible.
    pub irreversible: Vec<usize>,
    /// A shortest game whose last move, and no earlier one, loses or leads to a dead state.
    pub earliest_loss: Option<Game>,
}

impl Findings {
    pub fn of(stored: &StoredGraph, budget: &Budget) -> Result<Self, Halt> {
        let components = Components::of(&stored.graph, budget)?;
        let has_wins = !stored.sim(budget).ignore_win;
        let winning = has_wins.then(|| Winning::of(stored, &components, budget)).transpose()?;
        let farthest = stored.cost(stored.from_start.iter().copied().max().unwrap_or(0));
        Ok(Self { components, farthest, winning })
    }

    pub fn solved(&self) -> Option<&Solved> {
        self.winning.as_ref()?.solved.as_ref()
    }
}

impl Winning {
    fn of(stored: &StoredGraph, components: &Components, budget: &Budget) -> Result<Self, Halt> {
        let prospects = Prospects::of(stored, budget)?;
        let optimal = Optimal::of(stored, budget)?;
        let (optimal_solutions, path) = (optimal.count(), optimal.shortest(budget)?);
        drop(optimal);
        let solved = path.map(|path| Solved::of(stored, &prospects, components, path, budget)).transpose()?;
        let hardest = prospects.hardest(stored).map(|(node, cost)| -> Result<_, Halt> {
            let path = paths::fewest_moves(&stored.graph, start_nodes(stored), |at| at == node, budget)?;
            Ok((Game::along(stored, path.expect("every state was reached"), budget)?.end, cost))
        });
        Ok(Self {
            dead_states: stored.graph.node_indices().filter(|&node| prospects.is_dead(stored, node)).count(),
            hardest: hardest.transpose()?,
            prospects,
            optimal_solutions,
            solved,
        })
    }
}

impl Solved {
    fn of(
        stored: &StoredGraph,
        prospects: &Prospects,
        components: &Components,
        path: Vec<NodeIndex>,
        budget: &Budget,
    ) -> Result<Self, Halt> {
        let bottlenecks = bottlenecks::along(stored, prospects, &path, budget)?;
        let is_irreversible = |&at: &usize| components.is_irreversible(&stored.graph, path[at - 1], path[at]);
        let irreversible = (1..path.len()).filter(is_irreversible).collect();
        let earliest_loss = prospects.earliest_loss(stored, budget)?;
        let solution = Game::along(stored, path, budget)?;
        Ok(Self {
            answer: answer(stored, &solution, budget)?,
            cost: solution.end.totals[stored.machine().world.rules.minimize[0]],
            solution,
            bottlenecks,
            irreversible,
            earliest_loss,
        })
    }
}

/// The rules' answer for a game that is won.
pub fn answer(stored: &StoredGraph, game: &Game, budget: &Budget) -> Result<i64, Halt> {
    stored.sim(budget).answer(&game.end.position, &game.end.totals).map_err(|trouble| match trouble {
        Trouble::Limit(limit) => Halt::Limit(limit),
        Trouble::Fault(fault) => Halt::Invalid(crate::solve::answer_fault(&fault)),
    })
}

fn start_nodes<'a>(stored: &'a StoredGraph) -> impl Iterator<Item = NodeIndex> + 'a {
    stored.starts.iter().map(|start| start.0)
}
