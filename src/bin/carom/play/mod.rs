//! `carom play`: a level in the terminal.

mod adviser;
mod screen;
mod terminal;

use carom::unstable::Halt;
use carom::unstable::game::{Controls, Game, Hint, Offset, Response};
use carom::{Diagnostic, Options};
use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};

use super::args::Play as Args;
use super::input::Collection;
use super::watch::POLL;
use super::{Exit, Session, Stop};
use adviser::Adviser;
use terminal::Terminal;

pub use terminal::restore as restore_terminal;

struct Player {
    /// Each is looked for when it is opened, since a file may hold millions.
    levels: Collection,
    count: usize,
    /// Which is open, from 0.
    at: usize,
    title: Option<String>,
    /// Or why the level can't be played.
    game: Result<Game, Diagnostic>,
    controls: Controls,
    adviser: Adviser,
    options: Options,
    wants_hint: bool,
    notice: String,
    /// What is wrong with the files as they were last saved.
    errors: Vec<Diagnostic>,
}

pub fn run(args: &Args) -> Result<Exit, Stop> {
    let watched = || Session { is_watched: true, ..Session::default() };
    let mut session = watched();
    let (_, levels) = session.collection(&args.levels)?;
    if matches!(levels, Collection::Unread(_)) {
        return Ok(Exit::Limit);
    }
    let first = args.levels.level.as_ref().map_or(1, |wanted| *wanted.start());
    if levels.entries().nth(first - 1).is_none() {
        return Err(super::input::no_such_level(first, levels.entries().count()).into());
    }
    let mut terminal = Terminal::open()?;
    let mut player = Player::new(levels, first - 1, session.limited(&args.limits));
    while !terminal.has_ended() {
        terminal.show(&screen::draw(&player, terminal.paper(), terminal.height()))?;
        match terminal.event(POLL / 2)? {
            Some(Event::Key(key)) if key.kind != KeyEventKind::Release && !player.press(key) => break,
            Some(_) => {}
            None if session.files.have_changed() => {
                std::thread::sleep(POLL / 2);
                session = watched();
                match session.collection(&args.levels) {
                    Ok((_, levels)) => player.reload(levels),
                    Err(Stop::Invalid(errors)) => player.errors = errors,
                    Err(stop) => return Err(stop),
                }
                terminal.forget();
            }
            None => {}
        }
        player.adviser.listen();
    }
    Ok(Exit::Answered)
}

/// A level's title, and its game.
fn open(levels: &Collection, at: usize, options: &Options) -> (Option<String>, Result<Game, Diagnostic>) {
    let entry = levels.entries().nth(at).expect("it was counted");
    let title = entry.title().map(Into::into);
    let game = match entry.load(options) {
        Ok((level, _)) => Ok(level.game(options)),
        Err(Halt::Invalid(error)) => Err(error),
        Err(Halt::Limit(limit)) => {
            Err(Diagnostic::error("level-setup", format!("The level can't be set up: {limit}.")))
        }
    };
    (title, game)
}

fn direction(code: KeyCode) -> Option<Offset> {
    let (rows, cols) = match code {
        KeyCode::Up | KeyCode::Char('8') => (-1, 0),
        KeyCode::Down | KeyCode::Char('2') => (1, 0),
        KeyCode::Left | KeyCode::Char('4') => (0, -1),
        KeyCode::Right | KeyCode::Char('6') => (0, 1),
        KeyCode::Home | KeyCode::Char('7') => (-1, -1),
        KeyCode::PageUp | KeyCode::Char('9') => (-1, 1),
        KeyCode::End | KeyCode::Char('1') => (1, -1),
        KeyCode::PageDown | KeyCode::Char('3') => (1, 1),
        _ => return None,
    };
    Some(Offset::new(rows, cols))
}

impl Player {
    fn new(levels: Collection, at: usize, options: Options) -> Self {
        let ((title, game), controls, adviser) =
            (open(&levels, at, &options), Controls::default(), Adviser::default());
        let mut player = Self {
            count: levels.entries().count(),
            levels,
            at,
            title,
            game,
            controls,
            adviser,
            options,
            wants_hint: false,
            notice: String::new(),
            errors: Vec::new(),
        };
        player.arrive();
        player
    }

    /// Follows every change of position.
    fn arrive(&mut self) {
        self.wants_hint = false;
        let earlier = std::mem::take(&mut self.adviser);
        if let Ok(game) = &self.game {
            self.adviser = Adviser::consult(game, &self.options, earlier);
            self.controls.refresh(game);
        }
    }

    fn go_to(&mut self, at: usize) {
        (self.at, (self.title, self.game), self.controls) =
            (at, open(&self.levels, at, &self.options), Controls::default());
    }

    /// Takes new rules and levels, and makes the same moves again as far as they are still legal.
    fn reload(&mut self, levels: Collection) {
        let made = self.game.as_ref().map(Game::spellings).unwrap_or_default();
        (self.count, self.levels, self.errors) = (levels.entries().count(), levels, Vec::new());
        self.go_to(self.at.min(self.count - 1));
        let is_whole = self.game.as_mut().is_ok_and(|game| game.follow(&made));
        self.notice =
            if is_whole { "Reloaded." } else { "Reloaded. Some of the moves are no longer legal." }.into();
        self.arrive();
    }

