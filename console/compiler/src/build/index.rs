//! Finds existing builds: those loaded into the game, the drafts in memory, and the files on disk.

use std::collections::{HashMap, VecDeque};
use std::io;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use sideline_common::messages::GameEnd;
use sideline_common::messages::library::{Library, LineLibrary};
use sideline_common::messages::reply::Build;

use super::disk_cache::DiskCache;
use super::loading;
use crate::build::line::{Compiled, LoadedLine};
use crate::codegen::{Adjustments, Evidence, Generated, Prepared};
use crate::game::GameInfo;
use crate::game::obstacle::Obstacle;
use crate::rustc::Artifact;
use crate::rustc::diagnostics::Translator;
use crate::system::key::Key;

/// How many drafts stay in memory, which is enough to undo a few keystrokes. A draft is saved to
/// disk only when it is run.
const MOST_DRAFTS: usize = 16;

/// A build that has not been loaded into the game.
pub struct Unloaded {
    pub compiled: Compiled,
    artifact: Artifact,
    is_on_disk: bool,
}

impl Unloaded {
    pub fn new(generated: Arc<Generated>, artifact: Artifact, game: &GameInfo) -> Self {
        let warnings = Translator::new(&generated, game).translate_all(&artifact.warnings);
        let compiled = Compiled { generated, warnings, widths: OnceLock::new() };
        Self { compiled, artifact, is_on_disk: false }
    }
}

pub enum Stored {
    Loaded(Arc<LoadedLine>),
    Unloaded(Box<Unloaded>),
}

/// A build, the attempt of the line that it can run, and how the build was obtained.
pub type Found = (Stored, Arc<Generated>, Build);

pub struct BuildIndex {
    game: Arc<GameInfo>,
    /// Each loaded build, under its own key and under the key of its shape.
    loaded: HashMap<Key, Arc<LoadedLine>>,
    drafts: VecDeque<Box<Unloaded>>,
    /// The adjustments that made a line compile, by the key of its first attempt.
    adjustments: HashMap<Key, Adjustments>,
    cache: Option<DiskCache>,
}

