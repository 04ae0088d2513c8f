//! Measures lines and completions in a game that links the whole example but opens no window.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use cargo_metadata::Message;
use sideline_harness::Game;
use sideline_harness::command::build_command;
use sideline_harness::responsiveness::{PARTS, Subject, among};

const LINES: [&str; 9] = [
    r#"world.component::<Transform>("Ship").translation.x += 5.0;"#,
    r#"world.component::<Transform>("Planet").rotate_z(0.5);"#,
    r#"println!("{}", world.names().len() + 5);"#,
    "world.resource_mut::<Rules>().ship_speed = 5.0;",
    "world.resource_mut::<Time<Virtual>>().set_relative_speed(0.5);",
    r#"world.spawn((Name::new("Rock"), Transform::default(), Orbit { speed: 5.0 }));"#,
    "for mut orbit in world.query::<&mut Orbit>().iter_mut(world) { orbit.speed = 5.0; }",
    r#"let ship = world.named("Ship"); world.entity_mut(ship).insert(Orbit { speed: 5.0 });"#,
    r#"println!("{}", world.query::<&Transform>().iter(world).filter(|it| it.scale.x < 5.0).count());"#,
];

/// `wanted` has the names of profiles, of ways to run and of parts. Where it has none, all are measured.
pub fn report(wanted: &[String]) {
    const PROFILES: [&str; 2] = ["dev", "recommended"];
    let parts = [&PARTS[..], &["window"]].concat();
    let (is_way, is_part) = (among(&["embedded", "run"], wanted), among(&parts, wanted));
    let (folder, sideline) =
        (tempfile::tempdir().expect("there is a temporary folder"), build_command());
    for profile in PROFILES.into_iter().filter(|it| among(&PROFILES, wanted)(it)) {
        let (externs, embedded) = build(profile);
        let subject = Subject {
            name: &format!("Bevy in the profile `{profile}`, embedded"),
            start: &|cache| Game::start(Command::new(&embedded).arg(cache)),
            lines: &LINES,
            checked: &LINES,
            check: &|line| check(line, &externs, folder.path()),
            completions: [
                ("world.resource::<Rules>().", "ship_speed"),
                (r#"world.component::<Transform>("Ship")."#, "rotate_z"),
            ],
        };
        if is_way("embedded") {
            subject.report(is_part);
            if is_part("window") {
                crate::window::report(LINES[0], |cache| {
                    let mut command = Command::new(&embedded);
                    command.arg(cache).arg("window");
                    command
                });
            }
        }
        let run = |cache: &Path, more: &[&str]| {
            let mut command = Command::new(&sideline);
            command.args(["run", "--quiet", "--bin=plain", "--profile", profile]);
            command.arg("--cache-dir").arg(cache).arg("--data-dir").arg(cache);
            command.args(more).current_dir(env!("CARGO_MANIFEST_DIR"));
            command
        };
        let command = |cache: &Path| run(cache, &["--json"]);
        if is_way("run") {
            assert!(
                command(folder.path()).stdin(Stdio::null()).status().expect("it starts").success()
            );
            let name = &format!("Bevy in the profile `{profile}`, under `sideline run`");
            Subject { name, start: &|cache| Game::start(&mut command(cache)), ..subject }
                .report(is_part);
            if is_part("window") {
                crate::window::report(LINES[0], |cache| run(cache, &["--", "window"]));
            }
        }
    }
}

/// Returns rustc's arguments for the game's crates, and the game that has a console.
fn build(profile: &str) -> (Vec<String>, String) {
    let said = crate::build(&["--bin=embedded", "--message-format=json", "--profile", profile]);
    let (mut arguments, mut game) = (Vec::new(), String::new());
    for message in Message::parse_stream(&said[..]).flatten() {
        let Message::CompilerArtifact(built) = message else { continue };
        game.extend(built.executable.as_ref().map(|file| file.as_str()));
        if ["sideline_bevy", "sideline_bevy_example"].contains(&&*built.target.name)
            && let Some(file) = built.filenames.iter().find(|it| it.extension() == Some("rmeta"))
        {
            arguments.push(format!(
                "--extern={}={}",
                built.target.name,
                file.with_extension("rlib")
            ));
            arguments.push(format!("-Ldependency={}", file.with_file_name("")));
        }
    }
    (arguments, game)
}

fn check(line: &str, externs: &[String], folder: &Path) {
    let source = format!(
        "use {{sideline_bevy::prelude::*, sideline_bevy_example::*}};
        #[unsafe(no_mangle)] pub fn run(world: &mut World) {{ {line} }}"
    );
    fs::write(folder.join("line.rs"), source).expect("the folder is ours");
    // Run the toolchain's rustc directly, to avoid the delay of rustup's proxy.
    let mut rustc = Command::new(Path::new(env!("CARGO")).with_file_name("rustc"));
    rustc.args([
        "line.rs",
        "--edition=2024",
        "--crate-type=cdylib",
        "-Awarnings",
        "--emit=metadata",
    ]);
    assert!(rustc.args(externs).current_dir(folder).status().expect("rustc starts").success());
}
