//! What the player sees.

use anstyle::{AnsiColor, Style};

use super::Player;
use super::adviser::Advice;
use super::controls::Menu;
use super::game::Game;
use crate::output::heading;
use carom::budget::Budget;
use carom::render::{Block, Paper, Scene, Stroke, Trails, Window, cite, global, wrap};
use carom::replay::played;
use carom::rules::{MOVES, Owner};
use carom::sim::{Sim, Status};

/// The lines above and below the board.
const AROUND_BOARD: usize = 9;
const MENU_WIDTH: usize = 28;

fn line(text: &str, style: Style) -> Vec<Stroke> {
    vec![Stroke::new(text, style)]
}

pub fn draw(player: &Player, paper: Paper, height: usize) -> String {
    let title = format!("{} (of {})", heading(player.at + 1, player.title.as_deref()), player.count);
    let mut page = Block { lines: vec![line(&title, Style::new().bold()), Vec::new()] };
    let game = match (&player.game, player.errors.first()) {
        (Ok(game), None) => game,
        (_, Some(error)) | (Err(error), _) => {
            let keys = "Mend the file and save it, and the game goes on.  n next  p previous  q quit";
            return format!("{}{}\n{keys}", page.render(paper.colour), error.render(paper.colour));
        }
    };
    let room = height.saturating_sub(AROUND_BOARD).max(3);
    let mut middle = Block::default();
    middle.attach(
        2,
        board(player, game, paper.width.saturating_sub(MENU_WIDTH + 2).max(paper.width / 2), room),
    );
    if let Some(menu) = &player.controls.menu {
        middle.attach(middle.width() + 4, menu_block(game, menu, room));
    }
    page.lines.extend(middle.lines);
    page.lines.extend([
        Vec::new(),
        line(&measures(game), Style::new()),
        verdict(player, game),
        line(&player.notice, Style::new()),
        Vec::new(),
    ]);
    page.lines.extend(
        wrap(&keys(player, game), "  ", paper.width).iter().map(|keys| line(keys, Style::new().dimmed())),
    );
    page.render(paper.colour)
}

/// The position, or while a menu is open, the one that its marked move leads to.
fn board(player: &Player, game: &Game, width: usize, height: usize) -> Block {
    let (world, controls) = (game.world(), &player.controls);
    let previewed = controls.menu.as_ref().map(|menu| &game.attempts[menu.attempts[menu.at]]);
    let step = previewed.or(game.steps.last());
    let position = step.map_or(game.position(), |step| &played(step).position);
    let mut trails = Trails::default();
    trails.follow(world, step.map_or(&[], |step| &step.events));
    let mut scene = Scene::new(world, position, &trails);
    scene.marked = controls
        .selected
        .filter(|_| previewed.is_none())
        .map(|subject| subject.cells(game))
        .unwrap_or_default();
    let active =
        trails.moved.iter().min().and_then(|&id| position.movers.get(id)).filter(|mover| mover.is_present());
    let followed =
        active.or_else(|| position.present().next().map(|(_, mover)| mover)).map(|mover| mover.cells[0]);
    scene.draw(&Window::fit(world, width, height, scene.marked.first().copied().or(followed).into_iter()))
}

fn menu_block(game: &Game, menu: &Menu, height: usize) -> Block {
    let first = menu.at.saturating_sub(height / 2).min(menu.attempts.len().saturating_sub(height));
    let entry = |(at, &attempt): (usize, &usize)| match &game.attempts[attempt].spelling {
        spelling if at == menu.at => line(&format!("▸ {spelling}"), Style::new().bold()),
        spelling => line(&format!("  {spelling}"), Style::new()),
    };
    Block { lines: menu.attempts.iter().enumerate().skip(first).take(height).map(entry).collect() }
}

