//! What hot-lib-reloader waits for: `cargo build` of the code as a dynamic library.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, ensure};

use crate::session::source;

pub struct Dylib {
    folder: PathBuf,
}

impl Dylib {
    /// In the target folder, so that its dependencies are built only once.
    pub fn new() -> anyhow::Result<Self> {
        let folder = std::env::current_exe()?.with_file_name("dylib-bench");
        let root =
            Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).context("it is in tests/")?;
        fs::create_dir_all(&folder)?;
        let manifest = format!(
            r#"
            workspace = {{}}
            package = {{ name = "fountain", edition = "2024" }}
            lib = {{ path = "lib.rs", crate-type = ["rlib", "dylib"] }}
            dependencies.serde = {{ version = "1", features = ["derive"] }}
            dependencies.sideline-demo-game.path = {:?}
            dependencies.sideline-prelude.path = {:?}
            profile.dev.debug = false
            "#,
            root.join("host/game"),
            root.join("prelude"),
        );
        fs::write(folder.join("Cargo.toml"), manifest)?;
        fs::copy(root.join("Cargo.lock"), folder.join("Cargo.lock"))?;
        let dylib = Self { folder };
        dylib.save(0)?;
        Ok(dylib)
    }

    pub fn save(&self, version: u32) -> anyhow::Result<()> {
        // A constant is compiled only where it is used.
        let entry = "#[unsafe(no_mangle)] pub fn definition() -> Definition { DEFINITION }";
        fs::write(self.folder.join("lib.rs"), source(version) + entry)?;
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["build", "--offline", "--target-dir", "target", "--profile", crate::PROFILE]);
        let built = cargo.current_dir(&self.folder).output()?;
        ensure!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
        Ok(())
    }
}
