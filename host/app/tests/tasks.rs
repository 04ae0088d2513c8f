//! Scripts that wait, in the demo: through saves, reloads and triggers.

use std::fs;
use std::path::Path;
use std::process::Command;

use sideline_harness::Game;
use tempfile::TempDir;

const STATE: &str = r#"(scene["jane"].position, scene["guard"].position, score, render.exposure)"#;

fn start(folder: &Path) -> Game {
    let mut demo = Command::new(env!("CARGO_BIN_EXE_sideline-demo"));
    demo.args(["--headless", "--json", "--scripts"]).arg(folder.join("scripts"));
    let mut game = Game::start(
        demo.arg("--cache-dir").arg(folder.join("cache")).arg("--data-dir").arg(folder),
    );
    let loaded = game.reload();
    assert!(loaded.status == "ok" && loaded.diagnostics.is_empty(), "{loaded}");
    game
}

fn with_scripts(files: &[&str]) -> (TempDir, Game) {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("scripts")).unwrap();
    for file in files.iter().map(Path::new) {
        fs::copy(file, folder.path().join("scripts").join(file.file_name().unwrap())).unwrap();
    }
    let game = start(folder.path());
    (folder, game)
}

fn write_script(folder: &TempDir, name: &str, methods: &str) {
    let source = format!(
        "#[allow(unused_imports)] use {{sideline_demo_game::prelude::*, sideline_prelude::*}};\n\
         #[derive(Default, ScriptState)] struct S;\nimpl Script<Game> for S {{ {methods} }}"
    );
    fs::write(folder.path().join(format!("scripts/{name}.rs")), source).unwrap();
}

fn play(game: &mut Game, frames: u32) -> String {
    game.step(frames).output + &game.value(STATE)
}

#[test]
fn a_load_continues_exactly_from_any_frame() {
    let (folder, mut game) = with_scripts(&["tests/scripts/busy.rs"]);
    game.value(":run patrol");
    game.value(":run busy");
    let mut chance = fastrand::Rng::with_seed(8);
    let stretches: Vec<u32> =
        (0..60).map(|_| if chance.bool() { chance.u32(1..4) } else { chance.u32(4..90) }).collect();
    let mut played = Vec::new();
    for (at, &frames) in stretches.iter().enumerate() {
        assert_eq!(game.eval(&format!(":save {at}")).output, format!("Saved `{at}`.\n"));
        played.push(play(&mut game, frames));
    }
    for sign_of_life in
        ["tick 4", "0.7 holds", "1.1 holds", "heard 6", "true", "false", "guard:", "blink 40"]
    {
        assert!(played.concat().contains(sign_of_life), "{sign_of_life}: {played:#?}");
    }

    let mut game = start(folder.path());
    for at in (0..stretches.len()).rev() {
        assert_eq!(game.eval(&format!(":load {at}")).output, format!("Loaded `{at}`.\n"));
        for next in (at..stretches.len()).take(6) {
            assert_eq!(play(&mut game, stretches[next]), played[next], "from {at}");
            // It must be possible to save the tasks again after a replay.
            game.value(":save again");
            assert_eq!(game.eval(":load again").output, "Loaded `again`.\n");
        }
    }
}

#[test]
fn an_edit_restarts_a_task_at_a_reload_and_at_a_load() {
    let (folder, mut game) = with_scripts(&[]);
    let write = |gap: &str, seconds: f32| {
        let run = format!(
            r#"{gap} async fn run() {{ println!("begun"); wait({seconds:?}).await; println!("over"); }}"#
        );
        write_script(&folder, "nap", &run);
    };
    write("", 1.0);
    game.reload();
    game.value(":run nap");
    game.step(50);
    game.value(":save a");
    write("\n\n", 1.0);
    assert_eq!(game.reload().output, "begun\n");
    assert_eq!(game.eval(":load a").output, "Loaded `a`.\n");
    assert_eq!(game.step(10).output, "over\n");
    write("", 2.0);
    assert_eq!(game.reload().output, "");
    let said = game.eval(":load a").output;
    assert!(
        said.contains("`nap` restarts") && said.contains("nap.rs:3") && said.ends_with("begun\n"),
        "{said}"
    );
    assert_eq!(game.step(119).output, "");
    assert_eq!(game.step(1).output, "over\n");
}

