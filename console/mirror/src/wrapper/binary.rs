//! Builds a binary as a library that lines can be compiled against, and a tiny `main` that calls it.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::{fs, thread};

use anyhow::{Context, ensure};
use sideline_build::{artifacts, linker};
use sideline_common::messages::project::{Project, SCOPE_CRATE};

use super::built::BuiltGame;
use super::logger;
use super::mirror::{ENTRY, Mirror};
use super::unit::Unit;
use crate::outline::resolve::Outlines;
use crate::outline::{crate_id, real_name};
use crate::rustc::invocation::Invocation;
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
        let Some(main) = link_main(unit, log)? else { return Ok(false) };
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

/// Returns the options of a crate that the wrapper writes itself.
fn for_own_crate(unit: &Unit, source: &str, text: &str) -> std::io::Result<Invocation> {
    let file = unit.folder.join(source);
    fs::write(&file, text)?;
    let edition = unit.invocation.value("--edition").unwrap_or_default().max("2021").to_owned();
    Ok((unit.invocation.clone().replacing("", file.display()))
        .replacing("--edition", edition)
        .replacing("--cap-lints", "allow")
        .without("--extern", "")
        .without("-l", "")
        .without("-C", "incremental")
        .with("-C", format!("metadata={source}"))
        .with("-L", format!("dependency={}", unit.invocation.out_folder().display())))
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
        let invocation = (for_own_crate(unit, "scope.rs", &text)?
            .replacing("--crate-name", SCOPE_CRATE))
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

/// Returns the options that it was linked with, or `None` if that failed and cargo has been told. An
/// edit leaves the executable as it is.
fn link_main(unit: &Unit, log: Option<PathBuf>) -> anyhow::Result<Option<Invocation>> {
    let settings = &unit.settings;
    let text = sideline_templates::GAME_MAIN.replace("{{entry}}", ENTRY);
    let text = text.replace("{{logs}}", &log.is_some().to_string());
    let exporting = linker::arguments(&settings.sysroot, settings.host(), &unit.folder)
        .context("this Rust toolchain has no rust-lld; install Rust with rustup")?;
    // A game that has a console of its own has a second copy of some of the agent's symbols.
    let exporting = exporting.into_iter().chain(["-Wl,--allow-multiple-definition".into()]);
    let invocation = (for_own_crate(unit, "main.rs", &text)?.replacing("--emit", "link"))
        .with_crate("game", &unit.library("rlib"))
        .with_crate("agent", settings.agent_crate("sideline_agent"));
    let invocation = log.iter().fold(invocation, |all, file| all.with_crate("log", file));
    let invocation = exporting.fold(invocation, |all, it| all.with("-C", format!("link-arg={it}")));
    let (executable, spare) = (unit.executable(), unit.folder.join("executable"));
    if !unit.is_edit && !unit.command(&invocation, "main")?.status()?.success() {
        return Ok(None);
    }
    // cargo removes the executable before each build, so an edit puts it back from a second link.
    let [from, to] = if unit.is_edit { [spare, executable] } else { [executable, spare] };
    let _ = fs::remove_file(&to);
    fs::hard_link(&from, &to)
        .or_else(|_| fs::copy(&from, &to).map(drop))
        .with_context(|| format!("cannot keep {}", from.display()))?;
    Ok(Some(invocation))
}
