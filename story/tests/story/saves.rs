use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use sideline_api::runtime::Services;
use sideline_api::{Context, Event};
use sideline_story::*;

use crate::{picture, village};

struct Game {
    story: Story,
    text: String,
}

impl StoryGame for Game {
    type Saved = String;

    fn story(&self) -> &Story {
        &self.story
    }

    fn to_saved(&self) -> String {
        self.text.clone()
    }

    fn restore(&mut self, saved: String) {
        self.text = saved;
    }
}

struct Player {
    game: Game,
    services: Services,
    saves: Saves,
}

impl Player {
    fn new(folder: &Path) -> Self {
        let services = Services::default();
        let game = Game { story: village(&services.events), text: String::new() };
        Self { game, services, saves: Saves::new(folder) }
    }

    fn cx(&mut self) -> Context<'_, Game> {
        self.services.call(&mut self.game, None, Context::new)
    }

    fn save(&mut self, name: &str) -> Result<String, String> {
        self.saves.clone().save(&mut self.cx(), name)?.finish(&mut self.cx())
    }

    fn load(&mut self, name: &str) -> Result<String, String> {
        self.saves.load::<Game>(name)?.finish(&mut self.cx())
    }

    fn list(&mut self) -> String {
        self.saves.list::<Game>().finish(&mut self.cx()).unwrap()
    }

    fn picture(&mut self) -> String {
        let properties = self.cx().save_properties();
        format!("{} {} {properties:?}", picture(&self.game.story), self.game.text)
    }
}

#[test]
fn all_comes_back_in_another_game() {
    let folder = tempfile::Builder::new().prefix("sä ves#").tempdir().unwrap();
    let (mut first, mut second) =
        (Player::new(&folder.path().join("new")), Player::new(&folder.path().join("new")));
    let (story, odd) = (first.game.story.clone(), "Robert'); DROP TABLE scenes;-- \0é");
    story.add_scene(Scene::new(odd, odd).connect_as("gone", odd)).unwrap();
    story.set_flag(odd, true);
    story.set(Key::new("far"), f32::INFINITY);
    first.services.events.on_hook("scene/enter/*", |visit: &mut Event<Visit>| {
        visit.viewpoint.attach("exact", 0.212_918_907_267_134_58);
    });
    story.take("forge").unwrap();
    story.edit_scene("forge", |scene| scene.title = "Edited since the visit".into()).unwrap();
    story.lock();
    first.game.text = odd.into();
    first.cx().properties().set("n", &7);
    assert!(first.list().starts_with("There are no saves"));
    for _ in 0..2 {
        first.save("Zoë's 1.5; --").unwrap();
    }

    second.game.story.set_flag("stale", true);
    assert!(second.load("Zoe's 1.5; --").unwrap_err().contains("did you mean `Zoë's 1.5; --`"));
    second.load("Zoë's 1.5; --").unwrap();
    assert_eq!(second.picture(), first.picture());
    assert_eq!(second.game.story.get(Key::new("far")), Ok(f32::INFINITY));
    assert!(second.list().ends_with("  Forge\n"));
    second.game.story.unlock();
    assert_eq!(second.game.story.take("back").unwrap().scene, "square");
}

#[test]
fn a_name_that_is_a_path_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let mut player = Player::new(&folder.path().join("saves"));
    let paths = ["..", "../up", "a/b", r"a\b", "C:x", "/tmp/x", "nul", "Com1.old"];
    for name in paths.into_iter().chain(["", " ", "a\0b", &"n".repeat(101)]) {
        assert!(player.save(name).unwrap_err().contains("name"), "{name}");
        assert!(player.load(name).unwrap_err().contains("name"), "{name}");
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    player.save("console").unwrap();
}

#[test]
fn a_newer_or_foreign_file_is_neither_loaded_nor_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let (mut player, file) = (Player::new(folder.path()), folder.path().join("a.save"));
    player.save("a").unwrap();
    let mut refuses = |reason: &str| {
        let bytes = fs::read(&file).unwrap();
        for error in [player.load("a").unwrap_err(), player.save("a").unwrap_err(), player.list()] {
            assert!(error.contains(reason), "{error}");
        }
        assert_eq!(fs::read(&file).unwrap(), bytes);
    };
    rusqlite::Connection::open(&file).unwrap().pragma_update(None, "user_version", 99).unwrap();
    refuses("newer version");
    rusqlite::Connection::open(&file).unwrap().pragma_update(None, "application_id", 1).unwrap();
    refuses("no save");
    fs::write(&file, "a letter to my aunt, which is long enough to be a header").unwrap();
    refuses("damaged");
    fs::write(&file, "S").unwrap();
    refuses("damaged");
}

