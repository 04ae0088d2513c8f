//! `sideline doctor`.

use crate::user::{User, all_of, succeeds};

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

#[track_caller]
fn assert_fine(user: &User, flags: &[&str]) {
    assert!(succeeds(user.sideline(&["doctor"]).args(flags)).contains("Nothing to fix"));
}

#[test]
fn included_files_count_in_cargos_order() {
    let user = User::with_starter(&[]);
    let include = "include = ['first.toml', { path = 'more/second.toml' }, { path = 'none.toml', optional = true }]\n";
    user.write(".cargo/config.toml", include);
    user.write(".cargo/first.toml", "profile.dev.panic = 'unwind'");
    user.write(".cargo/more/second.toml", "include = ['third.toml']");
    user.write(".cargo/more/third.toml", "profile.dev.panic = 'abort'");
    assert_advice(&user, &[], &["third.toml", "1 to fix"]);
    assert_advice(&user, &["--profile", "debug"], &["third.toml", "1 to fix"]);
    user.write(".cargo/config.toml", &format!("{include}profile.dev.panic = 'unwind'"));
    assert_fine(&user, &[]);
}

#[test]
fn only_the_flags_that_reach_rustc_are_blamed() {
    let user = User::with_starter(&[]);
    let configure = |more: &str| {
        user.write(
            ".cargo/config.toml",
            &format!("build.rustflags = ['-C', 'panic=abort']\n{more}"),
        )
    };
    configure("target.'cfg(target_os = \"none\")'.rustflags = ['-Cpanic=unwind']");
    assert_advice(&user, &[], &["`abort` in", "config.toml", "1 to fix"]);
    succeeds(user.sideline(&["doctor"]).env("RUSTFLAGS", ""));
    configure("target.'cfg(any(unix, windows))'.rustflags = ['--cfg', 'tuned']");
    assert_fine(&user, &[]);
    configure("target.'cfg(any(unix, windows))'.rustflags = '-Cpanic=abort -Cpanic=unwind'");
    assert_fine(&user, &[]);
    let host = succeeds(&mut user.command("rustc", &["--print", "host-tuple"]));
    configure(&format!("target.{}.rustflags = ['-Clinker-plugin-lto']", host.trim()));
    assert_advice(&user, &[], &["`linker-plugin-lto` is `on`", "1 to fix"]);
}

#[test]
fn cranelift_is_named() {
    let user = User::with_starter(&[]);
    let config = "unstable.codegen-backend = true\nprofile.dev.codegen-backend = 'cranelift'";
    user.write(".cargo/config.toml", config);
    assert_advice(&user, &[], &["Cranelift", "codegen-backend = \"llvm\"", "1 to fix"]);
}

#[test]
fn a_state_with_a_lifetime_is_named() {
    let user = User::with_starter(&[]);
    user.edit(
        "src/lib.rs",
        "impl Game",
        "use sideline::Expose;\npub struct View<'a>(&'a u8);\nimpl Game",
    );
    assert_fine(&user, &[]);
    user.edit("src/lib.rs", "struct Game", "struct Game<'a>");
    assert_advice(&user, &[], &["`Game` has a lifetime", "1 to fix"]);
}

#[test]
fn a_locked_crate_that_needs_a_newer_rust_is_named() {
    let user = User::new();
    user.write("Cargo.toml", "package.name = 'game'\ndependencies.late.path = 'late'");
    user.write("src/main.rs", "fn main() {}");
    user.write("late/Cargo.toml", "package = { name = 'late', rust-version = '1.999' }");
    user.write("late/src/lib.rs", "");
    succeeds(&mut user.cargo(&["generate-lockfile", "--offline"]));
    assert_advice(&user, &[], &["late 0.0.0 needs Rust 1.999", "rustup update"]);
}
