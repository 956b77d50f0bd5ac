//! The shipped puzzles read the files that their communities have.

use crate::run::carom;

#[track_caller]
fn answers(puzzle: &str, text: &str) -> String {
    carom(&format!("solve {puzzle} - --format answer"), text).out.lines().collect::<Vec<_>>().join("|")
}

#[test]
fn sokoban_rows_and_collections() {
    let cases = [
        ("#####\n#@$.#\n# ###\n* $.*", "5"),
        ("#####\n@$ .", "2"),
        ("-----\n@$-.-", "2"),
        ("--#\n-\n#####\n#@$.#\n#####", "1"),
        ("1.\n#####\n#@$.#\n#####\n.......", "1"),
        ("#####\n#@$.#\n#####\n-----\n######\n#.$ @#\n######", "1|2"),
        ("######\n#pb-.#\n#B####\n###", "2"),
        ("2(2(#)#)\n#@$2(-).#|6#", "3"),
        ("> Try it\n>\n> #####\n> #@$.#\n> #####\n\nI did.", "1"),
        (
            "<?xml version=\"1.0\"?>\n<a><Level Id=\"x\"><L>#&#64;$ .#</L><L/></Level><Level><L><![CDATA[#@$.]]></L></Level></a>",
            "2|1",
        ),
        ("<?xml version=\"1.0\"?>\n<a><Level><L>#@$.#</L></Level><Level><L>#@", "1|?"),
        ("#######\n#@ $ .#\n#&&&&&#\n#######", "?"),
        ("#@$.9999(9999(9999(#)))", "?"),
    ];
    for (text, expected) in cases {
        assert_eq!(answers("sokoban", text), expected, "{text}");
    }
    let lettered = carom("solve sokoban - --format answer", "# #\n###\n# #\n\n#@$.#");
    assert_eq!(lettered.says("not-a-level").exits(0), "1\n");
}

#[test]
fn a_title_below_its_board_stays_with_it() {
    let titles = |text: &str| {
        let levels = carom::Puzzle::shipped("sokoban").unwrap().levels(text.replace('B', "####\n#@*#\n####"));
        levels.map(|level| level.unwrap().title().unwrap_or("-").to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(titles("B\n\nTitle: One\n\nB\n\nTitle: Two\n"), ["One", "Two"]);
    assert_eq!(titles("Title: The set\n\nB\n\nTitle: One\n\nB\n\nTitle: Two\n"), ["One", "Two"]);
    assert_eq!(titles("Title: One\n\nB\n\nTitle: Two\n\nB"), ["One", "Two"]);
}

#[test]
fn trays_of_sliding_tiles() {
    let one_slide = [
        "1 2 3\n4 _ 5",
        "3\n1 2 3\n4 5 6\n7 0 8",
        "2 3\n1 2 3\n4 0 5",
        "1 2 3 4 5 6 7 x 8",
        "1234567.8",
        "123\n456\n708",
        "[1 2 3; 4 0 5]",
        "[1 2 3;\n 4 5 _;\n 7 8 6]",
        "1 2 3/4 0 5",
        "{{1, 2}, {0, 3}}",
        "Input: board = [[1,2,3],[4,0,5]]\nOutput: 1",
        "[\n [\n  1,\n  2\n ],\n [0, 3]\n]",
        "[1, 2, 0, 3]",
    ];
    for text in one_slide {
        assert_eq!(answers("sliding-tiles", text), "1", "{text}");
    }
    assert_eq!(
        answers("sliding-tiles", "3\n1 2 3\n4 5 6\n7 0 8\n1 2 3\n4 5 6\n0 7 8\n2 1 3\n4 5 6\n7 8 0"),
        "1|2|-1"
    );
    assert_eq!(answers("sliding-tiles", "123456708\n123456778\n123456078"), "1|?|2");
    // Its first row alone would be a whole tray.
    assert_eq!(answers("sliding-tiles", "1 2 3 0\n4 5 6 7\n8 9 10 11\n12 13 14 14"), "?");
}

#[test]
fn fifteen_points_to_the_other_goal() {
    let ran = carom(
        "solve fifteen - --format answer",
        "7. 1 0 2 3 4 5 6 7 8 9 10 11 12 13 14 15\n8. 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 0",
    );
    assert_eq!(ran.says("`sliding-tiles`").exits(0), "1\n-1\n");
}

#[test]
fn other_letterings_and_notes() {
    let cases = [
        ("rush-hour", "02 ooooooooooBoAAooBooooooooooooooooooo 14", "2"),
        ("rush-hour", "ooooooooooBoAAooBooooooooooooooooooo J0 B4", "?"),
        ("rush-hour", ".....\n...A.\nrr.A.\n.....\n.....", "2"),
        ("klotski", "2000\n0110\n0110\n0000\n0220", "?"),
        ("ricochet", "+-+-+\n|R  |\n+ + +\n|  r|\n+-+-+", "2"),
        ("breaker", "1 2 1\n00\n>> 2\n-----\n1 3 1\n010\n\n답 3\n", "2|3"),
    ];
    for (puzzle, text, expected) in cases {
        assert_eq!(answers(puzzle, text), expected, "{text}");
    }
    let states = |text: &str| {
        carom("count klotski - --format answer", format!("{text}\n0000\n0000")).exits(0).to_owned()
    };
    let lettered = |text: &str| {
        carom("count klotski - --format answer", format!("{text}\n....\n....")).exits(0).to_owned()
    };
    assert_eq!(states("1100\n1100\n2200"), lettered("AA..\nAA..\nBB.."));
    assert_eq!(states("1107\n1100\n7700"), lettered("AA.B\nAA..\nCD.."));
    carom("solve breaker -", "2 3\n010\n000").says("`k` is missing");
    let moves = carom("solve rush-hour - --format json", "..........A.XX..A...................").json();
    assert!(moves[0]["solution"].as_str().unwrap().ends_with(" X+4"), "{moves:?}");
}

#[test]
fn solutions_as_they_are_saved() {
    let replay =
        |moves: &str| carom(&format!("replay sokoban - --format answer --moves '{moves}'"), "#@   $  .#");
    for (moves, answer) in [("3r3R", "6\n"), ("2(r2(rl))r3\nR", "14\n"), ("rrrrrr", "6\n"), ("6r", "6\n")] {
        assert_eq!(replay(moves).exits(0), answer, "{moves}");
    }
    replay("rrRRRR").says("Move 3").exits(1);
    replay("3r2Ru").says("Move 6").says("--moves:1:5").exits(1);
    replay("99999(99999(rl))").exits(3);
}
