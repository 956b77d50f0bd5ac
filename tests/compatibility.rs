//! Each release keeps its shipped rule files and what it answered, which every later one must still answer.
//!
//! A release adds a folder to `tests/compatibility`. Nothing in an earlier one is ever changed.

use std::fs;

use crate::run::{carom_in, root};

#[test]
fn the_rule_files_of_every_release_give_the_same_answers() {
    for release in
        fs::read_dir(root().join("tests/compatibility")).unwrap().map(|entry| entry.unwrap().path())
    {
        let transcript = fs::read_to_string(release.join("answers.txt")).unwrap();
        let calls: Vec<_> = transcript.split("$ carom ").skip(1).collect();
        assert!(calls.len() > 50);
        for call in calls {
            let (arguments, expected) = call.split_once('\n').unwrap();
            let ran = carom_in(&release, arguments, "");
            ran.exits(0);
            if arguments.contains("--format json") {
                // A later release may add fields.
                let expected: serde_json::Value = serde_json::from_str(expected).unwrap();
                for (field, value) in expected.as_object().unwrap() {
                    assert_eq!(ran.json()[0].get(field), Some(value), "{field} of {arguments}");
                }
            } else if !arguments.starts_with("test ") {
                assert_eq!(ran.out, expected, "{arguments}");
            }
        }
    }
}
