//! What people get wrong, and what carom says about it.

use std::fs;
use std::path::Path;

use carom::{Diagnostic, Puzzle};
use miette::Diagnostic as _;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::run::{Folder, root};

/// Each file of `tests/mistakes` holds cases, and has a snapshot that shows each above its messages.
///
/// A case starts with `=== title`. Its text is `rules.carom`, up to any `--- name` that starts
/// another file. A first line `$ carom ...` replaces the command `carom check rules.carom`.
#[test]
fn each_mistake_gets_its_message() {
    let room = fs::read_to_string(root().join("tests/language/base/room.carom")).unwrap();
    for topic in ["syntax", "meaning", "warnings", "levels"] {
        let cases = fs::read_to_string(root().join(format!("tests/mistakes/{topic}.txt"))).unwrap();
        let mut shown = String::new();
        for case in format!("\n{cases}").split("\n=== ").skip(1) {
            let (title, text) = case.split_once('\n').unwrap_or((case, ""));
            let (command, files) = match text.strip_prefix("$ carom ") {
                Some(rest) => rest.split_once('\n').unwrap_or((rest, "")),
                None => ("check rules.carom", text),
            };
            let folder = Folder::new();
            folder.write("room.carom", &room);
            for file in format!("rules.carom\n{files}").split("\n--- ") {
                let (name, contents) = file.split_once('\n').unwrap_or((file, ""));
                folder.write(name, format!("{}\n", contents.trim_end()));
            }
            let said = folder.carom(&command.split(' ').collect::<Vec<_>>()).err;
            assert!(!codes(&said).is_empty(), "nothing is said about {title}");
            shown += &format!("=== {title}\n{}\n\n{}\n\n", text.trim_end(), said.trim_end());
        }
        insta::with_settings!({ snapshot_path => "mistakes", prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(topic, shown);
        });
    }
}

fn codes(said: &str) -> Vec<&str> {
    let code = |line| str::strip_prefix(line, "error[").or(line.strip_prefix("warning["))?.strip_suffix(']');
    said.lines().filter_map(code).collect()
}

fn manual() -> String {
    fs::read_to_string(root().join("docs/diagnostics.md")).unwrap()
}

/// The rules for an example that is a file of levels.
const COUNTED: &str = "tile floor '.'; tile goal 'G'; mover player '@'; input { once cases; grid }
    move walk(d: direction) { step player toward d }; win when player at goal";

#[test]
fn each_wrong_example_gives_its_code_and_each_mended_one_none() {
    for entry in manual().split("\n### ").skip(1) {
        let code = entry.lines().next().unwrap();
        let examples: Vec<_> = entry.split("```").skip(1).step_by(2).collect();
        // No file is known to cause an internal fault.
        assert_eq!(
            examples.len(),
            if code.starts_with("internal-") || entry.contains("is no longer given") { 0 } else { 2 },
            "{code} needs a wrong and a mended example"
        );
        for (example, expected) in examples.into_iter().zip([vec![code], vec![]]) {
            let folder = Folder::new();
            folder.write("level.txt", "#@ $.#\n");
            folder.write("lettered.txt", "###\n #\n #\n\n#@ $.#\n");
            folder.write("gap-last.txt", "1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 0\n");
            let run = match example.split_once('\n').unwrap() {
                ("sh", command) => folder.carom(&command.split_whitespace().skip(1).collect::<Vec<_>>()),
                ("text", levels) => {
                    folder.write("rules.carom", COUNTED);
                    folder.carom_with_input(&["solve", "rules.carom", "-"], levels)
                }
                (_, rules) => {
                    folder.write("rules.carom", rules);
                    folder.carom(&["test", "rules.carom"])
                }
            };
            assert_eq!(codes(&run.err), expected, "{example}\n{}", run.err);
            assert!(!expected.is_empty() || run.code == 0, "{example}\n{}", run.out);
        }
    }
}

