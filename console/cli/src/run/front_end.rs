//! Chooses where the console is shown, and shows it there.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::{env, process, thread};

use anyhow::bail;
use sideline_common::messages::game::Folders;
use sideline_runtime::live::relay::{usual_cache_folder, usual_data_folder};
use sideline_terminal::Terminal;

use super::arguments::{Arguments, Place};
use super::build::{Builder, Game};
use super::supervisor::{Event, Setup, Supervisor, Wiring};
use crate::attach;

/// A game with one of these crates draws on the terminal.
const TERMINAL_CRATES: [&str; 7] =
    ["crossterm", "cursive", "ncurses", "pancurses", "termina", "termion", "termwiz"];

const CACHE_LIMIT: u64 = 128 << 20;

pub struct FrontEnd {
    place: Place,
    wiring: Wiring,
}

impl FrontEnd {
    pub fn choose(arguments: &Arguments, Game { built, .. }: &Game) -> Self {
        let draws_on_terminal =
            TERMINAL_CRATES.iter().any(|&it| built.project.crates.contains_key(it));
        let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
        let has_display =
            cfg!(feature = "window") && (is_set("DISPLAY") || is_set("WAYLAND_DISPLAY"));
        let has_terminal = io::stdin().is_terminal() && io::stdout().is_terminal();
        let place = match arguments.console {
            _ if arguments.json => Place::None,
            Some(Place::Game) | None if has_display && built.survey.has_overlay => Place::Game,
            Some(Place::Game) | None if has_display => Place::Window,
            Some(Place::Game) | None
                if has_terminal && !draws_on_terminal && !built.survey.reads_input =>
            {
                Place::Terminal
            }
            Some(Place::Game) | None => Place::None,
            Some(chosen) => chosen,
        };
        let wiring = match place {
            _ if arguments.json => Wiring::Protocol,
            Place::Terminal => Wiring::Prompt,
            _ if draws_on_terminal && has_terminal => Wiring::Direct,
            _ => Wiring::Copied,
        };
        Self { place, wiring }
    }

    /// Runs the game with the console, and returns the command's exit code.
    pub fn run(self, arguments: &Arguments, builder: Builder, game: Game) -> anyhow::Result<i32> {
        let supervisor = Supervisor::new(builder, &game, self.setup(arguments, &game)?)?;
        let (listing, events) = (supervisor.listing(), supervisor.sender());
        if self.place != Place::Terminal {
            let events = events.clone();
            ctrlc::set_handler(move || _ = events.send(Event::CtrlC))?;
        }
        if self.place == Place::None {
            if !arguments.json && !arguments.cargo.quiet {
                eprintln!(
                    "     Console `sideline attach` opens it, in another terminal in this folder"
                );
            }
            return supervisor.run(game);
        }
        let has_prompt = self.place == Place::Terminal;
        let settings = rustix::termios::tcgetattr(io::stdin()).ok().filter(|_| has_prompt);
        // The front end has the main thread, and may be blocked there when the game ends.
        let supervising = thread::spawn(move || {
            let code = supervisor.run(game).unwrap_or_else(|error| {
                eprintln!("error: {error:#}");
                2
            });
            // The line editor has the terminal in its raw mode.
            if let Some(settings) = settings {
                thread::sleep(attach::POLL * 2);
                let _ = rustix::termios::tcsetattr(
                    io::stdin(),
                    rustix::termios::OptionalActions::Now,
                    &settings,
                );
            }
            process::exit(code)
        });
        let shown = match self.place {
            Place::Terminal => {
                let terminal = Terminal::default();
                attach::greet(&listing, terminal.waker())
                    .and_then(|it| attach::prompt_on(terminal, it))
                    .map(drop)
            }
            #[cfg(feature = "window")]
            _ => crate::window::show(listing),
            #[cfg(not(feature = "window"))]
            _ => Err(anyhow::anyhow!(
                "this command has no window; install it with the feature `window`"
            )),
        };
        match shown {
            Ok(()) => _ = events.send(Event::Quit),
            Err(error) => eprintln!("sideline: {error:#}"),
        }
        let _ = supervising.join();
        bail!("the console has met a bug")
    }

    fn setup(&self, arguments: &Arguments, game: &Game) -> io::Result<Setup> {
        let absolute =
            |folder: &Option<PathBuf>| folder.as_ref().map(std::path::absolute).transpose();
        // File system events name a folder without its symbolic links.
        let scripts = absolute(&arguments.scripts)?.map(|it| it.canonicalize().unwrap_or(it));
        let cache = absolute(&arguments.cache_dir)?.or_else(usual_cache_folder);
        Ok(Setup {
            wiring: self.wiring,
            folders: Folders { cache, cache_limit: CACHE_LIMIT, scripts, plugins: None },
            data_folder: absolute(&arguments.data_dir)?
                .or_else(|| usual_data_folder(&game.built.package)),
            is_scripted: arguments.json,
            has_overlay: self.place == Place::Game,
            outlives_crash: self.place != Place::None,
        })
    }
}
