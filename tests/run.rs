//! Running the real program.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

/// The program, with arguments as a shell would split them.
pub fn command(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_carom"));
    command.args(shlex::split(arguments).expect("the quotes match")).env_remove("CLICOLOR_FORCE");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// Runs in a folder, with something on standard input.
pub fn carom_in(folder: impl AsRef<Path>, arguments: &str, input: impl AsRef<[u8]>) -> Ran {
    let mut child = command(arguments).current_dir(folder).spawn().unwrap();
    // The program may end without reading.
    _ = child.stdin.take().unwrap().write_all(input.as_ref());
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).expect("the program prints UTF-8");
    Ran {
        code: output.status.code().expect("no signal ends it"),
        out: text(output.stdout),
        err: text(output.stderr),
    }
}

pub fn carom(arguments: &str, input: impl AsRef<[u8]>) -> Ran {
    carom_in(env!("CARGO_MANIFEST_DIR"), arguments, input)
}

/// Runs beside a rule file called `p.carom`.
pub fn with_rules(rules: &str, arguments: &str, input: &str) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("p.carom"), rules).unwrap();
    carom_in(&folder, arguments, input)
}

impl Ran {
    /// Standard output, after a run that ended with a code.
    #[track_caller]
    pub fn exits(&self, code: i32) -> &str {
        assert_eq!(self.code, code, "{}{}", self.out, self.err);
        &self.out
    }

    #[track_caller]
    pub fn says(&self, words: &str) -> &Self {
        assert!(self.err.contains(words), "{words:?} is not in:\n{}", self.err);
        self
    }

    pub fn json(&self) -> Vec<serde_json::Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// The answer to a level, through the library.
pub fn answer(level: &carom::Level) -> Option<i64> {
    match level.solve(&carom::Options::new()).unwrap() {
        carom::Outcome::Solved(solution) => Some(solution.answer()),
        carom::Outcome::Unsolvable => None,
        other => panic!("no limit was set, but: {other:?}"),
    }
}
