//! Packs the source of the agent into the command, which then needs no checkout to build it from.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

/// The agent, and the packages of this workspace that it depends on.
const PACKAGES: [&str; 8] = [
    "console/agent",
    "console/build",
    "console/common",
    "console/hooks",
    "console/macros",
    "console/runtime",
    "plugin-api",
    "prelude",
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../..");
    let of_packages =
        PACKAGES.iter().flat_map(|it| [format!("{it}/Cargo.toml"), format!("{it}/src")]);
    let parts = ["Cargo.toml".into(), "Cargo.lock".into()].into_iter().chain(of_packages);
    let mut list = String::new();
    println!("cargo::rerun-if-changed=build.rs");
    // A package from a registry has no neighbours. Its agent comes from that registry too.
    for part in parts.filter(|_| root.join(PACKAGES[0]).is_dir()).map(|part| root.join(part)) {
        println!("cargo::rerun-if-changed={}", part.display());
        for entry in walkdir::WalkDir::new(part).sort_by_file_name() {
            let file = entry?.into_path();
            if file.is_file() {
                writeln!(list, "({:?}, include_bytes!({file:?})),", file.strip_prefix(&root)?)?;
            }
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("agent_source.rs"), format!("&[{list}]"))?)
}
