//! From a draft's drawings and lists to a board and its movers.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::alphabet::quoted;
use super::layouts::Fit;
use super::marks::{Mark, Sheet};
use super::{Draft, Level, Locate, Outline, Parts, Placed, counted, no_cells};
use crate::budget::{Budget, Halt};
use crate::diagnostic::{Diagnostic, Span};
use crate::rules::{COLS, DrawingStyle, Glyph, KindId, OFF_BOARD, Offset, Piece, ROWS, Ways};
use crate::world::{Board, Cell, Cells, EDGE, Lists, MAX_MOVERS, Mover, Picture, World};

/// One cell of a mover.
type Spot = (Cell, KindId, Option<Glyph>);

impl Draft {
    /// In the first lettering that makes it valid. If none does, the error is that of the one that came nearest.
    pub fn load(&self, budget: &Budget) -> Result<Level, Halt> {
        let mut loaded = self.validated(budget);
        for alphabet in self.letterings.iter().filter(|_| self.parts.is_ok()) {
            let Err(Halt::Invalid(nearest)) = &loaded else { break };
            match (Self { alphabet: Arc::clone(alphabet), ..self.clone() }).validated(budget) {
                Err(Halt::Invalid(error)) if Fit::of(&error) <= Fit::of(nearest) => {}
                nearer => loaded = nearer,
            }
        }
        let (world, drawn) = loaded?;
        Ok(Level { world, drawn, title: self.title.clone(), span: self.span.clone() })
    }

    /// The board's floors, from the top.
    fn sheets<'a>(&'a self, parts: &'a Parts) -> Result<Vec<Sheet<'a>>, Diagnostic> {
        let floor = |(index, outline)| {
            let mut sheet = self.sheet(outline)?;
            sheet.top =
                self.rules.input.floors.map_or(0, |floors| index * floors.pitch(sheet.rows as i64) as usize);
            Ok(sheet)
        };
        parts.board.iter().enumerate().map(floor).collect()
    }

    fn sheet<'a>(&'a self, outline: &'a Outline) -> Result<Sheet<'a>, Diagnostic> {
        let sheet = Sheet::new(&self.rules, &self.alphabet, outline, &self.span)?;
        if outline.style == DrawingStyle::Lattice {
            sheet.check_alignment(&self.rules)?;
        }
        Ok(sheet)
    }

    fn piece(&self, mark: &Mark) -> Result<Piece, Diagnostic> {
        let unknown = || self.alphabet.unknown(&self.rules, mark.glyph, &self.span.at(mark.at.clone()));
        self.alphabet.piece(mark.glyph).ok_or_else(unknown)
    }

    /// A world that has yet to be set up, and its movers.
    pub(super) fn draw(&self, budget: &Budget) -> Result<(World, Vec<Mover>), Halt> {
        let parts = self.parts.as_ref().map_err(Clone::clone)?;
        let sheets = self.sheets(parts)?;
        let sheet = sheets.last().expect("a board has a floor");
        let (rows, cols) = (sheet.top + sheet.rows, sheet.board_cols());
        let planes = if sheet.outline.style == DrawingStyle::Lattice { 2 } else { 1 };
        let budget = &budget.beside(planes * Board::bytes_for(&self.rules, rows, cols))?;
        let (mut board, mut spots) = (Board::new(&self.rules, rows, cols), Vec::new());
        sheets.iter().try_for_each(|floor| self.draw_sheet(floor, &mut board, &mut spots, budget))?;
        parts.layers.iter().try_for_each(|layer| self.draw_layer(layer, &mut board, &mut spots, budget))?;
        self.draw_places(sheet, &parts.places, &mut board, &mut spots)?;
        if board.cells().next().is_none() {
            return Err(no_cells(&sheet.whole(), "this draws none").into());
        }
        let mut pictures = vec![Picture::new(); self.rules.input.pictures.len()];
        for (id, outline) in &parts.pictures {
            pictures[*id] = self.picture(outline, budget)?;
        }
        budget.allow_memory((spots.len() * (size_of::<Spot>() + 2 * size_of::<Mover>())) as u64)?;
        let (numbers, movers) = (self.numbers(parts, sheet)?, self.join(&board, spots));
        self.refuse_twice_named(&board, &movers)?;
        let lists = Lists::new(parts.lists.clone(), parts.words.iter().cloned().collect());
        Ok((World { board, lists, pictures, ..World::bare(&self.rules, numbers) }, movers))
    }

