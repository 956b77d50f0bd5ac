//! Every form of `input`: what is written is what the rules see, and is written back the same.

use carom::Puzzle;
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use serde_json::json;

use crate::run::{answer, with_rules};

/// The stuff of a level, which each form writes in its own way.
struct Data {
    /// Floors of digits. All but the first are for forms that have several.
    floors: Vec<Vec<Vec<i64>>>,
    square: Vec<Vec<i64>>,
    k: i64,
    a: Vec<i64>,
    b: Vec<i64>,
    words: Vec<String>,
}

fn joined<T: ToString>(items: impl IntoIterator<Item = T>, between: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(between)
}

fn lines(rows: &[Vec<i64>], between: &str) -> String {
    rows.iter().map(|row| joined(row, between) + "\n").collect()
}

/// It changes with any value and with their order.
fn checksum(values: impl IntoIterator<Item = i64>) -> i64 {
    values.into_iter().zip(1..).map(|(value, place)| value * place).sum()
}

fn letters(word: &str) -> i64 {
    checksum(word.bytes().map(i64::from))
}

impl Data {
    fn new(rng: &mut ChaCha8Rng) -> Self {
        let [floors, rows, cols, side] = [(); 4].map(|()| rng.random_range(1..=4));
        let (length, k) = (rng.random_range(0..=4), rng.random_range(0..1000));
        let mut row = |length: usize, range: std::ops::Range<i64>| -> Vec<i64> {
            (0..length).map(|_| rng.random_range(range.clone())).collect()
        };
        let floors = (0..floors).map(|_| (0..rows).map(|_| row(cols, 0..10)).collect()).collect();
        let square = (0..side).map(|_| row(side, 0..10)).collect();
        let word = |letters: Vec<i64>| letters.iter().map(|&at| char::from(b'a' + at as u8)).collect();
        let words = (1..=length + 1).map(|length| word(row(length.min(3), 0..2))).collect();
        Self { floors, square, k, a: row(length, -3..30), b: row(length, 0..3), words }
    }

    fn pairs(&self, spell: impl Fn(i64, i64) -> String) -> Vec<String> {
        self.a.iter().zip(&self.b).map(|(&a, &b)| spell(a, b)).collect()
    }
}

const BOARD: &str = "sum(c in cell: c.value * (c.index + 1))";
const PAIRS: &str = "sum(i in 0..count(a) - 1: (7 * a[i] + b[i]) * (i + 1))";
const WORDS: &str = "sum(i in 0..count(w) - 1: spelled(w[i]) * (i + 1))";

/// An input, what its rules add up, and for some data the text and that total.
fn forms(data: &Data) -> Vec<(&'static str, String, String, i64)> {
    let Data { floors, square, k, a, b, words } = data;
    let (grid, n) = (&floors[0], a.len());
    let (rows, cols) = (grid.len(), grid[0].len());
    let (board, all, squared) =
        (checksum(grid.concat()), checksum(floors.concat().concat()), checksum(square.concat()));
    let pairs = checksum(a.iter().zip(b).map(|(a, b)| 7 * a + b));
    let spelled = checksum(words.iter().map(|word| letters(word)));
    let strings: Vec<_> = grid.iter().map(|row| joined(row, "")).collect();
    let or_empty =
        |records: Vec<String>, between| if n == 0 { "[]\n".into() } else { records.join(between) + "\n" };
    let each_line =
        |records: Vec<String>| records.iter().map(|record| format!("{record}\n")).collect::<String>();
    let (spaced, tuples) = (data.pairs(|a, b| format!("{a} {b}")), Vec::from_iter(a.iter().zip(b)));
    let stacked: String = floors.iter().map(|floor| lines(floor, "") + "\n").collect();
    let way = ["north", "south"][*k as usize % 2];
    vec![
        ("as json { numbers; k }", format!("{BOARD} + k"), format!("{}\n{k}\n", json!(grid)), board + k),
        ("as json { k; grid }", format!("{BOARD} + k"), format!("{k}\n{}\n", json!(strings)), board + k),
        (
            "as json { f rows cols; numbers f by rows by cols }",
            BOARD.into(),
            format!("{}\n{rows}\n{cols}\n{}\n", floors.len(), json!(floors)),
            all,
        ),
        (
            "as json { list of a b; k: 3 digits }",
            format!("{PAIRS} + k"),
            format!("{}\n\"{k:03}\"\n", json!(tuples)),
            pairs + k,
        ),
        ("as json { list of w: word }", WORDS.into(), format!("{}\n", json!(words)), spelled),
        (
            "{ f rows cols; grid f by rows by cols }",
            BOARD.into(),
            format!("{} {rows} {cols}\n{stacked}", floors.len()),
            all,
        ),
        ("{ grid square }", BOARD.into(), lines(square, ""), squared),
        (
            "{ numbers square; k }",
            format!("{BOARD} + k"),
            format!("{}{k}\n", lines(square, " ")),
            squared + k,
        ),
        ("{ folded square }", BOARD.into(), joined(square.concat(), "") + "\n", squared),
        (
            "{ \"size: {rows} x {cols}.\"; grid rows by cols }",
            BOARD.into(),
            format!("size: {rows} x {cols}.\n{}", lines(grid, "")),
            board,
        ),
        (
            "{ \"go {way: compass}, {k}\" }",
            "2 * k + (if way == south then 1 else 0)".into(),
            format!("go {way}, {k}\n"),
            2 * k + k % 2,
        ),
        (
            "{ list of a b; k }",
            format!("{PAIRS} + k"),
            format!("{}{k}\n", or_empty(spaced.clone(), " ")),
            pairs + k,
        ),
        ("{ n; lines n of a b }", PAIRS.into(), format!("{n}\n{}", each_line(spaced.clone())), pairs),
        ("{ lines of a b }", PAIRS.into(), or_empty(spaced, "\n"), pairs),
        (
            "{ lines of \"{a}-{b}\" }",
            PAIRS.into(),
            or_empty(data.pairs(|a, b| format!("{a}-{b}")), "\n"),
            pairs,
        ),
        (
            "{ list of \"({a},{b})\" }",
            PAIRS.into(),
            or_empty(data.pairs(|a, b| format!("({a},{b})")), " "),
            pairs,
        ),
        (
            "{ n; list n of w: word }",
            WORDS.into(),
            format!("{}\n{}\n", words.len(), words.join(" ")),
            spelled,
        ),
        ("{ lines of w: word }", WORDS.into(), each_line(words.clone()), spelled),
        ("{ grid } or { k; grid }", BOARD.into(), lines(grid, ""), board),
    ]
}

