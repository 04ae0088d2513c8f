use std::thread::{self, JoinHandle};

use crate::call::context::{Call, Context};
use crate::limits::watch;

/// The part of an errand that needs the game.
pub type Ending = Box<dyn FnOnce(Call<'_>) -> Result<String, String> + Send>;

/// Slow work, such as writing a save, that runs on its own thread and then finishes on the game's
/// thread.
///
/// ```
/// use sideline_api::{Context, Errand};
///
/// struct Game {
///     total: u64,
/// }
/// # let (mut game, mut services) = (Game { total: 0 }, sideline_api::runtime::Services::default());
/// # services.call(&mut game, None, |call| {
/// # let cx = &mut Context::<Game>::new(call);
///
/// let errand = Errand::start(
///     || (1..=100).sum::<u64>(),
///     |cx: &mut Context<Game>, total| {
///         cx.game.total = total;
///         Ok("Counted.".to_owned())
///     },
/// );
/// assert_eq!(errand.finish(cx).as_deref(), Ok("Counted."));
/// assert_eq!(cx.game.total, 5050);
/// # });
/// ```
#[must_use = "its ending runs only in `finish`"]
pub struct Errand(JoinHandle<Ending>);

impl Errand {
    /// Starts `work` on a new thread. `ending` later gets its result, and returns the text to show
    /// or the reason for the failure.
    pub fn start<Game: 'static, T: Send + 'static>(
        work: impl FnOnce() -> T + Send + 'static,
        ending: impl FnOnce(&mut Context<'_, Game>, T) -> Result<String, String> + Send + 'static,
    ) -> Self {
        Self(thread::spawn(move || -> Ending {
            let result = work();
            Box::new(move |call| ending(&mut Context::new(call), result))
        }))
    }

    /// Returns whether the work is done, so that [`finish`](Self::finish) would not block.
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
