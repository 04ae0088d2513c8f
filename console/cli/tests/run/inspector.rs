//! The rows that the console lists for the inspector.

use serde_json::{Value, json};
use sideline::inspection::{Control, Listing, Node};
use sideline_harness::Game;
use sideline_harness::processes::wait_for;

use crate::project::Project;

fn list(game: &mut Game, mut query: Value) -> Listing {
    query["count"] = query.get("count").cloned().unwrap_or(500.into());
    wait_for(|| {
        game.send("inspect", query.clone());
        let result = game.receive()["result"].take();
        let listing: Listing = serde_json::from_value(result["listing"].clone())
            .unwrap_or_else(|_| panic!("{result}"));
        (!listing.is_partial).then_some(listing)
    })
}

fn find(game: &mut Game, search: &str) -> Node {
    list(game, json!({ "search": search })).nodes.remove(0)
}

#[test]
fn every_expression_of_the_tree_compiles() {
    let project = Project::copy_of("tuned");
    let mut game = project.start(&[]);
    game.value(
        "world.leader = Some(Box::new(wolf(\"Yew\"))); rules.mood = Mood::Angry { fury: 0.5 };",
    );
    game.value("world.marks.insert((1, 'a')); world.shared.borrow_mut().push(3); world.ranks.retain(|key, _| *key < 4);");
    let mut open = Vec::new();
    for _ in 0..5 {
        let nodes = list(&mut game, json!({ "open": open })).nodes.into_iter();
        open = nodes
            .filter(|it| it.has_parts && !["huge", "tiles"].contains(&&*it.label))
            .map(|it| it.id)
            .collect();
    }
    let nodes = list(&mut game, json!({ "open": open })).nodes;
    let reads = nodes.iter().flat_map(|it| &it.place).map(|it| format!("_ = &{it};"));
    let writes = nodes.iter().flat_map(|it| &it.target).map(|it| format!("_ = &mut {it};"));
    game.value(&String::from_iter(reads.chain(writes)));
    assert!(nodes.iter().filter(|it| it.control.is_some()).count() > 45);

    let labelled = |label: &str| nodes.iter().find(|it| it.label == label).unwrap();
    assert_eq!(
        labelled("1 Birch").summary,
        r#"{name: "Birch", age: 0, health: 10, mood: Calm, loot: ["Birch"]}"#
    );
    assert_eq!(
        (&*labelled("limit").summary, &*labelled("seed").summary),
        ("inf", "18446744073709551615")
    );
    assert_eq!(labelled("prices").type_name, "HashMap<String, Vec<u8>>");
    assert!(matches!(labelled("spawn").control, Some(Control::Vector(_))));
    // A dependency's private field is shown, and has no control that would fail.
    assert_eq!((&*labelled("used").summary, &labelled("used").control), ("1", &None));
}

#[test]
fn names_are_found_and_a_long_list_is_read_only_where_it_is_in_view() {
    let project = Project::copy_of("tuned");
    let mut game = project.start(&[]);
    assert_eq!(find(&mut game, "armor").target.unwrap(), "settings.g_armor");
    assert_eq!(find(&mut game, "grvty").label, "rules.gravity");
    assert_eq!(find(&mut game, "cedar").label, "world.wolves[\"Cedar\"]");
    assert_eq!(find(&mut game, "dusk health").target.unwrap(), "world.wolves[3].health");
    let Some(Control::Variants(moods)) = find(&mut game, "rules.mood").control else { panic!() };
    assert_eq!(moods[1], ("Tired".into(), "Mood::Tired".into()));

    game.value("huge[8_000_000] = 5; world.prices.extend((0..100_000).map(|it| (it.to_string(), vec![])));");
    let huge = find(&mut game, "huge").id;
    let listing = list(
        &mut game,
        json!({ "search": "huge", "open": [huge], "first": 8_000_001, "count": 2 }),
    );
    assert_eq!(
        (listing.total, listing.nodes.len(), &*listing.nodes[0].summary),
        (8_388_609, 2, "5")
    );
    for (name, row, last) in [
        ("prices", 100_002, "world.prices.keys().last().unwrap()"),
        ("ranks", 200, "597.to_string()"),
    ] {
        let id = find(&mut game, name).id;
        let listing = list(&mut game, json!({ "search": name, "open": [id], "first": row }));
        assert_eq!(format!("{:?}", listing.nodes[0].label), game.value(last));
    }

    let tweak = list(&mut game, json!({ "tweak": "rules.gravity -20.0..0.0" }));
    assert!(
        tweak.nodes[0].control.is_some() && tweak.range == Some(["-20.0".into(), "0.0".into()])
    );
    assert_eq!(list(&mut game, json!({ "tweak": "speed * 2.0" })).nodes[0].control, None);
}
