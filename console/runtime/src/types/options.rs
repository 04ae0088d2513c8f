//! A console's folders and limits.

use std::path::PathBuf;

/// Each setting has a default, so set only those that you need.
#[derive(Clone, Debug)]
pub struct Options {
    pub(crate) cache_dir: Option<PathBuf>,
    pub(crate) cache_limit: u64,
    pub(crate) data_dir: Option<PathBuf>,
    pub(crate) scripts_dir: Option<PathBuf>,
    pub(crate) plugins_dir: Option<PathBuf>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            cache_dir: None,
            cache_limit: 128 << 20,
            data_dir: None,
            scripts_dir: None,
            plugins_dir: None,
        }
    }
}

impl Options {
    /// Sets the folder in which builds are cached. The default is `sideline` in the user's cache
    /// folder. Several games can share one folder.
    pub fn cache_dir(self, folder: impl Into<PathBuf>) -> Self {
        // The path is made absolute now, because the game may change its working folder later.
        Self { cache_dir: std::path::absolute(folder.into()).ok(), ..self }
    }

    /// Sets how many bytes of builds are kept on disk. The default is 128 MiB.
    pub fn cache_limit(self, bytes: u64) -> Self {
        Self { cache_limit: bytes, ..self }
    }

    /// Sets the folder that holds the history, key binds, aliases, watches and `startup.txt`. The
    /// default is `sideline/PACKAGE` in the user's data folder.
    pub fn data_dir(self, folder: impl Into<PathBuf>) -> Self {
        Self { data_dir: std::path::absolute(folder.into()).ok(), ..self }
    }

    /// Sets the folder whose `.rs` files are loaded as scripts, and reloaded when they are saved. A
    /// relative path starts at the package of the game's binary.
    pub fn scripts_dir(self, folder: impl Into<PathBuf>) -> Self {
        Self { scripts_dir: Some(folder.into()), ..self }
    }

    /// Sets the folder whose subfolders are the packages of plugins. A relative path starts at the
    /// package of the game's binary.
    pub fn plugins_dir(self, folder: impl Into<PathBuf>) -> Self {
        Self { plugins_dir: Some(folder.into()), ..self }
    }
}
