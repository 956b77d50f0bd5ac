//! Random rule files near the preconditions of the optimisations, on both sides of them.

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub struct Theme {
    /// Each line of the rule file is one of its alternatives.
    pub lines: &'static [&'static [&'static str]],
    /// For each size of board: its columns, and the glyphs that are shuffled onto it.
    pub boards: &'static [(usize, &'static str)],
}

const CROWDED: Theme = Theme {
    lines: &[
        &["", "", "", "board 8 ways", "board 4 ways wrapped"],
        &["tile floor '.'\ntile wall '#'\nstop at wall\nvar n: 0..1 = 0"],
        &["movers piece '1'..'7' as number"],
        &[
            "move shift(p: piece, d: direction) { step p toward d }",
            "move shift(p: piece, d: direction) { step p toward d }",
            "move shift(p: piece, d: direction) cost p.number mod 3 { step p toward d }",
            "move shift(p: piece, d: direction) { step p toward d; n = 1 - n }",
            "move shift(p: piece, d: direction) { slide p toward d }",
            "move shift(p: piece, d: direction) { step p toward d else fail; step piece[p.cell - 2 * d] toward d }",
            "move shift(p: piece, d: direction) where p.cell + d not at piece { step p toward d }",
            "move shift(d: direction) { step piece toward d }",
        ],
        &["", "", "move hop(p: piece, d: direction) cost 2 { jump p by 2 * d }"],
        &[
            "",
            "",
            "",
            "piece pushes piece",
            "when p: piece meets c: floor where heading == up and c.col == 0 { stop }",
            "when p: piece meets q: piece where q.number == 1 { n = 1 - n }",
            "when p: piece enters c: floor where c.row == 0 { pay 1 }",
        ],
        &[
            "win when all piece.index == piece.number",
            "win when all p in piece: p.row == p.number mod 2",
            "win when (all p in piece where p.number < 4: p.col == 0 or p.row == 0) and last(cell) not at piece",
        ],
        &["minimize moves", "minimize cost", "minimize cost then moves"],
    ],
    boards: &[(3, "12345."), (3, "11233."), (3, "1122333.#"), (3, "1234..")],
};

const LIGHTS: Theme = Theme {
    lines: &[
        &["", "", "board 8 ways", "board 4 ways wrapped"],
        &["tile light '.' '#' as lit: bool\ntile hole 'x'"],
        &[
            "move press(c: light) { for e in (c | near(c)) & light { e.lit = not e.lit } }",
            "move press(c: light) cost c.col { for e in near(c) & light { e.lit = not e.lit } }",
            "move press(c: light) cost 1 + c.row { for e in light where e.row == c.row or e.col == c.col { e.lit = not e.lit } }",
            "move press(c: light) where c.lit { for e in (c | near(c)) & light { e.lit = not e.lit } }",
            "move press(c: light) cost count(e in c where e.lit) { for e in (c | near(c)) & light { e.lit = not e.lit } }",
        ],
        &[
            "",
            "",
            "move all_over cost 2 { for e in light { e.lit = not e.lit } }",
            "lose when first(light).lit and last(light).lit",
        ],
        &[
            "win when no light.lit",
            "win when all light.lit",
            "win when no e in light: e.lit and e.row > 0",
            "win when count(e in light where e.lit) == 1",
            "win when not first(light).lit and count(e in light where e.lit) == 2",
            "win when no light.lit\nwin when all light.lit",
        ],
        &["minimize moves", "minimize cost", "minimize cost then moves", "minimize moves up to 4"],
    ],
    boards: &[(3, "....#####"), (3, "...###.#x"), (4, "....####..")],
};

