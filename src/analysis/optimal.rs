//! All the optimal solutions: how many there are, and each by its number.
//!
//! Free moves may form cycles, which would make the number infinite. So states that free moves join
//! both ways are one *room*, and a solution is known by its start and the moves by which it leaves rooms.

use petgraph::Direction::Incoming;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{EdgeRef, NodeFiltered};
use rustc_hash::FxHashMap;

use super::components::components;
use super::paths::fewest_moves;
use crate::budget::{Budget, Limit};
use crate::graph::StoredGraph;

#[derive(Default)]
pub struct Optimal {
    /// The states and moves that lie on some optimal solution. Each node names one of the stored graph.
    tight: DiGraph<NodeIndex, ()>,
    starts: Vec<NodeIndex>,
    /// The first so many nodes are won.
    wins: usize,
    rooms: Vec<Vec<NodeIndex>>,
    room_of: Vec<u32>,
    /// For each room, the ways to win from it.
    ways: Vec<u64>,
}

impl Optimal {
    pub fn of(stored: &StoredGraph, budget: &Budget) -> Result<Self, Limit> {
        let mut optimal = Self::default();
        optimal.trace_back(stored, budget)?;
        // Rooms come with those that they lead to first.
        optimal.rooms = components(&optimal.tight, budget)?;
        optimal.room_of = vec![0; optimal.tight.node_count()];
        for room in 0..optimal.rooms.len() {
            budget.tick()?;
            optimal.rooms[room].iter().for_each(|node| optimal.room_of[node.index()] = room as u32);
            let is_won = optimal.rooms[room][0].index() < optimal.wins;
            let onward = optimal.exits(room).map(|(_, to)| optimal.ways_from(to));
            optimal.ways.push(onward.fold(is_won.into(), u64::saturating_add));
        }
        Ok(optimal)
    }

    /// Collects the edges of cheapest paths, going back from the cheapest wins.
    fn trace_back(&mut self, stored: &StoredGraph, budget: &Budget) -> Result<(), Limit> {
        let (graph, weight) = (&stored.graph, |node: NodeIndex| stored.from_start[node.index()]);
        let wins = || graph.node_indices().filter(|&node| graph[node]);
        let best = wins().map(weight).min().filter(|&best| stored.is_within_limit(stored.cost(best)));
        let mut copies: FxHashMap<_, _> = wins()
            .filter(|&win| Some(weight(win)) == best)
            .map(|win| (win, self.tight.add_node(win)))
            .collect();
        self.wins = copies.len();
        let mut done = 0;
        while let Some(&node) = self.tight.node_weight(NodeIndex::new(done)) {
            budget.tick()?;
            budget.allow_memory(stored.bytes() + 16 * self.tight.capacity().1 as u64)?;
            for edge in graph.edges_directed(node, Incoming) {
                if weight(edge.source()) + edge.weight() == weight(node) {
                    let from =
                        *copies.entry(edge.source()).or_insert_with(|| self.tight.add_node(edge.source()));
                    self.tight.add_edge(from, NodeIndex::new(done), ());
                }
            }
            done += 1;
        }
        self.starts = stored.starts.iter().filter_map(|(start, _)| copies.get(start).copied()).collect();
        Ok(())
    }

    fn room(&self, node: NodeIndex) -> usize {
        self.room_of[node.index()] as usize
    }

    fn ways_from(&self, node: NodeIndex) -> u64 {
        self.ways[self.room(node)]
    }

    fn exits(&self, room: usize) -> impl Iterator<Item = (NodeIndex, NodeIndex)> {
        let edges =
            self.rooms[room].iter().flat_map(|&from| self.tight.neighbors(from).map(move |to| (from, to)));
        edges.filter(move |&(_, to)| self.room(to) != room)
    }

    /// `u64::MAX` stands for that many or more.
    pub fn count(&self) -> u64 {
        self.starts.iter().map(|&start| self.ways_from(start)).fold(0, u64::saturating_add)
    }

    /// The states of an optimal solution that has as few moves as any.
    pub fn shortest(&self, budget: &Budget) -> Result<Option<Vec<NodeIndex>>, Limit> {
        let path =
            fewest_moves(&self.tight, self.starts.iter().copied(), |node| node.index() < self.wins, budget)?;
        Ok(path.map(|path| path.into_iter().map(|node| self.tight[node]).collect()))
    }

    /// The states of a solution, by its number from 0 and below the count. It crosses each room by the fewest moves.
    pub fn nth(&self, mut number: u64, budget: &Budget) -> Result<Vec<NodeIndex>, Limit> {
        let mut leads_there = |node: NodeIndex| {
            let later = number.checked_sub(self.ways_from(node));
            number = later.unwrap_or(number);
            later.is_none()
        };
        let mut at =
            self.starts.iter().copied().find(|&start| leads_there(start)).expect("there are so many");
        let mut path = Vec::new();
        while let Some((door, next)) = self.exits(self.room(at)).find(|&(_, to)| leads_there(to)) {
            let room = NodeFiltered::from_fn(&self.tight, |node| self.room(node) == self.room(at));
            path.extend(
                fewest_moves(&room, [at], |node| node == door, budget)?.expect("a room is connected"),
            );
            at = next;
        }
        Ok(path.into_iter().chain([at]).map(|node| self.tight[node]).collect())
    }
}
