//! `carom fmt`, `carom lsp` and the TextMate grammar.

use std::fs;

use serde_json::{Value, json};

use crate::language::{manual_examples, rule_files};
use crate::run::{Folder, root};

fn formatted(text: &str) -> String {
    let run = Folder::new().carom_with_input(&["fmt", "-"], text);
    assert_eq!(run.code, 0, "{text}\n{}", run.err);
    run.out
}

const UNTIDY: &str = "

//first
  tile floor '.';tile   물 '~'   // deep
tile wall '#' // hard
mover player'@'
movers crate '$','*'on floor count 0 .. 3


enum mood{calm,
cross}
move walk ( d : direction )cost 1+- 2* 3 where crate [ player+d ]is gone
and d not   in[ up,down ]
{

      // why
step player toward d else{fail}
if player .row>0{wait;wait;}
else{ say \"{ d:URDL }\"
   // last

}
}
level \"a\"   \"\"\"
  @ .  
\"\"\"// end";

const TIDY: &str = "//first
tile floor '.'
tile 물    '~' // deep
tile wall  '#' // hard
mover  player '@'
movers crate  '$', '*' on floor count 0..3

enum mood {
  calm,
  cross
}
move walk(d: direction) cost 1 + -2 * 3 where crate[player + d] is gone
  and d not in [up, down] {
  // why
  step player toward d else { fail }
  if player.row > 0 { wait; wait }
  else {
    say \"{ d:URDL }\"
    // last
  }
}
level \"a\" \"\"\"
  @ .  
\"\"\" // end
";

#[test]
fn fmt_gives_one_layout_and_keeps_comments() {
    assert_eq!(formatted(UNTIDY), TIDY);
    assert_eq!(formatted(TIDY), TIDY);
    assert_eq!(formatted(&UNTIDY.replace('\n', "\r\n")), TIDY.replace('\n', "\r\n"));
}

#[test]
fn our_own_files_are_laid_out_and_fmt_restores_them() {
    let files = ["puzzles", "tests/language", "tests/language/base"].into_iter().flat_map(rule_files);
    for text in files.map(|path| fs::read_to_string(path).unwrap()).chain(manual_examples()) {
        // The odd parts are levels, and so is what follows the first quote of a line.
        let disturb = |(at, part): (usize, &str)| {
            let line = |line: &str| {
                let (code, rest) = line.split_at(line.find(['"', '\'', '/']).unwrap_or(line.len()));
                let code = if code.starts_with("drop") {
                    code.into()
                } else {
                    code.trim_start_matches(' ').replace(' ', " \t")
                };
                format!("   {code}{rest}")
            };
            if at % 2 == 1 { part.into() } else { part.split_inclusive('\n').map(line).collect::<String>() }
        };
        let disturbed: Vec<_> = text.split("\"\"\"").enumerate().map(disturb).collect();
        assert_eq!(formatted(&disturbed.join("\"\"\"")), text);
    }
}

#[test]
fn fmt_rewrites_only_what_parses_and_check_rewrites_nothing() {
    let folder = Folder::new();
    folder.write("good.carom", "tile  floor '.'");
    folder.write("bad.carom", "tile  floor");
    let run = folder.carom(&["fmt", "--check", "good.carom"]);
    assert_eq!(
        (run.code, run.out, folder.read("good.carom")),
        (1, "good.carom\n".into(), "tile  floor '.'".into())
    );
    assert_eq!(folder.carom(&["fmt", "bad.carom", "good.carom"]).code, 2);
    assert_eq!([folder.read("bad.carom"), folder.read("good.carom")], ["tile  floor", "tile floor '.'\n"]);
    assert_eq!(folder.carom(&["fmt", "--check", "good.carom"]).code, 0);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[cfg(unix)]
#[test]
fn fmt_keeps_a_link_and_the_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::new();
    let (real, link) = (folder.path().join("real.carom"), folder.path().join("link.carom"));
    folder.write("real.carom", "tile  floor '.'");
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&real, &link).unwrap();
    assert_eq!(folder.carom(&["fmt", "link.carom"]).code, 0);
    assert!(link.is_symlink());
    assert_eq!(
        (folder.read("real.carom"), real.metadata().unwrap().permissions().mode() & 0o777),
        ("tile floor '.'\n".into(), 0o640)
    );
}

