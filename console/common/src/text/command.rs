//! Distinguishes a console command from a line of Rust, and formats the tables that commands print.

use std::fmt::Display;

use super::syntax::after_comments;

/// The commands whose argument is Rust.
pub const TAKE_RUST: [&str; 8] = ["await", "doc", "each", "keep", "plot", "tweak", "type", "watch"];

/// Returns the command's name and arguments, if `source` is a command. Comments may precede it.
pub fn split(source: &str) -> Option<(&str, &str)> {
    let command = after_comments(source).trim_end().strip_prefix(':');
    let command = command.filter(|rest| rest.starts_with(char::is_alphabetic))?;
    let (name, arguments) = command.split_once(char::is_whitespace).unwrap_or((command, ""));
    Some((name, arguments.trim_start()))
}

/// Returns whether the command's arguments end in a line, so that any comments belong to that line.
pub fn takes_line(name: &str) -> bool {
    TAKE_RUST.contains(&name) || matches!(name, "alias" | "at" | "bind" | "const")
}

/// Splits the text of a `:tweak` into its place and the ends of the range after it, if it has one.
pub fn split_range(tweak: &str) -> (&str, Option<[&str; 2]>) {
    let is_number = |text: &str| text.replace('_', "").parse::<f64>().is_ok_and(f64::is_finite);
    let split = tweak.trim_end().rsplit_once(char::is_whitespace).and_then(|(place, range)| {
        let (low, high) = range.split_once("..=").or(range.split_once(".."))?;
        let ends_place =
            place.trim_end().ends_with(|c: char| c.is_alphanumeric() || "_)]?".contains(c));
        (ends_place && is_number(low) && is_number(high))
            .then_some((place.trim_end(), Some([low, high])))
    });
    split.unwrap_or((tweak, None))
}

/// Returns whether a place looks like a constant, or like a part of one.
pub fn is_constant(place: &str) -> bool {
    let name = place
        .split(['.', '['])
        .next()
        .and_then(|path| path.rsplit("::").next())
        .unwrap_or_default();
    place.chars().all(|c| c.is_alphanumeric() || "_:.[]".contains(c))
        && name.starts_with(char::is_uppercase)
        && !name.contains(char::is_lowercase)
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
    fn a_range_may_follow_a_place() {
        assert_eq!(split_range("a[0] -1.5..=2_000"), ("a[0]", Some(["-1.5", "2_000"])));
        assert!(
            ["a[ 0..2]", "a + 0..2", "a 0..", "0..2"]
                .iter()
                .all(|it| split_range(it) == (it, None))
        );
    }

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
