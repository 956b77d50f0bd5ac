//! `carom list`, `show` and `new`.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::Path;

use super::{Exit, Stop, output};
use crate::diagnostic::{Diagnostic, printable};
use crate::files::{SHIPPED, shipped};

const TEMPLATE: &str = include_str!("template.carom");

pub fn list() -> Result<Exit, Stop> {
    let width = SHIPPED.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    let line = |(name, text): &(&str, &str)| {
        let comment: Vec<_> = text.lines().map_while(|line| line.strip_prefix("// ")).collect();
        let comment = comment.join(" ");
        format!("{name:width$}  {}\n", comment.split_inclusive(". ").next().unwrap_or_default().trim_end())
    };
    output::print(&SHIPPED.iter().map(line).collect::<String>())?;
    Ok(Exit::Answered)
}

pub fn show(name: &str) -> Result<Exit, Stop> {
    output::print(&shipped(name)?.text)?;
    Ok(Exit::Answered)
}

pub fn new(path: &Path, from: Option<&str>) -> Result<Exit, Stop> {
    let source = from.map(shipped).transpose()?;
    let path = if path.extension().is_none() { path.with_extension("carom") } else { path.into() };
    let name = path.display();
    let failed = |error: std::io::Error| match error.kind() {
        ErrorKind::AlreadyExists => Diagnostic::error("unwritable-file", format!("`{name}` exists already."))
            .with_help("carom never overwrites a file: choose another name."),
        kind => Diagnostic::error("unwritable-file", format!("`{name}` can't be written: {kind}.")),
    };
    let mut file = File::create_new(&path).map_err(failed)?;
    if let Err(error) = file.write_all(source.as_ref().map_or(TEMPLATE, |source| &source.text).as_bytes()) {
        // Half a rule file would only be in the way of the next try.
        _ = std::fs::remove_file(&path);
        return Err(failed(error).into());
    }
    output::print(&printable(&format!(
        "Wrote {name}. Try `carom solve {name}`, `carom play {name}` and `carom test {name}`.\n"
    )))?;
    Ok(Exit::Answered)
}
