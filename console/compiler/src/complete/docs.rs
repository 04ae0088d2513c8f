//! Gets the page of a type or a module: from the toolchain's docs, or else from rustdoc.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use sideline_common::messages::reply::{Reply, Status};
use sideline_common::messages::{GameEnd, ToGame};
use tempfile::TempDir;

use super::page::Page;
use crate::build::toolset::Toolset;
use crate::codegen;
use crate::codegen::memory::Memory;
use crate::game::GameInfo;
use crate::game::obstacle::Obstacle;
use crate::game::toolchain::Toolchain;
use crate::rustc::{Deadline, Failure};
use crate::system::key::Key;

const MOST_PAGES: usize = 256;

/// The template's module that contains everything which the game's preludes import.
pub const PRELUDES: &str = "__sideline_preludes";

/// Where rustdoc puts the page that it was asked for.
const OUTPUT: &str = "line/documented";

/// The prefixes that the file name of an item's page can have. A primitive's page is not that of
/// its module.
const KINDS: [&str; 11] = [
    "primitive",
    "struct",
    "enum",
    "trait",
    "union",
    "type",
    "fn",
    "constant",
    "static",
    "macro",
    "derive",
];

#[derive(Default)]
pub struct DocIndex {
    pages: HashMap<Key, Rc<Page>>,
    /// The folder with a page for each item of the preludes. On a dependency graph like Bevy's, a
    /// run of rustdoc takes many seconds, and hardly longer for all the items than for one.
    of_preludes: Option<TempDir>,
    /// Why rustdoc failed in this request. It is not started again before the next one.
    failure: Option<String>,
    /// The last failure that was written to the console.
    shown: Option<String>,
}

impl DocIndex {
    /// Ends a request. If rustdoc failed in it, the reply says why, and keeps what was found.
    pub fn report(&mut self, reply: Reply, runtime: &dyn GameEnd) -> Reply {
        let Some(failure) = self.failure.take() else { return reply };
        // The failure is printed because a list of completions has no place for a message. It is
        // printed only once, because each keystroke asks for a new list.
        if reply.items.is_some() && self.shown.replace(failure.clone()).as_ref() != Some(&failure) {
            runtime.send(ToGame::Warn(failure.clone()));
        }
        Reply { status: Status::Error, message: Some(failure), ..reply }
    }

    /// Returns the page for `path`, which is empty if there is no such item or rustdoc failed.
    /// Returns `None` if the request was cancelled.
    pub fn page(
        &mut self,
        path: &str,
        memory: &Memory,
        game: &GameInfo,
        toolset: &mut Toolset,
        deadline: &mut Deadline<'_>,
    ) -> Option<Rc<Page>> {
        let memory = if path == PRELUDES { &Memory::default() } else { memory };
        let file = codegen::documenting(path, memory, game);
        let key = Key::default().with(&file);
        if !self.pages.contains_key(&key) {
            let mut page = installed(path, &Toolchain::of(game.record).docs());
            // The pages of the preludes apply only if no line has declared something that may
            // affect the path.
            let is_plain = || file == codegen::documenting(path, &Memory::default(), game);
            if let Some(name) = name_in_preludes(path, game).filter(|_| is_plain()) {
                self.page(PRELUDES, memory, game, toolset, deadline)?;
                let folder = self.of_preludes.as_ref().map(|it| it.path().join(OUTPUT));
                page = folder.and_then(|folder| read(&folder.join("Subject"), name));
            }
            if page.is_none() {
                if self.failure.is_none() {
                    match toolset.document(&file, deadline) {
                        Ok(folder) => {
                            page = read(&folder.path().join(OUTPUT), "Subject");
                            if path == PRELUDES {
                                self.of_preludes = Some(folder);
                            }
                        }
                        Err(Failure::Cancelled) => return None,
                        // The typed path names nothing.
                        Err(Failure::Errors(errors))
                            if path != PRELUDES && !errors[0].spans.is_empty() => {}
                        Err(Failure::Errors(mut errors)) => {
                            let said = errors.swap_remove(0).message;
                            self.failure = Some(Obstacle::RustdocFailed(said).to_string());
                        }
                        Err(Failure::Obstacle(cause)) => self.failure = Some(cause.to_string()),
                    }
                }
                if self.failure.is_some() {
                    return Some(Rc::default());
                }
            }
            if self.pages.len() == MOST_PAGES {
                self.pages.clear();
            }
            self.pages.insert(key, Rc::new(page.unwrap_or_default()));
        }
        self.pages.get(&key).cloned()
    }
}

fn name_in_preludes<'a>(path: &'a str, game: &GameInfo) -> Option<&'a str> {
    let (module, name) = path.trim_start_matches(':').rsplit_once("::")?;
    let glob = format!("::{module}::*");
    game.prelude_globs.iter().any(|one| one.replace(' ', "") == glob).then_some(name)
}

fn installed(path: &str, docs: &Path) -> Option<Page> {
    let mut parts: Vec<&str> = path.trim_start_matches(':').split("::").collect();
    match parts[..] {
        ["std" | "core" | "alloc", ..] => {
            let name = parts.pop()?;
            let folder: PathBuf = parts.into_iter().collect();
            let folder = docs.join(folder);
            // The module's page is preferred, because `std::f32` means the module.
            read_file(&folder.join(name).join("index.html")).or_else(|| read(&folder, name))
        }
        [primitive] => read_file(&docs.join(format!("std/primitive.{primitive}.html"))),
        _ => None,
    }
}

fn read(folder: &Path, name: &str) -> Option<Page> {
    let mut files = KINDS
        .iter()
        .map(|kind| format!("{kind}.{name}.html"))
        .chain([format!("{name}/index.html")]);
    files.find_map(|file| read_file(&folder.join(file)))
}

fn read_file(file: &Path) -> Option<Page> {
    let html = fs::read_to_string(file).ok()?;
    match html.split_once("content=\"0;URL=").and_then(|(_, rest)| rest.split('"').next()) {
        Some(moved) => Some(Page::read(&fs::read_to_string(file.with_file_name(moved)).ok()?)),
        None => Some(Page::read(&html)),
    }
}