impl BuildIndex {
    pub fn new(game: Arc<GameInfo>, cache: Option<DiskCache>) -> Self {
        Self {
            game,
            loaded: HashMap::new(),
            drafts: VecDeque::new(),
            adjustments: HashMap::new(),
            cache,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.loaded.is_empty() && self.drafts.is_empty()
    }

    /// Looks among the loaded builds and then among the drafts. A draft that is found is removed
    /// from the index.
    pub fn find_in_memory(&mut self, attempts: &[Arc<Generated>]) -> Option<Found> {
        let loaded = keys(attempts).find_map(|(key, wanted)| {
            let code = self.loaded.get(&key)?;
            Some((Stored::Loaded(code.clone()), wanted.clone(), code.compiled.serves(wanted)?))
        });
        loaded.or_else(|| {
            let (at, wanted, build) = self.drafts.iter().enumerate().find_map(|(at, draft)| {
                attempts
                    .iter()
                    .find_map(|wanted| Some((at, wanted, draft.compiled.serves(wanted)?)))
            })?;
            Some((Stored::Unloaded(self.drafts.remove(at)?), wanted.clone(), build))
        })
    }

    /// Looks in the disk cache. A cached build may come from another text of the same shape, so
    /// `prepare` must return that text's attempts in the same context.
    pub fn find_on_disk(
        &self,
        attempts: &[Arc<Generated>],
        prepare: impl Fn(&str) -> Prepared,
    ) -> Option<Found> {
        keys(attempts).filter(|(_, wanted)| wanted.is_reusable).find_map(|(key, wanted)| {
            let artifact = self.cache.as_ref()?.get(key)?;
            let generated = match artifact.source == wanted.typed {
                true => wanted.clone(),
                false => match prepare(&artifact.source) {
                    Prepared::Code(others) => {
                        others.into_iter().find(|other| shape_key(other) == Some(key))?
                    }
                    _ => return None,
                },
            };
            let found =
                Unloaded { is_on_disk: true, ..Unloaded::new(generated, artifact, &self.game) };
            let build = found.compiled.serves(wanted)?;
            Some((Stored::Unloaded(Box::new(found)), wanted.clone(), build))
        })
    }

    pub fn adjustments(&self, first: &Generated, trusts_disk: bool) -> Option<Adjustments> {
        let key = adjustments_key(first);
        let on_disk = || {
            serde_json::from_str(&self.cache.as_ref().filter(|_| trusts_disk)?.get(key)?.source)
                .ok()
        };
        self.adjustments.get(&key).cloned().or_else(on_disk)
    }

    /// Returns what has been saved for a file that gives no library.
    pub fn saved(&self, generated: &Generated) -> Option<Artifact> {
        self.cache.as_ref()?.get(generated.key)
    }

    pub fn save(&mut self, generated: &Generated, artifact: &Artifact) {
        // If saving fails, the file is merely compiled again.
        let cache = self.cache.as_mut().filter(|_| generated.is_reusable);
        let _ = cache.map(|cache| cache.put(generated.key, artifact));
    }

    /// Remembers the adjustments that made a line compile. Those of a draft are not saved to disk.
    pub fn keep_adjustments(
        &mut self,
        first: &Generated,
        adjustments: &Adjustments,
        is_draft: bool,
    ) {
        let (key, source) =
            (adjustments_key(first), serde_json::to_string(adjustments).unwrap_or_default());
        if let Some(cache) = self.cache.as_mut().filter(|cache| {
            !is_draft
                && first.is_reusable
                && cache.get(key).is_none_or(|saved| saved.source != source)
        }) {
            // If saving fails, the line is merely compiled again.
            let _ = cache.put(key, &Artifact { source, ..Artifact::default() });
        }
        self.adjustments.insert(key, adjustments.clone());
    }

    pub fn keep_draft(&mut self, draft: Box<Unloaded>) {
        self.drafts.truncate(MOST_DRAFTS - 1);
        self.drafts.push_front(draft);
    }

    /// Loads the build into the game and saves it to the disk cache. The inner result tells whether
    /// saving worked.
    #[expect(unsafe_code, reason = "it knows where its builds come from")]
    pub fn load(
        &mut self,
        build: Unloaded,
        runtime: &dyn GameEnd,
        folder: &Path,
    ) -> Result<(Arc<LoadedLine>, io::Result<()>), Obstacle> {
        let generated = build.compiled.generated.clone();
        let has_statics =
            generated.claims.iter().any(|claim| matches!(claim.evidence, Evidence::Static(_)));
        let symbols = generated.claims.iter().filter_map(|claim| match &claim.evidence {
            Evidence::Layout(symbol) | Evidence::Static(symbol) => Some(symbol.clone()),
            Evidence::File(_) | Evidence::Impls(_) => None,
        });
        let library = Library {
            id: generated.key.to_number(),
            file: loading::new_file_in(folder),
            is_shared: has_statics,
            line: Some(LineLibrary {
                check_id: generated.key.short(),
                layout_symbols: symbols.collect(),
                source_map: generated.source_map(),
            }),
        };
        // SAFETY: rustc has just built it for this game, or it was in the cache, with a valid
        // checksum, under a key that includes the game's identity.
        let stated =
            unsafe { loading::load((&self.game, runtime), library, &build.artifact.library) }?
                .layouts;
        let shape = shape_key(&generated).filter(|_| build.compiled.warnings.is_empty());
        let saved = match &mut self.cache {
            Some(cache) if generated.is_reusable && !build.is_on_disk => {
                // The first build of a shape keeps the shape's key. A later line that could not use
                // that build is saved under its own key.
                let key = shape.filter(|&shape| cache.get(shape).is_none());
                cache.put(key.unwrap_or(generated.key), &build.artifact)
            }
            _ => Ok(()),
        };
        let has_empty_slot = build.artifact.has_empty_slot;
        let code = Arc::new(LoadedLine { compiled: build.compiled, stated, has_empty_slot });
        self.loaded.extend([generated.key].into_iter().chain(shape).map(|key| (key, code.clone())));
        Ok((code, saved))
    }
}

fn adjustments_key(first: &Generated) -> Key {
    shape_key(first).unwrap_or(first.key).with("lessons")
}

fn shape_key(generated: &Generated) -> Option<Key> {
    generated.shape.as_ref().map(|shape| shape.key)
}

/// Returns the keys under which a build for the line may be stored, best first.
fn keys(attempts: &[Arc<Generated>]) -> impl Iterator<Item = (Key, &Arc<Generated>)> {
    let exact = attempts.iter().map(|attempt| (attempt.key, attempt));
    exact.chain(attempts.iter().filter_map(|attempt| Some((shape_key(attempt)?, attempt))))
}
