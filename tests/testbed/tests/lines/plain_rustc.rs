//! What lines mean to rustc when nothing has rewritten them.

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::Value;

use crate::new_folder;

#[derive(Clone, Debug, PartialEq)]
pub enum Meaning {
    CompileError,
    Panic,
    /// The value, and the lints that warned.
    Value(String, BTreeSet<String>),
}

/// Each line is one row and ends in a value. `score` is a field that holds 7.
pub fn meanings(lines: &[String]) -> Vec<Meaning> {
    let folder = new_folder();
    let mut is_rejected = vec![false; lines.len()];
    let mut warnings = vec![BTreeSet::new(); lines.len()];
    // An error hides those of later passes, so rejected lines are taken out until none is left.
    loop {
        std::fs::write(folder.path().join("plain.rs"), program(lines, &is_rejected)).unwrap();
        let mut rustc = Command::new("rustc");
        rustc.args(["plain.rs", "--edition=2024", "--error-format=json"]);
        let compiled = rustc.current_dir(&folder).output().unwrap();
        let before = is_rejected.clone();
        for row in String::from_utf8(compiled.stderr).unwrap().lines() {
            let diagnostic: Value = serde_json::from_str(row).unwrap();
            let Some(at) = row_of(&diagnostic).map(|row| row - 2) else { continue };
            match diagnostic["code"]["code"].as_str() {
                _ if diagnostic["level"] == "error" => is_rejected[at] = true,
                code => warnings[at].extend(code.map(str::to_owned)),
            }
        }
        if compiled.status.success() {
            break;
        }
        assert_ne!(before, is_rejected, "rustc failed on none of the lines");
    }
    let printed = Command::new(folder.path().join("plain")).output().unwrap().stdout;
    let printed = String::from_utf8(printed).unwrap();
    let meanings = printed.lines().zip(warnings).map(|(row, warnings)| match row {
        "rejected" => Meaning::CompileError,
        "panicked" => Meaning::Panic,
        value => Meaning::Value(value.to_owned(), warnings),
    });
    meanings.collect()
}

fn row_of(diagnostic: &Value) -> Option<usize> {
    let mut span =
        diagnostic["spans"].as_array()?.iter().find(|span| span["is_primary"] == true)?;
    while span["file_name"] != "plain.rs" {
        span = span["expansion"].get("span")?;
    }
    Some(span["line_start"].as_u64()? as usize)
}

fn program(lines: &[String], is_rejected: &[bool]) -> String {
    let mut program =
        "#![allow(dead_code, unused_assignments, unused_mut, unused_variables)]\n".to_owned();
    for (at, line) in lines.iter().enumerate() {
        let body = match is_rejected[at] {
            true => r#""rejected".into()"#.to_owned(),
            false => format!(r#"format!("{{:?}}", {{ (); {} }})"#, line.replace("score", "game.0")),
        };
        program += &format!("fn line_{at}(game: &mut (u32,)) -> String {{ {body} }}\n");
    }
    let calls: String = (0..lines.len()).map(|at| format!("run(line_{at});")).collect();
    program
        + r#"fn run(line: fn(&mut (u32,)) -> String) {
            println!("{}", std::panic::catch_unwind(|| line(&mut (7,))).unwrap_or("panicked".into()));
        }"#
        + &format!("fn main() {{ {calls} }}")
}
