//! The rule files that are built into the program.

macro_rules! shipped {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("../../puzzles/", $name, ".carom")))),*] };
}

/// Each puzzle's name and text.
pub const SHIPPED: &[(&str, &str)] = shipped![
    "blizzard",
    "bloxorz",
    "breaker",
    "coins",
    "crucible",
    "eight",
    "fifteen",
    "flood",
    "ice",
    "keys",
    "klotski",
    "laser",
    "lights-out",
    "log",
    "lunar-lockout",
    "marbles",
    "marbles-unlimited",
    "mirrors",
    "pegs",
    "reindeer",
    "ricochet",
    "rush-hour",
    "sliding-tiles",
    "sokoban",
    "sokoban-pushes",
    "theseus"
];
