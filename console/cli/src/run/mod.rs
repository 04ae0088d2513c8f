//! `sideline run`: builds a game that knows nothing of Sideline, and runs it with the console.

mod arguments;
mod build;
mod front_end;
#[cfg(feature = "window")]
mod graphical;
mod supervisor;
#[cfg_attr(unix, path = "system/unix.rs")]
#[cfg_attr(windows, path = "system/windows.rs")]
mod system;

pub use self::arguments::{Arguments, CargoOptions};
pub use self::build::work_for_cargo;
use self::build::{BuildFailure, Builder, Progress};
use self::front_end::FrontEnd;
use crate::serve::exit_code;

/// Returns the command's exit code, which is the game's if the game has ended by itself.
pub fn run(arguments: Arguments) -> anyhow::Result<i32> {
    let builder = Builder::new(arguments.cargo.clone(), &arguments.at, arguments.portable)?;
    let game = match builder.build(Progress::Shown) {
        Ok(game) => game,
        Err(BuildFailure::Cargo(status, _)) => return Ok(exit_code(status)),
        Err(BuildFailure::Other(error)) => return Err(error),
    };
    FrontEnd::choose(&arguments, &game).run(&arguments, builder, game)
}

/// Runs the project's own tests through the mirror, and returns whether they have passed.
pub fn test(options: CargoOptions) -> anyhow::Result<bool> {
    Builder::new(options, &[], false)?.test()
}