const PUSHING: Theme = Theme {
    lines: &[
        &["", "", "board 4 ways wrapped"],
        &["tile floor '.'\ntile wall '#'\ntile goal 'g'\ntile ice '~'\nmover hero '@'\nmovers crate '$'"],
        &["stop at wall\nhero pushes crate\ntally shoves when some crate has moved"],
        &[
            "move go(d: direction) { step hero toward d }",
            "move go(d: direction) cost d.row + 1 { step hero toward d }",
        ],
        &[
            "",
            "move pull(d: direction) { let c = crate[hero.cell - d]; step hero toward d else fail; step c toward d }",
        ],
        &[
            "",
            "",
            "crate pushes crate",
            "sink crate at ice",
            "when hero meets ice where heading == up { stop }",
            "when hero enters ice { pay 2 }",
        ],
        &[
            "win when all crate at goal",
            "win when all crate at goal and hero at border",
            "win when all crate at goal | ice",
        ],
        &[
            "minimize moves",
            "minimize shoves",
            "minimize cost",
            "minimize shoves then moves",
            "minimize moves then shoves",
        ],
    ],
    boards: &[(4, "@$$gg~#........."), (4, "@$$$gggg~..."), (4, "@$$$ggg.....")],
};

const BEAMS: Theme = Theme {
    lines: &[
        &["", "", "board 4 ways wrapped"],
        &[
            "tile floor '.'\ntile wall '#'\ntile mount '!'\ntile goal 'g'\nmover beam '@' facing any\nvar n: 0..2 = 0",
        ],
        &["move shine cost 0 { step beam forward }\nstop at wall"],
        &[
            "may reflect at mount cost 1",
            "may reflect at mount cost 2\nmove back where beam at mount { turn beam toward -beam.facing }",
        ],
        &[
            "",
            "",
            "when b: beam meets wall { turn b toward -heading; stop }",
            "when beam enters c: floor where c.row == 1 { n = (n + 1) mod 3 }",
            "when beam enters c: floor where c.col == 2 { pay 1 }",
            "lose when beam at last(floor)",
            "limit moves to 9",
        ],
        &["win when beam at goal", "win when beam at goal and n == 0"],
        &["minimize cost"],
    ],
    boards: &[(6, "@g!!!!!!##.............."), (9, "@g!!!!!!#..................")],
};

/// Interchangeable movers that change order, share cells, leave the board or come back.
const ALIKE: Theme = Theme {
    lines: &[
        &["", "", "", "board 4 ways wrapped"],
        &[
            "tile floor '.'\ntile wall '#'\ntile goal 'g'\ntile ice '~'\nmover hero '@'\nstop at wall\nvar n: 0..2 = 0",
        ],
        &["movers box '$' count 0..3", "movers box '$' count 0..3", "ghost movers box '$' count 0..3"],
        &[
            "move go(d: direction) { step hero toward d }",
            "move go(d: direction) cost 5 { step hero toward d }",
        ],
        &[
            "move act(d: direction) cost 1 + d.row { let b = box[hero - d]; step hero toward d else fail; step b toward d",
            "move act(d: direction) { let here = box[hero]; step hero toward d else fail; if some here { step first(here) toward d }",
            "move act(d: direction) { let b = if n == 0 then first(box) else last(box); step b toward d",
            "move act(d: direction) { step nth(box, hero.row) toward d",
            "move act(d: direction) { step box toward d",
            "move act(b: box, d: direction) { step b toward d else fail",
            "move act(b: box, d: direction) { step b toward d else fail",
            "move act(d: direction) { n = 1; repeat any { remove box[hero + d]; spawn box at hero + d }",
        ],
        &[
            "}",
            "n = (n + 1) mod 3 }",
            "if hero at ice { n = sum(z in box: z.col) } else { n = 2 }; pay n }",
            "if hero at ice { n = sum(z in box: z.col) - 3 } else { n = 0 }; require n <= hero.row }",
        ],
        &["", "", "hero pushes box", "when hero meets b: box { push b; push box[b.cell + heading] }"],
        &[
            "",
            "",
            "sink box at ice",
            "when b: box enters ice { put b at first(floor) }",
            "when box meets edge { pass }\nwhen b: box enters edge { n = count(box) mod 3 }",
        ],
        &["", "", "collide leader first"],
        &[
            "win when all box at goal",
            "win when all box at goal and hero at last(cell)",
            "win when all box.row == 0",
        ],
        &["minimize cost"],
    ],
    boards: &[(3, "@$$gg~..."), (4, "@$$$ggg~"), (5, "@$$gg~~#.."), (3, "@$$gg~")],
};

