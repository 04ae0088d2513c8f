//! The arguments of the story's handlers and hooks.

use std::fmt::Display;
use std::ops::{Deref, DerefMut};

use crate::{Action, HostRequest, Input, Params, Scene, Story, StoryError, Viewpoint};

/// The handling of one input. It is the only way to move to another context or scene. A turn derefs
/// to the [`Story`], and every change to the story is undone if the turn fails.
///
/// The hooks `story/start` and `story/input/CONTEXT` are called with a `Turn`.
///
/// ```
/// use sideline_story::{Input, Turn};
/// # let events = sideline_api::Events::default();
/// # let story = sideline_story::Story::new(&events, "roam");
/// # story.add_scene(sideline_story::Scene::new("square", "The square"))?;
///
/// story.define_context("roam", |turn: &mut Turn| match turn.event() {
///     Some("bell") => {
///         turn.set_flag("heard the bell", true);
///         turn.say("A bell rings.");
///         Ok(())
///     }
///     _ => turn.follow(),
/// });
///
/// assert_eq!(story.send(Input::event("bell"))?.messages, ["A bell rings."]);
/// assert!(story.flag("heard the bell"));
/// # Ok::<(), sideline_story::StoryError>(())
/// ```
#[derive(Debug)]
pub struct Turn {
    pub(crate) story: Story,
    pub(crate) input: Input,
    pub(crate) leads_to: Option<String>,
    pub(crate) destination: Option<(String, Params)>,
    pub(crate) failure: Option<StoryError>,
    pub(crate) is_finished: bool,
}

impl Turn {
    pub(crate) fn new(story: &Story, input: Input) -> Self {
        let (leads_to, destination, failure, is_finished) = Default::default();
        Self { story: story.clone(), input, leads_to, destination, failure, is_finished }
    }

    /// Returns the id of the action that was taken, or `None` for an event. The story has checked
    /// that the action was offered.
    pub fn action(&self) -> Option<&str> {
        self.input.is_action.then_some(&self.input.name)
    }

    /// Returns the name of the event that was sent, or `None` for an action. The name has not been
    /// checked.
    pub fn event(&self) -> Option<&str> {
        (!self.input.is_action).then_some(&self.input.name)
    }

    /// Returns the input's parameters.
    pub fn params(&self) -> &Params {
        &self.input.params
    }

    /// Makes another context the active one. The turn fails if the game has none of that name.
    pub fn enter(&mut self, context: &str) {
        match self.story.handler_of(context) {
            Ok(_) => self.story.state_mut().place.context = context.into(),
            Err(error) => self.fail(error),
        }
    }

    /// Visits a scene after the handlers have returned. If this is called several times, the last
    /// call wins.
    pub fn visit(&mut self, scene: &str) {
        self.visit_with(scene, Params::default());
    }

    /// Like [`visit`](Self::visit), with parameters.
    pub fn visit_with(&mut self, scene: &str, params: Params) {
        self.destination = Some((scene.into(), params));
    }

    /// Visits the current scene again, so that the viewpoint shows what has changed. If that scene
    /// is gone, the current visit continues unchanged.
    pub fn revisit(&mut self) {
        let viewpoint = self.story.state().place.viewpoint.clone();
        if self.open_scene(&viewpoint.scene).is_some() {
            self.visit_with(&viewpoint.scene, viewpoint.params.clone());
        }
    }

    /// Returns to the previous scene, or to the starting scene if there is none.
    pub fn go_back(&mut self) {
        self.visit(Action::BACK);
    }

    /// Visits the scene that the action leads to, with the action's parameters. It fails for an
    /// input that does not lead anywhere.
    pub fn follow(&mut self) -> Result<(), StoryError> {
        let Input { name, is_action, params } = &self.input;
        match &self.leads_to {
            _ if *is_action && name == Action::BACK => self.go_back(),
            Some(scene) => self.destination = Some((scene.clone(), params.clone())),
            None => {
                let context = self.context();
                return Err(format!("`{name}` means nothing in the context `{context}`").into());
            }
        }
        Ok(())
    }

    /// Adds a message to the update.
    pub fn say(&mut self, message: impl Display) {
        let message = message.to_string();
        self.story.state_mut().place.messages.push(message);
    }

    /// Adds a request to the update. The host receives it only if the turn succeeds.
    pub fn request(&mut self, request: HostRequest) {
        self.story.state_mut().place.requests.push(request);
    }

    /// Marks the input as handled, so that the context does not get it. Call this from a hook.
    pub fn finish(&mut self) {
        self.is_finished = true;
    }

    /// Fails the turn from a hook. The sender gets this error, and the story is left as it was.
    pub fn fail(&mut self, error: impl Into<StoryError>) {
        self.failure.get_or_insert(error.into());
    }
}

impl Deref for Turn {
    type Target = Story;

    fn deref(&self) -> &Story {
        &self.story
    }
}

/// The argument of the hook `scene/enter/TEMPLATE`. It derefs to the [`Turn`].
///
/// ```
/// use sideline_api::Event;
/// use sideline_story::{Scene, Visit};
/// # let events = sideline_api::Events::default();
/// # let story = sideline_story::Story::new(&events, "roam");
/// # story.add_scene(sideline_story::Scene::new("square", "The square"))?;
///
/// story.add_scene(Scene::new("vault", "The vault").template("locked"))?;
/// events.on_hook("scene/enter/locked", |visit: &mut Event<Visit>| {
///     if !visit.flag("has key") {
///         visit.redirect("square");
///     }
/// });
///
/// assert_eq!(story.jump_to("vault")?.scene, "square");
/// story.set_flag("has key", true);
/// assert_eq!(story.jump_to("vault")?.scene, "vault");
/// # Ok::<(), sideline_story::StoryError>(())
/// ```
#[derive(Debug)]
pub struct Visit {
    /// The scene that the player comes from. `None` at the start.
    pub referrer: Option<String>,
    /// The scene that is being visited.
    pub scene: std::sync::Arc<Scene>,
    /// The parameters of the visit.
    pub params: Params,
    /// What the player will see, which the hook can modify.
    pub viewpoint: Viewpoint,
    pub(crate) turn: Turn,
}

impl Visit {
    /// Visits another scene instead of this one.
    pub fn redirect(&mut self, scene: &str) {
        self.turn.visit(scene);
    }

    /// Redirects to the referrer.
    pub fn go_back(&mut self) {
        match self.referrer.as_ref().filter(|referrer| **referrer != self.scene.id) {
            Some(referrer) => self.turn.visit(referrer),
            None => self.turn.go_back(),
        }
    }
}

impl Deref for Visit {
    type Target = Turn;

    fn deref(&self) -> &Turn {
        &self.turn
    }
}

impl DerefMut for Visit {
    fn deref_mut(&mut self) -> &mut Turn {
        &mut self.turn
    }
}
