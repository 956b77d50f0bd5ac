//! Times `carom` as a whole process, beside a special-purpose program where there is one.
//!
//! `cargo bench -- [--threads N] [--runs N] [NAME...]` runs the workloads whose names contain a NAME.

mod baselines;
mod judges;
mod workloads;

use std::error::Error;
use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

use judges::JUDGES;
use workloads::{EXTRAS, RACES, Workload};

type Fallible<T> = Result<T, Box<dyn Error>>;

/// A run this brief is noisy, so it is repeated this many times more often.
const BRIEF_SECONDS: f64 = 0.02;
const BRIEF_REPEATS: usize = 20;

/// Wall seconds, processor seconds, and peak MiB.
type Cost = [f64; 3];

struct Settings {
    threads: String,
    runs: usize,
    names: Vec<String>,
}

fn main() -> Fallible<()> {
    let words: Vec<_> = std::env::args().skip(1).collect();
    // A child's peak memory starts at its parent's, so whatever takes memory is done in a child.
    match &words[..] {
        [role, puzzle, command, file] if role == "--baseline" => {
            baselines::program_for(puzzle).ok_or("no such program")?(
                &std::fs::read(file)?,
                command == "count",
            );
            Ok(())
        }
        [role, name, file] if role == "--write" => {
            let workload = [RACES, JUDGES, EXTRAS].into_iter().flatten().find(|each| each.name == name);
            Ok(std::fs::write(file, (workload.ok_or("no such workload")?.text)())?)
        }
        // `cargo test --all-targets` runs this too, without the flag.
        _ if !words.iter().any(|word| word == "--bench") => Ok(()),
        _ => report(&settings(words)?),
    }
}

fn settings(words: Vec<String>) -> Fallible<Settings> {
    let (mut settings, mut words) =
        (Settings { threads: "1".into(), runs: 3, names: Vec::new() }, words.into_iter());
    while let Some(word) = words.next() {
        match &word[..] {
            "--bench" => {}
            "--threads" => settings.threads = words.next().ok_or("--threads needs a number")?,
            "--runs" => settings.runs = words.next().ok_or("--runs needs a number")?.parse::<usize>()?.max(1),
            _ if [RACES, JUDGES, EXTRAS].into_iter().flatten().any(|each| each.name.contains(&word)) => {
                settings.names.push(word)
            }
            _ => return Err(format!("no workload's name contains `{word}`").into()),
        }
    }
    Ok(settings)
}

fn report(settings: &Settings) -> Fallible<()> {
    let columns = "  wall s    cpu s      MiB";
    println!("{:24} | {:26} | {:26} | carom / special-purpose", "", "carom", "special-purpose");
    println!("{:24} | {columns} | {columns} |     wall      cpu   memory", "");
    let mut ratios = Vec::new();
    for (group, is_raced, by_default) in [(RACES, true, true), (JUDGES, false, true), (EXTRAS, true, false)] {
        let is_named = |workload: &&Workload| settings.names.iter().any(|name| workload.name.contains(name));
        for workload in
            group.iter().filter(|each| is_named(each) || (by_default && settings.names.is_empty()))
        {
            let mut costs = measure(workload, is_raced, settings)?;
            if let [engine, baseline] = costs[..] {
                costs.push(std::array::from_fn(|at| engine[at] / baseline[at].max(1e-6)));
                ratios.push(engine[0] / baseline[0]);
            }
            let cells =
                costs.iter().map(|[wall, cpu, memory]| format!(" | {wall:8.4} {cpu:8.4} {memory:8.2}"));
            println!("{:24}{}", workload.name, cells.collect::<String>());
        }
    }
    if !ratios.is_empty() {
        let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
        println!("Geometric mean of the wall ratios: {mean:.2}");
    }
    Ok(())
}

/// The median cost of carom and then, if it is raced, of the special-purpose program. They run in turn.
fn measure(workload: &Workload, is_raced: bool, settings: &Settings) -> Fallible<Vec<Cost>> {
    let (own, file) = (std::env::current_exe()?, Path::new(env!("CARGO_TARGET_TMPDIR")).join(workload.name));
    run(Command::new(&own).args(["--write", workload.name]).arg(&file))?;
    let mut engine = Command::new(env!("CARGO_BIN_EXE_carom"));
    engine.args([workload.command, workload.puzzle]).arg(&file);
    engine.args(["--format", "answer", "--threads", &settings.threads]);
    let mut baseline = Command::new(&own);
    baseline.args(["--baseline", workload.puzzle, workload.command]).arg(&file);
    let mut sides: Vec<_> =
        [engine].into_iter().chain(is_raced.then_some(baseline)).map(|side| (side, vec![])).collect();
    let mut runs = settings.runs;
    while sides[0].1.len() < runs {
        let mut first_output = None;
        for (command, costs) in &mut sides {
            let (output, cost) = run(command)?;
            let sum = output.lines().map(str::parse::<i64>).sum::<Result<i64, _>>();
            let found = sum.map_or_else(|_| output.trim().into(), |sum| sum.to_string());
            if found != workload.expected || *first_output.get_or_insert_with(|| output.clone()) != output {
                return Err(
                    format!("{command:?} gave a wrong answer: {found}, for {}", workload.expected).into()
                );
            }
            runs = if cost[1] < BRIEF_SECONDS { settings.runs * BRIEF_REPEATS } else { runs };
            costs.push(cost);
        }
    }
    Ok(sides
        .iter()
        .map(|(_, costs)| std::array::from_fn(|at| median(costs.iter().map(|cost| cost[at]))))
        .collect())
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// What a command prints, and what its whole process costs.
fn run(command: &mut Command) -> Fallible<(String, Cost)> {
    let (began, mut output) = (Instant::now(), String::new());
    let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn()?;
    child.stdout.take().ok_or("no pipe")?.read_to_string(&mut output)?;
    let ended = child.wait4()?;
    let (wall, usage) = (began.elapsed(), ended.rusage);
    if !ended.status.success() {
        return Err(format!("{command:?} ended with {}", ended.status).into());
    }
    let cpu = usage.utime + usage.stime;
    Ok((output, [wall.as_secs_f64(), cpu.as_secs_f64(), usage.maxrss as f64 / f64::from(1 << 20)]))
}
