//! What handlers are given.

use std::fmt::Display;
use std::ops::{Deref, DerefMut};

use crate::{Action, HostRequest, Input, Params, Scene, Story, StoryError, Viewpoint};

/// The handling of one input, and the only way to another context or scene. It derefs to the
/// story, and all that is done to that is taken back if the turn fails.
///
/// It is the context of the hooks `story/start` and `story/input/CONTEXT`.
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

    /// The id of the action that was taken, which was on offer. `None` for an event.
    pub fn action(&self) -> Option<&str> {
        self.input.is_action.then_some(&self.input.name)
    }

    /// The name of the event that was sent, which nothing has checked. `None` for an action.
    pub fn event(&self) -> Option<&str> {
        (!self.input.is_action).then_some(&self.input.name)
    }

    /// The input's.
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

    /// Has a scene visited when the handlers have returned. The last call counts.
    pub fn visit(&mut self, scene: &str) {
        self.visit_with(scene, Params::default());
    }

    /// The same with parameters.
    pub fn visit_with(&mut self, scene: &str, params: Params) {
        self.destination = Some((scene.into(), params));
    }

    /// Has the current scene visited anew, for a viewpoint that shows what has changed. If that
    /// scene is gone, the visit goes on as it is.
    pub fn revisit(&mut self) {
        let viewpoint = self.story.state().place.viewpoint.clone();
        if self.open_scene(&viewpoint.scene).is_some() {
            self.visit_with(&viewpoint.scene, viewpoint.params.clone());
        }
    }

    /// Takes the way back. Where there is none, the story goes to its starting scene.
    pub fn go_back(&mut self) {
        self.visit(Action::BACK);
    }

    /// Goes where the action leads, with its parameters. It fails for any other input.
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

    /// Asks something of the host, which hears of it only if the turn succeeds.
    pub fn request(&mut self, request: HostRequest) {
        self.story.state_mut().place.requests.push(request);
    }

    /// For a hook that has dealt with the input, so that the context is not asked.
    pub fn finish(&mut self) {
        self.is_finished = true;
    }

    /// For a hook: the sender gets this error, and the story is left as it was.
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

/// The context of the hook `scene/enter/TEMPLATE`. It derefs to the [`Turn`].
#[derive(Debug)]
pub struct Visit {
    /// The scene that the player comes from. `None` at the start.
    pub referrer: Option<String>,
    /// The one that is visited.
    pub scene: std::sync::Arc<Scene>,
    /// What the visit was given.
    pub params: Params,
    /// To alter.
    pub viewpoint: Viewpoint,
    pub(crate) turn: Turn,
}

impl Visit {
    /// Has another scene visited in the place of this one.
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
