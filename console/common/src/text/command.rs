//! Distinguishes a console command from a line of Rust, and formats the tables that commands print.

use std::fmt::Display;

use super::syntax::after_comments;

/// The commands whose argument is Rust.
pub const TAKE_RUST: [&str; 6] = ["doc", "each", "plot", "tweak", "type", "watch"];

/// Returns the command's name and arguments, if `source` is a command. Comments may precede it.
pub fn split(source: &str) -> Option<(&str, &str)> {
    let command = after_comments(source).trim_end().strip_prefix(':');
    let command = command.filter(|rest| rest.starts_with(char::is_alphabetic))?;
    let (name, arguments) = command.split_once(char::is_whitespace).unwrap_or((command, ""));
    Some((name, arguments.trim_start()))
}

/// Returns whether the command's arguments end in a line, so that any comments belong to that line.
pub fn takes_line(name: &str) -> bool {
    TAKE_RUST.contains(&name) || matches!(name, "alias" | "at" | "bind")
}

/// Formats rows as two aligned columns.
pub fn table(rows: Vec<(String, impl Display)>) -> String {
    const WIDEST: usize = 40;
    let width = rows.iter().map(|(left, _)| left.chars().count()).max().unwrap_or(0).min(WIDEST);
    rows.iter()
        .map(|(left, right)| format!("  {left:width$}  {right}").trim_end().to_owned() + "\n")
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_a_colon_and_a_letter() {
        assert_eq!(split(" :draw  a on\r\n"), Some(("draw", "a on")));
        assert_eq!(split(":help"), Some(("help", "")));
        for line in ["::std::f32::MAX", ": help", ":1", "a:b", "// :help", "/* :help", "//\n::a"] {
            assert_eq!(split(line), None);
        }
        assert_eq!(split("// a\r\n\n/* /* b */ */ /// c\n :help me"), Some(("help", "me")));
    }
}
