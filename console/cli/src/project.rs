//! The cargo project around the working folder.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, anyhow};
use cargo_metadata::{Metadata, MetadataCommand};

/// The nearest folder that has a `Cargo.toml`.
pub fn nearest_package() -> Option<PathBuf> {
    let here = env::current_dir().ok()?;
    here.ancestors().find(|folder| folder.join("Cargo.toml").is_file()).map(PathBuf::from)
}

/// Its workspace's own packages. Nothing is fetched.
pub fn read() -> anyhow::Result<Metadata> {
    nearest_package().context("there is no Cargo.toml here or above; go to your game's folder")?;
    MetadataCommand::new().no_deps().exec().map_err(|error| match error {
        cargo_metadata::Error::CargoMetadata { stderr } => {
            anyhow!(
                "cargo cannot read the project: {}",
                stderr.trim().trim_start_matches("error: ")
            )
        }
        other => anyhow!("cannot run cargo ({other}); install Rust with rustup"),
    })
}
