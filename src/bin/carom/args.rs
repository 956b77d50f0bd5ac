//! The command line's words and flags.

use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum};

const EXAMPLES: &str = "\
Examples:
  carom solve mirrors                 solve a shipped puzzle's own levels
  carom solve marbles board.txt       solve the levels in a file
  carom new maze.carom                start a puzzle of your own
  carom test maze.carom --watch       run its tests on every save

Exit status: 0 answered, 1 a check said no, 2 a bad file or call, 3 a limit was reached";

/// Write a grid puzzle's rules in a short file and solve it optimally.
#[derive(Parser)]
#[command(name = "carom", version, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

// Deferring builds only the flags of the command that is run, which shortens start-up.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Find an optimal solution for each level
    Solve(Solve),
    /// Count the states that can be reached in each level
    Count(Count),
    /// Check a solution, spelled as `solve` spells it
    Replay(Replay),
    /// Play levels in the terminal, with undo and hints
    Play(Play),
    /// Study each level's state graph: solutions, dead ends, bottlenecks, unneeded parts
    Analyze(Analyze),
    /// Export a level's state graph as DOT, GraphML or JSON
    Graph(Graph),
    /// Write a web page that shows a level, its solution and its findings, and lets you play it
    Report(Report),
    /// Make new levels, in the puzzle's own input format
    Generate(super::generate::Generate),
    /// Find a small level on which a program of yours disagrees with the rules
    Stress(super::stress::Stress),
    /// Report what is wrong with rule files
    Check(Check),
    /// Run the expected answers and the tests in rule files
    Test(Test),
    /// Lay rule files out in the standard way
    Fmt {
        /// The files to rewrite, or `-` to go from standard input to standard output
        #[arg(required = true)]
        files: Vec<PathBuf>,
        /// Change nothing, and name the files that would change
        #[arg(long)]
        check: bool,
    },
    /// Explain an error or a warning, with a wrong and a mended example
    Explain {
        /// A code such as `unknown-name`. Without one, all are listed
        code: Option<String>,
    },
    /// Serve an editor, over the Language Server Protocol
    Lsp {
        /// Some editors pass this. Standard input and output are always used
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// List the shipped puzzles
    List,
    /// Print a shipped puzzle's rule file
    Show {
        /// A name that `carom list` gives
        name: String,
    },
    /// Write a rule file to start from
    New {
        /// The file to create. One that exists is never overwritten
        file: PathBuf,
        /// Copy this shipped puzzle
        #[arg(long, value_name = "NAME")]
        from: Option<String>,
    },
    /// Print a script that completes carom's commands in a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page, in roff
    Man {
        /// Print the page of this command
        command: Option<String>,
    },
}

#[derive(Args)]
pub struct Solve {
    /// Where the best is hard to prove, settle for any solution, and say so
    #[arg(long, conflicts_with_all = ["all", "svg", "no_bounds"])]
    pub fast: bool,
    /// Count the optimal solutions, and list them
    #[arg(long)]
    pub all: bool,
    /// List no more than this many
    #[arg(long, value_name = "N", default_value_t = 1000, requires = "all")]
    pub max_solutions: u64,
    /// Draw one level's solution in this file, or with - on standard output
    #[arg(long, value_name = "FILE", conflicts_with = "shard")]
    pub svg: Option<PathBuf>,
    #[command(flatten)]
    pub search: Search,
    /// Run again whenever a file that was read changes
    #[arg(long)]
    pub watch: bool,
}

#[derive(Args)]
pub struct Count {
    #[command(flatten)]
    pub search: Search,
}

#[derive(Args)]
pub struct Search {
    #[command(flatten)]
    pub levels: Levels,
    /// Take only every Nth level, starting at the Kth
    #[arg(long, value_name = "K/N", value_parser = shard)]
    pub shard: Option<(usize, usize)>,
    /// How to print the results
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// Show the state's layout, the optimisations, the algorithm and its speed
    #[arg(long)]
    pub stats: bool,
    /// Show where time and the bits of a state go, by line of the rule file
    #[arg(long)]
    pub profile: bool,
    #[command(flatten)]
    pub effort: Effort,
}

#[derive(Args)]
pub struct Replay {
    #[command(flatten)]
    pub levels: Levels,
    /// The moves
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, required_unless_present = "moves_file")]
    pub moves: Option<String>,
    /// A file that holds the moves
    #[arg(long, value_name = "FILE", conflicts_with = "moves")]
    pub moves_file: Option<PathBuf>,
    /// Show each move tick by tick, with the rules that fired
    #[arg(long, conflicts_with = "format")]
    pub explain: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    #[command(flatten)]
    pub limits: Limits,
}

#[derive(Args)]
pub struct Play {
    #[command(flatten)]
    pub levels: Levels,
    #[command(flatten)]
    pub limits: Limits,
}

#[derive(Args)]
pub struct Analyze {
    #[command(flatten)]
    pub levels: Levels,
    /// Take only every Nth level, starting at the Kth
    #[arg(long, value_name = "K/N", value_parser = shard)]
    pub shard: Option<(usize, usize)>,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    pub format: Findings,
    /// Explore as `count` does, past `win when` and the limits
    #[arg(long)]
    pub ignore_win: bool,
    /// Don't solve the level again without each rule, mover and tile
    #[arg(long)]
    pub quick: bool,
    #[command(flatten)]
    pub effort: Effort,
}

