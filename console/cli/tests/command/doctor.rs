//! `sideline doctor`.

use crate::user::{User, all_of};

#[track_caller]
fn assert_advice(user: &User, flags: &[&str], parts: &[&str]) {
    let ended = user.sideline(&["doctor"]).args(flags).output().unwrap();
    let said = all_of(&ended);
    assert!(!ended.status.success() && parts.iter().all(|part| said.contains(part)), "{said}");
}

#[test]
fn a_game_that_has_only_a_binary_is_told_each_step() {
    let user = User::new();
    assert_advice(&user, &[], &["no Cargo.toml"]);
    user.write("Cargo.toml", "\u{feff}[package]\r\nname = \"old-game\"\r\nedition = \"2021\"\r\n");
    user.write("src/main.rs", "// sideline::console!\nfn main() { \"console!\"; }");
    assert_advice(
        &user,
        &[],
        &["[dependencies]", "use old_game::*;", "makes no console", "4 to fix"],
    );
    user.edit("src/main.rs", "fn main", "#[global_allocator] static A: B = B;\nfn main");
    let parts = [r#"crate-type = ["dylib"]"#, "opt-level = 2", "global_allocator"];
    assert_advice(&user, &["--portable"], &parts);
}

#[test]
fn a_harmful_setting_is_found_where_it_is_made() {
    let user = User::with_starter(&[]);
    let profiles =
        "[profile.release]\nlto = true\n[profile.play]\ninherits = \"release\"\n[workspace]";
    user.edit("Cargo.toml", "[workspace]", profiles);
    assert_advice(
        &user,
        &["--profile", "play"],
        &["`[profile.release]`", "lto = false", "1 to fix"],
    );
    assert_advice(&user, &["--profile", "nope"], &["no profile `nope`"]);
    user.write(".cargo/config.toml", "profile.dev.panic = \"abort\"");
    assert_advice(&user, &[], &["config.toml", "unwind", "1 to fix"]);
}

#[test]
fn a_wrapper_must_not_be_a_member() {
    let user = User::with_starter(&["--portable"]);
    user.edit("Cargo.toml", "exclude = [\"shared\"]", "");
    assert_advice(&user, &[], &["my-game-shared is a member", "`exclude`", "1 to fix"]);
}

#[test]
fn a_module_counts_for_the_crate_that_declares_it() {
    let user = User::with_starter(&[]);
    user.write("src/state.rs", "#[derive(sideline::Expose)] pub struct Game;");
    user.write("src/app/mod.rs", "pub fn run() { sideline::console!(Game); }");
    user.write("src/lib.rs", "pub mod app;");
    user.write("src/main.rs", "mod state;");
    assert_advice(&user, &[], &["state in the binary crate", "makes no console", "2 to fix"]);
}

#[test]
fn a_missing_feature_or_crate_type_is_named() {
    let user = User::with_starter(&[]);
    user.edit("Cargo.toml", "\"sideline/console\"", "");
    user.edit("Cargo.toml", "[workspace]", "[lib]\ncrate-type = [\"cdylib\"]\n[workspace]");
    assert_advice(&user, &["--release"], &["sideline/console", "rlib", "`release`", "2 to fix"]);
}
