//! The demo's story: Jane wants an ogre gone, and that takes a sword.

mod battle;
mod contexts;
mod scenes;
mod staging;
mod tables;

use std::collections::BTreeMap;

use sideline_api::{Context, Event, Events};
use sideline_story::{Key, Story, StoryError, Visit};

pub use self::tables::{Enemy, Item, Shop, Tables};
use crate::Game;

/// The player's gold.
pub const GOLD: Key<u32> = Key::new("gold");
/// The player's health.
pub const HEALTH: Key<u32> = Key::new("health");
/// How many of each item the player has.
pub const PACK: Key<BTreeMap<String, u32>> = Key::new("pack");
/// The current day in the game, counted from 1.
pub const DAY: Key<u32> = Key::new("day");

const FULL_HEALTH: u32 = 20;
const QUEST_TAKEN: &str = "quest taken";
const OGRE_SLAIN: &str = "ogre slain";

pub(crate) fn story(events: &Events, tables: &Tables) -> Story {
    let story = Story::new(events, "roam");
    story.add_key(GOLD, 5);
    story.add_key(HEALTH, FULL_HEALTH);
    story.add_key(PACK, BTreeMap::new());
    story.add_key(DAY, 1);
    contexts::define(&story, tables);
    battle::define(&story, events, tables);
    scenes::add(&story, events);
    staging::listen(events);
    events.on("console/ready", |cx: &mut Context<'_, Game>, _: &Event<'_, ()>| {
        if let Err(error) = cx.game.story.start() {
            log::error!("the story cannot start: {error}");
        }
    });
    story
}

/// Subscribes to the visits of a template, with a handler that can fail.
fn on_visit(
    events: &Events,
    template: &str,
    handler: impl Fn(&mut Visit) -> Result<(), StoryError> + 'static,
) -> sideline_api::Subscription {
    events.on_hook(&format!("scene/enter/{template}"), move |visit: &mut Event<'_, Visit>| {
        handler(visit).unwrap_or_else(|error| visit.fail(error));
    })
}
