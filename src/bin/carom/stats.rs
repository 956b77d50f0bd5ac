//! What `--stats` shows.

use serde_json::{Value, json};

use super::output::grouped;
use carom::diagnostic::printable;
use carom::level::counted;
use carom::solve::Stats;

fn bits(stats: &Stats) -> u32 {
    stats.layout.iter().map(|(_, bits)| bits).sum()
}

fn states_a_second(stats: &Stats) -> u64 {
    (stats.states as f64 / stats.search_time.as_secs_f64().max(1e-9)) as u64
}

pub fn text(stats: &Stats) -> String {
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

pub fn json(stats: &Stats) -> Value {
    let layout: Vec<_> =
        stats.layout.iter().map(|(name, bits)| json!({ "name": name, "bits": bits })).collect();
    json!({
           "bits": bits(stats),
           "layout": layout,
           "passes": stats.passes,
           "algorithm": stats.algorithm,
           "bound": stats.bound,
           "reduction": stats.reduction,
           "compile_seconds": stats.compile_time.as_secs_f64(),
           "search_seconds": stats.search_time.as_secs_f64(),
           "checked": stats.checked,
    "states_per_second": states_a_second(stats),
       })
}
