//! The data folder, when other games, an editor, a crash or a full disk get in the way.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use sideline_harness::Game;
use sideline_harness::processes::wait_for;
use tempfile::TempDir;

struct Data(TempDir);

impl Data {
    fn new() -> Self {
        let data = Self(crate::new_folder());
        fs::create_dir_all(data.path("")).unwrap();
        data
    }

    fn path(&self, file: &str) -> PathBuf {
        self.0.path().join("cache/data").join(file)
    }

    fn write(&self, file: &str, text: impl ToString) {
        fs::write(self.path(file), text.to_string()).unwrap();
    }

    fn read(&self, file: &str) -> Value {
        serde_json::from_slice(&fs::read(self.path(file)).unwrap_or("null".into())).unwrap()
    }

    /// Also gives what the game said as it started.
    fn start(&self) -> (Game, String) {
        let mut game = crate::start_in(&self.0.path().join("cache"));
        let said = game.eval(":unsafe off").output;
        (game, said)
    }
}

fn run(game: &mut Game, lines: &[&str]) {
    for line in lines {
        game.value(line);
        game.call("remember", json!({ "source": line }));
    }
}

#[test]
fn two_games_and_an_editor_keep_each_others_changes_and_removals() {
    let data = Data::new();
    let watch = |source, paused| json!({ "kind": "watch", "source": source, "paused": paused });
    let mut settings = json!({
        "version": 1,
        "binds": { "f2": "2", "f3": "3" },
        "aliases": { "old": "0", "by_hand": "0", "again": "0" },
        "watches": [watch("1", false), watch("2", false)],
    });
    data.write("settings.json", &settings);
    let (mut client, mut server) = (data.start().0, data.start().0);
    settings["aliases"] = json!({ "old": "0", "new": "0" });
    data.write("settings.json", &settings);

    run(&mut client, &[":unalias old", ":bind F5 5", ":unbind F2", ":unwatch 1"]);
    client.close();
    run(&mut server, &[":alias again 0", ":bind F3 33", ":pause all", ":watch score"]);
    server.close();
    let merged = json!({
        "version": 1,
        "binds": { "F3": "33", "F5": "5" },
        "aliases": { "new": "0", "again": "0" },
        "watches": [watch("2", true), watch("score", false)],
    });
    assert_eq!(data.read("settings.json"), merged);
    let history = data.read("history.json")["lines"].take();
    assert_eq!([&history[0], &history[7]], [":unalias old", ":watch score"]);
}

#[test]
fn watches_come_back_paused_after_an_unclean_exit_and_only_then() {
    let data = Data::new();
    let is_paused = |game: &mut Game| game.eval(":watch").output.contains("paused");
    let (mut killed, _) = data.start();
    killed.value(":watch score");
    wait_for(|| data.read("settings.json")["watches"].get(0).map(drop));
    let (mut other, said) = data.start();
    assert!(!is_paused(&mut other) && !said.contains("paused"), "{said}");
    drop(killed);
    other.close();

    // A tool that the game was just starting holds its lock a moment longer.
    let mut game = wait_for(|| {
        let (game, said) = data.start();
        if said.contains("`:resume all`") { Some(game) } else { (game.close(), None).1 }
    });
    assert!(is_paused(&mut game));
    game.close();
    let (mut game, said) = data.start();
    assert!(is_paused(&mut game) && !said.contains("paused"), "{said}");
    game.value(":resume all");
    game.close();
    assert!(!is_paused(&mut data.start().0));
}

#[test]
fn entries_that_cannot_work_are_reported_and_stay_in_the_file() {
    let data = Data::new();
    let aliases = json!({ "timeout": "1", "heal all": "2", "2d": "3", "fine": ":give 4" });
    let binds = json!({ "Hyper+A": "5" });
    data.write("settings.json", json!({ "version": 1, "aliases": aliases, "binds": binds }));
    let (mut game, said) = data.start();
    for part in ["`:timeout` is the console's own", "\"heal all\" cannot", "\"2d\"", "`Hyper+A`"] {
        assert!(said.contains(part), "{said}");
    }
    assert!(game.eval(":timeout").output.contains("interrupted after"));
    assert_eq!(game.eval(":alias").output, "  fine  :give 4\n");
    game.value(":unalias fine");
    game.close();
    assert_eq!(data.read("settings.json")["aliases"].as_object().unwrap().len(), 3);
}

#[test]
fn the_damage_to_a_file_is_named() {
    let data = Data::new();
    for (text, reason) in [
        (r#"{"version":"1"}"#, r#"`version` must be the number 1, not "1""#),
        (r#"{"aliases":{}}"#, r#"it lacks the field `"version": 1`"#),
        ("{\"version\":1,\n\"aliases\":{\"a\":\"1\",\"a\":\"2\"}}", "`a` comes twice at line 2"),
        (r#"{"version":1,"binds":{},"binds":{}}"#, "duplicate field `binds`"),
    ] {
        data.write("settings.json", text);
        let (_, said) = data.start();
        assert!(said.contains(reason), "{said}");
    }
}

#[test]
fn a_start_up_file_may_end_its_rows_with_bare_carriage_returns() {
    let data = Data::new();
    data.write("startup.txt", "// mine\r:give 2 // points\r\r/* more */ :give 3\r");
    assert!(data.start().1.contains("the score is 5"));
}

#[test]
#[cfg(unix)]
fn a_write_that_fails_leaves_no_file() {
    let data = Data::new();
    let mut without_room = std::process::Command::new("sh");
    without_room.args(["-c", r#"trap "" XFSZ; ulimit -f 0; exec "$@" 2>/dev/null"#, "sh"]);
    without_room.arg(env!("CARGO_BIN_EXE_sideline-testbed"));
    let mut game = Game::start(without_room.arg(data.0.path().join("cache")).arg(data.path("")));
    run(&mut game, &[":give 1", ":alias one 1"]);
    let export = format!(":export {}", data.path("lines.txt").display());
    for command in [&export, ":new script door"] {
        game.eval(command).assert_fails("error", &["cannot write"]);
    }
    game.close();
    let entries = ["", "scripts"].into_iter().flat_map(|it| fs::read_dir(data.path(it)).unwrap());
    let files: Vec<_> = entries.map(|it| it.unwrap().path()).filter(|it| it.is_file()).collect();
    assert_eq!(files, [""; 0].map(PathBuf::from));
}

#[test]
fn changes_of_version_1_are_listed_and_made_again() {
    let data = Data::new();
    let change = json!({ "place": "score", "old": "0", "new": "7" });
    data.write("changes.json", json!({ "version": 1, "changes": [change] }));
    let (mut game, _) = data.start();
    assert!(game.eval(":changes").output.contains("0 → 7  (from an earlier run)"));
    run(&mut game, &[":changes apply"]);
    assert_eq!(game.value("score"), "7");
}
