//! A dependency that is not part of the workspace.

/// Counts how often this call has run.
#[macro_export]
macro_rules! visits {
    ($kind:ty) => {{
        // With this struct, the symbol of the static is the same for every type.
        struct Visits(std::sync::Mutex<$kind>);
        static VISITS: Visits = Visits(std::sync::Mutex::new(0));
        let mut visits = VISITS.0.lock().unwrap();
        *visits += 1;
        *visits
    }};
}

pub use visits as println;
