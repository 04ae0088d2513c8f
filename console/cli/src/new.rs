//! `sideline new`: writes a starter game from the templates.

use std::path::Path;
use std::{fs, io};

use anyhow::{Context, bail};
use sideline_templates as templates;

use crate::origin::Origin;

const FOR_LINUX: &[(&str, &str)] = &[
    ("Cargo.toml", templates::STARTER_MANIFEST),
    ("build.rs", templates::STARTER_BUILD_SCRIPT),
    ("src/lib.rs", templates::STARTER_LIBRARY),
    ("src/main.rs", templates::STARTER_MAIN),
];

const PORTABLE: &[(&str, &str)] = &[
    ("Cargo.toml", templates::PORTABLE_MANIFEST),
    ("src/lib.rs", templates::STARTER_LIBRARY),
    ("app/Cargo.toml", templates::PORTABLE_APP_MANIFEST),
    ("app/src/main.rs", templates::STARTER_MAIN),
    ("shared/Cargo.toml", templates::PORTABLE_SHARED_MANIFEST),
    ("shared/src/lib.rs", templates::PORTABLE_SHARED_LIBRARY),
];

/// The templates' placeholder for each of Sideline's packages, and that package's folder.
const PACKAGES: [(&str, &str); 4] = [
    ("{{api}}", "plugin-api"),
    ("{{build}}", "console/build"),
    ("{{engine}}", "console/engine"),
    ("{{prelude}}", "prelude"),
];

/// Names that a package cannot have: keywords, and names that cargo, Rust, Windows or the starter
/// itself uses.
const TAKEN: &str = "abstract alloc as async await aux become box break build con const console \
    continue core crate deps do dyn else enum examples extern false final fn for gen if impl in \
    incremental let loop macro match mod move mut nul override priv prn proc-macro pub ref return self \
    static std struct super test trait true try type typeof unsafe unsized use virtual where while yield";

pub fn write(folder: &Path, origin: &Origin, is_portable: bool) -> anyhow::Result<()> {
    match fs::read_dir(folder)
        .map(|mut entries| entries.all(|entry| entry.is_ok_and(|it| it.file_name() == ".git")))
    {
        Ok(true) => {}
        Ok(false) => bail!("{} is not empty; name a new folder", folder.display()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        Err(error) => bail!("cannot use {} ({error}); name a new folder", folder.display()),
    }
    let absolute = std::path::absolute(folder).context("name a folder")?;
    let package = package_name(&absolute.file_name().unwrap_or_default().to_string_lossy());
    let files = if is_portable { PORTABLE } else { FOR_LINUX };
    for (name, template) in files.iter().chain(&[(".gitignore", "/target\n")]) {
        let text = template
            .replace("{{package}}", &package)
            .replace("{{crate}}", &package.replace('-', "_"))
            .replace("{{derives}}", if is_portable { "sideline_api" } else { "sideline" });
        let text = PACKAGES
            .iter()
            .fold(text, |text, (word, source)| text.replace(word, &origin.dependency(source)));
        let file = folder.join(name);
        fs::create_dir_all(file.with_file_name(""))
            .and_then(|()| fs::write(&file, text))
            .with_context(|| format!("cannot write {}", file.display()))?;
    }
    println!("Wrote the package {package} to {}.", folder.display());
    println!(
        "In that folder, start it with `cargo run`, and then try `sideline eval 'score + 1'`."
    );
    Ok(())
}

/// Derives a package's name from a folder's. It keeps only ASCII, because rustc cannot load a
/// library by any other name.
fn package_name(folder: &str) -> String {
    let words = folder.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let name = words.collect::<Vec<_>>().join("-").to_lowercase();
    let is_free =
        !TAKEN.split_whitespace().any(|taken| taken == name) && !name.starts_with("sideline");
    match name.starts_with(char::is_alphabetic) && is_free {
        true => name,
        false => format!("game-{name}").trim_end_matches('-').into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_folder_gives_a_name_that_cargo_takes() {
        let names = ["My Game!", "2048", "test", "гра", "sideline", "a_b"].map(package_name);
        assert_eq!(names, ["my-game", "game-2048", "game-test", "game", "game-sideline", "a-b"]);
    }
}