/// Several kinds that slide, or never move, under rules that tell them apart in one way or another.
const SLIDING: Theme = Theme {
    lines: &[
        &["", "", "", "board 4 ways wrapped"],
        &[
            "input { grid; picture sample }\ntile floor '.'\ntile sand ','\ntile goal 'g'\nvar lit: bool = false",
        ],
        &["mover red 'R'", "ghost mover red 'R'"],
        &["movers blue 'B'", "movers blue 'B' facing right"],
        &["movers post '#'"],
        &["param light = true", "param light = false"],
        &["define heavy = if light then red else blue", "define heavy = if lit then red else blue"],
        &[
            "move go(d: direction) { slide red, blue toward d }",
            "move go(m: red | blue, d: direction) { slide m toward d }",
            "move go(d: direction) { slide mover toward d }",
            "move go(d: direction) { slide blue toward d; step red toward d }",
        ],
        &["", "", "when mover meets edge { pass }", "sink at edge", "sink heavy at sand"],
        &[
            "",
            "rest heavy on sand",
            "stop blue at sand",
            "stop at sand where shows(sample, sand - heading)",
            "stop at sand where heading == left",
            "stop at sand where count(blue) == 1",
            "when mover enters sand { lit = not lit }",
            "when mover enters floor { may { lit = not lit } }",
        ],
        &["", "", "", "collide in order"],
        &["win when blue touches goal", "win when red is gone and lit", "win when red at goal"],
    ],
    boards: &[(4, "RB#g,,......"), (4, "RBB#g,,,...."), (30, "RBg#..........................")],
};

/// Movers that are named in several ways, turn each other, and go different ways at once.
const HERDING: Theme = Theme {
    lines: &[
        &["", "", "board 4 ways wrapped"],
        &["tile floor '.'\ntile goal 'g'\nvar n: 0..3 = 0\nvar royal: bool = true"],
        &["mover king 'K' facing right"],
        &["movers ram '>' '<' as facing: [right, left]"],
        &["define leader = if royal then first(king) else first(ram)", "define leader = first(mover)"],
        &[
            "move charge { step ram forward }",
            "move charge { step mover forward }",
            "move charge { slide ram, king forward }",
        ],
        &[
            "move swap { royal = not royal }",
            "move swap { royal = not royal; let m = leader; if royal { n = count(m | king) } }",
        ],
        &[
            "move march(d: direction) { let m = leader; if royal { for x in m | king { step x toward d } } }",
            "move march(d: direction) { step leader, king toward d }",
            "move march(d: direction) { for x in leader | ram { turn x toward d } }",
        ],
        &["", "when mover meets edge { pass }", "when ram meets edge { pass }"],
        &[
            "",
            "when a: mover meets b: mover { turn b toward heading }",
            "when a: ram meets b: ram { turn b toward heading }",
            "when a: mover enters goal { turn ram toward heading }",
            "king pushes ram",
        ],
        &["", "when a: mover enters b: mover { n = 3 }", "when a: ram enters edge { n = count(ram[a]) }"],
        &["win when n == 3", "win when king at goal and n > 0", "win when no ram"],
    ],
    boards: &[(6, "K><>g."), (4, "K>><<g.."), (3, "K><g..")],
};

