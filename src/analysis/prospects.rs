//! How far each state is from a win, and what follows: dead states, the hardest start, the earliest loss.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

use petgraph::Direction::Incoming;
use petgraph::graph::{EdgeReference, NodeIndex};
use petgraph::visit::{EdgeRef, NodeFiltered};

use super::games::{Game, Moment, Step, tour};
use super::paths::fewest_moves;
use super::start_nodes;
use crate::budget::{Budget, Halt, Limit};
use crate::graph::StoredGraph;
use crate::rules::{Rules, StmtKind};

const NEVER: u64 = u64::MAX;

pub struct Prospects {
    /// For each node, the least weight of a path to a win.
    to_win: Vec<u64>,
}

impl Prospects {
    /// Dijkstra's algorithm backwards. petgraph's has one source, and a hash map for a result.
    pub fn of(stored: &StoredGraph, budget: &Budget) -> Result<Self, Limit> {
        let graph = &stored.graph;
        let mut to_win: Vec<_> = graph.node_weights().map(|&is_won| if is_won { 0 } else { NEVER }).collect();
        let mut waiting =
            BTreeMap::from([(0, graph.node_indices().filter(|&node| graph[node]).collect::<Vec<_>>())]);
        while let Some((weight, mut round)) = waiting.pop_first() {
            round.retain(|node| to_win[node.index()] == weight);
            for edge in round.into_iter().flat_map(|node| graph.edges_directed(node, Incoming)) {
                budget.tick()?;
                let total = stored.add_weights(weight, *edge.weight())?;
                if total < to_win[edge.source().index()] {
                    to_win[edge.source().index()] = total;
                    waiting.entry(total).or_default().push(edge.source());
                }
            }
        }
        Ok(Self { to_win })
    }

    /// The least weight of a way to win, whatever the limit on the first minimized measure.
    pub fn weight(&self, node: NodeIndex) -> Option<u64> {
        Some(self.to_win[node.index()]).filter(|&weight| weight != NEVER)
    }

    /// The first minimized measure of that way.
    pub fn cost(&self, stored: &StoredGraph, node: NodeIndex) -> Option<u64> {
        self.weight(node).map(|weight| stored.cost(weight))
    }

    /// For each state, where a best move leads. Following these never goes round a cycle of free moves.
    pub fn hints(&self, stored: &StoredGraph) -> Vec<Option<NodeIndex>> {
        let graph = &stored.graph;
        let mut hints = vec![None; graph.node_count()];
        let mut queue: VecDeque<_> = graph.node_indices().filter(|&node| graph[node]).collect();
        while let Some(node) = queue.pop_front() {
            for edge in graph.edges_directed(node, Incoming) {
                let from = edge.source().index();
                if hints[from].is_none() && self.to_win[from] == self.to_win[node.index()] + edge.weight() {
                    hints[from] = Some(node);
                    queue.push_back(edge.source());
                }
            }
        }
        hints
    }

    fn can_win(&self, stored: &StoredGraph, node: NodeIndex, spent: u64) -> bool {
        self.cost(stored, node).is_some_and(|rest| stored.is_within_limit(spent.saturating_add(rest)))
    }

    /// Whether no solution passes through a state.
    pub fn is_dead(&self, stored: &StoredGraph, node: NodeIndex) -> bool {
        !self.can_win(stored, node, stored.cost(stored.from_start[node.index()]))
    }

    /// Whether some solution makes a move.
    pub(super) fn is_of_use(&self, stored: &StoredGraph, edge: EdgeReference<u64>) -> bool {
        let before = stored.cost(stored.from_start[edge.source().index()]);
        self.can_win(stored, edge.target(), before + stored.cost(*edge.weight()))
    }

    pub(super) fn hardest(&self, stored: &StoredGraph) -> Option<(NodeIndex, u64)> {
        let nodes = stored.graph.node_indices();
        let winnable = nodes.filter(|&node| !stored.graph[node] && self.can_win(stored, node, 0));
        let hardest = winnable.min_by_key(|&node| Reverse(self.weight(node)))?;
        Some((hardest, self.cost(stored, hardest)?))
    }

    pub(super) fn earliest_loss(&self, stored: &StoredGraph, budget: &Budget) -> Result<Option<Game>, Halt> {
        let is_live = |node| !self.is_dead(stored, node);
        let is_fatal = |step: &Step| !step.node.is_some_and(is_live);
        let live = NodeFiltered::from_fn(&stored.graph, is_live);
        let starts = || start_nodes(stored).filter(|&node| is_live(node));
        let mut brink = None;
        if has_moves_off_the_graph(&stored.machine().world.rules) {
            tour(stored, budget, Moment::starts(stored), is_live, |node, _, steps| {
                brink = steps.iter().any(is_fatal).then_some(node);
                Ok::<_, Halt>(brink.is_none())
            })?;
            if brink.is_none() {
                return Ok(None);
            }
        }
        let is_brink =
            |node| brink.map_or_else(|| !stored.graph.neighbors(node).all(is_live), |brink| node == brink);
        let Some(path) = fewest_moves(&live, starts(), is_brink, budget)? else { return Ok(None) };
        let mut game = Game::along(stored, path, budget)?;
        let last = game.end.steps(stored, stored.sim(budget))?.into_iter().find(is_fatal);
        game.add(last.ok_or_else(|| Halt::Invalid(crate::solve::disagreement()))?);
        Ok(Some(game))
    }
}

/// Whether a move may lose or break a limit. Only the simulator shows such moves.
fn has_moves_off_the_graph(rules: &Rules) -> bool {
    let mut limited = rules.measures.iter().enumerate().filter(|(_, measure)| measure.limit.is_some());
    let mut found = !rules.losses.is_empty() || limited.any(|(id, _)| id != rules.minimize[0]);
    rules.walk_stmts(&mut |stmt| found |= matches!(stmt.kind, StmtKind::Lose));
    found
}