/// A code is the first argument of whatever makes a diagnostic.
fn codes_in(folder: &Path, found: &mut Vec<String>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            codes_in(&path, found);
            continue;
        }
        let text = fs::read_to_string(&path).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests").next().unwrap();
        for maker in ["error(", "warning(", "gap(", "correction("] {
            let literals = code
                .split(maker)
                .skip(1)
                .filter_map(|call| call.trim_start().strip_prefix('"')?.split_once("\","));
            let is_code = |word: &&str| {
                word.len() > 2 && word.chars().all(|each| each.is_ascii_lowercase() || each == '-')
            };
            found.extend(literals.map(|(word, _)| word).filter(is_code).map(String::from));
        }
    }
}

#[test]
fn every_code_is_explained() {
    let mut made = Vec::new();
    codes_in(&root().join("src"), &mut made);
    // A code that was once given is still explained.
    made.push("needs-count".into());
    made.sort();
    made.dedup();
    let listing = Folder::new().carom(&["explain"]).out;
    let mut explained: Vec<_> = listing.lines().filter_map(|line| line.split(' ').next()).collect();
    explained.sort_unstable();
    assert!(explained.len() > 60);
    assert_eq!(made, explained, "the codes in src, and those in docs/diagnostics.md");
}

#[test]
fn explain_prints_both_examples() {
    let run = Folder::new().carom(&["explain", "error[unknown-name]"]);
    assert!(
        run.out.contains("Wrong:\n\n    import \"sokoban\"\n    lose when player at gaol\n\nMended:"),
        "{}",
        run.out
    );
    let run = Folder::new().carom(&["explain", "unknwon-name"]);
    assert_eq!(run.code, 2);
    assert!(run.err.contains("Did you mean `unknown-name`?"), "{}", run.err);
}

#[test]
fn nothing_stops_is_not_said_of_a_wall_that_blocks() {
    for allowed in ["'.' | exit", "exit"] {
        let rules = format!(
            "tile floor '.' ','; tile wall '#'; tile exit 'E'; mover player '@'; win when player at exit
            move walk(d: direction) where player + d at {allowed} {{ step player toward d }}"
        );
        let run = crate::run::with_rules(&rules, "solve p.carom - --format answer", "@#E");
        assert!(run.exits(0) == "-1\n" && !run.err.contains("nothing-stops"), "{}", run.err);
    }
}

#[test]
fn no_shipped_puzzle_gives_a_warning() {
    for name in Puzzle::shipped_names() {
        let said: String =
            Puzzle::shipped(name).unwrap().warnings().iter().map(|each| each.render(false)).collect();
        assert_eq!(said, "");
    }
}

/// Where each word, number, quotation and mark is, leaving out comments and what levels hold.
fn tokens(text: &str) -> Vec<std::ops::Range<usize>> {
    let (mut found, mut at) = (Vec::new(), 0);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let through = |skip: usize, end: &str| skip + rest[skip..].find(end).unwrap() + end.len();
        let length = match first {
            '/' if rest.starts_with("//") => through(0, "\n"),
            '"' if rest.starts_with("\"\"\"") => through(3, "\"\"\""),
            '"' => through(1, "\""),
            '\'' => through(2, "'"),
            _ if first.is_alphanumeric() => {
                rest.find(|each: char| !each.is_alphanumeric() && each != '_').unwrap()
            }
            _ if ["..", "==", "!=", "<=", ">=", "+=", "-=", "|="]
                .iter()
                .any(|mark| rest.starts_with(mark)) =>
            {
                2
            }
            _ => first.len_utf8(),
        };
        if rest.starts_with("\"\"\"") {
            found.extend([at..at + 3, at + length - 3..at + length]);
        } else if !first.is_whitespace() && !rest.starts_with("//") {
            found.push(at..at + length);
        }
        at += length;
    }
    found
}

