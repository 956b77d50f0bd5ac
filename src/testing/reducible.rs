//! Random rule files on both sides of the preconditions of the reductions that need no heuristic.

use super::themes::Theme;

/// A number that is spent, gained, reset and asked about.
pub const FUEL: Theme = Theme {
    lines: &[
        &[
            "tile floor '.'\ntile wall '#'\ntile pump 'p'\ntile goal 'g'\nmover hero '@'\nvar odd: bool = false",
        ],
        &["var fuel: 0..4 = 3", "var fuel: 0..3 = 3", "var fuel: 0..5 = 2"],
        &[
            "move go(d: direction) { step hero toward d }",
            "move go(d: direction) { step hero toward d }",
            "move go(d: direction) where fuel > 0 { step hero toward d else fail; fuel -= 1 }",
            "move go(d: direction) { step hero toward d; step hero toward right }",
            "move go(d: direction) cost 1 + fuel { step hero toward d }",
        ],
        &[
            "stop at wall where fuel == 0\nwhen hero enters wall { fuel -= 1 }",
            "stop at wall where fuel < 2\nwhen hero enters wall { fuel -= 2 }",
            "when hero enters wall { require fuel > 0; fuel -= 1 }",
            "when hero enters wall { fuel = max(0, fuel - 1) }\nlose when fuel == 0",
            "stop at wall where fuel == 1",
            "stop at wall where fuel > 1\nwhen hero enters floor { fuel = max(0, fuel - 1) }",
        ],
        &[
            "",
            "when hero enters pump { fuel = 3 }",
            "when hero enters pump { fuel += 2 }",
            "when hero enters pump { fuel = min(3, fuel + 1); pay 3 }",
            "when hero enters pump { fuel = 3 - fuel }",
            "move fill where hero at pump { fuel = 3 }",
        ],
        &["", "", "", "after move { odd = not odd }\nstop at goal where odd", "limit moves to 7"],
        &[
            "win when hero at goal",
            "win when hero at goal and fuel > 0",
            "win when fuel >= 2 and hero at goal",
            "win when hero at goal and fuel == 1",
        ],
        &["minimize moves", "minimize cost", "minimize cost then moves"],
    ],
    boards: &[(5, "@gpp#######...."), (4, "@gp######..."), (8, "@gpp######......")],
};

/// A level that rises or falls to meet the ground, and is paid for.
pub const LEVELS: Theme = Theme {
    lines: &[
        &["tile ground '0'..'6' as height\ntile goal 'g'\nmover hero at first(cell)\nvar mark: 0..6 = 2"],
        &[
            "move go(d: direction) cost 0 { step hero toward d }",
            "move go(d: direction) cost 0 { step hero toward d }",
            "move go(d: direction) cost 0 { slide hero toward d }",
            "move go(d: direction) cost 1 { step hero toward d }",
        ],
        &[
            "when hero enters ground where ground.height > mark { pay ground.height - mark; mark = ground.height }",
            "when hero enters ground { if ground.height < mark { pay mark - ground.height; mark = ground.height } }",
            "when hero enters ground { pay max(0, ground.height - mark); mark = max(mark, ground.height) }",
            "when hero enters ground where ground.height > mark { pay 1; mark = ground.height }",
            "when hero enters ground { pay max(0, ground.height - mark); mark = ground.height }",
        ],
        &["", "", "", "stop at goal where mark < 4", "when hero enters '3' { pay 2 }", "limit moves to 6"],
        &["win when hero at goal"],
        &["minimize cost", "minimize cost", "minimize cost", "minimize cost then moves", "minimize moves"],
    ],
    boards: &[(4, "g001122334455660"), (5, "g01234560123456")],
};

