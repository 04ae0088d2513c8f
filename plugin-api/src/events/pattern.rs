//! Validates and matches patterns such as `scene/enter/*` and `scene/**`.

pub fn check(pattern: &str) -> Result<(), String> {
    let before_rest = pattern.strip_suffix("/**").unwrap_or(pattern);
    if pattern == "**" || before_rest.split('/').all(|part| part == "*" || !part.contains('*')) {
        return Ok(());
    }
    Err(format!(
        "`{pattern}` is no pattern: `*` stands for one whole part, as in `scene/*/enter`, and `**` \
         for all the rest, as in `scene/**`"
    ))
}

pub fn matches(pattern: &str, name: &str) -> bool {
    if !pattern.contains('*') {
        return pattern == name;
    }
    let mut parts = name.split('/');
    for wanted in pattern.split('/') {
        match parts.next() {
            Some(_) if wanted == "**" => return true,
            Some(part) if wanted == "*" || wanted == part => {}
            _ => return false,
        }
    }
    parts.next().is_none()
}

#[track_caller]
pub fn assert_is_pattern(pattern: &str) {
    if let Err(reason) = check(pattern) {
        panic!("{reason}");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_is_one_part_and_two_are_the_rest() {
        let names = ["a", "a/b", "a/b/c", "ab/c", "x/b"];
        for (pattern, expected) in [
            ("a/b", "a/b"),
            ("a/*", "a/b"),
            ("*/b", "a/b x/b"),
            ("a/**", "a/b a/b/c"),
            ("**", "a a/b a/b/c ab/c x/b"),
        ] {
            assert_eq!(check(pattern), Ok(()));
            let matched: Vec<_> = names.into_iter().filter(|name| matches(pattern, name)).collect();
            assert_eq!(matched.join(" "), expected);
        }
        assert!(check("a*").is_err() && check("**/a").is_err());
    }
}
