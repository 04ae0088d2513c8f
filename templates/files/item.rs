// Named by all that decides the item's layout, so that it is one type in every line that has it.
#[deny(ambiguous_glob_imports)]
mod {{home}} {
    use ::sideline_prelude::*;
    {{prelude}}

    // Starts the symbols of its statics, which every line then takes from the first.
    macro_rules! __sideline_home {
        () => { "{{home}}_static_" };
    }

    {{imports}}
{{item}}
}
