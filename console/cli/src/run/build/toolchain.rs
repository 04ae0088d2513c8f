//! Finds the toolchain that cargo will use in the working folder.

use std::path::PathBuf;
use std::{env, fs, thread};

use anyhow::bail;
use sideline_build::linker::lld_folder;
use sideline_link::Format;
use sideline_mirror::{Row, Settings};

use crate::cargo_config::ask_rustc;

pub struct Toolchain {
    sysroot: PathBuf,
    /// The output of `rustc -vV`.
    rustc_version: String,
}

impl Toolchain {
    pub fn find() -> anyhow::Result<Self> {
        let sysroot = thread::spawn(|| ask_rustc(&["--print", "sysroot"]));
        let rustc_version = ask_rustc(&["-vV"])?;
        check_version(&rustc_version)?;
        let sysroot =
            sysroot.join().expect("it does not panic")?.trim_end_matches(['\r', '\n']).into();
        Ok(Self { sysroot, rustc_version })
    }

    /// Returns the wrapper's settings, still without an agent.
    pub fn settings(
        self,
        target: Option<String>,
        folder: PathBuf,
        rows: Vec<Row>,
    ) -> anyhow::Result<Settings> {
        let (Self { sysroot, rustc_version }, own) = (self, fs::metadata(env::current_exe()?)?);
        let version = format!("{} {:?}", own.len(), own.modified()?);
        let (agent_folders, agent_crates, is_portable) = Default::default();
        let mut settings = Settings {
            version,
            folder,
            agent_folders,
            agent_crates,
            sysroot,
            rustc_version,
            target,
            is_portable,
            rows,
        };
        if settings.target.as_deref() == Some("host-tuple") {
            settings.target = Some(settings.host().into());
        }
        let target = settings.triple();
        let Some(format) = Format::of(target).filter(|_| Format::shares_statics(target)) else {
            bail!(
                "`sideline run` cannot build for {target}; it supports Linux, x86_64-pc-windows-msvc and \
                 aarch64-apple-darwin, and `--target` chooses among them"
            );
        };
        settings.is_portable = format != Format::Elf || !has_lld(&settings);
        Ok(settings)
    }
}

/// Returns whether the toolchain has an lld that can be used. It is started through a shell script.
pub fn has_lld(settings: &Settings) -> bool {
    let wrapper = lld_folder(&settings.sysroot, settings.host()).join("ld.lld");
    cfg!(unix) && wrapper.exists() && wrapper.with_file_name("../rust-lld").exists()
}

fn check_version(rustc_version: &str) -> anyhow::Result<()> {
    let minor = |version: &str| version.split('.').nth(1)?.parse::<u32>().ok();
    let (found, needed) =
        (rustc_version.lines().next().unwrap_or_default(), env!("CARGO_PKG_RUST_VERSION"));
    if minor(found) < minor(needed) {
        bail!(
            "this project is built with {found}, and the console needs Rust {needed} or later; \
             choose a newer one, as in `RUSTUP_TOOLCHAIN=stable sideline run`"
        );
    }
    Ok(())
}
