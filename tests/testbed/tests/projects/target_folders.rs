//! Target folders that are copied, cleaned, laid out in another way or closed to links.

use std::fs;
use std::process::Command;

use crate::project::{Project, succeeds};

#[test]
fn the_times_of_the_files_do_not_count() {
    let project = Project::new();
    let binary = project.build("dev");
    let libraries = fs::read_dir(project.folder.join("target/debug/deps")).unwrap().flatten();
    for library in libraries.filter(|it| it.file_name().to_string_lossy().contains("libmy_game")) {
        // tar drops the nanoseconds, and cp sets a new time.
        fs::File::open(library.path()).unwrap().set_modified(std::time::SystemTime::now()).unwrap();
    }
    assert_eq!(project.start(&binary).value("score + 1"), "1");
}

#[test]
fn crates_are_copied_where_they_cannot_be_linked() {
    let project = Project::new();
    let binary = project.build("dev");
    let pinned = project.folder.join("target/debug/sideline-pinned");
    // A hard link cannot reach another file system.
    let elsewhere = tempfile::tempdir_in("/dev/shm").unwrap();
    let _ = fs::remove_dir_all(&pinned);
    std::os::unix::fs::symlink(elsewhere.path(), &pinned).unwrap();
    let across = project.start(&binary).eval("score + 2");

    // A file in the folder's place is like a read-only target folder, even for root.
    fs::remove_file(&pinned).unwrap();
    fs::write(&pinned, "").unwrap();
    let unwritable = project.start(&binary).eval("[score]");
    fs::remove_file(&pinned).unwrap();
    assert_eq!(across.value.as_deref(), Some("2"), "{across}");
    assert_eq!(unwritable.value.as_deref(), Some("[0]"), "{unwritable}");
}

/// Stable cargo has the new layout behind a flag, so one build serves for that and for `-Z`.
#[test]
fn a_game_with_unstable_flags_and_the_new_layout_outlives_cleaning_its_packages() {
    let project = Project::new();
    let cargo = |verb: &str| -> Command {
        let mut cargo = project.cargo(verb);
        cargo.env("RUSTC_BOOTSTRAP", "1").env("RUSTFLAGS", "-Zshare-generics=yes");
        cargo.env("CARGO_UNSTABLE_BUILD_DIR_NEW_LAYOUT", "true");
        cargo.env("CARGO_UNSTABLE_NO_EMBED_METADATA", "true").args(["--profile", "unstable"]);
        cargo
    };
    succeeds(&mut cargo("build"));
    let mut game = project.start(&project.copy_binary("unstable"));
    assert_eq!(game.value("score"), "0");
    let profile = project.folder.join("target/unstable");
    assert!(profile.join("sideline-pinned").is_dir() && profile.join("build/my-game").is_dir());
    succeeds(cargo("clean").arg("--package=my-game"));
    // More lines than there are compilers that were started before.
    for (line, value) in [("(score,)", "(0,)"), ("[score]", "[0]"), ("&score", "0")] {
        assert_eq!(game.value(line), value);
    }
}
