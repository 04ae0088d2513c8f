macro_rules! __sideline_check {
    () => {};
}
macro_rules! __sideline_state {
    ($($statement:tt)*) => {};
}

// Private, so that rustdoc writes no page for all that is in scope.
mod scope {
    pub use ::sideline_prelude::*;
    {{prelude}}
    {{imports}}
    pub use {{path}} as __SidelineSubject;

    pub mod __sideline_preludes {
        pub use ::sideline_prelude::*;
        {{prelude}}
    }
}

pub mod documented {
    #[doc(inline)]
    pub use crate::scope::__SidelineSubject as Subject;
}
