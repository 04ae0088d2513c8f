//! A game made for testing the console: it has one of each thing that a line must share with it.

#![expect(missing_docs, reason = "only tests use it")]

use std::cell::Cell;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};

use sideline_api::EntityId;

#[derive(sideline_api::Expose)]
pub struct World {
    /// Points so far.
    ///
    /// This row is not shown.
    pub score: u32,
    pub names: Vec<String>,
    pub r#type: char,
    /// Too large to be copied to the stack.
    pub heights: [u8; 200_000],
    /// Called in every frame.
    pub callbacks: Vec<Box<dyn FnMut()>>,
    #[expose(skip)]
    pub frames: u32,
    _secret: u8,
}

impl Default for World {
    fn default() -> Self {
        let names = vec!["ada".into(), "bo".into()];
        Self {
            score: 0,
            names,
            r#type: 'w',
            heights: [0; _],
            callbacks: Vec::new(),
            frames: 0,
            _secret: 7,
        }
    }
}

impl World {
    pub fn reset_score(&mut self) {
        self.score = 0;
    }
}

pub mod prelude {
    pub use crate::next_id;

    /// Has the name of a type in Sideline's own prelude.
    #[derive(Debug)]
    pub struct Color;
}

/// What the game's own logger, panic hook and allocator have seen.
pub static LOGGED: Mutex<Vec<String>> = Mutex::new(Vec::new());
pub static PANICS_SEEN: AtomicU32 = AtomicU32::new(0);
pub static BYTES_ALLOCATED: AtomicUsize = AtomicUsize::new(0);

thread_local!(pub static FRAMES_ON_THIS_THREAD: Cell<u32> = const { Cell::new(0) });

pub fn next_id() -> u32 {
    static LAST: AtomicU32 = AtomicU32::new(0);
    LAST.fetch_add(1, Ordering::Relaxed) + 1
}

pub fn never_called_by_the_game() -> &'static str {
    "kept"
}

pub fn panic_in_the_game() {
    panic!("the game's own bug");
}

pub fn panic_on_a_thread_of_the_game() {
    std::thread::spawn(panic_in_the_game);
}

/// An entity is a place in `names`.
impl sideline_api::Entities for World {
    fn find_entity(&self, name: &str) -> Option<EntityId> {
        Some(EntityId(self.names.iter().position(|other| other == name)? as u64))
    }

    fn entity_name(&self, entity: EntityId) -> Option<String> {
        self.names.get(entity.0 as usize).cloned()
    }
}

/// Has a method that is in a vtable for some `T` only.
pub trait Bag<T> {
    fn copies(&self) -> u8
    where
        T: Clone,
    {
        9
    }
}

impl<T> Bag<T> for u8 {}

impl<T> Bag<T> for String {}

/// Holds a trait object that its name does not show.
pub struct Holder<T>(pub Box<dyn Bag<T>>);

impl<T> Holder<T> {
    pub fn new(bag: impl Bag<T> + 'static) -> Self {
        Self(Box::new(bag))
    }
}

/// Declares a type, as the macros of many crates do.
#[macro_export]
macro_rules! unit_struct {
    ($visibility:vis $name:ident) => {
        #[derive(Debug)]
        $visibility struct $name;
    };
}

/// Writes an impl with an associated type, which the text of its call does not show.
#[macro_export]
macro_rules! count_in {
    ($owner:ty, $item:ty) => {
        impl Iterator for $owner {
            type Item = $item;

            fn next(&mut self) -> Option<$item> {
                None
            }
        }
    };
}
