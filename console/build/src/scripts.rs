//! The scripts in a folder.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// The files in the scripts' package that are not scripts.
#[doc(hidden)]
pub const NOT_SCRIPTS: [&str; 3] = ["build", "lib", "shared"];

/// Makes each script in the package's folder a module. Call it from the `build.rs` of the scripts'
/// package.
///
/// The package's `lib.rs` then only needs `include!(concat!(env!("OUT_DIR"), "/scripts.rs"));`.
/// That also defines `SCRIPTS`, which the game passes to `Console::add_scripts`.
///
/// # Panics
/// If it is not run by cargo, or the folder cannot be read.
pub fn list_scripts() {
    let folder = |name| PathBuf::from(env::var_os(name).expect("cargo sets it for a build script"));
    let scripts = folder("CARGO_MANIFEST_DIR");
    // The folder is the whole package, so the rest of the build script runs as often as without it.
    println!("cargo:rerun-if-changed={}", scripts.display());
    let (mut source, mut list) = (String::new(), String::new());
    if shared_in(&scripts).is_some() {
        // Unlike `#[path]` on the file itself, this lets `shared.rs` find `shared/more.rs`.
        let _ = writeln!(
            source,
            "#[path = {scripts:?}] mod folder {{ /// The scripts' helpers.\npub mod shared; }}"
        );
        let _ = writeln!(source, "pub use folder::shared;");
    }
    for (name, file) in scripts_in(&scripts).expect("the scripts' folder can be read") {
        let module = module_name(&name);
        let _ = writeln!(source, "#[path = {file:?}] mod {module};");
        let _ = write!(list, "({name:?}, {module}::DEFINITION), ");
    }
    let _ = writeln!(source, "/// Each script with its name.");
    let _ = writeln!(
        source,
        "pub const SCRIPTS: &[(&str, ::sideline_prelude::Definition)] = &[{list}];"
    );
    fs::write(folder("OUT_DIR").join("scripts.rs"), source).expect("cargo's folder can be written");
}

/// Lists the scripts by name. Hidden files are skipped, since they are editors' locks and backups.
#[doc(hidden)]
pub fn scripts_in(folder: &Path) -> io::Result<BTreeMap<String, PathBuf>> {
    let mut scripts = BTreeMap::new();
    for entry in fs::read_dir(folder)? {
        let file = entry?.path();
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        if let Some(name) = name.strip_suffix(".rs")
            && !name.starts_with(['.', '#'])
            && !NOT_SCRIPTS.contains(&name)
            && file.is_file()
        {
            scripts.insert(name.to_owned(), file.clone());
        }
    }
    Ok(scripts)
}

/// The root of the scripts' shared module, if there is one.
#[doc(hidden)]
pub fn shared_in(folder: &Path) -> Option<PathBuf> {
    ["shared.rs", "shared/mod.rs"]
        .into_iter()
        .map(|file| folder.join(file))
        .find(|file| file.is_file())
}

/// Turns a script's name into an identifier. Different names give different identifiers.
fn module_name(name: &str) -> String {
    let is_plain = |word: &str| {
        !word.is_empty() && word.bytes().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit())
    };
    match name.split('_').all(is_plain) {
        true => format!("script_{name}"),
        false => name.bytes().fold("script".into(), |all, byte| format!("{all}{byte:02x}")),
    }
}
