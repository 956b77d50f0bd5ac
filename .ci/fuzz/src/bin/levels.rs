//! Any bytes are read as levels or refused, in every input format. The first byte picks the rules.

#![no_main]

use std::sync::{Arc, LazyLock};

use carom_fuzz::diagnostic::Source;
use carom_fuzz::level::Drafts;
use carom_fuzz::rules::Rules;
use carom_fuzz::{RULE_FILES, checked, play, sow};

const BOARDS: [&str; 4] = ["", "board 6 ways", "tile gap ' '", "board 6 ways wrapped; tile gap ' '"];

/// Each with a level.
const INPUTS: [(&str, &str); 22] = [
    ("{ grid run length }", "@2.|3(#)"),
    ("{ grid rows by cols with '#' run length; once rows cols }", "2 3\n#@.|3#"),
    ("{ once n; rows cols; grid rows by cols; until \"0 0\"; ignore \"%\" }", "1\n1 2\n@.\n0 0"),
    ("{ n; folded n by n }", "2\n@..#"),
    ("{ numbers }", "@ 1\n2 3"),
    ("{ n; numbers n by n - 1; k }", "2 @ 1 5"),
    ("{ lattice }", "+-+-+\n|@ .|\n+-+-+"),
    ("{ rows cols; lattice rows by cols }", "1 2\n+-+-+\n|@ .|\n+-+-+"),
    ("{ n; grid; picture wanted n by n; picture other }", "1\n@.\n\n#\n.#"),
    ("{ rows cols n; blank rows by cols; places n of pawn from 1 cols first }", "2 2 1\n1 2"),
    ("as json { grid; k }", "grid = [\"@.\", \"#.\"], k = 2"),
    ("as json { numbers; list of a b: word; c: 3 digits }", "[[1, \"@\"]]\n[[1, \"x\"]]\n\"007\""),
    ("as sok, slc { grid }", "Title: a\n2(#.)#\n#p.|-@-"),
    ("as sok, slc { grid }", "<?xml version=\"1.0\"?><a><Level Id=\"1\"><L>#@&#35;</L></Level></a>"),
    ("{ \"size: {n}, {w: word}\"; blank n by n; lines of \"{x}-{y}\" }", "size: 2, ab\n1-2\n3-4"),
    ("{ once t as count; n; list n of a; lines n of b c; grid square }", "1\n1 5\n6 7\n@.\n.#"),
    ("{ grid; list of \"({x},{y})\" }", "@.\n\n(1,2) (3,4)"),
    ("{ grid; numbers as layer of pawn; grid as layer }", "#.\n\n@ 1\n\n.L"),
    ("{ numbers } or { folded square } or { n; numbers square } or { once t as count; grid }", "@ 1/2 3"),
    ("{ grid; may read 'x' as log, each '7' as log; may read ' ' as wall }", "x77"),
    ("{ f r c; grid f by r by c }", "2 1 2\n@.\n\n.#"),
    ("as json { f; numbers f by 1 by 2 }", "2 [[[1, \"@\"]], [[2, 3]]]"),
];

static PUZZLES: LazyLock<Vec<Arc<Rules>>> = LazyLock::new(|| {
    let made_up = BOARDS.iter().flat_map(|board| {
        // Floors are flat boards of squares.
        let fits = |(input, _): &(&str, &str)| !board.contains('6') || !input.contains(" f by ");
        INPUTS.into_iter().filter(fits).map(move |(input, level)| {
            let rules =
                "tile floor '.'; tile wall '#'; tile digit 1..3; movers pawn '@'; movers log 'L' size 1..3
                move go(d: direction) { step pawn toward d }; win when pawn at wall";
            Source::new(
                "made up",
                format!("{rules}\n{board}\ninput {input}\nlevel \"\" \"\"\"\n{level}\n\"\"\""),
            )
        })
    });
    let made_up = made_up.map(|source| checked(&source).expect("these rules are valid"));
    made_up.chain(RULE_FILES.iter().filter_map(checked)).collect()
});

fn seeds() -> impl Iterator<Item = Vec<u8>> {
    PUZZLES.iter().zip(0..).flat_map(|(rules, number)| {
        rules.notes.levels.iter().take(2).map(move |level| [&[number], level.text.text().as_bytes()].concat())
    })
}

libfuzzer_sys::fuzz_target!(init: sow("levels", seeds()), |bytes: &[u8]| {
    if let [number, text @ ..] = bytes {
        let text = Source::decode("levels", text.into());
        let drafts: Vec<_> = Drafts::new(&PUZZLES[usize::from(*number) % PUZZLES.len()], &text).collect();
        drafts.into_iter().take(4).for_each(play);
    }
});
