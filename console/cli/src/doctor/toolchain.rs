//! Checks the Rust toolchain that is active in this folder.

use std::path::PathBuf;

use cargo_metadata::MetadataCommand;
use cargo_metadata::semver::Version;

use super::Finding;
use crate::cargo_config::ask_rustc;

const OLDEST: &str = env!("CARGO_PKG_RUST_VERSION");

pub fn examine(is_portable: bool) -> Vec<Finding> {
    let (Ok(facts), Ok(sysroot)) = (ask_rustc(&["-vV"]), ask_rustc(&["--print", "sysroot"])) else {
        return vec![Finding::problem("rustc does not run", "Install Rust with rustup.")];
    };
    let fact =
        |name: &str| facts.lines().find_map(|row| row.strip_prefix(name)).unwrap_or_default();
    let (release, sysroot) = (fact("release: "), PathBuf::from(sysroot.trim_end()));
    let numbers =
        |text: &str| Version::parse(text).ok().map(|version| (version.major, version.minor));
    let mut findings = vec![match numbers(release) >= numbers(&format!("{OLDEST}.0")) {
        true => Finding::Fine(format!("Rust {release}")),
        false => Finding::problem(
            format!("Rust {release} is older than {OLDEST}"),
            "Run `rustup update`.",
        ),
    }];
    findings.extend(crates_for_newer_rust(release, fact("host: ")));
    if !is_portable && !sysroot.join("lib/rustlib").join(fact("host: ")).join("bin/gcc-ld").is_dir()
    {
        findings.push(Finding::problem(
            "this toolchain has no rust-lld, which links typed lines",
            "Install Rust with rustup, or follow `sideline doctor --portable`.",
        ));
    }
    if !sysroot.join("share/doc/rust/html").is_dir() {
        let note =
            "methods of numbers and strings are completed after `rustup component add rust-docs`";
        findings.push(Finding::Note(note.into()));
    }
    findings
}

/// Finds the dependencies that need a newer Rust. With resolver 1 or 2, cargo picks the newest
/// version of a crate even if this Rust cannot build it. That can only be detected once a first
/// build has locked and fetched the crates.
fn crates_for_newer_rust(release: &str, host: &str) -> Option<Finding> {
    let options = ["--frozen", "--filter-platform", host].map(String::from);
    let packages = MetadataCommand::new().other_options(options).exec().ok()?.packages;
    let release = Version::parse(release.split('-').next()?).ok()?;
    let too_new = packages.iter().filter_map(|package| {
        let needed = package.rust_version.as_ref().filter(|&needed| *needed > release)?;
        Some(format!("{} {} needs Rust {needed}", package.name, package.version))
    });
    let too_new: Vec<_> = too_new.collect();
    let cure = "Run `rustup update`. Or have cargo pick versions that suit this Rust, with\n    \
                cargo update --config 'resolver.incompatible-rust-versions=\"fallback\"' NAME";
    (!too_new.is_empty()).then(|| Finding::problem(too_new.join(", "), cure))
}