/// Tiles that spread, once or again and again.
const SPREADING: Theme = Theme {
    lines: &[
        &["", "", "board 8 ways", "board 4 ways wrapped"],
        &[
            "tile floor '.'\ntile wall '#'\ntile goal 'g'\ntile fire 'F' 'f'\ntile ash ','\nmover hero '@'\nlet rim = border",
        ],
        &[
            "move go(d: direction) { step hero toward d }\nstop at wall",
            "move go(d: direction) { step hero toward d }\nstop at wall, ash",
            "move go(d: direction) { step hero toward d; step hero toward right }",
            "move go(d: direction) { step hero toward d else { jump hero by 2 * d } }\nstop at wall",
            "move go(d: direction) { slide hero toward d }\nstop at ash",
        ],
        &["", "move rest { wait }", "sink at edge"],
        &[
            "after move { paint near(fire) & floor as fire }",
            "after move { paint (fire + down | fire + 2 * left) without wall as 'f' }",
            "after move { paint near(near('F') & floor) without rim as fire }",
            "after move { paint near(fire) without (wall | goal) without hero as fire }",
        ],
        &[
            "",
            "",
            "after move { paint near(fire) & wall as ash }",
            "after move { paint near(ash) & fire as ash }",
        ],
        &[
            "lose when hero at fire",
            "stop at fire",
            "when hero enters 'F' { pay 2 }",
            "stop at floor",
            "lose when hero at near(fire) or hero at ash",
        ],
        &["win when hero at goal", "win when hero is gone", "win when hero at goal and count(floor) < 3"],
        &["minimize cost"],
    ],
    boards: &[(4, "@Fg##,.........."), (5, "@FFg#.........."), (7, "@Fg##.........")],
};

/// A rule file with three levels. Kinds are declared in any order.
pub fn themed_puzzle(seed: u64) -> String {
    let themes = [CROWDED, LIGHTS, PUSHING, BEAMS, ALIKE, SLIDING, HERDING, SPREADING];
    puzzle_of(&themes[seed as usize % themes.len()], seed)
}

pub fn puzzle_of(theme: &Theme, seed: u64) -> String {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut lines: Vec<_> = theme.lines.iter().map(|line| *line.choose(&mut random).unwrap()).collect();
    let declares_kind = |line: &&str| line.trim_start_matches("ghost ").starts_with("mover");
    lines
        .chunk_by_mut(|a, b| declares_kind(a) && declares_kind(b))
        .for_each(|kinds| kinds.shuffle(&mut random));
    let mut text = lines.join("\n") + "\n";
    for level in 0..3 {
        let (cols, glyphs) = theme.boards[random.random_range(0..theme.boards.len())];
        let mut cells: Vec<_> = glyphs.chars().collect();
        cells.shuffle(&mut random);
        let mut rows: Vec<String> = cells.chunks(cols).map(String::from_iter).collect();
        if level == 2 && glyphs.contains("$$") && random.random_bool(0.2) {
            rows = beside_a_hall(rows, &mut random);
        }
        if text.contains("// mirrored") {
            rows = mirrored(rows, &mut random);
        }
        let picture =
            if text.contains("picture") { ["\n\nR", "\n\nB"].choose(&mut random).unwrap() } else { "" };
        text += &format!("level \"\" \"\"\"\n{}{picture}\n\"\"\"\n", rows.join("\n"));
    }
    text
}

/// Walls a room off from one too large for its places to be listed, which holds one more `$`.
fn beside_a_hall(room: Vec<String>, random: &mut ChaCha8Rng) -> Vec<String> {
    const SIDE: usize = 26;
    let own = room.iter().cloned().chain(std::iter::repeat("#".repeat(room[0].len())));
    let mut rows: Vec<_> = own.take(SIDE).map(|row| format!("{row}#{}", ".".repeat(SIDE))).collect();
    rows[random.random_range(0..room.len())].replace_range(SIDE..=SIDE, "$");
    rows
}

/// A square as one quarter of a board, mirrored in its last row and column, and perhaps in its diagonal.
fn mirrored(rows: Vec<String>, random: &mut ChaCha8Rng) -> Vec<String> {
    let (last, has_diagonal) = (rows.len() - 1, random.random_bool(0.5));
    let glyph = |row: usize, col: usize| {
        let [row, col] = [row, col].map(|at| at.min(2 * last - at));
        let [row, col] = if has_diagonal { [row.min(col), row.max(col)] } else { [row, col] };
        if [row, col] == [last; 2] { '.' } else { char::from(rows[row].as_bytes()[col]) }
    };
    (0..=2 * last).map(|row| (0..=2 * last).map(|col| glyph(row, col)).collect()).collect()
}
