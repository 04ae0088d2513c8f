//! The tools and folders around the game fail, and the game goes on.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::json;
use sideline_harness::Game;
use sideline_harness::processes::{children, children_named, signal, wait_for};

use crate::{new_folder, start, start_in};

#[test]
fn tools_that_die_are_replaced() {
    let (_folder, mut game) = start();
    game.value("1");
    wait_for(|| children_named(game.compiler_id(), "rustc").pop());
    children(game.compiler_id()).into_iter().for_each(|tool| signal(tool, "KILL"));
    assert_eq!(game.value("score"), "0");
}

#[test]
fn a_compiler_that_hangs_is_given_up_at_the_limit() {
    let folder = new_folder();
    let mut command = crate::testbed(&folder.path().join("cache"));
    let mut game =
        Game::start_either_way(command.env("SIDELINE_COMPILE_SECONDS", "8"), crate::COMPILER);
    game.value("1");
    let waiting = || Some(children_named(game.compiler_id(), "rustc")).filter(|all| all.len() == 2);
    // Until the used one has gone and its replacement is there.
    std::thread::sleep(std::time::Duration::from_secs(1));
    wait_for(waiting).into_iter().for_each(|tool| signal(tool, "STOP"));
    game.eval("score").assert_fails("refused", &["8 s"]);
    assert_eq!(game.value("score"), "0");
}

#[test]
fn a_damaged_build_is_made_again() {
    let (folder, mut game) = start();
    let cache = folder.path().join("cache");
    game.value("names.len()");
    game.close();
    for damage in [|bytes: &mut Vec<u8>| bytes.truncate(900), |bytes: &mut Vec<u8>| bytes[900] ^= 1]
    {
        for file in fs::read_dir(cache.join("builds")).unwrap().flatten() {
            let mut bytes = fs::read(file.path()).unwrap();
            damage(&mut bytes);
            fs::write(file.path(), bytes).unwrap();
        }
        let answer = start_in(&cache).eval("names.len()");
        assert_eq!((&*answer.build, answer.value.as_deref()), ("compiled", Some("2")));
    }
}

#[test]
fn two_games_share_a_cache() {
    let (folder, mut first) = start();
    let mut second = start_in(&folder.path().join("cache"));
    for line in ["score", "names.len()", "names.clone()"] {
        let ids =
            [&mut first, &mut second].map(|game| game.send("eval", json!({ "source": line })));
        let (one, other) = (first.answer_to(ids[0]), second.answer_to(ids[1]));
        assert!(one.value.is_some() && one.value == other.value, "{one}{other}");
    }
    first.value("r#type");
    first.close();
    assert_eq!(second.eval("r#type").build, "cached");
    assert_eq!(second.value("!score"), u32::MAX.to_string());
}

#[test]
fn a_cache_that_others_can_write_to_is_refused_until_that_is_mended() {
    let folder = new_folder();
    let set_mode = |mode| fs::set_permissions(&folder, Permissions::from_mode(mode)).unwrap();
    set_mode(0o777);
    let mut game = start_in(folder.path());
    game.eval("1").assert_fails("refused", &["written by others", "chmod"]);
    set_mode(0o700);
    assert_eq!(game.value("1"), "1");
}

#[test]
fn a_disk_that_takes_nothing_gives_a_message() {
    start_in("/proc/sideline".as_ref()).eval("1").assert_fails("refused", &["/proc/sideline"]);

    // A limit on the size of files stands in for a full disk.
    let folder = new_folder();
    let mut shell = Command::new("sh");
    shell.args(["-c", r#"trap "" XFSZ; ulimit -f 1; exec "$0" "$1""#]);
    let mut game = Game::start(
        shell.arg(env!("CARGO_BIN_EXE_sideline-testbed")).arg(folder.path().join("cache")),
    );
    game.eval("1").assert_fails("refused", &["too large"]);
    assert_eq!(game.step(1).status, "ok");
}

#[test]
fn a_line_calls_todays_version_of_a_c_function() {
    let (_folder, mut game) = start();
    game.eval(":unsafe on");
    // glibc's oldest `realpath` rejects a null buffer.
    let line = r#"unsafe extern "C" { fn realpath(path: *const std::ffi::c_char, to: *mut u8) -> *mut u8; }
        unsafe { realpath(c"/".as_ptr(), std::ptr::null_mut()).is_null() }"#;
    assert_eq!(game.value(line), "false");
    // `dlsym` gives the default version.
    let line = r#"unsafe extern "C" { fn exp(x: f64) -> f64; fn dlsym(from: usize, name: *const std::ffi::c_char) -> usize; }
        unsafe { dlsym(0, c"exp".as_ptr()) == exp as *const () as usize }"#;
    assert_eq!(game.value(line), "true");
}
