//! `carom solve`.

use std::path::Path;

use anstyle::Style;
use carom::unstable::text::{grouped, many, printable};
use carom::unstable::{Entry, Halt, Quote, Report, Search, Solutions, Unfinished, Unsolvability};
use carom::{Conclusion, Level, Options};
use serde::Serialize;

use super::args::{Format, Solve};
use super::destination::Destination;
use super::levels::{Done, Job, each_of};
use super::output::{heading, moves_text, remedy};
use super::{Exit, Session, Stop, stats};

#[derive(Serialize)]
struct Json<'a> {
    #[serde(flatten)]
    search: &'a Search,
    #[serde(flatten)]
    all: Option<&'a Solutions>,
}

pub fn run(session: &Session, args: &Solve) -> Result<Exit, Stop> {
    let search = &args.search;
    if let Some(path) = &args.svg {
        let (puzzle, level) = session.one_level(&search.levels)?;
        let svg = session.destination(path)?;
        return each_of(session, search, (puzzle, std::iter::once(level)), &|job, entry, options| {
            solve(job, entry, options, args, Some(&svg))
        });
    }
    each_of(session, search, session.levels(&search.levels)?, &|job, entry, options| {
        solve(job, entry, options, args, None)
    })
}

fn solve(job: &Job, entry: Entry, options: &Options, args: &Solve, svg: Option<&Destination>) -> Done {
    let (is_brief, left) = (job.args.format == Format::Answer, || options.clone().after(job.began.elapsed()));
    let (level, options) = match entry.load(options) {
        Ok(loaded) => loaded,
        Err(halt) => return describe(job, None, (halt.into(), None), None, options),
    };
    let options = options.fast(args.fast).moves(!is_brief || svg.is_some());
    let (report, printed) = match is_brief {
        true => {
            let (report, printed) = level.search_and_print(job.number, &options);
            (report, Some(printed))
        }
        false => (level.search(&options), None),
    };
    let drawn = svg.map_or(Ok(()), |svg| draw(job, &level, &report.result, svg, &left()));
    let listed = match report.result.status {
        _ if !args.all || is_brief => None,
        Conclusion::Solved => Some(level.optimal_solutions(args.max_solutions, &left())),
        Conclusion::Unsolvable => Some(Ok(Solutions::default())),
        _ => None,
    };
    let all = listed.iter().flatten().next();
    let mut done = describe(job, Some(&level), (report, printed), all, &left().fast(args.fast));
    done.result
        .extend(all.filter(|all| all.optimal_solutions > 0 && job.args.format == Format::Human).map(listing));
    for (halt, undone) in
        [(listed.and_then(Result::err), "all solutions were found"), (drawn.err(), "it was drawn")]
    {
        if let Some(Halt::Limit(limit)) = &halt {
            done.remarks += &format!("Level {}: {limit}{} before {undone}\n", job.number, remedy(limit));
        }
        done = done.halted(halt);
    }
    if args.svg.as_deref() == Some(Path::new("-")) {
        done.remarks.insert_str(0, &std::mem::take(&mut done.result));
    }
    done
}

fn describe(
    job: &Job,
    level: Option<&Level>,
    (report, printed): (Report<Search>, Option<String>),
    all: Option<&Solutions>,
    options: &Options,
) -> Done {
    let Report { result: search, stats, warnings } = report;
    let measure = job.puzzle.measure();
    let caveat = match &search.halt {
        Some(Halt::Limit(limit)) => {
            let lower_bound = search.lower_bound.map(|bound| (measure.into(), bound));
            Some(Unfinished { limit: limit.clone(), states: stats.states, lower_bound }.describe(remedy))
        }
        _ => (search.optimal == Some(false)).then(|| match search.lower_bound {
            Some(bound) => format!("it may not be optimal; `{}` is at least {bound}", printable(measure)),
            None => "it may not be optimal".into(),
        }),
    };
    let (mut done, figures) = (Done { warnings, ..Done::default() }, || stats::if_asked(job.args, &stats));
    done.result = match job.args.format {
        Format::Answer => {
            done.remarks.extend(caveat.map(|caveat| format!("Level {}: {caveat}\n", job.number)));
            done.remarks += &figures();
            let gap = if job.is_first { String::new() } else { job.puzzle.between_levels() };
            printable(&(gap + &printed.unwrap_or_else(|| format!("{}\n", search.answer))))
        }
        Format::Json => job.json(Json { search: &search, all }, search.halt.as_ref(), Some(&stats)),
        Format::Human => {
            let caveat = caveat.map(|caveat| format!(" ({caveat})")).unwrap_or_default();
            let rest = match (&search.solution, search.status, level) {
                (Some(solution), ..) => {
                    let (game, paper) = (solution.transcript(), job.paper);
                    format!(
                        "{caveat}\n{}{}\n{}",
                        moves_text(game, paper),
                        figures(),
                        game.story(paper, options)
                    )
                }
                (_, Conclusion::Unsolvable, Some(level)) => {
                    format!(" (unsolvable)\n{}{}", unsolvable(&level.unsolvability(options)), figures())
                }
                (_, Conclusion::Invalid, _) => " (the level is not valid)\n".into(),
                _ => format!("{caveat}\n{}", figures()),
            };
            let answer = job.paper.styled(&search.answer.to_string(), Style::new().bold());
            format!("{}\nAnswer: {answer}{rest}", job.heading())
        }
    };
    done.halted(search.halt)
}

fn unsolvable(why: &Unsolvability) -> String {
    let limits: Vec<_> =
        why.limits.iter().map(|(measure, limit)| format!("`{measure}` up to {limit}")).collect();
    let with = if limits.is_empty() { "" } else { " with " };
    let mut text = format!("No win can be reached{with}{}.", limits.join(" and "));
    text.extend(why.states.map(|states| match states {
        0 => " The level is lost as it starts.".into(),
        _ => format!(" The level has {}.", many(states, "state")),
    }));
    text.extend(
        why.without_limits.map(|answer| format!("\nWith no such limit, the answer would be {answer}.")),
    );
    for (label, quotes) in [
        ("Never met", &why.never_met),
        ("Never met without losing", &why.lost_first),
        ("Each part is met, but never all at once", &why.never_together),
    ] {
        text.extend(
            quotes
                .iter()
                .map(|Quote { text, file, line }| format!("\n{label}: `{text}` ({file}, line {line})")),
        );
    }
    printable(&text) + "\n"
}

fn listing(&Solutions { optimal_solutions: count, solutions: ref all }: &Solutions) -> String {
    let at_least = if count == u64::MAX { "at least " } else { "" };
    let mut text = format!("\nOptimal solutions: {at_least}{}\n", grouped(count));
    text.extend(all.iter().map(|solution| printable(solution) + "\n"));
    if count > all.len() as u64 {
        text += &format!("… only the first {} are listed (--max-solutions)\n", grouped(all.len() as u64));
    }
    text
}

fn draw(job: &Job, level: &Level, search: &Search, svg: &Destination, options: &Options) -> Result<(), Halt> {
    let verdict = match search.status {
        Conclusion::Solved => format!("answer {}", search.answer),
        Conclusion::Unsolvable => "unsolvable".into(),
        _ => return Ok(()),
    };
    let title = format!("{} · {verdict}", heading(job.number, job.title.as_deref()));
    Ok(svg.save(&level.svg(search.solution.as_ref(), &title, options)?)?)
}
