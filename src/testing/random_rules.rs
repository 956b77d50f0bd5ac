//! Random rule files, grown from a grammar of fragments.
//!
//! A file that uses a little of everything turns every optimisation off. So most files draw on a small random part of
//! the grammar, and pile up what is left: swarm testing (Groce and others, 2012).

use std::collections::HashSet;

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// `<name>` is replaced by one of that name's fragments. One that starts with a letter and `~` needs
/// that letter in scope: `d` a direction, `r` any rule, `m` a `meets` rule, `s` one that may stop,
/// `t` a cell, `o` another mover, `p` a picture and `b` being outside all rules. The first of each is the simplest.
const FRAGMENTS: &[(&str, &[&str])] = &[
    ("kind", &["hero", "hero", "crate", "crate", "ball", "bar", "ram"]),
    ("kinds", &["<kind>", "<kind>", "<kind>", "mover", "mover", "<kind> | <kind>", "chosen"]),
    ("tile", &["goal", "wall", "pit", "floor", "key", "arrow", "lamp"]),
    (
        "way",
        &[
            "right",
            "left",
            "up_left",
            "d~d",
            "d~d",
            "d~d",
            "d~-d",
            "d~2 * d",
            "r~heading",
            "r~-heading",
            "course",
            "hero.facing",
            "<int> * right",
            "first(sides(<way>))",
            "last([<way>, <way>])",
            "t~(if t in arrow then t.way else left)",
            "(<cell> - <cell>)",
        ],
    ),
    (
        "cell",
        &[
            "first(goal)",
            "hero.cell",
            "hero.cell",
            "t~t",
            "t~t",
            "r~m.cell",
            "o~o.cell",
            "spot",
            "cell(<int>, <int>)",
            "(<cell> + <way>)",
            "(<cell> + <way>)",
            "first(<cells>)",
            "last(<cells>)",
            "<mover>.cell",
            "nth(<cells>, <int>)",
        ],
    ),
    (
        "cells",
        &[
            "goal",
            "<tile>",
            "<tile>",
            "<tile>",
            "edge",
            "[<cell>]",
            "near(<cell>)",
            "near(<tile>)",
            "(<cells> | <cells>)",
            "(<cells> & <cells>)",
            "(<cells> without <cells>)",
            "<mover>.cells",
            "(<tile> + <way>)",
            "(c in <tile> where c.row == <int>)",
            "(if <bool> then <tile> else <tile>)",
            "'O'",
            "(<cell> + direction)",
        ],
    ),
    (
        "mover",
        &[
            "hero",
            "r~m",
            "r~m",
            "r~m",
            "o~o",
            "o~o",
            "first(<movers>)",
            "last(<movers>)",
            "nth(<movers>, 1)",
            "(if <bool> then first(<kind>) else first(<kind>))",
        ],
    ),
    (
        "movers",
        &[
            "<kind>",
            "<kinds>",
            "<mover>",
            "crate[<cell>]",
            "(<movers> | <movers>)",
            "(if <bool> then <kind> else <kind>)",
            "mover[<cells>]",
            "(x in <kinds> where x.col <= <int>)",
            "(x in ball where x.colour == 1)",
            "(x in <kinds> where x has moved)",
        ],
    ),
    (
        "int",
        &[
            "1",
            "0",
            "2",
            "n",
            "n",
            "count(<cells>)",
            "count(mover[<cells>])",
            "<cell>.row",
            "<mover>.col",
            "<mover>.size",
            "<mover>.width",
            "(<int> + <int>)",
            "(<int> - <int>)",
            "(<int> mod 3)",
            "(<int> / <int>)",
            "sign(<int>)",
            "abs(<int>)",
            "min(<int>, <int>)",
            "sum(x in ball: x.colour)",
            "count(held)",
            "t~t.dust",
        ],
    ),
    (
        "bool",
        &[
            "flag",
            "n < 2",
            "<int> == <int>",
            "<int> < <int>",
            "<kind> at <cells>",
            "<kind> touches <cells>",
            "<kind> is gone",
            "<kind> has moved",
            "(<bool> and <bool>)",
            "(<bool> or <bool>)",
            "not (<bool>)",
            "(all x in <kind>: x at <cells>)",
            "(some x in lamp: x.lit)",
            "<cell> in <cells>",
            "<int> in held",
            "<way> == <way>",
            "<mover> == <mover>",
            "fenced(<cell>, <way>)",
            "light",
            "p~shows(sample, <cell>)",
        ],
    ),
    ("block", &["{ <stmt> }", "{ <stmt> }", "{ <stmt>; <stmt> }", "{ <stmt>; <stmt>; <stmt> }"]),
    (
        "motion",
        &[
            "step <kind> toward <way>",
            "step <movers> toward <way>",
            "slide <movers> toward <way>",
            "slide <kind> toward <way>",
            "slide <kind>, <kind> toward <way>",
            "step <kind>, <kind> toward <way>",
            "step hero forward",
            "slide hero forward",
            "step ram forward",
            "slide ram forward",
            "b~jump <kind> by <way>",
            "b~jump <mover> to <cell>",
            "b~jump first(bar) to [<cell>, <cell>]",
        ],
    ),
    (
        "stmt",
        &[
            "flag = not flag",
            "n = (n + 1) mod 4",
            "n += 1",
            "n = <int>",
            "flag = <bool>",
            "held |= <int>",
            "<mover>.wear += 1",
            "spot = <cell>",
            "course = <way>",
            "<motion>",
            "<motion>",
            "b~<motion>",
            "b~<motion>",
            "b~<motion> else <block>",
            "b~<motion> else fail",
            "put <mover> at <cell>",
            "put first(bar) at [<cell>, <cell>]",
            "remove <mover>",
            "remove crate[<cells>]",
            "spawn crate at <cell>",
            "spawn ball at <cell> with colour = <int>",
            "paint <cell> as <tile>",
            "paint near(<cell>) & <tile> as <tile>",
            "turn hero toward <way>",
            "r~turn m toward <way>",
            "r~turn m toward <way>",
            "o~turn o toward <way>",
            "for x in <movers> { <edit> }",
            "for x in <movers> { <edit>; <stmt> }",
            "for c in lamp & near(<cell>) { c.lit = not c.lit }",
            "<cell>.dust = 1",
            "if <bool> <block>",
            "if <bool> <block> else <block>",
            "repeat <int> <block>",
            "settle <block>",
            "may <block>",
            "repeat any <block>",
            "if true { let x = <mover>; <stmt>; <edit> }",
            "if true { choose x in <movers>; <edit> }",
            "if true { let x = <mover>; if <bool> { for y in x | <kind> { step y toward <way> } } }",
            "if true { choose e in sides(<way>); course = e }",
            "require <bool>",
            "pay <int>",
            "wait",
            "if <bool> { win }",
            "if <bool> { lose }",
            "s~stop",
            "s~stop",
            "m~pass",
            "m~push <movers>",
            "r~remove m",
        ],
    ),
    (
        "edit",
        &[
            "remove x",
            "step x toward <way>",
            "step x toward <way>",
            "slide x toward <way>",
            "put x at x.cell + <way>",
            "n = x.col mod 4",
            "for y in ball[x] { y.colour = 1 - y.colour }",
        ],
    ),
    (
        "short",
        &[
            "stop at wall",
            "<kind> pushes <kind>",
            "hero pushes crate",
            "mover pushes mover",
            "sink at pit",
            "sink <kind> at edge",
            "sink crate at <cells>",
            "rest on goal",
            "rest <kinds> on <tile>",
            "when <kinds> meets <tile> where <bool> { stop }",
            "p~when mover meets t: <tile> where shows(sample, t - heading) { stop }",
            "when mover meets edge { pass }",
            "when m: <kinds> meets o: mover { turn o toward heading }",
            "when m: <kinds> enters o: mover <block>",
            "when m: <kinds> enters floor { may <block> }",
            "stop <kind> at <cells>",
            "may reflect hero at key cost 1",
            "reflect at lamp along up_right + right",
            "when m: mover enters t: arrow { turn m toward t.way }",
            "when m: mover meets wall { turn m toward -heading; stop }",
            "when <kind> meets <kind> { pass }",
            "when <kind> meets fence { pass }",
            "when mover meets edge { fail }",
        ],
    ),
    (
        "win",
        &[
            "hero at goal",
            "all crate at goal",
            "crate touches goal",
            "<kind> is gone",
            "n == 3",
            "<bool>",
            "hero at goal and <bool>",
        ],
    ),
    (
        "minimize",
        &[
            "moves",
            "moves",
            "cost",
            "cost then moves",
            "shoves then moves",
            "cost\nlimit moves to 4",
            "moves up to 5",
            "shoves",
        ],
    ),
];

