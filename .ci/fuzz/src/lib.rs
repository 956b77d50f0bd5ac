//! What the fuzz targets share. carom's front end is compiled in from its sources, so that the
//! library need make nothing public for them.

#![allow(dead_code, unused_imports, unfulfilled_lint_expectations, unexpected_cfgs)]

#[path = "../../../src"]
mod front_end {
    pub mod budget;
    pub mod check;
    pub mod diagnostic;
    pub mod files;
    pub mod host;
    pub mod level;
    pub mod rules;
    pub mod sim;
    pub mod syntax;
    pub mod world;
}

use std::fs;
use std::path::Path;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use budget::{Budget, Halt};
use diagnostic::{Diagnostic, Source, printable};
pub use front_end::{budget, check, diagnostic, files, host, level, rules, sim, syntax, world};
use level::{Draft, level_text};
use rules::Rules;

/// The rule files in the repository, and the examples in the manual.
pub static RULE_FILES: LazyLock<Vec<Arc<Source>>> = LazyLock::new(|| {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let folders = ["puzzles", "tests/invented", "tests/language", "tests/language/base"];
    let paths = folders.iter().flat_map(|folder| fs::read_dir(root.join(folder)).unwrap());
    let mut paths: Vec<_> = paths.map(|entry| entry.unwrap().path()).filter(|path| path.is_file()).collect();
    paths.sort();
    let files = paths.iter().map(|path| Source::new(stem(path), fs::read_to_string(path).unwrap()));
    let manual = include_str!("../../../docs/language.md").split("```carom\n").skip(1);
    files.chain(manual.map(|rest| Source::new("example", rest.split("```").next().unwrap()))).collect()
});

fn stem(path: impl AsRef<Path>) -> String {
    path.as_ref().file_stem().unwrap_or_default().to_string_lossy().into()
}

/// Writes each seed into a target's corpus, which libFuzzer reads once the target is set up.
pub fn sow(target: &str, seeds: impl Iterator<Item = Vec<u8>>) {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(target);
    fs::create_dir_all(&corpus).unwrap();
    seeds
        .enumerate()
        .for_each(|(number, seed)| fs::write(corpus.join(format!("seed-{number}")), seed).unwrap());
}

/// A diagnostic can be printed, is of a size to read, and gives a terminal no orders.
pub fn print(diagnostic: &Diagnostic) {
    let text = diagnostic.render(false);
    assert_eq!(text, printable(&text));
    assert!(text.len() < 100_000, "{text}");
}

/// Imports are found among [`RULE_FILES`], and never on the disk.
pub fn checked(source: &Arc<Source>) -> Option<Arc<Rules>> {
    let checked = check::check(source, &[], &mut |wanted, _| {
        RULE_FILES.iter().find(|file| file.name == stem(wanted)).cloned().ok_or_else(String::new)
    });
    checked.diagnostics.iter().take(5).for_each(print);
    assert!(checked.rules.is_some() || !checked.diagnostics.is_empty());
    checked.rules.map(Arc::new)
}

/// Loads a level, writes it out again, and tries its first moves.
pub fn play(draft: Draft) {
    let deadline = Some(Instant::now() + Duration::from_millis(20));
    let budget = Budget { deadline, max_memory: Some(1 << 20), ..Budget::default() };
    let level = match draft.load(&budget) {
        Ok(level) => level,
        Err(Halt::Invalid(error)) => return print(&error),
        Err(Halt::Limit(_)) => return,
    };
    assert!(level.world.board.cells().next().is_some(), "a board has a cell");
    level_text(&level.world, &level.drawn);
    let sim = sim::Sim::new(&level.world, &budget);
    let starts = sim.starts(&level.drawn).unwrap_or_default();
    if let Some(start) = starts.into_iter().find_map(|start| start.result.ok()) {
        _ = sim.attempts(&start.position);
    }
}
