//! Scripts in a game that is optimised.

use std::fs;

use sideline_harness::processes::wait_for;

use crate::project::Project;

/// The game watches its scripts, which only a game that does not serve the protocol does.
const MAIN: &str = r#"
fn main() {
    let options = sideline::Options::default().cache_dir(std::env::args().nth(1).unwrap());
    let scripts = concat!(env!("CARGO_MANIFEST_DIR"), "/src/scripts");
    let mut console = sideline::console!(my_game::Game, options = options.scripts_dir(scripts));
    let mut game = my_game::Game::default();
    loop {
        console.update(&mut game, 0.1);
        console.take_output().iter().for_each(|piece| eprint!("{}", piece.text));
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
}"#;

/// Writes a row when it starts, and whenever the address of its code changes.
const SCRIPT: &str = r#"
use sideline_prelude::*;
#[derive(Default, ScriptState)]
struct Probe { #[state(skip)] code: usize, #[state(skip)] frames: u32 }
fn note(text: &str) {
    let file = std::fs::File::options().append(true).create(true).open("LOG");
    std::io::Write::write_all(&mut file.unwrap(), format!("VERSION {text}\n").as_bytes()).unwrap();
}
impl Script<my_game::Game> for Probe {
    fn init(&mut self, _: &mut Context<my_game::Game>) { note("init") }
    fn update(&mut self, _: &mut Context<my_game::Game>, _: f32) {
        let code = note as fn(&str) as usize;
        if std::mem::replace(&mut self.code, code) != code {
            note(if self.frames == 0 { "runs" } else { "goes on" });
        }
        self.frames += 1;
        if self.frames == 400 { note("ends") }
        EXTRA
    }
}"#;

#[test]
fn a_save_runs_unoptimised_first_and_goes_on_optimised_unless_it_has_a_static() {
    let project = Project::new();
    let (log, cache) = (project.folder.join("src/log"), tempfile::tempdir().unwrap());
    let save = |version: &str, extra: &str| {
        let script = SCRIPT.replace("LOG", log.to_str().unwrap()).replace("VERSION", version);
        project.write("src/scripts/probe.rs", &script.replace("EXTRA", extra));
    };
    let rows_until = |last: &str| {
        let text = wait_for(|| fs::read_to_string(&log).ok().filter(|text| text.contains(last)));
        let own = text.lines().filter(|row| row[..1] == last[..1]);
        Vec::from_iter(own.map(|row| row[2..].to_owned()))
    };
    project.write("src/main.rs", MAIN);
    // Only the game's own package is built again for this.
    project.edit(
        "Cargo.toml",
        "profile.dev.debug",
        "profile.dev.package.my-game.opt-level = 1\nprofile.dev.debug",
    );
    save("a", "");
    let _game = sideline_harness::Game::start(
        std::process::Command::new(project.build("dev")).arg(cache.path()),
    );
    assert_eq!(rows_until("a runs"), ["init", "runs"]);
    save("b", "");
    assert_eq!(rows_until("b goes on")[..2], ["init", "runs"]);
    assert_eq!(rows_until("b ends").len(), 4);
    save("c", "static N: std::sync::Mutex<u8> = std::sync::Mutex::new(0); *N.lock().unwrap() = 1;");
    assert_eq!(rows_until("c ends"), ["init", "runs", "ends"]);
}
