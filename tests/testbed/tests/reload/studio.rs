//! A game with folders for scripts and plugins, and a transcript of what is done to it.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use expect_test::Expect;
use sideline_harness::{Answer, Game, wine};
use tempfile::TempDir;

const IMPORTS: &str =
    "#[allow(unused_imports)] use {sideline_prelude::*, sideline_testbed::World};";

/// `Cx` is the context. `fields` are on row 2, `methods` on row 3, and `rest` from row 4.
pub fn source(kind: &str, fields: &str, methods: &str, rest: &str) -> String {
    format!(
        "{IMPORTS} #[allow(dead_code)] type Cx<'a> = Context<'a, World>;\n\
         #[allow(dead_code)] #[derive(Default, {kind}State)] struct S {{ {fields} }}\n\
         impl {kind}<World> for S {{ {methods} }}\n{rest}\n"
    )
}

pub fn write(file: &Path, text: impl AsRef<[u8]>) {
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, text).unwrap();
}

pub fn new_folder() -> TempDir {
    tempfile::Builder::new().prefix("my gäme ").tempdir().unwrap()
}

pub struct Studio {
    pub game: Game,
    transcript: String,
    folder: TempDir,
}

impl Studio {
    pub fn new() -> Self {
        let folder = new_folder();
        fs::create_dir(folder.path().join("scripts")).unwrap();
        write(
            &folder.path().join("Cargo.toml"),
            "workspace = { resolver = '3', members = ['plugins/*'] }",
        );
        Self { game: start(folder.path()), transcript: String::new(), folder }
    }

    pub fn restart(&mut self) {
        self.game = start(self.folder.path());
        self.transcript += "> restart\n";
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.path().join(file)
    }

    pub fn write(&self, file: &str, text: impl AsRef<[u8]>) {
        write(&self.path(file), text);
    }

    pub fn edit(&self, file: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.path(file)).unwrap();
        assert!(text.contains(old), "{text}");
        self.write(file, text.replace(old, new));
    }

    pub fn script(&self, name: &str, fields: &str, methods: &str, rest: &str) {
        self.write(&format!("scripts/{name}.rs"), source("Script", fields, methods, rest));
    }

    pub fn plugin(&self, name: &str, dependencies: &str, methods: &str, rest: &str) {
        let testbed = Path::new(env!("CARGO_MANIFEST_DIR"));
        let prelude = testbed.join("../../prelude");
        self.write(
            &format!("plugins/{name}/src/lib.rs"),
            source("Plugin", "count: u32", methods, rest),
        );
        let manifest = format!(
            "package = {{ name = '{name}', edition = '2021' }}\n[dependencies]\nlog = '0.4'\n\
             sideline-testbed.path = {testbed:?}\nsideline-prelude.path = {prelude:?}\n{dependencies}\n"
        );
        self.write(&format!("plugins/{name}/Cargo.toml"), manifest);
    }

    pub fn reload(&mut self) -> Answer {
        let answer = self.game.reload();
        self.note("reload", answer)
    }

    pub fn step(&mut self, frames: u32) -> Answer {
        let answer = self.game.step(frames);
        self.note(&format!("step {frames}"), answer)
    }

    pub fn eval(&mut self, source: &str) -> Answer {
        let answer = self.game.eval(source);
        self.note(source, answer)
    }

    pub fn check(self, expected: Expect) {
        assert!(self.game.close().success());
        let transcript = self.transcript.replace(env!("CARGO_MANIFEST_DIR"), "GAME");
        expected.assert_eq(&transcript.replace(self.folder.path().to_str().unwrap(), "FOLDER"));
    }

    fn note(&mut self, what: &str, answer: Answer) -> Answer {
        write!(self.transcript, "> {what}\n{answer}").unwrap();
        answer
    }
}

fn start(folder: &Path) -> Game {
    let mut command = wine::game(env!("CARGO_BIN_EXE_sideline-testbed"));
    command.arg(folder.join("cache")).arg(folder).current_dir(folder);
    let mut game =
        Game::start_either_way(&mut command, env!("CARGO_BIN_EXE_sideline-testbed-compiler"));
    // Until it has looked at its plugins. What they print comes with the next reply.
    game.send_bytes(b"{\"jsonrpc\":\"2.0\",\"id\":0,\"method\":\"nothing\"}\n");
    game.receive();
    game
}