/// Cells that open, or shut, as time goes by.
pub const GATES: Theme = Theme {
    lines: &[
        &["", "", "board 8 ways", "board 4 ways wrapped"],
        &["tile ground '0'..'9' as opens\ntile goal 'g'\nmover hero at first(cell)\nvar n: 0..2 = 0"],
        &["var time: 0..40 = 0", "var time: 0..9 = 0", "var time: 1..14 = 2"],
        &[
            "move go(d: direction) { step hero toward d }",
            "move go(d: direction) { step hero toward d }\nmove rest { wait }",
            "move go(d: [right, down, up]) { step hero toward d }",
            "move go(d: direction) { slide hero toward d }",
        ],
        &[
            "stop at ground where ground.opens > time + 1",
            "stop at ground where ground.opens + ground.opens - 6 > time",
            "when hero enters ground { require ground.opens <= time + 2 }",
            "stop at ground where ground.opens + 3 < time",
            "stop at ground where ground.opens == time",
        ],
        &["", "stop at goal where time < 9", "lose when time < 12 and hero at goal", "lose when time > 8"],
        &["", "", "when hero enters '1' { n = (n + 1) mod 3 }"],
        &["after move { time += 1 }", "after move { time += 1 }", "after move { if n == 0 { time += 1 } }"],
        &["win when hero at goal", "when hero enters goal { win }", "win when hero at goal and time > 10"],
        &["minimize moves"],
    ],
    boards: &[(4, "g000011123456789"), (3, "g00001259"), (6, "g00000113579")],
};

/// One walker, and a few cells where something happens.
pub const ERRANDS: Theme = Theme {
    lines: &[
        &["", "", "", "board 8 ways", "board 4 ways wrapped"],
        &[
            "tile floor '.'\ntile wall '#'\ntile mud '~'\ntile key 'a'..'b' as letter\ntile door 'D'\ntile goal 'g'",
        ],
        &["mover hero '@'\nghost movers coin '$'\nvar held: set of 0..1 = []\nstop at wall"],
        &[
            "move go(d: direction) { step hero toward d }",
            "move go(d: direction) { step hero toward d }",
            "move go(d: direction) cost 1 + d.row { step hero toward d }",
            "move go(d: direction) { step hero toward d }\nmove hop(d: [2 * up, 2 * left]) cost 3 { jump hero by d }",
            "move go(d: direction) cost 3 - count(held) { step hero toward d }",
            "move go(d: direction) { slide hero toward d }",
        ],
        &["when hero enters key { held |= key.letter }", "when hero leaves key { held |= key.letter }"],
        &["when hero enters c: coin { remove c }"],
        &[
            "stop at door where 0 not in held",
            "when hero meets door { held = []; stop }",
            "when hero enters door where 1 in held { put hero at last(floor) }",
            "when hero enters door where 1 in held { slide hero toward heading }",
            "when hero leaves door { paint door as wall }",
        ],
        &[
            "",
            "when hero enters mud { pay 2 }",
            "stop at mud where no coin",
            "stop at floor where 0 in held and heading == up",
        ],
        &[
            "win when count(held) == 2 and no coin",
            "win when hero at goal and count(held) == 2",
            "win when hero at goal and no coin\nlose when hero at mud and 1 in held",
            "win when hero.row == 0 and count(held) == 2",
        ],
        &["minimize moves", "minimize cost", "minimize cost then moves"],
    ],
    boards: &[
        (8, "@abDg$~#########................................................"),
        (9, "@abDg$~~####################....................................................."),
    ],
};