fn rules(input: &str, total: &str) -> String {
    let tile = if total.contains("cell") { "tile digit 0..9 as value" } else { "" };
    let words = if total == WORDS {
        "define spelled(x) = sum(j in 0..length(x) - 1: letter(x, j) * (j + 1))"
    } else {
        ""
    };
    format!(
        "input {input}\n{tile}\n{words}\nenum compass {{ north, south }}\nmove rest {{ wait }}\nwin when true\nanswer {total}\n"
    )
}

#[test]
fn every_form_is_read_whole_and_written_back() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let puzzles: Vec<_> = forms(&Data::new(&mut rng))
        .iter()
        .map(|(input, total, ..)| Puzzle::parse(&rules(input, total)).unwrap())
        .collect();
    for _ in 0..40 {
        for (puzzle, (input, _, text, total)) in puzzles.iter().zip(forms(&Data::new(&mut rng))) {
            let saved = format!("\u{feff}; a comment\n{text}\n{text}").replace('\n', " \r\n");
            let levels: Vec<_> = puzzle
                .levels(saved)
                .map(|level| level.unwrap_or_else(|error| panic!("{input}\n{text}{error}")))
                .collect();
            assert_eq!(levels.len(), 2, "{input}\n{text}");
            for level in levels {
                assert_eq!((level.to_string(), answer(&level)), (text.clone(), Some(total)), "{input}");
            }
        }
    }
}

#[test]
fn generated_files_of_every_form_read_back_with_their_answers() {
    for (input, total, ..) in forms(&Data::new(&mut ChaCha8Rng::seed_from_u64(1))) {
        let rules = rules(input, &total)
            .replace("win when true", "var done: bool = false\nmove go { done = true }\nwin when done");
        let flags = "generate p.carom --count 4 --threads 1";
        let answers: Vec<_> = with_rules(&rules, &format!("{flags} --format json"), "")
            .json()
            .iter()
            .map(|level| level["answer"].as_i64())
            .collect();
        let file = with_rules(&rules, flags, "");
        let read: Vec<_> = Puzzle::parse(&rules)
            .unwrap()
            .levels(file.exits(0))
            .map(|level| answer(&level.unwrap()))
            .collect();
        assert_eq!((read.len(), read), (4, answers), "{input}\n{}", file.out);
    }
}

#[test]
fn damaged_text_of_every_form_never_panics() {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    let pieces = [
        "\n", "\n\n", "\r", " ", "[", "]", "\"", ",", "=", "k = ", "/", ";", "0", "-1", "99", "é", "\u{a0}",
        "> ", "\\",
    ];
    for (input, total, text, _) in forms(&Data::new(&mut rng)) {
        let puzzle = Puzzle::parse(&rules(input, &total)).unwrap();
        for _ in 0..150 {
            let mut parts: Vec<String> = text.repeat(2).chars().map(Into::into).collect();
            for _ in 0..rng.random_range(1..=4) {
                let at = rng.random_range(0..parts.len());
                parts[at] =
                    if rng.random() { String::new() } else { pieces.choose(&mut rng).unwrap().to_string() };
            }
            let shown = puzzle
                .levels(parts.concat())
                .map(|level| level.map_or_else(|error| error.to_string(), |level| level.to_string()));
            assert!(!shown.collect::<String>().is_empty(), "{input}\n{}", parts.concat());
        }
    }
}

