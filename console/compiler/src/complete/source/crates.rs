//! Finds the source files of the game's crates, from the dep-info that rustc has left beside each.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use sideline_build::artifacts;
use sideline_common::messages::project::{Project, SCOPE_CRATE};

use super::summary::{Summariser, Summary};
use crate::complete::memo::Memo;
use crate::game::GameInfo;
use crate::rustc::files_in_dep_info;
use crate::system::key::Key;

/// The files that define a type or have an impl for it, by each capitalised word in those headers.
pub type Mentions = BTreeMap<String, Vec<PathBuf>>;

pub struct Crate {
    /// The stem of its files' names, such as `glam-0123456789abcdef`.
    pub id: String,
    pub root: PathBuf,
    pub files: HashSet<PathBuf>,
    /// Whether it is one of the game's own.
    pub is_own: bool,
    features: Option<Vec<String>>,
    dep_info: PathBuf,
    hashes_below: OnceLock<Vec<String>>,
}

/// The crates of one build of the game. Several threads share it.
pub struct Crates {
    /// Where the relative paths in a dep-info may start. A package can be left out of the workspace around it.
    homes: [PathBuf; 2],
    project: Option<Arc<Project>>,
    own: BTreeSet<String>,
    /// The id of each crate that a line can name.
    direct: BTreeMap<String, String>,
    /// The dep-info of each crate in the game's folders, by its id. Some are of other builds.
    dep_infos: BTreeMap<String, PathBuf>,
    found: std::sync::Mutex<HashMap<String, Option<Arc<Crate>>>>,
    summaries: Arc<Memo<Option<Summary>>>,
    mentions: Arc<Memo<Mentions>>,
}

impl Crates {
    /// What `earlier` has read of files that have not changed is taken over.
    pub fn of(game: &GameInfo, earlier: Option<&Self>) -> Self {
        let entries = game.record.dependency_folders.iter().flat_map(fs::read_dir).flatten();
        let files = entries.flatten().map(|entry| entry.path());
        let dep_infos = files.filter(|file| file.extension().is_some_and(|it| it == "d"));
        let direct =
            game.record.crates().map(|it| (it.name.into(), id_of(it.files[0].path.as_ref())));
        Self {
            homes: [game.workspace(), game.record.home()],
            project: game.project.clone(),
            own: game.own_crates().into_iter().map(String::from).collect(),
            direct: direct.collect(),
            dep_infos: dep_infos
                .filter_map(|file| Some((file.file_stem()?.to_str()?.into(), file.clone())))
                .collect(),
            found: Default::default(),
            summaries: earlier.map_or_else(|| Memo::of(game), |it| it.summaries.clone()),
            mentions: earlier.map_or_else(|| Memo::of(game), |it| it.mentions.clone()),
        }
    }

    /// Returns the id of the crate that `user` knows by this name. Without a user, it is a line, or a
    /// type's name as rustc prints it, which may have any crate of the game in it.
    pub fn id_of(&self, name: &str, user: Option<&Crate>) -> Option<String> {
        let aliases = self.project.as_ref().map(|project| &project.crate_ids);
        let Some(user) = user.filter(|it| !it.id.starts_with(SCOPE_CRATE)) else {
            let exact = [Some(&self.direct), aliases];
            let exact = if user.is_some() { [exact[1], exact[0]] } else { exact };
            let exact = exact.into_iter().flatten().find_map(|ids| ids.get(name)).cloned();
            return exact.or_else(|| {
                self.namesakes(name).next()?;
                let mut users = self.direct.values().filter_map(|id| self.get(id));
                users.find_map(|user| self.below(name, &user))
            });
        };
        // The game may have renamed a dependency.
        self.below(name, user).or_else(|| self.direct.get(name).filter(|_| user.is_own).cloned())
    }

    fn below(&self, name: &str, user: &Crate) -> Option<String> {
        self.namesakes(name).find_map(|(id, file)| {
            let metadata = user.dep_info.with_file_name(format!("lib{}.rmeta", user.id));
            let hashes = user.hashes_below.get_or_init(|| artifacts::hashes_below(&metadata));
            hashes.iter().any(|it| artifacts::hash_of(file) == Some(it)).then(|| id.clone())
        })
    }

    fn namesakes(&self, name: &str) -> impl Iterator<Item = (&String, &PathBuf)> {
        // A full stop is the next character after a hyphen.
        self.dep_infos.range(format!("{name}-")..format!("{name}."))
    }

