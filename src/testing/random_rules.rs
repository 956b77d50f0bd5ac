//! Random rule files, grown from a grammar of fragments.

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// `<name>` is replaced by one of that name's fragments. One that starts with a letter and `~` needs
/// that letter in scope: `d` a direction, `r` any rule, `m` a `meets` rule, `s` one that may stop,
/// `t` a cell, `o` another mover, and `b` being outside all rules. The first of each is the simplest.
const FRAGMENTS: &[(&str, &[&str])] = &[
    ("kind", &["hero", "hero", "crate", "crate", "ball", "bar"]),
    ("kinds", &["<kind>", "<kind>", "<kind>", "mover", "crate | ball", "hero | bar"]),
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
        &["hero", "r~m", "r~m", "r~m", "o~o", "o~o", "first(<movers>)", "last(<movers>)", "nth(<movers>, 1)"],
    ),
    (
        "movers",
        &[
            "<kind>",
            "<kinds>",
            "<mover>",
            "crate[<cell>]",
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
        let usable = |fragment: &&'static str| match fragment.split_once('~') {
            Some((letter, rest)) => scope.contains(letter).then_some(rest),
            None => Some(*fragment),
        };
        let usable: Vec<_> =
            all.iter().filter_map(usable).take(if self.vigour == 0 { 1 } else { usize::MAX }).collect();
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

    fn board(&mut self, lattice: bool, staggered: bool, large: bool) -> String {
        let (rows, cols) =
            if large { (26, 27) } else { (self.random.random_range(3..6), self.random.random_range(4..7)) };
        let mut cells: Vec<_> =
            (0..rows * cols).map(|_| *b"............##gpab^<oO".choose(&mut self.random).unwrap()).collect();
        let mut pieces = b"@g".to_vec();
        for (glyphs, most) in [(&b"$"[..], 4), (b"BC", 2), (b"XY", 1)] {
            pieces.extend(
                (0..self.random.random_range(0..=most))
                    .map(|_| *glyphs.choose(&mut self.random).unwrap())
                    .collect::<Vec<_>>(),
            );
        }
        cells[..pieces.len()].copy_from_slice(&pieces);
        cells.shuffle(&mut self.random);
        if let Some(at) = cells.iter().position(|glyph| b"XY".contains(glyph)) {
            for next in
                [at + 1, at + cols].into_iter().filter(|&next| next < rows * cols && next % cols >= at % cols)
            {
                cells[next] = if cells[next] == b'.' { cells[at] } else { cells[next] };
            }
        }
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
    let mut grower = Grower { random: ChaCha8Rng::seed_from_u64(seed), vigour: 0 };
    let shape =
        *["", "", "", "", "", "input { lattice }", "board 4 ways wrapped", "board 8 ways", "board 6 ways"]
            .choose(&mut grower.random)
            .unwrap();
    let ghost = if grower.random.random_bool(0.3) { "ghost " } else { "" };
    let mut text = format!(
        "{shape}\ntile floor '.'\ntile wall '#'\ntile goal 'g'\ntile pit 'p'\ntile key 'a' 'b' as letter\n\
         tile arrow '^' '>' 'v' '<' as way: direction\ntile lamp 'o' 'O' as lit: bool\n\
         mover hero '@' facing right\nmovers crate '$' count 0..5\n{ghost}movers ball 'B' 'C' as colour count 0..3\n\
         movers bar 'X' 'Y' size 1..3\nvar n: 0..3 = 0\nvar flag: bool = false\nvar held: set of 0..2 = []\n\
         var spot: cell = first(goal)\nvar course: direction = right\nvar cell.dust: 0..1 = 0\n\
         tally shoves when some crate has moved\n"
    );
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
    for _ in 0..3 {
        text += &grower.sometimes(0.5, "<short>", "");
        text += &if grower.random.random_bool(0.3) { grower.rule() } else { String::new() };
    }
    text += &grower.sometimes(0.2, "after move <block>", "b");
    text += &grower.sometimes(0.1, "after move { for x in ball { put x at cell(x.row, (x.col + 1) mod cols) }; paint near(pit) & key as pit }", "b");
    text += &grower.sometimes(0.1, "at start <block>", "b");
    text += &grower.sometimes(0.2, "lose when <bool>", "");
    text += &grower.line("win when <win>\nminimize <minimize>", "");
    for large in [false, false, seed.is_multiple_of(8)] {
        text += &format!(
            "level \"\" \"\"\"\n{}\"\"\"\n",
            grower.board(shape.contains("lattice"), shape.contains('6'), large)
        );
    }
    text
}
