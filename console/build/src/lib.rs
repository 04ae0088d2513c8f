//! Build script helpers for the Sideline console. Call [`export_symbols`] from the `build.rs` of
//! the game's package, and [`list_scripts`] from the `build.rs` of the scripts' package.
//!
//! ```no_run
//! sideline_build::export_symbols();
//! println!("cargo:rerun-if-changed=build.rs");
//! ```

#[doc(hidden)]
pub mod artifacts;
#[doc(hidden)]
pub mod linker;
mod scripts;

use std::env;

pub use scripts::list_scripts;
#[doc(hidden)]
pub use scripts::{NOT_SCRIPTS, scripts_in, shared_in};

/// Links this package's binaries, examples and tests so that typed lines can call into them.
///
/// It keeps and exports every function of every library, including those that the game never calls.
/// This requires the toolchain's own lld, which replaces any other linker for this package. It does
/// nothing when the feature `console` is off, or on systems other than Linux.
///
/// It does not print `rerun-if-changed`, because a single such line stops cargo from running the
/// rest of the build script again when the package's files change. A build script that does nothing
/// else should print `cargo:rerun-if-changed=build.rs` itself.
pub fn export_symbols() {
    let is = |variable: &str, value: &str| env::var(variable).is_ok_and(|found| found == value);
    let is_off = is("DEP_SIDELINE_CONSOLE", "false") || is("DEP_SIDELINE_BEVY_CONSOLE", "false");
    if is_off || !is("CARGO_CFG_TARGET_OS", "linux") {
        return;
    }
    // cargo rejects the spelling `cargo::` in a package whose `rust-version` is below 1.77.
    let Some(arguments) = linker::arguments_for_build_script() else {
        println!(
            "cargo:warning=this Rust toolchain has no rust-lld, so the Sideline console will \
             not run lines; install Rust with rustup"
        );
        return;
    };
    for argument in arguments {
        println!("cargo:rustc-link-arg={argument}");
    }
}
