//! Each declaration and statement in one line, for error messages and editors.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Where {
    TopLevel,
    Block,
    Input,
    Output,
    Generate,
}

pub struct Form {
    pub keyword: &'static str,
    pub place: Where,
    pub example: &'static str,
    pub meaning: &'static str,
}

pub fn forms(place: Where) -> impl Iterator<Item = Form> {
    let table = match place {
        Where::TopLevel => DECLARATIONS,
        Where::Block => STATEMENTS,
        Where::Input => INPUT_ITEMS,
        Where::Output => OUTPUT_ITEMS,
        Where::Generate => HINTS,
    };
    table.iter().map(move |&(keyword, example, meaning)| Form { keyword, place, example, meaning })
}

pub fn form(keyword: &str, place: Where) -> Option<Form> {
    forms(place).find(|form| form.keyword == keyword)
}

type Table = &'static [(&'static str, &'static str, &'static str)];

#[rustfmt::skip]
const DECLARATIONS: Table = &[
    ("puzzle", "puzzle \"Ice Maze\"", "The puzzle's title."),
    ("import", "import \"./base.carom\" with n = 4", "Inserts another file's declarations."),
    ("override", "override minimize pushes", "Replaces an imported declaration."),
    ("drop", "drop player pushes crate", "Deletes an imported declaration."),
    ("param", "param tilts = 10", "A constant that `--set` or an import can change."),
    ("board", "board 8 ways wrapped", "How many neighbours a cell has, and whether the sides join."),
    ("input", "input { rows cols; grid rows by cols }", "How one level is written."),
    ("tile", "tile wall '#'", "A sort of cell, and its glyphs."),
    ("mover", "mover player '@'", "A piece of which there is exactly one."),
    ("movers", "movers crate '$', '*' on goal", "Pieces of which there are any number."),
    ("chain", "chain snake '0'..'9'", "Movers that follow one another, drawn from the head."),
    ("ghost", "ghost movers spirit 'S'", "Movers that neither block nor are blocked by others."),
    ("enum", "enum colour { red, green }", "A type with named values."),
    ("var", "var fuel: 0..9 = 0", "State: global, or of each mover or cell."),
    ("let", "let total = count(gem)", "A value worked out once, on the level as drawn."),
    ("define", "define ahead(m, d) = m + d", "An expression that is worked out at each use."),
    ("action", "action shove(m, d) { step m toward d }", "Statements that `do` runs."),
    ("require", "require count(crate) == count(goal) else \"message\"", "What a valid level satisfies."),
    ("move", "move walk(d: direction) { step player toward d }", "Something the player can do."),
    ("when", "when player enters gem { paint gem as floor }", "A rule that fires during a motion."),
    ("stop", "stop at wall", "Blocks movers."),
    ("rest", "rest on sand", "Ends a slide on a cell."),
    ("sink", "sink at hole", "Removes a mover that enters."),
    ("reflect", "reflect at mirror along up + right", "Turns a mover that enters."),
    ("may", "may reflect at mount cost 1", "Lets the player choose whether a short rule applies."),
    ("pushes", "player pushes crate", "Lets one mover push another."),
    ("collide", "collide leader first", "Who goes first when several move at once."),
    ("at", "at start { ... }", "Runs once, before the first move."),
    ("after", "after move { ... }", "The world's turn."),
    ("win", "win when player at goal", "When the puzzle is solved."),
    ("lose", "lose when player at water", "When the game is lost."),
    ("tally", "tally pushes when some crate has moved", "Counts the moves after which a condition holds."),
    ("minimize", "minimize moves up to 10", "What an optimal solution has least of."),
    ("maximize", "maximize score within 5 moves", "What an optimal solution ends with most of."),
    ("limit", "limit moves to 10", "The most that a solution may use."),
    ("answer", "answer moves + 1", "The number that is printed."),
    ("unsolvable", "unsolvable \"IMPOSSIBLE\"", "What is printed when there is no solution."),
    ("separator", "separator \"\"", "What stands between the moves of a solution."),
    ("output", "output { solved \"YES\", \"{solution}\"; unsolvable \"NO\" }", "What `--format answer` prints."),
    ("prefer", "prefer alphabetical order", "Which of several optimal solutions is given."),
    ("warn", "warn \"message\" when no goal", "A warning about a level that is valid."),
    ("level", "level \"title\" expect 3 \"\"\" ... \"\"\"", "A level, and its expected answer."),
    ("test", "test \"title\" \"\"\" ... \"\"\" play \"walk(up)\" expect illegal", "What some moves do to a board."),
    ("look", "look crate color brown shape square", "How a tile or a mover is drawn."),
    ("goal", "goal \"Push every crate onto a goal.\"", "What the player is to do, in a sentence."),
    ("key", "key \"x\" for wait", "A key that makes a move."),
    ("generate", "generate { rows 3..10; crate 1..3; wall 30% }", "Hints for making levels."),
];

