//! A game's first build: its manifest, its build script and the libraries that it links.

use std::fs;

use crate::project::{LIBRARY, MAIN, Project};

#[test]
fn a_game_for_an_old_rust_keeps_its_own_build_script_running() {
    let project = Project::new();
    project.edit("Cargo.toml", "edition", "rust-version = \"1.73\", edition");
    let script = r#"fn main() {
        sideline_build::export_symbols();
        println!("cargo:rustc-env=LEVEL={}", std::fs::read_to_string("level.txt").unwrap());
    }"#;
    project.write("build.rs", script);
    project.write("src/lib.rs", &format!("{LIBRARY}pub const LEVEL: &str = env!(\"LEVEL\");"));
    for level in ["cave", "tower"] {
        project.write("level.txt", level);
        assert_eq!(project.start(&project.build("dev")).value("LEVEL"), format!("{level:?}"));
    }
}

#[test]
fn the_list_of_scripts_is_written_for_an_old_rust_too() {
    let project = Project::new();
    project.edit("Cargo.toml", "edition", "rust-version = \"1.73\", edition");
    project.write("build.rs", "fn main() { sideline_build::list_scripts(); }");
    project.write(
        "src/lib.rs",
        &format!(
            "{LIBRARY}const _: &str = include_str!(concat!(env!(\"OUT_DIR\"), \"/scripts.rs\"));"
        ),
    );
    assert!(project.build("dev").exists());
}

#[test]
fn a_state_with_a_lifetime_is_one_error() {
    let project = Project::new();
    let library = LIBRARY.replace("Game {", "Game<'a> { pub name: &'a str,");
    project.write("src/lib.rs", &library);
    let said = project.errors();
    assert!(said.contains("cannot have a lifetime") && said.contains("1 previous error"), "{said}");
}

#[test]
fn a_missing_c_function_is_a_link_error_only_if_the_game_calls_it() {
    let project = Project::new();
    let wrapper = r#"extern "C" { fn absent_from_c() -> u32; }
        pub fn wrapper() -> u32 { unsafe { absent_from_c() } }
        pub fn never_called() -> u32 { 7 }"#;
    project.write("src/lib.rs", &format!("{LIBRARY}{wrapper}"));
    // This binary does not link the engine.
    project.write("src/bin/tool.rs", "fn main() { my_game::never_called(); }");
    let mut game = project.start(&project.build("dev"));
    fs::remove_dir_all(project.folder.join("src/bin")).unwrap();
    game.eval("wrapper()").assert_fails("panic", &["C function"]);
    assert_eq!(game.value("never_called()"), "7");

    project.write("src/main.rs", &MAIN.replace("let options", "my_game::wrapper(); let options"));
    let said = project.errors();
    assert!(said.contains("undefined symbol: absent_from_c"), "{said}");
}
