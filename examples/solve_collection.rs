//! Solves each level of a file, with a second for each.
//!
//! `cargo run --example solve_collection -- sokoban levels.xsb`, or with no arguments, Sokoban's own levels.

use std::time::Duration;

use carom::{Options, Outcome, Puzzle};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let puzzle = Puzzle::shipped(arguments.next().as_deref().unwrap_or("sokoban"))?;
    let levels: Box<dyn Iterator<Item = _>> = match arguments.next() {
        Some(file) => Box::new(puzzle.levels(std::fs::read(file)?)),
        None => Box::new(puzzle.own_levels()),
    };
    let options = Options::new().timeout(Duration::from_secs(1));
    for (number, level) in (1..).zip(levels) {
        match level.and_then(|level| level.solve(&options)) {
            Ok(Outcome::Solved(solution)) => println!("{number}: {} by {solution}", solution.answer()),
            Ok(Outcome::Unsolvable) => println!("{number}: unsolvable"),
            Ok(Outcome::Stopped { limit, lower_bound, .. }) => {
                println!("{number}: at least {lower_bound}; {limit}")
            }
            Ok(other) => println!("{number}: {other:?}"),
            Err(error) => eprintln!("{number}: {error}"),
        }
    }
    Ok(())
}
