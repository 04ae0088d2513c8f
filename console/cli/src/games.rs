//! Finds the running game that is meant.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use sideline::__private::{RunningGame, running_games};

use crate::project;

const HOW_TO_ALLOW: &str =
    "start it with the feature `console` on, and check that it calls `console.allow_attaching()`";

pub fn print() -> anyhow::Result<()> {
    let games = running_games()?;
    if games.is_empty() {
        eprintln!("No game that allows attaching is running.");
    }
    for game in games {
        writeln!(io::stdout(), "{}\t{}", row(&game), game.address.display())?;
    }
    Ok(())
}

/// Outside any project, all games count.
pub fn choose(wanted: Option<&str>) -> anyhow::Result<RunningGame> {
    let all = running_games()?;
    let (mut games, none) = match (wanted, project::nearest_package()) {
        (Some(wanted), _) => {
            let is_it =
                |game: &&RunningGame| game.name == wanted || game.process.to_string() == wanted;
            (all.iter().filter(is_it).cloned().collect(), format!("no game `{wanted}` is running"))
        }
        (None, Some(package)) => {
            (of_project(&all, &package), "no game of this project is running".into())
        }
        (None, None) => (all.clone(), "no game is running".into()),
    };
    match games.len() {
        0 if all.is_empty() => bail!("{none}; {HOW_TO_ALLOW}"),
        0 => bail!("{none}; {HOW_TO_ALLOW}, or take one of these with `--game`:\n{}", rows(&all)),
        1 => Ok(games.remove(0)),
        _ if io::stdin().is_terminal() => ask(games),
        _ => bail!("several games are running; take one with `--game ID`:\n{}", rows(&games)),
    }
}

/// Those of this package, or else of its workspace.
fn of_project(all: &[RunningGame], package: &Path) -> Vec<RunningGame> {
    let built_from = |folders: &[PathBuf]| -> Vec<RunningGame> {
        let real: Vec<_> = folders.iter().flat_map(|folder| folder.canonicalize()).collect();
        let is_ours =
            |game: &&RunningGame| game.package.canonicalize().is_ok_and(|it| real.contains(&it));
        all.iter().filter(is_ours).cloned().collect()
    };
    let own = built_from(&[package.into()]);
    if !own.is_empty() || all.is_empty() {
        return own;
    }
    let members = project::read().into_iter().flat_map(|workspace| workspace.packages);
    built_from(
        &members.map(|member| member.manifest_path.with_file_name("").into()).collect::<Vec<_>>(),
    )
}

fn ask(mut games: Vec<RunningGame>) -> anyhow::Result<RunningGame> {
    eprintln!("Several games are running.");
    for (number, game) in (1..).zip(&games) {
        eprintln!("  {number})  {}", row(game));
    }
    loop {
        eprint!("Which one, from 1 to {}? ", games.len());
        let answer = io::stdin().lines().next().context("no game was chosen")??;
        if let Some(number) = answer.trim().parse().ok().filter(|n| (1..=games.len()).contains(n)) {
            return Ok(games.remove(number - 1));
        }
    }
}

fn row(game: &RunningGame) -> String {
    format!("{}\t{}\t{}", game.process, game.name, game.package.display())
}

fn rows(games: &[RunningGame]) -> String {
    games.iter().map(|game| format!("  {}", row(game))).collect::<Vec<_>>().join("\n")
}
