//! The `carom` program: the command line and the language server. It sees only the library's facade.

mod analyze;
mod args;
mod check;
mod count;
mod destination;
mod explain;
mod fmt;
mod generate;
mod graph;
mod input;
mod levels;
mod lsp;
mod making;
mod memory;
mod output;
mod play;
mod program;
mod progress;
mod replay;
mod report;
mod shipped;
mod signals;
mod solve;
mod stats;
mod strays;
mod stress;
mod test;
mod watch;

use std::io;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use clap::{CommandFactory, FromArgMatches};

use args::{Cli, Command};
use carom::Diagnostic;
use carom::unstable::host::Files;
use carom::unstable::{Exceeded, Halt};

#[global_allocator]
static ALLOCATOR: memory::Allocator = memory::Allocator;

/// How a run ends. Of several, the last in this order counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Answered,
    Limit,
    Refuted,
    Invalid,
}

/// Why a command ends early.
enum Stop {
    Invalid(Vec<Diagnostic>),
    Output(io::Error),
    Limit(Exceeded),
}

impl From<Exceeded> for Stop {
    fn from(limit: Exceeded) -> Self {
        Self::Limit(limit)
    }
}

impl From<Halt> for Stop {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Invalid(error) => error.into(),
            Halt::Limit(limit) => limit.into(),
        }
    }
}

/// Loading rules sets no limit, so all that can come of it is mistakes.
impl From<carom::Error> for Stop {
    fn from(error: carom::Error) -> Self {
        Self::Invalid(error.diagnostics().into())
    }
}

impl From<Diagnostic> for Stop {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Invalid(vec![diagnostic])
    }
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

/// What one run of a command shares.
#[derive(Default)]
struct Session {
    files: Files,
    /// Ends every search.
    interrupt: Arc<AtomicBool>,
    /// Whether a change to a file is what interrupts, and Ctrl-C ends the program.
    is_watched: bool,
}

/// Runs the command that the process's arguments name.
fn main() -> ExitCode {
    let call = Cli::command().get_matches();
    memory::limit_to(call.subcommand().and_then(|(_, flags)| flags.try_get_one("max_memory").ok()?.copied()));
    let exit = match run(Cli::from_arg_matches(&call).unwrap_or_else(|error| error.exit()).command) {
        Ok(exit) => exit,
        Err(Stop::Limit(limit)) => {
            output::remark(&format!("Stopped: {limit}{}.\n", output::remedy(&limit)));
            Exit::Limit
        }
        Err(Stop::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => Exit::Answered,
        Err(Stop::Output(error)) => {
            output::report(&Diagnostic::error(
                "unwritable-file",
                format!("The output can't be written: {error}."),
            ));
            Exit::Invalid
        }
        Err(Stop::Invalid(diagnostics)) => {
            diagnostics.iter().for_each(output::report);
            Exit::Invalid
        }
    };
    ExitCode::from(match exit {
        Exit::Answered => 0,
        Exit::Refuted => 1,
        Exit::Invalid => 2,
        Exit::Limit => 3,
    })
}

fn run(command: Command) -> Result<Exit, Stop> {
    match command {
        Command::Solve(args) => watch::maybe(args.watch, &|session| solve::run(session, &args)),
        Command::Count(args) => count::run(&Session::default(), &args.search),
        Command::Replay(args) => replay::run(&Session::default(), &args),
        Command::Play(args) => play::run(&args),
        Command::Analyze(args) => analyze::run(&Session::default(), args),
        Command::Graph(args) => graph::run(&Session::default(), &args),
        Command::Report(args) => report::run(&Session::default(), &args),
        Command::Generate(args) => generate::run(&Session::default(), &args),
        Command::Stress(args) => stress::run(&Session::default(), &args),
        Command::Check(args) => watch::maybe(args.watch, &|session| check::run(session, &args)),
        Command::Test(args) => watch::maybe(args.watch, &|session| test::run(session, &args)),
        Command::Fmt { files, check } => fmt::run(&Session::default(), &files, check),
        Command::Explain { code } => explain::run(code.as_deref()),
        Command::Lsp { .. } => lsp(),
        Command::List => shipped::list(),
        Command::Show { name } => shipped::show(&name),
        Command::New { file, from } => shipped::new(&file, from.as_deref()),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "carom", &mut script);
            output::print(&String::from_utf8_lossy(&script))?;
            Ok(Exit::Answered)
        }
        Command::Man { command } => man(command.as_deref()),
    }
}

fn lsp() -> Result<Exit, Stop> {
    match crate::lsp::serve(&mut io::stdin().lock(), &mut io::stdout().lock()) {
        Ok(true) => Ok(Exit::Answered),
        Ok(false) => Ok(Exit::Refuted),
        Err(error) => {
            Err(Diagnostic::error("bad-call", format!("The talk with the editor broke off: {error}.")).into())
        }
    }
}

fn man(name: Option<&str>) -> Result<Exit, Stop> {
    let mut whole = Cli::command().disable_help_subcommand(true);
    whole.build();
    let command = match name {
        None => &whole,
        Some(name) => whole.find_subcommand(name).ok_or_else(|| {
            Diagnostic::error("bad-call", format!("There is no command `{name}`."))
                .with_help("`carom --help` lists them.")
        })?,
    };
    clap_mangen::Man::new(command.clone()).render(&mut io::stdout().lock())?;
    Ok(Exit::Answered)
}
