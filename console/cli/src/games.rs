//! Lists the running games, and finds the one that the user means.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use sideline::attach::{RunningGame, running_games};

use crate::project;

const HOW_TO_ALLOW: &str = "start it with `sideline run`, or if it embeds the console, check that it calls `console.allow_attaching()`";

pub fn print() -> anyhow::Result<()> {
    let games = running_games()?;
    if games.is_empty() {
        eprintln!("No game that allows attaching is running.");
    }
    for game in games {
        let (address, arguments) = (game.address.display(), arguments(&game));
        writeln!(io::stdout(), "{}\t{address}\t{arguments}", identity(&game))?;
    }
    Ok(())
}

/// Picks the game that `--game` names, or else a game of the current project. Outside any project,
/// every game is a candidate.
pub fn choose(wanted: Option<&str>) -> anyhow::Result<RunningGame> {
    let all = running_games()?;
    let (mut games, none) = match (wanted, project::nearest_package()) {
        (Some(wanted), _) => (matching(&all, wanted), format!("no game `{wanted}` is running")),
        (None, Some(package)) => {
            (of_project(&all, &package), "no game of this project is running".into())
        }
        (None, None) => (all.clone(), "no game is running".into()),
    };
    // A game with a console of its own is listed twice under `sideline run`, and the command's
    // console sees more.
    let listed: Vec<u32> = games.iter().map(|game| game.process).collect();
    let is_supervisor = |process: u32| listed.contains(&process) && is_command(process);
    games.retain(|game| !parent_of(game.process).is_some_and(is_supervisor));
    match games.len() {
        0 if all.is_empty() => bail!("{none}; {HOW_TO_ALLOW}"),
        0 => bail!("{none}; {HOW_TO_ALLOW}, or take one of these with `--game`:\n{}", rows(&all)),
        1 => Ok(games.remove(0)),
        _ if io::stdin().is_terminal() => ask(games),
        _ => bail!("several games are running; take one with `--game ID`:\n{}", rows(&games)),
    }
}

fn parent_of(process: u32) -> Option<u32> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.lines().find_map(|row| row.strip_prefix("PPid:")?.trim().parse().ok())
}

fn is_command(process: u32) -> bool {
    std::fs::read_to_string(format!("/proc/{process}/comm")).is_ok_and(|name| name == "sideline\n")
}

/// Returns the games with that name or process id. If there are none, returns those whose name and
/// arguments contain the words of `wanted` consecutively.
fn matching(all: &[RunningGame], wanted: &str) -> Vec<RunningGame> {
    let is_named = |game: &&RunningGame| game.name == wanted || game.process.to_string() == wanted;
    let wanted_words = words(wanted);
    let has_words = |game: &&RunningGame| {
        let command = format!("{} {}", game.name, game.arguments.join(" "));
        !wanted_words.is_empty()
            && words(&command).windows(wanted_words.len()).any(|run| run == wanted_words)
    };
    let named: Vec<_> = all.iter().filter(is_named).cloned().collect();
    if named.is_empty() { all.iter().filter(has_words).cloned().collect() } else { named }
}

/// Splits text into words and drops leading dashes and `=`, so that `server` finds both `--server`
/// and `--role=server`.
fn words(text: &str) -> Vec<&str> {
    let parts = text.split(|c: char| c.is_whitespace() || c == '=');
    parts.map(|part| part.trim_start_matches('-')).filter(|word| !word.is_empty()).collect()
}

/// Returns the games that were built from this package, or else from any package of its workspace.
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
    format!("{}\t{}", identity(game), arguments(game)).trim_end().to_owned()
}

/// Joins the game's arguments without newlines or tabs, because scripts read the list by its
/// columns.
fn arguments(game: &RunningGame) -> String {
    game.arguments.join(" ").replace(char::is_control, " ")
}

fn identity(game: &RunningGame) -> String {
    format!("{}\t{}\t{}", game.process, game.name, game.package.display())
}

fn rows(games: &[RunningGame]) -> String {
    games.iter().map(|game| format!("  {}", row(game))).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_game_is_found_by_whole_words_of_its_arguments() {
        let card = |process: u32, name: &str, rest: &str| -> RunningGame {
            let known = format!(r#""version":1,"name":"{name}","process":{process}"#);
            serde_json::from_str(&format!(r#"{{{known},"package":"/p","address":"/s"{rest}}}"#))
                .unwrap()
        };
        let all = [
            card(1, "old", ""),
            card(2, "duel", r#","arguments":["--server","--port=1"]"#),
            card(3, "duel", r#","arguments":["client","--server-name","old\tone"]"#),
        ];
        for (wanted, found) in [
            ("server", &[2][..]),
            ("--port 1", &[2]),
            ("duel client", &[3]),
            ("duel", &[2, 3]),
            ("old", &[1]),
            ("1", &[1]),
            ("serv", &[]),
            ("--", &[]),
        ] {
            let ids: Vec<u32> = matching(&all, wanted).iter().map(|game| game.process).collect();
            assert_eq!(ids, found, "{wanted}");
        }
        assert_eq!(row(&all[2]), "3\tduel\t/p\tclient --server-name old one");
    }
}
