//! Sideline's demo: a small game with the console over it.

mod logger;
mod replay;
#[cfg(feature = "console")]
mod tables;
mod terminal;

use std::path::PathBuf;

use clap::Parser;
use eframe::egui::{FontId, TextStyle, Theme, ViewportBuilder};
use sideline::Options;
use sideline_demo::{Screen, furnish, play_frame};
use sideline_demo_game::{Input, saves_in};

/// The length of a frame when there is no display to set the frame rate.
const FRAME_SECONDS: f32 = 1.0 / 60.0;

/// A small game with the Sideline console over it.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// No window: a prompt on the terminal
    #[arg(long)]
    headless: bool,
    /// With --headless: JSON-RPC on standard input and output
    #[arg(long, requires = "headless")]
    json: bool,
    /// With --headless: play this many frames with no input, and print where they lead
    #[arg(long, value_name = "COUNT", requires = "headless", conflicts_with = "json")]
    frames: Option<u32>,
    /// Run this line or command at the start; it can be given several times
    #[arg(long, value_name = "LINE")]
    exec: Vec<String>,
    /// Let `sideline eval` and `sideline attach` reach the game
    #[arg(long)]
    allow_attaching: bool,
    /// Use the light theme
    #[arg(long, conflicts_with = "headless")]
    light: bool,
    /// Where builds are kept [default: `sideline` in your cache folder]
    #[arg(long, value_name = "DIR")]
    cache_dir: Option<PathBuf>,
    /// Where history, settings and saves are kept [default: `sideline/sideline-demo` in your data folder]
    #[arg(long, value_name = "DIR")]
    data_dir: Option<PathBuf>,
    /// Where scripts are loaded from [default: host/scripts]
    #[arg(long, value_name = "DIR")]
    scripts: Option<PathBuf>,
    /// Where the story's data tables are read from [default: host/game/tables]
    #[cfg(feature = "console")]
    #[arg(long, value_name = "DIR")]
    tables: Option<PathBuf>,
}

fn main() -> anyhow::Result<()> {
    let arguments = Arguments::parse();
    logger::install()?;
    let scripts = arguments.scripts.as_ref().map(std::path::absolute).transpose()?;
    let options = arguments
        .cache_dir
        .map_or_else(Options::default, |folder| Options::default().cache_dir(folder))
        .scripts_dir(scripts.unwrap_or("../scripts".into()))
        .plugins_dir("../plugins");
    let saves = saves_in(arguments.data_dir.clone());
    let options = arguments.data_dir.into_iter().fold(options, Options::data_dir);
    let mut console = sideline::console!(
        sideline_demo_game::Game,
        prelude = sideline_demo_game::prelude,
        options = options
    );
    let mut game = furnish(&mut console, &saves);
    #[cfg(feature = "console")]
    let _watcher = tables::follow(&game, arguments.tables, &console.events(), !arguments.json);
    if arguments.allow_attaching {
        console.allow_attaching()?;
    }
    // `pulse` prints every second, which would annoy someone who did not ask for it.
    let wants_pulse = arguments.json || arguments.scripts.is_some() || arguments.frames.is_some();
    console.set_enabled("pulse", wants_pulse);
    arguments.exec.iter().for_each(|line| console.run(line));

    if let Some(frames) = arguments.frames {
        Ok(replay::run(console, game, frames)?)
    } else if arguments.json {
        let frame = |console: &mut _, game: &mut _| {
            play_frame(console, game, FRAME_SECONDS, Input::default())
        };
        Ok(sideline::serve_stdio(&mut console, &mut game, frame)?)
    } else if arguments.headless {
        Ok(terminal::run(console, game)?)
    } else {
        let theme = if arguments.light { Theme::Light } else { Theme::Dark };
        run_window(Screen::new(console, game, saves), theme)
    }
}

fn run_window(screen: Screen, theme: Theme) -> anyhow::Result<()> {
    let viewport = ViewportBuilder::default()
        .with_inner_size([1280.0, 840.0])
        .with_min_inner_size([480.0, 320.0]);
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    let create: eframe::AppCreator<'_> = Box::new(move |creation| {
        creation.egui_ctx.set_theme(theme);
        creation.egui_ctx.all_styles_mut(|style| {
            style.text_styles.insert(TextStyle::Monospace, FontId::monospace(14.0));
        });
        Ok(Box::new(screen))
    });
    eframe::run_native("Sideline", options, create)
        .map_err(|error| anyhow::anyhow!("cannot open a window ({error}); `--headless` needs none"))
}
