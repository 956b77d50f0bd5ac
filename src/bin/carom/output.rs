//! Results go to standard output, and all else to standard error.

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anstream::{AutoStream, ColorChoice};
use anstyle::Style;
use serde_json::{Value, json};

use carom::diagnostic::{Diagnostic, printable, printable_json};
use carom::render::Paper;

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

pub fn json_line(object: &Value) -> String {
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

/// Text from a user's file, in a style if the paper takes one.
pub fn styled(text: &str, style: Style, paper: Paper) -> String {
    let style = if paper.colour { style } else { Style::new() };
    format!("{style}{}{style:#}", printable(text))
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

/// 1234567 as "1,234,567".
pub fn grouped(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// "1 state", "1,234 states".
pub fn states(count: u64) -> String {
    format!("{} state{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// A number where the text is one.
pub fn number_or_text(text: &str) -> Value {
    text.parse::<i64>()
        .ok()
        .filter(|number| number.to_string() == text)
        .map_or_else(|| text.into(), Value::from)
}

pub fn diagnostic_json(diagnostic: &Diagnostic) -> Value {
    json!({
        "file": diagnostic.file(),
        "line": diagnostic.line(),
        "column": diagnostic.column(),
        "severity": diagnostic.severity().to_string(),
        "code": diagnostic.code(),
        "message": diagnostic.message(),
        "help": diagnostic.help(),
    })
}
