//! All that the engine knows of one game, with its state's type erased.

use std::any::type_name;

use sideline_api::runtime::Exposed;
use sideline_api::{DebugDraw, Events, Resources, Tasks};

use crate::description::Description;
use crate::key::Key;
use crate::linking::Linking;
use crate::obstacle::Obstacle;
use crate::recipe::{Recipe, StampedCrate};

/// The names that every game gets, unless it has a field of the same name.
const BUILT_IN: [Exposed; 4] = [
    Exposed::of::<Resources>("resources", "Values of any type, kept by name."),
    Exposed::of::<DebugDraw>("draw", "Lines, arrows, circles, boxes and text over the game."),
    Exposed::of::<Events>("events", "Events and hooks, to publish or subscribe to."),
    Exposed::of::<Tasks>("tasks", "Starts and ends tasks. A line that awaits is one."),
];

const WHOLE: &str = "let mut __sideline_whole = __sideline_runtime::Whole { world: &mut *self };";

/// A name at the prompt.
#[derive(Debug)]
pub struct Name {
    pub name: &'static str,
    pub summary: &'static str,
    pub type_name: &'static str,
    pub size: usize,
    /// The variable of the template that has it as a field.
    pub owner: &'static str,
}

pub struct Blueprint {
    pub recipe: &'static Recipe,
    linking: Option<Linking>,
    /// The state's type as a line must spell it.
    pub state_path: String,
    /// What a line imports besides Sideline's prelude, and the same as rows of `use`.
    pub prelude_globs: Vec<String>,
    pub prelude: String,
    /// Declares the owner of `world`, if there is that name.
    pub whole: String,
    pub names: Vec<Name>,
    pub is_generic: bool,
    /// Differs between any two games whose lines could compile differently.
    pub identity: Key,
}

impl Blueprint {
    pub fn new<State>(description: Description) -> Self {
        let Description { recipe, state, preludes, fields, is_generic } = description;
        // A bare name was imported from somewhere. Its type's name says where it was defined.
        let written = state.trim_start_matches([':', ' ']);
        let state =
            if recipe.has_extern(crate_of(written)) { written } else { type_name::<State>() };
        let preludes = if preludes.is_empty() { &[crate_of(state)] } else { preludes };
        // A package's name stands for its library.
        let preludes = preludes.iter().map(|module| module.replace('-', "_"));
        let preludes = preludes.filter(|module| recipe.has_extern(crate_of(module)));
        let prelude_globs: Vec<_> = preludes.map(|module| format!("::{module}::*")).collect();
        let prelude: String = prelude_globs.iter().map(|glob| format!("use {glob};\n")).collect();

        let world = [Exposed::of::<&mut State>("world", "The whole game.")];
        let (exposed, owner, whole) = match fields {
            Some(fields) => (fields, "self", ""),
            None => (&world[..], "__sideline_whole", WHOLE),
        };
        let own = exposed.iter().map(|exposed| (exposed, owner));
        let is_free = |wanted: &&Exposed| exposed.iter().all(|own| own.name != wanted.name);
        let built_in = BUILT_IN.iter().filter(is_free).map(|exposed| (exposed, "__sideline"));
        let names = own.chain(built_in).map(|(exposed, owner)| Name {
            name: exposed.name,
            summary: exposed.summary,
            type_name: (exposed.type_name)(),
            size: exposed.size,
            owner,
        });

        // The engine and its templates are among the stamped crates, and so are the names.
        let crates: Vec<_> = recipe.crates().collect();
        let linking = Linking::of(recipe);
        let facts =
            (recipe.rustc_version, crate::compile::inherited_options(recipe), crates, linking);
        let identity =
            Key::default().with(format!("{facts:?}")).with(state).with(&prelude).with(whole);
        Self {
            recipe,
            linking,
            state_path: format!("::{state}"),
            prelude_globs,
            prelude,
            whole: whole.into(),
            names: names.collect(),
            is_generic,
            identity,
        }
    }

    /// The `dylib` that holds the game's crates, unless lines are linked thin.
    pub fn shared_library(&self) -> Option<&'static StampedCrate> {
        match self.linking? {
            Linking::Thin => None,
            Linking::Shared(library) => Some(library),
        }
    }

    pub fn state_crate(&self) -> &str {
        crate_of(self.state_path.trim_start_matches(':'))
    }

    /// Whether the game was built in a way that lets lines be loaded into it at all.
    pub fn check(&self) -> Result<(), Obstacle> {
        let recipe = self.recipe;
        if recipe.rustc_version.is_empty()
            || recipe.crates().all(|stamped| stamped.name != "sideline_prelude")
        {
            Err(Obstacle::NotBuiltByCargo)
        } else if recipe.codegen("panic").is_some_and(|strategy| strategy != "unwind") {
            Err(Obstacle::PanicAborts)
        } else if recipe.unstable("codegen-backend").is_some_and(|it| it.contains("cranelift")) {
            Err(Obstacle::Cranelift)
        } else if ["lto", "linker-plugin-lto"]
            .iter()
            .any(|lto| recipe.is_switched_on(lto) == Some(true))
        {
            Err(Obstacle::Lto)
        } else if !recipe.has_extern(self.state_crate()) {
            Err(self.state_out_of_reach())
        } else if self.linking.is_some() {
            Ok(())
        } else if crate::platform::CAN_LINK_THIN {
            Err(Obstacle::NothingExported)
        } else {
            Err(Obstacle::NoSharedLibrary)
        }
    }

    pub fn how_to_link(&self) -> String {
        format!(
            "the game must link it: add it to `[dependencies]` in {}, then build and restart the game",
            crate::reload::shown(&self.recipe.manifest())
        )
    }

    pub fn state_out_of_reach(&self) -> Obstacle {
        Obstacle::StateOutOfReach { state: self.state_path.trim_start_matches(':').to_owned() }
    }

    /// A game with the one field `score`, which nothing can be compiled against.
    #[cfg(test)]
    pub fn for_tests() -> Self {
        struct Game;
        const FIELDS: &[Exposed] = &[Exposed::of::<u32>("score", "")];
        let recipe = &Recipe::UNRECORDED;
        Self::new::<Game>(Description {
            is_generic: false,
            recipe,
            state: "Game",
            preludes: &[],
            fields: Some(FIELDS),
        })
    }
}

fn crate_of(path: &str) -> &str {
    path.split("::").next().unwrap_or(path).trim()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::recipe::StampedFile;

    fn check(options: &'static [(&'static str, &'static str)]) -> Result<(), Obstacle> {
        const FILE: StampedFile = StampedFile { path: "", size: 0, modified_nanos: 0, checksum: 0 };
        let externs = &[StampedCrate { name: "sideline_prelude", files: &[FILE] }];
        let recipe = Recipe { rustc_version: "1", options, externs, ..Recipe::UNRECORDED };
        Blueprint { recipe: Box::leak(recipe.into()), ..Blueprint::for_tests() }.check()
    }

    #[test]
    fn cranelift_is_refused_unless_a_later_option_replaces_it() {
        const BY_NAME: (&str, &str) = ("-Z", "codegen-backend=cranelift");
        const BY_PATH: (&str, &str) = ("-Z", "codegen_backend=/librustc_codegen_cranelift.so");
        assert!(matches!(check(&[BY_NAME]), Err(Obstacle::Cranelift)));
        assert!(matches!(check(&[BY_PATH]), Err(Obstacle::Cranelift)));
        let replaced = check(&[BY_NAME, ("-Z", "codegen-backend=llvm")]);
        assert!(matches!(replaced, Err(Obstacle::StateOutOfReach { .. })));
    }
}
