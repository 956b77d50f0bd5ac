//! Runs petgraph's dominator algorithm on a state graph, to find the states that every way to a win passes through.

use carom::petgraph::algo::dominators;
use carom::{Options, Puzzle, Status};

const LEVEL: &str = "\
#######
#@ #  #
#  $ .#
#  #  #
#######";

fn main() -> Result<(), carom::Error> {
    let graph = Puzzle::shipped("sokoban")?.level(LEVEL)?.graph(&Options::new())?;
    let states = &graph.states;
    println!("{} states and {} moves", states.node_count(), states.edge_count());

    let tree = dominators::simple_fast(states, graph.starts[0]);
    for win in states.node_indices().filter(|&node| states[node].status() == Status::Won) {
        let unavoidable: Vec<_> = tree.dominators(win).into_iter().flatten().collect();
        println!("Every way to this win passes through {} states:", unavoidable.len());
        unavoidable.iter().rev().for_each(|&node| println!("\n{}", states[node].to_string().trim_end()));
    }
    Ok(())
}
