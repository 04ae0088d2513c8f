//! `new`, `eval` and `attach`.

use crate::user::{User, all_of, succeeds};

#[track_caller]
fn assert_fails(user: &User, arguments: &[&str], code: i32, part: &str) {
    let ended = user.sideline(arguments).output().unwrap();
    assert!(ended.status.code() == Some(code) && all_of(&ended).contains(part), "{ended:?}");
}

fn a_first_hour(flags: &[&str]) {
    let user = User::with_starter(flags);
    assert_fails(&user, &["eval", "1"], 2, "allow_attaching");
    let _game = user.run();
    assert_eq!(user.eval("score = 41; score + 1"), "42");
    // Windows does not let cargo replace a program that runs.
    if cfg!(unix) {
        user.edit("src/lib.rs", "pub score", "pub first: [u64; 9], pub score");
        succeeds(&mut user.cargo(&["build", "--offline", "--workspace"]));
    }
    for line in ["score", "&score", "*&score", "-(-(score as i32))"] {
        assert_eq!(user.eval(line), "41");
    }
    assert_eq!(user.eval(r#"println!("é"); -1"#), "é\n-1");
    assert_eq!(succeeds(&mut user.sideline(&["eval", "--value", "println!(); 1"])), "1\n");
    assert_eq!(user.eval("Game::default().score"), "0");
    let file = user.pipe(&["eval", "-"], ":reset\r\nlet it = &score;\r\nit + 2\r\n:nope\r\n7");
    assert_eq!((file.status.code(), &*file.stdout), (Some(1), &b"43\n"[..]));
    assert_fails(&user, &["eval", ":reset score"], 1, "write `:reset` alone");
    assert_fails(&user, &["eval", ":exec none.txt"], 1, "my game");
    assert_fails(&user, &["eval", "scroe"], 1, "scroe");
    assert_fails(&user, &["eval", "None::<u8>.unwrap()"], 1, "panicked");
    let piped = user.pipe(&["attach"], "let a = [\r\n1u32];\n\nnope\na[0] + score");
    assert_eq!((piped.status.code(), &*piped.stdout), (Some(1), &b"42\n"[..]));
    assert!(succeeds(&mut user.sideline(&["doctor"])).contains("Nothing to fix"));
    assert_fails(&user, &["eval", ":unsafe on\nstd::process::exit(0);"], 2, "has ended");
}

#[test]
fn the_starter_runs_lines_and_outlives_a_rebuild() {
    a_first_hour(&[]);
}

#[test]
#[ignore = "it builds the engine once more"]
fn so_does_the_portable_starter() {
    a_first_hour(&["--portable"]);
}

#[test]
#[cfg(unix)]
fn one_of_several_games_is_chosen_and_a_dead_one_is_not_listed() {
    let user = User::with_starter(&[]);
    let first = user.run();
    let second = user.start(&mut user.cargo(&["run", "--quiet", "--offline", "--", "--server"]));
    assert!(succeeds(&mut user.sideline(&["games"])).contains("\t--server\n"));
    assert_fails(&user, &["eval", "1"], 2, "--game");
    let id = second.0.id().to_string();
    for wanted in [&id, "server", "--server"] {
        let mut eval = user.sideline(&["eval", "--game", wanted, "std::process::id()"]);
        assert_eq!(succeeds(&mut eval).trim(), id);
    }
    drop(second);
    // A tool that it was just starting holds its lock a moment longer.
    sideline_harness::processes::wait_for(|| {
        (succeeds(&mut user.sideline(&["games"])).lines().count() == 1).then_some(())
    });
    assert_eq!(user.eval("std::process::id()"), first.0.id().to_string());

    succeeds(user.sideline(&["new", "other"]).current_dir(user.home()));
    let elsewhere = user.sideline(&["eval", "1"]).current_dir(user.home().join("other")).output();
    assert!(all_of(&elsewhere.unwrap()).contains("no game of this project"));
    assert_eq!(succeeds(user.sideline(&["eval", "1"]).current_dir(user.home())), "1\n");
}

#[test]
#[cfg(target_os = "linux")]
fn a_shipped_starter_has_no_compiler_loader_or_socket() {
    let user = User::with_starter(&[]);
    let found = |flags: &[&str]| {
        succeeds(user.cargo(&["build", "--offline"]).args(flags));
        ["rust-lld", "dlopen", "accept4", "SIDELINE_SOCKETS", "proc_macro2"].map(|part| {
            let mut grep = user.command("grep", &["--quiet", part]);
            grep.arg(user.target.join("debug/my-game")).status().unwrap().success()
        })
    };
    assert_eq!((found(&[]), found(&["--no-default-features"])), ([true; 5], [false; 5]));
}

#[test]
fn new_writes_over_nothing() {
    let user = User::with_starter(&[]);
    assert_fails(&user, &["new", "."], 2, "not empty");
    assert_fails(&user, &["new", "x", "--path", "src"], 2, "not a checkout");
    assert!(!user.project.join("x").exists());
    assert!(succeeds(&mut user.sideline(&["completions", "bash"])).contains("--window"));
}

#[test]
#[cfg(unix)]
fn ctrl_c_on_the_command_interrupts_the_games_line() {
    let user = User::with_starter(&[]);
    let _game = user.run();
    let sign = user.project.join("running");
    let line = format!(":timeout off\nscore = 3; std::fs::write({sign:?}, \"\")?; loop {{}}");
    let mut command = user.sideline(&["eval", &line]).spawn().unwrap();
    sideline_harness::processes::wait_for(|| sign.exists().then_some(()));
    succeeds(&mut user.command("kill", &["-s", "INT", &command.id().to_string()]));
    assert_eq!(command.wait().unwrap().code(), Some(1));
    assert_eq!(user.eval("score"), "3");

    // This line has no check, so it runs to its end. Nothing after it may run.
    std::fs::remove_file(&sign).unwrap();
    let sleep = "std::thread::sleep(std::time::Duration::from_secs(2));";
    let lines = format!("std::fs::write({sign:?}, \"\")?; {sleep}\n:vars\nscore = 4;");
    let mut command = user.sideline(&["eval", &lines]).spawn().unwrap();
    sideline_harness::processes::wait_for(|| sign.exists().then_some(()));
    succeeds(&mut user.command("kill", &["-s", "INT", &command.id().to_string()]));
    assert_eq!(command.wait().unwrap().code(), Some(1));
    assert_eq!(user.eval("score"), "3");
}

#[test]
#[cfg(unix)]
fn a_game_with_only_the_runtime_takes_its_compiler_from_the_command() {
    let user = User::with_starter(&[]);
    user.edit("Cargo.toml", "sideline/console", "sideline/runtime");
    let tree = succeeds(&mut user.cargo(&["tree", "--offline", "--edges=normal,no-proc-macro"]));
    for name in ["sideline-compiler", "syn", "notify", "codespan-reporting", "cargo_metadata"] {
        assert!(!tree.contains(&format!(" {name} v")), "{tree}");
    }
    let alone = user.run();
    let refusal = all_of(&user.sideline(&["eval", "score"]).output().unwrap());
    assert!(refusal.contains("start it with `sideline serve`"), "{refusal}");
    drop(alone);

    let mut served =
        user.start(&mut user.sideline(&["serve", env!("CARGO"), "run", "--offline", "-q"]));
    assert_eq!(user.eval("let bonus = 2; score + bonus"), "2");
    user.sideline(&["eval", ":unsafe on\nstd::process::exit(7)"]).output().unwrap();
    assert_eq!(served.0.wait().unwrap().code(), Some(7));
}

#[test]
#[cfg(unix)]
fn serving_reports_a_signal_as_a_shell_does_and_notices_that_no_game_came() {
    let user = User::new();
    let killed = user.sideline(&["serve", "sh", "-c", "kill -s TERM $$"]).output().unwrap();
    assert_eq!((killed.status.code(), all_of(&killed)), (Some(143), String::new()));
    assert!(
        all_of(&user.sideline(&["serve", "true"]).output().unwrap()).contains("no game connected")
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_game_with_a_console_of_its_own_works_under_sideline_run() {
    let user = User::with_starter(&[]);
    let mut command = user.sideline(&["run", "--quiet", "--offline", "--console", "none"]);
    let cache = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("run cache");
    let command = user.start(command.env("XDG_CACHE_HOME", cache));
    assert_eq!(user.eval("game.score = 41; (game.score, TICK)"), "(41, 16ms)");
    let own = sideline_harness::processes::children_named(command.0.id(), "my-game")[0].to_string();
    assert_eq!(succeeds(&mut user.sideline(&["eval", "--game", &own, "score + 1"])), "42\n");
}
