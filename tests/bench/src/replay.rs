//! Applies the changes between two versions of a game to the older one, function by function.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::ensure;
use sideline_harness::Game;
use sideline_harness::command::build_command;
use syn::spanned::Spanned;
use syn::{ImplItem, Item};

use crate::run::copy_game;

/// Returns the range of each function and method of a file, by its name and that of its impl.
fn functions_in(text: &str) -> BTreeMap<String, Range<usize>> {
    let mut found = BTreeMap::new();
    for item in syn::parse_str::<syn::File>(text).map(|file| file.items).unwrap_or_default() {
        match item {
            Item::Fn(it) => _ = found.insert(it.sig.ident.to_string(), it.span().byte_range()),
            Item::Impl(block) => {
                let header =
                    block.impl_token.span.byte_range().end..block.self_ty.span().byte_range().end;
                for member in &block.items {
                    if let ImplItem::Fn(it) = member {
                        found.insert(
                            format!("{} {}", &text[header.clone()], it.sig.ident),
                            it.span().byte_range(),
                        );
                    }
                }
            }
            _ => {}
        }
    }
    found
}

pub fn report([old, new]: &[PathBuf; 2]) -> anyhow::Result<()> {
    let (sideline, folder) = (build_command(), tempfile::tempdir()?);
    let copy = folder.path().join("game");
    copy_game(old, &copy)?;
    // Each change is a file, a function there, and its new text.
    let mut changes: Vec<(PathBuf, String, String)> = Vec::new();
    for entry in walkdir::WalkDir::new(old.join("src")).sort_by_file_name() {
        let file = entry?.path().strip_prefix(old)?.to_owned();
        let [before, after] =
            [old, new].map(|it| fs::read_to_string(it.join(&file)).unwrap_or_default());
        let earlier = functions_in(&before);
        for (name, range) in functions_in(&after) {
            if earlier.get(&name).is_some_and(|it| before[it.clone()] != after[range.clone()]) {
                changes.push((copy.join(&file), name, after[range].into()));
            }
        }
    }

    let mut command = Command::new(sideline);
    command.args(["run", "--json"]).current_dir(&copy).stderr(Stdio::null());
    command.env("CARGO_TARGET_DIR", fs::canonicalize(old)?.join("target"));
    ensure!(command.stdin(Stdio::null()).status()?.success(), "the game does not start");
    let (mut game, mut counts) = (Game::start(&mut command), BTreeMap::<&str, usize>::new());
    ensure!(game.step(3).status == "ok");
    for (file, name, text) in &changes {
        *counts.entry(apply(&mut game, file, name, text)?).or_default() += 1;
    }
    println!(
        "\nOf {} changed functions, from {} to {}:",
        changes.len(),
        old.display(),
        new.display()
    );
    counts.iter().for_each(|(outcome, count)| println!("- {count} {outcome}"));
    Ok(())
}

/// A change that is not applied is taken back.
fn apply(game: &mut Game, file: &Path, name: &str, text: &str) -> anyhow::Result<&'static str> {
    let before = fs::read_to_string(file)?;
    let mut after = before.clone();
    after.replace_range(functions_in(&before)[name].clone(), text);
    fs::write(file, after)?;
    let answer = game.reload();
    if answer.status == "refused" {
        eprintln!("{}", answer.message.as_deref().unwrap_or_default());
    }
    if answer.status != "ok" {
        fs::write(file, before)?;
    }
    ensure!(game.step(1).status == "ok", "the game has ended after `{name}`");
    Ok(match &*answer.status {
        "ok" if answer.output.contains("`:relaunch`") => {
            "are accepted, with a part that needs a relaunch"
        }
        "ok" => "apply at once",
        "compile_error" => "do not compile without the other changes",
        _ => "are refused",
    })
}
