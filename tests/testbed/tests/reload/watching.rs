//! Saves reach a game that is playing. It runs in this process, which can have one console.

use std::fs;

use sideline::{Console, Options};
use sideline_harness::processes::wait_for;
use sideline_testbed::World;

use crate::studio::{new_folder, source, write};

/// Counts its starts in its state, and puts that and its number in the score.
fn script(number: u32) -> String {
    let init = format!(
        "fn init(&mut self, cx: &mut Cx) {{ self.starts += 1; cx.game.score = {number}; cx.game.frames = self.starts }}"
    );
    source(
        "Script",
        "starts: u32",
        &(init + "fn destroy(&mut self, cx: &mut Cx) { cx.game.score = 0 }"),
        "",
    )
}

struct Play {
    console: Console<World>,
    world: World,
    output: String,
}

impl Play {
    fn until(&mut self, is_done: impl Fn(&Self) -> bool) {
        wait_for(|| {
            self.console.update(&mut self.world, 0.01);
            self.output.extend(self.console.take_output().into_iter().map(|piece| piece.text));
            is_done(self).then_some(())
        });
    }

    /// Gives how often the state has been started.
    fn until_score(&mut self, score: u32) -> u32 {
        self.until(|play| play.world.score == score);
        self.world.frames
    }
}

#[test]
fn every_way_of_saving_is_seen() {
    let folder = new_folder();
    let (scripts, file) =
        (folder.path().join("later/scripts"), folder.path().join("later/scripts/a.rs"));
    let options = Options::default().cache_dir(folder.path().join("cache")).scripts_dir(&scripts);
    let console = sideline::console!(World, options = options.data_dir(folder.path().join("data")));
    let mut play = Play { console, world: World::default(), output: String::new() };
    play.until(|play| play.output.contains("does not exist"));

    write(&file, script(1));
    assert_eq!(play.until_score(1), 1);

    // By renaming a new file over it, and by moving the old one away first.
    write(&scripts.join(".a.rs.tmp"), script(2));
    fs::rename(scripts.join(".a.rs.tmp"), &file).unwrap();
    assert_eq!(play.until_score(2), 2);
    fs::rename(&file, scripts.join("a.rs~")).unwrap();
    std::thread::sleep(std::time::Duration::from_millis(20));
    write(&file, script(3));
    assert_eq!(play.until_score(3), 3);

    (4..=9).for_each(|number| write(&file, script(number)));
    let starts = play.until_score(9);

    write(&file, &script(10)[..200]);
    play.until(|play| play.output.contains("error"));
    assert_eq!(play.world.score, 9);
    write(&file, script(1));
    assert_eq!(play.until_score(1), starts + 1);

    fs::remove_file(&file).unwrap();
    play.until_score(0);
    fs::remove_dir_all(&scripts).unwrap();
    write(&file, script(2));
    assert_eq!(play.until_score(2), starts + 2);

    #[cfg(unix)]
    the_target_of_a_link_is_watched(&mut play, folder.path(), &file);
}

#[cfg(unix)]
fn the_target_of_a_link_is_watched(
    play: &mut Play,
    folder: &std::path::Path,
    file: &std::path::Path,
) {
    use std::os::unix::fs::symlink;
    let (target, between) = (folder.join("elsewhere/deep/real.rs"), folder.join("between"));
    write(&target, script(3));
    symlink("elsewhere/deep", &between).unwrap();
    symlink("../../between/real.rs", file.with_extension("new")).unwrap();
    fs::rename(file.with_extension("new"), file).unwrap();
    play.until_score(3);
    write(&target, script(1));
    play.until_score(1);

    fs::remove_dir_all(folder.join("elsewhere")).unwrap();
    play.until_score(0);
    write(&target, script(2));
    play.until_score(2);

    write(&folder.join("other/real.rs"), script(3));
    fs::remove_file(&between).unwrap();
    symlink("other", &between).unwrap();
    play.until_score(3);
}
