//! What a level's state graph says about it.

use serde::Serialize;

use super::unstable::StateSpace;
use super::{Error, Level, Options};
use crate::analysis::{Without, solve_without_each};
use crate::budget::Limit;
use crate::level::{board_text, level_text};
use crate::render::{Ablation, Answer, cite, finding_lines, wrap};
use crate::replay::{compact, spell};
use crate::world::Fault;

/// The most lines that a solution or a board takes in a description.
const MAX_LINES: usize = 40;

/// How the work on a level ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Conclusion {
    /// It has a solution.
    Solved,
    /// It is proven to have none.
    Unsolvable,
    /// Its states were counted.
    Counted,
    /// Its graph was explored with no regard to wins.
    Explored,
    /// A limit was reached.
    Limit,
    /// It is not a valid level.
    Invalid,
}

/// A level's findings, which `docs/designing.md` defines. They serialise as `carom analyze --format json` prints them.
///
/// Those about a solution are `None` if there is none. Moves are numbered from 1.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Analysis {
    /// Whether the level can be won.
    pub status: Conclusion,
    /// What `carom solve` answers.
    pub answer: Option<Answer>,
    /// An optimal solution with as few moves as any.
    pub solution: Option<String>,
    /// The states that play can reach, but for those that are lost.
    pub states: usize,
    /// Those of them that are won.
    pub won_states: usize,
    /// The edges between them.
    pub moves: usize,
    /// The greatest cost of reaching a state the best way.
    pub farthest: u64,
    /// How many strongly connected components there are.
    pub components: usize,
    /// The states in the largest.
    pub largest_component: usize,
    /// The edges that can't be undone.
    pub irreversible_moves: usize,
    /// Which moves of the solution are among them.
    pub irreversible_in_solution: Option<Vec<usize>>,
    /// How many optimal solutions there are. It stops at `u64::MAX`.
    pub optimal_solutions: Option<u64>,
    /// The states from which no win can be reached.
    pub dead_states: Option<usize>,
    /// The quickest way to throw the game away.
    pub earliest_loss: Option<EarliestLoss>,
    /// The moves of the solution that lead to a state which every solution passes through.
    pub bottlenecks: Option<Vec<usize>>,
    /// The state that is dearest to win from.
    pub hardest_start: Option<HardestStart>,
    /// The level solved again without each of its moves, rules, movers and tiles.
    pub without: Option<Vec<Ablation>>,
    /// The places in the rules at which a fault discarded a move.
    pub faults: Vec<DiscardedMove>,
    /// The time or the interrupt that left some of `without` unknown.
    #[doc(hidden)]
    #[serde(skip)]
    pub cut_short: Option<Limit>,
    #[serde(skip)]
    wording: Wording,
}

/// A shortest game whose last move, and no earlier one, loses or leaves no way to win.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct EarliestLoss {
    /// The number of its last move.
    #[serde(rename = "move")]
    pub length: usize,
    /// The game, spelled as a solution is.
    pub moves: String,
    /// Whether the rules say that it is lost.
    pub lost: bool,
}

/// A state, as a level of its own.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct HardestStart {
    /// What a win takes from there, of the measure that the rules minimize first.
    pub cost: u64,
    /// In the puzzle's input format.
    pub level: String,
}

/// A place in the rules that could not be worked out.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DiscardedMove {
    /// The name of the rule file.
    pub file: String,
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
    /// What went wrong.
    pub message: &'static str,
}

