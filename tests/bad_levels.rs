//! What a bad level is told. The snapshot has each level above its message.

use carom::Puzzle;

/// A slash stands for a line break.
const CASES: &[(&str, &str)] = &[
    ("marbles", ""),
    ("marbles", "######/#R.#B#/##O..#/######"),
    ("marbles", "4 6"),
    ("marbles", "4 6 2/######/#R.#B#/##O..#/######"),
    ("marbles", "6 4/######/#R.#B#/##O..#/######"),
    ("marbles", "3 6/######/#R.#B#/##O..#/######"),
    ("marbles", "4 6/######/#R.#B#/##O.#/######"),
    ("marbles", "4 6/######/#R.#.#/##O..#/######"),
    ("marbles", "4 6/######/#R.#B#/##OR.#/######"),
    ("marbles", "4 6/######/#R.#B#/##0..#/######"),
    ("marbles", "4 6/######/#R.#B./##O..#/######"),
    ("marbles", "4 6/######/#R.#B#/##O..#/######/2"),
    ("marbles", "4 6/######/#R.#B#/##O..#/######/and so on"),
    ("marbles", "0 6/######"),
    ("marbles", "100000 100000/######"),
    ("marbles", "99999999999999999999 6/######"),
    ("mirrors", "3/#.!/**./**."),
    ("mirrors", "3/#…/**./**#"),
    ("breaker", "2 3/011/110"),
    ("crucible", "11111/9999"),
    ("crucible", "11 111/99991"),
    ("pegs", "  ooo/ooo.ooo/  ooo"),
    ("eight", "1 2 3/4 0 6/7 5"),
    ("eight", "1 2 3/4 0 6/7 5 5"),
    ("eight", "1 2 3/4 0 6/7 5 9"),
    ("rush-hour", "..........B.AA......................"),
    ("klotski", "BCDE/FGHI/AAJK/AA.L/MN../...."),
    ("sokoban", "######/#@$$.#/######"),
    ("sokoban", "######/#@\t$.#/######"),
    ("ricochet", "+-+-+/|R g|/+ + +/|. .|/+-+-+"),
    ("ricochet", "+-+-+/|R r|/+ + +/|. .|"),
    ("ricochet", "+-+-+/|R r|/+ + +/|.  .|/+-+-+"),
    ("ice", "S.1/..G"),
    ("tests/invented/knight.carom", "1/8/0 0/8 1"),
    ("tests/invented/knight.carom", "1/8/0 0/7"),
    ("tests/invented/toll.carom", "2 3/1 2 3/4 5 6"),
    ("tests/invented/honeycomb.carom", "B . ./. . F"),
];

#[test]
fn messages() {
    let mut page = String::new();
    for (name, level) in CASES {
        let puzzle = if name.contains('/') { Puzzle::open(name) } else { Puzzle::shipped(name) };
        let text = level.replace('/', "\n");
        let errors: Vec<_> = puzzle.unwrap().levels(&text).filter_map(Result::err).collect();
        assert_eq!(errors.len(), 1, "{name}: {level}: {errors:?}");
        page += &format!("=== {name}\n{text}\n\n{}\n\n", errors[0]);
    }
    // Shipped rule files may gain and lose lines, so only the level's own lines are kept.
    let mut is_level = true;
    let kept = page.lines().filter(|line| {
        is_level = if line.contains("╭─[") { line.contains("[levels:") } else { is_level };
        let is_kept = is_level;
        is_level |= line.trim_start().starts_with("╰────");
        is_kept
    });
    insta::assert_snapshot!(kept.collect::<Vec<_>>().join("\n"));
}
