use serde::{Deserialize, Serialize};
use sideline_api::runtime::output::{self, OutputKind};
use sideline_api::{Context, Event, Properties};

use crate::{Scene, Story, StoryError, StoryGame};

/// The property in which a plugin remembers what it has installed.
const INSTALLED: &str = "story/installed";

/// The scenes that a plugin adds to the story, and the connections into them. They can be visited
/// only while that plugin is running.
///
/// ```
/// use sideline_api::Context;
/// use sideline_story::{Module, Scene};
/// # struct Game(sideline_story::Story);
/// # impl sideline_story::StoryGame for Game {
/// #     type Saved = ();
/// #     fn story(&self) -> &sideline_story::Story { &self.0 }
/// #     fn to_saved(&self) {}
/// #     fn restore(&mut self, (): ()) {}
/// # }
/// # let events = sideline_api::Events::default();
/// # let story = sideline_story::Story::new(&events, "roam");
/// # story.add_scene(sideline_story::Scene::new("square", "The square"))?;
/// # let mut game = Game(story.clone());
/// # let mut services = sideline_api::runtime::Services::default();
/// # let cx = &mut services.call(&mut game, None, Context::<Game>::new);
///
/// // In the plugin's `init`:
/// Module::new("smithy")
///     .scene(Scene::new("forge", "The forge"))
///     .entrance("square", "forge")
///     .install(cx);
/// assert_eq!(story.scenes(), ["forge", "square"]);
///
/// // In its `on_unregister`:
/// Module::uninstall(cx);
/// assert_eq!(story.scenes(), ["square"]);
/// # Ok::<(), sideline_story::StoryError>(())
/// ```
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
    /// Creates a module without scenes.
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

    /// Adds the module to the story. Call it in a plugin's `init`, which runs after its
    /// registration and after each reload. The module is installed again whenever a save is loaded,
    /// since the save may be older than the module.
    ///
    /// What is already installed keeps its edits, unless its definition has changed. A scene whose
    /// id is taken, or an entrance from a scene that does not exist, is reported and skipped.
    pub fn install<Game: StoryGame>(self, cx: &mut Context<'_, Game>) {
        let (story, name) = (cx.game.story().clone(), self.name.clone());
        self.apply(&story, cx.properties());
        let again = move |cx: &mut Context<'_, Game>, _: &Event<'_, ()>| {
            self.apply(&cx.game.story().clone(), cx.properties());
        };
        story.0.modules.borrow_mut().insert(name, cx.events.on("story/loaded", again));
    }

    /// Removes the scenes and entrances that this plugin has installed. Call it in the plugin's
    /// `on_unregister`.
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
            output::write_line(OutputKind::Warn, row);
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

    /// Removes the scenes and entrances that `later` lacks. A designer may have removed them
    /// already.
    fn remove_missing_from(&self, later: &Self, story: &Story) {
        for (from, to) in self.entrances.iter().filter(|way| !later.entrances.contains(way)) {
            let _ = story.disconnect(from, to);
        }
        for scene in self.scenes.iter().filter(|scene| !later.has(&scene.id)) {
            story.state_mut().scenes.put(&scene.id, None);
        }
    }
}
