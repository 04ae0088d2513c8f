//! Sets up the linker for a game that exports its symbols: the toolchain's lld, run by `link.sh`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// Returns the C compiler arguments that select this linker, or `None` if the toolchain has no lld.
pub fn arguments() -> Option<[String; 2]> {
    let lld_folder = bundled_lld_folder()?;
    let choose =
        |name, folder: &Path| [format!("-fuse-ld={name}"), format!("-B{}", folder.display())];
    Some(match write_script(&lld_folder.join("ld.lld")) {
        Ok(folder) => choose("bfd", &folder),
        // Fall back to plain lld, which can link nearly every game without the script.
        Err(_) => choose("lld", &lld_folder),
    })
}

fn bundled_lld_folder() -> Option<PathBuf> {
    let printed = Command::new(env::var_os("RUSTC")?).args(["--print", "sysroot"]).output().ok()?;
    let sysroot = PathBuf::from(String::from_utf8(printed.stdout).ok()?.trim_end_matches('\n'));
    let folder = sysroot.join("lib/rustlib").join(env::var_os("HOST")?).join("bin/gcc-ld");
    folder.is_dir().then_some(folder)
}

/// Writes `link.sh` out as a linker, and returns the folder that contains it.
fn write_script(lld: &Path) -> io::Result<PathBuf> {
    let output = env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?;
    let folder = Path::new(&output).join("sideline-linker");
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
