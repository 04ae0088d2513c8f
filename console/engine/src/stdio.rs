//! Serves the protocol on standard input and output.

use std::io;

use sideline_runtime::live::{self, Controls};

use crate::Console;

/// Runs a game without a window for an editor or a script: requests come as JSON-RPC on standard
/// input, and replies leave on standard output. Returns at the end of input.
///
/// The game stands still, but for `step` requests: `frame` is called once for each frame that
/// they ask for, and should advance the game by 1/60 s and update the console. Whatever else the
/// process writes to standard output goes to standard error from now on. No folder is watched:
/// plugins are loaded at the start, and after that, plugins and scripts on each `reload` request.
///
/// It fails in a build without the console.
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
