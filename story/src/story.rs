use std::cell::{Cell, Ref, RefCell, RefMut};
use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sideline_api::{Events, Subscription};

use crate::undoable::Undoable;
use crate::{Group, HostRequest, Scene, StoryError, Turn, Update, Viewpoint};

/// The function with which a context handles an input.
type InputHandler = Rc<dyn Fn(&mut Turn) -> Result<(), StoryError>>;

/// The state of a game's dialogue, shops and quests. A clone is another handle to the same story.
///
/// ```
/// use sideline_api::{Event, Events};
/// use sideline_story::{Scene, Story, Turn};
///
/// let events = Events::default();
/// let story = Story::new(&events, "roam");
/// story.add_scene(Scene::new("square", "The square").connect("well"))?;
/// story.add_scene(Scene::new("well", "The well"))?;
/// events.on_hook("story/start", |turn: &mut Event<Turn>| turn.visit("square"));
///
/// assert_eq!(story.start()?.title, "The square");
/// assert_eq!(story.take("well")?.title, "The well");
/// assert_eq!(story.take("back")?.title, "The square");
/// # Ok::<(), sideline_story::StoryError>(())
/// ```
#[derive(Clone)]
pub struct Story(pub(crate) Rc<Shared>);

pub struct Shared {
    pub events: Events,
    pub first_context: String,
    contexts: RefCell<BTreeMap<String, InputHandler>>,
    /// For each module, a subscription that is active for as long as the module is running.
    pub modules: RefCell<BTreeMap<String, Subscription>>,
    pub is_busy: Cell<bool>,
    /// This is never borrowed while the game's code runs.
    state: RefCell<State>,
}

#[derive(Default)]
pub struct State {
    pub scenes: Undoable<Arc<Scene>>,
    pub flags: Undoable<()>,
    /// The values are MessagePack, so that they outlive the build of the module that declares their
    /// type.
    pub keys: Undoable<Vec<u8>>,
    pub place: Place,
}

/// The part of the state that is small enough to be copied for each event.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Place {
    pub context: String,
    pub viewpoint: Arc<Viewpoint>,
    /// The scenes that led to the current one, with the most recent last.
    pub trail: Vec<String>,
    pub messages: Vec<String>,
    pub requests: Vec<HostRequest>,
    pub is_locked: bool,
}

impl Story {
    /// Creates a story without scenes, whose hooks and events go through `events`. It starts in
    /// `context`, which handles inputs with [`Turn::follow`] until
    /// [`define_context`](Self::define_context) replaces that.
    pub fn new(events: &Events, context: &str) -> Self {
        let place = Place { context: context.into(), ..Place::default() };
        let story = Self(Rc::new(Shared {
            events: events.clone(),
            first_context: context.into(),
            contexts: RefCell::default(),
            modules: RefCell::default(),
            is_busy: Cell::new(false),
            state: RefCell::new(State { place, ..State::default() }),
        }));
        story.define_context(context, Turn::follow);
        story
    }

    /// Adds or replaces a context. `meaning` handles each input while that context is active.
    pub fn define_context(
        &self,
        name: &str,
        meaning: impl Fn(&mut Turn) -> Result<(), StoryError> + 'static,
    ) {
        let _replaced = self.0.contexts.borrow_mut().insert(name.into(), Rc::new(meaning));
    }

    /// The name of the active context.
    pub fn context(&self) -> String {
        self.state().place.context.clone()
    }

    /// Returns the viewpoint of the current visit.
    pub fn viewpoint(&self) -> Viewpoint {
        Viewpoint::clone(&self.state().place.viewpoint)
    }

    /// Returns what a front end should show now.
    pub fn update(&self) -> Update {
        let Place { context, viewpoint, messages, requests, .. } = &self.state().place;
        let is_shown = |group: &&Group| group.name != Group::HIDDEN && !group.actions.is_empty();
        Update {
            context: context.clone(),
            scene: viewpoint.scene.clone(),
            title: viewpoint.title.clone(),
            description: viewpoint.description.clone(),
            template: viewpoint.template.clone(),
            groups: viewpoint.groups.iter().filter(is_shown).cloned().collect(),
            attachments: viewpoint.attachments.clone(),
            messages: messages.clone(),
            requests: requests.clone(),
        }
    }

    /// Drops all input until [`unlock`](Self::unlock) is called. The lock is included in saves.
    pub fn lock(&self) {
        self.state_mut().place.is_locked = true;
    }

    /// Accepts input again.
    pub fn unlock(&self) {
        self.state_mut().place.is_locked = false;
    }

    /// Whether input is dropped.
    pub fn is_locked(&self) -> bool {
        self.state().place.is_locked
    }

    pub(crate) fn state(&self) -> Ref<'_, State> {
        self.0.state.borrow()
    }

    pub(crate) fn state_mut(&self) -> RefMut<'_, State> {
        self.0.state.borrow_mut()
    }

    pub(crate) fn handler_of(&self, context: &str) -> Result<InputHandler, StoryError> {
        let contexts = self.0.contexts.borrow();
        contexts.get(context).cloned().ok_or_else(|| {
            let names: Vec<&str> = contexts.keys().map(String::as_str).collect();
            format!("the game has no context `{context}`, only `{}`", names.join("`, `")).into()
        })
    }
}

impl fmt::Debug for Story {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let State { scenes, place, .. } = &*self.state();
        f.debug_struct("Story")
            .field("context", &place.context)
            .field("scene", &place.viewpoint.scene)
            .field("is_locked", &place.is_locked)
            .field("flags", &self.flags())
            .field("keys", &self.keys())
            .field("scenes", &scenes.all().len())
            .finish()
    }
}
