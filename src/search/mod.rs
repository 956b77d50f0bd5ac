//! The one solver. It knows graphs, and nothing of grids or rules.
//!
//! States are expanded in rounds, all of one cost. A state enters the store only once no cheaper way to it
//! can exist: at once along a free edge or where all edges weigh the same, else when its cost comes up.
//! Each round is the same set whatever the order of work, so no result depends on the threads.

mod batch;
mod closed;
mod compact;
mod dominance;
mod field;
mod ida_star;
mod in_order;
mod layered;
mod macro_moves;
mod memory;
mod merits;
mod neighbourhood;
mod optimal_paths;
mod orbits;
mod order;
mod partial_order;
mod path;
mod queue;
mod ranks;
mod reduced;
mod regions;
mod repr;
mod satisficing;
mod shortcuts;
mod symmetry;
#[cfg(test)]
mod tests;
mod view;
mod waiting;
mod worker;

pub use batch::{Batched, Shape};
pub use dominance::Ranking;
pub use field::Field;
pub use optimal_paths::{Node, OptimalPaths};
pub use orbits::Automorphisms;
pub use partial_order::Toggles;
pub use ranks::Sparse;
pub use reduced::{DEAD, Heuristic};
pub use regions::{Floorplan, Places};
pub use satisficing::{Appraisal, Guide, Waypoint};
pub use shortcuts::{Ground, Walker};
pub use symmetry::{Content, Parts};
pub use waiting::Timer;

use crate::budget::{Budget, Limit};
use macro_moves::MacroMoves;
use orbits::Orbits;
use partial_order::PartialOrderReduction;
use reduced::Reduced;
use regions::Regions;
use shortcuts::Shortcuts;
use symmetry::Quotient;
pub use view::Path;
use view::{View, Whole};
use waiting::Waiting;

#[derive(Clone)]
pub struct Request<'a> {
    /// The keys of states in play.
    pub starts: Vec<u64>,
    pub goal: Goal,
    /// Dearer paths don't count.
    pub most_cost: u64,
    pub threads: usize,
    pub strategy: Strategy<'a>,
    pub bound: Option<&'a dyn Heuristic>,
    /// Whether the bound is checked along every edge, and not only along those that lead somewhere new.
    pub verify: bool,
    /// The sites at which a fault ends the search.
    pub alarms: &'a [usize],
    pub reduction: Option<Reduction<'a>>,
    /// It serves the search for the cheapest path, and is ignored by the other strategies.
    pub ranking: Option<Ranking>,
    pub budget: &'a Budget,
    /// Told, now and then, of the states reached and the lower bound.
    pub progress: &'a dyn Fn(u64, u64),
}

impl<'a> Request<'a> {
    /// A plain search on one thread.
    pub fn new(starts: Vec<u64>, goal: Goal, budget: &'a Budget) -> Self {
        let (strategy, progress) = (Strategy::CheapestFirst, &|_, _| {});
        Self {
            starts,
            goal,
            most_cost: u64::MAX,
            threads: 1,
            strategy,
            bound: None,
            verify: false,
            alarms: &[],
            reduction: None,
            ranking: None,
            budget,
            progress,
        }
    }
}

impl Request<'_> {
    /// A search for any path may have used all its time to better one.
    fn budget_to_finish(&self) -> Budget {
        if let Strategy::Satisficing(_) = self.strategy {
            self.budget.memory_only()
        } else {
            self.budget.fork()
        }
    }
}

#[derive(Clone, Copy, Default)]
pub enum Strategy<'a> {
    #[default]
    CheapestFirst,
    /// For when memory is short. No win may cost less than `from`.
    IdaStar { from: u64 },
    /// Any path will do. Finding none proves nothing.
    Satisficing(&'a dyn Guide),
}

