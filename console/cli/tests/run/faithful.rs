//! The game does under `sideline run` what it does under `cargo run`.

use std::process::Output;

use sideline_harness::wine;

use crate::project::{Project, all_of, with_input};

/// Runs both commands, and returns what `cargo run` has done once they have been found to agree.
#[track_caller]
fn same_as_cargo(project: &Project, arguments: &[&str]) -> Output {
    let arguments = [&["run", "--quiet"], arguments].concat();
    let plain = with_input(&mut project.cargo(&arguments), "typed\n");
    let mirrored = with_input(&mut project.sideline(&arguments), "typed\n");
    #[cfg(unix)]
    let signal = |ended: &Output| std::os::unix::process::ExitStatusExt::signal(&ended.status);
    #[cfg(windows)]
    let signal = |_: &Output| None::<i32>;
    let code = |ended: &Output| ended.status.code().or(signal(ended).map(|signal| 128 + signal));
    // A panic's message has the id of its thread.
    let text = |ended: &Output| {
        let rows = all_of(ended);
        // Wine may complain of a thread that starts just as the process ends.
        let rows = rows.lines().filter(|row| !row.starts_with("wine client error"));
        let rows = rows.map(|row| row.split_once(") panicked").map_or(row, |it| it.1).to_owned());
        rows.collect::<Vec<_>>().join("\n")
    };
    assert_eq!((text(&mirrored), code(&mirrored)), (text(&plain), code(&plain)));
    plain
}

/// With MSVC both commands write one file, so each turn builds that again. Elsewhere nothing is built.
#[track_caller]
fn assert_at_most_the_binary_is_built(said: &str) {
    let most = usize::from(cfg!(windows) || wine::folder().is_some());
    assert!(said.contains("Finished") && said.matches("Compiling").count() <= most, "{said}");
}

#[test]
fn names_places_streams_and_the_exit_status_are_the_same_and_no_file_changes() {
    let project = Project::copy_of("keep");
    let plain = same_as_cargo(&project, &["--features", "loud", "--", "exit", "two words"]);
    assert_eq!(plain.status.code(), Some(3), "{}", all_of(&plain));
    for part in
        ["2 7 None 1 30", "2 displayed private 1001", "the trait's / the private", "no Debug true"]
    {
        assert!(all_of(&plain).contains(part), "{part} in {}", all_of(&plain));
    }

    let files = project.files();
    for mut command in
        [project.cargo(&["run"]), project.sideline(&["run"]), project.cargo(&["run"])]
    {
        let said = all_of(&command.args(["--features", "loud", "exit"]).output().unwrap());
        assert_at_most_the_binary_is_built(&said);
    }
    assert_eq!(project.files(), files);
}

#[test]
fn a_panic_ends_the_game_as_its_profile_says() {
    let project = Project::copy_of("keep");
    assert_eq!(same_as_cargo(&project, &["panic"]).status.code(), Some(101));
    // An abort is a signal on Unix. Wine passes on the last byte of Windows' code for it.
    let aborted =
        cfg!(windows).then_some(0xc000_0409_u32.cast_signed()).or(wine::folder().map(|_| 9));
    assert_eq!(same_as_cargo(&project, &["--release", "panic"]).status.code(), aborted);
}

#[test]
fn locals_are_dropped_in_their_order() {
    let project = Project::copy_of("lender");
    let at = project.place_of("src/main.rs", "in the menu");
    let said = all_of(&project.sideline(&["run", "-q", "--at", &at, "leave"]).output().unwrap());
    assert_eq!(said, "second is dropped\nfirst is dropped\n");
}

#[test]
fn errors_are_those_of_the_source_as_it_is_written() {
    let project = Project::copy_of("keep");
    same_as_cargo(&project, &["exit"]);
    project.edit("src/hiding.rs", "const LIMIT: u32 = 1;", "const LIMIT: u32 = \"one\";");
    assert!(all_of(&same_as_cargo(&project, &[])).contains("--> src/hiding.rs:5:20"));

    project.edit("src/hiding.rs", "\"one\"", "1");
    project.edit("src/main.rs", "let mut input", "println!(\"{:?}\", Quiet); let mut input");
    assert!(all_of(&same_as_cargo(&project, &[])).contains("`Quiet` doesn't implement `Debug`"));
}

#[test]
fn a_library_that_is_also_a_cdylib_takes_turns_with_cargo() {
    let project = Project::copy_of("keep");
    project.edit(
        "rules/Cargo.toml",
        "2018\"",
        "2018\"\n[lib]\ncrate-type = [\"cdylib\", \"rlib\"]",
    );
    same_as_cargo(&project, &["exit"]);
    for mut command in [project.cargo(&["run"]), project.sideline(&["run"])] {
        let said = all_of(&command.arg("exit").output().unwrap());
        assert!(said.contains("north gate"), "{said}");
        assert_at_most_the_binary_is_built(&said);
    }
}

#[test]
fn a_game_without_a_frame_point_lists_its_loops() {
    let project = Project::copy_of("lender");
    let refusal = |arguments: &[&str]| {
        let ended = project.sideline(&["run", "-q"]).args(arguments).output().unwrap();
        assert_eq!(ended.status.code(), Some(2), "{}", all_of(&ended));
        all_of(&ended)
    };
    let (said, in_play) = (refusal(&[]), project.place_of("src/main.rs", "in play"));
    assert!(
        said.contains(&format!("--at {in_play}    `while self.score < 1000 {{` in `Game::play`")),
        "{said}"
    );
    assert!(refusal(&["--at", "src/main.rs:3"]).contains("inside a function"));
    assert!(refusal(&["--at", "src/main.rs"]).contains("names no row"));
    assert!(refusal(&["--at", "src/other.rs:3"]).contains("cannot find src/other.rs"));
}
