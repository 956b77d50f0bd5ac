//! A level that is still being drawn, and may not yet be valid.

use super::Draft;
use crate::budget::{Budget, Halt};
use crate::world::{Position, World};

impl Draft {
    /// The board and the movers that the text shows. Nothing is set up, so no expression can be worked out on them.
    pub fn unchecked(&self, budget: &Budget) -> Result<(World, Position), Halt> {
        let (world, movers) = self.draw(budget)?;
        let movers = movers.into_iter().map(|mover| world.outfit(mover)).collect();
        Ok((world, Position { movers, ..Position::default() }))
    }
}
