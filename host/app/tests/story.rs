//! The demo's story from the console, with its modules loaded by the real compiler.

use std::fs;
use std::path::Path;
use std::process::Command;

use sideline_harness::Game;

fn start(folder: &Path) -> Game {
    let tables = folder.join("tables");
    if fs::create_dir(&tables).is_ok() {
        for file in ["items.toml", "enemies.toml", "shops.toml"] {
            fs::copy(Path::new("../game/tables").join(file), tables.join(file)).unwrap();
        }
    }
    let mut demo = Command::new(env!("CARGO_BIN_EXE_sideline-demo"));
    demo.args(["--headless", "--json", "--tables"]).arg(tables);
    Game::start(demo.arg("--cache-dir").arg(folder.join("cache")).arg("--data-dir").arg(folder))
}

const OFFERS: &str =
    "story.update().actions().map(|it| it.id.clone()).collect::<Vec<_>>().join(\" \")";

#[test]
fn a_module_takes_its_scenes_along_and_its_data_stays() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = start(folder.path());
    assert_eq!(game.value(OFFERS), r#""jane guard inn lair forge""#);
    game.value(
        r#"story.set(DAY, 2); story.start()?; story.take("visitor")?; story.take("back")?;"#,
    );
    game.value(r#"story.edit_scene("forge", |scene| scene.title = "Edited".into())?;"#);
    game.value(":save both");

    game.value(":disable visitor");
    game.value(":disable smithy");
    game.value("story.start()?;");
    assert_eq!(game.value(OFFERS), r#""jane guard inn lair""#);
    assert!(!game.eval(":map").output.contains("forge"));
    game.value(":save neither");
    game.value(":load both");
    game.eval(r#"story.take("forge")?;"#).assert_fails("error", &["`smithy`", "not running"]);
    game.value("story.start()?;");
    assert_eq!(game.value(OFFERS), r#""jane guard inn lair""#);
    game.value(":save passed on");

    let mut game = start(folder.path());
    game.value(":load passed on");
    game.value("story.start()?;");
    assert_eq!(game.value(r#"story.scene("forge")?.title"#), r#""Edited""#);
    assert!(game.value(r#"story.take("visitor")?.description"#).contains("You again"));
    game.value(":load neither");
    assert_eq!(game.value(r#"story.start()?; story.take("forge")?.title"#), r#""The forge""#);
}

#[test]
fn a_save_that_a_module_does_not_fit_leaves_it_running() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = start(folder.path());
    game.value(":save good");
    game.value(":disable smithy");
    game.value(r#"story.add_scene(Scene::new("forge", "Mine"))?; story.remove_scene("visitor")?;"#);
    game.value(":save odd");
    game.value(":enable smithy");
    assert!(game.eval(":load odd").output.contains("`smithy` is not installed whole"));
    assert_eq!(
        game.value(r#"(story.scene("forge")?.title, story.scene("visitor").is_ok())"#),
        r#"("Mine", false)"#
    );
    game.value(":load good");
    assert_eq!(game.value(r#"story.take("forge")?.context"#), r#""shop""#);
}

#[test]
fn the_visitor_is_there_only_on_even_days() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = start(folder.path());
    for day in 1..=4 {
        let is_even = day % 2 == 0;
        assert_eq!(game.value(OFFERS).contains("visitor"), is_even, "day {day}");
        let reached = game.value(r#"story.jump_to("visitor")?.scene"#);
        assert_eq!(reached, if is_even { r#""visitor""# } else { r#""square""# });
        game.value(r#"story.jump_to("square")?; story.take("inn")?; story.take("sleep")?;"#);
    }
}

#[test]
fn an_event_is_no_action() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = start(folder.path());
    game.value(r#"story.take("jane")?;"#);
    game.eval(r#"story.send(Input::event("accept"))?;"#).assert_fails("error", &["means nothing"]);
}

#[test]
fn a_hook_that_panics_or_hangs_fails_the_turn() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = start(folder.path());
    game.value(":timeout 0.2");
    for slip in ["panic!()", "loop {}"] {
        game.value(&format!(
            r#"events.on_hook("scene/enter/smithy", |visit: &mut Event<Visit>| {{ visit.set_flag("x", true); {slip} }});"#
        ));
        let answer = game.eval(r#"story.take("forge")?;"#);
        assert!(answer.status != "ok" && answer.output.contains("cancelled"), "{answer}");
        assert_eq!(game.value(r#"(story.context(), story.flag("x"))"#), r#"("roam", false)"#);
    }
}

#[test]
fn the_host_honours_each_request() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = start(folder.path());
    let host = r#"(&host.level, &host.template, &host.controls, host.is_loading, scene.get("ogre").is_some())"#;
    game.value(r#"story.set_flag("quest taken", true); story.take("lair")?;"#);
    assert_eq!(game.value(host), r#"("arena", "roam", "walk", true, true)"#);
    game.step(60);
    assert_eq!(game.value(host), r#"("arena", "battle", "menu", false, true)"#);
    game.value(r#"story.take("flee")?;"#);
    game.step(60);
    assert_eq!(game.value(host), r#"("yard", "roam", "walk", false, false)"#);
}

#[test]
fn tables_are_read_on_reload() {
    let folder = tempfile::tempdir().unwrap();
    let (mut game, price) = (start(folder.path()), r#"tables.items.get("sword")?.price"#);
    assert_eq!(game.value(price), "20");
    game.value(r#"story.take("forge")?;"#);
    let file = folder.path().join("tables/items.toml");
    fs::write(&file, "sword = { name = 'Sword', price = 3 }").unwrap();
    game.reload();
    fs::write(&file, "\nsword = { name = 'Sword', price = 'dear' }").unwrap();
    assert!(game.reload().output.contains("items.toml:2: invalid type"));
    assert_eq!(game.value(price), "3");
    game.eval(r#"story.take_with("buy", &[("item", "sword")])?;"#)
        .assert_fails("error", &["costs 20"]);
}

/// Each was saved in the second round of the fight.
#[test]
fn a_save_of_every_format_loads_and_plays_on() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = start(folder.path());
    fs::create_dir(folder.path().join("saves")).unwrap();
    game.reload();
    for name in ["format-1", "format-2"] {
        let (fixture, copy) =
            (format!("tests/saves/{name}.save"), folder.path().join(format!("saves/{name}.save")));
        fs::copy(&fixture, &copy).unwrap();
        assert!(game.eval(":saves").output.contains("The ogre's lair"));
        game.value(&format!(":load {name}"));
        assert_eq!(fs::read(&copy).unwrap(), fs::read(&fixture).unwrap());
        let state = r#"(story.context(), story.flags(), story.get(PACK)?, story.scene("well")?.title, score, &host.level)"#;
        assert_eq!(
            game.value(state),
            r#"("battle", ["quest taken"], {"sword": 1}, "The well", 7, "arena")"#
        );
        assert_eq!(game.eval(":radar").output, "The radar reaches 4 m.\n");
        let has_tasks = game.eval(":sequence").output.contains("▶ stalk");
        assert_eq!(has_tasks, name != "format-1");
        game.step(60);
        assert_eq!(
            game.value(r#"story.take("attack")?; story.take("attack")?.context"#),
            r#""cutscene""#
        );
        game.value(&format!(":save {name}"));
    }
}
