//! Sets up the linker for a game that exports its symbols: the toolchain's lld, run by `link.sh`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// Linker flags that keep and export every function. `link.sh` also matches on these flags.
const KEEP_EVERYTHING: [&str; 3] = [
    "-Wl,--export-dynamic",
    "-Wl,--undefined-glob=*",
    // Almost nothing is unused now, and searching for it takes a quarter of a large game's link
    // time.
    "-Wl,--no-gc-sections",
];

/// Returns the C compiler's arguments, or `None` if the toolchain has no lld. The script is written
/// below `output`.
pub fn arguments(sysroot: &Path, host: &str, output: &Path) -> Option<Vec<String>> {
    let lld_folder = lld_folder(sysroot, host);
    if !lld_folder.is_dir() {
        return None;
    }
    let choose =
        |name, folder: &Path| [format!("-fuse-ld={name}"), format!("-B{}", folder.display())];
    let linker = match write_script(&lld_folder.join("ld.lld"), output) {
        Ok(folder) => choose("bfd", &folder),
        // Fall back to plain lld, which can link nearly every game without the script.
        Err(_) => choose("lld", &lld_folder),
    };
    Some(linker.into_iter().chain(KEEP_EVERYTHING.map(String::from)).collect())
}

/// Returns the folder in which a C compiler finds the toolchain's lld.
pub fn lld_folder(sysroot: &Path, host: &str) -> PathBuf {
    sysroot.join("lib/rustlib").join(host).join("bin/gcc-ld")
}

pub(crate) fn arguments_for_build_script() -> Option<Vec<String>> {
    let printed = Command::new(env::var_os("RUSTC")?).args(["--print", "sysroot"]).output().ok()?;
    let sysroot = PathBuf::from(String::from_utf8(printed.stdout).ok()?.trim_end_matches('\n'));
    arguments(&sysroot, &env::var("HOST").ok()?, env::var_os("OUT_DIR")?.as_ref())
}

/// Writes `link.sh` out as a linker, and returns the folder that contains it.
fn write_script(lld: &Path, output: &Path) -> io::Result<PathBuf> {
    let folder = output.join("sideline-linker");
    fs::create_dir_all(&folder)?;
    // gcc accepts only a few names for a linker, and would find rustc's `ld.lld` before ours.
    let script = folder.join("ld.bfd");
    let quoted = format!("'{}'", lld.display().to_string().replace('\'', r"'\''"));
    let text = include_str!("link.sh").replace('\r', "").replace("{{lld}}", &quoted);
    fs::write(&script, text)?;
    make_executable(&script).map(|()| folder)
}

#[cfg(unix)]
fn make_executable(file: &Path) -> io::Result<()> {
    fs::set_permissions(file, std::os::unix::fs::PermissionsExt::from_mode(0o755))
}

#[cfg(not(unix))]
fn make_executable(_: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