/// A property of the graph that lets most of it be left out.
#[derive(Clone, Copy)]
pub enum Reduction<'a> {
    /// Most edges change one small field alone. It is for use with a bound.
    MacroMoves(Field),
    /// The same, where those edges are free and known beforehand.
    Regions(&'a Floorplan),
    /// It is for use without one.
    PartialOrder(&'a Toggles),
    /// A key is one word, whose bits from this one up tell the time. All edges weigh the same, each layer has one time,
    /// and a state dominates its later selves. It is for use without a bound.
    Dominance(u32),
    /// All edges weigh one, and an edge that is open stays open. It is for use without a bound.
    Waiting(&'a Timer),
    /// Most edges are steps of a walker that depend on nothing else. It may stop with [`Limit::States`].
    Shortcuts(&'a Walker),
    /// A bound must be the same for a state and its images.
    Orbits(&'a dyn Automorphisms),
    /// Parts of a key are interchangeable. With `recalls`, what edges do to two of them may be remembered.
    Symmetry { parts: &'a dyn Parts, recalls: bool },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    /// The least cost of a win.
    Cost,
    /// That, and as a path the state that [`Path`](Self::Path) would end in.
    End,
    /// A path with that cost.
    Path,
    /// Every state. Those that are won are counted apart.
    Everything,
}

#[derive(Debug)]
pub struct Searched {
    pub verdict: Verdict,
    /// The states in play that were reached.
    pub states: u64,
    /// For [`Goal::Everything`], the keys of the won states, each once.
    pub won: Vec<u64>,
    pub faults: Vec<usize>,
    pub algorithm: String,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Verdict {
    /// `path` may be empty unless it was asked for.
    Found {
        cost: u64,
        path: Path,
    },
    /// No win can be reached.
    Exhausted,
    /// The bound is wrong, so nothing is proven.
    Inconsistent,
    /// There is a fault at one of [`Request::alarms`].
    Alarmed,
    Stopped {
        limit: Limit,
        lower_bound: u64,
    },
}

pub fn search<G: Batched>(graph: G, request: &Request) -> Searched {
    let whole = Whole { graph, shape: graph.shape(), alarms: request.alarms, raised: Default::default() };
    let mut request = request.clone();
    let mut searched = match request.reduction {
        None | Some(Reduction::Dominance(_)) => search_view(&whole, request),
        Some(Reduction::MacroMoves(walker)) => search_view(&MacroMoves { graph: &whole, walker }, request),
        Some(Reduction::Regions(plan)) => match plan.words {
            ..=2 => search_view(&Regions::<2>::new(&whole, plan), request),
            3..=4 => search_view(&Regions::<4>::new(&whole, plan), request),
            _ => search_view(&Regions::<8>::new(&whole, plan), request),
        },
        // These two learn as they go, and what they have learnt must not depend on the threads.
        Some(Reduction::Waiting(timer)) => {
            search_view(&Waiting::new(&whole, timer, request.budget), Request { threads: 1, ..request })
        }
        Some(Reduction::Shortcuts(walker)) => {
            search_view(&Shortcuts::new(&whole, walker), Request { threads: 1, ..request })
        }
        Some(Reduction::Symmetry { parts, recalls }) => {
            let recalls = recalls && request.budget.allow_more(symmetry::ROOM_FOR_PAIRS).is_ok();
            search_view(&Quotient::new(&whole, parts, &mut request.starts, recalls), request)
        }
        Some(Reduction::Orbits(maps)) => {
            search_view(&Orbits::new(&whole, maps, &mut request.starts), request)
        }
        Some(Reduction::PartialOrder(toggles)) => {
            search_view(&PartialOrderReduction::new(&whole, toggles, &mut request.starts), request)
        }
    };
    if let Some(&site) = whole.raised.get() {
        searched.faults.push(site);
        searched.verdict = Verdict::Alarmed;
    }
    searched
}

fn search_view(graph: &dyn View, mut request: Request) -> Searched {
    let bound = match (request.bound, request.strategy) {
        (_, Strategy::Satisficing(guide)) => {
            return restored(satisficing::satisfice(graph, guide, &request), graph, &request, 0);
        }
        (None, _) => return run(graph, &request, 0),
        (Some(bound), _) => bound,
    };
    let reduced = Reduced::new(graph, bound, &mut request.starts, request.verify);
    let Some(reduced) = reduced.filter(|reduced| reduced.floor <= request.most_cost) else {
        let algorithm = "none, since the bound rules out every start".into();
        return Searched {
            verdict: Verdict::Exhausted,
            states: 0,
            won: Vec::new(),
            faults: Vec::new(),
            algorithm,
        };
    };
    let (floor, report) = (reduced.floor, request.progress);
    let progress = &|states, bound: u64| report(states, bound.saturating_add(floor));
    let searched =
        run(&reduced, &Request { most_cost: request.most_cost - floor, progress, ..request }, floor);
    let verdict = if reduced.is_inconsistent() { Verdict::Inconsistent } else { searched.verdict };
    Searched { verdict, algorithm: format!("A*, as {}", searched.algorithm), ..searched }
}

/// `floor` is what the view's costs leave out.
fn run(graph: &dyn View, request: &Request, floor: u64) -> Searched {
    let searched = match request.strategy {
        Strategy::IdaStar { from } => ida_star::deepen(graph, request, from.saturating_sub(floor)),
        _ => layered::LayeredSearch::new(graph, request).run(),
    };
    restored(searched, graph, request, floor)
}

/// Puts the verdict on a view in terms of the graph itself.
fn restored(searched: Searched, graph: &dyn View, request: &Request, floor: u64) -> Searched {
    let verdict = match searched.verdict {
        // The view's own cost can be small enough when the whole is not.
        Verdict::Found { cost, .. } if (cost + floor) & graph.shape().overflow != 0 => {
            Verdict::Stopped { limit: Limit::Cost, lower_bound: cost + floor }
        }
        Verdict::Found { cost, path } => match graph.restore(path, &request.budget_to_finish()) {
            Ok(path) => Verdict::Found { cost: cost + floor, path },
            Err(limit) => Verdict::Stopped { limit, lower_bound: floor },
        },
        Verdict::Stopped { limit, lower_bound } => {
            Verdict::Stopped { limit, lower_bound: lower_bound.saturating_add(floor) }
        }
        verdict @ (Verdict::Exhausted | Verdict::Inconsistent | Verdict::Alarmed) => verdict,
    };
    Searched { verdict, ..searched }
}