    /// Says whether to go on.
    fn press(&mut self, key: KeyEvent) -> bool {
        let has_control = key.modifiers.contains(KeyModifiers::CONTROL);
        self.notice.clear();
        let named = match (key.code, &self.game) {
            (KeyCode::Char(letter), Ok(game)) if !has_control => self.controls.named_key(game, letter),
            _ => None,
        };
        let has_changed = match key.code {
            _ if let Some(response) = named => self.respond(response),
            KeyCode::Char('q') => return false,
            KeyCode::Char('c' | 'd') if has_control => return false,
            KeyCode::Char('n') => self.turn_page(self.at.checked_add(1), "This is the last level."),
            KeyCode::Char('p') => self.turn_page(self.at.checked_sub(1), "This is the first level."),
            _ => self.act(key),
        };
        if has_changed {
            self.arrive();
        }
        true
    }

    fn turn_page(&mut self, to: Option<usize>, otherwise: &str) -> bool {
        let to = to.filter(|&to| to < self.count);
        match to {
            Some(to) => self.go_to(to),
            None => self.notice = otherwise.into(),
        }
        to.is_some()
    }

    /// Says whether the position changed.
    fn act(&mut self, key: KeyEvent) -> bool {
        let Ok(game) = &mut self.game else { return false };
        let controls = &mut self.controls;
        let response = match (key.code, direction(key.code)) {
            (KeyCode::Char('u' | 'z') | KeyCode::Backspace, _) => return game.undo(),
            (KeyCode::Char('y'), _) => return game.redo(),
            (KeyCode::Char('r'), _) => return game.restart(),
            (KeyCode::Char('h'), _) => match self.adviser.hint {
                Some(Hint::Play { number, .. }) if self.wants_hint => Response::Play(number),
                _ => {
                    self.wants_hint = true;
                    Response::Nothing
                }
            },
            (KeyCode::Char('m'), _) => controls.list_all(game),
            (KeyCode::Enter | KeyCode::Char(' ' | '5'), _) => controls.confirm(game),
            (KeyCode::Esc, _) => controls.cancel(),
            (KeyCode::Tab, _) => controls.cycle(true),
            (KeyCode::BackTab, _) => controls.cycle(false),
            (_, Some(toward)) if key.modifiers.contains(KeyModifiers::SHIFT) => {
                controls.select_toward(game, toward)
            }
            (_, Some(toward)) => controls.arrow(game, toward),
            (KeyCode::Char(letter), _) => controls.select_glyph(game, letter),
            _ => Response::Nothing,
        };
        self.respond(response)
    }

    fn respond(&mut self, response: Response) -> bool {
        match response {
            Response::Play(attempt) => self.game.as_mut().is_ok_and(|game| game.play(attempt)),
            Response::Refused(why) => {
                self.notice = why;
                false
            }
            Response::Nothing => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use KeyCode::{Char, Down, Enter, Left, Right, Tab, Up};
    use carom::Puzzle;
    use carom::unstable::text::Paper;

    fn player(name: &str, level: usize) -> Player {
        Player::new(Collection::Own(Puzzle::shipped(name).unwrap()), level - 1, Options::default())
    }

    /// The screen after some keys, once the search has ended.
    fn after(player: &mut Player, keys: &[KeyCode]) -> String {
        keys.iter().for_each(|&key| assert!(player.press(key.into())));
        while player.adviser.hint.is_none() {
            std::thread::sleep(std::time::Duration::from_millis(1));
            player.adviser.listen();
        }
        screen::draw(player, Paper { width: 80, colour: false }, 24)
    }

    #[test]
    fn hints_win_the_first_level_of_every_puzzle() {
        for name in Puzzle::shipped_names() {
            let mut player = player(name, 1);
            let won = (0..200).any(|_| after(&mut player, &[Char('h')]).contains("Solved!"));
            assert!(won, "{name}:\n{}", after(&mut player, &[]));
        }
    }

    #[test]
    fn the_keys_reach_each_kind_of_move() {
        let cases: [(&str, &[KeyCode]); 7] = [
            ("marbles", &[Right, Down]),
            ("mirrors", &[Right, Right, Down, Down, Down]),
            ("eight", &[Up, Left]),
            ("reindeer", &[Right, Right, Up, Up]),
            ("lights-out", &[Enter, Right, Right, Down, Down, Enter]),
            ("rush-hour", &[Char('B'), Up, Tab, Right, Left, Enter]),
            ("log", &[Down, Down, Enter, Right, Right]),
        ];
        for (name, keys) in cases {
            let screen = after(&mut player(name, 1), keys);
            assert!(screen.contains("Solved!"), "{name}:\n{screen}");
        }
    }

    #[test]
    fn the_goal_is_stated_and_a_named_key_comes_before_the_usual_one() {
        let rules = "import \"sokoban\"; goal \"Tidy up.\"; key \"N\" for walk(right); level \"a\" \"#@$.#\"";
        let mut player = Player::new(Collection::Own(Puzzle::parse(rules).unwrap()), 0, Options::default());
        let screen = after(&mut player, &[]);
        assert!(
            screen.contains("Tidy up.") && screen.contains("n walk") && !screen.contains("n next"),
            "{screen}"
        );
        assert!(after(&mut player, &[Char('n')]).contains("Solved!"));
    }

    #[test]
    fn a_dead_position_is_noticed_and_can_be_undone() {
        let mut player = player("sokoban", 3);
        assert!(after(&mut player, &[Right, Right]).contains("can no longer be won"));
        assert!(after(&mut player, &[Char('u')]).contains("moves 1\n\n"));
        assert!(after(&mut player, &[Char('r'), Left]).contains("stop at wall"));
        assert!(after(&mut player, &[Char('y'), Char('y')]).contains("moves 2"));
    }
}
