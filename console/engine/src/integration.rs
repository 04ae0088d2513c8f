//! For a crate that brings the console to a game engine, as `sideline-bevy` does.
//!
//! An engine's state is usually its own type, such as an ECS world, which cannot derive
//! [`Expose`](crate::Expose). Describe it with [`describe!`](crate::describe) instead, and give
//! that to [`Console::new`](crate::Console::new). Lines then know the whole state as `world`.
//!
//! ```
//! use sideline::integration::Lookup;
//! use sideline::{Console, EntityId, Options};
//!
//! type World = Vec<String>;
//!
//! # let folder = tempfile::tempdir()?;
//! let options = Options::default().cache_dir(folder.path()).data_dir(folder.path());
//! let description = sideline::describe!(state = "my_engine::World", preludes = ["my_engine"]);
//! let mut console = Console::<World>::new(description, options);
//! console.use_lookup(Lookup {
//!     find: |world, name| {
//!         let index = world.downcast_ref::<World>()?.iter().position(|it| it == name)?;
//!         Some(EntityId(index as u64))
//!     },
//!     ..Lookup::default()
//! });
//! console.update(&mut vec!["player".into()], 1.0 / 60.0);
//! # Ok::<(), std::io::Error>(())
//! ```

use std::fmt;

pub use sideline_api::runtime::{Lookup, nearest, short_type_name};

/// How a game was built and what its state is. Get one from [`describe!`](crate::describe).
pub struct Description(#[doc(hidden)] pub sideline_runtime::live::recording::Description);

impl fmt::Debug for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Description").field("state", &self.0.state).finish_non_exhaustive()
    }
}

/// Makes the [`Description`] of a game whose state does not derive [`Expose`](crate::Expose).
///
/// It must be expanded in the game's binary crate, because it records how the calling crate is
/// compiled. So an engine's crate calls it from a macro of its own.
///
/// `state` is the public path of the state's type. Every line imports the items of the `preludes`.
/// Each path must start with a direct dependency of the binary. [`integration`](crate::integration)
/// has an example.
#[macro_export]
macro_rules! describe {
    (state = $state:expr, preludes = [$($prelude:expr),* $(,)?] $(,)?) => {
        $crate::integration::Description($crate::__private::Description {
            record: $crate::__build_record!(),
            state: $state,
            preludes: &[$($prelude),*],
            fields: ::core::option::Option::None,
        })
    };
}
