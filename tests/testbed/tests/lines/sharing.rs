//! A line is part of the game's process, not a copy of it.

use crate::start;

#[test]
fn statics_and_thread_locals_are_the_games() {
    let (_folder, mut game) = start();
    assert_eq!(game.value("next_id()"), "2");
    assert_eq!(game.value("next_id() + 0"), "3");
    game.step(4);
    assert_eq!(game.value("sideline_testbed::FRAMES_ON_THIS_THREAD.get()"), "4");
}

#[test]
fn a_record_reaches_the_games_logger_and_the_console() {
    let (_folder, mut game) = start();
    assert_eq!(game.eval(r#"log::info!("{score} left");"#).output, "[INFO line] 0 left\n");
    assert_eq!(game.value("*sideline_testbed::LOGGED.lock().unwrap()"), r#"["0 left"]"#);
}

#[test]
#[cfg(not(portable))]
fn memory_comes_from_the_games_allocator() {
    let (_folder, mut game) = start();
    let line = "let used = || sideline_testbed::BYTES_ALLOCATED.load(std::sync::atomic::Ordering::Relaxed);
                let before = used();
                struct Mine([u8; 1000]);
                let mine: Vec<Box<Mine>> = (0..9000).map(|_| Box::new(Mine([0; 1000]))).collect();
                used() - before >= 9_000_000";
    assert_eq!(game.value(line), "true");
    game.value(r#"names.clear(); names.shrink_to_fit(); names.push("x".repeat(99));"#);
    assert!(game.close().success());
}

#[test]
fn a_function_that_the_game_never_calls_is_there() {
    let (_folder, mut game) = start();
    assert_eq!(game.value("sideline_testbed::never_called_by_the_game()"), r#""kept""#);
}

#[test]
fn the_game_calls_a_closure_of_an_earlier_line() {
    let (_folder, mut game) = start();
    game.value(r#"let mut n = 0; callbacks.push(Box::new(move || { n += 1; print!("{n}") }));"#);
    assert_eq!(game.step(3).output, "123");
}

#[test]
fn resources_are_dropped_with_the_console() {
    let (folder, mut game) = start();
    let witness = folder.path().join("dropped");
    game.value(&format!(
        r#"struct D; impl Drop for D {{ fn drop(&mut self) {{ std::fs::write({witness:?}, "").unwrap() }} }}
           resources.insert("d", D);"#
    ));
    assert!(!witness.exists());
    assert!(game.close().success() && witness.exists());
}

#[test]
#[cfg(portable)]
fn a_crate_outside_the_shared_library_is_named() {
    let (_folder, mut game) = start();
    game.eval("sideline::Options::default();")
        .assert_fails("refused", &["not in the game's shared library"]);
    assert_eq!(game.value("score"), "0");
}

#[test]
fn the_helpers_of_the_compiler_and_the_c_library_are_there() {
    let (_folder, mut game) = start();
    let line = "let n = std::hint::black_box(u128::MAX - score as u128); (n / (n >> 3), ((n >> 127) as f32).tanh() > 0.7)";
    assert_eq!(game.value(line), "(8, true)");
}
