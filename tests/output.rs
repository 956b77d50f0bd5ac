//! What is written: files stay whole when the disk is full, and a terminal is given no orders.

use crate::run::{Folder, carom_in};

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
        let script = format!("trap '' XFSZ; ulimit -f 0; exec \"$0\" {call}");
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_carom")]).current_dir(folder.path());
        crate::run::finish(&mut shell, b"").says(&format!("{file}` can't be written")).exits(2);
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
