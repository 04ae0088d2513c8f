//! Chooses where the console is shown, and shows it there.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::mpsc::{self, Sender};
use std::{env, process, thread};

use anyhow::bail;
use sideline::attach::Remote;
use sideline_common::messages::game::Folders;
use sideline_common::system::canonicalize;
use sideline_runtime::live::relay::{usual_cache_folder, usual_data_folder};
use sideline_terminal::Terminal;

use super::arguments::{Arguments, Place};
use super::build::{Builder, Game};
use super::supervisor::{Event, ScreenEvent, Setup, Supervisor, Wiring};
use super::system::TerminalSettings;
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
        let has_desktop = match cfg!(any(windows, target_os = "macos")) {
            true => !is_set("SSH_CONNECTION"),
            false => is_set("DISPLAY") || is_set("WAYLAND_DISPLAY"),
        };
        let has_display = cfg!(feature = "window") && has_desktop;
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
        let screen = mpsc::channel();
        let setup = self.setup(arguments, &game, screen.0.clone())?;
        let mut supervisor = Supervisor::new(builder, &game, setup)?;
        let (listing, events) = (supervisor.listing(), supervisor.sender());
        if self.place != Place::Terminal {
            let events = events.clone();
            ctrlc::set_handler(move || _ = events.send(Event::CtrlC))?;
        }
        let show: Box<dyn FnOnce() -> anyhow::Result<()>> = match self.place {
            Place::None => {
                self.say_how_to_open(arguments, "`sideline attach` opens it, in another terminal");
                return supervisor.run(game);
            }
            Place::Terminal => {
                let terminal = Terminal::default();
                let remote = Remote::connect(&listing, terminal.waker())?;
                Box::new(|| attach::prompt_on(terminal, attach::await_history(remote)?).map(drop))
            }
            #[cfg(feature = "window")]
            Place::Game | Place::Window => {
                let is_in_game = self.place == Place::Game;
                let graphical = super::graphical::Graphical::connect(listing, screen, is_in_game)?;
                self.say_how_to_open(
                    arguments,
                    if is_in_game {
                        "F1 or ` opens it, in the game's window"
                    } else {
                        "in a window of its own"
                    },
                );
                Box::new(|| graphical.show())
            }
            #[cfg(not(feature = "window"))]
            _ => bail!("this command has no window; install it with the feature `window`"),
        };
        supervisor.await_client();
        let settings = TerminalSettings::save().filter(|_| self.place == Place::Terminal);
        // The front end has the main thread, and may be blocked there when the game ends.
        let supervising = thread::spawn(move || {
            let ended = supervisor.run(game).inspect_err(|error| eprintln!("error: {error:#}"));
            if let Some(settings) = settings {
                // The prompt shows the game's last words, and leaves the terminal in its raw mode.
                thread::sleep(attach::POLL * 2);
                settings.restore();
            }
            process::exit(ended.unwrap_or(2))
        });
        match show() {
            Ok(()) => _ = events.send(Event::Quit),
            Err(error) => {
                eprintln!("sideline: {error:#}");
                let _ = events.send(Event::FrontEndFailed);
            }
        }
        let _ = supervising.join();
        bail!("the console has met a bug")
    }

    fn say_how_to_open(&self, arguments: &Arguments, how: &str) {
        if !arguments.json && !arguments.cargo.quiet {
            eprintln!("     Console {how}");
        }
    }

    fn setup(
        &self,
        arguments: &Arguments,
        game: &Game,
        screen: Sender<ScreenEvent>,
    ) -> io::Result<Setup> {
        let absolute =
            |folder: &Option<PathBuf>| folder.as_ref().map(std::path::absolute).transpose();
        // File system events name a folder without its symbolic links.
        let scripts = absolute(&arguments.scripts)?.map(|it| canonicalize(&it).unwrap_or(it));
        let cache = absolute(&arguments.cache_dir)?.or_else(usual_cache_folder);
        Ok(Setup {
            wiring: self.wiring,
            folders: Folders { cache, cache_limit: CACHE_LIMIT, scripts, plugins: None },
            data_folder: absolute(&arguments.data_dir)?
                .or_else(|| usual_data_folder(&game.built.package)),
            is_scripted: arguments.json,
            screen: (self.place == Place::Game).then_some(screen),
            outlives_crash: self.place != Place::None,
        })
    }
}
