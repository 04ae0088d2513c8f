//! The story through its public API.

mod handling;
mod saves;
mod scenes;
mod tables;

use sideline_api::{Event, Events};
use sideline_story::{Scene, Story, Turn, Update};

fn village(events: &Events) -> Story {
    let story = Story::new(events, "roam");
    story.define_context("shop", Turn::follow);
    story
        .add_scene(Scene::new("square", "Square").connect("forge").connect_as("well", "Drink"))
        .unwrap();
    story.add_scene(Scene::new("forge", "Forge").template("shop").connect("well")).unwrap();
    story.add_scene(Scene::new("well", "Well")).unwrap();
    events.on_hook("story/start", |turn: &mut Event<Turn>| turn.visit("square"));
    story.start().unwrap();
    story
}

fn offers(update: &Update) -> String {
    let rows = update.actions().map(|it| format!("{}:{}", it.hotkey.unwrap_or('-'), it.id));
    rows.collect::<Vec<_>>().join(" ")
}

/// All that can be seen of it.
fn picture(story: &Story) -> String {
    let scenes: Vec<_> = story.scenes().iter().map(|id| story.scene(id)).collect();
    format!("{story:?} {} {:?} {scenes:?}", story.update(), story.viewpoint())
}
