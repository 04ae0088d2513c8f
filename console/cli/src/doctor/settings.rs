//! Checks the profile and the flags that the game is built with.

use std::path::Path;

use anyhow::ensure;

use super::Finding;
use super::flags::Flags;
use crate::cargo_config::Config;

/// A setting that has the same name in a profile and among rustc's options.
struct Rule {
    name: &'static str,
    is_harmful: fn(&str) -> bool,
    harm: &'static str,
    good_value: &'static str,
}

const LTO: Rule = Rule {
    name: "lto",
    is_harmful: |value| !matches!(value, "false" | "off" | "no" | "n"),
    harm: "and LTO removes the functions that a line would call",
    good_value: "false",
};

const RULES: [Rule; 4] = [
    Rule {
        name: "panic",
        is_harmful: |value| value != "unwind",
        harm: "so a panic in a line would end the game",
        good_value: "\"unwind\"",
    },
    Rule {
        name: "codegen-backend",
        is_harmful: |value| value.contains("cranelift"),
        harm: "and Cranelift cannot unwind, so a panic in a line would end the game",
        good_value: "\"llvm\"",
    },
    LTO,
    Rule { name: "linker-plugin-lto", ..LTO },
];

pub fn examine(workspace: &Path, profile: &str, is_portable: bool) -> anyhow::Result<Vec<Finding>> {
    let config = Config::read(workspace, &[])?;
    let lineage = config.lineage(profile);
    let exists = lineage.len() > 1 || matches!(profile, "dev" | "release");
    ensure!(exists, "the project has no profile `{profile}`; name one with `--profile`");
    let setting = |keys: &[&str]| config.profile_setting(profile, keys);

    let (flags, mut findings) = (Flags::read(&config), Vec::new());
    let leave_out = "Leave it out while you use the console.";
    for Rule { name, is_harmful, harm, good_value } in RULES {
        // Flags take precedence, because rustc gets them after the profile's options.
        let found = match flags.last(name) {
            Some(flag) => Some((flag.value.clone(), flag.place.clone(), leave_out.to_owned())),
            None => setting(&[name]).map(|(value, place)| {
                let other = "To keep that for shipping, run the game in another profile.";
                (value, place, format!("Set `{name} = {good_value}` there. {other}"))
            }),
        };
        if let Some((value, place, cure)) = found.filter(|(value, ..)| is_harmful(value)) {
            let value = if value.is_empty() { "on" } else { &value };
            let what = format!("`{name}` is `{value}` in {place}, {harm}");
            findings.push(Finding::problem(what, cure));
        }
    }
    if let Some(place) = flags.place_of_feature("crt-static").filter(|_| cfg!(target_os = "linux"))
    {
        let what = format!("{place} has `+crt-static`, with which no line can be loaded");
        findings.push(Finding::problem(what, leave_out));
    }
    if findings.is_empty() {
        findings.push(Finding::Fine(format!("the profile `{profile}` unwinds, and has no LTO")));
    }
    let level = setting(&["package", "*", "opt-level"]).or(setting(&["opt-level"]));
    let is_optimised =
        level.map_or(lineage.contains(&"release"), |(level, _)| !matches!(&*level, "0" | "1"));
    if is_portable && !is_optimised {
        findings.push(Finding::Note(format!(
            "Windows allows a library 65,535 symbols; if the link fails for that, set \
             `opt-level = 2` under `[profile.{profile}.package.\"*\"]`"
        )));
    }
    Ok(findings)
}
