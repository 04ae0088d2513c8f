//! Finds and reads the cargo project that contains the working folder.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use cargo_metadata::{Metadata, MetadataCommand};

/// Returns the nearest folder, at or above the working folder, that has a `Cargo.toml`.
pub fn nearest_package() -> Option<PathBuf> {
    let here = env::current_dir().ok()?;
    here.ancestors().find(|folder| folder.join("Cargo.toml").is_file()).map(PathBuf::from)
}

/// Reads the metadata of the workspace's own packages. Nothing is downloaded.
pub fn read() -> anyhow::Result<Metadata> {
    read_with(None, Vec::new())
}

/// Does what [`read`] does, for the project of a manifest and with more options for cargo.
pub fn read_with(manifest: Option<&Path>, options: Vec<String>) -> anyhow::Result<Metadata> {
    let mut command = MetadataCommand::new();
    match manifest {
        Some(manifest) => _ = command.manifest_path(manifest),
        None => {
            _ = nearest_package()
                .context("there is no Cargo.toml here or above; go to your game's folder")?
        }
    }
    command.no_deps().other_options(options).exec().map_err(|error| match error {
        cargo_metadata::Error::CargoMetadata { stderr } => {
            anyhow!(
                "cargo cannot read the project: {}",
                stderr.trim().trim_start_matches("error: ")
            )
        }
        other => anyhow!("cannot run cargo ({other}); install Rust with rustup"),
    })
}
