//! Works out what the compiler must be told about the game.

use std::any::type_name;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use etcetera::base_strategy::choose_native_strategy;
use sideline_api::runtime::{Exposed, address_in_api};
use sideline_api::{DebugDraw, Events, Resources, Tasks};
use sideline_common::messages::game::{ExposedName, Folders, Introduction, NameKind};
use sideline_common::system::canonicalize;

use super::Description;
use crate::live::system;
use crate::types::options::Options;

/// The names that every game gets, unless it has a field of the same name.
const BUILT_IN: [Exposed; 4] = [
    Exposed::of::<Resources>("resources", "Values of any type, kept by name."),
    Exposed::of::<DebugDraw>("draw", "Lines, arrows, circles, boxes and text over the game."),
    Exposed::of::<Events>("events", "Events and hooks, to publish or subscribe to."),
    Exposed::of::<Tasks>("tasks", "Starts and ends tasks. A line that awaits is one."),
];

pub fn introduce<State>(description: &Description, options: &Options) -> Introduction {
    let world = [Exposed::of::<&mut State>("world", "The whole game.")];
    let (own, kind) = match description.fields {
        Some(fields) => (fields, NameKind::Field),
        None => (&world[..], NameKind::Whole),
    };
    let mut names: Vec<_> = own.iter().map(|exposed| name_of(exposed, kind)).collect();
    names.extend(built_in_names(&names.clone()));
    let resolved = |folder: &PathBuf| resolve(&description.record.home(), folder);
    Introduction {
        process: std::process::id(),
        record: description.record,
        state_as_written: description.state,
        state_type_name: type_name::<State>(),
        preludes: description.preludes.to_vec(),
        names,
        api_file: system::file_at(address_in_api()),
        folders: Folders {
            cache: options.cache_dir.clone().or_else(usual_cache_folder),
            cache_limit: options.cache_limit,
            scripts: options.scripts_dir.as_ref().map(resolved),
            plugins: options.plugins_dir.as_ref().map(resolved),
        },
        project: None,
    }
}

/// Returns the console's names, but for those that the game has too.
pub fn built_in_names(own: &[ExposedName]) -> impl Iterator<Item = ExposedName> {
    let free = BUILT_IN.iter().filter(|wanted| own.iter().all(|own| own.name != wanted.name));
    free.map(|exposed| name_of(exposed, NameKind::BuiltIn))
}

fn name_of(exposed: &Exposed, kind: NameKind) -> ExposedName {
    let Exposed { name, summary, size, .. } = *exposed;
    ExposedName { name, summary, type_name: (exposed.type_name)(), size, kind }
}

pub fn data_folder(options: &Options, package: Option<&str>) -> Option<PathBuf> {
    options.data_dir.clone().or_else(|| usual_data_folder(package?))
}

pub fn usual_data_folder(package: &str) -> Option<PathBuf> {
    Some(choose_native_strategy().ok()?.data_dir().join("sideline").join(package))
}

pub fn usual_cache_folder() -> Option<PathBuf> {
    Some(choose_native_strategy().ok()?.cache_dir().join("sideline"))
}

/// Resolves symbolic links and `..` in the part of the path that exists, because file system events
/// and cargo name files that way.
fn resolve(package: &Path, folder: &Path) -> PathBuf {
    let folder = package.join(folder);
    let resolved = folder.ancestors().find_map(|above| {
        let (real, rest) = (canonicalize(above).ok()?, folder.strip_prefix(above).ok()?);
        Some(real.components().chain(rest.components()).collect())
    });
    resolved.unwrap_or(folder)
}
