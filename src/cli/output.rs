//! Results go to standard output, and all else to standard error.

use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};
use std::path::Path;

use anstyle::Style;
use serde_json::{Value, json};

use super::Stop;
use crate::diagnostic::{Diagnostic, printable, printable_json};
use crate::render::Paper;

pub fn print(text: &str) -> io::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(text.as_bytes()).and_then(|()| out.flush())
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

/// Writes a result to a file, or with `-` to standard output.
///
/// It writes beside the file and then renames, so that a full disk, a limit or a crash leaves what was there whole.
pub fn replace<E: From<io::Error>>(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> Result<(), E>,
) -> Result<(), E> {
    let buffered = |out: &mut dyn Write| {
        let mut out = BufWriter::new(out);
        write(&mut out)?;
        Ok(out.flush()?)
    };
    let old = path.metadata().ok();
    match &old {
        _ if path == Path::new("-") => return buffered(&mut io::stdout().lock()),
        // A device or a pipe has nothing to lose, and must stay what it is.
        Some(old) if !old.is_file() => return buffered(&mut File::create(path)?),
        Some(old) if old.permissions().readonly() => {
            return Err(io::Error::from(ErrorKind::PermissionDenied).into());
        }
        _ => {}
    }
    let real = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let mut file = tempfile::Builder::new()
        .make_in(real.parent().unwrap_or(&real), |beside| File::create_new(beside))?;
    old.map_or(Ok(()), |old| file.as_file().set_permissions(old.permissions()))?;
    buffered(file.as_file_mut())?;
    file.as_file().sync_all()?;
    Ok(file.persist(&real).map(drop).map_err(|failure| failure.error)?)
}

/// As [`replace`], for a text.
pub fn save(path: &Path, text: &str) -> Result<(), Stop> {
    replace(path, |out| out.write_all(text.as_bytes())).map_err(|error| unsaved(path, error))
}

pub fn unsaved(path: &Path, error: io::Error) -> Stop {
    if path == Path::new("-") { error.into() } else { unwritable(path, &error).into() }
}

/// Writes a file that must not exist yet, whole or not at all.
pub fn save_new(path: &Path, text: &str) -> Result<(), Diagnostic> {
    let mut file = File::create_new(path).map_err(|error| unwritable(path, &error))?;
    file.write_all(text.as_bytes()).map_err(|error| {
        _ = std::fs::remove_file(path);
        unwritable(path, &error)
    })
}

pub fn unwritable(path: &Path, error: &io::Error) -> Diagnostic {
    let name = path.display();
    let why = match error.kind() {
        ErrorKind::AlreadyExists => {
            return Diagnostic::error("unwritable-file", format!("`{name}` exists already."))
                .with_help("It is never overwritten: choose another name.");
        }
        ErrorKind::NotFound => "there is no such folder".into(),
        ErrorKind::IsADirectory => "it is a folder".into(),
        kind => kind.to_string(),
    };
    Diagnostic::error("unwritable-file", format!("`{name}` can't be written: {why}."))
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
