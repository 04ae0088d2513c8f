//! Formats and suggests names for messages.

/// Returns the candidate that `wanted` is most likely a misspelling of, if any is close.
pub fn nearest<'a>(wanted: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST_COMPARED: usize = 256;
    if wanted.len() > LONGEST_COMPARED {
        return None;
    }
    let wanted = wanted.to_lowercase();
    let tolerated = wanted.chars().count().max(3) / 3;
    candidates
        .into_iter()
        .filter(|name| name.len() <= LONGEST_COMPARED)
        .map(|name| (strsim::osa_distance(&wanted, &name.to_lowercase()), name))
        .filter(|&(distance, _)| distance <= tolerated)
        .min()
        .map(|(_, name)| name)
}

/// Removes the paths from a type's name: `alloc::vec::Vec<glam::f32::vec2::Vec2>` becomes
/// `Vec<Vec2>`.
pub fn short_type_name(full: &str) -> String {
    // The console wraps endless iterators in this type. The user did not write it, so it is hidden.
    const WRAPPER: &str = "Interruptible";
    let mut wrappers = Vec::new();
    let mut short = String::new();
    // Where the path being read starts in `short`, and the same for the paths around it.
    let mut path_start = 0;
    let mut outer_starts = Vec::new();
    let mut chars = full.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            ':' if chars.next_if_eq(&':').is_some() => short.truncate(path_start),
            '<' if &short[path_start..] == WRAPPER && full.contains("runtime::") => {
                short.truncate(path_start);
                wrappers.push(outer_starts.len());
            }
            '>' if !short.ends_with('-') && wrappers.last() == Some(&outer_starts.len()) => {
                wrappers.pop();
            }
            '<' | '(' | '[' => {
                short.push(c);
                outer_starts.push(path_start);
                path_start = short.len();
            }
            '>' | ')' | ']' if !short.ends_with('-') => {
                short.push(c);
                path_start = outer_starts.pop().unwrap_or(0);
            }
            ' ' | '&' | '*' => {
                short.push(c);
                path_start = short.len();
            }
            _ => short.push(c),
        }
    }
    short.replace("{{closure}}", "{closure}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_dropped_at_every_depth() {
        for (full, short) in [
            ("alloc::vec::Vec<glam::f32::vec2::Vec2>", "Vec<Vec2>"),
            ("a::Skip<runtime::endless::Interruptible<a::Repeat<u8>>>", "Skip<Repeat<u8>>"),
            ("&mut [(a::B, c::D); 2]", "&mut [(B, D); 2]"),
            ("a::Box<dyn b::Fn(c::D) -> e::F>", "Box<dyn Fn(D) -> F>"),
            ("a::Vec<<game::Game as line::Line>::run::Local>", "Vec<Local>"),
        ] {
            assert_eq!(short_type_name(full), short);
        }
    }

    #[test]
    fn only_a_close_name_is_suggested() {
        assert_eq!(nearest("pth", ["speed", "path"]), Some("path"));
        assert_eq!(nearest("hlep", ["help", "draw"]), Some("help"));
        assert_eq!(nearest("BOMB37", ["Bomb37", "Bomb36"]), Some("Bomb37"));
        assert_eq!(nearest("zebra", ["speed", "path"]), None);
    }
}
