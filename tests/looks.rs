//! Looks, sprites, keys and goals, as pictures show them.

use crate::run::{Folder, carom, command, finish, with_rules};

const ROOM: &str = "######\n#@$ .#\n######\n";

/// The drawings of a solution's picture, under some looks on top of Sokoban's.
fn picture(looks: &str) -> String {
    let ran = with_rules(&format!("import \"sokoban\"\n{looks}"), "solve p.carom - --svg -", ROOM);
    ran.exits(0).into()
}

#[test]
fn a_look_follows_a_condition_and_a_value() {
    let shows = |looks: &str| ["#111111", "#222222", "#333333"].map(|colour| picture(looks).contains(colour));
    assert_eq!(shows("look crate color \"#111111\" where crate.col == 3"), [true, false, false]);
    assert_eq!(shows("look crate color \"#111111\" where crate.col == 1"), [false; 3]);
    assert_eq!(shows("look wall color \"#222222\" where wall.col == player.col + 1"), [false, true, false]);
    assert_eq!(
        shows("look '.' color [\"#111111\", \"#222222\", \"#333333\"] by -goal.col"),
        [false, false, true]
    );
    assert!(picture("look crate label \"<{crate.col}\"").contains(">&lt;4</text>"));
}

#[test]
fn a_look_that_faults_or_never_ends_is_left_out() {
    for condition in ["1 / (crate.row - 1) == 0", "all a in 1..60000: all b in 1..60000: a + b > crate.row"] {
        assert!(!picture(&format!("look crate color \"#111111\" where {condition}")).contains("#111111"));
    }
}

#[test]
fn a_sprite_is_drawn_in_runs_until_a_shape_replaces_it() {
    let sprite = "look player color \"#646464\" sprite [\"#111111\"] \"00. .#-\"\n";
    let svg = picture(sprite);
    for path in [r##""M0 0h2v1h-2z" fill="#111111""##, r##""M1 1h1v1h-1z" fill="#646464""##, "#464646"] {
        assert!(svg.contains(path), "{path}\n{svg}");
    }
    assert!(!picture(&format!("{sprite}look player shape disc")).contains("#111111"));
}

#[test]
fn a_terminal_shows_conditions_and_exits() {
    let folder = Folder::new();
    let in_colour = |looks: &str| {
        folder.write("p.carom", format!("import \"sokoban\"\n{looks}"));
        finish(
            command("solve p.carom -").current_dir(folder.path()).env("CLICOLOR_FORCE", "1"),
            ROOM.as_bytes(),
        )
        .out
    };
    let marks = |looks: &str| ["\x1b[4m", "\x1b[38;5;201m"].map(|code| in_colour(looks).contains(code));
    assert_eq!(marks(""), [false, false]);
    assert_eq!(marks("look goal exit right"), [true, false]);
    assert_eq!(marks("look crate color \"#ff00ff\" where crate at goal"), [false, true]);
}

#[test]
fn mistakes_are_named() {
    for (line, words) in [
        ("look crate sprite \"## #\"", "not as long as the first"),
        ("look crate sprite \"\"", "no pixels"),
        (&format!("look crate sprite \"{}\"", "#".repeat(33)), "too large"),
        ("look crate color by player", "A colour follows"),
        ("look crate color red color blue", "said twice"),
        ("look wall trail", "Only a mover"),
        ("look crate exit up", "Only a tile"),
        ("look floor exit 2 * up", "one side"),
        ("look crate color red where gaol", "Did you mean `goal`?"),
        ("key \"x\" for wlak", "Did you mean `walk`?"),
        ("key \"x\" for walk(3)", "no parameter left"),
        ("key \"ctrl\" for walk", "one character"),
        ("key \"x\" for walk(up); key \"X\" for walk(down)", "declared twice"),
    ] {
        with_rules(&format!("import \"sokoban\"\n{line}"), "check p.carom", "").says(words).exits(2);
    }
}

#[test]
fn the_new_words_are_still_names() {
    let rules = "tile floor '.'; tile exit 'E'; mover key 'K'; mover goal 'G'; var label: 0..1 = 0
        move sprite(trail: direction) { step key toward trail; label = 1 }
        key pushes goal
        win when goal at exit and label == 1
        look exit exit right; look key trail label label; key \"k\" for sprite; goal \"Go.\"";
    assert_eq!(with_rules(rules, "solve p.carom - --format answer", "KG.E").exits(0), "2\n");
}

#[test]
fn a_file_written_against_earlier_shipped_looks_still_works() {
    for rules in [
        "import \"lights-out\"; override look '#' color red",
        "import \"lights-out\"; drop look '#' color yellow shape square",
        "import \"sokoban\"; drop look crate color orange",
        "import \"theseus\"; drop move wait",
        "import \"keys\"; drop var held; drop when walker enters key; override stop at door",
    ] {
        with_rules(rules, "check p.carom", "").exits(0);
    }
}

#[test]
fn every_shipped_puzzle_states_its_goal() {
    for name in carom::Puzzle::shipped_names() {
        let goal = carom::Puzzle::shipped(name).unwrap().goal();
        assert!(goal.ends_with('.') && !goal.starts_with("Win when"), "{name} needs a `goal`: {goal}");
    }
    assert_eq!(carom::Puzzle::parse("goal \"Mine.\"; import \"sokoban\"").unwrap().goal(), "Mine.");
}

#[test]
fn a_report_speaks_of_no_flags() {
    let ran = carom("report sokoban - -o - --max-states 2", "########\n#@     #\n#  $  .#\n########");
    let page = ran.says("--max-states").exits(3);
    assert!(
        page.contains("There are no findings") && page.contains("playground") && !page.contains("--max-")
    );
}
