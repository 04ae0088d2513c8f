use serde_json::json;

use crate::start;

#[test]
fn what_fits_the_place_is_offered_and_nothing_runs() {
    let (_folder, mut game) = start();
    game.value("struct Loot { gold: u8 } impl Loot { fn rich(&self) {} } enum Way { Up } use std::collections as c;");
    game.value(r#"let loot = Box::new(Loot { gold: 1 }); resources.insert("way points", 1); events.publish("a/b", ());"#);
    for (text, offered, omitted) in [
        ("sc§ + 1", "score", "names"),
        ("ne§", "next_id", "names"),
        ("self.§", "reset_score", "_secret"),
        ("names.pop()?.pu§", "push_str", "pop"),
        ("for name in &names { if name.is_§ {", "is_empty", "is_sorted"),
        ("names.iter().map(|ö| ö.chars().re§", "rev", "replace"),
        ("loot.§", "gold", "Up"),
        ("loot.r§", "rich", "gold"),
        ("Way::§", "Up", "gold"),
        ("c::B§", "BTreeMap", "HashMap"),
        ("Vec2::§", "ZERO", "x"),
        (r#"resources.get::<i32>("way p§")"#, "way points", "a/b"),
        (r#"events.publish("§"#, "a/b", "way points"),
        (":g§", "give", "help"),
        (":forget l§", "loot", "log"),
        (":type names.l§", "last", "first"),
    ] {
        let cursor = text.chars().position(|c| c == '§').unwrap();
        let answer =
            game.call("complete", json!({ "source": text.replace('§', ""), "cursor": cursor }));
        let has = |label: &str| answer.items.iter().any(|item| item.label == label);
        assert!(answer.status == "ok" && has(offered) && !has(omitted), "{text}: {answer:?}");
    }
    assert_eq!(game.value("names.len()"), "2");
}

#[test]
fn any_text_gets_an_answer() {
    let (_folder, mut game) = start();
    for source in ["", ".", "::", "<>::", ")).", "\"ö\\", "nope.", "1.", "a.b::<", "/* .", ":", "'"]
    {
        assert_eq!(
            game.call("complete", json!({ "source": source, "cursor": 99 })).status,
            "ok",
            "{source}"
        );
    }
}

#[test]
fn docs_are_shown() {
    let (_folder, mut game) = start();
    assert!(game.eval(":doc self.score").output.contains("This row is not shown."));
    assert!(
        game.eval(":doc Vec2::length()").output.starts_with("fn length(self) -> f32\n\nComputes")
    );
    game.eval(":doc nope").assert_fails("error", &["`nope`"]);
}

#[test]
fn the_texts_own_items_count_and_its_nesting_is_limited() {
    let (_folder, mut game) = start();
    let mut complete =
        |text: &str| game.call("complete", json!({ "source": text, "cursor": text.len() }));
    for (text, label) in [
        ("use std::collections::VecDeque; VecDeque::wi", "with_capacity"),
        ("struct Own; impl Own { fn make() {} } let a = Own::ma", "make"),
    ] {
        assert!(complete(text).items.iter().any(|item| item.label == label), "{text}");
    }
    complete(&("(".repeat(50_000) + "names.")).assert_fails("refused", &["128"]);
    assert_eq!(complete(&format!("{:?}.le", "(".repeat(200))).status, "ok");
}
