//! Serves the protocol on standard input and output.

use std::io;

use sideline_runtime::live::{self, Controls};

use crate::Console;

/// Runs a game without a window, for an editor or a script to control. Requests arrive as JSON-RPC
/// on standard input, and replies leave on standard output. Returns at the end of input.
///
/// The game only advances on a `step` request. `frame` is then called once for each frame that was
/// asked for, and should advance the game by 1/60 s and update the console.
///
/// From this call on, anything else that the process writes to standard output goes to standard
/// error. No folder is watched: plugins are loaded at the start, and after that both plugins and
/// scripts are loaded on each `reload` request.
///
/// # Errors
///
/// Fails if a standard stream cannot be used, and in a build without the console.
pub fn serve_stdio<State: 'static>(
    console: &mut Console<State>,
    state: &mut State,
    frame: impl FnMut(&mut Console<State>, &mut State),
) -> io::Result<()> {
    live::serve_stdio(
        &mut (console, state, frame),
        Controls {
            session: |(console, ..)| &mut console.session,
            poll: |(console, state, _)| console.poll(state),
            frame: |(console, state, frame)| frame(console, state),
        },
    )
}
