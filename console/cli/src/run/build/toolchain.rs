//! Finds the toolchain that cargo will use in the working folder.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, thread};

use anyhow::{Context, bail, ensure};

pub struct Toolchain {
    pub sysroot: PathBuf,
    /// The output of `rustc -vV`.
    pub rustc_version: String,
}

impl Toolchain {
    pub fn find() -> anyhow::Result<Self> {
        let sysroot = thread::spawn(|| ask_rustc(&["--print", "sysroot"]));
        let rustc_version = ask_rustc(&["-vV"])?;
        check_version(&rustc_version)?;
        let sysroot = sysroot.join().expect("it does not panic")?.trim_end_matches('\n').into();
        Ok(Self { sysroot, rustc_version })
    }
}

fn ask_rustc(arguments: &[&str]) -> anyhow::Result<String> {
    let rustc = env::var_os("RUSTC").unwrap_or("rustc".into());
    let asked = Command::new(rustc).args(arguments).stderr(Stdio::inherit()).output();
    let answer = asked.context("cannot run rustc; install Rust with rustup")?;
    ensure!(answer.status.success(), "rustc does not run; check the project's toolchain");
    Ok(String::from_utf8(answer.stdout)?)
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
