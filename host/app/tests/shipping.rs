//! The game as it is shipped, with its scripts and plugins compiled in.

use std::path::Path;
use std::process::Command;

fn play(binary: &Path, cache: &Path) -> String {
    let mut demo = Command::new(binary);
    let ended = demo
        .args(["--headless", "--frames", "600", "--cache-dir"])
        .arg(cache)
        .arg("--data-dir")
        .arg(cache)
        .output()
        .unwrap();
    assert!(ended.status.success() && ended.stderr.is_empty(), "{ended:?}");
    String::from_utf8(ended.stdout).unwrap()
}

fn mentions(binary: &Path, text: &str) -> bool {
    Command::new("grep")
        .args(["--quiet", "--fixed-strings", text])
        .arg(binary)
        .status()
        .unwrap()
        .success()
}

#[test]
fn it_plays_the_same_and_holds_no_compiler_or_loader() {
    let with_console = Path::new(env!("CARGO_BIN_EXE_sideline-demo"));
    // The binary gets its own target folder, but what it is built from stays in the usual one.
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("shipped");
    let built = Command::new(env!("CARGO"))
        .args(["build", "--offline", "--no-default-features", "--features=ship", "--target-dir"])
        .arg(&target)
        .env("CARGO_BUILD_BUILD_DIR", with_console.ancestors().nth(2).unwrap())
        .output()
        .unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    let shipped = target.join("debug/sideline-demo");

    let folder = tempfile::tempdir().unwrap();
    let hot = play(with_console, &folder.path().join("cache"));
    for sign_of_life in ["pulse tick 600", "6 volleys", "kind: Bolt", "Circle"] {
        assert!(hot.contains(sign_of_life), "{hot}");
    }
    assert_eq!(play(&shipped, &folder.path().join("unused")), hot);
    assert!(!folder.path().join("unused").exists());
    for part in
        ["rust-lld", "sideline-loaded-", "codespan_reporting", "inotify_add_watch", "proc_macro2"]
    {
        assert!(mentions(with_console, part) && !mentions(&shipped, part), "{part}");
    }
}
