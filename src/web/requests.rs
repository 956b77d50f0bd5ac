//! Each request and its answer. `web/src/engine/protocol.ts` has the same types.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::session::{Project, Refusal, Session};
use crate::api::unstable::editor::{Position, Stroke, without_spoilers};
use crate::api::unstable::game::Hint;
use crate::api::unstable::host::tell;
use crate::api::unstable::text::meaning;
use crate::api::unstable::{Detail, Halt, Progress, Source, Test, Verdict, shipped};
use crate::api::{Conclusion, Error, Level, Options, Puzzle};

const MAX_PROBLEMS: usize = 200;
/// More would hold the page up while it is drawn.
const MAX_DRAWN_BYTES: usize = 6 << 20;
/// A longer solution is spelled, but can't be watched.
const MAX_WATCHED: usize = 5000;

#[derive(Deserialize)]
pub struct Request {
    /// Those that follow are about the last that was given.
    project: Option<Project>,
    what: What,
    /// The text of a level, and the moves made on it.
    #[serde(default)]
    level: String,
    #[serde(default)]
    path: Vec<String>,
    #[serde(default)]
    limits: Limits,
}

#[derive(Default, Deserialize)]
struct Limits {
    megabytes: Option<u64>,
    milliseconds: Option<u64>,
    states: Option<u64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum What {
    Examples(()),
    Decode(Vec<u8>),
    Check(()),
    Complete(Position),
    Hover(Position),
    Format(()),
    /// The levels of a collection, each as the rules would write it.
    Split(String),
    WithoutSpoilers(()),
    Stage(()),
    View(()),
    Explain(String),
    Blank(()),
    Easel(()),
    Paint(Vec<Stroke>),
    Hint(()),
    Solve(()),
    /// Whether to solve it again without each of its parts.
    Analyze(bool),
    Test(()),
}

impl Limits {
    fn options(&self) -> Options {
        let report = |Progress { states, lower_bound }| {
            tell(&json!({ "progress": { "states": states, "lower_bound": lower_bound } }).to_string());
        };
        Options::new()
            .max_memory(self.megabytes.unwrap_or(512) << 20)
            .limits(self.milliseconds.map(Duration::from_millis), self.states)
            .progress(report)
    }
}

fn text(result: impl Serialize) -> String {
    serde_json::to_string(&result).expect("it is plain data")
}

fn drawn(result: Option<impl Serialize>) -> Result<String, Refusal> {
    result
        .map(text)
        .filter(|text| text.len() <= MAX_DRAWN_BYTES)
        .ok_or_else(|| Refusal("This board is too large to draw.".into()))
}

/// The result, as JSON.
pub fn answer(session: &mut Session, request: Request) -> Result<String, Refusal> {
    let Request { project, what, level, path, limits } = request;
    project.into_iter().for_each(|project| session.open(project));
    let options = &limits.options();
    Ok(match what {
        What::Examples(()) => text(Puzzle::shipped_names().map(example).collect::<Result<Value, _>>()?),
        What::Decode(bytes) => text(&Source::decode("", bytes).text),
        What::Check(()) => {
            let document = session.document();
            let problems: Vec<_> = document.problems().take(MAX_PROBLEMS).collect();
            let mut checked =
                json!({ "problems": problems, "title": document.title(), "levels": document.levels() });
            checked["imports"] = session.imports().into();
            text(checked)
        }
        What::Complete(at) => text(json!(session.document().completions(at))),
        What::Hover(at) => text(json!(session.document().hover(at))),
        What::Format(()) => text(json!(session.document().formatting())),
        What::Split(collection) => text(split(session.puzzle()?, &collection, options)),
        What::WithoutSpoilers(()) => {
            let Project { name, text: rules, files } = session.project();
            let files: Value = files.iter().map(|(path, text)| (path, without_spoilers(text))).collect();
            text(json!({ "name": name, "text": without_spoilers(rules), "files": files }))
        }
        What::Stage(()) => drawn(session.table(&level, &path)?.stage())?,
        What::View(()) => drawn(session.table(&level, &path)?.view())?,
        What::Explain(name) => drawn(Some(session.table(&level, &path)?.explain(&name)?))?,
        What::Blank(()) => text(session.puzzle()?.blank_level()),
        What::Easel(()) => drawn(Some(session.puzzle()?.painter(&level)?.easel()?))?,
        What::Paint(strokes) => {
            let mut painter = session.puzzle()?.painter(&level)?;
            strokes.iter().for_each(|stroke| painter.apply(stroke));
            // An edit that would leave the text unreadable is refused.
            painter.easel()?;
            text(painter.text())
        }
        What::Hint(()) => {
            let table = session.table(&level, &path)?;
            text(match table.game.hint(options)() {
                Hint::Play { number, cost, .. } => {
                    json!({ "verdict": "play", "name": table.name(number), "to_go": cost })
                }
                Hint::Hopeless => json!({ "verdict": "hopeless" }),
                Hint::Unknown(limit) => json!({ "verdict": "unknown", "why": limit.to_string() }),
                Hint::None => json!({ "verdict": "unknown", "why": "the search failed" }),
            })
        }
        What::Solve(()) => text(solve(&session.level(&level)?, options)?),
        What::Analyze(ablates) => text(analyze(&session.level(&level)?, ablates, options)?),
        What::Test(()) => {
            text(session.puzzle()?.tests().iter().map(|each| test(each, options)).collect::<Value>())
        }
    })
}

fn example(name: &str) -> Result<Value, Refusal> {
    let (source, puzzle) = (shipped(name).map_err(Error::from)?, Puzzle::shipped(name)?);
    Ok(json!({ "name": name, "title": puzzle.title(), "goal": puzzle.goal(), "text": source.text }))
}

fn split(puzzle: &Puzzle, collection: &str, options: &Options) -> Value {
    let mut entries = puzzle.entries(&Source::new("levels", collection));
    let levels: Value = (entries.by_ref())
        .map(|entry| {
            let (title, line) = (entry.title().map(String::from), entry.place().line_and_column().0);
            match entry.load(options) {
                Ok((level, _)) => json!({ "title": title, "line": line, "text": level.to_string() }),
                Err(halt) => json!({ "title": title, "line": line, "error": Refusal::from(halt).0 }),
            }
        })
        .collect();
    json!({ "levels": levels, "warnings": entries.warnings() })
}

fn solve(level: &Level, options: &Options) -> Result<Value, Refusal> {
    let report = level.search(options);
    let search = report.result;
    let limit = match search.halt {
        Some(Halt::Limit(limit)) => Some(limit.to_string()),
        Some(invalid) => return Err(invalid.into()),
        None => None,
    };
    let watched = search
        .solution
        .as_ref()
        .map(|solution| solution.transcript())
        .filter(|game| game.moves() <= MAX_WATCHED);
    Ok(json!({
        "status": search.status,
        "answer": search.answer,
        "lower_bound": search.lower_bound,
        "limit": limit,
        "states": report.stats.states,
        "solution": search.solution,
        "path": watched.map(|game| game.path(options)),
        "unsolvability": (search.status == Conclusion::Unsolvable).then(|| level.unsolvability(options)),
        "warnings": report.warnings,
    }))
}

fn analyze(level: &Level, ablates: bool, options: &Options) -> Result<Value, Refusal> {
    let analysis = match level.explore(false, options).result {
        Ok(space) => space.analysis(ablates),
        Err(Halt::Limit(limit)) => return Ok(json!({ "limit": limit.to_string() })),
        Err(invalid) => return Err(invalid.into()),
    };
    let lines =
        analysis.describe(usize::MAX, 0, "").into_iter().filter(|(name, _)| !meaning(name).is_empty());
    let loss = (analysis.earliest_loss.as_ref())
        .map(|loss| level.check_moves(&Source::new("moves", &loss.moves), Detail::Spelling, options))
        .transpose()?;
    Ok(json!({
        "findings": lines.map(|(name, found)| json!([name, meaning(name), found])).collect::<Value>(),
        "earliest_loss": loss.map(|game| game.transcript().path(options)),
        "hardest_start": analysis.hardest_start.map(|start| start.level),
        "without": analysis.without,
    }))
}

fn test(test: &Test, options: &Options) -> Value {
    let result = test.run(options);
    let (verdict, line, detail) = match result.verdict {
        Verdict::Passed => ("passed", None, String::new()),
        Verdict::Failed(error, picture) => {
            ("failed", error.line(), Refusal::from(Error::from(error)).0 + "\n" + &picture)
        }
        Verdict::Invalid(error) => ("failed", error.line(), Refusal::from(Error::from(error)).0),
        Verdict::Stopped(limit) => ("stopped", None, limit.to_string()),
        Verdict::Unfinished(search) => ("stopped", None, search.describe(|_| "")),
    };
    json!({ "title": result.title, "verdict": verdict, "line": line, "detail": detail.trim_end() })
}
