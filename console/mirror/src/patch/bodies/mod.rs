//! The quick way to a patch: if only bodies of functions in one file have changed, they are compiled
//! alone, against the last whole build. Whatever is in doubt here is left to a whole build.

mod diff;
mod skeleton;
mod tools;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use syn::visit::Visit;
use xxhash_rust::xxh3::xxh3_64;

use self::diff::Split;
use self::skeleton::Skeleton;
pub use self::tools::Tools;
use super::link::Linker;
use super::notes::{in_use, running};
use super::version::Version;
use crate::live::digest::{Digest, Function, Words, hash_of_file};
use crate::live::{Reader, Uses};
use crate::open::marked_in;
use crate::outline::CrateId;
use crate::outline::resolve::{Outlines, Target};
use crate::rustc::invocation::Invocation;
use crate::rustc::messages::Diagnostic;
use crate::wrapper::{BuiltGame, CrateParts};

/// A body with one of these words may declare an item, or depend on how its crate is built.
const HARD_WORDS: &str = "enum env fn impl include include_bytes include_str lazy_static \
    macro_rules mod option_env static struct thread_local trait type union";

/// What the last whole build has left to compile against, and what has been replaced since.
pub struct Baseline {
    outlines: Outlines,
    invocations: BTreeMap<CrateId, Invocation>,
    /// The folder with the metadata of the workspace's crates.
    folder: PathBuf,
    aliases: HashMap<String, String>,
    last_edited: Option<CrateId>,
    /// The keys of the functions that are called anew while the game plays.
    in_use: BTreeSet<String>,
    /// Each source file as it was built, and as it is running if that differs.
    texts: BTreeMap<PathBuf, (String, Option<String>)>,
}

pub struct NewBodies {
    file: PathBuf,
    text: String,
    pub module: Target,
    pub skeleton: Skeleton,
    /// What the bodies add to the functions that are held as values, and to the trait objects.
    pub held: Words,
    pub trait_objects: Words,
}

impl Baseline {
    pub fn new(
        game: &BuiltGame,
        version: &Version,
        folder: &Path,
        aliases: HashMap<String, String>,
    ) -> anyhow::Result<Self> {
        let (mut outlines, mut invocations) = (Outlines::new(), BTreeMap::new());
        for CrateParts { outline, invocation } in game.crate_parts()? {
            invocations.insert(outline.id.clone(), invocation);
            outlines.insert(outline.id.clone(), outline);
        }
        let sources =
            version.digest.inputs.iter().filter(|it| it.0.extension().is_some_and(|it| it == "rs"));
        let texts = sources.filter_map(|(file, hash)| {
            let text =
                fs::read_to_string(file).ok().filter(|it| xxh3_64(it.as_bytes()) == *hash)?;
            Some((file.clone(), (text, None)))
        });
        let (folder, last_edited) = (folder.into(), None);
        let in_use =
            in_use(version).difference(&running(version)).map(|key| key.to_string()).collect();
        Ok(Self {
            outlines,
            invocations,
            folder,
            aliases,
            last_edited,
            in_use,
            texts: texts.collect(),
        })
    }

    /// Returns the files that are not as the running code has them.
    pub fn unsaved<'a>(&'a self, version: &'a Version) -> impl Iterator<Item = &'a PathBuf> {
        let differs = |(file, built): &(&PathBuf, &u64)| {
            let running = self.texts.get(*file).and_then(|(_, running)| running.as_ref());
            hash_of_file(file).ok() != Some(running.map_or(**built, |it| xxh3_64(it.as_bytes())))
        };
        version.digest.inputs.iter().filter(differs).map(|(file, _)| file)
    }

    /// Returns whether any body has been replaced since the last whole build.
    pub fn has_bodies(&self) -> bool {
        self.texts.values().any(|(_, running)| running.is_some())
    }

    /// Takes over what is known about the user's work from the baseline before this one.
    pub fn follow(&mut self, earlier: &Self) {
        self.last_edited.clone_from(&earlier.last_edited);
    }

    pub fn accept(&mut self, bodies: NewBodies) {
        self.last_edited = Some(bodies.module.crate_id);
        self.texts.entry(bodies.file).and_modify(|(_, running)| *running = Some(bodies.text));
    }

