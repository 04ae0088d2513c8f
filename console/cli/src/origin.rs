//! Decides where a new project gets its dependency on Sideline from.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, ensure};
use toml::{Table, Value};

pub enum Origin {
    Git {
        url: String,
        revision: Option<String>,
    },
    /// The root of a checkout.
    Path(PathBuf),
    Registry,
}

impl Origin {
    pub fn choose(git: Option<String>, path: Option<PathBuf>) -> anyhow::Result<Self> {
        match (git, path) {
            (Some(url), _) => Ok(Self::Git { url, revision: None }),
            (_, Some(folder)) => Self::checkout(&folder),
            _ => Self::as_installed().map_or_else(Self::as_built, Ok),
        }
    }

    /// Returns the TOML keys for a dependency on the package that a checkout has in `folder`.
    pub fn dependency(&self, folder: &str) -> String {
        let quoted = |text: &str| Value::from(text).to_string();
        match self {
            Self::Git { url, revision: None } => format!("git = {}", quoted(url)),
            Self::Git { url, revision: Some(revision) } => {
                format!("git = {}, rev = {}", quoted(url), quoted(revision))
            }
            Self::Path(root) => format!("path = {}", quoted(&root.join(folder).to_string_lossy())),
            Self::Registry => format!("version = {}", quoted(env!("CARGO_PKG_VERSION"))),
        }
    }

    fn checkout(folder: &Path) -> anyhow::Result<Self> {
        ensure!(
            folder.join("console/engine/Cargo.toml").is_file(),
            "{} is not a checkout of Sideline; name the folder that holds `console/engine`",
            folder.display()
        );
        Ok(Self::Path(std::path::absolute(folder)?))
    }

    /// Finds out where this command was installed from. `cargo install` records that in the parent
    /// of the folder that holds the programs.
    fn as_installed() -> Option<Self> {
        let record = env::current_exe().ok()?.parent()?.with_file_name(".crates.toml");
        let record: Table = fs::read_to_string(record).ok()?.parse().ok()?;
        let name = concat!(env!("CARGO_PKG_NAME"), " ", env!("CARGO_PKG_VERSION"), " (");
        let mut installed = record.get("v1")?.as_table()?.keys();
        match installed
            .find_map(|key| key.strip_prefix(name)?.strip_suffix(')'))?
            .split_once('+')?
        {
            ("git", source) => {
                let (url, revision) = source.rsplit_once('#')?;
                let url = url.split('?').next()?.into();
                Some(Self::Git { url, revision: Some(revision.into()) })
            }
            ("registry" | "sparse", _) => Some(Self::Registry),
            _ => None,
        }
    }

    fn as_built() -> anyhow::Result<Self> {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2);
        root.and_then(|root| Self::checkout(root).ok())
            .context("cannot tell where Sideline is; say it with `--git URL` or `--path DIR`")
    }
}
