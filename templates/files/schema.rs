// Has rustc describe the types of the places, and generate the code that drops them.
macro_rules! __sideline_show {
    (($($place:expr,)*)) => {{
        #[inline(never)]
        fn __sideline_any<T>() -> T { ::core::unreachable!() }
        fn __sideline_dropped<T: ?::core::marker::Sized>(place: &T) -> &T {
            ::core::hint::black_box(::core::ptr::drop_in_place::<T> as unsafe fn(*mut T));
            place
        }
        #[inline(never)]
        fn __sideline_described<T>(places: T) { ::core::hint::black_box(places); }
        if ::core::hint::black_box(false) { {{assignments}} }
        __sideline_described(($(__sideline_dropped(&$place),)*));
    }};
}
