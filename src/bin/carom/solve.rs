//! `carom solve` and `carom count`.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anstyle::Style;
use itertools::Itertools;
use serde_json::{Value, json};

use super::args::{Format, Search};
use super::input::Numbered;
use super::output::{self, grouped, heading, styled};
use super::progress::ProgressLine;
use super::{Exit, Session, Stop, batch, memory, stats};
use carom::budget::{Budget, Limit};
use carom::diagnostic::{Diagnostic, abridged, printable};
use carom::level::{Draft, Level, Unloaded};
use carom::render::{Paper, story, wrap};
use carom::replay::{Steps, compact, spell};
use carom::rules::Rules;
use carom::solve::{Options, Outcome, Progress, Report, Solution, Stats, Why, why};
use carom::world::{Fault, Position, World};

/// The most lines of moves that the human format prints.
const MAX_LINES: usize = 40;
/// So many levels of a file are found and then spread over the threads.
const LEVELS_AT_ONCE: usize = 4096;
/// Fewer are, if they take more than this.
const BYTES_AT_ONCE: u64 = 4 << 20;

/// What is to be printed for one level.
pub struct Done {
    pub result: String,
    pub remarks: String,
    pub error: Option<Diagnostic>,
    pub faults: Vec<Fault>,
    pub limit: Option<Limit>,
}

/// One level on its way through a command.
pub struct Job<'a> {
    pub args: &'a Search,
    rules: &'a Rules,
    pub paper: Paper,
    pub number: usize,
    pub title: Option<String>,
    began: Instant,
}

pub fn solve(session: &Session, args: &Search, fast: bool) -> Result<Exit, Stop> {
    each_of(session, args, session.levels(&args.levels)?, &|job, draft, options| {
        let options = Options { moves: args.format != Format::Answer, fast, ..options.clone() };
        let (level, report) = solved(draft, &options);
        job.solution(level.as_ref(), report, &options, Value::Null)
    })
}

pub fn count(session: &Session, args: &Search) -> Result<Exit, Stop> {
    each_of(session, args, session.levels(&args.levels)?, &|job, draft, options| {
        match load(draft, options) {
            Ok((world, drawn, options)) => {
                // A count has no solutions to bound.
                let progress = options.progress.clone().map(|report| {
                    Arc::new(move |progress| report(Progress { lower_bound: 0, ..progress })) as _
                });
                let Report { outcome, stats, faults } =
                    carom::solve::count(&world, &drawn, &Options { progress, ..options });
                Done { faults, ..job.count(outcome.map_err(Unloaded::Limit), &stats) }
            }
            Err(unloaded) => job.count(Err(unloaded), &Stats::default()),
        }
    })
}

/// Loads a level, lets go of its text, and takes the time that this took off the options.
pub fn load(draft: Draft, options: &Options) -> Result<(World, Position, Options), Unloaded> {
    let budget = options.budget();
    let Level { world, drawn, .. } = draft.load(&budget)?;
    Ok((world, drawn, Options { timeout: budget.time_left(), ..options.clone() }))
}

/// A level that can't be loaded has no world, and an outcome that says why.
pub fn solved(draft: Draft, options: &Options) -> (Option<(World, Position)>, Report<Outcome>) {
    match load(draft, options) {
        Ok((world, drawn, options)) => {
            let report = carom::solve::solve(&world, &drawn, &options);
            (Some((world, drawn)), report)
        }
        Err(why) => (None, unloaded(why)),
    }
}

pub fn unloaded(why: Unloaded) -> Report<Outcome> {
    let outcome = match why {
        Unloaded::Invalid(error) => Outcome::Failed(error),
        Unloaded::Limit(limit) => Outcome::Stopped { limit, lower_bound: 0 },
    };
    Report { outcome, stats: Stats::default(), faults: Vec::new() }
}

/// Warns of each place at which a fault discarded a move, unless it is among those warned of before.
pub fn warn_once(faults: Vec<Fault>, warned: &mut Vec<Fault>) {
    for fault in faults {
        if warned.iter().all(|earlier| earlier.span != fault.span) {
            output::report(&fault.warning());
            warned.push(fault);
        }
    }
}

