//! What the wrapper leaves for the command about each binary that it has built.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};
use std::{env, fs};

use anyhow::Context;
use serde::{Deserialize, Serialize};
use sideline_common::messages::build_record::{BuildRecord, StampedCrate, StampedFile};
use sideline_common::messages::project::{Project, SCOPE_CRATE};
use xxhash_rust::xxh3::xxh3_64;

use super::binary::metadata_of;
use super::unit::{self, DIGEST, INVOCATION, OUTLINE, Unit};
use super::{Settings, symbol_table};
use crate::live::digest::{Digest, hash_of};
use crate::outline::resolve::Outlines;
use crate::outline::{CrateId, Outline, Survey, crate_id, is_extern_name};
use crate::rustc::invocation::Invocation;

const FILE: &str = "game.json";

/// The folder that has a file for each binary, with the path of its [`FILE`].
const INDEX: &str = "games";

/// The agent's crates that lines have no use for.
const UNNAMED: [&str; 3] = ["sideline_agent", "sideline_hooks", "sideline_macros"];

/// A file's size and modification time.
type Stamp = (u64, SystemTime);

#[derive(Clone, Serialize, Deserialize)]
pub struct BuiltGame {
    executable: Stamp,
    pub package: String,
    pub manifest_folder: PathBuf,
    options: Vec<(String, String)>,
    dependency_folders: Vec<PathBuf>,
    /// The crates that lines can name.
    externs: BTreeMap<String, (PathBuf, Stamp)>,
    /// The metadata of each of the workspace's crates.
    crates: Vec<PathBuf>,
    /// A hash of the other crates' files, and of the options.
    pub(crate) surroundings: u64,
    pub(crate) linker: String,
    pub project: Project,
    pub survey: Survey,
}

/// One of the workspace's crates, and the options with which its mirror was compiled.
pub struct CrateParts {
    pub outline: Outline,
    pub invocation: Invocation,
}

