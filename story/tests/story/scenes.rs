use expect_test::expect;
use sideline_api::{Event, Events};
use sideline_story::*;

use crate::{offers, village};

#[test]
fn a_viewpoint_stays_fixed_until_the_next_visit() {
    let story = village(&Events::default());
    let before = story.update();
    story.copy_scene("well", "pond").unwrap();
    story.connect("square", "pond").unwrap();
    story.remove_scene("forge").unwrap();
    story.edit_scene("square", |scene| scene.title = "Market".into()).unwrap();
    assert_eq!(story.update(), before);
    assert!(matches!(story.take("pond"), Err(StoryError::NotOffered { .. })));
    assert!(story.take("forge").unwrap_err().to_string().contains("no scene `forge`"));
    let after = story.jump_to("square").unwrap();
    assert_eq!((&*after.title, &*offers(&after)), ("Market", "1:well 2:pond"));
}

#[test]
fn the_way_back_ends_at_the_start_and_skips_what_is_gone() {
    let story = village(&Events::default());
    let walk = |actions: &[&str]| {
        actions.iter().map(|id| story.take(id).unwrap().scene).collect::<Vec<_>>()
    };
    assert_eq!(walk(&["forge", "well", "back", "back"]), ["forge", "well", "forge", "square"]);
    assert!(story.viewpoint().action("back").is_none());
    walk(&["forge", "well"]);
    story.remove_scene("forge").unwrap();
    assert_eq!(walk(&["back"]), ["square"]);
}

#[test]
fn a_hook_redirects_and_a_loop_is_an_error() {
    let events = Events::default();
    let story = village(&events);
    events.on_hook("scene/enter/shop", |visit: &mut Event<Visit>| visit.redirect("well"));
    events.on_hook("scene/enter/plain", |visit: &mut Event<Visit>| {
        visit.viewpoint.description = format!("from {:?}", visit.referrer);
        if visit.flag("loop") {
            visit.redirect("forge");
        }
    });
    let update = story.take("forge").unwrap();
    assert_eq!((&*update.scene, &*update.description), ("well", "from Some(\"square\")"));
    story.set_flag("loop", true);
    expect![
        "the redirects go in a loop: square → forge → well → forge; let one of these scenes stay"
    ]
    .assert_eq(&story.take("back").unwrap_err().to_string());
    assert_eq!(story.update(), update);
}

#[test]
fn a_wrong_edit_is_explained() {
    let story = village(&Events::default());
    let errors = [
        story.add_scene(Scene::new("well", "")),
        story.add_scene(Scene::new("back", "")),
        story.add_scene(Scene::new("pond", "").template("a/b")),
        story.copy_scene("wel", "pond"),
        story.connect("well", "moon"),
        story.disconnect("well", "forge"),
        story.edit_scene("well", |scene| scene.id = "pond".into()),
        Story::new(&Events::default(), "roam").start().map(drop),
    ];
    expect![[r#"
        there is a scene `well` already; choose another id, or change that one with `edit_scene`
        a scene cannot have the id `back`; choose another
        `pond` cannot have the template `a/b`: it is one part of a hook's name, so give it a word without `/` and `*`
        there is no scene `wel`; did you mean `well`?
        there is no scene `moon`; `scenes` lists them
        `well` does not lead to `forge`; the map shows what does
        a scene's id cannot change; copy it, and remove the old one
        no starting scene was chosen; have a hook on `story/start` visit one"#]].assert_eq(&errors.map(|error| error.unwrap_err().to_string()).join("\n"));
}

#[test]
fn the_map_marks_the_current_scene_and_stays_small() {
    let story = village(&Events::default());
    story.add_scene(Scene::new("island", "Island")).unwrap();
    story.take("forge").unwrap();
    expect![[r#"
        ○ square  Square
        ├─● forge  Forge  → well  ◀ here
        └─○ well  Well
        ○ island  Island
    "#]]
    .assert_eq(&story.map());
    for number in 0..1000 {
        story
            .add_scene(Scene::new(&number.to_string(), "").connect(&(number + 1).to_string()))
            .unwrap();
    }
    story.connect("square", "0").unwrap();
    story.jump_to("500").unwrap();
    let map = story.map();
    assert!(map.starts_with("● 500") && map.lines().count() == 101, "{map}");
}

#[test]
fn a_hook_sends_a_visitor_back_to_the_referrer() {
    let events = Events::default();
    let story = village(&events);
    events.on_hook("scene/enter/shop", |visit: &mut Event<Visit>| visit.go_back());
    story.take("well").unwrap();
    assert_eq!(story.jump_to("forge").unwrap().scene, "well");
}

#[test]
fn a_visit_goes_on_when_its_scene_is_removed() {
    let story = village(&Events::default());
    story.take("forge").unwrap();
    story.remove_scene("forge").unwrap();
    story.define_context("roam", |turn| {
        turn.revisit();
        Ok(())
    });
    assert_eq!(story.send(Input::event("buy")).unwrap().scene, "forge");
    assert!(story.map().ends_with("● forge, which has been removed  ◀ here\n"));
}
