//! What is written: no file is lost, a closed pipe hides no failure, and a terminal is given no orders.

use crate::run::{Folder, carom_in, command};

/// Runs a script in which `carom` is the program.
#[cfg(unix)]
fn shell(folder: &Folder, script: &str) -> crate::run::Ran {
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", &format!("carom() {{ \"$0\" \"$@\"; }}; {script}"), env!("CARGO_BIN_EXE_carom")]);
    crate::run::finish(shell.current_dir(folder.path()), b"")
}

#[cfg(unix)]
#[test]
fn no_input_is_overwritten_by_any_name() {
    let (folder, level) = (Folder::new(), "#@$.#\n");
    let files =
        [("base.carom", "import \"sokoban\""), ("p.carom", "import \"./base.carom\""), ("level", level)];
    files.iter().for_each(|(name, text)| folder.write(name, text));
    shell(&folder, "ln level hard; ln -s level soft").exits(0);
    for call in ["solve p.carom level --svg", "graph p.carom level -o", "report p.carom - < level -o"] {
        for target in ["./p.carom", "base.carom", "level", "hard", "soft"] {
            shell(&folder, &format!("carom {call} {target}")).says("never overwritten").exits(2);
        }
    }
    files.iter().for_each(|(name, text)| assert_eq!(folder.read(name), *text));
}

#[cfg(unix)]
#[test]
fn streams_are_added_to_and_links_stay_links() {
    let folder = Folder::new();
    for call in ["/dev/stdout >> log", "/dev/fd/3 3>> log", "log >> log"] {
        shell(&folder, &format!("echo earlier > log; carom graph mirrors -o {call}")).exits(0);
        assert!(folder.read("log").starts_with("earlier\ndigraph"), "{call}");
    }
    shell(&folder, "carom solve mirrors --format answer --svg /dev/stdout > log").exits(0);
    assert!(folder.read("log").ends_with("</svg>\n1\n"));
    shell(&folder, "ln -s new soft; carom graph mirrors -o soft; test -L soft").exits(0);
    assert!(folder.read("new").starts_with("digraph"));
    for untidy in ["tile  floor   '.'", "tile floor'.'"] {
        folder.write("one", untidy);
        shell(&folder, "ln -f one two; carom fmt one").exits(0);
        assert_eq!(folder.read("two"), "tile floor '.'\n");
    }
}

#[test]
fn a_bad_output_path_is_refused_before_the_search() {
    for call in ["solve --svg", "graph -o", "report -o"] {
        for path in ["nowhere/out", "."] {
            let ran = carom_in(Folder::new().path(), &format!("{call} {path} sokoban --max-states 1"), "");
            assert_eq!(ran.says("can't be written").exits(2), "");
        }
    }
}

#[test]
fn a_closed_pipe_hides_no_failure() {
    let folder = Folder::new();
    folder.write(
        "p.carom",
        "import  \"sokoban\"\nlevel \"a\" expect 1 \"#@$.#\"\nlevel \"b\" expect 2 \"#@$.#\"",
    );
    folder.write("bad", "#@@#");
    for (call, code) in [
        ("test p.carom", 1),
        ("test p.carom --watch", 1),
        ("fmt --check p.carom", 1),
        ("replay p.carom --level 1 --moves l", 1),
        ("check sokoban missing.carom", 2),
        ("solve p.carom bad", 2),
        ("generate mirrors --count 1000000", 0),
        ("graph mirrors", 0),
    ] {
        let closed = std::io::pipe().unwrap().1;
        let ran = command(call).current_dir(folder.path()).stdout(closed).output().unwrap();
        assert_eq!(ran.status.code(), Some(code), "{call}");
    }
}

#[test]
fn a_picture_has_its_looks_in_plain_colours() {
    let looks = "look wall color \"#123456\" shape plain; look crate color \"#654321\" shape plain";
    let ran =
        crate::run::with_rules(&format!("import \"sokoban\"; {looks}"), "solve p.carom - --svg -", "#@$.#");
    let svg = ran.exits(0);
    assert!(svg.contains("#123456") && svg.contains("#654321") && !svg.contains("var("), "{svg}");
}

#[cfg(unix)]
#[test]
fn a_full_disk_loses_no_earlier_file_and_leaves_no_half_of_one() {
    for (call, file) in [
        ("report mirrors -o old", "old"),
        ("graph mirrors -o old", "old"),
        ("solve mirrors --svg old", "old"),
        ("fmt old", "old"),
        ("new new.carom", "new.carom"),
        ("generate mirrors -o .", "1.in"),
    ] {
        let folder = Folder::new();
        folder.write("old", "tile  floor '.'");
        // With its signal ignored, a limit on the size of files makes each write fail, as a full disk does.
        let ran = shell(&folder, &format!("trap '' XFSZ; ulimit -f 0; carom {call}"));
        ran.says(&format!("{file}` can't be written")).exits(2);
        let left = (folder.read("old"), folder.path().read_dir().unwrap().count());
        assert_eq!(left, ("tile  floor '.'".into(), 1), "{call}");
    }
}

#[test]
fn no_command_prints_a_control_character_from_a_file() {
    let rules = "puzzle \"~\"; tile floor '.'; tile goal 'G'; tile pit 'O'; mover p '@'; separator \"~\"; unsolvable \"~\"
        move walk(d: direction) { step p toward d; say \"~{d:URDL}\" }
        stop at pit // ~
        win when p at goal // ~
        require p.col == 0 else \"~\"
        level \"~\" expect 1 \"@.G\"; level \"~\" expect 1 \"@OG\"; level \"~\" \".@G\"; level \"~\" \"@~\"
        test \"~\" \"@.G\" play \"~\" expect win";
    let (folder, controls) = (Folder::new(), "\u{1b}\u{7}\u{7f}\u{9b}\u{202e}");
    folder.write("p.carom", rules.replace('~', controls));
    folder.write("moves", format!("{controls}R{controls}{controls}R"));
    for call in [
        "solve",
        "solve --all",
        "solve --format answer",
        "solve --format json",
        "solve --svg -",
        "analyze",
        "analyze --level 1",
        "analyze --format json",
        "graph",
        "graph --format json",
        "graph --format graphml",
        "report -o -",
        "replay --level 1 --moves-file moves --explain",
        "check",
        "check --format json",
        "test",
    ] {
        let ran = carom_in(folder.path(), &format!("{call} p.carom"), "");
        let printed = ran.out + &ran.err;
        assert!(
            printed.contains(['␛', '\\']) && !printed.contains(|letter| controls.contains(letter)),
            "{call}\n{printed}"
        );
    }
    let titled = carom_in(folder.path(), "solve p.carom --format json --level 1", "");
    assert_eq!(titled.json()[0]["title"], controls);
}
