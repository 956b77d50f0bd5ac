//! Results go to standard output, and all else to standard error.

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anstream::{AutoStream, ColorChoice};
use carom::Diagnostic;
use carom::unstable::text::{Paper, grouped, printable, printable_json};
use carom::unstable::{Exceeded, Transcript};
use serde::Serialize;

/// The most lines of moves that the human format prints.
const MAX_LINES: usize = 40;

static IS_CLOSED: AtomicBool = AtomicBool::new(false);

/// A closed pipe is no error, so that a command's exit status still tells what it found.
pub fn print(text: &str) -> io::Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => IS_CLOSED.store(true, Relaxed),
        printed => printed?,
    }
    Ok(())
}

/// Whether [`print()`] has found that nobody reads any more. Work that only makes more to print then ends.
pub fn is_closed() -> bool {
    IS_CLOSED.load(Relaxed)
}

/// The text of a file. It goes to a pipe or a file as it is, but gives a terminal no orders.
pub fn print_file(text: &str) -> io::Result<()> {
    if io::stdout().is_terminal() { print(&printable(&text.replace("\r\n", "\n"))) } else { print(text) }
}

pub fn json_line(object: &impl Serialize) -> String {
    printable_json(object) + "\n"
}

/// Writes to standard error. If that fails, there is nowhere left to say so.
pub fn remark(text: &str) {
    _ = io::stderr().write_all(text.as_bytes());
}

pub fn report(diagnostic: &Diagnostic) {
    remark(&(diagnostic.render(remarks_have_colour()) + "\n"));
}

pub fn remarks_have_colour() -> bool {
    AutoStream::choice(&io::stderr()) != ColorChoice::Never
}

/// What standard output can show.
pub fn paper() -> Paper {
    let width = terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| usize::from(width.0));
    let colour = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
    Paper { width: width.map_or(100, |width| width.max(20)), colour }
}

/// "Level 3: title", without a title that only repeats the number.
pub fn heading(number: usize, title: Option<&str>) -> String {
    let name = format!("Level {number}");
    let rest = title.map(|title| {
        let repeats = |prefix: &str| {
            title.strip_prefix(prefix).filter(|rest| rest.is_empty() || rest.starts_with([' ', ':']))
        };
        repeats(&name)
            .or_else(|| repeats(&number.to_string()).filter(|rest| rest.is_empty()))
            .unwrap_or(title)
            .trim_start_matches([' ', ':'])
    });
    rest.filter(|rest| !rest.is_empty()).map_or(name.clone(), |rest| format!("{name}: {rest}"))
}

/// The flag that moves a limit, as a hint.
pub fn remedy(limit: &Exceeded) -> &'static str {
    match limit {
        Exceeded::Time => " (--timeout)",
        Exceeded::States => " (--max-states)",
        Exceeded::Memory => " (--max-memory)",
        _ => "",
    }
}

/// Some moves, on as many lines as they need, up to a point.
pub fn moves_text(game: Transcript, paper: Paper) -> String {
    const LABEL: &str = "Moves:  ";
    let mut lines = game.lines(paper.width - LABEL.len(), MAX_LINES);
    if lines.is_empty() {
        lines.push("(none)".into());
    } else if lines.len() > MAX_LINES {
        lines.truncate(MAX_LINES);
        lines.push(format!("… {} moves in all, which --format json gives", grouped(game.moves() as u64)));
    }
    format!(
        "{LABEL}{}\n",
        printable(&lines.join("\n")).replace('\n', &format!("\n{}", " ".repeat(LABEL.len())))
    )
}

/// The warnings given so far, so that each place in the rules gets only one.
#[derive(Default)]
pub struct Warned(Vec<Diagnostic>);

impl Warned {
    pub fn of(&mut self, warnings: Vec<Diagnostic>) {
        for warning in warnings {
            if self.0.iter().all(|earlier| earlier.place() != warning.place()) {
                report(&warning);
                self.0.push(warning);
            }
        }
    }
}
