//! Write a grid puzzle's rules in a short file and solve it optimally.

mod diagnostic;
mod rules;