/// The measures that matter, the global variables, and which way movers face.
fn measures(game: &Game) -> String {
    let (world, position) = (game.world(), game.position());
    let rules = &world.rules;
    let shown = |id: &usize| *id == MOVES || rules.minimize.contains(id) || world.limits[*id].is_some();
    let totals = game.totals();
    let measures = (0..totals.len()).filter(shown).map(|id| {
        let limit = world.limits[id].map(|limit| format!(" of {limit}")).unwrap_or_default();
        format!("{} {}{limit}", rules.measures[id].name, totals[id])
    });
    let globals = (0..rules.variables.len()).filter(|&id| rules.variables[id].owner == Owner::Global);
    let globals = globals.map(|id| format!("{} {}", rules.variables[id].name, global(world, position, id)));
    let facings = position.present().filter_map(|(_, mover)| {
        let kind = &rules.kinds[mover.kind];
        let way = world.spell(position, carom::rules::Sort::Direction, mover.fields[kind.facing?]);
        Some(format!("{} faces {way}", kind.name)).filter(|_| !game.steps.is_empty())
    });
    measures.chain(globals).chain(facings.take(3)).collect::<Vec<_>>().join("   ")
}

fn verdict(player: &Player, game: &Game) -> Vec<Stroke> {
    let (good, bad) = (AnsiColor::Green.on_default().bold(), AnsiColor::Red.on_default().bold());
    let rules = &game.world().rules;
    match (game.status(), player.adviser.advice.clone()) {
        (Status::Won(_), _) => {
            let answer = Sim::new(game.world(), &Budget::default()).answer(game.position(), &game.totals());
            line(&answer.map_or("Solved!".into(), |answer| format!("Solved! Your answer is {answer}.")), good)
        }
        (Status::Lost(span), _) => line(&format!("Lost ({}). Undo or restart.", cite(span)), bad),
        _ if let Some(limit) = &game.limit => line(&format!("The moves can't be listed: {limit}."), bad),
        (_, Advice::Hopeless) if game.spellings().is_empty() => line("This level can't be won.", bad),
        (_, Advice::Hopeless) => line("This position can no longer be won. Undo or restart.", bad),
        _ if !player.wants_hint => {
            line(if game.steps.is_empty() { "Choose how to start." } else { "" }, Style::new())
        }
        (_, Advice::Searching) => line("Looking for a hint…", Style::new()),
        (_, Advice::Play { attempt, cost }) => {
            let (spelling, measure) =
                (&game.attempts[attempt].spelling, &rules.measures[rules.minimize[0]].name);
            line(
                &format!("Hint: {spelling} ({measure} to go: {cost}). Press h again to play it."),
                AnsiColor::Cyan.on_default(),
            )
        }
        (_, Advice::Unknown(limit)) => line(&format!("No hint was found: {limit}."), Style::new()),
        (_, Advice::None) => line("No hint can be given.", Style::new()),
    }
}

fn keys(player: &Player, game: &Game) -> Vec<String> {
    let controls = &player.controls;
    let mut keys: Vec<String> = Vec::new();
    if controls.menu.is_some() {
        keys.extend(["arrows choose", "enter play", "esc cancel"].map(Into::into));
    } else if *game.status() == Status::Playing {
        let has_pieces = controls.subjects.len() > 1;
        keys.extend(controls.has_directions().then(|| "arrows move".into()));
        keys.extend(controls.has_diagonals().then(|| "7 9 1 3 slant".into()));
        keys.extend(has_pieces.then(|| {
            if controls.has_directions() { "tab or shift+arrows pick" } else { "arrows pick" }.into()
        }));
        keys.extend(match &controls.undirected()[..] {
            [] => None,
            [only] => Some(format!("enter {}", game.attempts[*only].spelling)),
            _ => Some("enter more moves".into()),
        });
        keys.extend(["m all moves", "h hint"].map(Into::into));
    }
    keys.extend(["u undo", "y redo", "r restart", "n next", "p previous", "q quit"].map(Into::into));
    keys
}
