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
            // A bit for each round until the next check: a shift, unlike `-`, has no overflow check.
            $rounds >>= 1;
            if $rounds == 0 {
                $rounds = if $is_long { 1 } else { 1 << 15 };
                crate::__sideline_runtime::watch::check_round();
            }
        } else if $is_long {
            crate::__sideline_runtime::watch::check_round();
        }
    };
}

{{modules}}
