//! The `sideline` command.

mod attach;
mod cargo_config;
mod doctor;
mod games;
mod new;
mod origin;
mod project;
mod run;
mod serve;
#[cfg(feature = "window")]
mod window;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, CommandFactory, Parser, Subcommand};

use crate::origin::Origin;

/// Type Rust into a running game.
#[derive(Parser)]
#[command(name = "sideline", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Build and start this folder's game with the console, in place of `cargo run`
    Run(Box<run::Arguments>),
    /// Run `cargo test` on the source as `sideline run` changes it
    #[command(hide = true)]
    TestMirror(Box<run::CargoOptions>),
    /// Write a small game without a window, with the console wired in
    New {
        /// A new or empty folder. It also names the package
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        /// Take Sideline from this repository [default: from where this command was installed]
        #[arg(long, value_name = "URL", conflicts_with = "path")]
        git: Option<String>,
        /// Take Sideline from this checkout
        #[arg(long, value_name = "DIR")]
        path: Option<PathBuf>,
        /// Link the game as a shared library, as is always done on Windows and macOS
        #[arg(long)]
        portable: bool,
    },
    /// Run a line in the running game of this folder's project
    Eval {
        /// Rust or a `:command`, in quotes. With `-`, it is read from standard input
        #[arg(allow_hyphen_values = true)]
        line: String,
        /// Print its value alone, and nothing that the line or the game prints
        #[arg(long)]
        value: bool,
        /// If the line awaits, wait until it has ended, and print its value
        #[arg(long)]
        wait: bool,
        #[command(flatten)]
        choice: Choice,
    },
    /// Open a prompt on the running game of this folder's project
    Attach {
        /// The full console, in a window of its own
        #[arg(long)]
        window: bool,
        #[command(flatten)]
        choice: Choice,
    },
    /// Start a game, and compile its lines and scripts in this process
    Serve {
        /// The game is built for Windows, and runs under Wine
        #[arg(long)]
        wine: bool,
        /// The command that starts the game, as in `sideline serve cargo run`
        #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
        command: Vec<OsString>,
    },
    /// List the running games that allow attaching
    Games,
    /// Check this folder's project, and say how to fix it
    Doctor {
        /// The cargo profile that you run the game in
        #[arg(long, value_name = "NAME", default_value = "dev")]
        profile: String,
        /// Short for `--profile release`
        #[arg(long, conflicts_with = "profile")]
        release: bool,
        /// Check it for Windows and macOS, as is always done there
        #[arg(long)]
        portable: bool,
    },
    /// Print a script that completes this command in a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
struct Choice {
    /// Take the game with this name, process id or arguments, whatever its project
    #[arg(long, value_name = "NAME|ID|ARGUMENTS", allow_hyphen_values = true)]
    game: Option<String>,
}

fn main() -> ExitCode {
    match run::work_for_cargo().unwrap_or_else(|| run(Arguments::parse().command)) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}

/// Runs a subcommand. Returns false if it has reported a problem with a line or a project.
fn run(command: Command) -> anyhow::Result<bool> {
    let must_be_portable = !cfg!(target_os = "linux");
    match command {
        Command::Run(arguments) => std::process::exit(run::run(*arguments)?),
        Command::TestMirror(options) => return run::test(*options),
        Command::New { folder, git, path, portable } => {
            new::write(&folder, &Origin::choose(git, path)?, portable || must_be_portable)?;
        }
        Command::Eval { line, value, wait, choice } => {
            let line = if line == "-" { io::read_to_string(io::stdin())? } else { line };
            return attach::eval(&games::choose(choice.game.as_deref())?, &line, !value, wait);
        }
        Command::Attach { window: false, choice } => {
            return attach::prompt(&games::choose(choice.game.as_deref())?);
        }
        #[cfg(feature = "window")]
        Command::Attach { choice, .. } => {
            window::Attached::new(games::choose(choice.game.as_deref())?, || {})?
                .show_in_window(|_| false)?;
        }
        #[cfg(not(feature = "window"))]
        Command::Attach { .. } => {
            anyhow::bail!("this command has no window; install it with the feature `window`");
        }
        Command::Serve { command, wine } => std::process::exit(serve::run(&command, wine)?),
        Command::Games => games::print()?,
        Command::Doctor { profile, release, portable } => {
            let profile = if release { "release" } else { &profile };
            return doctor::examine(profile, portable || must_be_portable);
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "sideline", &mut script);
            io::stdout().write_all(&script)?;
        }
    }
    Ok(true)
}
