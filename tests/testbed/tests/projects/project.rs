//! A user's project outside the workspace, built by the real cargo.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{env, fs};

use sideline_harness::{Game, files};
use tempfile::TempDir;

pub const LIBRARY: &str =
    "#[derive(Default, sideline::Expose)]\npub struct Game { pub score: u32 }\n";

pub const MAIN: &str = "
fn main() -> std::io::Result<()> {
    let options = sideline::Options::default().cache_dir(std::env::args().nth(1).unwrap());
    let mut console = sideline::console!(my_game::Game, options = options);
    sideline::serve_stdio(&mut console, &mut Default::default(), |console, game| console.update(game, 0.1))
}
";

pub fn sysroot() -> PathBuf {
    succeeds(Command::new("rustc").args(["--print", "sysroot"])).trim().into()
}

#[track_caller]
pub fn succeeds(command: &mut Command) -> String {
    let ended = command.output().unwrap();
    assert!(ended.status.success(), "{}", String::from_utf8_lossy(&ended.stderr));
    String::from_utf8(ended.stdout).unwrap()
}

/// There is one, kept between runs, so that the engine is built for it only once.
pub struct Project {
    pub folder: PathBuf,
    cache: TempDir,
    _turn: MutexGuard<'static, ()>,
}

impl Project {
    pub fn new() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("my gäme");
        let project = Self { folder, cache: tempfile::tempdir().unwrap(), _turn };
        let sideline = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap();
        let manifest = format!(
            r#"
            workspace = {{}}
            package = {{ name = "my-game", edition = "2021" }}
            dependencies.sideline.path = {:?}
            build-dependencies.sideline-build.path = {:?}
            profile.dev.debug = false
            profile.lto = {{ inherits = "dev", lto = "thin" }}
            profile.unstable.inherits = "dev"
            profile.abort = {{ inherits = "dev", panic = "abort" }}
            "#,
            sideline.join("console/engine"),
            sideline.join("console/build"),
        );
        let _ = fs::remove_dir_all(project.folder.join("src"));
        project.write("Cargo.toml", &manifest);
        project.write("Cargo.lock", &fs::read_to_string(sideline.join("Cargo.lock")).unwrap());
        project.write("build.rs", "fn main() { sideline_build::export_symbols(); }");
        project.write("src/lib.rs", LIBRARY);
        project.write("src/main.rs", MAIN);
        project.install_toolchain();
        project
    }

    pub fn write(&self, file: &str, text: &str) {
        files::write(&self.folder.join(file), text);
    }

    #[track_caller]
    pub fn edit(&self, file: &str, old: &str, new: &str) {
        files::edit(&self.folder.join(file), old, new);
    }

    /// The rustc of a toolchain that is the project's own, for tests to take away.
    pub fn rustc(&self) -> PathBuf {
        self.folder.join("toolchain/bin/rustc")
    }

    pub fn install_toolchain(&self) {
        let real = sysroot();
        let _ = fs::remove_dir_all(self.folder.join("toolchain"));
        fs::create_dir_all(self.rustc().parent().unwrap()).unwrap();
        // Keeps the time of the file, or cargo would ask it for its version again.
        assert!(
            Command::new("cp")
                .arg("-p")
                .arg(real.join("bin/rustc"))
                .arg(self.rustc())
                .status()
                .unwrap()
                .success()
        );
        std::os::unix::fs::symlink(real.join("lib"), self.folder.join("toolchain/lib")).unwrap();
    }

    pub fn cargo(&self, verb: &str) -> Command {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args([verb, "--offline", "--target-dir", "target"]);
        cargo.current_dir(&self.folder).env("RUSTC", self.rustc());
        cargo
    }

    /// What cargo says of a build that must fail.
    pub fn errors(&self) -> String {
        let ended = self.cargo("build").output().unwrap();
        assert!(!ended.status.success());
        String::from_utf8_lossy(&ended.stderr).into()
    }

    /// Gives a copy of the binary, which the next build leaves alone.
    pub fn build(&self, profile: &str) -> PathBuf {
        succeeds(self.cargo("build").args(["--profile", profile]));
        self.copy_binary(profile)
    }

    pub fn copy_binary(&self, profile: &str) -> PathBuf {
        let binary =
            self.folder.join("target").join(profile.replace("dev", "debug")).join("my-game");
        let copy = tempfile::tempdir_in(&self.cache).unwrap().keep().join("my-game");
        // Not `fs::copy`: a file that is open for writing while another test forks cannot be run.
        assert!(Command::new("cp").arg(binary).arg(&copy).status().unwrap().success());
        copy
    }

    pub fn start(&self, binary: &Path) -> Game {
        Game::start(Command::new(binary).arg(self.cache.path().join("cache")).current_dir("/"))
    }
}
