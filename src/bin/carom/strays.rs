//! Processes that a program under `stress` started outside its process group, and left behind.
//!
//! On Linux this process is their subreaper, so each becomes its child once its own parent has ended.

use std::collections::BTreeSet;
use std::io;
use std::process::{Child, Command};
use std::sync::{Mutex, RwLock};

pub struct Strays {
    /// The children that are no strays: the running programs, and any that a shell handed down.
    known: Mutex<BTreeSet<u32>>,
    /// Shared by the running programs. Nothing says whose a stray is, so it is ended only when none runs.
    running: RwLock<()>,
}

impl Strays {
    pub fn adopt() -> Self {
        system::adopt_orphans();
        Self { known: Mutex::new(system::children()), running: RwLock::new(()) }
    }

    /// Starts a command, has `finish` end it and wait for it, and then ends what it left behind.
    pub fn run<T>(
        &self,
        command: &mut Command,
        finish: impl FnOnce(&mut Child) -> io::Result<T>,
    ) -> io::Result<T> {
        let known = || self.known.lock().expect("no holder panics");
        let strays = || {
            let known = known();
            &system::children() - &known
        };
        let sharing = self.running.read().expect("no holder panics");
        let mut child = {
            let mut known = known();
            command.spawn().inspect(|child| _ = known.insert(child.id()))?
        };
        let result = finish(&mut child);
        known().remove(&child.id());
        drop(sharing);
        if !strays().is_empty() {
            let _alone = self.running.write().expect("no holder panics");
            // Each that ends hands its own children on.
            while strays().into_iter().filter(|&stray| system::end(stray)).count() > 0 {}
        }
        result
    }
}

#[cfg(target_os = "linux")]
mod system {
    use std::collections::BTreeSet;
    use std::fs;

    use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, set_child_subreaper, waitpid};

    pub fn adopt_orphans() {
        _ = set_child_subreaper(Some(getpid()));
    }

    pub fn children() -> BTreeSet<u32> {
        let threads = fs::read_dir("/proc/self/task").into_iter().flatten().flatten();
        let lists: String =
            threads.flat_map(|thread| fs::read_to_string(thread.path().join("children"))).collect();
        lists.split_whitespace().flat_map(str::parse).collect()
    }

    /// Says whether it could. A child's number can't pass to another process before it is waited for.
    pub fn end(child: u32) -> bool {
        Pid::from_raw(child.cast_signed()).is_some_and(|child| {
            kill_process(child, Signal::KILL)
                .and_then(|()| waitpid(Some(child), WaitOptions::empty()))
                .is_ok()
        })
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    pub fn adopt_orphans() {}

    pub fn children() -> std::collections::BTreeSet<u32> {
        Default::default()
    }

    pub fn end(_: u32) -> bool {
        false
    }
}
