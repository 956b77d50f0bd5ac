//! `carom report`.

use carom::unstable::{Halt, PageRequest};

use super::args::Report;
use super::output::{self, Warned, heading, remedy};
use super::progress::ProgressLine;
use super::{Exit, Session, Stop};

pub fn run(session: &Session, args: &Report) -> Result<Exit, Stop> {
    let (_, (number, entry)) = session.one_level(&args.levels)?;
    let (destination, progress) = (session.destination(&args.output)?, ProgressLine::default());
    let options = progress.follow(heading(number, None), &session.options(&args.effort));
    let request = PageRequest { heading: &heading(number, entry.title()), is_quick: args.quick, remedy };
    session.catch_ctrl_c();
    let (level, options) = match entry.load(&options) {
        Ok(loaded) => loaded,
        Err(Halt::Invalid(error)) => return Err(error.into()),
        Err(Halt::Limit(limit)) => {
            output::remark(&format!("Level {number}: {limit}{}\n", remedy(&limit)));
            return Ok(Exit::Limit);
        }
    };
    let page = level.web_page(&request, &options)?;
    progress.aside(|| Warned::default().of(page.warnings));
    destination.save(&page.html)?;
    page.omission.inspect(|why| output::remark(&format!("{why}\n")));
    Ok(if page.is_cut_short { Exit::Limit } else { Exit::Answered })
}