/// Does `work` on each level, and prints what comes of it in order.
pub fn each_of(
    session: &Session,
    args: &Search,
    (rules, levels): (Arc<Rules>, impl Iterator<Item = Numbered>),
    work: &(dyn Fn(&Job, Draft, &Options) -> Done + Sync),
) -> Result<Exit, Stop> {
    let (which, all) = args.shard.unwrap_or((1, 1));
    let mut levels =
        levels.filter(|(number, draft)| (number - 1) % all == which - 1 || draft.is_unread()).peekable();
    let paper =
        if args.format == Format::Human { output::paper() } else { Paper { width: 0, colour: false } };
    let (progress, mut warned, mut exit) = (ProgressLine::default(), Vec::new(), Exit::Answered);
    let work = |(number, draft): Numbered, options: &Options| {
        let job =
            Job { args, rules: &rules, paper, number, title: draft.title.clone(), began: Instant::now() };
        work(&job, draft, &progress.follow(heading(number, None), options))
    };
    let (options, is_starved) =
        (session.options(&args.effort), |done: &Done| done.limit == Some(Limit::Memory));
    session.catch_ctrl_c();
    while levels.peek().is_some() {
        let most = memory::used() + BYTES_AT_ONCE;
        let some: Vec<_> =
            levels.by_ref().take(LEVELS_AT_ONCE).take_while_inclusive(|_| memory::used() < most).collect();
        let mut left = some.len() + usize::from(levels.peek().is_some());
        let printed = batch::run(some, &options, &work, is_starved, &mut |done| {
            left -= 1;
            exit = exit.max(done.exit());
            let is_spaced = left > 0 && args.format == Format::Human && done.result.matches('\n').count() > 1;
            progress.aside(|| done.print(is_spaced, &mut warned))?;
            if output::is_closed() { Err(std::io::ErrorKind::BrokenPipe.into()) } else { Ok(()) }
        });
        if output::is_closed() {
            return Ok(exit);
        }
        printed?;
        if left > 0 && session.interrupt.load(Relaxed) {
            output::remark("Interrupted. The later levels were not begun.\n");
            return Ok(exit.max(Exit::Limit));
        }
    }
    Ok(exit)
}

impl Done {
    fn exit(&self) -> Exit {
        match (&self.error, &self.limit) {
            (Some(_), _) => Exit::Invalid,
            (None, Some(_)) => Exit::Limit,
            (None, None) => Exit::Answered,
        }
    }

    fn print(self, is_spaced: bool, warned: &mut Vec<Fault>) -> std::io::Result<()> {
        warn_once(self.faults, warned);
        output::print(&(self.result + if is_spaced { "\n" } else { "" }))?;
        self.error.iter().for_each(output::report);
        output::remark(&self.remarks);
        Ok(())
    }
}

/// The flag that moves a limit, as a hint.
pub fn remedy(limit: &Limit) -> &'static str {
    match limit {
        Limit::Time => " (--timeout)",
        Limit::States => " (--max-states)",
        Limit::Memory => " (--max-memory)",
        _ => "",
    }
}

/// A word for a limit that, unlike its sentence, a script can rely on.
pub fn limit_name(limit: &Limit) -> &'static str {
    match limit {
        Limit::Time => "time",
        Limit::States => "states",
        Limit::Memory => "memory",
        Limit::Interrupted => "interrupted",
        Limit::Size(..) => "size",
        Limit::Cost => "cost",
    }
}

/// What a search had proven when it stopped.
pub fn stopped(rules: &Rules, limit: &Limit, lower_bound: i64, states: u64) -> String {
    let measure = printable(&rules.measures[rules.minimize[0]].name);
    format!(
        "{limit}{} after {}; `{measure}` is at least {lower_bound}",
        remedy(limit),
        output::states(states)
    )
}

