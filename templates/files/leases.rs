// In a task, the game's names are places in `$held`, which borrows from `$lease`. That is given up
// for each await, so the borrow checker refuses whatever would outlast it.
macro_rules! __sideline_open {
    ($lease:ident) => { {
        let call = $lease.open();
        let [{{lent}}] = call.variables.lend([{{lent_names}}]);
        let game = crate::__sideline_runtime::lent_as::<{{state}}>(::core::option::Option::Some(call.game), "self");
        let (game, locals) = {{split}};
        (game, call.resources, call.draw, call.events, call.tasks, locals, {{lent_values}})
    } };
}

// Starts the block of a future that is wrapped in `leasing`.
macro_rules! __sideline_lease {
    ($lease:ident, $held:ident) => {
        // SAFETY: it is a local variable of that future, and typed code cannot name it.
        let mut $lease = unsafe { crate::__sideline_runtime::Lease::take() };
        let mut $held = __sideline_open!($lease);
    };
}

// The `match` keeps the temporaries of the awaited expression alive.
macro_rules! __sideline_await {
    ($lease:ident, $held:ident, $future:expr) => {
        match ::core::future::IntoFuture::into_future($future) {
            future => {
                ::core::mem::drop($lease);
                let value = future.await;
                // SAFETY: as above.
                $lease = unsafe { crate::__sideline_runtime::Lease::take() };
                $held = __sideline_open!($lease);
                value
            }
        }
    };
}

// For the module that follows: a place such as `(*$held.1)` brings its own parentheses.
#[allow(unused_parens)]