//! Write a grid puzzle's rules in a short file and solve it optimally.

mod budget;
mod check;
mod diagnostic;
mod level;
mod rules;
mod sim;
mod solve;
mod world;
mod syntax;
