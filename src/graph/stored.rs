//! A level's state graph, explored once and kept as a petgraph graph.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use hashbrown::HashTable;
use petgraph::graph::{DiGraph, Edge, Node, NodeIndex};
use rustc_hash::FxBuildHasher;

use super::{Scrutiny, StateGraph};
use crate::budget::{Budget, Limit};
use crate::compile::{Machine, Purpose, Settings, TIE_BITS};
use crate::edges::{Expansion, Scratch};
use crate::search::{Batched, Shape};
use crate::sim::{Attempt, Detail, Played, Refusal, Sim, Status};
use crate::world::{Fault, Position, World};

/// How many states are expanded at once.
const BATCH: usize = 1024;
/// What an analysis may keep beside the graph, so that a graph which was built can also be studied.
const WORKING_BYTES_A_STATE: usize = 96;
const WORKING_BYTES_AN_EDGE: usize = 4;

/// How much of a level is explored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// Every state that play can reach. A limit on the first minimized measure cuts nothing off.
    Whole,
    /// Every state that `count` counts. All edges weigh 1.
    IgnoringWin,
    /// Enough to hold every optimal solution.
    Optimal,
}

pub struct Exploration<'a> {
    pub extent: Extent,
    pub budget: &'a Budget,
    /// Told, after each batch, how many states there are.
    pub progress: &'a dyn Fn(u64),
}

pub struct StoredGraph<'w> {
    lazy: StateGraph<'w>,
    shape: Shape,
    /// A node says whether it is won. Lost states are left out. One edge stands for all the moves
    /// from a state to another, and weighs what the cheapest does.
    pub graph: DiGraph<bool, u64>,
    /// Each state in which a game can start, with one way of starting there.
    pub starts: Vec<(NodeIndex, Attempt)>,
    /// For each node, the least weight of a path from a start.
    pub from_start: Vec<u64>,
    /// The places at which a fault discarded a move, each once.
    pub faults: Vec<Fault>,
    /// The packed states, one after another.
    keys: Vec<u64>,
    index: HashTable<NodeIndex>,
}

impl<'w> StoredGraph<'w> {
    pub fn explore(world: &'w World, drawn: &Position, how: &Exploration) -> Result<Self, Limit> {
        let purpose = if how.extent == Extent::IgnoringWin { Purpose::Count } else { Purpose::Solve };
        let starts = Sim {
            ignore_win: purpose == Purpose::Count,
            detail: Detail::Events,
            ..Sim::new(world, how.budget)
        }
        .starts(drawn)?;
        let positions: Vec<_> =
            starts.iter().flat_map(|start| &start.result).map(|played| &played.position).collect();
        let settings = Settings { starts: &positions, ..Settings::default() };
        let mut stored = Self::new(Machine::compile(world, drawn, purpose, settings, how.budget)?);
        let mut explored = stored.fill(&starts, how);
        if let Some(finding) = stored.lazy.audit.finding() {
            stored = Self::new(Machine::simulated(world, purpose, "the compiled rules were found wrong"));
            stored.faults.push(finding);
            explored = stored.fill(&starts, how);
        }
        explored.map(|()| stored)
    }

    fn new(machine: Machine<'w>) -> Self {
        let lazy = StateGraph::new(machine, Scrutiny::Sample);
        let (graph, starts, from_start, faults, keys, index) = Default::default();
        Self { shape: (&lazy).shape(), lazy, graph, starts, from_start, faults, keys, index }
    }

    fn fill(&mut self, starts: &[Attempt], how: &Exploration) -> Result<(), Limit> {
        starts.iter().try_for_each(|start| self.add_start(start))?;
        self.expand_all(how)
    }

