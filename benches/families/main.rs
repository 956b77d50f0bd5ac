//! How the cost of a state grows with the board, in three families of rules that were not tuned for speed.
//!
//! `cargo bench --bench families` counts the states within five moves, at four sizes and in two spellings.

mod baselines;

use std::error::Error;
use std::time::{Duration, Instant};

use carom::{Options, Puzzle};
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

/// Each board has about ten times the cells of the last.
const SIDES: [usize; 4] = [6, 19, 60, 190];
const TIMEOUT: Duration = Duration::from_secs(20);

struct Family {
    name: &'static str,
    rules: &'static str,
    /// Added to the rules, it says the same in other words.
    respelling: &'static str,
    /// The first cell's glyph, and those from which the rest are drawn.
    glyphs: (u8, &'static [u8]),
    baseline: baselines::Turn,
}

const FAMILIES: [Family; 3] = [
    Family {
        name: "gravity",
        rules: include_str!("gravity.carom"),
        respelling: "override action fall(d) { settle { step block toward d } }",
        glyphs: (b'o', b"o##......."),
        baseline: baselines::tilt,
    },
    Family {
        name: "group",
        rules: include_str!("group.carom"),
        respelling: "override action grow(k) { settle { for c in near(own) & patch { if c.colour == k { paint c as own } } } }",
        glyphs: (b'@', b"0123"),
        baseline: baselines::grow,
    },
    Family {
        name: "board",
        rules: include_str!("board.carom"),
        respelling: "override define next(d) = c in cell where (c in lit) != (c - d in lit)",
        glyphs: (b'#', b".#"),
        baseline: baselines::flip,
    },
];

fn main() -> Result<(), Box<dyn Error>> {
    // With no flag it is `cargo test --all-targets`, and other flags are the race's.
    if std::env::args().skip(1).ne(["--bench"]) {
        return Ok(());
    }
    println!("Microseconds a state, with compiling");
    println!("family     cells  states        first       second  special-purpose");
    for family in &FAMILIES {
        let respelt = format!("{}\n{}", family.rules, family.respelling);
        let puzzles = [Puzzle::parse(family.rules)?, Puzzle::parse(&respelt)?];
        for side in SIDES {
            let (mut random, (first, glyphs)) = (ChaCha8Rng::seed_from_u64(side as u64), family.glyphs);
            let mut board = Vec::from_iter(
                glyphs.choose_iter(&mut random).into_iter().flatten().copied().take(side * side),
            );
            board[0] = first;
            let text = String::from_utf8(Vec::from_iter(board.chunks(side)).join(&b'\n'))?;
            let (states, special) = timed(|| baselines::count(&board, side, family.baseline));
            print!("{:8} {:7} {states:7}", family.name, side * side);
            for puzzle in &puzzles {
                let level = puzzle.level(&text)?;
                match timed(|| level.count(&Options::new().threads(1).timeout(TIMEOUT))) {
                    (Ok(found), time) if found == states => print!(" {:12.1}", time / states as f64),
                    (Ok(found), _) => return Err(format!("carom counts {found} states").into()),
                    (Err(_), _) => print!(" {:>12}", "limit"),
                }
            }
            println!(" {:16.1}", special / states as f64);
        }
    }
    Ok(())
}

/// A result, and the microseconds that the quickest of three runs took.
fn timed<T>(work: impl Fn() -> T) -> (T, f64) {
    let run = || {
        let began = Instant::now();
        (work(), began.elapsed().as_secs_f64() * 1e6)
    };
    (0..2).fold(run(), |(result, least), _| (result, least.min(run().1)))
}