#[derive(Args)]
pub struct Graph {
    #[command(flatten)]
    pub levels: Levels,
    /// The notation
    #[arg(long, value_enum, default_value_t)]
    pub format: Notation,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Make one node of each group of states that can all be reached from each other
    #[arg(long)]
    pub condensed: bool,
    /// Leave out the boards and the names of moves, which is much faster
    #[arg(long)]
    pub no_labels: bool,
    /// Explore as `count` does, past `win when` and the limits
    #[arg(long)]
    pub ignore_win: bool,
    #[command(flatten)]
    pub effort: Effort,
}

#[derive(Args)]
pub struct Report {
    #[command(flatten)]
    pub levels: Levels,
    /// The HTML file to write, or - for standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    /// Don't solve the level again without each rule, mover and tile
    #[arg(long)]
    pub quick: bool,
    #[command(flatten)]
    pub effort: Effort,
}

#[derive(Args)]
pub struct Check {
    /// Rule files, or names of shipped puzzles
    #[arg(required = true, value_name = "FILE")]
    pub puzzles: Vec<String>,
    /// Check the levels in this file too
    #[arg(long, value_name = "FILE")]
    pub levels: Option<PathBuf>,
    #[command(flatten)]
    pub settings: Settings,
    /// How to print what is found
    #[arg(long, value_enum, default_value_t)]
    pub format: Findings,
    /// Run again whenever a file that was read changes
    #[arg(long)]
    pub watch: bool,
    #[command(flatten)]
    pub limits: Limits,
}

#[derive(Args)]
pub struct Test {
    /// Rule files, or names of shipped puzzles
    #[arg(required = true, value_name = "PUZZLE")]
    pub puzzles: Vec<String>,
    #[command(flatten)]
    pub settings: Settings,
    /// Run again whenever a file that was read changes
    #[arg(long)]
    pub watch: bool,
    #[command(flatten)]
    pub effort: Effort,
}

#[derive(Args)]
pub struct Levels {
    /// A rule file, or the name of a shipped puzzle
    pub puzzle: String,
    /// A file of levels, or - for standard input [default: a file redirected with <, or else the rule file's own levels]
    #[arg(value_name = "LEVELS")]
    pub file: Option<PathBuf>,
    /// Take only this level or these, counting from 1
    #[arg(long, value_name = "N[-M]", value_parser = level_range)]
    pub level: Option<RangeInclusive<usize>>,
    #[command(flatten)]
    pub settings: Settings,
}

#[derive(Args)]
pub struct Settings {
    /// Change a `param` of the rules
    #[arg(long, value_name = "NAME=VALUE", value_parser = setting)]
    pub set: Vec<(String, String)>,
}

#[derive(Args)]
pub struct Effort {
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
    /// Search without lower bounds derived from the rules
    #[arg(long)]
    pub no_bounds: bool,
    /// Check every state against the simulator, and every bound along its edges. It is far slower
    #[arg(long)]
    pub verify: bool,
    /// Do without an optimisation, by the name that --stats prints. It may be given several times
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub disable_pass: Vec<carom::unstable::Pass>,
    /// Prefer an executor: vector, scalar or simulator [default: the one that suits the rules]
    #[arg(long, value_name = "NAME")]
    pub executor: Option<carom::unstable::Tier>,
    #[command(flatten)]
    pub limits: Limits,
}

#[derive(Args)]
#[command(next_help_heading = "Limits, for each level")]
pub struct Limits {
    /// Give up after this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// Give up after this many states
    #[arg(long, value_name = "N")]
    pub max_states: Option<u64>,
    /// Give up rather than use more memory, such as 512M or 4G [default: most of what is free]
    #[arg(long, value_name = "SIZE", value_parser = bytes)]
    pub max_memory: Option<u64>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// For people to read
    #[default]
    Human,
    /// One line a level, and nothing else
    Answer,
    /// One object a line
    Json,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Findings {
    /// For people to read
    #[default]
    Human,
    /// One object a line
    Json,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Notation {
    /// For Graphviz
    #[default]
    Dot,
    /// For Gephi, yEd and NetworkX
    Graphml,
    /// One object, with `nodes` and `edges`
    Json,
}

fn level_range(text: &str) -> Result<RangeInclusive<usize>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    match (first.parse(), last.parse()) {
        (Ok(0), _) => Err("levels count from 1"),
        (Ok(first), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err("write a number such as 3, or a rising range such as 3-7"),
    }
}

fn shard(text: &str) -> Result<(usize, usize), &'static str> {
    let parts = text.split_once('/').and_then(|(which, all)| which.parse().ok().zip(all.parse().ok()));
    parts
        .filter(|&(which, all)| (1..=all).contains(&which))
        .ok_or("write K/N with K from 1 to N, such as 2/8")
}

fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write a name and a value, such as size=12")?;
    Ok((name.trim().into(), value.trim().into()))
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.strip_suffix('s').unwrap_or(text).parse().ok();
    seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("write a number of seconds, such as 10 or 0.5")
}

pub fn bytes(text: &str) -> Result<u64, &'static str> {
    let number = text.trim_end_matches(char::is_alphabetic);
    let power = match text[number.len()..].to_ascii_uppercase().as_str() {
        "" | "B" => Some(0),
        "K" | "KB" | "KIB" => Some(1),
        "M" | "MB" | "MIB" => Some(2),
        "G" | "GB" | "GIB" => Some(3),
        "T" | "TB" | "TIB" => Some(4),
        _ => None,
    };
    let size =
        number.trim().parse::<f64>().ok().zip(power).map(|(number, power)| number * 1024_f64.powi(power));
    size.filter(|&size| size >= 1.0).map(|size| size as u64).ok_or("write a size such as 512M or 1.5G")
}
