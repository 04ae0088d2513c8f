//! The demo's frames, as far as the processor makes them: play, paint, tessellate.

use std::time::{Duration, Instant};

use eframe::egui::{Context, Pos2, RawInput, Rect, Ui, vec2};
use sideline::{Pending, Request};
use sideline_demo::{Screen, furnish};
use sideline_demo_game::saves_in;

use crate::lines::distinct;
use crate::subject::small_console;
use sideline_harness::times::Times;

const FRAME: Duration = Duration::from_micros(16_667);

struct Window {
    egui: Context,
    screen: Screen,
    began: Instant,
}

impl Window {
    fn run(&mut self, mut frame: impl FnMut(&mut Screen, &mut Ui)) {
        let input = RawInput {
            screen_rect: Some(Rect::from_min_size(Pos2::ZERO, vec2(1280.0, 840.0))),
            time: Some(self.began.elapsed().as_secs_f64()),
            ..RawInput::default()
        };
        let mut output = self.egui.run_ui(input, |ui| frame(&mut self.screen, ui));
        output.textures_delta.clear();
        std::hint::black_box(self.egui.tessellate(output.shapes, output.pixels_per_point));
    }

    /// Plays at 60 Hz, and gives the time that each frame took.
    fn play(&mut self, frames: usize) -> Times {
        let mut times = Times::default();
        for _ in 0..frames {
            let started = Instant::now();
            times.time(|| self.run(Screen::frame));
            std::thread::sleep(FRAME.saturating_sub(started.elapsed()));
        }
        times
    }

    /// Plays while one line after another is compiled, and gives the time that each frame took.
    fn play_busily(&mut self, frames: usize, lines_run: &mut usize) -> Times {
        let mut times = Times::default();
        let mut pending: Option<Pending> = None;
        for _ in 0..frames {
            if pending.as_ref().is_none_or(|pending| pending.try_take().is_some()) {
                *lines_run += 1;
                // It changes nothing, so the game's own work stays what it was.
                let line = format!("if perf.frames == u64::MAX {{ {}; }}", distinct(*lines_run));
                pending = Some(self.screen.console.submit(Request::Eval(line)));
            }
            times.push(Duration::from_secs_f64(self.play(1).last() / 1000.0));
        }
        times
    }

    /// Times the console's two calls alone, each time after a whole frame.
    fn time_console(&mut self, frames: usize) -> Times {
        let mut times = Times::default();
        for _ in 0..frames {
            self.play(1);
            self.run(|Screen { game, console, view, .. }, ui| {
                times.time(|| {
                    console.update(game, 0.0);
                    view.show(ui, console);
                });
            });
        }
        times
    }
}

pub fn report() -> anyhow::Result<()> {
    let cache = tempfile::tempdir()?;
    let mut console = small_console(cache.path());
    let saves = saves_in(Some(cache.path().into()));
    let game = furnish(&mut console, &saves);
    let mut window = Window {
        egui: Context::default(),
        screen: Screen::new(console, game, saves),
        began: Instant::now(),
    };
    window.play(60);

    println!(
        "\n## Frames\n\n| an idle console | its calls, ms | the frame's work, ms | of that work | of a 60 Hz frame |\n|---|--:|--:|--:|--:|"
    );
    for (name, is_open) in [("closed", false), ("open", true)] {
        window.screen.view.set_open(is_open);
        // An idle panel is laid out only now and then, which a median would hide.
        let (frame, console) = (window.play(200).median(), window.time_console(300).mean());
        let (of_work, of_frame) = (console / frame * 100.0, console / FRAME.as_secs_f64() / 10.0);
        println!("| {name} | {console:.3} | {frame:.2} | {of_work:.2}% | {of_frame:.2}% |");
    }

    let mut with_entries = |count: usize| {
        window.screen.view = Default::default();
        window.screen.view.set_open(true);
        for number in 0..count {
            log::info!("entry {number:6}");
            if number % 1000 == 0 {
                window.run(Screen::frame);
            }
        }
        window.play(90);
        window.time_console(300).mean()
    };
    let (many, few) = (with_entries(100_000), with_entries(100));
    println!(
        "\nThe open console takes {few:.2} ms with 100 entries, and {many:.2} ms with 100,000: {:.2} times as long.",
        many / few
    );

    // The longest of many is a noisy figure, so the sides take turns, and the middle one counts.
    let (mut idle, mut busy, mut lines_run) = (Times::default(), Times::default(), 0);
    let longest = |times: Times| Duration::from_secs_f64(times.percentile(100) / 1000.0);
    for _ in 0..9 {
        window.play(30);
        idle.push(longest(window.play(180)));
        busy.push(longest(window.play_busily(180, &mut lines_run)));
    }
    let (idle, busy) = (idle.median(), busy.median());
    println!(
        "\nThe longest frame in 3 s takes {idle:.2} ms when idle, and {busy:.2} ms while lines \
         compile without a pause ({lines_run} in all): {:.2} times as long.",
        busy / idle
    );
    Ok(())
}
