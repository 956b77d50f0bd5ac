//! Random rule files with groups, gravity, bodies, lists and totals. They lie on both sides of the preconditions of the
//! scalar executor's passes.

use super::themes::{Theme, puzzle_of};

const FALLING: Theme = Theme {
    lines: &[
        &["", "", "", "board 4 ways wrapped"],
        &["tile air '.'\ntile wall '#'\ntile trap '~'\nstop at wall\nvar n: 0..2 = 0"],
        &[
            "movers gem 'a' 'b' as colour",
            "movers gem 'a' 'b' as colour size 1..6",
            "ghost movers gem 'a' 'b' as colour",
        ],
        &[
            "move shift(g: gem, d: [left, right]) { step g toward d }",
            "move shift(g: gem, d: direction) { step group(g) toward d as one }",
            "move tilt(d: direction) { slide gem toward d }",
            "move tilt(d: direction) { slide gem[row(0)] toward d as one else { n = 1 } }",
            "move pop(g: gem) where count(group(g)) > n { remove group(g) }",
            "move both { at once { for g in gem where g.colour == 0 { may { choose d in [left, right]; step g toward d } } } }",
        ],
        &[
            "",
            "move chip(c: gem.cells) { for g in gem[c] where g.size > 1 { put g at g.cells without c; split g } }",
            "move drop where count(gem) < 5 and no gem[first(cell)] { spawn gem at first(cell) with colour = 1 }",
            "move pick { choose few: 2 of gem; few.colour = 0 }",
        ],
        &[
            "",
            "gem pushes gem",
            "sink at trap",
            "when a: gem meets b: gem where a.colour == b.colour and a has not merged { merge b into a }",
            "when a: gem meets b: gem where a.colour != b.colour { b.colour = a.colour }",
            "when g: gem enters trap { n = count(gem[row(1)]) mod 3 }",
            "when gem enters trap { settle { step gem toward right } }",
            "when a: gem rests on trap { a.colour = 1 }",
        ],
        &[
            "",
            "after move { slide gem toward down }",
            "after move { settle { step gem toward down } }",
            "after move { slide gem toward down; for g in gem { merge group(g) } }",
            "after move { settle { slide gem toward down; remove g in gem where count(group(g)) > 2 } }",
            "after move { for g in gem by -g.row { step g toward down } }",
            "after move { var k = 0; while some g in gem where g.row == 0 and k < 2 { k += 1; step gem toward down } }",
            "after move { slide gem toward down; if some gem has moved { n = 2 } }",
        ],
        &[
            "win when count(gem) < 2",
            "win when all gem.col > 1",
            "win when some c in cell: shows([\".a\", \"b.\"], c)",
            "maximize count(gem[column(0)]) within 3 moves",
        ],
    ],
    boards: &[(4, "aabb#~......"), (3, "aaab~...."), (5, "abab#.....")],
};

const CRAWLING: Theme = Theme {
    lines: &[
        &["", "", "board 4 ways wrapped", "board 8 ways"],
        &["tile air '.'\ntile wall '#'\ntile fruit '*'\ntile goal 'g'\nstop at wall\nchain worm '0'..'9'"],
        &["movers rock 'o'"],
        &[
            "move creep(d: direction) { crawl worm toward d else fail }",
            "move creep(d: direction) { crawl worm toward d else { wait } }",
        ],
        &[
            "when worm enters fruit { paint fruit as air; grow worm }",
            "when w: worm enters fruit { if count(worm) < 3 { grow worm } }",
        ],
        &["worm pushes rock", "when worm meets r: rock { remove r }", "worm pushes rock\nsink rock at edge"],
        &[
            "",
            "after move { step worm toward down as one }",
            "move shed where count(worm) > 1 { remove tail(worm) }",
        ],
        &["win when head(worm) at goal and count(worm) > 1", "win when some worm touches goal and no fruit"],
    ],
    boards: &[(4, "0**go#......"), (3, "0*go.....")],
};