#[test]
fn damage_is_refused_or_is_to_bytes_that_mean_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let (mut player, file) = (Player::new(folder.path()), folder.path().join("a.save"));
    player.game.text = "saved".into();
    player.save("a").unwrap();
    let (whole, saved) = (fs::read(&file).unwrap(), player.picture());
    let used: Vec<usize> = (0..whole.len()).filter(|&at| whole[at] != 0).collect();
    let (mut chance, mut refused) = (fastrand::Rng::with_seed(7), 0);
    for round in 0..400 {
        let (mut bytes, at) = (whole.clone(), *chance.choice(&used).unwrap());
        if round % 4 == 0 {
            bytes.truncate(at)
        } else {
            bytes[at] ^= 1 << chance.u8(..8)
        }
        fs::write(&file, bytes).unwrap();
        player.game.text = "live".into();
        let live = player.picture();
        let is_refused = player.load("a").is_err();
        assert_eq!(&player.picture(), if is_refused { &live } else { &saved }, "{round}");
        refused += usize::from(is_refused);
    }
    assert!(refused > 200, "{refused}");
}

#[test]
fn the_journals_of_killed_games_are_swept_but_not_one_in_use() {
    let folder = tempfile::tempdir().unwrap();
    let (mut player, file) = (Player::new(folder.path()), |name| folder.path().join(name));
    ["old", "busy"].into_iter().for_each(|name| _ = player.save(name).unwrap());
    let other = rusqlite::Connection::open(file("busy.save")).unwrap();
    other.execute_batch("BEGIN; DELETE FROM scenes").unwrap();
    let journals = ["old.save-journal", "first.save-journal", "deleted.save-journal"];
    for left in journals.into_iter().chain(["first.save"]) {
        fs::write(file(left), "").unwrap();
    }
    player.save("new").unwrap();
    assert_eq!(journals.map(|journal| file(journal).exists()), [false; 3]);
    assert!(file("busy.save-journal").exists());
    assert_eq!(player.saves.names().unwrap(), ["busy", "new", "old"]);
    player.load("old").unwrap();
}

const SAVER_FOLDER: &str = "SAVER_FOLDER";

/// More than SQLite's cache holds, so that the file itself is written before the commit.
fn text_of(generation: u32) -> String {
    format!("{generation:8}").repeat(300_000)
}

fn save_for_ever(folder: &Path) -> ! {
    let mut player = Player::new(folder);
    let _ = player.load("a");
    loop {
        let generation = player.game.story.get(Key::<u32>::new("generation")).unwrap_or(0) + 1;
        player.game.story.set(Key::new("generation"), generation);
        player.game.story.edit_scene("well", |scene| scene.title = generation.to_string()).unwrap();
        player.game.text = text_of(generation);
        player.save("a").unwrap();
        println!("saved {generation}");
    }
}

#[test]
fn a_hundred_kills_in_mid_save_lose_nothing() {
    if let Some(folder) = env::var_os(SAVER_FOLDER) {
        save_for_ever(folder.as_ref());
    }
    let folder = tempfile::tempdir().unwrap();
    let journal = folder.path().join("a.save-journal");
    let (mut chance, mut kills, mut newest) = (fastrand::Rng::with_seed(1), 0, 0);
    while kills < 100 {
        let mut saver = Command::new(env::current_exe().unwrap());
        saver.args(["a_hundred_kills", "--nocapture"]).env(SAVER_FOLDER, folder.path());
        let mut saver = saver.stdout(Stdio::piped()).spawn().unwrap();
        let said = BufReader::new(saver.stdout.take().unwrap()).lines().map(Result::unwrap);
        let mut finished = said.filter_map(|row| row.rsplit_once("saved ")?.1.parse().ok());
        // On a slow disk every save would be cut short, and there would be none to lose.
        if kills >= 10 && newest == 0 {
            newest = finished.next().unwrap();
        }
        let deadline = Instant::now() + Duration::from_secs(60);
        while !journal.exists() {
            assert!(Instant::now() < deadline, "it does not save");
            thread::sleep(Duration::from_micros(200));
        }
        thread::sleep(Duration::from_micros(chance.u64(..60_000)));
        saver.kill().unwrap();
        saver.wait().unwrap();
        kills += usize::from(journal.exists());
        newest = finished.fold(newest, u32::max);

        let mut player = Player::new(folder.path());
        match player.load("a") {
            Err(error) => assert!(newest == 0 && error.contains("no such save"), "{error}"),
            Ok(_) => {
                let generation: u32 = player.game.story.get(Key::new("generation")).unwrap();
                assert!(generation >= newest && player.game.text == text_of(generation));
                assert_eq!(player.game.story.scene("well").unwrap().title, generation.to_string());
                newest = generation;
            }
        }
        assert!(!journal.exists());
    }
    assert!(newest > 0);
}
