//! Level files as people save and paste them read as clean ones do.

use carom::Puzzle;
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

const CLEAN: [(&str, &str); 9] = [
    ("marbles", "4 6\n######\n#R.#B#\n##O..#\n######\n"),
    ("mirrors", "3\n#.!\n**.\n**#\n"),
    ("breaker", "2 3 2\n011\n110\n"),
    ("crucible", "11111\n99991\n"),
    ("klotski", "BCDE\nFGHI\nAAJK\nAA.L\nMN..\n"),
    ("eight", "1 2 3\n4 0 6\n7 5 8\n"),
    ("rush-hour", "..........B.AA..B...................\n"),
    ("sokoban", "  ####\n###  #\n#+$  #\n#   ##\n#####\n"),
    ("ricochet", "+-+-+-+\n|R r .|\n+ + + +\n|. .|.|\n+ +-+ +\n|. . B|\n+-+-+-+\n"),
];

/// Each level as it is written back, or the code of what is wrong with it.
fn read(puzzle: &Puzzle, text: impl AsRef<[u8]>) -> Vec<String> {
    let word = |error: carom::Error| error.diagnostics()[0].code().into();
    puzzle.levels(text).map(|level| level.map_or_else(word, |level| level.to_string())).collect()
}

fn each_line(text: &str, change: impl Fn(&str) -> String) -> String {
    text.lines().map(|line| change(line) + "\n").collect()
}

fn saved_forms(clean: &str) -> Vec<(&'static str, Vec<u8>)> {
    let windows = clean.replace('\n', "\r\n");
    let utf16 =
        |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{windows}").encode_utf16().flat_map(bytes).collect();
    let texts = [
        ("CRLF", windows.clone()),
        ("CR", clean.replace('\n', "\r")),
        ("CRLF twice over", clean.replace('\n', "\r\r\n")),
        ("byte-order mark", format!("\u{feff}{clean}")),
        ("trailing spaces", each_line(clean, |line| format!("{line} \t "))),
        ("non-breaking spaces", each_line(clean, |line| format!("{line} ").replace(' ', "\u{a0}"))),
        ("no final newline", clean.trim_end().into()),
        ("blank lines around", format!("\n \n{clean}\n\n")),
        ("indented", each_line(clean, |line| format!("    {line}"))),
        ("indented by a tab", each_line(clean, |line| format!("\t{line}"))),
        ("title", format!("Level one\n{clean}")),
        ("one-word title", format!("Warm-up!\n\n{clean}")),
        ("Korean title", format!("예제 입력 1\n{clean}")),
        ("comments", format!("; made on Monday\n// by me\n{clean}; the end\n")),
        ("fields after", format!("{clean}Title: First\nAuthor: Somebody\n")),
        ("in a code fence", format!("```text\n{clean}```\n")),
        ("Ctrl-Z", format!("{windows}\u{1a}")),
    ];
    let mut forms: Vec<_> = texts.into_iter().map(|(name, text)| (name, text.into_bytes())).collect();
    forms.extend([("UTF-16", utf16(u16::to_le_bytes)), ("UTF-16, big end first", utf16(u16::to_be_bytes))]);
    forms.push(("Latin-1 title", [b"; Premi\xe8re \xe9preuve\n", clean.as_bytes()].concat()));
    forms
}

#[test]
fn saved_forms_read_as_the_clean_file() {
    for (name, clean) in CLEAN {
        let puzzle = Puzzle::shipped(name).unwrap();
        assert_eq!(read(&puzzle, clean), [clean]);
        assert_eq!(read(&puzzle, format!("{clean}\n{clean}")), [clean; 2]);
        for (form, bytes) in saved_forms(clean) {
            assert_eq!(read(&puzzle, bytes), [clean], "{name}: {form}");
        }
    }
}

#[test]
fn other_layouts_read_as_the_clean_file() {
    let cases = [
        ("marbles", "4 6\n\n######\n#R.#B#\n##O..#\n######"),
        ("marbles", "4\n6 // rows, columns\n# # # # # #\n# R . # B #\n# # O . . #\n# # # # # #"),
        ("marbles", "4, 6\n\n######\n\n#R.#B#\n\n##O..#\n\n######\n\n"),
        ("breaker", "2 3 2\n0 1 1\n1 1 0"),
        ("crucible", "1 1 1 1 1\n9 9 9 9 1"),
        ("crucible", "11111\n    99991"),
        ("eight", "1 2 3 4 0 6 7 5 8"),
        ("eight", "[[1, 2, 3],\n [4, 0, 6],\n [7, 5, 8]]"),
        ("rush-hour", "......\n....B.\nAA..B.\n......\n......\n......"),
        ("sokoban", "2 4#|3#2 #|#+$2 #|#3 2#|5#"),
        ("sokoban", "  2 4#\n  3#2 #\n  #+$2 #|#3 2#|5#|"),
    ];
    for (name, text) in cases {
        let clean = CLEAN.iter().find(|(each, _)| *each == name).unwrap().1;
        assert_eq!(read(&Puzzle::shipped(name).unwrap(), text), [clean], "{text}");
    }
}

#[test]
fn levels_of_stated_size_need_no_blank_line_between_them() {
    for (name, clean) in CLEAN.iter().filter(|(name, _)| !["crucible", "sokoban", "ricochet"].contains(name))
    {
        assert_eq!(read(&Puzzle::shipped(name).unwrap(), clean.repeat(3)), [*clean; 3]);
    }
}

