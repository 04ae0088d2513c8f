//! Pinned lines, aliases, files of lines, and what is saved.

use std::fs;

use sideline_harness::processes::{children_named, wait_for};

use crate::{start, start_in};

#[test]
fn a_pin_runs_in_every_frame_until_it_is_paused_or_fails() {
    let (_folder, mut game) = start();
    game.value(":each score += 1;");
    game.value(":watch 100 / (5 - score)");
    game.eval(":watch nope").assert_fails("compile_error", &["nope"]);
    game.step(1);
    assert!(game.eval(":watch").output.ends_with("33\n"));
    assert_eq!(game.step(9).output.matches("has stopped").count(), 1);
    game.value(":pause 1");
    game.step(5);
    assert_eq!(game.value("score"), "11");
    game.value(":unwatch all");
    game.eval(":resume 1").assert_fails("error", &["NUMBER"]);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it reads /proc")]
fn a_pin_follows_a_redefinition_and_otherwise_needs_no_compiler() {
    let (_folder, mut game) = start();
    game.value("fn step() -> u32 { 1 }");
    game.value(":each score = step();");
    game.value("fn step() -> u32 { 2 }");
    wait_for(|| {
        game.step(1);
        (game.value("score") == "2").then_some(())
    });
    (0..50).for_each(|n| _ = game.value(&format!(":watch score + {n}")));
    std::thread::sleep(std::time::Duration::from_millis(500));
    let waiting = children_named(game.compiler_id(), "rustc");
    game.step(100);
    assert_eq!(children_named(game.compiler_id(), "rustc"), waiting);
}

#[test]
fn what_succeeded_is_exported_and_can_be_run_again() {
    let (folder, mut game) = start();
    let file = folder.path().join("my lines.txt");
    for line in [
        ":alias add score += $*;",
        ":add 2",
        "#[derive(Debug)]\nstruct A;",
        "nope",
        ":give 1",
        "(A,\nscore)",
    ] {
        game.eval(line);
    }
    game.value(&format!(":export {}", file.display()));
    game.eval(&format!(":export {}", file.display())).assert_fails("error", &["exists"]);
    assert_eq!(start().1.value(&format!(":exec {}", file.display())), "(A, 3)");

    fs::write(&file, "\u{feff}// note\r\n\r\nscore = 1;\r\nnames[9]\r\nscore = 2;").unwrap();
    game.eval(&format!(":exec {}", file.display())).assert_fails("panic", &["my lines.txt:4"]);
    assert_eq!(game.value("score"), "1");
    game.value(":alias again :again");
    game.eval(":again").assert_fails("error", &["16 deep"]);
}

#[test]
fn settings_last_and_a_file_that_cannot_be_read_is_never_written_over() {
    let (folder, mut game) = start();
    let cache = folder.path().join("cache");
    let settings = cache.join("data/settings.json");
    for line in [":alias one 1", ":bind ctrl+f5 :one", ":watch score", ":each score += 1;"] {
        game.value(line);
    }
    game.close();
    let format_1 = r#"{"version":1,"binds":{"Ctrl+F5":":one"},"aliases":{"one":"1"},"watches":[{"kind":"watch","source":"score","paused":false},{"kind":"each","source":"score += 1;","paused":false}]}"#;
    let saved: serde_json::Value = serde_json::from_slice(&fs::read(&settings).unwrap()).unwrap();
    assert_eq!(saved, format_1.parse::<serde_json::Value>().unwrap());

    fs::write(cache.join("data/startup.txt"), "score = 5;").unwrap();
    let mut game = start_in(&cache);
    game.step(3);
    assert_eq!((game.value(":one"), game.value("score")), ("1".into(), "5".into()));
    game.close();

    for (text, said, kept) in [
        ("{ broken", "damaged", "settings.json.damaged-1"),
        (r#"{"version":2}"#, "newer", "settings.json"),
    ] {
        fs::write(&settings, text).unwrap();
        let mut game = start_in(&cache);
        assert!(game.eval(":alias two 2").output.contains(said));
        game.close();
        assert_eq!(fs::read_to_string(settings.with_file_name(kept)).unwrap(), text);
    }
}

#[test]
fn saved_pins_wait_for_the_start_up_file_and_are_not_doubled_by_it() {
    let folder = crate::new_folder();
    let cache = folder.path().join("cache");
    fs::create_dir_all(cache.join("data")).unwrap();
    fs::write(cache.join("data/startup.txt"), ":exec more.txt // beside it\n:watch score").unwrap();
    fs::write(cache.join("data/more.txt"), "let speed = 3;").unwrap();
    let mut game = start_in(&cache);
    game.value(":watch speed * 2");
    game.close();
    let mut game = start_in(&cache);
    let listed = wait_for(|| {
        game.step(1);
        Some(game.eval(":watch").output).filter(|listed| listed.contains(" 6\n"))
    });
    assert_eq!(listed.matches(":watch score").count(), 1, "{listed}");
}
