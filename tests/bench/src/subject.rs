//! The game that is measured: this program again, serving the protocol.

use std::path::Path;
use std::process::Command;

use anyhow::ensure;
use sideline::Options;
use sideline_harness::{Answer, Game};
use tempfile::TempDir;

/// How many crates lie behind the game's state.
#[derive(Clone, Copy, PartialEq)]
pub enum Graph {
    Small,
    Large,
    /// It has few, and a state that may be huge.
    Army,
}

impl Graph {
    pub fn state_crate(self) -> &'static str {
        match self {
            Self::Small => "sideline_demo_game",
            Self::Large | Self::Army => "sideline_bench",
        }
    }
}

pub fn small_console(cache: &Path) -> sideline::Console<sideline_demo_game::Game> {
    let options = Options::default().cache_dir(cache.join("cache")).data_dir(cache);
    sideline::console!(
        sideline_demo_game::Game,
        prelude = sideline_demo_game::prelude,
        options = options
    )
}

pub fn serve(graph: Graph, cache: &Path) -> anyhow::Result<()> {
    match graph {
        Graph::Small => sideline::serve_stdio(
            &mut small_console(cache),
            &mut Default::default(),
            |console, game| console.update(game, 1.0 / 60.0),
        )?,
        Graph::Large => {
            let options = Options::default().cache_dir(cache.join("cache"));
            let mut console = sideline::console!(
                sideline_bench::Game,
                prelude = sideline_bench::prelude,
                options = options
            );
            sideline::serve_stdio(&mut console, &mut Default::default(), |_, _| {})?;
        }
        Graph::Army => {
            let options = Options::default().cache_dir(cache.join("cache")).data_dir(cache);
            let mut console = sideline::console!(sideline_bench::Army, options = options);
            sideline::serve_stdio(&mut console, &mut Default::default(), |_, _| {})?;
        }
    }
    Ok(())
}

/// Prints its address, and ends with its input.
pub fn compile() -> anyhow::Result<()> {
    let server = sideline::CompilerServer::start(|_| {})?;
    println!("{}", server.address().display());
    std::io::copy(&mut std::io::stdin(), &mut std::io::sink())?;
    Ok(())
}

pub struct Subject {
    pub game: Game,
    graph: Graph,
    cache: TempDir,
}

impl Subject {
    /// With an empty cache.
    pub fn start(graph: Graph) -> anyhow::Result<Self> {
        Self::start_in(graph, tempfile::tempdir()?)
    }

    /// The small one, with its compiler in another process.
    pub fn start_apart() -> anyhow::Result<Self> {
        let (program, cache) = (std::env::current_exe()?, tempfile::tempdir()?);
        let mut game = Game::start_apart(
            Command::new(&program).args(["lines", "--serve"]).arg(cache.path()),
            Command::new(&program).arg("--compile"),
        );
        game.value("\"started\"");
        Ok(Self { game, graph: Graph::Small, cache })
    }

    /// With the cache that it has filled.
    pub fn restart(self) -> anyhow::Result<Self> {
        self.game.close();
        Self::start_in(self.graph, self.cache)
    }

    fn start_in(graph: Graph, cache: TempDir) -> anyhow::Result<Self> {
        let part = match graph {
            Graph::Small => "lines",
            Graph::Large => "large",
            Graph::Army => "undo",
        };
        let mut game = Game::start(
            Command::new(std::env::current_exe()?).args([part, "--serve"]).arg(cache.path()),
        );
        game.value("\"started\"");
        Ok(Self { game, graph, cache })
    }

    /// Runs a line, and makes sure that it took the path which is being measured.
    pub fn run(&mut self, line: &str, build: &str) -> anyhow::Result<Answer> {
        let answer = self.game.eval(line);
        ensure!(
            answer.status == "ok" && answer.build == build,
            "`{line}` was not {build}: {answer:#?}"
        );
        Ok(answer)
    }
}