#[rustfmt::skip]
const STATEMENTS: Table = &[
    ("step", "step player toward d", "Moves by one step, unless blocked."),
    ("slide", "slide player toward d", "Moves until stopped."),
    ("jump", "jump peg by 2 * d", "Moves in one tick, ignoring what lies between."),
    ("put", "put player at cell(0, 0)", "Sets a mover down. Nothing blocks it and no rule fires."),
    ("turn", "turn player toward d", "Sets a mover's facing, and steers its motion."),
    ("push", "push crate", "In a `meets` rule, takes a mover along."),
    ("remove", "remove crate", "Takes movers off the board."),
    ("spawn", "spawn bomb at player with fuse = 3", "Adds movers."),
    ("merge", "merge a into b", "Joins movers into one."),
    ("split", "split jelly", "Makes a mover of each connected piece."),
    ("crawl", "crawl snake toward d", "Moves a chain's head, and the rest after it."),
    ("grow", "grow snake", "Lengthens a chain as it crawls."),
    ("add", "add 3 to pile", "Puts a value at the end of a list."),
    ("take", "take last from pile as x", "Takes a list's first or last value off it."),
    ("at", "at once { ... }", "Makes one motion of the steps and slides in a block."),
    ("var", "var n = 0", "A variable that lasts as long as the block."),
    ("while", "while fuel > 0 { ... }", "Repeats a block for as long as a condition holds."),
    ("paint", "paint near(water) as water", "Changes the tile of some cells."),
    ("let", "let ahead = player + d", "Names a value for the rest of the block."),
    ("if", "if fuel > 0 { ... } else { ... }", "Runs one block or the other."),
    ("for", "for c in crate where c at goal { ... }", "Runs a block for each member of a set."),
    ("repeat", "repeat 3 { ... }", "Runs a block several times. With `any`, the player picks how many."),
    ("settle", "settle { ... }", "Repeats a block until nothing changes."),
    ("choose", "choose d in direction", "The player picks a member of a set."),
    ("may", "may { ... }", "The player picks whether a block runs."),
    ("do", "do shove(player, d)", "Runs an action."),
    ("require", "require fuel > 0", "Makes the move illegal unless a condition holds."),
    ("pay", "pay 5", "Adds to the move's cost."),
    ("say", "say \"{d:URDL}\"", "Spells the move."),
    ("stop", "stop", "In a rule, ends the mover's motion."),
    ("pass", "pass", "In a `meets` rule, lets the mover through."),
    ("fail", "fail", "Makes the move illegal."),
    ("win", "win", "Ends the game at once, won."),
    ("lose", "lose", "Ends the game at once, lost."),
    ("wait", "wait", "Makes the move count even if it changes nothing."),
];

#[rustfmt::skip]
const INPUT_ITEMS: Table = &[
    ("grid", "grid rows by cols", "Lines of glyphs."),
    ("numbers", "numbers 3 by 3", "Whole numbers as glyphs."),
    ("folded", "folded 6 by 6", "One line, cut into rows."),
    ("lattice", "lattice", "Cells with fences drawn between them."),
    ("blank", "blank rows by cols", "A board that is not drawn."),
    ("picture", "picture target 3 by 3", "Another grid, for `shows`."),
    ("places", "places k of crate from 1", "Pairs of coordinates."),
    ("ignore", "ignore \";\"", "Lines that start so count as blank."),
    ("until", "until \"0 0\"", "A line that ends the input."),
    ("once", "once cases", "Numbers before the first level."),
    ("list", "list n of height", "Values on one line, or a JSON array."),
    ("lines", "lines n of \"{x},{y}\"", "Lines that are alike. Each name becomes a list."),
    ("may", "may read 'X' as red", "Other glyphs, tried if a level is not valid as drawn."),
];

#[rustfmt::skip]
const OUTPUT_ITEMS: Table = &[
    ("solved", "solved \"Case {case}: {answer}\"", "The lines for a level that is solved."),
    ("unsolvable", "unsolvable \"Case {case}: impossible\"", "The lines for a level with no solution."),
    ("between", "between \"\"", "The lines between two levels."),
];

const HINTS: Table = &[
    ("border", "border wall", "What surrounds a generated level."),
    ("solvable", "solvable", "Every generated level has a solution, as a judge may promise."),
];
