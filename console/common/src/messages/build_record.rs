//! How the running game was built, as `console!` recorded it inside rustc.

use std::env;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, Serialize};

/// The compiler, options and crates of the game's binary.
#[derive(Serialize, Deserialize)]
pub struct BuildRecord {
    pub rustc: &'static str,
    /// The output of `rustc -vV`.
    pub rustc_version: &'static str,
    pub package: Option<&'static str>,
    pub manifest_folder: Option<&'static str>,
    pub cargo: Option<&'static str>,
    #[serde(deserialize_with = "leaked")]
    pub options: &'static [(&'static str, &'static str)],
    #[serde(deserialize_with = "leaked")]
    pub dependency_folders: &'static [&'static str],
    #[serde(deserialize_with = "leaked")]
    pub externs: &'static [StampedCrate],
    /// The file stems of the builds of serde, the API and the prelude that the runtime is linked
    /// with.
    pub own_builds: [&'static str; 3],
    /// Every build of those three crates that was found in the dependency folders.
    #[serde(deserialize_with = "leaked")]
    pub indirect: &'static [StampedCrate],
    /// The name and content of each crate's file, for a binary that must work without its target
    /// folder. This is not sent to a compiler in another process.
    #[serde(skip)]
    pub bundled: &'static [(&'static str, &'static [u8])],
}

/// A crate as it was when the game was linked.
#[derive(Debug, Serialize, Deserialize)]
pub struct StampedCrate {
    pub name: &'static str,
    /// The crate's files. There is always one, and a `dylib` may have its metadata in a second.
    #[serde(deserialize_with = "leaked")]
    pub files: &'static [StampedFile],
}

/// The facts by which a file is later recognised as unchanged.
#[derive(Debug, Serialize, Deserialize)]
pub struct StampedFile {
    pub path: &'static str,
    pub size: u64,
    pub modified_nanos: u128,
    pub checksum: u128,
}

impl StampedCrate {
    /// Returns the crate's own name. It differs from `name` if the game renames the dependency.
    pub fn real_name(&self) -> &str {
        let stem = self.stem().strip_prefix("lib").unwrap_or(self.stem());
        stem.split_once('-').map_or(stem, |(name, _)| name)
    }

    fn stem(&self) -> &str {
        Path::new(self.files[0].path).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
    }
}

impl BuildRecord {
    /// The empty record that `console!` produces under `cargo check` and rust-analyzer.
    pub const UNRECORDED: Self = Self {
        rustc: "",
        rustc_version: "",
        package: None,
        manifest_folder: None,
        cargo: None,
        options: &[],
        dependency_folders: &[],
        externs: &[],
        own_builds: [""; 3],
        indirect: &[],
        bundled: &[],
    };

    pub fn values(&self, wanted: &'static str) -> impl Iterator<Item = &'static str> {
        self.options.iter().filter(move |(option, _)| *option == wanted).map(|&(_, value)| value)
    }

    /// Returns the last value of a `-C` option, which is the one that takes effect. It is empty if
    /// the option was given without a value.
    pub fn codegen(&self, wanted: &str) -> Option<&'static str> {
        self.setting("-C", wanted)
    }

    /// Does what [`codegen`](Self::codegen) does, for a `-Z` option.
    pub fn unstable(&self, wanted: &str) -> Option<&'static str> {
        self.setting("-Z", wanted)
    }

    fn setting(&self, option: &'static str, wanted: &str) -> Option<&'static str> {
        let settings = self.values(option).map(|text| text.split_once('=').unwrap_or((text, "")));
        settings.filter(|(name, _)| name.replace('_', "-") == wanted).map(|(_, value)| value).last()
    }

    pub fn is_switched_on(&self, codegen_option: &str) -> Option<bool> {
        self.codegen(codegen_option).map(|value| !matches!(value, "n" | "no" | "off" | "false"))
    }

    pub fn host(&self) -> &'static str {
        self.rustc_version.lines().find_map(|row| row.strip_prefix("host: ")).unwrap_or_default()
    }

    pub fn target(&self) -> &'static str {
        self.values("--target").last().unwrap_or(self.host())
    }

    pub fn has_extern(&self, name: &str) -> bool {
        self.externs.iter().any(|stamped| stamped.name == name)
    }

    /// Returns the crates that loaded code can name.
    pub fn crates(&self) -> impl Iterator<Item = &'static StampedCrate> {
        let is_ours = |stamped: &&StampedCrate| {
            self.own_builds.contains(&stamped.stem()) && !self.has_extern(stamped.name)
        };
        self.externs.iter().chain(self.indirect.iter().filter(is_ours))
    }

    /// Returns the manifest to which a crate must be added before loaded code can use it.
    pub fn manifest(&self) -> PathBuf {
        Path::new(self.manifest_folder.unwrap_or_default()).join("Cargo.toml")
    }

    /// Returns the folder that the game's relative paths start from: its package if that exists, or
    /// else the folder of the binary.
    pub fn home(&self) -> PathBuf {
        let package = self.manifest_folder.map(PathBuf::from).filter(|folder| folder.is_dir());
        package.or_else(|| Some(env::current_exe().ok()?.parent()?.into())).unwrap_or_default()
    }
}

/// Deserialises a slice and leaks it. In the game these slices are constants. A compiler in another
/// process reads them once for each game, and never frees them.
fn leaked<D: Deserializer<'static>, T: Deserialize<'static>>(
    deserializer: D,
) -> Result<&'static [T], D::Error> {
    Vec::deserialize(deserializer).map(|items| &*items.leak())
}
