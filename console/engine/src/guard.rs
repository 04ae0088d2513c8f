//! Runs loaded code so that the game outlives whatever it does.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe, PanicHookInfo};
use std::sync::Once;

use sideline_api::runtime::format_bounded;

use crate::origin::Origin;

const LONGEST_MESSAGE: usize = 16 * 1024;

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
    static LAST_PANIC: RefCell<Option<Origin>> = const { RefCell::new(None) };
}

pub struct Panicked {
    pub message: String,
    /// Unknown if the game has replaced the panic hook.
    pub origin: Option<Origin>,
}

pub fn guarded<T>(body: impl FnOnce() -> T) -> Result<T, Panicked> {
    let was_guarded = IS_GUARDED.replace(true);
    LAST_PANIC.take();
    let result = panic::catch_unwind(AssertUnwindSafe(body)).map_err(|payload| {
        let panicked = Panicked { message: describe(&*payload), origin: LAST_PANIC.take() };
        // A payload's own `Drop` can panic, and so can that of the next.
        if let Err(next) = panic::catch_unwind(AssertUnwindSafe(|| drop(payload))) {
            std::mem::forget(next);
        }
        panicked
    });
    IS_GUARDED.set(was_guarded);
    result
}

/// Puts the console's panic hook in front of the game's. Called late, so that the game's is set.
pub fn install_hook() {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        let game_hook = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !claim(panic) {
                game_hook(panic);
            }
        }));
    });
}

/// Takes note of a panic that is the console's to report.
fn claim(panic: &PanicHookInfo<'_>) -> bool {
    let is_guarded = IS_GUARDED.get();
    if is_guarded {
        LAST_PANIC.set(panic.location().map(Origin::of));
    }
    is_guarded
}

fn describe(payload: &(dyn Any + Send)) -> String {
    let text = payload.downcast_ref::<&str>().copied();
    let text = text.or_else(|| payload.downcast_ref::<String>().map(String::as_str));
    format_bounded(format_args!("{}", text.unwrap_or("a value that is not text")), LONGEST_MESSAGE)
}
