//! The report: one HTML page that needs no other file.

mod chart;
mod diagram;
mod film;

use super::findings::{Ablation, finding_lines};
use super::network::Network;
use super::plot::Plot;
use super::svg::{Artist, STYLE, escaped, trails};
use crate::analysis::Findings;
use crate::budget::{Budget, Limit};
use crate::graph::StoredGraph;
use crate::replay::played;
use crate::sim::Attempt;
use crate::world::{Position, World};
use film::Film;

/// A longer solution is written out, but not animated.
pub const MAX_MOVES: usize = 20_000;

pub struct Page<'a> {
    pub world: &'a World,
    pub drawn: &'a Position,
    pub heading: &'a str,
    /// The answer, or why there is none.
    pub verdict: &'a str,
    /// The solution as text.
    pub moves: &'a str,
    /// Whether it has too many moves to be animated.
    pub is_long: bool,
    /// Its start, and unless it is long, its moves with their events. It is empty if no solution is known.
    pub steps: &'a [Attempt],
    /// Or why there are no findings.
    pub studied: Result<Studied<'a>, String>,
}

pub struct Studied<'a> {
    pub stored: &'a StoredGraph<'a>,
    pub findings: &'a Findings,
    pub ablations: &'a [Ablation],
}

fn section(id: &str, title: &str, body: &str) -> String {
    if body.is_empty() {
        String::new()
    } else {
        format!("<section id=\"{id}\">\n<h2>{title}</h2>\n{body}</section>\n")
    }
}

fn note(text: &str) -> String {
    format!("<p class=\"note\">{}</p>\n", escaped(text))
}

impl Page<'_> {
    pub fn html(&self, budget: &Budget) -> String {
        let mut artist = Artist::new(self.world);
        let (player, script) = match &mut artist {
            Some(artist) => self.player(artist, budget),
            None => (note("The board is too large to draw."), String::new()),
        };
        let studies = match &self.studied {
            Ok(studied) => self.studies(studied, artist.as_mut()),
            Err(why) => section("findings", "Findings", &note(why)),
        };
        let studied = self.studied.as_ref().ok();
        let graph = studied.map(|studied| diagram::diagram(&Network::new(studied.stored, studied.findings)));
        let moves = escaped(self.moves);
        let moves = if moves.is_empty() { moves } else { format!("<p><code>{moves}</code></p>\n") };
        let title = if self.world.rules.title.is_empty() { "Puzzle" } else { &self.world.rules.title };
        format!(
            include_str!("page.html"),
            title = escaped(title),
            heading = escaped(self.heading),
            verdict = escaped(self.verdict),
            style = [STYLE, include_str!("page.css")].concat(),
            definitions = artist.as_ref().map(Artist::definitions).unwrap_or_default(),
            player = player,
            solution = section("solution", "An optimal solution", &moves),
            studies = studies,
            graph = section("graph", "State graph", &graph.unwrap_or_default()),
            script = script,
        )
    }

    /// The board with its controls, and the scripts that work them.
    fn player(&self, artist: &mut Artist, budget: &Budget) -> (String, String) {
        let steps = if self.is_long { &self.steps[..1] } else { self.steps };
        let studied = self.studied.as_ref().ok();
        let path =
            studied.and_then(|studied| studied.findings.solved()).map(|solved| &solved.solution.path[..]);
        let still = artist.position(steps.first().map_or(self.drawn, |start| &played(start).position), "");
        let (width, height) = artist.size();
        let mut film = Film::new(artist, self.drawn, budget);
        let solution = film.solution(steps, path.unwrap_or_default());
        let game = studied.and_then(|studied| film.game(studied.stored, studied.findings));
        let mut notes = String::new();
        if self.is_long {
            notes += &note("The solution is too long to animate.");
        }
        if game.is_none() {
            notes += &note(match budget.check() {
                Ok(()) => "This level has too many states to be played here.",
                Err(Limit::Memory) => "Memory ran out before this level was made playable.",
                Err(_) => "Time ran out before this level was made playable.",
            });
        }
        let keeps_trails = !steps.is_empty() && Plot::of(steps).is_lone_walk();
        let data = film.finish(solution, game, keeps_trails);
        let player = format!(
            include_str!("player.html"),
            width = width,
            height = height,
            still = still,
            trails = steps
                .chunks(1)
                .skip(1)
                .map(|step| format!("<g>{}</g>", trails(self.world, step)))
                .collect::<String>(),
            notes = notes,
        );
        // With no `<` in it, no text in the data can end its element.
        let data = data.replace('<', "\\u003c");
        let code = include_str!("page.js");
        (
            player,
            format!(
                "<script id=\"data\" type=\"application/json\">{data}</script>\n<script type=\"module\">\n{code}</script>"
            ),
        )
    }

    fn studies(&self, studied: &Studied, artist: Option<&mut Artist>) -> String {
        let Studied { stored, findings, ablations } = *studied;
        let line = |(name, text): (&str, String)| format!("<dt>{name}</dt><dd>{}</dd>\n", escaped(&text));
        let lines: String = finding_lines(stored, findings).into_iter().map(line).collect();
        let fault = |fault: &crate::world::Fault| {
            note(&format!(
                "A move was discarded, since {}. {}",
                fault.cause.words().0,
                super::cite(&fault.span)
            ))
        };
        let faults: String = stored.faults.iter().map(fault).collect();
        let figures = artist.map(|artist| self.figures(artist, findings)).unwrap_or_default();
        [
            section("findings", "Findings", &format!("<dl>\n{lines}</dl>\n{faults}{figures}")),
            section("distances", "States by distance to the win", &chart::distances(stored, findings)),
            section("without", "Solved without", &ablation_table(ablations)),
        ]
        .concat()
    }

    fn figures(&self, artist: &mut Artist, findings: &Findings) -> String {
        let (width, height) = artist.size();
        let mut figure = |caption: &str, position: &Position, steps: &[Attempt]| {
            let drawing = artist.position(position, &trails(self.world, steps));
            format!(
                "<figure><svg viewBox=\"0 0 {width} {height}\" role=\"img\" aria-label=\"{caption}\">{drawing}</svg>\
                 <figcaption>{caption}</figcaption></figure>\n"
            )
        };
        let loss = findings.solved().and_then(|solved| solved.earliest_loss.as_ref());
        let loss = loss.map(|game| figure("Earliest loss", &game.end.position, &game.steps[1..]));
        let hardest = findings.winning.as_ref().and_then(|winning| winning.hardest.as_ref());
        let hardest = hardest.map(|(moment, _)| figure("Hardest start", &moment.position, &[]));
        format!("<div class=\"figures\">{}</div>\n", loss.into_iter().chain(hardest).collect::<String>())
    }
}

fn ablation_table(ablations: &[Ablation]) -> String {
    let row = |Ablation { sort, name, verdict, answer, .. }: &Ablation| {
        let (name, answer) = (escaped(name), escaped(&answer.to_string()));
        format!(
            "<tr><td>{sort} <code>{name}</code></td><td>{answer}</td><td><span class=\"{verdict}\">{verdict}</span></td></tr>\n"
        )
    };
    if ablations.is_empty() {
        return String::new();
    }
    let rows: String = ablations.iter().map(row).collect();
    note("The level, solved again with one thing taken away. What leaves it the same is not needed.")
        + &format!("<table>\n<tr><th>Without</th><th>Answer</th><th>The level is</th></tr>\n{rows}</table>\n")
}