/// A solution's moves, on as many lines as they need, up to a point.
pub fn moves_text(rules: &Rules, steps: &Steps, paper: Paper) -> String {
    const LABEL: &str = "Moves:  ";
    if steps.len() <= 1 && steps.start().is_none_or(|start| start.spelling.is_empty()) {
        return format!("{LABEL}(none)\n");
    }
    let words: Vec<_> = compact(steps, &rules.separator).take((MAX_LINES + 1) * paper.width).collect();
    let mut lines = wrap(&words, &rules.separator, paper.width - LABEL.len());
    if lines.len() > MAX_LINES {
        lines.truncate(MAX_LINES);
        lines.push(format!("… {} moves in all, which --format json gives", grouped(steps.len() as u64 - 1)));
    }
    format!(
        "{LABEL}{}\n",
        printable(&lines.join("\n")).replace('\n', &format!("\n{}", " ".repeat(LABEL.len())))
    )
}

impl Job<'_> {
    pub fn heading(&self) -> String {
        styled(&heading(self.number, self.title.as_deref()), Style::new().bold(), self.paper)
    }

    pub fn json(
        &self,
        fields: Value,
        error: Option<&Diagnostic>,
        limit: Option<&Limit>,
        stats: &Stats,
    ) -> String {
        let mut object = json!({ "level": self.number, "title": self.title });
        let seconds = Duration::from_micros(self.began.elapsed().as_micros() as u64).as_secs_f64();
        for (name, value) in fields.as_object().into_iter().flatten() {
            object[name] = value.clone();
        }
        (object["states"], object["seconds"]) = (stats.states.into(), seconds.into());
        let extras = [
            ("error", error.map(output::diagnostic_json)),
            ("limit", limit.map(|limit| limit_name(limit).into())),
            ("reason", limit.map(|limit| limit.to_string().into())),
            ("stats", self.args.stats.then(|| stats::json(stats))),
        ];
        extras
            .into_iter()
            .filter_map(|(name, value)| Some((name, value?)))
            .for_each(|(name, value)| object[name] = value);
        output::json_line(&object)
    }

    fn stats(&self, stats: &Stats) -> String {
        if self.args.stats && !stats.algorithm.is_empty() { stats::text(stats) } else { String::new() }
    }

    /// `more` holds further fields for JSON.
    pub fn solution(
        &self,
        level: Option<&(World, Position)>,
        report: Report<Outcome>,
        options: &Options,
        more: Value,
    ) -> Done {
        let Report { outcome, stats, faults } = report;
        let (status, answer, lower_bound, error, limit) = match &outcome {
            Outcome::Solved(solution) => (
                "solved",
                solution.answer.to_string(),
                solution.lower_bound.or(Some(solution.cost)),
                None,
                None,
            ),
            Outcome::Unsolvable => ("unsolvable", self.rules.unsolvable.clone(), None, None, None),
            Outcome::Stopped { limit, lower_bound } => {
                ("limit", "?".into(), Some(*lower_bound), None, Some(limit.clone()))
            }
            Outcome::Failed(error) => ("invalid", "?".into(), None, Some(error.clone()), None),
        };
        let why_stopped =
            limit.as_ref().map(|limit| stopped(self.rules, limit, lower_bound.unwrap_or(0), stats.states));
        let doubt = if let Outcome::Solved(solution) = &outcome { solution.lower_bound } else { None };
        let measure = printable(&self.rules.measures[self.rules.minimize[0]].name);
        let doubt = doubt.map(|bound| format!("it may not be optimal; `{measure}` is at least {bound}"));
        let mut remarks = String::new();
        let result = match self.args.format {
            Format::Answer => {
                remarks.extend(why_stopped.or(doubt).map(|why| format!("Level {}: {why}\n", self.number)));
                remarks += &self.stats(&stats);
                printable(&answer) + "\n"
            }
            Format::Json => {
                let solution = if let Outcome::Solved(solution) = &outcome {
                    Some(spell(&solution.steps, &self.rules.separator))
                } else {
                    None
                };
                let answer = output::number_or_text(&answer);
                let mut fields = json!({ "status": status, "answer": answer, "solution": solution, "lower_bound": lower_bound });
                if options.fast && solution.is_some() {
                    fields["optimal"] = doubt.is_none().into();
                }
                more.as_object().into_iter().flatten().for_each(|(name, value)| fields[name] = value.clone());
                self.json(fields, error.as_ref(), limit.as_ref(), &stats)
            }
            Format::Human => {
                let answer = styled(&answer, Style::new().bold(), self.paper);
                let timeout = options.timeout.map(|timeout| timeout.saturating_sub(self.began.elapsed()));
                let left = Options { timeout, ..options.clone() };
                let rest = match (&outcome, level) {
                    (Outcome::Solved(solution), Some((world, _))) => {
                        doubt.map_or(String::new(), |doubt| format!(" ({doubt})"))
                            + &self.solved(world, solution, &stats, &left.budget())
                    }
                    (Outcome::Unsolvable, Some((world, drawn))) => {
                        let why = why(world, drawn, &left);
                        format!(" (unsolvable)\n{}{}", self.unsolvable(world, &why), self.stats(&stats))
                    }
                    (Outcome::Failed(_), _) => " (the level is not valid)\n".into(),
                    _ => format!(" ({})\n{}", why_stopped.unwrap_or_default(), self.stats(&stats)),
                };
                format!("{}\nAnswer: {answer}{rest}", self.heading())
            }
        };
        Done { result, remarks, error, faults, limit }
    }

    fn solved(&self, world: &World, solution: &Solution, stats: &Stats, budget: &Budget) -> String {
        let moves = moves_text(self.rules, &solution.steps, self.paper);
        format!("\n{moves}{}\n{}", self.stats(stats), story(world, &solution.steps, self.paper, budget))
    }

    fn unsolvable(&self, world: &World, why: &Why) -> String {
        let limits = self.rules.measures.iter().zip(&world.limits);
        let limits: Vec<_> = limits
            .filter_map(|(measure, limit)| Some(format!("`{}` up to {}", measure.name, (*limit)?)))
            .collect();
        let within = if limits.is_empty() {
            String::new()
        } else {
            format!(" with {}", printable(&limits.join(" and ")))
        };
        let mut text = format!("No win can be reached{within}.");
        text.extend(why.states.map(|states| match states {
            0 => " The level is lost as it starts.".into(),
            _ => format!(" The level has {}.", output::states(states)),
        }));
        text.extend(
            why.without_limits.map(|answer| format!("\nWith no such limit, the answer would be {answer}.")),
        );
        let quote = |span: &carom::diagnostic::Span| {
            let words: Vec<_> = span.text().split_whitespace().collect();
            printable(&format!(
                "`{}` ({}, line {})",
                abridged(words.join(" ")),
                span.source.name,
                span.line_and_column().0
            ))
        };
        text.extend(why.never_met.iter().map(|span| format!("\nNever met: {}", quote(span))));
        text.extend(why.lost_first.iter().map(|span| format!("\nNever met without losing: {}", quote(span))));
        text.extend(
            why.never_together
                .iter()
                .map(|span| format!("\nEach part is met, but never all at once: {}", quote(span))),
        );
        text + "\n"
    }

    fn count(&self, outcome: Result<u64, Unloaded>, stats: &Stats) -> Done {
        let (status, error, limit) = match &outcome {
            Ok(_) => ("counted", None, None),
            Err(Unloaded::Limit(limit)) => ("limit", None, Some(limit.clone())),
            Err(Unloaded::Invalid(error)) => ("invalid", Some(error.clone()), None),
        };
        let answer = outcome.map_or_else(|_| "?".into(), Value::from);
        let why_stopped = limit.as_ref().map(|limit| {
            format!(
                "Level {}: {limit}{} after {}\n",
                self.number,
                remedy(limit),
                output::states(stats.states)
            )
        });
        let (result, remarks) = match self.args.format {
            Format::Json => (
                self.json(
                    json!({ "status": status, "answer": answer }),
                    error.as_ref(),
                    limit.as_ref(),
                    stats,
                ),
                String::new(),
            ),
            _ => (
                answer.as_u64().map_or("?\n".into(), |count| format!("{count}\n")),
                why_stopped.unwrap_or_default() + &self.stats(stats),
            ),
        };
        Done { result, remarks, error, faults: Vec::new(), limit }
    }
}