    /// Returns `None` if the edit takes a whole build.
    pub fn new_bodies(&self, version: &Version) -> Option<NewBodies> {
        let [file] = Vec::from_iter(self.unsaved(version))[..] else { return None };
        let ((built, running), text) = (self.texts.get(file)?, fs::read_to_string(file).ok()?);
        let (saved, before) = (Split::of(&text)?, Split::of(running.as_ref().unwrap_or(built))?);
        let as_built = if running.is_some() { &Split::of(built)? } else { &before };
        let (reader, mut held, mut functions) =
            (Reader::new(&self.outlines), Words::new(), Vec::new());
        let mut module = None;
        for (position, changed) in saved.changes_from(&before)? {
            let place = (file.clone(), as_built.start_of(position)?);
            // A file can be a module of two crates.
            let mut all = version.digest.functions.iter().filter(|(_, it)| it.place == place);
            let ((key, function), None) = (all.next()?, all.next()) else { return None };
            let own =
                Target { crate_id: key.split(' ').next()?.into(), path: function.module.clone() };
            let mut uses = Uses::default();
            uses.visit_block(changed.body);
            let words = reader.text(changed.body, &[]).words;
            let is_plain = self.in_use.contains(key)
                && uses.closures.is_empty()
                && self.is_plain(function, &words, &version.digest);
            (is_plain && *module.get_or_insert(own.clone()) == own).then_some(())?;
            held.extend(uses.held());
            functions.push((changed, function.signature.hash));
        }
        let (module, trait_objects) = (module?, reader.trait_objects.take());
        let skeleton = Skeleton::new(&self.outlines, &module, &text, &functions)?;
        Some(NewBodies { file: file.clone(), text, module, skeleton, held, trait_objects })
    }

    /// Returns whether the function's switch is all that it takes, and the user need be told nothing.
    fn is_plain(&self, function: &Function, new_words: &Words, digest: &Digest) -> bool {
        let Function { is_switched, is_generic, has_point, loops, closures, .. } = function;
        let macros = self.outlines.values().flat_map(|outline| &outline.all_macros);
        let declaring = macros.filter(|(_, declares)| *declares).map(|(name, _)| &**name);
        let mut hard = HARD_WORDS.split_whitespace().chain(declaring);
        *is_switched
            && !(*is_generic || *has_point || closures.is_some())
            && loops.is_empty()
            && !function.declares_items
            && !hard.any(|word| new_words.contains(word))
            && new_words.is_disjoint(&digest.unopened)
    }

    /// Returns the crate whose bodies are most likely to be edited next.
    pub fn likely_crate(&self, version: &Version) -> Option<&CrateId> {
        let size = |id: &&CrateId| {
            version.digest.functions.keys().filter(|it| it.starts_with(*id)).count()
        };
        self.last_edited.as_ref().or_else(|| self.outlines.keys().max_by_key(size))
    }

    pub fn start_tools(&self, id: &CrateId, linker: &Linker<'_>) -> anyhow::Result<Tools> {
        Tools::start((&self.outlines, &self.folder), id, &self.invocations[id], linker)
    }

    /// Returns the library, or `None` if rustc objects or the bodies would mean something else.
    pub fn compile(
        &self,
        bodies: &NewBodies,
        tools: Tools,
        version: &Version,
        linker: &Linker<'_>,
    ) -> Option<PathBuf> {
        let NewBodies { file, module, skeleton, .. } = bodies;
        let is_relative = self.invocations[&module.crate_id].input().is_some_and(Path::is_relative);
        let shown = file.strip_prefix(&version.digest.workspace).ok().filter(|_| is_relative);
        // A member that the mirror has opened may hide what the function means in its own crate.
        let is_faithful = |warning: &Diagnostic| {
            marked_in(&warning.message).is_none_or(|(id, key)| {
                let mut homes =
                    version.digest.marked.get(&format!("{id} {key}")).into_iter().flatten();
                id == module.crate_id && homes.any(|home| module.path.starts_with(home))
            })
        };
        tools.run(shown.unwrap_or(file), skeleton, (linker, &self.aliases), is_faithful)
    }
}
