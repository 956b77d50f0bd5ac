//! Running the user's program on one input, and judging what it prints.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::process::{Child, Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::strays::Strays;

/// A program that prints more than this is ended.
const MAX_OUTPUT: u64 = 1 << 20;
const MAX_ERRORS: u64 = 64 << 20;
/// How much of the end of standard error is kept.
const KEPT_ERRORS: u64 = 2000;

pub struct Program<'a> {
    /// Never empty.
    pub words: &'a [OsString],
    pub timeout: Duration,
    pub strays: Strays,
}

#[derive(Clone)]
pub enum Failure {
    WrongAnswer,
    Crashed(ExitStatus),
    TimedOut,
    Flooded,
}

/// A run that went wrong.
#[derive(Clone)]
pub struct Misstep {
    pub failure: Failure,
    pub output: String,
    pub errors: String,
}

impl Program<'_> {
    /// Gives nothing if the program prints the expected words and exits with 0. If `stop` is set
    /// meanwhile, the program is ended as if its time were up.
    pub fn judge(&self, input: &str, expected: &str, stop: &AtomicBool) -> io::Result<Option<Misstep>> {
        // Unlike pipes, files block nobody, whatever the program reads, writes or leaves running.
        let (mut stdin, stdout, stderr) =
            (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
        stdin.write_all(input.as_bytes())?;
        stdin.rewind()?;
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]).stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        system::set_apart(&mut command);
        let (cut_short, status) = self.strays.run(&mut command, |child| {
            let cut_short = self.watch(child, [&stdout, &stderr], stop);
            system::kill(child);
            Ok((cut_short, child.wait()?))
        })?;
        let (output, errors) = (tail(stdout, MAX_OUTPUT)?, tail(stderr, KEPT_ERRORS)?);
        let is_right = output.split_whitespace().eq(expected.split_whitespace());
        let failure = cut_short?
            .or((!status.success()).then_some(Failure::Crashed(status)))
            .or((!is_right).then_some(Failure::WrongAnswer));
        Ok(failure.map(|failure| Misstep { failure, output, errors }))
    }

    /// Waits until the program ends, or must be ended.
    fn watch(
        &self,
        child: &mut Child,
        outputs: [&File; 2],
        stop: &AtomicBool,
    ) -> io::Result<Option<Failure>> {
        let began = Instant::now();
        while !system::has_ended(child)? {
            if began.elapsed() >= self.timeout || stop.load(Relaxed) {
                return Ok(Some(Failure::TimedOut));
            } else if outputs[0].metadata()?.len() > MAX_OUTPUT || outputs[1].metadata()?.len() > MAX_ERRORS {
                return Ok(Some(Failure::Flooded));
            }
            std::thread::sleep(
                (began.elapsed() / 8).clamp(Duration::from_micros(200), Duration::from_millis(5)),
            );
        }
        Ok(None)
    }
}

fn tail(mut file: File, most: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(most)))?;
    file.take(most).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// The program gets a process group of its own, so that whatever it starts is ended with it.
#[cfg(any(target_os = "linux", target_os = "macos"))]
mod system {
    use std::io;
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command};

    use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};

    pub fn set_apart(command: &mut Command) {
        command.process_group(0);
    }

    /// Leaves the child to be waited for, so that its number can't pass to another process before [`kill`].
    pub fn has_ended(child: &mut Child) -> io::Result<bool> {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        Ok(waitid(WaitId::Pid(Pid::from_child(child)), options)?.is_some())
    }

    pub fn kill(child: &mut Child) {
        // The child may have left its group, and either may be gone already.
        _ = kill_process_group(Pid::from_child(child), Signal::KILL);
        _ = child.kill();
    }
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
mod system {
    use std::io;
    use std::process::{Child, Command};

    pub fn set_apart(_: &mut Command) {}

    pub fn has_ended(child: &mut Child) -> io::Result<bool> {
        Ok(child.try_wait()?.is_some())
    }

    pub fn kill(child: &mut Child) {
        // It may be gone already.
        _ = child.kill();
    }
}
