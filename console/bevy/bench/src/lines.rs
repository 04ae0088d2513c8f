//! Measures the time from Enter to the result, in a game that links the whole example but opens no
//! window.

use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{fs, thread};

use bevy::prelude::*;
use cargo_metadata::Message;
use sideline_bevy::Console;
use sideline_bevy::sideline::{Build, Options, Request, Status};
use sideline_harness::times::{Times, pause};

/// Each line contains a 5, which the benchmark changes to get a different literal.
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

const ROWS: [&str; 6] = [
    "plain `rustc --crate-type cdylib`",
    "`rustc --emit=metadata`",
    "a never-seen line",
    "Enter 300 ms after the last key",
    "a changed literal",
    "the same line again",
];

pub fn report() {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let options = Options::default().cache_dir(folder.path().join("cache")).data_dir(folder.path());
    let console = sideline_bevy::plugin!(sideline_bevy_example).options(options);
    let app = &mut App::new();
    app.add_plugins((MinimalPlugins, console, sideline_bevy_example::plugin));
    run(app, "1", Build::Compiled);
    let externs = externs();

    let mut all = ROWS.map(|_| Times::default());
    for line in LINES {
        let [plain, check, new, drafted, tweaked, again] = &mut all;
        let mut after_pause = |times: &mut Times, work: &mut dyn FnMut(&mut App)| {
            pause();
            pause();
            times.time(|| work(app));
        };
        after_pause(plain, &mut |_| compile(line, "link", &externs, folder.path()));
        after_pause(check, &mut |_| compile(line, "metadata", &externs, folder.path()));
        after_pause(new, &mut |app| run(app, line, Build::Compiled));
        after_pause(again, &mut |app| run(app, line, Build::Cached));
        after_pause(tweaked, &mut |app| run(app, &line.replace('5', "6"), Build::Patched));
        pause();
        let line = format!("(); {line}");
        let _draft = app.world_mut().non_send_mut::<Console>().submit(Request::Draft(line.clone()));
        app.update();
        thread::sleep(Duration::from_millis(300));
        drafted.time(|| run(app, &line, Build::Cached));
    }
    println!("| | median, ms | slowest, ms | times as fast as plain rustc |\n|---|--:|--:|--:|");
    for (name, times) in ROWS.iter().zip(&all) {
        let (median, slowest) = (times.median(), times.percentile(100));
        println!("| {name} | {median:.1} | {slowest:.1} | {:.1} |", all[0].median() / median);
    }
}

/// Makes sure that the line took the path which is being measured.
fn run(app: &mut App, line: &str, build: Build) {
    let pending = app.world_mut().non_send_mut::<Console>().submit(Request::Eval(line.into()));
    loop {
        app.update();
        if let Some(reply) = pending.try_take() {
            return assert_eq!(
                (reply.status, reply.build),
                (Status::Ok, build),
                "{line}: {reply:?}"
            );
        }
        thread::sleep(Duration::from_millis(1));
    }
}

fn externs() -> Vec<String> {
    let (said, mut arguments) = (crate::build(&["--message-format=json"]), Vec::new());
    for message in Message::parse_stream(&said[..]).flatten() {
        if let Message::CompilerArtifact(built) = message
            && ["sideline_bevy", "sideline_bevy_example"].contains(&&*built.target.name)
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
    arguments
}

fn compile(line: &str, emit: &str, externs: &[String], folder: &Path) {
    let source = format!(
        "use {{sideline_bevy::prelude::*, sideline_bevy_example::*}};
        #[unsafe(no_mangle)] pub fn run(world: &mut World) {{ {line} }}"
    );
    fs::write(folder.join("line.rs"), source).expect("the folder is ours");
    // Run the toolchain's rustc directly, to avoid the delay of rustup's proxy.
    let mut rustc = Command::new(Path::new(env!("CARGO")).with_file_name("rustc"));
    rustc.args(["line.rs", "--edition=2024", "--crate-type=cdylib", "-Awarnings", "--emit", emit]);
    assert!(rustc.args(externs).current_dir(folder).status().expect("rustc starts").success());
}
