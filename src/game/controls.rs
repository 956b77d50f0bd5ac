//! From keys to moves, for any rules: a move is picked by its piece and its direction, and where
//! that leaves several, from a menu.

use super::Game;
use crate::render::{Subject, aim, cite};
use crate::replay::{refusal_place, why_refused};
use crate::rules::{Glyph, Offset};
use crate::world::{Cell, EDGE};

/// How the keys reach an attempt.
#[derive(Clone, Copy)]
struct Handle {
    attempt: usize,
    subject: Option<Subject>,
    /// Only the signs of its parts.
    toward: Option<Offset>,
    is_legal: bool,
}

pub struct Menu {
    /// The numbers of the moves.
    pub attempts: Vec<usize>,
    pub at: usize,
    /// The arrow that opened it, which also steps through it.
    opened_by: Option<Offset>,
}

#[derive(Default)]
pub struct Controls {
    handles: Vec<Handle>,
    /// In reading order.
    subjects: Vec<Subject>,
    selected: Option<Subject>,
    pub menu: Option<Menu>,
}

pub enum Response {
    Play(usize),
    Refused(String),
    Nothing,
}

fn row_col(subject: Subject, game: &Game) -> (i64, i64) {
    game.world().board.row_col(subject.cells(game.position()).first().copied().unwrap_or(EDGE))
}

impl Controls {
    /// Follows a change of position.
    pub fn refresh(&mut self, game: &Game) {
        let handle = |(attempt, each)| {
            let (subject, way) = aim(game.world(), each);
            let toward = way.map(|way| Offset::new(way.rows.signum(), way.cols.signum()));
            Handle { attempt, subject, toward, is_legal: false }
        };
        self.handles = game.attempts.iter().enumerate().map(handle).collect();
        game.legal().for_each(|index| self.handles[index].is_legal = true);
        self.subjects = self.legal().filter_map(|handle| handle.subject).collect();
        self.subjects.sort_by_cached_key(|&subject| row_col(subject, game));
        self.subjects.dedup();
        let directions: Vec<_> = self.legal().filter_map(|handle| handle.toward).collect();
        // Where each direction fits one move, as beside the gap of a sliding puzzle, no piece need be picked.
        if directions.len() == self.legal().count()
            && (1..directions.len()).all(|at| !directions[..at].contains(&directions[at]))
        {
            self.subjects.clear();
        }
        let kept = self.selected.filter(|selected| self.subjects.contains(selected));
        self.selected = kept.or(self.subjects.first().copied());
        self.menu = None;
        if game.steps.is_empty() && directions.is_empty() {
            self.list_all(game);
        }
    }

    fn legal(&self) -> impl Iterator<Item = &Handle> {
        self.handles.iter().filter(|handle| handle.is_legal)
    }

    /// Those of the selected piece, and those of none.
    fn at_hand(&self) -> impl Iterator<Item = &Handle> {
        self.handles.iter().filter(|handle| {
            self.selected.is_none() || handle.subject.is_none() || handle.subject == self.selected
        })
    }

    /// Whether there are several pieces to pick from.
    pub fn has_pieces(&self) -> bool {
        self.subjects.len() > 1
    }

    pub(super) fn selected_cells(&self, game: &Game) -> Vec<Cell> {
        self.selected.map(|subject| subject.cells(game.position())).unwrap_or_default()
    }

    /// Whether the arrows make moves. If not, they move the selection.
    pub fn has_directions(&self) -> bool {
        self.handles.iter().any(|handle| handle.toward.is_some())
    }

    pub fn has_diagonals(&self) -> bool {
        self.legal().any(|handle| handle.toward.is_some_and(|way| way.rows * way.cols != 0))
    }

    /// The legal attempts that Enter reaches.
    pub fn undirected(&self) -> Vec<usize> {
        self.at_hand()
            .filter(|handle| handle.is_legal && handle.toward.is_none())
            .map(|handle| handle.attempt)
            .collect()
    }

    fn offer(&mut self, attempts: Vec<usize>, opened_by: Option<Offset>) -> Response {
        if let [only] = attempts[..] {
            return Response::Play(only);
        }
        self.menu = (!attempts.is_empty()).then_some(Menu { attempts, at: 0, opened_by });
        Response::Nothing
    }

