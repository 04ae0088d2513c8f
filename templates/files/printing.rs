// Declared before the user's code, these shadow the standard library's, in nested modules too.
macro_rules! print {
    ($($text:tt)*) => { __sideline_write!(write, Print, $($text)*) };
}
macro_rules! println {
    () => { __sideline_write!(write_line, Print, "") };
    ($($text:tt)*) => { __sideline_write!(write_line, Print, $($text)*) };
}
macro_rules! eprint {
    ($($text:tt)*) => { __sideline_write!(write, ErrorPrint, $($text)*) };
}
macro_rules! eprintln {
    () => { __sideline_write!(write_line, ErrorPrint, "") };
    ($($text:tt)*) => { __sideline_write!(write_line, ErrorPrint, $($text)*) };
}
macro_rules! dbg {
    () => { __sideline_write!(write_line, ErrorPrint, "[{}]", __sideline_place!()) };
    // The engine supplies labels where it can, since it has the text as it was typed.
    (@[$($label:expr),+] $($value:expr),+ $(,)?) => {
        ($(match $value {
            value => {
                crate::__sideline_runtime::output::write_labelled($label, &&value);
                value
            }
        }),+)
    };
    ($($value:expr),+ $(,)?) => {
        dbg!(@[$(::core::concat!("[", __sideline_place!(), "] ", ::core::stringify!($value))),+] $($value),+)
    };
}

macro_rules! __sideline_write {
    ($function:ident, $kind:ident, $($text:tt)*) => {{
        crate::__sideline_runtime::output::$function(
            crate::__sideline_runtime::output::OutputKind::$kind,
            ::core::format_args!($($text)*),
        );
    }};
}
