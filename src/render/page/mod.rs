//! The report: one HTML page that needs no other file.

mod chart;
mod diagram;
mod film;

use serde_json::{Value, json};

use super::findings::{Ablation, finding_lines, meaning};
use super::network::Network;
use super::svg::{Artist, STYLE, escaped, trails};
use super::{goal, grouped};
use crate::analysis::{Findings, games_to};
use crate::budget::{Budget, Limit};
use crate::graph::StoredGraph;
use crate::replay::played;
use crate::sim::Attempt;
use crate::world::{Position, World};
use diagram::Diagram;
use film::{Film, MAX_STATES};

/// The modules of the page's script, each after those that it imports.
const SCRIPTS: [&str; 10] = [
    include_str!("../player/dom.js"),
    include_str!("../player/board.js"),
    include_str!("../player/choosing.js"),
    include_str!("../player/controls.js"),
    include_str!("../player/help.js"),
    include_str!("../player/pointer.js"),
    include_str!("../player/player.js"),
    include_str!("watcher.js"),
    include_str!("film.js"),
    include_str!("page.js"),
];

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

/// The modules as one, which a page can hold. Each `import` is on a line of its own.
fn script() -> String {
    let lines = SCRIPTS.iter().flat_map(|module| module.lines()).filter(|line| !line.starts_with("import "));
    lines.flat_map(|line| [line, "\n"]).collect()
}

impl Page<'_> {
    pub fn html(&self, budget: &Budget) -> String {
        let (rules, studied) = (&self.world.rules, self.studied.as_ref().ok());
        let diagram =
            studied.and_then(|studied| Diagram::new(&Network::new(studied.stored, studied.findings)));
        let (notes, script) = match Artist::new(self.world, self.drawn) {
            Some(artist) => self.film(Film::new(artist, self.drawn, budget), diagram.as_ref(), budget),
            None => (note("The board is too large to draw."), String::new()),
        };
        let mut artist = Artist::new(self.world, self.drawn);
        let studies = match &self.studied {
            Ok(studied) => self.studies(studied, artist.as_mut()),
            Err(why) => section("findings", "Findings", &note(why)),
        };
        let moves = match escaped(self.moves) {
            moves if moves.is_empty() => moves,
            moves => format!(
                "<div id=\"watcher\"></div>\n<p class=\"moves\" tabindex=\"0\"><code>{moves}</code></p>\n"
            ),
        };
        format!(
            include_str!("page.html"),
            title = escaped(if rules.title.is_empty() { "Puzzle" } else { &rules.title }),
            heading = escaped(self.heading),
            verdict = escaped(self.verdict),
            goal = escaped(&goal(rules)),
            style = [STYLE, include_str!("../player/player.css"), include_str!("page.css")].concat(),
            definitions = artist.as_ref().map(Artist::definitions).unwrap_or_default(),
            notes = notes,
            solution = section("solution", "An optimal solution", &moves),
            studies = studies,
            graph = section("graph", "State graph", &diagram.map(|diagram| diagram.html).unwrap_or_default()),
            script = script,
        )
    }

    /// What there is to say about playing the level here, and the scripts that play it.
    fn film(&self, mut film: Film, diagram: Option<&Diagram>, budget: &Budget) -> (String, String) {
        let studied = self.studied.as_ref().ok();
        let solved = studied.and_then(|studied| studied.findings.solved());
        let steps = if self.is_long { &self.steps[..1] } else { self.steps };
        let solution = film.replay(steps, solved.map_or(&[], |solved| &solved.solution.path));
        let start = film.frame(steps.first().map_or(self.drawn, |start| &played(start).position));
        let games = studied
            .zip(diagram)
            .and_then(|(studied, diagram)| games_to(studied.stored, &diagram.states, budget).ok());
        let dots: Vec<Value> = games.iter().flatten().map(|moment| film.frame(&moment.position)).collect();
        let game = studied.and_then(|studied| film.game(studied.stored, studied.findings));
        let mut notes =
            if self.is_long { note("The solution is too long to animate.") } else { String::new() };
        if game.is_none() {
            let why = match (budget.check(), studied.map(|studied| studied.stored.graph.node_count())) {
                (Err(Limit::Memory), _) => "memory ran out while it was made".into(),
                (Err(_), _) => "time ran out while it was made".into(),
                (_, Some(0)) => "it is lost as it starts".into(),
                (_, Some(states)) if states <= MAX_STATES => {
                    "its positions are too large for one page".into()
                }
                _ => format!(
                    "it has more than the {} positions that a page can hold",
                    grouped(MAX_STATES as u64)
                ),
            };
            notes += &format!(
                "<p class=\"notice\">This level can't be played here: {why}. Open its rule file in carom's \
                 playground, which runs the rules themselves and plays a level of any size.</p>\n"
            );
        }
        let data = film.finish(game, json!({ "start": start, "solution": solution, "dots": dots }));
        // With no `<` in it, no text in the data can end its element.
        let data = data.replace('<', "\\u003c");
        (
            notes,
            format!(
                "<script id=\"data\" type=\"application/json\">{data}</script>\n<script type=\"module\">\n{}</script>",
                script()
            ),
        )
    }

    fn studies(&self, studied: &Studied, artist: Option<&mut Artist>) -> String {
        let Studied { stored, findings, ablations } = *studied;
        let line = |(name, text): (&str, String)| {
            format!("<div><dt>{name}<small>{}</small></dt><dd>{}</dd></div>\n", meaning(name), escaped(&text))
        };
        let lines: String = finding_lines(stored, findings).into_iter().map(line).collect();
        let fault = |fault: &crate::world::Fault| {
            note(&format!(
                "A move was discarded, since {}. {}",
                fault.cause.words().0,
                super::cite(&fault.span)
            ))
        };
        let faults: String = stored.faults.iter().map(fault).collect();
        let figures = artist
            .filter(|_| self.world.rules.input.has_board)
            .map(|artist| self.figures(artist, findings))
            .unwrap_or_default();
        [
            section(
                "findings",
                "Findings",
                &format!("<dl class=\"findings\">\n{lines}</dl>\n{faults}{figures}"),
            ),
            section("distances", "Positions by distance to the win", &chart::distances(stored, findings)),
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
    note(
        "The level, solved again with one thing taken away. What leaves it the same is not needed. Without a firing, no move may set that rule off.",
    ) + &format!("<table>\n<tr><th>Without</th><th>Answer</th><th>The level is</th></tr>\n{rows}</table>\n")
}
