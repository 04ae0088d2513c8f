use std::path::PathBuf;

/// Settings for [`console!`](crate::console).
#[derive(Clone, Debug)]
pub struct Options {
    pub(crate) cache_dir: Option<PathBuf>,
    pub(crate) cache_limit: u64,
}

impl Default for Options {
    fn default() -> Self {
        use etcetera::BaseStrategy;
        let folders = etcetera::base_strategy::choose_native_strategy().ok();
        let cache_dir = folders.map(|folders| folders.cache_dir().join("sideline"));
        Self { cache_dir, cache_limit: 128 << 20 }
    }
}

impl Options {
    /// Where builds are kept. The default is `sideline` in the user's cache folder.
    /// Several games can share one.
    pub fn cache_dir(self, folder: impl Into<PathBuf>) -> Self {
        // The game may change its working folder later.
        Self { cache_dir: std::path::absolute(folder.into()).ok(), ..self }
    }

    /// How many bytes of builds are kept on disk. The default is 128 MiB.
    pub fn cache_limit(self, bytes: u64) -> Self {
        Self { cache_limit: bytes, ..self }
    }
}