impl BuiltGame {
    pub(super) fn record(
        unit: &Unit,
        main: &Invocation,
        (outlines, linked): (&Outlines, &[PathBuf]),
        (scope, mut project): (PathBuf, Project),
    ) -> anyhow::Result<()> {
        // Of two crates with one name, the later stays.
        let mut externs = vec![(unit.name().to_owned(), unit.library("rmeta"))];
        externs.retain(|(name, _)| is_extern_name(name));
        let (own, others): (Vec<_>, Vec<_>) =
            unit.settings.agent_crates.iter().cloned().partition(|it| it.0.starts_with("sideline"));
        externs.extend(others);
        externs.extend(outlines.values().flat_map(|outline| outline.externs.clone()));
        externs.extend(unit.invocation.externs().into_iter().chain(own));
        externs.push((SCOPE_CRATE.into(), scope));
        let externs = externs.into_iter().filter(|(name, _)| !UNNAMED.contains(&&**name));
        let externs = externs.map(|(name, file)| {
            let file = metadata_of(file);
            Ok((name, (file.clone(), stamp(&file)?)))
        });

        let mut survey = Survey::default();
        for part in outlines.values().map(|outline| outline.survey.clone()) {
            survey.candidates.extend(part.candidates);
            survey.rows_found.extend(part.rows_found);
            survey.reads_input |= part.reads_input;
            survey.has_overlay |= part.has_overlay;
        }
        let mut dependency_folders = unit.invocation.dependency_folders();
        dependency_folders.push(unit.invocation.out_folder().into());
        let direct = outlines.values().flat_map(|outline| outline.externs.values().cloned());
        let all = BTreeSet::from_iter(linked.iter().cloned().chain(direct.map(metadata_of)));
        let (crates, others): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|file| outlines.contains_key(&crate_id(file)));
        // A procedural macro is among the direct dependencies only.
        let stamps = Vec::from_iter(others.iter().map(|file| stamp(file).ok()));
        let linker =
            unit.invocation.values("-C").filter_map(|it| it.strip_prefix("linker=")).last();
        (project.is_portable, project.symbols) =
            (unit.settings.is_portable, symbol_table::file_of(unit));
        let game = Self {
            surroundings: hash_of((&others, stamps, Vec::from_iter(outlines.keys()))),
            crates,
            linker: linker.unwrap_or("cc").into(),
            executable: stamp(&unit.executable())?,
            package: env::var("CARGO_PKG_NAME")?,
            manifest_folder: env::var("CARGO_MANIFEST_DIR")?.into(),
            options: main.options().map(|(option, value)| (option.into(), value.into())).collect(),
            dependency_folders,
            externs: externs.collect::<std::io::Result<_>>()?,
            project,
            survey,
        };
        unit.write(FILE, &game)?;
        let (index, file) = (unit.settings.folder.join(INDEX), unit.folder.join(FILE));
        fs::create_dir_all(&index)?;
        let name = xxh3_64(file.as_os_str().as_encoded_bytes()).to_string();
        Ok(fs::write(index.join(name), serde_json::to_vec(&file)?)?)
    }

    /// Returns the record of the build that made this very executable.
    pub fn of(executable: &Path, settings: &Settings) -> Option<Self> {
        let (wanted, index) =
            (stamp(executable).ok()?, fs::read_dir(settings.folder.join(INDEX)).ok()?);
        let files = index.flatten().filter_map(|entry| unit::read::<PathBuf>(&entry.path()));
        files.filter_map(|file| unit::read::<Self>(&file)).find(|game| game.executable == wanted)
    }

    pub(crate) fn crate_folders(&self) -> impl Iterator<Item = PathBuf> {
        self.crates.iter().map(|file| Unit::folder_of(file))
    }

    pub(crate) fn libraries(&self) -> impl Iterator<Item = PathBuf> {
        self.crates.iter().map(|file| file.with_extension("rlib"))
    }

    pub(crate) fn digests(&self) -> anyhow::Result<Vec<(CrateId, Digest)>> {
        let read = |file: &PathBuf| {
            let digest = unit::read(&Unit::folder_of(file).join(DIGEST));
            Ok((crate_id(file), digest.context("the target folder has been changed")?))
        };
        self.crates.iter().map(read).collect()
    }

    pub(crate) fn crate_parts(&self) -> anyhow::Result<Vec<CrateParts>> {
        let read = |folder: PathBuf| {
            let parts = unit::read(&folder.join(OUTLINE)).zip(unit::read(&folder.join(INVOCATION)));
            let (outline, invocation) = parts.context("the target folder has been changed")?;
            Ok(CrateParts { outline, invocation })
        };
        self.crate_folders().map(read).collect()
    }

    /// Makes the record name links to the workspace's metadata, which the next edit will replace.
    pub(crate) fn keep_crates_in(&mut self, folder: &Path) -> std::io::Result<()> {
        let scope = self.externs.get(SCOPE_CRATE).map(|(file, _)| file.clone());
        for file in self.crates.iter().chain(&scope) {
            let kept = folder.join(file.file_name().unwrap_or_default());
            // cargo's build folder may be on another disk. A copy has another time, and so another stamp.
            fs::hard_link(file, &kept).or_else(|_| fs::copy(file, &kept).map(drop))?;
            for entry in self.externs.values_mut().filter(|(named, _)| named == file) {
                *entry = (kept.clone(), stamp(&kept)?);
            }
        }
        self.dependency_folders.insert(0, folder.into());
        Ok(())
    }

    /// Returns the record in the form that the compiler takes. It is never freed.
    pub fn build_record(&self, settings: &Settings) -> &'static BuildRecord {
        let text = |text: &str| &*text.to_owned().leak();
        let path = |path: &Path| text(&path.to_string_lossy());
        let externs = self.externs.iter().map(|(name, (file, (size, modified)))| {
            let modified_nanos = modified.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
            // No checksum is needed, since a file whose time has changed is from another build.
            let file = StampedFile { path: path(file), size: *size, modified_nanos, checksum: 0 };
            StampedCrate { name: text(name), files: vec![file].leak() }
        });
        let options = self.options.iter().map(|(option, value)| (text(option), text(value)));
        Box::leak(Box::new(BuildRecord {
            rustc: path(&settings.program("rustc")),
            rustc_version: text(&settings.rustc_version),
            package: Some(text(&self.package)),
            manifest_folder: Some(path(&self.manifest_folder)),
            options: Vec::from_iter(options).leak(),
            dependency_folders: Vec::from_iter(self.dependency_folders.iter().map(|it| path(it)))
                .leak(),
            externs: Vec::from_iter(externs).leak(),
            ..BuildRecord::UNRECORDED
        }))
    }
}

fn stamp(file: &Path) -> std::io::Result<Stamp> {
    let facts = fs::metadata(file)?;
    Ok((facts.len(), facts.modified()?))
}
