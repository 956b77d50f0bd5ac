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
                // `nohup` leaves SIGHUP ignored.
                if disposition(signal) != Some(libc::SIG_IGN) {
                    _ = flag::register(signal, Arc::clone(&self.interrupt));
                }
            }
        }
    }
}

#[cfg(unix)]
#[allow(unsafe_code)]
fn disposition(signal: libc::c_int) -> Option<libc::sighandler_t> {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills that in.
    unsafe {
        let mut now: libc::sigaction = std::mem::zeroed();
        (libc::sigaction(signal, std::ptr::null(), &raw mut now) == 0).then_some(now.sa_sigaction)
    }
}

/// A signal that would end the program in the middle of some short work ends it afterwards.
#[cfg(unix)]
#[allow(unsafe_code)]
pub fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    use std::sync::atomic::{AtomicI32, Ordering::SeqCst};
    static PENDING: AtomicI32 = AtomicI32::new(0);
    extern "C" fn defer(signal: libc::c_int) {
        PENDING.store(signal, SeqCst);
    }
    let mut signals = vec![SIGINT, libc::SIGTERM, libc::SIGHUP];
    signals.retain(|&signal| disposition(signal) == Some(libc::SIG_DFL));
    // SAFETY: the handler only stores to an atomic, and takes the place of no other.
    let handle = |handler| signals.iter().for_each(|&signal| _ = unsafe { libc::signal(signal, handler) });
    handle(defer as extern "C" fn(libc::c_int) as libc::sighandler_t);
    let result = work();
    handle(libc::SIG_DFL);
    if let signal @ 1.. = PENDING.swap(0, SeqCst) {
        _ = signal_hook::low_level::raise(signal);
    }
    result
}

#[cfg(not(unix))]
pub fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    work()
}