/// Opens a file, sends some requests about it, and gives its diagnostics and the results.
fn session(folder: &Folder, text: &str, requests: &[(&str, Value)]) -> (Vec<Value>, Vec<Value>) {
    let address = format!("file://{}/%EB%AC%BC.carom", folder.path().display());
    let mut messages = vec![
        json!({ "id": 0, "method": "initialize", "params": { "capabilities": {} } }),
        json!({ "method": "initialized", "params": {} }),
        json!({ "method": "textDocument/didOpen", "params": { "textDocument": { "uri": address, "text": "" } } }),
        json!({
            "method": "textDocument/didChange",
            "params": { "textDocument": { "uri": address }, "contentChanges": [{ "text": text }] },
        }),
    ];
    for (id, (method, params)) in (1..).zip(requests) {
        let mut params = params.clone();
        params["textDocument"] = json!({ "uri": address });
        messages.push(json!({ "id": id, "method": format!("textDocument/{method}"), "params": params }));
    }
    messages.extend([json!({ "id": -1, "method": "shutdown" }), json!({ "method": "exit" })]);
    let framed = |message: &Value| format!("Content-Length: {}\r\n\r\n{message}", message.to_string().len());
    let run = folder.carom_with_input(&["lsp"], &messages.iter().map(framed).collect::<String>());
    assert_eq!(run.code, 0, "{}", run.err);
    let bodies =
        run.out.split("Content-Length: ").skip(1).map(|framed| framed.split_once("\r\n\r\n").unwrap().1);
    let replies: Vec<Value> = bodies.map(|body| serde_json::from_str(body).unwrap()).collect();
    let results = replies[3..3 + requests.len()].iter().map(|reply| reply["result"].clone()).collect();
    (replies[2]["params"]["diagnostics"].as_array().unwrap().clone(), results)
}

fn at(line: usize, character: usize) -> Value {
    json!({ "position": { "line": line, "character": character } })
}

fn range(line: usize, start: usize, end: usize) -> Value {
    json!({ "start": { "line": line, "character": start }, "end": { "line": line, "character": end } })
}

const EDITED: &str = "import \"./base.carom\"
tile 물 '🌊' as 깊이
move 걷기(방향: direction) {
  step player toward 방향
  require player not at '🌊' | wal
}
lose when 물.깊이 > count(wall)
";

fn folder_with_base() -> Folder {
    let folder = Folder::new();
    folder.write(
        "base.carom",
        "tile floor '.'\n// It blocks.\ntile wall '#'\nmover player '@'\nwin when player at wall\n",
    );
    folder
}

#[test]
fn lsp_reports_and_fixes_a_mistake_in_utf16_columns() {
    let requests = [
        ("codeAction", json!({ "range": range(4, 0, 0) })),
        ("codeAction", json!({ "range": range(3, 0, 0) })),
    ];
    let (diagnostics, results) = session(&folder_with_base(), EDITED, &requests);
    assert_eq!((diagnostics.len(), &diagnostics[0]["code"]), (1, &json!("unknown-name")));
    assert_eq!(diagnostics[0]["range"], range(4, 31, 34));
    assert_eq!(diagnostics[0]["relatedInformation"][0]["location"]["range"], range(2, 5, 9));
    let edits = results[0][0]["edit"]["changes"].as_object().unwrap().values().next().unwrap();
    assert_eq!(*edits, json!([{ "range": range(4, 31, 34), "newText": "wall" }]));
    assert_eq!(results[1], json!([]));
}

#[test]
fn lsp_finds_locals_fields_and_imported_names() {
    let requests = [at(3, 22), at(6, 13), at(6, 24), at(3, 3)].map(|place| ("definition", place));
    let (_, results) = session(&folder_with_base(), EDITED, &requests);
    assert_eq!([&results[0]["range"], &results[1]["range"]], [&range(2, 8, 10), &range(1, 15, 17)]);
    assert!(results[2]["uri"].as_str().unwrap().ends_with("/base.carom"));
    assert_eq!([&results[2]["range"], &results[3]], [&range(2, 5, 9), &Value::Null]);
}

