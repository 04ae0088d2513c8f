//! Serves the protocol. Its arguments are the cache folder, and perhaps one with `scripts` and `plugins`.

// Rust does not support an allocator of its own in a program that shares std.
#[cfg(not(portable))]
mod allocator;

use std::sync::atomic::Ordering;

use sideline::{ConsoleLogger, Options};
use sideline_testbed::{FRAMES_ON_THIS_THREAD, LOGGED, PANICS_SEEN, World, next_id};

#[cfg(not(portable))]
#[global_allocator]
static ALLOCATOR: allocator::Shifted = allocator::Shifted;

struct OwnLogger;

impl log::Log for OwnLogger {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        let text = record.args().to_string();
        LOGGED.lock().expect("pushing does not panic").push(text);
    }

    fn flush(&self) {}
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    ConsoleLogger::install_beside(OwnLogger, log::LevelFilter::Info)?;
    std::panic::set_hook(Box::new(|_| {
        PANICS_SEEN.fetch_add(1, Ordering::Relaxed);
    }));
    next_id();

    let mut folders = std::env::args_os().skip(1).map(std::path::PathBuf::from);
    let cache = folders.next().ok_or("name a cache folder")?;
    let mut options = Options::default().data_dir(cache.join("data")).cache_dir(cache);
    if let Some(folder) = folders.next() {
        options = options.scripts_dir(folder.join("scripts")).plugins_dir(folder.join("plugins"));
    }
    let mut console =
        sideline::console!(World, prelude = sideline_testbed::prelude, options = options);
    console.add_command("give", "Adds to the score.", |world, amount| {
        world.score += amount.parse::<u32>().map_err(|error| format!("`{amount}`: {error}"))?;
        Ok(format!("the score is {}", world.score))
    });
    console.add_example("score += 1;");
    console.use_entities();
    let events = console.events();
    sideline::serve_stdio(&mut console, &mut World::default(), |console, world| {
        world.frames += 1;
        FRAMES_ON_THIS_THREAD.set(FRAMES_ON_THIS_THREAD.get() + 1);
        world.callbacks.iter_mut().for_each(|callback| callback());
        events.hook("frame/score", &mut world.score);
        console.update(world, 1.0 / 60.0);
    })?;
    if cfg!(windows) {
        // Wine 8 itself can crash if a process exits just as its other threads do.
        drop(console);
        std::thread::sleep(std::time::Duration::from_millis(100));
    }
    Ok(())
}
