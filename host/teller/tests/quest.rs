//! The quest, played in the terminal.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use expect_test::expect_file;

fn play(folder: &Path, input: &str) -> String {
    let mut teller = Command::new(env!("CARGO_BIN_EXE_sideline-demo-teller"));
    teller.arg("--data-dir").arg(folder).env("XDG_CACHE_HOME", folder);
    let mut teller = teller.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    teller.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let ended = teller.wait_with_output().unwrap();
    assert!(ended.status.success());
    let (output, mut lines) = (String::from_utf8(ended.stdout).unwrap(), input.lines());
    let mut answers = output.split("» ");
    let first = answers.next().unwrap().to_owned();
    answers
        .fold(first, |all, answer| format!("{all}> {}\n{answer}", lines.next().unwrap_or_default()))
}

#[test]
fn talk_buy_fight_save_and_load() {
    let folder = tempfile::tempdir().unwrap();
    let first = "lair\n1\r\naccept\n\nforge\nbuy item=sword count=2\nb item=sword\n0\nlair\n1\n:save mid fight\n";
    let second = "load ../x\nload mid fight\nattack\nattack\nsearch\ninn\nsleep\nvisitor\nbuy count=9\nmap\nquit\n";
    let transcript = play(folder.path(), first) + &play(folder.path(), second);
    expect_file!["quest.txt"].assert_eq(&transcript.replace("> \n", ">\n"));
}
