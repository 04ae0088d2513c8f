use serde::{Deserialize, Serialize};
use sideline_api::{Context, Event, Properties};

use crate::{Scene, Story, StoryError, StoryGame};

/// The property in which a plugin remembers what it has installed.
const INSTALLED: &str = "story/installed";

/// The scenes that a plugin brings to the story, and the ways into them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Module {
    scenes: Vec<Scene>,
    entrances: Vec<(String, String)>,
}

impl Module {
    /// Adds a scene.
    pub fn scene(mut self, scene: Scene) -> Self {
        self.scenes.push(scene);
        self
    }

    /// Adds a connection from a scene that is not the module's own.
    pub fn entrance(mut self, from: &str, to: &str) -> Self {
        self.entrances.push((from.into(), to.into()));
        self
    }

    /// For a plugin's `init`, which follows its registration and each reload. It is done again
    /// after a save is loaded, which may be from before the module.
    ///
    /// A scene that is installed already keeps its edits, unless its definition has changed.
    ///
    /// # Panics
    /// If a scene's id is another's, or an entrance starts nowhere. That pauses the plugin.
    #[track_caller]
    pub fn install<Game: StoryGame>(self, cx: &mut Context<'_, Game>) {
        if let Err(error) = self.apply(&cx.game.story().clone(), cx.properties()) {
            panic!("{error}");
        }
        cx.events.on("story/loaded", move |cx: &mut Context<'_, Game>, _: &Event<'_, ()>| {
            if let Err(error) = self.apply(&cx.game.story().clone(), cx.properties()) {
                panic!("{error}");
            }
        });
    }

    /// For a plugin's `on_unregister`: removes the scenes and the entrances that it remembers.
    pub fn uninstall<Game: StoryGame>(cx: &mut Context<'_, Game>) {
        Self::remove(&cx.game.story().clone(), cx.properties());
    }

    fn remove(story: &Story, properties: &mut Properties) {
        Self::default().take_over(&properties.get(INSTALLED).unwrap_or_default(), story);
        properties.remove(INSTALLED);
    }

    fn apply(&self, story: &Story, properties: &mut Properties) -> Result<(), StoryError> {
        let earlier: Self = properties.get(INSTALLED).unwrap_or_default();
        for scene in &self.scenes {
            scene.check()?;
            if story.has_scene(&scene.id) && !earlier.has(&scene.id) {
                let cure = "give the module's another id, or remove that one";
                return Err(format!("there is a scene `{}` already; {cure}", scene.id).into());
            }
        }
        for (from, _) in self.entrances.iter().filter(|(from, _)| !self.has(from)) {
            story.shared_scene(from)?;
        }
        self.take_over(&earlier, story);
        let is_new =
            |scene: &&Scene| !story.has_scene(&scene.id) || !earlier.scenes.contains(scene);
        self.scenes.iter().filter(is_new).try_for_each(|scene| story.put_scene(scene.clone()))?;
        properties.set(INSTALLED, self);
        let mut new = self.entrances.iter().filter(|way| !earlier.entrances.contains(way));
        new.try_for_each(|(from, to)| story.edit_scene(from, |scene| scene.link(to, None)))
    }

    /// Removes what only the earlier one has. A designer may have removed it already.
    fn take_over(&self, earlier: &Self, story: &Story) {
        for (from, to) in earlier.entrances.iter().filter(|way| !self.entrances.contains(way)) {
            let _ = story.disconnect(from, to);
        }
        for scene in earlier.scenes.iter().filter(|scene| !self.has(&scene.id)) {
            story.state_mut().scenes.put(&scene.id, None);
        }
    }

    fn has(&self, id: &str) -> bool {
        self.scenes.iter().any(|scene| scene.id == id)
    }
}
