//! Playing the graph through on the simulator, which names the moves and keeps each mover's glyph.

use std::collections::VecDeque;

use petgraph::graph::NodeIndex;
use petgraph::visit::{VisitMap, Visitable};

use crate::budget::{Budget, Halt, Limit};
use crate::graph::StoredGraph;
use crate::replay::played;
use crate::sim::{Attempt, Sim, Status};
use crate::world::Position;

/// A position, and the measures of the game that led there.
#[derive(Clone)]
pub struct Moment {
    pub position: Position,
    pub totals: Vec<i64>,
}

/// A legal move.
pub struct Step {
    pub attempt: Attempt,
    pub weight: u64,
    /// `None` if the move loses, or breaks a limit that states keep.
    pub node: Option<NodeIndex>,
    totals: Vec<i64>,
}

pub struct Game {
    /// The start, then the moves.
    pub steps: Vec<Attempt>,
    /// The state after each step, but for a last move that leaves the graph.
    pub path: Vec<NodeIndex>,
    pub end: Moment,
}

impl Moment {
    /// Each start of a graph.
    pub fn starts(stored: &StoredGraph) -> Vec<(NodeIndex, Self)> {
        stored.starts.iter().map(|(node, start)| (*node, Self::start(start))).collect()
    }

    fn start(attempt: &Attempt) -> Self {
        Self { position: played(attempt).position.clone(), totals: played(attempt).measures.clone() }
    }

    /// Roughly the memory that it takes.
    fn bytes(&self) -> u64 {
        self.position.bytes() + size_of_val(&self.totals[..]) as u64
    }

    /// The legal moves from here.
    pub fn steps(&self, stored: &StoredGraph, sim: Sim) -> Result<Vec<Step>, Limit> {
        let step = |attempt: Attempt| {
            let played = attempt.result.as_ref().ok()?;
            let totals: Vec<_> =
                self.totals.iter().zip(&played.measures).map(|(a, b)| a.saturating_add(*b)).collect();
            let (weight, node) = (stored.machine().weight_of(&played.measures), stored.find(played, &totals));
            Some(Step { attempt, weight, node, totals })
        };
        Ok(sim.attempts(&self.position)?.into_iter().filter_map(step).collect())
    }
}

impl Step {
    fn moment(&self) -> Moment {
        Moment { position: played(&self.attempt).position.clone(), totals: self.totals.clone() }
    }
}

impl Game {
    /// Plays a path from a start, by the cheapest moves.
    pub fn along(stored: &StoredGraph, path: Vec<NodeIndex>, budget: &Budget) -> Result<Self, Halt> {
        let sim = stored.sim(budget);
        let (_, start) =
            stored.starts.iter().find(|start| start.0 == path[0]).expect("a path begins at a start");
        let mut game = Self { steps: vec![start.clone()], path: vec![path[0]], end: Moment::start(start) };
        for &node in &path[1..] {
            let fitting = game.end.steps(stored, sim)?.into_iter().filter(|step| step.node == Some(node));
            let step = fitting.min_by_key(|step| step.weight);
            let step = step.ok_or_else(|| Halt::Invalid(crate::solve::disagreement()))?;
            game.add(step);
        }
        Ok(game)
    }

    pub(super) fn add(&mut self, step: Step) {
        self.end = step.moment();
        self.path.extend(step.node);
        self.steps.push(step.attempt);
    }

    /// Whether the rules say that its last move loses.
    pub fn is_lost(&self) -> bool {
        self.steps.last().is_some_and(|last| matches!(played(last).status, Status::Lost(_)))
    }
}

/// For each of some states, the end of a game that reaches it in the fewest moves.
pub fn games_to(stored: &StoredGraph, states: &[NodeIndex], budget: &Budget) -> Result<Vec<Moment>, Halt> {
    let mut parents = vec![NodeIndex::end(); stored.graph.node_count()];
    let mut queue: VecDeque<_> = stored.starts.iter().map(|start| start.0).collect();
    queue.iter().for_each(|&start| parents[start.index()] = start);
    while let Some(node) = queue.pop_front() {
        budget.tick()?;
        for next in stored.graph.neighbors(node) {
            if parents[next.index()] == NodeIndex::end() {
                parents[next.index()] = node;
                queue.push_back(next);
            }
        }
    }
    let end = |&state: &NodeIndex| {
        let parent = |&node: &NodeIndex| Some(parents[node.index()]).filter(|&parent| parent != node);
        let mut path: Vec<_> = std::iter::successors(Some(state), parent).collect();
        path.reverse();
        Ok(Game::along(stored, path, budget)?.end)
    };
    states.iter().map(end).collect()
}

/// Visits the `allowed` states, those that take the fewest moves first, for as long as `visit` says to go on.
/// Each comes with the moment at which it was first reached, and the moves from there.
pub fn tour<E: From<Limit>>(
    stored: &StoredGraph,
    budget: &Budget,
    starts: Vec<(NodeIndex, Moment)>,
    allowed: impl Fn(NodeIndex) -> bool,
    mut visit: impl FnMut(NodeIndex, &Moment, &[Step]) -> Result<bool, E>,
) -> Result<(), E> {
    let (sim, mut seen) = (stored.sim(budget), stored.graph.visit_map());
    let mut queue: VecDeque<_> =
        starts.into_iter().filter(|start| allowed(start.0) && seen.visit(start.0)).collect();
    while let Some((node, moment)) = queue.pop_front() {
        budget.allow_memory(stored.bytes() + queue.len() as u64 * moment.bytes())?;
        let steps = if stored.graph[node] { Vec::new() } else { moment.steps(stored, sim)? };
        if !visit(node, &moment, &steps)? {
            break;
        }
        for step in &steps {
            queue.extend(
                step.node.filter(|&next| allowed(next) && seen.visit(next)).map(|next| (next, step.moment())),
            );
        }
    }
    Ok(())
}
