//! What happens around a game: rebuilds, profiles, toolchains and target folders.

#![cfg(target_os = "linux")]

mod building;
mod optimised;
mod project;
mod target_folders;

use std::fs;
use std::os::unix::fs::symlink;

use project::{LIBRARY, MAIN, Project};
use serde_json::json;
use sideline_harness::Game;

/// A line gets one message with these words, and the game plays on.
#[track_caller]
fn assert_refused(mut game: Game, parts: &[&str]) {
    let answer = game.eval("score + 20");
    answer.assert_fails("refused", parts);
    assert_eq!(answer.diagnostics, []);
    assert_eq!(game.step(1).status, "ok");
    assert!(game.close().success());
}

#[test]
fn a_rebuild_harms_no_running_game_and_leaves_no_stale_build() {
    let project = Project::new();
    let old_binary = project.build("dev");
    let mut old = project.start(&old_binary);
    let line = "score += 41; size_of_val(self)";
    assert_eq!(old.value(line), "4");

    project.write("src/lib.rs", &LIBRARY.replace("pub score", "pub first: [u64; 9], pub score"));
    let mut new = project.start(&project.build("dev"));
    // More lines than there are compilers that were started before the rebuild.
    for (line, value) in
        [("score", "41"), ("(score,)", "(41,)"), ("[score]", "[41]"), ("&score", "41")]
    {
        assert_eq!(old.value(line), value);
    }
    assert_eq!(new.value(line), "80");
    assert_refused(
        project.start(&old_binary),
        &["not the ones that this game was built from", "cargo build"],
    );
}

#[test]
fn a_deleted_target_folder_is_named() {
    let project = Project::new();
    let binary = project.build("dev");
    let mut running = project.start(&binary);
    running.value("score");
    let (target, away) = (project.folder.join("target"), project.folder.join("away"));
    let _ = fs::remove_dir_all(&away);
    fs::rename(&target, &away).unwrap();
    for game in [running, project.start(&binary)] {
        assert_refused(game, &["target folder", "cargo build"]);
    }
    fs::rename(away, target).unwrap();
}

#[test]
fn a_missing_or_changed_toolchain_is_named_until_it_is_back() {
    let project = Project::new();
    let binary = project.build("dev");
    fs::remove_file(project.rustc()).unwrap();
    assert_refused(project.start(&binary), &["toolchain", "is missing", "rustup"]);

    // Answers `-vV` with something else than the game's compiler did.
    symlink("/bin/echo", project.rustc()).unwrap();
    assert_refused(project.start(&binary), &["toolchain has changed", "cargo build"]);

    let mut game = project.start(&binary);
    game.eval("score").assert_fails("refused", &["toolchain"]);
    project.install_toolchain();
    assert_eq!(game.value("score"), "0");
}

#[test]
fn lto_is_named() {
    let project = Project::new();
    assert_refused(project.start(&project.build("lto")), &["LTO", "lto = false"]);
}

#[test]
fn aborting_panics_are_named() {
    let project = Project::new();
    assert_refused(
        project.start(&project.build("abort")),
        &["panic = \"abort\"", "panic = \"unwind\""],
    );
}

#[test]
fn state_in_the_binary_is_named() {
    let project = Project::new();
    // With a library of the same name beside it, and without.
    project.write("src/main.rs", &format!("{LIBRARY}{}", MAIN.replace("my_game::Game", "Game")));
    project.write("src/lib.rs", "");
    assert_refused(project.start(&project.build("dev")), &["binary crate", "src/lib.rs"]);
    fs::remove_file(project.folder.join("src/lib.rs")).unwrap();
    assert_refused(project.start(&project.build("dev")), &["binary crate", "src/lib.rs"]);
}

#[test]
fn a_missing_build_script_is_named() {
    let project = Project::new();
    project.write("build.rs", "fn main() {}");
    assert_refused(project.start(&project.build("dev")), &["export_symbols", "build.rs"]);
}

#[test]
fn rustdoc_is_needed_only_for_what_a_macro_declares_and_is_named_until_it_works() {
    let project = Project::new();
    let made = "macro_rules! made { ($($name:ident)*) => { impl Game { $(pub fn $name() {})* } } }";
    project.write(
        "src/lib.rs",
        &format!("{} {made} made!(Game reset); impl Game {{ pub fn define() {{}} }}", LIBRARY),
    );
    let mut game = project.start(&project.build("dev"));
    let of_source = game.call("complete", json!({ "source": "Game::def", "cursor": 9 }));
    assert_eq!((&*of_source.status, &*of_source.items[0].label), ("ok", "define"));
    let mut complete = || game.call("complete", json!({ "source": "Game::rese", "cursor": 10 }));
    complete().assert_fails("error", &["is missing", "rustdoc"]);

    let rustdoc = project.rustc().with_file_name("rustdoc");
    symlink("/bin/false", &rustdoc).unwrap();
    complete().assert_fails("error", &["rustdoc failed", "cargo doc"]);

    fs::remove_file(&rustdoc).unwrap();
    symlink(project::sysroot().join("bin/rustdoc"), &rustdoc).unwrap();
    assert_eq!(complete().items[0].label, "reset");
    let unknown = game.call("complete", json!({ "source": "nothing::", "cursor": 9 }));
    assert_eq!((&*unknown.status, unknown.items.len()), ("ok", 0));
}
