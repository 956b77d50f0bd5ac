//! Taking each selected level through a command, on several threads, and printing the results in order.

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anstyle::Style;
use carom::unstable::text::Paper;
use carom::unstable::{Entry, Exceeded, Halt, Stats, each_in_order};
use carom::{Diagnostic, Options, Puzzle};
use itertools::Itertools;
use serde::Serialize;

use super::args::{Format, Search};
use super::input::Numbered;
use super::output::{self, Warned, heading};
use super::progress::ProgressLine;
use super::{Exit, Session, Stop, memory, stats};

/// So many levels of a file are found and then spread over the threads.
const LEVELS_AT_ONCE: usize = 4096;
/// Fewer are, if they take more than this.
const BYTES_AT_ONCE: u64 = 4 << 20;

/// What is to be printed for one level.
#[derive(Default)]
pub struct Done {
    pub result: String,
    pub remarks: String,
    pub error: Option<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
    pub limit: Option<Exceeded>,
}

/// One level on its way through a command.
pub struct Job<'a> {
    pub args: &'a Search,
    pub puzzle: &'a Puzzle,
    pub paper: Paper,
    pub number: usize,
    /// Whether nothing is printed before it.
    pub is_first: bool,
    pub title: Option<String>,
    pub began: Instant,
}

/// A level's line of JSON.
#[derive(Serialize)]
struct Line<'a, T> {
    level: usize,
    title: Option<&'a str>,
    #[serde(flatten)]
    result: T,
    #[serde(skip_serializing_if = "Option::is_none")]
    states: Option<u64>,
    seconds: f64,
    #[serde(flatten)]
    halt: Option<&'a Halt>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stats: Option<stats::Json<'a>>,
}

/// Does `work` on each level, and prints what comes of it in order.
pub fn each_of(
    session: &Session,
    args: &Search,
    (puzzle, levels): (Puzzle, impl Iterator<Item = Numbered>),
    work: &(dyn Fn(&Job, Entry, &Options) -> Done + Sync),
) -> Result<Exit, Stop> {
    let (which, all) = args.shard.unwrap_or((1, 1));
    let mut levels =
        levels.filter(|(number, entry)| (number - 1) % all == which - 1 || entry.is_unread()).peekable();
    let first = levels.peek().map(|&(number, _)| number);
    let paper =
        if args.format == Format::Human { output::paper() } else { Paper { width: 0, colour: false } };
    let (progress, mut warned, mut exit) = (ProgressLine::default(), Warned::default(), Exit::Answered);
    let work = |(number, entry): Numbered, options: &Options| {
        let job = Job {
            args,
            puzzle: &puzzle,
            paper,
            number,
            is_first: Some(number) == first,
            title: entry.title().map(Into::into),
            began: Instant::now(),
        };
        work(&job, entry, &progress.follow(heading(number, None), options))
    };
    let (options, is_starved) = (session.options(&args.effort).profile(args.profile), |done: &Done| {
        done.limit == Some(Exceeded::Memory)
    });
    session.catch_ctrl_c();
    while levels.peek().is_some() {
        let most = memory::used() + BYTES_AT_ONCE;
        let some: Vec<_> =
            levels.by_ref().take(LEVELS_AT_ONCE).take_while_inclusive(|_| memory::used() < most).collect();
        let mut left = some.len() + usize::from(levels.peek().is_some());
        let printed: std::io::Result<()> = each_in_order(some, &options, &work, is_starved, &mut |done| {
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
    /// Notes what kept some of the work from being done.
    pub fn halted(self, halt: Option<Halt>) -> Self {
        match halt {
            Some(Halt::Invalid(error)) => Self { error: self.error.or(Some(error)), ..self },
            Some(Halt::Limit(limit)) => Self { limit: Some(limit), ..self },
            None => self,
        }
    }

    fn exit(&self) -> Exit {
        match (&self.error, &self.limit) {
            (Some(_), _) => Exit::Invalid,
            (None, Some(_)) => Exit::Limit,
            (None, None) => Exit::Answered,
        }
    }

    fn print(self, is_spaced: bool, warned: &mut Warned) -> std::io::Result<()> {
        warned.of(self.warnings);
        output::print(&(self.result + if is_spaced { "\n" } else { "" }))?;
        self.error.iter().for_each(output::report);
        output::remark(&self.remarks);
        Ok(())
    }
}

impl Job<'_> {
    pub fn heading(&self) -> String {
        self.paper.styled(&heading(self.number, self.title.as_deref()), Style::new().bold())
    }

    /// A result that counts its own states has no `stats`.
    pub fn json(&self, result: impl Serialize, halt: Option<&Halt>, stats: Option<&Stats>) -> String {
        output::json_line(&Line {
            level: self.number,
            title: self.title.as_deref(),
            result,
            states: stats.map(|stats| stats.states),
            seconds: Duration::from_micros(self.began.elapsed().as_micros() as u64).as_secs_f64(),
            halt,
            reason: if let Some(Halt::Limit(limit)) = halt { Some(limit.to_string()) } else { None },
            stats: stats.filter(|_| self.args.stats || self.args.profile).map(stats::json),
        })
    }
}
