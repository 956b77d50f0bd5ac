//! Running the real program.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The program, with arguments as a shell would split them.
pub fn command(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_carom"));
    command.args(shlex::split(arguments).expect("the quotes match")).env_remove("CLICOLOR_FORCE");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// Runs a command to its end, with something on standard input.
pub fn finish(command: &mut Command, input: &[u8]) -> Ran {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        // The program may end without reading it all.
        scope.spawn(move || drop(stdin.write_all(input)));
        child.wait_with_output().unwrap()
    });
    let text = |bytes| String::from_utf8(bytes).expect("the program prints UTF-8");
    let (out, err) = (text(output.stdout), text(output.stderr));
    Ran { code: output.status.code().unwrap_or_else(|| panic!("a signal ended it:\n{err}")), out, err }
}

pub fn carom_in(folder: impl AsRef<Path>, arguments: &str, input: impl AsRef<[u8]>) -> Ran {
    finish(command(arguments).current_dir(folder), input.as_ref())
}

pub fn carom(arguments: &str, input: impl AsRef<[u8]>) -> Ran {
    carom_in(root(), arguments, input)
}

/// A folder to run in, which is removed when it is dropped.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path().join(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path().join(name)).unwrap()
    }

    pub fn carom(&self, arguments: &[&str]) -> Ran {
        self.carom_with_input(arguments, "")
    }

    pub fn carom_with_input(&self, arguments: &[&str], input: &str) -> Ran {
        finish(command("").args(arguments).current_dir(self.path()), input.as_bytes())
    }
}

/// Runs beside a rule file called `p.carom`.
pub fn with_rules(rules: &str, arguments: &str, input: &str) -> Ran {
    let folder = Folder::new();
    folder.write("p.carom", rules);
    carom_in(folder.path(), arguments, input)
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
