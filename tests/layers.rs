//! The library's layers, held by what each file names. The program is a target of its own, so the compiler
//! already keeps it to the facade.

use std::fs;
use std::path::Path;

use crate::run::root;

/// A module may import from its own layer and from those before it.
const LAYERS: [(&str, &[&str]); 8] = [
    ("base", &["budget", "diagnostic", "edges", "host", "simd"]),
    ("language", &["check", "files", "rules", "syntax"]),
    ("meaning", &["level", "replay", "sim", "world"]),
    ("search", &["search"]),
    ("compiler", &["compile", "graph", "heuristic", "ir"]),
    ("services", &["analysis", "editor", "game", "generate", "render", "solve", "suite"]),
    ("facade", &["api"]),
    ("front", &["web"]),
];

/// What only `host` may use, since a browser lacks it or panics at it.
const OF_THE_HOST: &str = "std::env std::fs std::net std::process std::thread std::{ SystemTime rayon:: rustix:: \
    sysinfo:: web_time:: .canonicalize( .exists( .is_file( .metadata( stdin( stdout( stderr( print!( println!(";

fn layer(module: &str) -> Option<usize> {
    LAYERS.iter().position(|(_, modules)| modules.contains(&module))
}

/// What is wrong with a file, given its path under `src`.
fn breaches(path: &str, text: &str) -> Vec<String> {
    let names: Vec<_> = path.trim_end_matches(".rs").trim_end_matches("/mod").split('/').collect();
    let (module, to_root) = (names[0], "super::".repeat(names.len()));
    let Some(own) = layer(module) else { return vec![format!("{path}: `{module}` is in no layer")] };
    let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let mut found = Vec::new();
    for (line, number) in code.lines().zip(1..).filter(|(line, _)| !line.trim_start().starts_with("//")) {
        let mut note = |what: String| found.push(format!("{path}:{number}: {what}"));
        for rest in line.replace(&to_root, "crate::").split("crate::").skip(1) {
            let other = rest.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap();
            match layer(other) {
                None => note("name one module of a layer after `crate::`".into()),
                Some(theirs) if theirs > own => {
                    note(format!("{} imports `{other}`, of {}", LAYERS[own].0, LAYERS[theirs].0));
                }
                Some(theirs) if module == "web" && theirs + 1 < own => {
                    note("a front uses only the facade".into())
                }
                Some(_) => {}
            }
        }
        let clock = (line.contains("std::time") && line.contains("Instant")).then_some("Instant");
        let used = OF_THE_HOST.split_whitespace().filter(|word| line.contains(word)).chain(clock);
        used.filter(|_| module != "host").for_each(|word| note(format!("only `host` may use `{word}`")));
    }
    found
}

/// The library's files, less its root and its tests.
fn sources(folder: &Path, files: &mut Vec<(String, String)>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.strip_prefix(root().join("src")).unwrap().to_str().unwrap().replace('\\', "/");
        if ["bin", "lib.rs", "testing"].contains(&&*name) || name.trim_end_matches(".rs").ends_with("tests") {
            continue;
        } else if path.is_dir() {
            sources(&path, files);
        } else if name.ends_with(".rs") {
            files.push((name, fs::read_to_string(path).unwrap().replace("\r\n", "\n")));
        }
    }
}

#[test]
fn each_layer_imports_only_those_before_it_and_only_the_host_does_io() {
    let mut files = Vec::new();
    sources(&root().join("src"), &mut files);
    assert!(files.len() > 100, "only {} files were found", files.len());
    let found: Vec<_> = files.iter().flat_map(|(path, text)| breaches(path, text)).collect();
    assert!(found.is_empty(), "\n{}", found.join("\n"));
}

#[test]
fn each_way_to_break_the_layers_is_seen() {
    for (path, text, complaint) in [
        ("sim/run.rs", "use crate::compile::Machine;", "meaning imports `compile`"),
        ("sim/mod.rs", "fn f() { super::solve::solve() }", "meaning imports `solve`"),
        ("sim/run.rs", "use super::super::api::Level;", "meaning imports `api`"),
        ("sim/run.rs", "use crate::{budget, solve};", "name one module"),
        ("sim/run.rs", "use crate::Puzzle;", "name one module"),
        ("solve/mod.rs", "use std::time::{Duration, Instant};", "only `host`"),
        ("check/mod.rs", "let text = std::fs::read(path);", "only `host`"),
        ("web/mod.rs", "use crate::sim::Sim;", "only the facade"),
        ("novel.rs", "", "in no layer"),
    ] {
        let found = breaches(path, text);
        assert!(found.len() == 1 && found[0].contains(complaint), "{text}: {found:?}");
    }
}
