//! Sideline from a git URL and from its archives, and games that outlive their target folder.

use std::fs;

use crate::user::{User, all_of, checkout, succeeds};

/// Commits what is in the folder, and gives the URL.
fn publish(user: &User, folder: &std::path::Path, name: &str) -> String {
    let repository = user.home().join(name);
    succeeds(user.command("git", &["init", "--quiet", "--bare"]).arg(&repository));
    let identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"];
    for step in [&["add", "."][..], &["commit", "--quiet", "--no-gpg-sign", "--message=all"]] {
        let mut git = user.command("git", &identity);
        succeeds(
            git.args(step)
                .current_dir(folder)
                .env("GIT_DIR", &repository)
                .env("GIT_WORK_TREE", folder),
        );
    }
    format!("file://{}", repository.display()).replace(' ', "%20").replace('é', "%C3%A9")
}

#[test]
#[ignore = "it builds the command and the engine once more, and asks the registry"]
fn the_command_and_a_game_are_installed_from_git() {
    let user = User::new();
    let install = |url: &str, package: &str| {
        let mut cargo = user.cargo(&["install", "--debug", "--git", url, package, "--root"]);
        cargo.arg(user.home()).env_remove("CARGO_TARGET_DIR");
        cargo
    };
    let url = publish(&user, checkout(), "sideline.git");
    succeeds(install(&url, "sideline-cli").args(["--locked", "--no-default-features"]));
    succeeds(&mut user.command(user.home().join("bin/sideline"), &["new", "."]));
    assert!(fs::read_to_string(user.project.join("Cargo.toml")).unwrap().contains(&url));

    succeeds(&mut install(&publish(&user, &user.project, "game.git"), "my-game"));
    let _game = user.start(&mut user.command(user.home().join("bin/my-game"), &[]));
    let line = "#[derive(Debug, serde::Serialize)] struct A(u32); score = 41; A(score + 1)";
    assert_eq!(succeeds(&mut user.sideline(&["eval", "--game=my-game", line])), "A(42)\n");
}

#[test]
#[ignore = "it builds the engine once more"]
fn the_archives_hold_all_that_a_game_needs() {
    let user = User::with_starter(&[]);
    let packages = [
        "",
        "-api",
        "-build",
        "-common",
        "-compiler",
        "-macros",
        "-prelude",
        "-runtime",
        "-templates",
    ]
    .map(|it| format!("sideline{it}"));
    let mut cargo =
        user.cargo(&["package", "--no-verify", "--allow-dirty", "--exclude-lockfile", "--offline"]);
    succeeds(
        cargo.args(packages.iter().map(|name| format!("--package={name}"))).current_dir(checkout()),
    );

    let mut manifest = String::from(
        "package = { name = \"my-game\", edition = \"2024\" }
        dependencies.sideline = \"0.1\"
        build-dependencies.sideline-build = \"0.1\"\n",
    );
    for name in packages {
        let folder = format!("{name}-{}", env!("CARGO_PKG_VERSION"));
        let archive = user.target.join(format!("package/{folder}.crate"));
        succeeds(user.command("tar", &["-xf"]).arg(archive).current_dir(user.home()));
        manifest += &format!("patch.crates-io.{name}.path = \"../{folder}\"\n");
    }
    user.write("Cargo.toml", &manifest);
    let _game = user.run();
    assert_eq!(user.eval("score + 42"), "42");
}

#[test]
fn a_bundle_needs_no_target_folder_and_finds_the_toolchain_elsewhere() {
    let user = User::with_starter(&[]);
    // The toolchain of the one who builds it.
    let sysroot = succeeds(&mut user.command("rustc", &["--print", "sysroot"]));
    let (sysroot, theirs) = (std::path::Path::new(sysroot.trim()), user.home().join("theirs"));
    fs::create_dir_all(theirs.join("bin")).unwrap();
    succeeds(user.command("cp", &["-p"]).args([sysroot.join("bin/rustc"), theirs.join("bin")]));
    std::os::unix::fs::symlink(sysroot.join("lib"), theirs.join("lib")).unwrap();
    succeeds(
        user.cargo(&["build", "--offline", "--features=sideline/bundle"])
            .env("RUSTC", theirs.join("bin/rustc")),
    );

    let (binary, away) =
        (user.home().join("playtest"), user.target.with_file_name("üser target away"));
    succeeds(user.command("cp", &[]).args([&user.target.join("debug/my-game"), &binary]));
    fs::remove_dir_all(theirs).unwrap();
    let _ = fs::remove_dir_all(&away);
    fs::rename(&user.target, &away).unwrap();
    let answer = |game: &mut std::process::Command| {
        let _game = user.start(game);
        all_of(&user.sideline(&["eval", "score + 42"]).output().unwrap())
    };
    let without_rust =
        answer(user.command(&binary, &[]).env("PATH", "").env("RUSTUP_HOME", user.home()));
    let with_rust = answer(&mut user.command(&binary, &[]));
    fs::rename(away, &user.target).unwrap();
    assert!(without_rust.contains("install rustc 1."), "{without_rust}");
    assert_eq!(with_rust, "42\n");
}
