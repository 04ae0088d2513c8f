//! Writing tuned values into the source.

use std::fs;
use std::path::Path;

use sideline_harness::Game;

use crate::project::Project;

const RULES: &str = "src/rules.rs";

#[test]
fn only_the_literal_changes() {
    let project = Project::copy_of("tuned");
    let read = |file: &str| fs::read_to_string(project.folder.join(file)).unwrap();
    project.write(RULES, &format!("\u{feff}{}", read(RULES).replace('\n', "\r\n")));
    project.write(RULES, &(read(RULES) + "fn other() { let speed = 1.0; }"));
    project.edit("src/main.rs", "    loop {", "    let rest = rules::Pull::default();\n    loop {");
    project.write(
        RULES,
        &(read(RULES) + "#[derive(Default)] pub struct Pull { pub y: f32 } const DOWN: Pull = Pull { y: 0.7 };"),
    );
    let mut game = project.start(&[]);
    for (place, value, file, old, new) in [
        ("speed", "0.1", "src/main.rs", "2.5f32", "0.1f32"),
        ("rules.gravity", "3.0", RULES, "-9.8_f32", "3.0f32"),
        ("rules.seed", "u64::MAX - 1", RULES, "551615", "551614"),
        ("rules.lives", "26", RULES, "0x03", "0x1a"),
        ("rules.title", "\"a\\\"\".into()", RULES, "\"Früh\"", "\"a\\\"\""),
        ("world.motto", "\"ho_ld\"", "src/main.rs", "\"hold\"", "\"ho_ld\""),
        ("world.motto", "\"hold\"", "src/main.rs", "\"ho_ld\"", "\"hold\""),
        ("rules.mood", "Mood::Tired", RULES, "Mood::Calm", "Mood::Tired"),
        ("rules.spawn", "rules::Point { x: -5.0, y: 2.0 }", RULES, "(2., 1.)", "(2., -5.0)"),
        ("rules.r#loop", "true", RULES, "false", "true"),
        ("settings.g_armor", "f64::INFINITY", RULES, "50.0", "f64::INFINITY"),
        ("world.queue[1]", "9", "src/main.rs", "[1, 2, 3]", "[1, 9, 3]"),
        ("world.wolves[2].health", "11", "src/main.rs", "health: 10", "health: 11"),
    ] {
        let (before, row) = (read(file), project.place_of(file, old));
        game.value(&format!("{place} = {value};"));
        let answer = game.eval(&format!(":keep {place}"));
        assert!(answer.output.starts_with(&row), "{place}: {answer}");
        assert_eq!(read(file), before.replacen(old, new, 1));
    }
    assert_eq!(game.eval(":changes").output, "Nothing has been tuned.\n");

    let before = project.files();
    game.eval(":keep twin.x").assert_fails("error", &["src/rules.rs:16", "no literal"]);
    game.eval(":keep rules.limit").assert_fails("error", &["no literal", "1.0 / 0.0"]);
    game.eval(":keep world.prices").assert_fails("error", &["keep one of its numbers"]);
    game.eval(":keep nothing").assert_fails("error", &["`nothing`"]);
    game.eval(":keep rest.y").assert_fails("error", &["nothing is written"]);
    let main = read("src/main.rs");
    project.edit("src/main.rs", "    loop {", "    let speed = speed * 2.0;\n    loop {");
    game.eval(":keep speed").assert_fails("error", &["any of these", "speed * 2.0"]);
    project.write("src/main.rs", &main);
    assert_eq!(project.files()[Path::new("src/main.rs")], before[Path::new("src/main.rs")]);
}

#[test]
fn a_constant_is_tuned_without_touching_its_file_until_it_is_kept() {
    let project = Project::copy_of("tuned");
    let (mut game, before) =
        (project.start(&[]), project.files()[Path::new("src/main.rs")].clone());
    let pace_after = |game: &mut Game, line: &str| {
        game.value(line);
        game.value(":each frames = 0;");
        game.value(":unwatch all");
        game.step(1);
        game.value("frames")
    };
    assert_eq!(pace_after(&mut game, ":const PACE = 5"), "5");
    assert_eq!(pace_after(&mut game, ":undo"), "1");
    assert_eq!(pace_after(&mut game, ":redo"), "5");
    game.eval(":const PAS = 1").assert_fails("error", &["no such constant"]);
    game.eval(":const PACE = 0.5").assert_fails("compile_error", &["mismatched types"]);
    assert_eq!(game.eval(":changes").output.trim(), "1  :const PACE  _ → 5");
    game.reload();
    assert_eq!(project.files()[Path::new("src/main.rs")], before);
    assert_eq!(pace_after(&mut game, ":keep PACE"), "5");
    assert_eq!(
        project.files()[Path::new("src/main.rs")],
        before.replace("PACE: u32 = 1", "PACE: u32 = 5")
    );
    assert_eq!(game.eval(":changes").output, "Nothing has been tuned.\n");
}

#[test]
fn a_value_kept_in_a_macro_does_not_stand_in_the_way_of_edits() {
    let project = Project::copy_of("tuned");
    let mut game = project.start(&[]);
    game.value("settings.g_armor = -0.25;");
    game.value(":keep settings.g_armor");
    project.edit("src/main.rs", "PACE: u32 = 1", "PACE: u32 = 7");
    let reloaded = game.reload();
    assert!(reloaded.status == "ok" && reloaded.output.contains("`settings!`"), "{reloaded}");
    assert_eq!(
        game.value("(PACE, settings.g_armor, rules::settings().g_armor)"),
        "(7, -0.25, 50.0)"
    );
    project.edit(RULES, "g_bots: usize", "g_bots: u8");
    game.reload().assert_fails("refused", &["settings!"]);
    game.value(":relaunch");
    assert_eq!(game.value("settings.g_armor"), "-0.25");
}

#[test]
fn a_value_is_kept_in_the_set_up_of_a_loop_that_has_a_closure() {
    let project = Project::copy_of("tuned");
    project.edit(
        "src/main.rs",
        "    loop {",
        "    let twice = |it: u32| it * 2;\n    loop { twice(1);",
    );
    let mut game = project.start(&[]);
    game.value("speed = -7.0;");
    game.value(":keep speed");
    project.edit("src/main.rs", "frames += PACE", "frames += twice(PACE)");
    assert_eq!(game.reload().status, "ok");
    game.step(1);
    assert_eq!(game.value("frames"), "2");
}
