//! `--watch`: running a command again whenever a file that it read changes.

use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use super::{Exit, Session, Stop, output};

/// Asking for a few files' dates costs next to nothing, and unlike notifications it survives
/// editors that save by renaming, and network drives.
pub const POLL: Duration = Duration::from_millis(100);

/// Runs a command once, or if `is_watched`, until the program is ended.
pub fn maybe(is_watched: bool, command: &dyn Fn(&Session) -> Result<Exit, Stop>) -> Result<Exit, Stop> {
    if !is_watched {
        return command(&Session::default());
    }
    loop {
        if io::stdout().is_terminal() {
            output::print("\x1b[H\x1b[2J")?;
        }
        let (session, is_broken) = (Session { is_watched, ..Session::default() }, AtomicBool::new(false));
        std::thread::scope(|scope| {
            scope.spawn(|| {
                while !session.files.have_changed() && !is_broken.load(Relaxed) {
                    std::thread::sleep(POLL);
                }
                session.interrupt.store(true, Relaxed);
            });
            match command(&session) {
                Ok(_) => {}
                Err(Stop::Invalid(diagnostics)) if session.files.are_any() => {
                    diagnostics.iter().for_each(output::report);
                }
                Err(stop) => {
                    is_broken.store(true, Relaxed);
                    return Err(stop);
                }
            }
            output::remark("Watching for changes. Ctrl-C ends this.\n");
            Ok(())
        })?;
        // An editor may still be writing.
        std::thread::sleep(POLL / 2);
    }
}
