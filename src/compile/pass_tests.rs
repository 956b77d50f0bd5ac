//! Each pass applies however its rules are written, and agrees with the simulator when it does.

use super::tests::compare;
use super::{Machine, Pass, Purpose, Settings, Tier};
use crate::testing::{levels_of, vector_of};

struct Case {
    passes: &'static [Pass],
    /// Declarations, one a line. The first is the floor.
    rules: &'static str,
    /// Short forms and their long forms.
    long_forms: &'static [(&'static str, &'static str)],
    level: &'static str,
}

const STOP: (&str, &str) = ("stop at wall", "when m: hero meets wall { stop }");

const CASES: &[Case] = &[
    Case {
        passes: &[
            Pass::Reach,
            Pass::Tables,
            Pass::Bitboard,
            Pass::Columns,
            Pass::NarrowLanes,
            Pass::BundledTables,
        ],
        rules: "tile floor '.'
            tile wall '#'
            mover hero '@'
            movers piece 'o'
            move go(d: direction) { step hero toward d }
            stop at wall
            hero pushes piece
            win when some piece at last(cell)",
        long_forms: &[
            ("stop at wall", "when m: hero | piece meets wall { stop }"),
            ("hero pushes piece", "when a: hero meets b: piece { push b }"),
        ],
        level: "@....\n.oo#.\n.o...\n.....",
    },
    Case {
        passes: &[Pass::SortedMovers, Pass::TabledSlides],
        rules: "tile floor '.'
            tile wall '#'
            tile hole 'O'
            movers hero '@'
            move go(h: hero, d: direction) { slide h toward d }
            stop at wall
            sink at hole
            win when count(hero) == 0",
        long_forms: &[
            STOP,
            ("sink at hole", "when m: hero meets hole { pass }\nwhen m: hero enters hole { remove m }"),
        ],
        level: "@..#.\n...O.\n#@...\n...#@",
    },
    Case {
        passes: &[Pass::Occupancy, Pass::SharedRepeats],
        rules: "tile floor '.'
            tile wall '#'
            movers hero 'A'..'D' size 2..3
            move go(h: hero, d: direction, n: 1..3) { repeat n { step h toward d else fail } }
            stop at wall
            win when all hero at border",
        long_forms: &[STOP],
        level: "AA...\n.BBB.\nC..#.\nC.DD.",
    },
    Case {
        passes: &[Pass::Waves],
        rules: "tile floor '.'
            tile wall '#'
            movers hero 'A'..'C' size 1..2
            move go(h: hero) { repeat any { choose d in direction; step h toward d else fail } }
            stop at wall
            win when all hero at border",
        long_forms: &[STOP],
        level: "AA...\n..B..\nC..#.\nC....",
    },
    Case {
        passes: &[Pass::Gap],
        rules: "tile floor '.'
            tile wall '#'
            movers hero '1'..'7' as number
            move go(h: hero, d: direction) { step h toward d }
            stop at wall
            win when all hero.index == hero.number",
        long_forms: &[STOP],
        level: "753\n1.2\n46#",
    },
    Case {
        passes: &[Pass::Clock],
        rules: "tile floor '.'
            tile wall '#'
            mover hero '@'
            ghost movers piece '>'
            move go(d: direction) { step hero toward d }
            stop at wall
            after move { for p in piece { put p at cell(p.row, (p.col + 1) mod cols) } }
            lose when hero touches piece
            win when hero at last(cell)",
        long_forms: &[STOP],
        level: "@..#.\n.>..>\n..>..\n#....",
    },
];

fn variants(case: &Case) -> [String; 5] {
    let lines: Vec<_> = case.rules.lines().map(str::trim).collect();
    let plain = lines.join("\n");
    let names =
        [("hero", "ship"), ("piece", "aardvark"), ("wall", "reef"), ("floor", "sea"), ("go(", "sail(")];
    let renamed = names.iter().fold(plain.clone(), |text, (old, new)| text.replace(old, new));
    let reordered = lines[..1].iter().chain(lines[1..].iter().rev()).copied().collect::<Vec<_>>().join("\n");
    let written_out = case.long_forms.iter().fold(plain.clone(), |text, (short, long)| {
        assert!(text.contains(short));
        text.replace(short, long)
    });
    let with_a_tile = format!("{plain}\ntile carpet '~'");
    [plain, renamed, reordered, written_out, with_a_tile]
}

#[test]
fn each_pass_survives_rewriting_and_agrees_with_the_simulator() {
    for case in CASES {
        for rules in variants(case) {
            let text = format!("{rules}\nminimize moves\nlevel \"it\" \"\"\"\n{}\n\"\"\"\n", case.level);
            let level = &levels_of(&text).unwrap_or_else(|error| panic!("{error}"))[0];
            let machine = vector_of(level);
            assert!(
                case.passes.iter().all(|pass| machine.passes.has_applied(*pass)),
                "{:?}\n{text}",
                machine.passes.verdicts()
            );
            assert_eq!(compare(level, Purpose::Solve, 60, &text), Ok(60), "{text}");
            for &pass in case.passes {
                let settings = Settings {
                    disabled: [pass].into_iter().collect(),
                    preferred: Some(Tier::Vector),
                    ..Settings::default()
                };
                let without = Machine::compile(
                    &level.world,
                    &level.drawn,
                    Purpose::Solve,
                    settings,
                    &Default::default(),
                );
                assert!(!without.unwrap().passes.has_applied(pass), "{pass:?}");
            }
        }
    }
}