    /// A layer's first tile leaves a cell as it is. So does a mover, unless its glyph says what it stands on.
    fn draw_layer(
        &self,
        layer: &Outline,
        board: &mut Board,
        spots: &mut Vec<Spot>,
        budget: &Budget,
    ) -> Result<(), Halt> {
        let mut taken = self.solid_cells(spots);
        self.sheet(layer)?.walk(&mut |mark| {
            budget.tick()?;
            let piece = self.piece(&mark)?;
            if matches!(piece, Piece::Face(face) if self.rules.faces[face as usize].tile == 0) {
                return Ok(());
            }
            let (place, is_inside) = (self.span.at(mark.at), mark.row < board.rows && mark.col < board.cols);
            let cell = if is_inside { board.cell_at(mark.row as i64, mark.col as i64) } else { EDGE };
            if cell == EDGE {
                return Err(Diagnostic::error("bad-place", "This cell of a layer is off the board.")
                    .with_label(&place, "the board has no such cell")
                    .with_help("A layer starts in the same row and column as the board.")
                    .into());
            }
            Ok(self.add(piece, cell, &place, board, spots, &mut taken)?)
        })
    }

    fn solid_cells(&self, spots: &[Spot]) -> FxHashMap<Cell, KindId> {
        spots
            .iter()
            .filter(|spot| !self.rules.kinds[spot.1].ghost)
            .map(|&(cell, kind, _)| (cell, kind))
            .collect()
    }

    /// Puts something on a cell that is drawn already.
    fn add(
        &self,
        piece: Piece,
        cell: Cell,
        place: &Span,
        board: &mut Board,
        spots: &mut Vec<Spot>,
        taken: &mut FxHashMap<Cell, KindId>,
    ) -> Result<(), Diagnostic> {
        let (row, col) = board.row_col(cell);
        let (kind, glyph) = match piece {
            Piece::Face(face) => {
                board.draw(row as usize, col as usize, face);
                return Ok(());
            }
            Piece::Mover(kind, glyph) => (kind, glyph),
        };
        if let Some(other) = (!self.rules.kinds[kind].ghost).then(|| taken.insert(cell, kind)).flatten() {
            return Err(Diagnostic::error("bad-place", "Two movers can't start on one cell.")
                .with_label(place, format!("a `{}` is here already", self.rules.kinds[other].name))
                .with_help("Only a `ghost` mover may share its cell."));
        }
        let under = self.rules.under(kind, glyph);
        if self.rules.faces[under as usize].tile != 0 {
            board.draw(row as usize, col as usize, under);
        }
        spots.push((cell, kind, glyph));
        Ok(())
    }

    /// In a lettering, a glyph names one mover. If it stands apart too, its cells that touch may be meant as several.
    fn refuse_twice_named(&self, board: &Board, movers: &[Mover]) -> Result<(), Diagnostic> {
        let mut named = FxHashMap::default();
        for mover in movers.iter().filter(|mover| *self.rules.kinds[mover.kind].size.end() > 1) {
            if let Some(glyph) = mover.glyph.filter(|glyph| self.alphabet.lettered.get(glyph) == Some(&false))
                && let Some(first) = named.insert(glyph, mover.cells[0])
            {
                let error = Diagnostic::error(
                    "ambiguous-glyph",
                    format!("{} draws more than one mover.", quoted(glyph)),
                )
                .with_help("Give each mover a glyph of its own, so that those that touch can be told apart.");
                return Err(self.point_at(error, board, &[first, mover.cells[0]], "these are apart"));
            }
        }
        Ok(())
    }