    pub fn machine(&self) -> &Machine<'w> {
        &self.lazy.machine
    }

    /// The simulator whose moves are this graph's edges.
    pub fn sim<'a>(&'a self, budget: &'a Budget) -> Sim<'a> {
        let ignore_win = self.machine().purpose == Purpose::Count;
        Sim { ignore_win, detail: Detail::Events, ..Sim::new(self.machine().world, budget) }
    }

    /// A position of a state. Interchangeable movers may have swapped glyphs.
    pub fn position(&self, node: NodeIndex) -> Position {
        self.machine().unpack(self.key(node))
    }

    /// The state after a move that brings the measures to `totals`. `None` if it loses or breaks a limit.
    pub fn find(&self, played: &Played, totals: &[i64]) -> Option<NodeIndex> {
        self.look_up(&self.pack(played, totals)?, played.status != Status::Playing)
    }

    /// The part of a weight that is the first minimized measure.
    pub fn cost(&self, weight: u64) -> u64 {
        if self.machine().breaks_ties() { weight >> TIE_BITS } else { weight }
    }

    /// The rules' limit on the first minimized measure, which is no part of a state.
    pub fn limit(&self) -> Option<i64> {
        let world = self.machine().world;
        world.limits[world.rules.minimize[0]].filter(|_| self.machine().purpose == Purpose::Solve)
    }

    pub fn is_within_limit(&self, cost: u64) -> bool {
        self.limit().is_none_or(|limit| i128::from(cost) <= limit.into())
    }

    pub fn add_weights(&self, total: u64, more: u64) -> Result<u64, Limit> {
        total.checked_add(more).filter(|sum| sum & self.shape.overflow == 0).ok_or(Limit::Cost)
    }

    /// The memory that the graph and an analysis of it take.
    pub fn bytes(&self) -> u64 {
        let (nodes, edges) = self.graph.capacity();
        self.bytes_with(nodes, edges)
    }

    fn bytes_with(&self, nodes: usize, edges: usize) -> u64 {
        // The index takes up to 12 bytes a state, and half as much again while it grows.
        let node = size_of::<Node<bool>>() + 8 * (self.shape.width + 1) + 18 + WORKING_BYTES_A_STATE;
        nodes as u64 * node as u64 + edges as u64 * (size_of::<Edge<u64>>() + WORKING_BYTES_AN_EDGE) as u64
    }

    fn pack(&self, played: &Played, totals: &[i64]) -> Option<Vec<u64>> {
        let is_lost = matches!(played.status, Status::Lost(_));
        if is_lost { None } else { self.machine().pack(&played.position, totals) }
    }

    fn key(&self, node: NodeIndex) -> &[u64] {
        &self.keys[node.index() * self.shape.width..][..self.shape.width]
    }

    fn look_up(&self, key: &[u64], is_won: bool) -> Option<NodeIndex> {
        let is_same = |&node: &NodeIndex| self.key(node) == key && self.graph[node] == is_won;
        self.index.find(FxBuildHasher.hash_one(key), is_same).copied()
    }

    fn intern(&mut self, key: &[u64], is_won: bool) -> NodeIndex {
        self.look_up(key, is_won).unwrap_or_else(|| {
            let (node, width) = (self.graph.add_node(is_won), key.len());
            self.keys.extend(key);
            self.from_start.push(u64::MAX);
            let hash = |node: &NodeIndex| FxBuildHasher.hash_one(&self.keys[node.index() * width..][..width]);
            self.index.insert_unique(hash(&node), node, hash);
            node
        })
    }

    fn note_fault(&mut self, fault: Fault) {
        if !self.faults.contains(&fault) {
            self.faults.push(fault);
        }
    }

    fn add_start(&mut self, start: &Attempt) -> Result<(), Limit> {
        match &start.result {
            Ok(played) if !matches!(played.status, Status::Lost(_)) => {
                let Some(key) = self.lazy.audit.pack_start(self.machine(), played)? else { return Ok(()) };
                let node = self.intern(&key, played.status != Status::Playing);
                if std::mem::replace(&mut self.from_start[node.index()], 0) != 0 {
                    self.starts.push((node, start.clone()));
                }
            }
            Err(Refusal::Fault(fault)) => self.note_fault(fault.clone()),
            Ok(_) | Err(_) => {}
        }
        Ok(())
    }

    /// Dijkstra's algorithm, with all the states of one weight expanded together.
    fn expand_all(&mut self, how: &Exploration) -> Result<(), Limit> {
        let mut waiting =
            BTreeMap::from([(0_u64, self.starts.iter().map(|start| start.0).collect::<Vec<_>>())]);
        let mut out = Expansion { wants_weights: true, wants_sources: true, ..Expansion::default() };
        let (mut scratch, mut keys) = (Scratch::default(), Vec::new());
        let mut best = if self.starts.iter().any(|start| self.graph[start.0]) { 0 } else { u64::MAX };
        while let Some((weight, mut round)) = waiting.pop_first() {
            let least = weight.saturating_add(self.shape.least_weight);
            if how.extent == Extent::Optimal && (least > best || !self.is_within_limit(self.cost(least))) {
                break;
            }
            round.retain(|&node| self.from_start[node.index()] == weight && !self.graph[node]);
            for batch in round.chunks(BATCH) {
                how.budget.check()?;
                keys.clear();
                keys.extend(batch.iter().flat_map(|&node| self.key(node)));
                out.clear();
                (&self.lazy).expand(&keys, &mut scratch, &mut out, how.budget)?;
                for (source, target, step) in self.edges_in(batch, &out, how.budget)? {
                    self.graph.add_edge(source, target, step);
                    let total = self.add_weights(weight, step)?;
                    if total < self.from_start[target.index()] {
                        self.from_start[target.index()] = total;
                        waiting.entry(total).or_default().push(target);
                        best = if self.graph[target] { best.min(total) } else { best };
                    }
                }
                (how.progress)(self.graph.node_count() as u64);
                how.budget.allow_states(self.graph.node_count() as u64)?;
            }
        }
        let sites = self.machine().sites();
        out.faults.iter().for_each(|&site| self.note_fault(sites[site].clone()));
        self.faults.sort_by_key(|fault| (fault.span.source.name.clone(), fault.span.range.start));
        Ok(())
    }

    /// The cheapest edge from each state of a batch to each other state. New states become nodes.
    fn edges_in(
        &mut self,
        batch: &[NodeIndex],
        out: &Expansion,
        budget: &Budget,
    ) -> Result<Vec<(NodeIndex, NodeIndex, u64)>, Limit> {
        let count = out.onward.sources.len() + out.winning.sources.len();
        self.reserve(count, budget)?;
        let mut edges = Vec::with_capacity(count);
        for (list, is_won) in [(&out.onward, false), (&out.winning, true)] {
            let targets = list.targets.chunks(self.shape.width);
            for ((key, &source), &weight) in targets.zip(&list.sources).zip(&list.weights) {
                edges.push((batch[source as usize], self.intern(key, is_won), weight));
            }
        }
        edges.sort_unstable();
        edges.dedup_by_key(|edge| (edge.0, edge.1));
        edges.retain(|edge| edge.0 != edge.1);
        Ok(edges)
    }

    /// Makes room for so many more nodes and edges, in small steps so that little is wasted.
    fn reserve(&mut self, more: usize, budget: &Budget) -> Result<(), Limit> {
        let (nodes, edges) = (self.graph.node_count(), self.graph.edge_count());
        let room = |used: usize, had: usize| if used + more <= had { had } else { used + more + used / 8 };
        let had = self.graph.capacity();
        let (node_room, edge_room) = (room(nodes, had.0), room(edges, had.1));
        if node_room.max(edge_room) >= u32::MAX as usize {
            return Err(Limit::Memory);
        }
        budget.allow_memory(self.bytes_with(node_room, edge_room))?;
        self.graph.reserve_exact_nodes(node_room - nodes);
        self.graph.reserve_exact_edges(edge_room - edges);
        self.keys.reserve_exact((node_room - nodes) * self.shape.width);
        self.from_start.reserve_exact(node_room - nodes);
        Ok(())
    }
}
