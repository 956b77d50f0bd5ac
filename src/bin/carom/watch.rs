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
        let (session, is_over) = (Session { is_watched, ..Session::default() }, AtomicBool::new(false));
        let await_change = || {
            while !session.files.have_changed() && !is_over.load(Relaxed) {
                std::thread::sleep(POLL);
            }
            session.interrupt.store(true, Relaxed);
        };
        let last = std::thread::scope(|scope| {
            // If the system refuses a thread, a change is seen only once the command is done.
            _ = std::thread::Builder::new().spawn_scoped(scope, await_change);
            match command(&session) {
                Ok(_) if !output::is_closed() => {}
                Err(Stop::Invalid(diagnostics)) if !session.files.paths().is_empty() => {
                    diagnostics.iter().for_each(output::report);
                }
                last => {
                    is_over.store(true, Relaxed);
                    return Some(last);
                }
            }
            output::remark("Watching for changes. Ctrl-C ends this.\n");
            await_change();
            None
        });
        if let Some(last) = last {
            return last;
        }
        // An editor may still be writing.
        std::thread::sleep(POLL / 2);
    }
}
