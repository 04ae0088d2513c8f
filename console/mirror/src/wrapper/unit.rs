//! One crate that cargo has asked for, and the folder in which its mirror is kept.

use std::collections::BTreeMap;
use std::env;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use anyhow::Context;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sideline_common::system::canonicalize;
use sideline_link::Format;

use super::mirror::Mirror;
use super::{EDIT_VARIABLE, PROBES_VARIABLE, SETTINGS_VARIABLE, Settings};
use crate::live::digest::{Digest, hash_of_file};
use crate::live::probe::Probe;
use crate::outline::resolve::Outlines;
use crate::outline::{CrateId, Outline, crate_id};
use crate::rustc::folder::{MirrorFolder, escaped};
use crate::rustc::invocation::Invocation;
use crate::source::cfg::Cfg;
use crate::source::normalised;

pub const OUTLINE: &str = "outline.json";
pub const DIGEST: &str = "digest.json";
pub const INVOCATION: &str = "invocation.json";

/// The file in which later builds list the changes that must be left out of this crate.
pub const OBJECTIONS: &str = "objections";

pub struct Unit {
    pub invocation: Invocation,
    pub settings: Settings,
    pub id: CrateId,
    /// What cargo expects after the crate's name in the names of its files.
    pub suffix: String,
    /// The folder in which cargo runs rustc.
    pub workspace: PathBuf,
    pub folder: PathBuf,
    pub is_edit: bool,
    pub probes: Vec<Probe>,
}

impl Unit {
    pub fn new(
        mut invocation: Invocation,
        settings: Settings,
        workspace: PathBuf,
    ) -> io::Result<Self> {
        // With MSVC cargo wants no hash in a binary's name, but its library must have one.
        let (suffix, is_binary) = (invocation.file_suffix().to_owned(), is_binary(&invocation));
        let hash = invocation.values("-C").find_map(|it| it.strip_prefix("metadata="));
        if let Some(hash) = hash.filter(|_| is_binary && suffix.is_empty()).map(str::to_owned) {
            invocation = invocation.with("-C", format!("extra-filename=-{hash}"));
        }
        let name = invocation.value("--crate-name").unwrap_or_default();
        let id = format!("{name}{}", invocation.file_suffix());
        let folder = invocation.out_folder().join(format!("{id}.sideline"));
        fs::create_dir_all(&folder)?;
        // cargo builds the crate again if this file is newer than the build, so it starts out old.
        if let Ok(objections) = File::create_new(folder.join(OBJECTIONS)) {
            objections.set_modified(SystemTime::UNIX_EPOCH)?;
        }
        let probes =
            env::var(PROBES_VARIABLE).map_or(Ok(Vec::new()), |it| serde_json::from_str(&it))?;
        let is_edit = env::var_os(EDIT_VARIABLE).is_some();
        Ok(Self { invocation, settings, id, suffix, workspace, folder, is_edit, probes })
    }

    /// Returns the folder of the crate whose library is in this file.
    pub fn folder_of(library: &Path) -> PathBuf {
        library.with_file_name(format!("{}.sideline", crate_id(library)))
    }

    pub fn name(&self) -> &str {
        self.invocation.value("--crate-name").unwrap_or_default()
    }

    pub fn is_binary(&self) -> bool {
        is_binary(&self.invocation)
    }

    pub fn library(&self, extension: &str) -> PathBuf {
        self.invocation.out_folder().join(format!("lib{}.{extension}", self.id))
    }

    /// Returns a file that cargo expects of a binary.
    pub fn output(&self, extension: &str) -> PathBuf {
        self.invocation
            .out_folder()
            .join(format!("{}{}", self.name(), self.suffix))
            .with_extension(extension)
    }

    pub fn executable(&self) -> PathBuf {
        self.output(if self.settings.format() == Format::Pe { "exe" } else { "" })
    }