    fn draw_sheet(
        &self,
        sheet: &Sheet,
        board: &mut Board,
        spots: &mut Vec<Spot>,
        budget: &Budget,
    ) -> Result<(), Halt> {
        let mut parity = None;
        let mut draw = |board: &mut Board, mark: Mark| -> Result<(), Halt> {
            budget.tick()?;
            if self.rules.ways == Ways::Six
                && *parity.get_or_insert((mark.row + mark.col) % 2) != (mark.row + mark.col) % 2
            {
                return Err(Diagnostic::error(
                    "uneven-spacing",
                    "This cell is out of step on a six-way board.",
                )
                .with_label(&self.span.at(mark.at), "this stands between two places")
                .with_help("Put one space between cells, and shift each row one column from the row above.")
                .into());
            }
            let face = match self.piece(&mark)? {
                Piece::Face(face) => face,
                Piece::Mover(..) if spots.len() == MAX_MOVERS => {
                    return Err(Diagnostic::error("board-size", "This board has too many movers.")
                        .with_label(&self.span.at(mark.at), "this is one too many")
                        .with_help(format!("Movers may cover at most {MAX_MOVERS} cells."))
                        .into());
                }
                Piece::Mover(kind, glyph) => {
                    spots.push((board.place(mark.row, mark.col), kind, glyph));
                    self.rules.under(kind, glyph)
                }
            };
            board.draw(mark.row, mark.col, face);
            Ok(())
        };
        match sheet.outline.style {
            _ if sheet.is_grid() => {
                for row in 0..sheet.rows {
                    budget.spend(sheet.cols)?;
                    if !sheet
                        .plain_row(row)
                        .is_some_and(|bytes| self.draw_terrain(board, sheet.top + row, bytes))
                    {
                        sheet.walk_row(row, &mut |mark| draw(board, mark))?;
                    }
                }
            }
            DrawingStyle::Blank => {
                let first = *self.rules.tiles[0].faces.start();
                let pattern = if sheet.is_staggered_by_row() { [first, OFF_BOARD] } else { [first; 2] };
                for row in 0..sheet.rows {
                    budget.spend(sheet.cols)?;
                    board.draw_row(
                        sheet.top + row,
                        sheet.board_col(row, 0),
                        (0..).map(|col| pattern[col % 2]),
                    );
                }
            }
            _ => sheet.walk(&mut |mark| draw(board, mark))?,
        }
        if sheet.outline.style == DrawingStyle::Lattice {
            sheet.add_fences(board);
        }
        Ok(())
    }

    /// The quick way to draw a row. Says whether it held nothing but tiles.
    fn draw_terrain(&self, board: &mut Board, row: usize, bytes: &[u8]) -> bool {
        let faces = &self.alphabet.faces;
        board.draw_row(row, 0, bytes.iter().map(|&byte| faces[byte as usize]));
        let start = board.place(row, 0) as usize;
        match board.terrain() {
            crate::world::Terrain::Narrow(all) => {
                memchr::memchr(OFF_BOARD as u8, &all[start..][..bytes.len()]).is_none()
            }
            crate::world::Terrain::Wide(all) => !all[start..][..bytes.len()].contains(&OFF_BOARD),
        }
    }

    fn placed_cell(sheet: &Sheet, board: &Board, placed: &Placed) -> Option<Cell> {
        let (row, col) = (usize::try_from(placed.row).ok()?, usize::try_from(placed.col).ok()?);
        (row < sheet.rows && col < sheet.cols)
            .then(|| board.place(row, sheet.board_col(row, col)))
            .filter(|&cell| board.face(cell) != OFF_BOARD)
    }

    fn draw_places(
        &self,
        sheet: &Sheet,
        places: &[Placed],
        board: &mut Board,
        spots: &mut Vec<Spot>,
    ) -> Result<(), Diagnostic> {
        let mut taken = self.solid_cells(if places.is_empty() { &[] } else { spots });
        for placed in places {
            let place = self.span.at(placed.at.clone());
            let Some(cell) = Self::placed_cell(sheet, board, placed) else {
                let last = |count: usize| placed.origin.saturating_add(count as i64 - 1);
                return Err(Diagnostic::error("bad-place", "This place is off the board.")
                    .with_label(&place, "there is no such cell")
                    .with_help(format!(
                        "Rows go from {0} to {1}, and columns from {0} to {2}.",
                        placed.origin,
                        last(sheet.rows),
                        last(sheet.cols)
                    )));
            };
            self.add(placed.piece, cell, &place, board, spots, &mut taken)?;
        }
        spots.sort_by_key(|spot| spot.0);
        Ok(())
    }