/// Deletes a token, swaps it with the next on its line, or misspells it.
fn damaged(text: &str, pair: &[std::ops::Range<usize>], random: &mut ChaCha8Rng) -> String {
    let (token, next) = (pair[0].clone(), pair[1].clone());
    let (word, between) = (&text[token.clone()], &text[token.end..next.start]);
    let (end, replacement) = match random.random_range(0..3) {
        0 if !between.contains('\n') => (next.end, [&text[next], between, word].concat()),
        1 => {
            let mut letters: Vec<_> = word.chars().collect();
            let at = random.random_range(0..letters.len());
            match random.random_range(0..3) {
                0 if letters.len() > 1 => drop(letters.remove(at)),
                1 if at > 0 => letters.swap(at - 1, at),
                _ => letters.insert(at, random.random_range('a'..='z')),
            }
            (token.end, letters.into_iter().collect())
        }
        _ => (token.end, String::new()),
    };
    [&text[..token.start], &replacement, &text[end..]].concat()
}

fn has_label_on(error: &Diagnostic, line: usize) -> bool {
    error.labels().into_iter().flatten().any(|label| {
        let place = error.source_code().unwrap().read_span(label.inner(), 0, 0).unwrap();
        place.name() == error.file() && place.line() + 1 == line
    })
}

#[test]
fn the_first_error_points_to_the_damage() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let (mut tried, mut refused, mut on_line, mut named) = (0, 0, 0, 0);
    for name in Puzzle::shipped_names() {
        let text = fs::read_to_string(root().join(format!("puzzles/{name}.carom"))).unwrap();
        let tokens = tokens(&text);
        let pairs: Vec<_> = tokens.windows(2).collect();
        for _ in 0..100 {
            let pair = pairs.choose(&mut random).unwrap();
            let (word, line) = (&text[pair[0].clone()], text[..pair[0].start].matches('\n').count() + 1);
            tried += 1;
            let Err(error) = Puzzle::parse(&damaged(&text, pair, &mut random)) else { continue };
            let first = &error.diagnostics()[0];
            let said = first.render(false);
            refused += 1;
            if first.line() == Some(line) {
                on_line += 1;
            } else if has_label_on(first, line) || first.message().contains(&format!("`{word}`")) {
                named += 1;
            } else {
                println!("{name}, line {line}, `{word}`:\n{said}");
            }
        }
    }
    println!("{tried} damaged, {refused} refused: {on_line} on the damaged line, {named} more name it");
    assert!(refused > tried / 2 && 100 * (on_line + named) >= 95 * refused);
}

#[test]
fn rule_files_past_a_limit_are_refused() {
    let doubling: String = (1..40).map(|n| format!("define d{n} = d{0} + d{0}\n", n - 1)).collect();
    let chain: String = (1..1000).map(|n| format!("let v{} = v{n}\n", n - 1)).collect();
    let cases = [
        ("too-deep", format!("answer {}1{}", "(".repeat(100_000), ")".repeat(100_000))),
        ("too-deep", format!("answer {}1", "-".repeat(100_000))),
        ("too-deep", format!("answer 1{}", " + 1".repeat(20_000))),
        ("too-deep", format!("lose when {}true", "not ".repeat(100_000))),
        ("too-deep", format!("answer player{}", ".cell".repeat(20_000))),
        ("too-deep", format!("after move {}", "{ may ".repeat(50_000))),
        (
            "too-deep",
            format!("after move {{ step player toward up{} }}", " else step player toward up".repeat(1000)),
        ),
        ("too-deep", format!("{chain}let v999 = 1")),
        ("too-large", format!("define d0 = moves\n{doubling}answer d39")),
        ("too-large", "stop at wall\n".repeat(2001)),
        ("too-large", "override minimize moves\n".repeat(201)),
        ("too-large", format!("after move {{\n{}}}", "let a = 1\n".repeat(1001))),
        ("wrong-symbol", "\u{1b}[32mminimize moves".into()),
        ("too-large", "tile many 0..9999999999".into()),
        ("too-large", "// a comment\n".repeat(100_000)),
        ("unclosed", format!("lose when {}a", "a in (".repeat(40))),
        ("unclosed", format!("answer {}1", "min(x in [".repeat(30))),
    ];
    for (code, text) in cases {
        let error = Puzzle::parse(&format!("import \"sokoban\"\n{text}\n")).err().unwrap();
        assert_eq!(error.diagnostics()[0].code(), code, "{}", &text[..22]);
        assert!(error.diagnostics().iter().all(|each| each.render(false).len() < 5000));
    }
}
