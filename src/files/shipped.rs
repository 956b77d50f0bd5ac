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
    "jelly",
    "keys",
    "klotski",
    "laser",
    "lights-out",
    "log",
    "lunar-lockout",
    "marbles",
    "marbles-unlimited",
    "match-fall",
    "mirrors",
    "molecule",
    "pegs",
    "reindeer",
    "ricochet",
    "rush-hour",
    "sliding-tiles",
    "snake-gravity",
    "snowman",
    "sokoban",
    "sokoban-pushes",
    "theseus",
    "water-sort"
];

/// What a shipped declaration said in an earlier release, and how it starts now. A `drop` may still quote the former.
#[rustfmt::skip]
pub const REWORDED: &[(&str, &str)] = &[
    ("generate { rows 4..8; cols 4..10; blizzard 50%; wall 0; border wall; require min(rows, cols) > 2 }", "generate"),
    ("generate { rows 2..12; cols 2..12; '0' 0 }", "generate"),
    ("generate { rows 1..12; cols 1..12; wall 25% }", "generate"),
    ("generate { n 2..12; wall 20%; mount 30% }", "generate"),
    ("generate { rows 4..14; cols 4..14; wall 25%; border wall }", "generate"),
    ("input { numbers 4 by 4 }", "input"),
    ("input { grid 5 by 4 }", "input"),
    ("input { lattice }", "input"),
    ("input { folded 6 by 6 }", "input"),
    ("input { grid with '#' run length }", "input"),
    ("move drive(c: red | car, d: lane(c), n: 1..4)", "move drive"),
    ("require red.row == 2 and red.height == 1 else \"The red car, `A`, must lie along the third row.\"", "require (red.row"),
    ("win when red touches cell(2, 5)", "win when red touches red_exit"),
];
