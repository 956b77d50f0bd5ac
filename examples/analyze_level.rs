//! Asks what a designer would of one level: is the solution unique, can it be thrown away, and is every part needed?

use carom::{Options, Puzzle};

const LEVEL: &str = "\
#######
#@    #
# $ # #
#    .#
#######";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let analysis = Puzzle::shipped("sokoban")?.level(LEVEL)?.analyze(&Options::new())?;
    println!("{} states, of which {} are dead", analysis.states, analysis.dead_states.unwrap_or(0));
    if let (Some(solution), Some(count)) = (&analysis.solution, analysis.optimal_solutions) {
        println!("optimal solutions: {count}, such as {solution}");
    }
    if let Some(loss) = &analysis.earliest_loss {
        println!("the game can be thrown away by move {}: {}", loss.length, loss.moves);
    }
    for part in analysis.without.iter().flatten() {
        println!("without the {} {}: {}", part.sort, part.name, part.verdict);
    }
    println!("{}", serde_json::to_string(&analysis)?);
    Ok(())
}
