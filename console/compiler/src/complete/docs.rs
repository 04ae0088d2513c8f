//! Gets the page of a type or a module from the source, and keeps it.

use std::sync::Arc;

use super::memo::Memo;
use super::page::Page;
use super::receiver;
use super::source::{Crates, Reader, Reading};
use super::standard::StandardDocs;
use crate::codegen;
use crate::codegen::memory::Memory;
use crate::game::GameInfo;
use crate::system::key::Key;

/// The template's module that contains everything which the game's preludes import.
pub const PRELUDES: &str = "__sideline_preludes";

/// The types of std that lines use most.
const COMMON_TYPES: &str = "Vec String Option Result Iterator f32 i32 u32 usize str slice";

/// What is known of the types of one build of the game. Several threads share it.
pub struct DocIndex {
    crates: Crates,
    standard: Arc<StandardDocs>,
    readings: Memo<Reading>,
    /// What rustdoc has said of the items that the source does not show.
    pub generated: Arc<Memo<Page>>,
}

/// A path, with all that decides what it means.
pub struct Subject {
    /// The file that has rustdoc document it.
    pub file: String,
    pub key: Key,
    /// A name that rustc has printed without its path, because no other item has it.
    unique_name: Option<String>,
}

impl Subject {
    /// Returns `None` if it is not a plain path. One that `is_from_rustc` need not be in scope.
    pub fn new(path: &str, is_from_rustc: bool, memory: &Memory, game: &GameInfo) -> Option<Self> {
        let is_name =
            |it: &str| !it.is_empty() && it.chars().all(|c| c.is_alphanumeric() || c == '_');
        path.split("::").all(is_name).then_some(())?;
        let memory = if path == PRELUDES { &Memory::default() } else { memory };
        let file = codegen::documenting(path, memory, game);
        let unique_name = (is_from_rustc && is_name(path)).then(|| path.to_owned());
        let key = game.identity.with(&file).with([u8::from(unique_name.is_some())]);
        Some(Self { file, key, unique_name })
    }
}

impl DocIndex {
    /// What `earlier` has read of files that have not changed is taken over.
    pub fn of(game: &GameInfo, earlier: Option<&Self>) -> Self {
        Self {
            crates: Crates::of(game, earlier.map(|it| &it.crates)),
            standard: earlier
                .map_or_else(|| StandardDocs::of(game).into(), |it| it.standard.clone()),
            readings: Memo::in_memory(),
            generated: Memo::of(game),
        }
    }

    pub fn read(&self, subject: &Subject) -> Arc<Reading> {
        self.readings.get(subject.key, || self.read_anew(subject))
    }

    /// Returns it only if it has been read already.
    pub fn known(&self, subject: &Subject) -> Option<Arc<Reading>> {
        self.readings.find(subject.key)
    }

    fn read_anew(&self, subject: &Subject) -> Reading {
        Reader::read((&self.crates, &self.standard), &subject.file, subject.unique_name.as_deref())
    }

    /// Reads what the first completions are likely to need, for as long as that `is_wanted`.
    pub fn read_ahead(&self, game: &GameInfo, is_wanted: impl Fn() -> bool) {
        let subject = |path: &str, is_from_rustc: bool| {
            Subject::new(path, is_from_rustc, &Memory::default(), game).filter(|_| is_wanted())
        };
        let of_names = game.names.iter().flat_map(|name| receiver::subjects(&name.type_name));
        of_names.filter_map(|path| subject(&path, true)).for_each(|it| _ = self.read(&it));
        let Some(listing) = subject(PRELUDES, false).map(|it| self.read(&it)) else { return };
        let Reading::Page(listing) = &*listing else { return };
        let types = listing.members.iter().filter(|it| it.kind == "type").map(|it| &*it.label);
        // It is the files that take long, so these pages are not kept.
        for path in COMMON_TYPES.split(' ').chain(types) {
            subject(path, false).inspect(|it| _ = self.read_anew(it));
        }
    }
}
