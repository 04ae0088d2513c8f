//! Selects the rustc options that loaded code must share with the game.

use sideline_common::messages::build_record::BuildRecord;
use sideline_link::Format;

/// The `-C` options on which two pieces of code must agree in order to call each other.
const SHARED_CODEGEN: [&str; 4] = ["target-cpu", "target-feature", "code-model", "prefer-dynamic"];

/// The options of the game's own build that lines are compiled with too.
pub fn inherited_options(record: &BuildRecord) -> Vec<String> {
    // The templates need at least the 2021 edition.
    let edition = record.values("--edition").last().unwrap_or_default().max("2021");
    let mut options = vec![format!("--edition={edition}")];
    for option in ["--target", "--sysroot", "--cfg"] {
        options.extend(record.values(option).map(|value| format!("{option}={value}")));
    }
    // A plugin's library must hold its own metadata, as no other file of it is kept.
    let unstable =
        record.values("-Z").filter(|it| !it.replace('_', "-").starts_with("embed-metadata"));
    options.extend(unstable.map(|value| format!("-Z{value}")));
    let is_shared = |setting: &&str| SHARED_CODEGEN.iter().any(|name| setting.starts_with(name));
    options.extend(record.values("-C").filter(is_shared).map(|setting| format!("-C{setting}")));
    options.extend(Format::codegen_option(record.target()).map(|setting| format!("-C{setting}")));

    let is_optimised = record.codegen("opt-level").is_some_and(|level| level != "0");
    let asserts = record.is_switched_on("debug-assertions").unwrap_or(!is_optimised);
    options.push(format!("-Cdebug-assertions={asserts}"));
    options
}
