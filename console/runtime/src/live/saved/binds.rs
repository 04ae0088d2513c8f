//! Parses the names of keys, for `:bind`.

const MODIFIERS: [&str; 3] = ["Ctrl", "Alt", "Shift"];
const NAMED: &str = "Space Enter Tab Backspace Insert Delete Home End PageUp PageDown Up Down Left Right Minus Equals Comma Period Slash";

/// Returns the canonical spelling of a key, such as `Ctrl+Shift+F5`.
pub fn spell(typed: &str) -> Result<String, String> {
    let mut parts: Vec<&str> = typed.split('+').collect();
    let key = parts.pop().unwrap_or_default();
    let is_function = |key: &&str| {
        key.strip_prefix(['f', 'F']).is_some_and(|number| {
            !number.starts_with('0') && matches!(number.parse(), Ok(1..=24u8))
        })
    };
    let plain = Some(key).filter(|key| {
        is_function(key) || key.len() == 1 && key.as_bytes()[0].is_ascii_alphanumeric()
    });
    let named = NAMED.split(' ').find(|name| name.eq_ignore_ascii_case(key));
    let held: Vec<&str> = MODIFIERS
        .into_iter()
        .filter(|name| parts.iter().any(|part| part.eq_ignore_ascii_case(name)))
        .collect();
    match plain.map(str::to_uppercase).or(named.map(str::to_owned)) {
        Some(key) if held.contains(&"Ctrl") && matches!(&*key, "C" | "V" | "X") => {
            Err(format!("`{typed}` belongs to the clipboard; choose another key"))
        }
        Some(key) if held.len() == parts.len() => Ok([&held[..], &[&key]].concat().join("+")),
        _ => Err(format!(
            "`{typed}` is no key; write one as in `F5`, `G` or `Ctrl+Shift+1`, or one of: {NAMED}"
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_has_one_spelling() {
        assert_eq!(spell("shift+CTRL+f5").as_deref(), Ok("Ctrl+Shift+F5"));
        assert_eq!(spell("pageup").as_deref(), Ok("PageUp"));
        assert!(
            ["", "F25", "Ctrl+", "Hyper+A", "ctrl+c", "é"].iter().all(|key| spell(key).is_err())
        );
    }
}
