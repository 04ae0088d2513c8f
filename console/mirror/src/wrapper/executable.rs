//! Links the game's executable so that loaded code can call every function in it.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;
use sideline_build::linker;
use sideline_link::Format;

use super::mirror::ENTRY;
use super::unit::Unit;
use super::{exports, symbol_table};
use crate::rustc::invocation::Invocation;
use crate::rustc::messages::{self, Outcome};

/// The main thread's stack, as on Linux. Windows gives it 1 MiB, of which the guard against endless
/// recursion would keep a quarter from the game.
const MAIN_STACK: usize = 8 << 20;

/// Returns the options that it was linked with, or `None` if that failed and cargo has been told. An
/// edit leaves the executable as it is.
pub fn link(unit: &Unit, log: Option<PathBuf>) -> anyhow::Result<Option<Invocation>> {
    let text = sideline_templates::GAME_MAIN.replace("{{entry}}", ENTRY);
    let text = text.replace("{{logs}}", &log.is_some().to_string());
    let invocation = (unit.for_own_crate("main.rs", &text)?.replacing("--emit", "link"))
        .with("-C", format!("extra-filename={}", unit.suffix))
        .with_crate("game", &unit.library("rlib"))
        .with_crate("agent", unit.settings.agent_crate("sideline_agent"));
    let invocation = log.iter().fold(invocation, |all, file| all.with_crate("log", file));
    let link = if unit.settings.is_portable { link_portably } else { link_with_lld };
    if !unit.is_edit && !link(unit, &invocation)? {
        return Ok(None);
    }
    keep(unit, &unit.executable(), "executable")?;
    if unit.settings.format() == Format::Pe {
        keep(unit, &unit.output("pdb"), "executable.pdb")?;
        if !unit.is_edit {
            symbol_table::write(unit)
                .context("cannot list the symbols of the game's executable")?;
        }
    }
    Ok(Some(invocation))
}

/// cargo removes its files before each build, so an edit puts them back from a second link.
fn keep(unit: &Unit, file: &Path, name: &str) -> anyhow::Result<()> {
    let spare = &*unit.folder.join(name);
    let [from, to] = if unit.is_edit { [spare, file] } else { [file, spare] };
    if fs::remove_file(to).is_err() && unit.is_edit && to.exists() {
        // On Windows, a debugger or a backtrace may hold the file. Then cargo could not remove it either.
        return Ok(());
    }
    let kept = fs::hard_link(from, to).or_else(|_| fs::copy(from, to).map(drop));
    kept.with_context(|| format!("cannot keep {}", from.display()))
}

fn with_link_arguments(invocation: &Invocation, arguments: Vec<String>) -> Invocation {
    arguments.iter().fold(invocation.clone(), |all, it| all.with("-C", format!("link-arg={it}")))
}

fn link_with_lld(unit: &Unit, invocation: &Invocation) -> anyhow::Result<bool> {
    let mut arguments =
        linker::arguments(&unit.settings.sysroot, unit.settings.host(), &unit.folder)
            .context("this Rust toolchain has lost its rust-lld; start `sideline run` again")?;
    // A game that has a console of its own has a second copy of some of the agent's symbols.
    arguments.push("-Wl,--allow-multiple-definition".into());
    Ok(unit.command(&with_link_arguments(invocation, arguments), "main")?.status()?.success())
}

fn link_portably(unit: &Unit, ordinary: &Invocation) -> anyhow::Result<bool> {
    let (format, anchors) = (unit.settings.format(), exports::anchors(unit, ordinary)?);
    // On macOS, stripping would remove the exports too.
    let keeping = ordinary.clone().with("-C", "link-dead-code").with("-C", "strip=none");
    let mut arguments = exports::arguments(format, &anchors);
    let has_stack = ordinary.values("-C").any(|it| it.to_uppercase().contains("STACK:"));
    arguments.extend((format == Format::Pe && !has_stack).then(|| format!("/STACK:{MAIN_STACK}")));
    let keeping = with_link_arguments(&keeping, arguments);
    let mut missing = BTreeSet::new();
    loop {
        let outcome =
            run(unit, &with_link_arguments(&keeping, exports::replacements(format, &missing)))?;
        let known = missing.len();
        missing.extend(exports::missing_symbols(&outcome.report));
        if outcome.is_success {
            return Ok(true);
        }
        // The fault may be in code that an ordinary link drops, such as an unused wrapper of a C
        // function that the system lacks. Otherwise it is the game's own.
        let is_stuck = missing.len() == known;
        if is_stuck || needs_any(unit, ordinary, &missing)? {
            let own = Some(run(unit, ordinary)?).filter(|it| !it.is_success);
            eprint!("{}", own.unwrap_or(outcome).report);
            return Ok(false);
        }
    }
}

/// Returns whether the game's own code uses one of the missing symbols.
fn needs_any(
    unit: &Unit,
    ordinary: &Invocation,
    missing: &BTreeSet<String>,
) -> anyhow::Result<bool> {
    if unit.settings.format() != Format::Pe {
        return Ok(!run(unit, ordinary)?.is_success);
    }
    // These linkers complain before they drop unused code. So it is asked whether the stand-in stays.
    let linked =
        run(unit, &with_link_arguments(ordinary, exports::replacements(Format::Pe, missing)))?;
    Ok(linked.is_success && exports::has_stand_in(&fs::read(unit.executable())?))
}

fn run(unit: &Unit, invocation: &Invocation) -> std::io::Result<Outcome> {
    messages::run(&mut unit.command(invocation, "main")?, |_, _| true)
}
