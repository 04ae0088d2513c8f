//! `sideline new`.

use std::path::Path;
use std::{fs, io};

use anyhow::{Context, bail};
use sideline_templates::{STARTER_LIBRARY, STARTER_MAIN, STARTER_MANIFEST};

use crate::origin::Origin;

const BUILD_SCRIPT: &str = "fn main() {\n    sideline_build::export_symbols();\n}\n";

const PORTABLE: &str = r#"# Typed lines are linked against this library. A shipped game needs no such row.
[lib]
crate-type = ["dylib"]

# Windows allows a library 65,535 symbols, and unoptimised code has many more than optimised.
[profile.dev.package."*"]
opt-level = 2
"#;

/// Keywords, and names that cargo, Rust, Windows or the starter itself has a use for.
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
    let linking = match is_portable {
        true => PORTABLE.into(),
        false => format!(
            "[build-dependencies]\nsideline-build = {{ {} }}\n",
            origin.dependency("console/build")
        ),
    };
    let manifest = STARTER_MANIFEST
        .replace("{{package}}", &package)
        .replace("{{linking}}", &linking)
        .replacen("{{engine}}", &origin.dependency("console/engine"), 1);
    let main = STARTER_MAIN.replace("{{crate}}", &package.replace('-', "_"));
    let files = [
        ("Cargo.toml", &*manifest),
        ("src/lib.rs", STARTER_LIBRARY),
        ("src/main.rs", &main),
        (".gitignore", "/target\n"),
    ];
    let mut files = files.into_iter().chain((!is_portable).then_some(("build.rs", BUILD_SCRIPT)));
    fs::create_dir_all(folder.join("src"))
        .and_then(|()| files.try_for_each(|(name, text)| fs::write(folder.join(name), text)))
        .with_context(|| format!("cannot write to {}", folder.display()))?;
    println!("Wrote the package {package} to {}.", folder.display());
    println!(
        "In that folder, start it with `cargo run`, and then try `sideline eval 'score + 1'`."
    );
    Ok(())
}

/// rustc loads a library only by an ASCII name.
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
