use std::thread::{self, JoinHandle};

use crate::call::context::{Call, Context};
use crate::limits::watch;

/// The part of an errand that needs the game.
pub type Ending = Box<dyn FnOnce(Call<'_>) -> Result<String, String> + Send>;

/// Slow work, such as writing a save, that runs on a thread of its own and ends on the game's.
#[must_use = "its ending runs only in `finish`"]
pub struct Errand(JoinHandle<Ending>);

impl Errand {
    /// Starts `work`. `ending` gets its result, and gives the text to show or the reason that it failed.
    pub fn start<Game: 'static, T: Send + 'static>(
        work: impl FnOnce() -> T + Send + 'static,
        ending: impl FnOnce(&mut Context<'_, Game>, T) -> Result<String, String> + Send + 'static,
    ) -> Self {
        Self(thread::spawn(move || -> Ending {
            let result = work();
            Box::new(move |call| ending(&mut Context::new(call), result))
        }))
    }

    /// Whether [`finish`](Self::finish) would not have to wait.
    pub fn is_ready(&self) -> bool {
        self.0.is_finished()
    }

    /// Waits for the work, and runs the ending.
    pub fn finish<Game: 'static>(self, cx: &mut Context<'_, Game>) -> Result<String, String> {
        self.wait()(cx.call())
    }

    #[doc(hidden)]
    pub fn wait(self) -> Ending {
        self.0.join().unwrap_or_else(|payload| {
            let reason = format!("its work panicked: {}", watch::describe(&*payload));
            Box::new(|_| Err(reason))
        })
    }
}
