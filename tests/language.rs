//! The rule language: its manual's examples, and the rule files of `tests/language`, which test themselves.

use std::fs;
use std::path::PathBuf;

use crate::run::{Folder, root};

pub fn rule_files(folder: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(root().join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|each| each == "carom")).collect();
    files.sort();
    files
}

pub fn manual_examples() -> Vec<String> {
    let manual = ["docs/language.md", "docs/recipes.md"]
        .map(|page| fs::read_to_string(root().join(page)).unwrap())
        .concat();
    manual.split("```carom\n").skip(1).map(|rest| rest.split("```").next().unwrap().into()).collect()
}

#[track_caller]
fn assert_passes(folder: &Folder, file: &str) {
    let run = folder.carom(&["test", file]);
    assert!(run.code == 0 && run.err.is_empty(), "{file}\n{}{}", run.out, run.err);
}

#[test]
fn each_ruling_holds() {
    let files = rule_files("tests/language");
    assert!(files.len() > 25);
    // Some hold a trap to its meaning.
    let is_expected =
        |line: &str| ["may-stack", "sorted-list", "reads-removed"].iter().any(|code| line.contains(code));
    for path in files {
        let run = Folder::new().carom(&["test", path.to_str().unwrap()]);
        let mut warnings = run.err.lines().filter(|line| line.starts_with("warning"));
        assert!(run.code == 0 && warnings.all(is_expected), "{path:?}\n{}{}", run.out, run.err);
    }
}

/// These are so small that they draw warnings.
#[test]
fn each_corner_of_the_short_forms_holds_on_every_executor() {
    let files = rule_files("tests/language/warned");
    assert!(files.len() > 15);
    for executor in ["vector", "scalar", "simulator"] {
        let paths = files.iter().map(|path| path.to_str().unwrap());
        let run =
            Folder::new().carom(&Vec::from_iter(["test", "--executor", executor].into_iter().chain(paths)));
        assert!(run.code == 0 && !run.err.contains("internal-"), "{executor}\n{}{}", run.out, run.err);
    }
}

#[test]
fn each_example_in_the_manual_passes() {
    let (folder, examples) = (Folder::new(), manual_examples());
    folder.write("room.carom", &examples[0]);
    for (number, example) in examples.iter().enumerate() {
        let name = format!("example-{number}.carom");
        folder.write(&name, example);
        assert_passes(&folder, &name);
    }
}

#[test]
fn a_rule_file_means_the_same_however_it_is_saved() {
    let text = manual_examples().swap_remove(0).replace("Room", "Café");
    let (rules, level) = text.split_at(text.find("level").unwrap());
    let utf16 =
        |bytes: fn(u16) -> [u8; 2], text: &str| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    let variants: [Vec<u8>; 11] = [
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        format!("\u{feff}{text}").into(),
        utf16(u16::to_le_bytes, &format!("\u{feff}{text}").replace('\n', "\r\n")),
        utf16(u16::to_be_bytes, &format!("\u{feff}{text}")),
        utf16(u16::to_le_bytes, &text),
        text.chars().map(|letter| letter as u8).collect(),
        text.replace(' ', "\u{a0}").into(),
        (rules.replace(' ', "\t") + level).into(),
        text.replace('\n', "  \n    ").into(),
        text.trim_end().into(),
    ];
    for (number, bytes) in variants.into_iter().enumerate() {
        let folder = Folder::new();
        folder.write("room.carom", bytes);
        let run = folder.carom(&["solve", "room.carom", "--format", "answer"]);
        assert_eq!(run.out, "4\n", "variant {number}\n{}", run.err);
    }
}

#[test]
fn a_setting_reaches_the_params_worked_out_from_it() {
    let folder = Folder::new();
    let rules = "import \"sokoban\"\nparam a = 1\nparam b = 10 * a\nparam way = up\nanswer b + way.col\n";
    folder.write("rules.carom", rules);
    folder.write("level.txt", "#####\n#@$.#\n#####\n");
    let run = folder.carom(&[
        "solve",
        "rules.carom",
        "level.txt",
        "--format=answer",
        "--set=a=3",
        "--set=way=right",
    ]);
    assert_eq!(run.out, "31\n", "{}", run.err);
}

#[test]
fn movers_that_are_alike_make_one_state_unless_one_is_held() {
    let rules =
        "tile floor '.'\nboard wrapped\nmovers bead 'a' 'b'\nmove shift(b: bead) { step b toward right }\n";
    for (ending, states) in
        [("win when bead at last(cell)", "3\n"), ("let one = first(bead)\nwin when one at last(cell)", "6\n")]
    {
        let folder = Folder::new();
        folder.write("rules.carom", format!("{rules}{ending}\nlevel \"a\" \"ab.\"\n"));
        assert_eq!(folder.carom(&["count", "rules.carom"]).out, states);
    }
}
