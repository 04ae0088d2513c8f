//! Nothing is left behind.

use std::fs;
use std::path::Path;

use sideline_harness::processes::{children, children_named, is_running, wait_for};

use crate::{start, start_in};

fn scratch_folders(cache: &Path) -> usize {
    fs::read_dir(cache.join("scratch"))
        .unwrap()
        .flatten()
        .filter(|entry| entry.path().is_dir())
        .count()
}

#[test]
fn a_killed_game_leaves_no_process_and_the_next_sweeps_its_files() {
    let (folder, mut game) = start();
    let cache = folder.path().join("cache");
    game.value("1");
    let endless = "#[allow(long_running_const_eval)] const N: u8 = loop {}; N";
    game.send("eval", serde_json::json!({ "source": endless }));
    std::thread::sleep(std::time::Duration::from_millis(300));
    wait_for(|| children_named(game.compiler_id(), "rustc").pop());
    let tools = children(game.compiler_id());
    assert!(!tools.is_empty());
    drop(game);
    wait_for(|| tools.iter().all(|&tool| !is_running(tool)).then_some(()));
    assert!(scratch_folders(&cache) > 0);

    let mut game = start_in(&cache);
    game.value("2");
    assert!(game.close().success());
    assert_eq!(scratch_folders(&cache), 0);
}
