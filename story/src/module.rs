use serde::{Deserialize, Serialize};
use sideline_api::runtime::output::{self, OutputKind};
use sideline_api::{Context, Event, Properties};

use crate::{Scene, Story, StoryError, StoryGame};

/// The property in which a plugin remembers what it has installed.
const INSTALLED: &str = "story/installed";

/// The scenes that a plugin brings to the story, and the ways into them. They can be visited only
/// while that plugin runs.
#[derive(Clone, Debug)]
pub struct Module {
    name: String,
    contents: Contents,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Contents {
    scenes: Vec<Scene>,
    entrances: Vec<(String, String)>,
}

impl Module {
    /// Without scenes so far.
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), contents: Contents::default() }
    }

    /// Adds a scene.
    pub fn scene(mut self, scene: Scene) -> Self {
        self.contents.scenes.push(Scene { module: Some(self.name.clone()), ..scene });
        self
    }

    /// Adds a connection from a scene that is not the module's own.
    pub fn entrance(mut self, from: &str, to: &str) -> Self {
        self.contents.entrances.push((from.into(), to.into()));
        self
    }

    /// For a plugin's `init`, which follows its registration and each reload. It is done again
    /// after a save is loaded, which may be from before the module.
    ///
    /// What is installed already keeps its edits, unless its definition has changed. A scene whose
    /// id is another's, or an entrance that starts nowhere, is reported and left out.
    pub fn install<Game: StoryGame>(self, cx: &mut Context<'_, Game>) {
        let (story, name) = (cx.game.story().clone(), self.name.clone());
        self.apply(&story, cx.properties());
        let again = move |cx: &mut Context<'_, Game>, _: &Event<'_, ()>| {
            self.apply(&cx.game.story().clone(), cx.properties());
        };
        story.0.modules.borrow_mut().insert(name, cx.events.on("story/loaded", again));
    }

    /// For a plugin's `on_unregister`: removes the scenes and the entrances that it remembers.
    pub fn uninstall<Game: StoryGame>(cx: &mut Context<'_, Game>) {
        Self::remove(&cx.game.story().clone(), cx.properties());
    }

    fn remove(story: &Story, properties: &mut Properties) {
        Self::new("").apply(story, properties);
        properties.remove(INSTALLED);
    }

    fn apply(&self, story: &Story, properties: &mut Properties) {
        let earlier: Contents = properties.get(INSTALLED).unwrap_or_default();
        earlier.remove_missing_from(&self.contents, story);
        let mut installed = self.contents.clone();
        installed.scenes.retain(|scene| {
            earlier.scenes.contains(scene) || self.succeeds(earlier.replace(scene, story))
        });
        installed.entrances.retain(|way @ (from, to)| {
            earlier.entrances.contains(way)
                || self.succeeds(story.edit_scene(from, |scene| scene.link(to, None)))
        });
        properties.set(INSTALLED, &installed);
    }

    fn succeeds(&self, result: Result<(), StoryError>) -> bool {
        let report = |error: &StoryError| {
            let row = format_args!("the module `{}` is not installed whole: {error}", self.name);
            output::write_row(OutputKind::Warn, row);
        };
        result.inspect_err(report).is_ok()
    }
}

impl Contents {
    fn has(&self, id: &str) -> bool {
        self.scenes.iter().any(|scene| scene.id == id)
    }

    fn replace(&self, scene: &Scene, story: &Story) -> Result<(), StoryError> {
        if self.has(&scene.id) {
            story.put_scene(scene.clone())
        } else {
            story.add_scene(scene.clone())
        }
    }

    /// Removes what the later one lacks. A designer may have removed it already.
    fn remove_missing_from(&self, later: &Self, story: &Story) {
        for (from, to) in self.entrances.iter().filter(|way| !later.entrances.contains(way)) {
            let _ = story.disconnect(from, to);
        }
        for scene in self.scenes.iter().filter(|scene| !later.has(&scene.id)) {
            story.state_mut().scenes.put(&scene.id, None);
        }
    }
}