    /// Returns the game's own crates.
    pub fn own(&self) -> impl Iterator<Item = Arc<Crate>> {
        self.own.iter().filter_map(|name| self.get(&self.id_of(name, None)?))
    }

    /// Returns `None` if the crate's source is not on this machine.
    pub fn get(&self, id: &str) -> Option<Arc<Crate>> {
        let found = || self.found.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        let known = found().get(id).cloned();
        known.unwrap_or_else(|| {
            let read = self.read(id).map(Arc::new);
            found().entry(id.into()).or_insert(read).clone()
        })
    }

    fn read(&self, id: &str) -> Option<Crate> {
        let (dep_info, name) = (self.dep_infos.get(id)?, id.split('-').next()?);
        let text = fs::read_to_string(dep_info).ok()?;
        let first = files_in_dep_info(&text).next()?;
        let home = self.homes.iter().find(|home| home.join(&first).exists())?;
        let files = Vec::from_iter(files_in_dep_info(&text).map(|it| home.join(it)));
        let is_rust = |file: &&PathBuf| file.extension().is_some_and(|it| it == "rs");
        Some(Crate {
            id: id.into(),
            root: files.iter().find(is_rust)?.clone(),
            files: files.iter().filter(is_rust).cloned().collect(),
            is_own: self.own.contains(name),
            features: features_of(dep_info, name),
            dep_info: dep_info.clone(),
            hashes_below: OnceLock::new(),
        })
    }

    /// The summary is `None` if the file cannot be read or parsed.
    pub fn summary(&self, owner: &Crate, file: &Path) -> Arc<Option<Summary>> {
        let (features, is_open) =
            (owner.features.as_deref(), owner.is_own && self.project.is_some());
        let key = stamp(file).with(format!("summary {features:?} {is_open}"));
        self.summaries.get(key, || {
            let text = fs::read_to_string(file).ok()?;
            let text = text.trim_start_matches('\u{feff}');
            Summariser { text, features, is_open }.summarise()
        })
    }

    /// This goes by the starts of rows, since parsing a whole crate would take far longer.
    pub fn mentions(&self, owner: &Crate) -> Arc<Mentions> {
        const STARTS: [&str; 6] = ["enum ", "impl ", "impl<", "struct ", "trait ", "unsafe impl"];
        self.mentions.get(stamp(&owner.dep_info).with("mentions"), || {
            let mut mentions = Mentions::new();
            for file in &owner.files {
                let (text, mut is_in_header) =
                    (fs::read_to_string(file).unwrap_or_default(), false);
                for row in text.lines().map(str::trim_ascii_start) {
                    let bare = row.split_once(' ').filter(|_| row.starts_with("pub"));
                    let bare = bare.map_or(row, |(_, rest)| rest);
                    if is_in_header
                        || row == "impl"
                        || STARTS.iter().any(|start| bare.starts_with(start))
                    {
                        is_in_header = !row.contains(['{', ';']);
                        let words = row.split(|c: char| !c.is_alphanumeric() && c != '_');
                        for word in words.filter(|it| it.starts_with(char::is_uppercase)) {
                            let files = mentions.entry(word.into()).or_default();
                            files.extend(Some(file.clone()).filter(|_| files.last() != Some(file)));
                        }
                    }
                }
            }
            mentions.values_mut().for_each(|files| files.sort());
            mentions
        })
    }
}

/// Returns the id of the crate that has this library or metadata.
fn id_of(file: &Path) -> String {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    stem.strip_prefix("lib").unwrap_or(&stem).into()
}

fn stamp(file: &Path) -> Key {
    let facts = fs::metadata(file).map(|facts| (facts.len(), facts.modified().ok())).ok();
    Key::default().with(format!("{file:?} {facts:?}"))
}

/// Reads the features from cargo's fingerprint. That is private to cargo, so this may well fail.
fn features_of(dep_info: &Path, name: &str) -> Option<Vec<String>> {
    let (hash, file) = (artifacts::hash_of(dep_info)?, format!("lib-{name}.json"));
    let older = artifacts::profile_folder(dep_info).join(".fingerprint");
    let packages = [name.to_owned(), name.replace('_', "-")];
    let older = packages.map(|package| older.join(format!("{package}-{hash}")));
    let mut folders = older.into_iter().chain([dep_info.parent()?.with_file_name("fingerprint")]);
    let text = folders.find_map(|folder| fs::read(folder.join(&file)).ok())?;
    let fingerprint: serde_json::Value = serde_json::from_slice(&text).ok()?;
    serde_json::from_str(fingerprint["features"].as_str()?).ok()
}
