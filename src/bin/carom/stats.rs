//! What `--stats` shows.

use carom::unstable::Stats;
use carom::unstable::text::{counted, grouped, printable};
use serde::Serialize;

use super::args::Search;

fn bits(stats: &Stats) -> u32 {
    stats.layout.iter().map(|(_, bits)| bits).sum()
}

fn states_a_second(stats: &Stats) -> u64 {
    (stats.states as f64 / stats.search_time.as_secs_f64().max(1e-9)) as u64
}

/// Nothing without `--stats`, or if there was no search.
pub fn if_asked(args: &Search, stats: &Stats) -> String {
    if args.stats && !stats.algorithm.is_empty() { text(stats) } else { String::new() }
}

fn text(stats: &Stats) -> String {
    let part = |run: &[(String, u32)]| match run {
        [(name, bits)] => format!("{name} {bits}"),
        _ => format!("{} {}×{}", run[0].0, run.len(), run[0].1),
    };
    let layout: Vec<_> = stats.layout.chunk_by(|a, b| a == b).map(part).collect();
    let passes = if stats.passes.is_empty() { "none".into() } else { stats.passes.join(", ") };
    let bound = stats.bound.as_ref().map_or(String::new(), |bound| format!("Bound:     {bound}\n"));
    let reduction = stats.reduction.map_or(String::new(), |reduction| format!("Reduction: {reduction}\n"));
    printable(&format!(
        "State:     {} ({})\nPasses:    {passes}\nAlgorithm: {}\n{bound}{reduction}Compiled:  in {:.1?}\nSearched:  {} states in {:.1?}, {} a second; {} checked against the simulator\n",
        counted(bits(stats), "bit"),
        layout.join(", "),
        stats.algorithm,
        stats.compile_time,
        grouped(stats.states),
        stats.search_time,
        grouped(states_a_second(stats)),
        grouped(stats.checked),
    ))
}

#[derive(Serialize)]
pub struct Json<'a> {
    bits: u32,
    layout: Vec<Part<'a>>,
    passes: &'a [&'a str],
    algorithm: &'a str,
    bound: Option<&'a str>,
    reduction: Option<&'a str>,
    compile_seconds: f64,
    search_seconds: f64,
    checked: u64,
    states_per_second: u64,
}

#[derive(Serialize)]
struct Part<'a> {
    name: &'a str,
    bits: u32,
}

pub fn json(stats: &Stats) -> Json<'_> {
    Json {
        bits: bits(stats),
        layout: stats.layout.iter().map(|(name, bits)| Part { name, bits: *bits }).collect(),
        passes: &stats.passes,
        algorithm: &stats.algorithm,
        bound: stats.bound.as_deref(),
        reduction: stats.reduction,
        compile_seconds: stats.compile_time.as_secs_f64(),
        search_seconds: stats.search_time.as_secs_f64(),
        checked: stats.checked,
        states_per_second: states_a_second(stats),
    }
}
