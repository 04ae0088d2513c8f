//! What a `build.rs` calls for the Sideline console: [`export_symbols`] in the game's package, and
//! [`list_scripts`] in that of its scripts.
//!
//! ```no_run
//! sideline_build::export_symbols();
//! ```

mod scripts;

use std::env;
use std::path::PathBuf;
use std::process::Command;

pub use scripts::list_scripts;
#[doc(hidden)]
pub use scripts::{NOT_SCRIPTS, scripts_in, shared_in};

/// Links this package's binaries, examples and tests so that typed lines can call into them.
///
/// It keeps and exports every function of every library, also those that the game never calls.
/// That takes the toolchain's own lld, which replaces any other linker for this package. It does
/// nothing when the feature `console` is off, nor on other systems than Linux.
pub fn export_symbols() {
    println!("cargo::rerun-if-changed=build.rs");
    let is = |variable: &str, value: &str| env::var(variable).is_ok_and(|found| found == value);
    let is_off = is("DEP_SIDELINE_CONSOLE", "false") || is("DEP_SIDELINE_BEVY_CONSOLE", "false");
    if is_off || !is("CARGO_CFG_TARGET_OS", "linux") {
        return;
    }
    let Some(lld_folder) = bundled_lld_folder() else {
        println!(
            "cargo::warning=this Rust toolchain has no rust-lld, so the Sideline console will \
             not run lines; install Rust with rustup"
        );
        return;
    };
    println!("cargo::rustc-link-arg=-fuse-ld=lld");
    println!("cargo::rustc-link-arg=-B{}", lld_folder.display());
    println!("cargo::rustc-link-arg=-Wl,--export-dynamic");
    println!("cargo::rustc-link-arg=-Wl,--undefined-glob=*");
    // Next to nothing is unused now, and looking for it takes a quarter of a large game's link.
    println!("cargo::rustc-link-arg=-Wl,--no-gc-sections");
}

fn bundled_lld_folder() -> Option<PathBuf> {
    let printed = Command::new(env::var_os("RUSTC")?).args(["--print", "sysroot"]).output().ok()?;
    let sysroot = PathBuf::from(String::from_utf8(printed.stdout).ok()?.trim_end_matches('\n'));
    let folder = sysroot.join("lib/rustlib").join(env::var_os("HOST")?).join("bin/gcc-ld");
    folder.is_dir().then_some(folder)
}
