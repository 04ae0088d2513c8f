//! Gives the console the log records of a game that has no logger.

use std::path::{Path, PathBuf};

use crate::outline::resolve::Outlines;
use crate::outline::{crate_id, real_name};

/// The words by which a crate that can set a logger is known. Setting ours first would make it fail.
const SIGNS_OF_A_LOGGER: [&str; 4] = ["log", "fern", "subscriber", "sideline"];

/// Returns the file of `log`, if the workspace uses it and nothing in the game can set a logger.
pub fn unheard_log<'a>(outlines: &'a Outlines, linked: &[PathBuf]) -> Option<&'a Path> {
    let mut names = linked.iter().map(|file| real_name(&crate_id(file)).to_owned());
    let has_logger = outlines.values().any(|outline| outline.sets_logger)
        || names.any(|name| name != "log" && SIGNS_OF_A_LOGGER.iter().any(|it| name.contains(it)));
    let mut used = outlines.values().flat_map(|outline| outline.externs.values());
    let log = used.find(|file| real_name(&crate_id(file)) == "log");
    log.filter(|_| !has_logger).map(PathBuf::as_path)
}
