use crate::{new_folder, start, start_in};

#[test]
fn a_line_is_compiled_once_also_across_a_restart() {
    let folder = new_folder();
    let cache = folder.path().join("cache");
    let line = r#""1".parse::<u8>(); score += 1; score"#;
    let mut game = start_in(&cache);
    let (first, second) = (game.eval(line), game.eval(line));
    assert_eq!((&*first.build, &*second.build), ("compiled", "cached"));
    assert_eq!(second.value.as_deref(), Some("2"));
    game.close();

    let third = start_in(&cache).eval(line);
    assert_eq!((&*third.build, third.value.as_deref()), ("cached", Some("1")));
    assert_eq!((third.diagnostics.len(), &third.diagnostics), (1, &first.diagnostics));
}

#[test]
fn deleting_the_cache_under_the_game_does_no_harm() {
    let (folder, mut game) = start();
    game.value("score += 1;");
    std::fs::rename(folder.path().join("cache"), folder.path().join("gone")).unwrap();
    assert_eq!(game.value("score + names.len() as u32"), "3");
}
