//! The ways in which people build. Each test combines several, since each builds the engine anew.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::user::{User, all_of, checkout, succeeds};

const MAIN: &str = r#"
fn main() {
    let (mut game, mut console) = (rules::Game::default(), sideline::console!(rules::Game));
    console.allow_attaching().unwrap();
    std::io::Write::write_all(&mut std::io::stdout(), b"Running\n").unwrap();
    loop {
        console.update(&mut game, 0.01);
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
}"#;

const RULES: &str = r#"
#[derive(Default, sideline::Expose)]
pub struct Game {
    #[cfg(feature = "wide")]
    pub extra: [u64; 5],
    pub old: old_dice::Die,
}
pub fn never_called(n: u32) -> String { format!("{:?}", vec![n; 2]) }"#;

const DICE: &str = r#"
use std::sync::atomic::{AtomicU32, Ordering};
#[derive(Debug, Default)]
pub struct Die(pub u8);
pub fn roll() -> u32 {
    static ROLLS: AtomicU32 = AtomicU32::new(VERSION);
    ROLLS.fetch_add(1, Ordering::Relaxed)
}"#;

/// A workspace whose binary, example and test are the same game.
fn workspace(edition: &str, more: &str) -> User {
    let user = User::new();
    let (engine, build) = (checkout().join("console/engine"), checkout().join("console/build"));
    let package = |name: &str, version: u32| {
        format!(
            "package = {{ name = {name:?}, version = \"{version}.0.0\", edition = {edition:?} }}\n"
        )
    };
    let uses = format!(
        "dependencies.sideline.path = {engine:?}
        dependencies.old_dice = {{ package = \"dice\", path = \"../dice 1\" }}\n"
    );
    user.write("Cargo.toml", &format!(
        "workspace = {{ members = [\"app\"], exclude = [\"dice 1\", \"dice 2\"], resolver = \"2\" }}\n{more}"
    ));
    user.write("rules/Cargo.toml", &format!("{}{uses}features.wide = []", package("rules", 1)));
    user.write("rules/src/lib.rs", RULES);
    user.write(
        "app/Cargo.toml",
        &format!(
            "{}{uses}dependencies.rules.path = \"../rules\"
        dependencies.dice.path = \"../dice 2\"
        build-dependencies.sideline-build.path = {build:?}
        features.wide = [\"rules/wide\"]",
            package("app", 1)
        ),
    );
    user.write("app/build.rs", "fn main() { sideline_build::export_symbols(); }");
    user.write("app/src/main.rs", MAIN);
    user.write("app/examples/tour.rs", MAIN);
    user.write("app/tests/play.rs", &format!("#[test]{}", MAIN.replace("main", "play")));
    for version in [1, 2] {
        user.write(&format!("dice {version}/Cargo.toml"), &package("dice", version));
        user.write(
            &format!("dice {version}/src/lib.rs"),
            &DICE.replace("VERSION", &format!("{version}00")),
        );
    }
    user.lock_as_here();
    user
}

/// `setting` is an expression that is true only if lines are built as the game was.
#[track_caller]
fn assert_lines_run(user: &User, game: &mut Command, setting: &str) {
    let _game = user.start(game);
    assert_eq!(user.eval(setting), "true");
    assert_eq!(user.eval("old = old_dice::Die(4); (&old, dice::Die(5))"), "(Die(4), Die(5))");
    assert_eq!(user.eval("(old_dice::roll(), dice::roll())"), "(100, 200)");
    assert_eq!(user.eval("(dice::roll(), rules::never_called(7))"), r#"(201, "[7, 7]")"#);
    assert_eq!(user.eval("std::panic::catch_unwind(|| panic!()).is_err()"), "true");
}

/// Builds, and gives the command that starts the result from another folder.
fn built(user: &User, cargo: &mut Command) -> Command {
    let messages = succeeds(cargo.args(["--offline", "--message-format=json-render-diagnostics"]));
    let mut messages = messages.lines().rev().map(|row| row.parse::<serde_json::Value>().unwrap());
    let program = messages.find_map(|message| Some(message["executable"].as_str()?.to_owned()));
    let mut game = user.command(program.unwrap(), &[]);
    game.current_dir("/");
    game
}

#[test]
fn a_workspace_with_an_example_a_test_and_a_feature() {
    let user = workspace("2021", "");
    let in_2021 = "let gen = 1; gen == 1";
    assert_lines_run(
        &user,
        &mut built(&user, &mut user.cargo(&["build", "--example=tour"])),
        in_2021,
    );
    let wide = r#"cfg!(feature = "wide") && extra.len() == 5"#;
    assert_lines_run(
        &user,
        &mut built(&user, &mut user.cargo(&["build", "--features=wide"])),
        wide,
    );
    let mut test = built(&user, &mut user.cargo(&["test", "--test=play", "--no-run"]));
    assert_lines_run(&user, &mut test, "cfg!(debug_assertions)");
}

#[test]
#[ignore = "it builds the engine once more"]
fn release_with_gnu_ld_rustflags_and_a_wrapper() {
    let user = workspace("2024", "profile.release.strip = true");
    let wrapper = user.home().join("wrapper");
    fs::write(&wrapper, "#!/bin/sh\nexec \"$@\"\n").unwrap();
    fs::set_permissions(&wrapper, fs::Permissions::from_mode(0o755)).unwrap();
    let mut cargo = user.cargo(&["build", "--release"]);
    cargo
        .env("RUSTC_WRAPPER", wrapper)
        .env("RUSTFLAGS", "--cfg tuned -Ctarget-cpu=native -Clink-arg=-fuse-ld=bfd");
    assert_lines_run(
        &user,
        &mut built(&user, &mut cargo),
        "cfg!(tuned) && !cfg!(debug_assertions)",
    );
}

#[test]
#[ignore = "it builds the engine once more, and needs mold"]
fn optimised_dependencies_with_mold_a_target_and_a_build_folder() {
    let user = workspace("2024", "profile.dev = { opt-level = 1, package.\"*\".opt-level = 3 }");
    let host = succeeds(&mut user.command("rustc", &["--print", "host-tuple"]));
    user.write(
        ".cargo/config.toml",
        &format!(
            "build = {{ target = {host:?}, build-dir = {:?} }}
        target.{host}.rustflags = [\"-Clink-arg=-fuse-ld=mold\"]",
            user.target.with_file_name("üser build"),
            host = host.trim(),
        ),
    );
    assert_lines_run(
        &user,
        &mut built(&user, &mut user.cargo(&["build"])),
        "cfg!(debug_assertions)",
    );
}

/// Edition 2021 takes the newest version of each crate, whatever Rust that needs.
#[test]
#[ignore = "it builds the engine once more, and asks the registry"]
fn a_game_that_resolves_its_own_versions_builds() {
    let user = workspace("2021", "");
    fs::remove_file(user.project.join("Cargo.lock")).unwrap();
    succeeds(&mut user.cargo(&["fetch"]));
    assert_lines_run(&user, &mut built(&user, &mut user.cargo(&["build"])), "true");

    // The other crates that a game may add are only resolved. cargo names those that need more.
    let mut manifest =
        String::from("package = { name = 'all', edition = '2021' }\n[dependencies]\n");
    for (name, folder, features) in [
        ("sideline-bevy", "console/bevy", "[]"),
        ("sideline-egui", "console/egui", "['egui-0-36']"),
        ("sideline-story", "story", "[]"),
        ("sideline-terminal", "console/terminal", "[]"),
    ] {
        let path = checkout().join(folder);
        manifest += &format!("{name} = {{ path = {path:?}, features = {features} }}\n");
    }
    user.write("Cargo.toml", &manifest);
    user.write("src/lib.rs", "");
    let ended = user.cargo(&["generate-lockfile"]).output().unwrap();
    let said = all_of(&ended);
    assert!(ended.status.success() && !said.contains("requires Rust"), "{said}");
}