    /// Makes one mover of the connected cells of each glyph, for the kinds that may be larger than a cell.
    fn join(&self, board: &Board, spots: Vec<Spot>) -> Vec<Mover> {
        let is_single = |glyph: Option<Glyph>| {
            glyph.is_some_and(|glyph| self.alphabet.lettered.get(&glyph) == Some(&true))
        };
        let is_large = |&(_, kind, glyph): &Spot| *self.rules.kinds[kind].size.end() > 1 && !is_single(glyph);
        let mut loose: rustc_hash::FxHashSet<Spot> = spots.iter().copied().filter(is_large).collect();
        let mut movers = Vec::new();
        for (cell, kind, glyph) in spots {
            let mut cells: Cells = [cell][..].into();
            if is_large(&(cell, kind, glyph)) {
                if !loose.remove(&(cell, kind, glyph)) {
                    continue;
                }
                let mut done = 0;
                while let Some(&from) = cells.get(done) {
                    let open =
                        self.rules.ways.directions().iter().filter(|&&way| !board.is_fenced(from, way));
                    let near = open.map(|&way| board.shift(from, way));
                    cells.extend(near.filter(|&near| near != EDGE && loose.remove(&(near, kind, glyph))));
                    done += 1;
                }
                cells.sort_unstable();
            }
            movers.push(Mover::new(kind, glyph, cells));
        }
        movers
    }

    fn picture(&self, outline: &Outline, budget: &Budget) -> Result<Picture, Halt> {
        let mut picture = Picture::new();
        self.sheet(outline)?.walk(&mut |mark| {
            let (by, piece) = (Offset::new(mark.row as i64, mark.col as i64), self.piece(&mark)?);
            picture.extend(self.rules.marks(piece).map(|piece| (by, piece)));
            Ok(budget.tick().and(budget.allow_memory(2 * size_of_val(&picture[..]) as u64))?)
        })?;
        Ok(picture)
    }

    /// The level's numbers, with `rows` and `cols` taken from the board where the text does not give them.
    fn numbers(&self, parts: &Parts, sheet: &Sheet) -> Result<Vec<i64>, Diagnostic> {
        let mut numbers = parts.numbers.clone();
        let is_six_way = self.rules.ways == Ways::Six;
        for (id, size, noun) in [(ROWS, sheet.rows, "row"), (COLS, sheet.board_cols(), "column")] {
            let in_header = |at: &Range<usize>| {
                sheet.outline.header.as_ref().is_some_and(|header| header.contains(&at.start))
            };
            match parts.written[id].clone().filter(|_| id == ROWS || !is_six_way) {
                None => numbers[id] = size as i64,
                Some(at) if numbers[id] != size as i64 && !in_header(&at) => {
                    let message =
                        format!("The board has {}, but should have {}.", counted(size, noun), numbers[id]);
                    return Err(Diagnostic::error(
                        if id == ROWS { "row-count" } else { "row-length" },
                        message,
                    )
                    .with_label(&self.span.at(at), format!("this is `{}`", self.rules.input.numbers[id].name))
                    .with_help("Mend the board or the number, so that they agree."));
                }
                Some(_) => {}
            }
        }
        Ok(numbers)
    }

    /// Where some cells of a board drawn from this draft are in the text.
    pub(super) fn locate(&self, board: &Board, cells: &[Cell]) -> Vec<Span> {
        let Ok(parts) = &self.parts else { return Vec::new() };
        let Ok(sheets) = self.sheets(parts) else { return Vec::new() };
        let mut found: FxHashMap<Cell, Range<usize>> = FxHashMap::default();
        let mut note = |cell, at| found.extend(cells.contains(&cell).then_some((cell, at)));
        let mut visit = |mark: Mark| {
            note(board.place(mark.row, mark.col), mark.at);
            Ok(())
        };
        let walked = match &sheets[..] {
            [only] if only.is_grid() => cells
                .iter()
                .filter(|&&cell| cell != EDGE)
                .try_for_each(|&cell| only.walk_row(board.row_col(cell).0 as usize, &mut visit)),
            all => all.iter().try_for_each(|floor| floor.walk(&mut visit)),
        };
        walked.expect("the sheet was drawn before");
        for placed in &parts.places {
            Self::placed_cell(&sheets[0], board, placed)
                .into_iter()
                .for_each(|cell| note(cell, placed.at.clone()));
        }
        cells.iter().filter_map(|cell| found.get(cell)).map(|at| self.span.at(at.clone())).collect()
    }

    /// The glyphs of the board, whether or not they make a valid level.
    pub(super) fn marks(&self, budget: &Budget) -> Result<Vec<(Mark, Piece)>, Halt> {
        let mut marks = Vec::new();
        for floor in self.sheets(self.parts.as_ref().map_err(Clone::clone)?)? {
            floor.walk(&mut |mark| {
                let piece = self.piece(&mark)?;
                marks.push((mark, piece));
                Ok(budget.tick().and(budget.allow_memory(2 * size_of_val(&marks[..]) as u64))?)
            })?;
        }
        Ok(marks)
    }
}