    pub fn arrow(&mut self, game: &Game, toward: Offset) -> Response {
        if let Some(menu) = &self.menu {
            let ahead = menu.opened_by.unwrap_or(Offset::new(1, 1));
            let agreement = ahead.rows * toward.rows + ahead.cols * toward.cols;
            return self.cycle(if agreement == 0 { toward.rows + toward.cols > 0 } else { agreement > 0 });
        }
        if !self.has_directions() {
            return self.select_toward(game, toward);
        }
        // On a board with no `up`, that arrow reaches both ways that slant up.
        let is_exact = self.handles.iter().any(|handle| handle.toward == Some(toward));
        let fits =
            |way: Offset| way == toward || (!is_exact && way.rows * toward.rows + way.cols * toward.cols > 0);
        let (legal, refused): (Vec<Handle>, Vec<_>) = self
            .at_hand()
            .filter(|handle| handle.toward.is_some_and(fits))
            .partition(|handle| handle.is_legal);
        if !legal.is_empty() {
            return self.offer(legal.iter().map(|handle| handle.attempt).collect(), Some(toward));
        }
        Response::Refused(match refused.first().map(|handle| &game.attempts[handle.attempt]) {
            None => "No move goes that way.".into(),
            Some(attempt) if attempt.result.is_ok() => "That would go past the rules' limit.".into(),
            Some(attempt) => {
                let place = refusal_place(attempt).map(|(span, _)| format!(" ({})", cite(span)));
                format!("Illegal: {}{}.", why_refused(attempt), place.unwrap_or_default())
            }
        })
    }

    /// `None` if the rule file does not name the key.
    pub fn named_key(&mut self, game: &Game, letter: char) -> Option<Response> {
        let name = if letter == ' ' { "space".into() } else { letter.to_lowercase().to_string() };
        let key = game.world().rules.notes.keys.iter().find(|key| key.key == name)?;
        let fits = |handle: &&Handle| {
            let attempt = &game.attempts[handle.attempt];
            handle.is_legal && key.makes(attempt.move_id, &attempt.arguments)
        };
        let attempts: Vec<_> = self.at_hand().filter(fits).map(|handle| handle.attempt).collect();
        Some(match attempts.is_empty() {
            true => Response::Refused("That move can't be made now.".into()),
            false => self.offer(attempts, None),
        })
    }

    pub fn confirm(&mut self, game: &Game) -> Response {
        match (self.menu.take(), self.undirected()) {
            (Some(menu), _) => Response::Play(menu.attempts[menu.at]),
            (None, attempts) if attempts.is_empty() => self.list_all(game),
            (None, attempts) => self.offer(attempts, None),
        }
    }

    pub fn list_all(&mut self, game: &Game) -> Response {
        let attempts: Vec<_> = game.legal().collect();
        self.menu = (!attempts.is_empty()).then_some(Menu { attempts, at: 0, opened_by: None });
        Response::Nothing
    }

    pub fn cancel(&mut self) -> Response {
        self.menu = None;
        Response::Nothing
    }

    /// Steps through the menu if there is one, and otherwise through the pieces.
    pub fn cycle(&mut self, forward: bool) -> Response {
        let step = |at: usize, count: usize| (at + if forward { 1 } else { count - 1 }) % count;
        if let Some(menu) = &mut self.menu {
            menu.at = step(menu.at, menu.attempts.len());
        } else if let Some(at) = self.subjects.iter().position(|&subject| Some(subject) == self.selected) {
            self.selected = Some(self.subjects[step(at, self.subjects.len())]);
        }
        Response::Nothing
    }

    /// Selects the nearest piece in a direction.
    pub fn select_toward(&mut self, game: &Game, toward: Offset) -> Response {
        let Some((row, col)) = self.selected.map(|selected| row_col(selected, game)) else {
            return Response::Nothing;
        };
        let distance = |subject: &Subject| {
            let (to_row, to_col) = row_col(*subject, game);
            let (rows, cols) = (to_row - row, to_col - col);
            let (ahead, aside) =
                (rows * toward.rows + cols * toward.cols, rows * toward.cols - cols * toward.rows);
            (ahead > 0).then_some(ahead + 3 * aside.abs())
        };
        let nearest = self
            .subjects
            .iter()
            .filter_map(|subject| Some((distance(subject)?, *subject)))
            .min_by_key(|&(distance, _)| distance);
        (self.selected, self.menu) = (nearest.map(|(_, subject)| subject).or(self.selected), None);
        Response::Nothing
    }

    pub fn select_glyph(&mut self, game: &Game, letter: char) -> Response {
        let has = |letter: char| {
            let is_drawn_so = |subject: &Subject| matches!(*subject, Subject::Mover(id) if game.position().movers[id].glyph == Some(Glyph::Char(letter)));
            self.subjects.iter().copied().find(is_drawn_so)
        };
        if let Some(subject) = has(letter).or_else(|| has(letter.to_ascii_uppercase())) {
            (self.selected, self.menu) = (Some(subject), None);
        }
        Response::Nothing
    }
}