/// A pusher whose steps are free, or nearly.
pub const HAULS: Theme = Theme {
    lines: &[
        &["", "", "", "", "board 8 ways", "board 4 ways wrapped"],
        &["tile floor '.'\ntile wall '#'\ntile goal 'g'\ntile pit '~'\nmover hero '@'\nmovers crate '$'"],
        &["hero pushes crate\ntally shoves when some crate has moved"],
        &["stop at wall", "stop at wall", "stop hero at wall", "stop at wall\nstop hero at pit"],
        &[
            "move go(d: direction) cost 0 { step hero toward d }",
            "move go(d: direction) cost 0 { step hero toward d else fail }",
            "move go(d: [up, down]) cost 0 { step hero toward d }\nmove on(d: [left, right]) cost 0 { step hero toward d }",
            "move go(d: [up, left, right]) cost 0 { step hero toward d }",
            "move go(d: direction) cost d.row + 1 { step hero toward d }",
        ],
        &[
            "",
            "",
            "crate pushes crate",
            "when crate enters pit { paint pit as floor }",
            "when c: crate enters pit { remove c }",
            "when crate enters floor { pay 2 }",
            "when hero enters pit { pay 1 }",
            "when h: hero meets crate where heading == up { stop; slide h toward right }",
        ],
        &[
            "win when all crate at goal",
            "win when all crate at goal",
            "win when all crate at goal and hero at border",
        ],
        &["minimize shoves", "minimize shoves", "minimize cost then shoves", "minimize shoves then moves"],
    ],
    boards: &[(4, "@$$gg~#........."), (4, "@$$$gggg~#......"), (5, "@$$gggg###.....")],
};

/// Movers that are put, and tiles that are painted, from column to column.
pub const TUBES: Theme = Theme {
    lines: &[
        &["tile empty '.'\ntile sand 's'\nmovers ball 'a'..'b' as colour\nvar n: 0..1 = 0"],
        &["define tube(x) = c in cell where c.col == x\ndefine top(x) = first(ball[tube(x)])"],
        &["define room(x) = tube(x) without ball"],
        &[
            "move shift(x: 0..cols - 1, y: 0..cols - 1) where x != y and some ball[tube(x)] and some room(y) {",
            "move shift(x: 0..cols - 1, y: 0..cols - 1) where some ball[tube(x)] and some room(y) cost 1 + count(room(y)) {",
            "move shift(x: 0..cols - 1, y: 0..cols - 1) where x != y and some ball[tube(x)] and some room(y) {",
            "move shift(x: 0..cols - 1, y: 0..cols - 1) where abs(x - y) == 1 and some ball[tube(x)] and some room(y) {",
        ],
        &[
            "",
            "",
            "require no ball[tube(y)] or top(y).colour == top(x).colour",
            "require count(b in ball where b.row == 0) < 3",
            "require top(x) != first(ball)",
            "n = 1 - n",
            "paint last(tube(x)) as sand; paint last(tube(y)) as empty",
        ],
        &[
            "put top(x) at last(room(y)) }",
            "put top(x) at last(room(y)) }",
            "repeat 2 { if some ball[tube(x)] and some room(y) { put top(x) at last(room(y)) } } }",
            "let b = top(x); b.colour = 1 - b.colour; put b at first(room(y)) }",
        ],
        &["", "", "", "move drop(x: 0..cols - 1) where count(ball[tube(x)]) == 3 cost 2 { remove top(x) }"],
        &[
            "win when all b in ball: all o in ball where o.colour == b.colour: o.col == b.col",
            "win when all b in ball: all o in ball where o.col == b.col: o.colour == b.colour",
            "win when no ball[sand] and (no b in ball: b.row == 0)",
            "win when all b in ball: b.col == b.colour",
        ],
        &["minimize moves", "minimize cost"],
    ],
    boards: &[(4, "aaabbb......"), (4, "aaabb......s"), (5, "aabb......")],
};