    pub fn read<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        read(&self.folder.join(name))
    }

    pub fn write(&self, name: &str, value: &impl Serialize) -> anyhow::Result<()> {
        let file = self.folder.join(name);
        fs::write(&file, serde_json::to_vec(value)?)
            .with_context(|| format!("cannot write {}", file.display()))
    }

    pub fn command(&self, invocation: &Invocation, purpose: &str) -> io::Result<Command> {
        invocation.command(&self.folder.join(format!("{purpose}.arguments")))
    }

    /// Returns the options of a crate that the wrapper writes itself.
    pub fn for_own_crate(&self, source: &str, text: &str) -> io::Result<Invocation> {
        let file = self.folder.join(source);
        fs::write(&file, text)?;
        let edition = self.invocation.value("--edition").unwrap_or_default().max("2021").to_owned();
        Ok((self.invocation.clone().replacing("", file.display()))
            .replacing("--edition", edition)
            .replacing("--cap-lints", "allow")
            .without("--extern", "")
            .without("-l", "")
            .without("-C", "incremental")
            .with("-C", format!("metadata={source}"))
            .with("-L", format!("dependency={}", self.invocation.out_folder().display())))
    }

    /// Asks rustc which `cfg` options are set, unless it has answered for the same arguments before.
    pub fn cfg(&self) -> anyhow::Result<Cfg> {
        let asking = self.invocation.clone().without("", "").without("--emit", "");
        let asking = asking.with("--print", "cfg");
        let question = format!("{:?}", Vec::from_iter(asking.options()));
        let known = self.read::<(String, String)>("cfg.json").filter(|it| it.0 == question);
        if let Some((_, printed)) = known {
            return Ok(Cfg::new(&printed));
        }
        let printed = String::from_utf8(self.command(&asking, "cfg")?.output()?.stdout)?;
        self.write("cfg.json", &(question, &printed))?;
        Ok(Cfg::new(&printed))
    }

    /// Returns the outlines of the workspace's crates below this one, and the folder of each.
    pub fn dependencies(&self) -> (Outlines, Vec<(CrateId, PathBuf)>) {
        let (mut outlines, mut folders) = (Outlines::new(), Vec::new());
        let mut open: Vec<_> = self.invocation.externs().into_values().collect();
        while let Some(library) = open.pop() {
            let folder = Self::folder_of(&library);
            if !outlines.contains_key(&crate_id(&library))
                && let Some(outline) = read::<Outline>(&folder.join(OUTLINE))
            {
                open.extend(outline.externs.values().cloned());
                folders.push((outline.id.clone(), folder));
                outlines.insert(outline.id.clone(), outline);
            }
        }
        (outlines, folders)
    }

    /// Builds a library or a test. cargo is told of the metadata as soon as it is written.
    pub fn build_library(&self, mirror: &mut Mirror<'_>) -> anyhow::Result<bool> {
        mirror.compile(self.invocation.clone(), &mut |announcement, _| eprintln!("{announcement}"))
    }

    /// Makes the dep-info that rustc has written for the mirror stand for the original. Returns the
    /// files that it lists, each with its hash.
    pub fn correct_dep_info(
        &self,
        mirror: &MirrorFolder,
        has_probes: bool,
    ) -> anyhow::Result<BTreeMap<PathBuf, u64>> {
        let file = self.invocation.out_folder().join(format!("{}.d", self.id));
        let text = mirror.restore_paths(&fs::read_to_string(&file)?);
        let read = text
            .lines()
            .filter(|row| !row.starts_with('#'))
            .filter_map(|row| row.strip_suffix(':'));
        let read = read.map(|path| normalised(&self.workspace.join(path.replace("\\ ", " "))));
        let inputs =
            read.filter_map(|path| Some((path.clone(), hash_of_file(&path).ok()?))).collect();

        let objections = format!(": {} ", escaped(&self.folder.join(OBJECTIONS)));
        let mut text = text.replacen(": ", &objections, 1) + "\n";
        let variables = [
            (SETTINGS_VARIABLE, true),
            (EDIT_VARIABLE, self.is_binary()),
            (PROBES_VARIABLE, has_probes),
        ];
        for (name, _) in variables.into_iter().filter(|(_, matters)| *matters) {
            let value = env::var(name).map(|value| format!("={}", value.replace('\\', r"\\")));
            text += &format!("# env-dep:{name}{}\n", value.unwrap_or_default());
        }
        fs::write(&file, &text).and_then(|()| fs::write(self.output("d"), &text))?;
        Ok(inputs)
    }

    /// Has a change left out of a crate that is already built, which takes another run of cargo.
    pub fn object(&self, folder: &Path, key: &str) -> anyhow::Result<()> {
        let outline = read::<Outline>(&folder.join(OUTLINE)).context("an outline is missing")?;
        let mut objections = File::options().append(true).open(folder.join(OBJECTIONS))?;
        objections.write_all(format!("{} {key}\n", outline.source_hash).as_bytes())?;
        fs::create_dir_all(&self.settings.folder)?;
        Ok(fs::write(self.settings.rebuild_request(), "")?)
    }
}

fn is_binary(invocation: &Invocation) -> bool {
    invocation.values("--crate-type").any(|kind| kind == "bin")
        && invocation.values("--emit").any(|kinds| kinds.contains("link"))
}

pub fn read<T: DeserializeOwned>(file: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(file).ok()?).ok()
}

/// Has cargo build each crate again that has the place of a probe, and not yet the probe.
pub fn touch_crates_of(probes: &[Probe], folders: &[PathBuf]) -> io::Result<()> {
    for folder in folders.iter().filter(|_| !probes.is_empty()) {
        let Digest { inputs, values, probes: known, .. } =
            read(&folder.join(DIGEST)).unwrap_or_default();
        let files = Vec::from_iter(inputs.keys().flat_map(canonicalize));
        let is_here = |it: &Probe| {
            it.row().is_some_and(|row| files.contains(&row.file))
                || values.keys().any(|path| it.is_for(path))
        };
        if probes.iter().any(|it| !known.contains_key(&it.id) && is_here(it)) {
            File::options().append(true).open(folder.join(OBJECTIONS))?.write_all(b"\n")?;
        }
    }
    Ok(())
}
