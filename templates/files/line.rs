// Starts each loop, closure and function of the line.
macro_rules! __sideline_check {
    () => { crate::__sideline_runtime::watch::check({{id}}) };
}

// Tells a place that the line reports from those of other lines.
macro_rules! __sideline_site {
    ($number:tt) => { ({{id}}, $number) };
}

{{root}}
{{leases}}
// Named by a hash of its content, so that types of the same name in two lines are two types.
#[{{inner_impls}}(non_local_definitions)]
mod __sideline_{{hash}} {
    {{lifted}}
    use ::sideline_prelude::*;

    trait __sideline_Line {
        fn __sideline_run(
            {{receiver}},
            __sideline: &mut __sideline_runtime::Services,
            {{locals}}
        ) -> __sideline_runtime::Flow;
    }

    impl __sideline_Line for {{state}} {
        fn __sideline_run(
            {{receiver}},
            __sideline: &mut __sideline_runtime::Services,
            {{locals}}
        ) -> __sideline_runtime::Flow {
            {{prelude}}
            {{whole}}
            {
                {{imports}}
                {{parameters}}
                {{notes}}
                {{before}} {
                    {{roots}}
                    {{opening}}
                    {
{{line}}
                        {{keep}}
                    };
                    {{closing}}
                    ::core::result::Result::Ok(())
                } {{after}}
            }
        }
    }

    #[unsafe(no_mangle)]
    static __sideline_entry: __sideline_runtime::Entry = __sideline_runtime::Entry {
        stamp: __sideline_runtime::API_STAMP,
        body: &({{body}}),
    };
}
