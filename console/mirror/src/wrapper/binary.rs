//! Builds a binary as a library that lines can be compiled against, and a tiny `main` that calls it.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::thread;

use anyhow::{Context, ensure};
use sideline_build::artifacts;
use sideline_common::messages::project::{Project, SCOPE_CRATE};

use super::built::BuiltGame;
use super::mirror::Mirror;
use super::unit::Unit;
use super::{executable, logger};
use crate::outline::resolve::Outlines;
use crate::outline::{crate_id, real_name};
use crate::rustc::messages::{self, with_callers};
use crate::scope::ScopeCrate;

const REFUSED_ENTRIES: &str = "refused-entries.json";

pub fn build(unit: &Unit, mirror: &mut Mirror<'_>) -> anyhow::Result<bool> {
    let as_library = (unit.invocation.clone().replacing("--crate-type", "rlib"))
        .replacing("--emit", "dep-info,metadata,link")
        .with("--json", "artifacts");
    thread::scope(|threads| {
        // The scope crate needs only the metadata, so it is built while the machine code is.
        let (mut scope, mut log, mut linked) = (None, None, Vec::new());
        let is_built = mirror.compile(as_library, &mut |announcement, outlines| {
            if announcement.contains(r#""emit":"metadata""#) {
                let (crates, outlines) = (linked_crates(unit, outlines), outlines.clone());
                log = logger::unheard_log(&outlines, &crates).map(PathBuf::from);
                linked.clone_from(&crates);
                scope = Some(threads.spawn(move || build_scope(unit, &outlines, &crates)));
            }
        })?;
        if !is_built {
            return Ok(false);
        }
        let Some(main) = executable::link(unit, log)? else { return Ok(false) };
        let scope = scope.context("rustc has announced no metadata")?.join();
        let (file, project) = scope.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        BuiltGame::record(unit, &main, (&mirror.outlines, &linked), (file, project)).map(|()| true)
    })
}

/// Returns the files of the game's crates: the workspace's, their direct dependencies, and the rest.
fn linked_crates(unit: &Unit, outlines: &Outlines) -> Vec<PathBuf> {
    let own = unit.library("rmeta");
    let mut folders = unit.invocation.dependency_folders();
    folders.retain(|folder| !unit.settings.agent_folders.contains(folder));
    let linked = artifacts::needed_by(std::slice::from_ref(&own), &folders);
    // The scope crate of an earlier build has the binary's hash in its name too.
    let is_library = |file: &&PathBuf| {
        file.extension().is_some_and(|it| it == "rmeta" || it == "rlib")
            && real_name(&crate_id(file)) != SCOPE_CRATE
    };
    let direct = outlines.values().flat_map(|outline| outline.externs.values());
    let direct = direct.filter(|file| linked.iter().any(|it| crate_id(it) == crate_id(file)));
    let mut seen = BTreeSet::new();
    let all = [&own].into_iter().chain(direct).chain(linked.iter().filter(is_library));
    all.filter(|file| seen.insert(crate_id(file))).map(|file| metadata_of(file.clone())).collect()
}

/// A line needs only a crate's metadata, which is quicker to open alone.
pub fn metadata_of(file: PathBuf) -> PathBuf {
    let is_static = file.extension().is_some_and(|ending| ending == "rlib");
    Some(file.with_extension("rmeta")).filter(|alone| is_static && alone.exists()).unwrap_or(file)
}

fn build_scope(
    unit: &Unit,
    outlines: &Outlines,
    crates: &[PathBuf],
) -> anyhow::Result<(PathBuf, Project)> {
    let ScopeCrate { entries, externs, project } = ScopeCrate::new(outlines, crates);
    let mut refused: BTreeSet<String> = unit.read(REFUSED_ENTRIES).unwrap_or_default();
    loop {
        let (mut text, mut starts) = (String::new(), Vec::new());
        for entry in entries.iter().filter(|(entry, _)| !refused.contains(entry)) {
            starts.push((text.len(), entry));
            text += &format!("{}\n", entry.0);
        }
        let invocation =
            (unit.for_own_crate("scope.rs", &text)?.replacing("--crate-name", SCOPE_CRATE))
                .replacing("--crate-type", "rlib")
                // Completion finds the source by the dep-info.
                .replacing("--emit", "metadata,dep-info");
        let invocation = externs.iter().fold(invocation, |all, (name, file)| {
            all.with("--extern", format!("{name}={}", file.display()))
        });
        let outcome = messages::run(&mut unit.command(&invocation, "scope")?, |_, _| true)?;
        if outcome.is_success {
            unit.write(REFUSED_ENTRIES, &refused)?;
            let name = format!("lib{SCOPE_CRATE}{}.rmeta", unit.invocation.file_suffix());
            return Ok((unit.invocation.out_folder().join(name), project));
        }
        let spans = outcome.errors.iter().flat_map(|error| &error.spans).filter(|it| it.is_primary);
        let blamed = spans.filter_map(|span| with_callers(span).last()).filter_map(|span| {
            let after = starts.partition_point(|(start, _)| *start <= span.byte_start as usize);
            let (entry, is_optional) = starts[after.checked_sub(1)?].1;
            is_optional.then(|| entry.clone())
        });
        let known = refused.len();
        refused.extend(blamed.collect::<Vec<_>>());
        ensure!(refused.len() > known, "the game's imports cannot be listed:\n{}", outcome.report);
    }
}
