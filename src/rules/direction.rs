//! Directions, which are offsets between cells.

/// So many rows down and columns right. On a six-way board, neighbours in a row are two columns apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Offset {
    pub rows: i64,
    pub cols: i64,
}

impl Offset {
    /// No direction reaches further along either axis.
    pub const REACH: i64 = (1 << 24) - 1;
    /// A code is `rows << COL_BITS` plus `cols`.
    pub const COL_BITS: u32 = 26;

    #[inline]
    pub const fn new(rows: i64, cols: i64) -> Self {
        Self { rows, cols }
    }

    /// The number that stands for this direction in expressions. The zero direction is 0.
    #[inline]
    pub const fn code(self) -> i64 {
        (self.rows << Self::COL_BITS) + self.cols
    }

    #[inline]
    pub const fn from_code(code: i64) -> Self {
        let rows = code.wrapping_add(1 << (Self::COL_BITS - 1)) >> Self::COL_BITS;
        Self { rows, cols: code.wrapping_sub(rows << Self::COL_BITS) }
    }

    #[inline]
    pub fn is_within_reach(self) -> bool {
        [self.rows, self.cols].iter().all(|part| (-Self::REACH..=Self::REACH).contains(part))
    }

    /// The order of directions in a set: zero, then clockwise from up, the shorter first.
    pub fn clockwise(self, other: Self) -> std::cmp::Ordering {
        let half = |o: Self| (o != Self::default(), o.cols < 0 || (o.cols == 0 && o.rows > 0));
        let length = |o: Self| o.rows.abs() + o.cols.abs();
        (half(self).cmp(&half(other)))
            .then((self.rows * other.cols).cmp(&(self.cols * other.rows)))
            .then(length(self).cmp(&length(other)))
    }
}

/// How many neighbours a cell has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ways {
    Four,
    Six,
    Eight,
}

const UP: Offset = Offset::new(-1, 0);
const UP_RIGHT: Offset = Offset::new(-1, 1);
const RIGHT: Offset = Offset::new(0, 1);
const DOWN_RIGHT: Offset = Offset::new(1, 1);
const DOWN: Offset = Offset::new(1, 0);
const DOWN_LEFT: Offset = Offset::new(1, -1);
const LEFT: Offset = Offset::new(0, -1);
const UP_LEFT: Offset = Offset::new(-1, -1);
const TWO_RIGHT: Offset = Offset::new(0, 2);
const TWO_LEFT: Offset = Offset::new(0, -2);

impl Ways {
    pub const DIAGONALS: [Offset; 4] = [UP_RIGHT, DOWN_RIGHT, DOWN_LEFT, UP_LEFT];

    /// The board's directions, clockwise from up.
    pub fn directions(self) -> &'static [Offset] {
        match self {
            Self::Four => &[UP, RIGHT, DOWN, LEFT],
            Self::Six => &[UP_RIGHT, TWO_RIGHT, DOWN_RIGHT, DOWN_LEFT, TWO_LEFT, UP_LEFT],
            Self::Eight => &[UP, UP_RIGHT, RIGHT, DOWN_RIGHT, DOWN, DOWN_LEFT, LEFT, UP_LEFT],
        }
    }

    /// Every direction that has a name on this board.
    pub fn named(self) -> impl Iterator<Item = (&'static str, Offset)> {
        let straight: &[(&str, Offset)] = match self {
            Self::Six => &[("right", TWO_RIGHT), ("left", TWO_LEFT)],
            _ => &[("up", UP), ("right", RIGHT), ("down", DOWN), ("left", LEFT)],
        };
        let slanted = ["up_right", "down_right", "down_left", "up_left"].into_iter().zip(Self::DIAGONALS);
        straight.iter().copied().chain(slanted)
    }

    /// The directions next to one of the board's; for any other, its two quarter turns.
    pub fn sides(self, of: Offset) -> [Offset; 2] {
        let ring = self.directions();
        match ring.iter().position(|&direction| direction == of) {
            Some(at) => [ring[(at + ring.len() - 1) % ring.len()], ring[(at + 1) % ring.len()]],
            None => [Offset::new(-of.cols, of.rows), Offset::new(of.cols, -of.rows)],
        }
    }
}
