// Named by all that decides the item's layout, so that it is one type in every line that has it.
#[deny(ambiguous_glob_imports)]
#[{{inner_impls}}(non_local_definitions)]
mod {{home}} {
    use ::sideline_prelude::*;
    {{prelude}}

    // The symbols of its statics, which every line takes from the first library that has them.
    macro_rules! __sideline_symbol { {{symbols}} () => {}; }

    // Follows each static. One that is not known to be mutable gets an error if it can change.
    macro_rules! __sideline_static {
        ($number:tt, $type:ty) => {
            __sideline_state!("{{home}}_type_", $number, [::core::any::TypeId::of::<$type>()], []);
            __sideline_ask_if_mutable!($number, $type);
        };
    }
    macro_rules! __sideline_ask_if_mutable {
        {{known_mutable}}
        ($number:tt, $type:ty) => {
            const _: &::core::option::Option<$type> = &crate::__sideline_runtime::absent();
        };
    }

    // Follows each type.
    macro_rules! __sideline_layout {
        ($($statement:tt)*) => {
            #[cfg({{states_layouts}})]
            __sideline_state!("{{home}}_layout_", $($statement)*);
        };
    }

    {{imports}}
{{item}}
}
