use ::sideline_prelude::__sideline_runtime;

{{printing}}
macro_rules! __sideline_place {
    () => { ::core::concat!(::core::file!(), ":", ::core::line!()) };
}

// Starts each loop, closure and function that might not end.
macro_rules! __sideline_check {
    () => { crate::__sideline_runtime::watch::check(0) };
}

// Starts each round of a `for`. Optimised, a short one goes without, so that it can be vectorised.
macro_rules! __sideline_round {
    ($is_long:ident, $rounds:ident) => {
        if !{{is_optimised}} {
            $rounds += 1;
        }
        if $is_long || !{{is_optimised}} && $rounds & 15 == 0 {
            __sideline_check!();
        }
    };
}

{{modules}}
