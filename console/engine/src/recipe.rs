//! How the running game was built, as `console!` recorded it inside rustc.

use std::env;
use std::path::{Path, PathBuf};

/// The compiler, options and crates of the game's binary.
#[expect(missing_docs, reason = "only the macro and this crate see the fields")]
pub struct Recipe {
    pub rustc: &'static str,
    /// What `rustc -vV` printed.
    pub rustc_version: &'static str,
    pub package: Option<&'static str>,
    pub manifest_folder: Option<&'static str>,
    pub cargo: Option<&'static str>,
    pub options: &'static [(&'static str, &'static str)],
    pub dependency_folders: &'static [&'static str],
    pub externs: &'static [StampedCrate],
    /// Every build of the crates in `OWN_BUILDS` that lay among the dependencies.
    pub indirect: &'static [StampedCrate],
    /// The name and content of each crate's file, for a binary that outlives its target folder.
    pub bundled: &'static [(&'static str, &'static [u8])],
}

/// A crate as it was when the game was linked.
#[derive(Debug)]
#[expect(missing_docs, reason = "only the macro and this crate see the fields")]
pub struct StampedCrate {
    pub name: &'static str,
    /// Never empty. A `dylib` may have its metadata in a second file.
    pub files: &'static [StampedFile],
}

/// What a file is recognised by.
#[derive(Debug)]
#[expect(missing_docs, reason = "only the macro and this crate see the fields")]
pub struct StampedFile {
    pub path: &'static str,
    pub size: u64,
    pub modified_nanos: u128,
    pub checksum: u128,
}

impl StampedCrate {
    /// The crate's own name, where `name` is what the game calls it.
    pub(crate) fn real_name(&self) -> &str {
        let stem = self.stem().strip_prefix("lib").unwrap_or(self.stem());
        stem.split_once('-').map_or(stem, |(name, _)| name)
    }

    fn stem(&self) -> &str {
        Path::new(self.files[0].path).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
    }
}

/// The builds that this engine, and so the game, is linked with.
const OWN_BUILDS: [&str; 3] = [
    sideline_macros::dependency_stem!(serde),
    sideline_macros::dependency_stem!(sideline_api),
    sideline_macros::dependency_stem!(sideline_prelude),
];

impl Recipe {
    /// What `cargo check` and rust-analyzer get.
    pub const UNRECORDED: Self = Self {
        rustc: "",
        rustc_version: "",
        package: None,
        manifest_folder: None,
        cargo: None,
        options: &[],
        dependency_folders: &[],
        externs: &[],
        indirect: &[],
        bundled: &[],
    };

    pub(crate) fn values(&self, wanted: &'static str) -> impl Iterator<Item = &'static str> {
        self.options.iter().filter(move |(option, _)| *option == wanted).map(|&(_, value)| value)
    }

    /// The last value of a `-C` option, which is the one that counts. Empty if it was given bare.
    pub(crate) fn codegen(&self, wanted: &str) -> Option<&'static str> {
        self.setting("-C", wanted)
    }

    /// The same for a `-Z` option.
    pub(crate) fn unstable(&self, wanted: &str) -> Option<&'static str> {
        self.setting("-Z", wanted)
    }

    fn setting(&self, option: &'static str, wanted: &str) -> Option<&'static str> {
        let settings = self.values(option).map(|text| text.split_once('=').unwrap_or((text, "")));
        settings.filter(|(name, _)| name.replace('_', "-") == wanted).map(|(_, value)| value).last()
    }

    pub(crate) fn is_switched_on(&self, codegen_option: &str) -> Option<bool> {
        self.codegen(codegen_option).map(|value| !matches!(value, "n" | "no" | "off" | "false"))
    }

    pub(crate) fn has_extern(&self, name: &str) -> bool {
        self.externs.iter().any(|stamped| stamped.name == name)
    }

    /// The crates that loaded code can name.
    pub(crate) fn crates(&self) -> impl Iterator<Item = &'static StampedCrate> {
        let is_ours = |stamped: &&StampedCrate| {
            OWN_BUILDS.contains(&stamped.stem()) && !self.has_extern(stamped.name)
        };
        self.externs.iter().chain(self.indirect.iter().filter(is_ours))
    }

    /// The manifest to which a crate must be added for loaded code to use it.
    pub(crate) fn manifest(&self) -> PathBuf {
        Path::new(self.manifest_folder.unwrap_or_default()).join("Cargo.toml")
    }

    /// Where the game's relative folders start: at its package, or else beside the binary.
    pub(crate) fn home(&self) -> PathBuf {
        let package = self.manifest_folder.map(PathBuf::from).filter(|folder| folder.is_dir());
        package.or_else(|| Some(env::current_exe().ok()?.parent()?.into())).unwrap_or_default()
    }
}