#[test]
fn lsp_describes_names_keywords_and_functions() {
    let requests = [at(3, 22), at(6, 24), at(3, 3), at(6, 18)].map(|place| ("hover", place));
    let (_, results) = session(&folder_with_base(), EDITED, &requests);
    let expected =
        ["`방향` is a direction.", "tile wall '#'\n```\n\nIt blocks.", "Moves by one step", "`count(set)`"];
    for (result, expected) in results.iter().zip(expected) {
        assert!(result["contents"]["value"].as_str().unwrap().contains(expected), "{result}");
    }
}

#[test]
fn lsp_completes_what_fits_the_place() {
    let text = EDITED.replace("toward 방향", "toward ");
    let requests = [at(3, 21), at(3, 2), at(6, 0), at(6, 12)].map(|place| ("completion", place));
    let (_, results) = session(&folder_with_base(), &text, &requests);
    let expected = [("방향", "slide"), ("slide", "tile"), ("tile", "방향"), ("깊이", "wall")];
    for (result, (offered, withheld)) in results.iter().zip(expected) {
        let has = |label| result.as_array().unwrap().iter().any(|item| item["label"] == label);
        assert!(has(offered) && !has(withheld), "{result}");
    }
}

#[test]
fn lsp_formats_and_reads_the_levels() {
    let text = "import \"sokoban\"\nlevel  \"a\" \"\"\"\n######\n#@$.@#\n######\n\"\"\"\n";
    let (diagnostics, results) = session(&Folder::new(), text, &[("formatting", json!({}))]);
    assert_eq!((&diagnostics[0]["code"], &diagnostics[0]["range"]), (&json!("piece-count"), &range(3, 1, 2)));
    assert_eq!(results[0][0]["newText"], text.replace("  ", " "));
}

#[test]
fn lsp_answers_at_every_position() {
    let places = (0..9).flat_map(|line| (0..38).map(move |character| at(line, character)));
    let requests: Vec<_> =
        places.flat_map(|place| ["hover", "definition"].map(|method| (method, place.clone()))).collect();
    let (_, results) = session(&folder_with_base(), &format!("{EDITED}say \"{{물"), &requests);
    assert!(results.iter().filter(|result| !result.is_null()).count() > 100);
}

#[test]
fn lsp_refuses_bad_messages_and_goes_on() {
    let bodies = [
        r#"{"id":0,"method":"initialize"}"#,
        r#"{"method":"#,
        "[]",
        r#"{"id":7,"method":5}"#,
        r#"{"id":8,"method":"shutdown"}"#,
    ];
    let said = bodies.map(|body| format!("junk\r\nContent-Length: {}\r\n\r\n{body}", body.len())).concat();
    let run = Folder::new().carom_with_input(&["lsp"], &said);
    let replies = run.exits(0).split("Content-Length").skip(2).map(|framed| {
        let reply: Value = serde_json::from_str(framed.split_once("\r\n\r\n").unwrap().1).unwrap();
        json!([reply["id"], reply["error"]["code"]])
    });
    assert_eq!(replies.collect::<Value>(), json!([[null, -32700], [null, -32600], [7, -32600], [8, null]]));
    Folder::new().carom_with_input(&["lsp"], "Content-Length: 99999999999999\r\n\r\n{}").exits(2);
}

#[test]
fn lsp_shows_only_the_first_mistakes() {
    let levels: String = (0..300).map(|number| format!("level \"{number}\" \"#@@#\"\n")).collect();
    let (diagnostics, _) = session(&Folder::new(), &format!("import \"sokoban\"\n{levels}"), &[]);
    // Reading levels has a time limit, so there may be fewer.
    assert!((1..=201).contains(&diagnostics.len()));
}

#[test]
fn the_textmate_grammar_knows_every_keyword() {
    let colours = fs::read_to_string(root().join("grammar/carom.tmLanguage.json")).unwrap();
    assert_eq!(serde_json::from_str::<Value>(&colours).unwrap()["scopeName"], "source.carom");
    let words: Vec<_> = colours.split(|letter: char| !letter.is_ascii_lowercase()).collect();
    let grammar = fs::read_to_string(root().join("grammar/carom.pest")).unwrap();
    let keywords =
        grammar.lines().filter(|line| line.starts_with(char::is_uppercase) && line.contains("!letter"));
    let quoted = keywords.flat_map(|line| line.split('"').skip(1).step_by(2));
    let missing: Vec<_> =
        quoted.filter(|word| word.starts_with(char::is_lowercase) && !words.contains(word)).collect();
    assert_eq!(missing, [""; 0]);
}