#[test]
fn a_bad_level_does_not_hide_the_next() {
    let cases = [
        ("marbles", "4 6\n######\n#R.#B#\n", "row-count"),
        ("marbles", "4 x\n######\n#R.#B#\n", "missing-number"),
        ("marbles", "3 5\n#####\n#RB#\n#####\n", "row-length"),
        ("breaker", "3 3 1\n011\n110\n", "row-count"),
        ("klotski", "BCDE\nFGHI\n\n", "row-count"),
        ("eight", "1 2 3\n4 0 6\n7 5\n\n", "cell-count"),
        ("rush-hour", "..........B.AA..B..\n", "cell-count"),
        ("rush-hour", "..........b.aa..bccd................\n", "unknown-glyph"),
        ("sokoban", "#####\n#@x.#\n#####\n\n", "unknown-glyph"),
    ];
    for (name, bad, code) in cases {
        let clean = CLEAN.iter().find(|(each, _)| *each == name).unwrap().1;
        assert_eq!(read(&Puzzle::shipped(name).unwrap(), format!("{bad}{clean}")), [code, clean], "{bad}");
    }
}

#[test]
fn titles_stand_above_or_below() {
    let titles = |text: &str| {
        let levels = Puzzle::shipped("sokoban").unwrap().levels(text.replace('B', "####\n#@*#\n####"));
        levels.map(|level| level.unwrap().title().unwrap_or("-").to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(titles("; A set\n; of two\n; levels\n\n; 1\n\nB\n\n; 2\n'Two'\n\nB"), ["1", "2 Two"]);
    assert_eq!(titles("Title: The set\n\nB\nID: 7\nTitle: One\n\nB\nTitle: Two\n\nB"), ["One", "Two", "-"]);
    assert_eq!(titles("Title: One\nB\nTitle: Two\nB"), ["One", "Two"]);
    assert_eq!(titles("B\nTitle: One\nB\nTitle: Two"), ["One", "Two"]);
}

fn maze(input: &str, floor: &str) -> Puzzle {
    let rules = "tile wall '#'\ntile exit 'E'\nmover man '@'\nmove go(d: direction) { step man toward d }\n\
        stop at wall\nwin when man at exit\nminimize moves";
    Puzzle::parse(&format!("input {{ {input} }}\ntile floor '{floor}'\n{rules}")).unwrap()
}

#[test]
fn numbers_and_lists_may_surround_a_board() {
    assert_eq!(
        read(&maze("once t; grid; k", "."), "2\n@.E\n5\n@E\n..\n6"),
        ["2\n@.E\n\n5\n", "2\n@E\n..\n\n6\n"]
    );
    assert_eq!(
        read(&maze("best; folded 2 by 2; size", "."), "2 @..E 4\n1 @E.. 4"),
        ["2\n@..E\n4\n", "1\n@E..\n4\n"]
    );
    assert_eq!(
        read(&maze("n; grid n by n; until \"0\"; ignore \"%\"", "."), "% a\n2\n@.\n.E\n0\njunk"),
        ["2\n@.\n.E\n"]
    );
    let listed =
        maze("rows cols k; blank rows by cols; places k of wall from 1 cols first; places 1 of man", ".");
    let level = listed.level("2 3 2\n3 1\n1 2\n1 1").unwrap();
    assert_eq!(level.starts().unwrap()[0].to_string(), "..#\n#@.\n");
    assert_eq!(level.to_string(), "2 3 2\n3 1\n1 2\n1 1\n");
}

#[test]
fn where_a_space_is_a_cell_trailing_ones_may_be_lost() {
    for (input, text) in [
        ("grid", "@#E\n  ."),
        ("rows cols; grid rows by cols", "2 3\n@#E\n   \n"),
        ("grid 3 by 3", "@#E\n\n#"),
    ] {
        let level = maze(input, " ' '.").level(text).unwrap();
        assert_eq!(crate::run::answer(&level), Some(4), "{text:?}");
    }
}

#[test]
fn damaged_text_never_panics_or_hangs() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let pieces = [
        "\n",
        "\n\n",
        "\r",
        " ",
        "\t",
        "|",
        "0",
        "3",
        "99",
        "-1",
        "#",
        "é",
        "벽",
        "\u{feff}",
        "\u{a0}",
        ";",
        "Title: x\n",
        ",",
        "+",
    ];
    let shipped = CLEAN.map(|(name, clean)| (Puzzle::shipped(name).unwrap(), clean.to_owned()));
    let invented = ["knight", "toll", "honeycomb", "flip", "merge"].map(|name| {
        let puzzle = Puzzle::open(format!("tests/invented/{name}.carom")).unwrap();
        let text = puzzle.own_levels().last().unwrap().unwrap().to_string();
        (puzzle, text)
    });
    let spaced = ["grid 2 by 3 run length", "folded 2 by 3", "lattice", "k; numbers; m"]
        .map(|input| (maze(input, " "), "@ E\n # \n".to_owned()));
    for (puzzle, clean) in shipped.into_iter().chain(invented).chain(spaced) {
        for _ in 0..100 {
            let mut parts: Vec<String> =
                clean.repeat(rng.random_range(1..=2)).chars().map(Into::into).collect();
            for _ in 0..rng.random_range(1..=4) {
                let at = rng.random_range(0..parts.len());
                match rng.random_range(0..3) {
                    0 => parts[at].clear(),
                    1 => parts[at] = pieces.choose(&mut rng).unwrap().to_string(),
                    _ => parts[at] += pieces.choose(&mut rng).unwrap(),
                }
            }
            let text = parts.concat();
            let shown = puzzle
                .levels(&text)
                .map(|level| level.map_or_else(|error| error.to_string(), |level| level.to_string()));
            assert!(shown.collect::<String>().len() > 1, "{text:?}");
        }
    }
}
