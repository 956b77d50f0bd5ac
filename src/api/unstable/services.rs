//! The ways in to the services that have types of their own: tests, games, the report and the generator.

use std::sync::Arc;

use super::editor::Painter;
use super::game::{Game, Hint, Table};
use super::generate::{Case, Distribution, Selection, Series};
use super::{PageRequest, Test, TestResult, Transcript, WebPage};
use crate::api::{Level, Options, Puzzle};
use crate::budget::{Halt, Limit};
use crate::diagnostic::{Diagnostic, Source};
use crate::level::{Draft, Drafts};

#[doc(hidden)]
impl Puzzle {
    /// The rule file's tests of moves, and then its levels.
    pub fn tests(&self) -> Vec<Test> {
        Test::all(&self.rules)
    }

    /// What the player is to do. It may be empty.
    pub fn goal(&self) -> String {
        crate::render::goal(&self.rules)
    }

    /// A level to be drawn on. It must be readable, but need not be valid.
    pub fn painter(&self, level: &str) -> Result<Painter, Halt> {
        Painter::new(&self.rules, level)
    }

    /// The text of an empty level to start from, which may not be valid.
    pub fn blank_level(&self) -> String {
        Painter::blank(&self.rules).text()
    }

    /// What random levels are drawn from: the rule file's hints, or else some levels to be like.
    pub fn distribution(
        &self,
        like: Option<&Arc<Source>>,
        seed: u64,
        options: &Options,
    ) -> Result<Distribution, Halt> {
        let sample = |draft: Draft| {
            // Loading a small level may never get to check its budget.
            let budget = options.0.budget();
            budget.check()?;
            draft.load(&budget).map_err(|halt| match halt {
                Halt::Limit(limit) if limit != Limit::Memory => {
                    let message = format!("This sample can't be loaded: {limit}.");
                    Diagnostic::error("invalid-level", message).with_label(&draft.span, "this level").into()
                }
                halt => halt,
            })
        };
        let samples = like.into_iter().flat_map(|text| Drafts::new(&self.rules, text)).map(sample);
        Ok(Distribution::new(&self.rules, &samples.collect::<Result<Vec<_>, _>>()?, seed))
    }
}

#[doc(hidden)]
impl Level {
    /// A new game. Listing its moves is held to the options' memory.
    pub fn game(&self, options: &Options) -> Game {
        Game::new(Arc::clone(&self.0), options.0.clone())
    }

    /// A page that shows the level, its solution and its findings, and lets one play it.
    pub fn web_page(&self, request: &PageRequest, options: &Options) -> Result<WebPage, Halt> {
        WebPage::new(&self.0, request, &options.0)
    }
}

impl Transcript<'_> {
    /// The moves as a [`Table`] names them.
    pub fn path(self, options: &Options) -> Vec<String> {
        Table::new(self.level.game(options)).trace(self.steps.each(&self.level.0.world))
    }
}

impl Test {
    pub fn run(&self, options: &Options) -> TestResult {
        self.result(&options.0)
    }
}

impl Game {
    /// The search for a hint in this position. It may be run on any thread, while the game goes on.
    pub fn hint(&self, options: &Options) -> impl FnOnce() -> Hint + Send + use<> {
        self.hint_search(options.0.clone())
    }
}

impl Distribution {
    /// The options must limit the states, since nothing else bounds a search.
    ///
    /// It fails if no valid level can be drawn at all, with the reason for one that was tried.
    pub fn series(
        &self,
        selection: Selection,
        seed: u64,
        options: &Options,
    ) -> Result<Series<'_>, Option<Diagnostic>> {
        Series::new(self, &options.0, seed, selection)
    }
}

impl Series<'_> {
    /// Those under which each of its levels was solved.
    pub fn options(&self) -> Options {
        Options(self.options.clone())
    }
}

impl Case {
    pub fn level(&self) -> Level {
        Level(Arc::new(self.loaded().clone()))
    }

    /// Rows and columns.
    pub fn size(&self) -> (usize, usize) {
        (self.loaded().world.board.rows, self.loaded().world.board.cols)
    }
}