#[test]
fn text_that_does_not_fit_is_refused_with_its_cause() {
    let cases = [
        ("{ numbers 2 by 3 }", "[[1,2],[3,4],[5,6]]", "row-count"),
        ("{ numbers }", "[[1,2],[3]]", "row-length"),
        ("{ numbers }", "[[1,2],[3,4],", "bad-json"),
        ("{ numbers }", "[\n [1, 2],\n [3, 4],\n]", "bad-json"),
        ("{ numbers }", "[[1 2\n 3 4]\n [5 6\n 7 8]]", "bad-json"),
        ("{ numbers } or { n; numbers n by n }", "[[0, null]]", "unknown-glyph"),
        ("{ numbers }", "[[1.5]]", "unknown-glyph"),
        ("{ numbers }", "[[[1]]]", "unknown-glyph"),
        ("{ grid }", "['12', '34']", "bad-json"),
        ("{ numbers; k }", "[[1]]\n[[2]]\n3", "missing-number"),
        ("{ numbers; k n }", "grid = [[1]], n = 2, k = 3", "missing-number"),
        ("{ folded square }", "12345", "cell-count"),
        ("{ grid; k: 2 digits }", "1\n\n123", "missing-number"),
        ("{ grid; way: compass }", "1\n\neast", "missing-number"),
        ("{ \"k: {k}\"; grid }", "k: 1 2\n1", "wrong-wording"),
        ("{ grid; lines of a b }", "1\n\n1 2\n3\n4 5", "list-length"),
        ("{ n; list n of a; grid }", "2\n[1]\n1", "list-length"),
        ("{ f; grid f by 1 by 1 }", "2\n[[\"1\"]]", "row-count"),
    ];
    for (input, text, code) in cases {
        let first = Puzzle::parse(&rules(input, BOARD)).unwrap().levels(text).next().unwrap();
        assert_eq!(first.err().map(|error| error.diagnostics()[0].code()), Some(code), "{input}\n{text}");
    }
}

#[test]
fn a_stated_count_of_levels_must_hold() {
    let rules = rules("{ once cases as count; grid 1 by 1 }", BOARD);
    let solve = |text| with_rules(&rules, "solve p.carom - --format answer", text);
    assert_eq!(solve("2\n4\n5\n").exits(0), "4\n5\n");
    assert_eq!(solve("3\n4\n5\n").says("promises 3 levels, but holds 2").exits(2), "4\n5\n?\n");
    assert_eq!(solve("1\n4\n5\n").says("but goes on").exits(2), "4\n?\n");
}

#[test]
fn layers_put_several_things_on_one_cell() {
    let puzzle = Puzzle::parse(
        "input { grid; grid as layer of box; grid as layer }
        tile floor '.'; tile ice '~'; movers box 'B'; ghost movers bee 'e'; move rest { wait }; win when true
        answer 10 * count(b in box where b at ice) + count(box[bee])",
    )
    .unwrap();
    let text = "~~.\n\nB.B\n\neee\n";
    let level = puzzle.level(text).unwrap();
    assert_eq!((level.to_string().as_str(), answer(&level)), (text, Some(12)));
    for bad in ["~~.\n\nB..\n\nB..", "~~.\n\n...B\n\n..."] {
        assert_eq!(puzzle.level(bad).unwrap_err().diagnostics()[0].code(), "bad-place");
    }
}

#[test]
fn values_are_not_taken_for_notes_or_rows() {
    let cases = [
        ("{ lines of w: word a }", "sum(a)", "사과 3\n배 4\n", 7),
        ("{ lines of \"-> {a}\" }", "sum(a)", "-> 3\n-> 4\n", 7),
        ("{ grid; list of a }", "sum(a) + count(cell)", "11\n11\n1 2\n", 7),
    ];
    for (input, total, text, expected) in cases {
        assert_eq!(
            answer(&Puzzle::parse(&rules(input, total)).unwrap().level(text).unwrap()),
            Some(expected),
            "{input}"
        );
    }
}

#[test]
fn the_new_words_of_the_input_are_still_names() {
    let input = "{ lines list; word square; may read; numbers lines by list }";
    let level = Puzzle::parse(&rules(input, &format!("{BOARD} + word + square + may + read")))
        .unwrap()
        .level("1 1 1 2 3 4 5")
        .unwrap();
    assert_eq!(answer(&level), Some(15));
}

#[test]
fn lists_and_floors_mean_the_same_in_every_executor() {
    for file in ["lists", "floors"] {
        for executor in ["vector", "scalar", "simulator"] {
            let ran = crate::run::carom(
                &format!("test tests/language/{file}.carom --verify --executor {executor}"),
                "",
            );
            assert_eq!((ran.code, ran.err.as_str()), (0, ""), "{}", ran.out);
        }
    }
}