struct Grower {
    random: ChaCha8Rng,
    /// How many more fragments may be other than the simplest.
    vigour: u32,
    /// The fragments that this file does without.
    omitted: HashSet<&'static str>,
    has_picture: bool,
}

impl Grower {
    fn grow(&mut self, pattern: &str, scope: &str) -> String {
        let known = |start: usize| {
            FRAGMENTS.iter().find(|(name, _)| {
                pattern[start + 1..].strip_prefix(name).is_some_and(|rest| rest.starts_with('>'))
            })
        };
        let Some((start, (name, all))) =
            pattern.match_indices('<').find_map(|(start, _)| Some((start, known(start)?)))
        else {
            return pattern.into();
        };
        let in_scope = |fragment: &&'static str| match fragment.split_once('~') {
            Some(("p", rest)) => self.has_picture.then_some(rest),
            Some((letter, rest)) => scope.contains(letter).then_some(rest),
            None => Some(*fragment),
        };
        let kept = all.iter().filter(|fragment| self.vigour > 0 && !self.omitted.contains(*fragment));
        let mut usable: Vec<_> = kept.filter_map(in_scope).collect();
        usable.extend(usable.is_empty().then_some(all[0]));
        self.vigour = self.vigour.saturating_sub(1);
        let chosen = *usable.choose(&mut self.random).unwrap();
        format!(
            "{}{}{}",
            &pattern[..start],
            self.grow(chosen, scope),
            self.grow(&pattern[start + name.len() + 2..], scope)
        )
    }

    fn line(&mut self, pattern: &str, scope: &str) -> String {
        self.vigour = self.random.random_range(3..14);
        self.grow(pattern, scope) + "\n"
    }

    fn sometimes(&mut self, chance: f64, pattern: &str, scope: &str) -> String {
        if self.random.random_bool(chance) { self.line(pattern, scope) } else { String::new() }
    }

    fn rule(&mut self) -> String {
        let (event, scope) =
            *[("meets", "rms"), ("enters", "rs"), ("enters", "rs"), ("leaves", "r"), ("rests on", "r")]
                .choose(&mut self.random)
                .unwrap();
        let (target, bound) = *[("t: <tile>", "t"), ("t: cell | edge", "t"), ("o: <kinds>", "o")]
            .choose(&mut self.random)
            .unwrap();
        let guard = if self.random.random_bool(0.3) { "where <bool>" } else { "" };
        self.line(&format!("when m: <kinds> {event} {target} {guard} <block>"), &format!("{scope}{bound}"))
    }

    /// The glyphs of a board of some size. Each board has only some of the tiles and kinds.
    fn cells(&mut self, rows: usize, cols: usize) -> Vec<u8> {
        let (random, plainness) = (&mut self.random, if rows * cols > 30 { 4 } else { 1 });
        let mut tiles =
            b"............".repeat(*[1, plainness, plainness * plainness].choose(random).unwrap());
        tiles.extend(b"##gpab^<oO".iter().filter(|_| random.random_bool(0.7)));
        let mut cells: Vec<_> = (0..rows * cols).map(|_| *tiles.choose(random).unwrap()).collect();
        let mut pieces = b"@g".to_vec();
        for (kind, glyphs, most) in
            [("crate", "$", 4), ("ball", "BC", 2), ("bar", "XY", 1), ("ram", "RL", 3), ("post", "P", 1)]
        {
            let count = if self.omitted.contains(kind) { 0 } else { random.random_range(0..=most) };
            pieces.extend((0..count).map(|_| *glyphs.as_bytes().choose(random).unwrap()));
        }
        pieces.truncate(cells.len());
        cells[..pieces.len()].copy_from_slice(&pieces);
        cells.shuffle(random);
        if let Some(at) = cells.iter().position(|glyph| b"XY".contains(glyph)) {
            for next in
                [at + 1, at + cols].into_iter().filter(|&next| next < rows * cols && next % cols >= at % cols)
            {
                cells[next] = if cells[next] == b'.' { cells[at] } else { cells[next] };
            }
        }
        // A wall from top to bottom splits the board into two rooms.
        if random.random_bool(if rows > 6 { 0.7 } else { 0.1 }) {
            let col = random.random_range(1..cols.min(6));
            cells.chunks_mut(cols).filter(|row| row[col] != b'@').for_each(|row| row[col] = b'#');
        }
        cells
    }

    fn board(&mut self, lattice: bool, staggered: bool, (rows, cols): (usize, usize)) -> String {
        let cells = self.cells(rows, cols);
        let mut fence = |mark: char| if self.random.random_bool(0.15) { mark } else { ' ' };
        let mut text = if lattice { "+-".repeat(cols) + "+\n" } else { String::new() };
        for (row, glyphs) in cells.chunks(cols).enumerate() {
            let glyphs = glyphs.iter().map(|&glyph| char::from(glyph));
            if lattice {
                text += &format!(
                    "|{}\n",
                    glyphs
                        .enumerate()
                        .flat_map(|(col, glyph)| [glyph, if col + 1 == cols { '|' } else { fence('|') }])
                        .collect::<String>()
                );
                text += &((0..cols).flat_map(|_| ['+', fence('-')]).collect::<String>() + "+\n");
            } else {
                let gap = if staggered { " " } else { "" };
                text += &format!(
                    "{}{}\n",
                    gap.repeat(row % 2),
                    glyphs.map(String::from).collect::<Vec<_>>().join(gap)
                );
            }
        }
        text
    }
}

