//! How a puzzle is shown, and which keys play it.

use std::sync::Arc;

use super::{Expr, LocalId, Offset, Subject, Text};

/// Red, green and blue.
pub type Rgb = [u8; 3];

/// `look crate color green where crate at goal`
#[derive(Clone, Debug)]
pub struct Look {
    pub subject: Subject,
    /// In its expressions, the cell or the mover that is being drawn.
    pub local: LocalId,
    pub color: Option<Paint>,
    pub shape: Option<Shape>,
    pub sprite: Option<Arc<Sprite>>,
    pub label: Option<Text>,
    pub trail: bool,
    pub exit: Option<Offset>,
    pub guard: Option<Expr>,
}

impl Look {
    /// Whether it depends on the position.
    pub fn varies(&self) -> bool {
        self.guard.is_some() || self.label.is_some() || matches!(self.color, Some(Paint::By(..)))
    }
}

#[derive(Clone, Debug)]
pub enum Paint {
    Fixed(Rgb),
    /// A value picks from a list, or from the usual colours if that is empty.
    By(Vec<Rgb>, Expr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Square,
    Disc,
    Ring,
    Diamond,
    Star,
    Triangle,
    Dot,
    Cross,
    /// The glyph itself.
    Letter,
    /// Nothing but the background.
    Plain,
    /// Not even that.
    None,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Sprite {
    /// There is at least one, and all are as long.
    pub rows: Vec<Vec<Pixel>>,
    /// It stands for the sprite where only one colour can be shown.
    pub first_color: Option<Rgb>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pixel {
    Clear,
    /// The look's colour. The next two are shades of it.
    Own,
    Lighter,
    Darker,
    Fixed(Rgb),
}

/// `key "q" for turn(left)`
#[derive(Clone, Debug)]
pub struct Key {
    /// One character in lower case, or `space`.
    pub key: String,
    pub move_id: usize,
    /// Some of the move's parameters, by position, and the values that they must have.
    pub arguments: Vec<(usize, i64)>,
}

impl Key {
    pub fn makes(&self, move_id: Option<usize>, arguments: &[i64]) -> bool {
        move_id == Some(self.move_id)
            && self.arguments.iter().all(|&(at, value)| arguments.get(at) == Some(&value))
    }
}
