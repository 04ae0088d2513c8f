//! Lists the built-in commands, and parses commands' names and arguments.

use std::path::PathBuf;

pub use sideline_common::text::command::{split, table, takes_line};

/// The name, the arguments and the help text of each built-in command.
pub const BUILT_IN: [(&str, &str, &str); 36] = [
    ("help", "", "Shows this page."),
    ("vars", "", "Lists the variables and items that persist."),
    ("type", "EXPRESSION", "Tells its type, and runs nothing."),
    ("doc", "ITEM", "Shows the docs of a type, a function or a member."),
    ("forget", "NAME…", "Drops variables or items."),
    ("reset", "", "Drops them all. The game stays as it is."),
    ("watch", "[EXPRESSION]", "Pins its live value, or lists what is pinned."),
    ("plot", "EXPRESSION", "Graphs it over time."),
    ("each", "LINE", "Runs it in every frame."),
    ("tweak", "PLACE [LOW..HIGH]", "Pins a control for it, such as a slider."),
    ("pause", "NUMBER|all", "Stops running what is pinned."),
    ("resume", "NUMBER|all", "Runs it again."),
    ("unwatch", "NUMBER|all", "Removes it."),
    ("bind", "[KEY LINE]", "Runs the line on that key."),
    ("unbind", "KEY", "Frees the key."),
    ("alias", "[NAME LINE]", "Makes `:NAME` run the line, with its arguments for `$*`."),
    ("unalias", "NAME", "Removes an alias."),
    ("exec", "FILE", "Runs the lines of a file."),
    ("export", "FILE", "Writes the lines that have succeeded to a new file."),
    ("resources", "", "Lists the named resources with their types."),
    ("draw", "[CHANNEL on|off | clear]", "Lists or switches debug draw channels."),
    ("scripts", "", "Lists the scripts, and where each runs."),
    ("plugins", "", "Lists the plugins in their order."),
    ("reload", "", "Brings scripts and plugins up to date with their files."),
    ("attach", "SCRIPT ENTITY", "Starts a script on an entity."),
    ("detach", "SCRIPT ENTITY", "Stops it there."),
    ("enable", "NAME", "Starts a script or plugin that is disabled or paused."),
    ("disable", "NAME", "Stops a script or plugin, and keeps its state."),
    ("new", "script|plugin NAME", "Writes a new one from a template."),
    (
        "events",
        "[trace [PATTERN|off] | cancel N]",
        "Lists subscribers, prints traffic, or unsubscribes.",
    ),
    ("run", "SCRIPT [ENTITY]", "Starts a script's `run` as a task."),
    ("tasks", "", "Lists the tasks, and what each waits for."),
    ("kill", "NUMBER|NAME|all", "Ends tasks."),
    ("sequence", "[NAME [jump STEP | abort]]", "Shows or steers the sequences."),
    ("timeout", "[SECONDS | off]", "Sets how long a line may run."),
    ("unsafe", "[on|off]", "Allows `unsafe`, leaks and ending the process."),
];

/// The commands whose names an alias or a plugin may take, because these did so before they existed.
pub const YIELDING: [(&str, &str, &str); 5] = [
    ("undo", "", "Takes back the last line that changed the game."),
    ("redo", "", "Does it again."),
    ("changes", "[apply|reset [NUMBER]]", "Lists what was tuned, tunes it again, or resets it."),
    ("keep", "PLACE", "Writes its value over the literal that it starts from."),
    ("await", "LINE", "Runs a line that awaits, and answers when it has ended."),
];

/// Converts a command's argument to a path. Removes quotes and expands a leading `~/`.
pub fn path_of(argument: &str) -> PathBuf {
    let name = argument.trim_matches('"');
    let at_home = name.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    at_home.unwrap_or_else(|| name.into())
}

/// Removes comments from a command's arguments. Only a `//` that is a word by itself starts one, so
/// paths and URLs are left intact.
pub fn without_comments(arguments: &str) -> String {
    let rows = arguments.lines().map(|row| {
        let comment = row.split_whitespace().find(|word| *word == "//");
        &row[..comment.map_or(row.len(), |comment| comment.as_ptr().addr() - row.as_ptr().addr())]
    });
    rows.collect::<Vec<_>>().join("\n").trim().to_owned()
}

/// Rejects a name that cannot be typed as a command.
pub fn check_name(name: &str) -> Result<(), String> {
    if name.starts_with(char::is_alphabetic)
        && !name.contains(|c: char| c.is_whitespace() || c.is_control())
    {
        return Ok(());
    }
    Err(format!(
        "{name:?} cannot be typed as a command; choose a name that starts with a letter and has no spaces"
    ))
}

/// Does what [`check_name`] does, and also rejects the names of built-in commands, which only the
/// game itself may replace.
pub fn check_free_name(name: &str) -> Result<(), String> {
    if BUILT_IN.iter().any(|(built_in, ..)| *built_in == name) {
        return Err(format!("`:{name}` is the console's own command; choose another name"));
    }
    check_name(name)
}
