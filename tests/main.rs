//! The integration tests, with a module for each topic.

mod analysis;
mod bad_levels;
mod classic_faults;
mod commands;
mod compatibility;
mod docs;
mod editing;
mod formats;
mod generate;
mod language;
mod layers;
mod level_files;
mod library;
mod limits;
mod looks;
mod mistakes;
mod output;
mod printing;
mod puzzles;
mod replay;
mod run;
mod saved_files;
mod stress;