/// A rule file with levels. Not all are legal.
pub fn random_puzzle(seed: u64) -> String {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let omission = *[0.0, 0.5, 0.7, 0.8, 0.85].choose(&mut random).unwrap();
    let mut omitted = HashSet::new();
    for (name, all) in FRAGMENTS {
        let chance = if name.starts_with("kind") { omission / 2.0 } else { omission };
        omitted.extend(all.iter().filter(|_| random.random_bool(chance)));
    }
    let shapes = [
        "input { lattice }",
        "input { grid; picture sample }",
        "board 4 ways wrapped",
        "board 8 ways",
        "board 6 ways",
    ];
    let shape = if random.random_bool(0.45) { "" } else { shapes.choose(&mut random).unwrap() };
    let mut grower = Grower { random, vigour: 0, omitted, has_picture: shape.contains("picture") };
    let ghost = if grower.random.random_bool(0.3) { "ghost " } else { "" };
    let bar = if grower.omitted.contains("bar") { "" } else { "size 1..3" };
    let mut kinds = [
        "mover hero '@' facing right",
        "movers crate '$' count 0..5",
        &format!("{ghost}movers ball 'B' 'C' as colour count 0..3"),
        &format!("movers bar 'X' 'Y' {bar}"),
        "movers ram 'R' 'L' as facing: [right, left]",
        "movers post 'P'",
    ];
    kinds.shuffle(&mut grower.random);
    let mut text = format!(
        "{shape}\ntile floor '.'\ntile wall '#'\ntile goal 'g'\ntile pit 'p'\ntile key 'a' 'b' as letter\n\
         tile arrow '^' '>' 'v' '<' as way: direction\ntile lamp 'o' 'O' as lit: bool\n{}\n\
         var n: 0..3 = 0\nvar flag: bool = false\nvar held: set of 0..2 = []\nvar mover.wear: 0..2 = 0\n\
         var spot: cell = first(cell)\nvar course: direction = right\nvar cell.dust: 0..1 = 0\n\
         tally shoves when some crate has moved\nparam light = {}\n",
        kinds.join("\n"),
        grower.random.random_bool(0.5),
    );
    text += &grower.line("define chosen = if light then <kind> else <kind>", "");
    let main = [
        "step hero toward d",
        "step hero toward d",
        "slide hero toward d",
        "slide <kinds> toward d",
        "step <kinds> toward d",
        "<motion>",
    ];
    let main = *main.choose(&mut grower.random).unwrap();
    let extra = grower.sometimes(0.3, "<stmt>", "bd");
    text += &grower.line(&format!("move go(d: direction) {{\n{main}\n{extra}}}"), "bd");
    text += &grower.sometimes(0.3, "move act(d: sides(hero.facing)) cost <int> <block>", "bd");
    text += &grower.sometimes(0.2, "move pick(x: <movers>, d: direction) where <bool> { <edit> }", "bd");
    text += &grower.sometimes(0.7, "stop at wall", "");
    text += &grower.sometimes(0.2, "collide in order", "");
    text += &grower.sometimes(0.1, "when m: <kinds> enters cell { m.wear += 1 }", "");
    for _ in 0..3 {
        text += &grower.sometimes(0.6, "<short>", "");
        text += &if grower.random.random_bool(0.3 - omission / 4.0) { grower.rule() } else { String::new() };
    }
    text += &grower.sometimes(0.2, "after move <block>", "b");
    text += &grower.sometimes(0.1, "after move { for x in ball { put x at cell(x.row, (x.col + 1) mod cols) }; paint near(pit) & key as pit }", "b");
    text += &grower.sometimes(0.1, "at start <block>", "b");
    text += &grower.sometimes(0.2, "lose when <bool>", "");
    text += &grower.line("win when <win>\nminimize <minimize>", "");
    let mut small = || (grower.random.random_range(2..6), grower.random.random_range(4..7));
    let unusual = [(1, 7), (2, 4), (1, 30), (27, 33)][seed as usize % 4];
    for size in [small(), small(), unusual] {
        let mut board = grower.board(shape.contains("lattice"), shape.contains('6'), size);
        if grower.has_picture {
            board += ["\n@\n", "\n$\n", "\nB\n", "\nR\n", "\n@g\n"].choose(&mut grower.random).unwrap();
        }
        text += &format!("level \"\" \"\"\"\n{board}\"\"\"\n");
    }
    text
}
