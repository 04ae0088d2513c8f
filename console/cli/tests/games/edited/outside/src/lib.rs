//! A dependency that is not part of the workspace.

/// Counts how often this call has run.
#[macro_export]
macro_rules! visits {
    ($kind:ty) => {{
        static VISITS: std::sync::Mutex<$kind> = std::sync::Mutex::new(0);
        let mut visits = VISITS.lock().unwrap();
        *visits += 1;
        *visits
    }};
}
