//! The game's own scenes, and what their templates add to a visit. Modules bring the rest.

use sideline_api::{Event, Events};
use sideline_story::{Action, Group, Scene, Story, StoryError, Turn, Visit};

use super::{DAY, OGRE_SLAIN, QUEST_TAKEN, on_visit};

pub fn add(story: &Story, events: &Events) {
    let scenes = [
        Scene::new("square", "The square")
            .description(
                "Crates, bombs and a nervous turret. Something large snores beyond the gate.",
            )
            .template("square")
            .connect_as("jane", "Talk to Jane")
            .connect_as("guard", "Talk to the guard")
            .connect_as("inn", "Rest at the inn")
            .connect_as("lair", "Go through the gate"),
        Scene::new("jane", "Jane")
            .description("“An ogre has moved in behind the gate, and none of us can sleep.”")
            .template("dialogue"),
        Scene::new("guard", "The guard")
            .description("“Fists will not do against an ogre. A pedlar comes by on even days.”")
            .template("dialogue"),
        Scene::new("inn", "The inn").template("calendar"),
        Scene::new("lair", "The ogre's lair").template("battle"),
        Scene::new("feast", "The news spreads")
            .description("Jane and the guard come to the gate to see for themselves.")
            .template("cutscene"),
    ];
    for scene in scenes {
        story.add_scene(scene).expect("the ids differ");
    }
    // This hook runs early, so that a module can choose a different starting scene.
    events.on_hook("story/start", |turn: &mut Event<'_, Turn>| turn.visit("square")).priority(100);
    on_visit(events, "square", square);
    on_visit(events, "dialogue", dialogue);
    on_visit(events, "calendar", calendar);
    on_visit(events, "cutscene", cutscene);
}

fn square(visit: &mut Visit) -> Result<(), StoryError> {
    if visit.flag(OGRE_SLAIN) {
        visit.viewpoint.description = "Crates, bombs and a nervous turret. All is quiet.".into();
        visit.viewpoint.withdraw("lair");
    }
    visit.viewpoint.offer_in(Group::HIDDEN, Action::new("search", "Look behind the crates"));
    Ok(())
}

fn dialogue(visit: &mut Visit) -> Result<(), StoryError> {
    visit.enter("dialogue");
    match (&*visit.scene.id, visit.flag(QUEST_TAKEN), visit.flag(OGRE_SLAIN)) {
        ("jane", _, true) => {
            visit.viewpoint.description = "“I slept like a log. Thank you!”".into()
        }
        ("jane", true, _) => visit.viewpoint.description = "“The smith has swords.”".into(),
        ("jane", ..) => visit.viewpoint.offer(Action::new("accept", "“I will deal with it.”")),
        _ => {}
    }
    Ok(())
}

fn calendar(visit: &mut Visit) -> Result<(), StoryError> {
    visit.enter("calendar");
    visit.viewpoint.description = format!("The calendar by the bed says day {}.", visit.get(DAY)?);
    visit.viewpoint.offer(Action::new("sleep", "Sleep until morning"));
    Ok(())
}

fn cutscene(visit: &mut Visit) -> Result<(), StoryError> {
    visit.enter("cutscene");
    visit.viewpoint.withdraw(Action::BACK);
    visit.viewpoint.offer(Action::new("skip", "Skip"));
    Ok(())
}
