//! The names that every rule file starts with.

use crate::rules::Sort;

/// Each value but for the directions, and what it is.
pub const VALUES: &[(&str, &str)] = &[
    ("cell", "Every cell of the board."),
    ("mover", "Every mover."),
    ("edge", "The one place that is off the board."),
    ("border", "The cells with a neighbour off the board."),
    ("fence", "What stands between two cells of a lattice."),
    ("direction", "The board's directions, clockwise from up."),
    ("diagonal", "The four slanted directions."),
    ("heading", "In a rule, the way the mover is going."),
    ("bool", "The two truth values."),
    ("true", "A truth value."),
    ("false", "A truth value."),
    ("rows", "How many rows the board has."),
    ("cols", "How many columns the board has."),
    ("moves", "The number of moves so far."),
    ("cost", "The total cost so far."),
];

/// Each function, how it is called, and what it gives.
#[rustfmt::skip]
pub const FUNCTIONS: &[(&str, &str, &str)] = &[
    ("count", "`count(set)`", "How many members a set has."),
    ("first", "`first(set)`", "A set's first member."),
    ("last", "`last(set)`", "A set's last member."),
    ("nth", "`nth(set, position)`", "A set's member at a position, from 0."),
    ("cell", "`cell(row, col)`", "The cell there, from 0, or the edge."),
    ("near", "`near(cells)`", "The neighbours that are not behind a fence."),
    ("rotate", "`rotate(cells, centre)`, `rotate(direction)` or `rotate(direction, steps)`", "A clockwise quarter turn, or so many of the board's directions on."),
    ("sides", "`sides(direction)`", "The two directions next to one."),
    ("symmetric", "`symmetric(direction)`", "A direction's rotations and reflections."),
    ("shows", "`shows(picture, cell)`", "Whether the board matches a picture there."),
    ("fenced", "`fenced(cell, direction)`", "Whether a fence stands on that side of a cell."),
    ("length", "`length(word)`", "How many letters a word of the input has."),
    ("letter", "`letter(word, position)`", "A word's letter at a position, from 0."),
    ("abs", "`abs(number)`", "A number without its sign."),
    ("sign", "`sign(number)`", "-1, 0 or 1."),
    ("min", "`min(a, b)`, `min(set)` or `min(x in set: number)`", "The least of some numbers."),
    ("max", "`max(a, b)`, `max(set)` or `max(x in set: number)`", "The greatest of some numbers."),
    ("sum", "`sum(x in set: number)` or `sum(set)`", "The total of some numbers."),
    ("least", "`least(x in set: number)`", "The first member with the least of something."),
    ("greatest", "`greatest(x in set: number)`", "The first member with the most of something."),
    ("list", "`list(a, b, c)`", "Some values that keep their order and their repeats."),
    ("group", "`group(cell)`, `group(mover)` or `group(start, through)`", "All that is connected to something."),
    ("distance", "`distance(from, to, through)`", "The fewest steps from some cells to others."),
    ("nearest", "`nearest(from, to, through)`", "Those of some cells or movers that take the fewest steps to reach."),
    ("row", "`row(number)`", "A row's cells."),
    ("column", "`column(number)`", "A column's cells."),
    ("ray", "`ray(cell, direction)`", "The cells in line with one, beyond it."),
    ("head", "`head(chain)`", "A chain's first part."),
    ("tail", "`tail(chain)`", "A chain's last part."),
    ("bit", "`bit(number, position)`", "Whether a bit is 1."),
    ("bit_and", "`bit_and(a, b)`", "The bits that are 1 in both."),
    ("bit_or", "`bit_or(a, b)`", "The bits that are 1 in either."),
    ("bit_xor", "`bit_xor(a, b)`", "The bits that are 1 in just one."),
    ("shift_left", "`shift_left(number, places)`", "A number doubled so many times."),
    ("shift_right", "`shift_right(number, places)`", "A number halved so many times, rounding down."),
    ("ones", "`ones(number)`", "How many bits are 1."),
];

/// A cell has the first three, and a direction the first two.
pub const MOVER_FIELDS: &[&str] = &["row", "col", "index", "cell", "cells", "size", "width", "height"];

pub(super) fn fields_of(sort: Sort) -> &'static [&'static str] {
    match sort {
        Sort::Direction => &MOVER_FIELDS[..2],
        Sort::Cell(_) => &MOVER_FIELDS[..3],
        Sort::Mover(_) => MOVER_FIELDS,
        _ => &[],
    }
}
