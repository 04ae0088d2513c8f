// What is only ever unused because a line is short.
#![allow(dead_code, unused_assignments, unused_imports, unused_macros, unused_mut, unused_variables)]
#![allow(non_local_definitions)]
// Each `?` of a chain is one more level of macro.
#![recursion_limit = "512"]

// Named here so that rustc has loaded them by the time the line arrives.
{{crates}}
use ::sideline_prelude::__sideline_runtime;

{{printing}}
macro_rules! __sideline_place {
    () => { "line" };
}

// Wraps what replaces a named place, or a call such as `line!()`, so that it stays one expression.
macro_rules! __sideline_same {
    ($value:expr) => { $value };
}

// The line's last expression. It is borrowed, so that printing a place does not move out of it.
// If a method has made it, it may be an iterator, whose first items are printed.
macro_rules! __sideline_show {
    (@made $value:expr) => {
        match &mut $value {
            value => {
                use crate::__sideline_runtime::WithoutItems as _;
                if !crate::__sideline_runtime::Made(&mut *value).__sideline_list() {
                    __sideline_show!(*value);
                }
            }
        }
    };
    ($value:expr) => {{
        use crate::__sideline_runtime::WithTypeOnly as _;
        crate::__sideline_runtime::Shown(&$value).__sideline_show();
    }};
}

// Has rustc name a value's type, in an error that comes when inference is over.
macro_rules! __sideline_tell {
    ($(@made)? $value:expr) => {{
        #[deny(dropping_references)]
        ::core::mem::drop(&$value);
    }};
}

// What follows a `return`.
macro_rules! __sideline_finish {
    ($($value:expr)?) => {{
        $(__sideline_show!($value);)?
        ::core::result::Result::Ok(())
    }};
}

// The `?` operator.
macro_rules! __sideline_try {
    ($value:expr) => {
        match crate::__sideline_runtime::Attempt::attempt($value) {
            ::core::result::Result::Ok(value) => value,
            ::core::result::Result::Err(error) => {
                use crate::__sideline_runtime::{WithDebug as _, WithDisplay as _};
                let failed = crate::__sideline_runtime::Failure(&error).__sideline_fail();
                return ::core::result::Result::Err(failed);
            }
        }
    };
}

// Makes fields into real variables while `body` runs, for the places where only a variable will
// do: format strings, `move` closures and macros that the engine does not know.
macro_rules! __sideline_lend {
    ([] $body:block) => {
        crate::__sideline_runtime::catch(&mut || $body)
    };
    ([$name:ident = $field:expr; $($others:tt)*] $body:block) => {{
        let home = &mut $field;
        // SAFETY: `home` keeps the field borrowed, so nothing sees the stale copy. `catch` does
        // not unwind, and an `FnMut` cannot move out of the variable, so it is always put back.
        let mut $name = unsafe { ::core::ptr::read(home) };
        let caught = __sideline_lend!([$($others)*] $body);
        unsafe { ::core::ptr::write(home, $name) };
        caught
    }};
}

// Exports how rustc has resolved the parts of a declaration, for the engine to check.
macro_rules! __sideline_state {
    ($prefix:literal, $number:tt, $types:expr, $numbers:expr) => {
        const _: () = {
            #[unsafe(export_name = ::core::concat!($prefix, $number))]
            static __sideline_STATED: crate::__sideline_runtime::Layout =
                crate::__sideline_runtime::Layout { types: &$types, numbers: &$numbers };
        };
    };
}

// A rustc that was started ahead of time waits here, until the engine sends the name of a file.
include!(concat!(::sideline_prelude::__sideline_runtime::standard_input!(), ".rs"));