/// What a description needs of the graph.
#[derive(Clone, Debug)]
struct Wording {
    moves: Option<Vec<String>>,
    separator: String,
    findings: Vec<(&'static str, String)>,
    /// The hardest start, and its columns.
    board: Option<(String, usize)>,
    faults: Vec<String>,
}

impl Level {
    /// Explores the whole level and studies its graph. It fails if that takes more than the options allow.
    ///
    /// ```
    /// let level = carom::Puzzle::shipped("sokoban")?.level("#######\n#@ $. #\n#######")?;
    /// let analysis = level.analyze(&carom::Options::new())?;
    /// assert_eq!(analysis.answer, Some(carom::Answer::Number(2)));
    /// assert_eq!((analysis.states, analysis.optimal_solutions), (3, Some(1)));
    /// # Ok::<(), carom::Error>(())
    /// ```
    pub fn analyze(&self, options: &Options) -> Result<Analysis, Error> {
        Ok(self.explore(false, options).result?.analysis(true))
    }
}

impl StateSpace<'_> {
    /// `ablates` says whether to solve the level again without each of its parts.
    pub fn analysis(&self, ablates: bool) -> Analysis {
        let Self { stored, findings, options, budget, .. } = self;
        let (level @ (world, _), graph) = ((&self.level.0.world, &self.level.0.drawn), &stored.graph);
        let (winning, solved, separator) =
            (findings.winning.as_ref(), findings.solved(), &world.rules.separator);
        let outcomes = ablates.then(|| solve_without_each(level, stored, &options.0, budget));
        let ablation = |each| Ablation::new(level, each, solved.map(|solved| solved.cost));
        let hardest = winning.and_then(|winning| winning.hardest.as_ref());
        let discarded = |fault: &Fault| {
            let (line, column) = fault.span.line_and_column();
            DiscardedMove {
                file: fault.span.source.name.clone(),
                line,
                column,
                message: fault.cause.words().0,
            }
        };
        let cited = |fault: &Fault| format!("{}\n{}", fault.cause.words().0, cite(&fault.span));
        Analysis {
            status: match (winning, solved) {
                (None, _) => Conclusion::Explored,
                (_, None) => Conclusion::Unsolvable,
                _ => Conclusion::Solved,
            },
            answer: winning.map(|_| Answer::of(&world.rules, solved.map(|solved| solved.answer))),
            solution: solved.map(|solved| spell(&solved.solution.steps, separator)),
            states: graph.node_count(),
            won_states: graph.node_weights().filter(|&&is_won| is_won).count(),
            moves: graph.edge_count(),
            farthest: findings.farthest,
            components: findings.components.sizes.len(),
            largest_component: findings.components.sizes.iter().max().map_or(0, |&size| size as usize),
            irreversible_moves: findings.components.irreversible,
            irreversible_in_solution: solved.map(|solved| solved.irreversible.clone()),
            optimal_solutions: winning.map(|winning| winning.optimal_solutions),
            dead_states: winning.map(|winning| winning.dead_states),
            earliest_loss: solved.and_then(|solved| solved.earliest_loss.as_ref()).map(|game| EarliestLoss {
                length: game.steps.len() - 1,
                moves: spell(&game.steps, separator),
                lost: game.is_lost(),
            }),
            bottlenecks: solved.map(|solved| solved.bottlenecks.clone()),
            hardest_start: hardest.map(|(moment, cost)| HardestStart {
                cost: *cost,
                level: level_text(world, &moment.position),
            }),
            without: outcomes.as_ref().map(|all| all.iter().map(ablation).collect()),
            faults: stored.faults.iter().map(discarded).collect(),
            // A search that outgrows its own cap is an ordinary finding, but running out of time is not.
            cut_short: outcomes.iter().flatten().find_map(|(_, outcome)| match outcome {
                Without::Unknown(limit @ (Limit::Time | Limit::Interrupted)) => Some(limit.clone()),
                _ => None,
            }),
            wording: Wording {
                moves: solved.map(|solved| compact(&solved.solution.steps, separator).collect()),
                separator: separator.clone(),
                findings: finding_lines(stored, findings),
                board: (hardest.filter(|_| world.board.rows <= MAX_LINES)).map(|(moment, _)| {
                    (board_text(world, &moment.position).trim_end().into(), world.board.cols)
                }),
                faults: stored.faults.iter().map(cited).collect(),
            },
        }
    }
}

#[doc(hidden)]
impl Analysis {
    /// Each finding's name, and what was found, for a page of some width that keeps a margin for the names.
    /// `more` stands for the end of a solution that is too long.
    pub fn describe(&self, width: usize, margin: usize, more: &str) -> Vec<(&'static str, String)> {
        let Wording { moves, separator, findings, board, faults } = &self.wording;
        let unsolvable = if moves.is_none() { " (unsolvable)" } else { "" };
        let answer = self.answer.iter().map(|answer| ("Answer", format!("{answer}{unsolvable}")));
        let solution = moves.iter().map(|moves| {
            let mut lines = wrap(moves, separator, width.saturating_sub(margin).max(20));
            if lines.len() > MAX_LINES {
                lines.splice(MAX_LINES.., [more.into()]);
            }
            ("Solution", lines.join("\n"))
        });
        let board = board.iter().filter(|(_, cols)| *cols <= width).map(|(board, _)| ("", board.clone()));
        let faults = faults.iter().map(|fault| ("Discarded move", fault.clone()));
        answer.chain(solution).chain(findings.iter().cloned()).chain(board).chain(faults).collect()
    }
}
