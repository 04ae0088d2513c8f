use ::sideline_prelude::__sideline_runtime;

{{printing}}
macro_rules! __sideline_place {
    () => { ::core::concat!(::core::file!(), ":", ::core::line!()) };
}

// Starts each loop, closure and function that might not end.
macro_rules! __sideline_check {
    () => { crate::__sideline_runtime::watch::check(0) };
}

{{modules}}
