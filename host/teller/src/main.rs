//! The demo's story in a terminal, with its modules and scripts compiled in. It shares the window's saves.

mod page;

use std::io::{self, BufRead, Write};
use std::path::PathBuf;

use clap::Parser;
use sideline::{Console, Options};
use sideline_demo_game::{Game, saves_in};
use sideline_story::{Input, Saves};

const HELP: &str =
    "Type a key or an action's id, with any parameters as in `buy item=sword count=2`.
`save NAME`, `load NAME`, `saves`, `map`, `look` and `quit` work anywhere.";

const FRAME_SECONDS: f32 = 1.0 / 60.0;
const LONGEST_CUTSCENE_FRAMES: u32 = 3600;

/// The story of Sideline's demo, played in a terminal.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// Where saves are kept [default: `sideline/sideline-demo` in your data folder]
    #[arg(long, value_name = "DIR")]
    data_dir: Option<PathBuf>,
}

struct Teller {
    console: Console<Game>,
    game: Game,
    saves: Saves,
}

fn main() -> io::Result<()> {
    let data_dir = Arguments::parse().data_dir;
    let options = data_dir.iter().fold(Options::default(), Options::data_dir);
    let mut console = sideline::console!(Game, options = options);
    console.add_plugin("smithy", sideline_demo_smithy::DEFINITION);
    console.add_plugin("visitor", sideline_demo_visitor::DEFINITION);
    console.add_scripts(sideline_demo_game::SCRIPTS);
    console.add_scripts(sideline_demo_scripts::SCRIPTS);
    console.set_enabled("pulse", false);
    console.use_entities();
    let game = Game::new(&console.events(), console.tasks());
    let (mut teller, mut out) = (Teller { console, game, saves: saves_in(data_dir) }, io::stdout());

    write!(out, "{HELP}\n{}» ", teller.play_on())?;
    out.flush()?;
    for line in io::stdin().lock().split(b'\n') {
        match String::from_utf8_lossy(&line?).trim_start_matches('\u{feff}').trim() {
            "quit" => break,
            "" => {}
            line => match teller.answer(line) {
                Ok(text) => write!(out, "{text}")?,
                Err(reason) => writeln!(out, "No: {reason}")?,
            },
        }
        write!(out, "» ").and_then(|()| out.flush())?;
    }
    writeln!(out)
}

impl Teller {
    fn answer(&mut self, line: &str) -> Result<String, String> {
        let (word, rest) = line.split_once(' ').unwrap_or((line, ""));
        let (cx, rest) = (&mut self.console.context(&mut self.game), rest.trim());
        // The console's commands start with a colon, so accept one here too.
        match word.trim_start_matches(':') {
            "help" => Ok(format!("{HELP}\n")),
            "map" => Ok(cx.game.story.map()),
            "saves" => Ok(self.saves.list::<Game>().finish(cx)?.trim_end().to_owned() + "\n"),
            "save" => Ok(self.saves.save(cx, rest)?.finish(cx)? + "\n"),
            "load" => Ok(self.saves.load::<Game>(rest)?.finish(cx)? + "\n" + &self.play_on()),
            "look" => Ok(self.play_on()),
            _ => {
                let input = self.input_of(word, rest)?;
                self.game.story.send(input).map_err(|error| error.to_string())?;
                Ok(self.play_on())
            }
        }
    }

    fn input_of(&self, word: &str, params: &str) -> Result<Input, String> {
        let update = self.game.story.update();
        let keyed = update
            .actions()
            .find(|action| action.hotkey.is_some() && action.hotkey == word.parse().ok());
        let input = Input::action(keyed.map_or(word, |action| &action.id));
        params.split_whitespace().try_fold(input, |input, param| match param.split_once('=') {
            Some((name, value)) => Ok(input.with(name, value)),
            None => Err(format!("write `{param}` as NAME=VALUE")),
        })
    }

    /// Runs the game until the host has handled every request and any cutscene has ended, then
    /// returns the text to show.
    fn play_on(&mut self) -> String {
        let mut text = String::new();
        self.console.poll(&mut self.game);
        if self.game.host.is_loading {
            text += &format!("\n(Loading the {}.)\n", self.game.host.level);
        }
        while !self.game.host.is_idle() {
            self.frame();
        }
        let update = self.game.story.update();
        text += &page::of(&update, &self.game.host.template);
        for _ in 0..LONGEST_CUTSCENE_FRAMES {
            if self.game.story.context() == "cutscene" {
                self.frame();
            }
        }
        text.extend(self.console.take_output().into_iter().map(|said| said.text));
        if self.game.story.update() == update { text } else { text + &self.play_on() }
    }

    fn frame(&mut self) {
        let events = self.console.events();
        let dt = self.game.update(FRAME_SECONDS, Default::default(), self.console.draw(), &events);
        self.console.update(&mut self.game, dt);
    }
}
