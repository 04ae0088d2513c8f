//! Works out what the compiler must be told about the game.

use std::any::type_name;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use etcetera::base_strategy::choose_native_strategy;
use sideline_api::runtime::{Exposed, address_in_api};
use sideline_api::{DebugDraw, Events, Resources, Tasks};
use sideline_common::messages::game::{ExposedName, Folders, Introduction, NameKind};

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
    let built_in = BUILT_IN.iter().filter(|wanted| own.iter().all(|own| own.name != wanted.name));
    let all = own.iter().map(|it| (it, kind)).chain(built_in.map(|it| (it, NameKind::BuiltIn)));
    let names = all.map(|(exposed, kind)| ExposedName {
        name: exposed.name,
        summary: exposed.summary,
        type_name: (exposed.type_name)(),
        size: exposed.size,
        kind,
    });
    let resolved = |folder: &PathBuf| resolve(&description.record.home(), folder);
    let usual_cache = || Some(choose_native_strategy().ok()?.cache_dir().join("sideline"));
    Introduction {
        process: std::process::id(),
        record: description.record,
        state_as_written: description.state,
        state_type_name: type_name::<State>(),
        preludes: description.preludes.to_vec(),
        names: names.collect(),
        is_generic: description.is_generic,
        api_file: system::file_at(address_in_api()),
        folders: Folders {
            cache: options.cache_dir.clone().or_else(usual_cache),
            cache_limit: options.cache_limit,
            scripts: options.scripts_dir.as_ref().map(resolved),
            plugins: options.plugins_dir.as_ref().map(resolved),
        },
    }
}

pub fn data_folder(options: &Options, package: Option<&str>) -> Option<PathBuf> {
    let usual = || Some(choose_native_strategy().ok()?.data_dir().join("sideline").join(package?));
    options.data_dir.clone().or_else(usual)
}

/// Resolves symbolic links and `..` in the part of the path that exists, because file system events
/// and cargo name files that way.
fn resolve(package: &Path, folder: &Path) -> PathBuf {
    let folder = package.join(folder);
    let resolved = folder.ancestors().find_map(|above| {
        let (real, rest) = (above.canonicalize().ok()?, folder.strip_prefix(above).ok()?);
        Some(real.components().chain(rest.components()).collect())
    });
    resolved.unwrap_or(folder)
}
