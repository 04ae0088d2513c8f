//! The command's build for Windows, under Wine, with the starter game built for Windows too.

use std::process::Command;

use sideline_harness::processes::wait_for;
use sideline_harness::wine;

use crate::user::{User, all_of, succeeds, with_input};

#[test]
#[ignore = "it needs Wine, and `.ci/windows` runs it"]
fn the_command_for_windows_reaches_a_game_through_its_pipe() {
    let builds = wine::folder().unwrap();
    let user = User::with_starter(&["--portable"]);
    // The starter optimises its dependencies, which this small game does not need.
    user.edit("Cargo.toml", "opt-level = 2", "opt-level = 0");
    let libraries = user.target.join(wine::TARGET).join("debug/deps");
    let path = format!("{};{}", libraries.display(), std::env::var("WINEPATH").unwrap());
    let mut serve =
        user.sideline(&["serve", "--wine", "cargo", "run", "--quiet", "--target", wine::TARGET]);
    let mut game = user.start(serve.env("WINEPATH", path));

    let sideline = |arguments: &[&str]| -> Command {
        let mut command = user.command("wine", &[]);
        // From the workspace's root, the command would need a cargo for Windows to find the game.
        command
            .arg(builds.join("sideline.exe"))
            .args(arguments)
            .current_dir(user.project.join("app"));
        command
    };
    let listed = wait_for(|| Some(succeeds(&mut sideline(&["games"]))).filter(|it| !it.is_empty()));
    assert!(
        listed.contains("\tmy-game-app\t") && listed.contains(r"\\.\pipe\sideline-"),
        "{listed}"
    );
    assert_eq!(
        succeeds(&mut sideline(&["eval", r#"score = 41; println!("é"); score"#])),
        "é\n41\n"
    );
    let failed = sideline(&["eval", "None::<u8>.unwrap()"]).output().unwrap();
    assert!(failed.status.code() == Some(1) && all_of(&failed).contains("panicked"));
    let piped = with_input(&mut sideline(&["attach"]), "let a = [\r\n1u32];\r\na[0] + score\r\n");
    assert_eq!(all_of(&piped), "42\n");

    let last = sideline(&["eval", ":unsafe on\nstd::process::exit(7);"]).output().unwrap();
    assert!(all_of(&last).contains("has ended"), "{}", all_of(&last));
    assert_eq!(game.0.wait().unwrap().code(), Some(7));
    assert_eq!(succeeds(&mut sideline(&["games"])), "");
}
