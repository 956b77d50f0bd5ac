//! Results go to standard output, and all else to standard error.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use anstyle::Style;
use serde_json::{Value, json};

use crate::diagnostic::{Diagnostic, printable};
use crate::render::Paper;

pub fn print(text: &str) -> io::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(text.as_bytes()).and_then(|()| out.flush())
}

/// Writes to standard error. If that fails, there is nowhere left to say so.
pub fn remark(text: &str) {
    _ = io::stderr().write_all(text.as_bytes());
}

pub fn report(diagnostic: &Diagnostic) {
    remark(&(diagnostic.render(has_colour(&io::stderr())) + "\n"));
}

fn has_colour(stream: &impl IsTerminal) -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    !is_set("NO_COLOR")
        && (is_set("CLICOLOR_FORCE")
            || (stream.is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb")))
}

/// What standard output can show.
pub fn paper() -> Paper {
    let width = terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| usize::from(width.0));
    Paper { width: width.map_or(100, |width| width.max(20)), colour: has_colour(&io::stdout()) }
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

/// A number where the text is one.
pub fn number_or_text(text: &str) -> Value {
    text.parse::<i64>()
        .ok()
        .filter(|number| number.to_string() == text)
        .map_or_else(|| text.into(), Value::from)
}

/// Opens a file for a result. `-` is standard output.
pub fn create(path: &Path) -> Result<Box<dyn Write>, Diagnostic> {
    if path == Path::new("-") {
        return Ok(Box::new(io::stdout()));
    }
    Ok(Box::new(File::create(path).map_err(|error| unwritable(path, &error))?))
}

pub fn unwritable(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error("unwritable-file", format!("`{}` can't be written: {error}.", path.display()))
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
