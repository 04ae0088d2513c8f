//! Builds the scripts. Each script is a crate of its own, and so is the module that they share.

use std::io::ErrorKind;
use std::path::Path;
use std::rc::Rc;

use sideline_common::messages::project::SCOPE_CRATE;
use sideline_common::messages::reload::SCRIPT_ROOT;
use sideline_common::messages::reload::Unit;
use sideline_common::text::syntax::{Syntax, scan as scan_text};

use super::crates::{Attempt, CrateFailure, CratePlan, Crates, LoadedCrate, Sources, read_sources};
use super::manifests::Manifests;
use super::problem_in;
use super::problem_of;
use super::scan::note;
use super::{Batch, Problem, shown};
use crate::codegen::{FileNames, Refusal, prepare_script};
use crate::rustc::CrateJob;
use crate::rustc::diagnostics::{Level, Report};

const SHARED: &str = "__sideline_shared";

/// The macros, attributes and derives whose output depends only on their input.
const KNOWN_MACROS: &str = "Clone Copy Debug Default Deserialize Eq Hash Ord PartialEq PartialOrd \
    ScriptState Serialize allow assert assert_eq assert_ne dbg debug default derive eprintln error \
    expect format info inline matches panic print println serde state todo trace unreachable vec warn \
    write writeln";

pub(super) fn scan(
    folder: &Path,
    manifests: &mut Manifests,
    crates: &mut Crates,
    batch: &mut Batch,
    is_cancelled: &mut dyn FnMut() -> bool,
) -> Option<()> {
    let scripts = match sideline_build::scripts_in(folder) {
        Ok(scripts) => scripts,
        Err(error) if error.kind() == ErrorKind::NotFound => return Some(()),
        Err(error) => {
            batch.has_scripts = false;
            batch.add(problem_in(folder, format!("the scripts' folder cannot be read ({error})")));
            return Some(());
        }
    };
    let shared = sideline_build::shared_in(folder).map(|root| {
        let sources = read_sources(&root, Some(&folder.join("shared")))?;
        let job = CrateJob {
            name: SHARED.into(),
            is_library: true,
            ..job(folder, manifests, crates, "pub mod shared;")
        };
        build(folder, &sources, job, None, crates, is_cancelled)
    });
    // This is `None` while the shared module is broken, which breaks every script too.
    let shared = note(batch, shared.transpose())?;
    for (name, file) in scripts {
        let mut code = None;
        if batch.groups.iter().flatten().any(|offer| offer.name == name) {
            batch.add(problem_in(
                &file,
                format!("a plugin is named `{name}` too; rename one of them"),
            ));
        } else if let Some(shared) = &shared {
            let mut modules = format!(
                "#[path = {:?}]\nmod script;\n",
                file.file_name().unwrap_or_default().to_string_lossy()
            );
            modules.extend(shared.as_ref().map(|_| format!("use ::{SHARED}::shared;\n")));
            let job =
                CrateJob { name: "scripts".into(), ..job(folder, manifests, crates, &modules) };
            let built = read_sources(&file, None).map_err(CrateFailure::from).and_then(|sources| {
                let loaded = build(folder, &sources, job, shared.clone(), crates, is_cancelled)?;
                let no_state = "a script needs one struct with `#[derive(Default, ScriptState)]` and an `impl Script` for it; helpers go in `shared.rs`";
                Ok(loaded.library(false).ok_or_else(|| problem_in(&file, no_state))?)
            });
            code = note(batch, built)?;
        }
        batch.groups.push(vec![Unit {
            name,
            is_plugin: false,
            file: shown(&file),
            needs: Vec::new(),
            library: code,
        }]);
    }
    Some(())
}