#[test]
fn a_task_ends_with_its_owner_and_one_from_init_is_not_doubled() {
    let (folder, mut game) = with_scripts(&[]);
    let methods = r#"
        fn init(&mut self, cx: &mut Context<Game>) {
            if cx.entity().is_none() { cx.add_task("own", |()| wait(99.0)); cx.start_task("own", ()); }
        }
        async fn run() { let _lock = this_actor().lock().await; wait(99.0).await }"#;
    write_script(&folder, "hold", methods);
    game.reload();
    game.value(":run hold jane");
    game.value(":run hold guard");
    game.value(":save a");
    write_script(&folder, "hold", &methods.replace("99.0", "98.0 + 1.0"));
    game.reload();
    let names = |game: &mut Game| game.value("tasks").replace(char::is_numeric, "");
    assert_eq!(names(&mut game), r#"{: "hold on jane", : "hold on guard", : "hold/own"}"#);
    game.value(r#"scene.despawn("jane");"#);
    assert_eq!(game.step(1).output, "");
    assert_eq!(names(&mut game), r#"{: "hold on guard", : "hold/own"}"#);
    game.value(":disable hold");
    assert_eq!(game.value(r#"let _lock = actor("guard").lock().await; "free""#), r#""free""#);
    assert_eq!(names(&mut game), "{}");

    // The tasks of a script that is absent are kept.
    assert!(game.eval(":load a").output.contains("waits until its script runs"));
    game.value(":save b");
    game.value(":enable hold");
    assert_eq!(names(&mut game), r#"{: "hold/own", : "hold on jane", : "hold on guard"}"#);
    let mut game = start(folder.path());
    assert_eq!(game.eval(":load b").output, "Loaded `b`.\n");
    assert_eq!(names(&mut game), r#"{: "hold/own", : "hold on jane", : "hold on guard"}"#);
}

#[test]
fn tasks_obey_pause_and_time_scale_and_typed_ones_are_not_saved() {
    let (_folder, mut game) = with_scripts(&[]);
    game.value(r#"time.paused = true; time.scale = 4.0; next_frame().await; wait(1.0).await; println!("rang");"#);
    assert!(game.eval(":save a").output.contains("typed at the prompt are not saved"));
    assert_eq!(game.step(200).output, "");
    game.value("time.paused = false;");
    assert_eq!((game.step(15).output, game.step(1).output), (String::new(), "rang\n".into()));
}

#[test]
fn only_a_loop_with_checkpoints_keeps_a_save_small() {
    let (folder, mut game) = with_scripts(&[]);
    let body = r#"with_game(|_: &mut Game| "x".repeat(1000)); next_frame().await;"#;
    write_script(
        &folder,
        "tidy",
        &format!("async fn run() {{ forever((), async |_| {{ {body} }}).await }}"),
    );
    write_script(&folder, "hoarder", &format!("async fn run() {{ loop {{ {body} }} }}"));
    game.reload();
    game.value(":run tidy");
    game.value(":run hoarder");
    game.step(4500);
    let said = game.eval(":save a").output;
    assert!(
        said.contains("without a checkpoint") && said.contains("hoarder") && !said.contains("tidy"),
        "{said}"
    );
    assert!(fs::metadata(folder.path().join("saves/a.save")).unwrap().len() < 50_000);
    assert!(game.eval(":load a").output.contains("`hoarder` restarts"));
}

#[test]
fn the_three_pieces_play_across_a_save_and_a_restart() {
    let (folder, mut game) =
        with_scripts(&["../scripts/yard.rs", "../scripts/feast.rs", "../scripts/boss.rs"]);
    let guard = r#"scene["guard"].position"#;
    let restart = |game: &mut Game| {
        game.value(":save a");
        *game = start(folder.path());
        assert_eq!(game.eval(":load a").output, "Loaded `a`.\n");
    };
    game.value(":restart");
    game.step(40);
    game.value(r#"triggers.fire(Cause::TalkedTo(scene["guard"].id.into()), EntityId(1), &tasks)"#);
    let held = game.value(guard);
    assert_eq!(game.step(30).output, "guard: Yes?\n");
    restart(&mut game);
    assert_eq!((game.step(300).output, game.value(guard)), (String::new(), held.clone()));
    game.value(r#"story.take("back")?;"#);
    game.step(5);
    assert_ne!(game.value(guard), held);

    game.value(r#"scene["player"].position = vec2(8.0, -0.75);"#);
    game.step(2);
    assert!(game.value(r#"scene["player"].speech"#).contains("snoring"));

    game.value(r#"story.set_flag("quest taken", true); story.take("lair")?;"#);
    game.step(260);
    restart(&mut game);
    assert!(game.eval(":sequence boss").output.contains("▶ flash"));
    assert_eq!(game.value("tasks").matches(',').count(), 0);

    game.value(r#"story.set_flag("ogre slain", true); story.jump_to("feast")?;"#);
    game.step(120);
    assert_eq!(
        game.value(r#"["jane", "guard"].map(|name| scene[name].heading.is_some())"#),
        "[true, true]"
    );
    assert_eq!(game.value(r#"scene.get("Bomb36")"#), "None");
    restart(&mut game);
    assert_eq!(game.value("story.context()"), r#""cutscene""#);
    assert_eq!(game.step(700).output, "jane: Is it gone?\nguard: I never doubted it.\n");
    assert_eq!(game.value("(story.context(), render.zoom)"), r#"("roam", 1.0)"#);
}

#[test]
fn a_load_that_attaches_a_script_does_not_start_the_tasks_of_its_init_again() {
    let (folder, mut game) = with_scripts(&[]);
    let methods = r#"
        const GLOBAL: bool = false;
        fn init(&mut self, cx: &mut Context<Game>) {
            cx.add_task("nap", async |seconds: f32| { wait(seconds).await; println!("{seconds}") });
            cx.start_task("nap", 0.1);
            cx.start_task("nap", 1.0);
        }"#;
    write_script(&folder, "sleeper", methods);
    game.reload();
    game.value(":attach sleeper jane");
    assert_eq!(game.step(30).output, "0.1\n");
    game.value(":save a");
    let mut game = start(folder.path());
    game.value(":load a");
    assert_eq!((game.step(35).output, game.step(60).output), ("1\n".into(), String::new()));
    game.value(":attach sleeper guard");
    assert_eq!(game.step(70).output, "0.1\n1\n");
}

#[test]
fn a_replay_gets_its_values_back_or_says_that_it_has_not() {
    let (folder, mut game) = with_scripts(&[]);
    let write = |name: &str, value: &str| {
        let run = format!(
            r#"async fn run() {{ let value = with_game(|_: &mut Game| {value}); wait(1.0).await; println!("{{value:?}}"); }}"#
        );
        write_script(&folder, name, &run);
    };
    write("hollow", "Some(())");
    write("unordered", "std::collections::HashSet::<u32>::from_iter(0..100)");
    game.reload();
    game.value(":run hollow");
    game.value(":save a");
    assert_eq!(game.eval(":load a").output, "Loaded `a`.\n");
    assert_eq!(game.step(70).output, "Some(())\n");
    game.value(":run unordered");
    game.value(":save a");
    let said = game.eval(":load a").output;
    assert!(
        said.contains("`unordered` may go on differently") && said.contains("BTreeSet"),
        "{said}"
    );
}

#[test]
fn a_sequence_whose_saved_step_has_been_removed_restarts() {
    let (folder, mut game) = with_scripts(&[]);
    let write = |rest: &str| {
        let run = format!(
            r#"async fn run() {{ Sequence::new("s").step("a", 1, async || wait(0.1).await){rest}.await; }}"#
        );
        write_script(&folder, "steps", &run);
    };
    write(r#".step("b", 1, async || wait(9.0).await)"#);
    game.reload();
    game.value(":run steps");
    game.step(30);
    game.value(":save a");
    write("");
    game.reload();
    let said = game.eval(":load a").output;
    assert!(said.contains("steps.rs:3") && said.contains("differs from the record"), "{said}");
}

#[test]
fn an_entity_after_run_is_told_from_an_argument() {
    let (folder, mut game) = with_scripts(&[]);
    let init = r#"fn init(&mut self, cx: &mut Context<Game>) { cx.add_task("nap", async |seconds: f32| wait(seconds).await); }"#;
    write_script(&folder, "sleeper", init);
    game.reload();
    let said = game.eval(":run sleeper/nap jane").output;
    assert!(
        said.contains("`:detach sleeper jane`") && said.contains("takes an argument"),
        "{said}"
    );
    game.value(":detach sleeper jane");
}

#[test]
fn triggers_call_their_functions_and_the_level_script_arranges_them() {
    let (_folder, mut game) = with_scripts(&["../scripts/yard.rs"]);
    let fire = |game: &mut Game, cause: &str, object: &str| {
        game.value(&format!(
            r#"triggers.fire(Cause::{cause}(scene["{object}"].id.into()), scene["player"].id.into(), &tasks)"#
        ))
    };
    game.value(":restart");
    assert_eq!(fire(&mut game, "Used", "turret"), "false");
    game.value(r#"triggers.switch("turret", false);"#);
    assert_eq!(fire(&mut game, "LookedAt", "turret"), "false");
    game.value(r#"triggers.switch("turret", true);"#);
    assert_eq!(fire(&mut game, "LookedAt", "turret"), "true");
    game.step(2);
    assert!(game.value(r#"scene["player"].speech"#).contains("like me"));
    game.eval(r#"triggers.switch("turet", true);"#).assert_fails("panic", &["mean `turret`"]);

    game.value(r#"story.set_flag("quest taken", true);"#);
    assert_eq!(fire(&mut game, "Used", "gate"), "true");
    assert_eq!(game.value("story.context()"), r#""battle""#);
    game.step(60);
    game.value(r#"story.set_flag("ogre slain", true); story.take("flee")?;"#);
    game.step(60);
    assert_eq!(game.value(r#"scene["player"].position"#), "Vec2(7.0, -0.2)");
    assert_eq!(game.value(r#"scene["player"].speech"#), "None");
    assert_eq!(fire(&mut game, "Used", "gate"), "false");
}
