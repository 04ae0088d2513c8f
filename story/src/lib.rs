//! Dialogue, shops and quests as one state with no UI, which the Sideline console can drive.
//!
//! A front end sends an [`Input`] to the [`Story`], and shows the [`Update`] that comes back. The
//! active *context*, a mode such as roaming or shopping, decides what the input means, and acts
//! through a [`Turn`]. [`Scene`]s are data. Visiting one builds a [`Viewpoint`], which hooks can
//! modify. [`Saves`] stores all of this on disk.
//!
//! ```
//! use sideline_api::{Event, Events};
//! use sideline_story::{Scene, Story, Turn, Visit};
//!
//! let events = Events::default();
//! let story = Story::new(&events, "roam");
//! story.define_context("shop", Turn::follow);
//! story.add_scene(Scene::new("square", "The square").connect("forge"))?;
//! story.add_scene(Scene::new("forge", "The forge").template("shop"))?;
//! events.on_hook("story/start", |turn: &mut Event<Turn>| turn.visit("square"));
//! events.on_hook("scene/enter/shop", |visit: &mut Event<Visit>| visit.enter("shop"));
//!
//! story.start()?;
//! assert_eq!(story.take("forge")?.context, "shop");
//! # Ok::<(), sideline_story::StoryError>(())
//! ```

mod error;
mod form;
mod handling;
mod input;
mod keys;
mod map;
mod module;
mod saves;
mod scene;
mod story;
mod table;
mod turn;
mod undoable;
mod update;
mod viewpoint;
#[cfg(feature = "watch")]
mod watching;

pub use error::StoryError;
pub use form::{Field, FieldKind, Form};
pub use input::{Input, Params};
pub use keys::Key;
pub use module::Module;
pub use saves::{Saves, StoryGame};
pub use scene::{Connection, Scene};
pub use story::Story;
pub use table::{Table, TableFolder};
pub use turn::{Turn, Visit};
pub use update::{HostRequest, Update};
pub use viewpoint::{Action, Attachment, Group, Viewpoint};