const COUNTING: Theme = Theme {
    lines: &[
        &[
            "tile floor '.'\ntile wall '#'\ntile goal 'g'\ntile coin '1'..'3' as worth\nmover hero '@'\nstop at wall",
        ],
        &["var pile: list of 1..3 up to 2 = []\nvar score: 0..40 = 0\ntally wades when hero at coin"],
        &[
            "let far(c in cell) = if some nearest(c, goal, cell without wall) then distance(c, goal, cell without wall) else 9",
        ],
        &[
            "move go(d: direction) { step hero toward d }",
            "move go(d: direction) cost far(hero) mod 3 { slide hero toward d }",
            "move go(c: nearest(hero, (coin | goal) without hero, floor)) cost distance(hero, c, floor) { jump hero to c }",
            "move go(i: 0..3) cost [2, 0, 1, 1][i] { step hero toward [right, left, down, up][i] }",
        ],
        &[
            "when hero enters coin { score += coin.worth; paint coin as floor }",
            "when hero enters coin where count(pile) < 2 { add coin.worth to pile; paint coin as floor }",
            "when hero enters coin { var seen: set of cell = group(coin, coin); score += count(seen); paint seen as floor }",
        ],
        &[
            "",
            "move cash where some pile { take first from pile as x; score += bit_xor(x, 1) }",
            "move trade(i: 0..count(pile) - 1) where pile[i] < 3 { pile[i] += 1 }",
            "stop at goal where moves < 4",
            "stop at floor where moves mod 3 == floor.col",
            "lose when cost > 6 or wades == 2",
            "stop at goal where pile != [2, 1] and some pile",
        ],
        &["win when hero at goal", "win when hero at goal and no coin", "when hero enters goal { win }"],
        &[
            "minimize cost",
            "minimize greatest far(hero) + score then moves",
            "maximize score",
            "maximize score within 4 moves",
            "maximize cost within 3 moves",
            "maximize score - far(hero)",
        ],
    ],
    boards: &[(4, "@g123#......"), (3, "@g12.#..."), (6, "@g21..")],
};

const SEEPING: Theme = Theme {
    lines: &[
        &["", "", "board 4 ways wrapped", "board 8 ways"],
        &[
            "tile floor '.'\ntile wall '#'\ntile ooze 'x' 'y' as depth\ntile reed '1'..'3' as height\nvar n: 0..3 = 1",
        ],
        &["mover hero '@'\nstop at wall\nmove go(d: direction) { step hero toward d; n = (n + 1) mod 4 }"],
        &[
            "move pour { settle { paint near(ooze) & floor as ooze } }",
            "move pour { settle { paint near(ooze) without wall as 'y' } }",
            "move pour { settle { paint (floor | reed) & near('x') as ooze } }",
            "move pour { settle { paint near('y') without wall as 'x' } }",
            "move pour { settle { paint near(ooze) & floor without hero as ooze } }",
            "move pour { paint group(hero, floor | ooze) & ooze as floor }",
        ],
        &[
            "move mow { paint (c in near(hero) where c in reed and c.height <= n) as floor }",
            "move mow(d: direction) { paint (c in floor | reed where (c in reed) != (c - d in ooze) or c + 2 * up in wall) as floor }",
            "move mow(d: direction) { paint (c in reed where c + d in floor and not c + left in ooze | wall) as ooze }",
            "move mow(k: 1..2) { paint (c in cell without wall where c.height + k > n) as floor }",
            "move mow { paint nearest(hero, (c in reed where c.height == n), c in cell where c in floor or n > 2) as floor }",
            "move mow { for c in reed where 6 / (c.height - n) > 2 { c.height = 1 } }",
        ],
        &[
            "win when no reed",
            "win when hero at ooze and n == 0",
            "win when count(c in reed where c.height > n) == 1",
        ],
        &["minimize moves"],
    ],
    boards: &[(4, "@xy123##...."), (3, "@x12#....")],
};

/// A rule file with three levels.
pub fn game_puzzle(seed: u64) -> String {
    puzzle_of(&[FALLING, COUNTING, FALLING, CRAWLING, COUNTING, SEEPING][seed as usize % 6], seed)
}