fn job(folder: &Path, manifests: &mut Manifests, crates: &Crates, modules: &str) -> CrateJob {
    let root =
        sideline_templates::SCRIPT_ROOT.replace("{{printing}}", sideline_templates::PRINTING);
    let mut root = root.replace("{{is_optimised}}", &is_optimised(crates).to_string());
    root.extend(
        crates.game.project.as_ref().map(|it| format!("use ::{SCOPE_CRATE}::{}::*;", it.root)),
    );
    CrateJob {
        root: SCRIPT_ROOT.into(),
        generated: vec![(SCRIPT_ROOT.into(), root.replace("{{modules}}", modules))],
        externs: crates
            .game
            .record
            .crates()
            .map(|stamped| (stamped.name.into(), stamped))
            .collect(),
        environment: manifests.scripts_environment(folder),
        ..CrateJob::default()
    }
}

fn build(
    folder: &Path,
    sources: &Sources,
    job: CrateJob,
    shared: Option<Rc<LoadedCrate>>,
    crates: &mut Crates,
    is_cancelled: &mut dyn FnMut() -> bool,
) -> Result<Rc<LoadedCrate>, CrateFailure> {
    let dependencies = shared.map(|shared| (SHARED.into(), shared)).into_iter().collect();
    let may_hurry = crates.is_for_save
        && is_optimised(crates)
        && !job.is_library
        && can_be_built_twice(&sources[0].1);
    let prepare = &|job: &CrateJob| attempts(folder, sources, job);
    crates.build(&CratePlan { sources, job, dependencies, prepare, may_hurry }, is_cancelled)
}

/// A task would run the unoptimised code for as long as it lasts. An unknown macro might declare other
/// fields the second time, under the same `TypeId`.
fn can_be_built_twice(source: &str) -> bool {
    let pieces = scan_text(source).into_iter().filter(|(_, syntax)| *syntax != Syntax::Comment);
    let pieces = Vec::from_iter(pieces.map(|(range, syntax)| (&source[range], syntax)));
    let is_known = |word: &str| KNOWN_MACROS.split_whitespace().any(|known| known == word);
    (0..pieces.len()).all(|at| match pieces[at..] {
        [("async", _), ..] => false,
        [(name, Syntax::Name), ("!", _), ("(" | "[" | "{", _), ..] => is_known(name),
        [("#", _), ("[", _), ("derive", _), ..] => {
            let list = pieces[at..].iter().take_while(|(piece, _)| *piece != "]");
            list.filter(|(_, syntax)| *syntax == Syntax::Name).all(|(name, _)| is_known(name))
        }
        [("#", _), ("[", _), (name, _), ..] => is_known(name),
        _ => true,
    })
}

fn is_optimised(crates: &Crates) -> bool {
    crates.game.record.codegen("opt-level").is_some_and(|level| level != "0")
}

fn attempts(folder: &Path, sources: &Sources, job: &CrateJob) -> Result<Vec<Attempt>, Problem> {
    let mut attempts = vec![(job.clone(), Vec::new()), (job.clone(), Vec::new())];
    for (file, text) in sources {
        let copy = Path::new(SCRIPT_ROOT).with_file_name(file.strip_prefix(folder).unwrap_or(file));
        let names = FileNames { by_rustc: copy.display().to_string(), by_the_user: shown(file) };
        let prepared =
            prepare_script(text, &names, file.parent().unwrap_or(folder), job.is_library);
        let refused = |Refusal { reason, range }| match range {
            Some(range) => problem_of(vec![
                Report::new(Level::Error, reason, range).render_in(Some(&names.by_the_user), text),
            ]),
            None => problem_in(file, reason),
        };
        for ((job, files), generated) in attempts.iter_mut().zip(prepared.map_err(refused)?) {
            job.generated.push((names.by_rustc.clone(), generated.file.clone()));
            files.push(generated);
        }
    }
    attempts.dedup_by(|(one, _), (other, _)| one.generated == other.generated);
    Ok(attempts)
}

#[cfg(test)]
mod tests {
    use super::can_be_built_twice;

    #[test]
    fn a_task_or_an_unknown_macro_rules_out_a_second_build() {
        assert!(can_be_built_twice(
            "#[derive(Default, serde::Serialize)] struct A; // async\n vec![!(a)]"
        ));
        for source in
            ["async fn run() {}", "fields!(A);", "#[derive(Debug, Made)]", "#[made] struct A;"]
        {
            assert!(!can_be_built_twice(source), "{source}");
        }
    }
}
