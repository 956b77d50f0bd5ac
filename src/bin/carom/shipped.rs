//! `carom list`, `show` and `new`.

use std::path::Path;

use super::{Exit, Stop, destination, output};
use carom::diagnostic::printable;
use carom::files::{SHIPPED, shipped};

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
    destination::save_new(&path, source.as_ref().map_or(TEMPLATE, |source| &source.text))?;
    output::print(&printable(&format!(
        "Wrote {name}. Try `carom solve {name}`, `carom play {name}` and `carom test {name}`.\n"
    )))?;
    Ok(Exit::Answered)
}
