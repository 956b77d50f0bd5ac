//! `carom explain`, which prints from the manual's page of diagnostics.

use super::{Exit, Stop, output};
use carom::Diagnostic;
use carom::unstable::text::nearest;

const PAGE: &str = include_str!("../../../docs/diagnostics.md");

/// Each code, and what the page says of it.
fn entries() -> impl Iterator<Item = (&'static str, &'static str)> {
    PAGE.split("\n### ").skip(1).filter_map(|section| {
        let (code, text) = section.split("\n## ").next()?.split_once('\n')?;
        Some((code.trim(), text.trim()))
    })
}

pub fn run(code: Option<&str>) -> Result<Exit, Stop> {
    let Some(code) = code else {
        let width = entries().map(|(code, _)| code.len()).max().unwrap_or(0);
        let line = |(code, text): (&str, &str)| {
            format!("{code:width$}  {}\n", text.lines().next().unwrap_or_default())
        };
        output::print(&entries().map(line).collect::<String>())?;
        return Ok(Exit::Answered);
    };
    // People paste `error[unknown-name]` whole.
    let code = code.rsplit('[').next().unwrap_or(code).trim_end_matches(']');
    let Some((_, text)) = entries().find(|(each, _)| *each == code) else {
        let near = nearest(code, entries().map(|(each, _)| each));
        let help =
            near.map_or("`carom explain` lists them.".into(), |near| format!("Did you mean `{near}`?"));
        return Err(Diagnostic::error("bad-call", format!("No diagnostic has the code `{code}`."))
            .with_help(help)
            .into());
    };
    let (mut page, mut is_example) = (format!("{code}\n\n"), false);
    for line in text.lines() {
        match line {
            _ if line.starts_with("```") => is_example = !is_example,
            "" => page.push('\n'),
            _ => page += &format!("{}{line}\n", if is_example { "    " } else { "" }),
        }
    }
    output::print(&page)?;
    Ok(Exit::Answered)
}
