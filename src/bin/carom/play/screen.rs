//! What the player sees.

use anstyle::{AnsiColor, Style};
use carom::unstable::game::{Game, Hint, Menu, Reading, Standing};
use carom::unstable::text::{Block, Paper, Stroke, wrap};

use super::Player;
use crate::output::heading;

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
    let words: Vec<_> = game.goal().split_whitespace().map(String::from).collect();
    let goal = if words.is_empty() { Vec::new() } else { wrap(&words, " ", paper.width) };
    page.lines.splice(1..1, goal.iter().map(|text| line(text, Style::new())));
    let room = height.saturating_sub(AROUND_BOARD + goal.len()).max(3);
    let mut middle = Block::default();
    middle.attach(
        2,
        game.board(&player.controls, paper.width.saturating_sub(MENU_WIDTH + 2).max(paper.width / 2), room),
    );
    if let Some(menu) = &player.controls.menu {
        middle.attach(middle.width() + 4, menu_block(game, menu, room));
    }
    page.lines.extend(middle.lines);
    page.lines.extend([
        Vec::new(),
        line(&readings(game), Style::new()),
        verdict(player, game),
        line(&player.notice, Style::new()),
        Vec::new(),
    ]);
    page.lines.extend(
        wrap(&keys(player, game), "  ", paper.width).iter().map(|keys| line(keys, Style::new().dimmed())),
    );
    page.render(paper.colour)
}

fn menu_block(game: &Game, menu: &Menu, height: usize) -> Block {
    let first = menu.at.saturating_sub(height / 2).min(menu.attempts.len().saturating_sub(height));
    let entry = |(at, &attempt): (usize, &usize)| match game.spelling(attempt) {
        spelling if at == menu.at => line(&format!("▸ {spelling}"), Style::new().bold()),
        spelling => line(&format!("  {spelling}"), Style::new()),
    };
    Block { lines: menu.attempts.iter().enumerate().skip(first).take(height).map(entry).collect() }
}

fn readings(game: &Game) -> String {
    let text = |Reading { name, value, limit }| match limit {
        Some(limit) => format!("{name} {value} of {limit}"),
        None => format!("{name} {value}"),
    };
    game.readings().into_iter().map(text).collect::<Vec<_>>().join("   ")
}

fn verdict(player: &Player, game: &Game) -> Vec<Stroke> {
    let (good, bad) = (AnsiColor::Green.on_default().bold(), AnsiColor::Red.on_default().bold());
    match (game.standing(), &player.adviser.hint) {
        (Standing::Won(Some(answer)), _) => line(&format!("Solved! Your answer is {answer}."), good),
        (Standing::Won(None), _) => line("Solved!", good),
        (Standing::Lost(place), _) => line(&format!("Lost ({place}). Undo or restart."), bad),
        (Standing::Unlisted(limit), _) => line(&format!("The moves can't be listed: {limit}."), bad),
        (_, Some(Hint::Hopeless)) if game.spellings().is_empty() => line("This level can't be won.", bad),
        (_, Some(Hint::Hopeless)) => line("This position can no longer be won. Undo or restart.", bad),
        _ if !player.wants_hint => {
            line(if game.has_started() { "" } else { "Choose how to start." }, Style::new())
        }
        (_, None) => line("Looking for a hint…", Style::new()),
        (_, Some(Hint::Play { number, cost, measure })) => line(
            &format!("Hint: {} ({measure} to go: {cost}). Press h again to play it.", game.spelling(*number)),
            AnsiColor::Cyan.on_default(),
        ),
        (_, Some(Hint::Unknown(limit))) => line(&format!("No hint was found: {limit}."), Style::new()),
        (_, Some(Hint::None)) => line("No hint can be given.", Style::new()),
    }
}

fn keys(player: &Player, game: &Game) -> Vec<String> {
    let controls = &player.controls;
    let mut keys: Vec<String> = Vec::new();
    if controls.menu.is_some() {
        keys.extend(["arrows choose", "enter play", "esc cancel"].map(Into::into));
    } else if !game.is_over() {
        keys.extend(controls.has_directions().then(|| "arrows move".into()));
        keys.extend(controls.has_diagonals().then(|| "7 9 1 3 slant".into()));
        keys.extend(controls.has_pieces().then(|| {
            if controls.has_directions() { "tab or shift+arrows pick" } else { "arrows pick" }.into()
        }));
        keys.extend(match &controls.undirected()[..] {
            [] => None,
            [only] => Some(format!("enter {}", game.spelling(*only))),
            _ => Some("enter more moves".into()),
        });
        keys.extend(["m all moves", "h hint"].map(Into::into));
    }
    keys.extend(["u undo", "y redo", "r restart", "n next", "p previous", "q quit"].map(Into::into));
    keys.retain(|usual| game.keys().all(|(key, _)| usual.split(' ').next() != Some(key)));
    keys.splice(..0, game.keys().map(|(key, name)| format!("{key} {name}")));
    keys
}
