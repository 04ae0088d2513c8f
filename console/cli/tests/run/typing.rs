//! What saves the user some typing.

use serde_json::json;
use sideline_harness::Game;

use crate::project::Project;

/// Returns the line that Alt+Enter would make of this one.
fn mended(game: &mut Game, source: &str) -> String {
    game.send("eval", json!({ "source": source, "detail": true }));
    let result = game.receive()["result"].take();
    let marks =
        result["detail"].as_object().unwrap().values().find_map(|it| it[0]["mended"].as_str());
    marks.unwrap_or_else(|| panic!("{result}")).into()
}

#[test]
fn names_are_completed_mistakes_are_mended_and_values_say_more() {
    let project = Project::copy_of("tuned");
    let mut game = project.start(&[]);
    let completed = game.call("complete", json!({ "source": "settings.armor", "cursor": 14 }));
    assert_eq!(completed.items[0].label, "g_armor");

    assert_eq!(mended(&mut game, "speed = 100"), "speed = 100.0");
    let line = mended(&mut game, "Point { x: 1.0, y: 2.0 }.y");
    assert_eq!(line, "use crate::rules::Point; Point { x: 1.0, y: 2.0 }.y");
    assert_eq!(game.value(&line), "2.0");

    assert_eq!(game.value("world.queue.iter().rev()"), "[3, 2, 1]");
    assert!(game.value("(1..).step_by(1)").ends_with("19, 20, …]"));
    let doc = game.eval(":doc World").output;
    assert!(doc.contains("wolves: Vec<Wolf>") && doc.contains("fn storm(&mut self)"), "{doc}");
}
