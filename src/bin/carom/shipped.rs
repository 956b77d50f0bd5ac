//! `carom list`, `show` and `new`.

use std::path::Path;

use super::{Exit, Stop, destination, output};
use carom::Puzzle;
use carom::unstable::shipped;
use carom::unstable::text::printable;

const TEMPLATE: &str = include_str!("template.carom");

pub fn list() -> Result<Exit, Stop> {
    let width = Puzzle::shipped_names().map(str::len).max().unwrap_or(0);
    let line = |name| {
        let source = shipped(name).expect("it is listed");
        let comment: Vec<_> = source.text.lines().map_while(|line| line.strip_prefix("// ")).collect();
        let comment = comment.join(" ");
        format!("{name:width$}  {}\n", comment.split_inclusive(". ").next().unwrap_or_default().trim_end())
    };
    output::print(&Puzzle::shipped_names().map(line).collect::<String>())?;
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
