//! Every example in the README and the guides is run.
//!
//! A block marked `title="NAME"` is saved as that file, or with `append="NAME"` added to it. One
//! that rustdoc also reads may instead start with `// NAME.carom: `. In a
//! `console` block each `$ carom` line is run, and must print what follows it, with a last line
//! `(exit status N)` unless that is 0. With `BLESS=1` in the environment, the page is rewritten with what was printed.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::Path;
use std::process::Stdio;

use crate::run::command;

/// What a command prints, on both streams, as a terminal would show it.
fn transcript(folder: &Path, line: &str) -> String {
    let arguments = line.strip_prefix("carom ").expect("examples run only carom");
    let (arguments, input) =
        arguments.split_once(" < ").map_or((arguments, None), |(arguments, file)| (arguments, Some(file)));
    let input = input.map_or_else(Stdio::null, |file| File::open(folder.join(file)).unwrap().into());
    let (mut reader, writer) = std::io::pipe().unwrap();
    let mut child = command(arguments)
        .current_dir(folder)
        .stdin(input)
        .stdout(writer.try_clone().unwrap())
        .stderr(writer)
        .spawn()
        .unwrap();
    let mut text = String::new();
    reader.read_to_string(&mut text).unwrap();
    let code = child.wait().unwrap().code().expect("no signal ends it");
    let status = (code != 0).then(|| format!("(exit status {code})\n"));
    text.trim_end().lines().map(|line| format!("{}\n", line.trim_end())).chain(status).collect()
}

fn run_block(folder: &Path, info: &str, body: &str) -> String {
    let attribute = |name: &str| {
        info.split_once(&format!("{name}=\"")).map(|(_, rest)| folder.join(rest.trim_end_matches('"')))
    };
    let named = body.strip_prefix("// ").and_then(|comment| comment.split_once(".carom: "));
    if let Some(path) = attribute("title").or(named.map(|(name, _)| folder.join(format!("{name}.carom")))) {
        fs::write(path, body).unwrap();
    } else if let Some(path) = attribute("append") {
        write!(File::options().append(true).open(path).unwrap(), "\n{body}").unwrap();
    } else if info == "console" {
        let commands = body.lines().filter_map(|line| line.strip_prefix("$ "));
        return commands.map(|line| format!("$ {line}\n{}", transcript(folder, line))).collect();
    } else {
        assert!(info != "carom", "a rule file needs a title, so that it is run");
    }
    body.into()
}

fn run_page(name: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(name);
    let (page, folder) = (fs::read_to_string(&path).unwrap(), tempfile::tempdir().unwrap());
    let run = |(index, part): (usize, &str)| match part.split_once('\n') {
        Some((info, body)) if index % 2 == 1 => {
            format!("{info}\n{}", run_block(folder.path(), info, &format!("{body}\n")).trim_end_matches('\n'))
        }
        _ => part.into(),
    };
    let actual = page.split("\n```").enumerate().map(run).collect::<Vec<String>>().join("\n```");
    if std::env::var_os("BLESS").is_some() {
        return fs::write(path, actual).unwrap();
    }
    for (number, (written, printed)) in page.lines().zip(actual.lines()).enumerate() {
        assert_eq!(written, printed, "{name}:{}", number + 1);
    }
    assert_eq!(page.len(), actual.len(), "{name}");
}

#[test]
fn readme() {
    run_page("README.md");
}

#[test]
fn tutorial() {
    run_page("docs/tutorial.md");
}

#[test]
fn puzzles() {
    run_page("docs/puzzles.md");
    let page = include_str!("../docs/puzzles.md");
    carom::Puzzle::shipped_names().for_each(|name| assert!(page.contains(&format!("[`{name}`]")), "{name}"));
}

#[test]
fn levels() {
    run_page("docs/levels.md");
}

#[test]
fn cli() {
    run_page("docs/cli.md");
}

#[test]
fn looks() {
    run_page("docs/looks.md");
}

#[test]
fn limits() {
    run_page("docs/limits.md");
}

#[test]
fn designing() {
    run_page("docs/designing.md");
}

#[test]
fn judges() {
    run_page("docs/judges.md");
}