/// Boards that are their own mirror images, with rules that may not be.
pub const MIRRORS: Theme = Theme {
    lines: &[
        &["// mirrored", "// mirrored", "// mirrored\nboard 8 ways"],
        &["tile floor '.'\ntile wall '#'\ntile lamp 'o' 'O' as lit: bool\nmovers coin '$'\nstop at wall"],
        &["mover hero at cell(rows / 2, cols / 2)\ntile arrow '<' '>' as way: [left, right]"],
        &["", "", "", "", "when hero enters arrow where arrow.way == heading { pay 3 }"],
        &[
            "move go(d: direction) { step hero toward d }",
            "move go(d: direction) { step hero toward d }",
            "move go(d: direction) { slide hero toward d }\nmove on(d: [up, down]) cost 3 { step hero toward d }",
            "move go(d: direction) cost 1 + d.row { step hero toward d }",
            "move go(d: [up, left, right]) { step hero toward d }\nmove back cost 4 { step hero toward down }",
        ],
        &[
            "when hero meets c: coin { remove c }",
            "when hero meets c: coin { remove c; pay hero.col }",
            "when hero meets c: coin { stop; remove first(coin) }",
            "when hero meets c: coin { stop; remove coin[near(hero)] }",
        ],
        &[
            "when hero enters c: lamp { c.lit = true }",
            "when hero enters entered: lamp { for c in near(hero) & lamp | hero.cells { c.lit = true } }",
            "when hero enters entered: lamp { for c in lamp { c.lit = c.lit or (some other in near(c) & lamp: other.lit) or c in hero.cells } }",
            "when hero enters c: lamp { paint c as 'O'; paint c + right & lamp as 'O' }",
        ],
        &[
            "win when no coin and all lamp.lit",
            "win when no coin and all lamp.lit",
            "win when no coin and hero at first(lamp)",
        ],
        &["minimize moves", "minimize cost"],
    ],
    boards: &[(3, "$o>......"), (3, "$o#......"), (3, "$O#o.....")],
};

/// Movers whose colours are compared, or also named.
pub const COLOURS: Theme = Theme {
    lines: &[
        &["tile air '.'\ntile wall '#'\nmovers block 'a'..'c' as colour\nstop at wall"],
        &[
            "move shift(b: block, d: direction) { slide b toward d }",
            "move shift(b: block, d: [left, right]) { step b toward d }\nafter move { slide block toward down }",
            "move shift(b: block, d: direction) cost 1 + b.colour { slide b toward d }",
        ],
        &[
            "after move { remove (b in block where some other in block[near(b)]: other.colour == b.colour) }",
            "when a: block meets b: block where a.colour == b.colour { remove a; remove b }",
            "when a: block meets b: block { let own = a.colour; if own == b.colour { remove a; remove b } }",
            "when a: block meets b: block where a.colour <= b.colour { remove a; remove b }",
        ],
        &["win when no block", "win when count(block) <= 2", "win when no b in block: b.colour == 1"],
        &["minimize cost"],
    ],
    boards: &[(4, "aabbcc......"), (4, "aabbcc#.....")],
};

/// Variables and cells that must each come to a value.
pub const DIALS: Theme = Theme {
    lines: &[
        &["tile floor '.'\ntile lamp 'o' 'O' as lit: bool\nmover hero '@'\nvar a: 0..5 = 0\nvar b: 0..6 = 1"],
        &[
            "move go(d: direction) { step hero toward d }",
            "move go(d: direction) cost 1 + d.row { step hero toward d }",
            "move go(d: direction) cost 1 + a { slide hero toward d }\nmove hop(d: direction) cost 3 { step hero toward d }",
        ],
        &[
            "when hero enters c: lamp { c.lit = not c.lit }",
            "when hero leaves lamp { paint hero.cells & lamp as 'O' }\nmove light where hero at lamp { paint hero.cells as 'O' }",
            "move press(c: lamp) cost 2 { for each in near(c) & lamp | c { each.lit = not each.lit } }",
        ],
        &[
            "move turn { a = (a + 1) mod 6 }\nmove twist cost 2 { b = (b + 3) mod 7 }",
            "move turn { a += 1; b = max(0, b - 1) }\nmove twist where hero at floor { b = min(6, b + 2) }",
            "move turn cost b { a = (a + b) mod 6 }\nmove twist { b = (b + 1) mod 7 }",
        ],
        &[
            "win when all lamp.lit and a == 4 and b == 0",
            "win when count(c in lamp where c.lit) >= 4 and a > b",
            "win when all lamp.lit or a + b == 11",
        ],
        &["minimize moves", "minimize cost", "minimize cost then moves", "minimize cost\nlimit moves to 14"],
    ],
    boards: &[(3, "@oooO...."), (4, "@ooooO..")],
};
