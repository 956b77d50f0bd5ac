//! Signals that end the work, so that a command can finish in good order.

use std::sync::Arc;

use signal_hook::consts::SIGINT;
use signal_hook::flag;

use super::Session;

// Where no handler can be set, a signal keeps its usual meaning.
impl Session {
    /// From now on Ctrl-C ends the searches, so that what they have proven is printed. A second one ends the program.
    pub fn catch_ctrl_c(&self) {
        if !self.is_watched {
            _ = flag::register_conditional_shutdown(SIGINT, 130, Arc::clone(&self.interrupt))
                .and_then(|_| flag::register(SIGINT, Arc::clone(&self.interrupt)));
        }
    }

    /// From now on, any signal that would end the program at once only ends the work, however often it comes.
    pub fn catch_all_signals(&self) {
        _ = flag::register(SIGINT, Arc::clone(&self.interrupt));
        #[cfg(unix)]
        {
            use signal_hook::consts::{SIGALRM, SIGHUP, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU};
            for signal in [SIGTERM, SIGHUP, SIGQUIT, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU] {
                if !is_ignored(signal) {
                    _ = flag::register(signal, Arc::clone(&self.interrupt));
                }
            }
        }
    }
}

/// As `nohup` leaves SIGHUP.
#[cfg(unix)]
#[allow(unsafe_code)]
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills that in.
    unsafe {
        let mut now: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut now) == 0 && now.sa_sigaction == libc::SIG_IGN
    }
}
