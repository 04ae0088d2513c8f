//! Inspects processes through `/proc`, and keeps the tools from taking memory that the game needs.

use std::fs;
use std::path::PathBuf;

/// Asks the system to kill this process rather than the game if memory runs out.
pub fn make_expendable(process: u32) {
    let _ = fs::write(format!("/proc/{process}/oom_score_adj"), "1000");
}

/// The files of the shared libraries that are in the process now.
pub fn loaded_libraries(process: u32) -> Vec<PathBuf> {
    let maps = fs::read(format!("/proc/{process}/maps")).unwrap_or_default();
    let maps = String::from_utf8_lossy(&maps);
    let code = maps.lines().filter(|row| row.contains(" r-xp "));
    let files = code.filter_map(|row| Some(PathBuf::from(&row[row.find('/')?..])));
    files
        .filter(|file| file.file_name().is_some_and(|it| it.to_string_lossy().contains(".so")))
        .collect()
}
