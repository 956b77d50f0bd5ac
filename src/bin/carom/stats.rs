//! What `--stats` shows.

use std::path::Path;

use carom::unstable::text::{abridged, counted, grouped, printable};
use carom::unstable::{LineCost, Stats};
use serde::Serialize;

use super::args::Search;

fn bits(stats: &Stats) -> u32 {
    stats.layout.iter().map(|(_, bits)| bits).sum()
}

fn states_a_second(stats: &Stats) -> u64 {
    (stats.states as f64 / stats.search_time.as_secs_f64().max(1e-9)) as u64
}

/// Nothing without `--stats` or `--profile`, or if there was no search.
pub fn if_asked(args: &Search, stats: &Stats) -> String {
    let text = if args.stats && !stats.algorithm.is_empty() { text(stats) } else { String::new() };
    text + &profile(&stats.profile)
}

fn profile(lines: &[LineCost]) -> String {
    let row = |LineCost { file, line, text, time, bits }: &LineCost| {
        let time = if *time > 0.0 { format!("{:.1}%", 100.0 * time) } else { String::new() };
        let bits = if *bits > 0 { grouped((*bits).into()) } else { String::new() };
        let name = Path::new(file).file_name().unwrap_or_default().display();
        format!("{time:>6} {bits:>7}  {name}:{line:<4} {}\n", abridged(text.clone()))
    };
    let head = if lines.is_empty() { "" } else { "  Time    Bits  Line\n" };
    printable(&lines.iter().map(row).fold(head.to_string(), |table, row| table + &row))
}

fn text(stats: &Stats) -> String {
    let part = |run: &[(String, u32)]| match run {
        [(name, bits)] => format!("{name} {bits}"),
        _ => format!("{} {}×{}", run[0].0, run.len(), run[0].1),
    };
    let layout: Vec<_> = stats.layout.chunk_by(|a, b| a == b).map(part).collect();
    let passes = if stats.passes.is_empty() { "none".into() } else { stats.passes.join(", ") };
    let verdict = |(name, verdict): &(&str, Result<String, &str>)| match verdict {
        Ok(evidence) => format!("  + {name}: {evidence}\n"),
        Err(reason) => format!("  - {name}: {reason}\n"),
    };
    let (applied, others): (Vec<_>, Vec<_>) = stats.verdicts.iter().partition(|each| each.1.is_ok());
    let (verdicts, (executor, choice)) =
        (String::from_iter(applied.into_iter().chain(others).map(verdict)), stats.executor);
    let bound = stats.bound.as_ref().map_or(String::new(), |bound| format!("Bound:     {bound}\n"));
    let reduction = stats.reduction.map_or(String::new(), |reduction| format!("Reduction: {reduction}\n"));
    printable(&format!(
        "State:     {} ({})\nExecutor:  {executor} ({choice})\nPasses:    {passes}\n{verdicts}Algorithm: {}\n{bound}{reduction}Compiled:  in {:.1?}\nSearched:  {} states in {:.1?}, {} a second; {} checked against the simulator\n",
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
    executor: &'a str,
    verdicts: Vec<Verdict<'a>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    profile: &'a [LineCost],
}

#[derive(Serialize)]
struct Verdict<'a> {
    pass: &'a str,
    applied: bool,
    why: &'a str,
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
        executor: stats.executor.0,
        verdicts: (stats.verdicts.iter())
            .map(|(pass, verdict)| Verdict {
                pass,
                applied: verdict.is_ok(),
                why: verdict.as_deref().unwrap_or_else(|why| why),
            })
            .collect(),
        profile: &stats.profile,
    }
}
