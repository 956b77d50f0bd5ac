//! `carom count`.

use carom::unstable::{Count, Halt, Report, Unfinished};

use super::args::{Format, Search};
use super::levels::{Done, each_of};
use super::output::remedy;
use super::{Exit, Session, Stop, stats};

pub fn run(session: &Session, args: &Search) -> Result<Exit, Stop> {
    each_of(session, args, session.levels(&args.levels)?, &|job, entry, options| {
        let Report::<Count> { result: count, stats, warnings } =
            entry.load(options).map_or_else(Report::from, |(level, options)| level.count_states(&options));
        let mut done = Done { warnings, ..Done::default() };
        if args.format == Format::Json {
            done.result = job.json(&count, count.halt.as_ref(), Some(&stats));
        } else {
            if let Some(Halt::Limit(limit)) = count.halt.clone() {
                let search = Unfinished { limit, states: stats.states, lower_bound: None };
                done.remarks = format!("Level {}: {}\n", job.number, search.describe(remedy));
            }
            done.result = format!("{}\n", count.answer);
            done.remarks += &stats::if_asked(args, &stats);
        }
        done.halted(count.halt)
    })
}
