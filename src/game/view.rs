//! What there is to show of a game.

use serde::Serialize;

use super::{Controls, Game};
use crate::budget::{Budget, Limit};
use crate::render::{self, Block, Scene, Trails, Window, cite, goal};
use crate::replay::played;
use crate::rules::{MOVES, Sort};
use crate::sim::{Sim, Status};

#[derive(PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Playing,
    /// It goes on, but a limit kept the moves from being listed.
    Unlisted(Limit),
    /// With the answer, if it can be worked out.
    Won(Option<i64>),
    /// With the place in the rules that says so.
    Lost(String),
}

/// A figure to show beside the board.
#[derive(Serialize)]
pub struct Reading {
    pub name: String,
    pub value: String,
    pub limit: Option<i64>,
}

impl Game {
    pub fn is_over(&self) -> bool {
        *self.status() != Status::Playing
    }

    /// What the player is to do. It may be empty.
    pub fn goal(&self) -> String {
        goal(&self.world().rules)
    }

    /// Each key that the rule file names, and the name of its move.
    pub fn keys(&self) -> impl Iterator<Item = (&str, &str)> {
        let rules = &self.world().rules;
        rules.notes.keys.iter().map(|key| (&*key.key, &*rules.moves[key.move_id].name))
    }

    pub fn standing(&self) -> Standing {
        match self.status() {
            Status::Playing => self.limit.clone().map_or(Standing::Playing, Standing::Unlisted),
            Status::Won(_) => Standing::Won(
                Sim::new(self.world(), &Budget::default()).answer(self.position(), &self.totals()).ok(),
            ),
            Status::Lost(span) => Standing::Lost(cite(span)),
        }
    }

    /// The measures that matter, and the global variables.
    pub(super) fn counters(&self) -> Vec<Reading> {
        let (world, position, totals) = (self.world(), self.position(), self.totals());
        let (rules, reading) =
            (&world.rules, |name: &str, value, limit| Reading { name: name.into(), value, limit });
        let shown = |id: &usize| {
            *id == MOVES
                || (rules.minimize.contains(id) && rules.maximized.is_none())
                || world.limits[*id].is_some()
        };
        let measures = (0..totals.len()).filter(shown);
        let measures =
            measures.map(|id| reading(&rules.measures[id].name, totals[id].to_string(), world.limits[id]));
        let globals = render::shown(world, position).map(|(_, name, value)| reading(name, value, None));
        measures.chain(globals).collect()
    }

    /// Those, and which way movers face.
    pub fn readings(&self) -> Vec<Reading> {
        let (world, position) = (self.world(), self.position());
        let facings = position.present().filter(|_| self.has_started()).filter_map(|(_, mover)| {
            let kind = &world.rules.kinds[mover.kind];
            let way = world.spell(position, Sort::Direction, mover.fields[kind.facing?]);
            Some(Reading { name: kind.name.clone(), value: format!("faces {way}"), limit: None })
        });
        self.counters().into_iter().chain(facings.take(3)).collect()
    }

    /// The position, or while a menu is open, the one that its marked move leads to.
    pub fn board(&self, controls: &Controls, width: usize, height: usize) -> Block {
        let world = self.world();
        let previewed = controls.menu.as_ref().map(|menu| &self.attempts[menu.attempts[menu.at]]);
        let step = previewed.or(self.steps.last());
        let position = step.map_or(self.position(), |step| &played(step).position);
        let mut trails = Trails::default();
        trails.follow(world, step.map_or(&[], |step| &step.events));
        let mut scene = Scene::new(world, position, &trails);
        if previewed.is_none() {
            scene.marked = controls.selected_cells(self);
        }
        let active = trails
            .moved
            .iter()
            .min()
            .and_then(|&id| position.movers.get(id))
            .filter(|mover| mover.is_present());
        let followed =
            active.or_else(|| position.present().next().map(|(_, mover)| mover)).map(|mover| mover.cells[0]);
        scene.draw(&Window::fit(world, width, height, scene.marked.first().copied().or(followed).into_iter()))
    }
}
