//! Finds the toolchain that built the game.

use std::env::{self, consts::EXE_SUFFIX};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use sideline_common::messages::build_record::BuildRecord;

pub struct Toolchain(PathBuf);

impl Toolchain {
    /// Finds the toolchain. This may start programs, so it must not be called on the game's thread.
    pub fn of(record: &BuildRecord) -> Self {
        static FOUND: OnceLock<PathBuf> = OnceLock::new();
        // A bundled game may be on another machine, which has the same toolchain in another place.
        if !record.bundled.is_empty() && FOUND.get().is_none() {
            let mut all = std::iter::once(recorded(record)).chain(installed()).map(Self);
            if let Some(same) = all.find(|one| one.version() == Some(record.rustc_version.into())) {
                FOUND.get_or_init(|| same.0);
            }
        }
        Self(FOUND.get().cloned().unwrap_or_else(|| recorded(record)))
    }

    pub fn program(&self, name: &str) -> PathBuf {
        self.0.join("bin").join(format!("{name}{EXE_SUFFIX}"))
    }

    /// Returns the path of the linker that comes with the toolchain.
    pub fn lld(&self, record: &BuildRecord) -> PathBuf {
        self.0.join("lib/rustlib").join(record.host()).join("bin/rust-lld")
    }

    pub fn sysroot(&self) -> &Path {
        &self.0
    }

    pub fn docs(&self) -> PathBuf {
        self.0.join("share/doc/rust/html")
    }

    fn version(&self) -> Option<String> {
        printed(Command::new(self.program("rustc")).arg("-vV"))
    }
}

fn recorded(record: &BuildRecord) -> PathBuf {
    Path::new(record.rustc).ancestors().nth(2).unwrap_or(Path::new("")).into()
}

/// Returns the toolchains that rustup has installed, and then the one on the `PATH`.
fn installed() -> impl Iterator<Item = PathBuf> {
    let rustup = env::var_os("RUSTUP_HOME").map(PathBuf::from);
    let rustup = rustup.or_else(|| Some(env::home_dir()?.join(".rustup")));
    let listed = rustup.into_iter().flat_map(|home| fs::read_dir(home.join("toolchains")));
    let on_the_path = std::iter::once_with(|| {
        let mut rustc = Command::new("rustc");
        printed(rustc.args(["--print", "sysroot"]).env("RUSTUP_AUTO_INSTALL", "0"))
    });
    let on_the_path = on_the_path.flatten().map(|folder| folder.trim_end().into());
    listed.flatten().flatten().map(|entry| entry.path()).chain(on_the_path)
}

fn printed(command: &mut Command) -> Option<String> {
    String::from_utf8(command.output().ok()?.stdout).ok()
}
