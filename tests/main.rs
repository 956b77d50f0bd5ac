//! The integration tests, with a module for each topic.

mod editing;
mod language;
mod mistakes;
mod support;
