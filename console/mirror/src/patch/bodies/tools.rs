//! The rustc and the linker for one patch of bodies. They are started before the save, so that rustc
//! has loaded the game's crates by then.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use sideline_build::artifacts;

use super::skeleton::{Skeleton, crate_name, preamble};
use crate::outline::resolve::Outlines;
use crate::outline::{CrateId, crate_id};
use crate::patch::link::Linker;
use crate::rustc::invocation::Invocation;
use crate::rustc::messages::{self, Diagnostic};
use crate::rustc::waiting::Waiting;

const ROOT: &str = "root.rs";
const OBJECT: &str = "bodies.o";

/// The skeleton is written below one of these folders, under the path that its panics are to name.
const RELATIVE: &str = "relative";
const ABSOLUTE: &str = "absolute";

pub struct Tools {
    pub crate_id: CrateId,
    pub folder: PathBuf,
    rustc: Waiting,
    linker: Option<Waiting>,
}

impl Tools {
    /// `kept` is the folder with the metadata of the workspace's crates. `original` has built this one.
    pub fn start(
        (outlines, kept): (&Outlines, &Path),
        id: &CrateId,
        original: &Invocation,
        linker: &Linker<'_>,
    ) -> anyhow::Result<Self> {
        let folder = linker.folder.to_owned();
        let root = preamble(&outlines[id]) + "include!(::__sideline_macros::standard_input!());";
        fs::write(folder.join(ROOT), root)?;

        let metadata = |id: &CrateId| kept.join(format!("lib{id}.rmeta"));
        let mut files = Vec::from_iter(outlines.keys().map(metadata));
        files.extend(outlines.values().flat_map(|outline| outline.externs.values().cloned()));
        let by_id = files.into_iter().map(|file| (crate_name(&crate_id(&file)), file));
        let externs = original.externs().into_iter().chain(by_id).map(|(name, file)| {
            let id = crate_id(&file);
            let file = if outlines.contains_key(&id) { metadata(&id) } else { file };
            format!("{name}={}", file.display())
        });
        let trimmed = artifacts::trimmed_folder(&original.out_folder().join(OBJECT));
        // A backtrace needs no more than the rows.
        let has_rows =
            original.values("-C").any(|it| it.starts_with("debuginfo=") && it != "debuginfo=0");
        let invocation = externs
            .fold(original.clone().without("--extern", ""), |all, it| all.with("--extern", it))
            .with(
                "--extern",
                format!(
                    "__sideline_macros={}",
                    linker.settings.agent_crate("sideline_macros").display()
                ),
            )
            .replacing("", ROOT)
            .replacing("--crate-type", "rlib")
            .replacing("--emit", "obj")
            .replacing("--json", "artifacts")
            .replacing("--remap-path-prefix", format!("{RELATIVE}="))
            .with("--remap-path-prefix", format!("{ABSOLUTE}={}", root_of(kept).display()))
            .without("--out-dir", "")
            .without("-C", "incremental")
            .without("-C", "extra-filename")
            .with("-C", "codegen-units=1")
            .with("-C", if has_rows { "debuginfo=line-tables-only" } else { "debuginfo=0" })
            // No two patches may have a closure with the same `TypeId`.
            .with("-C", format!("metadata={}", folder.display()).replace(' ', ""))
            .with("-L", format!("dependency={}", kept.display()))
            .with("-L", format!("dependency={}", trimmed.display()))
            .with("-o", OBJECT);
        let rustc =
            Waiting::start(invocation.command(&folder.join("arguments"))?.current_dir(&folder))?;
        Ok(Self { crate_id: id.clone(), folder, rustc, linker: linker.start_for_bodies()? })
    }

    /// Returns the library, if rustc accepts the skeleton and each of its warnings `is_fine`.
    pub fn run(
        mut self,
        shown: &Path,
        skeleton: &Skeleton,
        (linker, aliases): (&Linker<'_>, &HashMap<String, String>),
        is_fine: impl Fn(&Diagnostic) -> bool,
    ) -> Option<PathBuf> {
        let file = match shown.strip_prefix(root_of(&self.folder)) {
            Ok(rest) => Path::new(ABSOLUTE).join(rest),
            Err(_) if shown.is_relative() => Path::new(RELATIVE).join(shown),
            // The file is on another drive. Joining its path would lead to the file itself.
            Err(_) => return None,
        };
        fs::create_dir_all(self.folder.join(file.parent()?)).ok()?;
        fs::write(self.folder.join(&file), &skeleton.source).ok()?;
        let mut is_written = false;
        let outcome = messages::read(self.rustc.send(file.to_str()?), |announcement, _| {
            is_written = announcement.contains(r#""emit":"obj""#);
            !is_written
        });
        (is_written && outcome.ok()?.warnings.iter().all(is_fine)).then_some(())?;
        linker.link_bodies(self.linker, OBJECT, aliases).ok()
    }
}

fn root_of(path: &Path) -> &Path {
    path.ancestors().last().unwrap_or(path)
}
