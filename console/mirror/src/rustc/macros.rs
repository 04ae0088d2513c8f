//! Lets cargo build a procedural macro of the workspace again on Windows, while waiting compilers have
//! it loaded.

use std::{fs, io};

use sideline_common::system::scratch::Scratch;

use super::invocation::Invocation;

/// Windows lets nobody replace a DLL that is loaded, but it may be renamed.
pub fn move_old_build_aside(invocation: &Invocation) -> io::Result<()> {
    let name = invocation.value("--crate-name").unwrap_or_default();
    let name = format!("{name}{}.dll", invocation.file_suffix());
    let old = invocation.out_folder().join(&name);
    let is_linked = invocation.values("--emit").any(|it| it.split(',').any(|it| it == "link"));
    if !is_linked || !old.exists() {
        return Ok(());
    }
    let aside = Scratch::create(&old.with_file_name("sideline-replaced"))?;
    fs::rename(old, aside.path().join(name))
}

#[cfg(all(test, windows))]
mod tests {
    use super::*;

    #[test]
    #[expect(unsafe_code, reason = "it loads a library")]
    fn a_loaded_macro_can_be_built_again() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("derive-1.dll");
        fs::copy(std::env::current_exe().unwrap(), &file).unwrap();
        // SAFETY: it is an executable, of which Windows runs nothing.
        let _loaded = unsafe { libloading::Library::new(&file) }.unwrap();
        assert!(fs::write(&file, "new").is_err());

        let line = "--crate-name derive --emit=dep-info,link -Cextra-filename=-1 --out-dir";
        let words = line.split(' ').chain(folder.path().to_str()).map(String::from);
        move_old_build_aside(&Invocation::parse("rustc".into(), words)).unwrap();
        fs::write(&file, "new").unwrap();
    }
}
