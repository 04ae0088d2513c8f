//! Ranks names by how well they match what the user has typed.

/// The rank of a name that has the typed letters in their order, but not side by side.
pub const SCATTERED: usize = 4;

/// Returns 0 for the same name, 1 for its start, 2 for the start of a word in it, and 3 for any other
/// part of it. Case makes no difference.
pub fn likeness(typed: &str, name: &str) -> Option<usize> {
    let (typed, lower) = (typed.to_lowercase(), name.to_lowercase());
    let starts_word = |&(at, _): &(usize, &str)| {
        lower[..at].ends_with(|c: char| !c.is_alphanumeric())
            || name.get(at..).is_some_and(|rest| rest.starts_with(char::is_uppercase))
    };
    let mut letters = lower.chars();
    match lower.find(&typed) {
        Some(0) => Some((lower != typed).into()),
        Some(_) => Some(if lower.match_indices(&typed).any(|it| starts_word(&it)) { 2 } else { 3 }),
        None => typed.chars().all(|wanted| letters.any(|it| it == wanted)).then_some(SCATTERED),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_closer_name_has_a_lower_rank() {
        let names = ["Armor", "armory", "g_armor", "MaxArmor", "charmor", "a_rumor", "amor"];
        let ranks = names.map(|name| likeness("armor", name));
        assert_eq!(ranks, [Some(0), Some(1), Some(2), Some(2), Some(3), Some(SCATTERED), None]);
    }
}
